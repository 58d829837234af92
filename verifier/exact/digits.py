"""Decimal digits, each of them certified. A tie rounds away from zero."""

import math
from decimal import Decimal
from fractions import Fraction

from verifier.exact.errors import LimitExceeded, Undefined
from verifier.exact.functions import floor
from verifier.exact.limits import MAX_PRINTED_DIGITS
from verifier.exact.real import Irrational, Real
from verifier.exact.signs import compare, sign

_TEN = Fraction(10)


def rounded(value: Real, places: int) -> Fraction:
    """The nearest multiple of 10^-places. Negative places round to tens, hundreds and so on."""
    return _units(value, places) / _TEN**places


def fixed(value: Real, places: int) -> str:
    """The value with that many decimal places.

    >>> fixed(Fraction(37, 91), 3)
    '0.407'
    """
    return format(_shifted(_units(value, places), places), "f")


def significant(value: Real, digits: int) -> str:
    """The value to that many significant digits. Trailing zeros are dropped only if it is exact.

    >>> significant(Fraction(13, 5), 6), significant(Fraction(1, 3 * 10**9), 3)
    ('2.6', '3.33e-10')
    """
    if not 1 <= digits <= MAX_PRINTED_DIGITS:
        raise LimitExceeded(f"digits={digits}: ask for 1 to {MAX_PRINTED_DIGITS:,} digits")
    if sign(value) == 0:
        return "0"
    leading = magnitude(value)
    units = _units(value, digits - 1 - leading)
    if abs(units) == 10**digits:
        units, leading = units // 10, leading + 1
    places = digits - 1 - leading
    if value == units / _TEN**places:
        while units % 10 == 0:
            units, places = units // 10, places - 1
    return format(_shifted(units, places), "f" if -7 < leading < max(digits, 16) else "e")


def magnitude(value: Real) -> int:
    """The power of ten of the leading digit: floor(log10 |value|)."""
    side = sign(value)
    if side == 0:
        raise Undefined("zero has no leading digit")
    size = estimate = value * side
    if isinstance(estimate, Irrational):
        from verifier.exact.balls import enclose_until, midpoint

        estimate = midpoint(enclose_until(size, lambda ball: ball.rel_accuracy_bits() > 10))
    nearest = round(math.log10(estimate.numerator) - math.log10(estimate.denominator))
    return nearest - (compare(size, _TEN**nearest) < 0)


def _units(value: Real, places: int) -> int:
    side = sign(value)
    if isinstance(value, Fraction) and places >= 0:  # the usual case, many times faster in integers
        top, bottom = value.as_integer_ratio()
        return side * ((2 * abs(top) * 10**places + bottom) // (2 * bottom))
    return side * floor(value * (side * _TEN**places) + Fraction(1, 2)).numerator


def _shifted(units: int, places: int) -> Decimal:
    """units / 10^places, built from its digits because Decimal's arithmetic rounds."""
    is_negative, digits, _ = Decimal(units).as_tuple()
    return Decimal((is_negative, digits, -places))
