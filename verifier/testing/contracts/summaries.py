"""Contracts for `f(values, weights)`: the mean, the variance, and statistics of a user's own."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from verifier.exact.conversion import from_sympy
from verifier.exact.digits import significant
from verifier.exact.errors import Undefined
from verifier.probability import Distribution
from verifier.testing import families
from verifier.testing.cases import Case
from verifier.testing.contracts.base import Contract, Scale
from verifier.testing.dice import Dice
from verifier.testing.expectations import Number
from verifier.testing.precision import Precision
from verifier.testing.scope import has_integer_weights


def law_of(case: Case) -> Distribution:
    return Distribution.from_weights(case.exact_columns[0], case.exact_weights)


def as_fraction(value: Any) -> Fraction:
    """A result of the library. An irrational one is kept to far more digits than a float has."""
    real = Fraction(value) if isinstance(value, int | Fraction) else from_sympy(value)
    return real if isinstance(real, Fraction) else Fraction(significant(real, 40))


def draw_sample(
    dice: Dice, size: int, precision: Precision, *, weighted: bool, level: Fraction | None = None
) -> Case:
    values = tuple(sorted(families.plain_values(dice, size)))
    weights = families.draw_weights(dice, size, precision, level) if weighted else None
    return families.reordered(dice, families.moved(dice, Case((values,), weights), precision))


class Statistic(Contract):
    """A contract for `f(values, weights)`, from an exact function of their distribution.

    `tolerance` turns the case's `Scale` into the error allowed, and `reason` says so in words.

    >>> deviation = Statistic("standard-deviation", Distribution.standard_deviation)
    """

    parameters = ("values", "weights")

    def __init__(
        self,
        name: str,
        exact: Callable[[Distribution], Any],
        *,
        tolerance: Callable[[Scale], Fraction] = lambda scale: 4 * scale.delta,
        reason: str = "4δ, for a result in the units of the values",
    ) -> None:
        self.name, self.exact, self.tolerance, self.reason = name, exact, tolerance, reason

    def draw(self, dice: Dice, size: int, precision: Precision, *, weighted: bool) -> Case:
        return draw_sample(dice, size, precision, weighted=weighted)

    def expect(self, case: Case, precision: Precision) -> Number | None:
        try:
            exact = as_fraction(self.exact(law_of(case)))
        except Undefined:
            return None
        scale = Scale.of(case, precision)
        return Number(
            exact=exact,
            tolerance=Fraction(self.tolerance(scale)),
            reason=scale.explain(self.reason),
        )


class Variance(Statistic):
    """With `ddof`, the weights are counts, and the divisor is their total less `ddof`."""

    def __init__(self, ddof: int = 0) -> None:
        super().__init__(
            "variance",
            Distribution.variance,
            tolerance=lambda scale: scale.delta * (3 * scale.spread + scale.delta),
            reason="δ(3R + δ), as each deviation, at most the range R, may be off by δ",
        )
        self.ddof = ddof

    def expect(self, case: Case, precision: Precision) -> Number | None:
        if not self.ddof:
            return super().expect(case, precision)
        total = sum(case.exact_weights)
        if total <= self.ddof or not has_integer_weights(case):
            return None
        if (population := super().expect(case, precision)) is None:
            return None
        factor = total / (total - Fraction(self.ddof))
        return Number(
            exact=factor * population.exact,
            tolerance=factor * population.tolerance,
            reason=f"{factor} times {population.reason}",
        )


MEAN = Statistic("mean", Distribution.mean, tolerance=lambda scale: scale.delta, reason="δ")
