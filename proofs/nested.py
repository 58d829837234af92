"""Projections on two spaces, of any dimensions, of which the second contains the first.

Theorems: nested_pythagoras, nested_error_decreases. Neither basis need be independent: a
projection is any solution of the normal equations. The proofs hold for any member g of the smaller
space; its normal equations are stated so that A1 is that space's approximation error.
"""

from verifier.logic import (
    E,
    Family,
    Instance,
    Lemma,
    Proof,
    Sum,
    constant,
    define,
    equal,
    forall,
    index,
    theorem,
)

from .spaces import Space, m, squared_distance

small = Space("d", basis="φ", gram="G", products="c", coefficients="α", fit="g")
large = Space("D", basis="ψ", gram="H", products="b", coefficients="β", fit="h")
k = index("k", "d")
T = Family(constant("T", k, large.j))
in_large_basis = Sum(large.j, T[k, large.j] * large.basis[large.j])

nested_projections = [
    forall(k, equal(small.basis[k], in_large_basis)),
    small.normal_equations,
    large.normal_equations,
]
error_small = define("A1", squared_distance(m, small.fit))
error_large = define("A2", squared_distance(m, large.fit))
pythagoras = equal(error_small - error_large, squared_distance(large.fit, small.fit))


def take_nested_projections(model: Instance) -> None:
    model.assign(small.basis, in_large_basis)
    small.take_the_projection(model)
    large.take_the_projection(model)


def errors_differ_by_the_step(proof: Proof) -> Lemma:
    i, residual = large.i, m - large.fit
    terms = proof.have(
        equal(small.coefficients[k] * small.basis[k], small.coefficients[k] * in_large_basis),
        "Multiply by a coefficient.",
    )
    gamma = Family(define("γ", Sum(k, small.coefficients[k] * T[k, i]), i))
    contained = proof.have(
        equal(small.fit, large.combination(gamma)),
        "Add up: g is a member of the larger space.",
        proof.sum(k, terms),
    )
    step = large.fit - large.combination(gamma)
    orthogonal = large.orthogonal_to_member(
        proof, large.residual_is_orthogonal(proof), large.coefficients[i] - gamma[i], step
    )
    same = proof.have(
        equal((large.fit - small.fit) * residual, step * residual), "Substitute for g.", contained
    )
    cross_term = proof.have(
        equal(E((large.fit - small.fit) * residual), 0),
        "Take expectations.",
        proof.expectation(same),
        orthogonal,
    )
    return proof.have(pythagoras, "Write m − g as (m − h) + (h − g), and square.", cross_term)


@theorem(pythagoras, assuming=nested_projections, instance=take_nested_projections)
def nested_pythagoras(proof: Proof) -> None:
    """The approximation error falls by the squared distance between the two projections."""
    errors_differ_by_the_step(proof)


@theorem(
    error_large >= 0,
    error_large <= error_small,
    assuming=nested_projections,
    instance=take_nested_projections,
)
def nested_error_decreases(proof: Proof) -> None:
    """A larger space never has a larger approximation error."""
    difference = proof.recall(errors_differ_by_the_step, "By nested_pythagoras.")
    residual, step = (
        proof.expectation(proof.have(term**2 >= 0, "A square is not negative."))
        for term in (m - large.fit, large.fit - small.fit)
    )
    proof.have(error_large >= 0, "Take expectations.", residual)
    proof.have(error_large <= error_small, "Take expectations.", step, difference)
