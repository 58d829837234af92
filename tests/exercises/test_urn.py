from collections import Counter
from itertools import combinations

from verifier.exercises.urn import Urn


def emptied(urn, draw):
    drawn = []
    while not urn.is_empty:
        drawn.append(draw())
        urn.finish()
    return drawn


def test_every_sequence_comes_once_when_sizes_depend_on_earlier_rolls():
    urn = Urn("a")
    drawn = emptied(urn, lambda: (first := urn.roll(5), urn.roll(first + 1)))
    assert sorted(drawn) == [(a, b) for a in range(5) for b in range(a + 1)]


def test_every_subset_comes_once():
    urn = Urn("a")
    assert sorted(emptied(urn, lambda: tuple(urn.subset(7, 3)))) == list(combinations(range(7), 3))


def test_first_rolls_are_spread_evenly():
    counts = Counter(Urn(str(seed)).roll(6) for seed in range(3000))
    assert all(420 < counts[face] < 580 for face in range(6))
