"""Regression problems that are hard on purpose: collinear, nearly so, and of unlike scale."""

from collections.abc import Collection, Sequence

from flint import fmpq, fmpq_mat

from verifier.testing.dice import Dice

UNLIKE_SCALE = 2**24


def regression_columns(
    dice: Dice, table: Sequence[Sequence[int]], families: Collection[str]
) -> list[list[float]]:
    """The response, then each column of X, made from the columns of a table of small integers.

    `families` may hold "collinear", "nearly-collinear" and "unlike-scales". Every entry is a short
    binary fraction, so a column meant to be collinear is exactly so, even in float32.
    """

    def rolled(family: str) -> bool:
        return family in families and dice.one_in(3)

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


def has_full_rank(columns: Sequence[Sequence[float]]) -> bool:
    exact = [[fmpq(*entry.as_integer_ratio()) for entry in column] for column in columns]
    return fmpq_mat(exact).rank() == len(columns)


def _combination(dice: Dice, columns: list[list[float]]) -> list[float]:
    factors = [dice.choice([1, 0, -1, 2, 3]) for _ in columns]
    return [
        sum(factor * entry for factor, entry in zip(factors, row, strict=True))
        for row in zip(*columns, strict=True)
    ]
