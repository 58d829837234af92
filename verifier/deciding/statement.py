"""Typed formulas as terms and claims of the kernel."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from verifier.exact.errors import Undecided
from verifier.logic.counterexamples import find_counterexample
from verifier.logic.kernel.terms import RING_OPERATIONS, Term, subterms
from verifier.logic.language import COVARIATE, moment_count
from verifier.logic.propositions import Claim
from verifier.meaning.casting import BeyondSample
from verifier.meaning.phrasing import Phrased, in_plain_language
from verifier.meaning.scope import names_in
from verifier.meaning.shorthands import is_statement
from verifier.meaning.stating import Statement, read_all
from verifier.notation.tree import Node, Subscript, equation, walk, whole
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
        phrased = in_plain_language(claim, assumptions, by_moments=True)
        if not _rests_on_two_moments(stated := _claim(phrased)):
            raise
        return replace(stated, alike=_alike(stated, phrased))


def _alike(claim: Claim, phrased: Phrased) -> tuple[Term, ...]:
    """The hypotheses of independence that stand for iid."""

    def variables(*facts: Term) -> set[str]:
        return {t.data[0] for fact in facts for t in subterms(fact) if t.op == "variable"}

    trees = read_all(phrased.alike, VOCABULARY)
    groups = [variables(*Statement(tree, (), VOCABULARY).claim().facts) for tree in trees]
    independent = (fact for fact in claim.hypotheses if fact.op == "⊥")
    return tuple(fact for fact in independent if any(variables(fact) <= one for one in groups))


def _rests_on_two_moments(claim: Claim) -> bool:
    """Then little is lost if iid is weakened to independent, with equal means and variances."""
    parts = (part for fact in claim.facts for part in subterms(fact))
    is_polynomial = all(part.op in _POLYNOMIAL for part in parts if part.level and part.sort == "r")
    orders = (name.data[2] for name in claim.names if name.op == "variable")
    is_of_means = not any(fact.level for fact in claim.conclusions)
    return is_polynomial and is_of_means and all(order <= 2 for order in orders)


def _claim(phrased: Phrased) -> Claim:
    first, *rest = read_all([phrased.claim, *phrased.premises, *phrased.assumptions], VOCABULARY)
    _require_clear_scope(first, rest[: len(phrased.premises)], phrased.quantified)
    stated = Statement(first, rest, VOCABULARY).claim()
    # What fails up to probability 0 fails exactly too.
    if phrased.infers_sets and not find_counterexample(stated, is_brief=True):
        raise Undecided(
            "a relation between events may be meant exactly, or up to probability 0; "
            "probabilities show only the second, so claim that some event has probability 0"
        )
    is_random = any(fact.level and fact.op != "⊥" for fact in stated.hypotheses)
    if phrased.premises and is_random and any(map(_mixes_outcomes, stated.conclusions)):
        raise Undecided(
            f"{phrased.premises[0]} may hold at one outcome or at all; for all, use --assume"
        )
    return stated


def _require_clear_scope(claim: Node, premises: Sequence[Node], quantified: Sequence[str]) -> None:
    """In "a <= 0 if a <= t for all t > 0", the condition is meant to hold for every t at once."""
    ranges = read_all(quantified, VOCABULARY)
    subscripts = (node.index for tree in premises for node in walk(tree) if type(node) is Subscript)
    letters = set().union(*map(names_in, ranges)).difference(*map(names_in, (claim, *subscripts)))
    for premise in premises:
        for letter in () if premise in ranges else sorted(letters & names_in(premise)):
            raise Undecided(f"the kernel can suppose a fact for one {letter}, not for all at once")


def _mixes_outcomes(fact: Term) -> bool:
    """Whether it compares a value at one outcome with a mean over the others."""
    has_mean = any(part.op in ("E", "E|X") for part in subterms(fact))
    return has_mean and bool(fact.level) and fact.op != "⊥"
