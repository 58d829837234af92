"""Matching what is written in a call to the arguments that it takes."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from verifier.exact.errors import VerifierError
from verifier.notation.modelling.writing import write
from verifier.notation.tree import Name, Node, Relation


@lru_cache(maxsize=1024)
def spelling(word: str) -> str:
    r"""A word without its font, letter case and underscores: `\mathcal{N}` is `n`."""
    return re.sub(r"\\math[a-z]+|[\\{}_ ]", "", word).lower()


def keyword_of(item: Node) -> tuple[str, Node] | None:
    """The two sides of `n=20`."""
    match item:
        case Relation(("=",), (Name(keyword), value)):
            return keyword, value
    return None


def named_arguments(
    function: str,
    items: Sequence[Node],
    arguments: Sequence[str],
    defaults: Mapping[str, Node] | None = None,
) -> list[Node]:
    """The tree of each argument, given by position or by name.

    An entry of `arguments` lists its spellings, and `defaults` goes by the first of them.
    """
    spellings = [argument.split() for argument in arguments]
    usage = f"{function} takes ({', '.join(names[0] for names in spellings)})"
    found: dict[int, Node] = {}
    for position, item in enumerate(items):
        keyword, tree = keyword_of(item) or (None, item)
        places = [i for i, names in enumerate(spellings) if keyword in names] if keyword else []
        place = places[0] if places else position
        if (keyword and not places) or place >= len(arguments) or place in found:
            raise VerifierError(f"{write(item)} is not expected here; {usage}")
        found[place] = tree
    for place, (name, *_) in enumerate(spellings):
        if place not in found:
            if name not in (defaults or {}):
                raise VerifierError(f"{name} is missing; {usage}")
            found[place] = (defaults or {})[name]
    return [found[place] for place in range(len(arguments))]
