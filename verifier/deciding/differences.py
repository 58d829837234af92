"""Where two sides are spelt differently."""

from collections.abc import Iterator
from dataclasses import fields

from verifier.meaning.generic.census import spelled_in
from verifier.notation import tree as t
from verifier.notation.runs import product_of
from verifier.notation.tree import Node

_ONE = t.whole(1)


def differing_parts(left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
    """The smallest parts in which they differ. A factor that one lacks is paired with 1."""
    left, right = t.unwrapped(left), t.unwrapped(right)
    if left == right:
        return
    firsts, seconds = t.children(left), t.children(right)
    if _is_built_alike(left, right) and len(firsts) == len(seconds):
        for pair in zip(firsts, seconds, strict=True):
            yield from differing_parts(*pair)
    elif isinstance(left, t.Product) or isinstance(right, t.Product):
        firsts, seconds = (list(getattr(one, "factors", [one])) for one in (left, right))
        for end in (0, -1):
            while firsts and seconds and firsts[end] == seconds[end]:
                del firsts[end], seconds[end]
        yield product_of(firsts or [_ONE]), product_of(seconds or [_ONE])
    else:
        yield left, right


def _is_built_alike(left: Node, right: Node) -> bool:
    if type(left) is not type(right) or isinstance(left, t.Spelled | t.Number):
        return False
    words = (one.name for one in fields(left) if isinstance(getattr(left, one.name), str))
    return all(getattr(left, word) == getattr(right, word) for word in words)


def is_one_edit(first: Node, second: Node) -> bool:
    """Whether they are two letters or numbers, or one is the other with a sign or a power."""
    if _ONE in (first, second) or all(
        isinstance(one, t.Spelled | t.Number) for one in (first, second)
    ):
        return True
    return any(
        isinstance(outer, t.Signed | t.Power) and t.unwrapped(t.children(outer)[0]) == inner
        for outer, inner in ((first, second), (second, first))
    )


def as_definition(first: Node, second: Node) -> tuple[Node, Node] | None:
    """A letter and a formula in other letters, if that is what the two are."""
    for letter, formula in ((first, second), (second, first)):
        names = set(spelled_in(formula))
        if isinstance(letter, t.Spelled) and names and letter not in names:
            return letter, formula
    return None
