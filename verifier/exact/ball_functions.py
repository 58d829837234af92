"""The functions of Arb balls that Arb lacks, or defines differently.

Like Arb's own, each gives a ball that is not finite where it has no value, or cannot tell.
flint is imported only where a ball is made from nothing, so this module is quick to load.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

from verifier.exact.errors import Undefined

Ball: TypeAlias = Any

_NEWTON_STEPS = 200


def power(base: Ball, exponent: Ball) -> Ball:
    """A negative base needs an exact integer: a ball cannot tell that it is 1/3."""
    if base > 0:
        return base**exponent
    if base.is_zero() and exponent < 0:
        raise Undefined("division by zero")
    if exponent.is_integer():
        if base.contains(0) and 0 < exponent < 2**32:  # where Arb's power is not finite
            return type(base)(0, base.abs_upper() ** exponent)
        return base**exponent
    if base.is_zero() and exponent > 0:
        return base
    if base < 0 and exponent.is_exact():
        raise Undefined("an even root of a negative number is not real")
    return base.nan()


def root(value: Ball, index: Ball) -> Ball:
    if not (index.is_integer() and 0 < index < 2**31):
        return value.nan()
    count = int(index.unique_fmpz())
    if count % 2 and value < 0:
        return -(-value).root(count)
    return value if value.is_zero() else value.root(count)


def log(value: Ball, base: Ball | None = None) -> Ball:
    return value.log() if base is None else value.log() / base.log()


def decided(step: Ball) -> Ball:
    """The value of a step function, unless the ball lies across a step."""
    return step if step.is_exact() else step.nan()


def of_integers(function: Callable[..., int]) -> Callable[..., Ball]:
    def apply(*values: Ball) -> Ball:
        if not all(value.contains_integer() for value in values):
            raise Undefined("each argument must be an integer")
        if not all(value.is_integer() and abs(value) < 2**1024 for value in values):
            return values[0].nan()
        return type(values[0])(function(*(int(value.unique_fmpz()) for value in values)))

    return apply


def gamma(value: Ball) -> Ball:
    if value.is_integer() and value <= 0:
        raise Undefined("the gamma function has no value at 0, -1, -2, ...")
    return value.gamma()


def digamma(value: Ball) -> Ball:
    if value.is_integer() and value <= 0:
        raise Undefined("the digamma function has no value at 0, -1, -2, ...")
    return value.digamma()


def lambert_w(branch: Ball, value: Ball) -> Ball:
    if branch != 0 and (branch != -1 or value >= 0):
        raise Undefined("lambert_w has the branches 0 and, for a negative value, -1")
    return value.lambertw(0 if branch == 0 else -1)


def double_factorial(count: Ball) -> Ball:
    if not count.is_integer():
        return count.nan()
    even = 2 ** (count / 2) * gamma(count / 2 + 1)
    return even if (count / 2).is_integer() else even * (2 / count.pi()).sqrt()


def binomial(top: Ball, bottom: Ball) -> Ball:
    if bottom.is_integer() and 0 <= bottom < 2**16:
        return top.bin(int(bottom.unique_fmpz()))
    return gamma(top + 1) * (bottom + 1).rgamma() * (top - bottom + 1).rgamma()


def multinomial(total: Ball, *parts: Ball) -> Ball:
    if not total.overlaps(sum(parts)):
        raise Undefined("the parts of a multinomial coefficient must add up to its top")
    return reduce(lambda product, part: product / gamma(part + 1), parts, gamma(total + 1))


def beta(a: Ball, b: Ball) -> Ball:
    return a.gamma() * b.gamma() * (a + b).rgamma() if a > 0 and b > 0 else a.nan()


def gamma_cdf(shape: Ball, x: Ball) -> Ball:
    if not (shape > 0 and x >= 0):
        return x.nan()
    if x.mid() > shape:
        return 1 - x.gamma_upper(shape, regularized=1)
    if x.is_zero() or not (shape > 20 and x < shape + 1):
        return x.gamma_lower(shape, regularized=1)

    from flint import arb, ctx

    # Below a large mean Arb takes an asymptotic series, and loses every digit.
    series, term, count, negligible = arb(0), arb(1), 1, arb((1, -ctx.prec))
    while term.mid() > negligible:
        series, term, count = series + term, term * x / (shape + count), count + 1
    series += arb(0).union(term / (1 - x / (shape + count)))  # the rest falls at least this fast
    return series * (shape * x.log() - x - (shape + 1).lgamma()).exp()


def beta_cdf(a: Ball, b: Ball, x: Ball) -> Ball:
    if not (a > 0 and b > 0 and 0 <= x <= 1):
        return x.nan()
    if x * (a + b) > a:  # Arb's series is slow and inaccurate above the mean.
        return 1 - _beta_cdf_below_mean(b, a, 1 - x)
    return _beta_cdf_below_mean(a, b, x)


def _beta_cdf_below_mean(a: Ball, b: Ball, x: Ball) -> Ball:
    """With large shapes Arb turns to quadrature, which can take a minute. These terms are positive.

    Each is I(a, b) - I(a + 1, b - 1); for whole shapes, they are the masses of a binomial tail.
    """
    if not (a + b > 50 and b > 2 and 0 < x < 1):
        return x.beta_lower(a, b, regularized=1)

    from flint import arb, ctx

    logs = (a + b).lgamma() - (a + 1).lgamma() - b.lgamma()
    term = (logs + a * x.log() + (b - 1) * (-x).log1p()).exp()
    total, odds, negligible = arb(0), x / (1 - x), term.mid() * arb((1, -ctx.prec))
    while b > 2:
        if term.mid() < negligible and (ratio := (b - 1) * odds / a) < 1:
            return total + arb(0).union(term / (1 - ratio))  # a bound on I(a, b), for b >= 1
        a, b = a + 1, b - 1
        total, term = total + term, term * b * odds / a
    return total + x.beta_lower(a, b, regularized=1)


def gamma_quantile(shape: Ball, level: Ball) -> Ball:
    if not (shape > 0 and 0 < level < 1):
        return level.nan()

    def density(t: Ball) -> Ball:
        return (shape * t - t.exp() - shape.lgamma()).exp()

    if level > 0.5:
        start = -(shape + 1).log()
        upper = _invert(
            lambda t: (-t).exp().gamma_upper(shape, regularized=1),
            lambda t: density(-t),
            1 - level,
            start,
        )
        return (-upper).exp()
    return _invert(lambda t: gamma_cdf(shape, t.exp()), density, level, shape.log()).exp()


def beta_quantile(a: Ball, b: Ball, level: Ball) -> Ball:
    if not (a > 0 and b > 0 and 0 < level < 1):
        return level.nan()
    side = -1 if level > 0.5 else 1
    if side < 0:
        a, b, level = b, a, 1 - level
    log_odds = _invert(
        lambda t: beta_cdf(a, b, 1 / (1 + (-t).exp())),
        lambda t: (a * t - (a + b) * t.exp().log1p()).exp() / beta(a, b),
        level,
        (a / b).log(),
    )
    return 1 / (1 + (-side * log_odds).exp())


def t_cdf(degrees: Ball, x: Ball) -> Ball:
    return beta_cdf(degrees / 2, degrees / 2, (1 + x / (degrees + x * x).sqrt()) / 2)


def t_quantile(degrees: Ball, level: Ball) -> Ball:
    share = beta_quantile(degrees / 2, degrees / 2, level)
    return (share - 0.5) * (degrees / (share * (1 - share))).sqrt()


def _invert(
    cdf: Callable[[Ball], Ball], density: Callable[[Ball], Ball], level: Ball, start: Ball
) -> Ball:
    """Where a log-concave distribution function on the whole line reaches the level.

    Newton's method on its logarithm proposes the point, and the values on both sides certify it.
    """
    from flint import arb, ctx

    point, stride = start.mid(), arb(1)
    for _ in range(_NEWTON_STEPS):
        mass = cdf(point)
        step = (mass / level).log() * mass / density(point)
        if not step.is_finite():
            break
        noise = 4 * step.rad() + (1 + abs(point)) * arb((1, -ctx.prec))
        if abs(step.mid()) < noise:
            for radius in (4 * noise, 1024 * noise):
                low, high = (point - radius).lower(), (point + radius).upper()
                if cdf(low) < level < cdf(high):
                    return low.union(high)
            break
        if abs(step) > stride:
            step, stride = step.sgn() * stride, 2 * stride
        point = (point - step).mid()
    return arb.nan()
