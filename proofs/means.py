"""Squared risk is least at the mean, and splits into noise and distance.

Theorems: mean_minimizes_squared_risk, risk_decomposition.
"""

from verifier.logic import (
    E,
    Proof,
    Term,
    Var,
    X,
    constant,
    define,
    equal,
    function_of_x,
    random_variable,
    theorem,
)

Y, t, g = random_variable("Y"), constant("t"), function_of_x("g")
mu, m = define("μ", E(Y)), define("m", E(Y, given=X))

bias_and_variance = equal(E((Y - t) ** 2), E((Y - mu) ** 2) + (t - mu) ** 2)
mean_is_best = E((Y - mu) ** 2) <= E((Y - t) ** 2)


@theorem(bias_and_variance, mean_is_best)
def mean_minimizes_squared_risk(proof: Proof) -> None:
    """The mean minimises the squared risk, and any other t loses its squared distance from it."""
    square = proof.have(
        equal((Y - t) ** 2, (Y - mu) ** 2 + 2 * (mu - t) * (Y - mu) + (t - mu) ** 2),
        "Write Y − t as (Y − μ) + (μ − t), and square.",
    )
    centred = proof.have(equal(E(Y - mu), 0), "Expectation is linear.")
    split = proof.have(
        bias_and_variance,
        "Take expectations; the cross term is 0.",
        proof.expectation(square),
        centred,
    )
    proof.have(mean_is_best, "A square is not negative.", split, squares=[t - mu])


def risk(predictor: Term) -> Term:
    return define("R", E((Y - predictor) ** 2), predictor)


noise_and_distance = equal(risk(g), risk(m) + E((m - g) ** 2))
noise_is_variance = equal(risk(m), E(Var(Y, given=X)))


@theorem(noise_and_distance, noise_is_variance)
def risk_decomposition(proof: Proof) -> None:
    """A predictor's squared risk is the noise plus its squared distance from E[Y | X]."""
    centred = proof.have(equal(E(Y - m, given=X), 0), "m is a function of X, and comes out.")
    tower = proof.have(
        equal(E((Y - m) * (m - g)), E((m - g) * E(Y - m, given=X))),
        "By the tower law; m − g is a function of X, and comes out.",
    )
    cross_term = proof.have(equal(E((Y - m) * (m - g)), 0), "The cross term is 0.", centred, tower)
    reason = "Write Y − g as (Y − m) + (m − g), square, and take expectations."
    proof.have(noise_and_distance, reason, cross_term)
    proof.have(noise_is_variance, "By the tower law, since Var(Y | X) is E[(Y − m)² | X].")
