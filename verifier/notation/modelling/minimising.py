r"""`\min` and `\arg\min`, over a few indices or over every prediction."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy

from verifier.exact.errors import Undecided
from verifier.exact.functions import integer
from verifier.notation.modelling.values import Members, from_library, in_sympy, one_of
from verifier.notation.modelling.writing import write
from verifier.notation.tree import Indexed, Name, Node, Relation
from verifier.probability import Distribution

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter

_COUNTERS = ("i", "j", "k")
_REAL_LINE = Name(r"\mathbb{R}")


def extremum(context: Interpreter, node: Indexed) -> Any:
    sign = Fraction(-1 if node.operator.endswith("max") else 1)
    wants_place = node.operator.startswith("arg")

    def height(name: str, place: Any) -> Any:
        with context.binding({name: place}):
            return context.operate("multiply", sign, context.number(node.body))

    name, places = _domain(context, node)
    if places is None:
        curve = in_sympy(height(name, sympy.Symbol(name, real=True)))
        best, least = _least_of_curve(node, name, curve)
    else:
        heights = [height(name, place) for place in places]
        indices = context.least(heights)
        best, least = one_of([places[index] for index in indices]), heights[indices[0]]
    return best if wants_place else context.operate("multiply", sign, least)


def _least_of_curve(node: Node, name: str, curve: sympy.Expr) -> tuple[Any, Any]:
    """The curve is minimised as a risk, with one equally likely outcome for each of its terms."""
    symbol = sympy.Symbol(name, real=True)
    if curve.free_symbols - {symbol}:
        raise Undecided(f"{write(node)} has other parameters; ask minimizers(Y, absolute)")
    terms = sympy.Add.make_args(curve)
    shares = [sympy.Lambda(symbol, len(terms) * term) for term in terms]

    def loss(outcome: Any, place: Any) -> Any:
        return shares[int(outcome)](place)

    outcomes = Distribution.from_sample(range(len(terms)))
    return from_library(outcomes.minimizers(loss)), from_library(outcomes.bayes_risk(loss))


def _domain(context: Interpreter, node: Indexed) -> tuple[str, list[Any] | None]:
    """The name that varies, and its values, or None for every real number."""
    match node.below, node.above:
        case Relation(("≤", "≤"), (first, Name(name), last)), None if name in _COUNTERS:
            return name, _whole_numbers(context, first, last)
        case Relation(("=",), (Name(name), first)), Node() as last:
            return name, _whole_numbers(context, first, last)
        case Relation(("∈",), (Name(name), where)), None:
            if where == _REAL_LINE:
                return name, None
            values = context.evaluate(where)
            if isinstance(values, Members) and values.items:
                return name, list(values.items)
        case Name(name), None if name not in _COUNTERS:
            return name, None
    raise Undecided(
        rf"the range of {write(node)} is not clear; write it as \min_t, "
        r"\min_{1 \le j \le 3} or \min_{t \in \{4, 5\}}"
    )


def _whole_numbers(context: Interpreter, first: Node, last: Node) -> list[Fraction]:
    start, stop = (integer(context.evaluate(end), "each end of a range") for end in (first, last))
    if stop < start:
        raise Undecided(f"the range from {start} to {stop} is empty")
    context.spend(stop - start)
    return list(map(Fraction, range(start, stop + 1)))
