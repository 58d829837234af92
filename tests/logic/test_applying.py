import pytest

from verifier import logic as L
from verifier.logic import E, Family, P, Sum, Var, settle, theorem
from verifier.logic.exposition import Exposition

Y, W, t = L.random_variable("Y"), L.random_variable("W", moments=4), L.constant("t")
j, i = L.index("j", "M"), L.index("i", "d")
v, w = Family(L.constant("v", j)), Family(L.constant("w", i))
markov = theorem(P(Y >= t) <= E(Y) / t, assuming=[Y >= 0, t > 0])
total = theorem(Sum(j, v[j]) >= 0, assuming=v[j] >= 0)


def by(goal, source, values, assuming=()):
    def argument(proof):
        proof.have(goal, "", *proof.apply(source, values))

    return settle(theorem(goal, assuming=assuming)(argument))


def test_a_theorem_holds_at_other_terms_and_ranges():
    assert by(P(W**2 >= 9) <= E(W**2) / 9, markov, {Y: W**2, t: 9}).status == "proved"
    values = {L.size("M"): L.size("d"), v[j]: w[i] ** 2}
    assert by(Sum(i, w[i] ** 2) >= 0, total, values).status == "proved"


@pytest.mark.parametrize(
    ("source", "values", "remark"),
    [
        (markov, {Y: W, t: 9}, "no proof"),
        (markov, {Y: W**2, t: W}, "more random"),
        (markov, {Y: W**4, t: 9}, "moments"),
        (theorem(Var(Y) > 0), {}, "not proved"),
    ],
)
def test_what_does_not_fit_is_not_applied(source, values, remark):
    result = by(Var(W) >= 0, source, values)
    assert result.status == "unproved"
    assert remark in result.remark


def test_hoeffding_is_at_hand_for_any_sample_and_without_declared_bounds():
    mean, m = L.sample_mean(Y, "m"), L.size("m")
    goal = P(abs(mean - E(Y)) > t) <= 2 * L.exp(-2 * m * t**2 / 9)

    @theorem(goal, assuming=[Y >= 1, Y <= 4, t > 0])
    def claim(proof):
        proof.have(goal, "", proof.hoeffding(mean, 1, 3, t))

    assert (settle(claim).status, settle(claim).cites) == ("proved", set())


def test_a_supposition_has_a_visible_end():
    @theorem(t <= 1, assuming=t**2 <= 1)
    def claim(proof):
        supposed = proof.suppose(t > 1, "Suppose so.")
        proof.contradiction(supposed, "No.", proof.have(t**2 > 1, "Square.", supposed))

    reasons = [line.reason for line in Exposition(settle(claim)).steps]
    assert reasons[1].endswith("Still supposing (1).")
    assert reasons[2].endswith("This ends the supposition (1).")
