"""Reading rational numbers as people give them."""

import numbers
import re
import reprlib
from decimal import Decimal
from fractions import Fraction
from typing import Any

from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.limits import MAX_DIGITS

_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,15})?"
_NUMBER = re.compile(rf"\s*([-+−]?)\s*({_DECIMAL})\s*(?:/\s*({_DECIMAL})\s*)?(%)?\s*")

_REPR = reprlib.Repr()
_REPR.maxstring = _REPR.maxother = _REPR.maxlong = 80


def shown(value: object) -> str:
    """A value as an error message quotes it: short, however large the value is."""
    try:
        return _REPR.repr(value)
    except ValueError:  # Python refuses to print very long integers
        return "a very long number"


def is_numeral(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def read_fraction(value: Any) -> Fraction:
    """The exact value of a number or numeral. A float means the decimal that it prints as.

    >>> read_fraction(0.1), read_fraction("1/3"), read_fraction("25%")
    (Fraction(1, 10), Fraction(1, 3), Fraction(1, 4))
    """
    return Fraction(*read_ratio(value))


def read_ratio(value: Any) -> tuple[int, int]:
    """A numerator and a positive denominator, not always in lowest terms."""
    if isinstance(value, str):
        return _read_numeral(value)
    if isinstance(value, float):
        return _read_decimal(Decimal(float.__repr__(value)), value)
    if isinstance(value, numbers.Rational):
        return int(value.numerator), int(value.denominator)
    if isinstance(value, Decimal | numbers.Real):
        return _read_decimal(Decimal(str(value)), value)
    if getattr(value, "ndim", None) == 0 and value.dtype.kind in "biuf":  # NumPy's other scalars
        return (int(value), 1) if value.dtype.kind == "b" else read_ratio(value[()])
    raise _not_a_number(value)


def _read_numeral(text: str) -> tuple[int, int]:
    match = _NUMBER.fullmatch(text)
    if match is None:
        raise _not_a_number(text)
    sign, top, bottom, percent = match.groups()
    numerator, denominator = _read_decimal(Decimal(top), text)
    if bottom:
        divisor, scale = _read_decimal(Decimal(bottom), text)
        if divisor == 0:
            raise VerifierError(f"{shown(text)} divides by zero; give a finite number")
        numerator, denominator = numerator * scale, denominator * divisor
    return (-numerator if sign in ("-", "−") else numerator), denominator * (100 if percent else 1)


def _read_decimal(number: Decimal, given: object) -> tuple[int, int]:
    if not number.is_finite():
        raise VerifierError(f"{given} is not a finite number; remove it or replace it")
    if abs(number.adjusted()) > MAX_DIGITS or (isinstance(given, str) and len(given) > MAX_DIGITS):
        raise LimitExceeded(f"{shown(given)} is past the limit of {MAX_DIGITS:,} digits")
    return number.as_integer_ratio()


def _not_a_number(value: object) -> VerifierError:
    return VerifierError(
        f'{shown(value)} is not a number; give one such as 3, "0.25" or "1/3", '
        "or a sympy value such as sqrt(2)"
    )
