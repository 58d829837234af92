"""Derivatives by central differences."""

from collections.abc import Callable

from flint import arb, ctx

from verifier.exact.errors import Undecided
from verifier.exact.estimates.accuracy import ACCEPTED, finite, size, widened


def derivative_of(f: Callable[[arb], arb], point: arb) -> arb:
    """The slope at the point, from seven calls. A kink or a jump is refused."""
    scale = arb(1) if point.contains(0) else min(arb(1), size(point))
    centre = finite(f(point))
    # The long step is for a function that is itself an estimate, with few digits to cancel.
    for bits in (ctx.prec // 6, 9):
        step = scale / 2**bits
        slopes, bends = [], []
        for h in (step, 2 * step, 4 * step):
            left, right = finite(f(point - h)), finite(f(point + h))
            slopes.append((right - left) / (2 * h))
            bends.append((right + left - 2 * centre) / h)
        fine, coarse = (4 * slopes[0] - slopes[1]) / 3, (4 * slopes[1] - slopes[2]) / 3
        # The difference of the one-sided slopes, extrapolated to a step of zero.
        kink = (16 * bends[0] - 10 * bends[1] + bends[2]) / 7
        error = size((fine - coarse).mid()) + size(kink.mid())
        slope = widened(fine + (fine - coarse) / 15, 2 * error)
        allowed = ACCEPTED * (arb(1) if slope.contains(0) else size(slope))
        if slope.rad() <= allowed:
            return slope
        if error > 100 * fine.rad():
            break
    raise Undecided("the slopes near this point do not settle; there may be a kink")
