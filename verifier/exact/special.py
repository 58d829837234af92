"""The gamma and beta functions and their relatives, in closed form where that is short."""

import math
from fractions import Fraction

from verifier.exact import functions as real
from verifier.exact.errors import LimitExceeded, Undefined
from verifier.exact.real import PI, Irrational, Real
from verifier.exact.signs import compare, sign

# The most terms of a closed form. A longer one stays a named value, with the same digits.
_MOST_TERMS = 200
_MOST_RATIONAL_TERMS = 2_000
_LARGEST_SHAPE = 10**7
_HALF = Fraction(1, 2)


def gamma(value: Real) -> Real:
    _require_no_pole(value, "gamma")
    if isinstance(value, Fraction):
        if value.denominator == 1:
            return real.factorial(value - 1)
        if value.denominator == 2 and value > 0:
            odd = real.double_factorial(2 * value - 2)
            return odd / Fraction(2) ** math.floor(value) * real.sqrt(PI)
        if -_MOST_TERMS < value < 0:
            return gamma(value % 1) / _rising(value, -math.floor(value))
        if 1 < value < _MOST_TERMS:
            return gamma(value % 1) * _rising(value % 1, math.floor(value))
    real.factorial(real.floor(real.absolute(value)))  # which refuses what is too large
    return Irrational("gamma", value)


def digamma(value: Real) -> Real:
    _require_no_pole(value, "digamma")
    if isinstance(value, Fraction) and 1 < value < _MOST_TERMS:
        steps = math.ceil(value) - 1
        return Irrational("digamma", value - steps) + sum(1 / (value - k - 1) for k in range(steps))
    return Irrational("digamma", value)


def beta(a: Real, b: Real) -> Real:
    _require_shapes(a, b)
    for count, other in ((a, b), (b, a)):
        if terms := _terms(count, other):
            return math.factorial(terms - 1) / _rising(other, terms)
    return gamma(a) * gamma(b) / gamma(a + b)


def gamma_cdf(shape: Real, x: Real) -> Real:
    """The regularised lower incomplete gamma function: the distribution function at rate 1."""
    _require_shapes(shape)
    if sign(x) < 0:
        raise Undefined("the incomplete gamma function needs a point that is not negative")
    if sign(x) == 0:
        return Fraction(0)
    if (terms := _terms(shape, PI)) and compare(x, 10**4) < 0:
        total: Real = Fraction(1)
        for k in range(terms - 1, 0, -1):
            total = real.bounded(1 + total * x / k)
        return 1 - real.exp(-x) * total
    return Irrational("gamma_cdf", shape, x)


def beta_cdf(a: Real, b: Real, x: Real) -> Real:
    """The regularised incomplete beta function I_x(a, b)."""
    _require_shapes(a, b)
    if sign(x) < 0 or compare(x, 1) > 0:
        raise Undefined("the incomplete beta function needs a point from 0 to 1")
    if sign(x) == 0 or compare(x, 1) == 0:
        return Fraction(sign(x))
    if a == b and x == _HALF:
        return _HALF
    by_a, by_b = _terms(a, b, x), _terms(b, a, x)
    if by_a and not 0 < by_b <= by_a:
        return 1 - beta_cdf(b, a, 1 - x)
    if not by_b:
        return Irrational("beta_cdf", a, b, x)
    try:
        total: Real = Fraction(1)
        for k in range(by_b - 1, 0, -1):
            total = real.bounded(1 + total * ((a + k - 1) / k * (1 - x)))
        return real.power(x, a) * total
    except LimitExceeded:
        return Irrational("beta_cdf", a, b, x)


def gamma_quantile(shape: Real, level: Real) -> Real:
    _require_shapes(shape)
    _require_level(level)
    return -real.log(1 - level) if shape == 1 else Irrational("gamma_quantile", shape, level)


def beta_quantile(a: Real, b: Real, level: Real) -> Real:
    _require_shapes(a, b)
    _require_level(level)
    if b == 1:
        return real.power(level, 1 / a)
    if a == 1:
        return 1 - real.power(1 - level, 1 / b)
    return _HALF if a == b and level == _HALF else Irrational("beta_quantile", a, b, level)


def t_cdf(degrees: Real, x: Real) -> Real:
    """The distribution function of Student's law."""
    _require_shapes(degrees)
    if degrees == 1:
        return _HALF + real.arctan(x) / PI
    if degrees == 2 or x == 0:
        return (1 + x / real.sqrt(2 + x * x)) / 2
    return Irrational("t_cdf", degrees, x)


def t_quantile(degrees: Real, level: Real) -> Real:
    _require_shapes(degrees)
    _require_level(level)
    if degrees == 1:
        return real.tan(PI * (level - _HALF))
    if degrees == 2 or level == _HALF:
        return (2 * level - 1) / real.sqrt(2 * level * (1 - level))
    return Irrational("t_quantile", degrees, level)


def lambert_w(branch: Real, value: Real) -> Real:
    """The w with w e^w = value: above -1 on branch 0, and below it on branch -1."""
    is_real = branch == 0 or (branch == -1 and sign(value) < 0)
    if not is_real or compare(value, -real.exp(Fraction(-1))) <= 0:
        raise Undefined("lambert_w needs a value above -1/e, and on branch -1 a negative one")
    return Fraction(0) if value == 0 else Irrational("lambert_w", branch, value)


def _terms(count: Real, *others: Real) -> int:
    """The count, if it is whole and a closed form of that length in the others is short; or 0."""
    is_rational = all(isinstance(other, Fraction) for other in others)
    most = _MOST_RATIONAL_TERMS if is_rational else _MOST_TERMS
    return int(count) if isinstance(count, Fraction) and count % 1 == 0 and count <= most else 0


def _rising(start: Real, count: int) -> Real:
    product: Real = Fraction(1)
    for k in range(count):
        product = real.bounded(product * (start + k))
    return product


def _require_no_pole(value: Real, name: str) -> None:
    if sign(value) <= 0 and compare(value, real.floor(value)) == 0:
        raise Undefined(f"the {name} function has no value at 0, -1, -2, ...")


def _require_shapes(*shapes: Real) -> None:
    if any(sign(shape) <= 0 for shape in shapes):
        raise Undefined("the shapes of a gamma or beta function must be positive")
    if any(compare(shape, _LARGEST_SHAPE) > 0 for shape in shapes):
        raise LimitExceeded(f"a shape here is past the limit of {_LARGEST_SHAPE:,}")


def _require_level(level: Real) -> None:
    if sign(level) <= 0 or compare(level, 1) >= 0:
        raise Undefined("a quantile needs a level strictly between 0 and 1")
