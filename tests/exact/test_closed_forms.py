"""Closed forms against mpmath's quadrature and against sums added term by term."""

import mpmath
import pytest
import sympy
from sympy import (
    Abs,
    Max,
    Piecewise,
    Rational,
    S,
    atan,
    binomial,
    cos,
    erf,
    exp,
    factorial,
    log,
    oo,
    pi,
    sin,
    sqrt,
)

from verifier.exact.closed import Divergent, closed_integral, closed_limit, closed_sum
from verifier.exact.closed.proposals import within_budget
from verifier.exact.errors import Undecided, Undefined

x, k, a, b, p, m, n = sympy.symbols("x k a b p m n", real=True)
KNOWN = (a > 0, b > 0, p > 0, p < 1, n >= 4)
VALUES = {a: Rational(7, 3), b: Rational(3, 2), p: Rational(2, 7), m: Rational(-4, 5), n: S(9)}
HALF = S.Half

INTEGRALS = [
    ((x + m) ** 3, m, a),
    (x**2 * exp(-a * x), 0, oo),
    (x**3 * exp(2 * x), -oo, m),
    (x * 2**-x, 1, 3),
    (x ** (a - 1) * exp(-b * x) * (1 + x), 0, oo),
    (sqrt(x) * exp(-x), 1, 4),
    (x * (x / b) ** (a - 1) * exp(-((x / b) ** a)), 0, oo),
    (exp(-b / x) / x**4, 0, oo),
    (x**4 * exp(-((x - m) ** 2) / (2 * a**2)), -oo, oo),
    (x**2 * exp(x - x**2), 1, oo),
    (x * exp(x**2), 0, 1),
    (x**2 * exp(-(x**3)), -1, oo),
    (exp(-((log(x) - m) ** 2) / 2), 0, oo),
    (x ** (a - 1) * (1 - x) ** (b - 1) * x, 0, 1),
    (x**2 * (1 - x) ** b, 0, p),
    (1 / sqrt(x - x**2), 0, 1),
    (x**2 * sqrt(1 - x**2), -1, 1),
    (sqrt(4 - x**2), 0, 1),
    (x**2 * (1 + x**2 / 5) ** Rational(-7, 2), -oo, oo),
    (sqrt(x) / (1 + 2 * x) ** 4, 0, oo),
    (x / (1 + x) ** (a + 2), 0, oo),
    (x ** (-a - 1), b, oo),
    (1 / x, -3, -1),
    (1 / x, a, b),
    (x**2 * log(x) ** 2, 0, 2),
    (log(x) * exp(-x), 0, oo),
    (log(x) / x, 1, 3),
    (x * log(1 - x), 0, 1),
    (log(1 + x**2), 0, 1),
    (1 / (x * log(x) ** 2), 2, 5),
    (1 / (1 + x**2), -oo, oo),
    ((x + 3) / (x**2 + x + 1) ** 2, 0, oo),
    (1 / (x**2 + a**2), 0, oo),
    (1 / (x * (2 * x + 1)), 1, oo),
    (x**3 / (x**2 - 2), 2, 3),
    (x * sin(3 * x + 1) * exp(-x), 0, oo),
    (sin(x) ** 2 * cos(x) ** 2 * x, 0, pi),
    (exp(-x) / (1 + exp(-x)) ** 2, -oo, 1),
    (exp(-x - exp(-x)), -3, oo),
    (x * atan(x), 0, 1),
    (erf(x), 0, 2),
    (Abs(x - 1) * exp(-Abs(x)), -oo, oo),
    (Max(x**2, 2 - x), -3, 3),
    (Abs(x - p), 0, 1),
    (Piecewise((x, exp(x) < 2), (1, True)), 0, 1),
    (cos(x) * exp(sin(x)), 0, 1),
    (sympy.tan(x), 0, 1),
    (x / sqrt(1 + x**2), 0, 2),
    (sympy.cosh(x) * exp(-2 * x), 0, oo),
]


def number(formula):
    return float(S(formula).subs(VALUES))


@pytest.mark.parametrize(("formula", "low", "high"), INTEGRALS, ids=str)
def test_integrals(formula, low, high):
    ends = [number(low), number(high)]
    cuts = [c for c in (-2, 0, 2 / 7, mpmath.log(2), 1) if min(ends) < c < max(ends)]
    with mpmath.workdps(20):
        f = sympy.lambdify(x, formula.subs(VALUES), "mpmath")
        expected = float(mpmath.quad(f, [ends[0], *cuts, ends[1]]))
    assert number(closed_integral(formula, x, low, high, KNOWN)) == pytest.approx(expected, 1e-8)


@pytest.mark.parametrize(
    ("formula", "low", "high"),
    [
        (1 / x, 0, 1),
        (1 / x**2, -1, 1),
        (x / (1 + x**2), -oo, oo),
        (1 / sqrt(x), 1, oo),
        (exp(a * x), 0, oo),
        (sin(x), 0, oo),
        (exp(-x) / x, 0, oo),
        (x**2 * (1 + x**2) ** -Rational(3, 2), -oo, oo),
        (1 / (x * log(x)), 2, oo),
        (1 / (x**2 - 2), 0, 2),
    ],
    ids=str,
)
def test_divergent_integrals(formula, low, high):
    with pytest.raises(Divergent):
        closed_integral(formula, x, low, high, KNOWN)


@pytest.mark.parametrize(
    ("formula", "low", "high"),
    [
        ((exp(-x) - exp(-2 * x)) / x, 0, oo),  # each half diverges, but not the whole
        (1 / cos(x) ** 2, 0, 3),  # the primitive jumps
        (exp(m * x), 0, oo),
        (x**x, 0, 1),
    ],
    ids=str,
)
def test_what_is_not_known_is_undecided(formula, low, high):
    with pytest.raises(Undecided):
        closed_integral(formula, x, low, high)


def test_conditions_of_convergence_are_required():
    needed = []
    assert closed_integral(exp(-m * x), x, 0, oo, (), needed.append) == 1 / m
    assert closed_sum(a**k, k, 0, oo, [a > 0], needed.append).equals(1 / (1 - a))
    assert needed == [m > 0, a < 1]


SUMS = [
    (k**3 + a * k, 1, n),
    (k * p**k, 2, n),
    (k**2 / 2**k, 1, oo),
    (k * (1 - p) ** (k - 1) * p, 1, oo),
    (exp(-a * k), n, oo),
    (k**2 * exp(-a) * a**k / factorial(k), 0, oo),
    (a**k / factorial(k + 1), 3, oo),
    (a**k / (factorial(k) * (k + 1)), 0, oo),
    (a**k / factorial(k - 2), 2, oo),
    (k * a**k / factorial(k), n, oo),
    (m ** (2 * k) / factorial(2 * k), 0, oo),
    ((-1) ** k * k * m ** (2 * k + 1) / factorial(2 * k + 1), 0, oo),
    (k**2 * binomial(n, k) * p**k * (1 - p) ** (n - k), 0, n),
    (binomial(n, k), 1, n - 1),
    (binomial(n, k) / (k + 1), 0, n),
    ((-1) ** k * binomial(n, k), 0, n),
    (binomial(n, k) ** 2, 0, n),
    (k * binomial(20, k) * p**k, 0, oo),
    (k * binomial(k - 1, n - 1) * p**n * (1 - p) ** (k - n), n, oo),
    (binomial(k, 3) * p**k, 0, oo),
    (binomial(k + 2, k) * p**k, n, oo),
    (binomial(2 * k, k) / 8**k, 0, oo),
    (k * factorial(k), 1, n),
    (1 / (k * (k + 2)), 1, n),
    (1 / k, 1, n),
    (p**k / (k * (k + 1)), 1, oo),
    (Abs(k - Rational(5, 2)) * HALF**k, 0, oo),
    (Piecewise((k, k <= 20), (1, True)) * 3**-k, 0, oo),
    (HALF ** Abs(k), -oo, oo),
]


@pytest.mark.parametrize(("formula", "low", "high"), SUMS, ids=str)
def test_sums(formula, low, high):
    first, last = max(number(low), -90), min(number(high), 170)
    term = formula.subs(VALUES)
    expected = sum(float(term.xreplace({k: S(j)})) for j in range(int(first), int(last) + 1))
    assert number(closed_sum(formula, k, low, high, KNOWN)) == pytest.approx(expected, 1e-10, 1e-9)


def test_slow_series():
    assert closed_sum(1 / k**2, k, 2, oo) == pi**2 / 6 - 1
    assert closed_sum(1 / (k * (k + 1) * (k + 2)), k, 1, oo) == Rational(1, 4)
    assert closed_sum((-1) ** (k + 1) / k, k, 1, oo).expand() == log(2)
    assert closed_sum((-1) ** k / (2 * k + 1), k, 0, oo).expand() == pi / 4
    with pytest.raises(Undefined, match="no value"):
        closed_sum(1 / (k - 20) ** 2, k, 1, oo)


@pytest.mark.parametrize(
    "formula", [1 / k, k, (-1) ** k, 2**k / k, 1 / sqrt(k), factorial(k) / 9**k], ids=str
)
def test_divergent_series(formula):
    with pytest.raises(Divergent):
        closed_sum(formula, k, 1, oo)


@pytest.mark.parametrize(
    ("formula", "point", "side", "limit"),
    [
        ((1 + m / x) ** x, oo, 0, exp(m)),
        (sin(3 * x) / x, 0, 0, 3),
        ((x**2 - a**2) / (x - a), a, 0, 2 * a),
        (x * log(x), 0, 1, 0),
        (1 - x * p**x, oo, 0, 1),
        (1 / x, 0, -1, -oo),
        (log(x), oo, 0, oo),
        (sqrt(x**2 + x) - x, oo, 0, HALF),
    ],
    ids=str,
)
def test_limits(formula, point, side, limit):
    assert closed_limit(formula, x, point, side, KNOWN) == limit


def test_missing_limits():
    with pytest.raises(Undefined, match="from below"):
        closed_limit(Abs(x) / x, x, 0)
    with pytest.raises(Undecided):
        closed_limit(sin(x), x, oo)


def test_a_wrong_proposal_is_refused(monkeypatch):
    monkeypatch.setattr(sympy, "limit", lambda *_: S.One)
    with pytest.raises(Undecided):
        closed_limit((1 + 1 / x) ** x, x, oo)


def test_a_proposal_that_never_returns_is_given_up():
    def endless():
        while True:
            sympy.Integer(1) + 1

    assert within_budget(endless) is None
