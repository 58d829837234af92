"""Choosing from a finite dictionary by least risk."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from verifier.exact.cases import as_piecewise
from verifier.exact.errors import Undecided
from verifier.exact.scalar import express, read_value, readable
from verifier.learning.bounds import require_loss_range
from verifier.learning.dictionary import Dictionary, least_indices


@dataclass(frozen=True, repr=False)
class Selection:
    """The risk of each candidate, and every candidate of least risk."""

    risks: tuple[sympy.Expr, ...]
    _dictionary: Dictionary

    @cached_property
    def winners(self) -> Any:
        """Indices from 0. With one parameter, `Cases` of them."""
        return self._by_cases(least_indices)

    @cached_property
    def risk(self) -> sympy.Expr:
        """The least risk: on a population, the oracle risk."""
        return as_piecewise(self._by_cases(lambda risks: express(min(risks))))

    def _by_cases(self, answer: Any) -> Any:
        parameters = frozenset().union(*(risk.free_symbols for risk in self.risks))
        if not parameters:
            return answer(list(map(read_value, self.risks)))
        return self._dictionary.law.by_cases(lambda: answer(self._dictionary.risks()), parameters)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Selection) and self.risks == other.risks

    def __hash__(self) -> int:
        return hash(self.risks)

    def __repr__(self) -> str:
        risks = ", ".join(map(readable, self.risks)) + "," * (len(self.risks) == 1)
        try:
            return f"Selection(risks=({risks}), winners={self.winners})"
        except Undecided:
            return f"Selection(risks=({risks}))"


def select(law: Any, candidates: Iterable[Any], loss: Any, *, loss_range: Any = None) -> Selection:
    """Compare candidates on a `Distribution`, a `Joint`, or a list of observations.

    Given `loss_range`, refuse unless every loss lies in one interval of that length, as the oracle
    inequality assumes.

    >>> from verifier.probability import absolute
    >>> select([0, 0, 1, 3], [0.5, 1.5, 2.5], absolute)
    Selection(risks=(1, 5/4, 7/4), winners=(0,))
    """
    dictionary = Dictionary(law, candidates, loss)
    if loss_range is not None:
        require_loss_range(dictionary, loss_range)
    return Selection(tuple(map(express, dictionary.risks())), dictionary)
