"""A prediction for each value of a covariate."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sympy

from verifier.exact.errors import Undefined, VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import readable
from verifier.probability.points import Points


class Predictor(Mapping[Any, sympy.Expr]):
    """An immutable mapping from covariate values to predictions, which can also be called."""

    def __init__(self, points: Points, predictions: Sequence[sympy.Expr]) -> None:
        self._points, self._predictions = points, tuple(predictions)

    def __call__(self, *point: Any) -> sympy.Expr:
        place = point[0] if len(point) == 1 else point
        index = self._points.find(place)
        if index is None:
            raise Undefined(f"x = {shown(place)} has probability 0; ask at a value in the support")
        return self._predictions[index]

    def __getitem__(self, point: Any) -> sympy.Expr:
        try:
            return self(point)
        except VerifierError:
            raise KeyError(point) from None

    def __iter__(self) -> Iterator[Any]:
        return iter(self._points.shown)

    def __len__(self) -> int:
        return len(self._points)

    def values(self) -> Any:
        return self._predictions

    def items(self) -> Any:
        return list(zip(self, self._predictions, strict=True))

    def __repr__(self) -> str:
        entries = (f"{readable(x, repr)}: {readable(value)}" for x, value in self.items())
        return f"{{{', '.join(entries)}}}"
