"""Typed formulas as terms and claims of the kernel."""

from collections import defaultdict
from collections.abc import Sequence

from verifier.exact.errors import Undecided
from verifier.logic.kernel.terms import RING_OPERATIONS, Term, subterms
from verifier.logic.language import COVARIATE, moment_count
from verifier.logic.propositions import Claim
from verifier.meaning.casting import BeyondSample
from verifier.meaning.phrasing import Phrased, in_plain_language
from verifier.meaning.shorthands import is_statement
from verifier.meaning.stating import Statement, read_all
from verifier.notation.tree import equation, whole
from verifier.solving.queries import VOCABULARY

_POLYNOMIAL = (*RING_OPERATIONS, "variable", "sum", "named")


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
    assumptions = [assume] if isinstance(assume, str) else assume
    try:
        return _claim(in_plain_language(claim, assumptions, by_moments=False))
    except BeyondSample:
        stated = _claim(in_plain_language(claim, assumptions, by_moments=True))
        if not _rests_on_two_moments(stated):
            raise
        return stated


def _rests_on_two_moments(claim: Claim) -> bool:
    """Then it holds for iid variables just if it does for independent ones with equal moments."""
    parts = (part for fact in claim.facts for part in subterms(fact))
    is_polynomial = all(part.op in _POLYNOMIAL for part in parts if part.level and part.sort == "r")
    orders = (name.data[2] for name in claim.names if name.op == "variable")
    is_of_means = not any(fact.level for fact in claim.conclusions)
    return is_polynomial and is_of_means and all(order <= 2 for order in orders)


def _claim(phrased: Phrased) -> Claim:
    first, *rest = read_all([phrased.claim, *phrased.premises, *phrased.assumptions], VOCABULARY)
    stated = Statement(first, rest, VOCABULARY).claim()
    is_random = any(fact.level and fact.op != "⊥" for fact in stated.hypotheses)
    if phrased.premises and is_random and any(map(_mixes_outcomes, stated.conclusions)):
        raise Undecided(
            f"{phrased.premises[0]} may hold at one outcome or at all; for all, use --assume"
        )
    return stated


def _mixes_outcomes(fact: Term) -> bool:
    """Whether it compares a value at one outcome with a mean over the others."""
    has_mean = any(part.op in ("E", "E|X") for part in subterms(fact))
    return has_mean and bool(fact.level) and fact.op != "⊥"
