"""A user's function as a loss. Its risk is minimised exactly where it is piecewise polynomial."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.cells import Cell, real_roots, split_line
from verifier.exact.conversion import safe_for_sympy
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.formulas import compile_formula
from verifier.exact.reading import shown
from verifier.exact.scalar import Scalar, Value, as_expression, express, sign_of
from verifier.probability.callables import call_at, is_formula
from verifier.probability.losses import Loss, pinball
from verifier.probability.tally import Tally

_PREDICTION = sympy.Dummy("prediction", real=True)

Pieces = list[tuple[Cell, Value]]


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
        """Values among which is the infimum, each with where it is attained."""
        for cell, total in self._pieces(tally):
            if cell.is_point:
                yield _at(total, cell.low), cell.as_set()
                continue
            polynomial = _as_polynomial(total)
            if polynomial.degree() < 1:
                yield total, cell.as_set()
                continue
            for end, direction in ((cell.low, -1), (cell.high, 1)):
                if end is not None:
                    yield _at(total, end), sympy.EmptySet
                elif sign_of(polynomial.LC()) * direction ** polynomial.degree() < 0:
                    raise VerifierError("the risk is not bounded below; check the loss's sign")
            for root in filter(cell.surrounds, real_roots(polynomial.diff())):
                yield _at(total, root), sympy.FiniteSet(express(root))

    def _pieces(self, tally: Tally) -> Pieces:
        """The weighted loss as a formula on each cell, by one sweep over every atom's cuts."""
        running: Value = fmpq(0)
        changes = []
        for y, weight in zip(tally.atoms.values(), tally.weights, strict=True):
            own = split_line(_PREDICTION, lambda y=y: self.at(y, Scalar(_PREDICTION)))  # type: ignore[misc]
            if any(loss is None for _, loss in own):
                raise Undecided("the loss divides by zero at some prediction; define it there")
            running += weight * own[0][1]
            for (_, before), (cut, on), (_, after) in zip(
                own[::2], own[1::2], own[2::2], strict=False
            ):
                changes.append((cut.low, weight * (on - before), weight * (after - before)))
        pieces: Pieces = []
        low = None
        for cut, run in groupby(sorted(changes, key=itemgetter(0)), itemgetter(0)):
            _, on, after = zip(*run, strict=True)
            pieces += (Cell(low, cut), running), (Cell(cut, cut, is_point=True), running + sum(on))
            low, running = cut, running + sum(after)
        return [*pieces, (Cell(low, None), running)]


def _at(total: Value, point: Value) -> Value:
    return compile_formula(as_expression(total), {_PREDICTION.name: 0})([point])


def _up_to(cell: Cell) -> sympy.Basic:
    if cell.high is None:
        return sympy.true
    return (sympy.Eq if cell.is_point else sympy.Lt)(
        _PREDICTION, safe_for_sympy(express(cell.high))
    )


def _as_polynomial(total: Value) -> sympy.Poly:
    expression = as_expression(total)
    if not expression.free_symbols <= {_PREDICTION} or not expression.is_polynomial(_PREDICTION):
        raise Undecided(
            "the least risk cannot be certified: the loss is not piecewise polynomial in the "
            "prediction, or the law has parameters; compare given predictions with select"
        )
    return sympy.Poly(expression, _PREDICTION)
