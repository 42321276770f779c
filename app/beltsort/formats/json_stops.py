"""The body of a stop, which is never refused."""

import re

from beltsort.errors import Refusal
from beltsort.formats.batch import MAX_TEXT
from beltsort.formats.validation import read_body
from beltsort.schemas import StopRequest

_MAY_ASK_FOR_A_LOCK = re.compile(rb"\block\w*+(?!\W*(false|null))", re.IGNORECASE)


def read_stop(data: bytes) -> tuple[str | None, bool]:
    """Return the note, and whether the arm is locked out.

    What is wrong with a body becomes the note. If such a body may have asked for a lock, it locks.
    """
    try:
        body = read_body(StopRequest, data, '{"lock": true}')
    except Refusal as refusal:
        return refused_note(refusal.detail), may_ask_for_a_lock(data)
    return body.note, bool(body.lock)


def may_ask_for_a_lock(text: bytes) -> bool:
    # Without its NULs, UTF-16 is searched like any other text.
    return bool(_MAY_ASK_FOR_A_LOCK.search(text.replace(b"\0", b"")))


def refused_note(why: str) -> str:
    return f"(The note was refused. {why})"[:MAX_TEXT]
