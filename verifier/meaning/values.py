"""The kinds of value that a formula has. None of this needs sympy."""

from __future__ import annotations

from abc import ABC
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat
from typing import Any, TypeAlias

from verifier.exact.real import Irrational


class Parametric(ABC):  # noqa: B024
    """A sympy expression that holds parameters. `symbolic` registers the class."""


Numeric: TypeAlias = Fraction | Irrational | Parametric
NUMBER = (Fraction, Irrational, Parametric)


@dataclass(frozen=True)
class Span:
    """Every number from `low` to `high`, which differ: a median that is not unique, say."""

    low: Numeric
    high: Numeric


@dataclass(frozen=True)
class Members:
    """A set, of values or spans."""

    items: tuple[Any, ...]


@dataclass(frozen=True)
class Lookup:
    """A table from keys to values: a law, or a function of the covariate."""

    pairs: tuple[tuple[Any, Any], ...]


@dataclass(frozen=True, eq=False)
class Random:
    """A random value: one for each row of the space at hand."""

    cells: Sequence[Any]


# A string is a label, a tuple a vector, and a tuple of tuples a matrix.
Datum: TypeAlias = Numeric | bool | str | Span | Members | Lookup | Random | tuple["Datum", ...]


def one_of(items: Sequence[Datum]) -> Datum:
    """The answers to a question that may have several. A set of one is that one."""
    return items[0] if len(items) == 1 else Members(tuple(items))


def spans_of(value: Datum) -> list[tuple[Any, Any]]:
    """The ends of each part of a set. A single value is both of its ends."""
    parts = value.items if isinstance(value, Members) else [value]
    return [(one.low, one.high) if isinstance(one, Span) else (one, one) for one in parts]


def cells_of(value: Datum, rows: int = 1) -> Sequence[Any]:
    """The value at each row. One that is not random is the same at all of them."""
    return value.cells if isinstance(value, Random) else [value] * rows


def for_each(function: Callable[..., Any], values: Sequence[Any]) -> Datum:
    """The function of the values, row by row if one of them is random."""
    if Random not in map(type, values):
        return function(*values)
    columns = (value.cells if isinstance(value, Random) else repeat(value) for value in values)
    return Random(list(map(function, *columns)))


def once_for_each(function: Callable[..., Any], values: Sequence[Any]) -> Datum:
    """`for_each`, for a function that is too slow to repeat on equal rows."""
    size = next((len(value.cells) for value in values if isinstance(value, Random)), None)
    if size is None:
        return function(*values)
    from verifier.exact.columns import equal_rows

    columns = [cells_of(value, size) for value in values]
    results = [None] * size
    for point, indices in equal_rows(columns).items():
        result = function(*point)
        for index in indices:
            results[index] = result.cells[index] if isinstance(result, Random) else result
    return Random(results)


def joined(value: Datum) -> Datum:
    """A tuple of random values as one random tuple."""
    return for_each(lambda *cells: cells, value) if isinstance(value, tuple) else value


def with_entries(values: dict[str, Datum]) -> dict[str, Datum]:
    """Where w is given a list, w_1, w_2 and so on are its entries."""
    if tuple not in map(type, values.values()):
        return values
    lists = ((name, one) for name, one in values.items() if isinstance(one, tuple))
    entries = {f"{name}_{i}": entry for name, one in lists for i, entry in enumerate(one, 1)}
    return entries | values
