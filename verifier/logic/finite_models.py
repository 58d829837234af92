"""Finite models, in which any term can be evaluated exactly.

A value is a list: of one number for a constant, of one for each outcome, or of one for each
pair of a sample and an outcome. Shorter lists repeat to meet longer ones.
"""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, cmp_to_key
from itertools import combinations_with_replacement, cycle, islice
from math import factorial, prod
from typing import Any, NamedTuple

from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from verifier.exact import functions
from verifier.exact.conversion import from_sympy, to_sympy
from verifier.exact.elementary import FUNCTIONS
from verifier.exact.errors import Undecided, Undefined
from verifier.exact.real import Real, reciprocal
from verifier.exact.signs import compare
from verifier.logic.kernel.terms import COMPARISONS, Term
from verifier.probability import Joint

Reals = list[Any]
Indices = tuple[int, ...]  # the values of the bound indices, the innermost first
Means = Callable[[Sequence[Hashable], Sequence[Real], Sequence[Fraction]], dict[Any, Real]]

_SIGNS = {">=": (0, 1), ">": (1,), "=": (0,), "<": (-1,), "<=": (-1, 0)}
_CALL_WORK, _IRRATIONAL_WORK, _IRRATIONAL_TIE_WORK = 2, 6, 5000  # where a fraction costs 1
_order = cmp_to_key(compare)
_POINTWISE: dict[str, Callable[..., Any]] = {
    "add": lambda *values: sum(values, Fraction(0)),
    "mul": lambda *values: prod(values, start=Fraction(1)),
    "reciprocal": reciprocal,
    **{name: FUNCTIONS[name].compute for name in ("abs", "sqrt", "exp", "log")},
    "indicator": Fraction,
    "finite": lambda value: value,
    "delta": lambda first, second: Fraction(first == second),
}
_OVER_A_FAMILY: dict[str, Callable[..., Any]] = {
    "sum": _POINTWISE["add"],
    "max": lambda *values: max(values, key=_order),
    "argmax": lambda *values: max(range(len(values)), key=lambda at: _order(values[at])),
    "forall": lambda *truths: all(truths),
}


def plain_means(
    groups: Sequence[Hashable], values: Sequence[Real], masses: Sequence[Fraction]
) -> dict[Any, Real]:
    """The mean in each group, by the definition."""
    totals: dict[Hashable, Real] = defaultdict(Fraction)
    weights: dict[Hashable, Fraction] = defaultdict(Fraction)
    for group, value, mass in zip(groups, values, masses, strict=True):
        totals[group] += mass * value
        weights[group] += mass
    return {group: total / weights[group] for group, total in totals.items()}


def library_means(
    groups: Sequence[Hashable], values: Sequence[Real], masses: Sequence[Fraction]
) -> dict[Any, Real]:
    """The mean in each group, as the library computes it."""
    law = Joint.from_weights(groups, map(to_sympy, values), masses)
    return {group: from_sympy(law.given(group).mean()) for group in set(groups)}


class SamplePoint(NamedTuple):
    x: Fraction
    mass: Fraction


class FiniteModel(ABC):
    """Outcomes of positive mass, and a meaning for each name. Subclasses supply the meanings."""

    def __init__(self, outcomes: Sequence[SamplePoint], sampled: str | None, means: Means) -> None:
        self.outcomes = outcomes
        self.sampled = sampled  # the range that counts the observations, if there is a sample
        self.work = 0  # numbers computed
        self._means = means
        self._known: dict[tuple[Term, Indices], Reals] = {}

    @abstractmethod
    def size(self, name: str) -> int:
        """Of a range of indices."""

    @abstractmethod
    def meaning(self, name: Term, subscripts: Indices) -> Reals:
        """Of a variable at some subscripts, or of a named index."""

    def forget(self, means: Means | None = None) -> None:
        """Compute everything anew from here on, perhaps by other means."""
        self._known.clear()
        self._means = means or self._means

    @cached_property
    def samples(self) -> dict[tuple[int, ...], Fraction]:
        """The probability of each sample, as a sorted tuple of outcomes."""
        n = self.size(self.sampled) if self.sampled else 0
        return {
            sample: factorial(n)
            * prod(
                (self.outcomes[at].mass ** k / factorial(k) for at, k in Counter(sample).items()),
                start=Fraction(1),
            )
            for sample in combinations_with_replacement(range(len(self.outcomes)), n)
        }

    def holds(self, fact: Term) -> bool:
        return all(self.value(fact))

    def failure(self, fact: Term) -> tuple[Term, Indices]:
        """A false fact with its "for every" taken off, and the indices at which it fails."""
        place: Indices = ()
        while fact.op == "forall":
            at = [all(truths) for truths in self.members(fact.args[0], place)].index(False)
            fact, place = fact.args[0].args[0], (at, *place)
        return fact, place

    def value(self, term: Term, place: Indices = ()) -> Reals:
        key = term, place if term.loose else ()
        if key not in self._known:
            self._known[key] = self._evaluate(term, place)
            is_plain = isinstance(self._known[key][0], Fraction | int)
            self.work += _CALL_WORK + len(self._known[key]) * (1 if is_plain else _IRRATIONAL_WORK)
        return self._known[key]

    def members(self, family: Term, place: Indices = ()) -> list[Reals]:
        return [self.value(family.args[0], (at, *place)) for at in range(self.size(family.range))]

    def masses(self, value: Reals) -> list[Fraction]:
        """The probability of each entry of a value that is at least as long as the outcomes."""
        if len(value) <= len(self.outcomes):
            return [outcome.mass for outcome in self.outcomes]
        return [
            chance * outcome.mass for chance in self.samples.values() for outcome in self.outcomes
        ]

    def spread(self, value: Reals) -> Reals:
        return value * len(self.outcomes) if len(value) == 1 else value

    def _evaluate(self, term: Term, place: Indices) -> Reals:
        op, args = term.op, term.args
        if op in _OVER_A_FAMILY:
            return _each(_OVER_A_FAMILY[op], self.members(args[0], place))
        if op == "pick":
            chosen = self.value(args[1], place)
            return _each(lambda at, *entries: entries[at], [chosen, *self.members(args[0], place)])
        if op in ("independent", "invertible", "solve"):
            return [self._linear_algebra(term, place)]
        if op == "⊥":
            return [self._are_independent(self._sources(term, place))]
        values = [self.value(arg, place) for arg in (args[:1] if op == "named" else args)]
        match op:
            case "number":
                return [term.data[0]]
            case "covariate":
                return [outcome.x for outcome in self.outcomes]
            case "size":
                return [Fraction(self.size(term.data[0]))]
            case "bound":
                return [place[term.data[1]]]
            case "variable" | "index":
                return self.meaning(term, tuple(at for (at,) in values))
            case "named":
                return values[0]
            case "power":
                return [functions.power(base, Fraction(term.data[0])) for base in values[0]]
            case "E" | "E|X":
                return self._expectation(self.spread(values[0]), given_x=op == "E|X")
            case "average":
                return self._sample_mean(self.spread(values[0]), term.data[0])
        if op in COMPARISONS:
            return _each(lambda left, right: self._sign(left, right) in _SIGNS[op], values)
        return _each(_POINTWISE[op], values)

    def _sign(self, left: Real, right: Real) -> int:
        if left is right:
            return 0
        sign = compare(left, right)
        self.work += 0 if sign or isinstance(left, Fraction | int) else _IRRATIONAL_TIE_WORK
        return sign

    def _expectation(self, value: Reals, *, given_x: bool) -> Reals:
        self.work += len(value)
        groups = [outcome.x if given_x else 0 for outcome in self.outcomes]
        means = self._means(list(islice(cycle(groups), len(value))), value, self.masses(value))
        return [means[group] for group in groups] if given_x else [means[0]]

    def _sources(self, independence: Term, place: Indices = ()) -> list[Reals]:
        if len(independence.args) == 1:
            return self.members(independence.args[0], place)
        return [self.value(arg, place) for arg in independence.args]

    def share_a_law(self, independence: Term) -> bool:
        """Whether the terms that are said to be independent are also identically distributed."""
        laws: list[dict[Any, Fraction]] = []
        for source in map(self.spread, self._sources(independence)):
            laws.append(defaultdict(Fraction))
            for value, mass in zip(source, self.masses(source), strict=True):
                laws[-1][value] += mass
        return all(law == laws[0] for law in laws)

    def _are_independent(self, sources: Sequence[Reals]) -> bool:
        if not all(isinstance(value, Fraction) for source in sources for value in source):
            raise Undecided("irrational values are not told apart")
        rows = list(_rows([self.spread(source) for source in sources]))
        self.work += 3 * len(rows) * len(sources)
        joint: dict[tuple[Any, ...], Fraction] = defaultdict(Fraction)
        marginal: dict[tuple[int, Any], Fraction] = defaultdict(Fraction)
        for row, mass in zip(rows, self.masses(rows), strict=True):
            joint[row] += mass
            for key in enumerate(row):
                marginal[key] += mass
        # These products add up to 1, so none is left for a row that does not occur.
        return all(
            mass == prod(marginal[key] for key in enumerate(row)) for row, mass in joint.items()
        )

    def _sample_mean(self, value: Reals, over: str) -> Reals:
        if over != self.sampled:
            raise Undecided("a model holds one sample")
        means = [sum(value[at] for at in sample) / Fraction(len(sample)) for sample in self.samples]
        return [mean for mean in means for _ in self.outcomes]

    def _linear_algebra(self, term: Term, place: Indices) -> Any:
        first, size = term.args[0], self.size(term.args[0].range)
        if term.op == "independent":
            return _matrix(list(_rows(self.members(first, place)))).rank() == size
        rows = (self.members(first.args[0], (at, *place)) for at in range(size))
        matrix = _matrix([[cell for (cell,) in row] for row in rows])
        if term.op == "invertible":
            return matrix.rank() == size
        if matrix.rank() < size:
            raise Undefined("the matrix is singular")
        solution = matrix.lu_solve(_matrix(self.members(term.args[1], place)))
        return from_sympy(solution.to_Matrix()[self.value(term.args[2], place)[0]])


def _rows(values: Sequence[Reals]) -> Iterator[tuple[Any, ...]]:
    return islice(zip(*map(cycle, values), strict=False), max(map(len, values), default=1))


def _each(operation: Callable[..., Any], values: Sequence[Reals]) -> Reals:
    return [operation(*row) for row in _rows(values)] if values else [operation()]


def _matrix(rows: Sequence[Sequence[Any]]) -> DomainMatrix:
    if not all(isinstance(cell, Fraction) for row in rows for cell in row):
        raise Undecided("a matrix has an irrational entry")
    return DomainMatrix.from_list([[cell.as_integer_ratio() for cell in row] for row in rows], QQ)
