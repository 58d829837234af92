"""Absolute and pinball risk are least at medians and quantiles.

Theorems: median_minimizes_absolute_risk, absolute_risk_difference,
absolute_risk_difference_bounds, absolute_risk_minimizer_is_median,
quantile_minimizes_pinball_risk, conditional_median_minimizes_risk.
"""

from fractions import Fraction

from verifier import absolute
from verifier.logic import (
    E,
    Family,
    Instance,
    Lemma,
    Max,
    Min,
    P,
    Proof,
    Term,
    X,
    argmin,
    constant,
    define,
    equal,
    forall,
    function_of_x,
    index,
    indicator,
    positive_part,
    random_variable,
    theorem,
)

HALF = Fraction(1, 2)
Y = random_variable("Y", moments=1)
m, t, u, v, tau = (constant(name) for name in "mtuvτ")


def q(prediction: Term) -> Term:
    return define("q", E(abs(Y - prediction)), prediction)


def tangents(
    proof: Proof, excess: Term, move: Term, slopes: list[Term], given: Term | None
) -> list[Lemma]:
    """A convex loss lies above both of its tangents at a kink, and so does its expectation."""
    reason = "The loss is convex in the prediction, so it lies above its tangent from the"
    return [
        proof.expectation(proof.have(excess >= move * slope, f"{reason} {side}."), given=given)
        for side, slope in zip(("left", "right"), slopes, strict=True)
    ]


def take_a_median(model: Instance) -> None:
    medians = model.law(Y).median()
    model.assign(m, model.choose([medians.low, medians.high, medians.midpoint]))


is_median = [P(Y < m) <= HALF, P(Y <= m) >= HALF]


@theorem(q(m) <= q(t), assuming=is_median, instance=take_a_median)
def median_minimizes_absolute_risk(proof: Proof) -> None:
    """Every median minimises the absolute risk."""
    slopes = [2 * indicator(Y < m) - 1, 2 * indicator(Y <= m) - 1]
    left, right = tangents(proof, abs(Y - t) - abs(Y - m), t - m, slopes, None)
    left = proof.have(q(t) - q(m) >= (t - m) * (2 * P(Y < m) - 1), "Take expectations.", left)
    right = proof.have(q(t) - q(m) >= (t - m) * (2 * P(Y <= m) - 1), "Take expectations.", right)
    reason = "If t ≤ m the first bound is not negative, and if t ≥ m the second is not."
    proof.have(q(m) <= q(t), reason, left, right, cases=[t - m])


def take_a_gap(model: Instance) -> None:
    atoms = model.law(Y).atoms
    ends = [atoms[0] - 1, *atoms, atoms[-1] + 1]
    start = model.choose(range(len(ends) - 1))
    model.assign(u, ends[start])
    model.assign(v, model.choose([ends[start + 1], (ends[start] + ends[start + 1]) / 2]))


F_u = define("F", P(Y <= u), u)


@theorem(
    equal(q(v) - q(u), (v - u) * (2 * F_u - 1)),
    assuming=[u <= v, equal(P(u < Y, Y < v), 0)],
    instance=take_a_gap,
)
def absolute_risk_difference(proof: Proof) -> None:
    """Across a gap with no mass F is constant, and the risk changes by the integral of 2F − 1."""
    inside = indicator(u < Y, Y < v)
    empty = proof.have(
        equal(inside, 0), "An event of probability 0 almost never happens.", proof.vanishes(inside)
    )
    change = proof.have(
        equal(abs(Y - v) - abs(Y - u), (v - u) * (2 * indicator(Y <= u) - 1)),
        "The loss grows by v − u if Y ≤ u, and falls by v − u if Y ≥ v.",
        empty,
    )
    proof.have(
        equal(q(v) - q(u), (v - u) * (2 * F_u - 1)), "Take expectations.", proof.expectation(change)
    )


at_least = q(v) - q(u) >= (v - u) * (2 * F_u - 1)
at_most = q(v) - q(u) <= (v - u) * (2 * P(Y < v) - 1)


@theorem(at_least, at_most, assuming=u < v)
def absolute_risk_difference_bounds(proof: Proof) -> None:
    """For any law, the risk changes at a rate between 2F(u) − 1 and 2F(v−) − 1."""
    change = abs(Y - v) - abs(Y - u)
    low = proof.have(
        change >= (v - u) * (2 * indicator(Y <= u) - 1),
        "The loss grows by v − u if Y ≤ u, and never falls by more than v − u.",
    )
    proof.have(at_least, "Take expectations.", proof.expectation(low))
    high = proof.have(
        change <= (v - u) * (2 * indicator(Y < v) - 1),
        "The loss falls by v − u if Y ≥ v, and never grows by more than v − u.",
    )
    proof.have(at_most, "Take expectations.", proof.expectation(high))


k = index("k", "K")
y = Family(constant("y", k))
distance_to_atoms = Min(k, abs(Y - y[k]))


def take_a_minimizer(model: Instance) -> None:
    law = model.law(Y)
    best = law.minimizers(absolute)
    model.assign(y, list(law.atoms))
    model.assign(m, model.choose([best.inf, best.sup, (best.inf + best.sup) / 2]))


def at_most_half_beyond(proof: Proof, side: str, on_atom: Lemma, taken: Term) -> None:
    """If more than half of the mass lay on one side, the next atom there would beat m."""

    def beyond(far: Term, near: Term) -> Term:
        return far > near if side == "above" else far < near

    def gap(far: Term, near: Term) -> Term:
        return far - near if side == "above" else near - far

    too_much = proof.suppose(P(beyond(Y, m)) > HALF, f"Suppose that most of the mass is {side} m.")
    reach, is_there = define("r", Max(k, abs(y[k] - m))), indicator(beyond(y[k], m))
    distance = is_there * gap(y[k], m) + (1 - is_there) * (reach + 1)
    distances = Family(define("d" if side == "above" else "c", distance, k))
    nearest = proof.let("a" if side == "above" else "b", argmin(k, distances[k]))
    atom = y[nearest]
    covered = proof.have(
        indicator(beyond(Y, m)) <= indicator(beyond(atom, m), gap(Y, atom) >= 0),
        f"Take the nearest atom {side} m. If Y is {side} m, it is an atom that is no nearer.",
        on_atom,
        proof.check(gap(y[k], m) <= reach, *proof.definitions(reach)),
        proof.check(distances[nearest] <= distances[k], *proof.definitions(Min(k, distances[k]))),
        at=[taken],
    )
    exists = proof.have(
        beyond(atom, m),
        "That happens with positive probability, so there is such an atom.",
        too_much,
        proof.expectation(
            proof.check(indicator(beyond(Y, m)) <= indicator(beyond(atom, m)), covered)
        ),
    )
    change = proof.have(
        abs(Y - atom) - abs(Y - m) <= gap(atom, m) * (1 - 2 * indicator(beyond(Y, m))),
        "Moving the prediction from m to that atom passes no value of Y.",
        covered,
        exists,
    )
    better = proof.have(
        q(atom) < q(m),
        "Take expectations: the move helps more of the mass than it hurts.",
        proof.expectation(change),
        exists,
        too_much,
    )
    proof.contradiction(too_much, "But no atom has less risk than m.", better)


@theorem(
    *is_median,
    assuming=[equal(distance_to_atoms, 0), forall(k, q(m) <= q(y[k]))],
    instance=take_a_minimizer,
)
def absolute_risk_minimizer_is_median(proof: Proof) -> None:
    """If Y takes finitely many values and none has less absolute risk than m, m is a median.

    If more than half of the mass lay on one side of m, a move to the nearest atom on that side
    would lower the risk. The nearest atom below m is called y_b, and the nearest above y_a. To pick
    them out, c and d give each atom's distance below and above m. An atom on the wrong side counts
    as r + 1 away, which is further than any other.
    """
    taken = proof.let("κ", argmin(k, abs(Y - y[k])))
    on_atom = proof.have(
        equal(Y, y[taken]), "Y is one of the atoms.", *proof.definitions(distance_to_atoms)
    )
    at_most_half_beyond(proof, "below", on_atom, taken)
    at_most_half_beyond(proof, "above", on_atom, taken)


def pinball_loss(prediction: Term) -> Term:
    loss = tau * positive_part(Y - prediction) + (1 - tau) * positive_part(prediction - Y)
    return define("ρ", loss, prediction)


def take_a_quantile(model: Instance) -> None:
    level = Fraction(model.choose(range(5)), 4)
    quantiles = model.law(Y).quantile(level)
    model.assign(tau, level)
    model.assign(m, model.choose([quantiles.low, quantiles.high]))


@theorem(
    E(pinball_loss(m)) <= E(pinball_loss(t)),
    assuming=[P(Y < m) <= tau, P(Y <= m) >= tau],
    instance=take_a_quantile,
)
def quantile_minimizes_pinball_risk(proof: Proof) -> None:
    """Every τ-quantile minimises the pinball risk at level τ."""
    slopes = [indicator(Y < m) - tau, indicator(Y <= m) - tau]
    left, right = tangents(proof, pinball_loss(t) - pinball_loss(m), t - m, slopes, None)
    excess = E(pinball_loss(t)) - E(pinball_loss(m))
    left = proof.have(excess >= (t - m) * (P(Y < m) - tau), "Take expectations.", left)
    right = proof.have(excess >= (t - m) * (P(Y <= m) - tau), "Take expectations.", right)
    reason = "If t ≤ m the first bound is not negative, and if t ≥ m the second is not."
    proof.have(E(pinball_loss(m)) <= E(pinball_loss(t)), reason, left, right, cases=[t - m])


m_x, f = function_of_x("m", moments=1), function_of_x("f", moments=1)
best_given_x = E(abs(Y - m_x), given=X) <= E(abs(Y - f), given=X)
best_overall = E(abs(Y - m_x)) <= E(abs(Y - f))


def take_conditional_medians(model: Instance) -> None:
    law = model.joint_law(Y)
    model.assign(m_x, model.choose([law.conditional_median("low"), law.conditional_median("high")]))


@theorem(
    best_given_x,
    best_overall,
    assuming=[P(Y < m_x, given=X) <= HALF, P(Y <= m_x, given=X) >= HALF],
    instance=take_conditional_medians,
)
def conditional_median_minimizes_risk(proof: Proof) -> None:
    """A conditional median has the least absolute risk of any predictor, at each X and overall."""
    events = [Y < m_x, Y <= m_x]
    slopes = [2 * indicator(event) - 1 for event in events]
    averaged = tangents(proof, abs(Y - f) - abs(Y - m_x), f - m_x, slopes, X)
    excess = E(abs(Y - f), given=X) - E(abs(Y - m_x), given=X)
    reason = "Take expectations given X; f − m is a function of X, and comes out."
    bounds = [
        proof.have(excess >= (f - m_x) * (2 * P(event, given=X) - 1), reason, step)
        for event, step in zip(events, averaged, strict=True)
    ]
    reason = "Where f ≤ m the first bound is not negative, and where f ≥ m the second is not."
    at_each_x = proof.have(best_given_x, reason, *bounds, cases=[f - m_x])
    proof.have(best_overall, "Take expectations, by the tower law.", proof.expectation(at_each_x))
