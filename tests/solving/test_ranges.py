"""Declared signs and orders of parameters."""

import random

import pytest
import sympy

from verifier import VerifierError, solve
from verifier.exact.assumed import is_implied, sign_under


@pytest.mark.parametrize(
    ("declarations", "query", "exact"),
    [
        ("a < b\nY ~ sample(a, b)", "median(Y)", "[a, b]"),
        ("a < b\nY ~ sample(a, b)", "SD(Y) = (b - a)/2", "true"),
        ("0 < a < b", "1/a > 1/b", "true"),
        ("0 < a < b", "sqrt(b^2)", "b"),
        ("a, b > 0", "|a + b|", "a + b"),
        ("a, b > 0", "|a - b|", "abs(a - b)"),
        ("t >= 1", r"\min_t t^2", "1"),
        ("t >= 1", r"\int_{-1}^1 t dt", "0"),
        ("t >= 1", r"\sum_{t=0}^2 t", "3"),
        ("p in (1/2, 1]\nY ~ Bernoulli(p)", "median(Y)", "1"),
        ("t > 0\nt = 2", "t", "2"),
    ],
)
def test_a_range_decides(declarations, query, exact):
    assert solve(declarations, query)[0].exact == exact


@pytest.mark.parametrize(
    ("declarations", "query", "reason"),
    [
        ("t > 0\nt < 0", "1", "cannot hold"),
        ("a < b\nb < c\nc <= a", "1", "cannot hold"),
        ("t > 0\nt = -1", "1", "cannot hold"),
        ("p > 1\nY ~ Bernoulli(p)", "E[Y]", "declared range"),
        ("p < 1/2\nY ~ Bernoulli(p)\nR(p) = Var(Y)", "R(3/4)", "declared range"),
        ("a < b", "a + b > 0", "depends on the sign"),
    ],
)
def test_what_is_outside_a_range_is_refused(declarations, query, reason):
    with pytest.raises(VerifierError, match=reason):
        solve(declarations, query)


def test_a_certified_sign_holds_at_points_of_the_range():
    chance, letters = random.Random(1), sympy.symbols("a b", real=True)
    a, b = letters
    grid = [sympy.Rational(k, 2) for k in range(-4, 5)]
    decided = 0
    for _ in range(120):
        stated = tuple(chance.sample([a > 0, a < b, b <= 1, a + b >= 0, b > -1, a * b > 0], 2))
        terms = chance.sample([a, b, a * b, a**2, b**2, sympy.S.One, 1 / (a + 3)], 2)
        formula = sum(chance.choice([-2, -1, 1, 2]) * term for term in terms)
        sign, is_weak = sign_under(stated, formula), is_implied(stated, formula >= 0)
        decided += sign is not None
        for point in ({a: x, b: y} for x in grid for y in grid if sign or is_weak):
            if all(one.xreplace(point) for one in stated):
                value = formula.xreplace(point)
                assert value * sign > 0 if sign else value >= 0
    assert decided > 15
