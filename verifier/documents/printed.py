"""A number as printed: its value, the unit of its last digit, and how near another must be."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from verifier.exact.digits import fixed, magnitude, rounded
from verifier.exact.real import Real
from verifier.exact.rounding import Grade, grade_rounding
from verifier.exact.signs import sign
from verifier.notation.tree import (
    Node,
    Number,
    Percent,
    Power,
    Product,
    Quotient,
    Signed,
    unwrapped,
)

_TEN = Fraction(10)
_LARGEST_EXPONENT = 10_000


@dataclass(frozen=True)
class PrintedNumber:
    """The value is `digits` × 10^`exponent`, and `digits` has `places` decimal places."""

    digits: Fraction
    places: int
    exponent: int = 0
    style: Literal["plain", "percent", "scientific"] = "plain"
    dotted: bool = False

    @property
    def value(self) -> Fraction:
        return self.digits * _TEN**self.exponent if self.exponent else self.digits

    @property
    def unit(self) -> Fraction:
        return _TEN ** (self.exponent - self.places)

    @property
    def is_integer(self) -> bool:
        return self.style == "plain" and self.places <= 0

    def with_placeholders(self) -> "PrintedNumber":
        """As read after ≈, where an integer's trailing zeros only hold places."""
        if self.places != 0 or self.digits == 0:
            return self
        places, digits = 0, self.digits.numerator
        while digits % 10 == 0:
            places, digits = places - 1, digits // 10
        return replace(self, places=places)

    def grade(self, true: Real) -> Grade:
        """Whether this is a rounding of the true value, or off by less than one unit."""
        is_whole = self.is_integer or self.places < 0
        return grade_rounding(true, self.value, self.unit, is_whole=is_whole, dotted=self.dotted)

    def show(self, true: Real) -> str:
        """The true value in this style, with more places only if these would lose it."""
        if sign(true) == 0:
            return "0"
        exponent = magnitude(true) if self.style == "scientific" else self.exponent
        digits, places = true / _TEN**exponent, max(self.places, 0)
        if self.style == "scientific" and self.digits:
            places = max(0, self.places + magnitude(self.digits))
        elif magnitude(digits) < 1 - places and digits != rounded(digits, places):
            places = 1 - magnitude(digits)  # two significant digits at least
        elif self.places < 0 and magnitude(digits) > -self.places:
            digits = rounded(digits, self.places)
        if abs(magnitude(digits)) > 30:
            return PrintedNumber(Fraction(1), 2, style="scientific").show(true)
        ending = {"plain": "", "percent": "%", "scientific": f" × 10^{exponent}"}[self.style]
        return fixed(digits, places) + ending


def printed(node: Node) -> PrintedNumber | None:
    """The node as one printed number, if that is all it is."""
    match unwrapped(node):
        case Number(value, int(places), dotted):
            if places < 0 and value:  # written as 2e6
                return PrintedNumber(value * _TEN**places, 0, -places, "scientific", dotted)
            return PrintedNumber(value, places, dotted=dotted)
        case Signed(side, operand) if number := printed(operand):
            return replace(number, digits=-number.digits) if side == "-" else number
        case Percent(operand) if (number := printed(operand)) and number.style == "plain":
            return replace(number, exponent=-2, style="percent")
        case Product((first, Power() as last)) if (exponent := _power_of_ten(last)) is not None:
            if (number := printed(first)) and number.style == "plain":
                return replace(number, exponent=exponent, style="scientific")
        case Power() as power if (exponent := _power_of_ten(power)) is not None:
            return PrintedNumber(Fraction(1), 0, exponent, "scientific")
    return None


def is_fraction(node: Node) -> bool:
    """Whether the node is one integer over another."""
    match unwrapped(node):
        case Signed(_, operand):
            return is_fraction(operand)
        case Quotient(top, bottom):
            return all((part := printed(one)) and part.is_integer for one in (top, bottom))
    return False


def _power_of_ten(power: Power) -> int | None:
    exponent = printed(power.exponent)
    if power.base != Number(_TEN) or exponent is None or not exponent.is_integer:
        return None
    return int(exponent.value) if abs(exponent.value) <= _LARGEST_EXPONENT else None
