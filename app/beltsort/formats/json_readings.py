"""The bodies that say how a belt lies: a reading as JSON or as a file, and a resolution."""

import math
from array import array
from dataclasses import dataclass
from decimal import Decimal
from itertools import starmap
from typing import Any

from beltsort import schemas
from beltsort.errors import Refusal, invalid, quoted
from beltsort.formats.batch import SheetOptions
from beltsort.formats.batch_options import SHEET_OPTIONS
from beltsort.formats.json_requests import checked_heights
from beltsort.formats.json_text import (
    describe,
    list_field,
    read_object,
    text_field,
    value_of,
    whole_number,
)
from beltsort.formats.scans import read_scan
from beltsort.formats.upload import Upload, is_json, line_ends_lost, unwrapped
from beltsort.formats.validation import validated
from beltsort.jobs.readings import Reading, as_scanned, pack_ids

_READING = ("ids", "heights", "from", "tolerance", "empty", "unread")
_FILE_TYPES = ("text/csv", "text/tab", "application/vnd.")
_EXAMPLE = '{"ids": ["C-07", "C-02"]}'


@dataclass(frozen=True)
class ReadingBody:
    """The body of a check, a start or a resume."""

    reading: Reading | None
    note: str | None = None
    replan: bool = False
    dry_run: bool = False
    any_order: bool = False


@dataclass(frozen=True, kw_only=True)
class Resolution:
    """What a person saw: a move's `outcome`, or the whole belt by origin or by id."""

    move: int
    note: str | None
    outcome: str | None = None
    # With 0 for a gap.
    belt: "array[int] | None" = None
    removed: "array[int] | None" = None
    reading: Reading | None = None
    # Packed `Texts`.
    removed_ids: bytes | None = None


def read_check(upload: Upload) -> ReadingBody:
    seen = _read_body(upload, schemas.CheckRequest)
    if seen.reading is None:
        raise _no_reading()
    if seen.any_order and not (seen.dry_run and seen.reading.ids):
        raise invalid("any_order is for a dry_run with ids. To plan from a scan, use start.")
    return seen


def read_start(upload: Upload) -> ReadingBody:
    seen = _read_body(upload, schemas.StartRequest)
    if seen.replan and not (seen.reading and seen.reading.ids and seen.reading.first == 1):
        raise invalid("replan needs the ids of the whole belt, from position 1 on.")
    return seen


def read_resume(upload: Upload) -> ReadingBody:
    return _read_body(upload, schemas.Reading)


def read_resolution(data: bytes) -> Resolution:
    example = '{"move": 3, "outcome": "done"}'
    forms = ({"outcome"}, {"belt"}, {"belt", "removed"}, {"ids"}, {"ids", "removed_ids"})
    fields = ("move", "outcome", "belt", "removed", "ids", "removed_ids", "note")
    body = read_object(data, fields, example)
    if "move" not in body:
        raise invalid(f"move is missing. Name the current move's number, as in {example}")
    move = whole_number(body.pop("move"), "move", 1)
    note = text_field(body.pop("note", None), "note")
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
        belt = _origins(body["belt"], "belt", gaps=True)
        removed = _origins(body.get("removed", []), "removed")
        return Resolution(move=move, note=note, belt=belt, removed=removed)
    ids, removed_ids = (_ids(body.get(name, []), name) for name in ("ids", "removed_ids"))
    return Resolution(
        move=move, note=note, reading=Reading.of(ids=ids), removed_ids=pack_ids(removed_ids)
    )


def _read_body(upload: Upload, model: type[schemas.Reading]) -> ReadingBody:
    """The model checks the note and the flags. The reading is checked here, to keep it exact."""
    flags = [name for name in model.model_fields if name not in schemas.Reading.model_fields]
    fields = (*_READING, *flags, "note")
    # An empty file must not pass for no reading.
    nothing = not upload.data.strip() and not upload.media_type.startswith(_FILE_TYPES)
    if upload.is_form or not (nothing or is_json(upload)):
        body = _from_file(upload, ("from", "tolerance", *flags, "note"))
    elif given := upload.options.keys() & {*fields, *SHEET_OPTIONS} - {"note"}:
        # Were it ignored, the arm would move on a belt that its sender believes to be checked.
        raise invalid(
            f"{min(given)} can't be given in the query without a scan file. Send a reading as the "
            f"JSON body of the request, as in {_EXAMPLE}."
        )
    else:
        data = b"{}" if nothing else upload.data
        body = read_object(data, fields, _EXAMPLE, null_counts=("ids", "heights"))
    asked = {name: body[name] for name in ("note", *flags) if name in body}
    validated(model, asked)
    # A script whose scan has failed sends null, and that must not pass for no reading.
    reading = _reading(body, asked.get("dry_run", False)) if body.keys() & _READING else None
    return ReadingBody(reading, **asked)


def _from_file(upload: Upload, own: tuple[str, ...]) -> dict[str, Any]:
    """Return the JSON body that says the same as a scanner's file and its options."""
    if upload.may_be_glued:
        raise line_ends_lost("text/csv")
    upload = unwrapped(upload, (*own, *SHEET_OPTIONS))
    given = upload.options
    if unknown := given.keys() - own - SHEET_OPTIONS.keys():
        known = ", ".join([*own, *SHEET_OPTIONS])
        raise invalid(f"{quoted(min(unknown))} is not an option of a scan file. Use {known}.")
    body: dict[str, Any] = {name: given[name] for name in own if name in given}
    for name in body.keys() - {"note"}:
        value = value_of(body[name].lower(), otherwise=body[name])
        body[name] = body[name] if value is None else value
    options = SheetOptions(**{name: given[name] for name in SHEET_OPTIONS if name in given})
    first = whole_number(body.get("from", 1), "from", 1)
    scan = read_scan(upload.data, options, first, gauged="tolerance" in body)
    seen = {"ids": scan.ids, "heights": scan.heights, "empty": scan.empty, "unread": scan.unread}
    return body | seen | {"from": scan.first}


def _reading(body: dict[str, Any], may_be_blank: bool) -> Reading:
    ids = None if body.get("ids") is None else _ids(body["ids"], "ids")
    heights = None if body.get("heights") is None else list_field(body["heights"], "heights")
    empty, unread = (list(_origins(body.get(name, []), name)) for name in ("empty", "unread"))
    first, tolerance = whole_number(body.get("from", 1), "from", 1), body.get("tolerance", 0)
    if ids is None and heights is None and not (empty or unread):
        raise _no_reading()
    if not (ids or heights or empty or unread or may_be_blank):
        raise invalid("The reading is empty. Give what was seen on at least one position.")
    if ids is not None and heights is not None and len(ids) != len(heights):
        raise invalid(f"There are {len(ids)} ids and {len(heights)} heights. Give as many of each.")
    if heights is None and "tolerance" in body:
        raise invalid("tolerance is for heights. Ids are compared exactly, so leave it out.")
    if type(tolerance) not in (int, float, Decimal) or not 0 <= tolerance < math.inf:
        raise invalid(f"tolerance is {describe(tolerance)}. It must be a number from 0 up.")
    checked_heights(heights or [], "heights[{}]")
    for position in (*empty, *unread):
        index = position - first
        if any(0 <= index < len(each) and each[index] for each in (ids or (), heights or ())):
            raise invalid(f"Position {position} is empty or unread, but has a value. Make it null.")
    return Reading.of(
        ids=ids, heights=heights, first=first, tolerance=tolerance, empty=empty, unread=unread
    )


def _no_reading() -> Refusal:
    return invalid(f"There is no reading. Give ids, heights or both, as in {_EXAMPLE}")


def _ids(value: object, name: str) -> list[str | None]:
    for index, id in enumerate(ids := list_field(value, name)):
        text_field(as_scanned(id) if isinstance(id, str) else id, f"{name}[{index}]")
    return ids


def _origins(value: object, name: str, gaps: bool = False) -> "array[int]":
    def checked(index: int, origin: object) -> int:
        return 0 if gaps and origin is None else whole_number(origin, f"{name}[{index}]", 1)

    return array("i", starmap(checked, enumerate(list_field(value, name))))
