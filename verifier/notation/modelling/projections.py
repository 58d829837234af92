"""Queries about projection on the span of a basis."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy

from verifier import learning
from verifier.exact.errors import VerifierError
from verifier.notation.modelling import regression
from verifier.notation.modelling.arguments import keyword_of
from verifier.notation.modelling.continuous import integrated
from verifier.notation.modelling.lists import look_up
from verifier.notation.modelling.observing import continuous_law
from verifier.notation.modelling.regression import Problem
from verifier.notation.modelling.risks import least_risk
from verifier.notation.modelling.trees import equation, expected, summed, whole
from verifier.notation.modelling.values import (
    NUMBER,
    Known,
    Lookup,
    for_library,
    from_library,
)
from verifier.notation.modelling.writing import write
from verifier.notation.tree import Call, Name, Node, Product
from verifier.probability import squared

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter


@dataclass(frozen=True)
class Fit:
    problem: Problem
    basis: Sequence[Node]
    levels: learning.NestedProjections
    law: Any

    @property
    def projection(self) -> learning.Projection:
        return self.levels[-1]


def fit_of(context: Interpreter, call: Call, *, needs_target: bool = True) -> Fit:
    """For `name(basis)`, `name(target, basis)` or `name(basis, target=...)`."""
    items = list(call.bracket.items)
    if len(items) == 2 and (keyword := keyword_of(items[1])) and keyword[0] == "target":
        items = [keyword[1], items[0]]
    if not 1 <= len(items) <= 2:
        name = call.name.text
        raise VerifierError(f"{write(call)} does not fit {name}(basis) or {name}(target, basis)")
    *target, basis = items
    problem = _problem(context, target[0] if target else None, call.bracket.given, needs_target)
    with context.predicting(problem.covariates):
        return context.remembered(
            ("fit", problem, basis),
            lambda: _fit(context, problem, regression.listed(context, basis)),
        )


def _problem(
    context: Interpreter, target: Node | None, given: Sequence[Node], needs_target: bool
) -> Problem:
    usual = regression.usual_covariates(context)
    if target is None and not needs_target and usual and "Y" not in context.scope.definitions:
        target = whole(0)
    problem = regression.problem_of(context, target, given)
    if not problem.covariates or _is_among(problem.response, usual):
        problem = replace(problem, covariates=usual)
    if not problem.covariates:
        raise VerifierError("there is no covariate; declare one, as in X ~ Uniform(-1, 1)")
    if target is None and _is_among(problem.response, problem.covariates):
        raise VerifierError(
            "there is no response Y; name a target first, as in project(x^2, [1, x])"
        )
    return problem


def _is_among(tree: Node, names: Sequence[str]) -> bool:
    return isinstance(tree, Name) and tree.text in names


def _fit(context: Interpreter, problem: Problem, basis: Sequence[Node]) -> Fit:
    law: Any = continuous_law(context, Name(problem.covariates[0]))
    target = None
    if law is not None and len(problem.covariates) == 1 and not problem.events:
        at_x = equation(Name(problem.covariates[0]), Known(problem.symbols[0]))
        target = for_library(context.evaluate(expected(problem.response, [at_x])))
    else:
        observed = regression.observe_pairs(context, problem)
        responses = observed.columns[0]
        if observed.space.continuous:
            responses = [integrated(cell, observed.space) for cell in responses]
        law = regression.joint_of(observed, responses)
    functions = [
        regression.function_for_library(
            context, problem, tree, regression.formula_of(context, problem, tree), law
        )
        for tree in basis
    ]
    return Fit(problem, basis, learning.project_nested(law, functions, target=target), law)


def _solved(context: Interpreter, call: Call, *, needs_target: bool = True) -> Fit:
    """A fit whose formulas hold only where the determinant is not zero."""
    fit = fit_of(context, call, needs_target=needs_target)
    context.require(*fit.projection.conditions)
    return fit


def project(context: Interpreter, call: Call) -> Any:
    fit = _solved(context, call)
    problem = fit.problem
    names = map(str, problem.symbols) if len(problem.symbols) == 1 else problem.covariates
    point = [context.evaluate(Name(name.lower())) for name in names]
    formulas = [regression.formula_of(context, problem, tree) for tree in fit.basis]
    is_symbolic = all(isinstance(value, sympy.Symbol) for value in point)
    if not all(isinstance(formula, NUMBER) for formula in formulas):
        table = from_library(fit.projection.function)
        if isinstance(table, Lookup):
            if is_symbolic:
                return table
            return context.once_for_each(lambda *key: look_up(table, key, "the projection"), point)
    if is_symbolic:
        renamed = dict(zip(problem.symbols, point, strict=True))
        return from_library(fit.projection.function.xreplace(renamed))
    pairs = zip(from_library(fit.projection.coefficients), fit.basis, strict=True)
    terms = [Product((Known(coefficient), tree)) for coefficient, tree in pairs]
    return regression.at_covariates(context, problem, summed(terms), point)


def coefficients(context: Interpreter, call: Call) -> Any:
    return from_library(_solved(context, call).projection.coefficients)


def approximation_error(context: Interpreter, call: Call) -> Any:
    return from_library(_solved(context, call).projection.error)


def total_risk(context: Interpreter, call: Call) -> Any:
    fit = _solved(context, call)
    if not context.has_continuous_laws():
        return from_library(fit.projection.risk)
    with context.predicting(fit.problem.covariates):
        floor = least_risk(context, fit.problem, squared)
    return context.operate("add", floor, from_library(fit.projection.error))


def noise(context: Interpreter, call: Call) -> Any:
    items = call.bracket.items
    if items[1:]:
        raise VerifierError(f"{write(call)} does not fit noise() or noise(response)")
    problem = regression.problem_of(context, items[0] if items else None, call.bracket.given)
    return least_risk(context, problem, squared)


def gram(context: Interpreter, call: Call) -> Any:
    return from_library(fit_of(context, call, needs_target=False).projection.gram)


def target_products(context: Interpreter, call: Call) -> Any:
    return from_library(list(fit_of(context, call).projection.target_products))


def rank(context: Interpreter, call: Call) -> Any:
    return Fraction(_solved(context, call, needs_target=False).projection.rank)


def nested_errors(context: Interpreter, call: Call) -> Any:
    return from_library(_solved(context, call).levels.errors)


def reductions(context: Interpreter, call: Call) -> Any:
    return from_library(_solved(context, call).levels.reductions)
