"""sympy's proposals: made within a budget of work, and confirmed on balls."""

import random
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any, TypeVar

import sympy
from flint import arb, ctx, fmpq

from verifier.exact.balls import enclose
from verifier.exact.closed.premises import Premises
from verifier.exact.conversion import from_sympy, function_of
from verifier.exact.elementary import FUNCTIONS
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.estimates import integral_of
from verifier.exact.formulas import holds
from verifier.exact.normal_form import reduce_fraction

Proposal = TypeVar("Proposal")
Point = Mapping[sympy.Symbol, sympy.Expr]

# Calls of Python functions that sympy may make for one proposal: about half a second.
MAX_CALLS = 600_000
PRECISION = 256
_SAMPLES = 8
_ENTIRE = (sympy.exp, sympy.sin, sympy.cos, sympy.erf)


class _Spent(BaseException):
    """Not an `Exception`, which sympy would catch and go on."""


def within_budget(propose: Callable[[], Proposal]) -> Proposal | None:
    """What sympy proposes, or None if it fails or works too long."""
    calls, importing = 0, 0

    def count(frame: Any, event: str, _: Any) -> None:
        nonlocal calls, importing
        if frame.f_code.co_name == "_find_and_load":  # an import is never cut short
            importing += (event == "call") - (event == "return")
        elif event == "call" and not importing:
            calls += 1
            # An exception in a generator that is being closed would be lost.
            if calls > MAX_CALLS and not frame.f_code.co_flags & 0x20:
                raise _Spent

    previous = sys.getprofile()
    sys.setprofile(count)
    try:
        return propose()
    except (_Spent, Exception):
        return None
    finally:
        sys.setprofile(previous)


def ball_at(formula: sympy.Expr, values: Mapping[sympy.Symbol, arb]) -> arb:
    """Its value at the ambient precision. The ball is not finite where it has none."""
    if formula.is_Symbol:
        return values[formula]
    if formula.is_Rational:
        return arb(fmpq(formula.p, formula.q))
    if formula.is_number:
        return enclose(from_sympy(formula), ctx.prec)
    operands = [ball_at(part, values) for part in formula.args]
    if formula.is_Pow:
        return FUNCTIONS["power"].ball(*operands)
    if (function := function_of(formula)) is None:
        raise Undecided(f"{formula} cannot be computed")
    is_chain = formula.is_Add or formula.is_Mul
    return reduce(function.ball, operands) if is_chain else function.ball(*operands)


def sample_points(known: Premises, *formulas: sympy.Basic) -> Iterator[Point]:
    """Values of the parameters that meet the conditions: the same on every run."""
    symbols = set().union(*(formula.free_symbols for formula in formulas))
    if not symbols:
        yield {}
        return
    for condition in known.conditions * len(known.conditions):
        symbols |= condition.free_symbols if condition.free_symbols & symbols else set()
    relevant = [one for one in known.conditions if one.free_symbols & symbols]
    draw, found = random.Random(0), 0
    for _ in range(400):
        point = {symbol: _drawn(symbol, draw) for symbol in sympy.ordered(symbols)}
        try:
            is_valid = all(holds(sympy.sympify(one.xreplace(point))) for one in relevant)
        except (VerifierError, TypeError):
            continue
        if is_valid:
            yield point
            if (found := found + 1) == _SAMPLES:
                return
    raise Undecided("no values of the parameters were found at which to confirm the result")


def _drawn(symbol: sympy.Symbol, draw: random.Random) -> sympy.Expr:
    bottom = 1 if symbol.is_integer else draw.choice((1, 7, 11, 41))
    sign = 1 if symbol.is_nonnegative else draw.choice((1, 1, -1))
    return sympy.Rational(sign * draw.randint(1, 9 if bottom == 1 else 40), bottom)


def is_identically_zero(formula: sympy.Expr) -> bool:
    """True only if it is shown to be."""
    if reduce_fraction(formula) == 0:
        return True
    as_exponentials = formula.rewrite([sympy.sin, sympy.cos, sympy.tan, sympy.cot], sympy.exp)
    return within_budget(lambda: sympy.numer(sympy.together(as_exponentials)).expand()) == 0


def proposed_integral(
    formula: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, known: Premises
) -> sympy.Expr:
    """By a primitive that differentiates to the formula.

    A primitive may still jump inside the range. So it is made of functions that never do, or else
    there are no parameters and quadrature gives the same value.
    """
    from sympy.integrals.manualintegrate import manualintegrate

    from verifier.exact.closed.limiting import one_sided_limit

    refusal = Undecided(f"no closed form was found for the integral of {formula}")
    has_parameters = bool(sympy.Tuple(formula, low, high).free_symbols - {x})
    plain = sympy.Dummy("x")
    primitive = within_budget(lambda: manualintegrate(formula.xreplace({x: plain}), plain))
    if primitive is None or primitive.has(sympy.Integral, sympy.Piecewise, sympy.I, sympy.RootSum):
        raise refusal
    primitive = primitive.xreplace({plain: x}).replace(sympy.sec, lambda a: 1 / sympy.cos(a))
    if not is_identically_zero(primitive.diff(x) - formula):
        raise refusal
    if has_parameters and not _is_entire(primitive, x, known):
        raise refusal
    primitive = primitive.replace(
        lambda part: isinstance(part, sympy.log) and part.has(x),
        lambda part: sympy.log(abs(part.args[0])),
    )
    side = 1 if known.in_order(low, high) else -1
    try:
        value = one_sided_limit(primitive, x, high, -side, known)
        value -= one_sided_limit(primitive, x, low, side, known)
        if value.is_finite is False or value is sympy.nan:
            raise refusal
        if not has_parameters and not _matches_quadrature(
            value, formula, x, (low, high)[::side], side
        ):
            raise refusal
    except VerifierError:
        raise refusal from None
    return value


def _is_entire(formula: sympy.Expr, x: sympy.Symbol, known: Premises) -> bool:
    if formula.is_Pow and not (formula.exp.is_Integer and formula.exp > 0):
        return not formula.has(x) and bool(known.sign(formula.base))
    is_allowed = formula.is_Atom or isinstance(formula, (sympy.Add, sympy.Mul, sympy.Pow, *_ENTIRE))
    return is_allowed and all(_is_entire(part, x, known) for part in formula.args)


def _matches_quadrature(
    value: sympy.Expr, formula: sympy.Expr, x: sympy.Symbol, ends: tuple[sympy.Expr, ...], sign: int
) -> bool:
    with ctx.workprec(PRECISION):
        low, high = (None if end.is_infinite else ball_at(end, {}) for end in ends)
        estimate = integral_of(lambda place: (ball_at(formula, {x: place}), ()), low, high)
        return bool(estimate.overlaps(sign * ball_at(value, {})))
