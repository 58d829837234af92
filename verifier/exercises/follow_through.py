"""How a part's key follows from earlier answers, and what it is for a student's own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product

from verifier.exact.errors import VerifierError
from verifier.exercises.declared import declared
from verifier.exercises.exercise import Key
from verifier.exercises.keys import key_of
from verifier.meaning.scope import Definition, Scope, names_in
from verifier.notation import tree as t
from verifier.notation.printer import write
from verifier.solving.answers import Answer

EARLIER_ANSWER = re.compile(r"@([a-z])")
_MOST_COMBINATIONS = 16


def route_from(earlier: Mapping[str, Answer], answer: Answer) -> str:
    """The query with `@a` wherever it uses that of part (a). It is empty if it uses none.

    Where a law or a function uses an earlier answer by name, a line before it declares that again.
    """
    if not earlier:
        return ""
    holes: dict[t.Node, t.Node] = {}
    for label, one in earlier.items():
        tree: t.Node | None = t.unwrapped(one.tree)
        # A bare number in a later query is no use of an earlier answer, even if it equals one.
        while tree is not None and not _is_numeral(tree):
            holes[tree] = t.Name(f"@{label}")
            tree = _definition(tree, answer.scope)

    def opened(tree: t.Node) -> t.Node:
        if tree in holes:
            return holes[tree]
        match tree:
            case t.Relation(("=",), (t.Spelled() as keyword, value)):
                return tree if (new := opened(value)) is value else t.equation(keyword, new)
        body = _definition(tree, answer.scope)
        if body is not None and (changed := opened(body)) is not body:
            return t.Bracket("()", (changed,))
        return tree if isinstance(tree, t.Spelled) else t.map_children(tree, opened)

    route = opened(answer.tree)
    behind = _names_behind(route, answer.scope)
    lines = [
        f"{write(name)} = {write(hole)}"
        for name, hole in holes.items()
        if isinstance(name, t.Spelled) and name.text in behind and _definition(name, answer.scope)
    ]
    return "\n".join([*lines, write(route)]) if lines or route is not answer.tree else ""


def _names_behind(tree: t.Node, scope: Scope) -> set[str]:
    """Those in the declarations that the tree uses, however indirectly."""
    found: set[str] = set()
    pending = set(names_in(tree))
    while pending:
        if declaration := scope.declarations.get(pending.pop()):
            pending |= declaration.mentioned - found
            found |= declaration.mentioned
    return found


def _is_numeral(tree: t.Node) -> bool:
    if isinstance(tree, t.Signed | t.Quotient):
        return all(map(_is_numeral, t.children(tree)))
    return isinstance(t.unwrapped(tree), t.Number)


def _definition(tree: t.Node, scope: Scope) -> t.Node | None:
    declaration = scope.declarations.get(tree.text) if isinstance(tree, t.Spelled) else None
    is_plain = type(declaration) is Definition and not (declaration.arguments or declaration.index)
    return t.unwrapped(declaration.body) if is_plain else None  # type: ignore[union-attr]


def own_keys(
    route: str, declarations: tuple[str, ...], values: Mapping[str, Sequence[str]]
) -> Iterator[Key]:
    """What the route gives, for each way to take one of the values of each part that it uses."""
    labels = sorted(set(EARLIER_ANSWER.findall(route)))
    for chosen in islice(product(*(values[label] for label in labels)), _MOST_COMBINATIONS):
        query = route
        for label, value in zip(labels, chosen, strict=True):
            query = query.replace(f"@{label}", f"({value})")
        *redeclared, query = query.split("\n")
        # A wrong value may lead nowhere, as a negative variance does.
        with suppress(VerifierError):
            yield key_of(declared((*declarations, *redeclared)).answer(query))
