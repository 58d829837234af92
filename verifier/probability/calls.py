"""Calling a user's function, so that its failures become refusals that name the point."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.errors import LimitExceeded, Undecided, Undefined, VerifierError
from verifier.exact.formulas import compile_formula
from verifier.exact.reading import shown
from verifier.exact.scalar import Value, as_expression, read_value
from verifier.probability.arguments import Argument, UsedAsKey, as_argument

_FAILURES = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def is_formula(function: Any) -> bool:
    """Whether this is a sympy expression or condition. Some of those are callable too."""
    return isinstance(function, sympy.Basic) and not isinstance(function, sympy.Lambda)


def call_at(
    function: Callable[..., Any], points: Iterable[Sequence[Any]], role: str
) -> list[Value]:
    """A user's function at each point, whose parts are values, labels or tuples of them."""

    def call(point: Sequence[Any]) -> Any:
        try:
            return function(*_convert(point, as_argument))
        except UsedAsKey:
            return _call_with_keys(function, point)

    return evaluate_at(call, points, role)


def evaluate_at(
    function: Callable[[Any], Any], points: Iterable[Sequence[Any]], role: str
) -> list[Value]:
    values: list[Value] = []
    point: Sequence[Any] = ()
    try:
        for point in points:
            result = function(point)
            values.append(result if type(result) is fmpq else _read_result(result))
    except (Undecided, LimitExceeded):
        raise
    except _FAILURES as error:
        where = shown(point[0] if len(point) == 1 else tuple(point))
        raise Undefined(
            f"{role} is undefined at {where} ({_explain(error)}); define it on the whole support"
        ) from error
    return values


def _convert(point: Sequence[Any], number: Callable[[Value], Any]) -> tuple[Any, ...]:
    return tuple(
        [
            part
            if type(part) is str
            else _convert(part, number)
            if type(part) is tuple
            else number(part)
            for part in point
        ]
    )


def _call_with_keys(function: Callable[..., Any], point: Sequence[Any]) -> Value:
    """A dict's keys may be `Fraction`s or sympy numbers, which hash differently, so try both."""
    results = []
    for number in (as_expression, _as_fraction):
        with suppress(KeyError):
            results.append(_read_result(function(*_convert(point, number))))
    if not results:
        raise KeyError(point)
    if results[0] != results[-1]:
        raise VerifierError("it looks a fraction up in a set or dict, which depends on its type")
    return results[0]


def _as_fraction(value: Value) -> Any:
    return Fraction(int(value.p), int(value.q)) if type(value) is fmpq else as_expression(value)


def _read_result(result: Any) -> Value:
    """A number as it is, and a truth value as 0 or 1."""
    if isinstance(result, Argument):
        return result.value
    if isinstance(result, sympy.Basic) and not result.is_Number:
        result = compile_formula(result, {})(())
    return fmpq(int(result)) if type(result).__name__ in ("bool", "bool_") else read_value(result)


def _explain(error: Exception) -> str:
    if isinstance(error, VerifierError):
        return str(error).partition(";")[0]
    if isinstance(error, ZeroDivisionError):
        return "division by zero"
    return "it has no entry there" if isinstance(error, KeyError) else str(error)
