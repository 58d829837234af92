"""What a function returned, as plain lists and exact numbers."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

Returned = tuple[Fraction, ...]


def plain(returned: Any) -> Any:
    """Arrays, tensors and iterators as nested lists, safe from whatever the function does next."""
    for converter in ("tolist", "to_list"):
        if hasattr(returned, converter):
            return getattr(returned, converter)()
    # An array of no dimensions may claim to be iterable, and then refuse.
    is_scalar = getattr(returned, "ndim", None) == 0 or isinstance(returned, str | bytes | Mapping)
    if isinstance(returned, Iterable) and not is_scalar:
        return [plain(item) for item in returned]
    return returned


def read_answer(returned: Any) -> Returned | None:
    """The exact numbers in a plain value, or None if any part of it is not a finite number."""
    if isinstance(returned, list):
        parts = [read_answer(item) for item in returned]
        return None if None in parts else tuple(number for part in parts for number in part or ())
    if isinstance(returned, str | bytes):
        return None
    try:
        number = returned if hasattr(returned, "as_integer_ratio") else float(returned)
        return (Fraction(*map(int, number.as_integer_ratio())),)
    except (TypeError, ValueError, OverflowError):
        return None


def is_blank(returned: Any) -> bool:
    """Whether it says that there is no value: nan, None, or a library's own mark such as pd.NA."""
    if isinstance(returned, list):
        return all(map(is_blank, returned))
    try:
        return math.isnan(returned)
    except (TypeError, ValueError, OverflowError):
        return not isinstance(returned, str | bytes | int | Fraction)
