"""The one table of families of laws. A new family is one record in it.

Each formula is in `Operand`s, so numbers, balls and symbols share it. It does not import sympy.
"""

import re
from fractions import Fraction
from typing import Any

from verifier.exact.errors import LimitExceeded
from verifier.exact.family import Convention, LawFamily, Need
from verifier.exact.limits import MAX_TERMS
from verifier.exact.operands import Operand, function

exp, ln, sqrt, sign, absolute = map(function, ("exp", "ln", "sqrt", "sign", "abs"))
gamma, beta, binom, factorial = map(function, ("gamma", "beta", "binom", "factorial"))
gamma_cdf, gamma_quantile = function("gamma_cdf"), function("gamma_quantile")
beta_cdf, beta_quantile = function("beta_cdf"), function("beta_quantile")
normal_cdf, normal_quantile = function("normal_cdf"), function("normal_quantile")
greatest, least = function("max"), function("min")

_HALF = Fraction(1, 2)


def _positive(**values: Operand) -> list[Need]:
    return [(value, "positive", f"{name} > 0") for name, value in values.items()]


def _counts(**values: Operand) -> list[Need]:
    kinds: Any = ("nonnegative", "whole")
    return [(v, kind, f"{name} to be a count") for name, v in values.items() for kind in kinds]


def _chance(p: Operand) -> list[Need]:
    return [(p, "nonnegative", "0 <= p <= 1"), (1 - p, "nonnegative", "0 <= p <= 1")]


def _waiting(r: Operand, p: Operand, start: Operand) -> list[Need]:
    """`start` is 1 to count the trials, and 0 to count only the failures."""
    starts = "start=0, to count failures, or start=1, to count trials"
    return [
        *_positive(r=r, p=p),
        (1 - p, "nonnegative", "0 < p <= 1"),
        (start * (1 - start), "nonnegative", starts),
        (start, "whole", starts),
        (r * start, "whole", "r to be a count, unless start=0"),
    ]


def _hypergeometric(k: Any, size: Operand, good: Operand, drawn: Operand) -> Operand:
    return binom(good, k) * binom(size - good, drawn - k) / binom(size, drawn)


def _hypergeometric_cdf(k: Operand, size: Operand, good: Operand, drawn: Operand) -> Any:
    values = range(int(greatest(0, drawn + good - size)), int(k) + 1)
    if values[MAX_TERMS:]:
        raise LimitExceeded(f"a sum of masses is past the limit of {MAX_TERMS:,} terms")
    return sum(_hypergeometric(value, size, good, drawn) for value in values)


def _normal(x: Operand, mean: Operand, variance: Operand) -> Operand:
    return exp(-((x - mean) ** 2) / (2 * variance)) / sqrt(2 * x.pi * variance)


def _gamma(x: Operand, shape: Operand, rate: Any) -> Operand:
    return rate**shape * x ** (shape - 1) * exp(-rate * x) / gamma(shape)


def _f_quantile(level: Operand, m: Operand, k: Operand) -> Operand:
    return k / m * (1 / beta_quantile(k / 2, m / 2, 1 - level) - 1)


_BY_SD = {"sd sigma std": ("variance", lambda sd: sd**2)}
_MEAN_AND_SPREAD = (
    Convention("the mean and the variance", lambda mean, variance: (mean, variance)),
    Convention("the mean and the SD", lambda mean, sd: (mean, sd**2)),
)
_SHAPE_AND_SCALE = (
    Convention("the shape and the scale", lambda shape, scale: (shape, scale)),
    Convention("the scale and the shape", lambda scale, shape: (shape, scale)),
)
_DEGREES = (Convention("the degrees of freedom", lambda k: (k,)),)
_LOCATION_AND_SCALE = (Convention("the location and the scale", lambda at, scale: (at, scale)),)

# A parameter is listed with its other keywords.
# fmt: off
FAMILIES = (
    LawFamily(
        spellings="Bernoulli Bern Ber", parameters=("p",), is_discrete=True,
        conventions=(Convention("the chance of 1", lambda p: (p,)),),
        needs=_chance, ends=lambda p: (0, 1),
        density_at=lambda k, p: p**k * (1 - p) ** (1 - k), cdf_at=lambda k, p: 1 - p + k * p,
        mean_of=lambda p: p, variance_of=lambda p: p * (1 - p),
    ),
    LawFamily(
        spellings="Binomial Bin B Binom Bi", parameters=("n", "p"), is_discrete=True,
        conventions=(Convention("the trials and the chance", lambda n, p: (n, p)),),
        needs=lambda n, p: [*_counts(n=n), *_chance(p)], ends=lambda n, p: (0, n),
        density_at=lambda k, n, p: binom(n, k) * p**k * (1 - p) ** (n - k),
        cdf_at=lambda k, n, p: beta_cdf(n - k, k + 1, 1 - p),
        mean_of=lambda n, p: n * p, variance_of=lambda n, p: n * p * (1 - p),
        next_moment=lambda k, last, _, n, p: (n - k + 1) * p * last,
    ),
    LawFamily(
        spellings="DiscreteUniform DU DUnif", parameters=("a low", "b high"), is_discrete=True,
        conventions=(Convention("the least and the greatest value", lambda a, b: (a, b)),
                     Convention("the greatest value, from 1", lambda n: (1, n))),
        needs=lambda a, b: [(a, "whole", "whole ends"), (b, "whole", "whole ends"),
                            (b - a, "nonnegative", "low <= high")],
        ends=lambda a, b: (a, b),
        density_at=lambda k, a, b: 1 / (b - a + 1),
        cdf_at=lambda k, a, b: (k - a + 1) / (b - a + 1),
        mean_of=lambda a, b: (a + b) / 2, variance_of=lambda a, b: ((b - a + 1) ** 2 - 1) / 12,
    ),
    LawFamily(
        spellings="Hypergeometric Hypergeom HGeom Hyper Hyp HG",
        parameters=("N population", "K successes", "n draws"), is_discrete=True,
        conventions=(
            Convention("the population, its successes and the draws", lambda N, K, n: (N, K, n)),
            Convention("the successes, the failures and the draws", lambda K, F, n: (K + F, K, n)),
            Convention("the draws, the successes and the population", lambda n, K, N: (N, K, n)),
            Convention("the draws, the population and its successes", lambda n, N, K: (N, K, n)),
            Convention("the draws, the successes and the failures", lambda n, K, F: (K + F, K, n)),
        ),
        needs=lambda N, K, n: [*_counts(N=N, K=K, n=n), (N - K, "nonnegative", "K <= N"),
                               (N - n, "nonnegative", "n <= N")],
        ends=lambda N, K, n: (greatest(0, n + K - N), least(K, n)),
        density_at=_hypergeometric, cdf_at=_hypergeometric_cdf,
        mean_of=lambda N, K, n: n * K / N,
        variance_of=lambda N, K, n: (
            0 if (N - n).sign() == 0 else n * K * (N - K) * (N - n) / (N**2 * (N - 1))),
    ),
    LawFamily(
        spellings="Poisson Pois Po Poi Poiss", parameters=("rate lambda mean mu",),
        is_discrete=True, conventions=(Convention("the mean", lambda rate: (rate,)),),
        needs=lambda rate: [] if rate.sign() == 0 else _positive(rate=rate),
        ends=lambda rate: (0, None),
        density_at=lambda k, rate: exp(-rate) * rate**k / factorial(k),
        cdf_at=lambda k, rate: 1 - gamma_cdf(k + 1, rate),
        mean_of=lambda rate: rate, variance_of=lambda rate: rate,
        next_moment=lambda k, last, _, rate: rate * last,
    ),
    LawFamily(
        spellings="Geometric Geom Geo", parameters=("p", "start"), is_discrete=True,
        conventions=(Convention("the trials up to the first success", lambda p: (p, 1)),
                     Convention("the failures before the first success", lambda p: (p, 0))),
        needs=lambda p, start: _waiting(Operand(p.operate, 1), p, start),
        ends=lambda p, start: (start, None),
        density_at=lambda k, p, start: p * (1 - p) ** (k - start),
        cdf_at=lambda k, p, start: 1 - (1 - p) ** (k - start + 1),
        mean_of=lambda p, start: (1 - p) / p + start, variance_of=lambda p, start: (1 - p) / p**2,
    ),
    LawFamily(
        spellings="NegativeBinomial NegBin NB NBin NegBinom NBinom Pascal",
        parameters=("r", "p", "start"), is_discrete=True,
        conventions=(Convention("the trials up to success number r", lambda r, p: (r, p, 1)),
                     Convention("the failures before success number r", lambda r, p: (r, p, 0)),
                     Convention("the successes before failure number r",
                                lambda r, p: (r, 1 - p, 0))),
        needs=_waiting, ends=lambda r, p, start: (r * start, None),
        density_at=lambda k, r, p, start: (
            binom(k - r * start + r - 1, k - r * start) * p**r * (1 - p) ** (k - r * start)),
        cdf_at=lambda k, r, p, start: beta_cdf(r, k - r * start + 1, p),
        mean_of=lambda r, p, start: r * (1 - p) / p + r * start,
        variance_of=lambda r, p, start: r * (1 - p) / p**2,
    ),
    LawFamily(
        spellings="Uniform Unif U", parameters=("a low", "b high"),
        conventions=(Convention("the ends of an interval", lambda a, b: (a, b)),),
        needs=lambda a, b: [(b - a, "positive", "low < high")], ends=lambda a, b: (a, b),
        density_at=lambda x, a, b: 1 / (b - a), cdf_at=lambda x, a, b: (x - a) / (b - a),
        quantile_at=lambda level, a, b: a + level * (b - a),
        mean_of=lambda a, b: (a + b) / 2, variance_of=lambda a, b: (b - a) ** 2 / 12,
        next_moment=lambda k, last, _, a, b: (a * k * last + b**k) / (k + 1),
    ),
    LawFamily(
        spellings="Normal Gaussian N Norm", parameters=("mean mu", "variance var"),
        conventions=_MEAN_AND_SPREAD, keywords=_BY_SD,
        needs=lambda mean, v: _positive(variance=v), ends=lambda mean, v: (None, None),
        density_at=_normal, cdf_at=lambda x, mean, v: normal_cdf((x - mean) / sqrt(v)),
        quantile_at=lambda level, mean, v: mean + sqrt(v) * normal_quantile(level),
        mean_of=lambda mean, v: mean, variance_of=lambda mean, v: v,
        next_moment=lambda k, last, before, mean, v: mean * last + (k - 1) * v * before,
    ),
    LawFamily(
        spellings="Exponential Exp Expo Expon", parameters=("rate lambda",),
        conventions=(Convention("the rate", lambda rate: (rate,)),
                     Convention("the mean", lambda mean: (1 / mean,))),
        keywords={"mean scale": ("rate", lambda mean: 1 / mean)},
        needs=lambda rate: _positive(rate=rate), ends=lambda rate: (0, None),
        density_at=lambda x, rate: rate * exp(-rate * x), cdf_at=lambda x, rate: 1 - exp(-rate * x),
        quantile_at=lambda level, rate: -ln(1 - level) / rate,
        mean_of=lambda rate: 1 / rate, variance_of=lambda rate: 1 / rate**2,
        next_moment=lambda k, last, _, rate: k * last / rate,
    ),
    LawFamily(
        spellings="Gamma Gam Ga Erlang", parameters=("shape alpha", "rate lambda"),
        conventions=(Convention("the shape and the rate", lambda shape, rate: (shape, rate)),
                     Convention("the shape and the scale", lambda a, scale: (a, 1 / scale))),
        keywords={"scale": ("rate", lambda scale: 1 / scale)},
        needs=lambda a, rate: _positive(shape=a, rate=rate), ends=lambda a, rate: (0, None),
        density_at=_gamma, cdf_at=lambda x, a, rate: gamma_cdf(a, rate * x),
        quantile_at=lambda level, a, rate: gamma_quantile(a, level) / rate,
        mean_of=lambda a, rate: a / rate, variance_of=lambda a, rate: a / rate**2,
        next_moment=lambda k, last, _, a, rate: (a + k - 1) * last / rate,
    ),
    LawFamily(
        spellings="Beta Bet", parameters=("a alpha", "b beta"),
        conventions=(Convention("the two shapes", lambda a, b: (a, b)),),
        needs=lambda a, b: _positive(a=a, b=b), ends=lambda a, b: (0, 1),
        density_at=lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b),
        cdf_at=lambda x, a, b: beta_cdf(a, b, x),
        quantile_at=lambda level, a, b: beta_quantile(a, b, level),
        mean_of=lambda a, b: a / (a + b),
        variance_of=lambda a, b: a * b / ((a + b) ** 2 * (a + b + 1)),
        next_moment=lambda k, last, _, a, b: (a + k - 1) * last / (a + b + k - 1),
    ),
    LawFamily(
        spellings="Laplace Lap", parameters=("location mean mu", "scale b"),
        conventions=_LOCATION_AND_SCALE,
        needs=lambda at, b: _positive(scale=b), ends=lambda at, b: (None, None),
        density_at=lambda x, at, b: exp(-absolute(x - at) / b) / (2 * b),
        cdf_at=lambda x, at, b: (1 + sign(x - at) * (1 - exp(-absolute(x - at) / b))) / 2,
        quantile_at=lambda level, at, b: (
            at - b * sign(2 * level - 1) * ln(1 - absolute(2 * level - 1))),
        mean_of=lambda at, b: at, variance_of=lambda at, b: 2 * b**2,
    ),
    LawFamily(
        spellings="LogNormal LogN LN Lognorm", parameters=("mu mean", "variance var"),
        conventions=_MEAN_AND_SPREAD, keywords=_BY_SD,
        needs=lambda mu, v: _positive(variance=v), ends=lambda mu, v: (0, None),
        density_at=lambda x, mu, v: 0 if x.sign() == 0 else _normal(ln(x), mu, v) / x,
        cdf_at=lambda x, mu, v: normal_cdf((ln(x) - mu) / sqrt(v)),
        quantile_at=lambda level, mu, v: exp(mu + sqrt(v) * normal_quantile(level)),
        mean_of=lambda mu, v: exp(mu + v / 2),
        variance_of=lambda mu, v: (exp(v) - 1) * exp(2 * mu + v),
    ),
    LawFamily(
        spellings="ChiSquared ChiSquare ChiSq Chi2", parameters=("k df",), conventions=_DEGREES,
        needs=lambda k: _positive(k=k), ends=lambda k: (0, None),
        density_at=lambda x, k: _gamma(x, k / 2, Operand(x.operate, _HALF)),
        cdf_at=lambda x, k: gamma_cdf(k / 2, x / 2),
        quantile_at=lambda level, k: 2 * gamma_quantile(k / 2, level),
        mean_of=lambda k: k, variance_of=lambda k: 2 * k,
        next_moment=lambda k, last, _, degrees: (degrees + 2 * k - 2) * last,
    ),
    LawFamily(
        spellings="StudentT Student t", parameters=("k df",), conventions=_DEGREES,
        needs=lambda k: _positive(k=k), ends=lambda k: (None, None),
        density_at=lambda x, k: (1 + x**2 / k) ** (-(k + 1) / 2) / (sqrt(k) * beta(k / 2, _HALF)),
        cdf_at=lambda x, k: k.apply("t_cdf", x),
        quantile_at=lambda level, k: k.apply("t_quantile", level),
        order=lambda k: k, mean_of=lambda k: 0, variance_of=lambda k: k / (k - 2),
        next_moment=lambda k, _, before, df: (k - 1) * df * before / (df - k),
    ),
    LawFamily(
        spellings="FisherF Fisher F", parameters=("m df1", "k df2"),
        conventions=(Convention("the two degrees of freedom", lambda m, k: (m, k)),),
        needs=lambda m, k: _positive(m=m, k=k), ends=lambda m, k: (0, None),
        density_at=lambda x, m, k: ((m / k) ** (m / 2) * x ** (m / 2 - 1)
                                    * (1 + m * x / k) ** (-(m + k) / 2) / beta(m / 2, k / 2)),
        cdf_at=lambda x, m, k: beta_cdf(m / 2, k / 2, m * x / (m * x + k)),
        quantile_at=_f_quantile, order=lambda m, k: k / 2, mean_of=lambda m, k: k / (k - 2),
        variance_of=lambda m, k: 2 * k**2 * (m + k - 2) / (m * (k - 2) ** 2 * (k - 4)),
        next_moment=lambda k, last, _, m, df: (m + 2 * k - 2) * df * last / (m * (df - 2 * k)),
    ),
    LawFamily(
        spellings="Weibull", parameters=("shape k", "scale"),
        conventions=(*_SHAPE_AND_SCALE,
                     Convention("the shape and the rate", lambda k, rate: (k, 1 / rate))),
        needs=lambda k, b: _positive(shape=k, scale=b), ends=lambda k, b: (0, None),
        density_at=lambda x, k, b: k / b * (x / b) ** (k - 1) * exp(-((x / b) ** k)),
        cdf_at=lambda x, k, b: 1 - exp(-((x / b) ** k)),
        quantile_at=lambda level, k, b: b * (-ln(1 - level)) ** (1 / k),
        mean_of=lambda k, b: b * gamma(1 + 1 / k),
        variance_of=lambda k, b: b**2 * (gamma(1 + 2 / k) - gamma(1 + 1 / k) ** 2),
    ),
    LawFamily(
        spellings="Pareto", parameters=("shape alpha", "scale"), conventions=_SHAPE_AND_SCALE,
        needs=lambda a, b: _positive(shape=a, scale=b), ends=lambda a, b: (b, None),
        density_at=lambda x, a, b: a * b**a / x ** (a + 1), cdf_at=lambda x, a, b: 1 - (b / x) ** a,
        quantile_at=lambda level, a, b: b / (1 - level) ** (1 / a),
        order=lambda a, b: a, mean_of=lambda a, b: a * b / (a - 1),
        variance_of=lambda a, b: a * b**2 / ((a - 1) ** 2 * (a - 2)),
    ),
    LawFamily(
        spellings="Cauchy", parameters=("location", "scale"), conventions=_LOCATION_AND_SCALE,
        needs=lambda at, b: _positive(scale=b), ends=lambda at, b: (None, None),
        density_at=lambda x, at, b: b / (x.pi * (b**2 + (x - at) ** 2)),
        cdf_at=lambda x, at, b: _HALF + ((x - at) / b).apply("arctan") / x.pi,
        quantile_at=lambda level, at, b: at + b * (level.pi * (level - _HALF)).apply("tan"),
        order=lambda at, b: 1,
    ),
)
# fmt: on

_BY_WORD = {word.lower(): family for family in FAMILIES for word in family.spellings.split()}
_FONT = re.compile(r"\\(?:math[a-z]+|text[a-z]*|operatorname\*?|cal|rm)|[\\{}_^ .-]")


def family_named(word: str) -> LawFamily | None:
    r"""The family that a page means by `Bin`, `\mathcal{N}` or `\chi^2`."""
    plain = _FONT.sub("", word).replace("χ", "chi").replace("²", "2").replace("Γ", "Gamma")
    return _BY_WORD.get(plain.lower())
