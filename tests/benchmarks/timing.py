"""Timing rivals on one job, in turns, and confirming that they agree."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import inf

SECONDS_PER_RIVAL = 2
SECONDS_PER_TURN = 0.01


@dataclass
class Race:
    work: str
    ours: Callable
    peers: dict[str, Callable]
    goal: int


def as_fractions(answer):
    """Answers in one type, whichever library's rationals they came in."""
    if isinstance(answer, list | tuple):
        return [as_fractions(part) for part in answer]
    return Fraction(int(answer.numerator), int(answer.denominator))


def best_times(rivals):
    """The least wall time and the answer of each. Turns keep a busy spell from hitting only one."""
    best, spent, answers = dict.fromkeys(rivals, inf), dict.fromkeys(rivals, 0), {}
    while unfinished := [name for name in rivals if spent[name] < SECONDS_PER_RIVAL]:
        for name in unfinished:
            calls = max(1, int(SECONDS_PER_TURN / best[name]))
            start = time.perf_counter()
            for _ in range(calls):
                answers[name] = rivals[name]()
            elapsed = time.perf_counter() - start
            best[name], spent[name] = min(best[name], elapsed / calls), spent[name] + elapsed
    return best, answers


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def megabytes(kilobytes):
    return f"{kilobytes / 1024:.0f} MB"


def run_process(command, folder):
    """Wall time, peak memory in kilobytes, and output."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        # GNU time is small, so that the child's peak does not start from this process's size.
        run = subprocess.run(
            ["time", "--quiet", "--format=%M", f"--output={usage.name}", *command],
            cwd=folder,
            capture_output=True,
            text=True,
        )
        elapsed = time.perf_counter() - start
        if run.returncode not in (0, 1) or "Traceback" in run.stderr:
            sys.exit(f"{command} failed: {run.stderr}")
        return elapsed, int(usage.read()), run.stdout


def process_figures(command, folder):
    runs = []
    while sum(seconds for seconds, _ in runs) < SECONDS_PER_RIVAL:
        runs.append(run_process(command, folder)[:2])
    seconds, memory = min(runs)
    return duration(seconds), megabytes(memory)
