"""The `verifier` program, which `python -m verifier` also runs.

Python answers Ctrl-C only between its own instructions, so never during a long native call. The
work is therefore done by a child that the system stops outright, and its parent gives the status.
"""

import os
import signal
import threading
from contextlib import suppress
from typing import NoReturn

# For a child that holds the signal back, as it does while it replaces files.
_SECONDS_OF_GRACE = 1.5


def start() -> None:
    if hasattr(os, "fork"):
        _go_on_in_a_child()
    from verifier.cli.main import run

    run()


def _go_on_in_a_child() -> None:
    stops = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    heeded = [stop for stop in stops if signal.getsignal(stop) != signal.SIG_IGN]
    for stop in heeded:
        signal.signal(stop, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it is ignored, the child's status is lost
    lifeline, held_by_parent = os.pipe()
    if child := os.fork():
        _watch(child, heeded)
    os.close(held_by_parent)
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _watch(child: int, stops: list[signal.Signals]) -> NoReturn:
    received: list[int] = []

    def pass_on(number: int, _: object) -> None:
        if not received:
            signal.setitimer(signal.ITIMER_REAL, _SECONDS_OF_GRACE)
        received.append(number)
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL if number == signal.SIGALRM else number)

    for stop in (*stops, signal.SIGALRM):
        signal.signal(stop, pass_on)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if received or status < 0:
        number = received[0] if received else -status
        status = 128 + number
        with suppress(OSError):
            if os.isatty(2):
                os.write(2, b"\r\x1b[K")  # erases the progress line
            if number not in stops:
                os.write(2, f"error: the run was ended: {signal.strsignal(number)}\n".encode())
    os._exit(status)


if __name__ == "__main__":
    start()
