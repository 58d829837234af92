"""One source of random choices, so that Hypothesis and seeded audits build the same families."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Dice:
    """Choices made from `integer(low, high)` alone. The lowest roll is always the plainest."""

    integer: Callable[[int, int], int]

    def integers(self, count: int, low: int, high: int) -> list[int]:
        return [self.integer(low, high) for _ in range(count)]

    def choice(self, options: Sequence[_Item]) -> _Item:
        return options[self.integer(0, len(options) - 1)]

    def one_in(self, odds: int) -> bool:
        return self.integer(1, odds) == odds

    def shuffled(self, items: Sequence[_Item]) -> list[_Item]:
        remaining = list(items)
        return [remaining.pop(self.integer(0, last)) for last in reversed(range(len(items)))]
