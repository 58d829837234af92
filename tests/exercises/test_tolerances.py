from fractions import Fraction
from math import ceil, floor

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from verifier.exact.errors import VerifierError
from verifier.exercises import Key, Mistake, Part
from verifier.exercises.tolerances import numeral, places_for, ranges

values = st.builds(Fraction, st.integers(-4000, 4000), st.sampled_from([1, 7, 16, 2000, 10**6 + 3]))
gaps = st.builds(Fraction, st.integers(-20, 20), st.sampled_from([1, 3000, 10**4, 10**6]))


def key(value):
    return Key("", str(value), "", ((value, value),))


def part(right, *wrong):
    return Part("a", "", key(right), tuple(Mistake(key(value), "") for value in wrong), "")


def roundings(value, places):
    """Both ways at a tie."""
    scaled, half = value * 10**places, Fraction(1, 2)
    return {Fraction(n, 10**places) for n in (floor(scaled + half), ceil(scaled - half))}


@settings(max_examples=400)
@given(values, gaps)
def test_a_range_takes_each_right_rounding_and_no_other_answer(right, gap):
    assume(gap)
    places = places_for("kind", [part(right, right + gap)])
    ((low, high),) = ranges(key(right), places)
    for more in range(places, places + 5):
        assert all(low <= typed <= high for typed in roundings(right, more))
        assert not any(low <= typed <= high for typed in roundings(right + gap, more))
    unit = Fraction(1, 10**places)
    taken = {n * unit for n in range(ceil(low / unit), floor(high / unit) + 1)}
    assert taken == roundings(right, places)
    assert (low <= 0 <= high) == (right == 0)
    assert Fraction(numeral(low)) == low
    assert len(numeral(high).partition(".")[2]) <= places + 1


def test_a_mistake_too_close_for_doubles_is_refused():
    with pytest.raises(VerifierError, match="no tolerance"):
        places_for("kind", [part(Fraction(1, 3), Fraction(1, 3) + Fraction(1, 10**20))])
