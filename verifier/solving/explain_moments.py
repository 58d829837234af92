"""Worked steps for expectations, probabilities, variances and quantiles."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.meaning.resolved import Query, Sort, Use, asked, free_in, sort_of, unfolded, variable
from verifier.meaning.showing import Known
from verifier.meaning.symbolic import from_library, symbols_in
from verifier.meaning.values import Lookup, Numeric, Span
from verifier.notation.printer import write
from verifier.notation.tree import (
    Logic,
    Node,
    Operation,
    Power,
    Product,
    Quotient,
    Relation,
    Signed,
    equation,
    map_children,
    minus,
    squared,
    summed,
    walk,
    whole,
)
from verifier.solving import moments
from verifier.solving.dependence import UnknownDependence
from verifier.solving.observing import Given, Observed, Quantity
from verifier.solving.steps import ROW_WIDTH
from verifier.solving.working import MAX_SHOWN_TERMS, NoWorking, Working

Nodes = list[Node]
AtOutcome = Callable[[Sequence[Any]], Node]


def expected(tree: Node, given: Sequence[Node] = ()) -> Query:
    return asked("E", tree, given=given)


def _outcomes(work: Working, tree: Node, given: Sequence[Node]) -> tuple[Observed, Lookup]:
    """The formula on the variables that it uses, and their law under the condition."""
    if not all(sort_of(item) is Sort.EVENT for item in given):
        raise NoWorking
    observed = Given(work.env, tuple(given)).observe(tree)
    space = observed.space
    if space.continuous or not space.columns or len(space) > MAX_SHOWN_TERMS**2:
        raise NoWorking
    rows = list(zip(*space.columns.values(), strict=True))
    law = moments.masses(Observed(space, [list(zip(rows, observed.columns[0], strict=True))]))
    if len(law.pairs) > MAX_SHOWN_TERMS:
        raise NoWorking
    return observed, law


def _under(work: Working, given: Sequence[Node], sentence: str) -> tuple[Any, ...]:
    """The sentence, opened by the condition and its probability if it has one."""
    chance = asked("P", *given)
    try:
        value = work.value(chance) if given else None
    except VerifierError:
        value = None
    if value is None:
        return (sentence,)
    opening = "Keep the outcomes with {}, and divide their probabilities by {}. "
    return opening + sentence, Logic("and", tuple(given)), equation(chance, work.number(value))


def expectation_chain(work: Working, query: Query) -> Node:
    """E[...] as a sum, with the outcomes put in, then with each term worked out."""
    tree = work.expanded(query.arguments[0])
    try:
        observed, law = _outcomes(work, tree, _given(query))
    except (NoWorking, UnknownDependence):
        return work.chain(query, *_by_moments(work, tree, _given(query)))
    space = observed.space

    def at(row: Sequence[Any]) -> Node:
        return work.at_outcome(tree, dict(zip(space.columns, map(work.number, row), strict=True)))

    terms, sums = _as_average(work, observed, at) or _as_weighted_sum(work, law, at)
    for term in terms:
        if free_in(term).variables:  # a function's body may hold a variable of its own
            raise NoWorking
        if any(isinstance(node, Query | Use) for node in walk(term)):
            work.explain(work.expanded(term))
    return work.chain(query, *sums)


def _by_moments(work: Working, tree: Node, given: Sequence[Node]) -> Nodes:
    """The mean of a polynomial in one continuous variable, from the means of its powers."""
    try:
        observed = Given(work.env).observe(tree)
    except VerifierError:
        return []
    if given or not observed.space.continuous:
        return []
    (cell, *others), symbols = observed.columns[0], list(observed.space.continuous)
    if others or len(symbols) != 1 or symbols_in(cell) != set(symbols):
        return []
    named = variable(symbols[0].name)
    if not cell.is_polynomial(*symbols):
        return []
    powers = cell.as_poly(*symbols).terms()[::-1]
    if not 1 < len(powers) <= MAX_SHOWN_TERMS or not all(c.is_Rational for _, c in powers):
        return []

    def term(degree: int, coefficient: Fraction, written: Callable[[Node], Node]) -> Node:
        size = work.number(abs(coefficient))
        if degree:
            mean = written(expected(Power(named, whole(degree)) if degree > 1 else named))
            size = mean if abs(coefficient) == 1 else Product((size, mean))
        return Signed("-", size) if coefficient < 0 else size

    return [
        summed([term(degree, from_library(c), written) for (degree,), c in powers])
        for written in (lambda mean: mean, work.shown)
    ]


def _as_average(work: Working, observed: Observed, at: AtOutcome) -> tuple[Nodes, Nodes] | None:
    """The terms and the sides, for a sample whose sum fits above a fraction bar."""
    space = observed.space
    if not 1 < len(space) <= MAX_SHOWN_TERMS or set(map(repr, space.weights)) != {"1"}:
        return None
    terms = list(map(at, zip(*space.columns.values(), strict=True)))
    values = [work.number(_as_number(cell)) for cell in observed.columns[0]]
    sums = [total for total in map(summed, (terms, values)) if len(write(total)) < ROW_WIDTH - 8]
    return (terms, [Quotient(total, whole(len(space))) for total in sums]) if sums else None


def _as_weighted_sum(work: Working, law: Lookup, at: AtOutcome) -> tuple[Nodes, Nodes]:
    masses = [work.number(mass) for _, mass in law.pairs]
    terms = [at(row) for (row, _), _ in law.pairs]
    values = [work.number(_as_number(value)) for (_, value), _ in law.pairs]
    products = (zip(masses, parts, strict=True) for parts in (terms, values))
    return terms, [summed(list(map(Product, pairs))) for pairs in products]


def _as_number(cell: Any) -> Any:
    return Fraction(cell) if isinstance(cell, bool) else cell


def _given(query: Query) -> tuple[Node, ...]:
    return query.keys + query.events


def expectation(work: Working, query: Query, y: Quantity) -> None:
    chain = expectation_chain(work, query)
    try:
        is_continuous = bool(y.observed.space.continuous)
    except UnknownDependence:
        tree = unfolded(work.expanded(y.tree))
        means = map_children(
            tree, lambda part: expected(part, _given(query)) if free_in(part).variables else part
        )
        return _by_formula(work, query, "A mean is linear, whatever the joint law:", means)
    if is_continuous or not isinstance(chain, Relation) or len(chain.sides) <= 2:
        return work.say(
            "Integrating," if is_continuous else "Summing over the outcomes,", show=[chain]
        )
    return work.say(
        *_under(work, query.events, "Weight each value by its probability:"), show=[chain]
    )


def probability(work: Working, query: Query, *_: Quantity) -> None:
    items, given = query.arguments, _given(query)
    if given:
        both, condition = asked("P", *items, *given), asked("P", *given)
        ratio = Quotient(both, condition)
        chain = work.chain(query, ratio, work.explain(ratio))
        work.say("Divide by the probability of the condition:", show=[chain])
        return
    law = _outcomes(work, Logic("and", items), ())[1]
    masses = [work.number(mass) for (_, holds), mass in law.pairs if holds]
    work.say(
        "Add the probabilities of the outcomes in the event:",
        show=[work.chain(query, summed(masses))],
    )


def _by_formula(work: Working, query: Query, sentence: str, formula: Node) -> None:
    work.value(formula)
    values = work.explain(formula)
    work.say(sentence, show=[work.chain(query, formula, values)])


def variance(work: Working, query: Query, *_: Quantity) -> None:
    (tree,), given = query.arguments, _given(query)
    formula = minus(expected(squared(tree), given), squared(expected(tree, given)))
    work.explain(expected(tree, given))
    _by_formula(
        work, query, "The variance is the mean square less the square of the mean:", formula
    )


def standard_deviation(work: Working, query: Query, *_: Quantity) -> None:
    root = Operation("sqrt", (asked("Var", *query.arguments, given=_given(query)),))
    _by_formula(work, query, "The standard deviation is the root of the variance:", root)


def covariance(work: Working, query: Query, *_: Quantity) -> None:
    items, given = query.arguments, _given(query)
    means = Product(tuple(expected(item, given) for item in items))
    sentence = "The covariance is the mean product less the product of the means:"
    _by_formula(work, query, sentence, minus(expected(Product(items), given), means))


def correlation(work: Working, query: Query, *_: Quantity) -> None:
    variances = tuple(asked("Var", item, given=_given(query)) for item in query.arguments)
    ratio = Quotient(
        asked("Cov", *query.arguments, given=_given(query)),
        Operation("sqrt", (Product(variances),)),
    )
    _by_formula(work, query, "Divide the covariance by both standard deviations:", ratio)


def median(work: Working, query: Query, y: Quantity) -> None:
    explain_quantile(work, y.tree, Known(Fraction(1, 2)), _given(query))


def quantile(work: Working, query: Query, y: Quantity, level: Numeric) -> None:
    explain_quantile(work, y.tree, work.number(level), _given(query))


def explain_quantile(work: Working, tree: Node, level: Node, given: Sequence[Node]) -> None:
    answer = work.value(asked("quantile", tree, level, given=given))
    law, wanted = work.law(tree, given=given), work.value(level)
    if not isinstance(answer, Fraction | Span) or not 0 < wanted < 1:
        raise NoWorking
    low, high = (answer.low, answer.high) if isinstance(answer, Span) else (answer, answer)
    atoms, masses = zip(*law.pairs, strict=True)
    if not all(isinstance(number, Fraction) for number in (*atoms, *masses)):
        raise NoWorking
    totals, reached = list(accumulate(masses)), atoms.index(low)
    rows = []
    for i in range(max(reached - 4, 0), reached + 1):
        cumulative = asked("P", Relation(("≤",), (tree, work.number(atoms[i]))), given=given)
        terms = [totals[i - 1], masses[i]] if i else []
        added = [summed(list(map(work.number, terms)))] if terms else []
        rows.append(equation(cumulative, *added, work.number(totals[i])))
    work.say(*_under(work, given, "Add up the probabilities from the smallest value:"), show=rows)
    noun = "median" if wanted == Fraction(1, 2) else "quantile"
    if low == high:
        sentence = f"The total first passes {{}} at {{}}, so that is the only {noun}."
        work.say(sentence, level, work.number(low))
    else:
        sentence = (
            "The total is exactly {} at {}, and does not rise until {}, "
            f"so every number from the one to the other is a {noun}."
        )
        work.say(sentence, level, work.number(low), work.number(high))
