"""Squared risk is least at the mean and splits into parts; the mean also gives the best classifier.

Theorems: mean_minimizes_squared_risk, conditional_mean_minimizes_squared_risk, risk_decomposition,
bias_variance_decomposition, bayes_classifier_is_best.
"""

from fractions import Fraction

from verifier.logic import (
    E,
    Instance,
    P,
    Proof,
    Term,
    Var,
    X,
    constant,
    define,
    equal,
    function_of_x,
    independent,
    indicator,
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


splits_given_x = equal(E((Y - g) ** 2, given=X), Var(Y, given=X) + (g - m) ** 2)
best_given_x = E((Y - m) ** 2, given=X) <= E((Y - g) ** 2, given=X)


@theorem(splits_given_x, best_given_x)
def conditional_mean_minimizes_squared_risk(proof: Proof) -> None:
    """At each X, a prediction's squared risk is the variance plus its squared distance from m."""
    square = proof.have(
        equal((Y - g) ** 2, (Y - m) ** 2 + 2 * (m - g) * (Y - m) + (g - m) ** 2),
        "Write Y − g as (Y − m) + (m − g), and square.",
    )
    centred = proof.have(equal(E(Y - m, given=X), 0), "m is a function of X, and comes out.")
    split = proof.have(
        splits_given_x,
        "Take expectations given X; m − g comes out of the cross term, which is then 0.",
        proof.expectation(square, given=X),
        centred,
    )
    proof.have(best_given_x, "A square is not negative.", split, squares=[g - m])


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


fitted = random_variable("F")
three_parts = equal(E((Y - fitted) ** 2), Var(Y) + (E(fitted) - E(Y)) ** 2 + Var(fitted))


@theorem(three_parts, assuming=independent(Y, fitted))
def bias_variance_decomposition(proof: Proof) -> None:
    """The risk of a prediction F, fitted without Y, is noise plus squared bias plus variance."""
    product = proof.have(
        equal(E(Y * fitted), E(Y) * E(fitted)), "By independence.", *proof.identities(E(Y * fitted))
    )
    variances = proof.have(
        equal(Var(Y - fitted), Var(Y) + Var(fitted)), "So the covariance is 0.", product
    )
    proof.have(three_parts, "A mean square is a variance plus a squared mean.", variances)


HALF = Fraction(1, 2)
eta = define("η", E(Y, given=X))
bayes = define("g*", indicator(eta > HALF))


def errs(classifier: Term) -> Term:
    return abs(Y - classifier) > 0


def take_labels(model: Instance) -> None:
    model.assign(Y, indicator(Y > 0))
    model.assign(g, indicator(g > 0))


@theorem(
    P(errs(bayes)) <= P(errs(g)),
    assuming=[equal(Y * (Y - 1), 0), equal(g * (g - 1), 0)],
    instance=take_labels,
)
def bayes_classifier_is_best(proof: Proof) -> None:
    """With labels 0 and 1, no classifier errs less often than the one that picks the likelier."""
    labels = [proof.check(equal(one, indicator(one > 0))) for one in (Y, g)]
    chances = []
    for classifier in (g, bayes):
        wrong = proof.have(
            equal(indicator(errs(classifier)), classifier + Y * (1 - 2 * classifier)),
            "The label and the prediction are each 0 or 1.",
            *labels,
        )
        chances.append(
            proof.have(
                equal(P(errs(classifier)), E(classifier + eta * (1 - 2 * classifier))),
                "Take expectations, by the tower law.",
                proof.expectation(wrong),
            )
        )
    pointwise = proof.have(
        bayes * (1 - 2 * eta) <= g * (1 - 2 * eta),
        "g* is 1 exactly where 1 − 2η is negative.",
        labels[1],
    )
    proof.have(
        P(errs(bayes)) <= P(errs(g)), "Take expectations.", proof.expectation(pointwise), *chances
    )
