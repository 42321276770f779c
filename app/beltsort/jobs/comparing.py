"""Compare a reading with a belt as it should lie."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from itertools import islice, pairwise
from typing import Any

from beltsort.errors import quoted
from beltsort.jobs.checks import Comparison, Outcome, stretches_of
from beltsort.jobs.misreads import likely_cause
from beltsort.jobs.model import Stretch
from beltsort.jobs.readings import Reading, Samples, Slot, value_of
from beltsort.jobs.reasons import positions_in_words

_MOST_LISTED = 1000
# In binary, 300.1 - 299.9 is more than 0.2.
_DECIMALS = Context(prec=60, Emax=MAX_EMAX, Emin=MIN_EMIN)

# By position: the kind of mismatch, as in `schemas.Mismatch`.
Faults = dict[int, str]


def compare(
    reading: Reading,
    samples: Samples,
    belt: Sequence[int],
    in_doubt: Stretch | None = None,
    *,
    any_order: bool = False,
) -> Comparison:
    """With a move `in_doubt`, the belt may rightly lie as before that move or as after it.

    With `any_order`, only ids that the batch does not have, or has less often, are faults.
    """
    slots, tolerance = _comparable(reading, samples), Decimal(reading.tolerance)
    by_id = reading.ids is not None and samples.has_ids
    by_height = reading.heights is not None and all(
        slot.height for slot in slots.values() if slot.holds == "sample"
    )
    lying = [origin for origin in belt if not samples.is_empty_slot(origin)]
    stock = Counter(samples.scan_text(o) for o in range(1, samples.count + 1) if by_id)

    def faults_of(belt: Sequence[int]) -> Faults:
        return {
            at: fault
            for at, slot in slots.items()
            if (fault := _fault(slot, _origin_at(belt, at), samples, stock, tolerance))
        }

    faults = _surplus(slots, stock) if any_order else faults_of(belt)
    agrees_with: list[Outcome] = []
    if in_doubt and not any_order:
        a, b = in_doubt
        if not faults_of([*belt[: a - 1], *reversed(belt[a - 1 : b]), *belt[b:]]):
            agrees_with.append("done")
        if not faults:
            agrees_with.append("not_done")
        faults = {} if agrees_with else faults

    alike = _heights_by_id(samples, lying, by_id)
    blind = any(
        low < high and (not by_height or _DECIMALS.subtract(high, low) <= 2 * tolerance)
        for heights in alike
        for low, high in pairwise(heights)
    )
    orders, swaps = _shares_that_pass(alike, tolerance) if blind and by_height else (0, 0)
    vague = orders > 1 / 2 or swaps > 3 / 4
    conclusive = not vague and (by_height or not blind)
    agreed = [at for at, slot in slots.items() if at not in faults and slot.holds != "unread"]
    gaps = {at for at, origin in enumerate(belt, 1) if samples.is_empty_slot(origin)}
    covers_move = bool(in_doubt and all(at in slots for at in range(in_doubt[0], in_doubt[1] + 1)))
    outcome = agrees_with[0] if len(agrees_with) == 1 else None
    mismatches = [
        _mismatch(at, kind, slots[at], None if any_order else _origin_at(belt, at), samples)
        for at, kind in islice(faults.items(), _MOST_LISTED)
    ]
    ids = _account_for_ids(slots, samples, lying if by_id else (), stock)
    # The tray is then likely the right one, and the scanner or the sheet is at fault.
    notes = {each["note"] if each["kind"] != "stray" else None for each in mismatches}
    verdict = "This is another tray." if ids["another_tray"] else None
    if len(faults) > 1 and len(notes) == 1 and None not in notes:
        verdict, ids["another_tray"] = "Every code that differs does so in the same way.", False
    summary = _summary(slots, len(faults), mismatches, outcome if covers_move else None, verdict)
    if blind and not faults:
        which = "whose heights differ by up to twice the tolerance"
        summary += f" It can't tell apart samples {which if by_height else 'that share an id'}."
        summary += "" if conclusive else " So it does not verify their order."
    return Comparison(
        given=reading.given,
        read=(min(slots, default=0), max(slots, default=0)),
        differing=stretches_of((at, at) for at in faults),
        agreed=() if vague else _exact_stretches(agreed),
        seen_empty=_exact_stretches(at for at in agreed if slots[at].holds == "empty"),
        proven=_exact_stretches(sorted({*agreed, *gaps})) if conclusive else (),
        samples_seen=sum(slots[at].holds == "sample" and at not in gaps for at in agreed),
        by_id=by_id,
        by_height=by_height,
        wrong_id=by_id and any(kind != "height" for kind in faults.values()),
        blind=blind,
        conclusive=conclusive,
        too_wide=orders > 1 / 2,
        complete=all(at in slots or at in gaps for at in range(1, len(belt) + 1)),
        outcome=outcome,
        covers_move=covers_move,
        summary=summary,
        details={"mismatch_count": len(faults), "mismatches": mismatches}
        | {"agrees_with": agrees_with, **ids},
    )


def agrees(slot: Slot, origin: int, samples: Samples, tolerance: Decimal) -> bool:
    return _fault(slot, origin, samples, Counter(), tolerance) is None


def _comparable(reading: Reading, samples: Samples) -> dict[int, Slot]:
    """If the batch has no ids, only heights count."""
    slots = reading.slots()
    if samples.has_ids or reading.ids is None:
        return slots
    if reading.heights is None:
        samples.require_ids("Give their heights, or resolve the job by origin.")
    return {
        at: Slot("unread") if slot.id and not slot.height else slot._replace(id=None)
        for at, slot in slots.items()
    }


def _origin_at(belt: Sequence[int], position: int) -> int | None:
    return belt[position - 1] if position <= len(belt) else None


def _fault(
    slot: Slot, origin: int | None, samples: Samples, stock: Counter[str], tolerance: Decimal
) -> str | None:
    if slot.holds == "unread":
        # Past the last position it says no more than if nobody had looked there.
        return None if origin is None else "unread"
    if origin is None or samples.is_empty_slot(origin):
        # The belt lists its own empty slots with an id of null.
        listed_so = origin is not None and slot == Slot("sample", "null")
        return None if slot.holds == "empty" or listed_so else "stray"
    if slot.holds == "empty":
        return "empty"
    if slot.id and slot.id != samples.scan_text(origin):
        return "misplaced" if slot.id in stock else "foreign"
    if slot.height:
        off = _DECIMALS.subtract(Decimal(samples.heights.of(origin)), Decimal(slot.height))
        return "height" if off.copy_abs() > tolerance else None
    return None


def _surplus(slots: dict[int, Slot], stock: Counter[str]) -> Faults:
    left, faults = stock.copy(), {}
    for at, slot in slots.items():
        if slot.holds == "unread":
            faults[at] = "unread"
        elif slot.id:
            left[slot.id] -= 1
            if left[slot.id] < 0:
                faults[at] = "repeated" if slot.id in stock else "foreign"
    return faults


def _account_for_ids(
    slots: dict[int, Slot], samples: Samples, lying: Sequence[int], stock: Counter[str]
) -> dict[str, Any]:
    def listed(texts: Iterable[str]) -> list[str | None]:
        return list(map(value_of, islice(texts, _MOST_LISTED)))

    scans = [slot.id for slot in slots.values() if slot.id]
    foreign = [text for text in scans if text not in stock]
    on_belt = Counter(map(samples.scan_text, lying))
    return {
        "foreign_ids": listed(foreign),
        "missing_ids": listed((on_belt - Counter(scans)).elements()),
        "repeated_ids": listed(text for text, count in on_belt.items() if count > 1),
        "another_tray": len(foreign) > max(1, len(scans) / 2),
    }


def _heights_by_id(samples: Samples, origins: Sequence[int], by_id: bool) -> list[list[Decimal]]:
    """Return the sorted heights of each set of samples that the scanned ids don't tell apart."""
    alike: defaultdict[str, list[Decimal]] = defaultdict(list)
    for origin in origins:
        alike[samples.scan_text(origin) if by_id else ""].append(
            Decimal(samples.heights.of(origin))
        )
    return list(map(sorted, alike.values()))


def _shares_that_pass(alike: list[list[Decimal]], tolerance: Decimal) -> tuple[float, float]:
    """Return the share of all orders that would pass, and that of all swaps of unequal heights.

    The first takes each position as if it were filled by chance, which is close at any length.
    """
    passing = [
        bisect_right(heights, _DECIMALS.add(height, tolerance))
        - bisect_left(heights, _DECIMALS.subtract(height, tolerance))
        for heights in alike
        for height in heights
    ]
    count = len(passing)
    equal = sum(times**2 for heights in alike for times in Counter(heights).values())
    return math.prod(each / count for each in passing), (sum(passing) - equal) / (count**2 - equal)


def _exact_stretches(positions: Iterable[int]) -> tuple[Stretch, ...]:
    return stretches_of(((at, at) for at in positions), drop_the_rest=True)


def _mismatch(
    position: int, kind: str, slot: Slot, origin: int | None, samples: Samples
) -> dict[str, Any]:
    by_height = kind == "height" or not (slot.id if slot.holds == "sample" else samples.has_ids)
    expected = origin and value_of((samples.heights.of if by_height else samples.scan_text)(origin))
    seen = value_of((slot.height if by_height else slot.id) or "null")
    note = likely_cause(expected, seen)
    if kind == "stray":
        note = "The job has no sample at this position."
    return {"position": position, "kind": kind, "expected": expected, "seen": seen, "note": note}


def _summary(
    slots: dict[int, Slot],
    count: int,
    mismatches: list[dict[str, Any]],
    fits: Outcome | None,
    verdict: str | None,
) -> str:
    if not slots:
        return "Nothing was read."
    read = positions_in_words(stretches_of((at, at) for at in slots))
    if not count:
        outcome = f" It shows that the move in doubt was {fits.replace('_', ' ')}." if fits else ""
        return f"The reading of {read} matches.{outcome}"
    places = "1 position" if count == 1 else f"{count:,} positions"
    sentences = [f"The reading of {read} differs at {places}."]
    sentences += [verdict] if verdict else []
    for number, each in enumerate(mismatches[:3]):
        sentences.append(f"Position {each['position']} {_in_words(each)}.")
        sentences += [each["note"]] if each["note"] and number == 0 else []
    return " ".join(sentences)


def _in_words(mismatch: dict[str, Any]) -> str:
    expected = mismatch["expected"]
    if mismatch["kind"] == "unread":
        return "could not be read"
    seen = "nothing" if mismatch["kind"] == "empty" else _shown(mismatch["seen"])
    return f"has {seen}" + ("" if expected is None else f" in place of {_shown(expected)}")


def _shown(value: object) -> str:
    return "no id" if value is None else quoted(value) if isinstance(value, str) else str(value)
