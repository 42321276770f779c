"""The JSON bodies that say how a belt lies: a reading, a start and a resolution."""

import json
import math
from array import array
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from beltsort.errors import invalid
from beltsort.formats.json_requests import checked_heights
from beltsort.formats.json_text import (
    describe,
    flag_field,
    list_field,
    read_object,
    text_field,
    whole_number,
)
from beltsort.jobs.packed import Texts
from beltsort.jobs.readings import Reading, as_scanned

_READING = ("ids", "heights", "from", "tolerance")
_EXAMPLE = '{"ids": ["C-07", "C-02"]}'


@dataclass(frozen=True)
class Sighting:
    """The body of a check or a start."""

    reading: Reading | None
    note: str | None
    replan: bool = False


@dataclass(frozen=True, kw_only=True)
class Resolution:
    """What a person saw: a move's `outcome`, or the whole belt by origin or by id."""

    move: int
    note: str | None
    outcome: str | None = None
    belt: "array[int] | None" = None
    removed: "array[int] | None" = None
    # Packed `Texts`.
    ids: bytes | None = None
    removed_ids: bytes | None = None


def read_check(data: bytes) -> Sighting:
    body = read_object(data if data.strip() else b"{}", (*_READING, "note"), _EXAMPLE)
    return Sighting(_reading(body), text_field(body.get("note"), "note"))


def read_start(data: bytes) -> Sighting:
    body = read_object(data if data.strip() else b"{}", (*_READING, "replan", "note"), _EXAMPLE)
    note, replan = text_field(body.pop("note", None), "note"), flag_field(body, "replan")
    reading = _reading(body) if replan or body.keys() & set(_READING) else None
    if reading and replan and (reading.kind != "ids" or reading.first != 1):
        raise invalid("replan needs the ids of the whole belt, from position 1 on.")
    return Sighting(reading, note, replan)


def read_resolution(data: bytes) -> Resolution:
    example = '{"move": 3, "outcome": "done"}'
    forms = ({"outcome"}, {"belt"}, {"belt", "removed"}, {"ids"}, {"ids", "removed_ids"})
    fields = ("move", "outcome", "belt", "removed", "ids", "removed_ids", "note")
    body = read_object(data, fields, example)
    if "move" not in body:
        raise invalid(f"move is missing. Name the current move's number, as in {example}")
    move, note = (
        whole_number(body.pop("move"), "move", 1),
        text_field(body.pop("note", None), "note"),
    )
    if set(body) not in forms:
        raise invalid("Give either outcome, or belt with removed, or ids with removed_ids.")
    if "outcome" in body:
        if body["outcome"] not in ("done", "not_done"):
            raise invalid(f"outcome is {describe(body['outcome'])}. Use done or not_done.")
        return Resolution(move=move, note=note, outcome=body["outcome"])
    name = "belt" if "belt" in body else "ids"
    if body[name] == []:
        raise invalid(f"{name} is empty. If every sample is off the belt, cancel the job.")
    if name == "belt":
        belt, removed = (_origins(body.get(name, []), name) for name in ("belt", "removed"))
        return Resolution(move=move, note=note, belt=belt, removed=removed)
    ids, removed_ids = (_ids(body.get(name, []), name) for name in ("ids", "removed_ids"))
    return Resolution(move=move, note=note, ids=ids, removed_ids=removed_ids)


def _reading(body: dict[str, Any]) -> Reading:
    if ("ids" in body) == ("heights" in body):
        raise invalid(f"Give exactly one of ids and heights, as in {_EXAMPLE}")
    name = "ids" if "ids" in body else "heights"
    if not list_field(body[name], name):
        raise invalid(f"{name} is empty. Give what was seen on at least one position.")
    first = whole_number(body.get("from", 1), "from", 1)
    if name == "ids":
        if "tolerance" in body:
            raise invalid("tolerance is for heights. Ids are compared exactly, so leave it out.")
        return Reading(kind="ids", values=_ids(body["ids"], "ids"), first=first)
    tolerance = body.get("tolerance", 0)
    if type(tolerance) not in (int, float, Decimal) or not 0 <= tolerance < math.inf:
        raise invalid(f"tolerance is {describe(tolerance)}. It must be a number from 0 up.")
    values = Texts.pack(map(str, checked_heights(body["heights"], "heights[{}]")))
    return Reading(kind="heights", values=values, first=first, tolerance=str(tolerance))


def _ids(value: object, name: str) -> bytes:
    return Texts.pack(
        json.dumps(text_field(as_scanned(id) if isinstance(id, str) else id, f"{name}[{index}]"))
        for index, id in enumerate(list_field(value, name))
    )


def _origins(value: object, name: str) -> "array[int]":
    items = enumerate(list_field(value, name))
    return array("i", (whole_number(origin, f"{name}[{index}]", 1) for index, origin in items))
