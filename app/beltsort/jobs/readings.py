"""Compare what a scanner or a gauge saw with a belt, and tell samples apart by their ids."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from itertools import pairwise
from typing import Any, Literal

from beltsort.errors import Refusal, invalid, quoted
from beltsort.jobs.checks import Comparison, stretches_of
from beltsort.jobs.packed import PackedBatch, Texts
from beltsort.jobs.reasons import CLOSE_THE_GAP

# What a scanner types after a code: a line end, a Tab or GS1's separator.
SCAN_ENDS = "\r\n\t\x1d"
_MOST_MISMATCHES = 1000
_NAMED = 5
# In binary, 300.1 - 299.9 is more than 0.2.
_DECIMALS = Context(prec=60, Emax=MAX_EMAX, Emin=MIN_EMIN)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What was seen on consecutive positions."""

    kind: Literal["ids", "heights"]
    # Packed `Texts`, in the form in which a batch keeps its own.
    values: bytes
    first: int = 1
    tolerance: str = "0"


class Samples:
    """A batch's ids and heights, by origin."""

    def __init__(self, batch: PackedBatch) -> None:
        self.count = batch.sample_count
        self.heights = Texts(batch.heights)
        self._ids = None if batch.ids is None else Texts(batch.ids)

    def id_text(self, origin: int) -> str:
        return self._ids.of(origin) if self._ids else "null"

    def scan_text(self, origin: int) -> str:
        """The id as a scanner would give it, in JSON."""
        text = self.id_text(origin)
        return json.dumps(as_scanned(json.loads(text))) if "\\" in text or text == '""' else text

    def facts(self, origin: int) -> dict[str, Any]:
        id, height = json.loads(self.id_text(origin)), value_of(self.heights.of(origin))
        return {"origin": origin, "id": id, "height": height}

    def name(self, origin: int) -> str:
        id = json.loads(self.id_text(origin))
        return f"origin {origin}" if id is None else f"{quoted(id)} (origin {origin})"

    def require_ids(self, instead: str) -> None:
        if self._ids is None:
            raise invalid(f"This job's samples have no ids. {instead}")


def as_scanned(id: str | None) -> str | None:
    return (id and id.rstrip(SCAN_ENDS)) or None


def value_of(text: str) -> Any:
    """Return an id or a height for an answer. A number of hundreds of digits is cut short."""
    return f"{text[:20]}..." if len(text) > 300 and text[0] != '"' else json.loads(text)


def compare(
    reading: Reading, samples: Samples, belt: Sequence[int], in_doubt: tuple[int, int] | None = None
) -> Comparison:
    """With a move `in_doubt`, the belt may rightly lie as before that move or as after it."""
    seen = Texts(reading.values)
    first, last = reading.first, reading.first + len(seen) - 1
    expected, agrees = _way_to_compare(reading, samples)

    def differing(belt: Sequence[int]) -> list[int]:
        return [
            position
            for position in range(first, last + 1)
            if position > len(belt)
            or not agrees(expected(belt[position - 1]), seen.of(position - first + 1))
        ]

    wrong = differing(belt)
    outcome: Literal["done", "not_done"] | None = None
    covers_move = False
    if in_doubt:
        a, b = in_doubt
        turned = [*belt[: a - 1], *reversed(belt[a - 1 : b]), *belt[b:]]
        wrong_if_done = differing(turned)
        covers_move = first <= a and b <= last
        if bool(wrong) != bool(wrong_if_done):
            outcome = "done" if wrong else "not_done"
        wrong = wrong if wrong_if_done else []

    mismatches = [
        _mismatch(
            position,
            expected(belt[position - 1]) if position <= len(belt) else None,
            seen.of(position - first + 1),
        )
        for position in wrong[:_MOST_MISMATCHES]
    ]
    blind_spot = _blind_spot(reading, samples, belt[first - 1 : last])
    summary = _summary(first, last, len(wrong), mismatches, outcome if covers_move else None)
    return Comparison(
        read=(first, last),
        by_id=reading.kind == "ids",
        # Nothing should lie past the belt's end, so a later reading of its last position clears it.
        differing=stretches_of((min(at, len(belt)),) * 2 for at in wrong),
        complete=first == 1 and last >= len(belt),
        mismatch_count=len(wrong),
        mismatches=mismatches,
        blind=bool(blind_spot),
        outcome=outcome,
        covers_move=covers_move,
        summary=summary if wrong else summary + blind_spot,
    )


def identify(
    samples: Samples, on_belt: Sequence[int], ids: bytes, removed_ids: bytes | None = None
) -> "array[int]":
    """Return the origins that lie on the belt, given a scan of it and one of those taken off.

    Every sample that was `on_belt` must be in one of them. Without `removed_ids`, none may be gone.
    """
    lying, taken = _texts(ids), _texts(removed_ids)
    here: defaultdict[str, list[int]] = defaultdict(list)
    gone: defaultdict[str, list[int]] = defaultdict(list)
    was_on_belt = set(on_belt)
    for origin in range(1, samples.count + 1):
        (here if origin in was_on_belt else gone)[samples.scan_text(origin)].append(origin)
    places: defaultdict[str, list[int]] = defaultdict(list)
    for position, text in enumerate(lying, 1):
        places[text].append(position)
    times_taken = Counter(taken)

    faults, doubts = [], []
    belt = array("i", bytes(4 * len(lying)))
    for text in dict.fromkeys([*lying, *taken, *here]):
        positions, origins = places.get(text, []), here.get(text, [])
        named = len(positions) + times_taken[text]
        if named > len(origins):
            # A sample that was taken off earlier may have been put back.
            origins = origins + gone.get(text, [])
        if named > len(origins) or named < len(here.get(text, ())):
            faults.append((text, named, positions, origins))
        elif positions and len(origins) > 1:
            doubts.append((text, origins))
        elif positions:
            belt[positions[0] - 1] = origins[0]
    if faults:
        known = {_folded(text): text for text in here}
        said = " ".join(_fault(*fault, known) for fault in faults[:_NAMED])
        more = f" There are {len(faults) - _NAMED} more." if len(faults) > _NAMED else ""
        if removed_ids is None:
            raise Refusal(
                "belt_mismatch", f"This is not the job's batch. {said}{more} Nothing was moved."
            )
        raise invalid(f"{said}{more} Name each sample once, in ids or removed_ids. {CLOSE_THE_GAP}")
    if doubts:
        said = "; ".join(_doubt(*doubt) for doubt in doubts[:_NAMED])
        remedy = (
            "Lay the samples out as the job shows them, and start it with a scan and no replan."
            if removed_ids is None
            else "Resolve the job with belt, which names each sample by its origin."
        )
        raise Refusal(
            "ambiguous_reading", f"The scan can be read in more than one way: {said}. {remedy}"
        )
    return belt


def _texts(packed: bytes | None) -> list[str]:
    if packed is None:
        return []
    texts = Texts(packed)
    return [texts.of(number) for number in range(1, len(texts) + 1)]


def _way_to_compare(
    reading: Reading, samples: Samples
) -> tuple[Callable[[int], str], Callable[[str, str], bool]]:
    if reading.kind == "ids":
        samples.require_ids("Send their heights instead.")
        return samples.scan_text, str.__eq__
    tolerance = Decimal(reading.tolerance)

    def close_enough(expected: str, seen: str) -> bool:
        return _DECIMALS.subtract(Decimal(expected), Decimal(seen)).copy_abs() <= tolerance

    return samples.heights.of, close_enough


def _blind_spot(reading: Reading, samples: Samples, origins: Sequence[int]) -> str:
    """Say so if samples of different heights could have changed places and still match."""
    heights = [Decimal(samples.heights.of(origin)) for origin in origins]
    if reading.kind == "ids":
        ids = list(map(samples.scan_text, origins))
        blind = len(set(ids)) < len(set(zip(ids, heights, strict=True)))
        alike = "that share an id or have none"
    else:
        gaps = (_DECIMALS.subtract(high, low) for low, high in pairwise(sorted(set(heights))))
        blind = any(gap <= 2 * Decimal(reading.tolerance) for gap in gaps)
        alike = "whose heights differ by up to twice the tolerance"
    return f" It can't tell apart samples {alike}." if blind else ""


def _mismatch(position: int, expected_text: str | None, seen_text: str) -> dict[str, Any]:
    expected, seen = expected_text and value_of(expected_text), value_of(seen_text)
    note = None
    if expected_text is None:
        note = "The job has no sample at this position."
    elif isinstance(expected, str) and isinstance(seen, str) and expected.lower() == seen.lower():
        note = "Only the letter case differs. Check Caps Lock and the scanner's settings."
    return {"position": position, "expected": expected, "seen": seen, "note": note}


def _summary(
    first: int, last: int, count: int, mismatches: list[dict[str, Any]], fits: str | None
) -> str:
    read = f"position {first}" if first == last else f"positions {first} to {last}"
    if not count:
        outcome = f" It shows that the move in doubt was {fits.replace('_', ' ')}." if fits else ""
        return f"The reading of {read} matches.{outcome}"
    said = " ".join(
        f"Position {each['position']} has {_shown(each['seen'])}"
        + (f" in place of {_shown(each['expected'])}." if each["expected"] is not None else ".")
        + (f" {each['note']}" if each["note"] and number == 0 else "")
        for number, each in enumerate(mismatches[:3])
    )
    places = "1 position" if count == 1 else f"{count:,} positions"
    return f"The reading of {read} differs at {places}. {said}"


def _shown(value: object) -> str:
    return "no id" if value is None else quoted(value) if isinstance(value, str) else str(value)


def _fault(
    text: str, named: int, positions: list[int], origins: list[int], known: dict[str, str]
) -> str:
    name = "A sample with no id" if text == "null" else quoted(json.loads(text))
    if named < len(origins):
        return f"{name} is missing."
    if origins:
        return f"{name} is given {named} times, but the batch has {len(origins)}."
    place = f" at position {positions[0]}" if positions else ""
    if like := known.get(_folded(text)):
        return f"{name}{place} differs from {quoted(json.loads(like))} only in letter case."
    return f"{name}{place} is not in the batch."


def _folded(text: str) -> str:
    return str(json.loads(text) or "").casefold()


def _doubt(text: str, origins: list[int]) -> str:
    which = ", ".join(map(str, origins[:_NAMED])) + (" and more" if len(origins) > _NAMED else "")
    what = "have no id" if text == "null" else f"share the id {quoted(json.loads(text))}"
    return f"origins {which} {what}"
