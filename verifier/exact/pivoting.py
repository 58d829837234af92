"""Gauss-Jordan elimination on rational, irrational and symbolic values alike."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import fmpq

from verifier.exact.scalar import Value, is_symbolic


class Echelon(NamedTuple):
    rows: list[list[Value]]
    # The column of each pivot.
    columns: list[int]
    # The minor that the pivots span. With parameters, the rows hold where it is not zero.
    minor: Value


def echelon(
    given: Sequence[Sequence[Value]],
    width: int | None = None,
    spend: Callable[[int], None] = lambda _: None,
) -> Echelon:
    """The reduced rows, with pivots in the first `width` columns only.

    >>> echelon([[fmpq(0), fmpq(2), fmpq(4)], [fmpq(3), fmpq(1), fmpq(5)]], 2)
    Echelon(rows=[[1, 0, 1], [0, 1, 2]], columns=[0, 1], minor=-6)
    """
    rows, minor = [list(row) for row in given], fmpq(1)
    columns: list[int] = []
    for column in range(len(rows[0]) if width is None else width):
        step = len(columns)
        usable = [i for i in range(step, len(rows)) if rows[i][column] != 0]
        if not usable:
            continue
        found = min(usable, key=lambda i: is_symbolic(rows[i][column]))
        rows[step], rows[found] = rows[found], rows[step]
        pivot = rows[step][column]
        minor = minor * (pivot if found == step else -pivot)
        top = rows[step] = [entry / pivot for entry in rows[step]]
        for i, row in enumerate(rows):
            if i != step and not _is_plain_zero(factor := row[column]):
                pairs = zip(row, top, strict=True)
                rows[i] = [a if _is_plain_zero(b) else a - factor * b for a, b in pairs]
                spend(sum(map(_cost, rows[i])))
        columns.append(column)
    return Echelon(rows, columns, minor)


def _is_plain_zero(value: Value) -> bool:
    return type(value) is fmpq and value == 0


def _cost(value: Value) -> int:
    """In steps of the evaluator. Formulas in many letters swell fast."""
    if type(value) is fmpq:
        return 0
    parts = (value.expression, *value.expression.args)
    return 40 * sum(len((part.base if part.is_Pow else part).args) + 1 for part in parts)
