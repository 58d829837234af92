"""Queries about risk, selection from a dictionary, and the oracle bound."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from verifier import learning
from verifier.exact.errors import VerifierError
from verifier.notation.modelling import regression
from verifier.notation.modelling.arguments import keyword_of, named_arguments
from verifier.notation.modelling.losses import loss_of
from verifier.notation.modelling.observing import law_of
from verifier.notation.modelling.regression import Problem
from verifier.notation.modelling.trees import expected, minus, squared, unexplained
from verifier.notation.modelling.values import Known, from_library, in_sympy, one_of
from verifier.notation.modelling.writing import write
from verifier.notation.tree import Call, Label, Name, Node
from verifier.probability import squared as squared_loss

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter

_UNSTATED = Known(None)
WANTED_PENALTY = "penalty epsilon eps"
_SELECTION_DEFAULTS = {"delta": Known(Fraction(1, 20)), "B": _UNSTATED, "ties": Name("first")}
_BOUND_ARGUMENTS = ("delta", "B loss_range range")


@dataclass(frozen=True)
class Request:
    """The arguments of a call: `name([response,] [subject,] loss, *rest)`."""

    problem: Problem
    subject: Node
    loss_tree: Node
    loss: Any
    rest: Sequence[Node]


def read_request(context: Interpreter, call: Call, subject: str | None) -> Request:
    """`subject` names the argument before the loss, if the query has one."""
    items = list(call.bracket.items)
    keywords = [keyword_of(item) or ("", item) for item in items]
    is_loss = [k == "loss" or loss_of(context, tree) is not None for k, tree in keywords]
    if True in is_loss:
        split = len(items) - 1 - is_loss[::-1].index(True)
        loss_tree = keywords.pop(split)[1]
        del items[split]
    else:
        split, loss_tree = len(items), Name("loss")
    split = min([split, *(i for i, (keyword, _) in enumerate(keywords) if keyword)])
    loss = loss_of(context, loss_tree)
    before, count = items[:split], int(subject is not None)
    if loss is None or not count <= len(before) <= count + 1:
        usage = f"{call.name.text}({subject + ', ' if subject else ''}absolute)"
        raise VerifierError(
            f"{write(call)} does not fit {usage}; a loss is absolute, squared, zero_one, "
            "pinball(level) or a declared function of (y, t)"
        )
    response = before[0] if len(before) > count else None
    problem = regression.problem_of(context, response, call.bracket.given)
    return Request(problem, before[-1] if subject else _UNSTATED, loss_tree, loss, items[split:])


def _plain_request(context: Interpreter, call: Call, subject: str | None) -> Request:
    request = read_request(context, call, subject)
    if request.rest:
        raise VerifierError(f"{write(request.rest[0])} is not expected in {write(call)}")
    return request


def law_and_predictors(
    context: Interpreter, problem: Problem, trees: Sequence[Node]
) -> tuple[Any, list[Any]]:
    """Constant predictors need only the law of the response."""
    formulas = [regression.formula_of(context, problem, tree) for tree in trees]
    if all(regression.is_constant(problem, formula) for formula in formulas):
        problem = replace(problem, covariates=())
    elif not problem.covariates:
        problem = replace(problem, covariates=regression.usual_covariates(context) or ("X",))
    law = regression.finite_law(context, problem)
    pairs = zip(trees, formulas, strict=True)
    return law, [regression.function_for_library(context, problem, *pair, law) for pair in pairs]


def _risks(context: Interpreter, request: Request, trees: Sequence[Node]) -> tuple[Any, ...]:
    problem = request.problem
    if request.loss is squared_loss and context.has_continuous_laws():
        errors = (expected(squared(minus(problem.response, f)), problem.events) for f in trees)
        with context.predicting(problem.arguments):
            return tuple(map(context.evaluate, errors))
    law, predictors = law_and_predictors(context, problem, trees)
    return from_library([law.risk(predictor, request.loss) for predictor in predictors])


def risk(context: Interpreter, call: Call) -> Any:
    request = _plain_request(context, call, "predictor")
    return _risks(context, request, [request.subject])[0]


def risks(context: Interpreter, call: Call) -> tuple[Any, ...]:
    request = _plain_request(context, call, "candidates")
    trees = regression.listed(context, request.subject)
    if not trees:
        raise VerifierError("the dictionary is empty; give at least one candidate")
    return context.remembered(("risks", call.bracket), lambda: _risks(context, request, trees))


def select(context: Interpreter, call: Call) -> Any:
    values = risks(context, call)
    return one_of([Fraction(index + 1) for index in context.least(values)])


def oracle_risk(context: Interpreter, call: Call) -> Any:
    values = risks(context, call)
    return values[context.least(values)[0]]


def minimizers(context: Interpreter, call: Call) -> Any:
    request = _plain_request(context, call, None)
    law = law_of(context, request.problem.response, request.problem.events)
    return from_library(law.minimizers(request.loss))


def bayes_risk(context: Interpreter, call: Call) -> Any:
    request = _plain_request(context, call, None)
    return least_risk(context, request.problem, request.loss)


def least_risk(context: Interpreter, problem: Problem, loss: Any) -> Any:
    if loss is squared_loss and context.has_continuous_laws():
        return context.evaluate(unexplained(problem.response, problem.covariates, problem.events))
    return from_library(regression.finite_law(context, problem).bayes_risk(loss))


def selected(context: Interpreter, call: Call) -> tuple[learning.SelectionLaw, Any, Any]:
    """The selection law of a call, its δ, and its loss range if it states one."""
    request = read_request(context, call, "candidates")
    names = ("n", *_BOUND_ARGUMENTS, "ties")
    size, *bound, rule = named_arguments(call.name.text, request.rest, names, _SELECTION_DEFAULTS)
    ties: Any = rule.text if isinstance(rule, Name | Label) else write(rule)
    n = in_sympy(context.number(size))

    def compute() -> learning.SelectionLaw:
        trees = regression.listed(context, request.subject)
        law, predictors = law_and_predictors(context, request.problem, trees)
        return learning.selection_law(law, predictors, request.loss, n, ties=ties)

    key = ("selection", request.problem, request.subject, request.loss_tree, n, ties)
    delta, length = (None if t is _UNSTATED else in_sympy(context.number(t)) for t in bound)
    return context.remembered(key, compute), delta, length


def selection_law(context: Interpreter, call: Call) -> Any:
    return from_library(selected(context, call)[0].probabilities)


def tie_probability(context: Interpreter, call: Call) -> Any:
    return from_library(selected(context, call)[0].tie_probability)


def expected_excess_risk(context: Interpreter, call: Call) -> Any:
    return from_library(selected(context, call)[0].expected_excess_risk)


def bound_failure(context: Interpreter, call: Call) -> Any:
    law, delta, length = selected(context, call)
    return from_library(law.bound_failure(delta, length))


def loss_range(context: Interpreter, call: Call) -> Any:
    request = _plain_request(context, call, "candidates")
    trees = regression.listed(context, request.subject)
    law, predictors = law_and_predictors(context, request.problem, trees)
    return from_library(learning.loss_range(law, predictors, request.loss))


def bound_arguments(context: Interpreter, call: Call, first: str) -> list[Any]:
    trees = named_arguments(
        call.name.text, call.bracket.items, (first, "M candidates", *_BOUND_ARGUMENTS)
    )
    return [context.number(tree) for tree in trees]


def penalty(context: Interpreter, call: Call) -> Any:
    arguments = bound_arguments(context, call, "n")
    return from_library(learning.oracle_penalty(*map(in_sympy, arguments)))


def sample_size(context: Interpreter, call: Call) -> Any:
    arguments = bound_arguments(context, call, WANTED_PENALTY)
    return from_library(learning.sample_size_for_penalty(*map(in_sympy, arguments)))
