"""Continuous covariates, known through their exact moments."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.cases import Conditions
from verifier.exact.columns import dot
from verifier.exact.conversion import from_sympy, to_sympy
from verifier.exact.errors import LimitExceeded, Undecided, VerifierError
from verifier.exact.functions import normal_cdf, normal_quantile, sqrt
from verifier.exact.reading import shown
from verifier.exact.real import Real
from verifier.exact.scalar import (
    Value,
    express,
    is_symbolic,
    read_number,
    read_value,
    without_floats,
)
from verifier.exact.signs import compare
from verifier.probability.losses import read_level
from verifier.probability.points import is_reserved, require_parameters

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

    @abstractmethod
    def _cdf(self, first: Real, second: Real, point: Real) -> Real: ...

    @abstractmethod
    def _quantile(self, first: Real, second: Real, level: Real) -> Real: ...

    def cdf(self, point: Any) -> sympy.Expr:
        """P(X ≤ point)."""
        return to_sympy(self._cdf(*self._with_arguments(read_number(point, "point"))))

    def quantile(self, level: Any) -> sympy.Expr:
        """The one number at which the cdf reaches the level."""
        return to_sympy(self._quantile(*self._with_arguments(read_level(level))))

    def _with_arguments(self, value: Value) -> Iterator[Real]:
        if not all(argument.is_number for argument in self.arguments):
            raise Undecided(f"{self} has parameters; give them values")
        return map(from_sympy, (*self.arguments, express(value)))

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

    def _cdf(self, first: Real, second: Real, point: Real) -> Real:
        if compare(point, first) > 0 > compare(point, second):
            return (point - first) / (second - first)
        return Fraction(compare(point, first) > 0)

    def _quantile(self, first: Real, second: Real, level: Real) -> Real:
        return first + level * (second - first)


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

    def _cdf(self, first: Real, second: Real, point: Real) -> Real:
        return normal_cdf((point - first) / sqrt(second))

    def _quantile(self, first: Real, second: Real, level: Real) -> Real:
        return first + sqrt(second) * normal_quantile(level)


def read_polynomial(function: Any) -> dict[int, Value] | None:
    """The non-zero coefficient of each power of x, or None for any other kind of function."""
    if isinstance(function, sympy.Lambda) or not isinstance(function, sympy.Expr):
        is_number = isinstance(function, str) or hasattr(function, "__float__")
        return _nonzero({0: function}) if is_number and not callable(function) else None
    covariates = [symbol for symbol in function.free_symbols if is_reserved(symbol.name)]
    if not covariates:
        return _nonzero({0: function})
    if len(covariates) > 1 or covariates[0].name != "x":
        return None
    base, exponent = function.as_base_exp()
    if base.is_Symbol and exponent.is_Integer and exponent > 0:  # the usual case, without a Poly
        return _nonzero({int(exponent): 1})
    if not function.is_polynomial(covariates[0]):
        return None
    terms = sympy.Poly(without_floats(function), covariates[0]).terms()
    return _nonzero({power: coefficient for (power,), coefficient in terms})


def _nonzero(terms: dict[int, Any]) -> dict[int, Value]:
    values = {power: read_value(coefficient) for power, coefficient in terms.items()}
    return {power: value for power, value in values.items() if value != 0}
