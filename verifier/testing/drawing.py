"""Inputs that are hard on purpose. Plain random ones find almost nothing."""

import math
from bisect import bisect_right
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise

from verifier.testing.dice import Dice
from verifier.testing.inputs import Case, Floats, Precision

# Near enough to expose single precision, and too far for `math.isclose` to call it a tie.
NEAR_TIES = (2.0**-10, 2.0**-18, 2.0**-28)
# Weights this near to being equal, or to a total of 1, fool a shortcut behind `numpy.isclose`.
NEARLY = 2.0**-18


def draw_size(dice: Dice, least: int, most: int) -> int:
    """Mostly a few rows, which is where ties live, and now and then many."""
    reach = 7 if not dice.one_in(8) else 40 if not dice.one_in(6) else most
    return dice.integer(least, min(most, least + reach))


def draw_level(dice: Dice) -> Fraction:
    denominator = dice.choice([2, 4, 4, 8, 16, 10, 3, 100, 1000])
    if dice.one_in(8):
        return dice.choice([Fraction(0), Fraction(1), Fraction(1, 1000), Fraction(999, 1000)])
    return Fraction(dice.integer(1, denominator - 1), denominator)


def plain_values(dice: Dice, size: int) -> Floats:
    """Values of moderate size: integers, a few repeated, decimals, full doubles, or skewed."""
    match dice.integer(0, 6):
        case 0 | 1:
            return tuple(map(float, dice.integers(size, -2 * size - 5, 2 * size + 5)))
        case 2:
            pool = plain_values(dice, dice.integer(1, 3))
            return tuple(dice.choice(pool) for _ in range(size))
        case 3:
            return tuple(map(float, dice.integers(size, 0, 3)))
        case 4:
            return tuple(cents / 100 for cents in dice.integers(size, -2000, 2000))
        case 5:
            return tuple(20 * uniform(dice) - 10 for _ in range(size))
        case _:
            return tuple(dice.integer(-3, 9) * 10.0 ** dice.integer(-2, 3) for _ in range(size))


def moved(dice: Dice, case: Case, precision: Precision) -> Case:
    """The same case, often far from zero or at another scale."""
    if dice.one_in(5):
        offset = dice.choice(precision.offsets)
        return case.map_entries(lambda entry: entry + offset)
    if dice.one_in(5):
        scale = dice.choice(precision.value_scales)
        return case.map_entries(lambda entry: entry * scale)
    return case


def over_integer_type(dice: Dice, columns: Sequence[Floats], ends: Floats) -> list[Floats]:
    """Whole values in the same order, often so large or so far apart that the type wraps."""
    low, high = map(int, ends)
    distinct = sorted({entry for column in columns for entry in column})
    near = min(high - low, 3 * len(distinct))
    start, stop = dice.choice(
        [(max(low, -near), min(high, near)), (low, high), (high - near, high), (low, low + near),
         (0, min(high, 4 * math.isqrt(high)))]
    )  # fmt: skip
    images = sorted(dice.integers(len(distinct), start, stop))
    if dice.one_in(4):
        images[0], images[-1] = start, stop
    image = dict(zip(distinct, map(float, images), strict=True))
    return [tuple(image[entry] for entry in column) for column in columns]


def labels(dice: Dice, size: int) -> Floats:
    """Zeros and ones, of which either may be rare."""
    odds, rare = dice.choice([2, 2, 2, 3, 10]), dice.integer(0, 1)
    return tuple(float(rare if dice.one_in(odds) else 1 - rare) for _ in range(size))


def probabilities(dice: Dice, truth: Floats) -> Floats:
    """Chances of a 1, which may be confident, and then rightly or wrongly."""

    def one(label: float) -> float:
        if not dice.one_in(odds):
            return dice.integer(1, 99) / 100 if is_decimal else uniform(dice)
        tiny = 10.0 ** -dice.choice([3, 6, 9, 12, 15, 18, 30])
        return dice.choice([tiny, tiny, 1 - max(tiny, 1e-9), label, label, float(dice.one_in(2))])

    odds, is_decimal = dice.choice([1000, 1000, 10, 3]), dice.one_in(2)
    return tuple(map(one, truth))


def draw_sample(
    dice: Dice, size: int, precision: Precision, *, weighted: bool, level: Fraction | None = None
) -> Case:
    values = tuple(sorted(plain_values(dice, size)))
    weights = draw_weights(dice, size, precision, level) if weighted else None
    return reordered(dice, moved(dice, Case((values,), weights), precision))


def reordered(dice: Dice, case: Case) -> Case:
    rows = range(case.size)
    if dice.one_in(4):
        return case.with_rows(dice.choice([rows, rows[::-1]]))
    return case.with_rows(dice.shuffled(rows))


def draw_weights(
    dice: Dice, size: int, precision: Precision, level: Fraction | None = None
) -> Floats:
    """Weights for rows in increasing order. With a level, they often tie on it, or nearly."""
    positive = size - dice.integer(1, min(size - 1, 3)) if size > 1 and dice.one_in(3) else size
    if level is not None and dice.one_in(2):
        weights = _tied_weights(dice, positive, level)
    else:
        weights = _free_weights(dice, positive, widest=12 if level is not None else 30)
    while len(weights) < size:
        places = [0, len(weights), dice.integer(0, len(weights))]
        if level is not None:  # Just past the level, which at a tie is inside the gap.
            cumulative = list(accumulate(weights))
            places += 2 * [bisect_right(cumulative, level * cumulative[-1])]
        weights.insert(dice.choice(places), 0.0)
    if dice.one_in(4):
        scale = dice.choice(precision.weight_scales)
    else:
        total = math.fsum(weights)
        scale = dice.choice([1, 1, 1, 1, 1, 1 / 8, 1 / 10, 1 / total, (1 + NEARLY) / total])
    return tuple(weight * scale for weight in weights)


def _tied_weights(dice: Dice, size: int, level: Fraction) -> list[float]:
    weights = [float(count) for count in tied_counts(dice, size, level)]
    if 0 < level < 1 and dice.one_in(5):
        # Extra weight at one end moves the tied mass in proportion to the mass at the other.
        end, opposite = dice.choice([(0, 1 - level), (-1, level)])
        weights[end] += sum(weights) * dice.choice(NEAR_TIES) / opposite
    return weights


def _free_weights(dice: Dice, size: int, widest: int) -> list[float]:
    match dice.integer(0, 5):
        case 0:
            return [1.0] * (size - 1) + [1 + NEARLY * dice.one_in(4)]
        case 1 | 2:
            return [float(count) for count in dice.integers(size, 1, dice.choice([3, 9, 100]))]
        case 3 | 4:
            return [0.01 + uniform(dice) for _ in range(size)]
        case _:
            return [2.0**-exponent for exponent in dice.integers(size, 0, widest)]


def predictions_of(dice: Dice, truth: Floats) -> Floats:
    """Unrelated, constant, or close to the truth and often equal to it."""
    match dice.integer(0, 3):
        case 0:
            return plain_values(dice, len(truth))
        case 1:
            return (dice.choice(truth) + dice.integer(-1, 1) / 2,) * len(truth)
        case _:
            step = dice.choice([1, 1, 0.1, 2.0**-20])
            return tuple(value + step * dice.integer(-3, 3) for value in truth)


def uniform(dice: Dice) -> float:
    return dice.integer(0, 2**53) / 2**53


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


UNLIKE_SCALE = 2**24


def regression_columns(
    dice: Dice, table: Sequence[Sequence[int]], kinds: Collection[str]
) -> list[list[float]]:
    """The response, then each column of X, made from the columns of a table of small integers.

    `kinds` may hold "collinear", "nearly-collinear" and "unlike-scales". Every entry is a short
    binary fraction, so a column meant to be collinear is exactly so, even in float32.
    """

    def rolled(family: str) -> bool:
        return family in kinds and dice.one_in(3)

    response, *design = (list(map(float, column)) for column in zip(*table, strict=True))
    columns = len(design)
    if dice.one_in(2):
        design[0] = [1.0] * len(table)
    if columns > 1 and rolled("collinear"):
        design[-1] = _combination(dice, design[:-1])
        if columns > 2 and dice.one_in(4):
            design[-2] = _combination(dice, design[:-2])
    elif columns > 1 and rolled("nearly-collinear"):
        gap, near = 2.0 ** -dice.integer(4, 20), dice.choice(design[:-1])
        design[-1] = [a + gap * b for a, b in zip(near, design[-1], strict=True)]
    # A small residual is what shows the squared condition number of the normal equations.
    if dice.one_in(2):
        response = _combination(dice, design)
        response[-1] += dice.one_in(3)
    if rolled("unlike-scales"):
        scaled, factor = dice.integer(0, columns - 1), dice.choice([UNLIKE_SCALE, 1 / UNLIKE_SCALE])
        design[scaled] = [factor * entry for entry in design[scaled]]
    if dice.one_in(3):
        design = dice.shuffled(design)
    return [response, *design]


def _combination(dice: Dice, columns: list[list[float]]) -> list[float]:
    factors = [dice.choice([1, 0, -1, 2, 3]) for _ in columns]
    return [
        sum(factor * entry for factor, entry in zip(factors, row, strict=True))
        for row in zip(*columns, strict=True)
    ]
