"""Medians and quantiles, which are whole closed intervals."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from verifier.exact.cases import Cases
from verifier.exact.conversion import safe_for_sympy
from verifier.exact.errors import VerifierError
from verifier.exact.scalar import Value, express, read_value, sign_of


@dataclass(frozen=True, eq=False, repr=False)
class ClosedInterval:
    """Every number from `low` to `high`. An interval of one point is equal to that number."""

    low: sympy.Expr
    high: sympy.Expr

    @property
    def is_point(self) -> bool:
        return bool(self.low == self.high)

    @property
    def midpoint(self) -> sympy.Expr:
        return express(read_value(self.low + self.high), 2)

    def as_set(self) -> sympy.Set:
        if self.is_point:
            return sympy.FiniteSet(self.low)
        return sympy.Interval(safe_for_sympy(self.low), safe_for_sympy(self.high))

    def as_value(self) -> Value:
        if not self.is_point:
            raise VerifierError(f"{self} is not one number; take its .low, .high or .midpoint")
        return read_value(self.low)

    def subs(self, *substitution: Any) -> ClosedInterval:
        low, high = self.low.subs(*substitution), self.high.subs(*substitution)
        is_point = low.is_number and high.is_number and sign_of(high - low) == 0
        return ClosedInterval(low, low if is_point else high)

    def __contains__(self, number: Any) -> bool:
        return bool(read_value(self.low) <= read_value(number) <= read_value(self.high))

    def __iter__(self) -> Iterator[sympy.Expr]:
        return iter((self.low, self.high))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, sympy.Set):
            return bool(self.as_set() == other)
        ends = other if isinstance(other, ClosedInterval) else (other, other)
        try:
            return list(map(read_value, self)) == list(map(read_value, ends))
        except VerifierError:
            return NotImplemented

    def __hash__(self) -> int:
        return hash(self.low if self.is_point else (self.low, self.high))

    def __repr__(self) -> str:
        return str(self.low) if self.is_point else f"[{self.low}, {self.high}]"

    def _latex(self, _: object = None) -> str:
        low, high = map(sympy.latex, self)
        return low if self.is_point else rf"\left[{low}, {high}\right]"

    def _repr_latex_(self) -> str:
        return f"${self._latex()}$"


class IntervalCases(Cases):
    """A quantile that depends on a parameter. Its ends are `Piecewise`."""

    @property
    def low(self) -> sympy.Expr:
        return self.piecewise(lambda interval: interval.low)

    @property
    def high(self) -> sympy.Expr:
        return self.piecewise(lambda interval: interval.high)

    @property
    def midpoint(self) -> sympy.Expr:
        return self.piecewise(lambda interval: interval.midpoint)
