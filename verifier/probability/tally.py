"""Sorted atoms with weights, in groups: the structure under every finite law.

A distribution is one group, and a joint law has one for each value of the covariate. Nothing here
is normalised or checked: sums are weighted sums, in the units of the weights.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, groupby, repeat
from operator import add, mul, sub
from typing import Any, Generic, TypeVar

import sympy

from verifier.exact.columns import Column, dot, prefix_sums, total
from verifier.exact.errors import Undecided
from verifier.exact.reading import shown
from verifier.exact.scalar import Scalar, Value, as_expression, is_symbolic, quotient

_Computed = TypeVar("_Computed")


class _computed_once(Generic[_Computed]):
    """`cached_property` without the lock that, on Python 3.11, is a fifth of a small job."""

    def __init__(self, compute: Callable[[Tally], _Computed]) -> None:
        self._compute = compute

    def __get__(self, tally: Any, _: type) -> _Computed:
        if tally is None:
            raise AttributeError(self._compute.__name__)
        value = tally.__dict__[self._compute.__name__] = self._compute(tally)
        return value


class Tally:
    """Group k is the rows from `bounds[k]` up to `bounds[k + 1]`. Its atoms are distinct."""

    def __init__(
        self, atoms: Column, weights: Sequence[Any], bounds: Sequence[int], is_ordered: bool
    ) -> None:
        self.atoms, self.weights, self.bounds, self.is_ordered = atoms, weights, bounds, is_ordered
        self.weight = total(weights)

    @classmethod
    def of(cls, atoms: Column, weights: Sequence[Any]) -> Tally:
        """One group."""
        keys, merged, is_ordered = merge_repeats(atoms.numerators, weights)
        return cls(Column(keys, atoms.denominator), merged, (0, len(keys)), is_ordered)

    @classmethod
    def grouped(cls, places: Sequence[int], atoms: Column, weights: Sequence[Any]) -> Tally:
        """One group for each distinct place, in their order."""
        distinct, ranks, is_ordered = rank(atoms.numerators)
        span = len(distinct)
        keys = [place * span + atom for place, atom in zip(places, ranks, strict=True)]
        keys, merged, _ = merge_repeats(keys, weights)
        ordered = Column([distinct[key % span] for key in keys], atoms.denominator)
        sizes = Counter([key // span for key in keys]).values()
        return cls(ordered, merged, list(accumulate(sizes, initial=0)), is_ordered)

    def group(self, index: int) -> Tally:
        start, stop = self.bounds[index : index + 2]
        rows = slice(start, stop)
        return Tally(self.atoms[rows], self.weights[rows], (0, stop - start), self.is_ordered)

    def groups(self) -> Iterator[Tally]:
        return map(self.group, range(len(self.bounds) - 1))

    def spread(self, items: Sequence[Any]) -> list[Any]:
        """One item for each group, repeated for each of its rows."""
        return list(chain.from_iterable(map(repeat, items, map(sub, self.bounds[1:], self.bounds))))

    @_computed_once
    def places(self) -> list[int]:
        """The group of each row."""
        return self.spread(range(len(self.bounds) - 1))

    @_computed_once
    def symbols(self) -> frozenset[sympy.Symbol]:
        if self.atoms.is_integral and type(self.weight) is int:
            return frozenset()
        return self.atoms.symbols() | Column(self.weights).symbols()

    @_computed_once
    def moments(self) -> list[Any]:
        """Each weight times its atom's numerator."""
        return list(map(mul, self.weights, self.atoms.numerators))

    @_computed_once
    def group_weights(self) -> Sequence[Any]:
        return self._by_group(self.weights)

    @_computed_once
    def group_moments(self) -> Sequence[Any]:
        return self._by_group(self.moments)

    def sum(self) -> Value:
        return quotient(total(self.group_moments), self.atoms.denominator)

    @_computed_once
    def square_sum(self) -> Value:
        return quotient(dot(self.moments, self.atoms.numerators), self.atoms.denominator**2)

    @_computed_once
    def mean_square_sum(self) -> Value:
        """`square_sum` with every atom moved to the mean of its group."""
        if len(self.bounds) > len(self.weights):
            return self.square_sum
        squares = map(mul, self.group_moments, self.group_moments)
        return total(list(map(quotient, squares, self.group_weights))) / self.atoms.denominator**2

    def residual_sum(self, points: Column) -> Value:
        """The weighted sum of atom - point, with one point for each group."""
        return self.sum() - points.dot(self.group_weights)

    def distance_sum(self, points: Column) -> Value:
        """The weighted sum of |atom - point|."""
        tally = self.in_order()
        splits = tally._splits(points, inclusive=True)
        (weights, weight_ends), (moments, moment_ends) = (
            tally._running_weights,
            tally._running_moments,
        )
        tilts = map(sub, [2 * weights[split] for split in splits], weight_ends)
        balance = moment_ends - 2 * total([moments[split] for split in splits])
        scale, unit = tally.atoms.denominator, points.denominator
        return quotient(dot(points.numerators, tilts) * scale + balance * unit, scale * unit)

    def weight_up_to(self, points: Column, *, inclusive: bool) -> Any:
        """The weight of the atoms that are below their group's point."""
        tally = self.in_order()
        sums, _ = tally._running_weights
        ends = zip(tally._splits(points, inclusive), tally.bounds, strict=False)
        return total([sums[split] - sums[start] for split, start in ends])

    def quantiles(self, level: Value) -> tuple[Column, Column]:
        """For each group, the least and the greatest quantile within its support."""
        tally = self.in_order()
        sums, _ = tally._running_weights
        # Integers compare fastest, so a rational level is cleared of its denominator.
        share, whole = (level, 1) if isinstance(level, Scalar) else (int(level.p), int(level.q))
        scaled: Callable[[Any], Any] = (
            whole.__mul__ if type(tally.weight) is int else (lambda w: w * whole)
        )
        lows, highs = [], []
        for start, stop, weight in zip(
            tally.bounds, tally.bounds[1:], tally.group_weights, strict=False
        ):
            wanted = sums[start] * whole + share * weight
            # The first atom whose running weight reaches the level, and the first that passes it.
            low = bisect_left(sums, wanted, start + 1, stop, key=scaled)
            is_tie = sums[low] * whole <= wanted
            lows.append(low - 1)
            highs.append((bisect_right(sums, wanted, low, stop, key=scaled) if is_tie else low) - 1)
        # A symbolic weight at an end may be zero in the case at hand.
        lows, highs = (highs if share == 0 else lows), (lows if share == whole else highs)
        return tally.atoms.select(lows), tally.atoms.select(highs)

    def in_order(self) -> Tally:
        """Symbolic atoms have an order only within a case of their parameter."""
        if self.is_ordered:
            return self
        groups = [Tally.of(group.atoms, group.weights) for group in self.groups()]
        for group in groups:
            if not group.is_ordered:
                names = ", ".join(sorted(map(str, group.atoms.symbols())))
                raise Undecided(
                    f"the answer depends on the order of {shown(group.atoms.numerators)}; "
                    f"give values to all but one of {names}"
                )
        atoms = Column([atom for group in groups for atom in group.atoms.values()])
        weights = [weight for group in groups for weight in group.weights]
        bounds = list(accumulate((len(group.weights) for group in groups), initial=0))
        return Tally(atoms, weights, bounds, is_ordered=True)

    def _splits(self, points: Column, inclusive: bool) -> list[int]:
        """For each group, the first row past its point."""
        atoms, scale = self.atoms.numerators, self.atoms.denominator
        numerators, unit = points.numerators, points.denominator
        if not (self.atoms.is_integral and points.is_integral):
            keys = [quotient(numerator * scale, unit) for numerator in numerators]
        elif inclusive:
            keys = [numerator * scale // unit for numerator in numerators]
        else:
            keys = [-(-numerator * scale // unit) for numerator in numerators]
        search = bisect_right if inclusive else bisect_left
        return list(map(search, repeat(atoms), keys, self.bounds, self.bounds[1:]))

    @_computed_once
    def _running_weights(self) -> tuple[Any, list[Any]]:
        """Prefix sums, and for each group the sum of those at its two ends."""
        sums = prefix_sums(self.weights)
        return sums, self._at_ends(sums)

    @_computed_once
    def _running_moments(self) -> tuple[Any, Any]:
        sums = prefix_sums(self.moments)
        return sums, total(self._at_ends(sums))

    def _at_ends(self, sums: Any) -> list[Any]:
        at_bounds = [sums[bound] for bound in self.bounds]
        return list(map(add, at_bounds, at_bounds[1:]))

    def _by_group(self, terms: Sequence[Any]) -> Sequence[Any]:
        if len(self.bounds) == 2:
            return [total(terms)]
        if len(self.bounds) > len(terms):
            return terms
        return [total(terms[part]) for part in map(slice, self.bounds, self.bounds[1:])]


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
