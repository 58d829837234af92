import json
import os
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner

from verifier.cli.main import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, ["exercises", *arguments])


def test_solve_gives_the_keys_of_the_json():
    for exercise in json.loads(run("--format", "json").stdout)["exercises"]:
        lets = [word for text in exercise["declarations"] for word in ("--let", text)]
        queries = [part["query"] for part in exercise["parts"]]
        solved = CliRunner().invoke(main, ["solve", "--format", "json", *lets, *queries])
        answers = json.loads(solved.stdout)["answers"]
        assert [a["exact"] for a in answers] == [part["exact"] for part in exercise["parts"]]


def test_latex_is_a_sheet_and_a_key(folder):
    result = run("risk", "--count", "2", "--output", "week.tex")
    assert result.stdout == "Wrote 2 exercises to week.tex and week-key.tex\n"
    assert "Answer" not in (folder / "week.tex").read_text()
    assert "Answer" in (folder / "week-key.tex").read_text()


def test_a_folder_gets_a_file_named_for_the_format():
    assert run("risk", "--count", "1", "--format", "qti", "--output", "out/").exit_code == 0
    assert zipfile.is_zipfile("out/exercises.zip")


def test_an_ending_that_names_no_format_is_refused(folder):
    result = run("risk", "--count", "1", "--output", "week.pdf")
    assert result.exit_code == 2 and "pdflatex" in result.stderr
    assert list(folder.iterdir()) == []
    assert run("risk", "--count", "1", "--output", "week.3/").exit_code == 0


def test_nothing_is_replaced_without_force(folder):
    (folder / "week-key.tex").write_text("mine")
    result = run("risk", "--count", "1", "--output", "week.tex")
    assert result.exit_code == 2 and "--force" in result.stderr
    assert [path.read_text() for path in folder.iterdir()] == ["mine"]
    assert run("risk", "--count", "1", "--output", "week.tex", "--force").exit_code == 0


def test_the_source_of_a_kind_is_an_instructors_file(folder):
    run("Penalty", "--source", "--output", "penalty.md")
    assert run("penalty.md", "--count", "3").stdout == run("penalty", "--count", "3").stdout != ""
    result = run("penalty.md", "--output", "penalty.md", "--force")
    assert result.exit_code == 2 and "is an input" in result.stderr


def test_a_refusal_is_json_too():
    result = run("nothing", "--format", "json")
    assert result.exit_code == 2
    assert "neither a kind nor a file" in json.loads(result.stdout)["errors"][0]["message"]


def test_bytes_do_not_depend_on_the_process():
    command = [sys.executable, "-m", "verifier", "exercises", "--count", "30", "--format", "qti"]
    other = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "9", "TZ": "EST5"})
    assert other == run(*command[4:]).stdout_bytes
