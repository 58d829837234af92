import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from verifier.cli.main import main

NOISY = """
import os
print("imported")

def mean(values):
    os.write(1, b"from below Python")
    return sum(values) / len(values)
"""

OWN_CONTRACT = """
from verifier.testing import Statistic
greatest = Statistic("maximum", lambda Y: Y.quantile(1).high)
def largest(values, weights):
    return max(values)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


def run(command):
    return CliRunner().invoke(main, ["audit", *command.split()])


def test_a_pass_exits_0():
    result = run("statistics:median --as median --count 50 --format json")
    report = json.loads(result.stdout)
    assert result.exit_code == 0
    assert (report["passed"], report["examples"], report["counterexample"]) == (True, 50, None)


def test_a_finding_exits_1():
    result = run("statistics:median --as median --convention lower --format json")
    finding = json.loads(result.stdout)["counterexample"]
    assert result.exit_code == 1
    assert (finding["input"], finding["received"]) == ({"values": [0.0, 1.0]}, "0.5")
    assert "from statistics import median" in finding["test"]


def test_a_local_module_wins_and_cannot_spoil_the_json(folder):
    (folder / "fractions.py").write_text("from_here = True\n")
    assert "did you mean from_here" in run("fractions:from_her --as mean").stderr
    (folder / "fractions.py").unlink()
    (folder / "noisy.py").write_text(NOISY)
    command = [sys.executable, "-P", "-m", "verifier", "audit", "noisy:mean", "--as", "mean"]
    result = subprocess.run(
        [*command, "--format", "json", "--count", "20"], capture_output=True, check=True
    )
    assert json.loads(result.stdout)["passed"]


def test_a_contract_of_ones_own_from_a_file_path(folder):
    (folder / "checks").mkdir()
    (folder / "checks/own_contract.py").write_text(OWN_CONTRACT)
    result = run("checks/own_contract.py:largest --as checks/own_contract.py:greatest")
    assert result.exit_code == 1
    assert "zero weights" in result.stdout


def test_an_exception_cannot_steer_the_terminal(folder):
    (folder / "hostile.py").write_text("def mean(values):\n    raise ValueError('\\x07\\x1bc')\n")
    output = run("hostile:mean --as mean").stdout
    assert "ValueError" in output
    assert not {"\x07", "\x1b"} & set(output)


def test_freezing_keeps_an_existing_file(folder):
    command = "--as mean --freeze --count 3"
    assert run(f"{command} --output cases.json").exit_code == 0
    assert run(f"{command} --output cases.json --seed 1").exit_code == 2
    assert (folder / "cases.json").read_text() == run(command).stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("statistics --as mean", "is not MODULE:FUNCTION"),
        ("absent:mean --as mean", "cannot import absent"),
        ("broken:mean --as mean", "SyntaxError"),
        ("statistics:medain --as median", "did you mean median"),
        ("math:pi --as mean", "cannot be called"),
        ("statistics:mean --as mode", "no contract named 'mode'"),
        ("statistics:mean --as math:pi", "is not a contract"),
        ("--as mean", "give either"),
        ("statistics:mean --as mean --output report.txt", "is for --freeze"),
    ],
)
def test_a_job_that_cannot_be_done_exits_2(folder, command, message):
    (folder / "broken.py").write_text("def mean(:\n")
    result = run(command)
    assert result.exit_code == 2
    assert message in result.stderr
