"""Nothing that a person saw or scanned lives only in a dialog."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import button, ids_in
from tests.dashboard.tray import IDS, SORTED


def test_another_tray_still_stands_in_the_way_once_its_scan_is_discarded(tray, visit):
    job = tray.submit()
    screen = visit(tray.lab.url)
    dialog = screen.dialog
    button(screen.arm("bench"), "Start").click()
    screen.scan("UVWXYZ")
    expect(dialog).to_contain_text("This is another tray")
    button(dialog, "Discard").press("Enter")
    button(dialog, "Discard it").press("Enter")
    assert "check_failed" in tray.events(job)

    other = visit(tray.lab.url)
    button(other.arm("bench"), "Start").click()
    expect(other.dialog).to_contain_text("failed a check")
    expect(button(other.dialog, "Start the arm")).to_be_disabled()
    other.scan(IDS)
    button(other.dialog, "Start the arm").click()
    tray.lab.until(job, "succeeded")
    assert tray.ids() == SORTED


@pytest.mark.slow
@pytest.mark.parametrize("any_order", [False, True])
def test_a_foreign_scan_that_is_undone_before_its_verdict_is_logged(tray, visit, proxy, any_order):
    job, front = tray.submit(), proxy(tray.lab)
    screen = visit(front.url)
    button(screen.arm("bench"), "Start").click()
    screen.dialog.get_by_label("any order").set_checked(any_order)
    front.holds = lambda path: path.endswith("/check")
    screen.scan("X")
    button(screen.dialog, "Undo last scan").click()
    screen.page.keyboard.press("Escape")
    front.release()
    expect(screen.arm("bench")).to_contain_text("It failed a check")
    assert "start" not in tray.lab.status(job)["actions"]


@pytest.mark.slow
def test_a_shuffled_tray_does_not_start_unscanned_once_its_scan_is_discarded(tray, visit):
    job = tray.submit()
    screen = visit(tray.lab.url)
    button(screen.arm("bench"), "Start").click()
    screen.dialog.get_by_label("any order").check()
    screen.scan("FB")
    expect(screen.last_scan).to_have_text("✓ Position 2: B")
    assert tray.events(job) == ["queued"]
    button(screen.dialog, "Discard").click()
    button(screen.dialog, "Discard it").press("Enter")
    expect(screen.dialog).to_have_count(0)
    assert "start" not in tray.lab.status(job)["actions"]


@pytest.mark.slow
def test_a_scan_outlasts_a_reload_but_is_not_trusted_until_it_goes_on(tray, visit):
    job = tray.submit()
    screen = visit(tray.lab.url)
    arm, dialog = screen.arm("bench"), screen.dialog
    for ids, count in [("ABC", 3), ("DEF", 6), ("", 6)]:
        button(arm, "Start").click()
        screen.scan(ids)
        expect(dialog.locator("li[data-scan=right]")).to_have_count(count)
        if ids:
            screen.page.reload()
            expect(arm).to_contain_text("Its scan is not finished")
    expect(dialog).to_contain_text("Scan F once more")
    expect(button(dialog, "Start the arm")).to_be_disabled()
    screen.scan("F")
    button(dialog, "Start the arm").click()
    tray.lab.until(job, "succeeded")
    expect(dialog).to_have_count(0)
    assert screen.page.evaluate("localStorage.length") == 0
    expect(screen.notices).to_be_hidden()


@pytest.mark.slow
def test_a_correction_outlasts_a_reload_and_holds_resume_back(tray, visit):
    job = tray.paused()
    screen = visit(tray.lab.url)
    arm, dialog = screen.arm("bench"), screen.dialog
    button(arm, "Correct").click()
    button(dialog, "Take off C").click()
    button(dialog, "Move D later").click()
    screen.page.reload()
    expect(arm).to_contain_text("Your correction is not recorded yet")
    expect(button(arm, "Resume")).to_be_disabled()
    expect(screen.next_step("bench")).to_have_text(["Correct"])
    button(arm, "Correct").click()
    expect(ids_in(dialog.locator(".editor"))).to_have_text(list("CDBAEF"))
    expect(button(dialog, "Put back C")).to_be_visible()

    screen.page.keyboard.press("Escape")
    tray.lab.act(job, "resume")
    expect(screen.notices).to_contain_text("was not recorded, and the job has moved on")
