"""Integer weights that put a mass exactly on a level, which random weights almost never do."""

from fractions import Fraction
from itertools import pairwise

from verifier.testing.dice import Dice


def tied_counts(dice: Dice, size: int, level: Fraction) -> list[int]:
    """Positive counts of which the first few are exactly `level` of the total, if any can be."""
    if size < 2 or not 0 < level < 1:
        return dice.integers(size, 1, 9)
    below = dice.integer(1, size - 1)
    share_below, share_above = level.numerator, level.denominator - level.numerator
    least_unit = max(-(-below // share_below), -(-(size - below) // share_above))
    if dice.one_in(2):
        unit = least_unit + dice.integer(0, 9)
    else:  # A power of two keeps the masses exact in floats even after normalising.
        unit = 1 << (least_unit - 1).bit_length() + dice.integer(0, 2)
    return _split(dice, unit * share_below, below) + _split(dice, unit * share_above, size - below)


def _split(dice: Dice, total: int, parts: int) -> list[int]:
    spare = total - parts
    cuts = [0, *sorted(dice.integers(parts - 1, 0, spare)), spare]
    return [1 + end - start for start, end in pairwise(cuts)]
