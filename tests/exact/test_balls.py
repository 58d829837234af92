"""Every function at balls, against its certified value and against mpmath."""

from fractions import Fraction as F
from itertools import product

import mpmath
import pytest
from flint import arb, ctx

from verifier.exact.balls import calculate_ball, enclose, enclose_until
from verifier.exact.conversion import from_sympy, to_sympy
from verifier.exact.elementary import FUNCTIONS, calculate
from verifier.exact.errors import Undecided, Undefined
from verifier.exact.r_functions import R_FUNCTIONS

POINTS = [F(-3), F(-1, 2), F(0), F(1, 4), F(1), F(2), F(5, 2), F(3)]
THROUGH_GAMMA = ("factorial", "double_factorial", "binom", "multinomial")


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name not in R_FUNCTIONS])
def test_a_ball_holds_the_certified_value(name):
    low, high = FUNCTIONS[name].arity
    for count in {low, max(low, min(high, 2))}:
        for point in product(POINTS, repeat=count):
            balls = [enclose(value, 64) for value in point]
            try:
                expected = enclose(calculate(name, *point), 200)
            except Undefined:
                if name not in THROUGH_GAMMA:
                    with pytest.raises(Undefined):
                        calculate_ball(name, *balls)
                continue
            with ctx.workprec(100):
                ball = calculate_ball(name, *balls)
            assert ball.overlaps(expected) and ball.rad() < 1e-18, point


@pytest.mark.parametrize("name", ["sign", "floor", "sqrt", "ln", "gamma", "cot"])
def test_a_ball_across_an_edge_is_undecided(name):
    with pytest.raises(Undecided):
        calculate_ball(name, arb(0, 1e-9))


def test_a_ball_around_zero_has_whole_powers():
    assert calculate_ball("power", arb(0, 0.5), arb(2)).contains(arb(0.25))
    assert calculate_ball("power", arb(0, 0.5), arb(0)) == 1


def digits(value):
    return mpmath.mpf(enclose_until(value, lambda b: b.rel_accuracy_bits() > 90).str(25, False))


@pytest.mark.parametrize("a", [F(1, 10), F(1, 2), F(3), F(9, 2), F(501, 2)])
@pytest.mark.parametrize("level", [F(1, 10**12), F(1, 40), F(1, 2), F(39, 40), 1 - F(1, 10**6)])
def test_incomplete_functions_and_their_inverses(a, level):
    with mpmath.workdps(40):
        shape, expected = (mpmath.mpf(q.numerator) / q.denominator for q in (a, level))
        x = calculate("gamma_quantile", a, level)
        y = calculate("beta_quantile", a, F(7, 2), level)
        for found in (
            mpmath.gammainc(shape, 0, digits(x), regularized=True),
            mpmath.betainc(shape, 3.5, 0, digits(y), regularized=True),
            digits(calculate("gamma_cdf", a, x)),
            digits(calculate("beta_cdf", a, F(7, 2), y)),
            digits(calculate("gamma_cdf", a, from_sympy(to_sympy(x)))),
        ):
            assert abs(found / expected - 1) < 1e-15


@pytest.mark.parametrize(
    ("a", "b"), [(30, 25), (3, 400), (400, 3), (60.5, 7.25), (0.125, 90.5), (700, 650)]
)
@pytest.mark.parametrize("x", [2**-20, 0.0625, 0.5, 0.53125, 1 - 2**-9])
def test_the_incomplete_beta_function_of_large_shapes_agrees_with_arbs_own(a, b, x):
    with ctx.workprec(128):
        ours = calculate_ball("beta_cdf", arb(a), arb(b), arb(x))
        assert ours.overlaps(arb(x).beta_lower(a, b, regularized=1))
        assert ours.rel_accuracy_bits() > 100
