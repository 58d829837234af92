"""Which letters a formula holds, and in what part."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from verifier.markup.greek import GREEK
from verifier.notation.tree import (
    Bracket,
    Call,
    Derivative,
    Evaluated,
    Indexed,
    Integral,
    Label,
    Limit,
    Name,
    Node,
    Pair,
    Relation,
    Spelled,
    Subscript,
    children,
    walk,
)

# By custom these count, and these vary.
COUNTERS = frozenset("ijklmn") | {"ell"}
VARIABLES = frozenset("stuvwxyz")
ARGUMENTS = VARIABLES | {"k", "theta"}
_GREEK = "|".join(sorted(set(GREEK.values()), key=len, reverse=True))
_MARKUP = re.compile(r"\\(?:math(?:b[bf]|cal|scr|frak)|boldsymbol|hat|bar|tilde|d?dot|vec|bm)")
_LETTER = re.compile(rf"{_GREEK}|ell|[^\W\d_]")


@lru_cache(maxsize=4096)
def _spelling(text: str) -> frozenset[str]:
    return frozenset(letter.lower() for letter in _LETTER.findall(_MARKUP.sub(" ", text)))


def letters_of(texts: Iterable[str]) -> set[str]:
    """Without case, font or accent, as `x`, `X` and `x_1` may all stand for one thing."""
    return {letter for text in texts for letter in _spelling(text)}


def letters_in(*trees: Node | None) -> set[str]:
    nodes = (node for tree in trees if tree for node in walk(tree))
    return letters_of(node.text for node in nodes if isinstance(node, Spelled | Label))


def bound_by(node: Node) -> list[Spelled]:
    """The variables of a sum, an integral or the like."""
    match node:
        case Integral(variable) | Limit(variable) | Evaluated(Spelled() as variable):
            return [variable]
        case Indexed(below=Node() as below):
            return _indices(below)
    return []


def _indices(below: Node) -> list[Spelled]:
    match below:
        case Spelled():
            return [below]
        case Relation(("=" | "∈" | "≠" | "⊂" | "⊆" | "≥" | ">", *_), (first, *_)) | Pair(first):
            return _indices(first)
    return [node for node in walk(below) if isinstance(node, Name)]


def free_names(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[tuple[Name, str]]:
    """Each name that nothing binds, with its part: "subscript", "argument" or "value"."""
    pending = [(node, bound, "value")]
    while pending:
        node, bound, part = pending.pop()
        match node:
            case Name(text):
                if text not in bound:
                    yield node, part
            case Subscript(index=index):
                pending.append((index, bound, "subscript"))
            case Call(name, bracket):
                if not isinstance(name, Name):
                    pending.append((name, bound, part))
                for item in children(bracket):
                    is_lone = isinstance(item, Name) and part == "value"
                    pending.append((item, bound, "argument" if is_lone else part))
            case Derivative(body=body) | Bracket(items=(body,), given=()):
                pending.append((body, bound, part))
            case _:
                inner = bound.union(variable.text for variable in bound_by(node))
                pending += ((child, inner, part) for child in children(node))
