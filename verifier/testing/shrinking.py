"""Making a failing case as small and as plain as it can be while it still fails."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from verifier.testing.cases import Case, Column
from verifier.testing.variants import binary_scale

# Rows are removed in pairs, which keeps a tie, once there are no more than this.
FEW_ROWS = 12


def complexity(case: Case) -> tuple[object, ...]:
    """Orders cases from the plainest. Every step of shrinking lowers it, so shrinking ends."""
    numbers = [*case.entries, *(case.weights or ()), case.level or 0.5]
    return (
        case.weights is not None,
        case.size,
        len(case.columns),
        # A weight stays zero only if the failure needs it, or it would be blamed.
        (case.weights or ()).count(0),
        sum(len(repr(number)) for number in numbers),
        sum(weight != 1 for weight in case.weights or ()),
        sum(map(abs, numbers)),
        case.columns,
    )


def simpler_cases(case: Case) -> Iterator[Case]:
    """Candidates, the boldest first."""
    yield from _fewer_rows(case)
    if len(case.columns) > 2:
        for dropped in range(1, len(case.columns)):
            yield replace(case, columns=case.columns[:dropped] + case.columns[dropped + 1 :])
    if case.weights is not None:
        yield from (replace(case, weights=weights) for weights in _plainer_weights(case.weights))
    if case.level is not None:
        yield replace(case.map_weights(lambda _: 1.0), level=0.5)
        for level in (0.5, 0.25, 0.75, 0.0, 1.0, round(case.level, 1), round(case.level, 2)):
            yield replace(case, level=level)
    # All columns at once first, since a prediction and its target often fail only together.
    for entries in _plainer_columns(tuple(case.entries)):
        starts = range(0, len(entries), case.size)
        yield replace(case, columns=tuple(entries[start : start + case.size] for start in starts))
    for position, column in enumerate(case.columns):
        yield from (case.with_column(position, plainer) for plainer in _plainer_columns(column))
    yield case.sorted()
    for position, column in enumerate(case.columns):
        yield from (case.with_column(position, plainer) for plainer in _plainer_entries(column))
    if case.weights is not None:
        for weights in _plainer_entries(case.weights):
            yield replace(case, weights=weights)


def _fewer_rows(case: Case) -> Iterator[Case]:
    rows, length = range(case.size), case.size // 2
    while length:
        for start in rows[::length]:
            yield case.with_rows([*rows[:start], *rows[start + length :]])
        length //= 2
    if not 2 < case.size <= FEW_ROWS:
        return
    for first, second in combinations(rows, 2):
        yield case.with_rows(row for row in rows if row not in (first, second))
        if case.weights is not None:
            merged = _with_entry(case.weights, first, case.weights[first] + case.weights[second])
            yield replace(case, weights=merged).with_rows(row for row in rows if row != second)


def _plainer_weights(weights: Column) -> Iterator[Column]:
    least, most = min(filter(None, weights)), max(weights)
    yield (1.0,) * len(weights)
    for filler in (least / 2, 2 * most):
        yield tuple(weight or filler for weight in weights)
    for unit in (1.0, _rounded(most, 1)):
        yield tuple(unit if weight else 0.0 for weight in weights)
    for unit in (least, least / 2, least / 3, most / 9, binary_scale(weights) / 64):
        yield tuple(float(round(weight / unit)) for weight in weights)
    yield tuple(weight / binary_scale([least]) for weight in weights)
    yield tuple(_rounded(weight, 1) for weight in weights)


def _plainer_columns(column: Column) -> Iterator[Column]:
    ranks = {entry: float(rank) for rank, entry in enumerate(sorted(set(column)))}
    least, scale = min(column), binary_scale(column)
    for origin in (0.0, _rounded(least, 1)):
        yield tuple(origin + ranks[entry] for entry in column)
    yield tuple(entry - least for entry in column)
    yield tuple(0.0 - entry for entry in column)
    for unit in (scale, scale / 8, 2, 1):
        yield tuple(float(round(entry / unit)) for entry in column)
    for digits in (1, 2, 4, 8):
        yield tuple(_rounded(entry, digits) for entry in column)


def _plainer_entries(column: Column) -> Iterator[Column]:
    for row, entry in enumerate(column):
        whole = float(round(entry))
        nearby = [
            abs(entry),
            whole,
            float(int(entry / 2)),
            *(_rounded(entry, d) for d in (1, 2, 4, 9)),
        ]
        if 1 < abs(whole) < 10:
            nearby.append(abs(whole) - 1)
        for plainer in dict.fromkeys([0.0, 1.0, *nearby]):
            yield _with_entry(column, row, plainer)


def _with_entry(column: Column, row: int, entry: float) -> Column:
    return (*column[:row], entry, *column[row + 1 :])


def _rounded(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
