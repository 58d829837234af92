"""Hypothesis strategies for the exact library's inputs, with the hard families built on purpose."""

from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

from hypothesis import strategies as st
from sympy import Expr, Integer, Symbol

from verifier.exact.errors import VerifierError
from verifier.probability import Distribution, Joint
from verifier.testing.dice import Dice
from verifier.testing.drawing import regression_columns, tied_counts
from verifier.testing.inputs import has_full_rank

_X = Symbol("x")
_LEVELS = [Fraction(1, 2), Fraction(1, 4), Fraction(3, 4)]


class RegressionProblem(NamedTuple):
    """Rows of floats and their responses."""

    X: list[list[float]]
    y: list[float]


def distributions(
    *,
    min_size: int = 1,
    max_size: int = 6,
    min_value: int = -10,
    max_value: int = 10,
    max_denominator: int = 4,
) -> st.SearchStrategy[Distribution]:
    """Finite distributions, often with a cumulative mass of exactly 1/2, 1/4 or 3/4.

    The size counts atoms of positive mass. `max_denominator=1` keeps the atoms integers.
    """
    atoms = _numbers(min_size, max_size, min_value, max_value, max_denominator, unique=True)
    return _distributions(atoms)


def samples(
    *,
    min_size: int = 1,
    max_size: int = 10,
    min_value: int = -10,
    max_value: int = 10,
    max_denominator: int = 4,
) -> st.SearchStrategy[list[int | Fraction]]:
    """Unsorted lists of exact numbers, often with repeats."""
    return _numbers(min_size, max_size, min_value, max_value, max_denominator, unique=False)


def joint_laws(
    *,
    min_covariates: int = 1,
    max_covariates: int = 4,
    min_size: int = 1,
    max_size: int = 4,
    min_value: int = -10,
    max_value: int = 10,
    max_denominator: int = 4,
) -> st.SearchStrategy[Joint]:
    """Laws of (X, Y), often with X symmetric about 0, or with Y independent of X.

    X is an integer. The size and range are those of Y given each value of X.
    """
    _check_range("covariates", min_covariates, max_covariates, least=1)
    atoms = _numbers(min_size, max_size, min_value, max_value, max_denominator, unique=True)
    conditionals = _distributions(atoms)

    @st.composite
    def joint_laws(draw: st.DrawFn) -> Joint:
        dice = _dice(draw)
        independent, symmetric = dice.one_in(5), dice.one_in(4)
        laws = draw(st.lists(conditionals, min_size=min_covariates, max_size=max_covariates))
        size = len(laws)
        if symmetric:
            points = [x for x in range(-(size // 2), size // 2 + 1) if x or size % 2]
            covariate = Distribution.from_sample(points)
        else:
            points = list(accumulate([dice.integer(-2, 2), *dice.integers(size - 1, 1, 2)]))
            covariate = Distribution.from_weights(points, _counts(dice, size))
        given = laws[:1] * size if independent else laws
        return Joint.from_conditionals(covariate, dict(zip(points, given, strict=True)))

    return joint_laws()


def dictionaries(
    *,
    min_size: int = 1,
    max_size: int = 4,
    min_value: int = -10,
    max_value: int = 10,
    max_denominator: int = 4,
    max_degree: int = 0,
) -> st.SearchStrategy[list[Any]]:
    """Candidates for `select`, often with repeats, so that risks tie.

    They are constants; with `max_degree` above 0, polynomials in x with those constant terms.
    """
    _check_range("degree", 0, max_degree)
    constants = _numbers(min_size, max_size, min_value, max_value, max_denominator, unique=False)

    @st.composite
    def dictionaries(draw: st.DrawFn) -> list[Any]:
        dice = _dice(draw)
        return [constant + _X * _polynomial(dice, max_degree - 1) for constant in draw(constants)]

    return dictionaries() if max_degree else constants


def bases(
    *, min_size: int = 1, max_size: int = 4, max_degree: int = 3
) -> st.SearchStrategy[list[Expr]]:
    """Lists of polynomials in x, often with one that is zero or a combination of earlier ones."""
    _check_range("size", min_size, max_size, least=1)
    _check_range("degree", 0, max_degree)

    @st.composite
    def bases(draw: st.DrawFn) -> list[Expr]:
        dice = _dice(draw)
        basis: list[Expr] = []
        for position in range(dice.integer(min_size, max_size)):
            if basis and dice.one_in(5):
                basis.append(dice.choice(basis) + dice.choice([0, 1, -1, 2]) * dice.choice(basis))
            elif dice.one_in(3):
                basis.append(_polynomial(dice, max_degree))
            else:
                basis.append(_X ** ((position + dice.integer(0, max_degree)) % (max_degree + 1)))
        return basis

    return bases()


def nested_bases(
    *, min_size: int = 2, max_size: int = 4, max_degree: int = 3
) -> st.SearchStrategy[list[list[Expr]]]:
    """Chains of bases, each one function longer than the last. `project_nested` takes the last."""
    return bases(min_size=min_size, max_size=max_size, max_degree=max_degree).map(
        lambda basis: [basis[:length] for length in range(1, len(basis) + 1)]
    )


def regression_problems(
    *,
    min_rows: int = 1,
    max_rows: int = 8,
    min_columns: int = 1,
    max_columns: int = 4,
    min_value: int = -9,
    max_value: int = 9,
    allow_collinear: bool = True,
    allow_unlike_scales: bool = True,
) -> st.SearchStrategy[RegressionProblem]:
    """`(X, y)` in floats, often with an intercept, collinear columns or a column scaled by 2^±24.

    The range is that of the integers from which the columns are combined and scaled.
    """
    _check_range("rows", min_rows, max_rows, least=1)
    _check_range("columns", min_columns, max_columns, least=1)
    _check_range("value", min_value, max_value)
    families = ["collinear", "nearly-collinear"] if allow_collinear else []
    families += ["unlike-scales"] if allow_unlike_scales else []

    @st.composite
    def regression_problems(draw: st.DrawFn) -> RegressionProblem:
        dice = _dice(draw)
        width = dice.integer(min_columns, max_columns) + 1
        rows = st.lists(st.integers(min_value, max_value), min_size=width, max_size=width)
        table = draw(st.lists(rows, min_size=min_rows, max_size=max_rows))
        y, *design = regression_columns(dice, table, families)
        return RegressionProblem([list(row) for row in zip(*design, strict=True)], y)

    if allow_collinear:
        return regression_problems()
    if min_columns > max_rows:
        raise VerifierError(
            f"{min_columns=} columns are collinear in {max_rows=} rows; allow more rows"
        )
    return regression_problems().filter(
        lambda problem: has_full_rank(list(zip(*problem.X, strict=True)))
    )


@st.composite
def _distributions(draw: st.DrawFn, atom_lists: st.SearchStrategy[list[Any]]) -> Distribution:
    atoms = sorted(draw(atom_lists))
    return Distribution.from_weights(atoms, _counts(_dice(draw), len(atoms)))


def _dice(draw: st.DrawFn) -> Dice:
    return Dice(lambda low, high: low if low == high else draw(st.integers(low, high)))


def _numbers(
    min_size: int, max_size: int, low: int, high: int, max_denominator: int, *, unique: bool
) -> st.SearchStrategy[list[int | Fraction]]:
    """Multiples of one unit fraction. They often huddle at the top of the range, far from 0."""
    _check_range("size", min_size, max_size, least=1)
    _check_range("value", low, high)
    _check_range("denominator", 1, max_denominator)
    if unique and high - low + 1 < min_size:
        raise VerifierError(
            f"{min_size=} atoms do not fit between min_value={low} and max_value={high}; "
            "widen the range"
        )

    @st.composite
    def numbers(draw: st.DrawFn) -> list[int | Fraction]:
        dice = _dice(draw)
        denominator = dice.integer(1, max_denominator)
        least = max(low, high - min_size - 2) if dice.one_in(4) else low
        numerators = st.integers(least * denominator, high * denominator)
        drawn = draw(st.lists(numerators, min_size=min_size, max_size=max_size, unique=unique))
        return [Fraction(n, denominator) if n % denominator else n // denominator for n in drawn]

    return numbers()


def _counts(dice: Dice, size: int) -> list[int]:
    if dice.one_in(2):
        return tied_counts(dice, size, dice.choice(_LEVELS))
    return dice.integers(size, 1, 9)


def _polynomial(dice: Dice, degree: int) -> Expr:
    return sum((dice.integer(-2, 2) * _X**power for power in range(degree + 1)), Integer(0))


def _check_range(name: str, low: int, high: int, least: int | None = None) -> None:
    for end, value in (("min", low), ("max", high)):
        if not isinstance(value, int):
            raise VerifierError(f"{end}_{name}={value!r} is not an integer; pass one")
    if least is not None and low < least:
        raise VerifierError(f"min_{name}={low} is too small; pass {least} or more")
    if high < low:
        raise VerifierError(f"max_{name}={high} is less than min_{name}={low}; raise it")
