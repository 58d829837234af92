"""The definitions, over `Fraction`, with nothing shared with the library."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

from hypothesis import strategies as st

small_fractions = st.builds(Fraction, st.integers(-12, 12), st.integers(1, 4))


def fraction(number):
    return Fraction(int(number.p), int(number.q))


def masses_of(distribution):
    return {fraction(atom): fraction(mass) for atom, mass in distribution.items()}


def rows_of(joint):
    return [(fraction(x), fraction(y), fraction(mass)) for (x, y), mass in joint.items()]


def normalised(outcomes, weights):
    merged = Counter()
    for outcome, weight in zip(outcomes, weights, strict=True):
        merged[outcome] += Fraction(weight) / sum(weights)
    return {outcome: mass for outcome, mass in sorted(merged.items()) if mass}


def absolute_loss(y, t):
    return abs(y - t)


def squared_loss(y, t):
    return (y - t) ** 2


def zero_one_loss(y, t):
    return int(y != t)


def pinball_loss(level):
    return lambda y, t: level * max(y - t, 0) + (1 - level) * max(t - y, 0)


def risk(masses, prediction, loss):
    return sum(mass * loss(y, prediction) for y, mass in masses.items())


def quantile(masses, level):
    found = [
        q
        for q in masses
        if sum(m for y, m in masses.items() if y < q)
        <= level
        <= sum(m for y, m in masses.items() if y <= q)
    ]
    return min(found), max(found)


def conditional(rows, x):
    pairs = [(y, mass) for at, y, mass in rows if at == x]
    return normalised(*zip(*pairs, strict=True))


def gram_schmidt(masses, functions, target):
    """The projection's values, its squared distance from the target, and the dependent indices."""

    def inner(f, g):
        return sum(mass * f[x] * g[x] for x, mass in masses.items())

    def residual(f):
        for u in orthogonal:
            share = inner(f, u) / inner(u, u)
            f = {x: f[x] - share * u[x] for x in masses}
        return f

    orthogonal, dependent = [], []
    for index, function in enumerate(functions):
        rest = residual(function)
        if any(rest.values()):
            orthogonal.append(rest)
        else:
            dependent.append(index)
    rest = residual(target)
    return {x: target[x] - rest[x] for x in masses}, inner(rest, rest), tuple(dependent)


def winner_sets(losses, masses, n):
    """The law of the set of sample winners, from every sequence of n rows."""
    found = Counter()
    for sample in product(range(len(masses)), repeat=n):
        sums = [sum(column) for column in zip(*(losses[row] for row in sample), strict=True)]
        winners = tuple(j for j, value in enumerate(sums) if value == min(sums))
        found[winners] += prod(masses[row] for row in sample)
    return dict(found)
