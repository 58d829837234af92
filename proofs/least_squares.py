"""What least squares achieves, in any dimension.

Theorems: approximation_error_formula, approximation_error_zero, bessel_inequality,
ridge_minimizes_penalized_risk, gauss_markov.
"""

from fractions import Fraction

from sympy import Matrix, eye

from verifier.logic import (
    Cov,
    E,
    Family,
    Instance,
    Proof,
    Sum,
    Term,
    Var,
    X,
    constant,
    define,
    equal,
    index,
    kronecker,
    random_variable,
    theorem,
)

from .spaces import Space, m, squared_distance

space = Space("d", basis="φ", gram="G", products="c", coefficients="β*", fit="g*")
i, j, best, g_best = space.i, space.j, space.coefficients, space.fit
Y, beta = random_variable("Y"), Family(constant("β", j))
g = define("g", space.combination(beta))
approximation_error = define("A", squared_distance(m, g_best))


def risk(predictor: Term) -> Term:
    return define("R", squared_distance(Y, predictor), predictor)


def project_the_conditional_mean(model: Instance) -> None:
    model.assign(m, E(Y, given=X))
    space.take_the_projection(model)


@theorem(
    equal(risk(g_best) - risk(m), approximation_error),
    approximation_error <= risk(g) - risk(m),
    assuming=[equal(m, E(Y, given=X)), space.normal_equations],
    instance=project_the_conditional_mean,
)
def approximation_error_formula(proof: Proof) -> None:
    """The least risk in a space, less the noise, is the squared distance from m to the space."""
    excesses = []
    for member in (g_best, g):
        excess = equal(risk(member) - risk(m), squared_distance(m, member))
        cross_term = proof.check(equal((E(Y, given=X) - m) * (m - member), 0))
        reason = "Write Y − g as (Y − m) + (m − g), and square; the cross term has mean 0 given X."
        excesses.append(proof.have(excess, reason, proof.expectation(cross_term)))
    nearest = space.fit_is_nearest(proof, beta, g)
    proof.have(
        approximation_error <= risk(g) - risk(m), "Put these together.", excesses[1], nearest
    )


def put_the_target_in_the_space(model: Instance) -> None:
    model.assign(m, g)
    space.take_the_projection(model)


@theorem(
    equal(approximation_error, 0),
    assuming=[equal(m, g), space.normal_equations],
    instance=put_the_target_in_the_space,
)
def approximation_error_zero(proof: Proof) -> None:
    """A space that contains m has no approximation error, however large the noise."""
    nearest = space.fit_is_nearest(proof, beta, g)
    same = proof.expectation(proof.check(equal((m - g) ** 2, 0)))
    none = proof.have(equal(squared_distance(m, g), 0), "g is m.", same)
    square = proof.expectation(proof.check((m - g_best) ** 2 >= 0))
    proof.have(
        equal(approximation_error, 0), "A mean square is not negative.", nearest, none, square
    )


e = Family(random_variable("e", j))
coordinate = Family(define("c", E(Y * e[j]), j))
bessel = Sum(j, coordinate[j] ** 2) <= E(Y**2)


def take_orthonormal_signs(model: Instance) -> None:
    model.assign(e, model.toss_coins(model.choose([1, 2, 3])))


@theorem(bessel, assuming=equal(E(e[i] * e[j]), kronecker(i, j)), instance=take_orthonormal_signs)
def bessel_inequality(proof: Proof) -> None:
    """The squared coordinates along orthonormal variables add up to at most the mean square."""
    part, weight = define("g", Sum(j, coordinate[j] * e[j])), coordinate[i] * coordinate[j]
    terms = proof.check(equal(weight * E(e[i] * e[j]), weight * kronecker(i, j)))
    length = proof.have(
        equal(E(part**2), Sum(j, coordinate[j] ** 2)),
        "Expand the square; only the terms with equal indices are left.",
        proof.sum(i, proof.sum(j, terms)),
    )
    product = proof.have(equal(E(Y * part), Sum(j, coordinate[j] ** 2)), "Expectation is linear.")
    square = proof.expectation(proof.check((Y - part) ** 2 >= 0))
    rest = proof.have(squared_distance(Y, part) >= 0, "A mean square is not negative.", square)
    proof.have(bessel, "Expand it.", rest, length, product)


penalty = constant("λ")


def penalized(coefficients: Family, fit: Term) -> Term:
    return squared_distance(m, fit) + penalty * Sum(j, coefficients[j] ** 2)


def take_the_ridge_fit(model: Instance) -> None:
    model.assign(penalty, weight := model.choose([1, 3, Fraction(1, 2)]))
    basis, masses = Matrix(model.table(space.basis)), Matrix.diag(*model.masses([]))
    system = basis * masses * basis.T + weight * eye(basis.rows)
    model.assign(best, list(system.solve(basis * masses * Matrix(model.values(m)))))


@theorem(
    penalized(best, g_best) <= penalized(beta, g),
    assuming=[penalty >= 0, equal(space.gram_times(best) + penalty * best[i], space.products[i])],
    instance=take_the_ridge_fit,
)
def ridge_minimizes_penalized_risk(proof: Proof) -> None:
    """A solution of (G + λI)β = c has the least squared distance from m plus λ Σ β²."""
    move, distance = beta[i] - best[i], Sum(j, (beta[j] - best[j]) ** 2)
    slope = proof.have(
        equal(E(space.basis[i] * (m - g_best)), penalty * best[i]),
        "By linearity the left side is c − Gβ*.",
    )
    terms = proof.check(equal(move * slope.fact.args[0], move * penalty * best[i]), slope)
    cross_term = proof.have(
        equal(E((g - g_best) * (m - g_best)), penalty * Sum(i, move * best[i])),
        "Multiply by β − β*, and add up.",
        proof.sum(i, terms),
    )
    split = proof.have(
        equal(
            penalized(beta, g),
            penalized(best, g_best) + squared_distance(g, g_best) + penalty * distance,
        ),
        "Expand both squares around β*; the cross terms cancel.",
        cross_term,
    )
    squares = (
        proof.expectation(proof.check((g - g_best) ** 2 >= 0)),
        proof.sum(i, proof.check(move**2 >= 0)),
    )
    proof.have(
        penalized(best, g_best) <= penalized(beta, g), "Squares are not negative.", split, *squares
    )


row, other, variance = index("i", "n"), index("k", "n"), constant("v")
x, noise = Family(constant("x", row, j)), Family(random_variable("ε", row))
a, gamma = Family(constant("a", row)), Family(constant("γ", j))
response = Family(define("Y", Sum(j, x[row, j] * beta[j]) + noise[row], row))
w = Family(define("w", Sum(j, x[row, j] * gamma[j]), row))


def estimate(weights: Family) -> Term:
    return Sum(row, weights[row] * response[row])


def take_a_linear_model(model: Instance) -> None:
    scale, coins = model.choose([1, 2]), model.toss_coins(model.choose([2, 3]))
    model.assign(noise, [[scale * sign for sign in coin] for coin in coins])
    model.assign(variance, scale**2)
    columns = [model.members(x.members.args[0], (at,)) for at in range(len(coins))]
    design = Matrix([[cell for (cell,) in cells] for cells in columns])
    model.assign(gamma, list(design.pinv() * Matrix([one[0] for one in model.table(a)])))


@theorem(
    equal(E(estimate(w)), E(estimate(a))),
    Var(estimate(w)) <= Var(estimate(a)),
    assuming=[
        equal(E(noise[row]), 0),
        equal(Cov(noise[row], noise[other]), variance * kronecker(row, other)),
        equal(Sum(row, w[row] * x[row, j]), Sum(row, a[row] * x[row, j])),
    ],
    instance=take_a_linear_model,
)
def gauss_markov(proof: Proof) -> None:
    """With uncorrelated errors of one variance, least squares is the best linear unbiased estimate.

    Any weights a estimate Σ c_j β_j without bias, where c = xᵀa. The least-squares estimate of that
    has the weights w = xγ, where xᵀx γ = c: the last hypothesis. These are the projection of a on
    the columns of x, and so are no longer than a.
    """
    gap = a[row] - w[row]
    orthogonal = proof.have(
        equal(Sum(row, gap * x[row, j]), 0), "a − w is orthogonal to each column."
    )
    signal = proof.sum(j, proof.check(equal(beta[j] * orthogonal.fact.args[0], 0), orthogonal))
    errors = proof.sum(row, proof.check(equal(gap * E(noise[row]), 0)))
    reason = "Multiply by β and add up; the errors have mean 0."
    proof.have(equal(E(estimate(w)), E(estimate(a))), reason, signal, errors)
    spreads = []
    for weights in (w, a):
        both = weights[row] * weights[other]
        terms = proof.check(
            equal(both * Cov(noise[row], noise[other]), both * variance * kronecker(row, other))
        )
        spreads.append(
            proof.have(
                equal(Var(estimate(weights)), variance * Sum(row, weights[row] ** 2)),
                "Expand the variance; only the terms with equal indices are left.",
                proof.sum(row, proof.sum(other, terms)),
            )
        )
    scaled = proof.sum(j, proof.check(equal(gamma[j] * orthogonal.fact.args[0], 0), orthogonal))
    pythagoras = proof.have(
        equal(Sum(row, a[row] ** 2), Sum(row, w[row] ** 2) + Sum(row, gap**2)),
        "w is a combination of the columns, so a − w is orthogonal to it.",
        scaled,
    )
    centred = proof.expectation(proof.check((noise[row] - E(noise[row])) ** 2 >= 0))
    positive = proof.have(variance >= 0, "It is a variance.", centred, at=[row])
    longer = proof.sum(row, proof.check(gap**2 >= 0))
    reason = "A sum of squares is not negative."
    proof.have(Var(estimate(w)) <= Var(estimate(a)), reason, *spreads, pythagoras, positive, longer)
