"""Losses. Each takes `(y, prediction)`, and knows its own risk and minimisers on a tally."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.columns import dot
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import (
    Scalar,
    Value,
    express,
    is_symbolic,
    read_number,
    read_value,
    sign_of,
)
from verifier.probability.interval import ClosedInterval
from verifier.probability.tally import Tally

HALF = fmpq(1, 2)


class Loss(ABC):
    """A loss. Its methods work with weighted sums, which a law divides by its total weight."""

    def __call__(self, y: Any, prediction: Any) -> sympy.Expr:
        return express(self.at(read_value(y), read_value(prediction)))

    @abstractmethod
    def at(self, y: Value, prediction: Value) -> Value: ...

    @abstractmethod
    def minimizers(self, tally: Tally) -> sympy.Set: ...

    @abstractmethod
    def least_total(self, tally: Tally) -> Value: ...

    def total(self, tally: Tally, prediction: Value) -> Value:
        return dot((self.at(y, prediction) for y in tally.atoms.values()), tally.weights)

    def curve(self, tally: Tally, symbol: sympy.Symbol) -> sympy.Expr:
        return express(self.total(tally, Scalar(symbol)), tally.weight())


@dataclass(frozen=True, repr=False)
class Squared(Loss):
    def at(self, y: Value, prediction: Value) -> Value:
        return (y - prediction) ** 2

    def total(self, tally: Tally, prediction: Value) -> Value:
        return tally.square_sum() + prediction * (prediction * tally.weight() - 2 * tally.sum())

    def minimizers(self, tally: Tally) -> sympy.Set:
        return sympy.FiniteSet(express(tally.mean()))

    def least_total(self, tally: Tally) -> Value:
        return tally.square_sum() - tally.sum() ** 2 / tally.weight()

    def __repr__(self) -> str:
        return "squared"


@dataclass(frozen=True, repr=False)
class Pinball(Loss):
    """`scale` times the pinball loss. Absolute loss is twice the pinball loss at level 1/2."""

    level: Value
    scale: int = 1

    def at(self, y: Value, prediction: Value) -> Value:
        return self._mix(abs(y - prediction), y - prediction)

    def total(self, tally: Tally, prediction: Value) -> Value:
        try:
            distance = tally.distance_sum(prediction)
        except Undecided:  # a parameter hides the order, so the answer keeps its absolute values
            return super().total(tally, prediction)
        if self is absolute:
            return distance
        return self._mix(distance, tally.sum() - prediction * tally.weight())

    def minimizers(self, tally: Tally) -> sympy.Set:
        low, high = map(express, tally.quantile(self.level))
        ends = (-sympy.oo if self.level == 0 else low), (sympy.oo if self.level == 1 else high)
        return ClosedInterval(*ends).as_set()

    def least_total(self, tally: Tally) -> Value:
        return self.total(tally, tally.quantile(self.level)[0])

    def curve(self, tally: Tally, symbol: sympy.Symbol) -> sympy.Expr:
        if not tally.rows.is_ordered:
            return super().curve(tally, symbol)
        weight, atoms = tally.weight(), tally.atoms.values()
        slope = -self.scale * self.level * weight
        intercept = self.scale * self.level * tally.sum()
        lines = [express(slope, weight) * symbol + express(intercept, weight)]
        for atom, step in zip(atoms, tally.weights, strict=True):
            slope, intercept = slope + self.scale * step, intercept - self.scale * step * atom
            lines.append(express(slope, weight) * symbol + express(intercept, weight))
        ranges = [*(sympy.Le(symbol, express(atom), evaluate=False) for atom in atoms), True]
        return sympy.Piecewise(*zip(lines, ranges, strict=True), evaluate=False)

    def _mix(self, distance: Value, residual: Value) -> Value:
        return self.scale * (distance * HALF + (self.level - HALF) * residual)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return "absolute" if self.scale == 2 else f"pinball({express(self.level)})"


@dataclass(frozen=True, repr=False)
class ZeroOne(Loss):
    def at(self, y: Value, prediction: Value) -> Value:
        try:
            return fmpq(abs(sign_of(y - prediction)))
        except Undecided:
            if not is_symbolic(y - prediction):
                raise
            return Scalar(
                sympy.Piecewise((0, sympy.Eq(express(y), express(prediction))), (1, True))
            )

    def total(self, tally: Tally, prediction: Value) -> Value:
        try:
            below, up_to = (tally.weight_up_to(prediction, inclusive=i) for i in (False, True))
        except Undecided:
            return super().total(tally, prediction)
        return read_value(tally.weight() - up_to + below)

    def minimizers(self, tally: Tally) -> sympy.Set:
        return sympy.FiniteSet(*map(express, tally.modes()))

    def least_total(self, tally: Tally) -> Value:
        return self.total(tally, tally.modes()[0])

    def curve(self, tally: Tally, symbol: sympy.Symbol) -> sympy.Expr:
        if not tally.rows.is_ordered:
            return super().curve(tally, symbol)
        dips = (
            (express(tally.weight() - weight, tally.weight()), sympy.Eq(symbol, atom))
            for atom, weight in zip(tally.atoms.expressions(), tally.weights, strict=True)
        )
        return sympy.Piecewise(*dips, (1, True), evaluate=False)

    def __repr__(self) -> str:
        return "zero_one"


absolute = Pinball(HALF, scale=2)
squared = Squared()
zero_one = ZeroOne()


def pinball(level: Any) -> Pinball:
    """The loss τ(y − t)₊ + (1 − τ)(t − y)₊, whose risk is least at the quantiles of level τ.

    >>> pinball("3/4")(10, 6), pinball("3/4")(6, 10)
    (3, 1)
    """
    return Pinball(read_level(level))


def read_level(level: Any) -> Value:
    value = read_number(level, "level")
    if not 0 <= value <= 1:
        raise VerifierError(f"level={shown(level)} is outside [0, 1]; give one such as 0.75")
    return value
