import pytest

from tests.documents.verdicts import outcomes, verdicts
from verifier.documents.checker import check_text

MODEL = "% verifier: let Y ~ {0: 0.2, 4: 0.5, 10: 0.3}\n% verifier: let q(t) = E[|Y - t|]\n"
CHAIN = "$q(4) = 0.2|0-4| + 0.3|10-4| = 2.6$"


def test_declared_names_make_symbolic_sides_checkable():
    assert verdicts(MODEL + CHAIN) == ["exact", "exact"]
    assert verdicts(MODEL.replace("0.2, 4: 0.5", "0.3, 4: 0.4") + CHAIN) == ["wrong", "exact"]


@pytest.mark.parametrize("formula", ["Y = 4", "q(t) = 1", "E[Z] = 1", "q(u) - q(v) > 0"])
def test_what_the_model_cannot_evaluate_is_unchecked(formula):
    [claim] = check_text(f"{MODEL}${formula}$", "page.tex").claims
    assert claim.verdict in ("unchecked", "given")


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("median(Y) = 4", "exact"),
        ("median(Y) = 5", "wrong"),
        ("4 in median(Y) and E[Y] > 4", "exact"),
        ("E[Y]/3 = 1.67", "rounded"),
        ("E[Y]/3 = 1.76", "wrong"),
        ("E[Y] + 0.1 = 5", "wrong"),
    ],
)
def test_claim(claim, verdict):
    assert verdicts(f"{MODEL}% verifier: claim {claim}") == [verdict]


def test_log_is_natural_throughout_a_document_with_a_model():
    assert verdicts("$\\log 8 = 3$\n" + MODEL) == ["wrong"]


def test_a_refused_declaration_is_an_error_at_its_line_and_calls_nothing_wrong():
    report = check_text(MODEL + "% verifier: let Y ~ {1: 0.5}\n$E[Y] = 1$ $1+1=2$", "a.tex")
    assert [error.line for error in report.errors] == [3]
    assert [claim.verdict for claim in report.claims] == ["given", "exact"]


def test_a_misspelt_directive_is_an_error():
    [error] = check_text("\n<!-- verifier: ignroe -->", "a.md").errors
    assert error.line == 2 and "ignroe" in error.message


@pytest.mark.parametrize("prose", ["For", "for all", "Suppose that"])
def test_a_condition_in_the_prose_is_not_a_claim_about_a_declared_constant(prose):
    assert outcomes(f"% verifier: let n = 200\n{prose} $n = 1$ it holds.") == ["condition"]


def test_a_determinant_of_letters_hides_no_later_claim():
    determinant = r"$\det\begin{pmatrix} a & 2 \\ 3 & 4\end{pmatrix} = 4a-6$"
    first, last = check_text(f"{MODEL}{determinant} $1+1=3$", "page.tex").claims
    assert first.verdict in ("exact", "tested") and last.verdict == "wrong"


@pytest.mark.parametrize("claim", ["c = 0", "d = 1", "4!=25"])
def test_a_claim_on_a_refused_name_or_with_two_readings_is_unchecked(claim):
    lines = ["let c = 1/0", "let d = c + 1", "let k = 2", f"claim {claim}", "claim k = 2"]
    report = check_text("".join(f"% verifier: {line}\n" for line in lines), "a.tex")
    assert [claim.verdict for claim in report.claims] == ["unchecked", "exact"]


def test_no_other_variable_stands_in_for_a_response_that_was_refused():
    lines = ["let X ~ {0, 1}", "let Y ~ {2: 1/2}", "claim risk(2, squared) = 0"]
    report = check_text("".join(f"% verifier: {line}\n" for line in lines), "a.tex")
    assert [claim.verdict for claim in report.claims] == ["unchecked"]
