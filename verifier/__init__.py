"""Exact probability and statistical learning.

Names are handed on lazily, so that checking plain arithmetic never pays for importing sympy.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verifier.exact.errors import *  # noqa: F403
    from verifier.learning import *  # noqa: F403
    from verifier.probability import *  # noqa: F403

_NAMES = {
    "exact.errors": "VerifierError LimitExceeded Undecided Undefined",
    "exact.scalar": "decimal",
    "probability": """ClosedInterval Distribution Joint Normal Uniform absolute pinball squared
        zero_one bernoulli binomial discrete_uniform hypergeometric""",
    "learning": """loss_range oracle_penalty project project_nested sample_size_for_penalty select
        selection_law""",
    "testing": "audit assert_conforms",
    "tables.reading": "read_table",
    "notation.model": "Model solve",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
