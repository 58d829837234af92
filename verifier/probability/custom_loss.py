"""A user's function as a loss. Its risk is minimised exactly where it is piecewise polynomial."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy

from verifier.exact.cells import Cell
from verifier.exact.conversion import safe_for_sympy
from verifier.exact.curves import Pieces, candidates, pieces_of, value_at
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import Scalar, Value, express
from verifier.probability.callables import call_at, is_formula
from verifier.probability.losses import Loss, pinball
from verifier.probability.tally import Tally

_PREDICTION = sympy.Dummy("prediction", real=True)


def read_loss(loss: Any) -> Loss:
    if isinstance(loss, Loss):
        return loss
    if loss is pinball or is_formula(loss) or not callable(loss):
        raise VerifierError(
            f"loss={shown(loss)} is not a loss; give absolute, squared, zero_one, pinball(level) "
            "or a function of (y, prediction)"
        )
    return CustomLoss(loss)


@dataclass(frozen=True)
class CustomLoss(Loss):
    function: Callable[[Any, Any], Any]

    def at(self, y: Value, prediction: Value) -> Value:
        return call_at(self.function, [(y, prediction)], "the loss")[0]

    def curve(self, tally: Tally, symbol: sympy.Symbol) -> sympy.Expr:
        try:
            pieces = self._pieces(tally)
        except Undecided:
            return super().curve(tally, symbol)
        rows = [
            (express(total, tally.weight), _up_to(cell))
            for index, (cell, total) in enumerate(pieces)
            if not cell.is_point or _at(total, cell.low) != _at(pieces[index + 1][1], cell.low)
        ]
        return sympy.Piecewise(*rows, evaluate=False).xreplace({_PREDICTION: symbol})

    def minimizers(self, tally: Tally) -> sympy.Set:
        candidates = list(self._candidates(tally))
        least = min(total for total, _ in candidates)
        return sympy.Union(*(where for total, where in candidates if total == least))

    def least_total(self, tally: Tally) -> Value:
        return sum(min(total for total, _ in self._candidates(group)) for group in tally.groups())

    def _candidates(self, tally: Tally) -> Iterator[tuple[Value, sympy.Set]]:
        return candidates(_PREDICTION, self._pieces(tally), "the risk")

    def _pieces(self, tally: Tally) -> Pieces:
        losses = (partial(self.at, y, Scalar(_PREDICTION)) for y in tally.atoms.values())
        return pieces_of(_PREDICTION, zip(tally.weights, losses, strict=True))


def _at(total: Value, point: Value) -> Value:
    return value_at(total, _PREDICTION, point)


def _up_to(cell: Cell) -> sympy.Basic:
    if cell.high is None:
        return sympy.true
    return (sympy.Eq if cell.is_point else sympy.Lt)(
        _PREDICTION, safe_for_sympy(express(cell.high))
    )
