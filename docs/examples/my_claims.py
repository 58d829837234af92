"""A proof file. Run it with: verifier prove docs/examples/my_claims.py"""

from verifier import Distribution
from verifier.logic import (
    E,
    Printed,
    Proof,
    Var,
    X,
    constant,
    equal,
    example,
    pitfall,
    random_variable,
    theorem,
)

Y, Z = random_variable("Y"), random_variable("Z")
a, b = constant("a"), constant("b")

variance_of_a_line = theorem(equal(Var(a * Y + b), a**2 * Var(Y)))

total_variance = theorem(equal(Var(Y), E(Var(Y, given=X)) + Var(E(Y, given=X))))

variances_add = pitfall(equal(Var(Y + Z), Var(Y) + Var(Z)))


@theorem(Var(Y) <= (b - a) ** 2 / 4, assuming=[a <= Y, Y <= b])
def popoviciu(proof: Proof) -> None:
    """A variable confined to an interval has a bounded variance."""
    inside = proof.have((Y - a) * (b - Y) >= 0, "Neither factor is negative.")
    bound = proof.have(
        Var(Y) <= (E(Y) - a) * (b - E(Y)), "Take expectations.", proof.expectation(inside)
    )
    proof.have(
        Var(Y) <= (b - a) ** 2 / 4,
        "The right side is greatest when the mean is the midpoint.",
        bound,
        squares=[2 * E(Y) - a - b],
    )


@example
def a_fair_die() -> list[Printed]:
    """The mean and variance of one throw."""
    die = Distribution.from_sample(range(1, 7))
    return [
        Printed("mean", die.mean(), "3.5"),
        Printed("variance", die.variance(), "2.92", is_rounded=True),
    ]
