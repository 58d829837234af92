"""Which random things meet at one outcome. A sample is drawn after its variables are fixed."""

from collections.abc import Iterator, Sequence
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.logic.kernel.terms import CONSTANT, Term, subterms

_OF_THE_SAMPLE = ("index", "average")


def meetings(term: Term) -> Iterator[set[Term]]:
    """The random leaves that are read at one outcome: in the term, and under each expectation."""
    yield set(_exposed(term))
    for part in subterms(term):
        if part.op in ("E", "average"):
            yield set(_exposed(part.args[0]))


def _exposed(term: Term) -> Iterator[Term]:
    """Variables, random indices and whole sample means."""
    if term.level == CONSTANT:
        return
    if term.op in ("variable", "index", "average", "covariate"):
        yield term
        return
    if term.op == "pick" and any(leaf.op in _OF_THE_SAMPLE for leaf in _exposed(term.args[1])):
        # The members are what the sample chooses among, and are not changed by it.
        yield from (leaf for leaf in _exposed(term.args[0]) if not leaf.loose)
        yield from (leaf for leaf in _exposed(term.args[1]) if leaf.op in _OF_THE_SAMPLE)
        return
    for arg in term.args[:1] if term.op == "named" else term.args:
        yield from _exposed(arg)


def require_fixed_before_sampling(hypotheses: Sequence[Term], facts: Sequence[Term]) -> None:
    """A sample mean of W is of fresh copies of W, so W cannot be what the sample made it."""
    means = (part for fact in facts for part in subterms(fact) if part.op == "average")
    sampled = {t.data for mean in means for t in subterms(mean) if t.op == "variable" and t.level}
    groups = [{_tie(leaf) for leaf in group} for h in hypotheses for group in meetings(h)]
    tied: set[Any] = {None}
    while linked := [group for group in groups if group & tied and not group <= tied]:
        tied.update(*linked)
    for name, *_ in sorted(tied & sampled):
        raise VerifierError(
            f"a hypothesis ties {name} to the sample or to a random index, so the observations "
            f"of {name} would not be independent; take the entry of a Family of sample means"
        )


def _tie(leaf: Term) -> Any:
    """None stands for the sample."""
    return None if leaf.op in _OF_THE_SAMPLE else leaf.data
