"""The graph of a function: with the area of an integral, the best points, or the data of a fit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import nan
from typing import Any

from sympy import oo

from verifier.exact.closed.systems import meets, put
from verifier.exact.errors import VerifierError
from verifier.meaning.environment import Budget, Environment, Ledger
from verifier.meaning.evaluation import evaluate
from verifier.meaning.resolved import Binder
from verifier.meaning.scope import Scope
from verifier.meaning.symbolic import from_library, in_sympy, numbers_in
from verifier.meaning.varying import Varied
from verifier.notation.printer import write
from verifier.notation.tree import Node
from verifier.solving import fitting
from verifier.solving.plotted import as_float, grid
from verifier.solving.regression import ChosenLoss, Regression

# How far a graph goes towards infinity, or past its only marked point.
_REACH = 6


@dataclass(frozen=True)
class FunctionGraph:
    title: str
    letter: str
    # A height is not a number where the function has none.
    curve: list[tuple[float, float]]
    # The range of an integral.
    shaded: tuple[float, float] | None = None
    marks: Sequence[tuple[float, float]] = ()


def _traced(height: Callable[[Any], Any], places: Iterable[Any]) -> list[tuple[float, float]]:
    def at(place: Any) -> float:
        try:
            return nan if (value := height(place)) is None else as_float(value)
        except VerifierError:
            return nan

    return [(as_float(place), at(place)) for place in places]


def has_graph(node: Node) -> bool:
    if not isinstance(node, Binder) or node.others:
        return False
    return node.over in ("reals", "region") and node.operator != "solve"


def graph_of(scope: Scope, node: Node) -> FunctionGraph:
    log: list[Varied] = []
    evaluate(node, env := Environment(scope, Ledger(Budget(log=log))))
    if env.ledger.parameters:
        raise VerifierError(
            f"a plot needs numbers; give {min(map(str, env.ledger.parameters))} one"
        )
    curve = log[-1]
    (x,), ends = curve.letters, curve.found.get("ends")
    valid = [*curve.valid, *curve.found.get("stated", ())]

    def height(place: Any) -> Any:
        at = {x: in_sympy(place)}
        return put(curve.formula, at, curve.known) if meets(valid, at, curve.known) else None

    best = [one for one in numbers_in(tuple(curve.found.get("where") or ())) if one.is_finite]
    turns = (end for run in curve.found.get("runs", ()) for end in run[:2])
    fixed = sorted(
        {from_library(one) for one in (*best, *turns, *(ends or ())) if one.is_finite}, key=as_float
    )
    low, high = (fixed[0], fixed[-1]) if fixed else (Fraction(0), Fraction(0))
    if ends is not None:
        low, high = low - _REACH * (-oo in ends), high + _REACH * (oo in ends)
    else:
        is_bounded = all(height(e) is None for e in (low - 1, high + 1))
        reach = 0 if is_bounded and fixed[1:] else _REACH
        low, high = low - reach, high + reach
    places = sorted([*grid(low, high, Fraction(1, 20)), *fixed], key=as_float)
    shaded = ends and (min(map(float, ends)), max(map(float, ends)))
    return FunctionGraph(
        write(node), x.name, _traced(height, places), shaded, _traced(height, best)
    )


def graph_of_fit(regression: Regression, basis: Sequence[Node], loss: ChosenLoss) -> FunctionGraph:
    observed = regression.pairs()
    ys, xs, *others = observed.columns
    if others or not all(isinstance(x, Fraction) for x in xs):
        raise VerifierError("a plot of this fit needs one covariate with finitely many values")
    function = fitting.function_of(fitting.fitted(regression, basis, loss).best[0], basis)
    curve = _traced(lambda x: regression.at(function, [from_library(x)]), grid(min(xs), max(xs)))
    data = [(as_float(x), as_float(y)) for x, y in zip(xs, ys, strict=True)]
    title = f"A best fit under {write(loss.tree)} loss"
    return FunctionGraph(title, regression.response.covariates[0], curve, marks=data)
