"""What a row's label says about the row: an id like the others, a statistic or a note."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from beltsort.formats.sheets import words
from beltsort.formats.sheets.grid import Cell
from beltsort.formats.sheets.names import tokens
from beltsort.formats.sheets.words import fold

_SURE = {word: kind for kind, spelt in words.STATISTICS.items() for word in spelt}
_SHORT = {word: kind for kind, spelt in words.SHORT_STATISTICS.items() for word in spelt}
_BESIDE_STATISTICS = words.FILLER | words.HEIGHT | words.SAMPLE | {"all", "overall", "mm", "cm"}
_FIELD_WORDS = words.FIELDS | words.NOTES | words.HEIGHT | words.LENGTHS | words.OTHER_QUANTITIES
_BESIDE_FIELDS = _BESIDE_STATISTICS | words.NUMBER | words.ID | words.ID_QUALIFIERS | {"gauge"}
# Barcodes, UUIDs and names all differ, so they need a quicker look than `tokens` gives.
_SERIAL = re.compile("(?:[A-Za-z_./-]*+[0-9]){3}[A-Za-z0-9_./-]*+")
_ONE_WORD = re.compile("[A-Z]*+[a-z]*+")
_TELLING_WORDS = words.NOTES | words.CONDITIONS | words.PAGE | {*_SURE, *_SHORT}
_LEADING_ID = re.compile(r"(.{0,40}?[0-9][a-z]?)[ :(]")
_COMMENT = re.compile(r"#(?:[ #]|$)|//|\*+\)? |©|[-=_*~`]{3}|\(?[0-9]+ (?:rows|records|samples)")


class Wording(Enum):
    """How surely a label names a statistic."""

    SURE = auto()  # Mittelwert, Std. dev., Max:
    SHORT = auto()  # Max, n, SD
    PHRASE = auto()  # Series 2 mean
    NUMBERED = auto()  # Total-2


class Claim(NamedTuple):
    statistic: str
    wording: Wording


class IdPatterns:
    """The forms that a sheet's ids take."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._forms = {_form(text) for text in ids if text}
        self._outlines = {_outline(form) for form in self._forms}
        self._most_words = max((len(form.split()) for form in self._forms), default=1)
        # Numbers or letters, among which a word stands out.
        self.are_codes = bool(self._forms) and all("9" in f or len(f) == 1 for f in self._forms)

    def match(self, label: str) -> bool:
        """`Probe 12` has the form of `Probe 3`, and `B` of `A`."""
        return _form(label) in self._forms

    def resemble(self, label: str) -> bool:
        """Words and numbers in the same places, as in `Control` beside `Granite`."""
        return _outline(_form(label)) in self._outlines

    def leading_id(self, label: str) -> str | None:
        """Return the id that a remark starts with, such as the `S3` of `S3 (broken)`."""
        found = _LEADING_ID.match(label)
        return found[1] if found and self.match(found[1]) else None

    def too_wordy(self, label: str) -> bool:
        """Return True if the label has too many words for an id. Names vary more than codes."""
        return len(label[:200].split()) >= self._most_words + (2 if self.are_codes else 4)


def is_ordinary(label: str) -> bool:
    if _SERIAL.fullmatch(label):
        return True
    if _ONE_WORD.fullmatch(label):
        return label.lower() not in _TELLING_WORDS
    return not (claim_of(label) or is_note(label) or is_comment(label))


@lru_cache(maxsize=4096)
def claim_of(label: str) -> Claim | None:
    """The statistic that a label may stand for, and how surely."""
    parts = tokens(label)
    core = [part for part in parts if part not in _BESIDE_STATISTICS] or list(parts)
    joined = "".join(core)
    if joined in _SURE:
        return Claim(_SURE[joined], Wording.SURE)
    if joined in _SHORT:
        return Claim(_SHORT[joined], Wording.SURE if label.endswith((":", "=")) else Wording.SHORT)
    for part in core:
        if part in _SURE:
            numbered = len(parts) == len(core) and all(_is_code(o) for o in core if o != part)
            return Claim(_SURE[part], Wording.NUMBERED if numbered else Wording.PHRASE)
    return None


def has_digit(label: str) -> bool:
    return any(map(str.isdigit, label))


def is_comment(label: str) -> bool:
    return _COMMENT.match(label) is not None


def is_note(label: str) -> bool:
    """Return True for `Operator`, `Checked by` or `Lab:`, but not for `End-3`."""
    if label.endswith(":") or ": " in label or is_page(label):
        return True
    parts = tokens(label)
    numbered = len(parts) == 2 and (parts[1].isdigit() or len(parts[1]) == 1)
    noted = bool(parts) and (parts[0] in words.NOTES or not words.CONDITIONS.isdisjoint(parts))
    return noted and not numbered


def is_field(label: str) -> bool:
    """Return True for a field's name such as `Lab:` or `Order no.`, but not for `Date palm`."""
    parts = set(tokens(label))
    known = bool(parts & _FIELD_WORDS) and parts <= _FIELD_WORDS | _BESIDE_FIELDS
    return label.endswith(":") or is_page(label) or known or bool(parts & words.CONDITIONS)


def is_statistic_word(cell: Cell) -> bool:
    if not isinstance(cell, str) or len(cell) > 30 or not cell[:3].isalpha() or cell[-1].isdigit():
        return False
    claim = claim_of(cell)
    return claim is not None and claim.wording is Wording.SURE


def is_page(label: str) -> bool:
    return not words.PAGE.isdisjoint(tokens(label)[:1]) and "-" not in label.strip("- ")


def is_heading(label: str) -> bool:
    return not words.GROUP.isdisjoint(tokens(label)[:1])


def _is_code(part: str) -> bool:
    """The 2 of `Total 2`, but not the symbol of `Standard deviation s`."""
    return part.isdigit() or (len(part) < 3 and part not in _SHORT and part != "x")


def _form(text: str) -> str:
    if len(text) == 1 and text.isalpha():
        return "?" if not text.isascii() else "A" if text.isupper() else "a"
    return re.sub(r"(?<![^\W\d_])[^\W\d_](?![^\W\d_])", "a", re.sub("[0-9]+", "9", fold(text)))


def _outline(form: str) -> str:
    return re.sub(r"[^\W\d_]+", "a", form)
