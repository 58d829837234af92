"""Projection of a target m on the span of d linearly independent functions, for any d.

Theorems: gram_positive_definite, residual_orthogonal_to_basis, projection_minimizes_distance,
projection_unique, gram_formula. The target is any function of X with a finite second moment,
such as E[Y | X].
"""

from verifier.logic import (
    E,
    Family,
    Instance,
    Lemma,
    Proof,
    Sum,
    Term,
    constant,
    define,
    equal,
    forall,
    inverse_times,
    linearly_independent,
    theorem,
)

from .spaces import Space, m, squared_distance

space = Space("d", basis="φ", gram="G", products="c", coefficients="β*", fit="g*")
i, j, phi, G, c = space.i, space.j, space.basis, space.gram, space.products
best, g_best = space.coefficients, space.fit
v, w, beta = (Family(constant(name, j)) for name in "vwβ")
g = define("g", space.combination(beta))

independent = linearly_independent(phi)
is_projection = [independent, forall(j, equal(best[j], inverse_times(G, c, j)))]


def quadratic_form(vector: Family) -> Term:
    return Sum(i, vector[i] * space.gram_times(vector))


def coefficients_vanish(proof: Proof, vector: Family, no_length: Lemma) -> Lemma:
    """From vᵀGv ≤ 0 to v = 0."""
    combination = space.combination(vector)
    zero = proof.have(
        equal(combination, 0),
        "A square with mean 0 is 0 almost surely.",
        proof.vanishes(combination**2, no_length),
    )
    return proof.have(
        equal(vector[j], 0), "By linear independence.", proof.zero_coefficients(phi, vector, zero)
    )


def form_is_a_mean_square(proof: Proof, vector: Family) -> Lemma:
    return proof.have(
        equal(quadratic_form(vector), E(space.combination(vector) ** 2)),
        "Expand the square, and take the sums out of the expectation.",
    )


@theorem(quadratic_form(v) > 0, assuming=[independent, Sum(j, v[j] ** 2) > 0])
def gram_positive_definite(proof: Proof) -> None:
    """The Gram matrix of linearly independent functions is positive definite."""
    form_is_a_mean_square(proof, v)
    supposed = proof.suppose(quadratic_form(v) <= 0, "Suppose so, for a contradiction.")
    zero = coefficients_vanish(proof, v, supposed)
    squares = proof.have(equal(v[j] ** 2, 0), "Square.", zero)
    total = proof.have(equal(Sum(j, v[j] ** 2), 0), "Add up.", proof.sum(j, squares))
    proof.contradiction(supposed, "That contradicts v ≠ 0, so the supposition is false.", total)


def normal_equations(proof: Proof) -> Lemma:
    """G is invertible, so β* = G⁻¹c exists and solves Gβ* = c."""
    form_is_a_mean_square(proof, w)
    in_kernel = proof.suppose(forall(i, equal(space.gram_times(w), 0)), "Take any w with Gw = 0.")
    scaled = proof.have(
        equal(w[i] * space.gram_times(w), 0), "Multiply by an entry of w.", in_kernel
    )
    no_length = proof.have(equal(quadratic_form(w), 0), "Add up.", proof.sum(i, scaled))
    invertible = proof.invertible(
        G,
        w,
        "A square matrix with trivial kernel is invertible.",
        coefficients_vanish(proof, w, no_length),
    )
    terms = proof.have(
        equal(G[i, j] * best[j], G[i, j] * inverse_times(G, c, j)), "Multiply by an entry of G."
    )
    return proof.have(
        space.normal_equation,
        "Add up, to get the normal equations.",
        proof.sum(j, terms),
        proof.solution(invertible, c),
    )


def orthogonality(proof: Proof) -> Lemma:
    return space.residual_is_orthogonal(proof, normal_equations(proof))


@theorem(
    forall(i, equal(E(phi[i] * (m - g_best)), 0)),
    assuming=is_projection,
    instance=space.take_the_projection,
)
def residual_orthogonal_to_basis(proof: Proof) -> None:
    """The residual of the projection is orthogonal to every basis function."""
    orthogonality(proof)


pythagoras = equal(
    squared_distance(m, g), squared_distance(m, g_best) + squared_distance(g, g_best)
)


def distance_splits(proof: Proof) -> Lemma:
    orthogonal = proof.recall(orthogonality, "By residual_orthogonal_to_basis.")
    cross_term = space.orthogonal_to_member(proof, orthogonal, beta[i] - best[i], g - g_best)
    return proof.have(pythagoras, "Write m − g as (m − g*) − (g − g*), and square.", cross_term)


@theorem(
    pythagoras,
    squared_distance(m, g_best) <= squared_distance(m, g),
    assuming=is_projection,
    instance=space.take_the_projection,
)
def projection_minimizes_distance(proof: Proof) -> None:
    """No member of the space is nearer to m than the projection."""
    split = distance_splits(proof)
    square = proof.expectation(proof.have((g - g_best) ** 2 >= 0, "A square is not negative."))
    proof.have(
        squared_distance(m, g_best) <= squared_distance(m, g), "Nor is its mean.", split, square
    )


def take_the_projection_twice(model: Instance) -> None:
    space.take_the_projection(model)
    model.assign(beta, [values[0] for values in model.table(best)])


@theorem(
    forall(j, equal(beta[j], best[j])),
    assuming=[*is_projection, squared_distance(m, g) <= squared_distance(m, g_best)],
    instance=take_the_projection_twice,
)
def projection_unique(proof: Proof) -> None:
    """A member of the space that is as near to m as the projection has the same coefficients."""
    difference = Family(define("δ", beta[j] - best[j], j))
    no_length = proof.have(
        E(space.combination(difference) ** 2) <= 0,
        "This is the mean square of g − g*, and g is no further from m than g* is.",
        proof.recall(distance_splits, "By projection_minimizes_distance."),
    )
    zero = coefficients_vanish(proof, difference, no_length)
    proof.have(equal(beta[j], best[j]), "By the definition of δ.", zero)


explained = Sum(i, c[i] * inverse_times(G, c, i))


@theorem(
    equal(squared_distance(m, g_best), E(m**2) - explained),
    assuming=is_projection,
    instance=space.take_the_projection,
)
def gram_formula(proof: Proof) -> None:
    """The approximation error is E[m²] − cᵀG⁻¹c."""
    orthogonal = proof.recall(orthogonality, "By residual_orthogonal_to_basis.")
    cross_term = space.orthogonal_to_member(proof, orthogonal, best[i], g_best)
    terms = proof.have(
        equal(c[i] * best[i], c[i] * inverse_times(G, c, i)), "Multiply by an entry of c."
    )
    product = proof.have(equal(E(m * g_best), explained), "Add up.", proof.sum(i, terms))
    proof.have(
        equal(squared_distance(m, g_best), E(m**2) - explained),
        "The left side is E[m²] − E[m g*] − E[g* (m − g*)].",
        cross_term,
        product,
    )
