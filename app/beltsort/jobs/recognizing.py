"""Work out which sample lies where from an arm's reading of its whole belt.

A sample is placed only where it was seen. It is never placed because it is the only one left.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from beltsort.jobs.comparing import agrees
from beltsort.jobs.model import Stretch
from beltsort.jobs.readings import Samples, Slot


@dataclass(frozen=True, kw_only=True)
class Recognition:
    """What a reading makes of each position. The lists are of positions, apart from `missing`."""

    # By position, where that is certain.
    origins: dict[int, int]
    # What was seen is not what the job expected there.
    differing: list[int]
    # What was seen fits none of the job's samples, or one that was seen elsewhere too.
    wrong: list[int]
    unread: list[int]
    # What was seen fits several samples.
    alike: list[int]
    # The origins that fit nothing that was seen.
    missing: list[int]


def recognize(
    slots: Mapping[int, Slot],
    samples: Samples,
    expected: Sequence[int],
    tolerance: Decimal,
    doubted: Stretch | None,
) -> Recognition:
    """Outside `doubted`, samples that look alike are taken to lie as expected if all else does."""
    belt = dict(enumerate(expected, 1))
    seen = {at: slots[at] for at in belt if slots[at].holds != "unread"}
    differing = [at for at in seen if not agrees(seen[at], belt[at], samples, tolerance)]
    first, last = doubted or (0, 0)
    undisturbed = all(first <= at <= last for at in differing)
    origins = {at: belt[at] for at in seen if undisturbed and not first <= at <= last}

    left = [origin for at, origin in belt.items() if at not in origins]
    gaps = [origin for origin in left if samples.is_empty_slot(origin)]
    lying = [origin for origin in left if not samples.is_empty_slot(origin)]
    by_id = defaultdict(list)
    for origin in lying:
        by_id[samples.scan_text(origin)].append(origin)

    def fitting(slot: Slot) -> list[int]:
        if slot.holds == "empty":
            return [gaps.pop(0)] if gaps else []
        among = by_id[slot.id] if slot.id else lying
        return [origin for origin in among if agrees(slot, origin, samples, tolerance)]

    fits = {at: fitting(slot) for at, slot in seen.items() if at not in origins}
    claims = Counter(found[0] for found in fits.values() if len(found) == 1)
    wrong = [at for at, found in fits.items() if not found or (len(found) == 1 < claims[found[0]])]
    origins |= {at: found[0] for at, found in fits.items() if len(found) == 1 == claims[found[0]]}
    fitted = {origin for found in fits.values() for origin in found}
    missing = [origin for origin in lying if origin not in fitted]

    unread = [at for at in belt if at not in seen]
    if not missing:
        # Where the job has an empty slot, as past its end, the arm only looks for a stray.
        for at in unread:
            if gaps and samples.is_empty_slot(belt[at]):
                origins[at] = gaps.pop(0)
        # Every sample lies elsewhere, so what only one of two sensors has seen is a stray too.
        wrong += [at for at in unread if at in origins and (slots[at].id or slots[at].height)]
    strays = [at for at, slot in slots.items() if at not in belt and slot.holds == "sample"]
    return Recognition(
        origins=origins,
        differing=differing,
        wrong=sorted(wrong + strays),
        unread=[at for at in unread if at not in origins],
        alike=[at for at, found in fits.items() if len(found) > 1],
        missing=missing,
    )
