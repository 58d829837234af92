"""Calling a user's function on exact numbers, so that its failures are refusals naming the point.

sympy's numbers would not do: `Rational(1, 2) == 0.5` is false, `0.1 * Rational(1, 3)` is a float,
and `==` on irrational numbers compares how they are written.
"""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.conversion import safe_for_sympy
from verifier.exact.errors import LimitExceeded, Undecided, Undefined, VerifierError
from verifier.exact.formulas import apply_function, compile_formula, floor_quotient
from verifier.exact.reading import shown
from verifier.exact.scalar import (
    Scalar,
    Value,
    as_expression,
    case_signs,
    is_integer,
    is_symbolic,
    raised,
    read_value,
    sign_of,
)


class _UsedAsKey(Exception):
    """A fraction was hashed, and its hash depends on the type that it is compared with."""


# While it is set, a fraction has the hash of what this function makes of it.
_key_type: ContextVar[Callable[[Fraction], Hashable] | None] = ContextVar("_key_type", default=None)


def _operand(other: Any) -> Value:
    return other.value if isinstance(other, Argument) else read_value(other)


def _arithmetic(operation: Callable[[Value, Value], Value]) -> tuple[Any, Any]:
    return (
        lambda self, other: _as_argument(operation(self.value, _operand(other))),
        lambda self, other: _as_argument(operation(_operand(other), self.value)),
    )


def _comparison(operation: Callable[[int, int], bool], relation: type) -> Any:
    def compare(self: Argument, other: Any) -> Any:
        if not isinstance(other, Argument | numbers.Number | sympy.Expr):
            return NotImplemented
        if isinstance(other, float | sympy.Number) and abs(other) == math.inf:
            return operation(0, 1 if other > 0 else -1)
        difference = self.value - _operand(other)
        try:
            return operation(sign_of(difference), 0)
        except Undecided:
            if not is_symbolic(difference):
                raise
            return relation(as_expression(difference), 0)

    return compare


def _power(base: Value, exponent: Value) -> Value:
    if is_integer(exponent):
        return raised(base, int(exponent))
    return apply_function(sympy.Pow, (base, exponent))


class Argument:
    """An exact number with certified comparisons. A float beside it means its printed decimal.

    sympy's functions accept it, and it has the attributes of the sympy number that it stands for.
    """

    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.value = value

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)
    __floordiv__, __rfloordiv__ = _arithmetic(floor_quotient)
    __mod__, __rmod__ = _arithmetic(lambda a, b: a - b * floor_quotient(a, b))
    __pow__, __rpow__ = _arithmetic(_power)
    __eq__ = _comparison(operator.eq, sympy.Eq)
    __ne__ = _comparison(operator.ne, sympy.Ne)
    __lt__ = _comparison(operator.lt, sympy.Lt)
    __le__ = _comparison(operator.le, sympy.Le)
    __gt__ = _comparison(operator.gt, sympy.Gt)
    __ge__ = _comparison(operator.ge, sympy.Ge)

    def __pos__(self) -> Argument:
        return self

    def __neg__(self) -> Argument:
        return _as_argument(-self.value)

    def __abs__(self) -> Argument:
        return _as_argument(abs(self.value))

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __floor__(self) -> int:
        return int(as_expression(apply_function(sympy.floor, (self.value,))))

    def __ceil__(self) -> int:
        return -(-self).__floor__()

    def __int__(self) -> int:
        return self.__floor__() if self >= 0 else self.__ceil__()

    __trunc__ = __int__

    def __divmod__(self, other: Any) -> tuple[Argument, Argument]:
        return self // other, self % other

    def __float__(self) -> float:
        raise Undecided(
            f"the function turns {self} into a float, which rounds; leave out float(), and use "
            "sympy's sqrt, exp and log in place of math's"
        )

    def __index__(self) -> int:
        return operator.index(self._sympy_())

    def __round__(self, places: int | None = None) -> Any:
        return round(self._sympy_(), places)

    def __hash__(self) -> int:
        if is_symbolic(self.value) and case_signs.get() is not None:
            # No look-up would find it. These words make sympy go on without its cache.
            raise TypeError("unhashable type: a formula; compare it with == instead")
        if isinstance(self.value, Scalar):
            return hash(self.value.expression)
        if self.value.q == 1:
            return hash(int(self.value))
        if (as_key := _key_type.get()) is None:
            raise _UsedAsKey
        return hash(as_key(Fraction(int(self.value.p), int(self.value.q))))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        attribute = getattr(self._sympy_(), name)
        if attribute is None:  # sympy's "unknown", which an `if` would take for "no"
            raise Undecided(f"it is not known whether {self} {name}; compare with == or < instead")
        return attribute

    def __repr__(self) -> str:
        return str(self._sympy_())

    def _sympy_(self) -> sympy.Expr:
        return safe_for_sympy(as_expression(self.value))

    def as_value(self) -> Value:
        return self.value


@numbers.Rational.register
class _RationalArgument(Argument):
    """One that `Fraction` accepts."""

    __slots__ = ()


def _as_argument(value: Value) -> Argument:
    return _RationalArgument(value) if type(value) is fmpq else Argument(value)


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
            return function(*map(_as_part, point))
        except _UsedAsKey:
            return _call_with_keys(lambda: read(function(*map(_as_part, point))))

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


def _as_part(part: Any) -> Any:
    if type(part) is tuple:
        return tuple(map(_as_part, part))
    return part if type(part) is str else _as_argument(part)


def _call_with_keys(call: Callable[[], Any]) -> Any:
    """A set's or a dict's keys may be of three types that hash differently, so each is tried."""

    def attempt(as_key: Callable[[Fraction], Hashable]) -> Any:
        token = _key_type.set(as_key)
        try:
            return call()
        except _FAILURES as error:
            return error
        finally:
            _key_type.reset(token)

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
