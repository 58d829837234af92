"""Equations that give one atom in terms of others are used by substitution, before any search."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sympy.polys.rings import PolyElement

_MOST_TERMS, _MOST_PRODUCTS = 12, 4000


class _Solved(NamedTuple):
    atom: PolyElement
    gap: PolyElement  # the atom less its value
    weights: dict[int, PolyElement]  # with which the known equations add up to the gap


class Elimination:
    """`equations` are polynomials that are zero, by their positions among the known facts."""

    def __init__(self, equations: Mapping[int, PolyElement], order: Sequence[PolyElement]) -> None:
        self._solved: list[_Solved] = []
        for position, equation in equations.items():
            gap, weights = self.divided(equation)
            atoms = (atom for atom in order if gap.degree(atom) == 1)
            atom = next((one for one in atoms if gap.coeff_wrt(one, 1).is_ground), None)
            if atom is not None and len(gap) <= _MOST_TERMS:
                scale = gap.coeff_wrt(atom, 1).LC
                weights = {at: -weight / scale for at, weight in weights.items()}
                self._solved.append(
                    _Solved(atom, gap / scale, weights | {position: gap.ring.one / scale})
                )

    def divided(self, polynomial: PolyElement) -> tuple[PolyElement, dict[int, PolyElement]]:
        """What is left, and the multiple of each equation that was taken away."""
        taken: dict[int, PolyElement] = defaultdict(lambda: polynomial.ring.zero)
        for atom, gap, weights in self._solved:
            while (degree := polynomial.degree(atom)) > 0:
                quotient = polynomial.coeff_wrt(atom, degree) * atom ** (degree - 1)
                if len(quotient) * len(gap) > _MOST_PRODUCTS:
                    break
                polynomial -= quotient * gap
                for position, weight in weights.items():
                    taken[position] += quotient * weight
        return polynomial, taken
