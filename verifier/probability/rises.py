"""A law given by its distribution function, as its jumps and the density between them."""

from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Expr, S, oo

from verifier.exact.assumed import also_assuming
from verifier.exact.cases import Conditions
from verifier.exact.closed import closed_limit
from verifier.exact.errors import Undecided, Undefined
from verifier.exact.scalar import express
from verifier.probability.formula_laws import Branches, formula_at
from verifier.probability.integration.closing_forms import tidied
from verifier.probability.integration.stretches import (
    LineStretch,
    is_known,
    is_or_must_be,
    noting,
    precedes,
    premises,
    stretches,
)


class Rises(NamedTuple):
    # Each value that has a mass, with that mass.
    jumps: list[tuple[Expr, Expr]]
    slopes: Branches
    conditions: Conditions


def rises_of(x: sympy.Symbol, branches: Branches) -> Rises:
    """Where no formula is given, the function is 0 before them, 1 after them, and flat between."""
    try:
        return _rises(x, branches, [])
    except Undecided:
        letters = sorted(
            sympy.Tuple(*(sympy.Tuple(*b) for b in branches)).free_symbols - {x}, key=str
        )
        if not (positive := [one > 0 for one in letters if not is_known(precedes, S.Zero, one)]):
            raise
        return _rises(x, branches, positive)


def _rises(x: sympy.Symbol, branches: Branches, conditions: list[sympy.Basic]) -> Rises:
    def on(stretch: LineStretch) -> Expr | None:
        found = formula_at(branches, {x: stretch.point})
        return None if found is None else found.xreplace({stretch.symbol: x})

    def limit(formula: Expr, end: Expr, side: int) -> Expr:
        if end.is_infinite or (value := formula.xreplace({x: end})).has(S.NaN, S.ComplexInfinity):
            value = closed_limit(formula, x, end, side, premises())
        return tidied(value)

    with also_assuming(tuple(conditions)), noting(conditions.append):
        pieces: list[tuple[Expr, Expr, Expr]] = []
        for stretch, formula in stretches(x.name, (-oo, oo), False, on):
            if formula is None:
                is_inner = pieces and stretch.high != oo
                formula = (
                    limit(pieces[-1][2], stretch.low, -1) if is_inner else S(int(bool(pieces)))
                )
            pieces.append((stretch.low, stretch.high, formula))
        if (start := limit(pieces[0][2], -oo, 1)) != 0:
            raise Undefined(f"a distribution function starts from 0, and this from {start}")
        if not (last := pieces[-1][2]).has(x) and last != 1:
            raise Undefined(f"a distribution function ends at 1, and this at {last}")
        jumps = []
        for (_, point, before), (_, _, after) in pairwise(pieces):
            mass = express(limit(after, point, 1) - limit(before, point, -1))
            if not is_or_must_be(sympy.Ge, mass):
                raise Undefined(f"the distribution function falls at {point}; correct its formulas")
            own = formula_at(branches, {x: point})
            if mass != 0 and own is not None and express(own - limit(after, point, 1)) != 0:
                raise Undefined(
                    f"a distribution function takes the upper value at a jump, as at {point}; "
                    f"start the next region with {point} <= {x.name.lower()}"
                )
            jumps += [(point, mass)] * (mass != 0)
    slopes = tuple(
        (formula.diff(x), sympy.And(*(_before(*pair) for pair in ((low, x), (x, high)))))
        for low, high, formula in pieces
        if formula.has(x)
    )
    return Rises(jumps, slopes, tuple(conditions))


def _before(left: Expr, right: Expr) -> sympy.Basic:
    return (
        sympy.true
        if left.is_infinite or right.is_infinite
        else sympy.Lt(left, right, evaluate=False)
    )
