import itertools
from array import array
from dataclasses import replace

import pytest

from beltsort.errors import Refusal
from beltsort.jobs import actions, findings, hosting, stops
from beltsort.jobs.findings import Memory, Outcome, Recall, Report
from beltsort.jobs.lifecycle import (
    TRANSITIONS,
    IllegalStep,
    Trigger,
    come_to_rest,
    follow,
    lose_touch,
)
from beltsort.jobs.model import (
    STATE_OF,
    Arm,
    ArmSetup,
    Checked,
    Job,
    JobView,
    Phase,
    ReasonCode,
    Request,
    State,
    StopCause,
)
from beltsort.jobs.packed import PackedPlan
from beltsort.jobs.reasons import job_wait
from beltsort.jobs.restores import RESTORED, distrusted
from beltsort.jobs.steps import Step
from beltsort.planning import Moves
from beltsort.runner.link import stop_order

JOB = Job(
    id="j", arm="a", driver="serial", strategy="selection", sample_count=6, moves_total=2, next_a=1,
    next_b=4, run="r", created_at="",
)  # fmt: skip
PLAN = PackedPlan.of(range(1, 7), Moves(array("i", [1, 4, 2, 6])))
ARM = Arm(name="a", setup=ArmSetup(driver="serial"), online=True, hosted=True, term=1)
AUTO = replace(ARM, setup=replace(ARM.setup, auto_resume=True))
MOVING = replace(JOB, phase=Phase.MOVING, started_at="")
ORDER = stop_order(StopCause.MOTION_FAILED, "Homing failed.")
STOP = replace(stops.folded(None, ORDER), confirmed=True)


def doubt(job):
    return follow(job, Trigger.DOUBT, ReasonCode.MOVE_IN_DOUBT, "Jammed.")


def job_in(phase):
    if phase is not Phase.MISREAD:
        return replace(MOVING, phase=phase)
    checked = Checked(at="", actor="the arm", moves_done=0, matches=False, complete=True)
    return replace(MOVING, phase=phase, cause=ReasonCode.UNREADABLE, checked=checked)


def views():
    moving = [replace(MOVING, requested=request) for request in (None, *Request)]
    jobs = [
        JOB,
        *(replace(job, phase=phase) for job in moving for phase in (Phase.CHECKING, Phase.MOVING)),
        *(come_to_rest(job, ReasonCode.INTERRUPTED, "Restarted.") for job in moving),
        come_to_rest(MOVING, ReasonCode.INTERRUPTED, "Restarted.", may_go_on=True),
        *(doubt(job) for job in moving),
        *(lose_touch(job, "Unplugged.") for job in moving),
        *(distrusted(job, RESTORED) for job in (MOVING, doubt(MOVING))),
        replace(MOVING, phase=Phase.SUCCEEDED),
    ]
    for job, arm, online, stop, failed_positions in itertools.product(
        jobs, (ARM, AUTO), (True, False), (None, STOP), ((), ((2, 3),))
    ):
        yield JobView(
            job=replace(job, failed_positions=failed_positions),
            arm=replace(arm, online=online, stop=stop),
        )


def ways_into(target):
    return {
        (phase, trigger)
        for phase, ways in TRANSITIONS.items()
        for trigger, reached in ways.items()
        if target(phase, reached)
    }


def test_only_a_known_belt_or_an_arm_that_sees_leads_to_running():
    def starts_running(phase, reached):
        return STATE_OF[reached] is State.RUNNING and STATE_OF[phase] is not State.RUNNING

    in_doubt = (Phase.IN_DOUBT, Phase.BELT_UNKNOWN, Phase.MISREAD)
    assert ways_into(starts_running) == {
        (Phase.QUEUED, Trigger.START),
        (Phase.PAUSED, Trigger.RESUME),
        (Phase.INTERRUPTED, Trigger.RESUME),
        (Phase.INTERRUPTED, Trigger.PROCEED),
        (Phase.INTERRUPTED, Trigger.READ),
        *((phase, Trigger.RESUME) for phase in in_doubt),
    }
    seeing = replace(ARM, setup=replace(ARM.setup, sensors=("scanner",)))
    for phase, arm in itertools.product(in_doubt, (ARM, seeing)):
        view = JobView(job=job_in(phase), arm=arm)
        assert ("resume" in actions.possible_actions(view)) == arm.sees


def test_a_job_can_be_cancelled_until_it_is_final():
    for phase in Phase:
        job = job_in(phase)
        cancellable = Trigger.CANCEL in actions.possible_actions(JobView(job=job, arm=ARM))
        assert job.state.final == (not TRANSITIONS[phase]) == (not cancellable)


def test_an_illegal_step_is_named():
    with pytest.raises(IllegalStep, match="in_doubt can't proceed"):
        follow(doubt(MOVING), Trigger.PROCEED)


def test_listed_actions_are_accepted_and_no_other_changes_the_state():
    def prospect(job, arm):
        return job.state, job.requested, arm.resumes(job)

    simple = (Trigger.START, Trigger.PAUSE, Trigger.RESUME, Trigger.CANCEL)
    for view, action in itertools.product(views(), simple):
        try:
            after = actions.act(view, action)
        except Refusal:
            after = view.job
        changed = prospect(after, view.arm) != prospect(view.job, view.arm)
        assert changed == (action in actions.possible_actions(view)), (view, action)


def test_every_job_that_waits_says_why():
    for view in views():
        wait = job_wait(view)
        done = view.job.state is State.SUCCEEDED and not view.job.failed_positions
        assert (wait is None) == (view.job.state is State.RUNNING or done)
        assert wait is None or "None" not in wait.message


def test_while_a_stop_is_unconfirmed_every_unfinished_job_says_so():
    for view, store_down in itertools.product(views(), (True, False)):
        arm = replace(view.arm, stop=replace(STOP, confirmed=False))
        if not view.job.state.final:
            assert "may still be moving" in job_wait(replace(view, arm=arm), store_down).message


def test_a_stopped_job_names_what_stopped_the_arm():
    change = stops.stop_arm(ARM, MOVING, ORDER, 0, 0, "")
    view = JobView(
        job=come_to_rest(change.job, ReasonCode.INTERRUPTED), arm=replace(ARM, stop=STOP)
    )
    assert job_wait(view).message.startswith("Homing failed.")


def test_a_pause_while_the_link_is_lost_keeps_the_job_from_going_on():
    arm, job = replace(AUTO, online=False), lose_touch(MOVING, "Unplugged.")
    for _ in range(2):
        job = actions.act(JobView(job=job, arm=arm), Trigger.PAUSE)
    settled = come_to_rest(job, ReasonCode.INTERRUPTED, may_go_on=True)
    assert (settled.state, arm.resumes(settled)) == (State.PAUSED, False)


def test_an_arm_with_no_record_is_not_promised_to_be_asked():
    arm = replace(
        ARM, online=False, offline_cause="Gone.", setup=replace(ARM.setup, keeps_record=False)
    )
    message = job_wait(JobView(job=lose_touch(MOVING, ""), arm=arm)).message
    assert ("asked" in message, "look at the belt" in message) == (False, True)


def test_a_job_in_doubt_at_the_backup_says_that_it_is_restored():
    assert "backup" in job_wait(JobView(job=distrusted(doubt(MOVING), RESTORED), arm=ARM)).message


def test_a_cancel_outlasts_a_doubt():
    doubtful = doubt(replace(MOVING, requested=Request.CANCEL))
    assert doubtful.state is State.NEEDS_ATTENTION
    cancelled = actions.resolved(doubtful)
    assert (cancelled.state, cancelled.certain) == (State.CANCELLED, True)


def test_nobody_resolves_before_the_arm_has_answered():
    with pytest.raises(Refusal, match="may still be moving"):
        actions.require(JobView(job=lose_touch(MOVING, ""), arm=ARM), Trigger.RESOLVE)


@pytest.mark.parametrize(
    ("record", "memory", "phase", "moves_done"),
    [
        (Recall.NOT_STARTED, Memory(), Phase.INTERRUPTED, 0),
        (Recall.DONE, Memory(), Phase.INTERRUPTED, 1),
        (Recall.IN_DOUBT, Memory("r", 0, Recall.NOT_STARTED), Phase.IN_DOUBT, 0),
        (Recall.UNKNOWN, Memory(), Phase.IN_DOUBT, 0),
        (Recall.UNKNOWN, Memory("r", 0, Recall.NOT_STARTED), Phase.INTERRUPTED, 0),
        (Recall.UNKNOWN, Memory("r", 1, Recall.NOT_STARTED), Phase.INTERRUPTED, 1),
        (Recall.UNKNOWN, Memory("other run", 0, Recall.NOT_STARTED), Phase.IN_DOUBT, 0),
        (Recall.NOT_STARTED, Memory("r", 0, Recall.IN_DOUBT), Phase.IN_DOUBT, 0),
    ],
)
def test_an_open_move_is_settled_only_by_evidence(record, memory, phase, moves_done):
    job = lose_touch(MOVING, "Unplugged.")
    report = Report(step=Step.ASK_RECORD, outcome=Outcome.DONE, record=record)
    finding = findings.interpret(job, report, memory)
    after = findings.apply(finding, job, ARM, PLAN)
    assert (after.phase, after.moves_done) == (phase, moves_done)
    assert (finding.halt is not None) == after.in_doubt


def test_an_outage_is_logged_once_and_only_if_it_lasts():
    def note(arm, online, clock):
        change = hosting.note_link(
            arm, hosting.LinkState(online=online, offline_cause="Gone."), clock
        )
        return change.arm or arm, [event.event for event in change.events]

    arm, logged = ARM, []
    for online, clock in [(0, 10), (0, 39), (1, 40), (0, 50), (0, 79), (0, 81), (0, 200), (1, 201)]:
        arm, events = note(arm, online, clock)
        logged += [(event, clock) for event in events]
    assert logged == [("offline", 81), ("online", 201)]
