"""What a declaration says, as a tree that is evaluated whenever it is needed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.markup.greek import GREEK
from verifier.notation.tree import (
    Bracket,
    Call,
    Logic,
    Name,
    Node,
    Number,
    Operation,
    Power,
    Relation,
    walk,
)
from verifier.probability.points import is_reserved

_LETTER = re.compile(
    rf"(?:[^\W\d_]|{'|'.join(set(GREEK.values()))}|ell|eps|\\\w+\{{\w+\}})\d*[*']*"
)
_FORMS = (
    "write one such as Y ~ {0: 1/4, 3: 3/4}, Y given X = 0 ~ Bernoulli(1/2), c = 3 or f(x) = x^2"
)


@dataclass(frozen=True)
class Formula:
    """A constant, a list, a variable made from others, or with `arguments` a function."""

    body: Node
    arguments: tuple[str, ...] | None = None
    # The letter in `R_j`, if the body uses it: then `R_1`, `R_2`, ... are all defined.
    index: str | None = None

    @property
    def trees(self) -> list[Node]:
        return [self.body]


@dataclass(frozen=True, eq=False)
class JointLaw:
    """One variable or several, with their law as a tree or as the rows of a table."""

    names: tuple[str, ...]
    source: Any
    covariates: tuple[str, ...] = ()

    @property
    def is_table(self) -> bool:
        return not isinstance(self.source, Node)

    @property
    def trees(self) -> list[Node]:
        return [] if self.is_table else [self.source]


@dataclass(frozen=True)
class Branch:
    """A conditional law, and for each parent its value there, a name for it, or None."""

    point: tuple[Node | None, ...]
    law: Node


@dataclass(frozen=True)
class ConditionalLaw:
    parents: tuple[str, ...]
    branches: tuple[Branch, ...]

    @property
    def trees(self) -> list[Node]:
        return [branch.law for branch in self.branches]


Definition = Formula | JointLaw | ConditionalLaw
Independence = tuple[frozenset[str], ...]


@dataclass(frozen=True)
class Scope:
    """The declarations in force. A new one makes a new scope, so an answer can keep its own."""

    log_base: str = "e"
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    independences: tuple[Independence, ...] = ()
    # The undeclared names in laws.
    parameters: frozenset[str] = frozenset()
    # What has been computed in this scope.
    memory: dict[Any, Any] = field(default_factory=dict, init=False, compare=False)

    def defining(self, definitions: Mapping[str, Definition]) -> Scope:
        kept = (
            groups
            for groups in self.independences
            if all(group.isdisjoint(definitions) for group in groups)
        )
        return replace(
            self, definitions={**self.definitions, **definitions}, independences=tuple(kept)
        )

    def is_variable(self, name: str) -> bool:
        return isinstance(self.definitions.get(name), JointLaw | ConditionalLaw)

    def variables_in(self, tree: Node) -> list[str]:
        """The variables that a formula names, itself or through the declarations that it uses."""
        names: set[str] = set()
        trees = [tree]
        while trees:
            found = {node.text for node in walk(trees.pop()) if isinstance(node, Name)} - names
            names |= found
            trees += (f.body for f in map(self.definitions.get, found) if isinstance(f, Formula))
        return sorted(filter(self.is_variable, names))

    def is_parameter(self, name: str) -> bool:
        """Whether a law holds the name, and no declaration has given it a value since."""
        return name in self.parameters and name not in self.definitions and not is_reserved(name)


def is_letter(name: Name) -> bool:
    """Whether a name that is not declared can be a parameter. A longer word is a slip."""
    return _LETTER.fullmatch(name.stem) is not None


def extend(scope: Scope, tree: Node) -> tuple[Scope, tuple[str, ...]]:
    """The scope after a declaration, and the names that it defines."""
    match tree:
        case Call(Name("independent" | "Independent" | "indep"), Bracket(_, items, ())):
            return _with_independence(scope, items), ()
        case Relation(("~",), (Bracket("()", (Name() as target,), (_, *_) as given), law)):
            return _with_branch(scope, target.text, given, law), (target.text,)
        case Relation(("~",), (left, law)):
            return _with_law(scope, _names(left), law)
        case Bracket("", (*first, Relation(("~",), (last, law))), ()):
            return _with_law(scope, _names(Bracket("()", (*first, last))), law)
        case Bracket("", (Relation(("~",), (left, first)), *rest), ()):
            return _with_law(scope, _names(left), Bracket("[]", (first, *rest)))
        case Bracket("", (Name() as target,), (*given, Relation(signs, sides))) if signs[-1] == "~":
            last = Relation(signs[:-1], sides[:-1]) if signs[1:] else sides[0]
            return _with_branch(scope, target.text, (*given, last), sides[-1]), (target.text,)
    head, body = _split_definition(tree)
    name, formula = _formula(head, body)
    return scope.defining({name: formula}), (name,)


def _split_definition(tree: Node) -> tuple[Node, Node]:
    """The two sides of the first `=`, which binds more loosely than the grammar has it."""
    match tree:
        case Relation(("=", *signs), (head, *sides)):
            return head, Relation(tuple(signs), tuple(sides)) if signs else sides[0]
        case Logic("and" | "or", (first, *rest)):
            head, body = _split_definition(first)
            return head, Logic(tree.connective, (body, *rest))
        case Bracket("", (first, *rest), ()) if not any(isinstance(i, Relation) for i in rest):
            head, body = _split_definition(first)
            return head, Bracket("[]", (body, *rest))
    raise VerifierError(f"this is not one declaration; {_FORMS}")


def _formula(head: Node, body: Node) -> tuple[str, Formula]:
    match head:
        case Name():
            name, arguments = head, None
        case Power(Name() as name, Number(value)) if value == 2:
            arguments, body = None, Operation("sqrt", (body,))
        case Call(name, Bracket("()", (_, *_), ()) as bracket):
            arguments = _names(bracket)
        case _:
            raise VerifierError(f"the left side is not a name or a function; {_FORMS}")
    index = name.subscript
    used = len(index) == 1 and any(
        index in (node.text, node.subscript) for node in walk(body) if isinstance(node, Name)
    )
    return name.text, Formula(body, arguments, index if used and index.islower() else None)


def _names(target: Node) -> tuple[str, ...]:
    items = target.items if isinstance(target, Bracket) else (target,)
    names = tuple(item.text for item in items if isinstance(item, Name))
    if not items or len(set(names)) != len(items):
        raise VerifierError(f"different names are needed on the left, as in (X, Y); {_FORMS}")
    return names


def _with_law(scope: Scope, names: tuple[str, ...], law: Node) -> tuple[Scope, tuple[str, ...]]:
    return _noting_parameters(
        scope.defining(dict.fromkeys(names, JointLaw(names, law))), law
    ), names


def _with_branch(scope: Scope, name: str, given: tuple[Node, ...], law: Node) -> Scope:
    point: dict[str, Node | None] = {}
    for item in given:
        match item:
            case Name(parent) if parent != name:
                point[parent] = None
            case Relation(("=",), (Name(parent), value)) if parent != name:
                point[parent] = value
            case _:
                raise VerifierError(f"a condition here is another variable or its value; {_FORMS}")
    parents = tuple(sorted(point))
    earlier = scope.definitions.get(name)
    branches: tuple[Branch, ...] = ()
    if isinstance(earlier, ConditionalLaw) and earlier.parents == parents:
        branches = earlier.branches
    branch = Branch(tuple(point[parent] for parent in parents), law)
    extended = scope.defining({name: ConditionalLaw(parents, (branch, *branches))})
    return _noting_parameters(extended, law)


def _noting_parameters(scope: Scope, law: Node) -> Scope:
    inside = law.bracket if isinstance(law, Call) else law
    names = (node for node in walk(inside) if isinstance(node, Name))
    free = {name.text for name in names if name.text not in scope.definitions and is_letter(name)}
    return replace(scope, parameters=scope.parameters | free) if free else scope


def _with_independence(scope: Scope, items: tuple[Node, ...]) -> Scope:
    groups = tuple(frozenset(_names(item)) for item in items)
    names = sorted(name for group in groups for name in group)
    if len(groups) < 2 or len(set(names)) < len(names):
        raise VerifierError("name two or more different variables, as in independent(X, Z)")
    for name in names:
        if not scope.is_variable(name):
            raise VerifierError(f"{name} has no law of its own; declare it with ~ first")
    return replace(scope, independences=(groups, *scope.independences))
