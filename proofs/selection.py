"""Choosing among M candidates by empirical risk, for any M, any n and any loss.

Theorems: excess_risk_le_twice_deviation, union_bound, uniform_deviation_bound,
threshold_for_confidence, oracle_inequality, excess_risk_le_loss_range, absolute_loss_in_range,
absolute_error_oracle_inequality.

L_j is candidate j's loss on one observation, such as |Y − f_j(X)|.
"""

from fractions import Fraction

from verifier import Distribution, select
from verifier.logic import (
    E,
    Family,
    Instance,
    Lemma,
    Max,
    Min,
    P,
    Proof,
    Sum,
    Term,
    argmax,
    argmin,
    constant,
    define,
    equal,
    exp,
    forall,
    function_of_x,
    index,
    indicator,
    log,
    random_index,
    random_variable,
    sample_mean,
    size,
    smaller,
    sqrt,
    theorem,
)

j, chosen = index("j", "M"), random_index("ĵ", "M")
M, n = size("M"), size("n")
a, B, delta = constant("a"), constant("B"), constant("δ")
L = Family(random_variable("L", j, moments=1))
R = Family(define("R", E(L[j]), j))
R_hat = Family(define("R̂", sample_mean(L[j]), j))

oracle_risk = Min(j, R[j])
deviation = abs(R_hat[j] - R[j])
minimizes_empirical_risk = forall(j, R_hat[chosen] <= R_hat[j])
losses_in_range = [forall(j, a <= L[j]), forall(j, L[j] <= a + B)]


def take_a_sample_winner(model: Instance, of: Family = L) -> None:
    losses = model.table(of)

    def winner(sample: tuple[int, ...]) -> int:
        selection = select(
            Distribution.from_sample(sample),
            range(len(losses)),
            lambda at, j: losses[int(j)][int(at)],
        )
        return model.choose(selection.winners)

    model.assign(chosen, winner)


def take_the_loss_range(model: Instance) -> None:
    losses = [loss for row in model.table(L) for loss in row]
    model.assign(a, min(losses))
    model.assign(B, max(losses) - min(losses) or 1)


def the_oracle(proof: Proof) -> tuple[Term, Lemma]:
    oracle = proof.let("j*", argmin(j, R[j]))
    reason = "A minimum over finitely many candidates is attained."
    return oracle, proof.have(
        equal(oracle_risk, R[oracle]), reason, *proof.definitions(oracle_risk)
    )


within_twice_deviation = R[chosen] - oracle_risk <= 2 * Max(j, deviation)


@theorem(within_twice_deviation, assuming=minimizes_empirical_risk, instance=take_a_sample_winner)
def excess_risk_le_twice_deviation(proof: Proof) -> None:
    """An empirical risk minimiser loses at most twice the largest deviation of the risks."""
    oracle, attained = the_oracle(proof)
    worst = Max(j, deviation)
    uniform = proof.have(
        deviation <= worst, "By the definition of the maximum.", *proof.definitions(worst)
    )
    steps = [
        proof.have(R[chosen] - R_hat[chosen] <= worst, "At the selected candidate.", uniform),
        proof.have(R_hat[chosen] - R_hat[oracle] <= 0, "It has the least empirical risk."),
        proof.have(R_hat[oracle] - R[oracle] <= worst, "At the oracle.", uniform),
    ]
    proof.have(within_twice_deviation, "Add the three bounds.", attained, *steps)


Z, level = Family(random_variable("Z", j, moments=0)), constant("t")


@theorem(P(Max(j, Z[j]) > level) <= Sum(j, P(Z[j] > level)))
def union_bound(proof: Proof) -> None:
    """The chance that one of M events happens is at most the sum of their chances."""
    event, some = Family(define("I", indicator(Z[j] > level), j)), Max(j, Z[j]) > level
    largest = proof.let("k", argmax(j, Z[j]))
    one_event = proof.have(
        equal(indicator(some), event[largest]),
        "The maximum is attained, at an index that may be random.",
        *proof.definitions(Max(j, Z[j])),
    )
    counted = proof.have(
        event[largest] <= Sum(j, event[j]),
        "No term of this sum is negative.",
        proof.below_sum(j, event[j]),
    )
    reason = "Put these together."
    pointwise = proof.have(indicator(some) <= Sum(j, event[j]), reason, one_event, counted)
    reason = "Take expectations."
    proof.have(P(some) <= Sum(j, P(Z[j] > level)), reason, proof.expectation(pointwise))


def tail_bound(t: Term) -> Term:
    return 2 * M * exp(-2 * n * t**2 / B**2)


def take_a_threshold(model: Instance) -> None:
    take_the_loss_range(model)
    model.assign(level, B * model.choose([Fraction(1, 4), Fraction(3, 5), Fraction(9, 10)]))


@theorem(
    P(Max(j, deviation) > level) <= tail_bound(level),
    assuming=[*losses_in_range, B > 0, level > 0],
    instance=take_a_threshold,
)
def uniform_deviation_bound(proof: Proof) -> None:
    """All M empirical risks are close to their risks at once."""
    tail = proof.have(
        P(deviation > level) <= 2 * exp(-2 * n * level**2 / B**2),
        "By hoeffding_inequality, since each candidate is fixed before the sample is seen.",
        proof.hoeffding(R_hat[j], a, B, level),
    )
    union = proof.have(
        P(Max(j, deviation) > level) <= Sum(j, P(deviation > level)),
        "By union_bound.",
        *proof.apply(union_bound, {Z[j]: deviation}),
    )
    reason = "Add up the M tail bounds."
    proof.have(P(Max(j, deviation) > level) <= tail_bound(level), reason, union, proof.sum(j, tail))


logarithm = log(2 * M / delta)
root = sqrt(2 * logarithm / n)
t = define("t", B * root / 2)
is_a_chance = [delta > 0, delta < 1]


def take_a_chance(model: Instance) -> None:
    model.assign(delta, model.choose([Fraction(1, 2), Fraction(9, 10), Fraction(1, 20)]))


def take_a_width_and_a_chance(model: Instance) -> None:
    take_a_chance(model)
    model.assign(B, model.choose([1, 2, Fraction(1, 3)]))


@theorem(
    t > 0,
    equal(tail_bound(t), delta),
    assuming=[B > 0, *is_a_chance],
    instance=take_a_width_and_a_chance,
)
def threshold_for_confidence(proof: Proof) -> None:
    """The threshold t at which the bound on the largest deviation is δ."""
    sizes = proof.definitions(2 * M / delta)
    positive = proof.check(2 * M / delta > 0, *sizes)
    share = proof.have(
        equal(2 * M * exp(-logarithm), delta),
        "exp undoes log.",
        proof.exp_of_sum(-logarithm, logarithm),
        *proof.definitions(logarithm, positive),
    )
    above_one = proof.have(
        logarithm > 0,
        "Otherwise the exponential would be at least 1, but δ < 2M.",
        share,
        *proof.definitions(M),
        proof.tangent(-logarithm, 0 * M),
    )
    per_observation = proof.definitions(1 / n)
    radicand = proof.have(2 * logarithm / n > 0, "n is at least 1.", above_one, *per_observation)
    of_root = proof.definitions(root, radicand)
    proof.have(t > 0, "B is positive, and so is the root.", *of_root)
    exponent = proof.have(
        equal(-2 * n * t**2 / B**2, -logarithm),
        "Square the root, and cancel n and B.",
        *of_root,
        *proof.definitions(1 / B**2),
    )
    proof.have(equal(tail_bound(t), delta), "Put that in the exponent.", proof.exp(exponent), share)


def take_a_bounded_problem(model: Instance) -> None:
    take_a_sample_winner(model)
    take_the_loss_range(model)
    take_a_chance(model)


guarantee = R[chosen] <= oracle_risk + B * root


@theorem(
    P(guarantee) >= 1 - delta,
    assuming=[minimizes_empirical_risk, *losses_in_range, B > 0, *is_a_chance],
    instance=take_a_bounded_problem,
)
def oracle_inequality(proof: Proof) -> None:
    """With probability at least 1 − δ, an empirical risk minimiser is close to the oracle.

    With that probability every empirical risk is within t of its risk. The winner then loses at
    most t at itself and t at the oracle, and 2t is the penalty.
    """
    positive, budget = proof.apply(threshold_for_confidence, {})
    too_far = Max(j, deviation) > t
    tail = proof.have(
        P(too_far) <= tail_bound(t),
        "By uniform_deviation_bound.",
        *proof.apply(uniform_deviation_bound, {level: t}, positive),
    )
    rare = proof.have(
        P(too_far) <= delta, "t is chosen so: threshold_for_confidence.", tail, budget
    )
    excess = proof.have(
        within_twice_deviation,
        "By excess_risk_le_twice_deviation.",
        *proof.apply(excess_risk_le_twice_deviation, {}),
    )
    covered = proof.have(
        indicator(guarantee) >= 1 - indicator(too_far),
        "If no deviation is above t, the excess risk is at most 2t.",
        excess,
    )
    proof.have(P(guarantee) >= 1 - delta, "Take expectations.", proof.expectation(covered), rare)


@theorem(R[chosen] - oracle_risk <= B, assuming=losses_in_range, instance=take_the_loss_range)
def excess_risk_le_loss_range(proof: Proof) -> None:
    """If all losses lie in one interval of length B, any choice is within B of the oracle."""
    low, high = (proof.have(fact, "By hypothesis.") for fact in (a <= L[j], L[j] <= a + B))
    low = proof.have(a <= R[j], "Take expectations.", proof.expectation(low))
    high = proof.have(R[j] <= a + B, "Take expectations.", proof.expectation(high))
    _, attained = the_oracle(proof)
    reason = "Use the upper bound at the selected candidate and the lower bound at the oracle."
    proof.have(R[chosen] - oracle_risk <= B, reason, low, high, attained)


Y, f, b = random_variable("Y", moments=1), Family(function_of_x("f", j, moments=1)), constant("b")
error = Family(define("L", abs(Y - f[j]), j))
values_in_range = [a <= Y, Y <= b, forall(j, a <= f[j]), forall(j, f[j] <= b)]


def take_the_range_of_values(model: Instance) -> None:
    values = [*model.values(Y), *(value for row in model.table(f) for value in row)]
    model.assign(a, min(values))
    model.assign(b, max(*values, min(values) + 1))


@theorem(
    forall(j, abs(Y - f[j]) >= 0),
    forall(j, abs(Y - f[j]) <= b - a),
    assuming=values_in_range,
    instance=take_the_range_of_values,
)
def absolute_loss_in_range(proof: Proof) -> None:
    """If the response and the predictions lie in [a, b], each absolute loss lies in [0, b − a]."""
    proof.have(abs(Y - f[j]) >= 0, "An absolute value is not negative.")
    proof.have(abs(Y - f[j]) <= b - a, "Two points of [a, b] are no further apart than its ends.")


risk, risk_on_sample = (
    Family(define("R", E(error[j]), j)),
    Family(define("R̂", sample_mean(error[j]), j)),
)
width, shortfall = define("B", b - a), risk[chosen] - Min(j, risk[j])
capped = shortfall <= smaller(width, width * root)


def take_an_absolute_error_problem(model: Instance) -> None:
    take_a_sample_winner(model, error)
    take_the_range_of_values(model)
    take_a_chance(model)


@theorem(
    P(capped) >= 1 - delta,
    assuming=[
        forall(j, risk_on_sample[chosen] <= risk_on_sample[j]),
        *values_in_range,
        a < b,
        *is_a_chance,
    ],
    instance=take_an_absolute_error_problem,
)
def absolute_error_oracle_inequality(proof: Proof) -> None:
    """Under absolute error, the winner is within the smaller of B and the penalty of the oracle."""
    low, high = proof.apply(absolute_loss_in_range, {})
    in_range = proof.have(error[j] <= width, "By absolute_loss_in_range.", high)
    losses = {L[j]: error[j], a: 0, B: width}
    likely = proof.have(
        P(shortfall <= width * root) >= 1 - delta,
        "By oracle_inequality, for losses in [0, B].",
        *proof.apply(oracle_inequality, losses, low, in_range),
    )
    always = proof.have(
        shortfall <= width,
        "By excess_risk_le_loss_range.",
        *proof.apply(excess_risk_le_loss_range, losses, low, in_range),
    )
    both = proof.have(
        indicator(capped) >= indicator(shortfall <= width * root),
        "Where both bounds hold, so does the smaller.",
        always,
        cases=[width - width * root],
    )
    proof.have(P(capped) >= 1 - delta, "Take expectations.", proof.expectation(both), likely)
