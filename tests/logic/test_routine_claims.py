import pytest

from verifier import VerifierError
from verifier import logic as L
from verifier.logic import Cov, E, Family, P, Printed, Sum, Var, X, equal, settle, theorem
from verifier.logic.counterexamples import find_counterexample
from verifier.logic.kernel.terms import entry, family

Y, Z, f = L.random_variable("Y"), L.random_variable("Z"), L.function_of_x("f")
a, b, j, k = L.constant("a"), L.constant("b"), L.index("j", "d"), L.index("k", "d")
W, v, m = Family(L.random_variable("W", j)), Family(L.constant("v", j)), E(Y, given=X)

TRUE = {
    "scaling": theorem(equal(Var(a * Y + b), a**2 * Var(Y))),
    "total variance": theorem(equal(Var(Y), E(Var(Y, given=X)) + Var(m))),
    "variance of a sum": theorem(equal(Var(Sum(j, W[j])), Sum(j, Sum(k, Cov(W[j], W[k]))))),
    "Jensen": theorem(abs(E(Y)) <= E(abs(Y)), E(Y) ** 2 <= E(Y**2)),
    "triangle": theorem(E(abs(Y + Z)) <= E(abs(Y)) + E(abs(Z))),
    "Markov": theorem(P(Y >= a) <= E(Y) / a, assuming=[Y >= 0, a > 0]),
    "Chebyshev": theorem(P(abs(Y - E(Y)) >= a) <= Var(Y) / a**2, assuming=a > 0),
    "conditioning": theorem(Var(m) <= Var(Y), E((Y - m) ** 2) <= E((Y - f) ** 2)),
    "Bhatia and Davis": theorem(Var(Y) <= (b - E(Y)) * (E(Y) - a), assuming=[a <= Y, Y <= b]),
    "no variance": theorem(equal(Y, E(Y)), assuming=equal(Var(Y), 0)),
    "Popoviciu": theorem(Var(Y) <= (b - a) ** 2 / 4, assuming=[a <= Y, Y <= b]),
    "Cauchy and Schwarz": theorem(E(Y * Z) ** 2 <= E(Y**2) * E(Z**2)),
    "correlation": theorem(Cov(Y, Z) ** 2 <= Var(Y) * Var(Z)),
    "Cauchy for sums": theorem(Sum(j, v[j] * W[j]) ** 2 <= Sum(j, v[j] ** 2) * Sum(j, W[j] ** 2)),
    "mean deviation": theorem(E(abs(Y - E(Y))) <= L.sqrt(Var(Y))),
    "conditioning shrinks": theorem(E(Var(Y, given=X)) <= Var(Y), E(abs(m)) <= E(abs(Y))),
    "triangle for sums": theorem(abs(Sum(j, v[j])) <= Sum(j, abs(v[j]))),
    "mean of a maximum": theorem(L.Max(j, E(W[j])) <= E(L.Max(j, W[j]))),
    "mean below maximum": theorem(Sum(j, v[j]) / L.size("d") <= L.Max(j, v[j])),
    "union": theorem(P(L.Max(j, W[j]) > a) <= Sum(j, P(W[j] > a))),
    "exponential": theorem(
        equal(L.exp(a + b), L.exp(a) * L.exp(b)), L.exp(a) < L.exp(b), assuming=a < b
    ),
    "logarithm": theorem(L.log(a) <= a - 1, assuming=a > 0),
}
FALSE = {
    "variances add": theorem(equal(Var(Y + Z), Var(Y) + Var(Z))),
    "Markov for any sign": theorem(P(Y >= a) <= E(Y) / a, assuming=a > 0),
    "Popoviciu, too tight": theorem(Var(Y) <= (b - a) ** 2 / 5, assuming=[a <= Y, Y <= b]),
    "correlation below 1": theorem(Cov(Y, Z) ** 2 < Var(Y) * Var(Z), assuming=Var(Y) * Var(Z) > 0),
    "a far threshold": theorem(E(Y) <= 1000),
    "maximum and mean commute": theorem(L.Max(j, E(W[j])) >= E(L.Max(j, W[j]))),
    "deviations add": theorem(equal(L.sqrt(Var(Y + Z)), L.sqrt(Var(Y)) + L.sqrt(Var(Z)))),
}


@pytest.mark.parametrize("claim", TRUE.values(), ids=TRUE)
def test_the_statement_alone_is_enough(claim):
    assert settle(claim).status == "proved"


@pytest.mark.parametrize("claim", FALSE.values(), ids=FALSE)
def test_a_false_claim_is_refuted(claim):
    assert settle(claim).status == "refuted"


def test_a_true_claim_that_is_out_of_reach_is_not_refuted():
    assert settle(theorem(L.exp(a) + L.exp(-a) <= 2 * L.exp(a**2 / 2))).status == "unproved"


def test_a_denominator_must_be_shown_not_to_be_zero():
    result = settle(theorem(equal(1 / a, 1 / a)))
    assert (result.status, "undefined" in result.remark) == ("unproved", True)
    assert settle(theorem(equal(a / a, 1), assuming=a < 0)).status == "proved"


def test_a_supposition_that_is_left_open_proves_nothing():
    assert settle(theorem(a > 0)(lambda proof: proof.suppose(a > 0, ""))).status == "refuted"


def shrink_the_range(model):
    model.assign(W, [1, 2])
    model.assign(L.random_index("r", "d"), lambda _: 1)
    model.assign(W, [1])


@pytest.mark.parametrize(
    "bend",
    [
        lambda model: model.assign(W, []),
        lambda model: model.assign(j, lambda _: 9),
        lambda model: model.assign(L.random_index("r", "d"), lambda _: 9),
        shrink_the_range,
    ],
    ids=["empty range", "fixed index", "index out of range", "range shrunk"],
)
def test_an_impossible_model_refutes_nothing(bend):
    true = L.size("d") >= 1, W[j] <= L.Max(k, W[k]), W[L.random_index("r", "d")] <= L.Max(k, W[k])
    assert find_counterexample(theorem(*true, instance=bend)) is None


def test_contradictory_hypotheses_are_pointed_out():
    assert "contradict" in settle(theorem(equal(Y, Z), assuming=[a > 0, a < 0])).remark


MALFORMED = {
    "Python's ==": E(Y) == a,
    "a term": E(Y),
    "two variables of one name": L.constant("Y") <= Y,
    "two definitions of one name": L.define("q", a) < L.define("q", a + 1),
    "two families of one name": Sum(j, L.define("q", W[j], j)) < Sum(k, L.define("q", -W[k], k)),
    "a definition named as a variable": L.define("a", a**2) >= 0,
}


@pytest.mark.parametrize("fact", MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_claim_is_refused(fact):
    with pytest.raises(VerifierError):
        theorem(fact)


def test_a_definition_cannot_pass_for_an_entry_at_a_random_index():
    chosen = L.random_index("r", "d")
    with pytest.raises(VerifierError, match="Family"):
        L.define("R", E(W[chosen]), chosen)


@pytest.mark.parametrize(
    ("printed", "is_rounded", "agrees"),
    [("2/3", False, True), ("0.667", False, False), ("0.667", True, True), ("0.666", True, False)],
)
def test_printed_numbers(printed, is_rounded, agrees):
    assert Printed("share", "2/3", printed, is_rounded).agrees is agrees


def test_a_tie_is_rounded_either_way():
    printed = ("0.11", "0.12", "0.13", "0.14")
    assert [p for p in printed if Printed("share", "1/8", p, True).agrees] == ["0.12", "0.13"]


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (a - (b - Y), "a − (b − Y)"),
        ((-a) ** 2 - a**2, "(−a)² − a²"),
        (a / (b * Y), "a/(b Y)"),
        (a / (b / Y), "a/(b/Y)"),
        (Sum(j, W[j]) * a, "(Σ_j W_j) a"),
        (Sum(j, W[j] + a), "Σ_j (W_j + a)"),
        (a - L.Min(j, W[j]), "a − min_j W_j"),
        (a - -b * Y, "a − (−b Y)"),
        (Cov(Y, Z, given=X), "Cov(Y, Z | X)"),
        (E((Y - E(Z)) ** 2), "E[(Y − E[Z])²]"),
        (entry(family(j, Sum(k, W[j] * W[k])), L.random_index("k", "d")), "Σ_i W_k W_i"),
    ],
    ids=lambda _: "",
)
def test_printing_keeps_the_meaning(term, text):
    assert L.show(term) == text


def test_a_routine_step_inside_a_written_proof():
    claim = theorem(E(Y) ** 2 <= E(Y**2) + 1)

    @claim
    def with_a_step(proof):
        proof.routine(Var(Y) >= 0, "A variance is not negative.")

    assert settle(with_a_step).status == "proved"
