"""What the service asks of an arm.

The service calls one method at a time, except `halt`, which may come during any other. It may
cancel a call that outlasts `move_timeout_seconds`, and then calls `halt`. Only `home`, `reverse`,
`park_after_job` and the abilities in `abilities.py` may cause motion. Every method but `close` may
raise `ArmOffline`; the service then calls `close`, and later `open` on the same object. An error's
text is shown to the operator.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from beltsort.drivers.sensors.options import GaugeOptions, ScannerOptions, SensorOptions
from beltsort.jobs.findings import Recall as Recall
from beltsort.planning import Minimize, Timing


class ArmOffline(Exception):
    """The arm can't be reached. After a move, `recall` settles it once the arm is back."""


class SensorOffline(Exception):
    """A scanner or a gauge can't be reached. The arm itself may be well."""


class NotStarted(Exception):
    """The call failed, and it is certain that no sample was touched, or will be."""


class MoveInDoubt(Exception):
    """The move was broken off or may have been. Only a person can say how the belt lies."""


class DriverOptions(BaseModel):
    """An `[arms.NAME]` table without its `driver` key. A driver adds its own fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    auto_resume: bool = False
    move_timeout_seconds: float = Field(default=60, gt=0, le=86_400)
    # What the plans of this arm's jobs keep small, unless a batch says otherwise.
    minimize: Minimize | None = None
    timing: Timing | None = None
    # A job starts only with a complete reading of the belt that matches.
    require_check: bool = False
    # The gripper can turn a stretch that has empty slots.
    turns_gaps: bool = False
    scanner: ScannerOptions | None = None
    gauge: GaugeOptions | None = None

    @property
    def sensor_tables(self) -> dict[str, Any]:
        """The arm's `scanner` and `gauge` tables, by those names, as far as it has them."""
        tables = {"scanner": self.scanner, "gauge": self.gauge}
        return {name: table for name, table in tables.items() if isinstance(table, SensorOptions)}


@dataclass(frozen=True, kw_only=True)
class ArmInfo:
    """None means no limit, or for `move_seconds` that the service measures the pace."""

    slots: int | None = None
    reach: int | None = None
    move_seconds: float | None = None
    # What the arm says of itself, for `beltsort check`.
    description: str = ""


@dataclass(frozen=True, kw_only=True)
class Condition:
    homed: bool
    # Why the arm stands halted until `reset`, or None if it doesn't.
    halted: str | None = None


@dataclass(frozen=True, kw_only=True)
class Run:
    """An unbroken series of moves on one belt. Its next move is number `moves_done + 1`."""

    # 16 lower-case hex digits.
    id: str
    moves_done: int
    # The origins as they lie now. Only a driver that is not `hardware` gets them.
    belt: Sequence[int] | None = None
    # The id of the job that it belongs to, if any.
    job: str = ""


@dataclass(frozen=True, kw_only=True)
class Move:
    """Reverse positions `a` to `b`, 1-based and inclusive, with a < b."""

    run: str
    number: int
    a: int
    b: int


OptionsT = TypeVar("OptionsT", bound=DriverOptions)


class Driver(ABC, Generic[OptionsT]):
    """One arm. Building it does no I/O."""

    Options: ClassVar[type[DriverOptions]] = DriverOptions
    # False for an arm that loads its own belt, and whose jobs therefore start by themselves.
    hardware: ClassVar[bool] = True

    def __init__(self, name: str, options: OptionsT) -> None:
        self.name = name
        self.options = options
        # Commands sent again for want of a reply, for the metrics.
        self.retries = 0
        # The service sets this. It turns false when the call under way has lost its permission to
        # begin, as when the host was frozen. A driver that waits or retries inside `home`,
        # `reverse`, `park_after_job` or `reset` asks it just before it sends the command that
        # begins the action, and raises `NotStarted` instead.
        self.still_allowed: Callable[[], bool] = lambda: True

    @property
    def keeps_record(self) -> bool:
        """Whether `recall` can tell what became of a move, so that no person has to look.

        By default it is true for a driver that defines `recall`.
        """
        return type(self).recall is not Driver.recall

    @abstractmethod
    async def open(self) -> ArmInfo:
        """Connect within seconds, without moving or resetting the arm."""

    async def open_halted(self) -> ArmInfo:
        """Connect while a stop holds. The service calls `halt` once this has returned.

        An arm may hear and yet not be heard, so a driver that can should write its stop command as
        soon as the port is open, before it asks anything. `halt` may also come during `open`.
        """
        return await self.open()

    @abstractmethod
    async def poll(self) -> Condition:
        """Ask how the arm stands. Called before a job and about once a second while idle."""

    @abstractmethod
    async def home(self) -> None:
        """Return once the arm is homed; do nothing if it is. Raises `NotStarted`."""

    @abstractmethod
    async def begin(self, run: Run) -> None:
        """Make `run` the arm's run. Called again on every resume. Raises `NotStarted`."""

    @abstractmethod
    async def reverse(self, move: Move) -> None:
        """Return when the move has physically finished.

        Raises `NotStarted` or `MoveInDoubt`. Any exception other than these and `ArmOffline`
        counts as in doubt.
        """

    async def park_after_job(self) -> None:
        """Move clear of the belt after a job's last move. It must touch no sample."""

    async def recall(self, run: Run) -> Recall:
        """Say what became of the run's next move, after waiting for any motion to end."""
        return Recall.UNKNOWN

    @abstractmethod
    async def halt(self) -> None:
        """End all motion at once, and return when the arm confirms it. Safe to repeat.

        The command goes out before the first `await`. A call under way ends soon after, and
        `home`, `begin` and `reverse` raise `NotStarted` until `reset`. Raises `TimeoutError` if
        the arm is connected but does not confirm.
        """

    @abstractmethod
    async def reset(self) -> None:
        """Release a halt without moving; a `halt` that comes meanwhile wins.

        Raises `NotStarted` if the arm stays halted.
        """

    async def reset_unreachable(self) -> None:
        """A person has asked for a reset while `open` fails. The service calls `close` afterwards.

        This is for a controller that stays silent until it is reset.
        Drop the driver's own halt too.
        """

    async def find_problems(self) -> list[str]:
        """Say, without moving, what in the arm's set-up would fail a job. For `beltsort check`."""
        return []

    @abstractmethod
    async def close(self) -> None:
        """Let go of the arm without disturbing it. Safe to repeat, and after a failed `open`."""
