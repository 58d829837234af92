"""Cutting the line of one parameter into cells on which a computation runs the same way.

The computation is run at a point of a cell while every comparison that it makes is recorded. If
one of them changes sign inside the cell, the cell is cut there and each part is run again.
"""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from fractions import Fraction
from functools import lru_cache
from itertools import count, groupby, pairwise
from typing import Any, NamedTuple

import sympy

from verifier.exact.conversion import from_sympy, rational_to_sympy, safe_for_sympy
from verifier.exact.effort import bulk, exert, metered
from verifier.exact.errors import Undecided
from verifier.exact.formulas import compile_formula
from verifier.exact.functions import floor
from verifier.exact.real import Real
from verifier.exact.scalar import Value, as_expression, case_signs, express, read_value, sign_of
from verifier.exact.signs import compare

# The parameter whose signs `case_signs` is giving.
case_parameter: ContextVar[sympy.Symbol | None] = ContextVar("case_parameter", default=None)
# Its value, if the case is one point.
case_value: ContextVar[sympy.Expr | None] = ContextVar("case_value", default=None)

# Each run of one split counts for this much more than the last, since it has more to go through.
_EFFORT_OF_A_RUN = 6
_EFFORT_OF_A_SIGN = 15


class Cell(NamedTuple):
    """A point if `is_point`, else the open interval from `low` to `high`. None is infinite."""

    low: Any
    high: Any
    is_point: bool = False

    def surrounds(self, value: Value) -> bool:
        return (self.low is None or self.low < value) and (self.high is None or value < self.high)

    def as_set(self, left_open: bool = True, right_open: bool = True) -> sympy.Set:
        if self.is_point:
            return sympy.FiniteSet(safe_for_sympy(express(self.low)))
        low = -sympy.oo if self.low is None else safe_for_sympy(express(self.low))
        high = sympy.oo if self.high is None else safe_for_sympy(express(self.high))
        return sympy.Interval(low, high, left_open, right_open)


class _Pole(Exception):
    """A formula that is being compared divides by zero at this value of the parameter."""


def split_line(parameter: sympy.Symbol, compute: Callable[[], Any]) -> list[tuple[Cell, Any]]:
    """Cells that cover the real line from left to right, each with what `compute` gives on it.

    That is None at a point where it compares a formula that has no value.
    """
    runs = count(1)

    def explore(cell: Cell) -> Iterator[tuple[Cell, Any]]:
        exert(_EFFORT_OF_A_RUN * next(runs))
        point = cell.low if cell.is_point else _inner_point(cell)
        result, compared = _run_at(parameter, as_expression(point), compute, cell.is_point)
        roots = (root for polynomial in compared for root in real_roots(polynomial))
        cuts = (
            [] if cell.is_point else [r for r, _ in groupby(sorted(filter(cell.surrounds, roots)))]
        )
        if not cuts and isinstance(result, Undecided):
            raise result
        if not cuts:
            yield cell, result
            return
        for index, (low, high) in enumerate(pairwise([cell.low, *cuts, cell.high])):
            if index:
                yield from explore(Cell(low, low, is_point=True))
            yield from explore(Cell(low, high))

    with metered():
        return list(explore(Cell(None, None)))


@lru_cache(maxsize=1024)
def real_roots(polynomial: sympy.Poly) -> list[Value]:
    if polynomial.degree() < 1:
        return []
    if polynomial.degree() == 1:
        slope, intercept = map(read_value, polynomial.all_coeffs())
        return [-intercept / slope] if slope != 0 else []
    if not all(coefficient.is_Rational for coefficient in polynomial.coeffs()):
        raise Undecided(
            f"the roots of {polynomial.as_expr()} cannot be certified; use rational numbers"
        )
    return [read_value(root) for root in polynomial.sqf_part().real_roots()]


def _run_at(
    parameter: sympy.Symbol, point: sympy.Expr, compute: Callable[[], Any], is_alone: bool
) -> tuple[Any, set[sympy.Poly]]:
    compared: set[sympy.Poly] = set()

    def sign_at_point(expression: sympy.Expr) -> int:
        size = bulk(expression)
        exert(_EFFORT_OF_A_SIGN + size * (1 if point.is_Rational else 4))
        exert(10 * size, once_for=expression)
        if expression.has(sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise, sympy.sign):
            resolved = as_expression(compile_formula(expression, {})(()))
            if resolved != expression:
                return sign_of(resolved)
        is_own = is_alone and expression.free_symbols == {parameter}
        if is_own and not expression.is_rational_function(parameter):
            if (there := expression.xreplace({parameter: point})).has(
                sympy.nan, sympy.zoo, sympy.I
            ):
                raise Undecided(f"{expression} has no real value at {point}")
            return sign_of(there)
        top, bottom = _as_polynomials(expression, parameter)
        compared.update((top, bottom))
        if (side := _polynomial_sign(bottom, point)) == 0:
            raise _Pole
        return side * _polynomial_sign(top, point)

    tokens = case_signs.set(sign_at_point), case_parameter.set(parameter)
    value_token = case_value.set(point if is_alone else None)
    try:
        return compute(), compared
    except _Pole:
        return None, compared
    except Undecided as refusal:  # the point may be a special one, at which the cell is to be cut
        return refusal, compared
    finally:
        case_signs.reset(tokens[0])
        case_parameter.reset(tokens[1])
        case_value.reset(value_token)


@lru_cache(maxsize=1024)
def _as_polynomials(expression: sympy.Expr, parameter: sympy.Symbol) -> list[sympy.Poly]:
    if expression.free_symbols != {parameter} or not expression.is_rational_function(parameter):
        raise Undecided(
            f"the answer depends on the sign of {expression}, which is not a quotient of "
            f"polynomials in {parameter} alone; give the parameters values"
        )
    return [sympy.Poly(part, parameter) for part in expression.as_numer_denom()]


def _polynomial_sign(polynomial: sympy.Poly, point: sympy.Expr) -> int:
    if not point.is_Rational and read_value(point) in real_roots(polynomial):
        return 0
    # Horner's rule, outside sympy, which would expand powers of an algebraic point.
    place = from_sympy(point)
    value: Real = Fraction(0)
    for coefficient in polynomial.all_coeffs():
        value = value * place + from_sympy(coefficient)
    return compare(value, 0)


def _inner_point(cell: Cell) -> sympy.Rational:
    low, high = (None if end is None else from_sympy(as_expression(end)) for end in cell[:2])
    if low is None:
        return rational_to_sympy(Fraction(0) if high is None else floor(high) - 1)
    steps = ((floor(low * 2**bits) + 1) / 2**bits for bits in count(0, 4))
    return rational_to_sympy(next(s for s in steps if high is None or compare(s, high) < 0))
