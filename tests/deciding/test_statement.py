from pathlib import Path

import pytest

from verifier import Undecided, VerifierError, statement, typed_claim
from verifier.logic import E, Sum, constant, index, random_variable, settle, size, theorem


def status(claim, *assumed):
    return settle(theorem(statement(claim), assuming=list(map(statement, assumed)))).status


@pytest.mark.parametrize(
    ("claim", "assumed", "expected"),
    [
        ("Var(a Y + b) = a^2 Var(Y)", [], "proved"),
        ("Var(a Y + b) = a Var(Y)", [], "refuted"),
        ("E[E[Y | X]] = E[Y]", [], "proved"),
        ("E[Y^2] >= 4", ["E[Y] = 2"], "proved"),
        (r"\sum_{i=1}^n (a_i + c) = n c + \sum_{j=1}^n a_j", [], "proved"),
        (r"\sum_{i=1}^n a_i^2 = (\sum_{i=1}^n a_i)^2", [], "refuted"),
    ],
)
def test_the_kernel_settles_typed_statements(claim, assumed, expected):
    assert status(claim, *assumed) == expected


LINES = Path(__file__).with_name("claims.txt").read_text(encoding="utf-8").splitlines()[1:]


@pytest.mark.parametrize("line", LINES)
def test_a_claim_of_a_first_course_is_settled_from_its_statement(line):
    expected, claim, *assumed = line.split(" ; ")
    if expected == "refused":
        with pytest.raises(Undecided):
            typed_claim(claim, assumed)
    else:
        assert settle(typed_claim(claim, assumed)).status == expected


def test_a_refutation_says_that_a_customary_letter_is_free():
    claim = r"Var(X) = E[(X - \mu)^2]"
    assert "μ is any number here" in settle(typed_claim(claim)).remark
    assert settle(typed_claim(claim, r"\mu = 1")).remark == ""


def test_a_refutation_says_that_a_capital_is_random():
    assert "C is random here" in settle(typed_claim("E[C X] = C E[X]")).remark


def test_a_statement_is_the_term_that_python_would_build():
    i = index("i", "n")
    built = Sum(i, constant("w", i) * E(random_variable("Y", i))) / size("n")
    assert statement(r"(\sum_{i=1}^n w_i E[Y_i])/n") == built


@pytest.mark.parametrize(
    "text",
    [
        "median(Y) = 1",
        "E[Y | Z] = 0",
        "0 < a < 1",
        r"\sum_{i=1}^n a_i >= a_n",
        "E[L(Y - X)] > 0",
    ],
)
def test_what_the_kernel_cannot_say_is_refused(text):
    with pytest.raises(VerifierError):
        statement(text)
