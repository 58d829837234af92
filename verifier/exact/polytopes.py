"""What linear inequalities allow: the greatest value of a quotient, and what they ask of the rest.

Each inequality is a formula that is at least 0. A product of symbols counts as a symbol of its own,
so that for formulas that are not linear the set is too large, and never too small.
"""

from collections.abc import Collection, Hashable, Sequence
from itertools import product
from typing import Any

import sympy
from flint import fmpq

from verifier.exact import simplex

_MOST_COMBINATIONS = 400


def is_linear(formula: sympy.Expr, symbols: Collection[sympy.Symbol]) -> bool:
    """Whether it is a rational combination of the symbols, plus what is free of them."""
    terms = sympy.expand(formula).as_coefficients_dict()
    return all(term in symbols or not term.has(*symbols) for term in terms)


def greatest(
    top: sympy.Expr,
    below: sympy.Expr,
    inequalities: Sequence[sympy.Expr],
    *,
    above: sympy.Rational | None = None,
) -> sympy.Expr | None:
    """The supremum of `top/below` where `below` is positive, or None if it never is.

    The search ends at the first value that is past `above`.

    >>> a, b = sympy.symbols("a b")
    >>> greatest(a, a + b, [a, b - 1, 3 - a - b])
    2/3
    """
    rows = [_coefficients(one) for one in (*inequalities, below, sympy.S.One)]
    numerator, denominator = _coefficients(top), rows[-2]
    terms = list(dict.fromkeys(term for row in (*rows, numerator) for term in row))
    # A term is the difference of two weights, and each inequality has one for its slack.
    signed = [(term, sign) for term in terms for sign in (1, -1)]
    columns: list[dict[Hashable, Any]] = [
        {i: sign * row[term] for i, row in enumerate(rows) if term in row} for term, sign in signed
    ]
    columns += [{i: fmpq(-1)} for i in range(len(rows))]

    def value(row: dict[sympy.Expr, fmpq], weights: dict[int, fmpq]) -> fmpq:
        used = ((*signed[at], weight) for at, weight in weights.items() if at < len(signed))
        return sum((sign * weight * row.get(term, 0) for term, sign, weight in used), fmpq(0))

    best, goal = None, denominator
    while True:  # each round finds a point with a greater quotient, and there are finitely many
        gains = [{"goal": sign * goal[term]} if goal.get(term) else {} for term, sign in signed]
        table = [a | b for a, b in zip(columns, gains, strict=False)] + columns[len(signed) :]
        if (weights := simplex.solve(table, "goal")) is None:
            return best
        if value(denominator, weights) == 0:
            return sympy.oo
        ratio = value(numerator, weights) / value(denominator, weights)
        best = sympy.Rational(int(ratio.p), int(ratio.q))
        if above is not None and best > above:
            return best
        goal = {term: numerator.get(term, 0) - ratio * denominator.get(term, 0) for term in terms}


def _coefficients(formula: sympy.Expr) -> dict[sympy.Expr, fmpq]:
    pairs = sympy.expand(formula).as_coefficients_dict().items()
    return {term: fmpq(factor.p, factor.q) for term, factor in pairs if factor}


def eliminated(
    inequalities: Sequence[sympy.Expr], symbols: Collection[sympy.Symbol]
) -> list[sympy.Expr] | None:
    """Inequalities without the symbols that hold just when some values of them meet the given ones.

    This is Fourier and Motzkin's method. None if it is too long, or a formula is not linear.
    """
    if not all(is_linear(one, symbols) for one in inequalities):
        return None
    rows = [sympy.expand(one) for one in inequalities]
    for symbol in sorted(symbols, key=str):
        slopes = [(row, row.coeff(symbol)) for row in rows]
        rising = [row / slope for row, slope in slopes if slope > 0]
        falling = [row / -slope for row, slope in slopes if slope < 0]
        if len(rising) * len(falling) > _MOST_COMBINATIONS:
            return None
        rows = [row for row, slope in slopes if not slope]
        rows += [sympy.expand(a + b) for a, b in product(rising, falling)]
        rows = list(dict.fromkeys(row.primitive()[1] for row in rows if row != 0))
        rows = [row for row in rows if row != 1]
    return rows
