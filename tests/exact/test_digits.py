import decimal
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifier.exact.digits import fixed, magnitude, rounded, significant
from verifier.exact.functions import exp, log, sqrt


@given(st.integers(2, 10**6), st.integers(1, 40))
def test_digits_agree_with_the_decimal_module(number, digits):
    context = decimal.Context(prec=digits)
    assert F(significant(log(F(number)), digits)) == context.ln(number)
    assert F(significant(exp(F(-number, 1000)), digits)) == context.exp(
        decimal.Decimal(-number) / 1000
    )


@given(st.fractions(), st.integers(-3, 8))
def test_rounding_moves_by_at_most_half_a_unit(value, places):
    assert abs(rounded(value, places) - value) <= F(10) ** -places / 2
    assert F(fixed(value, places)) == rounded(value, places)


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (F(13, 5), 6, "2.6"),
        (F(100), 6, "100"),
        (F(1999999, 10**6), 3, "2.00"),
        (F(9999, 1000), 3, "10.0"),
        (F(-5, 16), 3, "-0.313"),
        (F(10) ** 30, 3, "1e+30"),
        (F(0), 3, "0"),
    ],
)
def test_spelling(value, digits, text):
    assert significant(value, digits) == text


def test_a_tie_and_a_power_of_ten_in_disguise():
    one = sqrt(F(2)) * sqrt(F(1, 2))
    assert fixed(one / 8, 2) == "0.13"
    assert magnitude(1000 * one) == 3
    assert magnitude(1000 * one - F(1, 10**80)) == 2
