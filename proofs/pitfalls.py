"""Tempting claims that are false. The search finds each counterexample.

The hypotheses rule out ties and dependent bases, so that no counterexample leans on one.
"""

from fractions import Fraction

from sympy.abc import x

from verifier import Joint, project
from verifier.logic import (
    E,
    Family,
    Instance,
    Min,
    P,
    Sum,
    Var,
    X,
    constant,
    define,
    equal,
    exp,
    forall,
    function_of_x,
    index,
    linearly_independent,
    pitfall,
    random_variable,
    size,
)

from . import selection
from .spaces import Space, squared_distance
from .spaces import m as target

HALF = Fraction(1, 2)
Y = random_variable("Y")
m, s, t = constant("m"), constant("s"), constant("t")
is_the_only_median = [P(Y < m) < HALF, P(Y <= m) > HALF]

mean_minimizes_absolute_risk = pitfall(
    E(abs(Y - E(Y))) <= E(abs(Y - m)),
    assuming=is_the_only_median,
    title="The mean has no more absolute risk than the median.",
)

median_minimizes_squared_risk = pitfall(
    E((Y - m) ** 2) <= E((Y - E(Y)) ** 2),
    assuming=is_the_only_median,
    title="The median has no more squared risk than the mean.",
)

i = index("i", "n")
xs, ys = Family(constant("x", i)), Family(constant("y", i))

sample_winner_is_oracle = pitfall(
    E(abs(Y - s)) <= E(abs(Y - t)),
    assuming=[
        forall(i, P(equal(Y, ys[i])) > 0),
        Sum(i, abs(ys[i] - s)) < Sum(i, abs(ys[i] - t)),
    ],
    title="A candidate that wins outright on a possible sample has the smaller population risk.",
)

j = index("j", "M")
f, median = Family(function_of_x("f", j)), function_of_x("m")

oracle_attains_bayes_risk = pitfall(
    equal(Min(j, E(abs(Y - f[j]))), E(abs(Y - median))),
    assuming=[
        P(Y < median, given=X) < HALF,
        P(Y <= median, given=X) > HALF,
        E(abs(Y - median)) > 0,
    ],
    title="The best candidate in a dictionary is as good as the conditional median.",
)

L, winner = selection.L, selection.chosen


def let_each_candidate_fit_one_outcome(model: Instance) -> None:
    outcomes = range(len(model.outcomes))
    model.assign(L, [[int(at != fitted) for at in outcomes] for fitted in outcomes])
    model.assign(t, model.choose([HALF, Fraction(2, 3), Fraction(3, 4)]))
    model.sizes["n"] = 1
    selection.take_a_sample_winner(model)


hoeffding_holds_for_the_winner = pitfall(
    P(abs(selection.R_hat[winner] - selection.R[winner]) >= t) <= 2 * exp(-2 * size("n") * t**2),
    assuming=[selection.minimizes_empirical_risk, L[j] >= 0, L[j] <= 1, t > 0],
    instance=let_each_candidate_fit_one_outcome,
    title="Hoeffding's inequality holds for the candidate that the data chose, as for a fixed one.",
)

space = Space("d", basis="φ", gram="G", products="c", coefficients="β", fit="g")


def project_the_conditional_mean(model: Instance) -> None:
    model.assign(target, model.joint_law(Y).conditional_mean())
    space.take_the_projection(model)


positive_risk_implies_approximation_error = pitfall(
    squared_distance(target, space.fit) > 0,
    assuming=[
        equal(target, E(Y, given=X)),
        linearly_independent(space.basis),
        space.normal_equations,
        squared_distance(Y, space.fit) > 0,
    ],
    instance=project_the_conditional_mean,
    title="If the projection has positive risk, it has approximation error.",
)

alpha, intercept, slope = constant("α"), constant("a"), constant("b")
line = define("g", intercept + slope * X)


def project_on_constants_and_lines(model: Instance) -> None:
    fit(model, model.joint_law(target))


def fit(model: Instance, law: Joint) -> None:
    model.assign(alpha, project(law, [1]).coefficients[0])
    for name, value in zip((intercept, slope), project(law, [1, x]).coefficients, strict=True):
        model.assign(name, value)


added_function_strictly_helps = pitfall(
    squared_distance(target, line) < squared_distance(target, alpha),
    assuming=[
        Var(X) > 0,
        equal(E(target - alpha), 0),
        equal(E(target - line), 0),
        equal(E(X * (target - line)), 0),
        squared_distance(target, alpha) > 0,
    ],
    instance=project_on_constants_and_lines,
    title="While error remains, adding an independent function (here X, to 1) reduces it.",
)


def fit_a_sample(model: Instance) -> None:
    pairs = list(zip(model.values(X), model.values(Y), strict=True))
    sample_xs, sample_ys = zip(*(model.choose(pairs) for _ in range(model.size("n"))), strict=True)
    model.assign(xs, sample_xs)
    model.assign(ys, sample_ys)
    fit(model, Joint.from_sample(sample_xs, sample_ys))


sample_residual = ys[i] - intercept - slope * xs[i]

larger_fit_has_lower_risk = pitfall(
    squared_distance(Y, line) <= squared_distance(Y, alpha),
    assuming=[
        forall(i, P(equal(X, xs[i]), equal(Y, ys[i])) > 0),
        size("n") * Sum(i, xs[i] ** 2) > Sum(i, xs[i]) ** 2,
        equal(Sum(i, ys[i] - alpha), 0),
        equal(Sum(i, sample_residual), 0),
        equal(Sum(i, xs[i] * sample_residual), 0),
    ],
    instance=fit_a_sample,
    title="A least-squares line has no more population risk than the constant fitted to the same "
    "sample.",
)
