"""Calling someone else's function: it may print, warn, mutate, raise, exit or never return."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from typing import Any, NamedTuple, TextIO

from verifier.exact.errors import import_extra
from verifier.testing.contracts.base import Contract
from verifier.testing.expectations import plain
from verifier.testing.inputs import Case
from verifier.testing.options import Options
from verifier.testing.signatures import Binding, bind, in_order


class OutOfTime(BaseException):
    """Not an Exception, so that the function's own handlers let it through."""


class Reply(NamedTuple):
    returned: Any = None
    error: BaseException | None = None


class Caller:
    def __init__(self, function: Callable[..., Any], contract: Contract, options: Options) -> None:
        self.function, self.contract, self.options = function, contract, options
        self.extras = {} if options.ddof is None else {"ddof": options.ddof}
        self.numpy = (
            import_extra("numpy", extra="numpy", purpose="Passing arrays")
            if options.wants_arrays
            else None
        )
        names = [*contract.parameters, *self.extras]
        self.binding = bind(function, names, options.weighted) or self._bind_by_trial()

    @property
    def forms(self) -> list[bool]:
        """Whether cases are weighted, in the proportions that they should be."""
        if self.binding.optional_weights and self.options.weighted is None:
            return [True, True, True, False]
        return ["weights" in self.binding.slots]

    def __call__(self, case: Case) -> Reply:
        return self._call(case, self.binding)

    def _call(self, case: Case, binding: Binding) -> Reply:
        arguments = self.contract.arguments(case) | self.extras
        for name, value in arguments.items():
            if self.numpy and isinstance(value, list):
                arguments[name] = self.numpy.array(value, dtype=self.options.dtype)
        positional, keywords = binding.arrange(arguments)
        try:
            with _time_limit(self.options.time_limit):
                return Reply(plain(self.function(*positional, **keywords)))
        except (Exception, SystemExit, OutOfTime) as error:
            return Reply(error=error)

    def _bind_by_trial(self) -> Binding:
        """For built-ins and `*args`: unweighted if that call works and the full one does not."""
        names = self.contract.parameters
        full, unweighted = in_order(names), in_order([name for name in names if name != "weights"])
        if self.options.weighted is not None or "weights" not in names:
            return full if self.options.weighted else unweighted
        columns = ((1.0, 2.0, 4.0),) * (names.index("weights"))
        trial = Case(columns, (1.0, 1.0, 1.0), 0.5 if "level" in names else None)
        if self._call(trial, full).error and not self._call(trial, unweighted).error:
            return unweighted
        return full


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
