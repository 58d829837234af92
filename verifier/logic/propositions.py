"""Claims and worked examples, as a proof file states them."""

import inspect
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import combinations
from typing import Any, NamedTuple

import sympy

from verifier.exact.conversion import from_sympy
from verifier.exact.errors import VerifierError
from verifier.exact.reading import read_fraction, shown
from verifier.exact.real import Real
from verifier.exact.rounding import grade_rounding
from verifier.exact.signs import compare
from verifier.logic.dependence_on_sample import require_fixed_before_sampling
from verifier.logic.instances import Instance
from verifier.logic.kernel.terms import (
    CONSTANT,
    EQUALITY_HINT,
    Term,
    entry,
    family,
    forall,
    is_fixed,
    opened,
    subterms,
)
from verifier.logic.language import COVARIATE
from verifier.logic.proof import Proof

# Told of each claim as it is made, while a proof file runs.
on_claim: ContextVar[Callable[["Claim"], None]] = ContextVar("on_claim", default=lambda _: None)


@dataclass(frozen=True)
class Claim:
    """A statement. As a decorator it takes the function below as its proof."""

    kind: str
    conclusions: tuple[Term, ...]
    hypotheses: tuple[Term, ...] = ()
    title: str = ""
    instance: Callable[[Instance], None] | None = None
    argument: Callable[[Proof], None] | None = None
    # For the reader: what is conditioned on, and the variables A for which A > 0 is an event A.
    covariates: tuple[str, ...] = (COVARIATE,)
    events: frozenset[str] = frozenset()
    # Hypotheses of independence whose terms must also share one law in a counterexample.
    alike: tuple[Term, ...] = ()

    def __post_init__(self) -> None:
        if not self.conclusions:
            raise VerifierError("a claim needs a conclusion, such as Var(Y) >= 0")
        for fact in self.facts:
            if not (isinstance(fact, Term) and fact.sort == "f"):
                given = "a term" if isinstance(fact, Term) else shown(fact)
                raise VerifierError(f"{given} is not a fact; use < or <=, or {EQUALITY_HINT}")
        for label in {label for label in self.labels if self.labels.count(label) > 1}:
            raise VerifierError(f"two different things are named {label}; rename one")
        uses = dict.fromkeys(named for fact in self.facts for named in definitions_in(fact))
        for first, second in combinations(uses, 2):
            if first.data == second.data and not _are_one_function(first, second):
                raise VerifierError(f"two different things are named {first.data[0]}; rename one")
        require_fixed_before_sampling(self.hypotheses, self.facts)
        on_claim.get()(self)

    def __call__(self, argument: Callable[[Proof], None]) -> "Claim":
        return replace(self, argument=argument, title=self.title or _summary(argument))

    @property
    def idea(self) -> str:
        """What the proof's docstring says after its first paragraph."""
        text = inspect.getdoc(self.argument) if self.argument else None
        return " ".join((text or "").partition("\n\n")[2].split())

    @property
    def statement(self) -> tuple[object, ...]:
        return self.kind, self.hypotheses, self.conclusions

    @property
    def facts(self) -> tuple[Term, ...]:
        return self.hypotheses + self.conclusions

    @cached_property
    def names(self) -> list[Term]:
        """One occurrence of each variable and each named index."""
        found = (t for fact in self.facts for t in subterms(fact) if t.op in ("variable", "index"))
        return list({(t.op, t.data, *(arg.range for arg in t.args)): t for t in found}.values())

    @cached_property
    def labels(self) -> list[str]:
        """What each thing in the statement is called. q(s) and q(t) count as one thing."""
        forms = {general_form(named) for fact in self.facts for named in definitions_in(fact)}
        meanings = Counter((form.data[0], form.args[1:]) for form in forms)
        defined = {label: count for (label, _), count in reversed(meanings.most_common())}
        return [*map(label_of, self.names), *self.ranges, *Counter(defined).elements()]

    @cached_property
    def ranges(self) -> list[str]:
        found = (t for fact in self.facts for t in subterms(fact))
        sized = ("size", "average", "family", "index")
        return list(dict.fromkeys(term.data[0] for term in found if term.op in sized))


def label_of(name: Term) -> str:
    """What a variable or an index is called."""
    return name.data[0 if name.op == "variable" else 1]


def definitions_in(
    term: Term, open_family: Callable[[Term], tuple[Term, Term]] = opened
) -> Iterator[Term]:
    """Each use of a defined name, the innermost first."""
    for part in open_family(term)[1:] if term.op == "family" else term.args:
        yield from definitions_in(part, open_family)
    if term.op == "named":
        yield term


def general_form(named: Term) -> Term:
    """A definition, whatever letters its subscripts have."""
    subscripts = dict.fromkeys(arg for arg in named.args[1:] if arg.sort == "i")
    for position, subscript in enumerate(subscripts):
        slot = Term("index", data=(subscript.range, f"#{position}", CONSTANT))
        named = entry(family(subscript, named), slot)
    return named


def _are_one_function(first: Term, second: Term) -> bool:
    """Whether two uses of a name differ only where their arguments do."""
    arguments = list(zip(first.args[1:], second.args[1:], strict=False))

    def agree(left: Term, right: Term) -> bool:
        if left == right or (left, right) in arguments:
            return True
        is_alike = (left.op, left.data, len(left.args)) == (right.op, right.data, len(right.args))
        return is_alike and all(map(agree, left.args, right.args))

    return len(first.args) == len(second.args) and agree(first.args[0], second.args[0])


def _summary(function: Callable[..., Any]) -> str:
    return " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split())


def _facts(assuming: Term | Iterable[Term], conclusions: Sequence[Term]) -> tuple[Term, ...]:
    """An index in a hypothesis is every index, unless a conclusion or a `forall` singles it out."""
    facts = tuple(assuming) if isinstance(assuming, Iterable) else (assuming,)
    if not all(isinstance(fact, Term) and fact.sort == "f" for fact in (*facts, *conclusions)):
        return facts
    singling = [*conclusions, *(fact for fact in facts if fact.op == "forall")]
    return tuple(for_every_index(fact, singling) for fact in facts)


def for_every_index(fact: Term, sparing: Sequence[Term] = ()) -> Term:
    """The fact for every value of each fixed index in it, but for those in `sparing`."""
    indices = filter(is_fixed, fact.free.difference(*(other.free for other in sparing)))
    return reduce(lambda body, at: forall(at, body), sorted(indices, key=lambda at: at.key), fact)


def theorem(
    *conclusions: Term,
    assuming: Term | Iterable[Term] = (),
    title: str = "",
    instance: Callable[[Instance], None] | None = None,
) -> Claim:
    """A claim to be proved. `instance` bends a random model so that it meets the hypotheses."""
    return Claim("theorem", conclusions, _facts(assuming, conclusions), title, instance)


def pitfall(
    *conclusions: Term,
    assuming: Term | Iterable[Term] = (),
    title: str = "",
    instance: Callable[[Instance], None] | None = None,
) -> Claim:
    """A tempting claim that is to be refuted."""
    return Claim("pitfall", conclusions, _facts(assuming, conclusions), title, instance)


class Printed(NamedTuple):
    """A computed number beside its printed form, which is exact unless `is_rounded`."""

    label: str
    computed: Any
    printed: str
    is_rounded: bool = False

    @property
    def value(self) -> Real:
        exact = isinstance(self.computed, sympy.Expr)
        return from_sympy(self.computed) if exact else read_fraction(self.computed)

    @property
    def agrees(self) -> bool:
        printed = read_fraction(self.printed)
        if not self.is_rounded:
            return compare(self.value, printed) == 0
        if not (isinstance(self.printed, str) and re.fullmatch(r"[-+−]?[0-9.]+", self.printed)):
            raise VerifierError(f'{shown(self.printed)} is not a decimal in quotes, as "0.419" is')
        places = len(self.printed.partition(".")[2])
        unit = Fraction(1, 10**places)
        return grade_rounding(self.value, printed, unit, is_whole=not places) == "rounded"


@dataclass(frozen=True)
class Example:
    title: str
    compute: Callable[[], Sequence[Printed]]
    kind: str = "example"


def example(compute: Callable[[], Sequence[Printed]]) -> Example:
    """Marks a function that returns a list of `Printed` numbers as a worked example."""
    return Example(_summary(compute), compute)
