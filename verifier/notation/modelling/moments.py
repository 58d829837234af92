"""Queries about the law of a formula: moments, probabilities and quantiles."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial, reduce
from typing import TYPE_CHECKING, Any

import sympy

from verifier.exact.columns import as_column
from verifier.exact.errors import LimitExceeded, Undefined, VerifierError
from verifier.notation.modelling.arguments import named_arguments
from verifier.notation.modelling.continuous import probability_that
from verifier.notation.modelling.observing import (
    Observed,
    Unobserved,
    conditionally,
    continuous_law,
    impossible,
    is_event,
    law_of,
    numeric,
)
from verifier.notation.modelling.values import (
    Lookup,
    Members,
    Vector,
    for_library,
    from_library,
    in_sympy,
    kinds_in,
    one_of,
)
from verifier.notation.modelling.writing import write
from verifier.notation.tree import Bracket, Call, Logic, Name, Node, Relation
from verifier.probability import Distribution, zero_one
from verifier.probability.continuous import Continuous

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter

MAX_LISTED_ATOMS = 10_000
LEVEL = "level tau p q"

# The covariance of two of a pair of variables, by their places.
Covariances = Callable[[int, int], Any]


def expectation(context: Interpreter, call: Call) -> Any:
    trees = arguments_of(call, "variable")
    if not context.has_continuous_laws():
        return _of_law(context, call, trees[0], Distribution.mean)
    return conditionally(context, trees, call.bracket.given, lambda o: o.mean(o.columns[0]))


def variance(context: Interpreter, call: Call) -> Any:
    (tree,) = arguments_of(call, "variable")
    if not context.has_continuous_laws():
        return _of_law(context, call, tree, Distribution.variance)
    return covariance(context, Call(call.name, Bracket("()", (tree, tree), call.bracket.given)))


def standard_deviation(context: Interpreter, call: Call) -> Any:
    return context.operate("sqrt", variance(context, call))


def covariance(context: Interpreter, call: Call) -> Any:
    return _of_pair(context, call, lambda covariances: covariances(0, 1))


def correlation(context: Interpreter, call: Call) -> Any:
    def statistic(covariances: Covariances) -> Any:
        variances = covariances(0, 0), covariances(1, 1)
        if Fraction(0) in variances:
            raise Undefined(f"{write(call)} does not exist, because a variance is 0")
        scale = context.operate("sqrt", context.operate("multiply", *variances))
        return context.operate("divide", covariances(0, 1), scale)

    return _of_pair(context, call, statistic)


def _of_pair(context: Interpreter, call: Call, statistic: Callable[[Covariances], Any]) -> Any:
    def of(observed: Observed) -> Any:
        is_finite = not observed.space.continuous
        columns = [as_column(numeric(cells)) for cells in observed.columns if is_finite]

        @cache
        def moment(*places: int) -> Any:
            if is_finite:
                return observed.mean_product(*(columns[place] for place in places))
            factors = (Vector(observed.columns[place]) for place in places)
            return observed.mean(reduce(partial(context.operate, "multiply"), factors).cells)

        def covariances(i: int, j: int) -> Any:
            means = context.operate("multiply", moment(i), moment(j))
            return context.operate("add", moment(i, j), context.operate("negate", means))

        return statistic(covariances)

    return conditionally(context, arguments_of(call, "X", "Y"), call.bracket.given, of)


def probability(context: Interpreter, call: Call) -> Any:
    items = call.bracket.items
    if not items or not all(is_event(context, item) for item in items):
        raise VerifierError(f"{write(call)} does not hold an event; write one such as P(Y <= 4)")
    event = Logic("and", items)
    variables = context.scope.variables_in(call.bracket) if context.has_continuous_laws() else []
    if len(variables) == 1 and (law := continuous_law(context, Name(variables[0]))):
        return _continuous_probability(context, call, variables[0], law)
    return conditionally(context, [event], call.bracket.given, lambda o: o.mean(o.columns[0]))


def _continuous_probability(context: Interpreter, call: Call, name: str, law: Continuous) -> Any:
    symbol = sympy.Symbol(name, real=True)

    def mass(*events: Node) -> Any:
        def holds() -> bool:
            with context.framed({name: symbol}, is_averaging=True), context.recording(keep=False):
                return context.evaluate(Logic("and", events))

        return probability_that(holds, symbol, law)

    items, given = call.bracket.items, call.bracket.given
    if (condition := mass(*given)) == 0:
        raise impossible(Logic("and", given))
    return context.operate("divide", mass(*items, *given), condition)


def cdf(context: Interpreter, call: Call) -> Any:
    event = Relation(("≤",), tuple(arguments_of(call, "variable", "at")))
    return probability(context, Call(call.name, Bracket("()", (event,), call.bracket.given)))


def indicator(context: Interpreter, call: Call) -> Any:
    truth = context.evaluate(Logic("and", call.bracket.items))
    return context.for_each(Fraction, [truth])


def median(context: Interpreter, call: Call) -> Any:
    (tree,) = arguments_of(call, "variable")
    return _quantile(context, call, tree, Fraction(1, 2))


def quantile(context: Interpreter, call: Call) -> Any:
    tree, level = arguments_of(call, "variable", LEVEL)
    return _quantile(context, call, tree, context.number(level))


def _quantile(context: Interpreter, call: Call, tree: Node, level: Any) -> Any:
    if not call.bracket.given and (continuous := continuous_law(context, tree)):
        return from_library(continuous.quantile(in_sympy(level)))
    return _of_law(context, call, tree, lambda law: law.quantile(in_sympy(level)))


def extreme(context: Interpreter, function: str, operand: Node) -> Any:
    """`max(Y)` is the greatest value that Y takes, and not Y itself."""
    try:
        with context.framed({}):
            value = context.evaluate(operand)
    except Unobserved:
        level = Fraction(function == "max")
        return _quantile(context, Call(Name("quantile"), Bracket("()", ())), operand, level)
    return context.operate(function, *value.items if isinstance(value, Members) else [value])


def mode(context: Interpreter, call: Call) -> Any:
    (tree,) = arguments_of(call, "variable")

    def likeliest(observed: Observed) -> Any:
        if str not in kinds_in(cells := observed.columns[0]):
            return from_library(observed.law(cells).minimizers(zero_one))
        labels, chances = zip(*masses(observed).pairs, strict=True)
        greatest = context.least([context.operate("negate", chance) for chance in chances])
        return one_of([labels[index] for index in greatest])

    return conditionally(context, [tree], call.bracket.given, likeliest)


def _of_law(
    context: Interpreter, call: Call, tree: Node, statistic: Callable[[Distribution], Any]
) -> Any:
    if all(is_event(context, item) for item in call.bracket.given):
        return from_library(statistic(law_of(context, tree, call.bracket.given)))
    return conditionally(
        context, [tree], call.bracket.given, lambda o: from_library(statistic(o.law(o.columns[0])))
    )


def law(context: Interpreter, call: Call) -> Any:
    items = call.bracket.items
    trees = [Bracket("()", items)] if items[1:] else arguments_of(call, "variable")
    return conditionally(context, trees, call.bracket.given, masses)


def masses(observed: Observed) -> Lookup:
    """Each value of the first formula, with its mass."""
    cells = observed.columns[0]
    if observed.is_continuous(cells) or not {str, tuple, bool} & kinds_in(cells):
        return Lookup(from_library(_listed(observed.law(cells))))
    # Labels and tuples are numbered, so that the library can add up their masses.
    numbers: dict[Any, int] = {}
    places = [Fraction(numbers.setdefault(_canonical(cell), len(numbers))) for cell in cells]
    outcomes = dict(zip(places, cells, strict=True))
    numbered = from_library(_listed(observed.law(places)))
    return Lookup(tuple((outcomes[place], mass) for place, mass in numbered))


def _canonical(cell: Any) -> Any:
    """Two irrational numbers that are computed alike are the same outcome."""
    return tuple(map(_canonical, cell)) if isinstance(cell, tuple) else for_library(cell)


def _listed(law: Distribution) -> list[tuple[Any, Any]]:
    if len(law) > MAX_LISTED_ATOMS:
        raise LimitExceeded(
            f"the law has {len(law):,} values, past the limit of {MAX_LISTED_ATOMS:,} that are "
            "listed; ask for a probability or a quantile"
        )
    return law.items()


def arguments_of(call: Call, *names: str) -> list[Node]:
    if len(call.bracket.items) == len(names) == 1:
        return list(call.bracket.items)
    return named_arguments(call.name.text, call.bracket.items, names)
