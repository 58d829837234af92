"""Two more bounds for M candidates: when one of them is perfect, and on a mean of a maximum.

Theorems: no_loss_on_a_sample, realizable_bound, maximal_inequality, massart_lemma.
"""

import math
from fractions import Fraction

from verifier.logic import (
    E,
    Family,
    Instance,
    Max,
    P,
    Proof,
    Sum,
    argmax,
    constant,
    define,
    equal,
    exp,
    independent,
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

from . import hoeffding

j, chosen, M, n = index("j", "M"), random_index("ĵ", "M"), size("M"), size("n")
loss, epsilon = random_variable("L", moments=math.inf), constant("ε")
perfect = equal(sample_mean(loss), 0)


def take_a_risky_loss(model: Instance) -> None:
    model.assign(loss, [1, *(model.choose([0, 0, 1, "1/2"]) for _ in model.outcomes[1:])])
    model.assign(epsilon, E(loss) * model.choose([Fraction(9, 10), Fraction(1, 2)]))


@theorem(
    P(perfect) <= exp(-n * epsilon),
    assuming=[loss >= 0, loss <= 1, epsilon > 0, E(loss) > epsilon],
    instance=take_a_risky_loss,
)
def no_loss_on_a_sample(proof: Proof) -> None:
    """A candidate whose risk is above ε is seldom perfect on n observations.

    This is Chernoff's method, at the rate s for which one observation contributes 1 − ε.
    """
    inverse = proof.definitions(1 / E(loss))
    rest = proof.have(1 - epsilon / E(loss) > 0, "The risk is above ε.", *inverse)
    s = define("s", log(rest.fact.args[0]))
    chord = proof.have(
        exp(s * loss) <= 1 - loss + loss * exp(s),
        "exp lies below its chord from 0 to s.",
        proof.tangent(0 * s, s * loss),
        proof.tangent(s, s * loss),
    )
    one = proof.have(
        E(exp(s * loss)) <= 1 - epsilon,
        "Take expectations; exp undoes log.",
        proof.expectation(chord),
        *proof.definitions(s, rest),
    )
    whole = proof.have(
        E(exp(n * s * sample_mean(loss))) <= exp(-n * epsilon),
        "1 − ε ≤ exp(−ε), and the expectations of independent observations multiply.",
        proof.independent_copies(
            sample_mean(s * loss), -epsilon, one, proof.tangent(-epsilon, 0 * s)
        ),
    )
    power = exp(n * s * sample_mean(loss))
    above = proof.have(
        indicator(perfect) <= power,
        "The exponential is positive, and is 1 if the mean is 0.",
        proof.positive(power),
        proof.tangent(power.args[0], 0 * s),
    )
    proof.have(
        P(perfect) <= exp(-n * epsilon), "Take expectations.", proof.expectation(above), whole
    )


L = Family(random_variable("L", j, moments=math.inf))
R, R_hat = Family(define("R", E(L[j]), j)), Family(define("R̂", sample_mean(L[j]), j))


def take_a_realizable_problem(model: Instance) -> None:
    rows = [[model.choose([0, 0, 1]) for _ in model.outcomes] for _ in range(model.size("M") - 1)]
    rows.append([0 for _ in model.outcomes])
    model.assign(L, rows)
    model.assign(epsilon, model.choose([Fraction(1, 10), Fraction(1, 3), Fraction(1, 2)]))
    model.assign(
        chosen, lambda sample: [any(row[at] for at in sample) for row in rows].index(False)
    )


@theorem(
    P(R[chosen] > epsilon) <= M * exp(-n * epsilon),
    assuming=[equal(R_hat[chosen], 0), L[j] >= 0, L[j] <= 1, epsilon > 0],
    instance=take_a_realizable_problem,
)
def realizable_bound(proof: Proof) -> None:
    """If the chosen candidate has no loss on the sample, its risk is seldom above ε."""
    misleads = Family(define("I", indicator(R[j] > epsilon) * indicator(equal(R_hat[j], 0)), j))
    bound = exp(-n * epsilon)
    often = proof.suppose(
        E(misleads[j]) > bound,
        "Fix j, and suppose that candidate j is bad yet often looks perfect.",
    )
    bad = proof.have(
        R[j] > epsilon, "Otherwise the left side would be 0.", often, proof.positive(bound)
    )
    seldom = proof.have(
        P(equal(R_hat[j], 0)) <= bound,
        "By no_loss_on_a_sample.",
        *proof.apply(no_loss_on_a_sample, {loss: L[j]}, bad),
    )
    each = proof.contradiction(often, "These disagree.", seldom, bad)
    is_one = proof.have(
        equal(indicator(R[chosen] > epsilon), misleads[chosen]),
        "The chosen candidate looks perfect.",
    )
    counted = proof.have(
        indicator(R[chosen] > epsilon) <= Sum(j, misleads[j]),
        "No term of this sum is negative.",
        is_one,
        proof.below_sum(j, misleads[j]),
    )
    reason = "Take expectations, and add up the M bounds."
    proof.have(
        P(R[chosen] > epsilon) <= M * bound, reason, proof.expectation(counted), proof.sum(j, each)
    )


Z, s, c = Family(random_variable("Z", j, moments=math.inf)), constant("s"), constant("c")
largest = Max(j, Z[j])


def take_the_least_bound(model: Instance) -> None:
    model.assign(s, model.choose([1, 2, Fraction(1, 2)]))
    model.assign(c, s * max(value for row in model.table(Z) for value in row))


@theorem(
    s * E(largest) <= log(M) + c, assuming=E(exp(s * Z[j])) <= exp(c), instance=take_the_least_bound
)
def maximal_inequality(proof: Proof) -> None:
    """If M variables have small exponential moments, their maximum has a mean of order log M."""
    jensen = proof.have(
        exp(s * E(largest)) <= E(exp(s * largest)),
        "exp lies above its tangent at the mean; take expectations.",
        proof.expectation(proof.tangent(s * largest, s * E(largest))),
    )
    attained = proof.check(equal(s * largest, s * Z[argmax(j, Z[j])]), *proof.definitions(largest))
    counted = proof.have(
        exp(s * largest) <= Sum(j, exp(s * Z[j])),
        "The left side is one term of the sum, and none is negative.",
        proof.exp(attained),
        proof.below_sum(j, exp(s * Z[j]), proof.positive(exp(s * Z[j]))),
    )
    total = proof.have(
        exp(s * E(largest)) <= exp(log(M) + c),
        "Take expectations; the M terms add up to at most M exp(c).",
        jensen,
        proof.expectation(counted),
        proof.sum(j, proof.check(E(exp(s * Z[j])) <= exp(c))),
        proof.exp_of_sum(log(M), c),
        *proof.definitions(log(M)),
    )
    proof.have(
        s * E(largest) <= log(M) + c,
        "Take logarithms.",
        total,
        proof.tangent(s * E(largest), log(M) + c),
        proof.positive(exp(log(M) + c)),
    )


i, r = index("i", "n"), constant("r")
sign, a = Family(random_variable("σ", i, moments=math.inf)), Family(constant("a", j, i))
correlation = Family(define("Z", Sum(i, sign[i] * a[j, i]), j))
massart = E(Max(j, correlation[j])) <= r * sqrt(2 * log(M))


def take_random_signs(model: Instance) -> None:
    model.assign(sign, model.toss_coins(model.choose([1, 2, 3])))
    model.sizes["M"] = model.choose([2, 3])
    (square,) = model.values(Max(j, Sum(i, a[j, i] ** 2)))[:1]
    model.assign(r, Fraction(math.isqrt(math.ceil(square * 100)) + 1, 10))


@theorem(
    massart,
    assuming=[
        independent(sign),
        abs(sign[i]) <= 1,
        equal(E(sign[i]), 0),
        Sum(i, a[j, i] ** 2) <= r**2,
        r > 0,
        M >= 2,
    ],
    instance=take_random_signs,
)
def massart_lemma(proof: Proof) -> None:
    """Among M vectors no longer than r, the best match with random signs is of order √log M."""
    logarithm = proof.have(
        log(M) > 0, "M is above 1.", proof.tangent(0 * M, log(M)), *proof.definitions(log(M))
    )
    root = sqrt(2 * log(M))
    rate = define("s", root / r)
    of_root, inverse = proof.definitions(root, logarithm), proof.definitions(1 / r)
    weight = rate * a[j, i]
    values = {hoeffding.bounded: sign[i], hoeffding.a: -1, hoeffding.b: 1, hoeffding.s: weight}
    centred = proof.check(equal(weight * sign[i], weight * (sign[i] - E(sign[i]))))
    one = proof.have(
        E(exp(weight * sign[i])) <= exp(weight**2 / 2),
        "By hoeffding_lemma. This s will make the last bound least.",
        *proof.apply(hoeffding.hoeffding_lemma, values),
        proof.expectation(proof.exp(centred)),
    )
    whole = proof.have(
        E(exp(rate * correlation[j])) <= exp(Sum(i, weight**2 / 2)),
        "The signs are independent, so their expectations multiply.",
        proof.independent_sum(i, weight * sign[i], weight**2 / 2, one),
    )
    short = proof.check(Sum(i, weight**2 / 2) <= rate**2 * r**2 / 2, squares=[rate])
    exponent = proof.have(
        Sum(i, weight**2 / 2) <= log(M),
        "The vector is no longer than r.",
        short,
        *of_root,
        *inverse,
    )
    mean = proof.have(
        rate * E(Max(j, correlation[j])) <= 2 * log(M),
        "By maximal_inequality.",
        *proof.apply(
            maximal_inequality,
            {Z[j]: correlation[j], s: rate, c: log(M)},
            whole,
            proof.exp(exponent),
        ),
    )
    cleared = proof.check(root * E(Max(j, correlation[j])) <= r * root**2, mean, *of_root, *inverse)
    proof.have(massart, "Divide by s.", cleared, *of_root)
