"""A plan as `schemas.Plan` has it, written without a Python object for every number."""

import json
from array import array

from beltsort.formats.batch import Batch
from beltsort.planning import Plan

_CHUNK = 20_000


def plan_json(batch: Batch, plan: Plan, seconds: float | None, with_heights: bool = False) -> bytes:
    ids = batch.ids and [batch.ids[origin - 1] for origin in plan.order]
    positions = b"null" if plan.positions is None else numbers_json(plan.positions)
    heights = f',"heights":[{",".join(map(str, batch.heights))}]' if with_heights else ""
    return (
        b'{"strategy":%b,"sample_count":%d,"positions":%b,"moves":%b,"order":%b,"ids":%b,'
        b'"lower_bound":%b,"reach":%b,"minimize":%b,"estimated_seconds":%b,"source":%b%b}'
    ) % (
        _json(plan.strategy),
        len(batch.heights),
        positions,
        numbers_json(plan.moves.flat, b"[%d,%d]"),
        numbers_json(plan.order),
        _json(ids),
        _json(plan.lower_bound),
        _json(plan.reach),
        _json(plan.minimize),
        _json(seconds),
        _json(batch.source),
        heights.encode(),
    )


def numbers_json(numbers: "array[int] | list[int]", item: bytes = b"%d") -> bytes:
    chunks = (numbers[start : start + _CHUNK] for start in range(0, len(numbers), _CHUNK))
    width = item.count(b"%")
    return b"[%b]" % b",".join(
        b",".join([item] * (len(chunk) // width)) % tuple(chunk) for chunk in chunks
    )


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()
