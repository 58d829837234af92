"""A function given to the library, as a polynomial in the covariate."""

from typing import Any

import sympy

from verifier.exact.scalar import Value, read_value, without_floats
from verifier.probability.points import is_reserved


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
