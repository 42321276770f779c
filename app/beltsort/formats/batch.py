"""What every reader gives back, and the limits they share."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

MAX_SAMPLES = 1_000_000
MAX_BYTES = 64 * 1024 * 1024
MAX_TEXT = 200

# A Decimal stands for an integer too long for `int()` to read in linear time.
Height = int | float | Decimal


@dataclass(frozen=True)
class Batch:
    """Samples in belt order: at least one, each height positive and finite."""

    # None is an empty slot.
    heights: list[Height | None]
    ids: list[str | None] | None = None
    # How a sheet was read, in the shape of `schemas.Source`.
    source: dict[str, Any] | None = None


@dataclass(frozen=True)
class SheetOptions:
    """A person's answers to what a sheet leaves open, as they typed them."""

    # These fields are also the query's parameters and the flags, described by their docstrings.
    __pydantic_config__ = {"use_attribute_docstrings": True}  # noqa: RUF012

    sheet: str | None = None
    """A workbook's sheet, by name or 1-based number."""
    height_column: str | None = None
    """The column of heights, by name, 1-based number or letter."""
    id_column: str | None = None
    """The column of ids, by name, 1-based number or letter."""
    delimiter: str | None = None
    """What separates cells, such as `comma`, `semicolon`, `tab` or `none`."""
    decimal: str | None = None
    """The decimal mark: `point` or `comma`."""
    encoding: str | None = None
    """The text's encoding, such as `cp1250`."""
    rows: str | None = None
    """The rows that hold the table, as `5-28` or `5-`. The header may be among them."""
    position_column: str | None = None
    """The column of belt positions, or `none` for the order of the rows."""
    well_order: str | None = None
    """How the belt takes a rack's wells: by `rows` (A1, A2) or by `columns` (A1, B1)."""
    table: str | None = None
    """Of tables side by side: the number of one, `all` in turn, or `across` line by line."""
    skip_rows: str | None = None
    """The rows that hold no sample on the belt, as `3,8-12`."""
    sample_rows: str | None = None
    """The doubtful rows that are samples on the belt, as `3,8-12`."""
