"""The same problem with one difficulty taken out. Which one cures a failure names the fault."""

import math
from collections.abc import Iterable, Iterator

from verifier.testing.cases import Case
from verifier.testing.designs import has_full_rank

Variants = Iterator[tuple[str, Case]]


def same_distribution(case: Case) -> Variants:
    """Cases that describe exactly the same law, so a function should answer them alike."""
    yield "scale of the weights", _rescaled_weights(case)
    yield "row order", case.sorted()
    yield "zero weights", _without_zero_weights(case)
    yield "row order", case.with_rows(reversed(range(case.size)))


def easier_samples(case: Case) -> Variants:
    """Dropping rows comes late, because it takes other difficulties out with them."""
    least, most = min(case.entries), max(case.entries)
    if 0 < 100 * (most - least) < abs(least):
        yield "cancellation", case.map_entries(lambda entry: entry - least)
    total = math.fsum(case.weights or ())
    yield "scale of the weights", _rescaled_weights(case)
    yield "scale of the weights", case.map_weights(lambda weight: weight / total)
    yield "row order", case.sorted()
    yield "repeated values", _spread_repeats(case)
    yield "zero weights", _without_zero_weights(case)
    scale = binary_scale(case.entries)
    if not 1e-3 < scale < 1e3:
        yield "scale of the values", case.map_entries(lambda entry: entry / scale)


def easier_regressions(case: Case) -> Variants:
    response, *design = case.columns
    scales = [binary_scale(column) for column in design]
    if max(scales) > 100 * min(scales) or not 1e-3 < max(scales) < 1e3:
        alike = [
            tuple(entry / scale for entry in column)
            for column, scale in zip(design, scales, strict=True)
        ]
        yield "columns of unlike scale", Case((response, *alike))
    independent: list[tuple[float, ...]] = []
    for column in design:
        if has_full_rank([*independent, column]):
            independent.append(column)
    if len(independent) < len(design):
        yield "collinear columns", Case((response, *(independent or [(1.0,) * case.size])))


def binary_scale(numbers: Iterable[float]) -> float:
    """The power of two at or below the largest magnitude. Dividing by it does not round."""
    return math.ldexp(1, math.frexp(max(map(abs, numbers)) or 1)[1] - 1)


def _rescaled_weights(case: Case) -> Case:
    scale = binary_scale(case.weights or [1])
    return case.map_weights(lambda weight: weight / scale)


def _without_zero_weights(case: Case) -> Case:
    return case.with_rows(row for row, weight in enumerate(case.exact_weights) if weight)


def _spread_repeats(case: Case) -> Case:
    """Repeated values moved apart a little, with their order kept."""
    values = case.columns[0]
    step = binary_scale(values) / 2**16
    return case.with_column(0, (v + step * values[:row].count(v) for row, v in enumerate(values)))
