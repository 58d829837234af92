"""A result in words and formulas: its statement and its numbered steps."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from verifier.logic.kernel.algebra import monomials, normal
from verifier.logic.kernel.terms import (
    BOUNDED,
    CONSTANT,
    GENERAL,
    OF_X,
    Term,
    equal,
    rebuilt,
    subterms,
)
from verifier.logic.language import index, size
from verifier.logic.printing import Naming, has_several_ranges, number, typeset
from verifier.logic.propositions import Claim, definitions_in, general_form
from verifier.logic.results import Settlement
from verifier.logic.search.deduction import Lemma, arbitrary_indices
from verifier.logic.search.standard import without_towers
from verifier.markup.pages import TEXT, Markup
from verifier.notation import tree as t

_LONGEST_EXPANSION, _LONGEST_CASES = 6, 50
_KINDS = {CONSTANT: "any real number", OF_X: "any function of", GENERAL: "any random variable"}
_MOMENTS = {1: "a finite mean", 2: "a finite variance"}


class ProofLine(NamedTuple):
    number: int
    fact: str
    reason: str


@dataclass(frozen=True)
class Exposition:
    result: Settlement
    page: Markup = TEXT

    @cached_property
    def _claim(self) -> Claim | None:
        return self.result.claim if isinstance(self.result.claim, Claim) else None

    @property
    def _facts(self) -> tuple[Term, ...]:
        return self._claim.facts if self._claim else ()

    @cached_property
    def _naming(self) -> Naming:
        """A name from the proof is used only where it cannot change how the statement reads."""
        labels = self._claim.labels if self._claim else []
        stated = {term for fact in self._facts for term in subterms(fact)}
        chosen = self.result.proof.names.items() if self.result.proof else ()
        names = {term: name for term, name in chosen if name not in labels and term not in stated}
        taken = frozenset([*names.values(), *labels])
        if not self._claim:
            return Naming(names, taken)
        covariates, events = self._claim.covariates, self._claim.events
        return Naming(names, taken, covariates, events, has_several_ranges(self._facts))

    def _math(self, formula: Term | t.Node) -> str:
        tree = self._naming.tree(formula) if isinstance(formula, Term) else formula
        return self.page.math(typeset(tree, self.page.typesets))

    def prose(self, text: str) -> str:
        return self.page.words(" ".join(text.split()))

    @property
    def conclusions(self) -> list[str]:
        if self._claim:
            return list(map(self._math, self._claim.conclusions))
        return [
            self.prose(f"{each.label} {'≈' if each.is_rounded else '='} {each.printed}")
            for each in self.result.numbers
        ]

    @property
    def hypotheses(self) -> list[str]:
        return list(map(self._math, self._claim.hypotheses)) if self._claim else []

    @property
    def declarations(self) -> list[str]:
        """What each name ranges over. Finite moments are hypotheses too, and are stated here."""
        if not self._claim:
            return []
        kinds: dict[str, list[str]] = defaultdict(list)
        for name in self._claim.ranges:
            kinds[self._size_kind(name)].append(self._math(size(name)))
        for variable in map(self._general, self._claim.names):
            kinds[self._kind(variable)].append(self._math(variable))
        return [f"{', '.join(names)}: {kind}" for kind, names in kinds.items()]

    def _size_kind(self, name: str) -> str:
        terms = (term for fact in self._facts for term in subterms(fact))
        if any(term.op == "average" and term.data == (name,) for term in terms):
            return "any number of independent observations, over which the mean is taken"
        return "any whole number from 1 up"

    def _general(self, name: Term) -> Term:
        """A variable with letters for whatever subscripts it has."""
        letters = self._naming.letters(name.args[0].range if name.args else "")
        return rebuilt(name, (index(next(letters), arg.range) for arg in name.args))

    def _kind(self, name: Term) -> str:
        if name.op == "index":
            kind = f"any index up to {self._math(size(name.range))}"
            return kind if name.level == CONSTANT else f"{kind}, which may be random"
        kind, covariates = _KINDS[name.level], self._naming.covariates
        if name.level == OF_X:
            is_covariate = name.data[0] in covariates
            given = ", ".join(self._math(t.Name(one)) for one in covariates)
            kind = "the covariate" if is_covariate else f"{kind} {given}"
        if name.data[0] in self._naming.events:
            kind = "any event"
        elif name.data[2] == BOUNDED and name.level != CONSTANT:
            kind += " that is bounded"
        elif name.level != CONSTANT and (order := name.data[2]):
            kind += f" with {_MOMENTS.get(order, f'a finite moment of order {order}')}"
        return kind + "".join(f", for {self._up_to(at)}" for at in name.args)

    def _up_to(self, at: Term) -> str:
        return self._math(t.Relation(("≤",), (self._naming.tree(at), t.Name(at.range))))

    @property
    def definitions(self) -> list[str]:
        return self._definitions(self._facts)

    @property
    def idea(self) -> str:
        return self._claim.idea if self._claim and self.result.status == "proved" else ""

    @property
    def proof_definitions(self) -> list[str]:
        """The names that the proof adds to those of the statement."""
        names = self._naming.names
        facts = [step.fact for step in self._shown_steps]
        used = {term for fact in facts for term in subterms(fact)}
        stated = {general_form(named) for fact in self._facts for named in definitions_in(fact)}
        lines = self._definitions(facts, stated)
        for term in filter(used.__contains__, names):
            others = {other: name for other, name in names.items() if other != term}
            spelled = replace(self._naming, names=others).tree(term)
            lines.append(self._math(t.equation(t.Name(names[term]), spelled)))
        return lines

    def _definitions(self, facts: Sequence[Term], skipped: Container[object] = ()) -> list[str]:
        lines: dict[Term, str] = {}
        for named in (one for fact in facts for one in definitions_in(fact, self._naming.opened)):
            if (form := general_form(named)) not in skipped:
                lines.setdefault(form, self._math(equal(named, named.args[0])))
        return list(dict.fromkeys(lines.values()))

    @cached_property
    def _shown_steps(self) -> list[Lemma]:
        """The author's steps and the final ones, each after the steps that it rests on."""
        if self.result.proof is None:
            return []
        ordered: dict[Lemma, None] = {}

        def visit(step: Lemma) -> None:
            if step not in ordered:
                for source in step.sources:
                    visit(source)
                ordered[step] = None

        for step in (*self.result.proof.shown, *self.result.final_steps):
            visit(step)
        return [step for step in ordered if step.reason is not None]

    @property
    def steps(self) -> list[ProofLine]:
        hypotheses = self.result.proof.hypotheses if self.result.proof else []
        labels = {step: f"H{count}" for count, step in enumerate(hypotheses, 1)}
        # A law that two steps rest on is shown once.
        firsts: dict[object, tuple[int, Lemma]] = {}
        for step in self._shown_steps:
            key = step.fact, step.theorem.hypotheses
            labels[step] = str(firsts.setdefault(key, (len(firsts) + 1, step))[0])

        lines = []
        for count, step in firsts.values():
            cited = _sources(step, labels)
            found = {labels[source] for source in cited}
            numbers = sorted(found, key=lambda label: (label[0] != "H", len(label), label))
            sources = ", ".join(f"({label})" for label in numbers)
            fact = self._math(step.fact)
            if indices := arbitrary_indices(step.theorem):
                fact += f" for every {', '.join(map(self._math, indices))}"
            reason = self.prose(step.reason) if step.reason else self._algebra(step)
            parts = [reason, f"From {sources}." if sources else ""]
            if step.cases:
                parts.append(self._cases(step.cases))
            parts += self._suppositions(step, labels)
            lines.append(ProofLine(count, fact, " ".join(filter(None, parts))))
        return lines

    def _cases(self, terms: Sequence[Term]) -> str:
        if sum(len(typeset(self._naming.tree(term))) for term in terms) > _LONGEST_CASES:
            return "Go through the cases."
        return f"Check each sign of {', '.join(map(self._math, terms))}."

    def _suppositions(self, step: Lemma, labels: Mapping[Lemma, str]) -> Iterator[str]:
        """Which suppositions a step still rests on, and which it ends."""
        stated = self._claim.hypotheses if self._claim else ()
        for supposed, label in labels.items():
            fact = supposed.fact
            if supposed.theorem.hypotheses != {fact} or supposed.sources or fact in stated:
                continue
            if supposed is step:
                yield from ["This is a supposition."] * ("uppos" not in (step.reason or ""))
            elif fact in step.theorem.hypotheses:
                yield f"Still supposing ({label})."
            elif any(fact in source.theorem.hypotheses for source in _sources(step, labels)):
                yield f"This ends the supposition ({label})."

    def _algebra(self, step: Lemma) -> str:
        fact = step.fact
        if step.squares:
            squares = (self._math(without_towers(root) ** 2 >= 0) for root in step.squares)
            return f"By algebra, since {' and '.join(squares)}."
        expands = fact.op == "=" and not (step.sources or step.cases)
        if not expands or len(monomials(fact.args[0])) > _LONGEST_EXPANSION:
            return "By algebra."
        common = self._math(without_towers(normal(fact.args[0])))
        return f"By the laws of algebra and expectation, both sides expand to {common}."

    @property
    def remark(self) -> str:
        stuck = self.result.stuck_at
        return self.prose(self.result.remark) + ("" if stuck is None else f" {self._math(stuck)}")

    @property
    def mismatches(self) -> list[str]:
        return [
            f"{self.prose(each.label)} is {self._math(number(each.value))}, "
            f"not {self.prose(each.printed)}"
            for each in self.result.numbers
            if not each.agrees
        ]


def _sources(step: Lemma, shown: Container[Lemma]) -> set[Lemma]:
    """The nearest steps behind this one that are shown."""
    return {s for one in step.sources for s in ({one} if one in shown else _sources(one, shown))}
