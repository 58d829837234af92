"""Each statement, as the kernel proves it, on random laws and beside its false variants."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs import selection
from verifier.exact.conversion import from_sympy
from verifier.exact.errors import Undefined
from verifier.logic import Instance, P, Refused, Term, settle
from verifier.logic.counterexamples import ModelMaker, find_counterexample, meet_hypotheses
from verifier.logic.files import bundled_claims
from verifier.logic.finite_models import SamplePoint
from verifier.logic.instances import sampled_range
from verifier.logic.kernel import rules
from verifier.logic.kernel.terms import ZERO, forall, opened
from verifier.logic.results import prove
from verifier.logic.search.refutation import Effort
from verifier.testing import joint_laws
from verifier.testing.dice import Dice

CLAIMS = bundled_claims()
# For each theorem, the hypotheses without which it has a finite counterexample.
NEEDED = {
    "median_minimizes_absolute_risk": [0, 1],
    "absolute_risk_difference": [0, 1],
    "absolute_risk_difference_bounds": [],
    "absolute_risk_minimizer_is_median": [0, 1],
    "quantile_minimizes_pinball_risk": [0, 1],
    "conditional_median_minimizes_risk": [0, 1],
    "mean_minimizes_squared_risk": [],
    "conditional_mean_minimizes_squared_risk": [],
    "risk_decomposition": [],
    "bias_variance_decomposition": [0],
    "bayes_classifier_is_best": [0],
    "gram_positive_definite": [0, 1],
    "residual_orthogonal_to_basis": [1],
    "projection_minimizes_distance": [1],
    "projection_unique": [1, 2],
    "gram_formula": [1],
    "nested_pythagoras": [0, 2],
    "nested_error_decreases": [0, 2],
    "approximation_error_formula": [0, 1],
    "approximation_error_zero": [0, 1],
    "bessel_inequality": [0],
    "ridge_minimizes_penalized_risk": [0, 1],
    "gauss_markov": [0, 1, 2],
    "markov_inequality": [0, 1],
    "chebyshev_inequality": [0],
    "cantelli_inequality": [0],
    "chernoff_bound": [0],
    "variance_of_independent_sum": [0],
    "sample_mean_moments": [],
    "sample_variance_is_unbiased": [],
    "weak_law_of_large_numbers": [1],
    "two_point_exponential_bound": [],
    "hoeffding_lemma": [0, 1],
    "hoeffding_upper_tail": [0, 1, 3],
    "hoeffding_inequality": [0, 1],
    "excess_risk_le_twice_deviation": [0],
    "union_bound": [],
    "uniform_deviation_bound": [0, 1],
    "threshold_for_confidence": [0],
    "oracle_inequality": [0],
    "excess_risk_le_loss_range": [0, 1],
    "absolute_loss_in_range": [0, 1, 2, 3],
    "absolute_error_oracle_inequality": [],
    "no_loss_on_a_sample": [1, 3],
    "realizable_bound": [0],
    "maximal_inequality": [0],
    "massart_lemma": [1, 3, 4],
}
# These bounds have slack on small laws, so that only a much smaller one is refuted there.
SLACK = {"hoeffding_inequality", "uniform_deviation_bound", "realizable_bound"}
PITFALLS = """mean_minimizes_absolute_risk median_minimizes_squared_risk sample_winner_is_oracle
    oracle_attains_bayes_risk hoeffding_holds_for_the_winner
    positive_risk_implies_approximation_error
    added_function_strictly_helps larger_fit_has_lower_risk"""


@cache
def settled(name):
    return settle(CLAIMS[name])


def test_the_claims_are_those_of_the_notes():
    assert [name for name, claim in CLAIMS.items() if claim.kind == "theorem"] == list(NEEDED)
    assert [name for name, claim in CLAIMS.items() if claim.kind == "pitfall"] == PITFALLS.split()


@pytest.mark.parametrize("name", CLAIMS)
def test_settled_as_expected_and_citing_nothing(name):
    assert settled(name).is_plain
    assert settled(name).cites == set()


@pytest.mark.parametrize("name", NEEDED)
def test_holds_on_random_laws_through_the_library(name):
    claim, met = CLAIMS[name], []
    sampled = sampled_range(claim.facts)

    @settings(max_examples=25)
    @given(joint_laws(max_covariates=2 if sampled else 4, max_size=2), st.data())
    def check(law, data):
        rows = [(*map(from_sympy, pair), from_sympy(mass)) for pair, mass in law.items()]
        dice = Dice(lambda low, high: data.draw(st.integers(low, high)))
        outcomes = [SamplePoint(x, mass) for x, _, mass in rows]
        model = Instance(outcomes, dice.choice, sampled=sampled, max_size=2 if sampled else 3)
        for response in (term for term in claim.names if term.data[0] == "Y"):
            model.assign(response, [y for _, y, _ in rows])
        if any(hypothesis.op == "⊥" for hypothesis in claim.hypotheses):
            model = ModelMaker(claim).drawn(dice.choice, 3, 13, 2)
        with suppress(Undefined):
            meet_hypotheses(model, claim)
        # What the library computed must meet the hypotheses. Only a basis is left to chance.
        if all(model.holds(h) for h in claim.hypotheses if h.op == "independent"):
            assert claim.instance is None or all(map(model.holds, claim.hypotheses))
            if all(map(model.holds, claim.hypotheses)):
                assert all(map(model.holds, claim.conclusions))
                met.append(law)

    check()
    assert len(met) >= 3


def changed(fact, change):
    if fact.op != "forall":
        return change(fact.op, *fact.args)
    index, member = opened(fact.args[0])
    return forall(index, changed(member, change))


def wrong_constant(op, left, right):
    if right == ZERO:
        return Term(op, left, right + 1)
    return Term(op, left, right / 2 if "<" in op else right * 2)


def much_smaller(op, left, right):
    return Term(op, left, right / 20)


def tightened(name):
    return much_smaller if name in SLACK else wrong_constant


def flipped_sign(op, left, right):
    if op != "=":
        return Term(op, -left, -right)
    return left < right if right == ZERO else Term(op, left, -right)


def ignore_the_sample(model):
    model.sizes.update(n=8, M=2)
    selection.take_the_loss_range(model)
    model.assign(selection.chosen, lambda _: 0)
    model.assign(selection.delta, "9/10")


def variants():
    for name, needed in NEEDED.items():
        claim = CLAIMS[name]
        for change in (tightened(name), flipped_sign):
            false = replace(claim, conclusions=(changed(claim.conclusions[-1], change),))
            yield pytest.param(name, false, id=f"{name}-{change.__name__}")
        for at in needed:
            rest = claim.hypotheses[:at] + claim.hypotheses[at + 1 :]
            recipe = ignore_the_sample if name == "oracle_inequality" else claim.instance
            false = replace(claim, hypotheses=rest, instance=recipe)
            yield pytest.param(name, false, id=f"{name}-without_H{at + 1}")
    s = selection
    too_tight = P(s.R[s.chosen] <= s.oracle_risk + s.B * s.root / 100) >= 1 - s.delta
    false = replace(CLAIMS["oracle_inequality"], conclusions=(too_tight,))
    yield pytest.param("oracle_inequality", false, id="oracle_inequality-small_penalty")


@pytest.mark.parametrize(("name", "false"), list(variants()))
def test_a_false_variant_is_refused_and_refuted(name, false):
    theorems = [step.theorem for step in settled(name).final_steps]
    with pytest.raises(Refused, match=r"assumes too much|not reached"):
        rules.establish(false.hypotheses, false.conclusions, theorems)
    # A recipe that meets a dropped hypothesis too would hide what it is needed for.
    tries = (replace(false, instance=recipe) for recipe in (false.instance, None))
    assert any(map(find_counterexample, tries))


@pytest.mark.parametrize("name", NEEDED)
def test_the_true_argument_does_not_prove_a_false_conclusion(name):
    claim = CLAIMS[name]
    false = replace(claim, conclusions=(changed(claim.conclusions[-1], tightened(name)),))
    assert prove(false, Effort(500)).status == "unproved"
