from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from sympy import Abs, EmptySet, FiniteSet, Interval, Max, Rational, exp, sqrt
from sympy.abc import t

from tests import brute_force as brute
from verifier import Distribution, Undecided, VerifierError, absolute, pinball, squared, zero_one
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
    with pytest.raises(VerifierError, match="depends on its type"):
        half.probability(lambda y: y in {F(1, 2)})
