"""Sorted atoms with weights: the structure under every distribution and conditional law.

Nothing here is normalised or checked. Sums are weighted sums, in the units of the weights.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from operator import mul
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.columns import Column, dot, prefix_sums, total
from verifier.exact.errors import Undecided
from verifier.exact.reading import shown
from verifier.exact.scalar import Value, as_expression, decimal, is_symbolic, quotient


class Rows:
    """Atoms and weights, with running sums that all the tallies over them share."""

    def __init__(self, atoms: Column, weights: Sequence[Any], is_ordered: bool = True) -> None:
        self.atoms, self.weights, self.is_ordered = atoms, weights, is_ordered
        self.is_integral = atoms.is_integral

    @cached_property
    def weight_sums(self) -> Any:
        return prefix_sums(self.weights)

    @cached_property
    def moments(self) -> list[Any]:
        return list(map(mul, self.weights, self.atoms.numerators))

    @cached_property
    def moment_sums(self) -> Any:
        return prefix_sums(self.moments)

    @cached_property
    def symbols(self) -> frozenset[sympy.Symbol]:
        return self.atoms.symbols() | Column(self.weights).symbols()

    def fingerprint(self) -> str:
        """Something that equal laws share, however their numbers are written."""
        return "" if self.symbols else decimal(Tally(self, 0, len(self.weights)).mean(), 12)


class Tally:
    """The rows from `start` up to `stop`. Their atoms are distinct."""

    __slots__ = ("rows", "start", "stop")

    def __init__(self, rows: Rows, start: int, stop: int) -> None:
        self.rows, self.start, self.stop = rows, start, stop

    @classmethod
    def of(cls, atoms: Column, weights: Sequence[Any]) -> Tally:
        keys, merged, is_ordered = merge_repeats(atoms.numerators, weights)
        return cls(Rows(Column(keys, atoms.denominator), merged, is_ordered), 0, len(keys))

    @property
    def atoms(self) -> Column:
        numerators, denominator = self.rows.atoms
        return Column(numerators[self.start : self.stop], denominator)

    @property
    def weights(self) -> Sequence[Any]:
        return self.rows.weights[self.start : self.stop]

    def alone(self) -> Tally:
        """The same tally, over rows of its own."""
        return Tally(
            Rows(self.atoms, self.weights, self.rows.is_ordered), 0, self.stop - self.start
        )

    def weight(self) -> Any:
        return _between(self.rows.weight_sums, self.start, self.stop)

    def sum(self) -> Value:
        moment = _between(self.rows.moment_sums, self.start, self.stop)
        return quotient(moment, self.rows.atoms.denominator)

    def mean(self) -> Value:
        return self.sum() / self.weight()

    def square_sum(self) -> Value:
        numerators, denominator = self.atoms
        return quotient(dot(self.rows.moments[self.start : self.stop], numerators), denominator**2)

    def weight_up_to(self, point: Value, *, inclusive: bool) -> Any:
        tally = self._in_order()
        return _between(tally.rows.weight_sums, tally.start, tally._split(point, inclusive))

    def distance_sum(self, point: Value) -> Value:
        """The weighted sum of |atom - point|."""
        tally = self._in_order()
        rows, start, stop = tally.rows, tally.start, tally.stop
        split = tally._split(point, True)
        weights, moments = rows.weight_sums, rows.moment_sums
        tilt = 2 * weights[split] - weights[start] - weights[stop]
        balance = moments[start] + moments[stop] - 2 * moments[split]
        return point * tilt + quotient(balance, rows.atoms.denominator)

    def quantile(self, level: Value) -> tuple[Value, Value]:
        """The least and the greatest quantile within the support."""
        tally = self._in_order()
        sums, start, stop = tally.rows.weight_sums, tally.start, tally.stop
        wanted = sums[start] + level * tally.weight()
        # The first atom whose running weight reaches the level, and the first that passes it.
        low = bisect_left(sums, wanted, start + 1, stop)
        high = low if sums[low] > wanted else bisect_right(sums, wanted, low, stop)
        # A symbolic weight at an end may be zero in the case at hand.
        low, high = (high if level == 0 else low), (low if level == 1 else high)
        numerators, denominator = tally.rows.atoms
        return quotient(numerators[low - 1], denominator), quotient(
            numerators[high - 1], denominator
        )

    def modes(self) -> list[Value]:
        tally = self._in_order()
        most = max(tally.weights)
        return tally.atoms.select(i for i, w in enumerate(tally.weights) if w >= most).values()

    def _split(self, point: Value, inclusive: bool) -> int:
        numerators, denominator = self.rows.atoms
        scaled = point * denominator
        if self.rows.is_integral and type(scaled) is fmpq:
            scaled = int(scaled.floor() if inclusive else scaled.ceil())
        return (bisect_right if inclusive else bisect_left)(
            numerators, scaled, self.start, self.stop
        )

    def _in_order(self) -> Tally:
        """Symbolic atoms have an order only within a case of their parameter."""
        if self.rows.is_ordered:
            return self
        tally = Tally.of(self.atoms, self.weights)
        if not tally.rows.is_ordered:
            names = ", ".join(sorted(map(str, self.atoms.symbols())))
            raise Undecided(
                f"the answer depends on the order of the atoms {shown(self.atoms.numerators)}; "
                f"give values to all but one of {names}"
            )
        return tally


def group_rows(
    places: Sequence[int], atoms: Column, weights: Sequence[Any]
) -> tuple[Rows, dict[int, int]]:
    """Rows in order of place and then atom, without repeats, and the number at each place."""
    distinct, ranks, is_ordered = rank(atoms.numerators)
    span = len(distinct)
    keys = [place * span + atom for place, atom in zip(places, ranks, strict=True)]
    keys, merged, _ = merge_repeats(keys, weights)
    ordered = Column([distinct[key % span] for key in keys], atoms.denominator)
    return Rows(ordered, merged, is_ordered), Counter([key // span for key in keys])


def rank(keys: Sequence[Any]) -> tuple[list[Any], list[int], bool]:
    """The distinct keys, the place of each key among them, and whether they increase."""
    if not keys or _is_hashable(keys[0]):
        distinct = sorted(set(keys))
        place_of = dict(zip(distinct, range(len(distinct)), strict=True))
        return distinct, list(map(place_of.__getitem__, keys)), True
    runs, is_ordered = _runs_of_equals(keys)
    places = [0] * len(keys)
    for place, run in enumerate(runs):
        for index in run:
            places[index] = place
    return [keys[run[0]] for run in runs], places, is_ordered


def merge_repeats(keys: Sequence[Any], weights: Sequence[Any]) -> tuple[list[Any], list[Any], bool]:
    """The distinct keys, the total weight of each, and whether the keys are in increasing order."""
    if _is_hashable(keys[0]):
        merged = dict(zip(keys, weights, strict=True))
        if len(merged) < len(keys):
            merged = dict.fromkeys(merged, 0)
            for key, weight in zip(keys, weights, strict=True):
                merged[key] += weight
        distinct = sorted(merged)
        return distinct, list(map(merged.__getitem__, distinct)), True
    runs, is_ordered = _runs_of_equals(keys)
    sums = [total([weights[index] for index in run]) for run in runs]
    return [keys[run[0]] for run in runs], sums, is_ordered


def _is_hashable(key: Any) -> bool:
    """Integers and tuples of them are equal when they look equal. Values need a comparison."""
    return type(key[0] if type(key) is tuple else key) is int


def _runs_of_equals(values: Sequence[Value]) -> tuple[list[list[int]], bool]:
    """The indices of equal values. Where a parameter hides the order, formulas sort by shape."""
    indices, is_ordered = range(len(values)), True
    try:
        order = sorted(indices, key=values.__getitem__)
    except Undecided:
        if not any(map(is_symbolic, values)):
            raise
        order = sorted(indices, key=lambda index: as_expression(values[index]).sort_key())
        is_ordered = False
    return [list(run) for _, run in groupby(order, values.__getitem__)], is_ordered


def _between(sums: Any, start: int, stop: int) -> Any:
    return sums[stop] - sums[start] if start else sums[stop]
