"""A budget for case splits and algebraic roots, whose work the evaluator's steps do not measure."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from verifier.exact.errors import LimitExceeded
from verifier.exact.limits import MAX_EFFORT

_HIGH_DEGREE = 64


@dataclass
class _Meter:
    used: int = 0
    seen: set[Hashable] = field(default_factory=set)


_meter: ContextVar[_Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered() -> Iterator[None]:
    """All that is done inside shares one budget, which is that of the caller if it has one."""
    token = _meter.set(_meter.get() or _Meter())
    try:
        yield
    finally:
        _meter.reset(token)


def exert(effort: int, *, once_for: Hashable = None) -> None:
    """Count work before it is done. What is cached under a key is counted once."""
    if (meter := _meter.get()) is None or once_for in meter.seen:
        return
    meter.used += effort
    if meter.used > MAX_EFFORT:
        raise LimitExceeded(
            "the cases and roots of this query are past the limit of work; give its parameters "
            "values, narrow their range, or lower its degree"
        )
    if once_for is not None:
        meter.seen.add(once_for)


def bulk(formula: Any) -> int:
    """The parts of a sympy formula. A high power counts for what it takes to multiply out."""
    is_high = formula.is_Pow and formula.exp.is_Integer and formula.exp.p > _HIGH_DEGREE
    return 1 + sum(map(bulk, formula.args)) + (formula.exp.p // 2 if is_high else 0)
