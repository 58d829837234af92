import json
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

from verifier.cli.main import main

SAMPLE = str(Path(__file__).parents[2] / "docs" / "examples" / "my_claims.py")
HEADER = "from verifier.logic import *\nY, a = random_variable('Y'), constant('a')\n"


def run(*arguments):
    return CliRunner().invoke(main, ["prove", *map(str, arguments)], catch_exceptions=False)


def results(*arguments):
    return json.loads(run(*arguments, "--format", "json").stdout)["results"]


@pytest.fixture
def proof_file(tmp_path):
    def write(text):
        (path := tmp_path / "claims.py").write_text(HEADER + text, encoding="utf-8")
        return path

    return write


def test_everything_bundled():
    outcome = run("--format", "json")
    entries = json.loads(outcome.stdout)["results"]
    assert outcome.exit_code == 0
    assert {(entry["kind"], entry["status"]) for entry in entries} == {
        ("theorem", "proved"), ("pitfall", "refuted"), ("example", "reproduced"),
    }  # fmt: skip
    assert all(bool(e["counterexample"]) == (e["kind"] == "pitfall") for e in entries)
    assert all(
        e["statement"] and bool(e["hypotheses"]) == (e["kind"] != "example") for e in entries
    )


def test_a_counterexample_can_be_checked_from_what_is_printed():
    found = results("mean_minimizes_absolute_risk")[0]["counterexample"]
    rows = [(Fraction(row["P"]), Fraction(row["Y"])) for row in found["outcomes"]]
    centres = sum(p * y for p, y in rows), Fraction(found["constants"]["m"])
    at_mean, at_median = (sum(p * abs(y - centre) for p, y in rows) for centre in centres)
    assert Fraction(found["left"]) == at_mean > at_median == Fraction(found["right"])


def test_a_name_shows_numbered_steps():
    text = run("median_minimizes_absolute_risk").stdout
    assert "(H1) P(Y < m) ≤ 1/2" in text
    assert "(5) q(m) ≤ q(t)" in text


def test_found_steps_say_each_thing_once_and_name_their_squares(proof_file):
    path = proof_file("c = theorem(Var(Y) >= 0)\nd = theorem(2 * a <= a**2 + 1)")
    variance, square = (entry["steps"] for entry in results(path))
    assert [step["fact"] for step in variance] == ["(Y − E[Y])² ≥ 0", "Var(Y) ≥ 0"]
    assert [step["reason"] for step in square] == ["By algebra, since (a − 1)² ≥ 0."]


def test_what_a_proof_prints_stays_out_of_the_report(proof_file):
    assert len(results(proof_file("c = theorem(a >= a)(lambda proof: print('here'))"))) == 1


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("c = theorem(Var(Y) > 0)", "refuted"),
        ("c = theorem(equal(a / a, 1))", "unproved"),
        ("c = theorem(a > 0, equal(a / a, 1))", "refuted"),
        ("c = pitfall(Var(Y) >= 0)", "proved"),
        ("c = example(lambda: [Printed('half', '1/2', '0.4')])", "refuted"),
    ],
)
def test_an_unexpected_outcome_exits_1(proof_file, text, status):
    assert run(proof_file(text)).exit_code == 1
    assert [entry["status"] for entry in results(proof_file(text))] == [status]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("c = theorem(E(Y) == a)", "claims.py:3: False is not a fact"),
        ("c = theorem(E(Y**4) >= 0)", "moments="),
        ("c = (", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("c = theorem(a >= a)(lambda proof: proof.hve())", "claims.py:3: AttributeError"),
        ("import sys\nc = theorem(a > 0)(lambda proof: sys.exit(0))", "SystemExit"),
        ("c = theorem(sum([a] * 300) >= 300 * a)", "too deep"),
        ("", "states nothing"),
    ],
)
def test_a_bad_file_exits_2_and_the_rest_still_run(proof_file, text, message):
    outcome = run(proof_file(text), SAMPLE)
    assert outcome.exit_code == 2
    assert message in outcome.stderr
    assert "3 theorems proved" in outcome.stdout


@pytest.mark.parametrize("renaming", ["'Y', Var(Y)", "'Z', Var(Y)", "'Y', E(Y) + 1"])
def test_a_proof_cannot_change_how_its_statement_reads(proof_file, renaming):
    (entry,) = results(proof_file(f"c = theorem(Var(Y) >= 0)(lambda p: p.let({renaming}))"))
    assert (entry["status"], entry["statement"]) == ("proved", "Var(Y) ≥ 0")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c = theorem(a >= a)\ntheorem(a > 0)", {"c": "proved", "line_4": "refuted"}),
        ("c = theorem(a > 0)\nc = theorem(a >= a)", {"c": "proved", "line_3": "refuted"}),
        ("c = [theorem(a**n >= 0) for n in (2, 3)]", {"line_3": "proved", "line_3_2": "refuted"}),
        ("c = theorem(a >= a)\n@c\ndef argued(proof): pass", {"argued": "proved"}),
    ],
    ids=["no name", "name used twice", "list", "statement and its proof"],
)
def test_each_claim_of_a_file_is_settled_once(proof_file, text, expected):
    assert {entry["name"]: entry["status"] for entry in results(proof_file(text))} == expected


@pytest.mark.parametrize(
    ("value", "printed", "is_rounding"),
    [
        ("1/3", "0", False), ("3/2", "2", False), ("128/9", "14", True), ("1/3", "0.3", True),
        ("1/3", "0.34", False), ("1/8", "0.12", True), ("1/8", "0.13", True),
        ("-2/3", "-0.66", False),
    ],
)  # fmt: skip
def test_a_worked_example_rounds_as_a_document_does(proof_file, value, printed, is_rounding):
    path = proof_file(f"c = example(lambda: [Printed('x', {value!r}, {printed!r}, True)])")
    assert results(path)[0]["status"] == ("reproduced" if is_rounding else "refuted")
    (document := path.with_suffix(".md")).write_text(rf"${value} \approx {printed}$")
    report = CliRunner().invoke(main, ["check", str(document), "--format", "json"]).stdout
    (claim,) = json.loads(report)["claims"]
    assert (claim["verdict"] == "rounded") == is_rounding


def test_a_misspelt_name_gets_a_suggestion():
    outcome = run("gram_formla")
    assert (outcome.exit_code, "did you mean gram_formula" in outcome.stderr) == (2, True)


def test_output_is_not_overwritten_unasked(tmp_path):
    (path := tmp_path / "proof.md").write_text("mine")
    assert run("union_bound", "--output", path).exit_code == 2
    assert path.read_text() == "mine"


def test_a_title_stays_text(proof_file):
    path = proof_file(r"c = theorem(a >= a, title='\\input{x} <b> \x1b[2J')")
    assert r"\input" not in run(path, "--format", "latex").stdout
    assert "<b>" not in run(path, "--format", "markdown").stdout
    assert "\x1b" not in run(path, "--steps").stdout


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    assert run("--format", "latex", "--output", tmp_path / "all.tex").exit_code == 0
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_a_typed_claim_is_printed_as_it_was_understood():
    text = run("--claim", r"P(A \cup B) \le E[Y^4 \mid Z]", "--assume", "Y >= 1").stdout
    for line in ("A, B: any event", "finite moment of order 4", "(H1) Y ≥ 1"):
        assert line in text
    assert "P(A or B) ≤ E[Y^4 | Z]" in text


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--claim", "Var(Y) >= 0"], 0, "proved"),
        (["--claim", "Var(Y) > 0"], 1, "refuted"),
        (["--claim", "E[Y] > 5", "--assume", "Var(Y) < 0"], 1, "vacuous"),
        (["--claim", "median(Y) = 1"], 2, "no term for median(Y)"),
        (["--claim", "E[x^2] = E[x]^2"], 2, "a random variable is a capital"),
        (["--claim", "E[Y | X] = E[Y | Z]"], 2, "conditions on one thing"),
        (["--claim", "P(A) = E[A]"], 2, "as an event and as a number"),
        (["--claim", "E[Y] = p", "--assume", "Y ~ Poisson(p)"], 2, "verifier solve"),
        (["--assume", "t > 0"], 2, "needs a --claim"),
    ],
)
def test_the_exit_status_of_a_typed_claim(arguments, code, words):
    result = run(*arguments)
    assert result.exit_code == code
    assert words in result.output
