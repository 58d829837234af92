"""Solving G β = c for every leading block of a Gram matrix."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from flint import fmpq, fmpz, fmpz_mat, fmpz_poly, nmod_mat

from verifier.exact.columns import dot
from verifier.exact.scalar import Value, quotient, read_value

_PRIME = 2**61 - 1


class NormalEquations:
    """A positive semidefinite G with c in its range, over any values.

    Elimination is fraction-free and in order, so a pivot is zero exactly when its function depends
    on the earlier ones, and one pass serves every prefix of the basis.
    """

    _element: Any = staticmethod(read_value)

    def __init__(self, gram: Sequence[Sequence[Any]], products: Sequence[Any]) -> None:
        self.gram, self.products = gram, products

    @cached_property
    def kept(self) -> list[int]:
        """The functions that do not depend on earlier ones."""
        return list(self._triangle)

    def pivot(self, size: int) -> Value:
        """The determinant of the functions kept among the first `size`."""
        kept = self._kept_among(size)
        return self._triangle[kept[-1]][kept[-1]] if kept else fmpq(1)

    @cached_property
    def gains(self) -> list[Value]:
        """How much each function adds to the squared norm of the projection."""
        gains: list[Value] = [fmpq(0)] * len(self.gram)
        previous = 1
        for index, row in self._triangle.items():
            gains[index], previous = quotient(row[-1] ** 2, row[index] * previous), row[index]
        return gains

    def solve(self, size: int) -> list[Value]:
        """The coefficients of the first `size` functions, with 0 for the dependent ones."""
        solution: list[Value] = [fmpq(0)] * size
        for index in reversed(self._kept_among(size)):
            row = self._triangle[index]
            known = dot(row[index + 1 : size], solution[index + 1 :])
            solution[index] = (row[-1] - known) / row[index]
        return solution

    def _kept_among(self, size: int) -> list[int]:
        return [index for index in self.kept if index < size]

    @cached_property
    def _triangle(self) -> dict[int, list[Any]]:
        """The pivot rows of [G | c], of which only the parts from the diagonal on are updated."""
        rows = [
            list(map(self._element, (*row, product)))
            for row, product in zip(self.gram, self.products, strict=True)
        ]
        triangle, previous = {}, 1
        for index, pivot_row in enumerate(rows):
            if (pivot := pivot_row[index]) == 0:
                continue
            for lower in range(index + 1, len(rows)):
                pairs = zip(rows[lower][lower:], pivot_row[lower:], strict=True)
                factor = pivot_row[lower]
                rows[lower][lower:] = [(pivot * a - factor * b) / previous for a, b in pairs]
            triangle[index], previous = pivot_row, pivot
        return triangle


class IntegerEquations(NormalEquations):
    """With integer entries, flint finds the rank and solves one level without an elimination."""

    _element = fmpz

    @cached_property
    def kept(self) -> list[int]:
        matrix = fmpz_mat(self.gram)
        if nmod_mat(matrix, _PRIME).rank() == len(self.gram):
            return list(range(len(self.gram)))
        echelon, _, rank = matrix.rref()
        return [next(j for j, entry in enumerate(row) if entry) for row in echelon.tolist()[:rank]]

    def solve(self, size: int) -> list[Value]:
        kept = self._kept_among(size)
        block = fmpz_mat([[self.gram[i][j] for j in kept] for i in kept])
        found = block.solve(fmpz_mat(len(kept), 1, [self.products[i] for i in kept])).entries()
        by_index = dict(zip(kept, found, strict=True))
        return [by_index.get(index, fmpq(0)) for index in range(size)]


class MomentEquations(IntegerEquations):
    """For 1, x, x², ... the entries are moments, and orthogonal polynomials give every level."""

    def __init__(self, moments: Sequence[int], products: Sequence[int]) -> None:
        size = len(products)
        super().__init__([moments[start : start + size] for start in range(size)], products)
        self._moments = [*map(fmpz, moments), fmpz(0)]

    @cached_property
    def gains(self) -> list[Value]:
        gains: list[Value] = [fmpq(0)] * len(self.gram)
        # Each polynomial is kept primitive over the integers; its scale does not matter.
        previous, current = fmpz_poly(), fmpz_poly([1])
        previous_norm, previous_shift = fmpz(1), fmpz(0)
        for degree in range(len(gains)):
            terms = current.coeffs()
            norm = dot(terms, self._moments[degree:])
            if norm == 0:
                break
            gains[degree] = fmpq(dot(terms, self.products) ** 2, norm * terms[-1])
            shift = dot(terms, self._moments[degree + 1 :])
            back = fmpq(norm, previous_norm)
            centre = (shift - back * previous_shift) / norm
            common = centre.q.lcm(back.q)
            following = fmpz_poly([-(centre * common).p, common]) * current
            following -= previous * (back * common).p
            previous, current = current, following / following.content()
            previous_norm, previous_shift = norm, shift
        return gains
