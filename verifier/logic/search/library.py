"""The bundled theorems, for use in other proofs. Each is proved when it is first needed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from verifier.exact.errors import VerifierError
from verifier.logic.kernel.terms import Term
from verifier.logic.language import size
from verifier.logic.search.applying import applied
from verifier.logic.search.deduction import Lemma
from verifier.logic.search.refutation import Effort

if TYPE_CHECKING:
    from verifier.logic.propositions import Claim
    from verifier.logic.results import Settlement

# The file of each theorem that the search applies, and what a reader calls it.
_APPLIED = {
    "cantelli_inequality": ("tails", "Cantelli's inequality"),
    "hoeffding_lemma": ("hoeffding", "Hoeffding's lemma"),
    "hoeffding_upper_tail": ("hoeffding", "Hoeffding's inequality"),
    "hoeffding_inequality": ("hoeffding", "Hoeffding's inequality"),
}


def proof_of_claim(claim: "Claim") -> "Settlement":
    from verifier.logic.results import derivation  # which itself applies theorems

    result = derivation(claim)
    if result.status != "proved":
        raise VerifierError(f"a claim that is not proved cannot be applied: {result.remark}")
    return result


@cache
def _bundled(name: str) -> "Claim":
    from verifier.logic.files import bundled_topic

    return getattr(bundled_topic(_APPLIED[name][0]), name)


def applied_by_name(
    name: str, values: Mapping[str, Term], known: Sequence[Lemma], budget: Effort | None = None
) -> Lemma:
    """The first conclusion of a bundled theorem, with terms for the letters of its statement."""
    claim, title = _bundled(name), _APPLIED[name][1]
    letters = {term.data[0]: term for term in (*claim.names, *map(size, claim.ranges))}
    pairs = {letters[letter]: value for letter, value in values.items()}
    step = applied(proof_of_claim(claim).final_steps[0].theorem, pairs, known, budget)
    return replace(step, reason=f"By {name}.", name=title)
