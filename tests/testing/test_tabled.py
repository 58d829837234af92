"""The short way through the table of families gives what `solve` gives."""

from fractions import Fraction
from itertools import islice

import pytest

from verifier.exact.errors import VerifierError
from verifier.testing.contracts.catalog import find_contract
from verifier.testing.options import Options
from verifier.testing.problems import Problems

LAWS = [
    "Binomial(n, p)",
    "Poisson(m)",
    "NegativeBinomial(r, p)",
    "Hypergeometric(N, M, n)",
    "Normal(m, sd=s)",
    "Gamma(a, scale=s)",
    "Beta(a, b)",
    "StudentT(d)",
]


@pytest.mark.parametrize("query", ["P(X >= x)", "P(x > X)", "pdf(X, x)", "quantile(X, q)"])
@pytest.mark.parametrize("law", LAWS)
def test_both_ways_agree(law, query):
    options = Options(let=[f"X ~ {law}", "0 < q < 1"], max_size=12)
    contract, _ = find_contract(query, options)
    assert contract.table.applies
    compared = 0
    for case, expectation in islice(Problems(contract, options).stream([False]), 12):
        values = {
            one.letter: Fraction(v) for one, v in zip(contract.ranges, case.scalars, strict=True)
        }
        if any(value and not 1e-6 < abs(value) < 1e3 for value in values.values()):
            continue
        try:
            low, _ = contract.oracle((), (), values)
        except VerifierError:
            continue
        compared += 1
        assert abs(expectation.exact[0] - low) <= abs(low) / 10**22 + Fraction(1, 10**320)
    assert compared
