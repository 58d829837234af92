import math
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from sympy import Abs, EmptySet, FiniteSet, Interval, Max, Rational, exp, sqrt
from sympy.abc import t

from tests import brute_force as brute
from verifier import (
    Distribution,
    Joint,
    Undecided,
    VerifierError,
    absolute,
    bernoulli,
    pinball,
    squared,
    zero_one,
)
from verifier.testing import distributions

Y = Distribution({0: "0.2", 4: "1/2", 10: 0.3})


def huber(y, t):
    return (y - t) ** 2 / 2 if abs(y - t) <= 1 else abs(y - t) - 0.5


@settings(max_examples=12)
@given(distributions(max_size=4))
def test_a_function_is_minimised_like_the_loss_that_it_spells(law):
    for loss, function in [
        (absolute, brute.absolute_loss),
        (absolute, lambda y, t: Abs(y - t)),
        (squared, brute.squared_loss),
        (zero_one, lambda y, t: y != t),
        (pinball("1/4"), lambda y, t: Max(y - t, 3 * (t - y)) / 4),
    ]:
        assert law.minimizers(function) == law.minimizers(loss)
        assert law.bayes_risk(function) == law.bayes_risk(loss)


def test_a_loss_that_branches():
    assert Y.minimizers(huber) == FiniteSet(Rational(21, 5))
    curve = Y.risk_curve(t, huber)
    for at in (Rational(k, 2) for k in range(-4, 25)):
        assert curve.subs(t, at) == Y.risk(at, huber)


def test_minimisers_may_be_disconnected_or_missing():
    coin = Distribution.from_sample([0, 10])
    assert coin.minimizers(lambda y, t: abs(y - t) > 1) == Interval(-1, 1) | Interval(9, 11)

    def never_attained(y, t):
        return t - y if t > y else 1

    assert Distribution({0: 1}).minimizers(never_attained) == EmptySet
    assert Distribution({0: 1}).bayes_risk(never_attained) == 0


def test_what_cannot_be_minimised_is_refused():
    with pytest.raises(Undecided):
        Y.minimizers(lambda y, t: exp(y - t) + t)
    with pytest.raises(VerifierError, match="not bounded below"):
        Y.minimizers(lambda y, t: y - t)


def test_floats_inside_a_function_mean_their_decimals():
    law = Distribution.from_sample([0.3, 0.5, "1/3"])
    assert law.probability(lambda y: y == 0.5) == law.probability(lambda y: y <= 0.3) == F(1, 3)
    assert law.expect(lambda y: 0.1 * y) == law.mean() / 10
    assert Y.expect(lambda y: y**0.5) == Y.expect(sqrt) == 1 + 3 * sqrt(10) / 10


def test_equality_of_irrationals_is_certified():
    assert Distribution({1 + sqrt(2): 1}).probability(lambda y: y == sqrt(3 + 2 * sqrt(2))) == 1


def test_fractions_as_keys():
    half = Distribution({0.5: 1})
    assert (
        half.expect(lambda y: {F(1, 2): 7}[y]) == half.expect(lambda y: {Rational(1, 2): 7}[y]) == 7
    )


@pytest.mark.parametrize("kind", [F, Rational, float])
def test_a_fraction_is_found_among_keys_of_any_type(kind):
    law = Distribution.from_sample([0.1, 0.3, 0.5, 0.7])
    assert law.probability(lambda y: y in {kind("0.1"), kind("0.5")}) == F(1, 2)
    assert law.expect(lambda y: {kind("0.1"): 3}.get(y, 0) * y) == F(3, 40)


def test_a_conditional_law_may_be_a_function_of_an_exact_number():
    def law_at(x):
        return {x - 1: 0.5, x + 1: 0.5} if x == 0.5 else bernoulli(0.1 * x)

    joint = Joint.from_conditionals({0.5: 0.5, "1/3": 0.5}, law_at)
    assert joint.given(0.5).atoms == (-F(1, 2), F(3, 2))
    assert joint.given("1/3").mean() == F(1, 30)


def test_a_function_may_use_pythons_integer_operations_and_the_library():
    assert Y.expect(lambda y: sum(divmod(y, 3)) + math.trunc(-y / 3)) == F(4, 5)
    assert Distribution({sqrt(2): 1}).expect(lambda y: absolute(y, 2)) == 2 - sqrt(2)


@pytest.mark.parametrize("function", [math.sqrt, float, lambda y: 0.1 * Abs(y)])
def test_a_function_that_rounds_is_refused(function):
    with pytest.raises(Undecided, match="round"):
        Distribution({"1/3": 1}).expect(function)


@pytest.mark.parametrize(
    "loss",
    [
        lambda y, t: 0 if t in {4, 5} else 1,
        lambda y, t: abs(y - t) if t.is_integer else 100,
        lambda y, t: abs((y + 1) / t - 1),
    ],
)
def test_a_loss_that_cannot_be_followed_along_the_line_is_refused(loss):
    with pytest.raises(VerifierError):
        Y.minimizers(loss)


def test_a_branch_on_a_parameter_is_named():
    with pytest.raises(Undecided, match="branches on a parameter"):
        Y.risk(t, huber)
