"""Real numbers without sympy: a `Fraction`, or a formula that is evaluated on demand."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

from verifier.exact.errors import Undefined

Result = TypeVar("Result")


class Irrational:
    """A real number that is not known to be rational, kept as the formula that gives it.

    Make one with `verifier.exact.functions`, which checks domains, and compare with
    `verifier.exact.signs`: `==` is identity, and there is no `<`.
    """

    __slots__ = ("operands", "operation", "parameter")

    def __init__(self, operation: str, *operands: Real, parameter: Any = None) -> None:
        self.operation = operation
        self.operands = operands
        self.parameter = parameter

    def __repr__(self) -> str:
        parts = self.operands if self.parameter is None else (*self.operands, self.parameter)
        return f"{self.operation}({', '.join(map(str, parts))})"

    def __add__(self, other: Real | int) -> Real:
        if not isinstance(other, Irrational | Fraction | int):
            return NotImplemented
        return self if other == 0 else Irrational("add", self, as_real(other))

    def __mul__(self, other: Real | int) -> Real:
        if not isinstance(other, Irrational | Fraction | int):
            return NotImplemented
        if other == 0:
            return Fraction(0)
        return self if other == 1 else Irrational("multiply", self, as_real(other))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Real:
        return self * -1

    def __pos__(self) -> Real:
        return self

    def __sub__(self, other: Real | int) -> Real:
        return Fraction(0) if other is self else self + -other

    def __rsub__(self, other: Real | int) -> Real:
        return -self + other

    def __truediv__(self, other: Real | int) -> Real:
        if not isinstance(other, Irrational | Fraction | int):
            return NotImplemented
        return self * reciprocal(as_real(other))

    def __rtruediv__(self, other: Real | int) -> Real:
        return reciprocal(self) * other


Real: TypeAlias = Fraction | Irrational

PI = Irrational("pi")
E = Irrational("exp", Fraction(1))


def as_real(value: Real | int) -> Real:
    return Fraction(value) if isinstance(value, int) else value


def reciprocal(value: Real) -> Real:
    from verifier.exact.signs import sign  # which is built on this module

    if sign(value) == 0:
        raise Undefined("division by zero")
    return 1 / value if isinstance(value, Fraction) else Irrational("power", value, parameter=-1)


def fold(
    value: Real,
    rational: Callable[[Fraction], Result],
    operation: Callable[..., Result],
) -> Result:
    """Compute `operation(node, *results of its operands)` from the leaves up, once for each node.

    There is no recursion, because a long sum is a very deep formula.
    """
    if isinstance(value, Fraction):
        return rational(value)
    done: dict[Irrational, Result] = {}
    pending = [value]
    while pending:
        node = pending[-1]
        waiting = [o for o in node.operands if isinstance(o, Irrational) and o not in done]
        if waiting:
            pending += waiting
        elif pending.pop() not in done:
            results = (done[o] if isinstance(o, Irrational) else rational(o) for o in node.operands)
            done[node] = operation(node, *results)
    return done[value]
