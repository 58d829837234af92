"""A long column of rational numbers, kept as integers over one denominator."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import repeat
from typing import Any

from verifier.exact.columns import Column, over_one_denominator, read_column


class Numbers(Sequence[Fraction]):
    """A sequence of fractions that are made only when they are asked for."""

    def __init__(self, numerators: Sequence[int], denominator: int) -> None:
        self.numerators, self.denominator = numerators, denominator

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, index: Any) -> Any:
        return Fraction(self.numerators[index], self.denominator)

    def __iter__(self) -> Iterator[Fraction]:
        return map(Fraction, self.numerators, repeat(self.denominator))


def from_ratios(ratios: Sequence[tuple[int, int]]) -> Sequence[Fraction]:
    column = over_one_denominator([top for top, _ in ratios], [bottom for _, bottom in ratios])
    return Numbers(*column) if column.is_integral else [Fraction(*ratio) for ratio in ratios]


def selected(cells: Sequence[Any], indices: Sequence[int]) -> Sequence[Any]:
    if isinstance(cells, Numbers):
        return Numbers(selected(cells.numerators, indices), cells.denominator)
    return list(map(cells.__getitem__, indices))


def keys_of(cells: Sequence[Any]) -> Sequence[Any]:
    """Stand-ins that are equal when the cells are. Numerators hash far faster than fractions."""
    return cells.numerators if isinstance(cells, Numbers) else cells


def equal_rows(columns: Sequence[Sequence[Any]]) -> dict[tuple[Any, ...], list[int]]:
    """Each distinct row with the indices at which it stands."""
    places = defaultdict(list)
    for index, key in enumerate(zip(*map(keys_of, columns), strict=True)):
        places[key].append(index)
    return {tuple(cells[found[0]] for cells in columns): found for found in places.values()}


def as_column(cells: Sequence[Any]) -> Column:
    if isinstance(cells, Numbers):
        return Column(cells.numerators, cells.denominator)
    return read_column(cells)
