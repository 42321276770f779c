"""A plan as `schemas.Plan` has it, written without a Python object for every number."""

import json
from array import array

from beltsort.formats.batch import Batch
from beltsort.formats.digits import write_line
from beltsort.planning import Moves, Plan
from beltsort.planning.arrays import zeros


def plan_json(batch: Batch, plan: Plan, seconds: float | None, with_heights: bool = False) -> bytes:
    ids = batch.ids and [batch.ids[origin - 1] for origin in plan.order]
    positions = b"null" if plan.positions is None else numbers_json(plan.positions)
    heights = f',"heights":[{",".join(map(str, batch.heights))}]' if with_heights else ""
    return (
        b'{"strategy":%b,"sample_count":%d,"positions":%b,"moves":%b,"order":%b,"ids":%b,'
        b'"lower_bound":%b,"estimated_seconds":%b,"source":%b%b,"reach":%b,"minimize":%b}'
    ) % (
        _json(plan.strategy),
        len(batch.heights),
        positions,
        _moves_json(plan.moves),
        numbers_json(plan.order),
        _json(ids),
        _json(plan.lower_bound),
        _json(seconds),
        _json(batch.source),
        heights.encode(),
        _json(plan.reach),
        _json(plan.minimize),
    )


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
