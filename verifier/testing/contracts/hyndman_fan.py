"""Sample quantiles by NumPy's names: the nine of Hyndman and Fan (1996), and four older ones."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from verifier.testing.contracts.quantiles import HALF, SMALL_TOTAL, Minimisers, Quantile
from verifier.testing.expectations import Breach, Expectation, readable
from verifier.testing.inputs import Case, Precision
from verifier.testing.options import has_integer_weights
from verifier.testing.returned import Returned

# The places, counted from 1, that a method may read among n sorted values at level q.
# A place between two whole ones is read by linear interpolation.
PlaceRule = Callable[[int, Fraction], list[Fraction | int]]


def _plotting(alpha: Fraction | int, beta: Fraction | int) -> PlaceRule:
    return lambda n, q: [q * (n + 1 - alpha - beta) + alpha]


def _from_linear(*picks: Callable[[Fraction], Fraction | int]) -> PlaceRule:
    return lambda n, q: [pick(q * (n - 1) + 1) for pick in picks]


_PLACES: dict[str, PlaceRule] = {
    "linear": _plotting(1, 1),
    "closest_observation": lambda n, q: [round(n * q)],  # a tie goes to the even place
    "interpolated_inverted_cdf": _plotting(0, 1),
    "hazen": _plotting(HALF, HALF),
    "weibull": _plotting(0, 0),
    "median_unbiased": _plotting(Fraction(1, 3), Fraction(1, 3)),
    "normal_unbiased": _plotting(Fraction(3, 8), Fraction(3, 8)),
    "lower": _from_linear(math.floor),
    "higher": _from_linear(math.ceil),
    "midpoint": _from_linear(lambda place: Fraction(math.floor(place) + math.ceil(place), 2)),
    "nearest": _from_linear(lambda h: math.floor(h + HALF), lambda h: math.ceil(h - HALF)),
}
_STEPPED = ("closest_observation", "lower", "higher", "midpoint", "nearest")
# These two are minimisers of the pinball risk, and so take any weights.
AS_CONVENTION = {"inverted_cdf": "lower", "averaged_inverted_cdf": "midpoint"}
METHODS = (*_PLACES, *AS_CONVENTION)


@dataclass(kw_only=True)
class ByMethod(Minimisers):
    def breach(self, answer: Returned) -> Breach | None:
        distance = min(max(low - answer[0], answer[0] - high) for low, high in self.accepted)
        size = abs(self.interval[0])
        return self.miss(distance, min(size, max(self.values) - min(self.values) or size))

    def describe(self) -> str:
        return readable(self.interval[0])


class SampleQuantile(Quantile):
    """Weights, if the function needs them, count rows."""

    tries_weights = freezes_weights = False

    def __init__(self, name: str, method: str) -> None:
        super().__init__(name)
        self.method = method

    def expect_at(self, level: Fraction, case: Case, precision: Precision) -> Expectation | None:
        if not has_integer_weights(case):
            return None
        rows = sorted(zip(case.exact_columns[0], case.exact_weights, strict=True))
        counts = list(accumulate(int(weight) for _, weight in rows))
        n = counts[-1]

        def value(place: Fraction | int) -> Fraction:
            place = min(max(place, 1), n)
            low, high = (rows[bisect_left(counts, f(place))][0] for f in (math.floor, math.ceil))
            return low + (place % 1) * (high - low)

        levels, is_stepped = [level], self.method in _STEPPED
        if not is_stepped or n * level.denominator > SMALL_TOTAL:
            slack = 16 * precision.epsilon
            steps = (Fraction(round(2 * m * level), 2 * m) for m in (n, n - 1) if m)
            levels += [level - slack, level + slack, *(q for q in steps if abs(q - level) <= slack)]
        places = [place for q in levels for place in _PLACES[self.method](n, q)]
        picks = list(map(value, places))
        ends = value(math.floor(min(places))), value(math.ceil(max(places)))
        return ByMethod(
            interval=(picks[0], picks[0]),
            convention="lower",
            accepted=[(p, p) for p in sorted(set(picks))]
            if is_stepped
            else [(min(picks), max(picks))],
            values=[entry for entry, _ in rows],
            tolerance=8 * precision.epsilon * max(map(abs, ends)),
            reason="8ε of the values on either side; a level that rounds may move by 16ε",
        )
