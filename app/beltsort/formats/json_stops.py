"""The bodies of a stop and of a reset."""

import re

from beltsort.errors import Refusal
from beltsort.formats.batch import MAX_TEXT
from beltsort.formats.json_text import flag_field, read_object, text_field

_MAY_ASK_FOR_A_LOCK = re.compile(rb"\block\w*+(?!\W*(false|null))", re.IGNORECASE)


def read_reset(data: bytes) -> tuple[str | None, str | None, bool]:
    """Return the note, the id of the stop to lift, and whether the reset is forced."""
    body = read_object(data if data.strip() else b"{}", ("note", "stop", "force"), '{"stop": "ID"}')
    note, stop = text_field(body.get("note"), "note"), text_field(body.get("stop"), "stop")
    return note, stop, flag_field(body, "force")


def read_stop(data: bytes) -> tuple[str | None, bool]:
    """Return the note, and whether the arm is locked out. A stop is never refused.

    What is wrong with a body becomes the note. If such a body may have asked for a lock, it locks.
    """
    try:
        body = read_object(data if data.strip() else b"{}", ("note", "lock"), '{"lock": true}')
        return text_field(body.get("note"), "note"), flag_field(body, "lock")
    except Refusal as refusal:
        # Without its NULs, UTF-16 is searched like any other text.
        return refused_note(refusal.detail), bool(
            _MAY_ASK_FOR_A_LOCK.search(data.replace(b"\0", b""))
        )


def refused_note(why: str) -> str:
    return f"(The note was refused. {why})"[:MAX_TEXT]
