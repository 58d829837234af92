import html
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.exercises.samples import AWKWARD, AWKWARD_MARKDOWN
from verifier.exercises import export, prose

needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and pdftotext",
)


def compiled(folder, document):
    """The text of the pages, and TeX's log."""
    (folder / "paper.tex").write_bytes(document)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=folder, encoding="utf-8")
    return text, run.stdout


@needs_tex
@pytest.mark.parametrize(("form", "has_answers"), [("latex-sheet", False), ("latex-key", True)])
def test_sheet_and_key_compile_and_fit_the_page(tmp_path, every_level, form, has_answers):
    text, log = compiled(tmp_path, export(every_level, form))
    assert f"{len(every_level)}. {every_level[-1].title}" in text
    assert ("Answer:" in text) == ("If you got" in text) == has_answers
    assert r"Overfull \hbox" not in log


@needs_tex
def test_text_stays_text_in_latex(tmp_path, written):
    exercises = written(AWKWARD_MARKDOWN + "δ ≤ 1, $δ ≤ 1$")
    text = "".join(compiled(tmp_path, export(exercises, "latex", title=AWKWARD))[0].split())
    assert all(place + AWKWARD.replace(" ", "") in text for place in "TSQFW")
    assert r"\input{secret}" in text


@needs_tex
def test_every_accepted_command_is_defined_in_latex(tmp_path, written):
    names = (Path(prose.__file__).with_name("commands.txt")).read_text().split()
    probes = "".join(rf"\ifdefined\{name}\else\errmessage{{{name}}}\fi" "\n" for name in names)
    exercises = written(r"<!-- exercise: ask 1 -->$\argmin_t \arg\max a \lt b \coloneqq c$")
    end = rb"\end{document}"
    compiled(tmp_path, export(exercises, "latex").replace(end, probes.encode() + end))


def test_text_stays_text_in_markdown(written):
    sheet = export(written(AWKWARD_MARKDOWN), "markdown", title=AWKWARD).decode()
    rendered = MarkdownIt("commonmark", {"html": True}).render(sheet)
    assert "<script" not in rendered and "<b>" not in rendered
    assert all(f"{place} {AWKWARD}" in html.unescape(rendered) for place in "TSQFW")


def test_json_has_the_promised_keys(every_level):
    records = json.loads(export(every_level, "json"))["exercises"]
    for record, exercise in zip(records, every_level, strict=True):
        assert record.keys() >= {"kind", "statement", "declarations", "solution", "parts"}
        assert [(p["question"], p["query"], p["exact"]) for p in record["parts"]] == [
            (part.question, part.query, part.exact) for part in exercise.parts
        ]
