"""Expectations, probabilities and quantiles where a variable is uniform or normal."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from verifier.exact.cells import split_line
from verifier.exact.columns import total
from verifier.exact.errors import Undecided
from verifier.exact.real import Real
from verifier.exact.scalar import read_value
from verifier.notation.modelling.spaces import Space
from verifier.notation.modelling.values import from_library, symbols_in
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
            mass += Fraction(1) if cell.high is None else from_library(law.cdf(cell.high))
            mass -= Fraction(0) if cell.low is None else from_library(law.cdf(cell.low))
    return mass
