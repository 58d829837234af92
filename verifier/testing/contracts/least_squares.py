"""Least squares, judged by exact excess risk, because the coefficients need not be unique."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq, fmpq_mat

from verifier.exact.columns import dot
from verifier.learning import project
from verifier.probability import Joint
from verifier.testing import drawing
from verifier.testing.contracts.base import Contract
from verifier.testing.contracts.summaries import as_fraction
from verifier.testing.dice import Dice
from verifier.testing.drawing import regression_columns
from verifier.testing.expectations import (
    Breach,
    Expectation,
    Returned,
    frozen_number,
    read_answer,
    readable,
)
from verifier.testing.inputs import Case, Precision, has_full_rank

FAMILIES = ("collinear", "nearly-collinear", "unlike-scales")
# With fewer rows, the customary rank cutoff of n·eps is itself within reach of rounding.
MIN_COLLINEAR_ROWS = 5


@dataclass(frozen=True, kw_only=True)
class BestFit(Expectation):
    """√(RSS − RSS*) is the distance between the fitted values and the best ones."""

    rows: list[tuple[Fraction, ...]]
    response: list[Fraction]
    coefficients: list[Fraction]
    fitted: list[Fraction]
    least_rss: Fraction
    rank: int

    def read(self, returned: Any) -> Returned | None:
        # NumPy's and SciPy's solvers return the coefficients first in a tuple.
        leading = returned[0] if isinstance(returned, list) and returned else None
        for answer in map(read_answer, (returned, leading if isinstance(leading, list) else None)):
            if answer is not None and len(answer) == len(self.coefficients):
                return answer
        return None

    def reading(self, call: str, returned: Any) -> str:
        if self.read(returned) not in (None, read_answer(returned)):
            call, returned = f"{call}[0]", returned[0]
        first = returned[0] if isinstance(returned, list) and returned else None
        if isinstance(first, list) and len(first) > 1:  # A matrix of one row.
            call, first = f"{call}[0]", first[0]
        return f"[Fraction({super().reading('b', first)}) for b in {call}]"

    def breach(self, answer: Returned) -> Breach | None:
        fitted = [dot(row, answer) for row in self.rows]
        excess = _squared_distance(fitted, self.fitted)
        if excess <= self.tolerance**2:
            return None
        # A fit on fewer directions is still a projection: its residual is orthogonal to it.
        slant = dot(fitted, self.response) - dot(fitted, fitted)
        if self.rank > 1 and abs(slant) < excess / 10**4:
            return Breach("rank truncation")
        size = _root(dot(self.response, self.response))
        return self.miss(_root(excess), size, glaring="not a minimiser")

    def describe(self) -> str:
        coefficients = ", ".join(map(readable, self.coefficients))
        others = "" if self.rank == len(self.coefficients) else f", among others (rank {self.rank})"
        return f"[{coefficients}]{others}; least sum of squares {readable(self.least_rss)}"

    def assertion(self) -> list[str]:
        rows, best = [list(map(float, row)) for row in self.rows], list(map(float, self.fitted))
        return [
            f"rows = {rows}  # X again, as a solver may overwrite it",
            "fitted = [sum(Fraction(a) * b for a, b in zip(row, answer)) for row in rows]",
            f"assert math.dist(fitted, {best}) <= {float(self.tolerance)!r}",
        ]

    def frozen(self) -> dict[str, Any]:
        return {
            "coefficients": [frozen_number(number) for number in self.coefficients],
            "fitted": [frozen_number(number) for number in self.fitted],
            "rss": frozen_number(self.least_rss),
            "rank": self.rank,
        }


class LeastSquares(Contract):
    """An intercept, if there is one, is a column of X."""

    name = "least-squares"
    parameters = ("X", "y")
    max_size = 60

    def draw(self, dice: Dice, size: int, precision: Precision, *, weighted: bool) -> Case:
        while True:
            case = _draw_regression(dice, size, precision)
            if size >= MIN_COLLINEAR_ROWS or has_full_rank(case.columns[1:]):
                return case

    def tables(self, case: Case) -> list[Any]:
        response, *design = super().tables(case)
        return [[list(row) for row in zip(*design, strict=True)], response]

    def expect(self, case: Case, precision: Precision) -> BestFit | None:
        response, *design = case.exact_columns
        rows, width = list(zip(*design, strict=True)), len(design)
        if case.size < width:
            return None
        projection = project(Joint.from_sample(rows, response), sympy.symbols(f"x1:{width + 1}"))
        kept = [column for column in range(width) if column not in projection.redundant]
        condition = _scaled_condition(projection.gram, kept)
        if condition > precision.max_condition:
            return None
        coefficients = [as_fraction(number) for number in projection.coefficients]
        fitted = [dot(row, coefficients) for row in rows]
        sensitivity = Fraction(condition * math.hypot(*case.columns[0]))
        return BestFit(
            rows=rows,
            response=response,
            coefficients=coefficients,
            fitted=fitted,
            least_rss=case.size * as_fraction(projection.risk),
            rank=len(kept),
            tolerance=32 * case.size * width * precision.epsilon * sensitivity,
            reason=(
                "on √(RSS − RSS*): 32ndεκ‖y‖, which is what moving each column by its own "
                f"rounding errors can do; n = {case.size}, d = {width}, "
                f"κ = {condition:.3g}, ε = {float(precision.epsilon):.2g}"
            ),
        )


def _draw_regression(dice: Dice, size: int, precision: Precision) -> Case:
    width = dice.integer(1, min(size, 8 if dice.one_in(10) else 4))
    if dice.one_in(6):
        return Case(tuple(drawing.plain_values(dice, size) for _ in range(width + 1)))
    table = [dice.integers(width + 1, -9, 9) for _ in range(size)]
    columns = regression_columns(dice, table, FAMILIES)
    case = Case(tuple(map(tuple, columns)))
    if dice.one_in(4):
        response = Case((drawing.plain_values(dice, size),))
        return case.with_column(0, drawing.moved(dice, response, precision).columns[0])
    return case


def _scaled_condition(gram: sympy.Matrix, kept: list[int]) -> float:
    """The Frobenius condition number of the kept columns, each scaled to unit length."""
    block = fmpq_mat([[fmpq(gram[i, j].p, gram[i, j].q) for j in kept] for i in kept])
    inverse = block.inv()
    return max(
        1, math.sqrt(len(kept) * sum(float(block[i, i] * inverse[i, i]) for i in range(len(kept))))
    )


def _squared_distance(left: list[Fraction], right: list[Fraction]) -> Fraction:
    gaps = [a - b for a, b in zip(left, right, strict=True)]
    return dot(gaps, gaps)


def _root(number: Fraction) -> Fraction:
    """A square root that is never too small, and that cannot overflow as a float's would."""
    shifted = number.numerator * number.denominator << 128
    return Fraction(math.isqrt(shifted) + 1, number.denominator << 64)
