"""Heights: which are valid, and their exact order."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from decimal import Decimal
from math import inf, isfinite
from numbers import Integral
from typing import Any

from beltsort.planning.radix import order_by_keys

Height = int | float | Decimal

# Below this, every integer is exactly a float.
_EXACT_FLOATS = 2**53


def final_order(heights: Sequence[Height]) -> array[int]:
    """Return the origins by height, and then by origin. The heights must be `comparable`."""
    keys = _packed_keys(heights)
    if keys is not None:
        return order_by_keys(keys)
    return array("i", sorted(range(1, len(heights) + 1), key=[0, *heights].__getitem__))


def comparable(heights: Sequence[Any], written: bool) -> Sequence[Any]:
    """Return the heights in kinds that compare exactly, or else as the decimals that were written.

    Raise ValueError for the first that is neither valid nor None.
    """
    if _packed_keys(heights) is None:
        heights = [_checked(index, height) for index, height in enumerate(heights)]
    if written:
        return [height and as_written(height) for height in heights]
    if Decimal not in set(map(type, heights)):
        return heights
    # Comparing a Decimal with another kind converts that one anew each time, and for a float it
    # raises under a strict decimal context.
    return [
        each if isinstance(each, Decimal | None) else Decimal.from_float(each) for each in heights
    ]


def as_written(number: Height) -> Decimal:
    """In binary, 300.6 - 300.1 is more than 0.5."""
    return Decimal(float.__repr__(number) if isinstance(number, float) else number)


def _packed_keys(heights: Sequence[Any]) -> array[int] | None:
    """Return 64-bit keys that compare as the heights do, or None if any is invalid or won't fit."""
    kinds = set(map(type, heights))
    if not kinds or not kinds <= {int, float} or not min(heights) > 0:
        return None
    try:
        packed = array("d" if float in kinds else "q", heights)
    except OverflowError:
        return None
    # The sum is not finite if any height is NaN or infinite.
    if float in kinds and not isfinite(sum(packed)):
        return None
    if len(kinds) == 2 and max(packed) >= _EXACT_FLOATS:
        return None
    # Positive floats are ordered as their bit patterns are.
    return array("q", packed.tobytes())


def _checked(index: int, height: object) -> Height | None:
    number = None if height is None else checked_number(f"heights[{index}]", height)
    if number is not None and number <= 0:
        raise ValueError(f"heights[{index}] must be above zero")
    return number


def checked_number(name: str, number: object) -> Height:
    if isinstance(number, Integral) and not isinstance(number, bool):
        number = int(number)
    elif not isinstance(number, float | Decimal):
        raise ValueError(f"{name} must be a number, not {type(number).__name__}")
    if not (number.is_finite() if isinstance(number, Decimal) else -inf < number < inf):
        raise ValueError(f"{name} must be a finite number")
    return number
