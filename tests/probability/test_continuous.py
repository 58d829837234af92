from fractions import Fraction as F
from statistics import NormalDist

import pytest
from sympy.abc import a

from verifier import Normal, Undecided, Uniform, decimal


def test_uniform_cdf_and_quantile():
    law = Uniform(-1, 3)
    assert [law.cdf(point) for point in (-2, -1, 0, 3, 4)] == [0, 0, F(1, 4), 1, 1]
    assert law.quantile("1/4") == 0


def test_normal_cdf_and_quantile_agree_with_the_standard_library():
    law, floats = Normal(1, 4), NormalDist(1, 2)
    assert float(decimal(law.cdf("2.5"), 15)) == pytest.approx(floats.cdf(2.5), rel=1e-13)
    assert float(decimal(law.quantile(0.1), 15)) == pytest.approx(floats.inv_cdf(0.1), rel=1e-13)


def test_a_cdf_needs_numbers():
    with pytest.raises(Undecided, match="give a value to a"):
        Uniform(0, a).cdf(1)
