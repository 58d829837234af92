"""Claims and worked examples, as a proof file states them."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import sympy

from verifier.exact.conversion import from_sympy
from verifier.exact.digits import rounded
from verifier.exact.errors import VerifierError
from verifier.exact.reading import read_fraction, shown
from verifier.exact.real import Real
from verifier.exact.signs import compare
from verifier.logic.instances import Instance
from verifier.logic.kernel.terms import EQUALITY_HINT, Term, subterms
from verifier.logic.proof import Proof


@dataclass(frozen=True)
class Claim:
    """A statement. As a decorator it takes the function below as its proof."""

    kind: str
    conclusions: tuple[Term, ...]
    hypotheses: tuple[Term, ...] = ()
    title: str = ""
    instance: Callable[[Instance], None] | None = None
    argument: Callable[[Proof], None] | None = None

    def __post_init__(self) -> None:
        if not self.conclusions:
            raise VerifierError("a claim needs a conclusion, such as Var(Y) >= 0")
        for fact in self.facts:
            if not (isinstance(fact, Term) and fact.sort == "f"):
                given = "a term" if isinstance(fact, Term) else shown(fact)
                raise VerifierError(
                    f"{given} is not a fact; compare with < or <=, or {EQUALITY_HINT}"
                )
        labels = [_label(name) for name in self.names] + self.ranges
        for label in {label for label in labels if labels.count(label) > 1}:
            raise VerifierError(f"two different things are named {label}; rename one")

    def __call__(self, argument: Callable[[Proof], None]) -> "Claim":
        return replace(self, argument=argument, title=self.title or _summary(argument))

    @property
    def facts(self) -> tuple[Term, ...]:
        return self.hypotheses + self.conclusions

    @cached_property
    def names(self) -> list[Term]:
        """One occurrence of each variable and each named index."""
        found = (t for fact in self.facts for t in subterms(fact) if t.op in ("variable", "index"))
        return list({(t.op, t.data, *(arg.range for arg in t.args)): t for t in found}.values())

    @cached_property
    def ranges(self) -> list[str]:
        found = (t for fact in self.facts for t in subterms(fact))
        sized = ("size", "average", "family", "index")
        return list(dict.fromkeys(term.data[0] for term in found if term.op in sized))


def _label(name: Term) -> str:
    return name.data[0 if name.op == "variable" else 1]


def _summary(function: Callable[..., Any]) -> str:
    return " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split())


def _facts(assuming: Term | Iterable[Term]) -> tuple[Term, ...]:
    return tuple(assuming) if isinstance(assuming, Iterable) else (assuming,)


def theorem(
    *conclusions: Term,
    assuming: Term | Iterable[Term] = (),
    title: str = "",
    instance: Callable[[Instance], None] | None = None,
) -> Claim:
    """A claim to be proved. `instance` bends a random model so that it meets the hypotheses."""
    return Claim("theorem", conclusions, _facts(assuming), title, instance)


def pitfall(
    *conclusions: Term,
    assuming: Term | Iterable[Term] = (),
    title: str = "",
    instance: Callable[[Instance], None] | None = None,
) -> Claim:
    """A tempting claim that is to be refuted."""
    return Claim("pitfall", conclusions, _facts(assuming), title, instance)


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
        if not self.printed.lstrip("-").replace(".", "", 1).isdecimal():
            raise VerifierError(f'{shown(self.printed)} is not a decimal such as "0.419"')
        return rounded(self.value, -int(Decimal(self.printed).as_tuple().exponent)) == printed


@dataclass(frozen=True)
class Example:
    title: str
    compute: Callable[[], Sequence[Printed]]
    kind: str = "example"


def example(compute: Callable[[], Sequence[Printed]]) -> Example:
    """Marks a function that returns a list of `Printed` numbers as a worked example."""
    return Example(_summary(compute), compute)
