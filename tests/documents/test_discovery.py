"""Which files a check reads, and what it says of the others."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from verifier.documents.checker import check_paths

SLIP = "$1+1=3$"
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def git(*words):
    return subprocess.run(["git", *words], capture_output=True, text=True, check=True).stdout


def read(*paths, **options):
    return sorted(claim.path for claim in check_paths(paths, **options).claims)


def skipped(*paths, **options):
    return {skip.path: skip.reason for skip in check_paths(paths, **options).skipped}


TREE = ["a.md", "b.tex", "ch/a.md", "ch/one.tex", "ch/x/a.md", "x/ch/b.tex", "x/a.md/c d.md"]
PATTERNS = """* */ *.md *.tex ch ch/ /ch ch/* ch/** ch/**/ **/ch x/ /x/ **/x/* ch/**/a.md a.md a.md/
    /a.md /* /*/ */a.md ** **/ [ab].* ?.md [!a].* c\\_d.md ch/x #a.md""".split()  # noqa: SIM905


def random_patterns(generator):
    chosen = generator.choices(PATTERNS, k=generator.randint(1, 4))
    return [generator.choice(["", "", "!"]) + pattern.replace("_", " ") for pattern in chosen]


@needs_git
def test_the_files_are_those_that_git_sees_with_or_without_git(monkeypatch):
    write(dict.fromkeys(TREE, SLIP))
    git("init")
    generator = random.Random(0)
    cases = [(["*", "!*/", "!*.tex"], [])] + [
        (random_patterns(generator), random_patterns(generator) if number % 3 == 0 else [])
        for number in range(int(os.environ.get("FUZZ_CASES", 100)))
    ]
    for outer, inner in cases:
        write({".gitignore": "\n".join(outer), "ch/.gitignore": "\n".join(inner)})
        listed = git("ls-files", "-z", "--others", "--exclude-standard").split("\0")
        expected = sorted(set(listed) & set(TREE))
        assert read(".") == expected, (outer, inner)
        if in_chapter := [name for name in expected if name.startswith("ch/")]:
            assert read("ch") == in_chapter, (outer, inner)
        with monkeypatch.context() as without_git:
            without_git.setenv("PATH", "")
            assert read(".") == expected, (outer, inner)
        if not inner:
            Path(".gitignore").unlink()
            assert read(".", exclude=outer) == expected, outer


@needs_git
def test_tracked_files_count_and_so_do_all_of_gits_own_exclusions(monkeypatch):
    seen = ["book/.notes/a.md", "book/a.gen.md", "book/inner/b.gen.md", "book/new.md"]
    write(dict.fromkeys([*seen, "book/b.gen.md", "book/mine.md", "book/.cache/a.md"], SLIP))
    git("init")
    write({".gitignore": "*.gen.md\nbuild/", ".git/info/exclude": "mine.md", "build/a.md": SLIP})
    git("add", "--force", *seen[:2])
    git("init", "book/inner")
    monkeypatch.setenv("GIT_DIR", ".git")  # as in a hook
    assert read(".") == read("book") == seen
    assert read("build") == ["build/a.md"]


@needs_git
def test_a_repositorys_own_commands_are_not_run(tmp_path):
    write({"a.md": SLIP, "monitor": f"#!/bin/sh\ntouch '{tmp_path}/ran'\n"})
    Path("monitor").chmod(0o755)
    git("init")
    git("add", "a.md")
    git("config", "core.fsmonitor", str(tmp_path / "monitor"))
    assert read(".") == ["a.md"]
    assert not Path("ran").exists()
    git("ls-files", "--others")
    assert Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "text", "missed", "reason"),
    [
        ("a.tex", r"\input{ch/Two}", "ch/Two", "no file has that name"),
        ("a.tex", r"\input{t.tikz}", "t.tikz", "ending"),
        ("a.tex", r"\newcommand{\chapterof}[1]{\input{ch/#1}}", "ch/#1", "by a macro"),
        ("a.tex", r"\def\chapterof#1{\input #1 }", "#1", "by a macro"),
        ("a.tex", r"\input{\unknown{a}/b}", r"\unknown{a}/b", "no file has that name"),
        ("a.qmd", "{{< include _b.qmd >}}", "_b.qmd", "no file has that name"),
        ("a.md", "```{include} b.md\n```", "b.md", "no file has that name"),
        ("a.Rmd", "```{r, child='b.Rmd'}\n```", "b.Rmd", "no file has that name"),
    ],
)
def test_an_inclusion_that_is_not_read_is_listed(name, text, missed, reason):
    write({name: f"\\usepackage{{amsmath}}\n\n{text}", "t.tikz": SLIP})
    [skip] = check_paths(name).as_json()["skipped"]
    assert reason in skip.pop("reason")
    assert skip == {"path": missed, "included_by": name, "cell": None, "line": 3}


@pytest.mark.parametrize(
    "text",
    [
        "```{include} b.md\n```",
        '```{r child = "b.md"}\n```',
        '```{r, child=c("a.md", "b.md"), echo=FALSE}\n```',
        "```{r}\n#| label: part\n#| child: b.md\n```",
        ":::{include} b.md\n:::",
        "{{#include b.md}}",
        '--8<-- "b.md"',
    ],
)
def test_markdown_brings_the_file_that_it_includes(text):
    write({"a.md": text, "b.md": SLIP})
    assert read("a.md") == ["b.md"]


def test_a_name_without_braces_ends_at_a_command():
    write({"a.tex": r"\input b\relax \def\c{c} \input\c", "b.tex": SLIP, "c.tex": SLIP})
    assert read("a.tex") == ["b.tex", "c.tex"]


def test_nothing_outside_the_folder_and_its_repository_is_read():
    write({"out/private.tex": SLIP, "out/private.md": SLIP, "out/own.sty": r"\def\n{1}"})
    write({"book/a.tex": r"\usepackage{../out/own} \input{../out/private} \input{in/private}"})
    write({"book/b.qmd": "{{< include ../out/private.md >}}"})
    Path("book/link.md").symlink_to("../out/private.md")
    Path("book/in").symlink_to("../out")
    assert read("book") == read("book/a.tex", "book/b.qmd", "book/link.md") == []
    reasons = skipped("book")
    assert len(reasons) == 6
    assert all("outside" in reason for reason in reasons.values())
    Path(".git").mkdir()
    assert (len(read("book/a.tex", "book/b.qmd")), skipped("book/a.tex")) == (2, {})


def test_what_a_search_passes_over_is_listed():
    write({"a.md": SLIP, "b.typ": SLIP, "c.png": "", "drafts/d.md": SLIP})
    Path("dead.md").symlink_to("nowhere.md")
    assert list(skipped(".", exclude=["drafts/"])) == ["b.typ", "dead.md", "drafts"]
