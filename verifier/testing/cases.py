"""One input to a function under audit, in the shape that every contract shares."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

Column = tuple[float, ...]


@dataclass(frozen=True)
class Case:
    """A table of floats. The first column is the observed one: `values`, `y_true` or `y`."""

    columns: tuple[Column, ...]
    weights: Column | None = None
    level: float | None = None

    @property
    def size(self) -> int:
        return len(self.columns[0])

    @property
    def entries(self) -> list[float]:
        return [entry for column in self.columns for entry in column]

    @property
    def exact_columns(self) -> list[list[Fraction]]:
        """What the floats are in binary, which is not the decimal that they print as."""
        return [[Fraction(entry) for entry in column] for column in self.columns]

    @property
    def exact_weights(self) -> list[Fraction]:
        return [Fraction(weight) for weight in self.weights or [1] * self.size]

    def with_rows(self, rows: Iterable[int]) -> "Case":
        kept = list(rows)
        return replace(
            self,
            columns=tuple(tuple(column[row] for row in kept) for column in self.columns),
            weights=self.weights and tuple(self.weights[row] for row in kept),
        )

    def with_column(self, position: int, column: Iterable[float]) -> "Case":
        before, after = self.columns[:position], self.columns[position + 1 :]
        return replace(self, columns=(*before, tuple(column), *after))

    def map_entries(self, change: Callable[[float], float]) -> "Case":
        return replace(self, columns=tuple(tuple(map(change, column)) for column in self.columns))

    def map_weights(self, change: Callable[[float], float]) -> "Case":
        return replace(self, weights=self.weights and tuple(map(change, self.weights)))

    def sorted(self) -> "Case":
        return self.with_rows(sorted(range(self.size), key=self.columns[0].__getitem__))
