"""Queries about projection on the span of a basis."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import sympy

from verifier import learning
from verifier.exact.errors import VerifierError
from verifier.meaning.comparison import look_up
from verifier.meaning.showing import Known
from verifier.meaning.symbolic import for_library, from_library
from verifier.meaning.values import NUMBER, Datum, Lookup
from verifier.notation.printer import write
from verifier.notation.tree import Node, Product, equation, summed
from verifier.probability import squared
from verifier.solving import moments, risks
from verifier.solving.dependence import continuous_law
from verifier.solving.observing import Quantity
from verifier.solving.regression import ChosenLoss, Regression, joint_of


@dataclass(frozen=True)
class Fit:
    regression: Regression
    basis: Sequence[Node]
    levels: learning.NestedProjections
    law: Any
    # Whether the law is that of the response itself, and not only of its conditional mean.
    has_noise: bool

    @property
    def projection(self) -> learning.Projection:
        return self.levels[-1]


def fit_of(regression: Regression, basis: Sequence[Node], loss: ChosenLoss | None = None) -> Fit:
    _require_squared(loss)
    found = regression.remembered("fit", basis, lambda own: _fit(own, basis))
    return Fit(regression, basis, *found)


def _require_squared(loss: ChosenLoss | None) -> None:
    if loss and loss.function is not squared:
        raise VerifierError(
            f"this query is for squared loss, and the loss is {write(loss.tree)}; "
            "add `squared` as its last argument, or ask for risk(...) or select(...)"
        )


def target_of(regression: Regression) -> Any:
    """The conditional mean, as a formula in one continuous covariate."""
    at_x = equation(regression.variables[0], Known(regression.symbols[0]))
    mean = moments.expectation(Quantity(regression.response.body, regression.given.also(at_x)))
    return for_library(mean)


def _fit(regression: Regression, basis: Sequence[Node]) -> tuple[Any, ...]:
    first, *others = regression.response.covariates
    law: Any = continuous_law(regression.env, first)
    target, has_noise = None, False
    if law is not None and not others and not regression.given.events:
        regression.env.ledger.require(*law.conditions)
        target = target_of(regression)
    else:
        observed = regression.pairs()
        has_noise = not observed.is_continuous(responses := observed.columns[0])
        law = joint_of(observed, responses if has_noise else observed.integrated(responses))
    functions = [regression.for_library(tree, regression.formula_of(tree), law) for tree in basis]
    return learning.project_nested(law, functions, target=target), law, has_noise


def _solved(regression: Regression, *arguments: Any) -> Fit:
    """A fit whose formulas hold only where the determinant is not zero."""
    fit = fit_of(regression, *arguments)
    regression.env.ledger.require(*fit.projection.conditions)
    return fit


def part(path: str, *, is_solved: bool = True) -> Callable[..., Datum]:
    """The query that gives this attribute of the fit."""

    def compute(*arguments: Any) -> Datum:
        return from_library(attrgetter(path)((_solved if is_solved else fit_of)(*arguments)))

    return compute


def target_products(*arguments: Any) -> Datum:
    return from_library(list(fit_of(*arguments).projection.target_products))


def project(regression: Regression, basis: Sequence[Node], loss: ChosenLoss, *point: Any) -> Datum:
    projection = _solved(regression, basis, loss).projection
    is_symbolic = all(isinstance(value, sympy.Symbol) for value in point)
    if not all(isinstance(regression.formula_of(tree), NUMBER) for tree in basis):
        table = from_library(projection.function)
        if isinstance(table, Lookup):
            return table if is_symbolic else look_up(table, point, "the projection")
    if is_symbolic:
        renamed = dict(zip(regression.symbols, point, strict=True))
        return from_library(projection.function.xreplace(renamed))
    pairs = zip(from_library(projection.coefficients), basis, strict=True)
    return regression.at(summed([Product((Known(one), tree)) for one, tree in pairs]), point)


def total_risk(regression: Regression, basis: Sequence[Node], loss: ChosenLoss) -> Datum:
    fit = _solved(regression, basis, loss)
    if fit.has_noise:
        return from_library(fit.projection.risk)
    floor, error = risks.bayes_risk(regression, loss), from_library(fit.projection.error)
    return regression.env.ledger.operate("add", floor, error)


def noise(regression: Regression, loss: ChosenLoss) -> Datum:
    _require_squared(loss)
    return risks.bayes_risk(regression, loss)


def name_redundant(
    _: Datum, __: int, regression: Regression, basis: Sequence[Node], *___: Any
) -> Iterator[str]:
    for index in fit_of(regression, basis).projection.redundant:
        yield f"{write(basis[index])} is a combination of the functions before it"
