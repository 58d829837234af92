"""Limits, from values ever nearer to the point."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import prod

from flint import arb, ctx

from verifier.exact.balls import midpoint
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.estimates.accuracy import ACCEPTED, TARGET, finite, size, total, widened

# The remainders differ, so that a periodic sequence does not pass for a constant one.
_FAR = tuple(2 ** (20 * j) + j for j in range(1, 7))
# For a formula that cannot be computed far out, such as a sum of n terms.
_MODERATE = (50, 101, 202, 403)
_SMALL = tuple(range(11, 50, 3))
# No simple multiple of the reciprocal of a step is whole, which would hide sin(pi/x).
_STEP = Fraction(1_000_003, 1_618_033)
_UNSETTLED = "the values do not settle on a limit"


def limit_of(f: Callable[[Fraction], arb], point: arb | None, side: int) -> arb:
    """The limit from above (side 1), below (-1) or both (0). None is infinity, of that sign."""
    if side == 0:
        below, above = limit_of(f, point, -1), limit_of(f, point, 1)
        if not below.overlaps(above):
            raise Undecided("the limits from the two sides differ")
        return below.union(above)

    def at(n: int) -> arb:
        return finite(
            f(Fraction(side * n) if point is None else midpoint(point) + side * _STEP / n)
        )

    if point is not None and not point.rad() * _FAR[-1] < 1e-3:
        raise Undecided("the point of the limit is not known well enough")
    values = _far_values(at)
    if len(values) >= 4:
        return _settled(values)
    if point is not None:
        at(_FAR[0])  # an undefined value is the better explanation
        raise Undecided(_UNSETTLED)
    values = [at(n) for n in _MODERATE]
    try:
        return _settled(values)
    except Undecided:
        return _extrapolated([*map(at, _SMALL), *values], _SMALL + _MODERATE)


def _far_values(at: Callable[[int], arb]) -> list[arb]:
    """As many as can be computed with digits to spare."""
    values = []
    with ctx.workprec(ctx.prec + 4 * _FAR[-1].bit_length()):
        for n in _FAR:
            try:
                value = at(n)
            except (VerifierError, OverflowError):
                break
            if value.rad() > TARGET * size(value) + 1e-30:
                break
            values.append(value)
    return values


def _settled(values: Sequence[arb]) -> arb:
    """The last value, if the changes shrink fast to almost nothing."""
    changes = [later - earlier for earlier, later in pairwise(values)]
    shrinks = all(16 * b.abs_lower() <= size(a) for a, b in pairwise(changes[-3:]))
    limit = widened(values[-1], changes[-1])
    if shrinks and limit.rad() <= ACCEPTED * (arb(1) if limit.contains(0) else size(limit)):
        return limit
    raise Undecided(_UNSETTLED)


def _extrapolated(values: Sequence[arb], places: Sequence[int]) -> arb:
    """The value at 0 of the polynomial in 1/n through the values, if fewer of them agree."""

    def through(part: slice) -> arb:
        return total(
            value * prod(arb(n) / (n - m) for m in places[part] if m != n)
            for value, n in zip(values[part], places[part], strict=True)
        )

    best = through(slice(None))
    limit = widened(best, 4 * (best - through(slice(-2))))
    if limit.rad() <= ACCEPTED * max(map(size, values)):
        return limit
    raise Undecided(_UNSETTLED)
