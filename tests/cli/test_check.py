import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from verifier.cli.main import main

CHAPTER = Path(__file__).parents[2] / "docs" / "examples" / "chapter.tex"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write_file


def run(*arguments, **options):
    return CliRunner().invoke(main, ["check", *arguments], catch_exceptions=False, **options)


def report(*arguments, **options):
    return json.loads(run("--format", "json", *arguments, **options).stdout)


def test_the_text_report_marks_the_span(write):
    write("a.md", "Title\n\nSo $0.05/3 = 1.67$, and $x = 1$.\n")
    result = run("a.md")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "a.md:3:12: wrong: the true value is 0.01666666667",
        "    3 | So $0.05/3 = 1.67$, and $x = 1$.",
        "      |     ~~~~~~~^~~~~~ expected 0.017",
        "",
        "2 claims in 1 file: 0 exact, 0 rounded, 0 tested, 0 loose, 0 suspect, 1 wrong, "
        "1 given, 0 unchecked",
    ]
    assert "a.md:3:28: given" in run("a.md", "--show", "given").stdout


def test_suspect_is_always_shown_and_fails_only_when_strict(write):
    write("a.md", "$0.33/0.67 = 0.501$")
    assert (run(".").exit_code, run(".", "--strict").exit_code) == (0, 1)
    assert "a.md:1:12: suspect:" in run(".").stdout
    assert run(".", "--show", "suspect").stdout == run(".").stdout
    assert run(".", "--format", "github").stdout.startswith("::warning file=a.md,title=suspect")
    assert report(".")["summary"]["suspect"] == 1
    write("a.md", "<!-- verifier: ignore -->\n$0.33/0.67 = 0.501$")
    assert (run(".", "--strict").exit_code, report(".")["warnings"]) == (0, [])


def test_loose_fails_only_when_strict(write):
    write("a.md", "$8/13 = 0.61$")
    assert (run(".").exit_code, run(".", "--strict").exit_code) == (0, 1)


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfa\r\nb $1+1=3$\r\n",
        b"caf\xe9\rb $1+1=3$",
        "a\nb $1+1=3$".encode("utf-16"),
    ],
)
def test_encodings_and_line_ends(write, content):
    write("my notes.TEX", content)
    [claim] = report(".")["claims"]
    assert (claim["path"], claim["line"], claim["column"]) == ("my notes.TEX", 2, 7)


def test_a_bad_file_does_not_end_the_run(write):
    write("a.ipynb", "{")
    write("b.ipynb", '{"cells": [1]}')
    write("c.pdf", "%PDF-1.5")
    write("d.md", "$1+1=3$")
    arguments = ("a.ipynb", "b.ipynb", "c.pdf", "missing.tex", "d.md")
    found = report(*arguments)
    assert [error["path"] for error in found["errors"]] == list(arguments[:-1])
    assert found["summary"]["wrong"] == 1
    assert run(*arguments).exit_code == 2


def test_a_first_path_that_cannot_be_looked_at_does_not_end_the_run(write):
    write("a.md", "$1+1=3$")
    found = report("x" * 300, "a.md")
    assert (len(found["errors"]), found["summary"]["wrong"]) == (1, 1)


def test_ignored_and_excluded_paths(write):
    write(".git/HEAD", "")
    write(".gitignore", "build/\n*.gen.md\n!\n")
    write("book/.gitignore", "!kept.gen.md\n")
    write("pyproject.toml", '[tool.verifier]\nexclude = ["book/drafts/"]\n')
    skipped = ["build/a.md", "book/a.gen.md", "book/drafts/a.md", ".cache/a.md", "book/a.py"]
    for name in [*skipped, "book/a.md", "book/kept.gen.md"]:
        write(name, "$1+1=2$")
    for folder in (".", "book"):
        assert [c["path"] for c in report(folder)["claims"]] == ["book/a.md", "book/kept.gen.md"]
    assert report("build")["files"] == 1
    assert report("book/drafts/a.md")["files"] == 0
    assert report(".", "--exclude", "kept*")["files"] == 1


def test_excluding_works_in_a_folder_elsewhere_and_on_links(write, monkeypatch):
    for name in ("book/a.md", "book/drafts/a.md", "elsewhere/a.md"):
        write(name, "$1+1=2$")
    Path("book/link.md").symlink_to("../elsewhere/a.md")
    Path("book/loop.md").symlink_to("loop.md")
    monkeypatch.chdir("elsewhere")
    found = report("../book", "../book/loop.md", "--exclude", "drafts/", "--exclude", "link.md")
    assert [claim["path"] for claim in found["claims"]] == ["../book/a.md"]
    assert [error["path"] for error in found["errors"]] == ["../book/loop.md"]


def test_the_base_of_log_is_a_setting(write):
    write("a.md", r"$\log 8 = 3$")
    write("pyproject.toml", "[tool.verifier]\nlog-base = 10\n")
    assert (run(".").exit_code, run(".", "--log-base", "2").exit_code) == (1, 0)


def test_a_folder_elsewhere_does_not_take_the_settings_of_this_one(write, monkeypatch):
    write("book/a.md", r"$\log 8 = 3$")
    write("other/pyproject.toml", "[tool.verifier]\nlog-base = 10\n")
    monkeypatch.chdir("other")
    assert run("../book").exit_code == 0


@pytest.mark.parametrize("setting", ["log-base = 3", "exclud = []", 'exclude = "a"', "= ="])
def test_a_bad_setting_is_refused(write, setting):
    write("pyproject.toml", f"[tool.verifier]\n{setting}\n")
    result = run(".")
    assert result.exit_code == 2 and "pyproject.toml" in result.stderr


def test_standard_input(write):
    assert report("-", input="37/91 = 0.470")["summary"]["wrong"] == 1
    assert report("-", "--stdin-name", "a.tex", input="a % $1+1=3$")["claims"] == []
    assert report("-", "--stdin-name", "a.ipynb", input="{")["errors"][0]["path"] == "a.ipynb"


def test_the_text_report_holds_no_workflow_command(write):
    write("::error::a.md", "$1+1=3$ ##[add-mask]x")
    shown = run(".").stdout
    assert shown.startswith("./::error::a.md:1:5") and "##[" not in shown


def test_a_document_cannot_steer_the_terminal_or_a_workflow(write):
    write("a,b.md", "$50\\% + 1\n= 3$ \x1b[2J")
    assert "\ufffd[2J" in run(".", color=True).stdout
    assert run(".", "--format", "github").stdout.splitlines()[0] == (
        "::error file=a%2Cb.md,title=wrong,line=2,col=1"
        "::50\\%25 + 1 = 3: the true value is 1.5; expected 1.5"
    )


def test_the_sample_chapter_is_right_and_needs_no_sympy():
    script = (
        "import sys; from verifier.documents.checker import check_paths;"
        "summary = check_paths(sys.argv[1]).summary;"
        "assert summary['exact'] > 10 and not summary['wrong'] + summary['loose'], summary;"
        "assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, CHAPTER], check=True)


@pytest.mark.parametrize("names", [[], ["a.typ", "b.docx"], ["a.pdf"]])
def test_a_run_that_read_nothing_fails_and_names_what_it_passed_over(write, names):
    for name in names:
        write(name, "$1+1=3$")
    result = run(".")
    assert result.exit_code == 2
    assert all(word in result.stdout for word in ["nothing was checked", *names])
    assert [skip["path"] for skip in report(".")["skipped"]] == names


def test_an_empty_pipe_is_nothing_read_but_an_empty_file_is_a_document(write):
    write("a.md", "")
    assert (run("-", input="").exit_code, run("a.md").exit_code) == (2, 0)


def test_the_users_own_exclusions_may_leave_nothing(write):
    write("drafts/a.md", "$1+1=3$")
    write("pyproject.toml", '[tool.verifier]\nexclude = ["drafts/"]\n')
    assert (run("drafts/a.md").exit_code, run(".").exit_code) == (0, 0)


def test_an_excluded_folder_does_not_excuse_documents_that_cannot_be_read(write):
    write("build/log", "")
    write("book.typ", "$1+1=3$")
    assert run(".", "--exclude", "build").exit_code == 2


def test_skipped_files_are_counted_and_inclusions_are_shown(write):
    write("a.tex", "\n\\input{missing}")
    write("b.typ", "")
    shown, summary = run(".").stdout.splitlines()
    assert shown == "a.tex:2: skipped: missing: no file has that name"
    assert summary.endswith("; 2 skipped")
    assert "b.typ: skipped: .typ files are not read" in run(".", "--show", "skipped").stdout


def test_annotations_are_placed_from_the_top_with_the_worst_first(write, monkeypatch):
    write(".git/HEAD", "")
    write("book/b.md", "$8/13 = 0.61$ and $1+1=3$")
    monkeypatch.chdir("book")
    lines = run("--format", "github", "b.md").stdout.splitlines()
    assert [line.partition(",")[0] for line in lines[:2]] == [
        "::error file=book/b.md",
        "::warning file=book/b.md",
    ]


@pytest.mark.parametrize("name", ["-draft.md", "--exclude=a.md"])
def test_a_document_that_looks_like_an_option_is_checked(write, name):
    write(name, "$1+1=3$")
    assert [claim["path"] for claim in report("--strict", name)["claims"]] == [name]
    assert report(".", "--exclude", name)["files"] == 0
