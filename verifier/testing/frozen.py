"""Seeded cases with their exact answers, as JSON that a project in any language can keep."""

import json
from itertools import islice
from typing import Any

from verifier.testing.contracts.base import Contract
from verifier.testing.options import Options
from verifier.testing.problems import Problems

FORMAT = "exact-verifier-cases"
# Raised whenever a key is removed or changes its meaning.
VERSION = 1
DEFAULT_COUNT = 200


def freeze(contract: str | Contract, *, count: int | None = None, **options: Any) -> dict[str, Any]:
    """The cases that an audit with these options draws, ready for `json.dump`.

    >>> sorted(freeze("mean", count=1)["cases"][0])
    ['accept', 'input', 'tolerance', 'value']
    """
    settings = Options.read(options | {"count": DEFAULT_COUNT if count is None else count})
    problems = Problems(contract, settings)
    weighted = "weights" in problems.contract.parameters and settings.weighted is not False
    return {
        "format": FORMAT,
        "version": VERSION,
        "contract": problems.contract.name,
        "options": settings.of_contract,
        "dtype": settings.dtype,
        "seed": settings.seed,
        "cases": [
            {"input": problems.contract.arguments(case)}
            | expectation.frozen()
            | {"tolerance": float(expectation.tolerance)}
            for case, expectation in islice(problems.stream([weighted]), settings.count)
        ],
    }


def frozen_text(document: dict[str, Any]) -> str:
    """JSON with a line for each case, so that a change to a kept file reads well in a diff."""
    header = json.dumps({key: value for key, value in document.items() if key != "cases"})
    cases = ",\n".join(json.dumps(case) for case in document["cases"])
    return f'{header[:-1]}, "cases": [\n{cases}\n]}}\n'
