"""The tree of a typed declaration or query."""

import re
from functools import lru_cache

from verifier.notation.grammar import parse
from verifier.notation.modelling.definitions import Scope, is_letter
from verifier.notation.modelling.queries import find_query
from verifier.notation.tokens import tokenize
from verifier.notation.tree import Name, Node, walk

_SHORT_WORD = re.compile(r"[A-Za-z]{2,4}")


def read(text: str, scope: Scope, *, declaring: bool = False) -> Node:
    """`XY^2` and `np(1 - p)` are products, if the letters are names and the word is not."""
    tree, words = _parsed(text.strip().strip("$"))
    if declaring:
        words -= set(_SHORT_WORD.findall(re.split(r"[~=]|\\sim", text)[0]))
    products = {word for word in words if _is_product(word, scope)}
    if not products:
        return tree
    text = text.strip().strip("$")
    tokens = tokenize(text, typed=True)
    for before, token in reversed(list(zip([None, *tokens], tokens, strict=False))):
        # After a slash or a caret, it is not clear how far the product reaches.
        is_clear = before is None or before.kind not in ("DIVIDE", "CARET")
        if is_clear and token.text in products and text[token.start : token.end] == token.text:
            text = text[: token.start] + " ".join(token.text) + text[token.end :]
    return _parsed(text)[0]


@lru_cache(maxsize=2048)
def _parsed(text: str) -> tuple[Node, frozenset[str]]:
    tree = parse(text)
    names = (node for node in walk(tree) if isinstance(node, Name))
    short = (name for name in names if _SHORT_WORD.fullmatch(name.text) and not is_letter(name))
    return tree, frozenset(name.text for name in short if not find_query(name.text))


def _is_product(word: str, scope: Scope) -> bool:
    def is_known(letter: str) -> bool:
        return letter in scope.definitions or letter in scope.parameters

    if word in scope.definitions:
        return False
    coefficient = len(word) == 2 and word[0].islower() and word[1] in ("x", "X", "Y", "E")
    return coefficient or all(is_known(letter) or letter in "xE" for letter in word)
