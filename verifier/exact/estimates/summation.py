"""Infinite series: summed while the terms matter, or extrapolated where they follow a law."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from math import comb

from flint import arb, arb_mat

from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.estimates.accuracy import (
    NEGLIGIBLE,
    TARGET,
    finite,
    size,
    total,
    widened,
)

_COUNTS = (24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536)
# Single terms are looked at this far out, for a second hump or a change of formula.
_HORIZON = 2_000
_ORDER = 16


def series_of(f: Callable[[int], arb], start: int) -> arb:
    """The sum of f(start), f(start + 1), and so on without end."""
    term = cache(lambda index: finite(f(start + index)))
    for count in _COUNTS:
        terms = [term(index) for index in range(count)]
        result = _summed(terms, term)
        if result is None:
            result = _accelerated(terms, term, max(start, 1))
        if result is None and count >= 48 and _has_gaps(terms):
            pairs = [a + b for a, b in zip(terms[::2], terms[1::2], strict=True)]
            result = _accelerated(pairs, lambda i: term(2 * i) + term(2 * i + 1), 1)
        if result is not None:
            return result
    raise Undecided("the series does not converge, or too slowly")


def _has_gaps(terms: Sequence[arb]) -> bool:
    return any(all(term.contains(0) for term in terms[first::2]) for first in (-16, -15))


def _scouts(term: Callable[[int], arb], count: int) -> Iterator[tuple[int, arb]]:
    """Later terms, at places of either parity, until one is too large to compute."""
    index = count
    while index < max(_HORIZON, 4 * count):
        index += index // 3 | 1
        try:
            yield index, term(index)
        except (VerifierError, OverflowError):
            return


def _summed(terms: Sequence[arb], term: Callable[[int], arb]) -> arb | None:
    """The partial sum, if the last terms and the later ones are too small to matter."""
    mass = total(map(size, terms))
    last, before = total(map(size, terms[-8:])), total(map(size, terms[-16:-8]))
    if mass.is_zero() or not last <= TARGET / 10 * mass:
        return None
    if not (2 * last <= before or last <= NEGLIGIBLE**2 * mass):
        return None
    rest, previous = 4 * last, size(last)
    for index, value in _scouts(term, len(terms)):
        # A rise, however low, is the foot of a hump or the start of divergence.
        if value.abs_lower() > previous and not previous.is_zero():
            return None
        rest += index * size(value)
        previous = previous if value.contains(0) else size(1000 * value)
    return widened(total(terms), rest) if rest <= TARGET * mass else None


def _accelerated(terms: Sequence[arb], term: Callable[[int], arb], first: int) -> arb | None:
    """The sum by Levin's u-transform, which would give a divergent series a value too."""
    count = len(terms)
    recent = terms[-_ORDER - 6 :]
    ratio = 1 if recent[-1] * recent[-2] > 0 else -1
    if not all(ratio * a * b > 0 for a, b in pairwise(recent)):
        return None
    sums = list(accumulate(terms))

    def transform(end: int, order: int) -> arb:
        places = range(end - order - 1, end)
        weights = [
            (-1) ** j * comb(order, j) * arb(first + i) ** (order - 2) / terms[i]
            for j, i in enumerate(places)
        ]
        return total(w * sums[i] for w, i in zip(weights, places, strict=True)) / total(weights)

    best = transform(count, _ORDER)
    error = size(best - transform(count - 5, _ORDER)) + size(best - transform(count, _ORDER - 2))
    if not 8 * error <= TARGET * total(map(size, terms)):
        return None
    return widened(best, 8 * error) if _keeps_falling(term, count, first, ratio) else None


def _keeps_falling(term: Callable[[int], arb], count: int, first: int, sign: int) -> bool:
    """Whether the terms are r^k k^p (c + d/k + ...), far out too, with a sum that converges."""

    def shape(index: int) -> list[arb]:
        k = arb(first + index)
        return [k, k.log(), *(k**-power for power in range(_ORDER - 2))]

    places = range(count - _ORDER, count)
    logarithms = arb_mat([[abs(term(index)).log()] for index in places])
    law = arb_mat([shape(index) for index in places]).solve(logarithms, algorithm="approx")
    rate, power = law[0, 0], law[1, 0]
    if not (rate < -1e-5 or (abs(rate) < 1e-9 and power < (-1.05 if sign > 0 else -0.05))):
        return False
    checked = 0
    for index, value in _scouts(term, count):
        expected = (arb_mat([shape(index)]) * law)[0, 0].exp() * term(count - 1).sgn()
        if not abs(value / expected - sign ** (index - count + 1)) < 1e-5:
            return False
        checked += 1
    return checked >= 3
