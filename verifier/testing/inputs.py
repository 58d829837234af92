"""One input to a function under audit, and the float formats that it can be given in."""

import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import fmpq, fmpq_mat

Floats = tuple[float, ...]


@dataclass(frozen=True)
class Case:
    """A table of floats. The first column is the observed one: `values`, `y_true` or `y`."""

    columns: tuple[Floats, ...]
    weights: Floats | None = None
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


@dataclass(frozen=True)
class Precision:
    name: str
    bits: int
    struct_code: str
    # Far enough to expose a fault, and near enough that no sound product overflows or underflows.
    offsets: tuple[float, ...]
    value_scales: tuple[float, ...]
    weight_scales: tuple[float, ...]
    # Beyond this, sound solvers disagree about the rank.
    max_condition: int

    @property
    def epsilon(self) -> Fraction:
        """The unit roundoff."""
        return Fraction(1, 2**self.bits)

    def rounded(self, numbers: tuple[float, ...]) -> tuple[float, ...]:
        layout = f"{len(numbers)}{self.struct_code}"
        return struct.unpack(layout, struct.pack(layout, *numbers))


PRECISIONS = {
    "float64": Precision(
        "float64",
        bits=53,
        struct_code="d",
        offsets=(1e8, -1e8, 1e4, 1e12),
        value_scales=(2.0**-40, 2.0**40, 2.0**-70, 2.0**70, 1e-6, 1e6),
        weight_scales=(2.0**-40, 2.0**40, 2.0**-70, 2.0**70),
        max_condition=2**22,
    ),
    "float32": Precision(
        "float32",
        bits=24,
        struct_code="f",
        offsets=(1e4, -1e4, 1e3, 1e5),
        value_scales=(2.0**-12, 2.0**12),
        weight_scales=(2.0**-30, 2.0**40),
        max_condition=2**8,
    ),
}


def has_full_rank(columns: Sequence[Sequence[float]]) -> bool:
    exact = [[fmpq(*entry.as_integer_ratio()) for entry in column] for column in columns]
    return fmpq_mat(exact).rank() == len(columns)
