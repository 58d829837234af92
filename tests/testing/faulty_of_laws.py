"""Functions of named laws, and exact tests, with one planted fault each."""

import math

from scipy import special

from tests.testing import sound_of_laws as sound
from tests.testing.sound_of_laws import BINOMIAL, EXPONENTIAL, NORMAL, POISSON


def mass_between_counts(k, mu):
    return math.exp(special.xlogy(k, mu) - mu - math.lgamma(k + 1)) if k >= 0 else 0.0


def mirrored_below_zero(k, mu):
    return sound.poisson_mass(abs(k), mu)


def mass_without_ends(k, n, p):
    return sound.log_mass(k, n, p) if 0 < p < 1 else math.nan


def complement_of_cdf(k, n, p):
    return 1 - math.fsum(sound.log_mass(j, n, p) for j in range(min(math.floor(k), n) + 1))


def inclusive_tail(k, n, p):
    return sound.summed_tail(math.ceil(k) - 1, n, p)


def approximate_when_large(k, n, p):
    if n > 1000 and 0 < p < 1:
        return sound.normal_tail(math.floor(k) + 0.5, n * p, math.sqrt(n * p * (1 - p)))
    return sound.summed_tail(k, n, p)


def quantile_of_a_sure_thing(q, n, p):
    return 0 if p == 1 and q <= 0.5 else sound.summed_quantile(q, n, p)


def tail_by_erf(x, mu, sigma):
    return (1 - math.erf((x - mu) / sigma / math.sqrt(2))) / 2


def tail_cut_at_1e250(x, mu, sigma):
    tail = sound.normal_tail(x, mu, sigma)
    return tail if tail > 1e-250 else 0.0


def cdf_without_expm1(x, r):
    return 1 - math.exp(-r * max(x, 0))


def cdf_off_the_support(x, r):
    return -math.expm1(-r * max(x, -1))


def quantile_without_log1p(q, r):
    return -math.log(1 - q) / r


def integer_division(x, r):
    return sound.exponential_cdf(x // 2 * 2 if isinstance(x, int) else x, r)


def doubled_tail(k, n, p):
    tails = 1 - sound.rational_tail(k, n, p), sound.rational_tail(k - 1, n, p)
    return min(1, 2 * min(tails))


def strict_fisher_test(a, b, c, d):
    """It misses a table that ties with the one seen."""
    weights = sound.table_weights(a, b, c, d)
    return (weights[a] + sum(one for one in weights if one < weights[a])) / sum(weights)


# name: (function, contract, options, the property of a finding or None for any)
FAULTY_OF_LAWS = {
    "mass between counts": (mass_between_counts, "P(K = k)", POISSON, "fractional point"),
    "mass off the support": (mirrored_below_zero, "P(K = k)", POISSON, "off the support"),
    "mass at p = 1": (mass_without_ends, "P(K = k)", BINOMIAL, "end of a range"),
    "one less the cdf": (complement_of_cdf, "P(K > k)", BINOMIAL, "tail"),
    "inclusive tail": (inclusive_tail, "P(K > k)", BINOMIAL, None),
    "normal approximation": (approximate_when_large, "P(K > k)", BINOMIAL, "large parameters"),
    "quantile at p = 1": (quantile_of_a_sure_thing, "quantile(K, q)", BINOMIAL, "end of a range"),
    "tail by erf": (tail_by_erf, "P(X > x)", NORMAL, "tail"),
    "tail cut short": (tail_cut_at_1e250, "P(X > x)", NORMAL, "tail"),
    "cdf without expm1": (cdf_without_expm1, "P(X <= x)", EXPONENTIAL, "tail"),
    "cdf off the support": (cdf_off_the_support, "P(X <= x)", EXPONENTIAL, "off the support"),
    "quantile without log1p": (quantile_without_log1p, "quantile(X, q)", EXPONENTIAL, None),
    "integer point": (integer_division, "P(X <= x)", EXPONENTIAL, "integer type"),
    "log without log1p": (lambda x: math.log(1 + x), "log(1 + x)", {}, None),
    "doubled tail": (doubled_tail, "binomial-test", {}, None),
    "Fisher test without ties": (strict_fisher_test, "fisher-test", {}, "wrong value"),
}
