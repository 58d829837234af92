"""Hypothesis strategies, and contracts for float code."""

from verifier.testing.strategies import (
    bases,
    dictionaries,
    distributions,
    joint_laws,
    nested_bases,
    regression_problems,
    samples,
)

__all__ = [
    "bases",
    "dictionaries",
    "distributions",
    "joint_laws",
    "nested_bases",
    "regression_problems",
    "samples",
]
