"""The program as a process: signals, its terminal, and output that fails."""

import errno
import os
import re
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from verifier import progress
from verifier.cli.main import run

pty = pytest.importorskip("pty")
PROGRAM = [sys.executable, "-m", "verifier"]
# The sum is one native call, which never lets Python look at its signals.
STUCK = "import signal\nsignal.signal(signal.SIGINT, print)\nsum(range(10**15))\n"
LONG_RUNS = {
    "exercises --count 20000 --output a.md": r"Drawing  \[.{20}\] +\d+%",
    "audit statistics:mean --as mean --count 1000000": r"Testing  \[.{20}\] +\d+%",
    "check long.tex": r"Checking  \[.{20}\] +\d+%",
    "prove slow.py": "Proving",
    "solve --table pipe.csv": "Solving",
}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def started(command, **options):
    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        PROGRAM + command.split(),
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=heed_interrupts,
        **options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def shown_until(terminal, pattern):
    shown, deadline = "", time.monotonic() + 30
    while not re.search(pattern, shown):
        assert select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0], shown
        shown += os.read(terminal, 1000).decode()
    return shown


def status_once_all_have_ended(process):
    """Standard output ends only when every process that holds it has."""
    assert process.communicate(timeout=2)[0] == b""
    return process.returncode


@pytest.mark.parametrize("command", LONG_RUNS)
def test_long_work_shows_progress_on_a_terminal_and_stops_on_ctrl_c(command):
    Path("long.tex").write_text("".join(f"${n}/7 = 1.5$ and\n" for n in range(300_000)))
    Path("slow.py").write_text("import time\ntime.sleep(100)\n")
    os.mkfifo("pipe.csv")
    terminal, far_end = pty.openpty()
    with started(command, stderr=far_end) as process:
        shown = shown_until(terminal, LONG_RUNS[command] + r"  \d+ s")
        assert int(re.search(r"(\d+) s", shown)[1]) >= 2
        os.killpg(process.pid, signal.SIGINT)
        assert status_once_all_have_ended(process) == 130
    assert "Traceback" not in shown_until(terminal, r"\x1b\[K")
    assert not Path("a.md").exists()
    os.close(terminal)
    os.close(far_end)


@pytest.mark.parametrize(
    ("command", "stop", "status"),
    [
        ("prove stuck.py", signal.SIGINT, 130),
        ("exercises --count 20000", signal.SIGINT, 130),
        ("exercises --count 20000", signal.SIGKILL, -signal.SIGKILL),
    ],
)
def test_a_signal_to_the_first_process_ends_all_and_a_pipe_gets_no_progress(command, stop, status):
    Path("stuck.py").write_text(STUCK)
    with started(command, stderr=subprocess.STDOUT) as process:
        time.sleep(3)
        process.send_signal(stop)
        assert status_once_all_have_ended(process) == status


def test_workers_count_their_exercises():
    from verifier.exercises import generate_exercises

    generate_exercises("penalty", count=201, processes=2)
    assert progress.current.total == 201
    assert 150 < progress.current.done.value < 250


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is full")
@pytest.mark.parametrize("command", ["--help", "solve 1", "check - --format json"])
def test_a_full_output_gives_the_systems_reason(command):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            PROGRAM + command.split(), input="1=1", stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 2
    assert done.stderr.endswith(f"{os.strerror(errno.ENOSPC)}\n")


def test_a_reader_that_leaves_early_is_not_told_that_something_is_wrong():
    with started("solve 1", stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 2)


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("solve 2*3", "= 6"),
        ("check *.tex", "in 2 files"),
        ("check . --exclude *.tex", "in 1 file"),
        ("check [1].md", "in 1 file"),
    ],
)
def test_on_windows_only_paths_are_wildcards(monkeypatch, capsys, command, printed):
    for name in ("2023", "a.tex", "b.tex", "[1].md"):
        Path(name).write_text("")
    windows = SimpleNamespace(**vars(os) | {"name": "nt"})
    monkeypatch.setattr("click.core.os", windows)
    monkeypatch.setattr("verifier.cli.output.os", windows)
    monkeypatch.setattr(sys, "argv", ["verifier", *command.split()])
    with pytest.raises(SystemExit, match="0"):
        run()
    assert printed in capsys.readouterr().out
