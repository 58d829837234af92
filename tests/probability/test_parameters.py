"""A formula or a case, at any valid value of the parameter, is what that value gives directly."""

from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Eq, Ne, Rational, S, Symbol, sqrt
from sympy.abc import a, b, p, q, x

from verifier import (
    Distribution,
    Joint,
    Undecided,
    Uniform,
    VerifierError,
    absolute,
    bernoulli,
    binomial,
    loss_range,
    oracle_penalty,
    project,
    select,
    selection_law,
    squared,
    zero_one,
)

weights = st.tuples(st.integers(0, 2), st.integers(0, 2)).map(lambda w: w[0] * p + w[1] * (1 - p))
atoms = st.sampled_from([S(0), S(1), S(2), p, 2 * p, 1 - p, 4 * p**2])


def at(answer, value):
    return answer.subs(p, value) if hasattr(answer, "subs") else answer


@settings(max_examples=15)
@given(st.lists(st.tuples(atoms, weights), min_size=1, max_size=3), st.sampled_from([0, 0.5, 1]))
def test_cases_agree_with_substitution(rows, level):
    rows = [*rows, (S(1), S(1))]

    def answers(law):
        winners = select(law, [0, "1/2", 1], absolute).winners
        least = law.bayes_risk(absolute), law.bayes_risk(zero_one)
        return (
            law.quantile(level),
            law.variance(),
            law.risk(1, absolute),
            law.cdf(1),
            winners,
            *least,
        )

    general = answers(Distribution.from_weights(*zip(*rows, strict=True)))
    for value in (Rational(k, 12) for k in (0, 1, 3, 4, 6, 8, 9, 12)):
        fixed = [[part.subs(p, value) for part in row] for row in rows]
        particular = answers(Distribution.from_weights(*zip(*fixed, strict=True)))
        assert tuple(at(answer, value) for answer in general) == particular


def test_the_median_of_a_coin():
    median = Distribution({0: 1 - p, 1: p}).median()
    assert str(median) == "0 if 0 <= p < 1/2; [0, 1] if p = 1/2; 1 if 1/2 < p <= 1"
    assert (median.low.subs(p, S.Half), median.high.subs(p, S.Half)) == (0, 1)
    with pytest.raises(VerifierError, match="p=2 is not valid"):
        median.at(2)


def test_irrational_boundaries():
    median = binomial(2, p).median()
    assert tuple(median.at(sqrt(2) / 2)) == (1, 2)
    assert (median.at("0.7071"), median.at("0.7072")) == (1, 2)
    quintic = binomial(5, p).median()
    assert [quintic.at(F(k, 20)) for k in range(21)] == [
        binomial(5, F(k, 20)).median() for k in range(21)
    ]


def test_formulas_carry_their_conditions():
    law = Distribution({-1: p, 0: 1 - 2 * p, 1: p})
    fit = project(law, [1, x], target=x**2)
    assert (fit.function, fit.error.expand()) == (2 * p, 2 * p - 4 * p**2)
    assert fit.conditions == ((p >= 0) & (p <= S.Half), Ne(p, 0))
    assert project(Uniform(a, b), [1, x], target=x**2).error == (a - b) ** 4 / 180
    assert bernoulli(p).given(Eq(x, 1)).conditions == ((p > 0) & (p <= 1),)
    assert Joint.from_sample([0, a], [1, 2]).conditions[0].subs(a, 0) is S.false


def test_a_selection_law_with_symbolic_masses():
    for ties in ("first", "uniform", "worst"):
        general = selection_law(bernoulli(p), [0, 1], squared, n=4, ties=ties)
        for value in (Rational(1, 3), S.Half, Rational(4, 5)):
            particular = selection_law(bernoulli(value), [0, 1], squared, n=4, ties=ties)
            assert tuple(at(v, value) for v in general.probabilities) == particular.probabilities
            assert at(general.expected_excess_risk, value) == particular.expected_excess_risk


def test_a_symbols_own_sign_limits_its_cases():
    assert Distribution({0: 0.25, Symbol("c", positive=True): 0.75}).quantile(0) == 0


def test_what_parameters_leave_open_is_refused():
    with pytest.raises(Undecided, match="give a value"):
        Distribution({0: p, 1: q, 2: 1 - p - q}).median()
    with pytest.raises(VerifierError, match=r"sum to p \+ q"):
        Distribution({0: p, 1: q})
    with pytest.raises(VerifierError, match="no value of p"):
        Distribution({0: -1 - p**2, 1: 2 + p**2})
    with pytest.raises(VerifierError, match="parameter"):
        Joint({(0, 0): x, (1, 1): 1 - x})


def test_a_pole_is_no_case():
    for law in (Distribution({0: 1 / p, 1: 1 - 1 / p}), Distribution({1 / p: 0.5, 1: 0.5})):
        assert 1 in law.median().at(2)
        with pytest.raises(VerifierError, match="p=0 is not valid"):
            law.median().at(0)


def test_membership_is_answered_only_if_every_case_agrees():
    median = bernoulli(p).median()
    assert 4 not in median
    assert median.subs([(p, 1)]) == 1
    with pytest.raises(Undecided, match="depends on p"):
        assert 0 in median


def test_ends_that_meet_are_one_point():
    assert Distribution({1 + sqrt(2): 0.5, p: 0.5}).median().at(sqrt(3 + 2 * sqrt(2))).is_point


def test_the_loss_range_leaves_out_a_mass_that_vanishes():
    for value in (0, S.Half, 1):
        general = loss_range(bernoulli(p), [0], absolute)
        assert general.subs(p, value) == loss_range(bernoulli(value), [0], absolute)


def test_assumptions_that_allow_no_valid_value_are_refused():
    c = Symbol("c", positive=True)
    for build in (
        lambda: bernoulli(1 + c),
        lambda: Uniform(0, -c),
        lambda: oracle_penalty(-c, 2, 0.05, 1),
    ):
        with pytest.raises(VerifierError):
            build()


def test_the_covariate_is_no_parameter():
    for build in (lambda: Uniform(0, x), lambda: project(bernoulli(x), [1], target=x)):
        with pytest.raises(VerifierError, match="x names a variable"):
            build()
