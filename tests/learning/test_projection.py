from fractions import Fraction as F
from itertools import pairwise

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Abs, Piecewise, sqrt, symbols
from sympy.abc import x

from tests import brute_force as brute
from verifier import (
    Distribution,
    Joint,
    Normal,
    Uniform,
    VerifierError,
    project,
    project_nested,
    squared,
)
from verifier.testing import bases, joint_laws

x1, x2, x3 = symbols("x1:4")
three_points = Distribution.from_sample([-1, 0, 1])
powers = st.integers(1, 6).map(lambda size: [x**k for k in range(size)])
kinked = st.lists(
    st.sampled_from([x**0, x, Abs(x - 1), Piecewise((1, x > 0), (0, True)), x / (1 + x**2), 0 * x]),
    min_size=1,
    max_size=5,
)


def on(points, function):
    return {at: brute.fraction(sympy.S(function).subs(x, at)) for at in points}


@given(joint_laws(), bases() | powers | kinked)
def test_every_level_agrees_with_gram_schmidt(law, basis):
    rows, masses = brute.rows_of(law), brute.masses_of(law.covariate)
    mean = {at: sum(y * m for y, m in brute.conditional(rows, at).items()) for at in masses}
    tables = [on(masses, function) for function in basis]
    levels = project_nested(law, basis)
    for size, level in enumerate(levels, start=1):
        fit, error, dependent = brute.gram_schmidt(masses, tables[:size], mean)
        for found in (level, project(law, basis[:size]), project(law, tables[:size])):
            assert (found.error, found.redundant) == (error, dependent)
            assert found.coefficients == level.coefficients
        assert on(masses, level.function) == fit
        assert all(level.coefficients[index] == 0 for index in dependent)
        assert level.risk == law.risk(fit, squared) == level.noise + error
    for (before, after), reduction in zip(pairwise(levels), levels.reductions, strict=True):
        assert reduction == law.covariate.expect((after.function - before.function) ** 2)


@given(joint_laws(), bases() | powers)
def test_the_gram_formula(law, basis):
    found = project(law, basis)
    rows = brute.rows_of(law)
    tables = [on([at for at, _, _ in rows], function) for function in basis]
    gram = [[sum(m * f[at] * g[at] for at, _, m in rows) for g in tables] for f in tables]
    assert found.gram.tolist() == gram
    assert list(found.target_products) == [sum(m * f[at] * y for at, y, m in rows) for f in tables]
    beta, c = sympy.Matrix(found.coefficients), found.target_products
    assert found.gram * beta == c
    square = law.covariate.expect(lambda at: law.given(at).mean() ** 2)
    assert found.error == square - beta.dot(c)


@settings(max_examples=15)
@given(bases(max_size=3) | powers, st.integers(-2, 2), st.integers(1, 3))
def test_a_uniform_covariate_agrees_with_integration(basis, low, width):
    def mean(function):
        integral = sympy.Poly(function, x).integrate()
        return (integral(low + width) - integral(low)) / width

    for level in project_nested(Uniform(low, low + width), basis, target=x**3 - x):
        residual = x**3 - x - level.function
        assert level.error == mean(residual**2)
        assert all(mean(residual * function) == 0 for function in level.basis)


def test_normal_moments():
    assert Normal(1, 4).expect((x - 1) ** 6) == 15 * 4**3
    assert project(Normal(0, 1), [1, x, x**2], target=x**3).function == 3 * x


@pytest.mark.parametrize(
    ("law", "constant", "error"),
    [(three_points, F(2, 3), F(2, 9)), (Uniform(-1, 1), F(1, 3), F(4, 45)), (Normal(0, 1), 1, 2)],
)
def test_the_symmetric_quadratic(law, constant, error):
    levels = project_nested(law, [1, x, x**2], target=x**2)
    assert [level.function for level in levels] == [constant, constant, x**2]
    assert (levels.errors, levels.reductions) == ((error, error, 0), (0, error))


def test_noise_is_not_approximation_error():
    found = project(Joint.from_sample([0, 0, 1, 1], [-1, 1, 0, 2]), [1, x])
    assert (found.error, found.noise, found.risk) == (0, 1, 1)


def test_dependent_and_badly_scaled_columns():
    cubic = project(three_points, [1, x, x**3], target=x**2)
    assert (cubic.rank, cubic.redundant, cubic.error) == (2, (2,), F(2, 9))
    rows = [(0, 2, 2), (8, 9, 17), (9, 0, 9), (2, 5, 7), (4, 1, 5)]
    collinear = project(Joint.from_sample(rows, [3, 9, 2, 6, 4]), [1, x1, x2, x3])
    assert (collinear.rank, 5 * collinear.risk) == (3, F(24138, 15443))
    rows = [(2e6, 0), (4e6, 1), (6e6, 1), (8e6, 0)]
    assert project(Joint.from_sample(rows, [2, 14, 16, 8]), [1, x1, x2]).coefficients[2] == 10


def test_dependence_among_irrationals_is_found():
    found = project(Distribution.from_sample([sqrt(2), -sqrt(2)]), [1, x**2, x], target=x**3)
    assert (found.coefficients, found.redundant, found.error) == ((0, 0, 2), (1,), 0)


def test_indicators_and_tables_over_labels():
    assert project(three_points, [1, x > 0], target=x).function.subs(x, 1) == 1
    law = Joint.from_sample(["a", "b", "c"], [1, 2, 4])
    assert dict(project(law, [1, {"a": 1, "b": 0, "c": 0}]).function) == {"a": 1, "b": 3, "c": 3}


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: project(three_points, [], target=x), "empty"),
        (lambda: project(three_points, [1]), "target="),
        (lambda: project(three_points, [1 / x], target=x), "undefined at 0"),
        (lambda: project(Normal(0, 1), [x**10**6], target=x), "limit"),
        (lambda: Uniform(1, 1), "low < high"),
        (lambda: Normal(0, 0), "needs variance > 0"),
    ],
)
def test_refusals_name_the_cause(build, cause):
    with pytest.raises(VerifierError, match=cause):
        build()
