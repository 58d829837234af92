"""Calling someone else's function: it may print, warn, mutate, raise, exit or never return."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, TextIO

from verifier.exact.errors import import_extra
from verifier.testing.adapters import Adapter
from verifier.testing.contracts.base import Contract
from verifier.testing.inputs import PRECISIONS, Case, Holding, Precision, typed
from verifier.testing.options import Options
from verifier.testing.returned import plain
from verifier.testing.signatures import Binding


class OutOfTime(BaseException):
    """Not an Exception, so that the function's own handlers let it through."""


class Reply(NamedTuple):
    returned: Any = None
    error: BaseException | None = None
    # The Python that took the answer out of what was returned, such as ".pvalue".
    accessor: str = ""
    seconds: float = 0


@dataclass(frozen=True)
class Caller:
    """One way to pass a contract's arguments to a function."""

    function: Callable[..., Any]
    contract: Contract
    options: Options
    binding: Binding
    settings: Mapping[str, Any]
    as_arrays: bool
    adapter: Adapter | None = None

    @property
    def forms(self) -> list[bool]:
        """Whether cases are weighted, in the proportions that they should be."""
        if self.binding.optional_weights and self.options.weighted is None:
            return [True, True, True, False] if self.contract.tries_weights else [False]
        return ["weights" in self.binding.slots or bool(self.options.weighted)]

    def __call__(self, case: Case) -> Reply:
        precision = PRECISIONS[self.options.dtype]
        wrap = partial(_as_array if self.as_arrays else typed, precision, case)
        arguments = self.contract.arguments(case, wrap) | dict(self.settings)
        positional, keywords = self.binding.arrange(arguments)
        start = time.thread_time()
        try:
            with _time_limit(self.options.time_limit):
                answer, accessor = self.contract.accessor(self.function(*positional, **keywords))
                return Reply(plain(answer), None, accessor, time.thread_time() - start)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A panic in Rust is no Exception.
            return Reply(error=error, seconds=time.thread_time() - start)


def _as_array(precision: Precision, case: Case, cells: list[Any], kind: Holding) -> Any:
    numpy = import_extra("numpy", extra="numpy", purpose="Passing arrays")
    return numpy.array(typed(precision, case, cells, kind), dtype=precision.dtype(kind, case))


@contextmanager
def silenced() -> Iterator[None]:
    """A thousand calls would bury the report, and a warning must not become an error."""
    with (
        redirect_stdout(_sink()),
        redirect_stderr(_sink()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


@cache
def _sink() -> TextIO:
    """Never closed, because a logger made during an audit keeps hold of it."""
    return open(os.open(os.devnull, os.O_WRONLY), "w", encoding="utf-8", closefd=False)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Counts processor time, so a busy machine raises no alarm, and pytest keeps SIGALRM."""
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield
        return

    def interrupt(*_: object) -> None:
        raise OutOfTime(f"no answer after {seconds:g} s of processor time")

    previous = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
