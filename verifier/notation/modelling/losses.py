"""Losses, as queries name them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy

from verifier import probability
from verifier.notation.modelling.arguments import named_arguments, spelling
from verifier.notation.modelling.definitions import Formula
from verifier.notation.modelling.values import Known, from_library, in_sympy
from verifier.notation.tree import Bracket, Call, Label, Name, Node

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter

_LOSSES = {
    **dict.fromkeys(("absolute", "absoluteerror", "mae"), probability.absolute),
    **dict.fromkeys(("squared", "square", "squarederror", "quadratic", "mse"), probability.squared),
    **dict.fromkeys(("zeroone", "misclassification"), probability.zero_one),
}
LOSS_WORDS = ("absolute", "squared", "zero_one")


def named_loss(word: str) -> probability.Loss | None:
    return _LOSSES.get(spelling(word))


def pinball(context: Interpreter, call: Call) -> probability.Loss:
    (level,) = named_arguments("pinball", call.bracket.items, ["level tau"])
    return probability.pinball(in_sympy(context.number(level)))


def loss_of(context: Interpreter, tree: Node) -> Any:
    """The library's form of a loss, or None if the tree is not one."""
    match context.resolved(tree):
        case Call(Name("pinball")) as call:
            return pinball(context, call)
        case Label(text):
            return named_loss(text)
        case Name(text) as name if text not in context.bindings:
            formula = context.scope.definitions.get(text)
            if isinstance(formula, Formula) and len(formula.arguments or ()) == 2:
                return lambda y, prediction: _call(context, name, y, prediction)
            return named_loss(text) if formula is None else None
    return None


def _call(context: Interpreter, name: Name, *arguments: Any) -> Any:
    known = tuple(
        Known(from_library(sympy.sympify(argument, strict=True))) for argument in arguments
    )
    with context.isolated():
        return in_sympy(context.evaluate(Call(name, Bracket("()", known))))
