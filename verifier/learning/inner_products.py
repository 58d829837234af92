"""The inner products that a projection needs, from a law, a basis and a target."""

from collections.abc import Iterator, Sequence
from itertools import islice
from operator import mul
from typing import Any, NamedTuple

from flint import fmpq, fmpz_mat

from verifier.exact.cases import Conditions
from verifier.exact.columns import as_column, dot, total
from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import Value
from verifier.learning.normal_equations import IntegerEquations, MomentEquations, NormalEquations
from verifier.probability.continuous import Continuous
from verifier.probability.distribution import Distribution
from verifier.probability.joint import Joint
from verifier.probability.points import Points, require_parameters
from verifier.probability.polynomials import read_polynomial


class InnerProducts(NamedTuple):
    """G and c without denominators: function i is multiplied by `scales[i]`, the target by
    `target_scale`, and the masses by `weight`."""

    equations: NormalEquations
    scales: Sequence[Any]
    target_scale: Any
    weight: Any
    target_square: Value
    """E[m²]"""
    response_square: Value
    """E[Y²]"""
    points: Points | None
    conditions: Conditions


def inner_products(law: Any, basis: Sequence[Any], target: Any) -> InnerProducts:
    if not isinstance(law, Joint | Distribution | Continuous):
        raise VerifierError(
            f"{shown(law)} is not a law; give a Joint, Distribution, Uniform or Normal"
        )
    if target is None and not isinstance(law, Joint):
        raise VerifierError(f"{shown(law)} has no response to project; give one, as in target=x**2")
    if isinstance(law, Continuous):
        return _from_moments(law, basis, target)

    rows = law.rows
    if isinstance(law, Joint):
        points, weights = law.points, rows.group_weights
    else:
        require_parameters(law.parameters)
        points, weights = Points([rows.atoms], is_tuple=False), rows.weights
    if target is None:
        sums, scale = rows.group_moments, rows.atoms.denominator
        target_square, response_square = rows.mean_square_sum, rows.square_sum
    else:
        values = points.column(target, "the target")
        sums, scale = list(map(mul, weights, values.numerators)), values.denominator
        target_square = response_square = values.dot(sums) / scale
    equations, scales = _on_points(points, weights, sums, basis)
    squares = target_square / rows.weight, response_square / rows.weight
    return InnerProducts(equations, scales, scale, rows.weight, *squares, points, law.conditions)


def _on_points(
    points: Points, weights: Sequence[Any], sums: Sequence[Any], basis: Sequence[Any]
) -> tuple[NormalEquations, Sequence[Any]]:
    """`sums` holds the weighted target at each point."""
    xs = points.columns[0]
    is_integral = type(weights[0]) is type(sums[0]) is int
    if is_integral and not points.is_tuple and xs.is_integral and _are_powers(basis):
        size = len(basis)
        moments = list(islice(_power_sums(weights, xs.numerators), 2 * size - 1))
        products = list(islice(_power_sums(sums, xs.numerators), size))
        return MomentEquations(moments, products), [xs.denominator**k for k in range(size)]
    columns = [points.column(function, "the basis function") for function in basis]
    scales = [column.denominator for column in columns]
    if is_integral and all(column.is_integral for column in columns):
        plain = fmpz_mat([column.numerators for column in columns])
        weighted = [list(map(mul, weights, column.numerators)) for column in columns]
        *gram, products = (fmpz_mat([*weighted, sums]) * plain.transpose()).tolist()
        return IntegerEquations(gram, products), scales
    gram = [[None] * len(basis) for _ in basis]
    for i, column in enumerate(columns):
        weighted = list(map(mul, weights, column.numerators))
        for j in range(i + 1):
            gram[i][j] = gram[j][i] = dot(weighted, columns[j].numerators)
    return NormalEquations(gram, [dot(sums, column.numerators) for column in columns]), scales


def _from_moments(law: Continuous, basis: Sequence[Any], target: Any) -> InnerProducts:
    *functions, goal = polynomials = [law.polynomial(function) for function in (*basis, target)]
    moments = law.moments(2 * max(max(terms, default=0) for terms in polynomials) + 1)

    def inner(left: dict[int, Value], right: dict[int, Value]) -> Value:
        terms = [a * b * moments[i + j] for i, a in left.items() for j, b in right.items()]
        return total([fmpq(0), *terms])

    size = len(functions)
    entries = as_column([inner(left, right) for left in polynomials for right in functions])
    rows = [entries.numerators[row * size : (row + 1) * size] for row in range(size + 1)]
    equations: NormalEquations
    if entries.is_integral and _are_powers(basis):
        equations = MomentEquations([*rows[0], *rows[-2][1:]], rows[-1])
    else:
        equations = (IntegerEquations if entries.is_integral else NormalEquations)(
            rows[:-1], rows[-1]
        )
    square = inner(goal, goal)
    return InnerProducts(
        equations, [1] * size, 1, entries.denominator, square, square, None, law.conditions
    )


def _are_powers(basis: Sequence[Any]) -> bool:
    """Whether the basis is 1, x, x², ... in that order."""
    return all(read_polynomial(function) == {power: 1} for power, function in enumerate(basis))


def _power_sums(weights: Sequence[int], xs: Sequence[int]) -> Iterator[int]:
    while True:
        yield sum(weights)
        weights = list(map(mul, weights, xs))
