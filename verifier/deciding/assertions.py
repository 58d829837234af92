"""Claims about a declared model."""

from collections.abc import Iterator
from contextlib import suppress

import sympy

from verifier.exact.cases import Cases
from verifier.exact.errors import Undecided, VerifierError
from verifier.meaning.resolved import Resolved
from verifier.meaning.scope import Scope
from verifier.meaning.showing import write_value
from verifier.notation.printer import write
from verifier.notation.tree import Logic, Node, Relation, walk
from verifier.solving.model import Model
from verifier.solving.outcomes import solution_of


def decide(model: Model, claim: str) -> tuple[bool, str]:
    """Whether a claim holds, for every valid value of its parameter, and what is true."""
    answer = model.answer(claim)
    holds = answer.value
    if isinstance(holds, Cases) and all(isinstance(truth, bool) for _, truth in holds):
        where = " or ".join(holds.describe(part) for part, truth in holds if truth)
        if not all(isinstance(part, sympy.FiniteSet) for part, truth in holds if truth):
            raise Undecided(f"it holds only if {where}")
        holds = False
    if not isinstance(holds, bool):
        raise VerifierError(f"{claim.strip()} is not a claim; write one such as median(Y) = 4")
    return holds, "; ".join(dict.fromkeys(_facts(model.scope, answer.resolved)))


def _facts(scope: Scope, claim: Node) -> Iterator[str]:
    """The value of each side that has a name in it."""
    if isinstance(claim, Logic):
        for operand in claim.operands:
            yield from _facts(scope, operand)
    for side in claim.sides if isinstance(claim, Relation) else ():
        if any(isinstance(node, Resolved) for node in walk(side)):
            with suppress(VerifierError):
                yield f"{write(side)} is {write_value(solution_of(scope, side).value)}"
