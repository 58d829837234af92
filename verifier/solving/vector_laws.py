"""Normal vectors and multinomial counts, as one variable after another given those before it."""

from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Expr

from verifier.exact.errors import Undefined, VerifierError
from verifier.exact.named_laws import FAMILIES
from verifier.exact.scalar import express, sign_of
from verifier.meaning.symbolic import from_library, in_sympy
from verifier.meaning.values import NUMBER
from verifier.probability.family_laws import family_law
from verifier.solving.spaces import Space, Varying

_NORMAL, _BINOMIAL = (next(f for f in FAMILIES if f.name == n) for n in ("Normal", "Binomial"))


def _numbers(value: Any, count: int, what: str) -> list[Expr]:
    is_list = isinstance(value, tuple) and all(isinstance(item, NUMBER) for item in value)
    if not is_list or len(value) != count:
        raise VerifierError(f"{what} must be a list of {count} numbers, one for each variable")
    return list(map(in_sympy, value))


def normal_vector(names: Sequence[str], means: Any, matrix: Any) -> Space:
    size = len(names)
    cells = _numbers(means, size, "the mean")
    if not isinstance(matrix, tuple) or len(matrix) != size:
        raise VerifierError(f"give the covariances as {size} rows, as in [[2, 1], [1, 2]]")
    rest = sympy.Matrix([_numbers(row, size, "each row of covariances") for row in matrix])
    if any(express(entry) != 0 for entry in rest - rest.T):
        raise Undefined("the covariance matrix is not symmetric")
    laws = {}
    conditions: list[sympy.Basic] = []
    for i, name in enumerate(names):
        variance, column = express(rest[i, i]), rest[:, i]
        is_fixed = variance == 0 and all(express(entry) == 0 for entry in column)
        if is_fixed:  # it is a function of the variables before it
            continue
        if variance.is_number and sign_of(variance) <= 0:
            raise Undefined(
                "this is no covariance matrix: some combination has a negative variance"
            )
        symbol = Varying(name, real=True)
        laws[symbol] = law = family_law(_NORMAL, (express(cells[i]), variance))
        conditions += law.conditions
        surprise = (symbol - cells[i]) / variance
        cells = [cell + shared * surprise for cell, shared in zip(cells, column, strict=True)]
        rest -= column * column.T / variance
    return _space(names, cells, conditions, laws)


def multinomial(names: Sequence[str], trials: Any, chances: Any) -> Space:
    shares = _numbers(chances, len(names), "the chances")
    if not isinstance(trials, NUMBER):
        raise VerifierError("write the number of trials first, as in Multinomial(10, [1/2, 1/2])")
    if (whole := express(sum(shares))) != 1 or any(p.is_number and sign_of(p) < 0 for p in shares):
        raise Undefined(f"the chances must be at least 0 and sum to 1; they sum to {whole}")
    left, laws, cells = in_sympy(trials), {}, []
    conditions = [*family_law(_BINOMIAL, (left, whole)).conditions]
    conditions += [share >= 0 for share in shares if not share.is_number]
    for name, share in zip(names[:-1], shares, strict=False):
        cells.append(symbol := Varying(name, real=True))
        laws[symbol] = family_law(_BINOMIAL, (left, express(share / whole) if whole else whole))
        left, whole = left - symbol, express(whole - share)
    return _space(names, [*cells, left], conditions, laws)


def _space(names: Sequence[str], cells: list[Expr], conditions: list[Any], laws: Any) -> Space:
    columns = {name: [from_library(express(c))] for name, c in zip(names, cells, strict=True)}
    return Space(columns, (1,), tuple(conditions), laws)
