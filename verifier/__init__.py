"""Exact probability and statistical learning.

Names are handed on lazily, so that checking plain arithmetic never pays for importing sympy.
"""
# ruff: noqa: F401

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verifier.deciding.statement import statement, typed_claim
    from verifier.documents.checker import check_paths, check_text
    from verifier.exact.errors import LimitExceeded, Undecided, Undefined, VerifierError
    from verifier.exact.scalar import decimal
    from verifier.exercises import generate_exercises, grade
    from verifier.learning import (
        loss_range,
        oracle_penalty,
        project,
        project_nested,
        sample_size_for_penalty,
        select,
        selection_law,
    )
    from verifier.probability import (
        Beta,
        Cauchy,
        ChiSquared,
        ClosedInterval,
        Distribution,
        Exponential,
        FisherF,
        Gamma,
        Geometric,
        Joint,
        Laplace,
        LogNormal,
        NegativeBinomial,
        Normal,
        Pareto,
        Poisson,
        StudentT,
        Uniform,
        Weibull,
        absolute,
        bernoulli,
        binomial,
        by_density,
        by_pmf,
        discrete_uniform,
        hypergeometric,
        pinball,
        squared,
        zero_one,
    )
    from verifier.solving.model import Model, solve
    from verifier.tables.loading import read_table
    from verifier.testing import assert_conforms, audit

_NAMES = {
    "deciding.statement": "statement typed_claim",
    "documents.checker": "check_paths check_text",
    "exact.errors": "LimitExceeded Undecided Undefined VerifierError",
    "exact.scalar": "decimal",
    "exercises": "generate_exercises grade",
    "learning": """loss_range oracle_penalty project project_nested sample_size_for_penalty select
        selection_law""",
    "solving.model": "Model solve",
    "probability": """ClosedInterval Distribution Joint Normal Uniform absolute bernoulli binomial
        discrete_uniform hypergeometric pinball squared zero_one Beta Cauchy ChiSquared Exponential
        FisherF Gamma Geometric Laplace LogNormal NegativeBinomial Poisson StudentT by_density
        by_pmf Pareto Weibull""",
    "tables.loading": "read_table",
    "testing": "assert_conforms audit",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:  # a type checker cannot read a computed list, and has the imports above
    __all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(_HOMES)
