"""Every command writes its files through one writer."""

import errno
import os
import signal
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from verifier.cli.main import main
from verifier.cli.writer import FileWriter
from verifier.exact.errors import VerifierError

CONTRACT = "from verifier.testing import Statistic\nS = Statistic('mean', lambda law: law.mean())\n"
# Each command up to the name of its output, and the function that does its work.
COMMANDS = {
    "prove --output": "verifier.cli.prove._settled",
    "audit --as mean --freeze --output": "verifier.cli.audit.freeze",
    "exercises --format json --output": "verifier.cli.exercises.generate_exercises",
    "solve 1 --plot": "verifier.cli.solve.Model",
}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def run(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def contents():
    return {path.name: path.read_text() for path in Path().iterdir()}


def replace(*names):
    FileWriter(map(Path, names), inputs=[], force=True).write(*[b"new"] * len(names))


@pytest.mark.parametrize(
    "command",
    [
        "prove c.py --output",
        "audit --as c.py:S --freeze --output",
        "audit --as c:S --freeze --output",
        "exercises c.py --format json --output",
        "solve --table c.py --plot",
    ],
)
@pytest.mark.parametrize("output", ["c.py", "soft.png", "hard.png"])
def test_an_input_is_refused_as_an_output(command, output):
    Path("c.py").write_text("mine")
    Path("soft.png").symlink_to("c.py")
    Path("hard.png").hardlink_to("c.py")
    result = run(f"{command} {output} --force")
    assert (result.exit_code, Path("c.py").read_text()) == (2, "mine")
    assert "is an input" in result.stderr


def test_a_module_that_an_input_imports_is_an_input():
    Path("shared_contract.py").write_text(CONTRACT)
    Path("outer_contract.py").write_text("from shared_contract import S\n")
    result = run("audit --as outer_contract:S --freeze --output shared_contract.py --force")
    assert "is an input" in result.stderr
    assert Path("shared_contract.py").read_text() == CONTRACT


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ("old.png", "--force"),
        ("loop.png --force", os.strerror(errno.ELOOP)),
        ("old.png/a.png", os.strerror(errno.ENOTDIR)),
    ],
)
def test_a_bad_output_is_refused_before_the_work(monkeypatch, command, output, reason):
    Path("old.png").write_text("mine")
    Path("loop.png").symlink_to("loop.png")
    monkeypatch.setattr(COMMANDS[command], lambda *_, **__: pytest.fail("the work was started"))
    result = run(f"{command} {output}")
    assert result.exit_code == 2
    assert reason in result.stderr


@pytest.mark.parametrize("before", [{}, {"y.tex": "sheet", "y-key.tex": "key"}])
@pytest.mark.parametrize("step", ["write_bytes", "replace"])
def test_a_sheet_and_its_key_are_both_written_or_neither(monkeypatch, before, step):
    for name, text in before.items():
        Path(name).write_text(text)
    real, calls = getattr(Path, step), []

    def fail_the_second_time(path, argument):
        calls.append(path)
        if len(calls) == 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(path, argument)

    monkeypatch.setattr(Path, step, fail_the_second_time)
    result = run("exercises risk --count 1 --output y.tex --force")
    assert f"cannot write y-key.tex: {os.strerror(errno.ENOSPC)}" in result.stderr
    assert contents() == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_waits_until_the_set_is_whole(monkeypatch, stop):
    real = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *a: (real(*a), signal.raise_signal(stop)))
    previous = signal.signal(stop, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        replace("a", "b")
    signal.signal(stop, previous)
    assert contents() == {"a": "new", "b": "new"}


def test_modes_and_links_are_kept():
    for name in ("private", "target", "first"):
        Path(name).write_text("old")
    Path("private").chmod(0o600)
    Path("soft").symlink_to("target")
    Path("second").hardlink_to("first")
    replace("private", "soft", "second")
    assert contents() == dict.fromkeys(["private", "target", "soft", "first", "second"], "new")
    assert Path("private").stat().st_mode & 0o777 == 0o600
    assert Path("soft").is_symlink()


def test_two_outputs_cannot_be_one_file():
    Path("key").symlink_to("sheet")
    with pytest.raises(VerifierError, match="one file"):
        replace("sheet", "key")


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        replace("pipe")
        assert (reader.read(), Path("pipe").is_fifo()) == (b"new", True)
