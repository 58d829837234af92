"""Whatever a table or a declaration holds stays text in each format of `solve`."""

import csv
import json
import shutil
import subprocess

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from verifier.cli.main import main
from verifier.markup.pages import LATEX

LABELS = [
    "a\n::error::x",
    "a\r  ::warning::x",
    "a\u2028::error::x\x85::error::y",
    "a ##[error]x ###[group]",
    "a\x1b[2J\x07\u202e",
    "a\n\n# <script>x</script> --> --!> <script> $$ \\input{x} % }",
]
FORMATS = ["text", "markdown", "latex", "json"]


def solve(*arguments):
    outcome = CliRunner().invoke(main, ["solve", *arguments], catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome.stdout


@pytest.fixture(params=LABELS)
def label(request):
    return request.param


@pytest.fixture
def table(tmp_path, label):
    with (path := tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[f"g {label}", "y"], [label, 1], [label, 2], ["b", 5]])
    return "--table", str(path), "--y", "y"


def assert_is_only_text(output, form):
    assert all(line.isprintable() for line in output.split("\n"))
    assert not any(line.lstrip().startswith("::") for line in output.splitlines())
    assert "##[" not in output
    if form == "markdown":
        page = MarkdownIt("commonmark", {"html": True}).render(output)
        shown = page.replace("--!>", "-->").split("-->", 1)[-1]  # a browser ends a comment at both
        assert "<script" not in shown and "<h1" not in shown


@pytest.mark.parametrize("form", FORMATS)
def test_a_cell_stays_text(table, form):
    output = solve(*table, "--steps", "--format", form)
    assert_is_only_text(output, form)
    assert "5" in output


@pytest.mark.parametrize("form", FORMATS)
def test_a_typed_label_stays_text(label, form):
    law = f'X ~ {{"{label}": 1/3, "b": 2/3}}'
    output = solve("--let", law, f'P(X = "{label}")', "law(X)", "--steps", "--format", form)
    assert_is_only_text(output, form)
    assert "0.333333" in output


def test_a_line_break_is_spelled_out_but_kept_in_json(tmp_path):
    (path := tmp_path / "t.csv").write_text('g,y\n"a\nb",1\nc,2\n', newline="")
    query = "--table", str(path), "E[Y given X]"
    assert r'{"a\nb": 1, "c": 2}' in solve(*query)
    (answer,) = json.loads(solve(*query, "--format", "json"))["answers"]
    assert answer["exact"] == '{"a\nb": 1, "c": 2}'


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="needs pdflatex")
def test_the_latex_of_any_cell_compiles(tmp_path, table):
    (tmp_path / "t.tex").write_text(LATEX.document([solve(*table, "--steps", "--format", "latex")]))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
