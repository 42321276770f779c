"""Checks whether a cell holds a statistic of some heights."""

import math
import statistics
from collections.abc import Iterable

from beltsort.formats.sheets.grid import Cell, text_of
from beltsort.formats.sheets.numbers import written


def is_statistic(cell: Cell, statistic: str, of: Iterable[Cell]) -> bool:
    """Return True if the cell holds that statistic, as far as its own digits go."""
    values = [value for other in of if abs(value := _rough(other)) < 1e100]
    value = _rough(cell)
    places = len(repr(value).removesuffix(".0").partition(".")[2])
    slack = 0.0 if statistic in ("min", "max", "count") else 0.51 * 10.0**-places
    known = _figures(statistic, values) if values else []
    return any(abs(value - figure) <= slack + 1e-9 * figure for figure in known)


def _figures(statistic: str, values: list[float]) -> list[float]:
    """Return each figure that people mean by a statistic's name."""
    count, mean = len(values), statistics.fmean(values)
    if statistic == "spread":
        squares = math.fsum((value - mean) ** 2 for value in values)
        spreads = [math.sqrt(squares / n) for n in (count, count - 1, count * (count - 1)) if n]
        relative = [scale * s / mean for s in spreads for scale in (1, 100) if mean]
        return [*spreads, *relative, *(s * s for s in spreads), max(values) - min(values)]
    if statistic == "median":
        return [statistics.median(values)]
    figures: dict[str, list[float]] = {
        "mean": [mean],
        "total": [math.fsum(values), count],
        "count": [count],
        "min": [min(values)],
        "max": [max(values)],
    }
    return figures[statistic]


def _rough(cell: Cell) -> float:
    try:
        return float(text_of(cell).replace(",", "."))
    except ValueError:
        parts = written(text_of(cell))
        return float(parts.plain(parts.mark or ",")) if parts else math.nan
