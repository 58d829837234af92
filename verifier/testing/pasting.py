"""A finding as a test that needs nothing from this package."""

import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from verifier.testing.calling import Caller
from verifier.testing.inputs import Case
from verifier.testing.judging import Failure

# What a line of the test may use, and the import that supplies it.
_IMPORTS = {
    "math.": "import math",
    "Fraction(": "from fractions import Fraction",
    "np.": "import numpy as np",
}


class Origin(NamedTuple):
    """Where a test finds the function. Without a module, the name must already be in scope."""

    module: str | None
    name: str

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Origin":
        name, module = getattr(function, "__name__", ""), getattr(function, "__module__", None)
        if not name.isidentifier():
            return cls(None, "function")
        importable = getattr(sys.modules.get(module or ""), name, None) is function
        return cls(module if importable and module != "__main__" else None, name)

    def __str__(self) -> str:
        return f"{self.module}:{self.name}" if self.module else self.name


def pasteable_test(failure: Failure, caller: Caller, origin: Origin, property: str) -> str:
    sources = _sources(failure.problem.case, caller)
    body = [f"{name} = {source}" for name, source in sources.items()]
    expectation = failure.problem.expectation
    call = call_source(origin.name, {name: name for name in sources}, caller)
    body.append(f"answer = {expectation.reading(call, failure.outcome.returned)}")
    if failure.twin is None:
        body += expectation.assertion()
    else:
        call = call_source(origin.name, _sources(failure.twin.case, caller), caller)
        twin = expectation.reading(call, failure.twin.outcome.returned)
        body.append(f"assert math.isclose(answer, {twin})")
    imports = [line for use, line in _IMPORTS.items() if any(use in step for step in body)]
    if origin.module and all(part.isidentifier() for part in origin.module.split(".")):
        imports.append(f"from {origin.module} import {origin.name.partition('.')[0]}")
    title = re.sub(r"\W+", "_", f"test_{origin.name}_{property}")
    test = "\n    ".join([f"def {title}():", *body])
    return "\n".join([*imports, "", "", test] if imports else [test]) + "\n"


def call_source(function: str, sources: dict[str, str], caller: Caller) -> str:
    positional, keywords = caller.binding.arrange(sources | caller.extras)
    listed = [*map(str, positional), *(f"{key}={source}" for key, source in keywords.items())]
    return f"{function}({', '.join(listed)})"


def _sources(case: Case, caller: Caller) -> dict[str, str]:
    as_arrays, dtype = caller.options.wants_arrays, caller.options.dtype
    return {
        name: f'np.array({value}, dtype="{dtype}")'
        if as_arrays and name != "level"
        else repr(value)
        for name, value in caller.contract.arguments(case).items()
    }
