"""Sums of piecewise polynomials in one symbol, and where they are least."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.cells import Cell, real_roots, split_line
from verifier.exact.errors import Undecided, Undefined
from verifier.exact.formulas import compile_formula
from verifier.exact.scalar import Value, as_expression, express, sign_of

Pieces = list[tuple[Cell, Value]]


def pieces_of(symbol: sympy.Symbol, terms: Iterable[tuple[Any, Callable[[], Value]]]) -> Pieces:
    """The weighted sum as a formula on each cell, by one sweep over the cuts of every term."""
    running: Value = fmpq(0)
    changes = []
    for weight, term in terms:
        own = split_line(symbol, term)
        if any(value is None for _, value in own):
            raise Undecided(f"it divides by zero at some {symbol.name}; define it there")
        running += weight * own[0][1]
        for (_, before), (cut, on), (_, after) in zip(own[::2], own[1::2], own[2::2], strict=False):
            changes.append((cut.low, weight * (on - before), weight * (after - before)))
    pieces: Pieces = []
    low = None
    for cut, run in groupby(sorted(changes, key=itemgetter(0)), itemgetter(0)):
        _, on, after = zip(*run, strict=True)
        pieces += (Cell(low, cut), running), (Cell(cut, cut, is_point=True), running + sum(on))
        low, running = cut, running + sum(after)
    return [*pieces, (Cell(low, None), running)]


def candidates(
    symbol: sympy.Symbol, pieces: Pieces, name: str
) -> Iterator[tuple[Value, sympy.Set]]:
    """Values among which is the infimum, each with where it is attained."""
    for cell, total in pieces:
        expression = as_expression(total)
        if not expression.free_symbols <= {symbol} or not expression.is_polynomial(symbol):
            raise Undecided(
                f"the best value of {name} cannot be certified: it is not piecewise polynomial, "
                "or has parameters; compare given values, as select does"
            )
        if cell.is_point:
            yield value_at(total, symbol, cell.low), cell.as_set()
            continue
        polynomial = sympy.Poly(expression, symbol)
        if polynomial.degree() < 1:
            yield total, cell.as_set()
            continue
        for end, direction in ((cell.low, -1), (cell.high, 1)):
            if end is not None:
                yield value_at(total, symbol, end), sympy.EmptySet
            elif sign_of(polynomial.LC()) * direction ** polynomial.degree() < 0:
                raise Undefined(
                    f"{name} is not bounded below, or above for a maximum; check its sign"
                )
        for root in filter(cell.surrounds, real_roots(polynomial.diff())):
            yield value_at(total, symbol, root), sympy.FiniteSet(express(root))


def value_at(total: Value, symbol: sympy.Symbol, point: Value) -> Value:
    return compile_formula(as_expression(total), {symbol.name: 0})([point])
