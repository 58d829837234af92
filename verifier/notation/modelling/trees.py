"""Short ways to build the trees of formulas."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from verifier.notation.tree import Bracket, Call, Name, Node, Number, Power, Relation, Signed, Sum


def call(name: str, *items: Node, given: Iterable[Node] = ()) -> Call:
    return Call(Name(name), Bracket("[]" if name == "E" else "()", items, tuple(given)))


def expected(tree: Node, given: Iterable[Node] = ()) -> Call:
    return call("E", tree, given=given)


def unexplained(response: Node, covariates: Sequence[str], events: Sequence[Node] = ()) -> Node:
    """E[Var(Y | X)]."""
    variance = call("Var", response, given=(*map(Name, covariates), *events))
    return expected(variance, events) if covariates else variance


def whole(number: int) -> Number:
    return Number(Fraction(number))


def minus(left: Node, right: Node) -> Node:
    return Sum((left, Signed("-", right)))


def squared(tree: Node) -> Node:
    return Power(tree, whole(2))


def summed(terms: Sequence[Node]) -> Node:
    return Sum(tuple(terms)) if terms[1:] else terms[0] if terms else whole(0)


def equation(*sides: Node) -> Relation:
    return Relation(("=",) * (len(sides) - 1), sides)
