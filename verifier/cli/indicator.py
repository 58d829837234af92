"""The line on a terminal that shows how far a long command has come."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from verifier import progress

SECONDS_BEFORE_SHOWING = 2
_BAR_WIDTH = 20
_LINE_WIDTH = 50


@contextmanager
def showing_progress(label: str) -> Iterator[None]:
    """A thread draws the line, so the clock runs on through work that counts no steps."""
    progress.begin(label)
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    finished = threading.Event()
    thread = threading.Thread(target=_draw, args=(sys.stderr.fileno(), finished), daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def _draw(terminal: int, finished: threading.Event) -> None:
    """Writes past `sys.stderr`, which an audit silences and whose lock a worker would inherit."""
    started = time.monotonic()
    if finished.wait(SECONDS_BEFORE_SHOWING):
        return
    with suppress(OSError):  # the terminal may be gone
        while not finished.is_set():
            line = _line(progress.current, time.monotonic() - started)
            os.write(terminal, f"\r{line:{_LINE_WIDTH}}\r".encode())
            finished.wait(0.2)
        os.write(terminal, f"\r{'':{_LINE_WIDTH}}\r".encode())


def _line(stage: progress.Stage, seconds: float) -> str:
    if not stage.total:
        return f"{stage.label}  {int(seconds)} s"
    share = min(stage.done.value / stage.total, 1)
    bar = ("#" * int(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "-")
    return f"{stage.label}  [{bar}] {int(share * 100):3}%  {int(seconds)} s"
