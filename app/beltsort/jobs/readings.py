"""What a scanner or a gauge saw, and the samples that it is compared with."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, NamedTuple, Self

from beltsort.errors import invalid, quoted
from beltsort.jobs.packed import PackedBatch, Texts

# What a scanner types after a code: a line end, a Tab or GS1's separator.
SCAN_ENDS = "\r\n\t\x1d"
# What a scanner may type before a code to name its kind, such as ]C1.
_AIM_PREFIX = re.compile(r"^\][A-Za-z][0-9A-Za-z](?=.)")


class Slot(NamedTuple):
    """What was seen at one position. The id and the height are JSON, or None if not measured."""

    holds: Literal["sample", "empty", "unread"]
    id: str | None = None
    height: str | None = None


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What was seen of a belt. It is packed, so that a long one is cheap to hand to a worker."""

    # As JSON in the shape of `schemas.Reading`, for the store.
    given: str
    first: int
    # `Texts`, in the form in which a batch keeps its own.
    ids: bytes | None
    heights: bytes | None
    tolerance: str
    empty: frozenset[int]
    unread: frozenset[int]

    @classmethod
    def of(
        cls,
        *,
        ids: Sequence[str | None] | None = None,
        heights: Sequence[float | Decimal | None] | None = None,
        first: int = 1,
        tolerance: float | Decimal = 0,
        empty: Sequence[int] = (),
        unread: Sequence[int] = (),
    ) -> Self:
        """`ids` and `heights` are of the positions from `first` on, and equally long.

        An id of None is a sample with no id. A position with a height of None and no id is empty.
        The positions in `empty` and `unread` may lie anywhere, and outrank those two.
        """
        numbers = None if heights is None else ["null" if h is None else str(h) for h in heights]
        fields = {
            "ids": None if ids is None else json.dumps(list(ids)),
            "heights": None if numbers is None else f"[{','.join(numbers)}]",
            "from": str(first),
            "tolerance": None if numbers is None else str(tolerance),
            "empty": json.dumps(list(empty)) if empty else None,
            "unread": json.dumps(list(unread)) if unread else None,
        }
        given = ",".join(f'"{name}":{text}' for name, text in fields.items() if text)
        return cls(
            given=f"{{{given}}}",
            first=first,
            ids=None if ids is None else pack_ids(ids),
            heights=None if numbers is None else Texts.pack(numbers),
            tolerance=str(tolerance),
            empty=frozenset(empty),
            unread=frozenset(unread),
        )

    def slots(self) -> dict[int, Slot]:
        """By position, in order."""
        ids, heights = texts_of(self.ids), texts_of(self.heights)
        slots = {}
        for index in range(max(len(ids), len(heights))):
            id, height = ids[index] if ids else None, heights[index] if heights else None
            if height == "null":
                slot = Slot("empty") if id in (None, "null") else Slot("sample", id)
            else:
                slot = Slot("sample", id, height)
            slots[self.first + index] = slot
        slots |= dict.fromkeys(self.empty, Slot("empty"))
        slots |= dict.fromkeys(self.unread, Slot("unread"))
        return dict(sorted(slots.items()))


class Samples:
    """A batch's ids and heights, by origin."""

    def __init__(self, batch: PackedBatch) -> None:
        self.count = batch.sample_count
        self.heights = Texts(batch.heights)
        self.has_ids = batch.ids is not None
        self._ids = None if batch.ids is None else Texts(batch.ids)

    def is_empty_slot(self, origin: int) -> bool:
        return self.heights.of(origin) == "null"

    def id_text(self, origin: int) -> str:
        return self._ids.of(origin) if self._ids else "null"

    def scan_text(self, origin: int) -> str:
        """The id as a scanner would give it, in JSON."""
        text = self.id_text(origin)
        plain = "\\" not in text and text[1] not in '"]'
        return text if plain else json.dumps(as_scanned(json.loads(text)))

    def facts(self, origin: int) -> dict[str, Any]:
        id, height = json.loads(self.id_text(origin)), value_of(self.heights.of(origin))
        return {"origin": origin, "id": id, "height": height}

    def name(self, origin: int) -> str:
        id = json.loads(self.id_text(origin))
        return f"origin {origin}" if id is None else f"{quoted(id)} (origin {origin})"

    def require_ids(self, instead: str) -> None:
        if not self.has_ids:
            raise invalid(f"This job's samples have no ids. {instead}")


def as_scanned(id: str | None) -> str | None:
    return (id and _AIM_PREFIX.sub("", id.rstrip(SCAN_ENDS))) or None


def pack_ids(ids: Iterable[str | None]) -> bytes:
    return Texts.pack(json.dumps(as_scanned(id)) for id in ids)


def texts_of(packed: bytes | None) -> list[str]:
    if packed is None:
        return []
    texts = Texts(packed)
    return [texts.of(number) for number in range(1, len(texts) + 1)]


def value_of(text: str) -> Any:
    """Return an id or a height for an answer. A number of hundreds of digits is cut short."""
    return f"{text[:20]}..." if len(text) > 300 and text[0] != '"' else json.loads(text)
