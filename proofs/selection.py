"""Choosing among M candidates by empirical risk, for any M, any n and any loss.

Theorems: excess_risk_le_twice_deviation, union_bound, oracle_inequality,
excess_risk_le_loss_range. L_j is candidate j's loss on one observation, such as |Y − f_j(X)|.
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
    index,
    indicator,
    log,
    random_index,
    random_variable,
    sample_mean,
    size,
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


def take_a_sample_winner(model: Instance) -> None:
    losses = model.table(L)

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


def compare_with_the_oracle(proof: Proof) -> Lemma:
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
    return proof.have(within_twice_deviation, "Add the three bounds.", attained, *steps)


@theorem(within_twice_deviation, assuming=minimizes_empirical_risk, instance=take_a_sample_winner)
def excess_risk_le_twice_deviation(proof: Proof) -> None:
    """An empirical risk minimiser loses at most twice the largest deviation of the risks."""
    compare_with_the_oracle(proof)


def bound_the_union(proof: Proof, term: Term, level: Term) -> Lemma:
    event = Family(define("I", indicator(term > level), j))
    largest = proof.let("k", argmax(j, term))
    one_event = proof.have(
        equal(indicator(Max(j, term) > level), event[largest]),
        "The maximum is attained, at an index that may be random.",
        *proof.definitions(Max(j, term)),
    )
    counted = proof.have(
        event[largest] <= Sum(j, event[j]),
        "No term of this sum is negative.",
        proof.below_sum(j, event[j]),
    )
    pointwise = proof.have(
        indicator(Max(j, term) > level) <= Sum(j, event[j]),
        "Put these together.",
        one_event,
        counted,
    )
    return proof.have(
        P(Max(j, term) > level) <= Sum(j, P(term > level)),
        "Take expectations.",
        proof.expectation(pointwise),
    )


Z, level = Family(random_variable("Z", j, moments=0)), constant("t")


@theorem(P(Max(j, Z[j]) > level) <= Sum(j, P(Z[j] > level)))
def union_bound(proof: Proof) -> None:
    """The chance that one of M events happens is at most the sum of their chances."""
    bound_the_union(proof, Z[j], level)


logarithm = log(2 * M / delta)
root = sqrt(2 * logarithm / n)
t = define("t", B * root / 2)


def choose_the_threshold(proof: Proof) -> tuple[Lemma, Lemma]:
    """t is positive, and makes Hoeffding's bound δ/M."""
    sizes = proof.definitions(1 / n) + proof.definitions(2 * M / delta)
    positive = proof.have(2 * M / delta > 0, "M is at least 1.", *sizes)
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
        *proof.definitions(exp(-logarithm), positive),
    )
    radicand = proof.have(
        2 * logarithm / n > 0, "n is at least 1.", above_one, *proof.definitions(1 / n)
    )
    of_root = proof.definitions(root, radicand)
    t_positive = proof.have(
        t > 0, "B is positive, and so is the root.", radicand, *of_root, cases=[root]
    )
    exponent = proof.have(
        equal(-2 * n * t**2 / B**2, -logarithm),
        "Square the root, and cancel n and B.",
        *of_root,
        *proof.definitions(1 / B**2),
    )
    budget = proof.have(
        equal(M * 2 * exp(-2 * n * t**2 / B**2), delta),
        "So t is the threshold at which the M tail bounds add up to δ.",
        proof.exp(exponent),
        share,
    )
    return t_positive, budget


def take_a_bounded_problem(model: Instance) -> None:
    take_a_sample_winner(model)
    take_the_loss_range(model)
    model.assign(delta, model.choose([Fraction(1, 2), Fraction(9, 10), Fraction(1, 20)]))


guarantee = R[chosen] <= oracle_risk + B * root


@theorem(
    P(guarantee) >= 1 - delta,
    assuming=[minimizes_empirical_risk, *losses_in_range, B > 0, delta > 0, delta < 1],
    instance=take_a_bounded_problem,
)
def oracle_inequality(proof: Proof) -> None:
    """With probability at least 1 − δ, an empirical risk minimiser is close to the oracle."""
    t_positive, budget = choose_the_threshold(proof)
    tail = proof.have(
        P(deviation > t) <= 2 * exp(-2 * n * t**2 / B**2),
        "By Hoeffding's inequality.",
        proof.hoeffding(R_hat[j], a, B, t, t_positive),
    )
    union = proof.recall(lambda inner: bound_the_union(inner, deviation, t), "By union_bound.")
    too_far = Max(j, deviation) > t
    rare = proof.have(
        P(too_far) <= delta, "Add up the tail bounds.", union, proof.sum(j, tail), budget
    )
    excess = proof.recall(compare_with_the_oracle, "By excess_risk_le_twice_deviation.")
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
