"""Who has the least summed loss over n independent draws, counted exactly.

A draw adds one of a few loss vectors, each with a weight. Two methods here cut the possible sums
into straight lines. The sums with given winners are a convex set, so each line needs a bisection.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, product
from math import comb, gcd, prod
from operator import add, mul, sub
from typing import Any, NamedTuple

from flint import fmpz, fmpz_poly

from verifier.exact.columns import as_column
from verifier.exact.scalar import Scalar, Value
from verifier.learning.dictionary import least_indices
from verifier.probability.tally import merge_repeats

_Losses = tuple[Any, ...]
Winners = tuple[int, ...]

# Costs are in steps of about a microsecond.
_STEPS_PER_LINE = 4
_STEPS_PER_SYMBOLIC_OPERATION = 300
_BITS_PER_STEP = 150
_BITS_PER_OPERATION = 8_000


class _SumLine(NamedTuple):
    """Sum k is `start + k * step`, and has weight `factor * (sums[k + 1] - sums[k])`."""

    start: _Losses
    step: _Losses
    sums: Sequence[Any]
    factor: Any = 1


class SampleSums:
    """The sum of n draws of `losses[i]` with weight `weights[i]`, less the last candidate's."""

    def __init__(self, losses: Sequence[Sequence[Value]], weights: Sequence[Any], n: int) -> None:
        width = len(losses[0])
        flat = as_column([loss - row[-1] for row in losses for loss in row])
        vectors = list(zip(*[iter(flat.numerators)] * width, strict=True))
        self.vectors, self.weights, _ = merge_repeats(vectors, weights)
        self.n, self._has_lattice = n, flat.is_integral and type(self.weights[0]) is int

    def cost(self) -> int:
        """An estimate of the steps that `winners` takes."""
        return min(self.methods().values())

    def winners(self) -> dict[Winners, Any]:
        """The weight of each set of winners. They add up to the nth power of the total weight."""
        costs = self.methods()
        return min(costs, key=costs.__getitem__)()

    def methods(self) -> dict[Callable[[], dict[Winners, Any]], int]:
        """Each way of counting that applies, with its cost."""
        if len(self.vectors) == 1:
            return {lambda: {least_indices(self.vectors[0]): self.weights[0] ** self.n}: self.n}
        costs = {lambda: _gather(self._enumerated_lines()): self._enumeration_cost()}
        if self._has_lattice:
            costs[lambda: _gather(self._lattice_lines())] = self._lattice_cost()
        if self._has_lattice and len(self.vectors[0]) == 2:
            signs = _SumSigns([first for first, _ in self.vectors], self.weights, self.n)
            costs[lambda: dict(zip([(0,), (0, 1), (1,)], signs.weights(), strict=True))] = (
                signs.operations()
                * (_BITS_PER_OPERATION + self._bits())
                // (5 * _BITS_PER_OPERATION)
                + signs.window() * self._storage_cost()
            )
        return costs

    def _enumerated_lines(self) -> Iterator[_SumLine]:
        """Every count of each vector. The counts of the last two vary along the line."""
        *others, one, two = self.vectors
        weights = [fmpz(w) if type(w) is int else w for w in self.weights]
        step = tuple(map(sub, one, two))

        @cache
        def last_two(draws: int) -> list[Any]:
            return list(accumulate(_binomial_terms(draws, *weights[-2:]), initial=0))

        # Vectors from `first` on are still to be counted. Unplaced draws stand on the last one.
        moves = [tuple(map(sub, vector, two)) for vector in others]
        pending = [(0, self.n, tuple(self.n * part for part in two), 1)]
        while pending:
            first, draws, start, factor = pending.pop()
            yield _SumLine(start, step, last_two(draws), factor)
            for index in range(first, len(others) if draws else 0):
                moved, ways = start, factor
                for count in range(1, draws + 1):
                    moved = tuple(map(add, moved, moves[index]))
                    ways = ways * weights[index] * (draws - count + 1) / count
                    pending.append((index + 1, draws - count, moved, ways))

    def _lattice_lines(self) -> Iterator[_SumLine]:
        """The nth power of the generating polynomial, with the coordinates packed into one."""
        lows, spacings, sizes = self._lattice()
        strides = list(accumulate(sizes[:-1], mul, initial=1))
        polynomial = fmpz_poly()
        for vector, weight in zip(self.vectors, self.weights, strict=True):
            offsets = (d // s for d, s in zip(map(sub, vector, lows), spacings, strict=True))
            polynomial[sum(map(mul, offsets, strides))] = weight
        coefficients = (polynomial**self.n).coeffs()
        step = (spacings[0], *[0] * (len(sizes) - 1))
        for place in product([0], *map(range, sizes[1:])):
            begin = sum(map(mul, place, strides))
            if run := coefficients[begin : begin + sizes[0]]:
                start = (
                    self.n * low + k * s for low, k, s in zip(lows, place, spacings, strict=True)
                )
                yield _SumLine(tuple(start), step, list(accumulate(run, initial=0)))

    def _lattice(self) -> tuple[list[int], list[int], list[int]]:
        """For each coordinate: its least value, its spacing, and the values that a sum can take."""
        columns = list(zip(*self.vectors, strict=True))
        lows = list(map(min, columns))
        spacings = [gcd(*(part - column[0] for part in column)) or 1 for column in columns]
        spans = map(sub, map(max, columns), lows)
        return lows, spacings, [self.n * d // s + 1 for d, s in zip(spans, spacings, strict=True)]

    def _bits(self) -> int:
        whole = sum(self.weights)
        return self.n * (64 if isinstance(whole, Scalar) else whole.numerator.bit_length())

    def _line_cost(self) -> int:
        return _STEPS_PER_LINE * len(self.vectors[0]) + self._bits() // (4 * _BITS_PER_STEP)

    def _storage_cost(self) -> int:
        return 1 + self._bits() // _BITS_PER_STEP

    def _lattice_cost(self) -> int:
        sizes = self._lattice()[2]
        return prod(sizes) * self._storage_cost() + prod(sizes[1:]) * self._line_cost()

    def _enumeration_cost(self) -> int:
        lines = comb(self.n + len(self.vectors) - 2, self.n)
        steps = lines * self._line_cost() + self.n * min(lines, self.n) * self._storage_cost()
        parts = chain(self.weights, *self.vectors)
        return steps * (_STEPS_PER_SYMBOLIC_OPERATION if Scalar in map(type, parts) else 1)


def _gather(lines: Iterator[_SumLine]) -> dict[Winners, Any]:
    found: dict[Winners, Any] = defaultdict(int)
    for line in lines:
        for winners, weight in _split(line):
            found[winners] += line.factor * weight
    return found


def _binomial_terms(draws: int, first: Any, second: Any) -> list[Any]:
    firsts, seconds = (list(accumulate([w] * draws, mul, initial=1)) for w in (first, second))
    ways = accumulate(range(draws), lambda c, k: c * (draws - k) // (k + 1), initial=1)
    return list(map(mul, map(mul, ways, firsts), reversed(seconds)))


def _split(line: _SumLine) -> Iterator[tuple[Winners, Any]]:
    start, step, sums, _ = line

    def winners_at(k: int) -> Winners:
        return least_indices([a + k * b for a, b in zip(start, step, strict=True)])

    first, count = 0, len(sums) - 1
    final = winners_at(count - 1)
    while (winners := winners_at(first)) != final:
        low, high = first, count - 1
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if winners_at(middle) == winners else (low, middle)
        yield winners, sums[high] - sums[first]
        first = high
    yield final, sums[count] - sums[first]


class _SumSigns:
    """n draws of `values[i]` with weight `weights[i]`. The values are distinct, and not just one.

    The weights of the sums are the coefficients of a power of a sparse polynomial. J. C. P.
    Miller's recurrence gives each from a few earlier ones, so only one tail is ever computed.
    """

    def __init__(self, values: Sequence[int], weights: Sequence[int], n: int) -> None:
        self._is_mirrored = max(values) < -min(values)
        turned = [-value for value in values] if self._is_mirrored else values
        (low, self._first), *rest = sorted(zip(turned, weights, strict=True))
        spacing = gcd(*(value - low for value, _ in rest))
        self._terms = [((value - low) // spacing, weight) for value, weight in rest]
        self._n, self._whole = n, sum(weights)
        self._last, self._miss = divmod(-n * low, spacing)

    def operations(self) -> int:
        return max(self._last, 0) * (len(self._terms) + 2)

    def window(self) -> int:
        """How many coefficients are held at once."""
        return min(self._terms[-1][0], max(self._last, 0)) + 1

    def weights(self) -> tuple[fmpz, fmpz, fmpz]:
        """The weights of a negative, a zero and a positive sum."""
        n, first = self._n, self._first
        recent = deque([fmpz(first) ** n], maxlen=self.window())
        up_to_zero = recent[0] if self._last >= 0 else fmpz(0)
        for k in range(1, self._last + 1):
            scaled = 0
            for power, weight in self._terms:
                if power > k:
                    break
                scaled += recent[-power] * (((n + 1) * power - k) * weight)
            recent.append(scaled // (k * first))
            up_to_zero += recent[-1]
        zero = recent[-1] if self._last >= 0 and not self._miss else fmpz(0)
        signs = up_to_zero - zero, zero, fmpz(self._whole) ** n - up_to_zero
        return signs[::-1] if self._is_mirrored else signs
