from collections import Counter
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import log, sqrt
from sympy.abc import x

from tests import brute_force as brute
from verifier import (
    Distribution,
    Joint,
    LimitExceeded,
    VerifierError,
    absolute,
    decimal,
    loss_range,
    oracle_penalty,
    pinball,
    sample_size_for_penalty,
    select,
    selection_law,
    squared,
    zero_one,
)
from verifier.learning.sample_sums import SampleSums
from verifier.testing import dictionaries, distributions, joint_laws

Y = Distribution({0: "0.2", 4: "1/2", 10: 0.3})
losses = st.sampled_from(
    [
        (absolute, brute.absolute_loss),
        (squared, brute.squared_loss),
        (zero_one, brute.zero_one_loss),
        (pinball("1/3"), brute.pinball_loss(F(1, 3))),
    ]
)
lines = st.lists(st.tuples(st.integers(-1, 1), st.integers(-2, 2)), min_size=1, max_size=4)


@given(distributions(), dictionaries(), losses)
def test_select_finds_every_winner(law, candidates, pair):
    risks = [brute.risk(brute.masses_of(law), F(str(c)), pair[1]) for c in candidates]
    chosen = select(law, candidates, pair[0])
    assert (list(chosen.risks), chosen.risk) == (risks, min(risks))
    assert chosen.winners == tuple(j for j, risk in enumerate(risks) if risk == min(risks))


def check_against_every_sample(law, candidates, loss, table, masses, n):
    expected = brute.winner_sets(table, masses, n)
    risks = [
        sum(m * value for m, value in zip(masses, column, strict=True))
        for column in zip(*table, strict=True)
    ]
    rules = {
        "first": lambda tied: tied[:1],
        "uniform": lambda tied: tied,
        "worst": lambda tied: [max(tied, key=risks.__getitem__)],
    }
    for ties, rule in rules.items():
        shares = Counter()
        for tied, mass in expected.items():
            shares.update({j: mass / len(rule(tied)) for j in rule(tied)})
        found = selection_law(law, candidates, loss, n=n, ties=ties)
        assert dict(found.winner_sets) == expected
        assert list(found.probabilities) == [shares[j] for j in range(len(candidates))]
        assert found.tie_probability == sum(m for tied, m in expected.items() if len(tied) > 1)
        assert found.expected_excess_risk == sum(shares[j] * risks[j] for j in shares) - min(risks)
        assert found.bound_failure("0.5") <= F(1, 2)


@given(
    st.lists(st.integers(0, 6), min_size=1, max_size=5),
    st.lists(st.integers(-1, 7), min_size=1, max_size=5),
    losses,
    st.integers(1, 4),
)
def test_the_law_of_constants_agrees_with_every_sample(sample, candidates, pair, n):
    masses = brute.normalised(sample, [1] * len(sample))
    table = [[pair[1](y, c) for c in candidates] for y in masses]
    check_against_every_sample(sample, candidates, pair[0], table, [*masses.values()], n)


@given(joint_laws(max_size=4), lines, losses, st.integers(1, 3))
def test_the_law_of_predictors_agrees_with_every_sample(law, coefficients, pair, n):
    rows = brute.rows_of(law)
    table = [[pair[1](y, a * at + b) for a, b in coefficients] for at, y, _ in rows]
    candidates = [a * x + b for a, b in coefficients]
    check_against_every_sample(law, candidates, pair[0], table, [row[2] for row in rows], n)


@settings(max_examples=200)
@given(st.lists(st.tuples(*[st.integers(0, 6)] * 3), min_size=1, max_size=5), st.data())
def test_every_way_of_counting(rows, data):
    width, n = data.draw(st.integers(2, 3)), data.draw(st.integers(1, 4))
    table, weights = [row[:width] for row in rows], list(range(2, len(rows) + 2))
    for count in SampleSums(table, weights, n).methods():
        found = {winners: weight for winners, weight in count().items() if weight}
        assert found == brute.winner_sets(table, weights, n)


def test_irrational_atoms():
    law = selection_law([0, sqrt(2), 3], [1, 2], absolute, n=2)
    # The second wins with a 3 unless the other draw is 0, when they tie.
    assert (law.probabilities, law.tie_probability) == ((F(2, 3), F(1, 3)), F(2, 9))


def test_known_answers():
    chosen = select([0, 0, 1, 3], ["1/2", "3/2", "5/2"], absolute)
    assert (chosen.risks, chosen.winners) == ((1, F(5, 4), F(7, 4)), (0,))
    assert select(Y, [5], absolute).risk == 3 > Y.bayes_risk(absolute)
    law = selection_law(Y, [4, 5], absolute, n=20)
    assert law.probabilities[1] == F(857240821562921811, 5 * 10**19)
    assert decimal(law.tie_probability, 5) == "0.030817"


def test_the_bound_can_fail():
    # The second is worse by 4/5, and wins or ties on at least 20 ones in 40.
    coin = Distribution({0: 0.9, 1: 0.1})
    law = selection_law(coin, [0, 1], absolute, n=40, ties="worst")
    assert law.penalty("0.05") == oracle_penalty(40, 2, "0.05", 1)
    assert 0 < law.bound_failure("0.05") == law.probabilities[1] < F(1, 20)
    assert law.bound_failure("0.05", loss_range=2) == 0


def test_the_penalty():
    penalty = oracle_penalty(n=200, candidates=2, delta="0.05", loss_range=2)
    assert (penalty, decimal(penalty, 11)) == (sqrt(log(80)) / 5, "0.41866581588")
    assert oracle_penalty(200, 2, 0.05, 2, capped=True) == penalty
    assert oracle_penalty(8, 2, 0.05, 2, capped=True) == 2
    assert sample_size_for_penalty(penalty, 2, 0.05, 2) == 200
    assert sample_size_for_penalty(2, 2, 0.05, 2, capped=True) == 1


@given(st.integers(1, 50), st.integers(1, 99), st.integers(1, 30))
def test_the_sample_size_is_the_least(count, percent, hundredths):
    delta, wanted = F(percent, 100), F(hundredths, 100)
    n = sample_size_for_penalty(wanted, count, delta, 1)
    assert oracle_penalty(n, count, delta, 1) <= wanted < oracle_penalty(n - 1, count, delta, 1)


def test_the_loss_range_is_a_length_and_not_a_maximum():
    assert loss_range([10, 12], [0, 1], absolute) == 3
    assert select([10, 12], [0, 1], absolute, loss_range=3).winners == (1,)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: select(Y, [], absolute), "dictionary is empty"),
        (lambda: select([], [1], absolute), "sample is empty"),
        (lambda: select(Y, [4, 5], absolute, loss_range=2), "from 0 to 6"),
        (lambda: oracle_penalty(200, 2, 1, 2), "delta=1 is outside"),
        (lambda: oracle_penalty(200, 2, 0, 2), "delta=0 is outside"),
        (lambda: oracle_penalty(0, 2, 0.05, 2), "n=0"),
        (lambda: oracle_penalty(200, 2.5, 0.05, 2), "candidates=2.5"),
        (lambda: oracle_penalty(200, 2, 0.05, -1), "loss_range=-1"),
        (lambda: selection_law(Y, [4], absolute, n=2, ties="last"), "ties='last'"),
    ],
)
def test_refusals_name_the_cause(build, cause):
    with pytest.raises(VerifierError, match=cause):
        build()


def test_work_past_the_limit_is_refused_with_its_size():
    law = Joint.from_sample(range(12), [k**3 % 101 for k in range(12)])
    with pytest.raises(LimitExceeded, match=r"about \S+ steps"):
        selection_law(law, [x, x**2, 50 - x, 7], squared, n=5000)
