"""Regression problems that are hard on purpose: collinear, nearly so, and of unlike scale."""

from collections.abc import Collection

from verifier.testing.dice import Dice

UNLIKE_SCALE = 2**24


def regression_columns(
    dice: Dice, rows: int, columns: int, *, low: int, high: int, families: Collection[str]
) -> list[list[float]]:
    """The response, then each column of X, built from integers between `low` and `high`.

    `families` may hold "collinear", "nearly-collinear" and "unlike-scales". Every entry is a short
    binary fraction, so a column meant to be collinear is exactly so, even in float32.
    """

    def fresh() -> list[float]:
        return [float(entry) for entry in dice.integers(rows, low, high)]

    def rolled(family: str) -> bool:
        return family in families and dice.one_in(3)

    design = [[1.0] * rows if dice.one_in(2) else fresh()]
    design += [fresh() for _ in range(columns - 1)]
    if columns > 1 and rolled("collinear"):
        design[-1] = _combination(dice, design[:-1])
        if columns > 2 and dice.one_in(4):
            design[-2] = _combination(dice, design[:-2])
    elif columns > 1 and rolled("nearly-collinear"):
        stretch = 2 ** dice.integer(4, 16)
        design[-1] = [
            stretch * a + b for a, b in zip(dice.choice(design[:-1]), design[-1], strict=True)
        ]
    # A small residual is what shows the squared condition number of the normal equations.
    response = _combination(dice, design) if dice.one_in(2) else fresh()
    if dice.one_in(3):
        response[-1] += 1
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
