from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import log, sqrt, symbols
from sympy.abc import x, y

from tests import brute_force as brute
from verifier import Distribution, Joint, VerifierError, absolute, squared
from verifier.testing import joint_laws

J = Joint({(0, 1): "1/4", (0, 3): "1/4", (1, 2): "1/2"})
x1, x2 = symbols("x1 x2")


@given(st.lists(st.tuples(st.integers(0, 3), brute.small_fractions, st.integers(0, 3))))
def test_rows_are_merged_and_grouped(rows):
    xs, ys, weights = zip(*rows, (1, 1, 1), strict=True)
    law = Joint.from_weights(xs, ys, weights)
    masses = brute.normalised(list(zip(xs, ys, strict=True)), weights)
    assert brute.rows_of(law) == [(*pair, mass) for pair, mass in masses.items()]
    assert brute.masses_of(law.covariate) == brute.normalised(xs, weights)
    assert brute.masses_of(law.response) == brute.normalised(ys, weights)
    conditionals = {at: law.given(at) for at in law.covariate.atoms}
    assert Joint.from_conditionals(law.covariate, conditionals) == law == Joint(masses)


@given(joint_laws(), brute.small_fractions, brute.small_fractions)
def test_conditional_targets_and_risks_agree_with_brute_force(law, slope, intercept):
    rows = brute.rows_of(law)
    given_x = {at: brute.conditional(rows, at) for at, _, _ in rows}
    means = {at: sum(v * mass for v, mass in masses.items()) for at, masses in given_x.items()}
    line = {at: slope * at + intercept for at in given_x}
    for at, masses in given_x.items():
        assert law.conditional_mean()[at] == means[at]
        ends = law.conditional_median()(at), law.conditional_median("high")(at)
        assert ends == brute.quantile(masses, F(1, 2))
    expected = sum(mass * abs(v - line[at]) for at, v, mass in rows)
    for predictor in (line, slope * x + intercept, lambda at: slope * at + intercept):
        assert law.risk(predictor, absolute) == expected
    assert law.risk(law.conditional_median(), absolute) == law.bayes_risk(absolute) <= expected

    noise = sum(mass * (v - means[at]) ** 2 for at, v, mass in rows)
    distance = sum(mass * (means[at] - line[at]) ** 2 for at, _, mass in rows)
    assert law.noise() == noise
    assert law.risk(line, squared) == noise + distance


def test_events_and_functions_of_both_variables():
    assert J.expect(x * y) == J.expect(lambda a, b: a * b) == 1
    assert J.probability(y > x + 1) == F(1, 4)
    assert J.given(y > 1) == Distribution({2: "2/3", 3: "1/3"})
    assert J.where(lambda a, b: a == 0) == Joint.from_sample([0, 0], [3, 1])
    assert J.map(y - x) == Distribution({1: 0.75, 3: 0.25})


def test_labels():
    law = Joint.from_conditionals({"a_b": 0.25, "3+": 0.25, 1: 0.5}, lambda at: {len(str(at)): 1})
    assert dict(law.conditional_mean()) == {1: 1, "3+": 2, "a_b": 3}
    assert law.risk(lambda at: 3 if at == "a_b" else 1, absolute) == F(1, 4)
    assert law.covariate_masses["3+"] == F(1, 4)
    assert r"\text{a\_b}" in law._repr_latex_()


def test_several_covariates():
    law = Joint.from_sample([(0, 1), (1, 0.5), (0, 1)], [1, 2, 4])
    assert law.given((1, "1/2")) == Distribution({2: 1})
    for predictor in (x1 + x2, lambda a, b: a + b, sum, {(0, 1): 1, (1, 0.5): 1.5}):
        assert law.risk(predictor, absolute) == F(7, 6)


def test_an_irrational_covariate_is_found_however_it_is_written():
    law = Joint.from_sample([sqrt(2) + sqrt(3), 0], [7, 1])
    assert law.given(sqrt(5 + 2 * sqrt(6))).mean() == 7


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Joint({1: 1}), "not a pair"),
        (lambda: Joint.from_sample([1, 2], [1]), "unequal"),
        (lambda: Joint.from_sample([], []), "empty"),
        (lambda: Joint.from_sample([(1, 2), (3,)], [1, 2]), "differ in shape"),
        (lambda: Joint.from_sample([3, (1, 2)], [1, 2]), "x=3 is not a list"),
        (lambda: Joint.from_sample([b"a"], [1]), "not a list"),
        (lambda: Joint.from_conditionals(J.covariate, lambda at: {1 / at: 1}), "at 0"),
        (lambda: J.given(x == 1), "Eq"),
        (lambda: J.risk(x == 1, absolute), "Eq"),
        (lambda: J.expect(x == y), "Eq"),
        (lambda: Joint.from_sample([float("nan")], [1]), "nan"),
        (lambda: Joint.from_conditionals(J.covariate, {0: J.response}), "undefined at 1"),
        (lambda: J.given(7), "x = 7 has probability 0"),
        (lambda: J.risk({0: 1}, absolute), "undefined at 1"),
        (lambda: J.risk(log(x), absolute), "undefined at 0"),
        (lambda: J.risk(lambda at: 1 / at, absolute), "undefined at 0"),
        (lambda: J.risk(lambda at: None, absolute), "undefined at 0"),
        (lambda: J.risk(y, absolute), "write it in x"),
        (lambda: J.risk(x1, absolute), "write it in x"),
        (lambda: J.risk([1, 2], absolute), "give a mapping"),
        (lambda: Joint({("male", 1): 1}).risk(x, absolute), "male"),
    ],
)
def test_refusals_name_the_cause(build, cause):
    with pytest.raises(VerifierError, match=cause):
        build()
