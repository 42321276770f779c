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

    heights: list[Height]
    ids: list[str | None] | None = None
    # How a sheet was read, in the shape of `schemas.Source`.
    source: dict[str, Any] | None = None


@dataclass(frozen=True)
class SheetOptions:
    """A person's answers to what a sheet leaves open, as they typed them."""

    sheet: str | None = None
    height_column: str | None = None
    id_column: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    rows: str | None = None
    position_column: str | None = None
