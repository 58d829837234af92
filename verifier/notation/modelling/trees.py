"""Short ways to build the trees of formulas."""

from collections.abc import Iterable, Sequence

from verifier.notation.tree import (
    Bracket,
    Call,
    Name,
    Node,
    equation,
    minus,
    squared,
    summed,
    whole,
)


def call(name: str, *items: Node, given: Iterable[Node] = ()) -> Call:
    return Call(Name(name), Bracket("[]" if name == "E" else "()", items, tuple(given)))


def expected(tree: Node, given: Iterable[Node] = ()) -> Call:
    return call("E", tree, given=given)


def unexplained(response: Node, covariates: Sequence[str], events: Sequence[Node] = ()) -> Node:
    """E[Var(Y | X)]."""
    variance = call("Var", response, given=(*map(Name, covariates), *events))
    return expected(variance, events) if covariates else variance


__all__ = ["equation", "minus", "squared", "summed", "whole"]
