"""Arithmetic on whole columns of a table in integers, which is ten times faster than by cell."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import repeat
from math import lcm
from operator import add, mul, neg
from typing import Any

from verifier.notation.modelling.values import Vector
from verifier.tables.numbers import Numbers

# Longer numbers are left to the evaluator, which bounds their size.
_MOST_BITS = 2_000
_OPERATIONS: dict[str, Any] = {"abs": abs, "negate": neg, "add": add, "max": max, "min": min}


def operate_on_columns(function: str, operands: Sequence[Any]) -> Vector | None:
    """None if the operation or an operand is not of a kind that is done here."""
    if not are_columns(operands):
        return None
    match function, operands:
        case "abs" | "negate", (column,):
            numerators, denominator = _parts(column)
            return _column(map(_OPERATIONS[function], numerators), denominator)
        case "add" | "max" | "min", (_, _):
            first, second, denominator = _aligned(operands)
            return _column(map(_OPERATIONS[function], first, second), denominator)
        case "divide", (column, Fraction() as divisor) if divisor:
            return operate_on_columns("multiply", (column, 1 / divisor))
        case "multiply", (left, right) if _bits(left) + _bits(right) < _MOST_BITS:
            (first, below_first), (second, below_second) = _parts(left), _parts(right)
            return _column(map(mul, first, second), below_first * below_second)
        case "power", (base, Fraction(numerator=count, denominator=1)):
            if 0 <= count * _bits(base) < _MOST_BITS:
                numerators, denominator = _parts(base)
                return _column(map(pow, numerators, repeat(count)), denominator**count)
    return None


def compare_columns(order: Callable[[Any, Any], bool], left: Any, right: Any) -> Vector:
    return Vector(list(map(order, *_aligned([left, right])[:2])))


def are_columns(operands: Sequence[Any]) -> bool:
    """Whether each is a table's column or a short fraction, and one is a column."""
    return any(isinstance(operand, Vector) for operand in operands) and all(
        isinstance(operand.cells, Numbers)
        if isinstance(operand, Vector)
        else isinstance(operand, Fraction) and _bits(operand) < _MOST_BITS
        for operand in operands
    )


def _column(numerators: Iterable[int], denominator: int) -> Vector:
    return Vector(Numbers(list(numerators), denominator))


def _parts(operand: Any) -> tuple[Iterable[int], int]:
    if isinstance(operand, Fraction):
        return repeat(operand.numerator), operand.denominator
    return operand.cells.numerators, operand.cells.denominator


def _aligned(operands: Sequence[Any]) -> list[Any]:
    """The numerators of each over a common denominator, and then that denominator."""
    parts = list(map(_parts, operands))
    common = lcm(*(denominator for _, denominator in parts))
    scaled = (
        numerators if denominator == common else map(mul, numerators, repeat(common // denominator))
        for numerators, denominator in parts
    )
    return [*scaled, common]


def _bits(operand: Any) -> int:
    if isinstance(operand, Fraction):
        return max(abs(operand.numerator), operand.denominator).bit_length()
    numerators, denominator = operand.cells.numerators, operand.cells.denominator
    return max(max(numerators), -min(numerators), denominator).bit_length()
