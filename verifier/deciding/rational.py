"""Identities of quotients of polynomials."""

from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction

from verifier.exact.errors import Undefined
from verifier.exact.functions import integer
from verifier.meaning.context import Dialect
from verifier.meaning.environment import Environment
from verifier.meaning.evaluation import evaluate
from verifier.meaning.resolved import free_in
from verifier.meaning.resolver import resolve
from verifier.meaning.scope import Scope
from verifier.notation.tree import Node, Power, minus, walk


def are_identical(left: Node, right: Node, letters: Collection[str]) -> bool:
    """Whether the sides are equal whatever numbers the letters stand for."""
    scope = Scope()
    difference = resolve(minus(left, right), scope, Dialect.PAGE, bound=letters)
    for power in (node for node in walk(difference) if isinstance(node, Power)):
        # With any other exponent, the signs of the letters matter.
        if free_in(power.exponent).letters:
            return False
        integer(evaluate(power.exponent, Environment(scope)), "the power of a letter")
    # One point rules out nearly every step that is no identity, and needs no sympy.
    point = {letter: Fraction(3**place + 100, 97) for place, letter in enumerate(sorted(letters))}
    with suppress(Undefined):
        if evaluate(difference, Environment(scope, values=point)) != 0:
            return False
    return evaluate(difference, Environment(scope)) == 0
