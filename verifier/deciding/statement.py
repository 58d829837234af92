"""Typed formulas as terms and claims of the kernel."""

from collections import defaultdict
from collections.abc import Sequence

from verifier.exact.errors import Undecided
from verifier.logic.kernel.terms import Term
from verifier.logic.language import COVARIATE, moment_count
from verifier.logic.propositions import Claim
from verifier.meaning.stating import Statement, is_statement, read_all
from verifier.notation.tree import equation, whole
from verifier.solving.queries import VOCABULARY


def statement(text: str, *, moments: float = 2) -> Term:
    """A fact or a term for a proof file. Capitals are random variables with that many moments."""
    (tree,), count = read_all([text], VOCABULARY), moment_count(moments)
    is_fact = is_statement(tree)
    fact = tree if is_fact else equation(tree, whole(0))
    claim = Statement(fact, (), VOCABULARY).built(defaultdict(lambda: count), (COVARIATE,))
    if claim.covariates != (COVARIATE,):
        raise Undecided("a proof file conditions only on X; use typed_claim for another variable")
    if len(claim.conclusions) > 1:
        raise Undecided(f"{text} is several facts; state them one by one, or use typed_claim")
    return claim.conclusions[0] if is_fact else claim.conclusions[0].args[0]


def typed_claim(claim: str, assume: Sequence[str] | str = ()) -> Claim:
    """A whole theorem from text, with the moments that it needs.

    >>> from verifier.logic import settle
    >>> settle(typed_claim("E[Y]^2 <= E[Y^2]")).status
    'proved'
    """
    first, *rest = read_all([claim, *([assume] if isinstance(assume, str) else assume)], VOCABULARY)
    return Statement(first, rest, VOCABULARY).claim()
