"""Certified signs. Balls show that a value is not zero; only an exact argument shows that it is."""

from fractions import Fraction

from verifier.exact.errors import Undecided
from verifier.exact.limits import MAX_ALGEBRAIC_PRECISION, MAX_PRECISION
from verifier.exact.real import Irrational, Real
from verifier.exact.separation import separation_bits

# Past this precision a value that still looks like zero probably is, so proof is tried first.
_QUICK_PRECISION = 1024


def sign(value: Real | int) -> int:
    """-1, 0 or 1. Raises `Undecided` rather than guess.

    >>> from verifier.exact.functions import sqrt
    >>> sign(sqrt(Fraction(18)) - 3 * sqrt(Fraction(2)))
    0
    """
    if not isinstance(value, Irrational):
        return (value.numerator > 0) - (value.numerator < 0)
    try:
        return _sign_of_ball(value, _QUICK_PRECISION)
    except Undecided:
        pass
    bits = separation_bits(value)
    if bits is not None and bits < MAX_ALGEBRAIC_PRECISION // 2:
        return _sign_of_ball(value, MAX_ALGEBRAIC_PRECISION, zero_within_bits=bits)

    from verifier.exact.zeros import simplifies_to_zero  # needs sympy, which is slow to load

    return 0 if simplifies_to_zero(value) else _sign_of_ball(value, MAX_PRECISION)


def compare(left: Real | int, right: Real | int) -> int:
    """The sign of `left - right`."""
    if isinstance(left, Fraction | int) and isinstance(right, Fraction | int):
        return (left > right) - (left < right)
    return sign(left - right)


def _sign_of_ball(value: Irrational, limit: int, zero_within_bits: int | None = None) -> int:
    from flint import arb  # rational arithmetic, the usual case, starts faster without it

    from verifier.exact.balls import enclose_until

    gap = arb(0) if zero_within_bits is None else arb((1, -zero_within_bits))
    ball = enclose_until(value, lambda b: b > 0 or b < 0 or b.is_zero() or abs(b) < gap, limit)
    return (ball > 0) - (ball < 0)
