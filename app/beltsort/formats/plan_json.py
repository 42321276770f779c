"""A plan as `schemas.Plan` has it, written without a Python object for every number."""

import json
from array import array
from collections.abc import Callable

from beltsort.formats.batch import Batch
from beltsort.formats.digits import write_line
from beltsort.jobs.packed import height_texts
from beltsort.planning import Moves, Plan
from beltsort.planning.arrays import zeros
from beltsort.schemas.batches import PlanOptions


def plan_json(
    batch: Batch,
    options: PlanOptions,
    plan: Plan,
    seconds_for: Callable[[Moves], float | None],
    with_heights: bool,
) -> bytes:
    strict = None
    if (moves := plan.strict_moves) is not None:
        strict = {"move_count": len(moves), "estimated_seconds": seconds_for(moves)}
    used = {"strategy": plan.strategy, "reach": plan.reach, "minimize": plan.minimize}
    given_back = options.model_dump(mode="json", include=set(PlanOptions.model_fields)) | used
    fields = {name: _json(value) for name, value in given_back.items()} | {
        "sample_count": _json(len(batch.heights)),
        "positions": b"null" if plan.positions is None else numbers_json(plan.positions),
        "moves": _moves_json(plan.moves),
        "order": numbers_json(plan.order),
        "ids": _json(batch.ids and [batch.ids[origin - 1] for origin in plan.order]),
        "lower_bound": _json(plan.lower_bound),
        "estimated_seconds": _json(seconds_for(plan.moves)),
        "source": _json(batch.source),
        "strict": _json(strict),
    }
    if with_heights:
        fields["heights"] = f"[{','.join(height_texts(batch.heights))}]".encode()
    template = ",".join(f'"{name}":%b' for name in fields)
    return f"{{{template}}}".encode() % tuple(fields.values())


def numbers_json(numbers: "array[int] | list[int]") -> bytes:
    line = write_line(array("i", numbers), ord(",")) if numbers else b""
    return b"".join((b"[", line[:-1], b"]"))


def _moves_json(moves: Moves) -> bytes:
    if not moves:
        return b"[]"
    # No position is 0, so a 0 between two moves marks where the brackets go.
    marked = zeros(3 * len(moves) - 1)
    marked[0::3], marked[1::3] = moves.flat[0::2], moves.flat[1::2]
    return b"[%b]" % numbers_json(marked).replace(b",0,", b"],[")


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()
