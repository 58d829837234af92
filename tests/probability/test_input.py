"""The containers and sizes that input comes in."""

from fractions import Fraction as F

import numpy as np
import pytest
from sympy import Matrix, Poly, factorial, sqrt
from sympy.abc import a, b, x, y

from verifier import (
    Distribution,
    Joint,
    LimitExceeded,
    Uniform,
    VerifierError,
    absolute,
    binomial,
    decimal,
    project,
    select,
    selection_law,
    squared,
)

Y = Distribution({0: "0.2", 4: "1/2", 10: 0.3})


def test_a_data_frame_is_its_rows():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({0: [2**60 + 1, 2], 1: np.float32([0.1, 0.2]), 2: ["m", "f"]})
    rows = [(2**60 + 1, "0.1", "m"), (2, "0.2", "f")]
    assert Joint.from_sample(frame, pandas.Series([1, 2])) == Joint.from_sample(rows, [1, 2])


def test_numpy_and_sympy_containers():
    assert Distribution.from_sample([np.True_, np.array(0.1)]).mean() == F(11, 20)
    assert Distribution.from_sample(Matrix([1, 2])).mean() == F(3, 2)
    rows = np.array([[1, 2], [3, 4]])
    assert Joint.from_sample(rows, [5, 6]).given(rows[1]).mean() == 6
    assert project(Y, [1, Poly(x)], target=x).function == x


def test_a_truth_value_may_be_a_covariate():
    assert Joint({(True, 1): 0.5, (False, 2): 0.5}).given(False).mean() == 2


def test_a_median_of_one_point_is_a_number():
    assert decimal(Y.median()) == "4"
    assert Joint({(0, 1): 1}).risk({0: Y.median()}, absolute) == 3


def test_a_comparison_keeps_every_digit_of_a_float():
    sample = np.sort(np.random.default_rng(0).random(20)).tolist()
    law = Distribution.from_sample(sample)
    assert [20 * law.probability(y <= value) for value in sample] == list(range(1, 21))


def test_numbers_too_long_for_python_to_print_are_shown_by_their_digits():
    assert "0: ≈ 1e-5000" in repr(binomial(5000, 0.9))
    assert "≈ 1e+10000" in repr(select([10**5000], [0], squared))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Distribution.from_weights({3, 1, 2}, [1, 2, 3]), "no order"),
        (lambda: select(Y, {5, 4}, absolute), "no order"),
        (lambda: Distribution.from_sample(np.array(["2020-01-01"], "datetime64[ns]")), "times"),
        (lambda: Distribution.from_sample(np.array(3)), "not a list"),
        (lambda: Distribution({0: -(10**5000), 1: 1}), "negative"),
        (lambda: Y.risk(Y.quantile(0.7), absolute), "not one number"),
        (lambda: decimal(1, 2.5), "whole number"),
    ],
)
def test_refusals_name_the_cause(build, cause):
    with pytest.raises(VerifierError, match=cause):
        build()


@pytest.mark.parametrize(
    "compute",
    [
        lambda: Y.expect(y**10**9),
        lambda: Y.expect(lambda value: value**10**9),
        lambda: Distribution({sqrt(2): 1}).expect(y**10**11),
        lambda: Distribution({10**10: 1}).expect(2**y),
        lambda: Distribution({10**10: 1}).expect(factorial(y)),
        lambda: Distribution({(1 + sqrt(2)) ** 10**5: 1}),
        lambda: Uniform(a, b).expect(x**500),
        lambda: project(Y, [x**10**9], target=x),
        lambda: selection_law(Y, [F(k, 300) for k in range(3000)], absolute, n=10),
        lambda: selection_law(Y, [4, 5], absolute, n=10**5000),
    ],
)
def test_work_without_end_is_refused(compute):
    with pytest.raises(LimitExceeded):
        compute()
