"""The law of the set of candidates that tie for the least empirical risk."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from math import comb
from typing import Any

from flint import fmpq

from verifier.exact.digits import significant
from verifier.exact.errors import LimitExceeded
from verifier.exact.reading import read_fraction, shown
from verifier.exact.scalar import Value
from verifier.learning.dictionary import Dictionary
from verifier.learning.sample_sums import SampleSums, Winners
from verifier.probability.tally import rank

# A step is about a microsecond.
MAX_STEPS = 30_000_000
MAX_SAMPLE_SIZE = 1_000_000

# The cost of setting up one sum, and of each row of the law in it.
_STEPS_PER_PROBLEM = 60
_STEPS_PER_ROW = 3

_ZERO = fmpq(0)


def winner_weights(dictionary: Dictionary, n: int) -> dict[Winners, Any]:
    """The weight of each set of winners, out of the nth power of the law's weight."""
    if n > MAX_SAMPLE_SIZE:
        raise LimitExceeded(
            f"n={shown(n)} is past the limit of {MAX_SAMPLE_SIZE:,}; use a smaller n"
        )
    losses, weights = list(dictionary.losses()), dictionary.law.rows.weights
    constants = dictionary.constants()
    if constants is not None:
        distinct, places, _ = rank(constants)
        order = [places.index(place) for place in range(len(distinct))]
        slopes = [
            [(row[j] - row[i]) / (constants[j] - constants[i]) for i, j in pairwise(order)]
            for row in losses
        ]
        if len(distinct) > 1 and all(a <= b for row in slopes for a, b in pairwise(row)):
            return {
                tuple(i for i, place in enumerate(places) if first <= place <= last): weight
                for (first, last), weight in _convex_runs(slopes, weights, n).items()
                if weight != 0
            }
    sums = SampleSums(losses, weights, n)
    _require_affordable(sums.cost())
    return sums.winners()


def _convex_runs(
    slopes: list[list[Value]], weights: Sequence[Any], n: int
) -> dict[tuple[int, int], Any]:
    """For sorted constants whose losses are convex, the weight of each run of winners.

    The summed slope S_j from constant j to the next increases with j. So the first winner is at
    most j when S_j >= 0. And S_i = S_j = 0 needs equal slopes on every draw, so every event here
    is about one sum.
    """
    gaps = len(slopes[0])
    spans = [sum(comb(len(list(run)) + 1, 2) for _, run in groupby(row)) for row in slopes]
    _require_affordable(_STEPS_PER_ROW * sum(spans) + _STEPS_PER_PROBLEM * max(spans))
    problems = {}
    for i in range(gaps):
        for j in range(i, gaps):
            rows = [k for k, row in enumerate(slopes) if row[i] == row[j]]
            pairs = [(slopes[k][i], _ZERO) for k in rows]
            if j > i and not (pairs and min(pairs)[0] <= 0 <= max(pairs)[0]):
                break
            problems[i, j] = SampleSums(pairs, [weights[k] for k in rows], n)
    _require_affordable(sum(problem.cost() for problem in problems.values()))
    signs = {span: defaultdict(int, sums.winners()) for span, sums in problems.items()}
    flat = defaultdict(int, {span: found[0, 1] for span, found in signs.items()})

    runs = {
        (i, j + 1): flat[i, j] - flat[i - 1, j] - flat[i, j + 1] + flat[i - 1, j + 1]
        for i, j in problems
    }
    first_by = [0, *(signs[j, j][1,] + flat[j, j] for j in range(gaps)), sum(weights) ** n]
    alone = [after - before for before, after in pairwise(first_by)]
    for (first, _), weight in runs.items():
        alone[first] -= weight
    return runs | {(j, j): weight for j, weight in enumerate(alone)}


def _require_affordable(steps: int) -> None:
    if steps > MAX_STEPS:
        raise LimitExceeded(
            f"the selection law needs about {significant(read_fraction(steps), 2)} steps, past the "
            f"limit of {MAX_STEPS:,}; use a smaller n, fewer candidates or rounder numbers"
        )
