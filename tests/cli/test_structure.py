"""Samples and given facts in worked answers, documents and exercise files."""

import json

import pytest

from tests.cli.test_solve import SUFFIXES, lets, run

DICE = "X ~ DiscreteUniform(1, 6)\nS = iid(X, 4)"
URN = "S = draw({red: 5, blue: 3}, 3)"
FIVE = "".join(f"X_{i} ~ DU(1, 6)\n" for i in range(1, 6)) + "independent(X_1, X_2, X_3, X_4, X_5)"
WORKED = {
    DICE: [
        *("P(sum(S) > 20)", "P(max(S) = 5)", "E[min(S)]", "Var(average(S))", "median(S_{(2)})"),
        *("P(distinct(S) < 4)", "E[S_1 given sum(S) = 20]", "P(S_1 < S_2)", "law(count(S, 6))"),
    ],
    URN: ["P(count(S, red) >= 2)", "P(S_2 = red given S_1 = blue)", "SD(count(S, red))"],
    "E[X] = m\nVar(X) = v\nS = iid(X, n)": ["E[average(S)^2]", "Cov(S_1, sum(S))"],
    "P(D) = 0.01\nP(T | D) = 0.9\nP(T | not D) = 0.1": ["P(D | T)", "P(D or T)"],
    "P(A) = 0.3\nP(A or B) = 0.7\nindependent(A, B)": ["P(B)"],
    "P(A) = 0.9\nP(B) = 0.75": ["low(P(A and B))", "high(P(B | A))"],
    "SD(X) = 2\nVar(Y) = 9\nCorr(X, Y) = 0.5\nE[X] = 1": ["Var(2X - Y)", "E[(X + 1)^2]"],
    FIVE: [r"P(\sum_{i=1}^5 X_i = 28)", r"Var(\sum_{i=1}^5 X_i)"],
}


@pytest.mark.parametrize("style", SUFFIXES)
def test_the_working_names_its_route_and_passes_the_check(tmp_path, style):
    for number, (declarations, queries) in enumerate(WORKED.items()):
        text = run("solve", *lets(declarations), "--steps", "--format", style, *queries).stdout
        assert "Computed exactly" not in text
        (tmp_path / f"{number}{SUFFIXES[style]}").write_text(text, encoding="utf-8")
    report = json.loads(run("check", *tmp_path.iterdir(), "--format", "json").stdout)
    assert report["errors"] == []
    flagged = ("wrong", "loose", "suspect")
    assert [claim for claim in report["claims"] if claim["verdict"] in flagged] == []
    assert report["summary"]["exact"] > 60


def test_a_document_is_checked_against_them(tmp_path):
    path = tmp_path / "notes.tex"
    path.write_text(
        "% verifier: let P(A) = 0.3\n% verifier: let P(B) = 0.5\n"
        "$P(A \\cup B) = 0.65$\n\n% verifier: let independent(A, B)\n"
        "$P(A \\cup B) = 0.65$\n\n$P(A \\cap B^c) = 0.25$\n\n"
        "% verifier: let S = iid(DiscreteUniform(1, 6), 2)\n"
        "% verifier: claim P(sum(S) = 7) = 1/6\n$P(S_1 + S_2 = 8) = 1/6$\n"
    )
    claims = json.loads(run("check", path, "--format", "json").stdout)["claims"]
    verdicts = [claim["verdict"] for claim in claims]
    assert verdicts[0] in ("unchecked", "given")
    assert verdicts[1:] == ["exact", "wrong", "exact", "wrong"]


def test_an_exercise_is_set_with_them(tmp_path):
    path = tmp_path / "urn.md"
    path.write_text(
        "# Urn\n\n<!-- exercise:\ndraw a, b from 3..6\nlet S = draw({red: @a, blue: @b}, 2)\n"
        "let P(A) = 1/@a\nlet P(B given A) = 1/@b\n-->\nThe counts are $@a$ and $@b$.\n\n"
        "<!-- exercise: ask P(count(S, red) = 2) choose(@a + @b, 2) - choose(@a, 2) -->\nOne?\n\n"
        "<!-- exercise: ask P(A and B) * @a * @b -->\nTwo?\n"
    )
    result = run("exercises", path, "--count", "2", "--format", "json")
    for exercise in json.loads(result.stdout)["exercises"]:
        assert [part["exact"] for part in exercise["parts"]] == ["0", "1"]


def test_nothing_is_called_wrong_by_a_fact_that_another_was_to_replace(tmp_path):
    path = tmp_path / "notes.tex"
    start = "% verifier: let P(A) = 0.3\n"
    again = "% verifier: let P(A) = 0.6\n% verifier: let P(C) = 0.5\n$P(A^c) = 0.4$\n"
    for between, verdict in (("", "given"), (again + "% verifier: let forget(A)\n", "exact")):
        path.write_text(start + between + again)
        claims = json.loads(run("check", path, "--format", "json").stdout)["claims"]
        assert claims[-1]["verdict"] == verdict
