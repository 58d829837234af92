"""Sums of independent variables, and the mean and the variance of a sample, for every n.

Theorems: variance_of_independent_sum, sample_mean_moments, sample_variance_is_unbiased,
weak_law_of_large_numbers.
"""

from verifier.logic import (
    Cov,
    E,
    Family,
    Instance,
    P,
    Proof,
    Sum,
    Var,
    constant,
    define,
    equal,
    independent,
    index,
    indicator,
    kronecker,
    random_variable,
    sample_mean,
    size,
    theorem,
)

from . import tails

i, k, n = index("i", "n"), index("k", "n"), size("n")
Z = Family(random_variable("Z", i))
variances_add = equal(Var(Sum(i, Z[i])), Sum(i, Var(Z[i])))


@theorem(variances_add, assuming=independent(Z))
def variance_of_independent_sum(proof: Proof) -> None:
    """The variances of independent variables add."""
    covariance = Cov(Z[i], Z[k])
    expanded = proof.have(
        equal(Var(Sum(i, Z[i])), Sum(i, Sum(k, covariance))), "Expand the square of the sum."
    )
    diagonal = proof.have(
        equal(covariance, kronecker(i, k) * covariance),
        "Two different members are independent, and so uncorrelated.",
        *proof.identities(covariance),
    )
    total = proof.sum(i, proof.sum(k, diagonal))
    proof.have(variances_add, "Only the terms with k = i are left.", expanded, total)


Y = random_variable("Y")
mean = define("Y\u0304", sample_mean(Y))
unbiased, shrinks = equal(E(mean), E(Y)), equal(Var(mean), Var(Y) / n)


@theorem(unbiased, shrinks)
def sample_mean_moments(proof: Proof) -> None:
    """A sample mean has the mean of one observation, and 1/n of its variance."""
    laws = proof.identities(Var(mean))
    proof.have(unbiased, "Each observation has the same expectation.", *laws)
    scaled = proof.have(
        equal(n * Var(mean), Var(Y)), "Of the n² covariances, all but n variances are 0.", *laws
    )
    proof.have(shrinks, "Divide by n.", scaled, *proof.definitions(1 / n))


spread = define("V", sample_mean(Y**2) - mean**2)
S2 = define("S2", n / (n - 1) * spread)


@theorem(equal(E(S2), Var(Y)), assuming=n >= 2)
def sample_variance_is_unbiased(proof: Proof) -> None:
    """The squared deviations from the sample mean, added up and divided by n − 1, are unbiased.

    S2 is the sample variance S². V is the mean of the squared deviations, which is the mean square
    less the squared mean.
    """
    centre, variance = proof.apply(sample_mean_moments, {})
    squares = proof.have(
        equal(E(sample_mean(Y**2)), Var(Y) + E(Y) ** 2),
        "Each observation has the same mean square.",
        *proof.identities(E(sample_mean(Y**2))),
    )
    square = proof.have(
        equal(E(mean**2), Var(Y) / n + E(Y) ** 2), "By sample_mean_moments.", centre, variance
    )
    biased = proof.have(
        equal(n * E(spread), (n - 1) * Var(Y)),
        "Subtract, and multiply by n.",
        squares,
        square,
        *proof.definitions(1 / n),
    )
    proof.have(equal(E(S2), Var(Y)), "Divide by n − 1.", biased, *proof.definitions(1 / (n - 1)))


epsilon, delta = constant("ε"), constant("δ")
strays = P(abs(mean - E(Y)) >= epsilon)


def take_the_least_chance(model: Instance) -> None:
    model.assign(epsilon, model.choose(["1/2", 1, 2]))
    model.assign(delta, Var(Y) / (n * epsilon**2))


@theorem(
    strays <= delta,
    assuming=[epsilon > 0, n * delta * epsilon**2 >= Var(Y)],
    instance=take_the_least_chance,
)
def weak_law_of_large_numbers(proof: Proof) -> None:
    """Once n is at least Var(Y)/(δ ε²), a sample mean is within ε but for a chance of δ."""
    centre, variance = proof.apply(sample_mean_moments, {})
    inverse = proof.definitions(1 / epsilon**2)
    same = proof.check(
        indicator(abs(mean - E(Y)) >= epsilon) <= indicator(abs(mean - E(mean)) >= epsilon), centre
    )
    chebyshev = proof.have(
        strays <= Var(mean) / epsilon**2,
        "By chebyshev_inequality, since the sample mean is unbiased.",
        *proof.apply(tails.chebyshev_inequality, {tails.Y: mean, tails.t: epsilon}),
        proof.expectation(same),
    )
    small = proof.have(
        Var(mean) <= delta * epsilon**2,
        "By sample_mean_moments, this variance is Var(Y)/n.",
        variance,
        *proof.definitions(1 / n),
    )
    proof.have(strays <= delta, "Put these together.", chebyshev, small, *inverse)
