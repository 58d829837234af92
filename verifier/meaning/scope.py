"""The declarations in force, as they were written. They are resolved whenever they are used."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from verifier.markup.greek import GREEK
from verifier.meaning.vocabulary import Vocabulary
from verifier.notation.tree import Call, Node, Relation, Spelled, walk

if TYPE_CHECKING:
    from verifier.tables.table import Table

LOG_BASES = {"e": None, "2": Fraction(2), "10": Fraction(10)}
_LETTER = re.compile(
    rf"(?:[^\W\d_]|{'|'.join(set(GREEK.values()))}|ell|eps|\\\w+\{{\w+\}})\d*[*']*(?:_.*)?"
)
_COVARIATE_LETTER = re.compile(r"x_?[0-9]*")


@dataclass(frozen=True, eq=False)
class Declaration:
    @property
    def trees(self) -> list[Node]:
        raise NotImplementedError

    @cached_property
    def mentioned(self) -> frozenset[str]:
        """The names in it, less its own arguments and the name of a family of laws."""
        is_law = not isinstance(self, Definition)
        trees = (t.bracket if is_law and isinstance(t, Call) else t for t in self.trees)
        return frozenset(name for tree in trees for name in names_in(tree)) - self.own_letters

    @property
    def own_letters(self) -> set[str]:
        return set()


@dataclass(frozen=True, eq=False)
class Definition(Declaration):
    """A constant, a list, a variable made from others, or with `arguments` a function."""

    body: Node
    arguments: tuple[str, ...] = ()
    # The letter in `R_j`, if the body uses it: then `R_1`, `R_2`, ... are all defined.
    index: str | None = None

    @property
    def trees(self) -> list[Node]:
        return [self.body]

    @property
    def own_letters(self) -> set[str]:
        return set(self.arguments)


@dataclass(frozen=True, eq=False)
class JointLaw(Declaration):
    """One variable or several, with their law as a tree or as the rows of a table."""

    names: tuple[str, ...]
    source: Node | Table

    @property
    def table(self) -> Table | None:
        return None if isinstance(self.source, Node) else self.source

    @property
    def trees(self) -> list[Node]:
        return [self.source] if isinstance(self.source, Node) else []


@dataclass(frozen=True)
class Branch:
    """A conditional law, and for each parent its value there, a name for it, or None."""

    point: tuple[Node | None, ...]
    law: Node


@dataclass(frozen=True, eq=False)
class ConditionalLaw(Declaration):
    parents: tuple[str, ...]
    branches: tuple[Branch, ...]

    @property
    def trees(self) -> list[Node]:
        return [branch.law for branch in self.branches]

    @property
    def own_letters(self) -> set[str]:
        points = (at for branch in self.branches for at in branch.point if isinstance(at, Spelled))
        return {at.text for at in points} & set(map(str.lower, self.parents))


@dataclass(frozen=True)
class Scope:
    """A new declaration makes a new scope, so an answer can keep its own."""

    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    # "e", "2" or "10", or None to ask the reading.
    log_base: str | None = "e"
    declarations: Mapping[str, Declaration] = field(default_factory=dict)
    independences: tuple[tuple[frozenset[str], ...], ...] = ()
    # Signs and orders of parameters, such as `0 < p < 1`.
    assumptions: tuple[Relation, ...] = ()
    # The same in sympy, once `inequalities.with_ranges` has worked them out.
    ranges: tuple[Any, ...] = ()
    # What has been resolved or computed in this scope.
    memory: dict[Any, Any] = field(default_factory=dict, init=False, compare=False)

    def declaring(self, declarations: Mapping[str, Declaration]) -> Scope:
        kept = (
            groups
            for groups in self.independences
            if all(group.isdisjoint(declarations) for group in groups)
        )
        # A parameter that is given a value keeps to its range. One that is given a law has none.
        random = {name for name, one in declarations.items() if not isinstance(one, Definition)}
        return replace(
            self,
            declarations={**self.declarations, **declarations},
            independences=tuple(kept),
            assumptions=tuple(one for one in self.assumptions if random.isdisjoint(names_in(one))),
        )

    @cached_property
    def laws(self) -> dict[str, JointLaw | ConditionalLaw]:
        pairs = self.declarations.items()
        return {name: one for name, one in pairs if isinstance(one, JointLaw | ConditionalLaw)}

    @cached_property
    def parents(self) -> frozenset[str]:
        """The variables that laws are conditional on. They need no law of their own."""
        laws = (law for law in self.laws.values() if isinstance(law, ConditionalLaw))
        return frozenset(parent for law in laws for parent in law.parents)

    @cached_property
    def in_laws(self) -> frozenset[str]:
        """The names in laws, and in the definitions that laws use."""
        names: set[str] = set()
        pending: list[Declaration] = list(dict.fromkeys(self.laws.values()))
        while pending:
            found = pending.pop().mentioned - names
            names |= found
            pending += filter(None, map(self.declarations.get, found))
        return frozenset(names)

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The undeclared letters among them."""
        return frozenset(filter(is_letter, self.in_laws - self.declarations.keys() - self.parents))

    def declared_as(self, text: str) -> str | None:
        """The spelling under which a name is declared: `X1` and `X_1` are one."""
        other = (
            text.replace("_", "") if "_" in text else re.sub(r"(?<=[A-Za-z])(?=\d+$)", "_", text)
        )
        for spelling in (text, other):
            if spelling in self.declarations or spelling in self.parents:
                return spelling
        return None

    def canonical(self, name: str) -> str:
        """A table's column goes by its role and by its heading, and is one variable."""
        law = self.laws.get(name)
        if isinstance(law, JointLaw) and (table := law.table):
            for other in ("Y", *table.covariates, *table.columns):
                if self.laws.get(other) is law and table.columns[other] is table.columns[name]:
                    return other
        return name


def is_letter(text: str) -> bool:
    """Whether a name that is not declared can be a parameter. A longer word is a slip."""
    return _LETTER.fullmatch(text) is not None


def is_covariate_letter(text: str) -> bool:
    return _COVARIATE_LETTER.fullmatch(text) is not None


def names_in(tree: Node) -> set[str]:
    return {node.text for node in walk(tree) if isinstance(node, Spelled)}
