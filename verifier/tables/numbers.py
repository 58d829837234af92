"""A long column of rational numbers, kept as integers over one denominator."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import repeat
from math import lcm
from typing import Any

from verifier.exact.columns import Column, read_column

# Past this size a common denominator costs more than separate fractions do.
_MOST_DENOMINATOR_BITS = 1000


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
    denominators, common = {denominator for _, denominator in ratios}, 1
    for denominator in denominators:
        common = lcm(common, denominator)
        if common.bit_length() > _MOST_DENOMINATOR_BITS:
            return [Fraction(*ratio) for ratio in ratios]
    factors = {denominator: common // denominator for denominator in denominators}
    return Numbers([top * factors[bottom] for top, bottom in ratios], common)


def selected(cells: Sequence[Any], indices: Sequence[int]) -> Sequence[Any]:
    if isinstance(cells, Numbers):
        return Numbers(selected(cells.numerators, indices), cells.denominator)
    return list(map(cells.__getitem__, indices))


def as_column(cells: Sequence[Any]) -> Column:
    if isinstance(cells, Numbers):
        return Column(cells.numerators, cells.denominator)
    return read_column(cells)
