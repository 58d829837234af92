"""Hypothesis strategies, and contracts for float code."""

import importlib
from typing import TYPE_CHECKING, Any

from verifier.testing.auditing import assert_conforms, audit
from verifier.testing.contracts.base import Scale
from verifier.testing.contracts.of_data import Statistic
from verifier.testing.frozen import freeze
from verifier.testing.reports import Finding, Report

if TYPE_CHECKING:
    from verifier.testing.holding import assert_holds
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
    "Finding",
    "Report",
    "Scale",
    "Statistic",
    "assert_conforms",
    "assert_holds",
    "audit",
    "bases",
    "dictionaries",
    "distributions",
    "freeze",
    "joint_laws",
    "nested_bases",
    "regression_problems",
    "samples",
]


def __getattr__(name: str) -> Any:
    """The rest loads on first use, because an audit does not need Hypothesis."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "holding" if name == "assert_holds" else "strategies"
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)
