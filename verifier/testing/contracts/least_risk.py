"""The contract for choosing the candidate of least average loss."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from verifier.learning import select
from verifier.probability import Joint, absolute, squared
from verifier.testing import drawing
from verifier.testing.contracts.base import Contract, Scale, Wrap, passed_columns
from verifier.testing.contracts.oracle import as_fraction
from verifier.testing.dice import Dice
from verifier.testing.expectations import (
    Breach,
    Expectation,
    frozen_number,
    readable,
)
from verifier.testing.inputs import Case, Holding, Precision
from verifier.testing.returned import Returned

TIE_RULES = ("first", "last")
MAX_CANDIDATES = 12


class Metric(NamedTuple):
    """A loss of the residual alone, and the error allowed in its average."""

    loss: Any
    tolerance: Callable[[Scale], Fraction]
    reason: str


METRICS = {
    "absolute": Metric(absolute, lambda scale: 2 * scale.delta, "2δ, as a loss is at most 2M"),
    "squared": Metric(
        squared,
        lambda scale: scale.delta * (4 * scale.spread + scale.delta),
        "δ(4D + δ), as each residual, at most D, may be off by δ",
    ),
}


@dataclass(kw_only=True)
class BestCandidates(Expectation):
    risks: list[Fraction]
    winners: list[int]
    accepted: list[int]
    tolerance: Fraction
    reason: str

    def allow(self, rtol: Fraction) -> None:
        least = min(self.risks)
        self.tolerance = max(self.tolerance, rtol * least)
        near = (k for k, risk in enumerate(self.risks) if 0 < risk - least <= rtol * least)
        self.accepted = sorted({*self.accepted, *near})

    def breach(self, answer: Returned) -> Breach | None:
        (index,) = answer
        if index in self.accepted:
            return None
        if index in self.winners:
            return Breach("ties")
        return Breach("not a minimiser" if index in range(len(self.risks)) else "not an index")

    def describe(self) -> str:
        risks = ", ".join(map(readable, self.risks))
        return f"index {' or '.join(map(str, self.accepted))}; the risks are {risks}"

    def assertion(self) -> list[str]:
        return [f"assert answer in {self.accepted}"]

    def frozen(self) -> dict[str, Any]:
        return {
            "risks": [frozen_number(risk) for risk in self.risks],
            "winners": self.winners,
            "accept": [[index, index] for index in self.accepted],
        }


class LeastRisk(Contract):
    """`predictions[k]` is what candidate k predicts for each row."""

    name = "selection"
    tables = ("y_true", "predictions")
    takes_weights = False
    large_sizes = ()

    def __init__(self, convention: str | None = None, loss: str = "absolute") -> None:
        self.convention, self.metric = convention, METRICS[loss]

    def draw(self, dice: Dice, size: int, precision: Precision, *, weighted: bool) -> Case:
        truth = drawing.plain_values(dice, size)
        candidates = [drawing.predictions_of(dice, truth)]
        for _ in range(dice.integer(0, MAX_CANDIDATES - 1 if dice.one_in(10) else 3)):
            if dice.one_in(2):
                candidates.append(drawing.predictions_of(dice, truth))
                continue
            # The same errors mirrored tie exactly, and stretched a little they nearly do.
            factor = dice.choice([1, -1, -1, *(1 + gap for gap in drawing.NEAR_TIES)])
            pairs = zip(truth, dice.choice(candidates), strict=True)
            candidates.append(tuple(y + factor * (prediction - y) for y, prediction in pairs))
        return drawing.moved(dice, Case((truth, *dice.shuffled(candidates))), precision)

    def lists(self, case: Case, wrap: Wrap) -> list[Any]:
        truth, *predictions = passed_columns(case)
        return [wrap(truth, Holding.REAL), wrap(predictions, Holding.REAL)]

    def expect(self, case: Case, precision: Precision) -> BestCandidates:
        truth, *predictions = case.exact_columns
        candidates = [dict(enumerate(column)) for column in predictions]
        selection = select(Joint.from_sample(range(case.size), truth), candidates, self.metric.loss)
        risks, winners = [as_fraction(risk) for risk in selection.risks], list(selection.winners)
        scale = Scale.of(case, precision)
        if self.convention and _sums_are_exact(case):
            tolerance, reason = Fraction(0), "these risks are computed without rounding"
            accepted = [winners[0] if self.convention == "first" else winners[-1]]
        else:
            tolerance = 2 * self.metric.tolerance(scale)
            reason = scale.explain(f"on the excess risk: twice {self.metric.reason}")
            highest = risks[winners[0]] + tolerance
            accepted = [index for index, risk in enumerate(risks) if risk <= highest]
        return BestCandidates(
            risks=risks, winners=winners, accepted=accepted, tolerance=tolerance, reason=reason
        )


def _sums_are_exact(case: Case) -> bool:
    """Small halves, averaged over a power of two, round in neither precision."""
    small_halves = all((2 * entry).is_integer() and abs(entry) <= 64 for entry in case.entries)
    return small_halves and case.size.bit_count() == 1
