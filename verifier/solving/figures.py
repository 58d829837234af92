"""What a plot shows. Every point is computed exactly, and then turned into a float."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import Any

import sympy

from verifier.exact.errors import VerifierError
from verifier.exact.formulas import compile_formula
from verifier.exact.scalar import decimal, express, read_value
from verifier.meaning.arguments import default_response
from verifier.meaning.environment import Environment
from verifier.meaning.resolved import Query, unfolded, variable
from verifier.meaning.scope import Scope
from verifier.meaning.showing import write_value
from verifier.meaning.symbolic import for_library, from_library
from verifier.meaning.values import NUMBER, Parametric, spans_of
from verifier.notation.printer import write
from verifier.notation.tree import Node, walk
from verifier.probability import Distribution, Joint, Uniform, absolute, squared
from verifier.solving import moments, projections, risks
from verifier.solving.asking import arguments_of, record_of
from verifier.solving.observing import Given, Quantity
from verifier.solving.regression import ChosenLoss, Regression

_STEPS = 200
_MOST_POINTS = 2_000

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
class MassFunction:
    name: str
    # Numbers, or else the names of labels and tuples.
    values: list[float] | list[str]
    masses: list[float]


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


Figure = RiskCurves | MassFunction | NestedFits | SelectionChances


def figure_of(scope: Scope, queries: Sequence[Node]) -> Figure:
    """The picture of the last query that has one, or else the risk curves of the response."""
    env = Environment(scope)
    for query in reversed(queries):
        for node in walk(unfolded(query)):
            if isinstance(node, Query) and (figure := record_of(scope, node).figure):
                return figure(*arguments_of(node, env))
    response = Given(env).observe(variable(name := default_response(scope)))
    return _risk_curves(name, response.law, {"absolute": absolute, "squared": squared}, [])


def _float(number: Any) -> float:
    value = read_value(for_library(number))
    if names := sorted(map(str, express(value).free_symbols)):
        raise VerifierError(f"a plot needs numbers; give a value to {', '.join(names)}")
    if math.isinf(result := float(decimal(value, 17))):
        raise VerifierError(f"{decimal(value)} is too large to plot; use a larger unit")
    return result


def _grid(low: Any, high: Any, margin: Fraction = Fraction(0)) -> list[Fraction]:
    start, stop = Fraction(_float(low)), Fraction(_float(high))
    room = (stop - start or 8) * margin
    return [start - room + (stop - start + 2 * room) * k / _STEPS for k in range(_STEPS + 1)]


def _at(formula: sympy.Expr, name: str, places: Sequence[Any]) -> Polyline:
    function = compile_formula(formula, {name: 0})
    return [(_float(place), _float(function([read_value(place)]))) for place in places]


def masses(*quantities: Quantity) -> MassFunction:
    values, chances = zip(*moments.law(*quantities).pairs, strict=True)
    are_numbers = all(isinstance(value, NUMBER) for value in values)
    names = [value if isinstance(value, str) else write_value(value) for value in values]
    name = ", ".join(write(quantity.tree) for quantity in quantities)
    places = list(map(_float, values)) if are_numbers else names
    return MassFunction(name, places, list(map(_float, chances)))


def of_candidates(regression: Regression, trees: Sequence[Node], loss: ChosenLoss) -> RiskCurves:
    numbers = [f for f in map(regression.formula_of, trees) if isinstance(f, Fraction)]
    law, losses = regression.y.observed.law, {write(loss.tree): loss.function}
    return _risk_curves(write(regression.response), law, losses, numbers)


def of_predictor(regression: Regression, tree: Node, loss: ChosenLoss) -> RiskCurves:
    return of_candidates(regression, [tree], loss)


def of_loss(regression: Regression, loss: ChosenLoss) -> RiskCurves:
    return of_candidates(regression, [], loss)


def _risk_curves(
    response: str, law: Distribution, losses: dict[str, Any], marked: list[Any]
) -> RiskCurves:
    mean, (low, high) = _float(law.mean()), map(_float, law.median())
    best = [span for loss in losses.values() for span in _best(law, loss)]
    ends = sorted([law.quantile(0).low, law.quantile(1).high, *marked, *chain(*best)], key=_float)
    kinks = (*law.atoms, *map(for_library, chain(*best))) if len(law) <= _STEPS else ()
    places = sorted([*_grid(ends[0], ends[-1], Fraction(1, 8)), *kinks], key=_float)
    return RiskCurves(
        response,
        {name: _risks_at(law, loss, places) for name, loss in losses.items()},
        {name: _risks_at(law, loss, marked) for name, loss in losses.items()},
        (low, high),
        mean,
        [(_float(low), _float(high)) for low, high in best],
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
        return _at(law.risk_curve(sympy.Symbol("t"), loss), "t", places)
    return [(_float(place), _float(law.risk(place, loss))) for place in places]


def nested_fits(regression: Regression, basis: Sequence[Node], *_: Any) -> NestedFits:
    fit = projections.fit_of(regression, basis)
    law = fit.law
    errors = list(map(_float, fit.levels.errors))
    if isinstance(law, Joint):
        if law.points.is_tuple or law.points.has_labels:
            raise VerifierError("a plot of fits needs one covariate that is a number")
        means, shares = law.conditional_mean(), law.covariate_masses
        xs = list(means)
        places: Sequence[Any] = _grid(xs[0], xs[-1])
        xs = xs[:: 1 + len(xs) // _MOST_POINTS]
        target, masses = (
            [(_float(x), _float(means[x])) for x in xs],
            [_float(shares[x]) for x in xs],
        )
    else:
        spread = 3 * sympy.sqrt(law.variance())
        ends = (
            law.arguments
            if isinstance(law, Uniform)
            else (law.mean() - spread, law.mean() + spread)
        )
        places = xs = _grid(*ends)
        target, masses = _at(express(projections.target_of(regression)), "x", places), None
    fits = []
    for function in (level.function for level in fit.levels):
        if isinstance(function, sympy.Expr):
            # Between the values of a finite covariate, only a polynomial is sure to be defined.
            fits.append(_at(function, "x", places if function.is_polynomial() else xs))
        else:
            fits.append([(_float(x), _float(function[x])) for x in xs])
    data: Polyline = []
    if fit.has_noise and len(regression.pairs().space) > len(law.covariate_masses):
        ys, covariates = regression.pairs().columns
        rows = range(0, len(ys), 1 + len(ys) // _MOST_POINTS)
        data = [(_float(covariates[row]), _float(ys[row])) for row in rows]
    name, functions = regression.response.covariates[0], list(map(write, fit.basis))
    return NestedFits(name, target, masses, functions, fits, errors, data)


def selection(
    regression: Regression, trees: Sequence[Node], loss: ChosenLoss, *rest: Any
) -> SelectionChances:
    law, delta, length = risks.sampled(regression, trees, loss, *rest)
    least = min(map(read_value, law.risks))
    excesses = [_float(read_value(risk) - least) for risk in law.risks]
    deltas = [Fraction(10 ** (-k / 10)) for k in range(1, 81)]
    return SelectionChances(
        f"n = {law.n}, {write(loss.tree)} loss, ties: {law.ties}",
        list(map(write, trees)),
        list(map(_float, law.probabilities)),
        excesses,
        [(_float(law.penalty(d, length)), float(d)) for d in (Fraction(999, 1000), *deltas)],
        _float(delta),
        _float(law.penalty(delta, length)),
        _float(law.bound_failure(delta, length)),
    )
