"""Each family against scipy.stats, at seeded parameters, in certified reals and in balls."""

import random
import subprocess
import sys
from fractions import Fraction as F

import pytest
from flint import arb

from verifier.exact.balls import enclose, in_balls
from verifier.exact.elementary import calculate
from verifier.exact.errors import Undefined
from verifier.exact.named_laws import FAMILIES, family_named

stats = pytest.importorskip("scipy.stats")

# What each parameter is drawn as: a count, a chance, positive, any; and scipy's law.
RIVALS = {
    "Bernoulli": ("c", stats.bernoulli),
    "Binomial": ("nc", stats.binom),
    "DiscreteUniform": ("nN", lambda a, b: stats.randint(a, b + 1)),
    "Hypergeometric": ("Nnn", lambda *counts: stats.hypergeom(*map(int, counts))),
    "Poisson": ("+", stats.poisson),
    "Geometric": ("cs", lambda p, start: stats.geom(p, loc=start - 1)),
    "NegativeBinomial": ("ncs", lambda r, p, start: stats.nbinom(r, p, loc=r * start)),
    "Uniform": ("rN", lambda a, b: stats.uniform(a, b - a)),
    "Normal": ("r+", lambda mean, variance: stats.norm(mean, variance**0.5)),
    "Exponential": ("+", lambda rate: stats.expon(scale=1 / rate)),
    "Gamma": ("++", lambda shape, rate: stats.gamma(shape, scale=1 / rate)),
    "Beta": ("++", stats.beta),
    "Laplace": ("r+", stats.laplace),
    "LogNormal": ("r+", lambda mu, v: stats.lognorm(v**0.5, scale=2.718281828459045**mu)),
    "ChiSquared": ("n", stats.chi2),
    "StudentT": ("n", stats.t),
    "FisherF": ("nn", stats.f),
    "Weibull": ("++", lambda shape, scale: stats.weibull_min(shape, scale=scale)),
    "Pareto": ("++", lambda shape, scale: stats.pareto(shape, scale=scale)),
    "Cauchy": ("r+", stats.cauchy),
}
RANGES = {"n": (1, 12, 1), "N": (13, 20, 1), "s": (0, 1, 1), "c": (1, 96, 97), "+": (1, 24, 4)}


def close(value, expected):
    ball = value if isinstance(value, arb) else enclose(value, 200)
    return float(ball) == pytest.approx(float(expected), rel=1e-7, abs=1e-10)


@pytest.mark.parametrize("operate", [calculate, in_balls])
@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_a_family_agrees_with_scipy(family, operate):
    generator = random.Random(family.name)
    kinds, make = RIVALS[family.name]
    for _ in range(8):
        ranges = (RANGES.get(kind, (-9, 9, 2)) for kind in kinds)
        parameters = [F(generator.randint(low, high), unit) for low, high, unit in ranges]
        rival = make(*map(float, parameters))
        family.check(operate, *parameters)
        density = rival.pmf if family.is_discrete else rival.pdf
        for x in (F(-7, 4), F(3, 8), F(2), F(7), F(27, 2)):
            assert close(family.density(operate, x, *parameters), density(float(x)))
            point = x // 1 if family.is_discrete else float(x)
            assert close(family.cdf(operate, x, *parameters), rival.cdf(point))
        for level in (F(1, 101), F(47, 101), F(99, 101)):
            assert close(family.quantile(operate, level, *parameters), rival.ppf(float(level)))
        for moment, expected in ((family.mean, rival.mean()), (family.variance, rival.var())):
            if abs(expected) < float("inf"):
                assert close(moment(operate, *parameters), expected)
            else:
                with pytest.raises(Undefined, match="does not exist"):
                    moment(operate, *parameters)


@pytest.mark.parametrize(
    ("word", "written"),
    [("Bin", "5/2 1/2"), ("Po", "-1"), (r"\mathcal{N}", "0 -1"), ("Geom", "2"), (r"\chi^2", "-1")],
)
def test_parameters_out_of_range_are_refused(word, written):
    family = family_named(word)
    parameters = family.conventions[0].parameters(calculate, *map(F, written.split()))
    with pytest.raises(Undefined, match=f"{family.name} needs"):
        family.check(calculate, *parameters)


def test_the_table_loads_without_sympy():
    code = "import sys, verifier.exact.named_laws; sys.exit('sympy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
