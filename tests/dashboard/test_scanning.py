"""A scanner's codes find their way, and a bad one is named and mended."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import PERSON, SCANNER, button
from tests.dashboard.tray import SAMPLES, SORTED

pytestmark = pytest.mark.slow

RACK = [sample | {"id": f"70{number}"} for number, sample in enumerate(SAMPLES, 1)]
COUNT_TONES = """window.tones = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function () { window.tones += 1; start.call(this); };"""


def starting(tray, visit, **options):
    screen = visit(tray.lab.url, **options)
    button(screen.arm("bench"), "Start").click()
    return screen, screen.dialog, button(screen.dialog, "Start the arm")


def test_codes_that_are_scanned_into_another_field_count_as_scans(tray, visit):
    job = tray.submit(samples=RACK)
    screen = visit(f"{tray.lab.url}/#job/{job}")
    dialog = screen.dialog
    button(dialog, "Check").click()
    position = dialog.get_by_label("Begin at position")
    position.select_text()
    screen.type("4", PERSON)
    screen.type("704\n705\n", SCANNER)
    expect(screen.last_scan).to_have_text("✓ Position 5: 705")
    expect(position).to_have_value("4")
    assert tray.events(job) == ["queued"]


def test_codes_that_are_scanned_while_the_belt_loads_are_kept(tray, visit, proxy):
    tray.submit(samples=RACK)
    front = proxy(tray.lab)
    screen = visit(front.url)
    front.holds = lambda path: "/belt" in path
    button(screen.arm("bench"), "Start").click()
    screen.page.keyboard.type("701\n702\n")
    front.release()
    expect(screen.last_scan).to_have_text("✓ Position 2: 702")


def test_one_bad_scan_is_heard_named_and_scanned_again_alone(tray, visit):
    job = tray.submit()
    screen, dialog, confirm = starting(tray, visit, script=COUNT_TONES)
    screen.scan("ABXDEF")
    expect(dialog).to_contain_text("The scan is wrong at position 3. 1 sample not scanned: C.")
    expect(dialog.locator("li[data-scan=wrong]")).to_have_text("3X✕ should be C")
    assert screen.page.evaluate("tones") == 1
    button(dialog, "Scan position 3 again").click()
    screen.scan("C")
    expect(screen.last_scan).to_have_text("✓ Position 3: C")
    confirm.click()
    tray.lab.until(job, "succeeded")
    assert tray.ids() == SORTED
    assert tray.events(job).count("check_failed") == 1


def test_a_rack_scanners_file_is_a_scan_and_its_unread_well_is_scanned_by_hand(tray, visit):
    job = tray.submit(samples=RACK)
    tray.lay("FBDACE")
    screen, dialog, confirm = starting(tray, visit)
    dialog.get_by_label("any order").check()
    wells = ["B1,701", "A1,706", "A2,702", "B3,705", "A3,NO READ", "B2,703", "C1,NO TUBE"]
    with screen.page.expect_file_chooser() as chooser:
        button(dialog, "Load a scan file").click()
    chooser.value.set_files({"name": "r.csv", "mimeType": "", "buffer": "\n".join(wells).encode()})
    dialog.locator(".choices").get_by_role("button", name="by rows").click()
    button(dialog, "Scan position 3 again").click()
    expect(confirm).to_be_disabled()
    screen.scan(["704", "705"])
    confirm.click()
    tray.lab.until(job, "succeeded")
    assert tray.ids() == SORTED
    assert "check_failed" not in tray.events(job)


def test_any_order_says_at_once_that_it_cannot_tell_equal_ids_apart(tray, visit):
    tray.submit(samples=[*SAMPLES[:5], {"id": "A", "height": 2}])
    _, dialog, confirm = starting(tray, visit)
    dialog.get_by_label("any order").check()
    expect(dialog).to_contain_text("can't work here, since samples share an id: A.")
    expect(confirm).to_be_disabled()
