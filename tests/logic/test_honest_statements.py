"""A claim that would be false as its reader takes it, or that says nothing, is not proved."""

import random
from itertools import combinations_with_replacement

import pytest
import sympy

from verifier import VerifierError
from verifier import logic as L
from verifier.logic import E, Family, P, Sum, equal, forall, settle, theorem
from verifier.logic.search.covariances import negative_variances

Y, W, V = (L.random_variable(name) for name in "YWV")
a, s, t = (L.constant(name) for name in "ast")
j, k, chosen = L.index("j", "M"), L.index("k", "M"), L.random_index("r", "M")
losses, v = Family(L.random_variable("L", j)), Family(L.constant("v", j))


@pytest.mark.parametrize(
    "ties",
    [
        [equal(W, losses[chosen])],
        [equal(W, V), equal(V, losses[chosen])],
        [equal(P(equal(W, losses[chosen])), 1)],
        [equal(W, losses[L.argmin(j, L.sample_mean(losses[j]))])],
        [equal(W, L.sample_mean(Y))],
    ],
)
def test_a_sampled_variable_cannot_be_what_the_sample_chose(ties):
    with pytest.raises(VerifierError, match="ties W to the sample"):
        theorem(equal(E(L.sample_mean(W)), E(W)), assuming=ties)


def test_a_chosen_member_may_be_assumed_about():
    mean = L.sample_mean(losses[j])
    assert settle(theorem(equal(E(mean), E(losses[j])), assuming=losses[chosen] > 0)).is_plain


def test_a_name_for_a_sample_mean_is_allowed():
    assert (
        settle(theorem(equal(E(W), E(Y)), assuming=equal(W, L.sample_mean(Y)))).status == "proved"
    )


@pytest.mark.parametrize(
    "claim",
    [
        theorem(E(Y) >= 5, assuming=[equal(E(Y), 2), equal(E(Y**2), 3)]),
        theorem(v[k] <= 0, assuming=forall(j, v[k] < v[j])),
        theorem(a >= 0, assuming=forall(j, v[k] < v[j])),
        theorem(equal(Y, W), assuming=[a > 0, a < 0]),
        L.pitfall(a > 0, assuming=P(Y > 0) > 1),
    ],
)
def test_contradictory_hypotheses_are_vacuous(claim):
    result = settle(claim)
    assert (result.status, result.as_expected) == ("vacuous", False)
    assert result.final_steps[0].theorem.hypotheses <= set(claim.hypotheses)


def test_covariances_are_impossible_just_where_their_matrix_is_indefinite():
    names, choose, seen = [Y, W, V], random.Random(0).choice, set()
    for _ in range(60):
        matrix, facts = sympy.zeros(3), []
        for row, column in combinations_with_replacement(range(3), 2):
            value = choose((1, 2) if row == column else (-1, 0, 1))
            matrix[row, column] = matrix[column, row] = value
            facts.append(equal(L.Cov(names[row], names[column]), value))
        is_possible = not any(True for _ in negative_variances(names, facts))
        assert is_possible == matrix.is_positive_semidefinite
        seen.add(is_possible)
    assert seen == {True, False}


def test_a_family_has_distinct_subscripts():
    with pytest.raises(VerifierError, match="must differ"):
        Family(L.constant("A", j, j))


def test_a_name_has_one_meaning_at_all_its_arguments():
    with pytest.raises(VerifierError, match="named q"):
        theorem(L.define("q", E(Y - s), s) < L.define("q", E(Y - t) + 1, t), assuming=equal(s, t))


def test_ranges_are_printed_where_they_differ():
    assert L.show(equal(Sum(j, a), Sum(L.index("m", "d"), a))) == "Σ_(j ≤ M) a = Σ_(j ≤ d) a"


def test_an_index_in_a_hypothesis_is_every_index_unless_it_is_singled_out():
    assert settle(theorem(Sum(j, v[j]) >= 0, assuming=v[j] >= 0)).status == "proved"
    assert (
        settle(theorem(v[k] >= Sum(j, v[j]), assuming=forall(j, v[k] >= v[j]))).status == "refuted"
    )
