"""The dashboard as a person finds things on it: by role and by name."""

import re
import time

from playwright.sync_api import expect

from tests.support.belts import arms_belt

# A move that ends only when it is stopped.
STUCK = {"move_seconds": 3000, "move_timeout_seconds": 6000}

UNVERIFIED = "Done, not verified"
VERIFIED = "Sorted and verified"
# The seconds between two keys.
PERSON, SCANNER = 0.15, 0.01


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def ids_in(scope):
    return scope.locator("tbody td:nth-child(2)")


def expect_belt(scope, heights):
    """The canvas names the heights that it draws."""
    words = re.escape(f"Heights: {', '.join(map(str, heights))}")
    expect(scope.get_by_role("img")).to_have_accessible_name(re.compile(f"{words}$"))


def arms_heights(server, arm, heights):
    return [heights[origin - 1] for origin in arms_belt(server, arm)]


class Screen:
    def __init__(self, page, url):
        self.page = page
        self.faults = []
        self.requests = []
        self._typed_at = 0
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._on_console)
        page.on("request", lambda request: self.requests.append(request))
        page.goto(url)
        self.dialog = page.get_by_role("dialog")
        self.history = page.get_by_role("region", name="History")
        self.notices = page.locator("#notices")
        self.scan_field = self.dialog.get_by_role("textbox", name="Scan", exact=True)
        self.last_scan = self.dialog.locator(".last-scan")

    def _on_console(self, message):
        # The browser logs each refusal and lost connection, and tests cause those on purpose.
        expected = re.search(r"/v1/|/sign-in\b(?!\.js)|/favicon\.ico$", message.location["url"])
        provoked = expected and "Failed to load resource" in message.text
        if message.type in ("error", "warning") and not provoked:
            self.faults.append(message.text)

    def arm(self, name):
        return self.page.get_by_role("region", name=f"Arm {name}", exact=True)

    def stop(self, arm):
        return button(self.page, f"STOP {arm}")

    def outcome(self, arm):
        return self.page.locator(f"[data-arm='{arm}']").get_by_role("status")

    def expect_job(self, arm, state):
        expect(self.arm(arm).locator(".job .chip")).to_have_text(state)

    def poll(self):
        """Have the page poll now, as it does on coming back into view."""
        with self.page.expect_request_finished(lambda request: "v1/arms?" in request.url):
            self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def sent(self, method, part):
        return [r for r in self.requests if r.method == method and part in r.url]

    def new_batch(self, arm, heights=None):
        button(self.page, "New batch").click()
        self.dialog.get_by_role("combobox", name="Arm").select_option(arm)
        if heights:
            self.dialog.get_by_label("Heights, in belt order").fill(heights)

    def fact(self, name):
        return self.dialog.locator(f"dt:text-is('{name}') + dd")

    def listed(self, name):
        return self.dialog.locator(f"ol[aria-label='{name}'] li")

    def scan(self, ids, ends=("Enter",)):
        """Type as a wedge scanner does: into whatever has the focus."""
        expect(self.scan_field).to_be_visible()
        for id in ids:
            self.page.keyboard.type(id)
            for key in ends:
                self.page.keyboard.press(key)

    def type(self, text, gap):
        """Keys that are `gap` seconds apart by their own times, however slow this machine is."""
        devtools = self.page.context.new_cdp_session(self.page)
        self._typed_at = max(self._typed_at + 2, time.time())
        for character in text:
            self._typed_at += gap
            key = {"key": character, "text": character, "timestamp": self._typed_at}
            if character == "\n":
                key |= {"key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13}
            devtools.send("Input.dispatchKeyEvent", key | {"type": "keyDown"})

    def next_step(self, arm):
        return self.arm(arm).locator("button.primary")

    def middle(self, locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def download(self, scope, name):
        with self.page.expect_download() as download:
            button(scope, name).click()
        return download.value.path().read_bytes()
