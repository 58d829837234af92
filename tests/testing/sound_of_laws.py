"""Sound implementations of the functions of named laws, and of the exact tests."""

import math
import statistics
from fractions import Fraction

from scipy import special, stats

BINOMIAL = {"let": "K ~ Binomial(n, p)"}
POISSON = {"let": "K ~ Poisson(mu)"}
NORMAL = {"let": "X ~ Normal(mu, sd=sigma)"}
EXPONENTIAL = {"let": "X ~ Exponential(r)"}


def binomial_weights(n, p):
    """The masses as integers, and their total."""
    success, total = Fraction(p).as_integer_ratio()
    failure = total - success
    return [math.comb(n, j) * success**j * failure ** (n - j) for j in range(n + 1)], total**n


def log_mass(k, n, p):
    if k != int(k) or not 0 <= k <= n:
        return 0.0
    if p in (0, 1):
        return float(k == n * p)
    ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    return math.exp(ways + k * math.log(p) + (n - k) * math.log1p(-p))


def summed_tail(k, n, p):
    return math.fsum(log_mass(j, n, p) for j in range(max(0, math.floor(k) + 1), n + 1))


def rational_tail(k, n, p):
    """It insists on an integer k."""
    weights, total = binomial_weights(n, p)
    return sum(weights[j] for j in range(max(k + 1, 0), n + 1)) / total


def summed_quantile(q, n, p):
    mass = 0.0
    for k in range(n):
        mass += log_mass(k, n, p)
        if mass >= q and q < 1:
            return k
    return n


def rational_quantile(q, n, p):
    weights, total = binomial_weights(n, p)
    wanted = Fraction(q) * total
    return next(k for k in range(n + 1) if (wanted := wanted - weights[k]) <= 0)


def poisson_mass(k, mu):
    if k != int(k) or k < 0:
        return 0.0
    return math.exp(special.xlogy(k, mu) - mu - math.lgamma(k + 1))


def normal_tail(x, mu, sigma):
    return math.erfc((x - mu) / sigma / math.sqrt(2)) / 2


def normal_density(x, mu, sigma):
    return math.exp(-(((x - mu) / sigma) ** 2) / 2) / (sigma * math.sqrt(2 * math.pi))


def exponential_cdf(x, r):
    return -math.expm1(-r * max(x, 0))


def exponential_quantile(q, r):
    return -math.log1p(-q) / r


def _two_sided(weights, seen):
    return sum(weight for weight in weights if weight <= weights[seen]) / sum(weights)


def rational_binomial_test(k, n, p):
    return _two_sided(binomial_weights(n, p)[0], k)


def float_binomial_test(k, n, p):
    masses = [log_mass(j, n, p) for j in range(n + 1)]
    return min(1.0, math.fsum(mass for mass in masses if mass <= masses[k] * (1 + 1e-8)))


def table_weights(a, b, c, d):
    return [math.comb(a + b, j) * math.comb(c + d, a + c - j) for j in range(a + c + 1)]


def rational_fisher_test(a, b, c, d):
    return _two_sided(table_weights(a, b, c, d), a)


LOCATED = {"let": "X ~ Normal(loc, sd=scale)"}

# name: (function, contract, options)
SOUND_OF_LAWS = {
    "binomial mass by logarithms": (log_mass, "P(K = k)", BINOMIAL),
    "SciPy's binomial mass": (stats.binom.pmf, "P(K = k)", BINOMIAL),
    "Poisson mass": (poisson_mass, "P(K = k)", POISSON),
    "SciPy's Poisson cdf": (stats.poisson.cdf, "cdf(K, k)", POISSON),
    "summed binomial tail": (summed_tail, "P(K > k)", BINOMIAL),
    "rational binomial tail": (rational_tail, "P(K > k)", BINOMIAL),
    "summed binomial quantile": (summed_quantile, "quantile(K, q)", BINOMIAL),
    "rational binomial quantile": (rational_quantile, "quantile(K, q)", BINOMIAL),
    "normal tail": (normal_tail, "P(X > x)", NORMAL),
    "SciPy's normal tail": (stats.norm.sf, "P(X > x)", LOCATED),
    "normal density": (normal_density, "pdf(X, x)", NORMAL),
    "NormalDist.inv_cdf": (statistics.NormalDist.inv_cdf, "quantile(X, p)", NORMAL),
    "exponential cdf": (exponential_cdf, "P(X <= x)", EXPONENTIAL),
    "exponential quantile": (exponential_quantile, "quantile(X, q)", EXPONENTIAL),
    "binomial variance": (lambda n, p: n * p * (1 - p), "Var(K)", BINOMIAL),
    "second moment": (lambda mu: mu + mu * mu, "E[K^2]", POISSON),
    "log1p": (math.log1p, "log(1 + x)", {}),
    "rational binomial test": (rational_binomial_test, "binomial-test", {}),
    "float binomial test": (float_binomial_test, "binomial-test", {}),
    "SciPy's one-sided binomial test": (stats.binomtest, "binomial-test", {"alternative": "less"}),
    "rational Fisher test": (rational_fisher_test, "fisher-test", {}),
    "SciPy's Fisher test": (stats.fisher_exact, "fisher-test", {}),
}
