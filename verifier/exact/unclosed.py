"""Integrals, series and quantiles with no closed form, as exact numbers with certified digits.

Arb encloses the part over a finite range. What lies beyond it is bounded by the closed form of a
greater function.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import prod
from typing import Any

import sympy
from flint import acb, arb, ctx
from sympy import Expr, S, Symbol, oo

from verifier.exact.balls import enclose
from verifier.exact.closed import Divergent, closed_integral, closed_sum
from verifier.exact.conversion import Enclosed, from_sympy, rational_to_sympy
from verifier.exact.errors import LimitExceeded, Undecided
from verifier.exact.named_values import beta_cdf, gamma_cdf, t_cdf

MOST_BITS = 1_100
_MOST_DOUBLINGS = 200
_MOST_TERMS = 5_000
_MOST_CALLS = 40_000
_GUARD_BITS = 20
_AT_MOST_ONE = (sympy.erf, sympy.sin, sympy.cos, gamma_cdf, beta_cdf, t_cdf)
_ENTIRE = {sympy.exp: acb.exp, sympy.erf: acb.erf, sympy.sin: acb.sin, sympy.cos: acb.cos}

Analytic = Callable[[acb, bool], acb]


def named_integral(formula: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
    """Of a formula with no other letter, which is bounded on every finite stretch."""
    function = _analytic(formula, x)
    tails = {
        side: _tail(closed_integral, formula.xreplace({x: side * x}), x)
        for side, end in ((-1, low), (1, high))
        if end == side * oo
    }
    farthest = max([1, *(abs(int(end)) + 1 for end in (low, high) if end not in (oo, -oo))])

    def ball() -> arb:
        ends, rest = [], arb(0)
        for side, end in ((-1, low), (1, high)):
            if side in tails:
                cut, bound = _far_enough(tails[side], farthest)
                end, rest = S(side * cut), rest + arb(0, bound)
            ends.append(_ball(end))
        return acb.integral(function, *ends, eval_limit=_MOST_CALLS).real + rest

    return _named("integral", ball, formula, x, low, high)


def named_series(formula: Expr, k: Symbol, low: Expr) -> Expr:
    """From a whole number on."""
    tail = _tail(closed_sum, formula, k)

    def ball() -> arb:
        cut, bound = _far_enough(tail, abs(int(low)) + 1)
        if cut - low > _MOST_TERMS:
            raise Undecided(f"the series needs more than {_MOST_TERMS:,} terms")
        return sum((_ball(formula.xreplace({k: S(j)})) for j in range(low, cut)), arb(0, bound))

    return _named("sum", ball, formula, k, low, oo)


def named_root(rising: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
    """Of a formula that rises through 0 once between two ends, which may be infinite."""

    def side(point: Fraction) -> int:
        place = _ball(rational_to_sympy(point))
        if low != -oo and place <= _ball(low):
            return -1
        if high != oo and place >= _ball(high):
            return 1
        height = _ball(rising.xreplace({x: rational_to_sympy(point)}))
        return 1 if height > 0 else -1 if height < 0 else 0

    def ball() -> arb:
        # Thirds are seldom the root itself, at which no sign could be told.
        steps = (Fraction(2**count, 3) for count in range(_MOST_DOUBLINGS))
        far = next((one for one in steps if side(-one) < 0 < side(one * 2)), None)
        if far is None:
            raise Undecided("no bracket around the root was found")
        below, above = -far, far * 2
        for _ in range(ctx.prec + int(far).bit_length()):
            if not (found := side(middle := below + (above - below) * Fraction(7, 15))):
                break
            below, above = (middle, above) if found < 0 else (below, middle)
        return _ball(rational_to_sympy(below)).union(_ball(rational_to_sympy(above)))

    return _named("root", ball, rising, x, low, high)


def _named(kind: str, ball: Callable[[], arb], formula: Expr, x: Symbol, *ends: Expr) -> Expr:
    @cache
    def at(bits: int) -> arb:
        if bits > MOST_BITS:
            raise Undecided(f"a value with no closed form is known to {MOST_BITS:,} bits at most")
        try:
            with ctx.workprec(bits + _GUARD_BITS):
                return ball()
        except LimitExceeded as error:
            raise Undecided(str(error)) from None

    if not at(64).rad() < 1e-12 * (1 + abs(at(64).mid())):
        raise Undecided("its digits could not be certified")
    name = x.name.lower()
    letter = Symbol(name if name.isalpha() and len(name) == 1 and name not in "de" else "x")
    return Enclosed(kind, (formula.xreplace({x: letter}), letter, *ends), at)


def _ball(number: Expr) -> arb:
    return enclose(from_sympy(number), ctx.prec)


def _far_enough(tail: Callable[[int], Expr], cut: int) -> tuple[int, arb]:
    """A cut beyond which the rest is too small to matter, and a bound on that rest."""
    for _ in range(_MOST_DOUBLINGS):
        # A tail is often a difference of numbers that are nearly equal.
        if (bound := abs(enclose(from_sympy(tail(cut)), 3 * ctx.prec)).upper()) < arb(2) ** (
            _GUARD_BITS // 2 - ctx.prec
        ):
            return cut, bound
        cut += cut // 2 + 1
    raise Undecided("its tail falls too slowly")


def _tail(total: Callable[..., Expr], formula: Expr, x: Symbol) -> Callable[[int], Expr]:
    start = sympy.Dummy(integer=True, positive=True)
    try:
        bound = total(_greater(formula, x), x, start, oo, [start > 0])
    except Divergent:
        raise Undecided("its tail could not be bounded") from None
    return lambda cut: bound.xreplace({start: S(cut)})


def _greater(formula: Expr, x: Symbol) -> Expr:
    """A formula that is at least the absolute value of this one, wherever x >= 1."""
    if not formula.has(x):
        return formula if _ball(formula) > 0 else S(int(abs(_ball(formula)).upper().ceil().fmpz()))
    if formula.is_Add or formula.is_Mul:
        return formula.func(*(_greater(part, x) for part in formula.args))
    if isinstance(formula, _AT_MOST_ONE):
        return S.One
    if isinstance(formula, sympy.log) and _is_positive(formula.args[0] - 1, x):
        return _greater(formula.args[0], x)
    base, power = formula.as_base_exp()
    if power.is_Rational and power > 0 and power != 1:
        return _greater(base, x) ** sympy.ceiling(power) + int(power.q > 1)
    if power.is_Rational and power < 0 and _is_positive(base, x):
        if base.is_Add:  # it exceeds each of its terms
            return _greater(min(base.args, key=sympy.count_ops) ** power, x)
        if base == sympy.factorial(x) and power <= -1:
            return 1 / base
    if _is_positive(formula, x):
        return formula
    raise Undecided("its tail could not be bounded")


def _is_positive(formula: Expr, x: Symbol) -> bool:
    """By its form, for x >= 1."""
    if not formula.has(x):
        return bool(_ball(formula) > 0)
    if formula.is_Add or formula.is_Mul:
        return all(_is_positive(part, x) for part in formula.args)
    if formula.is_Pow or isinstance(formula, sympy.factorial):
        return _is_positive(formula.args[0], x)
    return formula == x or isinstance(formula, sympy.exp)


def _analytic(formula: Expr, x: Symbol) -> Analytic:
    """When Arb asks whether it is analytic on a ball, a ball that meets a branch cut gives NaN."""
    if formula == x:
        return lambda z, _: z
    if not formula.has(x):
        constant = cache(lambda _: acb(_ball(formula)))
        return lambda *_: constant(ctx.prec)
    parts = [_analytic(part, x) for part in formula.args]
    rule: Callable[..., Any]
    if formula.is_Add or formula.is_Mul:
        rule = lambda _, *values: (sum if formula.is_Add else prod)(values)  # noqa: E731
    elif formula.is_Pow and formula.exp.is_Integer:
        rule = lambda _, base, __: base ** int(formula.exp)  # noqa: E731
    elif formula.is_Pow and formula.exp.is_Rational and formula.exp.q == 2:
        rule = lambda asks, base, _: base.sqrt(analytic=asks) ** int(formula.exp.p)  # noqa: E731
    elif formula.is_Pow:
        rule = lambda asks, base, power: base.pow(power, analytic=asks)  # noqa: E731
    elif isinstance(formula, sympy.log):
        rule = lambda asks, value: value.log(analytic=asks)  # noqa: E731
    elif formula.func in _ENTIRE:
        rule = lambda _, value: _ENTIRE[formula.func](value)  # noqa: E731
    else:
        raise Undecided(f"{formula.func.__name__} is not integrated on balls")
    return lambda z, asks: rule(asks, *(part(z, asks) for part in parts))
