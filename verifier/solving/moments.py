"""Queries about the law of a formula: moments, probabilities and quantiles."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy

from verifier.exact.cells import split_line
from verifier.exact.errors import LimitExceeded, Undefined
from verifier.exact.formulas import holds
from verifier.exact.real import Real
from verifier.meaning.comparison import least
from verifier.meaning.evaluation import evaluate
from verifier.meaning.resolved import free_in, unfolded
from verifier.meaning.rows import kinds_in
from verifier.meaning.showing import Known
from verifier.meaning.symbolic import for_library, from_library, in_sympy, symbol, symbols_in
from verifier.meaning.values import Datum, Lookup, Numeric, one_of
from verifier.notation import tree as t
from verifier.notation.printer import write
from verifier.probability import zero_one
from verifier.probability.continuous import Continuous
from verifier.solving.dependence import UnknownDependence, continuous_law
from verifier.solving.observing import Given, NotKnownExactly, Observed, Quantity, impossible

MAX_LISTED_ATOMS = 10_000


def expectation(y: Quantity) -> Datum:
    try:
        return from_library(y.observed.moment(0))
    except UnknownDependence:
        match tree := unfolded(y.tree):
            case t.Sum() | t.Signed():
                pass
            case t.Product(factors) if sum(map(_is_random, factors)) == 1:
                pass
            case t.Quotient(_, below) if not _is_random(below):
                pass
            case _:
                raise
    # The mean of a linear combination needs no joint law.
    means = t.map_children(
        tree, lambda part: Known(expectation(Quantity(part, y.given))) if _is_random(part) else part
    )
    return evaluate(means, y.given.env)


def _is_random(tree: t.Node) -> bool:
    return bool(free_in(tree).variables)


def variance(y: Quantity) -> Datum:
    return _covariance(y.observed, 0, 0)


def standard_deviation(y: Quantity) -> Datum:
    return y.given.env.ledger.operate("sqrt", variance(y))


def covariance(x: Quantity, y: Quantity) -> Datum:
    return _covariance(x.given.observe(x.tree, y.tree), 0, 1)


def correlation(x: Quantity, y: Quantity) -> Datum:
    observed, operate = x.given.observe(x.tree, y.tree), x.given.env.ledger.operate
    variances = _covariance(observed, 0, 0), _covariance(observed, 1, 1)
    if Fraction(0) in variances:
        raise Undefined("the correlation does not exist, because a variance is 0")
    scale = operate("sqrt", operate("multiply", *variances))
    return operate("divide", _covariance(observed, 0, 1), scale)


def divides_by_n(*quantities: Quantity) -> str | None:
    space = quantities[0].given.observe(*(one.tree for one in quantities)).space
    if not space.is_sample or (n := sum(space.weights)) < 2:
        return None
    return (
        f"a sample's variance divides by n = {n}; for n - 1, "
        f"multiply Var or Cov by {n}/{n - 1}, and SD by sqrt({n}/{n - 1})"
    )


def _covariance(observed: Observed, i: int, j: int) -> Datum:
    mean = observed.moment(i)
    return from_library(observed.moment(i, j) - mean * (mean if i == j else observed.moment(j)))


def probability(*events: Quantity) -> Datum:
    given, event = events[0].given, t.Logic("and", tuple(one.tree for one in events))
    name, *others = free_in(t.Logic("and", (event, *given.events))).variables or [""]
    if others or (law := continuous_law(given.env, name)) is None:
        return from_library(given.observe(event).moment(0))
    condition = t.Logic("and", given.events)
    if (whole := _mass(given, condition, name, law)) == 0:
        raise impossible(condition)
    part = _mass(given, t.Logic("and", (*given.events, *event.operands)), name, law)
    return given.env.ledger.operate("divide", part, whole)


def _mass(given: Given, event: t.Node, name: str, law: Continuous) -> Real:
    """That of the intervals on which an event in one continuous variable holds."""
    env = given.env.at({name: symbol(name)})

    def is_inside() -> Datum | None:
        apart = env.apart()
        truth = evaluate(event, apart)
        return truth if all(map(holds, apart.ledger.conditions)) else None

    mass: Real = Fraction(0)
    for cell, truth in split_line(symbol(name), is_inside):
        if truth is not False and not cell.is_point:
            high = Fraction(1) if cell.high is None else from_library(law.cdf(cell.high))
            share = high - (0 if cell.low is None else from_library(law.cdf(cell.low)))
            if truth is None and share != 0:
                raise Undefined(f"{write(event)} has no meaning at some values of {name}")
            mass += share
    return mass


def cdf(y: Quantity, at: Numeric) -> Datum:
    return probability(replace(y, tree=t.Relation(("≤",), (y.tree, Known(at)))))


def median(y: Quantity) -> Datum:
    return quantile(y, Fraction(1, 2))


def quantile(y: Quantity, level: Numeric) -> Datum:
    observed = y.observed
    if not observed.is_continuous(cells := observed.columns[0]):
        return from_library(observed.law.quantile(in_sympy(level)))
    # A line in one continuous variable takes its quantiles along.
    letter, *others = symbols_in(tuple(cells))
    cell = cells[0]
    if cells[1:] or others or not cell.is_polynomial(letter) or sympy.degree(cell, letter) != 1:
        raise NotKnownExactly
    slope, intercept = map(from_library, sympy.Poly(cell, letter).all_coeffs())
    flipped = 1 - in_sympy(level) if least([slope, Fraction(0)]) == (0,) else in_sympy(level)
    return intercept + slope * from_library(observed.space.continuous[letter].quantile(flipped))


def mode(y: Quantity) -> Datum:
    observed = y.observed
    if str not in kinds_in(observed.columns[0]):
        return from_library(observed.law.minimizers(zero_one))
    labels, chances = zip(*masses(observed).pairs, strict=True)
    return one_of([labels[index] for index in least(chances, greatest=True)])


def law(*ys: Quantity) -> Lookup:
    trees = tuple(y.tree for y in ys)
    return masses(ys[0].given.observe(t.Bracket("()", trees) if trees[1:] else trees[0]))


def masses(observed: Observed) -> Lookup:
    """Each value of the first formula, with its mass."""
    cells, outcomes = observed.columns[0], None
    if not observed.is_continuous(cells) and {str, tuple, bool} & kinds_in(cells):
        places = numbered(cells)
        observed, outcomes = (
            Observed(observed.space, [places]),
            dict(zip(places, cells, strict=True)),
        )
    if len(found := observed.law) > MAX_LISTED_ATOMS:
        raise LimitExceeded(
            f"the law has {len(found):,} values, past the limit of {MAX_LISTED_ATOMS:,} that are "
            "listed; ask for a probability or a quantile"
        )
    pairs = from_library(found.items())
    return Lookup(tuple((outcomes[place], mass) for place, mass in pairs) if outcomes else pairs)


def numbered(cells: Any) -> list[Fraction]:
    """Numbers in place of labels or tuples, so that the library can add up their masses."""
    numbers: dict[Any, int] = {}
    return [Fraction(numbers.setdefault(for_library(cell), len(numbers))) for cell in cells]
