"""Projection on the span of a basis, and on each of its prefixes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from operator import mul, sub
from typing import Any, NamedTuple

import sympy
from flint import fmpq, fmpz_mat

from verifier.exact.cases import Conditions, nonzero
from verifier.exact.columns import as_column, dot, read_list, total
from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import (
    Value,
    as_expression,
    express,
    is_symbolic,
    quotient,
    read_value,
    readable,
    without_floats,
)
from verifier.learning.normal_equations import IntegerEquations, MomentEquations, NormalEquations
from verifier.probability.callables import is_formula
from verifier.probability.distribution import Distribution
from verifier.probability.integrable import Integrable
from verifier.probability.joint import Joint
from verifier.probability.points import Points, Predictor, require_parameters
from verifier.probability.polynomials import read_polynomial


@dataclass(frozen=True, repr=False, eq=False)
class Projection:
    """The function in the span of `basis` that is nearest to the target in L²(P_X)."""

    basis: tuple[Any, ...]
    _products: InnerProducts
    _known_error: Value | None = None

    @property
    def gram(self) -> sympy.ImmutableMatrix:
        """G, with entries E[φᵢ φⱼ]."""
        equations, scales, _, weight, *_ = self._products
        size = len(self.basis)
        return sympy.ImmutableMatrix(
            size, size, lambda i, j: express(equations.gram[i][j], weight * scales[i] * scales[j])
        )

    @property
    def target_products(self) -> sympy.ImmutableMatrix:
        """c, with entries E[φᵢ m]."""
        return sympy.ImmutableMatrix(list(map(express, self._target_products())))

    @property
    def coefficients(self) -> tuple[sympy.Expr, ...]:
        """A solution of G β = c. A function that depends on earlier ones gets 0."""
        return tuple(map(express, self._coefficients))

    @property
    def function(self) -> Any:
        """The fit: a sympy expression, or a mapping if the basis has tables or callables."""
        points = self._products.points
        if points is None or not any(
            (callable(f) and not is_formula(f)) or hasattr(f, "keys") for f in self.basis
        ):
            terms = (f if is_formula(f) else as_expression(f) for f in self.basis)
            return sympy.Add(*map(_term, self.coefficients, terms))
        columns = [
            points.column(function, "the basis function").values() for function in self.basis
        ]
        rows = zip(*columns, strict=True)
        return Predictor(points, [express(dot(self._coefficients, row)) for row in rows])

    @property
    def error(self) -> sympy.Expr:
        """The approximation error ‖m − g‖², without the noise."""
        return express(self._error)

    @property
    def noise(self) -> sympy.Expr:
        """R(m) = E[Var(Y | X)]. It is 0 for a given target."""
        return express(self._noise)

    @property
    def risk(self) -> sympy.Expr:
        """The squared risk of the fit: noise plus approximation error."""
        return express(self._noise + self._error)

    @property
    def rank(self) -> int:
        return len(self.basis) - len(self.redundant)

    @property
    def redundant(self) -> tuple[int, ...]:
        """The indices of the functions that are combinations of earlier ones."""
        return tuple(sorted(set(range(len(self.basis))) - set(self._products.equations.kept)))

    @property
    def conditions(self) -> Conditions:
        """What parameters must satisfy: valid masses, and a determinant that is not zero."""
        equations = self._products.equations
        if not any(is_symbolic(entry) for row in equations.gram for entry in row):
            return self._products.conditions
        divisor = read_value(as_expression(self._products.target_square).as_numer_denom()[1])
        return self._products.conditions + nonzero([equations.pivot(len(self.basis)), divisor])

    @property
    def _noise(self) -> Value:
        return self._products.response_square - self._products.target_square

    @cached_property
    def _coefficients(self) -> list[Value]:
        equations, scales, target_scale, *_ = self._products
        solution = equations.solve(len(self.basis))
        return [
            value * scale / target_scale for value, scale in zip(solution, scales, strict=False)
        ]

    @cached_property
    def _error(self) -> Value:
        if self._known_error is not None:
            return self._known_error
        return self._products.target_square - dot(self._coefficients, self._target_products())

    def _target_products(self) -> list[Value]:
        equations, scales, target_scale, weight, *_ = self._products
        pairs = zip(equations.products[: len(self.basis)], scales, strict=False)
        return [quotient(product, weight * scale * target_scale) for product, scale in pairs]

    def __repr__(self) -> str:
        function, error = readable(self.function), readable(self.error)
        return f"Projection(function={function}, error={error}, rank={self.rank})"


class NestedProjections(tuple[Projection, ...]):
    """One projection for each prefix of a basis."""

    @property
    def errors(self) -> tuple[sympy.Expr, ...]:
        return tuple(level.error for level in self)

    @property
    def reductions(self) -> tuple[sympy.Expr, ...]:
        """The fall in error from each level to the next: one fewer than there are levels."""
        errors = [level._error for level in self]
        return tuple(map(express, map(sub, errors, errors[1:])))


def project(law: Any, basis: Iterable[Any], *, target: Any = None) -> Projection:
    """Project the conditional mean of a `Joint`, or a `target` function of the covariate.

    >>> from sympy.abc import x
    >>> from verifier.probability import Uniform
    >>> project(Uniform(-1, 1), [1, x], target=x**2)
    Projection(function=1/3, error=4/45, rank=2)
    """
    functions = _read_basis(basis)
    return Projection(functions, _inner_products(law, functions, target))


def project_nested(law: Any, basis: Iterable[Any], *, target: Any = None) -> NestedProjections:
    """Project on the first function, on the first two, and so on.

    >>> from sympy.abc import x
    >>> from verifier.probability import Normal
    >>> project_nested(Normal(0, 1), [1, x, x**2], target=x**2).errors
    (2, 2, 0)
    """
    functions = _read_basis(basis)
    return _nested(functions, _inner_products(law, functions, target))


def project_by_products(
    basis: Sequence[Any], inner: Callable[[int, int], Any]
) -> NestedProjections:
    """`inner(i, j)` is the mean product of two functions. The target comes after the basis."""
    return _nested(_read_basis(basis), _from_products(len(basis), inner, ()))


def _nested(functions: tuple[Any, ...], products: InnerProducts) -> NestedProjections:
    unit = products.weight * products.target_scale**2
    explained = accumulate(products.equations.gains)
    return NestedProjections(
        Projection(functions[:size], products, products.target_square - part / unit)
        for size, part in enumerate(explained, start=1)
    )


def _read_basis(basis: Iterable[Any]) -> tuple[Any, ...]:
    functions: Sequence[Any] = read_list(basis, "basis")
    if not functions:
        raise VerifierError("the basis is empty; give at least one function, such as [1]")
    return tuple(f.as_expr() if isinstance(f, sympy.Poly) else f for f in functions)


def _term(coefficient: sympy.Expr, function: sympy.Basic) -> sympy.Expr:
    """A condition in a basis stands for its indicator."""
    if not isinstance(function, sympy.Expr):
        function = sympy.Piecewise((1, function), (0, True))
    return coefficient * without_floats(function)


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


def _inner_products(law: Any, basis: Sequence[Any], target: Any) -> InnerProducts:
    if not isinstance(law, Joint | Distribution | Integrable):
        raise VerifierError(
            f"{shown(law)} is not a law; give a Joint, a Distribution, or one such as Normal()"
        )
    if target is None and not isinstance(law, Joint):
        raise VerifierError(f"{shown(law)} has no response to project; give one, as in target=x**2")
    if isinstance(law, Integrable):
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


def _from_moments(law: Integrable, basis: Sequence[Any], target: Any) -> InnerProducts:
    found = [read_polynomial(function) for function in (*basis, target)]
    if None in found:
        both = [*basis, target]
        return _from_products(len(basis), lambda i, j: law.inner(both[i], both[j]), law.conditions)
    *functions, goal = polynomials = [terms for terms in found if terms is not None]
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


def _from_products(
    size: int, inner: Callable[[int, int], Any], conditions: Conditions
) -> InnerProducts:
    """The function after the last of the basis is the target."""
    *lower, (*products, square) = (
        [read_value(inner(i, j)) for j in range(i + 1)] for i in range(size + 1)
    )
    gram = [[lower[max(i, j)][min(i, j)] for j in range(size)] for i in range(size)]
    equations = NormalEquations(gram, products)
    return InnerProducts(equations, [1] * size, 1, 1, square, square, None, conditions)


def _are_powers(basis: Sequence[Any]) -> bool:
    """Whether the basis is 1, x, x², ... in that order."""
    return all(read_polynomial(function) == {power: 1} for power, function in enumerate(basis))


def _power_sums(weights: Sequence[int], xs: Sequence[int]) -> Iterator[int]:
    while True:
        yield sum(weights)
        weights = list(map(mul, weights, xs))
