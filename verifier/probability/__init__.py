"""Distributions, joint laws, families and losses."""

from verifier.probability.distribution import Distribution
from verifier.probability.families import bernoulli, binomial, discrete_uniform, hypergeometric
from verifier.probability.family_laws import (
    Beta,
    Cauchy,
    ChiSquared,
    Exponential,
    FisherF,
    Gamma,
    Geometric,
    Laplace,
    LogNormal,
    NegativeBinomial,
    Normal,
    Pareto,
    Poisson,
    StudentT,
    Uniform,
    Weibull,
)
from verifier.probability.formula_laws import by_density, by_pmf
from verifier.probability.interval import ClosedInterval
from verifier.probability.joint import Joint
from verifier.probability.losses import Loss, absolute, pinball, squared, zero_one
from verifier.probability.protocol import Univariate

__all__ = [
    "Beta",
    "Cauchy",
    "ChiSquared",
    "ClosedInterval",
    "Distribution",
    "Exponential",
    "FisherF",
    "Gamma",
    "Geometric",
    "Joint",
    "Laplace",
    "LogNormal",
    "Loss",
    "NegativeBinomial",
    "Normal",
    "Pareto",
    "Poisson",
    "StudentT",
    "Uniform",
    "Univariate",
    "Weibull",
    "absolute",
    "bernoulli",
    "binomial",
    "by_density",
    "by_pmf",
    "discrete_uniform",
    "hypergeometric",
    "pinball",
    "squared",
    "zero_one",
]
