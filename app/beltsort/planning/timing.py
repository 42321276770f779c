"""How long an arm takes for its moves."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Minimize = Literal["moves", "seconds"]

# Where the gripper is taken to stand before a plan's first move.
START = (1, 2)


@dataclass(frozen=True)
class Timing:
    """An arm's time for a move, which depends on the move before it."""

    # To grip, turn and let go.
    fixed_seconds: float
    # For each slot that the gripper's centre travels.
    travel_seconds: float = 0
    # For each slot by which the gripper opens or closes.
    span_seconds: float = 0

    def __post_init__(self) -> None:
        for name, seconds in vars(self).items():
            if not (math.isfinite(seconds) and 0 <= seconds <= 86_400):
                raise ValueError(f"{name} must be a number of seconds from 0 to 86,400")
            # A Decimal can't be added to a float.
            object.__setattr__(self, name, float(seconds))

    def seconds(self, moves: Iterable[tuple[int, int]], after: tuple[int, int] = START) -> float:
        """The time for all of `moves`, when they follow the move `after`."""
        count = travel = span = 0
        p, q = after
        for a, b in moves:
            count += 1
            travel += abs(a + b - p - q)
            span += abs(b - a - q + p)
            p, q = a, b
        return (
            self.fixed_seconds * count + self.travel_seconds * travel / 2 + self.span_seconds * span
        )
