"""Random finite models, and the means to bend one so that it meets a claim's hypotheses."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import sympy

from verifier.exact.conversion import from_sympy, to_sympy
from verifier.exact.errors import VerifierError
from verifier.exact.reading import read_fraction
from verifier.logic.finite_models import (
    FiniteModel,
    Indices,
    Means,
    Reals,
    SamplePoint,
    library_means,
)
from verifier.logic.kernel.terms import CONSTANT, GENERAL, OF_X, Term, family, subterms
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
    ) -> None:
        super().__init__(outcomes, sampled, means)
        self.choose = choose
        self.sizes: dict[str, int] = {}
        self._numbers, self._max_size = numbers, max_size
        self._meanings: dict[tuple[Any, ...], Reals] = {}

    def size(self, name: str) -> int:
        if name not in self.sizes:
            largest = self._max_size * (2 if name == self.sampled else 1)
            self.sizes[name] = self.choose(range(1, largest + 1))
        return self.sizes[name]

    def meaning(self, name: Term, subscripts: Indices) -> Reals:
        key = _key(name, subscripts)
        if key not in self._meanings:
            self._meanings[key] = self._draw(name)
        return self._meanings[key]

    def _draw(self, name: Term) -> Reals:
        options: Sequence[Any] = range(self.size(name.range)) if name.sort == "i" else self._numbers
        if name.level == CONSTANT:
            return [self.choose(options)]
        if name.sort == "i" and self.sampled:
            return self._by_sample(lambda _: self.choose(options))
        if name.level == GENERAL:
            return [self.choose(options) for _ in self.outcomes]
        if name.data[0] == COVARIATE:
            return [outcome.x for outcome in self.outcomes]
        table = {x: self.choose(options) for x in sorted({o.x for o in self.outcomes})}
        return [table[outcome.x] for outcome in self.outcomes]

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
        if name.op != "variable" or name.data[0] == COVARIATE or not self._fits(name, value):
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
