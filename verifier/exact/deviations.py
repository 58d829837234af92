"""The linear fit of least pinball loss, by the simplex method in rational arithmetic.

A best fit passes through as many points as it has coefficients. Each step lets go of one of them
and moves as far as the loss falls, which is to a weighted quantile.
"""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from verifier.exact import simplex
from verifier.exact.errors import LimitExceeded

# Rows times coefficients times steps.
MAX_FIT_WORK = 3_000_000
_ZERO = fmpq(0)


class VertexFit(NamedTuple):
    coefficients: list[fmpq]
    # The rows through which it passes, one for each coefficient.
    through: list[int]
    # Other fits that are as good. Every best fit is in the affine span of all of them.
    rivals: list[list[fmpq]]


def least_deviations(
    rows: Sequence[Sequence[fmpq]], targets: Sequence[fmpq], weights: Sequence[fmpq], level: fmpq
) -> VertexFit:
    """The columns are independent, the weights positive, and the level strictly within (0, 1).

    >>> line = [[fmpq(1), fmpq(x)] for x in (0, 1, 2, 3)]
    >>> least_deviations(line, [fmpq(y) for y in (1, 3, 9, 7)], [fmpq(1)] * 4, fmpq(1, 2))[0]
    [1, 2]
    """
    design, size = fmpq_mat([list(row) for row in rows]), len(rows[0])
    # An infinitely small second part of each target breaks ties, so that no step can cycle.
    draw = random.Random(0)
    both = fmpq_mat([[y, draw.getrandbits(64)] for y in targets])
    reduced = design.transpose().rref()[0].tolist()
    through = [next(i for i, entry in enumerate(row) if entry != 0) for row in reduced]
    for _ in range(MAX_FIT_WORK // (len(rows) * size)):
        inverse = fmpq_mat([list(rows[i]) for i in through]).inv()
        fit = inverse * fmpq_mat([[both[i, 0], both[i, 1]] for i in through])
        residuals = list(map(tuple, (both - design * fit).tolist()))
        pulls = [w * (level - int(r < (0, 0))) for w, r in zip(weights, residuals, strict=True)]
        for i in through:
            pulls[i] = _ZERO
        moves = design * inverse
        totals = (fmpq_mat([pulls]) * moves).entries()
        # The rate at which the loss changes as the fit leaves a point upwards or downwards.
        edges = [
            (weights[i] * (1 - level if sign > 0 else level) - sign * totals[j], j, sign)
            for j, i in enumerate(through)
            for sign in (1, -1)
        ]
        slope, place, sign = min(edges)
        if slope >= 0:
            coefficients = [fit[j, 0] for j in range(size)]
            flat = [(j, sign) for slope, j, sign in edges if slope == 0]
            steps = _flat_steps(flat, moves.tolist(), residuals, through)
            start = fmpq_mat(size, 1, coefficients)
            rivals = [(start + inverse * fmpq_mat(size, 1, step)).entries() for step in steps]
            return VertexFit(coefficients, through, rivals)
        rates = [sign * moves[i, place] for i in range(len(rows))]
        crossings = sorted(
            (residual[0] / rate, residual[1] / rate, i)
            for i, (residual, rate) in enumerate(zip(residuals, rates, strict=True))
            if rate != 0 and i not in through and (residual < (0, 0)) == (rate < 0)
        )
        for *_, i in crossings:
            if (slope := slope + weights[i] * abs(rates[i])) >= 0:
                through[place] = i
                break
    raise LimitExceeded("the fit is past the limit of work; use fewer rows or fewer functions")


def _flat_steps(
    flat: Sequence[tuple[int, int]],
    moves: Sequence[Sequence[fmpq]],
    residuals: Sequence[tuple[fmpq, ...]],
    through: Sequence[int],
) -> Iterator[list[fmpq]]:
    """Changes of the fit at the points that it passes through, which leave the loss as it is.

    They mix the flat edges, and may move no other row that is on the fit to its dear side.
    """
    sides = {i: -1 if r < (0, 0) else 1 for i, r in enumerate(residuals) if i not in through}
    tight = [i for i in sides if residuals[i][0] == 0]
    for wanted in range(len(flat)):
        columns: list[dict] = [
            {i: sides[i] * sign * moves[i][j] for i in tight if moves[i][j] != 0}
            for j, sign in flat
        ]
        columns[wanted]["unit"] = fmpq(1)
        mix = simplex.solve([*columns, *({i: fmpq(1)} for i in tight)], "unit")
        if mix is None:
            continue
        step = [_ZERO] * len(through)
        for index, (j, sign) in enumerate(flat):
            step[j] = sign * fmpq(mix.get(index, 0))
        rates = {i: sum(m * s for m, s in zip(moves[i], step, strict=True)) for i in sides}
        reach = (residuals[i][0] / rate for i, rate in rates.items() if sides[i] * rate > 0)
        length = min(reach, default=fmpq(1))
        yield [length * one for one in step]
