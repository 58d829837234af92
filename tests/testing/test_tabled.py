"""The short way through the table of families gives what `solve` gives."""

from contextlib import suppress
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


QUERIES = ["P(X >= x)", "P(x > X)", "P(x <= X <= 2x + 1)", "pdf(X, x)", "quantile(X, q)"]


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("law", LAWS)
def test_both_ways_agree(law, query):
    options = Options(let=[f"X ~ {law}", "0 < q < 1"], max_size=12)
    contract, _ = find_contract(query, options)
    assert contract.table.applies
    compared = 0
    for case in islice(Problems(contract, options).cases([False]), 60):
        if not all(abs(value) < 30 for value in case.scalars):
            continue
        pairs = zip(contract.ranges, case.scalars, strict=True)
        values = {one.letter: Fraction(round(4 * value), 4) for one, value in pairs}
        with suppress(VerifierError):
            ours, theirs = contract.table(values)[0], contract.oracle((), (), values)[0]
            assert abs(ours - theirs) <= abs(theirs) / 10**22 + Fraction(1, 10**320)
            compared += 1
        if compared == 5:
            break
    assert compared
