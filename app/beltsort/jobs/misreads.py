"""Tell when a code differs from an id because of a scanner's settings, and not of the belt."""

import re

# The letters that change places between QWERTY, QWERTZ and AZERTY keyboards.
_SWAPPED = ({"y", "z"}, {"a", "q"}, {"w", "z"})
_FRAMED = re.compile(r"[A-Da-d*](.+)[A-Da-d*]")


def likely_cause(id: object, code: object) -> str | None:
    """Return a note on how the code differs, if a setting would explain it."""
    if not (isinstance(id, str) and isinstance(code, str)):
        return None
    if id.lower() == code.lower():
        return "Only the letter case differs. Check Caps Lock and the scanner's settings."
    if id.lstrip("0") == code.lstrip("0"):
        return "Only leading zeros differ. Check whether the sheet or the scanner drops them."
    if _unframed(id) == code or _unframed(code) == id:
        return "Only the start and stop letters differ. Check whether the scanner sends them."
    if len(id) == len(code) and all(map(_may_be_one_key, id.lower(), code.lower())):
        return "It differs as on another keyboard layout. Set the scanner to this computer's."
    return None


def _unframed(text: str) -> str | None:
    return found[1] if (found := _FRAMED.fullmatch(text)) else None


def _may_be_one_key(one: str, other: str) -> bool:
    """A layout swaps a few letters, and puts signs or its own letters on other keys."""
    pair = one + other
    return one == other or set(pair) in _SWAPPED or not (pair.isascii() and pair.isalnum())
