import pickle
from fractions import Fraction as F
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Abs, Eq, FiniteSet, Interval, Rational, floor, log, oo, sqrt
from sympy.abc import t, y

from tests import brute_force as brute
from verifier import (
    Distribution,
    VerifierError,
    absolute,
    bernoulli,
    binomial,
    discrete_uniform,
    hypergeometric,
    pinball,
    squared,
    zero_one,
)
from verifier.testing import distributions

Y = Distribution({0: "0.2", 4: "1/2", 10: 0.3})
levels = st.builds(F, st.integers(0, 12), st.just(12))
# Unrelated large denominators leave the path of integers over one denominator.
awkward = st.builds(F, st.integers(0, 2**1500), st.integers(2**1500, 2**1501))
numbers = brute.small_fractions | awkward


@given(st.lists(st.tuples(numbers, numbers.map(abs)), min_size=1), levels, numbers)
def test_every_quantity_agrees_with_brute_force(rows, level, point):
    values, weights = zip(*rows, (1, 1), strict=True)
    law, masses = Distribution.from_weights(values, weights), brute.normalised(values, weights)
    mean = sum(atom * mass for atom, mass in masses.items())
    assert list(brute.masses_of(law).items()) == list(masses.items())
    assert law.mean() == mean
    assert law.variance() == brute.risk(masses, mean, brute.squared_loss)
    assert tuple(law.quantile(level)) == brute.quantile(masses, level)
    for at in (point, values[0]):
        assert law.cdf(at) == sum(mass for atom, mass in masses.items() if atom <= at)
        assert law.cdf_left(at) == sum(mass for atom, mass in masses.items() if atom < at)
        for loss, definition in [
            (absolute, brute.absolute_loss),
            (squared, brute.squared_loss),
            (zero_one, brute.zero_one_loss),
            (pinball(level), brute.pinball_loss(level)),
        ]:
            assert (
                law.risk(at, loss) == law.risk(at, definition) == brute.risk(masses, at, definition)
            )


@given(distributions(), brute.small_fractions, levels)
def test_minimizers_are_exactly_the_points_of_least_risk(law, point, level):
    for loss in (absolute, squared, zero_one, pinball(level)):
        curve, least = law.risk_curve(t, loss), law.bayes_risk(loss)
        for at in (Rational(point), law.mean(), *law.atoms):
            assert curve.subs(t, at) == law.risk(at, loss) >= least
            assert (at in law.minimizers(loss)) == (law.risk(at, loss) == least)
    assert law.minimizers(absolute) == law.median().as_set()


@given(distributions(), brute.small_fractions)
def test_squared_risk_is_variance_plus_squared_bias(law, point):
    assert law.risk(point, squared) == law.variance() + (law.mean() - point) ** 2


def test_the_three_atom_example():
    assert (Y.median(), Y.mean()) == (4, 5)
    assert [Y.risk(at, absolute) for at in (4, 3.8, 5)] == [F(13, 5), F(68, 25), 3]
    assert [Y.risk(at, squared) for at in (5, 4)] == [13, 14]
    assert (Y.bayes_risk(absolute), Y.minimizers(absolute)) == (F(13, 5), FiniteSet(4))
    assert Y.given(Eq((y - 5) ** 2, 25)).mean() == 6
    assert Y.minimizers(pinball(0)) == Interval(-oo, 0)
    two_atoms = Distribution({0: "2/5", 5: "3/5"})
    assert (two_atoms.median(), two_atoms.mean()) == (5, 3)


@pytest.mark.parametrize(
    ("values", "weights", "level", "ends"),
    [
        ([0, 0, 1, 3], [1, 1, 1, 1], 0.5, (0, 1)),
        ([1, 5, 9], [1, 1, 2], 0.5, (5, 9)),
        ([1, 2, 3], [0.1, 0.2, 0.3], 0.5, (2, 3)),
        ([3, 2, 1], [3, 1, 1], 0.5, (3, 3)),
        ([3, 5, 7], [0, 1, 1], 0, (5, 5)),
        ([1, 9], [1, 0], 1, (1, 1)),
        ([1, 2, 3], [1e-16] * 3, 0.5, (2, 2)),
        ([0, 10], [9, 1], 0.5, (0, 0)),
    ],
)
def test_quantiles_that_float_libraries_miss(values, weights, level, ends):
    assert tuple(Distribution.from_weights(values, weights).quantile(level)) == ends


def test_no_cancellation_or_overflow():
    assert Distribution.from_sample([1e8, 1e8 + 1]).variance() == F(1, 4)
    assert Distribution.from_sample([0, 2**32]).variance() == 2**62


def test_algebraic_atoms_are_ordered_and_merged_exactly():
    law = Distribution.from_sample([sqrt(5 + 2 * sqrt(6)), sqrt(2) + sqrt(3), sqrt(2), 1])
    assert law.masses == (F(1, 4), F(1, 4), F(1, 2))
    assert sqrt(3) in law.median() and "1.414" not in law.median()
    assert Distribution.from_sample([0, sqrt(2)]).risk(1, absolute) == sqrt(2) / 2


def test_expressions_are_evaluated_with_certified_signs():
    law, tenth = Distribution({Rational(1, 10**30): 1}), Rational(1, 10)
    assert law.probability(log(1 + y) > tenth * y) == 1
    assert law.expect(floor(log(1 + y) - tenth * y)) == 0
    assert Y.map(Abs(y - 5)) == Distribution({1: 0.5, 5: 0.5})


def test_families():
    p = F(2, 7)
    assert brute.masses_of(binomial(6, p)) == {
        k: comb(6, k) * p**k * (1 - p) ** (6 - k) for k in range(7)
    }
    assert brute.masses_of(hypergeometric(10, 7, 5)) == {
        k: F(comb(7, k) * comb(3, 5 - k), comb(10, 5)) for k in range(2, 6)
    }
    assert (bernoulli(1), binomial(3, 0)) == (Distribution({1: 1}), Distribution({0: 1}))
    assert tuple(discrete_uniform(1, 6).median()) == (3, 4)


def test_a_distribution_is_an_immutable_value():
    same = Distribution.from_weights([10, 4, 7, 0], [3, 5, 0, 2])
    assert {Y, same, pickle.loads(pickle.dumps(Y))} == {Y}
    assert Distribution({0: 1}) != Y
    assert repr(Y) == "Distribution({0: 1/5, 4: 1/2, 10: 3/10})"
    assert r"4: \frac{1}{2}" in Y._repr_latex_()
    with pytest.raises(AttributeError):
        Y.conditions = ()


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Distribution({1: "1/2", 2: "1/4"}), "sum to 3/4"),
        (lambda: Distribution({1: "3/2", 2: "-1/2"}), "mass of 2 is -1/2"),
        (lambda: Distribution({}), "empty"),
        (lambda: Distribution([1, 2]), "not a mapping"),
        (lambda: Distribution({1: float("nan")}), "nan"),
        (lambda: Distribution.from_sample([]), "empty"),
        (lambda: Distribution.from_sample("123"), "not a list"),
        (lambda: Distribution.from_weights([3, 5, 7], [0, 0, 0]), "every weight is 0"),
        (lambda: Distribution.from_weights([3, 5, 7], [1, 1]), "values has 3 and weights has 2"),
        (lambda: Y.given(y > 100), "probability 0"),
        (lambda: Y.given(y == 4), "not an event"),
        (lambda: Y.probability(lambda v: v), "True or False"),
        (lambda: Y.expect(1 / y), "undefined at 0"),
        (lambda: Y.quantile(1.5), "outside"),
        (lambda: Y.risk(4, "absolute"), "not a loss"),
        (lambda: Y.risk(Y.quantile(0.7), absolute), "not one number"),
        (lambda: binomial(10**9, 0.5), "limit"),
        (lambda: binomial(3, 2), "outside"),
        (lambda: hypergeometric(3, 4, 1), "exceed"),
        (lambda: discrete_uniform(2, 1), "low <= high"),
    ],
)
def test_refusals_name_the_cause(build, cause):
    with pytest.raises(VerifierError, match=cause):
        build()
