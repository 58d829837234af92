"""Symbolic steps that are identities of polynomials or rational functions."""

import re

from verifier.deciding.rational import are_identical
from verifier.documents.splitting.sides import Expression
from verifier.exact.errors import VerifierError
from verifier.markup.greek import GREEK
from verifier.notation.grammar import parse_tokens
from verifier.notation.readings import Reading
from verifier.notation.tree import Bracket, Call, Node, Power, Product, Spelled, walk

_ALGEBRA = frozenset(
    ("NAME", "NUMBER", "SIGN", "TIMES", "DIVIDE", "OPEN", "CLOSE", "LBRACE", "RBRACE")
) | {"CARET", "FRACTION"}
# Capitals and bold letters may be matrices or operators, f and g functions, d and δ differentials.
_GREEK = "|".join(name for name in set(GREEK.values()) if name.islower() and name != "delta")
_is_scalar = re.compile(
    rf"(?:\\(?:hat|bar|tilde)\{{)?(?:[a-ceh-z]|{_GREEK})\}}?\*?(?:_.*)?"
).fullmatch


def is_identity(left: Expression, right: Expression) -> bool:
    """Whether the sides are equal whatever numbers their letters stand for."""
    tokens = left.tokens + right.tokens
    if len(tokens) < 4 or left.units or right.units:
        return False
    for token in tokens:
        if token.kind not in _ALGEBRA or (token.kind == "NAME" and not _is_scalar(token.text)):
            return False
    letters = {token.text for token in tokens if token.kind == "NAME"}
    if not (letters and left.tokens and right.tokens and _could_be_equal(left, right)):
        return False
    reading = Reading()
    try:
        first, second = (parse_tokens(side.tokens, reading) for side in (left, right))
        return _are_numbers([first, second]) and are_identical(first, second, letters)
    except VerifierError:
        return False


def _could_be_equal(left: Expression, right: Expression) -> bool:
    """A letter that is written once, on one side only, all but never cancels."""
    names = [
        [token.text for token in side.tokens if token.kind == "NAME"] for side in (left, right)
    ]
    lonely = set(names[0]) ^ set(names[1])
    if len(lonely) > 12:
        return False
    return all(names[0].count(name) + names[1].count(name) > 1 for name in lonely)


def _are_numbers(trees: list[Node]) -> bool:
    """A letter before a bracket may be a function, unless it is also inside that bracket."""
    for node in (node for tree in trees for node in walk(tree)):
        if isinstance(node, Call) and node.name not in walk(node.bracket):
            return False
        if isinstance(node, Product) and any(map(_may_be_applied, node.factors, node.factors[1:])):
            return False
    return True


def _may_be_applied(factor: Node, following: Node) -> bool:
    """Whether a power of a letter may be an inverse or iterated function of the next bracket."""
    if not isinstance(factor, Power) or not isinstance(factor.base, Spelled):
        return False
    return isinstance(following, Bracket) and factor.base not in walk(following)
