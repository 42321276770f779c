"""Batches and plans as blobs, read without parsing them whole.

The store keeps these bytes, so their layout is part of its format: numbers are little-endian
32-bit integers, and a list of texts is its count, the end of each text, and the texts.
"""

import json
import sys
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate

from beltsort.planning import Belt, Moves


def pack(numbers: "array[int]") -> bytes:
    if sys.byteorder == "big":
        numbers = numbers[:]
        numbers.byteswap()
    return numbers.tobytes()


def unpack(blob: bytes) -> "array[int]":
    numbers = array("i", blob)
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


def height_texts(heights: Iterable[object]) -> list[str]:
    """As JSON, in which a height may have any length."""
    return ["null" if height is None else str(height) for height in heights]


class Texts:
    """ASCII JSON values by origin."""

    def __init__(self, blob: bytes) -> None:
        self._blob = blob
        self._start = 4 * (unpack(blob[:4])[0] + 1)
        self._ends = unpack(blob[: self._start])
        self._ends[0] = 0

    @staticmethod
    def pack(texts: Iterable[str]) -> bytes:
        texts = list(texts)
        head = array("i", [len(texts)])
        head.extend(accumulate(map(len, texts)))
        return pack(head) + "".join(texts).encode("ascii")

    def __len__(self) -> int:
        return len(self._ends) - 1

    def of(self, origin: int) -> str:
        """An origin past the last is a gap that was left later, which has no id and no height."""
        start, ends = self._start, self._ends
        if origin >= len(ends):
            return "null"
        return self._blob[start + ends[origin - 1] : start + ends[origin]].decode()


@dataclass(frozen=True)
class PackedBatch:
    """A job's samples as they were submitted."""

    # An order that meets the job's goal. Planning anew takes from it the order of equal heights,
    # and which samples belong at the kept positions. The job may well end in another.
    final_order: bytes
    heights: bytes
    ids: bytes | None

    @classmethod
    def of(
        cls, final_order: "array[int]", heights: Iterable[object], ids: Iterable[str | None] | None
    ) -> "PackedBatch":
        packed_ids = None if ids is None else Texts.pack(map(json.dumps, ids))
        return cls(pack(final_order), Texts.pack(height_texts(heights)), packed_ids)

    @property
    def sample_count(self) -> int:
        return len(self.final_order) // 4

    def height_values(self) -> list[Decimal | None]:
        texts = map(Texts(self.heights).of, range(1, self.sample_count + 1))
        return [None if text == "null" else Decimal(text) for text in texts]

    def has_gaps(self, plan: "PackedPlan") -> bool:
        """A belt with no heights at all has no gaps, but is still to be measured."""
        heights = list(map(Texts(self.heights).of, unpack(plan.belt)))
        return 0 < heights.count("null") < len(heights)


@dataclass(frozen=True)
class PackedPlan:
    """All of a job's moves, and its belt as it lay after the first `base` of them."""

    base: int
    belt: bytes
    moves: bytes

    @classmethod
    def of(cls, origins: Sequence[int], moves: Moves, done: bytes = b"") -> "PackedPlan":
        return cls(len(done) // 8, pack(array("i", origins)), done + pack(moves.flat))

    @property
    def sample_count(self) -> int:
        return len(self.belt) // 4

    @property
    def move_count(self) -> int:
        return len(self.moves) // 8

    def move(self, moves_done: int) -> tuple[int, int] | None:
        """The move that follows that many, if there is one."""
        ends = unpack(self.moves[8 * moves_done : 8 * moves_done + 8])
        return (ends[0], ends[1]) if ends else None

    def all_moves(self) -> Moves:
        return Moves(unpack(self.moves))

    def belt_after(self, moves_done: int) -> "array[int]":
        if moves_done == self.base:
            return unpack(self.belt)
        belt = Belt(unpack(self.belt))
        belt.apply(self.all_moves()[self.base : moves_done])
        return belt.origins()
