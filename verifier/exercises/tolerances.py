"""Ranges of accepted answers, for course systems that compare decimals.

A student is told to round to d places. Let u be 10^-d, and r a key rounded to d places. Every
rounding of the key to d or more places is within u/2 of r, and every other decimal of d places is
at least u from r. So r ± 0.6u takes the first and none of the second, with room for a system's
floats. The same range around a mistake holds all of its roundings, and d grows until no such range
meets one of the key.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from verifier.exact.digits import fixed, magnitude, rounded
from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.exact.real import Real
from verifier.exact.signs import compare, sign
from verifier.exercises.exercise import Exercise, Key, Part
from verifier.exercises.grading import LEAST_DIGITS

USUAL_PLACES = 3
# Course systems hold doubles, which keep 15 digits; a range's centre takes two more than d.
MAX_DIGITS = 13
_MARGIN = Fraction(3, 5)


class Range(NamedTuple):
    low: Fraction
    high: Fraction

    @property
    def centre(self) -> Fraction:
        return (self.low + self.high) / 2

    @property
    def radius(self) -> Fraction:
        return (self.high - self.low) / 2


def ranges(key: Key, places: int) -> list[Range]:
    """One range for each span of the key. Their ends have at most `places + 1` decimals."""
    return [Range(_around(low, places).low, _around(high, places).high) for low, high in key.spans]


def places_for(kind: str, parts: Iterable[Part]) -> int:
    """The fewest places, from the usual three, that tell each key from its mistakes and from 0."""
    parts = [part for part in parts if not part.options]
    sizes = [magnitude(end) for p in parts for span in p.key.spans for end in span if sign(end)]
    fewest = max([USUAL_PLACES, *(LEAST_DIGITS - 1 - size for size in sizes)])
    for places in range(fewest, MAX_DIGITS - max([-1, *sizes])):
        if all(_separates(part, places) for part in parts):
            return places
    keys = shown(", ".join(part.exact for part in parts))
    raise VerifierError(
        f"{kind}: no tolerance within {MAX_DIGITS} digits marks {keys}; rescale the question, "
        "require keys further from their mistakes, or use --format html"
    )


def require_numbers(system: str, exercises: Iterable[Exercise]) -> None:
    for exercise in exercises:
        for part in exercise.parts:
            if part.key.letters and not part.choices:
                raise VerifierError(
                    f"{exercise.kind} ({part.label}): {system} cannot mark a formula such as "
                    f"{part.exact}; add `choices` to the part, or use --format html or --roster"
                )


def instruction(places: int) -> str:
    return f"Enter a whole number, or a decimal rounded to {places} places, and not a fraction."


def numeral(value: Fraction) -> str:
    """A decimal that ends, written in full and with no exponent."""
    places = 0
    while 10**places % value.denominator:
        places += 1
    return fixed(value, places)


def in_points(points: Fraction) -> str:
    return f"{numeral(points)} point{'s' * (points != 1)}"


def as_json_number(points: Fraction) -> int | float:
    """Points have two decimals at most, which a float gives back."""
    return points.numerator if points.denominator == 1 else float(points)


def _around(value: Real, places: int) -> Range:
    unit = Fraction(1, 10**places)
    nearest = rounded(value, places)
    if nearest.denominator == 1 and compare(value, nearest) == 0:
        return Range(nearest, nearest)
    for tie in (nearest - unit / 2, nearest + unit / 2):
        if compare(value, tie) == 0:  # both of its roundings are right
            nearest = tie
    return Range(nearest - _MARGIN * unit, nearest + _MARGIN * unit)


def _separates(part: Part, places: int) -> bool:
    return not any(
        right.low <= wrong.high and wrong.low <= right.high
        for right in ranges(part.key, places)
        for mistake in part.mistakes
        for wrong in ranges(mistake.key, places)
    )
