"""What a driver may be able to do besides moves. It has an ability if it defines the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol, runtime_checkable


@dataclass(frozen=True)
class Seen:
    """What was seen at one position. With nothing set, the position is unread."""

    id: str | None = None
    height: Decimal | None = None
    # The slot was seen to be empty, as a camera can. A failure to read is never this.
    empty: bool = False


@runtime_checkable
class Points(Protocol):
    """The arm carries sensors."""

    async def point(self, position: int) -> None:
        """Return once the sensors rest over `position`. It touches no sample, and needs no run.

        This is motion: ask `still_allowed` first, and let `halt` end it. Raises `NotStarted`
        then, and while the arm is halted or not homed, or may have samples in its gripper.
        """


@runtime_checkable
class Probes(Protocol):
    """The arm measures a height by touch."""

    async def probe(self) -> Decimal | None:
        """Return where the probe met the sample that was pointed at, or None if it met none.

        This is motion, with the rules of `point`.
        """


@runtime_checkable
class ReadsBelt(Protocol):
    """The driver sees the belt by itself, as with a camera."""

    async def read(self, first: int, last: int) -> Sequence[Seen]:
        """Return what lies at each position from `first` to `last`, as seen after this call."""


@runtime_checkable
class LoadsTray(Protocol):
    """An arm that is no hardware puts each job's samples on its own belt."""

    async def load_tray(
        self, job: str, samples: Sequence[Seen] | int, belt: Sequence[int] | None
    ) -> None:
        """Load these samples, listed by origin, or so many of any kind, unless `job` is loaded.

        With `belt`, a person has resolved the job, so lay those origins out in any case.
        """
