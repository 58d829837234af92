"""z3 on every pointwise step of the bundled proofs, and exact tails against Hoeffding's bound."""

import operator
from fractions import Fraction
from math import comb, prod

import pytest
import z3
from hypothesis import given
from hypothesis import strategies as st

from verifier import Distribution
from verifier import logic as L
from verifier.exact.conversion import from_sympy
from verifier.logic.files import bundled_claims
from verifier.logic.finite_models import SamplePoint
from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import normal
from verifier.logic.results import derivation
from verifier.testing import distributions

RELATIONS = {
    ">=": operator.ge,
    ">": operator.gt,
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
}
THEOREMS = {name: claim for name, claim in bundled_claims().items() if claim.kind == "theorem"}


def in_z3(term):
    """As written, except that expectations, sums and chosen entries go through the normal form."""
    match term.op:
        case "number":
            return z3.RealVal(str(term.data[0]))
        case "named":
            return in_z3(term.args[0])
        case "add":
            return sum(map(in_z3, term.args), z3.RealVal(0))
        case "mul":
            return prod(map(in_z3, term.args), start=z3.RealVal(1))
        case "power":
            return prod([in_z3(term.args[0])] * term.data[0])
        case "abs":
            return z3.Abs(in_z3(term.args[0]))
        case "indicator":
            return z3.If(in_z3(term.args[0]), z3.RealVal(1), z3.RealVal(0))
    if term.op in RELATIONS:
        return RELATIONS[term.op](*map(in_z3, term.args))
    is_atom = any(term in product.args for product in normal(term).args)
    return z3.Real(term.key) if is_atom else in_z3(normal(term))


def follows(goal, premises):
    solver = z3.Solver()
    solver.set(rlimit=20_000_000)
    solver.add(*map(in_z3, premises), z3.Not(in_z3(goal)))
    return solver.check()


@pytest.mark.parametrize("name", THEOREMS)
def test_z3_agrees_with_every_certificate(name, monkeypatch):
    accepted, combine = [], rules.combine

    def recording(goal, premises, proofs):
        accepted.append((goal, [premise.fact for premise in premises]))
        return combine(goal, premises, proofs)

    monkeypatch.setattr(rules, "combine", recording)
    derivation.cache_clear()
    assert derivation(THEOREMS[name]).status == "proved"
    assert {str(follows(*lemma)) for lemma in accepted} == {"unsat"}


def test_z3_can_disagree():
    Y, m, t = L.random_variable("Y"), L.constant("m"), L.constant("t")
    assert follows(abs(Y - t) - abs(Y - m) >= (t - m) * (2 * L.indicator(Y > m) - 1), []) == z3.sat


Z, low, width, t = L.random_variable("Z"), *map(L.constant, ("a", "B", "t"))
IN_RANGE = L.Proof([low <= Z, Z <= low + width, width > 0, t > 0])
HOEFFDING = IN_RANGE.hoeffding(L.sample_mean(Z), low, width, t).theorem


def model_of(law, n, threshold):
    outcomes = [SamplePoint(Fraction(0), from_sympy(mass)) for mass in law.masses]
    model = L.Instance(outcomes, lambda options: options[0], sampled="n")
    model.sizes["n"] = n
    span = law.atoms[-1] - law.atoms[0]
    for name, value in (
        (Z, list(law.atoms)),
        (low, law.atoms[0]),
        (width, span),
        (t, span * threshold),
    ):
        model.assign(name, value)
    return model


@given(distributions(min_size=2, max_size=3), st.integers(1, 10), st.integers(1, 19))
def test_hoeffdings_bound_is_above_exact_tails(law, n, twentieths):
    model = model_of(law, n, Fraction(twentieths, 20))
    assert all(map(model.holds, HOEFFDING.hypotheses))
    assert model.holds(HOEFFDING.fact)


def test_the_tail_is_binomial_and_a_doubled_exponent_would_fail():
    model = model_of(Distribution({0: "1/2", 1: "1/2"}), 60, Fraction(1, 5))
    tail, bound = HOEFFDING.fact.args
    exact = Fraction(sum(comb(60, k) for k in range(61) if abs(k - 30) > 12), 2**60)
    assert model.value(tail) == [exact]
    assert model.holds(HOEFFDING.fact)
    assert not model.holds(tail <= bound**2 / 2)
