"""How far a variable can stray, given its mean, its variance or its exponential moments.

Theorems: markov_inequality, chebyshev_inequality, cantelli_inequality, chernoff_bound.
"""

from verifier.logic import (
    E,
    P,
    Proof,
    Var,
    constant,
    define,
    equal,
    exp,
    indicator,
    integrable,
    random_variable,
    theorem,
)

s, t = constant("s"), constant("t")
Z = random_variable("Z", moments=1)


@theorem(P(Z >= t) <= E(Z) / t, assuming=[Z >= 0, t > 0])
def markov_inequality(proof: Proof) -> None:
    """A nonnegative variable is seldom far above its mean."""
    below = proof.have(t * indicator(Z >= t) <= Z, "The left side is t if Z ≥ t, and 0 otherwise.")
    cleared = proof.have(t * P(Z >= t) <= E(Z), "Take expectations.", proof.expectation(below))
    proof.have(P(Z >= t) <= E(Z) / t, "Divide by t.", cleared, *proof.definitions(1 / t))


Y = random_variable("Y")
D = define("D", Y - E(Y))


@theorem(P(abs(Y - E(Y)) >= t) <= Var(Y) / t**2, assuming=t > 0)
def chebyshev_inequality(proof: Proof) -> None:
    """A variable is seldom many standard deviations from its mean."""
    squared = proof.have(indicator(abs(D) >= t) <= indicator(D**2 >= t**2), "If |D| ≥ t, D² ≥ t².")
    positive = proof.have(D**2 >= 0, "A square is not negative.")
    markov = proof.have(
        P(D**2 >= t**2) <= Var(Y) / t**2,
        "By markov_inequality, for D² and t².",
        *proof.apply(markov_inequality, {Z: D**2, t: t**2}, positive),
    )
    proof.have(
        P(abs(Y - E(Y)) >= t) <= Var(Y) / t**2,
        "Take expectations.",
        proof.expectation(squared),
        markov,
    )


@theorem(P(Y - E(Y) >= t) <= Var(Y) / (Var(Y) + t**2), assuming=t > 0)
def cantelli_inequality(proof: Proof) -> None:
    """On one side of the mean, Chebyshev's bound can be improved."""
    variance = proof.routine(Var(Y) >= 0, "A variance is not negative.")
    total = proof.have(Var(Y) + t**2 > 0, "t is positive.", variance, squares=[t])
    above = proof.have(
        indicator(D >= t) * (t * D - t**2) >= 0, "If D ≥ t, then t D + Var(Y) ≥ t² + Var(Y)."
    )
    squared = proof.have(
        (Var(Y) + t**2) ** 2 * indicator(D >= t) <= (t * D + Var(Y)) ** 2,
        "Square both sides of that; otherwise the left side is 0.",
        above,
        total,
        cases=[D - t],
        squares=[t * D + Var(Y), t * D - t**2],
    )
    mean = proof.have(
        (Var(Y) + t**2) ** 2 * P(D >= t) <= Var(Y) * (Var(Y) + t**2),
        "Take expectations; D has mean 0.",
        proof.expectation(squared),
    )
    once = proof.have((Var(Y) + t**2) * P(D >= t) <= Var(Y), "Divide by Var(Y) + t².", mean, total)
    bound = Var(Y) / (Var(Y) + t**2)
    proof.have(P(Y - E(Y) >= t) <= bound, "Divide again.", once, *proof.definitions(bound, total))


W = random_variable("W", moments=0)
growth = integrable(exp(s * W))


@theorem(P(W >= t) <= exp(-s * t) * E(growth), assuming=[s >= 0, equal(growth, exp(s * W))])
def chernoff_bound(proof: Proof) -> None:
    """An exponential moment bounds the tail, for whichever s ≥ 0 is best."""
    excess = exp(s * (W - t))
    above = proof.have(
        indicator(W >= t) <= excess,
        "The exponential is positive, and is at least 1 where W ≥ t.",
        *proof.definitions(excess),
    )
    split = proof.have(
        indicator(W >= t) <= exp(-s * t) * growth,
        "exp turns a sum into a product.",
        above,
        proof.exp_of_sum(-s * t, s * W),
    )
    proof.have(P(W >= t) <= exp(-s * t) * E(growth), "Take expectations.", proof.expectation(split))
