"""A finite dictionary of candidate predictors, evaluated on a law."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import compress
from typing import Any

import sympy

from verifier.exact.columns import read_list
from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import Value, quotient
from verifier.probability.custom_loss import read_loss
from verifier.probability.distribution import Distribution
from verifier.probability.integrable import Integrable
from verifier.probability.law import Law


class Dictionary:
    def __init__(self, law: Any, candidates: Iterable[Any], loss: Any) -> None:
        if isinstance(law, Mapping | Integrable):
            raise VerifierError(
                f"{shown(law)} cannot be used; give a Distribution, Joint or sample"
            )
        self.law: Law = law if isinstance(law, Law) else Distribution.from_sample(law)
        self.loss = read_loss(loss)
        self.predictions = list(map(self.law.predictions, read_list(candidates, "candidates")))
        if not self.predictions:
            raise VerifierError("the dictionary is empty; give at least one candidate")

    def __len__(self) -> int:
        return len(self.predictions)

    @cached_property
    def parameters(self) -> frozenset[sympy.Symbol]:
        """The symbols in the predictions."""
        return frozenset().union(*(column.symbols() for column in self.predictions))

    def risks(self) -> list[Value]:
        rows = self.law.rows
        return [quotient(self.loss.total(rows, column), rows.weight) for column in self.predictions]

    def losses(self) -> Iterator[list[Value]]:
        """For each row of the law, the loss of each candidate."""
        rows = self.law.rows
        guesses = list(zip(*(column.values() for column in self.predictions), strict=True))
        for y, place in zip(rows.atoms.values(), rows.places, strict=True):
            yield [self.loss.at(y, guess) for guess in guesses[place]]

    def constants(self) -> list[Value] | None:
        """The one prediction of each candidate, if none varies with the covariate."""
        if all(part == c.numerators[0] for c in self.predictions for part in c.numerators):
            return [quotient(c.numerators[0], c.denominator) for c in self.predictions]
        return None

    def extreme_losses(self) -> tuple[Value, Value]:
        # In one case of a parameter, a symbolic mass may be 0.
        rows = compress(self.losses(), self.law.rows.weights)
        losses = [loss for row in rows for loss in row]
        return min(losses), max(losses)


def least_indices(values: Any) -> tuple[int, ...]:
    least = min(values)
    return tuple([index for index, value in enumerate(values) if value <= least])
