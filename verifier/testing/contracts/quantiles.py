"""The median and the quantile: any minimiser is right, unless a convention is named."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from verifier.probability import Distribution
from verifier.testing import drawing
from verifier.testing.contracts.base import Contract
from verifier.testing.contracts.oracle import as_fraction
from verifier.testing.dice import Dice
from verifier.testing.expectations import (
    Breach,
    Ends,
    Expectation,
    comparison,
    doubles_within,
    frozen_number,
    readable,
)
from verifier.testing.inputs import Case, Precision
from verifier.testing.returned import Returned

CONVENTIONS = ("lower", "upper", "midpoint", "any")
HALF = Fraction(1, 2)
# Below this, a total of integer weights times the level's denominator, no float sum rounds.
SMALL_TOTAL = 2**16


@dataclass(kw_only=True)
class Minimisers(Expectation):
    interval: Ends
    convention: str | None
    # What the convention picks, or the whole interval, at every level that rounding can reach.
    accepted: list[Ends]
    values: list[Fraction]
    tolerance: Fraction
    reason: str
    free_choice: bool = False

    def allow(self, rtol: Fraction) -> None:
        self.tolerance = max(self.tolerance, rtol * max(map(abs, self.interval)))

    @property
    def bounds(self) -> list[Ends]:
        return [(low - self.tolerance, high + self.tolerance) for low, high in self.accepted]

    def breach(self, answer: Returned) -> Breach | None:
        (number,) = answer
        distance = min(max(low - number, number - high) for low, high in self.accepted)
        if distance <= self.tolerance:
            return None
        low, high = self.interval
        if number in self.values or number == (low + high) / 2:
            at_a_tie = low <= number <= high
            return Breach("mass exactly at the level" if at_a_tie else "not a minimiser")
        between = min(self.values) < number < max(self.values)
        # Far from zero, an interpolated answer is relatively close, yet is no rounding error.
        scale = min(max(abs(low), abs(high)), max(self.values) - min(self.values) or abs(low))
        return self.miss(distance, scale, glaring="interpolation" if between else "not a minimiser")

    def describe(self) -> str:
        low, high = self.interval
        if low == high:
            return readable(low)
        interval = f"[{readable(low)}, {readable(high)}]"
        if self.convention is None:
            return f"anything in {interval}"
        pick = readable(_pick(self.convention, low, high))
        return f"{pick}, the {self.convention} choice in {interval}"

    def assertion(self) -> list[str]:
        return ["assert " + " or ".join(comparison(*bounds) for bounds in self.bounds)]

    def frozen(self) -> dict[str, Any]:
        low, high = self.interval
        record: dict[str, Any] = {"low": frozen_number(low), "high": frozen_number(high)}
        if self.convention is not None:
            record["value"] = frozen_number(_pick(self.convention, low, high))
        return record | {"accept": [doubles_within(*bounds) for bounds in self.bounds]}


class Quantile(Contract):
    freezes_weights = True

    def __init__(self, name: str, convention: str | None = None) -> None:
        self.name, self.scalars = name, () if name == "median" else ("level",)
        self.consistent = convention != "any"
        self.convention = convention if self.consistent else None

    def draw(self, dice: Dice, size: int, precision: Precision, *, weighted: bool) -> Case:
        level = drawing.draw_level(dice) if self.scalars else HALF
        case = drawing.draw_sample(dice, size, precision, weighted=weighted, level=level)
        return replace(case, scalars=(float(level),) * len(self.scalars))

    def expect(self, case: Case, precision: Precision) -> Expectation | None:
        level = Fraction(case.scalars[0]) if case.scalars else HALF
        return self.expect_at(level, case, precision) if 0 <= level <= 1 else None

    def expect_at(self, level: Fraction, case: Case, precision: Precision) -> Expectation | None:
        law = Distribution.from_weights(case.exact_columns[0], case.exact_weights)

        def quantiles(level: Fraction) -> Ends:
            interval = law.quantile(min(max(level, Fraction(0)), Fraction(1)))
            return as_fraction(interval.low), as_fraction(interval.high)

        interval = low, high = quantiles(level)
        total = integer_total(case)
        if exact_sums := total * level.denominator <= SMALL_TOTAL:
            reason = "the weights add up without rounding, so the level is held exactly"
            ties = [interval]
        else:
            slack = 4 * case.length * precision.epsilon
            reason = f"masses and level round, so the level may move by 4nε = {float(slack):.2g}"
            low, high = quantiles(level - slack)[0], quantiles(level + slack)[1]
            atoms = (
                [atom for atom in map(as_fraction, law.atoms) if low <= atom <= high]
                if low < high
                else [low]
            )
            ties = [(atom, atom) for atom in atoms] + list(pairwise(atoms))
        accepted = [(low, high)]
        if self.convention is not None:
            picks = sorted({_pick(self.convention, *tie) for tie in ties})
            accepted = [(pick, pick) for pick in picks]
        return Minimisers(
            interval=interval,
            convention=self.convention,
            accepted=accepted,
            values=case.exact_columns[0],
            tolerance=4 * precision.epsilon * max(abs(low), abs(high)),
            reason=f"4ε of the answer, for averaging two values; {reason}",
            # With a total that is a power of two, not even normalising the weights rounds.
            free_choice=self.consistent and low < high and exact_sums and total.bit_count() == 1,
        )


def _pick(convention: str, low: Fraction, high: Fraction) -> Fraction:
    return {"lower": low, "upper": high, "midpoint": (low + high) / 2}[convention]


def integer_total(case: Case) -> int:
    """The total, once a power of two has scaled the weights to the least integers that it can."""
    weights = list(map(Fraction, case.weights or [1] * case.size))
    denominator = max(weight.denominator for weight in weights)
    integers = [weight.numerator * (denominator // weight.denominator) for weight in weights]
    common = math.gcd(*integers)
    return sum(integers) // (common & -common) * case.repeats
