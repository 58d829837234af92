"""What a right answer looks like, and how far a function's answer is from it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from verifier.exact.digits import significant
from verifier.testing.returned import Returned, is_blank, read_answer

Ends = tuple[Fraction, Fraction]
# An answer that is this near, relatively, has lost precision and is not plainly wrong.
FOUR_DIGITS = Fraction(1, 10_000)
LOST_PRECISION = "lost precision"
_ZERO = Fraction(0)
_FIRST_MOVES, _FAR = 3, 10**6
_SMALL_TAIL, _TAIL_ERROR = Fraction(1, 100), Fraction(1, 10**12)


class Severity(IntEnum):
    """Shrinking never lowers it, so a glaring failure does not dwindle into a marginal one."""

    MARGINAL = 0
    CLEAR = 1
    # A number where none exists.
    UNFOUNDED = 2
    GLARING = 3


class Breach(NamedTuple):
    property: str
    severity: Severity = Severity.GLARING
    # Whether the symptom says it all, so that no cause is looked for.
    is_final: bool = False
    # The window or the group that is wrong.
    part: int | None = None


class Expectation(ABC):
    # Several answers are right and no rounding can sway the choice, so it must be consistent.
    free_choice = False
    has_value = True
    # The function may raise one of these in place of an answer.
    refusals: tuple[type[BaseException], ...] = ()
    tolerance: Fraction
    reason: str

    def verdict(self, returned: Any) -> Breach | None:
        answer = self.read(returned)
        return Breach("invalid answer") if answer is None else self.breach(answer)

    def seems_wrong(self, returned: Any) -> bool:
        """Good enough to name a fault by, though not to find one."""
        return self.verdict(returned) is not None

    def excuses(self, error: BaseException) -> bool:
        return isinstance(error, self.refusals)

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

    def test_lines(self, call: str, returned: Any, breach: Breach) -> list[str]:
        return [f"answer = {self.reading(call, returned)}", *self.assertion()]

    def at(self, breach: Breach) -> "Expectation":
        """The part that is breached."""
        return self

    def breach(self, answer: Returned) -> Breach | None:
        return None

    def assertion(self) -> list[str]:
        """Lines of Python that check a variable named `answer`."""
        return []

    @abstractmethod
    def allow(self, rtol: Fraction) -> None:
        """Accept this relative error too."""

    @abstractmethod
    def describe(self) -> str:
        """The exact answer, for a reader."""

    @abstractmethod
    def frozen(self) -> dict[str, Any]:
        """The exact answer, for a file of frozen cases."""

    def miss(
        self, distance: Fraction, scale: Fraction, *, glaring: str = "wrong value"
    ) -> Breach | None:
        """The breach, if any, of an answer `distance` away from a right one of size `scale`."""
        if distance <= self.tolerance:
            return None
        if distance > scale * FOUR_DIGITS:
            return Breach(glaring)
        clear = distance > 100 * self.tolerance
        return Breach(LOST_PRECISION, Severity.CLEAR if clear else Severity.MARGINAL)


class Unjudged(Expectation):
    """One window or group that is no valid input, among others that are."""

    has_value = False
    refusals = (Exception,)
    tolerance = _ZERO
    reason = "any answer is accepted"

    def verdict(self, returned: Any) -> Breach | None:
        return None

    def allow(self, rtol: Fraction) -> None:
        pass

    def describe(self) -> str:
        return "anything"

    def frozen(self) -> dict[str, Any]:
        return {"any": True}


@dataclass
class NoValue(Unjudged):
    """The statistic does not exist, so the function must raise or give nan."""

    why: str
    property: str = "undefined"
    # Whether the formula's own way of saying so, a division by zero, can give an infinity.
    may_be_infinite: bool = False
    reason = "it must raise an exception or return nan"

    def verdict(self, returned: Any) -> Breach | None:
        answer = read_answer(returned)
        if is_blank(returned) or (answer is None and self.may_be_infinite):
            return None
        # Libraries often document a 0 or a 1 here, so a project can accept just that.
        is_placeholder = self.property == "undefined" and answer in ((0,), (1,))
        name = "undefined (placeholder)" if is_placeholder else self.property
        return Breach(name, Severity.UNFOUNDED, is_final=True)

    def test_lines(self, call: str, returned: Any, breach: Breach) -> list[str]:
        if len(read_answer(returned) or ()) > 1:
            call, returned = f"{call}[0]", returned[0]
        check = "not math.isfinite(answer)" if self.may_be_infinite else "math.isnan(answer)"
        return [
            "try:",
            f"    answer = {self.reading(call, returned)}",
            "except Exception:",
            "    return  # a refusal is right",
            f"assert {check}",
        ]

    def describe(self) -> str:
        return f"no value: {self.why}"

    def frozen(self) -> dict[str, Any]:
        return {"undefined": self.why}


@dataclass(kw_only=True)
class Within(Expectation):
    """One number or any of an interval, give or take what it becomes at inputs nearby.

    `nearby` is read only as far as an answer needs, so a right answer seldom costs a second
    evaluation. It gives None where rounding alone can take the value away.
    """

    exact: Ends
    floor: Fraction
    reason: str
    nearby: Iterator[Ends | None] = field(default_factory=lambda: iter(()))
    # The size of the terms that the answer is a sum of, against which digits are counted.
    terms: Callable[[], Fraction] = Fraction
    # A quantile jumps, and a jump to one side excuses no error on the other.
    jumps: bool = False
    is_nonnegative: bool = False
    is_tail: bool = False
    free_choice: bool = False
    refusals: tuple[type[BaseException], ...] = ()
    _below: Fraction = _ZERO
    _above: Fraction = _ZERO
    _is_unstable: bool = False

    def _widen(self) -> bool:
        moved = next(self.nearby, ())
        if moved is None:
            self._is_unstable, self.nearby = True, iter(())
        elif moved:
            below, above = self.exact[0] - moved[0], moved[1] - self.exact[1]
            if not self.jumps:
                below = above = max(below, above)
            self._below, self._above = max(self._below, below), max(self._above, above)
        return bool(moved)

    @property
    def is_stable(self) -> bool:
        while self._widen():
            pass
        return not self._is_unstable

    @property
    def tolerance(self) -> Fraction:  # type: ignore[override]
        return self.floor + (max(self._below, self._above) if self.is_stable else 0)

    @property
    def bounds(self) -> Ends:
        margins = (self._below, self._above) if self.is_stable else (_ZERO, _ZERO)
        low = self.exact[0] - self.floor - margins[0]
        high = self.exact[1] + self.floor + margins[1]
        return max(low, _ZERO) if self.is_nonnegative else low, high

    def allow(self, rtol: Fraction) -> None:
        def stated() -> Iterator[Ends]:
            yield self.exact[0] - rtol * self._scale, self.exact[1] + rtol * self._scale

        self.floor = max(self.floor, rtol * max(map(abs, self.exact)))
        self.nearby = chain(stated(), self.nearby)

    @cached_property
    def _scale(self) -> Fraction:
        return max(self.terms(), *map(abs, self.exact))

    def verdict(self, returned: Any) -> Breach | None:
        if (answer := self.read(returned)) is None:
            return Breach("invalid answer") if self.is_stable else None
        return self.breach(answer)

    def seems_wrong(self, returned: Any) -> bool:
        if (answer := self.read(returned)) is None:
            return True
        distance = max(self.exact[0] - answer[0], answer[0] - self.exact[1])
        for _ in range(_FIRST_MOVES if distance > _FAR * self.floor else 0):
            self._widen()
        is_far = distance > _FAR * (self.floor + max(self._below, self._above))
        return (is_far and not self._is_unstable) or super().seems_wrong(returned)

    def excuses(self, error: BaseException) -> bool:
        return super().excuses(error) or (isinstance(error, Exception) and not self.is_stable)

    def breach(self, answer: Returned) -> Breach | None:
        (number,), (low, high) = answer, self.exact
        short, over = low - number - self.floor, number - high - self.floor
        while short > self._below or over > self._above:
            if not self._widen():
                return None if self._is_unstable else self._miss(max(short, over) + self.floor)
        if self.is_nonnegative and number < 0:
            return Breach("negative", Severity.CLEAR, is_final=True)
        return None

    def _miss(self, distance: Fraction) -> Breach:
        size = max(map(abs, self.exact))
        breach = self.miss(distance, self._scale) or Breach("wrong value")
        # It would pass for right if it were judged against 1, as 1 - cdf does.
        if self.is_tail and size < _SMALL_TAIL and distance < _TAIL_ERROR:
            return breach._replace(property="tail", is_final=True)
        return breach

    def describe(self) -> str:
        low, high = map(readable, self.exact)
        return low if low == high else f"anything in [{low}, {high}]"

    def assertion(self) -> list[str]:
        return ["assert " + comparison(*self.bounds)]

    def frozen(self) -> dict[str, Any]:
        if not self.is_stable:
            return {"any": True}
        low, high = map(frozen_number, self.exact)
        exact = {"value": low} if low == high else {"low": low, "high": high}
        return exact | {"accept": [doubles_within(*self.bounds)]}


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
