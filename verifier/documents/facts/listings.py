"""The names that a sentence lists, such as "$X$ and $Y$" or "$X_1, \\ldots, X_n$"."""

import re
from collections.abc import Callable, Collection, Sequence

from verifier.meaning.generic.census import family_of
from verifier.notation.scanner import Token

Tokenize = Callable[[str], list[Token]]

MATH = r"(?:\$[^$=]{1,90}\$|\\\([^=]{1,90}?\\\))"
LIST = rf"{MATH}(?:(?:,?\s+and|,)\s+{MATH}){{0,8}}"
_GENERIC = frozenset("ijkntmN")


def key_of(name: str, keys: Collection[str]) -> str | None:
    return next((key for key in (name, family_of(name)) if key in keys), None)


def names_listed(text: str, tokenize: Tokenize) -> list[str]:
    return listed(tokenize(re.sub(r"\$|\\[()]|\band\b", " , ", text)))


def listed(tokens: Sequence[Token]) -> list[str]:
    """The names that a formula introduces. `X_1, ..., X_n` and `X_i` are both `X_`."""
    names, is_skipping = [], False
    for token in tokens:
        if token.kind in ("ARROW", "RELATION"):
            is_skipping = True
        elif token.kind == "COMMA" and token.text == "," and is_skipping:
            is_skipping = token.end - token.start < 1
        elif token.kind == "NAME" and not is_skipping:
            names.append(token.text)
    has_dots = any(token.kind == "DOTS" for token in tokens)
    families = {
        stem
        for stem, _, index in (name.partition("_") for name in names)
        if index in _GENERIC or (index and has_dots)
    }
    stems = ((name, name.partition("_")[0]) for name in names)
    return list(dict.fromkeys(f"{stem}_" if stem in families else name for name, stem in stems))
