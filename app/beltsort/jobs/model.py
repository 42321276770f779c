"""Jobs, arms and stops as they are stored. Times are RFC 3339 text in UTC."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal

from beltsort.jobs.roles import Role
from beltsort.planning import Minimize, Strategy, Timing


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    NEEDS_ATTENTION = "needs_attention"
    SUCCEEDED = "succeeded"
    CANCELLED = "cancelled"
    FAILED = "failed"

    @property
    def final(self) -> bool:
        return self in (State.SUCCEEDED, State.CANCELLED, State.FAILED)


# In these states a job's samples are on the belt, so it has the arm to itself.
HOLDING = (State.RUNNING, State.PAUSED, State.NEEDS_ATTENTION)


class Phase(StrEnum):
    """Exactly where a job stands. Users see only the `State` that each phase belongs to."""

    QUEUED = "queued"
    # The job was started or resumed, and is compared with the arm's size and record.
    CHECKING = "checking"
    HOMING = "homing"
    # An arm that sees reads its whole belt, before it moves and after the last move.
    READING = "reading"
    # The arm is told which run the moves belong to.
    BEGINNING = "beginning"
    # The next move may have been sent. No other running phase can change the belt.
    MOVING = "moving"
    PARKING = "parking"
    # The belt's order is known, and the job waits for a person.
    PAUSED = "paused"
    # Like paused, but nobody asked for it, so an arm with `auto_resume` goes on by itself.
    INTERRUPTED = "interrupted"
    # A move was open when touch was lost. The arm's record will say what became of it.
    AWAITING_RECORD = "awaiting_record"
    # The arm stands still, and only a person can say whether the move was made.
    IN_DOUBT = "in_doubt"
    # Only a person can give the order of the whole belt.
    BELT_UNKNOWN = "belt_unknown"
    # The arm's reading does not fit the job, or has holes.
    MISREAD = "misread"
    SUCCEEDED = "succeeded"
    CANCELLED = "cancelled"
    # Cancelled while the belt's order was not known.
    ABANDONED = "abandoned"
    FAILED = "failed"


PHASES_OF = {
    State.QUEUED: (Phase.QUEUED,),
    State.RUNNING: (
        Phase.CHECKING,
        Phase.HOMING,
        Phase.READING,
        Phase.BEGINNING,
        Phase.MOVING,
        Phase.PARKING,
    ),
    State.PAUSED: (Phase.PAUSED, Phase.INTERRUPTED),
    State.NEEDS_ATTENTION: (
        Phase.AWAITING_RECORD,
        Phase.IN_DOUBT,
        Phase.BELT_UNKNOWN,
        Phase.MISREAD,
    ),
    State.SUCCEEDED: (Phase.SUCCEEDED,),
    State.CANCELLED: (Phase.CANCELLED, Phase.ABANDONED),
    State.FAILED: (Phase.FAILED,),
}
STATE_OF = {phase: state for state, phases in PHASES_OF.items() for phase in phases}


class ReasonCode(StrEnum):
    AWAITING_START = "awaiting_start"
    AWAITING_TURN = "awaiting_turn"
    ARM_OFFLINE = "arm_offline"
    ARM_STOPPED = "arm_stopped"
    BY_REQUEST = "by_request"
    INTERRUPTED = "interrupted"
    STORE_UNAVAILABLE = "store_unavailable"
    MOVE_IN_DOUBT = "move_in_doubt"
    RESOLVED = "resolved"
    OUT_OF_REACH = "out_of_reach"
    CHECK_FAILED = "check_failed"
    BELT_UNKNOWN = "belt_unknown"
    SENSOR_OFFLINE = "sensor_offline"
    BELT_MISMATCH = "belt_mismatch"
    UNREADABLE = "unreadable"
    AMBIGUOUS_READING = "ambiguous_reading"
    # These only ever say why an action is refused.
    MOVING = "moving"
    CONTINUED = "continued"
    SORTED = "sorted"


class Request(StrEnum):
    """What was asked of a job while its move was open. It takes effect once that is settled."""

    PAUSE = "pause"
    CANCEL = "cancel"
    STOP = "stop"


# The first and last position of a stretch of the belt.
Stretch = tuple[int, int]
Verified = Literal["none", "start", "end", "failed"]


@dataclass(frozen=True, kw_only=True)
class Checked:
    """The last time that a reading was compared with a job's belt."""

    at: str
    actor: str
    moves_done: int
    matches: bool
    complete: bool
    # The outcome that the checks have shown for the move that is in doubt now.
    outcome: Literal["done", "not_done"] | None = None
    # The failed positions had a wrong id. Heights that agree can't disprove that.
    failed_by_id: bool = False
    # The positions that were read and right, by this check and others of the same belt.
    proven: tuple[Stretch, ...] = ()
    # The whole belt was read and right before the first move.
    read_at_start: bool = False
    # The arm's `last_job`. Once that changes, another job has been on the belt.
    last_job: str | None = None
    # The first few of each, after a reading that failed.
    foreign_ids: list[str | None] = field(default_factory=list)
    missing_ids: list[str | None] = field(default_factory=list)
    # The job was resolved after the check at this time, and the arm has not read the belt since.
    resolved_after: str | None = None

    def proves(self, sample_count: int) -> bool:
        return any(first == 1 and last >= sample_count for first, last in self.proven)


@dataclass(frozen=True, kw_only=True)
class Job:
    """A batch's way through an arm. The samples and the plan are stored beside it."""

    # Submission order. The store assigns it.
    seq: int = 0
    id: str
    arm: str
    # The arm's kind of driver when the job was submitted, or when it last began to run.
    driver: str
    label: str | None = None
    # The batch's other options as they were given, in plain JSON. See `schemas.batches`.
    options: dict[str, Any] = field(default_factory=dict)
    from_job: str | None = None
    # The job that has taken this one's samples over.
    continued_by: str | None = None
    source: dict[str, Any] | None = None
    # The queue is in order of this, and then of submission. Promoting a job lowers it.
    place: int = 0

    phase: Phase = Phase.QUEUED
    requested: Request | None = None
    # Why it is not running, as a code and a sentence.
    cause: ReasonCode | None = None
    detail: str | None = None
    # The name under which the arm records the moves. It is new after each `resolve`.
    run: str | None = None
    # It is off the belt, and may have been run since a backup, until its whole belt is seen.
    restored: bool = False
    checked: Checked | None = None
    # The positions that failed a check and have not passed one since.
    failed_positions: tuple[Stretch, ...] = ()
    # The stretch whose order is not known until the arm has read it.
    doubted: Stretch | None = None
    # Of the reading that the arm is taking.
    positions_read: int = 0
    # How often the belt was found out of order after the last move, since a person last looked.
    slips: int = 0

    # How it was planned, which may not be as it was asked.
    strategy: Strategy
    reach: int | None = None
    minimize: Minimize | None = None
    # Counts the times that the rest was planned anew.
    plan_revision: int = 0
    sample_count: int
    moves_done: int = 0
    moves_total: int
    next_a: int | None = None
    next_b: int | None = None

    # By the arm's timing, where it has one.
    seconds_left: float | None = None
    # The measured pace, and the sum over the finished moves.
    move_seconds: float | None = None
    moving_seconds: float | None = None
    created_at: str
    started_at: str | None = None
    finished_at: str | None = None

    @property
    def state(self) -> State:
        return STATE_OF[self.phase]

    @property
    def metadata(self) -> dict[str, Any] | None:
        return self.options.get("metadata")

    @property
    def unmeasured(self) -> bool:
        """It was given no samples, and its arm has yet to measure them."""
        return "measure" in self.options and not self.plan_revision

    @property
    def reading_stage(self) -> Literal["before", "after"]:
        return "after" if self.moves_done and not self.moves_left else "before"

    @property
    def moves_left(self) -> int:
        return self.moves_total - self.moves_done

    @property
    def next_move(self) -> tuple[int, int] | None:
        return None if self.next_a is None or self.next_b is None else (self.next_a, self.next_b)

    @property
    def in_doubt(self) -> bool:
        """The arm stands still, and a person must look at the belt."""
        return self.phase in (Phase.IN_DOUBT, Phase.BELT_UNKNOWN, Phase.MISREAD)

    @property
    def may_be_moving(self) -> bool:
        """The arm is at work on this job, or has not yet said that it stands still."""
        return self.state in (State.RUNNING, State.NEEDS_ATTENTION) and not self.in_doubt

    @property
    def certain(self) -> bool:
        """The belt lies as the finished moves left it, as far as anyone has seen."""
        unknown = self.may_be_moving or self.in_doubt or self.phase is Phase.ABANDONED
        return not (unknown or self.restored or self.doubted or self.failed_positions)

    @property
    def verified(self) -> Verified:
        """How much of the result has been seen, and is not just believed."""
        if self.failed_positions:
            return "failed"
        if (check := self.checked) is None:
            return "none"
        after_last_move = self.phase is Phase.SUCCEEDED and check.moves_done == self.moves_total
        if after_last_move and check.proves(self.sample_count):
            return "end"
        return "start" if check.read_at_start else "none"


class StopCause(StrEnum):
    BY_REQUEST = "by_request"
    # The arm said that it is halted: its stop button, a jam or an alarm.
    ARM_HALTED = "arm_halted"
    MOVE_IN_DOUBT = "move_in_doubt"
    # Homing or parking failed or took too long.
    MOTION_FAILED = "motion_failed"


@dataclass(frozen=True, kw_only=True)
class StopOrder:
    """One stop or lock-out, from a person or from the service itself."""

    id: str
    at: str | None
    actor: str
    # Whose lock it is. See `Actor.holder`.
    holder: str
    note: str | None
    locked: bool
    cause: StopCause
    detail: str


@dataclass(frozen=True, kw_only=True)
class Stop:
    """Why an arm stands stopped: the orders that hold, oldest first."""

    # It changes with every order that is added.
    id: str
    orders: tuple[StopOrder, ...]
    # The arm has said that it is halted since the latest of the orders.
    confirmed: bool = False

    @property
    def locks(self) -> tuple[StopOrder, ...]:
        return tuple(order for order in self.orders if order.locked)

    @property
    def locked_by(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(lock.actor for lock in self.locks))

    @property
    def headline(self) -> StopOrder:
        """The latest lock or else the first note, with the cause that first stopped the arm."""
        first = self.orders[0]
        noted = next((order for order in self.orders if order.note), first)
        shown = self.locks[-1] if self.locks else noted
        return replace(shown, cause=first.cause, detail=first.detail)


@dataclass(frozen=True, kw_only=True)
class PendingReset:
    """A reset that is stored, and that the arm's host has yet to carry out."""

    actor: str
    note: str | None
    # The other tokens whose lock-out it overrides.
    overrides: tuple[str, ...]
    # On the store's clock. After this it is dropped.
    expires: float


@dataclass(frozen=True, kw_only=True)
class ArmSetup:
    """What the configuration of an arm's host says. It is stored, so that every host knows it."""

    driver: str
    hardware: bool = True
    keeps_record: bool = True
    auto_resume: bool = False
    require_check: bool = False
    minimize: Minimize | None = None
    timing: Timing | None = None
    turns_gaps: bool = False
    # "scanner" and "gauge", where it has them.
    sensors: tuple[str, ...] = ()
    gauge_tolerance: float | None = None


@dataclass(frozen=True, kw_only=True)
class Arm:
    """An arm as every host sees it."""

    id: int = 0
    name: str
    setup: ArmSetup
    # Grows each time a host takes the arm over.
    term: int = 0
    # A host runs the arm, whether or not it can reach it.
    hosted: bool = False
    online: bool = False
    # None while its host has yet to try the link.
    offline_cause: str | None = None
    # On the store's clock. It is None once the outage is in the event log.
    offline_since: float | None = None
    # What it said of itself when its link was opened.
    description: str | None = None
    # Why a sensor can't be used, while the arm itself is online.
    sensor_fault: str | None = None
    slots: int | None = None
    reach: int | None = None
    move_seconds: float | None = None
    last_seen_at: str | None = None
    stop: Stop | None = None
    # Stops are numbered, so that the arm's host misses none.
    stop_count: int = 0
    # When the latest stop arrived at its host, on the store's clock. A reset leaves it as it is.
    stop_arrived: float = 0
    reset: PendingReset | None = None
    # The arm confirmed the last reset that its host took up.
    reset_confirmed: bool = False
    # The id of the last job that ended on the belt.
    last_job: str | None = None

    @property
    def stopped(self) -> bool:
        return self.stop is not None

    @property
    def sees(self) -> bool:
        return bool(self.setup.sensors)

    @property
    def starts_jobs(self) -> bool:
        """Whether it loads its own belt, so that its jobs need no `start`."""
        return not (self.setup.hardware or self.setup.require_check)

    def starts(self, job: Job) -> bool:
        """Whether the queued job starts with nobody asking, once it is its turn."""
        # A job that was meant for another kind of arm must not succeed on a simulator.
        return self.starts_jobs and job.driver == self.setup.driver and not job.failed_positions

    def resumes(self, job: Job) -> bool:
        """Whether the job goes on with nobody asking."""
        unasked = job.phase is Phase.AWAITING_RECORD and job.requested is None
        interrupted = job.phase is Phase.INTERRUPTED or unasked
        return interrupted and self.setup.auto_resume and not (self.stopped or self.sensor_fault)

    def too_short_for(self, sample_count: int) -> str | None:
        if self.slots is None or sample_count <= self.slots:
            return None
        return (
            f"The batch has {sample_count} samples, "
            f"but arm {self.name} has only {self.slots} slots."
        )


@dataclass(frozen=True, kw_only=True)
class JobView:
    """A job with all else that decides its status."""

    job: Job
    arm: Arm
    # The id of the job that has the arm.
    holder: str | None = None
    queue_position: int | None = None


@dataclass(frozen=True, kw_only=True)
class Actor:
    """Who acts, and what they want the event log to say."""

    name: str
    note: str | None = None
    role: Role = "operator"
    # The token may stop an arm, whatever its role.
    may_stop: bool = False
    # Let in by `assume_local_peers` alone.
    assumed_local: bool = False
    # What tells a person who has signed in from a token or another person of the same name.
    identity: str | None = None

    @property
    def holder(self) -> str:
        """To whom their lock-outs belong."""
        return self.identity or self.name


SERVICE = Actor(name="service")
# Takes the readings of an arm that sees. No token can have a name with a space.
ARM = Actor(name="the arm")
