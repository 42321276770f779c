"""The JSON bodies: a batch, an inversion table, a note, a stop and a reset."""

import math
from decimal import Decimal
from typing import Any

from beltsort.errors import Refusal, invalid
from beltsort.formats.batch import MAX_TEXT, Batch, Height
from beltsort.formats.batch_options import BATCH_OPTIONS
from beltsort.formats.json_text import (
    check_fields,
    describe,
    flag_field,
    list_field,
    read_object,
    text_field,
)

_FORMS = ("heights", "samples", "from_job")
_NUMBERS = frozenset((int, float, Decimal))


def read_batch(data: bytes) -> tuple[Batch | str, dict[str, Any]]:
    """Return the samples or the id of the job to continue, and the options that came with them."""
    body = read_object(data, (*_FORMS, *BATCH_OPTIONS), '{"heights": [3, 1, 2]}')
    options = {name: body.pop(name) for name in BATCH_OPTIONS if name in body}
    if len(body) != 1:
        raise invalid(
            'Give exactly one of heights and samples, as in {"heights": [3, 1, 2]}, or from_job.'
        )
    [name] = body
    if name == "from_job":
        return text_field(body[name], name) or "", options
    items = list_field(body[name], name)
    if not items:
        raise invalid(f"{name} is empty. Give at least one sample.")
    if name == "heights":
        return Batch(checked_heights(items, "heights[{}]")), options
    ids = [_id_of(sample, index) for index, sample in enumerate(items)]
    heights = checked_heights([sample["height"] for sample in items], "samples[{}].height")
    return Batch(heights, ids if any(id is not None for id in ids) else None), options


def read_inversions(data: bytes) -> list[int]:
    body = read_object(data, ("inversions",), '{"inversions": [2, 0, 0]}')
    table = list_field(body.get("inversions", []), "inversions")
    if not table:
        raise invalid('inversions is missing or empty. Send it as in {"inversions": [2, 0, 0]}')
    for index, count in enumerate(table):
        most = len(table) - index - 1
        if type(count) not in (int, float) or not 0 <= count <= most or count != int(count):
            raise invalid(
                f"inversions[{index}] (a_{index + 1}) is {describe(count)}. With {most} higher "
                f"ranks it must be a whole number from 0 to {most}."
            )
    return [int(count) for count in table]


def read_note(data: bytes) -> str | None:
    if not data.strip():
        return None
    return text_field(read_object(data, ("note",), '{"note": "Checked"}').get("note"), "note")


def read_reset(data: bytes) -> tuple[str | None, bool]:
    """Return the note, and whether the reset is forced."""
    body = read_object(data if data.strip() else b"{}", ("note", "force"), '{"force": true}')
    return text_field(body.get("note"), "note"), flag_field(body, "force")


def read_stop(data: bytes) -> tuple[str | None, bool]:
    """Return the note, and whether the arm is locked out. A stop is never refused.

    What is wrong with the body becomes the note, and a bad note does not undo the lock.
    """
    lock = False
    try:
        body = read_object(data if data.strip() else b"{}", None, '{"lock": true}')
        lock = bool(body.get("lock"))
        check_fields(body, ("note", "lock"), "")
        return text_field(body.get("note"), "note"), lock
    except Refusal as refusal:
        return f"(The note was refused. {refusal.detail})"[:MAX_TEXT], lock


def checked_heights(values: list[Any], place: str) -> list[Height]:
    for index, value in enumerate(values):
        if type(value) not in _NUMBERS or not 0 < value < math.inf:
            raise invalid(
                f"{place.format(index)} (sample {index + 1}) is {describe(value)}. "
                "A height must be a positive, finite number, without quotes."
            )
    return values


def _id_of(sample: object, index: int) -> str | None:
    if not isinstance(sample, dict) or "height" not in sample:
        raise invalid(f'samples[{index}] has no height. Write it as {{"id": "A", "height": 12.5}}')
    if len(sample) > 1 + ("id" in sample):
        check_fields(sample, ("id", "height"), f"In samples[{index}], ")
    return text_field(sample.get("id"), f"samples[{index}].id")
