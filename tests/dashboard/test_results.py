"""The page claims no more about a belt than was seen."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import UNVERIFIED, VERIFIED, button
from tests.dashboard.tray import IDS, SORTED, Tray
from tests.support.emulator import Bench

pytestmark = pytest.mark.slow


def finished(tray):
    job = tray.submit()
    tray.lab.act(job, "start")
    tray.lab.until(job, "succeeded")
    return job


def test_a_job_that_fails_its_last_check_is_found_and_sorted_again(tray, visit):
    job = finished(tray)
    screen = visit(tray.lab.url)
    arm, dialog = screen.arm("bench"), screen.dialog
    screen.expect_job("bench", UNVERIFIED)
    expect(screen.history.locator(".chip")).to_have_text(UNVERIFIED)
    screen.history.get_by_label("Show jobs").select_option("Check failed")
    expect(screen.history).to_contain_text("No such jobs.")
    tray.lay("FDABCE")
    tray.lab.act(job, "check", ids=list("FD"))
    screen.expect_job("bench", "Check failed")
    expect(screen.history.locator(".chip")).to_have_text("Check failed")

    button(arm, "Sort again").click()
    button(dialog, "Queue it").press("Enter")
    button(arm, "Start").click()
    dialog.get_by_label("any order").check()
    expect(button(dialog, "Start the arm")).to_be_disabled()
    screen.scan("FDABCEE")
    button(dialog, "Start the arm").click()
    screen.expect_job("bench", UNVERIFIED)
    assert tray.ids() == SORTED


def test_a_stray_stands_until_its_slot_is_said_to_be_empty(tray, visit):
    job = finished(tray)
    tray.lab.act(job, "check", ids=[*SORTED, "X"])
    screen = visit(tray.lab.url)
    dialog = screen.dialog
    button(screen.arm("bench"), "Check").click()
    position = dialog.get_by_label("Begin at position")
    expect(position).to_have_value("7")
    position.fill("1")
    position.press("Enter")
    screen.scan(SORTED)
    button(dialog, "Empty slot").click()
    button(dialog, "Record the check").click()
    screen.expect_job("bench", VERIFIED)


def test_an_arm_that_requires_a_check_resumes_only_on_a_scan(serve, visit):
    with Bench(slots=6) as bench:
        tray = Tray(serve(bench.config(require_check=True)), bench)
        tray.lab.until_arm("bench", "idle")
        job = tray.submit()
        bench.hold()
        tray.lab.act(job, "start", ids=list(IDS))
        bench.step_into(1)
        tray.lab.act(job, "pause")
        bench.release()
        screen = visit(tray.lab.url)
        button(screen.arm("bench"), "Resume").click()
        confirm = button(screen.dialog, "Resume the job")
        screen.scan("D")
        confirm.click()
        expect(screen.dialog.get_by_role("alert")).to_be_visible()
        assert tray.lab.status(job)["state"] == "paused"
        screen.scan("CB")
        confirm.click()
        tray.lab.until(job, "succeeded")
        assert tray.ids() == SORTED
