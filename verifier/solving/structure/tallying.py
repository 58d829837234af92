"""The joint law of statistics of a sample from a finite urn, without listing the samples.

The values are taken in order, and each is drawn some number of times. Sums are the exponents of a
generating polynomial, which for independent members is one power.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cmp_to_key
from itertools import pairwise
from math import comb, gcd, lcm, perm, prod
from typing import Any

from flint import fmpz_mpoly_ctx, fmpz_poly

from verifier.exact.columns import Column
from verifier.exact.errors import LimitExceeded, Undecided
from verifier.meaning.comparison import order
from verifier.meaning.environment import Environment, as_number
from verifier.solving.structure.members import Aggregate

MAX_TALLIED = 200_000
MAX_TALLY_BITS = 10**9
MAX_SYMBOLIC_SIZE = 50
_MOST_SYMBOLIC_TERMS = 600
# About the cost of one step of the evaluator, in products of short numbers and in words.
_PRODUCTS_PER_STEP = 3
_WORDS_PER_STEP = 600

# Columns of values, one for each statistic, and the weight of each row.
Tallied = tuple[list[Sequence[Any]], list[Any]]


class Unlike(Undecided):
    """The statistics do not rank, or tell apart, the same thing."""


@dataclass(frozen=True)
class _Lattice:
    """A column of rational terms as `(start + step * exponent) / denominator`."""

    exponents: list[int]
    start: int
    step: int
    denominator: int

    @classmethod
    def of(cls, terms: Sequence[Any]) -> _Lattice:
        denominator = lcm(*(term.denominator for term in terms))
        whole = [int(term * denominator) for term in terms]
        start = min(whole)
        step = gcd(*(one - start for one in whole)) or 1
        return cls([(one - start) // step for one in whole], start, step, denominator)


@dataclass(frozen=True)
class _Group:
    """`copies` values that count alike, each with a weight and a monomial."""

    key: Any
    weight: Any
    monomial: Any
    copies: int = 1
    # How many members that are known already have one of these values.
    taken: int = 0


class Tallier:
    """`columns` holds the term of each statistic at each value of the urn."""

    def __init__(
        self,
        statistics: Sequence[Aggregate],
        columns: Sequence[Sequence[Any]],
        weights: Sequence[Any],
        size: int,
        env: Environment,
    ) -> None:
        self.statistics, self.columns, self.size, self.env = statistics, columns, size, env
        self._owed = 0
        self.is_replaced = statistics[0].sample.is_replaced
        pairs = list(zip(statistics, columns, strict=True))
        self.ranks = {
            one: {"min": 1, "max": size}.get(one.kind) or int(one.rank)
            for one in statistics
            if one.kind in ("min", "max", "rank")
        }
        self.keys = _shared(column for one, column in pairs if one in self.ranks)
        self.labels = _shared(column for one, column in pairs if one.kind == "distinct")
        # A product, or a sum of what is not rational, comes from the count of each of its terms.
        self.lattices: dict[tuple[Aggregate, Any], _Lattice] = {}
        for one, column in (pair for pair in pairs if pair[0].kind in ("sum", "product")):
            if one.kind == "sum" and all(type(term) is Fraction for term in column):
                self.lattices[one, None] = _Lattice.of(column)
                continue
            for term in dict.fromkeys(map(as_number, column)):
                self.lattices[one, term] = _Lattice([int(c == term) for c in column], 0, 1, 1)
        self.formulas = [weight for weight in weights if type(weight) is not int]
        self._require_small(weights)
        self.one, letters = self._ring()
        self.new = letters.pop(0) if self.labels else 1
        self.monomials = [
            prod(
                (x ** one.exponents[row] for x, one in zip(letters, self.lattices.values())),  # noqa: B905
                start=self.one,
            )
            for row in range(len(weights))
        ]
        spare = iter(letters[len(self.lattices) :])
        self.weights = [weight if type(weight) is int else next(spare) for weight in weights]

    def _require_small(self, weights: Sequence[Any]) -> None:
        spans = [max(one.exponents) * self.size + 1 for one in self.lattices.values()]
        kinds = len(set(zip(*(one.exponents for one in self.lattices.values()), strict=True)))
        self.terms = min(prod(spans), comb(self.size + kinds - 1, self.size) if kinds else 1)
        if self.formulas:
            mixes = comb(self.size + len(weights) - 1, self.size)
            if self.size > MAX_SYMBOLIC_SIZE or mixes > _MOST_SYMBOLIC_TERMS:
                raise LimitExceeded(
                    f"a sample of {self.size} whose probabilities are not rational is past the "
                    "limit; give the parameters values, or ask for a moment"
                )
        whole = sum(weight for weight in weights if type(weight) is int)
        self.words = 1 + self.size * max(whole - 1, 1).bit_length() // 64
        if self.terms > MAX_TALLIED or self.terms * self.words * 64 > MAX_TALLY_BITS:
            raise LimitExceeded(
                f"the exact law on a sample of {self.size:,} is past the limit of {MAX_TALLIED:,} "
                "values, or their digits are too many; ask for a moment, or use a normal law"
            )

    def _ring(self) -> tuple[Any, list[Any]]:
        count = bool(self.labels) + len(self.lattices) + len(self.formulas)
        degree = max((max(one.exponents) for one in self.lattices.values()), default=1) * self.size
        if count == 0:
            return 1, []
        if count == 1 and degree < 4 * self.terms + self.size:
            return fmpz_poly([1]), [fmpz_poly([0, 1])]
        context = fmpz_mpoly_ctx.get(("x", count), "lex")
        return context.constant(1), list(context.gens())

    def law(self, taken: Sequence[int] = ()) -> Tallied:
        """Given that some members have the values in these rows of the urn.

        A weight is that of all the ways for the other members to come, in order.
        """
        ranks = sorted(set(self.ranks.values()))
        is_descending = bool(ranks) and self.size + 1 - ranks[0] < ranks[-1]
        if is_descending:
            ranks.reverse()
        places = [self.size + 1 - rank if is_descending else rank for rank in ranks]
        groups = self._groups(Counter(taken), is_descending)
        known = prod((self.monomials[row] for row in taken), start=self.one)
        if self.labels:
            known *= self.new ** len({self.labels[row] for row in taken})
        found = self._by_values(groups, self.size - len(taken), places, known)
        return self._decoded(found, ranks)

    def _groups(self, taken: Counter[int], is_descending: bool) -> list[_Group]:
        merged: dict[Any, _Group] = {}
        for row, cells in enumerate(zip(*self.columns, strict=True)):
            weight = self.weights[row] - (0 if self.is_replaced else taken[row])
            old = merged.get(cells, _Group(None, 0, None))
            key = self.keys[row] if self.keys else None
            merged[cells] = _Group(
                key, old.weight + weight, self.monomials[row], 1, old.taken + taken[row]
            )
        if self.labels and len(merged) != len(set(self.labels)):
            raise Unlike("distinct values of one thing are not counted beside another")
        groups = list(merged.values())
        if self.keys:
            by_key = cmp_to_key(lambda a, b: order(a.key, b.key))  # type: ignore[attr-defined]
            return sorted(groups, key=by_key, reverse=is_descending)
        if not self.labels:
            return groups
        alike = defaultdict(list)
        for group in groups:
            alike[str(group.weight), str(group.monomial), bool(group.taken)].append(group)
        return [
            _Group(None, g.weight, g.monomial, len(a), g.taken)
            for a in alike.values()
            for g in a[:1]
        ]

    def _by_values(
        self, groups: Sequence[_Group], draws: int, places: Sequence[int], start: Any
    ) -> dict[tuple[Any, ...], Any]:
        """The polynomial for each choice of the values at the places, counted from one end."""
        can_finish = not self.labels and (self.is_replaced or not self.lattices)
        states: dict[tuple[int, tuple[Any, ...]], Any] = {(0, ()): start}
        finished: dict[tuple[Any, ...], Any] = defaultdict(int)
        if self.lattices and not can_finish:  # at once, what a long count would only find late
            moves = len(groups) * (draws + 1) * self.terms * self.words
            self.env.ledger.budget.spend(moves // _WORDS_PER_STEP)
        rests, passed = [0], 0
        for group in reversed(groups if can_finish else ()):
            rests.append(rests[-1] + group.weight * group.monomial)
        for index, group in enumerate(groups):
            ways, passed = self._ways(group), passed + group.taken
            rest = cache(lambda left, at=index: self._in_order(rests[len(groups) - at], left))
            before, states = states, defaultdict(int)
            for (used, keys), polynomial in before.items():
                left = draws - used
                if len(keys) == len(places) and (can_finish or not left):
                    self._spend(1, polynomial, self.terms * (len(places) > 0))
                    finished[keys] += polynomial * rest(left) if left else polynomial
                    continue
                is_bounded = not self.is_replaced and type(group.weight) is int
                most = min(left, group.weight * group.copies) if is_bounded else left
                counts = range(left if index == len(groups) - 1 else 0, most + 1)
                self._spend(len(counts), polynomial, min(group.copies, left + 1))
                choices = comb(left, counts.start)
                for count in counts:
                    reached = sum(place <= used + count + passed for place in places)
                    now = keys + (group.key,) * (reached - len(keys))
                    states[used + count, now] += polynomial * (choices * ways(count))
                    choices = choices * (left - count) // (count + 1)
        for (_, keys), polynomial in states.items():
            finished[keys] += polynomial
        return finished

    def _spend(self, count: int, polynomial: Any, other: int) -> None:
        words = (1 if type(polynomial) is int else len(polynomial)) * max(other, 1) * self.words
        share = _WORDS_PER_STEP // _PRODUCTS_PER_STEP
        steps, self._owed = divmod(
            self._owed + (count + 2) * share + count * words, _WORDS_PER_STEP
        )
        self.env.ledger.budget.spend(steps)

    def _in_order(self, weight: Any, count: int) -> Any:
        """The ways to make so many draws from balls of this weight."""
        if self.is_replaced:
            return weight**count
        return (
            perm(weight, count) if type(weight) is int else prod(weight - i for i in range(count))
        )

    def _ways(self, group: _Group) -> Callable[[int], Any]:
        @cache
        def ways(count: int) -> Any:
            if group.taken or not self.labels:
                return self._in_order(group.weight * group.copies, count) * group.monomial**count
            # By inclusion and exclusion, the ways to draw each of d values is a difference.
            most = min(group.copies, count)
            self.env.ledger.budget.spend(most**2 * (20 + self.words) // _WORDS_PER_STEP)
            row, total = [self._in_order(d * group.weight, count) for d in range(most + 1)], 0
            for d in range(most + 1):
                total += comb(group.copies, d) * row[0] * self.new**d
                row = [b - a for a, b in pairwise(row)]
            return total * group.monomial**count

        return ways

    def _decoded(self, found: dict[tuple[Any, ...], Any], ranks: Sequence[int]) -> Tallied:
        rows: dict[tuple[Any, ...], Any] = {}
        width = bool(self.labels) + len(self.lattices)
        is_rational = all(type(key) is Fraction for keys in found for key in keys)
        for keys in sorted(found) if is_rational else found:
            polynomial = found[keys]
            for exponents, weight in _terms(polynomial):
                if self.formulas:
                    self.env.ledger.budget.spend(100)
                    pairs = zip(self.formulas, exponents[width:], strict=False)
                    weight = prod((formula**count for formula, count in pairs), start=weight)
                row = (*keys, *exponents[:width])
                rows[row] = rows[row] + weight if row in rows else weight
        self.env.ledger.budget.spend(len(rows) // _PRODUCTS_PER_STEP)
        parts = list(zip(*rows, strict=True))
        sums = dict(zip(self.lattices, parts[len(parts) - len(self.lattices) :], strict=True))

        def column(one: Aggregate) -> Sequence[Any]:
            if one in self.ranks:
                return parts[ranks.index(self.ranks[one])]
            if one.kind == "distinct":
                return Column(parts[len(ranks)])
            if (lattice := self.lattices.get((one, None))) is None:
                return self._from_counts(one, {k[1]: v for k, v in sums.items() if k[0] == one})
            start, step = lattice.start * self.size, lattice.step
            return Column([start + step * power for power in sums[one, None]], lattice.denominator)

        return list(map(column, self.statistics)), list(rows.values())

    def _from_counts(self, one: Aggregate, counts: dict[Any, Sequence[int]]) -> list[Any]:
        ledger = self.env.ledger
        whole, part = ("add", "multiply") if one.kind == "sum" else ("multiply", "power")
        return [
            ledger.fold(
                whole,
                (
                    ledger.operate(part, v, Fraction(k))
                    for v, k in zip(counts, row, strict=True)
                    if k
                ),
            )
            for row in zip(*counts.values(), strict=True)
        ]


def _shared(columns: Iterable[Sequence[Any]]) -> Sequence[Any]:
    first, *others = [*map(list, columns)] or [[]]
    if any(other != first for other in others):
        raise Unlike("the statistics order or count different things")
    return first


def _terms(polynomial: Any) -> Iterable[tuple[tuple[int, ...], int]]:
    if type(polynomial) is int:
        return [((), polynomial)] if polynomial else []
    factors = map(int, polynomial.coeffs())
    if type(polynomial) is fmpz_poly:
        return [((power,), factor) for power, factor in enumerate(factors) if factor]
    return zip((tuple(map(int, powers)) for powers in polynomial.monoms()), factors, strict=True)
