"""What a plot shows. Every point is computed exactly, and then turned into a float."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import Any

import sympy

from verifier.exact.errors import VerifierError
from verifier.exact.family import NoMoment
from verifier.exact.formulas import compile_formula
from verifier.exact.scalar import express, read_value
from verifier.meaning.arguments import default_response
from verifier.meaning.environment import Environment
from verifier.meaning.resolved import Query, asked, unfolded, variable
from verifier.meaning.scope import Scope
from verifier.meaning.symbolic import for_library, from_library
from verifier.meaning.values import Parametric, spans_of
from verifier.notation.printer import write
from verifier.notation.tree import Node, walk
from verifier.probability import Distribution, Joint, absolute, squared
from verifier.solving import projections, risks
from verifier.solving.asking import arguments_of, record_of
from verifier.solving.graphs import FunctionGraph, graph_of, graph_of_fit, has_graph
from verifier.solving.law_figures import LawPicture, law_picture
from verifier.solving.observing import Given
from verifier.solving.plotted import STEPS, as_float, grid, visible_range
from verifier.solving.regression import ChosenLoss, Regression

_MOST_POINTS = 2_000
# On an infinite law, each point of a risk curve is an integral.
_STRIDE = 4

Polyline = list[tuple[float, float]]


@dataclass(frozen=True)
class RiskCurves:
    response: str
    curves: dict[str, Polyline]
    candidates: dict[str, Polyline]
    median: tuple[float, float]
    mean: float
    # The best predictions, as intervals, for a loss that neither the median nor the mean serves.
    best: list[tuple[float, float]]


@dataclass(frozen=True)
class NestedFits:
    covariate: str
    target: Polyline
    # Each point's mass, or None for the curve of a continuous covariate.
    masses: list[float] | None
    functions: list[str]
    fits: list[Polyline]
    errors: list[float]
    # The (x, y) rows, where they are not the target itself.
    data: Polyline


@dataclass(frozen=True)
class SelectionChances:
    title: str
    candidates: list[str]
    probabilities: list[float]
    excess_risks: list[float]
    # For each excess risk, the δ at which the oracle bound equals it.
    bound: Polyline
    delta: float
    penalty: float
    failure: float


Figure = RiskCurves | LawPicture | NestedFits | SelectionChances | FunctionGraph


def figure_of(scope: Scope, queries: Sequence[Node]) -> Figure:
    """The picture of the last query that has one, or else the risk curves of the response."""
    env = Environment(scope)
    nodes = [node for query in reversed(queries) for node in walk(unfolded(query))]
    if has_graph(nodes[0] if nodes else Node()):
        return graph_of(scope, nodes[0])
    records = [(node, record_of(scope, node)) for node in nodes if isinstance(node, Query)]
    # A mean or a probability gives way to any query whose answer is a whole curve.
    for node, record in sorted(
        records, key=lambda pair: not pair[1].figure and pair[1].name != "law"
    ):
        if record.figure:
            return record.figure(*arguments_of(node, env))
        if record.picture:
            return record.picture(node, env)
    if queries and not scope.laws:
        raise VerifierError("there is nothing to plot; ask about a law, an integral or a minimum")
    response = Given(env).observe(variable(name := default_response(scope)))
    with suppress(NoMoment), response.any_law() as law:
        return _risk_curves(name, law, {"absolute": absolute, "squared": squared}, [])
    return law_picture(asked("law", variable(name)), env)


def _at(formula: sympy.Expr, name: str, places: Sequence[Any]) -> Polyline:
    function = compile_formula(formula, {name: 0})
    return [(as_float(place), as_float(function([read_value(place)]))) for place in places]


def of_candidates(regression: Regression, trees: Sequence[Node], loss: ChosenLoss) -> RiskCurves:
    numbers = [f for f in map(regression.formula_of, trees) if isinstance(f, Fraction)]
    losses = {write(loss.tree): loss.function}
    with regression.y.observed.any_law() as law:
        return _risk_curves(write(regression.response), law, losses, numbers)


def of_predictor(regression: Regression, tree: Node, loss: ChosenLoss) -> RiskCurves:
    return of_candidates(regression, [tree], loss)


def of_loss(regression: Regression, loss: ChosenLoss) -> RiskCurves:
    return of_candidates(regression, [], loss)


def _risk_curves(response: str, law: Any, losses: dict[str, Any], marked: list[Any]) -> RiskCurves:
    mean, (low, high) = as_float(law.mean()), map(as_float, law.median())
    best = [span for loss in losses.values() for span in _best(law, loss)]
    is_finite = isinstance(law, Distribution)
    reach = (law.quantile(0).low, law.quantile(1).high) if is_finite else visible_range(law)
    ends = sorted([*reach, *marked, *chain(*best)], key=as_float)
    places = grid(ends[0], ends[-1], Fraction(1, 8))[:: 1 if is_finite else _STRIDE]
    if not is_finite or len(law) <= STEPS:
        kinks = (*(law.atoms if is_finite else ()), *map(for_library, chain(*best)))
        places = sorted([*places, *kinks], key=as_float)
    return RiskCurves(
        response,
        {name: _risks_at(law, loss, places) for name, loss in losses.items()},
        {name: _risks_at(law, loss, marked) for name, loss in losses.items()},
        (low, high),
        mean,
        [(as_float(low), as_float(high)) for low, high in best],
    )


def _best(law: Distribution, loss: Any) -> list[tuple[Any, Any]]:
    """Those that can be certified, and have ends."""
    if loss is absolute or loss is squared:
        return []
    try:
        found = from_library(law.minimizers(loss))
    except VerifierError:
        return []
    return [
        span for span in spans_of(found) if not any(isinstance(end, Parametric) for end in span)
    ]


def _risks_at(law: Distribution, loss: Any, places: Sequence[Any]) -> Polyline:
    if loss is squared:  # one pass over the atoms, and not one for each place
        return _at(law.variance() + (sympy.Symbol("t") - law.mean()) ** 2, "t", places)
    return [(as_float(place), as_float(law.risk(place, loss))) for place in places]


def best_fit(regression: Regression, basis: Sequence[Node], loss: ChosenLoss, *_: Any) -> Figure:
    is_projection = loss.function is squared
    return (
        nested_fits(regression, basis) if is_projection else graph_of_fit(regression, basis, loss)
    )


def nested_fits(regression: Regression, basis: Sequence[Node], *_: Any) -> NestedFits:
    fit = projections.fit_of(regression, basis)
    law = fit.law
    errors = list(map(as_float, fit.levels.errors))
    if isinstance(law, Joint):
        if law.points.is_tuple or law.points.has_labels:
            raise VerifierError("a plot of fits needs one covariate that is a number")
        means, shares = law.conditional_mean(), law.covariate_masses
        xs = list(means)
        places: Sequence[Any] = grid(xs[0], xs[-1])
        xs = xs[:: 1 + len(xs) // _MOST_POINTS]
        target, masses = (
            [(as_float(x), as_float(means[x])) for x in xs],
            [as_float(shares[x]) for x in xs],
        )
    else:
        places = xs = grid(*visible_range(law))
        target, masses = _at(express(projections.target_of(regression)), "x", places), None
    fits = []
    for function in (level.function for level in fit.levels):
        if isinstance(function, sympy.Expr):
            # Between the values of a finite covariate, only a polynomial is sure to be defined.
            fits.append(_at(function, "x", places if function.is_polynomial() else xs))
        else:
            fits.append([(as_float(x), as_float(function[x])) for x in xs])
    data: Polyline = []
    if fit.has_noise and len(regression.pairs().space) > len(law.covariate_masses):
        ys, covariates = regression.pairs().columns
        rows = range(0, len(ys), 1 + len(ys) // _MOST_POINTS)
        data = [(as_float(covariates[row]), as_float(ys[row])) for row in rows]
    name, functions = regression.response.covariates[0], list(map(write, fit.basis))
    return NestedFits(name, target, masses, functions, fits, errors, data)


def selection(
    regression: Regression, trees: Sequence[Node], loss: ChosenLoss, *rest: Any
) -> SelectionChances:
    law, delta, length = risks.sampled(regression, trees, loss, *rest)
    least = min(map(read_value, law.risks))
    excesses = [as_float(read_value(risk) - least) for risk in law.risks]
    deltas = [Fraction(10 ** (-k / 10)) for k in range(1, 81)]
    return SelectionChances(
        f"n = {law.n}, {write(loss.tree)} loss, ties: {law.ties}",
        list(map(write, trees)),
        list(map(as_float, law.probabilities)),
        excesses,
        [(as_float(law.penalty(d, length)), float(d)) for d in (Fraction(999, 1000), *deltas)],
        as_float(delta),
        as_float(law.penalty(delta, length)),
        as_float(law.bound_failure(delta, length)),
    )
