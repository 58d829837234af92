"""Worked steps for projection by the Gram formula."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from verifier.notation.modelling.explain_moments import expectation_chain
from verifier.notation.modelling.explain_risks import in_variables
from verifier.notation.modelling.projections import Fit, fit_of
from verifier.notation.modelling.regression import problem_of
from verifier.notation.modelling.trees import (
    call,
    equation,
    expected,
    minus,
    summed,
    unexplained,
    whole,
)
from verifier.notation.modelling.values import Known, from_library
from verifier.notation.modelling.working import NoWorking, Working
from verifier.notation.tree import Bracket, Call, Grid, Name, Node, Number, Power, Product

_MOST_FUNCTIONS = 6
# With more functions than this, the matrices are given without the sum behind each entry.
_MOST_WORKED_FUNCTIONS = 3


def _fit(work: Working, query: Call, *, needs_target: bool = True) -> Fit:
    fit = fit_of(work.context, query, needs_target=needs_target)
    if len(fit.basis) > _MOST_FUNCTIONS:
        raise NoWorking
    return fit


def _times(left: Node, right: Node) -> Node:
    if whole(1) in (left, right):
        return right if left == whole(1) else left
    (base, first), (other, second) = map(_as_power, (left, right))
    return Power(base, whole(first + second)) if base == other else Product((left, right))


def _as_power(tree: Node) -> tuple[Node, int]:
    match tree:
        case Power(Name() as base, Number(count)) if count.denominator == 1:
            return base, int(count)
    return tree, 1


def _column(work: Working, values: Sequence[Any]) -> Node:
    return Grid(1, tuple(map(work.number, values)))


def _gram(work: Working, fit: Fit, size: int) -> Node:
    rows = from_library(fit.projection.gram)[:size]
    return Grid(size, tuple(work.number(entry) for row in rows for entry in row[:size]))


def _products(fit: Fit) -> tuple[Any, ...]:
    return from_library(list(fit.projection.target_products))


def _response(work: Working, fit: Fit) -> Node:
    """The response, or the target, as a formula in the variables."""
    response = fit.problem.response
    if isinstance(response, Name) and not work.context.is_function(response):
        return Name(fit.problem.covariates[0]) if response.text == "x" else response
    return in_variables(work, fit.problem, response)


def _show_means(work: Working, fit: Fit, sentence: str, products: Sequence[Node]) -> None:
    trees = [expected(tree, fit.problem.events) for tree in products if tree != whole(1)]
    if trees and len(fit.basis) <= _MOST_WORKED_FUNCTIONS:
        work.say(sentence, show=[expectation_chain(work, tree) for tree in dict.fromkeys(trees)])


def _show_gram(work: Working, fit: Fit) -> None:
    basis = [in_variables(work, fit.problem, tree) for tree in fit.basis]
    products = [_times(left, right) for i, left in enumerate(basis) for right in basis[i:]]
    _show_means(work, fit, "Average the product of each pair of basis functions:", products)
    work.say("The Gram matrix {} is", Name("G"), show=[_gram(work, fit, len(basis))])


def _show_products(work: Working, fit: Fit) -> None:
    response = _response(work, fit)
    products = [_times(in_variables(work, fit.problem, tree), response) for tree in fit.basis]
    _show_means(work, fit, "Average the product of each basis function with the target:", products)
    work.say("The vector {} of these means is", Name("c"), show=[_column(work, _products(fit))])


def _show_solution(work: Working, fit: Fit, size: int) -> tuple[Any, ...]:
    _show_gram(work, fit)
    _show_products(work, fit)
    level = fit.levels[size - 1]
    coefficients = from_library(level.coefficients)
    for index in level.redundant:
        sentence = "The function {} is a combination of earlier ones, so its coefficient is 0."
        work.say(sentence, fit.basis[index])
    solved = Product((_gram(work, fit, size), _column(work, coefficients)))
    work.say(
        "For the basis {}, the coefficients {} solve the normal equations:"
        if size > 1
        else "For the one function {}, the coefficient {} solves the normal equation:",
        Bracket("()" * (size > 1), tuple(fit.basis[:size])),
        Bracket("()" * (size > 1), tuple(map(work.number, coefficients))),
        show=[equation(solved, _column(work, _products(fit)[:size]))],
    )
    return coefficients


def _show_error(work: Working, fit: Fit, size: int) -> Node:
    coefficients = _show_solution(work, fit, size)
    problem, response = fit.problem, _response(work, fit)
    has_noise = work.value(unexplained(response, problem.covariates, problem.events)) != 0
    given = (*map(Name, problem.covariates), *problem.events)
    target = expected(response, given) if has_noise else response
    square = expected(_times(target, target), problem.events)
    work.say("The mean square of the target is", show=[expectation_chain(work, square)])
    pairs = zip(coefficients, _products(fit), strict=False)
    explained = summed([Product(tuple(map(work.number, pair))) for pair in pairs])
    error = work.number(from_library(fit.levels[size - 1].error))
    work.say(
        "The approximation error is the mean square of the target, less each coefficient times "
        "its entry of {}:",
        Name("c"),
        show=[equation(minus(work.shown(square), explained), error)],
    )
    return error


def gram(work: Working, query: Call) -> None:
    _show_gram(work, _fit(work, query, needs_target=False))


def target_products(work: Working, query: Call) -> None:
    _show_products(work, _fit(work, query))


def rank(work: Working, query: Call) -> None:
    gram(work, query)
    work.say("Its rank, {}, is the dimension of the span.", work.shown(query))


def coefficients(work: Working, query: Call) -> None:
    fit = _fit(work, query)
    _show_solution(work, fit, len(fit.basis))


def project(work: Working, query: Call) -> None:
    coefficients(work, query)
    work.say("The projection is therefore {}.", Known(work.value(query)))


def approximation_error(work: Working, query: Call) -> None:
    fit = _fit(work, query)
    _show_error(work, fit, len(fit.basis))


def nested_errors(work: Working, query: Call) -> None:
    fit = _fit(work, query)
    for size in range(1, len(fit.basis) + 1):
        _show_error(work, fit, size)


def reductions(work: Working, query: Call) -> None:
    nested_errors(work, query)
    errors = work.value(Call(Name("nested_errors"), query.bracket))
    if not all(isinstance(error, Fraction) for error in errors):
        raise NoWorking
    falls = pairwise(errors)
    rows = [equation(minus(work.number(a), work.number(b)), work.number(a - b)) for a, b in falls]
    work.say("Each added function lowers the error by", show=rows)


def noise(work: Working, query: Call) -> None:
    items = query.bracket.items
    problem = problem_of(work.context, items[0] if items else None, query.bracket.given)
    work.say("The noise is the mean of the conditional variances.")
    work.explain(unexplained(problem.response, problem.covariates, problem.events))


def total_risk(work: Working, query: Call) -> None:
    fit = _fit(work, query)
    floor = work.explain(call("noise", _response(work, fit), given=fit.problem.events))
    parts = summed([floor, _show_error(work, fit, len(fit.basis))])
    work.say(
        "The total risk is the noise plus the approximation error:",
        show=[equation(parts, work.shown(query))],
    )
