"""How far long work has come. Any layer may say so, and only the command line shows it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeVar

_Item = TypeVar("_Item")


@dataclass
class Stage:
    """`done.value` counts towards `total`, which is 0 if the size of the work is unknown."""

    label: str
    total: int
    done: Any


current = Stage("Working", 0, SimpleNamespace(value=0))


def begin(label: str, total: int = 0, done: Any = None) -> None:
    """Start a stage. Processes that share one give the same `multiprocessing.RawValue`."""
    global current
    current = Stage(label, total, SimpleNamespace(value=0) if done is None else done)


def advance(amount: int = 1) -> None:
    current.done.value += amount


def counted(label: str, items: Iterable[_Item], total: int) -> Iterator[_Item]:
    """The items, as a stage in which each is one step."""
    begin(label, total)
    for item in items:
        yield item
        advance()
