"""Quotients of polynomials with rational coefficients, for integrals and identities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verifier.exact.errors import LimitExceeded, Undecided, Undefined
from verifier.exact.functions import integer
from verifier.exact.limits import MAX_BITS, MAX_DEGREE, MAX_POLYNOMIAL_TERMS

_VARIABLES = 12


@dataclass(frozen=True, eq=False)
class Rational:
    """A numerator and a denominator, both flint polynomials, not always in lowest terms."""

    top: Any
    bottom: Any


def variable(index: int) -> Rational:
    if index >= _VARIABLES:
        raise LimitExceeded(f"a polynomial here is past the limit of {_VARIABLES} letters")
    return Rational(_ring().gen(index), _ring().constant(1))


def are_identical(left: Any, right: Any) -> bool:
    return operate_on_rationals("add", (left, operate_on_rationals("negate", (right,)))) == 0


def operate_on_rationals(function: str, operands: Sequence[Any]) -> Rational | Fraction:
    match function, [_lifted(operand) for operand in operands]:
        case "add", [a, b] if a.bottom == b.bottom:
            return _lowered(a.top + b.top, a.bottom)
        case "add", [a, b]:
            top = _times(a.top, b.bottom) + _times(b.top, a.bottom)
            return _lowered(top, _times(a.bottom, b.bottom))
        case "multiply", [a, b]:
            return _lowered(_times(a.top, b.top), _times(a.bottom, b.bottom))
        case "divide", [a, b]:
            return _lowered(_times(a.top, b.bottom), _times(a.bottom, b.top))
        case "negate", [a]:
            return _lowered(-a.top, a.bottom)
        case "power", [a, _]:
            exponent = integer(operands[1], "the power of a letter")
            top = bottom = _ring().constant(1)
            for _ in range(min(abs(exponent), MAX_DEGREE + 1)):
                top, bottom = _times(top, a.top), _times(bottom, a.bottom)
            return _lowered(top, bottom) if exponent >= 0 else _lowered(bottom, top)
    raise _not_polynomial()


def integrate(body: Any, index: int, low: Any, high: Any) -> Rational | Fraction:
    """The integral over the variable of that index, of a polynomial between polynomials."""
    body, *ends = (_lifted(value) for value in (body, low, high))
    if not all(part.bottom.is_constant() for part in (body, *ends)):
        raise _not_polynomial()
    primitive = (body.top / body.bottom).integral(index)
    values = []
    for end in ends:
        # Horner's rule, so that every product passes the size check.
        total, point = _ring().constant(0), end.top / end.bottom
        coefficients, rest = [], primitive
        while not rest.is_zero():
            rest, coefficient = divmod(rest, _ring().gen(index))
            coefficients.append(coefficient)
        for coefficient in reversed(coefficients):
            total = _times(total, point) + coefficient
        values.append(total)
    return _lowered(values[1] - values[0], _ring().constant(1))


def _ring() -> Any:
    from flint import fmpq_mpoly_ctx  # most documents need no polynomial

    return fmpq_mpoly_ctx.get(("v", _VARIABLES), "lex")


def _lifted(value: Any) -> Rational:
    if isinstance(value, Rational):
        return value
    if not isinstance(value, Fraction):
        raise _not_polynomial()
    return Rational(_ring().constant(value.numerator), _ring().constant(value.denominator))


def _lowered(top: Any, bottom: Any) -> Rational | Fraction:
    if bottom.is_zero():
        raise Undefined("division by zero")
    if top.is_zero():
        return Fraction(0)
    if not bottom.is_constant():
        return Rational(top, bottom)
    top = top / bottom
    if top.is_constant():
        constant = top.leading_coefficient()
        return Fraction(int(constant.p), int(constant.q))
    return Rational(top, _ring().constant(1))


def _times(left: Any, right: Any) -> Any:
    if max(len(left), len(right)) > MAX_POLYNOMIAL_TERMS:
        raise LimitExceeded(f"a polynomial here is past the limit of {MAX_POLYNOMIAL_TERMS} terms")
    if left.total_degree() + right.total_degree() > MAX_DEGREE:
        raise LimitExceeded(f"a polynomial here is past the limit of degree {MAX_DEGREE}")
    bits = (max((c.height_bits() for c in p.coeffs()), default=0) for p in (left, right))
    if sum(bits) * math.sqrt(len(left) * len(right)) > MAX_BITS:
        raise LimitExceeded("the coefficients of a polynomial here are past the size limit")
    return left * right


def _not_polynomial() -> Undecided:
    return Undecided("it is not a polynomial with rational coefficients")
