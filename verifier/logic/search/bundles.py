"""Sets of steps that may give a goal, suggested by its parts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verifier.logic.kernel.terms import (
    Refused,
    Term,
    subterms,
)
from verifier.logic.search import standard
from verifier.logic.search.applying import NotFound
from verifier.logic.search.deduction import Lemma, deduce
from verifier.logic.search.refutation import Effort

SIDE_WORK = 1200


class Bundle(NamedTuple):
    """Steps that may together give a goal, and the terms whose signs it turns on."""

    steps: Sequence[Lemma]
    cases: Sequence[Term] = ()


Attempt = Callable[[], Bundle]


@dataclass(frozen=True)
class Suggester:
    parts: Sequence[Term]
    known: Sequence[Lemma]
    budget: Effort

    def attempts(self) -> Iterator[Attempt]:
        raise NotImplementedError

    def bundles(self) -> Iterator[Bundle]:
        for attempt in self.attempts():
            if self.budget.left < 0:
                return
            with suppress(Refused, NotFound):  # for want of moments, or of a hypothesis
                if (bundle := attempt()).steps:
                    yield bundle

    @cached_property
    def _means(self) -> list[Term]:
        return [part for part in self.parts if part.op in ("E", "E|X")]

    def _pointwise(
        self, fact: Term, reason: str | None = standard.POINTWISE, *more: Lemma
    ) -> Lemma:
        for known in (more, [*more, *self.known]):
            if step := deduce(
                fact,
                known,
                reason,
                budget=self.budget.part(SIDE_WORK * 3 ** len(_kinks_in(fact)[2:])),
            ):
                return step
        raise NotFound(fact)


def _kinks_in(fact: Term) -> list[Term]:
    return [part for part in dict.fromkeys(subterms(fact)) if part.op in ("abs", "indicator")]


def unmarked(term: Term) -> Term:
    return term.args[0] if term.op == "finite" else term
