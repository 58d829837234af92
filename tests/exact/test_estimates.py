"""Estimates against known values: each is right, and what has no value is refused."""

import random
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from verifier.exact.errors import LimitExceeded, Undecided, Undefined
from verifier.exact.estimates import derivative_of, integral_of, limit_of, series_of


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(192):
        yield


def ball(value):
    value = Fraction(value)
    return arb(fmpq(value.numerator, value.denominator))


def normal(x, mean=0, sd=1):
    return (-((x - mean) / sd) * ((x - mean) / sd) / 2).exp() / (sd * (2 * arb.pi()).sqrt())


def cdf(x):
    return (-ball(x) / arb(2).sqrt()).erfc() / 2


def integral(f, low, high, **hints):
    def signed(x):
        value = f(x)
        return value if isinstance(value, tuple) else (value, ())

    return integral_of(signed, *(None if e is None else ball(e) for e in (low, high)), **hints)


def assert_close(estimate, truth):
    truth = truth() if callable(truth) else ball(truth)
    assert estimate.overlaps(truth)
    assert estimate.rad() < 1e-7 * (abs(truth) if truth != 0 else 1)


def between(x, low, high):
    truths = (x > ball(low), x < ball(high))
    return normal(x) * int(all(truths)), truths


INTEGRALS = [
    (lambda x: x * x, 0, 3, 9),
    (lambda x: x * x, 3, 0, -9),
    (lambda x: x.sin() / x, -1, 1, lambda: 2 * arb(1).si()),
    (lambda x: (40 * x).cos(), 0, 3, lambda: arb(120).sin() / 40),
    (normal, None, None, 1),
    (normal, None, 1, lambda: cdf(1)),
    (normal, 10, None, lambda: cdf(-10)),
    (normal, -1000, 3000, 1),
    (lambda x: x * normal(x), None, None, 0),
    (lambda x: x * normal(x, 170, 8), None, None, 170),
    (lambda x: normal(x, 5000, ball("0.01")), 0, None, 1),
    (lambda x: normal(x) + normal(x, 30), None, None, 2),
    (lambda x: normal(x) + normal(x, -400), None, None, 2),
    (lambda x: x * (-x).exp(), 0, None, 1),
    (lambda x: x**3 * (-x / 1000).exp(), 0, None, 6 * 10**12),
    (lambda x: (-x).exp() * x.sin(), 0, None, "1/2"),
    (lambda x: 1 + (-x).exp(), 0, 10**6, 10**6 + 1),
    (lambda x: 1 / (1 + x * x), None, None, arb.pi),
    (lambda x: x ** ball("-1.1"), 1, None, 10),
    (lambda x: x ** ball("-0.9"), 0, 1, 10),
    (lambda x: 1 / (x * (1 - x)).sqrt(), 0, 1, arb.pi),
    (lambda x: x.log(), 0, 1, -1),
    (lambda x: (-x - (-x).exp()).exp(), None, None, 1),
    (lambda x: between(x, "2.49", "2.51"), None, None, lambda: cdf("2.51") - cdf("2.49")),
    (lambda x: ((x - arb(2).sqrt()).sgn(), x * x > 2), 0, 2, lambda: 2 - arb(8).sqrt()),
    (lambda x: (abs(x) * normal(x), x > 0), None, None, lambda: (2 / arb.pi()).sqrt()),
    (lambda x: (1 / abs(x).sqrt(), x > 0), -1, 4, 6),
    (lambda x: (arb(int(abs(x - 3) < 1 / 64)), (x > 3, abs(x - 3) < 1 / 64)), 0, None, "1/32"),
    (lambda x: (x.floor(), int(x.floor().unique_fmpz())), 0, 10, 45),
    (lambda x: arb(0), None, None, 0),
    (lambda x: integral_of(lambda y: (x * y, ()), arb(0), x), 0, 2, 2),
]


@pytest.mark.parametrize(("f", "low", "high", "truth"), INTEGRALS)
def test_integrals(f, low, high, truth):
    assert_close(integral(f, low, high), truth)


@pytest.mark.parametrize(
    ("f", "low", "high"),
    [
        (lambda x: 1 / x, 0, 1),
        (lambda x: 1 / x, 1, None),
        (lambda x: 1 / x, -1, 1),
        (lambda x: 1 / ((x - 1) * (x - 1)), 0, 3),
        (lambda x: x / (1 + x * x), None, None),
        (lambda x: x.sin(), 0, None),
        (lambda x: 1 / (x * x.log()), 2, None),
        (lambda x: (-x).exp() + 1e-20, 0, None),
    ],
)
def test_divergent_integrals_are_refused(f, low, high):
    with pytest.raises(Undecided):
        integral(f, low, high)


def test_peaks_anywhere_are_found():
    draw = random.Random(1)
    for _ in range(40):
        mean, sd = arb(draw.uniform(-1, 1) * 10 ** draw.randint(0, 5)), 10 ** draw.uniform(-3, 3)
        assert_close(integral(lambda x, m=mean, s=sd: normal(x, m, s), None, None), 1)


def test_smooth_integrals_take_few_calls():
    for f, low, high in [(normal, None, None), (normal, 0, 2), (lambda x: (-x).exp(), 0, None)]:
        calls = []
        integral(lambda x, f=f, calls=calls: calls.append(x) or f(x), low, high)
        assert len(calls) < 130


def test_only_an_overflow_in_a_dead_tail_is_forgiven():
    def up_to(limit):
        def f(x):
            if x > limit:
                raise Undefined("too large")
            return (-x).exp()

        return f

    assert_close(integral(up_to(10**4), 0, None), 1)
    with pytest.raises(Undefined):
        integral(up_to(5), 0, None)


def poisson(k, rate):
    return arb(-rate).exp() * arb(rate) ** k / arb.fac_ui(k)


SERIES = [
    (lambda k: k / arb(2) ** k, 1, 2),
    (lambda k: k * ball("0.999") ** k, 0, 999000),
    (lambda k: k * poisson(k, 3), 0, 3),
    (lambda k: poisson(k, 300), 0, 1),
    (lambda k: poisson(k, 1) + poisson(k, 400), 0, 2),
    (lambda k: arb.bin_uiui(k, 40) / arb(2) ** k, 0, 2),
    (lambda k: arb.bin_uiui(10, k), 0, 1024),
    (lambda k: 1 / arb(k) ** 2, 1, lambda: arb(2).zeta()),
    (lambda k: arb(k) ** -1.5, 1, lambda: arb(1.5).zeta()),
    (lambda k: 1 / arb(k * (k + 1)), 5, "1/5"),
    (lambda k: (-1) ** (k + 1) / arb(k), 1, lambda: arb(2).log()),
    (lambda k: k % 2 / arb(k) ** 2, 1, lambda: arb.pi() ** 2 / 8),
    (lambda k: (k <= 100) / arb(k * (k + 1)), 1, "100/101"),
    (lambda k: min(k, 50) * ball("0.9") ** k, 1, 90 * (1 - Fraction(9, 10) ** 50)),
    (lambda k: (k - 3) * poisson(k, 3), 0, 0),
]


@pytest.mark.parametrize(("f", "start", "truth"), SERIES)
def test_series(f, start, truth):
    assert_close(series_of(f, start), truth)


@pytest.mark.parametrize(
    "f",
    [
        lambda k: 1 / arb(k),
        lambda k: arb(k) ** -0.5,
        lambda k: arb(-1) ** k,
        lambda k: arb(2) ** k,
        lambda k: arb(-1) ** k * (k + 1) / k,
        lambda k: arb.fac_ui(k) / arb(200) ** k,
        lambda k: 1 / ((k + 1) * arb(k + 1).log()),
    ],
)
def test_divergent_series_are_refused(f):
    with pytest.raises(Undecided):
        series_of(f, 1)


def riemann_sum(n):
    if n > 1000:
        raise LimitExceeded("too many terms")
    return sum(1 / ball(n + k) for k in range(1, int(n) + 1))


def test_limits():
    assert_close(limit_of(lambda n: (1 - 1 / ball(n)) ** int(n), None, 1), lambda: arb(-1).exp())
    assert_close(limit_of(lambda x: (1 - ball(x).cos()) / ball(x * x), arb(0), 0), "1/2")
    assert_close(limit_of(lambda x: ball(x) * ball(x).log(), arb(0), 1), 0)
    assert_close(limit_of(lambda n: 1 / ball(n).sqrt(), None, 1), 0)
    assert_close(limit_of(lambda n: ball(n).atan(), None, -1), lambda: -arb.pi() / 2)
    assert_close(limit_of(lambda n: ball(min(n, 10**4)), None, 1), 10**4)
    assert_close(limit_of(riemann_sum, None, 1), lambda: arb(2).log())


@pytest.mark.parametrize(
    ("f", "point", "side"),
    [
        (lambda n: ball((-1) ** (n % 2)), None, 1),
        (lambda n: ball(n).log().log(), None, 1),
        (lambda x: ball(1 / x).sin_pi(), 0, 1),
        (lambda x: ball(abs(x) / x), 0, 0),
        (lambda x: ball(1 / x), 0, 1),
    ],
)
def test_missing_limits_are_refused(f, point, side):
    with pytest.raises(Undecided):
        limit_of(f, None if point is None else arb(point), side)


def test_derivatives():
    assert_close(derivative_of(lambda x: x * x.exp(), arb(1)), lambda: 2 * arb(1).exp())
    assert_close(derivative_of(arb.cos, arb(0)), 0)
    assert_close(derivative_of(arb.log, ball("1e-15")), 10**15)
    assert_close(derivative_of(lambda x: derivative_of(arb.exp, x), arb(0)), 1)
    assert_close(derivative_of(lambda x: derivative_of(arb.log, x), arb(2)), "-1/4")
    area = derivative_of(lambda x: integral_of(lambda t: (t * t, ()), arb(0), x), arb(2))
    assert_close(area, 4)


@pytest.mark.parametrize(
    "f", [abs, arb.sgn, lambda x: x.max(0), lambda x: derivative_of(lambda t: t * abs(t), x)]
)
def test_kinks_are_refused(f):
    with pytest.raises(Undecided):
        derivative_of(f, arb(0))
