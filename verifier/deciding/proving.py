"""Whether the kernel proves a relation from a page, and by what."""

from collections.abc import Sequence

from verifier.exact.errors import VerifierError
from verifier.logic.results import prove
from verifier.logic.search.deduction import Lemma
from verifier.logic.search.refutation import Effort
from verifier.meaning.stating import Statement
from verifier.notation.tree import Node, walk
from verifier.solving.queries import VOCABULARY

_WORK, _MOST_NODES = 1500, 150


def proof_of(claim: Node, assumptions: Sequence[Node] = ()) -> str | None:
    """A short reason, such as "by Markov's inequality", or None if no proof is found.

    Capitals are any random variables or events, with the moments that are needed. Small letters
    are any constants. Assumptions that contradict each other prove nothing.
    """
    if sum(1 for tree in (claim, *assumptions) for _ in walk(tree)) > _MOST_NODES:
        return None
    try:
        stated = Statement(claim, assumptions, VOCABULARY)
        # On a page, the x of E[x] is random though it is small.
        if any(stated.fixed_queries()):
            return None
        result = prove(stated.claim(), Effort(_WORK))
    except (VerifierError, RecursionError):
        return None
    if result.status != "proved":
        return None
    if names := list(dict.fromkeys(name for step in result.final_steps for name in _names(step))):
        return f"by {' and '.join(names)}"
    is_random = any(name.level for name in stated.claim().names)
    return "by the laws of probability" if is_random else "by algebra"


def _names(step: Lemma) -> list[str]:
    return [step.name] if step.name else [name for one in step.sources for name in _names(one)]
