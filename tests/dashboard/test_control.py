"""Pause, resume, cancel and resolve, judged by the simulator's own belt."""

import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from beltsort.jobs.model import Phase
from tests.dashboard.screen import STUCK, arms_heights, button, expect_belt, ids_in
from tests.dashboard.tray import SAMPLES
from tests.support.belts import (
    EXAMPLE,
    arms_belt,
    moves_made,
    our_belt,
    shuffled,
    simulator,
    sorted_origins,
)
from tests.support.server import Server

pytestmark = pytest.mark.slow

# Each test has an arm to itself.
ARMS = [
    simulator("paced", move_seconds=0.4),
    simulator("stuck", **STUCK),
    simulator("last", jam_at_move=5),
    simulator("picked", jam_at_move=2),
    simulator("restored", jam_at_move=2),
    simulator("short", jam_at_move=1),
    simulator("late", **STUCK),
    simulator("gapped", jam_at_move=2),
    simulator("left"),
    simulator("small", slots=2),
]
PIXELS = "canvas => canvas.toDataURL()"
# The number of different pictures in the frames that follow.
PICTURES = """async canvas => {
    const seen = new Set();
    for (let frame = 0; frame < 10; frame++) {
        seen.add(canvas.toDataURL());
        await new Promise(requestAnimationFrame);
    }
    return seen.size;
}"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lab"), "".join(ARMS)) as server:
        yield server


def jammed(lab, arm):
    job = lab.post("/v1/jobs", 202, samples=SAMPLES, arm=arm)["id"]
    lab.until(job, "needs_attention", reason="move_in_doubt")
    return job


def test_pause_resume_and_cancel_by_keyboard(lab, visit):
    heights = shuffled(100)
    screen = visit(lab.url)
    arm = screen.arm("paced")
    job = lab.submit(heights, arm="paced")
    screen.poll()
    expect(arm).to_contain_text("is in flight")
    button(arm, "Pause").focus()
    screen.poll()
    expect(button(arm, "Pause")).to_be_focused()
    screen.page.keyboard.press("Enter")
    lab.until(job, "paused")
    screen.poll()
    screen.expect_job("paced", "Paused")
    expect_belt(arm, arms_heights(lab, "paced", heights))
    # A second Enter must not find Resume under it.
    expect(button(arm, "Pause")).to_be_focused()
    expect(button(arm, "Pause")).to_be_disabled()

    expect(button(arm, "Resume")).to_be_enabled()
    button(arm, "Resume").press("Enter")
    lab.until(job, "running")
    button(arm, "Cancel").press("Enter")
    expect(button(screen.dialog, "Keep the job")).to_be_focused()
    screen.page.keyboard.press("Escape")
    expect(button(arm, "Cancel")).to_be_focused()
    assert not screen.sent("POST", "/cancel")
    screen.page.keyboard.press("Enter")
    button(screen.dialog, "Cancel the job").press("Enter")
    screen.expect_job("paced", "Cancelled")
    expect_belt(arm, arms_heights(lab, "paced", heights))
    assert len(screen.sent("GET", f"{job}/belt?format=csv")) == 1


def test_a_late_click_on_pause_does_not_hit_the_simulators_next_job(lab, visit):
    first, second = (lab.submit(EXAMPLE, arm="late", label=label) for label in ("One", "Two"))
    screen = visit(lab.url)
    arm = screen.arm("late")
    screen.expect_job("late", "Running")
    # No time passes for the page, and it sees nothing between the two jobs.
    polled = lab.get("/v1/arms")
    screen.page.route("**/v1/arms?*", lambda route: route.fulfill(json=polled))
    screen.page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")
    lab.post("/v1/arms/late/stop")
    lab.until(first, "needs_attention")
    lab.act(first, "cancel")
    lab.post("/v1/arms/late/reset")
    lab.until(second, "running")
    screen.page.unroute_all()
    expect(arm.locator(".job .name")).to_have_text("Two")
    button(arm, "Pause").click()
    expect(screen.notices).to_contain_text("“Two” has only just taken the arm")
    assert not screen.sent("POST", "/pause")

    screen.page.evaluate(
        "() => { const now = performance.now(); performance.now = () => now + 2e3; }"
    )
    button(arm, "Pause").click()
    expect(arm).to_contain_text("It pauses once the move in flight is over.")


def test_the_move_in_flight_is_marked_and_turns_unless_motion_is_unwanted(lab, visit):
    lab.submit(EXAMPLE, arm="stuck")
    screen = visit(lab.url, reduced_motion="reduce")
    chart = screen.arm("stuck").get_by_role("img")
    expect(chart).to_have_accessible_name(re.compile("Reversing 1 to 4"))
    assert chart.evaluate(PICTURES) == 1
    still, size = chart.evaluate(PIXELS), chart.bounding_box()

    screen.page.emulate_media(reduced_motion="no-preference")
    screen.page.wait_for_function(
        "([canvas, still]) => canvas.toDataURL() !== still", arg=[chart.element_handle(), still]
    )
    assert chart.bounding_box() == size


def test_reset_pick_a_belt_and_resume(lab, visit):
    job = jammed(lab, "picked")
    screen = visit(lab.url)
    arm, dialog = screen.arm("picked"), screen.dialog
    expect(arm).to_contain_text("The order is not known")
    expect(button(arm, "Resume")).to_be_disabled()
    expect(button(arm, "Resume")).to_have_css("opacity", "0")
    expect(screen.next_step("picked")).to_have_text(["Reset arm"])
    button(arm, "Resolve").click()
    not_done, done = dialog.locator(".candidate").all()[:2]
    expect(ids_in(not_done)).to_have_text(list("CBAEF"))
    expect(ids_in(done)).to_have_text(list("FEABC"))
    expect_belt(not_done, arms_heights(lab, "picked", EXAMPLE))
    expect(button(dialog, "Record this")).to_be_disabled()

    dialog.get_by_label("The move was not done", exact=True).check()
    expect(dialog).to_contain_text("reset the arm")
    button(dialog, "Reset arm").click()
    expect(dialog).not_to_contain_text("reset the arm")
    etag = lab.http.get(f"/v1/jobs/{job}").headers["ETag"]
    dialog.get_by_label("Note for the log").fill("Freed the gripper")
    button(dialog, "Record this").click()
    expect(screen.next_step("picked")).to_have_text(["Resume"])
    button(arm, "Resume").click()
    lab.until(job, "succeeded")
    assert arms_belt(lab, "picked") == sorted_origins(EXAMPLE)
    assert moves_made(lab, "picked") == [1, 2, 3, 4, 5]
    assert screen.sent("POST", "/resolve")[0].headers["if-match"] == etag
    assert "Freed the gripper" in [e["note"] for e in lab.get(f"/v1/jobs/{job}/events")["items"]]


def test_a_job_paused_after_its_last_move_can_be_corrected(lab, visit):
    job = jammed(lab, "last")
    lab.post("/v1/arms/last/reset")
    screen = visit(lab.url)
    arm, dialog = screen.arm("last"), screen.dialog
    button(arm, "Resolve").click()
    dialog.get_by_label("The move was done", exact=True).check()
    button(dialog, "Record this").click()
    expect_belt(arm, sorted(EXAMPLE))

    button(arm, "Correct").click()
    button(dialog, "Move D later").click()
    expect(dialog.get_by_role("radio", name="The move was")).to_have_count(0)
    button(dialog, "Record this").click()
    expect_belt(arm, [2, 1, 3, 4, 5, 6])
    button(arm, "Resume").click()
    assert lab.until(job, "succeeded")["progress"]["moves_done"] == 6
    assert arms_belt(lab, "last") == sorted_origins(EXAMPLE)


def test_a_sample_that_is_taken_off_leaves_its_gap_on_an_arm_that_turns_gaps(lab, visit):
    job = jammed(lab, "gapped")
    lab.post("/v1/arms/gapped/reset")
    screen = visit(lab.url)
    arm, dialog = screen.arm("gapped"), screen.dialog
    button(arm, "Resolve").click()
    dialog.get_by_label("Neither").check()
    dialog.get_by_label("Leave a gap").check()
    button(dialog, "Take off C").click()
    expect(dialog.locator(".gaps li")).to_have_text(["Take C off the belt."])
    dialog.get_by_label("I have done this").check()
    button(dialog, "Record this").click()
    expect_belt(arm, [1, "empty", 4, 3, 6, 2])

    button(arm, "Correct").click()
    button(dialog, "Move D later").click()
    button(dialog, "Record this").click()
    expect_belt(arm, ["empty", 1, 4, 3, 6, 2])
    button(arm, "Resume").press("Enter")
    lab.until(job, "succeeded")
    expect_belt(arm, [1, 2, 3, 4, 6, "empty"])


def test_continue_offers_only_the_arms_that_would_take_the_job(lab, visit):
    lab.post("/v1/arms/left/stop")
    job = lab.submit(EXAMPLE, arm="left")
    lab.act(job, "cancel")
    screen = visit(f"{lab.url}/#job/{job}")
    button(screen.dialog, "Continue").click()
    expect(screen.dialog.get_by_role("combobox")).to_have_value("left")
    expect(screen.dialog.get_by_role("option", name="small")).to_have_count(0)


def test_a_restored_job_takes_only_a_whole_belt_that_was_compared(lab, visit):
    job = jammed(lab, "restored")
    with closing(sqlite3.connect(lab.store, timeout=60)) as store, store:
        store.execute("UPDATE jobs SET phase = ? WHERE id = ?", [Phase.BELT_UNKNOWN.value, job])
    lab.post("/v1/arms/restored/reset")
    screen = visit(lab.url)
    arm, dialog = screen.arm("restored"), screen.dialog
    expect(arm.get_by_role("img")).to_have_accessible_name(re.compile("backup has it. Heights"))
    button(arm, "Resolve").click()
    expect(ids_in(dialog.locator(".editor"))).to_have_text(list("DCBAEF"))
    expect(dialog.get_by_role("radio", name="The move was")).to_have_count(0)
    expect(dialog).not_to_contain_text(re.compile("in doubt|became of"), use_inner_text=True)
    expect(button(dialog, "Record this")).to_be_disabled()

    dialog.get_by_label("Begin from the belt after move").fill("3")
    screen.page.keyboard.press("Enter")
    expect(ids_in(dialog.locator(".editor"))).to_have_text(list("DFAEBC"))
    dialog.get_by_label("I have compared").check()
    button(dialog, "Record this").click()
    expect(dialog).to_have_count(0)
    assert our_belt(lab, job) == [4, 6, 1, 5, 2, 3]


def test_refusals_keep_the_persons_work_and_do_not_claim_too_much(lab, visit):
    job = lab.submit([2, 1, 3], arm="short")
    lab.until(job, reason="move_in_doubt")
    screen = visit(lab.url)
    arm, dialog = screen.arm("short"), screen.dialog
    button(arm, "Resolve").click()
    dialog.get_by_label("Neither").check()
    button(dialog, "Move #2 later").click()
    busy = {"code": "busy", "detail": "The service is busy."}
    screen.page.route("**/resolve", lambda route: route.fulfill(status=503, json=busy))
    button(dialog, "Record this").click()
    expect(dialog.get_by_role("alert")).to_have_text("The service is busy.")
    expect(dialog.locator(".editor td:nth-child(3)")).to_have_text(["#1", "#3", "#2"])
    button(dialog, "Discard").click()
    button(dialog, "Discard it").click()

    # As if the job would go on by itself, and the store then failed.
    arms = lab.get("/v1/arms/short")
    arms["job"]["actions"] = ["pause", "cancel"]
    refusal = {"code": "store_unavailable", "detail": "The store is down."}
    screen.page.route("**/v1/arms?*", lambda route: route.fulfill(json={"items": [arms]}))
    screen.page.route("**/pause", lambda route: route.fulfill(status=503, json=refusal))
    button(arm, "Keep paused").click()
    expect(screen.notices).to_contain_text("The store is down. It may have gone through")
