"""Each STOP can be reached and matched to its arm, from a phone to a wall."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import STUCK, button
from tests.support.belts import EXAMPLE, simulator

SIZES = [(390, 844), (768, 1024), (1024, 768), (1280, 800), (1920, 1080), (1366, 768)]
# The names on those STOPs that are wholly in view, uncovered, large enough and legible.
SOUND_STOPS = """() => [...document.querySelectorAll(".stop")].filter(stop => {
    const box = stop.getBoundingClientRect(), name = stop.querySelector("bdi");
    const text = new Range();
    text.selectNodeContents(name);
    const ink = text.getBoundingClientRect();
    const found = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return stop.contains(found) && box.height >= 44 && box.width >= 88
        && box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth
        && ink.left >= box.left && ink.right <= box.right && ink.bottom <= box.bottom
        && parseFloat(getComputedStyle(name).fontSize) >= 12;
}).map(stop => stop.querySelector("bdi").textContent)"""
# Whether a job's count of samples is cut off partway, so that "24 samples" may read as "2".
CUT_COUNT = """count => {
    const text = new Range();
    text.selectNodeContents(count);
    const ink = text.getBoundingClientRect(), box = count.getBoundingClientRect();
    return ink.top < box.bottom && ink.right > box.right + 1;
}"""
AS_VIEWER = {"name": "wall", "role": "viewer", "may_stop": False, "actions": ["read"]}

# Whether all of an element's text lies within it, and whether at least its last line does.
WHOLE = "e => e.scrollWidth <= e.clientWidth && e.offsetHeight <= e.parentElement.offsetHeight"
ENDS_IN_VIEW = """message => {
    const text = new Range();
    text.selectNodeContents(message);
    const box = message.getBoundingClientRect();
    return text.getBoundingClientRect().bottom <= box.bottom && box.height > 30;
}"""


@pytest.mark.slow
def test_twelve_long_names_leave_room_on_a_phone_either_way_and_on_a_wall(serve, visit):
    names = [f"haematology-north-wing-sorter-bench-{number:02}" for number in range(1, 13)]
    server = serve("".join(simulator(name, jam_at_move=1) for name in names))
    server.until(server.submit(EXAMPLE, arm=names[0]), "needs_attention")
    screen = visit(server.url)
    page, arm = screen.page, screen.arm(names[0])
    screen.expect_job(names[0], "Needs attention")
    for width, height in [(390, 844), (844, 390)]:
        page.set_viewport_size({"width": width, "height": height})
        assert page.locator("#main").bounding_box()["height"] > 300
        assert arm.locator("h2").evaluate(WHOLE)
        assert arm.locator(".message").evaluate(ENDS_IN_VIEW)
        button(arm, "Resolve").press("Enter")
        assert screen.dialog.bounding_box()["height"] > 330
        assert page.evaluate(SOUND_STOPS) == names
        expect(page.locator(".stop bdi").last).to_have_text(
            re.compile("^.?12$"), use_inner_text=True
        )
        page.keyboard.press("Escape")

    page.set_viewport_size({"width": 1366, "height": 768})
    button(page, "Wall view").click()
    expect(screen.history).to_be_hidden()
    screen.poll()
    assert arm.locator("h2").evaluate(WHOLE)
    assert arm.locator(".message").evaluate(ENDS_IN_VIEW)


@pytest.mark.slow
def test_long_names_with_no_shared_start_are_whole_on_a_phone_on_its_side(serve, visit):
    names = ["bench", *(f"haematology-north-wing-sorter-bench-0{n}" for n in range(1, 9))]
    server = serve("".join(map(simulator, names)))
    screen = visit(server.url, viewport={"width": 844, "height": 390})
    expect(screen.outcome("bench")).to_have_text("Idle")
    assert screen.page.evaluate(SOUND_STOPS) == names
    assert screen.page.locator("#main").bounding_box()["width"] > 360


@pytest.mark.parametrize("count", [1, 8, 12])
@pytest.mark.slow
def test_every_stop_shows_its_whole_name_and_a_wall_fits(serve, visit, count):
    names = [f"haematology-bench-{number}" for number in range(1, count + 1)]
    server = serve("".join(simulator(name, **STUCK) for name in names))
    server.submit(EXAMPLE, arm=names[0], label="Tray for the haematology")
    screen = visit(server.url)
    page = screen.page
    screen.expect_job(names[0], "Running")
    button(page, "New batch").click()
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise(requestAnimationFrame)")
        assert page.evaluate(SOUND_STOPS) == names, width

    # A viewer's wall has the least room, because of its banner.
    page.route("**/v1/me", lambda route: route.fulfill(json=AS_VIEWER))
    page.evaluate("import('./dashboard/service/token.js').then(({ setToken }) => setToken('x'))")
    page.keyboard.press("Escape")
    button(page, "Wall view").click()
    expect(page.locator("#viewer")).to_be_visible()
    expect(screen.history).to_be_hidden()
    assert page.evaluate(SOUND_STOPS) == names
    for name in names:
        expect(screen.arm(name)).to_be_in_viewport(ratio=0.99)
    expect(screen.arm(names[0]).get_by_role("progressbar")).to_be_in_viewport(ratio=0.99)
    assert not screen.arm(names[0]).locator(".job-head .soft").evaluate(CUT_COUNT)
