import numpy as np
import pytest

from tests.testing import faulty, sound
from verifier.testing import audit


def check_pasted_test(contract, wrong, right):
    """It must fail on the wrong function, and pass on the right one."""
    namespace = {}
    exec(
        audit(lambda *arguments: wrong(*arguments), contract, count=150).counterexample.test,
        namespace,
    )
    (test,) = (value for key, value in namespace.items() if key.startswith("test_"))
    namespace["function"] = wrong
    with pytest.raises(AssertionError):
        test()
    namespace["function"] = right
    test()


def in_shape(shape, function):
    return lambda *arguments: shape(function(*arguments))


def test_a_single_precision_answer_is_compared_in_double():
    check_pasted_test("mean", in_shape(np.float32, sound.naive_mean), sound.naive_mean)


@pytest.mark.parametrize("shape", [np.array, np.atleast_2d, lambda x: [x], lambda x: (x,)])
@pytest.mark.parametrize("wrong", [faulty.unsorted, faulty.averages_with_a_weightless_row])
def test_a_number_of_any_shape(shape, wrong):
    check_pasted_test("median", in_shape(shape, wrong), in_shape(shape, sound.lower_quantile))


@pytest.mark.parametrize(
    "shape",
    [list, np.atleast_2d, np.vstack, lambda b: (b, None, 3), lambda b: (np.vstack(b), None)],
)
def test_coefficients_of_any_shape(shape):
    wrong, right = in_shape(shape, faulty.truncated_svd), in_shape(shape, sound.scaled_svd)
    check_pasted_test("least-squares", wrong, right)


def test_a_solver_that_overwrites_its_input():
    def overwriting(solve):
        def solver(X, y):
            coefficients = solve(X, y)
            X[0][:] = [7.0] * len(coefficients)
            return coefficients

        return solver

    wrong, right = overwriting(faulty.truncated_svd), overwriting(sound.scaled_svd)
    check_pasted_test("least-squares", wrong, right)
