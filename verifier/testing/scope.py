"""Narrowing an audit to the inputs that a function says it supports."""

import math
from collections.abc import Callable
from typing import NamedTuple

from verifier.testing.cases import Case
from verifier.testing.designs import has_full_rank

MAX_COUNT = 1000
LIKE_SCALES = 100


class Assumption(NamedTuple):
    """`impose` returns a case that meets the assumption, or None to discard the case."""

    argument: str
    impose: Callable[[Case], Case | None]


def _only_if(holds: Callable[[Case], bool]) -> Callable[[Case], Case | None]:
    return lambda case: case if holds(case) else None


def _has_positive_weights(case: Case) -> bool:
    return all(case.weights or ())


def has_integer_weights(case: Case) -> bool:
    return all(weight.is_integer() and weight <= MAX_COUNT for weight in case.weights or ())


def _has_like_scales(case: Case) -> bool:
    scales = [max(map(abs, column)) for column in case.columns[1:] if any(column)]
    return all(max(scales) <= LIKE_SCALES * scale for scale in scales)


def _normalized(case: Case) -> Case:
    total = math.fsum(case.weights or ())
    return case.map_weights(lambda weight: weight / total)


def _distinct(case: Case) -> Case:
    """The heaviest row of each value is kept, so that some weight is left."""
    lightest_first = sorted(range(case.size), key=case.exact_weights.__getitem__)
    return case.with_rows(sorted({case.columns[0][row]: row for row in lightest_first}.values()))


# Imposed in this order: those that change a case come before those that only check it.
ASSUMPTIONS = {
    "distinct": Assumption("values", _distinct),
    "sorted": Assumption("values", Case.sorted),
    "normalized-weights": Assumption("weights", _normalized),
    "intercept": Assumption("X", lambda case: case.with_column(1, [1.0] * case.size)),
    "positive-weights": Assumption("weights", _only_if(_has_positive_weights)),
    "integer-weights": Assumption("weights", _only_if(has_integer_weights)),
    "interior-level": Assumption("level", _only_if(lambda case: case.level not in (0, 1))),
    "like-scales": Assumption("X", _only_if(_has_like_scales)),
    "full-rank": Assumption("X", _only_if(lambda case: has_full_rank(case.columns[1:]))),
}


def within(case: Case, low: float, high: float) -> Case:
    """The case shrunk and shifted until it fits the range, so that its ties survive."""
    least, most = min(case.entries), max(case.entries)
    if low <= least and most <= high:
        return case
    scale = 1.0
    while scale * (most - least) > high - low:
        scale /= 2
    if least < low:
        return case.map_entries(lambda entry: low + scale * (entry - least))
    return case.map_entries(lambda entry: high - scale * (most - entry))
