"""A result in words and formulas: its statement, its numbered steps, its counterexample."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verifier.logic.claims import Claim
from verifier.logic.kernel.algebra import monomials, normal
from verifier.logic.kernel.terms import CONSTANT, OF_X, Term, family, real, rebuilt, subterms
from verifier.logic.language import COVARIATE, E, index
from verifier.logic.notations import TEXT, Notation
from verifier.logic.printing import Printer, number
from verifier.logic.results import Result
from verifier.logic.search.steps import Step, arbitrary_indices

_LONGEST_EXPANSION = 6


class Style(NamedTuple):
    """How formulas are spelled, and how a formula and a user's words are set in running text."""

    notation: Notation = TEXT
    math: Callable[[str], str] = str
    prose: Callable[[str], str] = str


class Line(NamedTuple):
    number: int
    fact: str
    reason: str


@dataclass(frozen=True)
class Exposition:
    result: Result
    style: Style = Style()  # noqa: RUF009

    @cached_property
    def _claim(self) -> Claim | None:
        return self.result.claim if isinstance(self.result.claim, Claim) else None

    @cached_property
    def _printer(self) -> Printer:
        names = self.result.proof.names if self.result.proof else {}
        variables = [t for t in (self._claim.names if self._claim else []) if t.op == "variable"]
        taken = frozenset([*names.values(), *(variable.data[0] for variable in variables)])
        return Printer(self.style.notation, names, taken)

    def _math(self, term: Term) -> str:
        return self.style.math(self._printer(term))

    def _equation(self, left: str, right: str, form: str = "=") -> str:
        return self.style.math(self.style.notation(form, left, right))

    @property
    def conclusions(self) -> list[str]:
        if self._claim:
            return list(map(self._math, self._claim.conclusions))
        return [
            self.style.prose(f"{each.label} {'≈' if each.is_rounded else '='} {each.printed}")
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
        write, math = self.style.notation, self.style.math
        sizes = [
            f"{math(write.name(name))} is any whole number from 1 up" for name in self._claim.ranges
        ]
        return sizes + [self._declaration(self._general(name)) for name in self._claim.names]

    def _general(self, name: Term) -> Term:
        """A variable with letters for whatever subscripts it has."""
        letters = self._printer.letters(name.args[0].range if name.args else "")
        return rebuilt(name, (index(next(letters), arg.range) for arg in name.args))

    def _declaration(self, name: Term) -> str:
        write, shown = self.style.notation, self._math(name)
        if name.op == "index":
            kind = "any index" if name.level == CONSTANT else "any index, which may be random,"
            return f"{shown} is {kind} up to {self.style.math(write.name(name.range))}"
        if name.level == CONSTANT:
            return f"{shown} is any real number"
        kind = "any function of X" if name.level == OF_X else "any random variable"
        kind = "the covariate," if name.data[0] == COVARIATE else kind
        if not (order := name.data[2]):
            return f"{shown} is {kind}".rstrip(",")
        moment = E((abs(name) if order % 2 else name) ** order)
        return f"{shown} is {kind} with {self.style.math(write('finite', self._printer(moment)))}"

    @property
    def definitions(self) -> list[str]:
        return self._definitions(self._claim.facts) if self._claim else []

    @property
    def proof_definitions(self) -> list[str]:
        """The names that the proof adds to those of the statement."""
        names = self.result.proof.names if self.result.proof else {}
        facts = [step.fact for step in self._shown_steps]
        used = {term for fact in facts for term in subterms(fact)}
        lines = [line for line in self._definitions(facts) if line not in self.definitions]
        for term in filter(used.__contains__, names):
            others = {other: name for other, name in names.items() if other != term}
            spelled = Printer(self.style.notation, others, self._printer.taken)(term)
            lines.append(self._equation(self._printer(term), spelled))
        return lines

    def _definitions(self, facts: Sequence[Term]) -> list[str]:
        found = (named for fact in facts for named in self._named(fact))
        lines: dict[object, str] = {}
        for named in found:
            shape = _shape(named)
            lines.setdefault(shape, self._equation(*map(self._printer, (named, named.args[0]))))
        return list(dict.fromkeys(lines.values()))

    def _named(self, term: Term) -> Iterator[Term]:
        if term.op == "family":
            yield from self._named(self._printer.opened(term)[1])
            return
        for arg in term.args:
            yield from self._named(arg)
        if term.op == "named":
            yield term

    @cached_property
    def _shown_steps(self) -> list[Step]:
        """The author's steps and the final ones, each after the steps that it rests on."""
        if self.result.proof is None:
            return []
        ordered: dict[Step, None] = {}

        def visit(step: Step) -> None:
            if step not in ordered:
                for source in step.sources:
                    visit(source)
                ordered[step] = None

        for step in (*self.result.proof.steps, *self.result.final_steps):
            visit(step)
        return [step for step in ordered if step.reason is not None]

    @property
    def steps(self) -> list[Line]:
        hypotheses = self.result.proof.hypotheses if self.result.proof else []
        labels = {step: f"H{count}" for count, step in enumerate(hypotheses, 1)}
        labels |= {step: str(count) for count, step in enumerate(self._shown_steps, 1)}

        def cited(step: Step) -> set[Step]:
            return {
                s
                for source in step.sources
                for s in ({source} if source in labels else cited(source))
            }

        lines = []
        for count, step in enumerate(self._shown_steps, 1):
            sources = ", ".join(f"({labels[source]})" for source in labels if source in cited(step))
            fact = self._math(step.fact)
            if indices := arbitrary_indices(step.theorem):
                fact += f" for every {', '.join(map(self._math, indices))}"
            parts = [self.style.prose(step.reason or ""), f"From {sources}." if sources else ""]
            if step.cases:
                parts.append(f"Check each sign of {', '.join(map(self._math, step.cases))}.")
            lines.append(Line(count, fact, " ".join(filter(None, parts)) or self._algebra(step)))
        return lines

    def _algebra(self, step: Step) -> str:
        fact = step.fact
        if fact.op != "=" or len(monomials(fact.args[0])) > _LONGEST_EXPANSION:
            return "By algebra."
        common = self._math(_without_towers(normal(fact.args[0])))
        return f"By the laws of algebra and expectation, both sides expand to {common}."

    @property
    def remark(self) -> str:
        stuck = self.result.stuck_at
        return self.style.prose(self.result.remark) + (
            "" if stuck is None else f" {self._math(stuck)}"
        )

    @property
    def mismatches(self) -> list[str]:
        prose = self.style.prose
        return [
            f"{prose(each.label)} is {self.style.math(number(each.value, self.style.notation))}, "
            f"not {prose(each.printed)}"
            for each in self.result.numbers
            if not each.agrees
        ]


def _shape(named: Term) -> Term:
    """A definition, whatever letters its subscripts have."""
    for subscript in dict.fromkeys(arg for arg in named.args[1:] if arg.op == "index"):
        if named.sort != "M" and subscript.level == CONSTANT:
            named = family(subscript, named)
    return named


def _without_towers(term: Term) -> Term:
    """E[E[Z | X]], as the normal form has it, back to E[Z]."""
    term = rebuilt(term, map(_without_towers, term.args))
    if term.op == "E" and not term.loose:
        match term.args[0].args:
            case [Term(op="mul", args=(one, Term(op="E|X", args=(inner,))))] if one == real(1):
                return E(inner)
    return term
