from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

from verifier import Distribution, VerifierError


@pytest.mark.parametrize(
    "tenth",
    [
        *(0.1, "0.1", " .1 ", "1/10", "10%", "1e-1", "0.5/5", F(1, 10), Decimal("0.10")),
        *(np.float64(0.1), np.float32(0.1), sympy.Float("0.1"), sympy.Rational(1, 10)),
    ],
    ids=repr,
)
def test_every_spelling_of_a_tenth(tenth):
    assert Distribution.from_sample([tenth]).mean() == sympy.Rational(1, 10)
    assert Distribution.from_sample([tenth, 1, "-1"]).mean() == sympy.Rational(1, 30)


def test_arrays_keep_their_printed_digits_and_do_not_overflow():
    assert Distribution.from_sample(np.array([0.1], dtype=np.float32)).atoms == (F(1, 10),)
    assert Distribution.from_sample(np.array([0, 2**62])).variance() == 2**122
    assert Distribution.from_sample(list(np.array([0, 2**62]))).variance() == 2**122


@pytest.mark.parametrize(
    "bad",
    [
        *(float("nan"), float("inf"), Decimal("NaN"), np.nan, sympy.oo, sympy.nan, sympy.I, 1j),
        *("nan", "1/0", "1,5", "", None, [1], "1e999999999", "__import__('os')", sympy.log(-1)),
    ],
    ids=repr,
)
def test_what_is_not_a_finite_real_number_is_refused(bad):
    with pytest.raises(VerifierError):
        Distribution.from_sample([1, bad])


def test_masked_entries_are_not_read_as_data():
    with pytest.raises(VerifierError, match="masked"):
        Distribution.from_sample(np.ma.array([1, 99], mask=[False, True]))
