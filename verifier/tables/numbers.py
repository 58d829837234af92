"""A long column of rational numbers, kept as integers over one denominator."""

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


def as_column(cells: Sequence[Any]) -> Column:
    if isinstance(cells, Numbers):
        return Column(cells.numerators, cells.denominator)
    return read_column(cells)
