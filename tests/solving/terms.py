"""Formulas that print themselves, typed and in LaTeX, and evaluate by brute force.

Nothing here comes from the package. An irrational is a `Fraction` that is right to 80 digits.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, permutations
from typing import NamedTuple

import mpmath

TINY = Fraction(1, 10**40)


class NoValue(Exception):
    """The formula is undefined at the point."""


class Unsure(Exception):
    """The point is too near a tie, or a value too large, for the digits that are kept."""


class Interval(NamedTuple):
    low: Fraction
    high: Fraction


@dataclass(frozen=True)
class Term:
    """`at` takes the value of each letter in reach, and gives that of the term."""

    typed: str
    latex: str
    at: Callable[[dict], object]


def written(typed, latex, parts, at):
    """In the templates, #1, #2, ... stand for the parts. Without `latex` they are the same."""
    latex = latex or typed
    for place, part in enumerate(parts, 1):
        typed = typed.replace(f"#{place}", part.typed)
        latex = latex.replace(f"#{place}", part.latex)
    return Term(typed, latex, at)


def applied(typed, latex, function, *parts):
    return written(typed, latex, parts, lambda env: function(*(part.at(env) for part in parts)))


def letter(name):
    return Term(name, name, operator.itemgetter(name))


def numeral(value):
    value = Fraction(value)
    size = abs(value)
    latex = rf"\frac{{{size.numerator}}}{{{size.denominator}}}" if value % 1 else str(size)
    typed = f"({value})" if value < 0 or value % 1 else str(value)
    return Term(typed, f"(-{latex})" if value < 0 else latex, lambda env: value)


def listed(parts, fences="[]"):
    template = fences[0] + ", ".join(f"#{n + 1}" for n in range(len(parts))) + fences[1]
    return applied(template, None, lambda *values: values, *parts)


def sign(value):
    if 0 < abs(value) < TINY:
        raise Unsure
    return (value > 0) - (value < 0)


def need(truth):
    if not truth:
        raise NoValue


def divide(top, bottom):
    need(sign(bottom))
    return Fraction(top) / bottom


def real(name, domain=lambda value: True):
    def function(value):
        need(domain(value))
        if abs(value) > (50 if name == "exp" else 10**20):
            raise Unsure
        with mpmath.workdps(90):
            result = getattr(mpmath, name)(mpmath.mpf(value.numerator) / value.denominator)
            close = Fraction(mpmath.nstr(result, 85))
        simple = close.limit_denominator(10**15)
        return simple if abs(simple - close) < Fraction(1, 10**70) else close

    return function


sqrt = real("sqrt", lambda value: sign(value) >= 0)


def floor(value):
    sign(value - round(value))
    return Fraction(math.floor(value))


def factorial(value):
    need(floor(value) == value >= 0)
    if value > 30:
        raise Unsure
    return Fraction(math.factorial(int(value)))


def determinant(rows):
    def parity(order):
        return math.prod(sign(b - a) for n, a in enumerate(order) for b in order[n + 1 :])

    return sum(
        parity(order) * math.prod(row[n] for row, n in zip(rows, order, strict=True))
        for order in permutations(range(len(rows)))
    )


def inverse(rows):
    (a, b), (c, d) = rows
    return tuple(tuple(divide(n, a * d - b * c) for n in row) for row in ((d, -b), (-c, a)))


def transpose(rows):
    return tuple(zip(*rows, strict=True))


def times(left, right):
    return tuple(tuple(sum(map(operator.mul, a, b)) for b in transpose(right)) for a in left)


UNARY = [
    ("(-#1)", None, operator.neg),
    ("(#1)^2", "(#1)^{2}", lambda value: value**2),
    ("(#1)^(-1)", "(#1)^{-1}", lambda value: divide(1, value)),
    ("abs(#1)", r"\left|#1\right|", abs),
    ("floor(#1)", r"\lfloor #1 \rfloor", floor),
    ("sqrt(#1)", r"\sqrt{#1}", sqrt),
    ("exp(#1)", "e^{#1}", real("exp")),
    ("log(#1)", r"\ln(#1)", real("log", lambda value: sign(value) > 0)),
    ("tan(#1)", r"\tan(#1)", real("tan")),
    ("((#1)!)", None, factorial),
    ("choose(#1, 2)", r"\binom{#1}{2}", lambda value: value * (value - 1) / 2),
]
POLYNOMIAL = [
    ("(#1 + #2)", None, operator.add),
    ("(#1 - #2)", r"\left(#1 - #2\right)", operator.sub),
    ("(#1 * #2)", r"(#1 \cdot #2)", operator.mul),
]
BINARY = [
    *POLYNOMIAL,
    ("(#1 / #2)", r"\frac{#1}{#2}", divide),
    ("max(#1, #2)", r"\max(#1, #2)", max),
    ("min(#1, #2)", r"\min(#1, #2)", min),
]
COMPARISONS = [
    ("#1 < #2", None, lambda a, b: sign(a - b) < 0),
    ("#1 <= #2", r"#1 \le #2", lambda a, b: sign(a - b) <= 0),
    ("#1 > #2", None, lambda a, b: sign(a - b) > 0),
    ("#1 = #2", None, lambda a, b: sign(a - b) == 0),
    ("#1 != #2", r"#1 \neq #2", lambda a, b: sign(a - b) != 0),
]
CONNECTIVES = [
    ("(#1 and #2)", r"(#1 \text{ and } #2)", operator.and_),
    ("(#1 or #2)", r"(#1 \text{ or } #2)", operator.or_),
]

# A law is a list of rows: a mass, and then the values that have it.


def mean(rows):
    return sum(mass * value for mass, value in rows)


def covariance(rows, first=1, second=-1):
    a, b = (sum(row[0] * row[n] for row in rows) for n in (first, second))
    return sum(row[0] * (row[first] - a) * (row[second] - b) for row in rows)


def correlation(rows):
    return divide(covariance(rows), sqrt(covariance(rows, 1, 1) * covariance(rows, 2, 2)))


def masses(rows):
    law = {}
    for mass, value in sorted(rows, key=operator.itemgetter(1)):
        law[value] = law.get(value, 0) + mass
    for low, high in pairwise(law):
        sign(high - low)
    return {value: mass for value, mass in law.items() if mass}


def least(heights):
    """The least of the heights, and the places that reach it."""
    best = min(heights.values())
    return best, [place for place, height in heights.items() if not sign(height - best)]


def between(places):
    return Interval(min(places), max(places)) if len(set(places)) > 1 else places[0]


def one_of(places):
    return frozenset(places) if places[1:] else places[0]


def distances(rows):
    """The mean distance from each value, of which the medians have the least."""
    return {t: sum(mass * abs(value - t) for mass, value in rows) for t in masses(rows)}


def medians(rows):
    return least(distances(rows))[1]


def slices(rows):
    """For rows (mass, x, y): the mass of each x, and the law of y there."""
    marginal = masses([(mass, x) for mass, x, _ in rows])
    return [
        (total, [(mass / total, y) for mass, x, y in rows if x == key])
        for key, total in marginal.items()
    ]


def noise(rows):
    return sum(mass * covariance(law) for mass, law in slices(rows))


def residual(rows):
    """For rows (mass, y, *basis): the mean square of what the basis leaves of y."""
    weights, y, *basis = transpose(rows)

    def dot(first, second):
        return sum(map(math.prod, zip(weights, first, second, strict=True)))

    def less(vector, pivot):
        share = dot(vector, pivot) / dot(pivot, pivot) if sign(dot(pivot, pivot)) else 0
        return [a - share * b for a, b in zip(vector, pivot, strict=True)]

    while basis:
        pivot = basis.pop()
        y, *basis = (less(vector, pivot) for vector in (y, *basis))
    return dot(y, y)
