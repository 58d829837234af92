import re
from fractions import Fraction

import pytest

from verifier import Undecided, VerifierError
from verifier.testing import assert_holds


@pytest.mark.parametrize(
    ("claim", "assumed"),
    [
        ("E[X Y]^2 <= E[X^2] E[Y^2]", []),
        ("Var(X + Y) = Var(X) + Var(Y)", ["independent(X, Y)"]),
        ("Var(average(S)) = Var(Y)/n", "S = iid(Y, n)"),
        ("E[Y^2] >= 4", ["E[Y] = 2"]),
    ],
)
def test_a_true_claim_passes(claim, assumed):
    assert assert_holds(claim, assumed, max_examples=40) is None


def test_a_false_claim_fails_with_a_smallest_law_that_breaks_it():
    with pytest.raises(AssertionError) as failure:
        assert_holds("E[X Y] = E[X] E[Y]")
    rows = re.findall(r"^ +\d +(\S+) +(\S+) +(\S+)$", str(failure.value).replace("−", "-"), re.M)
    law = [tuple(map(Fraction, row)) for row in rows]
    means = [sum(row[0] * row[at] for row in law) for at in (1, 2)]
    assert len(law) == 2
    assert sum(p * x * y for p, x, y in law) != means[0] * means[1]


def test_hypothesis_finds_what_the_smallest_laws_do_not_show():
    with pytest.raises(AssertionError, match="is false"):
        assert_holds("E[Y] <= 5")


@pytest.mark.parametrize(
    ("claim", "assumed"), [("E[Y] > 5", ["Var(Y) < 0"]), ("1/(a - a) = 2", [])]
)
def test_a_claim_that_was_never_tested_does_not_pass(claim, assumed):
    with pytest.raises(Undecided, match="no law was drawn"):
        assert_holds(claim, assumed, max_examples=20)


@pytest.mark.parametrize(
    "options", [{"claim": "median(Y) = 1"}, {"claim": "a = a", "max_examples": 0}]
)
def test_bad_input_is_refused(options):
    with pytest.raises(VerifierError):
        assert_holds(**options)
