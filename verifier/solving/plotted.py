"""Exact values as the floats of a plot, and the places at which a curve is computed."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from verifier.exact.errors import VerifierError
from verifier.exact.formulas import compile_formula
from verifier.exact.scalar import decimal, express, read_value
from verifier.meaning.symbolic import for_library, from_library
from verifier.probability import shape
from verifier.probability.integrable import Integrable

STEPS = 200
_TAIL = 0.001
# A tail that would be this many times as long as the middle half is cut there.
_LONGEST_TAIL = 6
_HALVINGS = 30


def as_float(number: Any) -> float:
    value = read_value(for_library(number))
    _require_numbers(express(value))
    if math.isinf(result := float(decimal(value, 17))):
        raise VerifierError(f"{decimal(value)} is too large to plot; use a larger unit")
    return result


def _require_numbers(formula: sympy.Basic) -> None:
    if names := sorted(map(str, formula.free_symbols - {shape.POINT})):
        raise VerifierError(f"a plot needs numbers; give a value to {', '.join(names)}")


def grid(low: Any, high: Any, margin: Fraction = Fraction(0)) -> list[Fraction]:
    start, stop = Fraction(as_float(low)), Fraction(as_float(high))
    room = (stop - start or 8) * margin
    return [start - room + (stop - start + 2 * room) * k / STEPS for k in range(STEPS + 1)]


def curve_of(formula: sympy.Expr) -> Callable[[Fraction], float]:
    """Of the formula of an arc."""
    _require_numbers(formula)
    function = compile_formula(formula.xreplace({shape.POINT: sympy.Symbol("x")}), {"x": 0})
    return lambda place: as_float(function([read_value(place)]))


def visible_range(law: Integrable) -> tuple[Fraction, Fraction]:
    """All of a bounded law, and of another all but its far tails."""
    _require_numbers(sympy.Tuple(*law.parameters))
    if law.lattice.step:
        levels = (Fraction(1, 2000), Fraction(1, 4), Fraction(3, 4), Fraction(1999, 2000))
        low, first, third, high = (from_library(law.quantile(level).low) for level in levels)
        room = _LONGEST_TAIL * (third - first + 1)
        return max(low, first - room), min(high, third + room)
    arcs = shape.arcs(law)
    curves = [
        (as_float(a.high) if a.high.is_finite else math.inf, curve_of(a.formula)) for a in arcs
    ]

    def cdf(place: float) -> float:
        return next(curve for end, curve in curves if place <= end)(Fraction(place))

    inner = [end for end, _ in curves[:-1]] or [0.0]
    start = (inner[0] + inner[-1]) / 2 + 2**-20
    left, quarter, three, right = (_reaching(cdf, p, start) for p in (_TAIL, 0.25, 0.75, 1 - _TAIL))
    reach = _LONGEST_TAIL * (three - quarter)
    left = inner[0] if arcs[0].formula == 0 else left
    right = inner[-1] if arcs[-1].formula == 1 else right
    return Fraction(max(left, quarter - reach)), Fraction(min(right, three + reach))


def _reaching(cdf: Callable[[float], float], level: float, start: float) -> float:
    stride = 2**-20 if cdf(start) < level else -(2**-20)
    while (cdf(start + stride) < level) == (stride > 0):
        start, stride = start + stride, 4 * stride
    low, high = sorted((start, start + stride))
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if cdf(middle) < level else (low, middle)
    return high
