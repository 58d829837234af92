"""What a plot shows. Every point is computed exactly, and then turned into a float."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy

from verifier.exact.errors import VerifierError
from verifier.exact.formulas import compile_formula
from verifier.exact.scalar import decimal, express, read_value
from verifier.notation.modelling import projections, regression, risks
from verifier.notation.modelling.definitions import Scope
from verifier.notation.modelling.interpreter import Interpreter
from verifier.notation.modelling.observing import law_of
from verifier.notation.modelling.queries import Query, find_query
from verifier.notation.modelling.trees import equation, expected
from verifier.notation.modelling.values import Known, for_library
from verifier.notation.modelling.writing import write
from verifier.notation.tree import Call, Name, Node, walk
from verifier.probability import Distribution, Joint, Uniform, absolute, squared

_STEPS = 200
_MOST_POINTS = 2_000

Points = list[tuple[float, float]]


@dataclass(frozen=True)
class RiskCurves:
    response: str
    curves: dict[str, Points]
    candidates: dict[str, Points]
    median: tuple[float, float]
    mean: float


@dataclass(frozen=True)
class NestedFits:
    covariate: str
    target: Points
    # Each point's mass, or None for the curve of a continuous covariate.
    masses: list[float] | None
    functions: list[str]
    fits: list[Points]
    errors: list[float]


@dataclass(frozen=True)
class SelectionChances:
    title: str
    candidates: list[str]
    probabilities: list[float]
    excess_risks: list[float]
    # For each excess risk, the δ at which the oracle bound equals it.
    bound: Points
    delta: float
    penalty: float
    failure: float


Figure = RiskCurves | NestedFits | SelectionChances


def figure_of(scope: Scope, queries: Sequence[Node]) -> Figure:
    """The picture of the last query that has one, or else the risk curves of the response."""
    context = Interpreter(scope)
    for query in reversed(queries):
        for node in walk(context.resolved(query)):
            found = find_query(node.name.text) if isinstance(node, Call) else None
            if isinstance(node, Call) and found in _PICTURES:
                return _PICTURES[found](context, node)
    losses = {"absolute": absolute, "squared": squared}
    return _risk_curves(context, regression.problem_of(context, None), losses, [])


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


def _at(formula: sympy.Expr, name: str, places: Sequence[Any]) -> Points:
    function = compile_formula(formula, {name: 0})
    return [(_float(place), _float(function([read_value(place)]))) for place in places]


def _risk_figure(subject: str | None) -> Callable[[Interpreter, Call], Figure]:
    def figure(context: Interpreter, query: Call) -> Figure:
        request = risks.read_request(context, query, subject)
        trees: Sequence[Node] = [request.subject] * (subject == "predictor")
        if subject == "candidates":
            trees = regression.listed(context, request.subject)
        formulas = [regression.formula_of(context, request.problem, tree) for tree in trees]
        numbers = [for_library(f) for f in formulas if isinstance(f, Fraction)]
        losses = {write(context.resolved(request.loss_tree)): request.loss}
        return _risk_curves(context, request.problem, losses, numbers)

    return figure


def _risk_curves(
    context: Interpreter, problem: regression.Problem, losses: dict[str, Any], marked: list[Any]
) -> RiskCurves:
    law = law_of(context, problem.response, problem.events)
    mean, (low, high) = _float(law.mean()), map(_float, law.median())
    ends = sorted([law.quantile(0).low, law.quantile(1).high, *marked], key=_float)
    kinks = law.atoms if len(law) <= _STEPS else ()
    places = sorted([*_grid(ends[0], ends[-1], Fraction(1, 8)), *kinks], key=_float)
    return RiskCurves(
        write(problem.response),
        {name: _risks_at(law, loss, places) for name, loss in losses.items()},
        {name: _risks_at(law, loss, marked) for name, loss in losses.items()},
        (low, high),
        mean,
    )


def _risks_at(law: Distribution, loss: Any, places: Sequence[Any]) -> Points:
    if loss is squared:  # one pass over the atoms, and not one for each place
        return _at(law.risk_curve(sympy.Symbol("t"), loss), "t", places)
    return [(_float(place), _float(law.risk(place, loss))) for place in places]


def _nested_fits(context: Interpreter, query: Call) -> NestedFits:
    fit = projections.fit_of(context, query)
    problem, law = fit.problem, fit.law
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
        at_x = equation(Name(problem.covariates[0]), Known(problem.symbols[0]))
        with context.predicting(problem.covariates):
            mean = context.evaluate(expected(problem.response, [at_x]))
        target, masses = _at(express(for_library(mean)), "x", places), None
    fits = []
    for function in (level.function for level in fit.levels):
        if isinstance(function, sympy.Expr):
            # Between the values of a finite covariate, only a polynomial is sure to be defined.
            fits.append(_at(function, "x", places if function.is_polynomial() else xs))
        else:
            fits.append([(_float(x), _float(function[x])) for x in xs])
    return NestedFits(
        problem.covariates[0], target, masses, list(map(write, fit.basis)), fits, errors
    )


def _selection(context: Interpreter, query: Call) -> SelectionChances:
    law, delta, length = risks.selected(context, query)
    request = risks.read_request(context, query, "candidates")
    candidates = list(map(write, regression.listed(context, request.subject)))
    least = min(map(read_value, law.risks))
    excesses = [_float(read_value(risk) - least) for risk in law.risks]
    deltas = [Fraction(10 ** (-k / 10)) for k in range(1, 81)]
    return SelectionChances(
        f"n = {law.n}, {write(context.resolved(request.loss_tree))} loss, ties: {law.ties}",
        candidates,
        list(map(_float, law.probabilities)),
        excesses,
        [(_float(law.penalty(d, length)), float(d)) for d in (Fraction(999, 1000), *deltas)],
        _float(delta),
        _float(law.penalty(delta, length)),
        _float(law.bound_failure(delta, length)),
    )


_PICTURES: dict[Query | None, Callable[[Interpreter, Call], Figure]] = {
    risks.risk: _risk_figure("predictor"),
    **dict.fromkeys((risks.minimizers, risks.bayes_risk), _risk_figure(None)),
    **dict.fromkeys((risks.risks, risks.select, risks.oracle_risk), _risk_figure("candidates")),
    **dict.fromkeys((risks.selection_law, risks.tie_probability), _selection),
    **dict.fromkeys((risks.expected_excess_risk, risks.bound_failure), _selection),
    **dict.fromkeys((projections.project, projections.coefficients), _nested_fits),
    **dict.fromkeys((projections.approximation_error, projections.total_risk), _nested_fits),
    **dict.fromkeys((projections.nested_errors, projections.reductions), _nested_fits),
}
