"""The one rule for whether a printed number is a rounding of a true value.

Documents, exercises and worked examples all ask here. A tie may be rounded either way.
"""

from fractions import Fraction
from typing import Literal

from verifier.exact.functions import absolute
from verifier.exact.real import Real
from verifier.exact.signs import compare

Grade = Literal["rounded", "loose"] | None
_TENTH = Fraction(1, 10)


def grade_rounding(
    true: Real, printed: Fraction, unit: Fraction, *, is_whole: bool, dotted: bool = False
) -> Grade:
    """Whether `printed` is a rounding of the true value, or "loose": off by under one unit.

    `unit` is the worth of its last digit. If dots follow it, it may be cut off instead of rounded.
    A whole number does not show that it is rounded, so it must also be within a tenth:

    >>> third = Fraction(1, 3)
    >>> grade_rounding(third, Fraction(3, 10), Fraction(1, 10), is_whole=False)
    'rounded'
    >>> grade_rounding(third, Fraction(0), Fraction(1), is_whole=True) is None
    True
    """
    gap = absolute(true - printed)
    far = is_over(gap, true, _TENTH)
    if far and is_whole:
        return None
    if compare(gap, unit / 2) <= 0:
        return "rounded"
    is_cut = dotted and compare(absolute(true), abs(printed)) > 0
    if (far and not is_cut) or compare(gap, unit) >= 0:
        return None
    return "rounded" if is_cut else "loose"


def is_over(gap: Real, true: Real, share: Fraction) -> bool:
    return compare(gap, absolute(true) * share) > 0


def is_far(true: Real, other: Real) -> bool:
    """Whether the gap is over a tenth of the true value."""
    return is_over(absolute(true - other), true, _TENTH)
