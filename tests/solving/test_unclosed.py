"""Values with no closed form, against mpmath at 40 digits."""

import pytest
from mpmath import exp, factorial, findroot, inf, log, mp, mpf, ncdf, npdf, nsum, quad, sqrt

from verifier import VerifierError, solve

NORMALS = "X, Y ~ iid(Normal(0, 1))"
COUNTS = "X ~ Poisson(1.5); Y ~ Poisson(2); independent(X, Y)"


def poisson(rate, k):
    return exp(-rate) * mpf(rate) ** k / factorial(k)


@pytest.mark.parametrize(
    ("declarations", "query", "reference"),
    [
        (
            NORMALS,
            "P(X > 1 and X + Y > 1)",
            lambda: quad(lambda x: npdf(x) * ncdf(x - 1), [1, inf]),
        ),
        ("X ~ Normal(-100, 4)", "E[cos(X + 100)]", lambda: exp(-2)),
        (
            "X ~ Exponential(1)",
            "E[log(1 + X)]",
            lambda: quad(lambda x: log(1 + x) / exp(x), [0, inf]),
        ),
        (COUNTS, "P(X = Y)", lambda: nsum(lambda k: poisson(1.5, k) * poisson(2, k), [0, inf])),
        (COUNTS, "E[sqrt(Y)]", lambda: sum(sqrt(k) * poisson(2, k) for k in range(99))),
        (
            "C ~ Bernoulli(1/4); X given C ~ Normal(3C, 1)",
            "median(X)",
            lambda: findroot(lambda x: 3 * ncdf(x) + ncdf(x - 3) - 2, 0.5),
        ),
    ],
)
def test_thirty_digits(declarations, query, reference):
    (answer,) = solve(declarations.split(";"), query)
    with mp.workdps(40):
        assert abs(mpf(answer.decimal(32)) / reference() - 1) < 1e-30
    assert answer.latex and answer.steps


def test_a_mean_that_does_not_exist_gets_no_name():
    with pytest.raises(VerifierError):
        solve("X ~ StudentT(3)", "E[e^X]")
