"""Read a batch's options where they come as text: in a query, in a form or on the command line."""

from collections.abc import Mapping
from typing import Any

from beltsort.errors import invalid, quoted
from beltsort.formats.batch import SheetOptions
from beltsort.formats.json_text import value_of
from beltsort.formats.validation import fields_of, validated
from beltsort.schemas.batches import BatchOptions

BATCH_OPTIONS = fields_of(BatchOptions)
SHEET_OPTIONS = fields_of(SheetOptions)


def batch_options(as_text: Mapping[str, str], in_json: Mapping[str, Any]) -> BatchOptions:
    """Check a batch's own options. Those for its sheet are passed over."""
    if unknown := as_text.keys() - BATCH_OPTIONS.keys() - SHEET_OPTIONS.keys():
        known = ", ".join(BATCH_OPTIONS | SHEET_OPTIONS)
        raise invalid(f"{quoted(min(unknown))} is not an option. Use {known}.")
    given = {name: _from_text(name, as_text[name]) for name in BATCH_OPTIONS if name in as_text}
    for name, value in in_json.items():
        if given.get(name, value) != value:
            raise invalid(f"{name} is given twice, in the JSON and beside it. Keep one.")
    return validated(BatchOptions, given | dict(in_json))


def _from_text(name: str, text: str) -> object:
    """All but text is written as in JSON, though a list needs no brackets."""
    kind = BATCH_OPTIONS[name]["type"]
    if kind == "string":
        return text
    if kind == "boolean":
        return {"true": True, "false": False}.get(text.lower(), text)
    written = f"[{text}]" if kind == "array" and not text.startswith("[") else text
    return value_of(written, otherwise=text)
