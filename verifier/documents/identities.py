"""Symbolic steps that are identities of polynomials or rational functions."""

import re

from verifier.documents.sides import Expression
from verifier.exact.errors import VerifierError
from verifier.notation import polynomials
from verifier.notation.evaluation import Evaluator
from verifier.notation.grammar import parse_tokens
from verifier.notation.readings import Reading
from verifier.notation.symbols import GREEK
from verifier.notation.tree import Call, Name, Node, Power, walk

_ALGEBRA = frozenset(
    ("NAME", "NUMBER", "SIGN", "TIMES", "DIVIDE", "OPEN", "CLOSE", "LBRACE", "RBRACE")
) | {"CARET", "FRACTION"}
# Capitals and bold letters may be matrices or operators, and d and δ may be differentials.
_GREEK = "|".join(name for name in set(GREEK.values()) if name.islower() and name != "delta")
_SCALAR = re.compile(rf"(?:\\(?:hat|bar|tilde)\{{)?(?:[a-ce-z]|{_GREEK})\}}?\*?(?:_.*)?")


def is_identity(left: Expression, right: Expression) -> bool:
    """Whether the sides are equal whatever numbers their letters stand for."""
    tokens = left.tokens + right.tokens
    if left.units or right.units or not all(token.kind in _ALGEBRA for token in tokens):
        return False
    letters = {token.text for token in tokens if token.kind == "NAME"}
    if not all(map(_SCALAR.fullmatch, letters)) or not _could_be_equal(left, right):
        return False
    reading = Reading()
    try:
        trees = [parse_tokens(side.tokens, reading) for side in (left, right)]
        if not _are_numbers(trees):
            return False
        variables = {name: polynomials.variable(i) for i, name in enumerate(sorted(letters))}
        evaluator = Evaluator(variables, reading=reading)
        return polynomials.are_identical(*map(evaluator.evaluate, trees))
    except VerifierError:
        return False


def _could_be_equal(left: Expression, right: Expression) -> bool:
    """A letter that is written once, on one side only, all but never cancels."""
    names = [
        [token.text for token in side.tokens if token.kind == "NAME"] for side in (left, right)
    ]
    lonely = set(names[0]) ^ set(names[1])
    return len(lonely) < 13 and all((names[0] + names[1]).count(name) > 1 for name in lonely)


def _are_numbers(trees: list[Node]) -> bool:
    """A letter before a bracket may be a function, unless it is also inside that bracket."""
    for node in (node for tree in trees for node in walk(tree)):
        if isinstance(node, Call) and node.name not in walk(node.bracket):
            return False
        if isinstance(node, Power) and isinstance(node.exponent, Name):
            return False
    return True
