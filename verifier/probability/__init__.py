"""Distributions, joint laws, families and losses."""

from verifier.probability.continuous import Normal, Uniform
from verifier.probability.distribution import Distribution
from verifier.probability.families import bernoulli, binomial, discrete_uniform, hypergeometric
from verifier.probability.interval import ClosedInterval
from verifier.probability.joint import Joint
from verifier.probability.losses import Loss, absolute, pinball, squared, zero_one

__all__ = [
    "ClosedInterval",
    "Distribution",
    "Joint",
    "Loss",
    "Normal",
    "Uniform",
    "absolute",
    "bernoulli",
    "binomial",
    "discrete_uniform",
    "hypergeometric",
    "pinball",
    "squared",
    "zero_one",
]
