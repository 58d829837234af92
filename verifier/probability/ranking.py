"""Sorting outcomes and merging the equal ones."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from verifier.exact.columns import total
from verifier.exact.errors import Undecided
from verifier.exact.scalar import Value, as_expression, is_symbolic


def rank(keys: Sequence[Any]) -> tuple[list[Any], list[int], bool]:
    """The distinct keys, the place of each key among them, and whether they increase."""
    if not keys or _is_hashable(keys[0]):
        distinct = sorted(set(keys))
        place_of = dict(zip(distinct, range(len(distinct)), strict=True))
        return distinct, list(map(place_of.__getitem__, keys)), True
    runs, is_ordered = _runs_of_equals(keys)
    places = [0] * len(keys)
    for place, run in enumerate(runs):
        for index in run:
            places[index] = place
    return [keys[run[0]] for run in runs], places, is_ordered


def merge_repeats(keys: Sequence[Any], weights: Sequence[Any]) -> tuple[list[Any], list[Any], bool]:
    """The distinct keys, the total weight of each, and whether the keys are in increasing order."""
    if _is_hashable(keys[0]):
        merged = dict(zip(keys, weights, strict=True))
        if len(merged) < len(keys):
            merged = dict.fromkeys(merged, 0)
            for key, weight in zip(keys, weights, strict=True):
                merged[key] += weight
        distinct = sorted(merged)
        return distinct, list(map(merged.__getitem__, distinct)), True
    runs, is_ordered = _runs_of_equals(keys)
    sums = [total([weights[index] for index in run]) for run in runs]
    return [keys[run[0]] for run in runs], sums, is_ordered


def _is_hashable(key: Any) -> bool:
    """Integers and tuples of them are equal when they look equal. Values need a comparison."""
    return type(key[0] if type(key) is tuple else key) is int


def _runs_of_equals(values: Sequence[Value]) -> tuple[list[list[int]], bool]:
    """The indices of equal values. Where a parameter hides the order, formulas sort by shape."""
    indices, is_ordered = range(len(values)), True
    try:
        order = sorted(indices, key=values.__getitem__)
    except Undecided:
        if not any(map(is_symbolic, values)):
            raise
        order = sorted(indices, key=lambda index: as_expression(values[index]).sort_key())
        is_ordered = False
    return [list(run) for _, run in groupby(order, values.__getitem__)], is_ordered
