"""Arb balls that certainly contain a real number.

A comparison of balls is false when it is undecided, so none is ever negated.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from flint import arb, arb_poly, ctx, fmpq, fmpz_poly

from verifier.exact.effort import exert
from verifier.exact.elementary import FUNCTIONS, function_named
from verifier.exact.errors import Undecided, Undefined
from verifier.exact.limits import MAX_PRECISION
from verifier.exact.real import Irrational, Real, fold

# Up to this precision all the roots of a polynomial are isolated together.
_ISOLATING_PRECISION = 1024
_BITS_PER_EFFORT = 128
_EFFORT_OF_A_LONG_PRODUCT = 30
_VIOLATED: dict[str, Callable[[arb], bool]] = {
    "positive": lambda ball: ball <= 0,
    "nonnegative": lambda ball: ball < 0,
    "nonzero": arb.is_zero,
    "whole": lambda ball: not ball.contains_integer(),
}


def calculate_ball(name: str, *operands: arb) -> arb:
    """A function of the table at balls, at the precision in force.

    Raises `Undefined` outside its domain, and `Undecided` where the balls are too wide to tell.
    Factorials and binomial coefficients go through the gamma function, so need no whole numbers.
    """
    function = function_named(name)
    function.check_count(len(operands))
    result = function.ball(*operands)
    if result.is_finite():
        return result
    # The gamma function is defined more widely than its formulas, and refuses its own poles.
    if name not in ("gamma", "digamma", "factorial", "binom"):
        for ball, requirement in function.domain(arb, *operands):
            if _VIOLATED[requirement](ball):
                raise Undefined(f"{name} is not defined for these values")
    raise Undecided(f"{ctx.prec} bits of precision do not settle this value of {name}")


def in_balls(name: str, *operands: arb | Real) -> arb:
    """`calculate_ball`, which also takes the constants of a formula."""
    return calculate_ball(
        name, *(o if isinstance(o, arb) else enclose(o, ctx.prec) for o in operands)
    )


def enclose(value: Real, precision: int) -> arb:
    """A ball around the value. It is wide, or not finite, where the precision is too low."""
    with ctx.workprec(precision):
        return fold(value, lambda q: arb(fmpq(q.numerator, q.denominator)), _apply)


def enclose_until(value: Real, is_enough: Callable[[arb], bool], limit: int = MAX_PRECISION) -> arb:
    """The first ball, at rising precision, that is narrow enough."""
    precision = 64
    while not is_enough(ball := enclose(value, precision)):
        if precision >= limit:
            raise Undecided(f"{limit:,} bits of precision do not settle this value")
        precision = min(4 * precision, limit)
    return ball


def midpoint(ball: arb) -> Fraction:
    mantissa, exponent = ball.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def _apply(node: Irrational, *operands: arb) -> arb:
    if ctx.prec > MAX_PRECISION:  # only the pursuit of an algebraic equality goes this far
        exert(ctx.prec // MAX_PRECISION * _EFFORT_OF_A_LONG_PRODUCT)
    match node.operation:
        case "pi":
            return arb.pi()
        case "power":
            return operands[0] ** node.parameter
        case "root":
            return operands[0].root(node.parameter)
        case "enclosed":
            return node.parameter.ball(ctx.prec)
        case "polynomial_root":
            coefficients, index = node.parameter
            exert(len(coefficients) * ctx.prec // _BITS_PER_EFFORT)
            return _root_ball(coefficients, index, ctx.prec)
    return FUNCTIONS[node.operation].ball(*operands)


@lru_cache(maxsize=512)
def _root_ball(coefficients: tuple[int, ...], index: int, precision: int) -> arb:
    """A step of Newton's method on a ball keeps the real root in it, and doubles its digits."""
    if precision <= _ISOLATING_PRECISION:
        return _root_balls(coefficients, precision)[index]
    rough = _root_ball(coefficients, index, precision // 2)
    with ctx.workprec(precision):
        polynomial = arb_poly(list(coefficients))
        ball = rough.mid() - polynomial(rough.mid()) / polynomial.derivative()(rough)
    if ball.is_finite() and ball.rel_accuracy_bits() >= precision // 2:
        return ball
    return _root_balls(coefficients, precision)[index]


@lru_cache(maxsize=512)
def _root_balls(coefficients: tuple[int, ...], precision: int) -> list[arb]:
    """The real parts of the roots. The real roots come first, in increasing order."""
    with ctx.workprec(precision):
        return [root.real for root, _ in fmpz_poly(list(coefficients)).complex_roots()]
