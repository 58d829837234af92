"""Expectations, probabilities and quantiles where a variable is uniform or normal."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from verifier.exact.cells import split_line
from verifier.exact.columns import total
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.functions import normal_cdf, normal_quantile, sqrt
from verifier.exact.real import Real
from verifier.exact.scalar import read_value
from verifier.exact.signs import compare
from verifier.notation.modelling.spaces import Space
from verifier.notation.modelling.values import from_library, symbols_in
from verifier.probability import Uniform
from verifier.probability.continuous import Continuous


class NotKnownExactly(Undecided):
    def __init__(self) -> None:
        super().__init__(
            "of continuous variables, only moments of polynomials, and the probabilities and "
            "quantiles of one variable, are known exactly; ask for one such as E[X^2] or "
            "P(X <= 1), or declare a finite law"
        )


def integrated(cell: Any, space: Space) -> Any:
    """The expectation of a polynomial in the continuous variables."""
    for symbol, law in reversed(list(space.continuous.items())):
        if symbol in symbols_in(cell):
            if not cell.is_polynomial(symbol):
                raise NotKnownExactly
            coefficients = sympy.Poly(cell, symbol).all_coeffs()[::-1]
            terms = zip(coefficients, law.moments(len(coefficients)), strict=True)
            cell = from_library(total([read_value(c) * moment for c, moment in terms]))
    return cell


def probability_that(holds: Callable[[], bool], symbol: sympy.Symbol, law: Continuous) -> Real:
    """The mass of the intervals on which a condition on the symbol holds."""
    mass: Real = Fraction(0)
    for cell, is_inside in split_line(symbol, holds):
        if is_inside and not cell.is_point:
            mass += Fraction(1) if cell.high is None else _cdf(law, from_library(cell.high))
            mass -= Fraction(0) if cell.low is None else _cdf(law, from_library(cell.low))
    return mass


def quantile_of(law: Continuous, level: Any) -> Real:
    first, second = _arguments(law)
    if symbols_in(level) or compare(level, 0) < 0 or compare(level, 1) > 0:
        raise VerifierError(f"level={level} is not a number in [0, 1]; give one such as 0.75")
    if isinstance(law, Uniform):
        return first + level * (second - first)
    return first + sqrt(second) * normal_quantile(level)


def _cdf(law: Continuous, point: Real) -> Real:
    first, second = _arguments(law)
    if not isinstance(law, Uniform):
        return normal_cdf((point - first) / sqrt(second))
    if compare(point, first) > 0 > compare(point, second):
        return (point - first) / (second - first)
    return Fraction(compare(point, first) > 0)


def _arguments(law: Continuous) -> tuple[Real, Real]:
    arguments = from_library(law.arguments)
    if symbols_in(arguments):
        raise Undecided(f"{law} has parameters; give them values")
    return arguments
