"""Processes that share a long job, and end with the one that started them."""

import os
import signal
import threading
from typing import Any

from verifier import progress


def start_worker(label: str, done: Any) -> None:
    """A worker ends on Ctrl-C or with its parent. By default it would go on to the next job."""
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    progress.begin(label, done=done)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()
