"""Calling a user's function, so that its failures become refusals that name the point."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.errors import LimitExceeded, Undecided, Undefined, VerifierError
from verifier.exact.formulas import compile_formula
from verifier.exact.reading import shown
from verifier.exact.scalar import Value, read_value
from verifier.probability.arguments import Argument, UsedAsKey, as_argument, key_type

_FAILURES = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
# Of the 15 digits that sympy prints, a result that was not rounded leaves the last ones 0.
_MOST_FLOAT_DIGITS = 11
_KEY_TYPES = (Fraction, sympy.Rational, float)

Reader = Callable[[Any], Any]


def _read_result(result: Any) -> Value:
    """A number as it is, and a truth value as 0 or 1."""
    if type(result) is fmpq:
        return result
    if isinstance(result, Argument):
        return result.value
    if isinstance(result, sympy.Basic) and not result.is_Rational:
        _require_unrounded(result)
        result = compile_formula(result, {})(())
    return fmpq(int(result)) if type(result) is bool else read_value(result)


def _require_unrounded(result: sympy.Basic) -> None:
    """sympy multiplies its own numbers by a float in floating point: 0.1 * Abs(1/3) is rounded."""
    for number in result.atoms(sympy.Float):
        if len(Decimal(str(number)).normalize().as_tuple().digits) > _MOST_FLOAT_DIGITS:
            raise Undecided(
                f"the function gave the rounded number {number}; beside sympy's functions "
                "write Rational(1, 10) in place of 0.1"
            )


def is_formula(function: Any) -> bool:
    """Whether this is a sympy expression or condition. Some of those are callable too."""
    return isinstance(function, sympy.Basic) and not isinstance(function, sympy.Lambda)


def call_at(
    function: Callable[..., Any],
    points: Iterable[Sequence[Any]],
    role: str,
    read: Reader = _read_result,
) -> list[Any]:
    """A user's function at each point, whose parts are values, labels or tuples of them."""

    def call(point: Sequence[Any]) -> Any:
        try:
            return function(*_as_arguments(point))
        except UsedAsKey:
            return _call_with_keys(lambda: read(function(*_as_arguments(point))))

    return evaluate_at(call, points, role, read)


def evaluate_at(
    function: Callable[[Any], Any],
    points: Iterable[Sequence[Any]],
    role: str,
    read: Reader = _read_result,
) -> list[Any]:
    values = []
    point: Sequence[Any] = ()
    try:
        for point in points:
            values.append(read(function(point)))
    except (Undecided, LimitExceeded):
        raise
    except _FAILURES as error:
        raise _refusal(error, point[0] if len(point) == 1 else tuple(point), role) from error
    return values


def read_constant(given: Any, role: str) -> Value:
    """A number in the place of a function."""
    if given is False:
        raise VerifierError(f"{role} is False, as `==` on a symbol always is; write Eq(x, 1) or 0")
    return read_value(given)


def _refusal(error: Exception, point: Any, role: str) -> VerifierError:
    if "truth value of Relational" in str(error):
        return Undecided(
            f"{role} branches on a parameter at {shown(point)}; give the parameter a value, "
            "or write the branch with sympy's Piecewise or Max"
        )
    return Undefined(
        f"{role} is undefined at {shown(point)} ({_explain(error)}); define it on the whole support"
    )


def _as_arguments(point: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(map(_as_part, point))


def _as_part(part: Any) -> Any:
    if type(part) is tuple:
        return _as_arguments(part)
    return part if type(part) is str else as_argument(part)


def _call_with_keys(call: Callable[[], Any]) -> Any:
    """A set's or a dict's keys may be of three types that hash differently, so each is tried."""

    def attempt(as_key: Callable[[Fraction], Hashable]) -> Any:
        token = key_type.set(as_key)
        try:
            return call()
        except _FAILURES as error:
            return error
        finally:
            key_type.reset(token)

    absent = attempt(lambda _: None)
    results = (r for r in map(attempt, _KEY_TYPES) if not isinstance(r, Exception))
    found = [r for r in results if isinstance(absent, Exception) or r != absent]
    if any(result != found[0] for result in found):
        raise VerifierError("it looks a fraction up among keys of several types")
    if not found and isinstance(absent, Exception):
        raise absent
    return found[0] if found else absent


def _explain(error: Exception) -> str:
    if isinstance(error, VerifierError):
        return str(error).partition(";")[0]
    if isinstance(error, ZeroDivisionError):
        return "division by zero"
    return "it has no entry there" if isinstance(error, KeyError) else str(error)
