"""Reading what a function returned, whichever library's numbers it is made of."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

Answer = tuple[Fraction, ...]


def plain(returned: Any) -> Any:
    """Arrays, tensors and iterators as nested lists, safe from whatever the function does next."""
    if hasattr(returned, "tolist"):
        return returned.tolist()
    if isinstance(returned, Iterable) and not isinstance(returned, str | bytes | Mapping):
        return [plain(item) for item in returned]
    return returned


def read_answer(returned: Any) -> Answer | None:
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
