"""A theorem at other terms."""

from collections.abc import Mapping, Sequence

from verifier.exact.errors import VerifierError
from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import normal
from verifier.logic.kernel.rules import Theorem
from verifier.logic.kernel.terms import Term, exchanged, family, real
from verifier.logic.search.deduction import Lemma, deduce
from verifier.logic.search.refutation import Effort


class NotFound(VerifierError):
    """The search found no proof of a fact. The fact may still be true."""

    def __init__(self, fact: Term, lead_in: str = "no proof was found of") -> None:
        super().__init__(lead_in)
        self.fact = fact


def applied(
    theorem: Theorem,
    values: Mapping[Term, object],
    known: Sequence[Lemma],
    budget: Effort | None = None,
) -> Lemma:
    """Each key is a variable, such as Y or Z[j], or a size. `known` must give the hypotheses."""
    pairs = [(key, real(value)) for key, value in values.items()]
    for at in range(len(pairs)):
        key, value = pairs[at]
        if key.op == "size":
            if value.op != "size":
                raise VerifierError("a size can be replaced only by another, as size('m')")
            ranges = key.data[0], value.data[0]
            theorem = rules.exchange_ranges(theorem, *ranges)
            pairs = [(exchanged(one, *ranges), other) for one, other in pairs]
    replacements = [(key, _by_subscripts(key, value)) for key, value in pairs if key.op != "size"]
    theorem = rules.instantiate(theorem, replacements)
    premises = [
        needed(fact, known, budget) for fact in sorted(theorem.hypotheses, key=lambda h: h.key)
    ]
    return Lemma(rules.instantiate(theorem, (), [p.theorem for p in premises]), tuple(premises))


def _by_subscripts(key: Term, value: Term) -> Term:
    """The value as a family. Where a range was exchanged, its index may have another letter."""
    for at in reversed(key.args):
        others = [
            index for index in value.free if index.range == at.range and index not in key.args
        ]
        value = family(others[0] if at not in value.free and len(others) == 1 else at, value)
    return value


def needed(fact: Term, known: Sequence[Lemma], budget: Effort | None = None) -> Lemma:
    """A fact that must follow by algebra."""
    same = (step for step in known if normal(step.fact) == normal(fact))
    if (step := next(same, None) or deduce(fact, known, None, budget=budget)) is None:
        raise NotFound(fact)
    return step
