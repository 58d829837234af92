"""What the theorems on projection share: a target m, and a space spanned by functions of X."""

from verifier import project
from verifier.logic import (
    E,
    Family,
    Instance,
    Lemma,
    Proof,
    Sum,
    Term,
    X,
    constant,
    define,
    equal,
    forall,
    function_of_x,
    index,
)

m = function_of_x("m")


def squared_distance(first: Term, second: Term) -> Term:
    return E((first - second) ** 2)


class Space:
    """The span of any number of functions, and a fit whose coefficients are still arbitrary."""

    def __init__(
        self, dimension: str, *, basis: str, gram: str, products: str, coefficients: str, fit: str
    ) -> None:
        self.i, self.j = i, j = index("i", dimension), index("j", dimension)
        self.basis = Family(function_of_x(basis, j))
        self.gram = Family(define(gram, E(self.basis[i] * self.basis[j]), i, j))
        self.products = Family(define(products, E(self.basis[i] * m), i))
        self.coefficients = Family(constant(coefficients, j))
        self.fit = define(fit, self.combination(self.coefficients))
        self.normal_equation = equal(self.gram_times(self.coefficients), self.products[i])
        self.normal_equations = forall(i, self.normal_equation)

    def combination(self, coefficients: Family) -> Term:
        return Sum(self.j, coefficients[self.j] * self.basis[self.j])

    def gram_times(self, vector: Family) -> Term:
        """Entry i of Gv."""
        return Sum(self.j, self.gram[self.i, self.j] * vector[self.j])

    def residual_is_orthogonal(self, proof: Proof, *normal_equations: Lemma) -> Lemma:
        return proof.have(
            equal(E(self.basis[self.i] * (m - self.fit)), 0),
            "By linearity this is the difference of the two sides of a normal equation.",
            *normal_equations,
        )

    def orthogonal_to_member(
        self, proof: Proof, orthogonal: Lemma, weight: Term, member: Term
    ) -> Lemma:
        """The residual is orthogonal to `member`, whose coefficient at i is `weight`."""
        scaled = proof.have(
            equal(weight * E(self.basis[self.i] * (m - self.fit)), 0),
            "Multiply by a coefficient.",
            orthogonal,
        )
        return proof.have(
            equal(E(member * (m - self.fit)), 0),
            "Add up: the residual is orthogonal to any member of the space.",
            proof.sum(self.i, scaled),
        )

    def fit_is_nearest(self, proof: Proof, coefficients: Family, member: Term) -> Lemma:
        """From the normal equations, for the member with these coefficients."""
        move = coefficients[self.i] - self.coefficients[self.i]
        orthogonal = self.residual_is_orthogonal(proof)
        return proof.have(
            squared_distance(m, self.fit) <= squared_distance(m, member),
            "So by Pythagoras no member is nearer to m than the projection.",
            self.orthogonal_to_member(proof, orthogonal, move, member - self.fit),
            proof.expectation(proof.check((member - self.fit) ** 2 >= 0)),
        )

    def take_the_projection(self, model: Instance) -> None:
        xs = model.values(X)
        tables = [dict(zip(xs, values, strict=True)) for values in model.table(self.basis)]
        model.assign(self.coefficients, list(project(model.joint_law(m), tables).coefficients))
