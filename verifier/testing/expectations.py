"""What a function returned, what a right answer looks like, and how far apart they are."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from typing import Any, NamedTuple

from verifier.exact.digits import significant

Returned = tuple[Fraction, ...]


def plain(returned: Any) -> Any:
    """Arrays, tensors and iterators as nested lists, safe from whatever the function does next."""
    if hasattr(returned, "tolist"):
        return returned.tolist()
    if isinstance(returned, Iterable) and not isinstance(returned, str | bytes | Mapping):
        return [plain(item) for item in returned]
    return returned


def read_answer(returned: Any) -> Returned | None:
    """The exact numbers in a plain value, or None if any part of it is not a finite number."""
    if isinstance(returned, list):
        parts = [read_answer(item) for item in returned]
        return None if None in parts else tuple(number for part in parts for number in part or ())
    if isinstance(returned, str | bytes):
        return None
    try:
        number = returned if hasattr(returned, "as_integer_ratio") else float(returned)
        return (Fraction(*map(int, number.as_integer_ratio())),)
    except (TypeError, ValueError, OverflowError):
        return None


class Severity(IntEnum):
    """Shrinking never lowers it, so a glaring failure does not dwindle into a marginal one."""

    MARGINAL = 0
    CLEAR = 1
    GLARING = 2


class Breach(NamedTuple):
    property: str
    severity: Severity = Severity.GLARING


@dataclass(frozen=True, kw_only=True)
class Expectation(ABC):
    tolerance: Fraction
    reason: str
    # Several answers are right and no rounding can sway the choice, so it must be consistent.
    free_choice: bool = False

    def read(self, returned: Any) -> Returned | None:
        """The returned value as numbers, or None if it is not the right kind of thing."""
        answer = read_answer(returned)
        return answer if answer is not None and len(answer) == 1 else None

    def reading(self, call: str, returned: Any) -> str:
        """Python that reads the answer from a call which returns something of this shape."""
        while isinstance(returned, list) and len(returned) == 1:
            call, returned = f"{call}[0]", returned[0]
        # NumPy would compare a float32 in single precision, and so hide what it has lost.
        return f"float({call})"

    @abstractmethod
    def breach(self, answer: Returned) -> Breach | None: ...

    @abstractmethod
    def describe(self) -> str:
        """The exact answer, for a reader."""

    @abstractmethod
    def assertion(self) -> list[str]:
        """Lines of Python that check a variable named `answer`."""

    @abstractmethod
    def frozen(self) -> dict[str, Any]:
        """The exact answer, for a file of frozen cases."""

    def miss(
        self, distance: Fraction, scale: Fraction, *, glaring: str = "wrong value"
    ) -> Breach | None:
        """The breach, if any, of an answer `distance` away from a right one of size `scale`."""
        if distance <= self.tolerance:
            return None
        if distance > scale / 10_000:
            return Breach(glaring)
        clear = distance > 100 * self.tolerance
        return Breach("lost precision", Severity.CLEAR if clear else Severity.MARGINAL)


@dataclass(frozen=True, kw_only=True)
class OneNumber(Expectation):
    """One number, give or take the tolerance."""

    exact: Fraction

    def breach(self, answer: Returned) -> Breach | None:
        return self.miss(abs(answer[0] - self.exact), abs(self.exact))

    def describe(self) -> str:
        return readable(self.exact)

    def assertion(self) -> list[str]:
        return ["assert " + comparison(self.exact - self.tolerance, self.exact + self.tolerance)]

    def frozen(self) -> dict[str, Any]:
        accepted = doubles_within(self.exact - self.tolerance, self.exact + self.tolerance)
        return {"value": frozen_number(self.exact), "accept": [accepted]}


def readable(number: Fraction) -> str:
    """A fraction, unless it is long: then the double that it is, or its first 20 digits."""
    if number.denominator < 10_000 and abs(number.numerator) < 10**20:
        return str(number)
    if float(number) == number:
        return repr(float(number))
    digits = significant(number, 20)
    if Fraction(digits) == number:
        return digits
    return f"{number} ≈ {digits}" if len(str(number)) <= 60 else f"≈ {digits}"


def frozen_number(number: Fraction) -> dict[str, Any]:
    return {"exact": str(number), "double": float(number)}


def doubles_within(low: Fraction, high: Fraction) -> list[float]:
    """The least and the greatest double in the interval."""
    least, greatest = float(low), float(high)
    return [
        least if least >= low else math.nextafter(least, math.inf),
        greatest if greatest <= high else math.nextafter(greatest, -math.inf),
    ]


def comparison(low: Fraction, high: Fraction) -> str:
    least, greatest = doubles_within(low, high)
    return f"{least!r} <= answer <= {greatest!r}"
