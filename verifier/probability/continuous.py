"""Continuous covariates, known through their exact moments."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.cases import Conditions
from verifier.exact.columns import dot
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import Value, express, is_symbolic, read_value
from verifier.probability.points import require_parameters
from verifier.probability.polynomials import read_polynomial

MAX_MOMENT = 1_000
MAX_SYMBOLIC_MOMENT = 100


@dataclass(frozen=True, init=False, repr=False)
class Continuous(ABC):
    """A continuous law, of which polynomials in x have exact expectations."""

    arguments: tuple[sympy.Expr, sympy.Expr]
    conditions: Conditions

    def _set(self, first: Value, second: Value, spread: Value, complaint: str) -> None:
        is_valid = sympy.Gt(express(spread), 0) if is_symbolic(spread) else spread > 0
        if is_valid in (False, sympy.false):
            raise VerifierError(complaint)
        arguments = express(first), express(second)
        require_parameters(sympy.Tuple(*arguments).free_symbols)
        conditions = () if is_valid in (True, sympy.true) else (is_valid,)
        vars(self).update(arguments=arguments, conditions=conditions)

    @abstractmethod
    def _moments(self, first: Value, second: Value, count: int) -> list[Value]: ...

    def moments(self, count: int) -> list[Value]:
        """E[X^k] for each k below `count`."""
        is_rational = all(argument.is_Rational for argument in self.arguments)
        limit = MAX_MOMENT if is_rational else MAX_SYMBOLIC_MOMENT
        if count > limit + 1:
            raise LimitExceeded(
                f"the moment of order {count - 1:,} is past the limit of {limit:,}; "
                "use a lower degree"
            )
        first, second = map(read_value, self.arguments)
        return self._moments(first, second, count)[:count]

    def polynomial(self, function: Any) -> dict[int, Value]:
        """The coefficient of each power of x."""
        terms = read_polynomial(function)
        if terms is None:
            raise VerifierError(
                f"{shown(function)} is not a polynomial in x, as {self} needs; "
                "use a polynomial, or a finite distribution"
            )
        return terms

    def expect(self, function: Any) -> sympy.Expr:
        """The expectation of a polynomial in x."""
        terms = self.polynomial(function)
        moments = self.moments(max(terms, default=0) + 1)
        return express(dot(terms.values(), (moments[power] for power in terms)))

    def mean(self) -> sympy.Expr:
        return express(self.moments(2)[1])

    def variance(self) -> sympy.Expr:
        _, first, second = self.moments(3)
        return express(second - first**2)

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self.arguments}"

    def _repr_latex_(self) -> str:
        return rf"$\mathrm{{{type(self).__name__}}}{sympy.latex(self.arguments)}$"


class Uniform(Continuous):
    """Uniform on the interval from `low` to `high`."""

    def __init__(self, low: Any, high: Any) -> None:
        a, b = read_value(low), read_value(high)
        self._set(a, b, b - a, f"Uniform({shown(low)}, {shown(high)}) is empty; give low < high")

    def _moments(self, first: Value, second: Value, count: int) -> list[Value]:
        sums = [fmpq(1)]  # of a^i b^(k-i): the integral without its division by b - a
        for power in range(1, count):
            sums.append(sums[-1] * first + second**power)
        return [value / (power + 1) for power, value in enumerate(sums)]


class Normal(Continuous):
    """Normal, given by its mean and its variance."""

    def __init__(self, mean: Any = 0, variance: Any = 1) -> None:
        spread = read_value(variance)
        complaint = f"variance={shown(variance)} is not positive; give one above 0"
        self._set(read_value(mean), spread, spread, complaint)

    def _moments(self, first: Value, second: Value, count: int) -> list[Value]:
        moments = [fmpq(1), first]
        for power in range(2, count):
            moments.append(first * moments[-1] + (power - 1) * second * moments[-2])
        return moments
