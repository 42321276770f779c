"""The keyword options that several calls share, and how they are written in a query."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, TypedDict

from beltsort.planning import Minimize, Strategy


class BatchOptions(TypedDict, total=False):
    """How a batch is read and planned."""

    strategy: Strategy | None
    reach: int | None
    minimize: Minimize | None
    label: str | None
    arm: str | None
    # An object, or its JSON text.
    metadata: dict[str, Any] | str | None
    sheet: str | int | None
    height_column: str | int | None
    id_column: str | int | None
    delimiter: str | None
    decimal: str | None
    encoding: str | None
    rows: str | None
    position_column: str | int | None


class Reading(TypedDict, total=False):
    """What was seen on consecutive positions, from the position `first` on."""

    ids: Iterable[str | None] | None
    heights: Iterable[float | Decimal] | None
    tolerance: float | Decimal | None
    first: int | None


class JobFilters(TypedDict, total=False):
    """Which jobs to list, besides those of one arm."""

    state: str | Iterable[str] | None
    label: str | None
    q: str | None
    sample: str | None
    finished_before: datetime | None


class CsvFilters(JobFilters, total=False):
    """The filters for jobs, and those for events."""

    after: int | None
    since: datetime | None


def query_texts(query: Mapping[str, object]) -> dict[str, list[str]]:
    """Return each option's values as text. An option that is None is left out."""
    return {name: _texts(value) for name, value in query.items() if value is not None}


def known_to_first_release(filters: Mapping[str, object]) -> bool:
    return all(
        name in ("state", "arm", "label") and len(texts) == 1
        for name, texts in query_texts(filters).items()
    )


def _texts(value: object) -> list[str]:
    if isinstance(value, datetime):
        # A time with no zone is local in Python, but the service would read it as UTC.
        return [value.astimezone(UTC).isoformat()]
    if isinstance(value, dict):
        return [json.dumps(value, ensure_ascii=False, separators=(",", ":"))]
    return list(map(str, value)) if isinstance(value, list) else [str(value)]
