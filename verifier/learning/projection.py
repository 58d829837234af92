"""Projection on the span of a basis, and on each of its prefixes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import sub
from typing import Any

import sympy

from verifier.exact.cases import Conditions, nonzero
from verifier.exact.columns import dot, read_list
from verifier.exact.errors import VerifierError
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
from verifier.learning.inner_products import InnerProducts, inner_products
from verifier.probability.calls import is_formula
from verifier.probability.predictor import Predictor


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
    return Projection(functions, inner_products(law, functions, target))


def project_nested(law: Any, basis: Iterable[Any], *, target: Any = None) -> NestedProjections:
    """Project on the first function, on the first two, and so on.

    >>> from sympy.abc import x
    >>> from verifier.probability import Normal
    >>> project_nested(Normal(0, 1), [1, x, x**2], target=x**2).errors
    (2, 2, 0)
    """
    functions = _read_basis(basis)
    products = inner_products(law, functions, target)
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
