from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from verifier.exact.errors import LimitExceeded, Undecided, Undefined
from verifier.exact.functions import (
    arctan,
    binomial,
    cos,
    exp,
    factorial,
    floor,
    log,
    normal_cdf,
    normal_quantile,
    power,
    root,
    sin,
    sqrt,
)
from verifier.exact.real import PI, E
from verifier.exact.scalar import sign_of
from verifier.exact.signs import compare, sign

positive = st.builds(F, st.integers(1, 500), st.integers(1, 50))


@pytest.mark.parametrize("k", [10, 25, 40, 700])
def test_near_ties_that_sympy_gets_wrong(k):
    tiny = sympy.Rational(1, 10**k)
    assert sign_of(sympy.log(1 + tiny) - tiny / 10) == 1
    assert sign_of(sympy.log(1 + tiny) - tiny) == -1


def test_a_root_of_a_square_keeps_the_true_sign():
    small = log(1 + F(1, 10**400)) - F(1, 10**401)
    assert sign(sqrt(small * small) + small) == 1


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sqrt(5 + 2 * sqrt(F(6))), sqrt(F(2)) + sqrt(F(3))),
        (root(2 + sqrt(F(5)), 3) + root(2 - sqrt(F(5)), 3), F(1)),
        (log(F(12)), 2 * log(F(2)) + log(F(3))),
        (log(F(8), F(4)), F(3, 2)),
        (2 * sqrt(2 * log(F(80)) / 200), sqrt(log(F(80))) / 5),
        (power(sqrt(log(F(80, 3)) / 7), F(2)), log(F(80, 3)) / 7),
        (power(F(2), log(F(5), F(2))), F(5)),
        (normal_cdf(F(1)) + normal_cdf(F(-1)), F(1)),
        (normal_quantile(normal_cdf(F(1))), F(1)),
        (sin(PI / 6), F(1, 2)),
        (power(sin(F(1)), F(2)) + power(cos(F(1)), F(2)), F(1)),
        (power(1 - F(1, 10**6), F(10**6)), power(F("0.999999"), F(10**6))),
    ],
)
def test_true_zeros_are_proved_and_their_neighbours_are_not(left, right):
    assert compare(left, right) == 0
    assert compare(left, right + F(1, 10**2000)) == -1


@given(positive, positive, st.integers(-1, 1), st.integers(0, 900))
def test_radicals_are_separated_from_zero(a, b, side, digits):
    zero = sqrt(a) + sqrt(b) - sqrt(a + b + 2 * sqrt(a * b))
    assert sign(zero + F(side, 10**digits)) == side


def test_almost_an_integer():
    assert floor(power(E, PI * sqrt(F(163)))) == 640320**3 + 743


def test_a_zero_without_a_proof_is_undecided():
    with pytest.raises(Undecided):
        compare(4 * arctan(F(1, 5)) - arctan(F(1, 239)), PI / 4)


def test_a_very_long_operand_is_not_factored():
    long = 1 + F(1, 10**30_000)
    assert compare(log(long), F(1, 10**30)) == -1
    assert compare(log(long), log(long)) == 0
    with pytest.raises(Undecided):
        sign(log(long))


def test_a_long_sum_needs_no_recursion():
    assert floor(sum(sqrt(F(k)) for k in range(1, 3001))) == 109571


@pytest.mark.parametrize(
    "compute",
    [
        lambda: power(F(9), power(F(9), F(9))),
        lambda: factorial(F(10**9)),
        lambda: exp(exp(F(100))),
        lambda: binomial(F(10**9), F(10**8)),
    ],
)
def test_huge_numbers_are_refused(compute):
    with pytest.raises(LimitExceeded):
        compute()


@pytest.mark.parametrize(
    "compute",
    [
        lambda: 1 / (sqrt(F(8)) - 2 * sqrt(F(2))),
        lambda: log(F(0)),
        lambda: log(F(2), F(1)),
        lambda: sqrt(1 - sqrt(F(2))),
        lambda: power(F(0), F(-1)),
        lambda: factorial(F(1, 2)),
        lambda: normal_quantile(F(1)),
    ],
)
def test_domains_are_checked(compute):
    with pytest.raises(Undefined):
        compute()
