"""What came of a call to the arm, and what that does to the job.

The runner hands each `Report` to `interpret`, halts the arm if the `Finding` says so, and has
`apply` change the stored job. A move is sent again only after a finding that it did not start.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

from beltsort.jobs.lifecycle import Trigger, come_to_rest, follow, lose_touch
from beltsort.jobs.model import Arm, Job, Phase, ReasonCode, State, StopCause
from beltsort.jobs.packed import PackedPlan
from beltsort.jobs.progress import after_move, with_pace
from beltsort.jobs.reasons import LINK_LOST
from beltsort.jobs.steps import Step

_BROKEN = "The arm's record shows that it was broken off."
_MISMATCH = "The arm's record does not match the job, so it may have made any number of moves."
_NO_RECORD = "The move may have been sent, and this arm keeps no record of it."
_UNHOMED = "The arm is not homed, so it may have been switched off. Resuming homes it."


class Outcome(Enum):
    """How a call to the arm ended."""

    DONE = auto()
    # The arm refused, and no sample was touched.
    REFUSED = auto()
    # The driver held the command back, because the permission to move had run out.
    WITHHELD = auto()
    # It was broken off, or took too long.
    BROKEN = auto()
    LINK_LOST = auto()
    SENSOR_LOST = auto()


class Recall(Enum):
    """What an arm, or its host, remembers of a run's next move."""

    NOT_STARTED = "not_started"
    DONE = "done"
    # It was broken off. The rest of the belt lies as it did.
    IN_DOUBT = "in_doubt"
    # The arm's memory is blank, or tells of another run or move, so the whole belt is unknown.
    ELSEWHERE = "elsewhere"
    # The arm keeps no record. A clean pause can go on; a crash needs a person.
    UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class Report:
    """A call to the arm as the runner saw it."""

    step: Step
    outcome: Outcome
    detail: str = ""
    # After ASK_RECORD.
    record: Recall = Recall.UNKNOWN
    homed: bool = False
    # After READ.
    positions_read: int = 0
    # After BEGIN.
    run: str | None = None
    # After MOVE: how long it took, and whether the arm's pace is to be learnt from that.
    seconds: float | None = None
    learn_pace: bool = False


@dataclass(frozen=True)
class Memory:
    """What this host itself saw of a run.

    It stands in for the record of an arm that keeps none. It outlasts a store outage and a lost
    link, but not a restart or another host's turn.
    """

    run: str | None = None
    moves_done: int = 0
    # Of the move after those.
    fate: Recall = Recall.UNKNOWN
    detail: str = _BROKEN

    def of(self, job: Job) -> Recall:
        """Return what became of the stored job's next move."""
        if job.run is None or job.run != self.run:
            return Recall.UNKNOWN
        if job.moves_done == self.moves_done:
            return self.fate
        # The move was made, but the commit that says so did not get through.
        unstored = job.moves_done + 1 == self.moves_done and self.fate is Recall.NOT_STARTED
        return Recall.DONE if unstored else Recall.UNKNOWN


class Verdict(Enum):
    """How the belt stands, compared with the stored job."""

    AS_STORED = auto()
    ONE_MOVE_ON = auto()
    # The arm may be moving, and its record must be asked once it is back.
    OPEN = auto()
    IN_DOUBT = auto()
    UNKNOWN_BELT = auto()


_FOR_A_PERSON = (Verdict.IN_DOUBT, Verdict.UNKNOWN_BELT)

# Recovery: what the store says of the job, and then the fate of its next move, by the arm's record
# or else by this host's memory.
_NO_MOVE_OPEN = {
    Recall.NOT_STARTED: Verdict.AS_STORED,
    Recall.UNKNOWN: Verdict.AS_STORED,
    # The arm has done what this store never asked of it.
    Recall.DONE: Verdict.UNKNOWN_BELT,
    Recall.IN_DOUBT: Verdict.UNKNOWN_BELT,
    Recall.ELSEWHERE: Verdict.UNKNOWN_BELT,
}
RECOVERY = {
    Phase.CHECKING: _NO_MOVE_OPEN,
    Phase.PAUSED: _NO_MOVE_OPEN,
    Phase.INTERRUPTED: _NO_MOVE_OPEN,
    Phase.AWAITING_RECORD: {
        Recall.NOT_STARTED: Verdict.AS_STORED,
        Recall.UNKNOWN: Verdict.IN_DOUBT,
        Recall.DONE: Verdict.ONE_MOVE_ON,
        Recall.IN_DOUBT: Verdict.IN_DOUBT,
        Recall.ELSEWHERE: Verdict.UNKNOWN_BELT,
    },
}

_AFTER_A_MOVE = {
    Outcome.DONE: (Verdict.ONE_MOVE_ON, Recall.NOT_STARTED),
    Outcome.REFUSED: (Verdict.AS_STORED, Recall.NOT_STARTED),
    Outcome.WITHHELD: (Verdict.AS_STORED, Recall.NOT_STARTED),
    Outcome.BROKEN: (Verdict.IN_DOUBT, Recall.IN_DOUBT),
    Outcome.LINK_LOST: (Verdict.OPEN, Recall.UNKNOWN),
}


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A report, and what it means for the job as it stood when the call was made."""

    job: Job
    report: Report
    verdict: Verdict
    memory: Memory
    # The arm is to be halted for this cause, before anything is stored.
    halt: StopCause | None = None
    detail: str

    def unconfirmed(self) -> "Finding":
        """The arm did not confirm the halt. Nobody may be asked to look at a changing belt."""
        return replace(self, verdict=Verdict.OPEN) if self.verdict in _FOR_A_PERSON else self


def interpret(job: Job, report: Report, memory: Memory) -> Finding:
    verdict, detail, halt = Verdict.AS_STORED, report.detail, None
    broken = report.outcome is Outcome.BROKEN
    if report.step is Step.MOVE:
        verdict, fate = _AFTER_A_MOVE[report.outcome]
        memory = Memory(job.run, job.moves_done + (verdict is Verdict.ONE_MOVE_ON), fate, detail)
        halt = StopCause.MOVE_IN_DOUBT if broken else None
    elif report.step is Step.ASK_RECORD and (broken or report.outcome is Outcome.DONE):
        verdict, detail = _recover(job, report, memory)
        if verdict is Verdict.IN_DOUBT:
            memory = Memory(job.run, job.moves_done, Recall.IN_DOUBT, detail)
        # A move that was open and can't be accounted for may have left samples in the gripper.
        if broken or (verdict in _FOR_A_PERSON and job.phase is Phase.AWAITING_RECORD):
            halt = StopCause.MOVE_IN_DOUBT
    elif broken:
        # Homing, pointing, beginning and parking touch no sample, so the belt is not in doubt.
        halt = StopCause.MOTION_FAILED
    elif report.step is Step.BEGIN and report.outcome is Outcome.DONE:
        memory = Memory(report.run, job.moves_done, Recall.NOT_STARTED)
    return Finding(job=job, report=report, verdict=verdict, memory=memory, halt=halt, detail=detail)


def apply(finding: Finding, job: Job, arm: Arm, plan: PackedPlan) -> Job:
    """Return the stored job after the finding. A person may have taken it elsewhere meanwhile."""
    if _position(job) != _position(finding.job):
        return job
    report = finding.report
    match finding.verdict:
        case Verdict.OPEN:
            return lose_touch(job, LINK_LOST)
        case Verdict.IN_DOUBT:
            return follow(job, Trigger.DOUBT, ReasonCode.MOVE_IN_DOUBT, finding.detail)
        case Verdict.UNKNOWN_BELT:
            return follow(job, Trigger.LOSE_BELT, ReasonCode.MOVE_IN_DOUBT, _MISMATCH)
        case Verdict.ONE_MOVE_ON:
            job = after_move(job, arm, plan, report.seconds)
            if report.learn_pace and report.seconds is not None:
                job = with_pace(job, arm, report.seconds)
    if report.outcome is Outcome.WITHHELD:
        return job
    if report.step is Step.PARK:
        return follow(job, Trigger.FINISH)
    if report.outcome is Outcome.DONE:
        return _go_on(job, arm, report)
    if job.state is not State.RUNNING:
        return job
    if report.outcome is Outcome.SENSOR_LOST:
        return come_to_rest(job, ReasonCode.SENSOR_OFFLINE, report.detail)
    lost = report.outcome is Outcome.LINK_LOST
    detail = LINK_LOST if lost else report.detail
    return come_to_rest(job, ReasonCode.INTERRUPTED, detail, may_go_on=lost)


def _recover(job: Job, report: Report, memory: Memory) -> tuple[Verdict, str]:
    remembered = memory.of(job)
    if report.outcome is Outcome.BROKEN:
        fate, detail = Recall.IN_DOUBT, report.detail
    elif not job.moves_left:
        fate, detail = Recall.NOT_STARTED, ""
    elif remembered is Recall.IN_DOUBT and report.record is not Recall.ELSEWHERE:
        fate, detail = remembered, memory.detail
    elif report.record is Recall.UNKNOWN:
        fate, detail = remembered, _NO_RECORD
    else:
        fate, detail = report.record, _BROKEN
    return RECOVERY[job.phase][fate], detail


def _go_on(job: Job, arm: Arm, report: Report) -> Job:
    """Return the job after a step that went well."""
    onward = Trigger.READ if arm.sees else Trigger.PROCEED
    nothing_left = not (job.moves_left or arm.sees)
    match job.phase:
        case Phase.CHECKING:
            return follow(job, Trigger.FINISH if nothing_left else Trigger.PROCEED)
        case Phase.HOMING:
            return follow(job, onward)
        case Phase.READING:
            return replace(job, positions_read=min(report.positions_read, job.sample_count))
        case Phase.BEGINNING:
            return follow(replace(job, run=report.run), Trigger.PROCEED)
        case Phase.MOVING if not job.moves_left:
            return follow(job, onward)
        case Phase.AWAITING_RECORD:
            cause = job.cause or ReasonCode.INTERRUPTED
            return come_to_rest(job, cause, job.detail, may_go_on=True)
        case Phase.INTERRUPTED if arm.resumes(job):
            if report.homed or nothing_left:
                return follow(job, onward)
            return follow(job, Trigger.PAUSE, job.cause, _UNHOMED)
    return job


def _position(job: Job) -> tuple[object, ...]:
    return job.id, job.phase, job.run, job.moves_done, job.plan_revision
