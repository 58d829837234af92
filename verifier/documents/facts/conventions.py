"""Which of a family's rival conventions a page has fixed, by its spelling or in words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from verifier.documents.facts.listings import Tokenize
from verifier.documents.facts.recall import tree_of
from verifier.exact.errors import VerifierError
from verifier.meaning.generic.census import spelled_in
from verifier.meaning.generic.setting import StatedLaw
from verifier.notation import tree as t
from verifier.notation.printer import write
from verifier.notation.tree import Node

_ROLE = "mean|rate|scale|variance|standard deviation|SD"
_VALUE = r"\$[^$]{1,30}\$|[0-9]++(?:\.[0-9]+)?"
_IN_WORDS = re.compile(
    rf"({_ROLE})(?: parameter)?(?: of| is)?\s+({_VALUE})"
    rf"|({_VALUE})\s+(?:is|being) (?:the|its|a) ({_ROLE})"
)
_COUNTED = re.compile(r"number of (trials|failures)")
# Each is a word of a convention's description.
_WORDS = {"standard deviation": "SD", "sd": "SD", "sigma": "SD", "var": "variance", "mu": "mean"}


def fixed_by_page(
    laws: Sequence[StatedLaw], written: Node, sentence: str, tokenize: Tokenize
) -> list[StatedLaw]:
    """`written` is the last argument, with its name if it has one."""
    for word in _words(laws[0], written, sentence, tokenize):
        if fitting := [one for one in laws if word in one.convention.description.split()[-1:]]:
            return fitting
        if fitting := [
            one for one in laws if one.convention.description.startswith(f"the {word} ")
        ]:
            return fitting if word in ("trials", "failures") else list(laws)
    return list(laws)


def _words(law: StatedLaw, written: Node, sentence: str, tokenize: Tokenize) -> Iterator[str]:
    name = written.sides[0] if isinstance(written, t.Relation) else None
    if name and not isinstance(name, t.Power):
        yield _WORDS.get(word := write(name).strip('"').replace("*", ""), word)
    for match in _IN_WORDS.finditer(sentence):
        role, value = match[1] or match[4], (match[2] or match[3]).strip("$")
        with suppress(VerifierError):
            if tree_of(tokenize(value)) == law.arguments[-1]:
                yield _WORDS.get(role, role)
    yield from _COUNTED.findall(sentence)
    if law.family.name in ("Normal", "LogNormal"):
        yield from _by_spelling(name or written)


def _by_spelling(spread: Node) -> Iterator[str]:
    """σ² and t are variances, σ and σ/√n are not, and a bare number may be either."""
    nodes = list(t.walk(spread))
    if any(getattr(one, "function", "") == "sqrt" for one in nodes):
        yield "SD"
    elif any(getattr(one, "exponent", None) == t.whole(2) for one in nodes):
        yield "variance"
    elif stems := {one.stem for one in spelled_in(spread)}:
        yield (
            "SD"
            if any("sigma" in one or one.lower() in ("s", "se") for one in stems)
            else "variance"
        )
