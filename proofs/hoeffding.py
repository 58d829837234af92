"""Hoeffding's inequality, for every n, from the tangent of exp and the sign of a derivative.

Theorems: two_point_exponential_bound, hoeffding_lemma, hoeffding_upper_tail, hoeffding_inequality.
"""

import math
from fractions import Fraction

from verifier.logic import (
    E,
    Instance,
    P,
    Proof,
    constant,
    define,
    equal,
    exp,
    indicator,
    integrable,
    random_variable,
    sample_mean,
    size,
    theorem,
)

from . import tails

p, h, x = constant("p"), constant("h"), constant("x")
two_point_bound = 1 - p + p * exp(h) <= exp(p * h + h**2 / 8)


@theorem(two_point_bound, assuming=[p >= 0, p <= 1])
def two_point_exponential_bound(proof: Proof) -> None:
    """Hoeffding's lemma for a variable that is 1 with probability p, and 0 otherwise.

    The ratio of the two sides is 1 at h = 0, and falls as h moves away. Its slope has the sign of
    −h g, and h g ≥ 0 says that the tilted probability p exp(x h)/M changes with x h at a rate of
    at most 1/4. I and J are positive factors that make the derivatives simple.
    """
    u = x * h
    M = define("M", 1 - p + p * exp(u), x)
    g = define("g", (p + u / 4) * M - p * exp(u), x)
    factor = define("I", exp(u**2 / 8 - (1 - p) * u), x)
    weight = define("J", exp(-p * u - u**2 / 8), x)
    root = h * (p + u / 4 - Fraction(1, 2))
    outward = proof.suppose(x >= 0, "Go from 0 towards h: take any such x, and look at x h.")
    mixture = proof.have(M >= 0, "It is a mixture of 1 and an exponential.", proof.positive(exp(u)))
    scaled = proof.have(M * factor >= 0, "I is positive.", mixture, proof.positive(factor))
    slope = proof.have(
        root**2 * M * factor >= 0,
        "So this is not negative. It is the derivative of h g(x) I(x) in x.",
        scaled,
        squares=[root],
    )
    risen = proof.have(
        h * g * factor >= 0,
        "This is 0 at x = 0, and increases.",
        proof.increasing(h * g * factor, x, slope),
        outward,
    )
    sign = proof.have(h * g >= 0, "Divide by I, which is positive.", risen, proof.positive(factor))
    falling = proof.have(
        -h * g * weight <= 0,
        "J is positive. The left side is the derivative of M(x) J(x) in x.",
        sign,
        proof.positive(weight),
    )
    ratio = proof.have(
        M * weight <= 1,
        "This is 1 at x = 0, and decreases.",
        proof.increasing(-M * weight, x, falling),
    )
    exponent = p * h + h**2 / 8
    at_h = proof.have(
        (1 - p + p * exp(h)) * exp(-exponent) <= 1, "Take x = 1.", *proof.apply(ratio, {x: 1})
    )
    proof.have(
        two_point_bound,
        "Multiply by the exponential on the right.",
        at_h,
        proof.positive(exp(exponent)),
        proof.exp_of_sum(exponent, -exponent),
    )


a, b, s, t, n = constant("a"), constant("b"), constant("s"), constant("t"), size("n")
bounded = random_variable("Z", moments=math.inf)
lemma = E(exp(s * (bounded - E(bounded)))) <= exp(s**2 * (b - a) ** 2 / 8)


def take_the_range(model: Instance, values: list[Fraction]) -> None:
    model.assign(a, min(values))
    model.assign(b, max(*values, min(values) + 1))


@theorem(
    lemma,
    assuming=[a <= bounded, bounded <= b, a < b],
    instance=lambda model: take_the_range(model, model.values(bounded)),
)
def hoeffding_lemma(proof: Proof) -> None:
    """A variable in [a, b] has exponential moments no larger than a normal one of SD (b − a)/2."""
    Z, B = bounded, b - a
    w, top, share = define("w", s * (Z - a)), define("h", s * B), define("p", (E(Z) - a) / B)
    reason = "exp lies above its tangent at w."
    at_0 = proof.have(exp(w) * (1 - w) <= 1, reason, proof.tangent(0 * w, w))
    at_h = proof.have(exp(w) * (1 + top - w) <= exp(top), reason, proof.tangent(top, w))
    chord = proof.have(
        B * exp(w) <= (b - Z) + (Z - a) * exp(top),
        "Add these with the weights b − Z and Z − a: exp lies below its chord.",
        at_0,
        at_h,
    )
    inverse = proof.definitions(1 / B)
    mixed = proof.have(
        E(exp(w)) <= 1 - share + share * exp(top),
        "Take expectations, and divide by b − a.",
        proof.expectation(chord),
        *inverse,
    )
    low, high = (proof.expectation(step) for step in proof.hypotheses[:2])
    ends = [
        proof.have(share >= 0, "The mean is at least a.", low, *inverse),
        proof.have(share <= 1, "The mean is at most b.", high, *inverse),
    ]
    exponent, shift = share * top + top**2 / 8, s * (a - E(Z))
    two_points = proof.have(
        E(exp(w)) <= exp(exponent),
        "By two_point_exponential_bound.",
        mixed,
        *proof.apply(two_point_exponential_bound, {p: share, h: top}, *ends),
    )
    shifted = proof.have(
        E(exp(s * (Z - E(Z)))) <= exp(exponent + shift),
        "Multiply by exp(s (a − E[Z])).",
        two_points,
        proof.positive(exp(shift)),
        proof.expectation(proof.exp_of_sum(w, shift)),
        proof.exp_of_sum(exponent, shift),
    )
    same = proof.have(equal(exponent + shift, s**2 * B**2 / 8), "p h is s (E[Z] − a).", *inverse)
    proof.have(lemma, "Put that in the exponent.", shifted, proof.exp(same))


Z = random_variable("Z", moments=1)
deviation, tail = sample_mean(Z) - E(Z), exp(-2 * n * t**2 / (b - a) ** 2)
in_range = [a <= Z, Z <= b, a < b, t > 0]


def take_a_bounded_variable(model: Instance) -> None:
    take_the_range(model, model.values(Z))
    model.assign(t, (b - a) * model.choose([Fraction(1, 4), Fraction(1, 2), Fraction(1, 10)]))


@theorem(P(deviation >= t) <= tail, assuming=in_range, instance=take_a_bounded_variable)
def hoeffding_upper_tail(proof: Proof) -> None:
    """A mean of n independent observations in [a, b] is seldom far above its expectation."""
    V = integrable(Z, math.inf)
    same = proof.bounded(V, a, b)
    best, D = define("s", 4 * t / (b - a) ** 2), sample_mean(V) - E(V)
    each = best**2 * (b - a) ** 2 / 8
    one = proof.have(
        E(exp(best * (V - E(V)))) <= exp(each),
        "By hoeffding_lemma. This s will make the last bound least.",
        *proof.apply(hoeffding_lemma, {bounded: V, s: best}, same),
    )
    whole = proof.have(
        E(exp(n * best * D)) <= exp(n * each),
        "The observations are independent, so their n expectations multiply.",
        proof.independent_copies(sample_mean(best * (V - E(V))), each, one),
    )
    inverse = proof.definitions(1 / (b - a) ** 2)
    rate = proof.have(n * best >= 0, "t is positive.", *inverse, *proof.definitions(n))
    chernoff = proof.have(
        P(D >= t) <= exp(n * each - n * best * t),
        "By chernoff_bound, at the rate n s.",
        *proof.apply(tails.chernoff_bound, {tails.W: D, tails.s: n * best}, rate),
        whole,
        proof.positive(exp(-n * best * t)),
        proof.exp_of_sum(n * each, -n * best * t),
    )
    exponent = proof.have(equal(n * each - n * best * t, tail.args[0]), "Put in s.", *inverse)
    unmarked = proof.check(
        indicator(deviation >= t) <= indicator(D >= t),
        proof.sample_mean(same),
        proof.expectation(same),
    )
    proof.have(
        P(deviation >= t) <= tail,
        "Put that in the exponent.",
        chernoff,
        proof.exp(exponent),
        proof.expectation(unmarked),
    )


@theorem(P(abs(deviation) >= t) <= 2 * tail, assuming=in_range, instance=take_a_bounded_variable)
def hoeffding_inequality(proof: Proof) -> None:
    """A mean of n independent observations in [a, b] is seldom far from its expectation."""
    above = proof.have(
        P(deviation >= t) <= tail,
        "By hoeffding_upper_tail.",
        *proof.apply(hoeffding_upper_tail, {}),
    )
    below = proof.have(
        P(-deviation >= t) <= tail,
        "The same for −Z, which lies in [−b, −a].",
        *proof.apply(hoeffding_upper_tail, {Z: -Z, a: -b, b: -a}),
    )
    either = proof.have(
        indicator(abs(deviation) >= t) <= indicator(deviation >= t) + indicator(-deviation >= t),
        "A large deviation is to one side or the other.",
    )
    proof.have(
        P(abs(deviation) >= t) <= 2 * tail,
        "Take expectations.",
        proof.expectation(either),
        above,
        below,
    )
