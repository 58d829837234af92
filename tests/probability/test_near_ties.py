"""sympy takes log(1 + e) - e/10 to be negative for a small e. No answer may inherit that."""

import pytest
from sympy import Abs, Max, Mod, Rational, log
from sympy.abc import t, y

from verifier import Distribution, absolute, decimal

pytestmark = pytest.mark.parametrize("e", [Rational(1, 10**k) for k in (12, 20, 50)], ids=str)


def test_an_interval_of_minimisers_is_not_lost(e):
    best = Distribution({e / 10: 0.5, log(1 + e): 0.5}).minimizers(absolute)
    assert (best.start, decimal(best.end / e)) == (e / 10, "1.00000")


def test_sympys_functions_get_the_right_sign(e):
    law = Distribution({log(1 + e) - e / 10: 1})
    for size in (
        law.expect(lambda value: Abs(value)),
        law.expect(lambda value: Max(value, 0)),
        law.expect(Mod(y, 1)),
        law.risk(t, absolute).subs(t, 0),
        law.risk_curve(t, absolute).subs(t, 0),
    ):
        assert decimal(size / e) == "0.900000"
    assert decimal(law.expect(log(y))) == decimal(log(9 * e / 10))
