"""The order that samples must end up in: by exact height, then by origin."""

from __future__ import annotations

from array import array
from decimal import Decimal
from math import inf, isfinite
from numbers import Integral
from typing import cast

from beltsort.planning.radix import order_by_keys

Height = int | float | Decimal

# Below this, every integer is exactly a float.
_EXACT_FLOATS = 2**53


def final_order(heights: list[Height]) -> array[int]:
    """Return the origins in final order. Raise ValueError for the first invalid height."""
    keys = _packed_keys(heights)
    if keys is not None:
        return order_by_keys(keys)

    exact = [_checked(index, height) for index, height in enumerate(heights)]
    if any(isinstance(height, Decimal) for height in exact):
        # Comparing a Decimal with another kind converts that one anew each time, and for a float
        # it raises under a strict decimal context.
        exact = [each if isinstance(each, Decimal) else Decimal.from_float(each) for each in exact]
    exact.insert(0, 0)
    return array("i", sorted(range(1, len(exact)), key=exact.__getitem__))


def _packed_keys(heights: list[Height]) -> array[int] | None:
    """Return 64-bit keys that compare as the heights do, or None if any is invalid or won't fit."""
    kinds = set(map(type, heights))
    if not kinds or not kinds <= {int, float} or not min(heights) > 0:
        return None
    try:
        packed = array("d" if float in kinds else "q", cast("list[float]", heights))
    except OverflowError:
        return None
    # The sum is not finite if any height is NaN or infinite.
    if float in kinds and not isfinite(sum(packed)):
        return None
    if len(kinds) == 2 and max(packed) >= _EXACT_FLOATS:
        return None
    # Positive floats are ordered as their bit patterns are.
    return array("q", packed.tobytes())


def _checked(index: int, height: object) -> Height:
    if isinstance(height, Integral) and not isinstance(height, bool):
        height = int(height)
    elif not isinstance(height, float | Decimal):
        raise ValueError(f"heights[{index}] must be a number, not {type(height).__name__}")
    if not (height.is_finite() if isinstance(height, Decimal) else -inf < height < inf):
        raise ValueError(f"heights[{index}] must be a finite number")
    if height <= 0:
        raise ValueError(f"heights[{index}] must be above zero")
    return height
