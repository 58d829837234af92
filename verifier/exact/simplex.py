"""Nonnegative solutions of sparse rational linear systems."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any


def solve(columns: Sequence[Mapping[Hashable, Any]], unit_row: Hashable) -> dict[int, Any] | None:
    """Weights ≥ 0 under which the columns add up to 1 in `unit_row` and to 0 in every other."""
    table: dict[Hashable, dict[int, Any]] = defaultdict(dict)
    for position in _usable(columns, unit_row):
        for name, value in columns[position].items():
            table[name][position] = value
    if unit_row not in table:
        return None
    target = table.pop(unit_row)
    rows = sorted(table.values(), key=len)
    # The other rows are homogeneous, so any basis is feasible: look for a ray that raises `target`.
    basis: dict[int, dict[int, Any]] = {}
    for row in rows:
        if row:
            entering = max(row)
            _pivot(row, entering, [*rows, target])
            basis[entering] = row
    while rising := [position for position, value in target.items() if value > 0]:
        entering = min(rising)  # Bland's rule, which cannot cycle
        blocking = [basic for basic, row in basis.items() if row.get(entering, 0) > 0]
        if not blocking:
            ray = {basic: -row[entering] for basic, row in basis.items() if entering in row}
            return {at: weight / target[entering] for at, weight in {**ray, entering: 1}.items()}
        row = basis.pop(min(blocking))
        _pivot(row, entering, [*basis.values(), target])
        basis[entering] = row
    return None


def _usable(columns: Sequence[Mapping[Hashable, Any]], unit_row: Hashable) -> list[int]:
    """Drop each column with an entry that no other column could cancel."""
    alive = list(range(len(columns)))
    while True:
        signs = {(name, value > 0) for at in alive for name, value in columns[at].items()}
        stuck = {name for name, positive in signs if (name, not positive) not in signs}
        stuck.discard(unit_row)
        if not stuck:
            return alive
        alive = [at for at in alive if stuck.isdisjoint(columns[at])]


def _pivot(row: dict[int, Any], entering: int, rows: Sequence[dict[int, Any]]) -> None:
    scale = row[entering]
    for position in row:
        row[position] /= scale
    for other in rows:
        if other is not row and (factor := other.get(entering)):
            for position, value in row.items():
                if difference := other.get(position, 0) - factor * value:
                    other[position] = difference
                else:
                    del other[position]
