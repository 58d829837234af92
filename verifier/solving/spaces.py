"""Weighted rows on which some variables all have values."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any

import sympy

from verifier.exact.cases import Conditions
from verifier.exact.columns import selected, total
from verifier.exact.errors import LimitExceeded
from verifier.exact.scalar import quotient
from verifier.probability.integration.iterated import Measure
from verifier.probability.weights import Weights, read_weights

MAX_COMBINED_ROWS = 1_000_000


class Varying(sympy.Dummy):
    """The value of a variable that is integrated over."""


@dataclass(frozen=True)
class Space:
    """Weights are the library's values, up to a common factor, and none is zero.

    The cell of a continuous variable is a symbol, whose law is in `continuous`. So is that of a
    discrete one whose values are not listed. A law may hold the symbols before it, and so may the
    weights and the conditions.
    """

    columns: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    weights: Sequence[Any] = (1,)
    conditions: Conditions = ()
    continuous: Mapping[sympy.Symbol, Measure] = field(default_factory=dict)
    # Whether the weights count the observations of one sample.
    is_sample: bool = False

    def __len__(self) -> int:
        return len(self.weights)

    def checked_weights(self) -> Weights:
        """The weights as a law is built on them."""
        if set(map(type, self.weights)) == {int}:
            return Weights(self.weights)
        return read_weights(self.weights, self.weights)

    def keeping(self, names: Collection[str]) -> Space:
        return replace(self, columns={name: self.columns[name] for name in names})

    def rows(self, indices: Sequence[int]) -> Space:
        columns = {name: selected(cells, indices) for name, cells in self.columns.items()}
        return replace(self, columns=columns, weights=selected(self.weights, indices))

    def times(self, other: Space) -> Space:
        """The rows of two independent spaces, in every combination."""
        _require_few(len(self) * len(other))
        return self._joined([other] * len(self), self.weights)

    def followed_by(self, conditionals: Sequence[Space]) -> Space:
        """Each row split by the conditional law at that row."""
        _require_few(sum(map(len, conditionals)))
        pairs = zip(self.weights, conditionals, strict=True)
        return self._joined(conditionals, [quotient(w, total(law.weights)) for w, law in pairs])

    def _joined(self, parts: Sequence[Space], shares: Sequence[Any]) -> Space:
        sizes = list(map(len, parts))
        columns = {
            name: [copy for copies in map(repeat, cells, sizes) for copy in copies]
            for name, cells in self.columns.items()
        }
        for name in parts[0].columns:
            columns[name] = [cell for part in parts for cell in part.columns[name]]
        everything = (self, *parts)
        return Space(
            columns,
            [share * w for share, part in zip(shares, parts, strict=True) for w in part.weights],
            tuple(dict.fromkeys(c for part in everything for c in part.conditions)),
            {symbol: law for part in everything for symbol, law in part.continuous.items()},
        )


def _require_few(rows: int) -> None:
    if rows > MAX_COMBINED_ROWS:
        raise LimitExceeded(
            f"the variables have {rows:,} combinations of values, past the limit of "
            f"{MAX_COMBINED_ROWS:,}; ask about fewer at once"
        )
