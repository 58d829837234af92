"""Random finite models, and the means to bend one so that it meets a claim's hypotheses."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

import sympy

from verifier.exact.conversion import from_sympy, to_sympy
from verifier.exact.elementary import FUNCTIONS
from verifier.exact.errors import VerifierError
from verifier.exact.reading import read_fraction
from verifier.exact.real import Real
from verifier.logic.finite_models import (
    FiniteModel,
    Indices,
    Means,
    Reals,
    SamplePoint,
    library_means,
    plain_means,
)
from verifier.logic.kernel.terms import CONSTANT, GENERAL, OF_X, Term, equal, family, subterms
from verifier.logic.language import COVARIATE, Family, X
from verifier.probability import Distribution, Joint

PLAIN_NUMBERS = [Fraction(n) for n in (0, 1, 2, -1, 3, "1/2", -2, 4, "1/4", "-1/2", 7, "3/4", -5)]


class Instance(FiniteModel):
    """A model whose sizes and variables are drawn when first asked for, unless `assign`ed."""

    def __init__(
        self,
        outcomes: Sequence[SamplePoint],
        choose: Callable[[Sequence[Any]], Any],
        *,
        sampled: str | None = None,
        numbers: Sequence[Fraction] = PLAIN_NUMBERS,
        max_size: int = 3,
        means: Means = library_means,
        covariate: str = COVARIATE,
        events: Collection[str] = (),
    ) -> None:
        super().__init__(outcomes, sampled, means)
        self.choose = choose
        self.sizes: dict[str, int] = {}
        self._numbers, self._max_size = numbers, max_size
        self._covariate, self._events = covariate, events
        # For a variable that must be independent of others: what it may depend on, by outcome.
        self.coordinates: Callable[[Term, Indices], Sequence[Hashable] | None] = lambda *_: None
        self._meanings: dict[tuple[Any, ...], Reals] = {}

    def size(self, name: str) -> int:
        if name not in self.sizes:
            largest = self._max_size * (2 if name == self.sampled else 1)
            self.sizes[name] = self.choose(range(1, largest + 1))
        return self.sizes[name]

    def meaning(self, name: Term, subscripts: Indices) -> Reals:
        key = _key(name, subscripts)
        if key not in self._meanings:
            self._meanings[key] = self._draw(name, subscripts)
        return self._meanings[key]

    def _draw(self, name: Term, subscripts: Indices) -> Reals:
        options: Sequence[Any] = range(self.size(name.range)) if name.sort == "i" else self._numbers
        if name.op == "variable" and name.data[0] in self._events:
            options = PLAIN_NUMBERS[:2]
        if name.level == CONSTANT:
            return [self.choose(options)]
        if name.sort == "i" and self.sampled:
            return self._by_sample(lambda _: self.choose(options))
        keys: Sequence[Any] = [outcome.x for outcome in self.outcomes]
        if self._is_covariate(name):
            return list(keys)
        if name.level == GENERAL:
            keys = self.coordinates(name, subscripts) or range(len(keys))
        table = {key: self.choose(options) for key in sorted(set(keys))}
        return [table[key] for key in keys]

    def _is_covariate(self, name: Term) -> bool:
        return name.op == "variable" and name.data[:2] == (self._covariate, OF_X)

    def mend(self, fact: Term) -> None:
        """Change one variable of a failing comparison: solve for it, copy it or draw it again."""
        comparison, place = self.failure(fact)
        if comparison.op == "=" and comparison.args[0].op == "sqrt":  # as an SD is stated
            comparison = equal(comparison.args[0].args[0], comparison.args[1] ** 2)
            if all(self.value(comparison, place)):
                comparison, place = self.failure(fact)
        names = {t.data: t for t in subterms(comparison) if t.op == "variable"}
        keys = [
            key
            for key in self._meanings
            if key[1] in names and not self._is_covariate(names[key[1]])
        ]
        if not keys:
            return
        name = names[(key := self.choose(keys))[1]]
        is_free = name.level == GENERAL and not self.coordinates(name, key[-1])
        is_solved = comparison.op == "=" and name.data[0] not in self._events
        twins = [other for other in keys if other[1] == key[1] and other != key]
        if twins and name.level == GENERAL and self.choose((False, True)):
            self._meanings[key] = self._with_the_law_of(name, self.choose(twins), key)
        elif is_solved and name.level and not comparison.level and self.choose((False, True)):
            self._move(comparison, place, self._meanings[key], key)
        elif is_solved and (is_free or not name.level):
            self._solve(comparison, place, self._meanings[key], key)
        else:
            self._meanings[key] = self._draw(name, key[-1])
        self.forget()

    def _with_the_law_of(self, name: Term, twin: tuple[Any, ...], key: tuple[Any, ...]) -> Reals:
        """Another member's values, moved to this one's coordinate if they are independent."""
        source, target = (self.coordinates(name, one[-1]) for one in (twin, key))
        if not (source and target):
            return self._meanings[twin]
        table = dict(zip(source, self.spread(self._meanings[twin]), strict=True))
        return [table[place] for place in target]

    def _solve(self, equation: Term, place: Indices, values: Reals, key: tuple[Any, ...]) -> None:
        """As if the equation were linear in one of the values. It is checked afterwards."""
        failing = self.value(equation, place).index(False)
        at = failing % len(values) if equation.level else self.choose(range(len(values)))

        def gap(value: Real) -> Any:
            self._meanings[key] = [*values[:at], value, *values[at + 1 :]]
            self.forget()
            left, right = (self.value(side, place) for side in equation.args)
            return left[failing % len(left)] - right[failing % len(right)]

        first, second, mirrored = (gap(Fraction(value)) for value in (1, 2, -1))
        self._meanings[key] = values
        if isinstance(first, Fraction) and isinstance(second, Fraction) and first != second:
            if mirrored != first or len(values) > 1:
                gap(1 + first / (first - second))
            elif (square := 1 + 3 * first / (first - second)) >= 0:  # as for the σ of σ²
                gap(FUNCTIONS["sqrt"].compute(square))

    def _move(self, equation: Term, place: Indices, values: Reals, key: tuple[Any, ...]) -> None:
        """Shift a variable to meet a mean, or stretch it about its mean to meet a variance."""
        centre = plain_means([0] * len(values), values, self.masses(values))[0]

        def gap(shift: Any, stretch: Any) -> Any:
            self._meanings[key] = [centre + shift + stretch * (one - centre) for one in values]
            self.forget()
            (left,), (right,) = (self.value(side, place) for side in equation.args)
            return left - right

        if len(values) < len(self.outcomes):
            return
        shifted, flat, now = gap(1, 1), gap(0, 0), gap(0, 1)
        if not all(isinstance(one, Fraction) for one in (shifted, flat, now)):
            return
        if shifted != now:
            gap(now / (now - shifted), 1)
        elif flat != now and (square := flat / (flat - now)) >= 0:
            stretch = FUNCTIONS["sqrt"].compute(square)
            gap(0, stretch if isinstance(stretch, Fraction) else 1)

    def _by_sample(self, rule: Callable[[tuple[int, ...]], int]) -> Reals:
        return [chosen for chosen in map(rule, self.samples) for _ in self.outcomes]

    def values(self, term: Term) -> list[Any]:
        """A term at each outcome, in sympy's numbers."""
        return [to_sympy(number) for number in self.spread(self.value(term))]

    def table(self, variables: Family) -> list[list[Any]]:
        """Each member of a family at each outcome."""
        return [list(map(to_sympy, self.spread(v))) for v in self.members(variables.members)]

    def law(self, term: Term) -> Distribution:
        return Distribution.from_weights(self.values(term), self.masses([]))

    def joint_law(self, term: Term) -> Joint:
        """The law of X and the term."""
        return Joint.from_weights(self.values(X), self.values(term), self.masses([]))

    def toss_coins(self, count: int) -> list[list[int]]:
        """Start again on the outcomes of fair coins, and give each coin as ±1 by outcome."""
        tosses = list(product((1, -1), repeat=count))
        self.outcomes = [SamplePoint(Fraction(0), Fraction(1, len(tosses))) for _ in tosses]
        self.coordinates = lambda *_: None
        self._meanings.clear()
        self.forget()
        vars(self).pop("samples", None)
        return [list(coin) for coin in zip(*tosses, strict=True)]

    def assign(self, name: Term | Family, value: Any) -> None:
        """Give a variable a meaning: a number, a term, a mapping from x, or a list by outcome.

        A family with one subscript takes a list of those, which sets the size of its range, or a
        term in one index. A random index takes a function from a sample, as a tuple of outcomes,
        to a position from 0.
        """
        if isinstance(name, Family):
            if isinstance(value, Term):
                (subscript,) = value.free
                value = self.members(family(subscript, value))
            if not value or self.sizes.setdefault(name.members.range, len(value)) != len(value):
                raise VerifierError(f"{name.members.range} cannot be {len(value)} in this model")
            for position, member in enumerate(value):
                self._store(name.members.args[0], (position,), member)
        elif name.op == "index" and name.level == GENERAL:
            chosen = self._by_sample(value)
            if not set(chosen) <= set(range(self.size(name.range))):
                raise VerifierError(f"{name.data[1]} is given a position outside its range")
            self._meanings[_key(name, ())] = chosen
        else:
            self._store(name, (), value)
        self.forget()

    def _store(self, name: Term, subscripts: Indices, given: Any) -> None:
        if isinstance(given, Term):
            value = self.value(given)
        elif isinstance(given, Mapping):
            value = [_exact(given[to_sympy(outcome.x)]) for outcome in self.outcomes]
        else:
            value = list(map(_exact, given if isinstance(given, list) else [given]))
        if name.op != "variable" or self._is_covariate(name) or not self._fits(name, value):
            raise VerifierError(f"{name.data[0]} cannot take this value; see how it is declared")
        self._meanings[_key(name, subscripts)] = value

    def _fits(self, name: Term, value: Reals) -> bool:
        if len(value) == 1:
            return True
        if name.level == CONSTANT or len(value) != len(self.outcomes):
            return False
        xs = [outcome.x for outcome in self.outcomes]
        return name.level != OF_X or len(set(zip(xs, value, strict=True))) == len(set(xs))


def _key(name: Term, subscripts: Indices) -> tuple[Any, ...]:
    return name.op, name.data, tuple(arg.range for arg in name.args), subscripts


def _exact(number: Any) -> Any:
    return from_sympy(number) if isinstance(number, sympy.Expr) else read_fraction(number)


def sampled_range(terms: Sequence[Term]) -> str | None:
    return next((t.data[0] for term in terms for t in subterms(term) if t.op == "average"), None)
