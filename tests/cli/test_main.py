import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from verifier.cli.main import COMMANDS, main, run
from verifier.cli.output import print_json, printable
from verifier.exact.errors import VerifierError, import_extra


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("spelling", [["--format", "json"], ["--format=JSON"]])
def test_a_usage_error_is_one_json_object_and_status_2(command, spelling):
    result = CliRunner().invoke(main, [command, "--no-such-option", *spelling])
    assert result.exit_code == 2
    assert "--no-such-option" in json.loads(result.stdout)["errors"][0]["message"]
    assert result.stderr.startswith("error: ")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_examples(command):
    result = CliRunner().invoke(main, [command, "-h"])
    assert result.exit_code == 0
    assert f"    verifier {command} " in result.stdout


def test_a_fault_of_ours_is_not_reported_as_a_wrong_input(monkeypatch, capsys):
    monkeypatch.setattr("verifier.cli.check.check_paths", lambda *_, **__: {}["missing"])
    monkeypatch.setattr(sys, "argv", ["verifier", "check"])
    with pytest.raises(SystemExit, match="2"):
        run()
    assert "KeyError('missing') at test_main.py" in capsys.readouterr().err


def test_text_cannot_steer_a_terminal():
    assert printable("a\x1b[2Jb\u202e\n") == "a\ufffd[2Jb\ufffd\n"


def test_json_carries_no_workflow_command(capsys):
    print_json({"text": "##[error]"})
    printed = capsys.readouterr().out
    assert "##[" not in printed
    assert json.loads(printed) == {"text": "##[error]"}


def test_output_is_utf_8_whatever_the_pipe_asks_for():
    done = subprocess.run(
        [sys.executable, "-m", "verifier", "solve", "sqrt(2)"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "≈ 1.41421" in done.stdout.decode("utf-8")


def test_a_missing_extra_names_its_install_command():
    with pytest.raises(VerifierError, match=r'pip install "\.\[plot\]"'):
        import_extra("no_such_module.pyplot", extra="plot", purpose="drawing")
