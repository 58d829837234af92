"""Queries about risk, selection from a dictionary, and the oracle bound."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple

from verifier import learning
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.scalar import decimal
from verifier.meaning.comparison import ends_of, least
from verifier.meaning.evaluation import evaluate
from verifier.meaning.resolved import (
    Binder,
    Element,
    Index,
    Sort,
    Use,
    asked,
    free_in,
    indicated,
    sort_of,
    variable,
)
from verifier.meaning.showing import Known
from verifier.meaning.symbolic import from_library, in_sympy
from verifier.meaning.values import Datum, Numeric, one_of
from verifier.notation import tree as t
from verifier.notation.printer import write
from verifier.notation.tree import Node
from verifier.probability import losses
from verifier.solving import moments
from verifier.solving.observing import NotKnownExactly, Quantity
from verifier.solving.regression import ChosenLoss, Regression


def loss_at(
    regression: Regression, loss: ChosenLoss, prediction: Node, shown: Callable[[Any], Node] = Known
) -> Node:
    """The loss of a prediction, as a random formula."""
    response = regression.response.body
    if sort_of(prediction) is Sort.TABLE:
        covariates = tuple(map(variable, regression.response.arguments))
        prediction = Element(write(prediction), prediction, covariates, len(covariates))
    error = response if prediction == t.whole(0) else t.minus(response, prediction)
    if loss.function is losses.absolute:
        return t.Operation("abs", (error,))
    if loss.function is losses.squared:
        return t.squared(error)
    if loss.function is losses.zero_one:
        return indicated(t.Relation(("≠",), (response, prediction)))
    if isinstance(loss.tree, Use):
        return replace(loss.tree, arguments=(response, prediction), shown=2)
    level = from_library(loss.function.level)
    sides = (level, error), (1 - level, t.minus(prediction, response))
    return t.Operation("max", tuple(t.Product((shown(w), e)) for w, e in sides))


def unexplained(regression: Regression) -> Node:
    """E[Var(Y | X)]."""
    events, covariates = regression.given.events, regression.variables
    variance = asked("Var", regression.response.body, given=(*covariates, *events))
    return asked("E", variance, given=events) if covariates else variance


def _has_labels(regression: Regression, loss: ChosenLoss) -> bool:
    return loss.function is losses.zero_one and isinstance(regression.y.observed.columns[0][0], str)


def _law_and_predictors(regression: Regression, trees: Sequence[Node]) -> tuple[Any, list[Any]]:
    """Constant predictors need only the law of the response."""
    if not trees:
        raise VerifierError("the dictionary is empty; give at least one candidate")
    formulas = list(map(regression.formula_of, trees))
    is_constant = all(map(regression.is_constant, formulas))
    law = regression.on(() if is_constant else regression.response.arguments).finite_law()
    return law, [regression.for_library(*pair, law) for pair in zip(trees, formulas, strict=True)]


def risks(regression: Regression, candidates: Sequence[Node], loss: ChosenLoss) -> tuple[Any, ...]:
    def compute(own: Regression) -> tuple[Any, ...]:
        try:
            if not (candidates and _has_labels(own, loss)):
                law, predictors = _law_and_predictors(own, candidates)
                return from_library([law.risk(one, loss.function) for one in predictors])
        except NotKnownExactly:
            pass
        trees = (loss_at(own, loss, candidate) for candidate in candidates)
        return tuple(moments.expectation(Quantity(tree, own.given)) for tree in trees)

    return regression.remembered("risks", (*candidates, loss.tree), compute)


def risk(regression: Regression, predictor: Node, loss: ChosenLoss) -> Datum:
    return risks(regression, [predictor], loss)[0]


def select(regression: Regression, candidates: Sequence[Node], loss: ChosenLoss) -> Datum:
    return one_of([Fraction(index + 1) for index in least(risks(regression, candidates, loss))])


def name_winners(
    value: Datum, _: int, __: Regression, candidates: Sequence[Node], *___: Any
) -> Iterator[str]:
    for place in ends_of(value):
        if isinstance(place, Fraction):
            yield f"candidate {place} is {write(candidates[int(place) - 1])}"


def oracle_risk(regression: Regression, candidates: Sequence[Node], loss: ChosenLoss) -> Datum:
    values = risks(regression, candidates, loss)
    return values[least(values)[0]]


def minimizers(regression: Regression, loss: ChosenLoss) -> Datum:
    if _has_labels(regression, loss):
        return moments.mode(regression.y)
    if isinstance(loss.tree, Use) and regression.y.observed.integrals:
        return _searched("argmin", regression, loss)
    with regression.y.observed.any_law() as law:
        return from_library(law.minimizers(loss.function))


def _searched(operator: str, regression: Regression, loss: ChosenLoss) -> Datum:
    """For a declared loss on an infinite law, by calculus."""
    used = {*regression.env.scope.parameters, *regression.env.values, *free_in(loss.tree).letters}
    letter = next(name for k in count() if (name := "t" + "'" * k) not in used)
    losing = loss_at(regression, loss, Index(letter))
    mean = asked("E", losing, given=regression.given.events)
    return evaluate(Binder(operator, letter, "reals", (), mean), regression.env)


def bayes_risk(regression: Regression, loss: ChosenLoss) -> Datum:
    response = write(regression.response.body)
    for name, sample in regression.env.scope.samples.items():
        if response in sample.shared and not (regression.variables or regression.given.events):
            raise Undecided(
                f"the sample {name} tells of {response}, and is not taken as a covariate; "
                f"ask for a risk such as E[Var({response} given sum({name}))]"
            )
    try:
        law = regression.finite_law(takes_labels=loss.function is losses.zero_one)
    except NotKnownExactly:
        if loss.function is losses.squared:
            return evaluate(unexplained(regression), regression.env)
        return _risk_of_the_best(regression, loss)
    return from_library(law.bayes_risk(loss.function))


def _risk_of_the_best(regression: Regression, loss: ChosenLoss) -> Datum:
    if not regression.variables and isinstance(loss.tree, Use):
        return _searched("min", regression, loss)
    if not regression.variables:
        with regression.y.observed.any_law() as law:
            return from_library(law.bayes_risk(loss.function))
    response, given = regression.on(()).response, (*regression.variables, *regression.given.events)
    best = asked("minimizers", response, loss.tree, given=given)
    if not _has_labels(regression, loss):
        best = replace(asked("low", best), is_pointwise=True)
    return moments.expectation(Quantity(loss_at(regression, loss, best), regression.given))


def loss_range(regression: Regression, candidates: Sequence[Node], loss: ChosenLoss) -> Datum:
    return from_library(
        learning.loss_range(*_law_and_predictors(regression, candidates), loss.function)
    )


class Sampled(NamedTuple):
    """The law of the winner, the δ of its bound, and the loss range if one is stated."""

    law: learning.SelectionLaw
    delta: Any
    length: Any


def sampled(
    regression: Regression,
    candidates: Sequence[Node],
    loss: ChosenLoss,
    size: Numeric,
    delta: Numeric,
    length: Numeric | None,
    ties: Any,
) -> Sampled:
    def compute(own: Regression) -> learning.SelectionLaw:
        law, predictors = _law_and_predictors(own, candidates)
        return learning.selection_law(law, predictors, loss.function, in_sympy(size), ties=ties)

    law = regression.remembered(("selection", size, ties), (*candidates, loss.tree), compute)
    return Sampled(law, in_sympy(delta), None if length is None else in_sympy(length))


def bound_failure(*arguments: Any) -> Datum:
    law, delta, length = sampled(*arguments)
    return from_library(law.bound_failure(delta, length))


def describe_selection(_: Datum, digits: int, *arguments: Any) -> Iterator[str]:
    law, delta, length = sampled(*arguments)
    yield f"probability of a tie: {decimal(law.tie_probability, digits)} (rule: {law.ties})"
    yield f"expected excess risk: {decimal(law.expected_excess_risk, digits)}"
    yield (
        f"probability of an excess above the bound {decimal(law.penalty(delta, length), digits)}: "
        f"{decimal(law.bound_failure(delta, length), digits)} "
        f"(promised: at most {decimal(delta, digits)})"
    )


def penalty(*arguments: Numeric) -> Datum:
    return from_library(learning.oracle_penalty(*map(in_sympy, arguments)))


def sample_size(*arguments: Numeric) -> Datum:
    return from_library(learning.sample_size_for_penalty(*map(in_sympy, arguments)))
