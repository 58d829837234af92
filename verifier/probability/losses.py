"""Losses. Each takes `(y, prediction)`, and knows its own risk and minimisers on a tally."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.columns import Column, dot, total
from verifier.exact.conversion import safe_for_sympy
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
    def minimizers(self, tally: Tally) -> sympy.Set:
        """For a tally of one group, as is `curve`."""

    @abstractmethod
    def least_total(self, tally: Tally) -> Value: ...

    def total(self, tally: Tally, predictions: Column) -> Value:
        """The weighted sum of the losses, with one prediction for each group."""
        losses = map(self.at, tally.atoms.values(), tally.spread(predictions.values()))
        return dot(losses, tally.weights)

    def curve(self, tally: Tally, symbol: sympy.Symbol) -> sympy.Expr:
        return express(self.total(tally, Column([Scalar(symbol)])), tally.weight)


@dataclass(frozen=True, repr=False)
class Squared(Loss):
    def at(self, y: Value, prediction: Value) -> Value:
        return (y - prediction) ** 2

    def total(self, tally: Tally, predictions: Column) -> Value:
        cross = predictions.dot(tally.group_moments) / tally.atoms.denominator
        squares = predictions.times(predictions).dot(tally.group_weights)
        return tally.square_sum - 2 * cross + squares

    def minimizers(self, tally: Tally) -> sympy.Set:
        return sympy.FiniteSet(express(tally.sum(), tally.weight))

    def least_total(self, tally: Tally) -> Value:
        return tally.square_sum - tally.mean_square_sum

    def __repr__(self) -> str:
        return "squared"


@dataclass(frozen=True, repr=False)
class Pinball(Loss):
    """`scale` times the pinball loss. Absolute loss is twice the pinball loss at level 1/2."""

    level: Value
    scale: int = 1

    def at(self, y: Value, prediction: Value) -> Value:
        return self._mix(abs(y - prediction), y - prediction)

    def total(self, tally: Tally, predictions: Column) -> Value:
        try:
            distance = tally.distance_sum(predictions)
        except Undecided:  # a parameter hides the order, so the answer keeps its absolute values
            return super().total(tally, predictions)
        return (
            distance if self is absolute else self._mix(distance, tally.residual_sum(predictions))
        )

    def minimizers(self, tally: Tally) -> sympy.Set:
        (low,), (high,) = map(Column.expressions, tally.quantiles(self.level))
        ends = (-sympy.oo if self.level == 0 else low), (sympy.oo if self.level == 1 else high)
        return ClosedInterval(*ends).as_set()

    def least_total(self, tally: Tally) -> Value:
        return self.total(tally, tally.quantiles(self.level)[0])

    def curve(self, tally: Tally, symbol: sympy.Symbol) -> sympy.Expr:
        if not tally.is_ordered:
            return super().curve(tally, symbol)
        weight, atoms = tally.weight, tally.atoms.values()
        slope = -self.scale * self.level * weight
        intercept = self.scale * self.level * tally.sum()
        lines = [express(slope, weight) * symbol + express(intercept, weight)]
        for atom, step in zip(atoms, tally.weights, strict=True):
            slope, intercept = slope + self.scale * step, intercept - self.scale * step * atom
            lines.append(express(slope, weight) * symbol + express(intercept, weight))
        kinks = (safe_for_sympy(express(atom)) for atom in atoms)
        ranges = [*(sympy.Le(symbol, kink, evaluate=False) for kink in kinks), True]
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
            is_hit = sympy.Eq(express(y), express(prediction))
            return Scalar(sympy.Piecewise((0, is_hit), (1, True)))

    def total(self, tally: Tally, predictions: Column) -> Value:
        try:
            below, up_to = (tally.weight_up_to(predictions, inclusive=i) for i in (False, True))
        except Undecided:
            return super().total(tally, predictions)
        return tally.weight - up_to + below

    def minimizers(self, tally: Tally) -> sympy.Set:
        tally = tally.in_order()
        most = max(tally.weights)
        modes = (row for row, weight in enumerate(tally.weights) if weight >= most)
        return sympy.FiniteSet(*tally.atoms.select(modes).expressions())

    def least_total(self, tally: Tally) -> Value:
        tally = tally.in_order()
        groups = map(slice, tally.bounds, tally.bounds[1:])
        return tally.weight - total([max(tally.weights[group]) for group in groups])

    def curve(self, tally: Tally, symbol: sympy.Symbol) -> sympy.Expr:
        if not tally.is_ordered:
            return super().curve(tally, symbol)
        dips = (
            (express(tally.weight - weight, tally.weight), sympy.Eq(symbol, atom))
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
