"""The parts that every contract has."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any, NamedTuple

from verifier.testing.dice import Dice
from verifier.testing.expectations import Expectation
from verifier.testing.inputs import Case, Precision


class Scale(NamedTuple):
    """The sizes that a case's rounding errors are proportional to. All are exact."""

    rows: int
    epsilon: Fraction
    magnitude: Fraction
    spread: Fraction

    @classmethod
    def of(cls, case: Case, precision: Precision) -> "Scale":
        """The spread is the range of the values, or the largest error of a prediction."""
        observed, *predicted = case.columns
        if predicted:
            gaps = (pair for column in predicted for pair in zip(observed, column, strict=True))
            ends = max(gaps, key=lambda pair: abs(pair[0] - pair[1]))
        else:
            ends = min(observed), max(observed)
        magnitude = Fraction(max(map(abs, case.entries)))
        return cls(
            case.size, precision.epsilon, magnitude, abs(Fraction(ends[0]) - Fraction(ends[1]))
        )

    @property
    def delta(self) -> Fraction:
        """δ = 8nεM, which bounds the error of a mean, however it is accumulated."""
        return 8 * self.rows * self.epsilon * self.magnitude

    def explain(self, formula: str) -> str:
        return (
            f"{formula}; δ = 8nεM bounds the rounding in a mean of n = {self.rows} numbers "
            f"up to M = {float(self.magnitude):.3g}, with ε = {float(self.epsilon):.2g}"
        )


class Contract(ABC):
    """Draws cases for one kind of function, and says what the right answers to them are."""

    name: str
    # The arguments of the full call, in order. "weights" is left out of the unweighted form.
    parameters: tuple[str, ...]
    max_size = 300

    @abstractmethod
    def draw(self, dice: Dice, size: int, precision: Precision, *, weighted: bool) -> Case: ...

    @abstractmethod
    def expect(self, case: Case, precision: Precision) -> Expectation | None:
        """None if the case is not valid input."""

    def tables(self, case: Case) -> list[Any]:
        """The leading arguments of the call, as fresh lists."""
        return [list(column) for column in case.columns]

    def arguments(self, case: Case) -> dict[str, Any]:
        arguments = dict(zip(self.parameters, self.tables(case), strict=False))
        if case.weights is not None:
            arguments["weights"] = list(case.weights)
        if case.level is not None:
            arguments["level"] = case.level
        return arguments
