"""Arithmetic on an instance: on fractions while it stays rational, and then on Arb balls."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from verifier.exact.balls import calculate_ball, enclose
from verifier.exact.elementary import calculate
from verifier.exact.errors import LimitExceeded, Undecided, Undefined
from verifier.exact.real import Irrational
from verifier.meaning.environment import Ledger
from verifier.meaning.matrices import operate_on_lists

PRECISION = 192
_LONGEST = 600
_RATIONAL = frozenset(
    ("add", "multiply", "negate", "divide", "abs", "sign", "floor", "ceiling", "mod")
)
_OF_INTEGERS = frozenset(("factorial", "double_factorial", "binom", "multinomial", "gcd", "lcm"))
_SMALL = 60


def as_ball(value: Any) -> arb:
    kind = type(value)
    if kind is arb:
        return value
    if kind is Fraction:
        return (
            arb(value.numerator) if value.denominator == 1 else arb(fmpq(*value.as_integer_ratio()))
        )
    if kind is Irrational:
        return enclose(value, PRECISION)
    raise Undecided("a vector or a matrix stands where a number is needed")


def sign_on_instance(value: Any) -> int:
    if type(value) is Fraction:
        return (value.numerator > 0) - (value.numerator < 0)
    ball = as_ball(value)
    if ball > 0 or ball < 0 or ball.is_zero():
        return (ball > 0) - (ball < 0)
    raise Undefined("two values are too near to be told apart")


def entries_of(value: Any) -> list[Any]:
    return [entry for row in value for entry in row] if type(value) is tuple else [value]


class BallLedger(Ledger):
    def operate(self, function: str, *operands: Any) -> Any:
        budget = self.budget
        budget.work += 1
        if budget.work > budget.limit:
            raise LimitExceeded("it takes more work than one step is allowed")
        first, last = operands[0], operands[-1]
        if type(first) is Fraction and type(last) is Fraction:
            if function == "add":
                return _kept_short(first + last)
            if function == "multiply":
                return _kept_short(first * last)
            if (exact := _exactly(function, operands)) is not None:
                return exact
        elif type(first) is tuple or type(last) is tuple:
            return self._on_arrays(function, operands)
        if function == "add":
            return as_ball(first) + as_ball(last)
        if function == "multiply":
            return as_ball(first) * as_ball(last)
        if function == "negate":
            return -as_ball(first)
        if function in ("transpose", "trace", "det", "diag"):
            return first
        if function in ("inner", "hadamard"):
            return self.operate("multiply", first, last)
        if function == "norm":
            return self.operate("abs", first)
        return calculate_ball(function, *map(as_ball, operands))

    def _on_arrays(self, function: str, operands: tuple[Any, ...]) -> Any:
        if function == "add" and Fraction(0) in operands:
            return next(one for one in operands if type(one) is tuple)
        return operate_on_lists(self.operate, function, operands)

    def fold(self, function: str, values: Iterable[Any]) -> Any:
        """In `A x'y` the row does not meet the matrix, but the column after it."""
        total: Any = None
        pending: list[Any] = []
        for value in values:
            if type(value) is arb and type(total) is arb and function in ("add", "multiply"):
                self.budget.work += 1
                total = total + value if function == "add" else total * value
                continue
            if function == "multiply" and type(value) is tuple:
                while pending and type(value) is tuple and len(value) > 1:
                    value = self.operate(function, pending.pop(), value)
                if pending and type(value) is tuple and len(pending[-1][0]) == 1:
                    value = self.operate(function, pending.pop(), value)
                if type(value) is tuple:
                    pending.append(value)
                    continue
            total = value if total is None else self.operate(function, total, value)
        for value in pending:
            total = value if total is None else self.operate(function, total, value)
        return total


def _kept_short(value: Fraction) -> Any:
    is_long = value.denominator.bit_length() > _LONGEST or value.numerator.bit_length() > _LONGEST
    return as_ball(value) if is_long else value


def _exactly(function: str, operands: tuple[Any, ...]) -> Any:
    """The value if it is plainly a short fraction, and else None."""
    first, last = operands[0], operands[-1]
    if function == "negate":
        return -first
    if function == "power" and last.denominator == 1 and abs(last.numerator) <= _SMALL:
        if not first and last < 0:
            raise Undefined("division by zero")
        return _kept_short(first**last.numerator)
    is_counting = function in _OF_INTEGERS and all(
        one.denominator == 1 and abs(one) <= _SMALL for one in operands
    )
    if is_counting and function == "binom" and last < 0 <= first:
        return Fraction(0)
    return calculate(function, *operands) if is_counting or function in _RATIONAL else None
