"""The numbers that a user's function receives.

sympy's own would not do: `Rational(1, 2) == 0.5` is false, `0.1 * Rational(1, 3)` is a float, and
`==` on irrational numbers compares how they are written.
"""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.conversion import safe_for_sympy
from verifier.exact.errors import Undecided
from verifier.exact.formulas import apply_function, floor_quotient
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


class UsedAsKey(Exception):
    """A fraction was hashed, and its hash depends on the type that it is compared with."""


# While it is set, a fraction has the hash of what this function makes of it.
key_type: ContextVar[Callable[[Fraction], Hashable] | None] = ContextVar("key_type", default=None)


def _operand(other: Any) -> Value:
    return other.value if isinstance(other, Argument) else read_value(other)


def _arithmetic(operation: Callable[[Value, Value], Value]) -> tuple[Any, Any]:
    return (
        lambda self, other: as_argument(operation(self.value, _operand(other))),
        lambda self, other: as_argument(operation(_operand(other), self.value)),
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
        return as_argument(-self.value)

    def __abs__(self) -> Argument:
        return as_argument(abs(self.value))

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
        if (as_key := key_type.get()) is None:
            raise UsedAsKey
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


def as_argument(value: Value) -> Argument:
    return _RationalArgument(value) if type(value) is fmpq else Argument(value)
