"""Contracts for `f(values, weights)`: the mean, the variance, and statistics of a user's own."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from sympy import Expr

from verifier.exact.conversion import from_sympy
from verifier.exact.digits import significant
from verifier.exact.errors import Undefined, VerifierError
from verifier.exact.reading import shown
from verifier.probability import Distribution
from verifier.testing import drawing
from verifier.testing.contracts.base import Contract, Scale
from verifier.testing.dice import Dice
from verifier.testing.expectations import OneNumber
from verifier.testing.inputs import Case, Precision
from verifier.testing.options import has_integer_weights


def law_of(case: Case) -> Distribution:
    return Distribution.from_weights(case.exact_columns[0], case.exact_weights)


def as_fraction(value: Any) -> Fraction:
    """A result of the library. An irrational one is kept to far more digits than a float has."""
    if isinstance(value, int | Fraction):
        return Fraction(value)
    if not isinstance(value, Expr):
        raise VerifierError(f"{shown(value)} is not one exact number")
    real = from_sympy(value)
    return real if isinstance(real, Fraction) else Fraction(significant(real, 40))


def draw_sample(
    dice: Dice, size: int, precision: Precision, *, weighted: bool, level: Fraction | None = None
) -> Case:
    values = tuple(sorted(drawing.plain_values(dice, size)))
    weights = drawing.draw_weights(dice, size, precision, level) if weighted else None
    return drawing.reordered(dice, drawing.moved(dice, Case((values,), weights), precision))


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
        tolerance: Callable[[Scale], Fraction] | None = None,
        reason: str = "the contract's own",
    ) -> None:
        self.name, self.exact, self.tolerance, self.reason = name, exact, tolerance, reason

    def draw(self, dice: Dice, size: int, precision: Precision, *, weighted: bool) -> Case:
        return draw_sample(dice, size, precision, weighted=weighted)

    def expect(self, case: Case, precision: Precision) -> OneNumber | None:
        scale = Scale.of(case, precision)
        try:
            exact = as_fraction(self.exact(law_of(case)))
            tolerance, reason = self._allowance(scale, exact)
        except Undefined:
            return None
        except Exception as error:
            raise VerifierError(
                f"the contract {self.name} failed on {shown(self.arguments(case))} "
                f"({type(error).__name__}: {error}); it needs a function from a Distribution to "
                "one exact number, and its tolerance a function from a Scale to a number"
            ) from error
        return OneNumber(exact=exact, tolerance=tolerance, reason=scale.explain(reason))

    def _allowance(self, scale: Scale, exact: Fraction) -> tuple[Fraction, str]:
        if self.tolerance is not None:
            return Fraction(self.tolerance(scale)), self.reason
        # The answer need not be in the units of the values, and it has to be rounded too.
        own = scale._replace(magnitude=abs(exact))
        return 4 * max(scale.delta, own.delta), "4δ, or 32nε of the answer if that is more"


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

    def expect(self, case: Case, precision: Precision) -> OneNumber | None:
        if not self.ddof:
            return super().expect(case, precision)
        total = sum(case.exact_weights)
        if total <= self.ddof or not has_integer_weights(case):
            return None
        if (population := super().expect(case, precision)) is None:
            return None
        factor = total / (total - Fraction(self.ddof))
        return OneNumber(
            exact=factor * population.exact,
            tolerance=factor * population.tolerance,
            reason=f"{factor} times {population.reason}",
        )


MEAN = Statistic("mean", Distribution.mean, tolerance=lambda scale: scale.delta, reason="δ")
