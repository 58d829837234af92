"""The values of a covariate (numbers, labels, or tuples of them), and functions on them."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import combinations
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.cases import Conditions
from verifier.exact.columns import Column, as_column, read_list
from verifier.exact.errors import Undefined, VerifierError
from verifier.exact.formulas import compile_formula
from verifier.exact.reading import is_numeral, shown
from verifier.exact.scalar import as_expression, express, is_symbolic, read_value, readable
from verifier.probability.callables import call_at, evaluate_at, is_formula, read_constant
from verifier.probability.tally import rank


def is_reserved(name: str) -> bool:
    """Whether a symbol of this name stands for the covariate or the response, not a parameter."""
    return re.fullmatch(r"[xX]_?[0-9]*|[yY]", name) is not None


def require_parameters(symbols: Iterable[sympy.Symbol]) -> None:
    for name in sorted(map(str, symbols)):
        if is_reserved(name):
            raise VerifierError(f"{name} names a variable; give the parameter another name")


def is_label(item: Any) -> bool:
    return isinstance(item, str) and not is_numeral(item)


class Points:
    """Distinct points in order, held coordinate by coordinate. A label is its own numerator."""

    def __init__(self, columns: Sequence[Column], is_tuple: bool, is_boolean: bool = False) -> None:
        self.columns, self.is_tuple, self.is_boolean = columns, is_tuple, is_boolean
        self.names = [f"x{k + 1}" for k in range(len(columns))] if is_tuple else ["x"]

    def __len__(self) -> int:
        return len(self.columns[0])

    def select(self, indices: Sequence[int]) -> Points:
        return Points(
            [column.select(indices) for column in self.columns], self.is_tuple, self.is_boolean
        )

    @cached_property
    def coordinates(self) -> list[tuple[Any, ...]]:
        """Each point as a tuple of values and labels."""
        parts = (c.values() if c.is_integral else c.numerators for c in self.columns)
        return list(zip(*parts, strict=True))

    @cached_property
    def shown(self) -> list[Any]:
        """Each point as the user sees it."""
        parts = [
            c.expressions() if c.is_integral else list(map(_show, c.numerators))
            for c in self.columns
        ]
        return list(zip(*parts, strict=True)) if self.is_tuple else parts[0]

    @cached_property
    def _plain(self) -> Sequence[Any]:
        """`shown`, but with integers as Python's, which compare faster."""
        column = self.columns[0]
        is_whole = not self.is_tuple and column.is_integral and column.denominator == 1
        return list(column.numerators) if is_whole else self.shown

    @cached_property
    def has_labels(self) -> bool:
        return any(not c.is_integral and str in map(type, c.numerators) for c in self.columns)

    def symbols(self) -> frozenset[sympy.Symbol]:
        return frozenset().union(*(column.symbols() for column in self.columns))

    def distinctness(self) -> Conditions:
        """What keeps symbolic points apart, as conditioning on one of them assumes."""
        if not self.symbols():
            return ()
        return tuple(
            sympy.Or(*map(_differ, first, second))
            for first, second in combinations(self.coordinates, 2)
        )

    def find(self, point: Any) -> int | None:
        is_row = isinstance(point, tuple | list) or getattr(point, "ndim", 0) > 0
        parts = read_list(point, "x") if is_row else (point,)
        wanted = tuple(part if is_label(part) else read_value(part) for part in parts)
        index = self._index.get(tuple(map(_key, wanted)))
        if index is None and not (self._is_rational and all(map(_is_rational, wanted))):
            # One irrational number can be written in many ways.
            return next((i for i, c in enumerate(self.coordinates) if c == wanted), None)
        return index

    @cached_property
    def _index(self) -> dict[tuple[Any, ...], int]:
        return {tuple(map(_key, point)): i for i, point in enumerate(self.coordinates)}

    @cached_property
    def _is_rational(self) -> bool:
        return all(c.is_integral or all(map(_is_rational, c.numerators)) for c in self.columns)

    def column(self, function: Any, role: str) -> Column:
        """A number, an expression in the covariate, a mapping or a callable, at every point."""
        if isinstance(function, Mapping):
            entries = self.look_up(function, role)
            try:
                return as_column(entries)
            except VerifierError:  # they may be truth values; if not, this names the point
                remaining = iter(entries)
                return as_column(evaluate_at(lambda _: next(remaining), self.coordinates, role))
        if is_formula(function):
            return self._polynomial_column(function) or as_column(
                evaluate_at(self.compile(function), self.coordinates, f"{role} {function}")
            )
        if callable(function):
            return as_column(call_at(function, self.arguments_for(function), role))
        if isinstance(function, Iterable) and not isinstance(function, str):
            raise VerifierError(
                f"{role} {shown(function)} does not say which value goes with which x; "
                "give a mapping such as {0: 1, 1: 4}"
            )
        return as_column([read_constant(function, role)]).select([0] * len(self))

    def arguments_for(self, function: Callable[..., Any]) -> Iterable[Sequence[Any]]:
        """Each point as the function takes it: coordinate by coordinate, or as one tuple."""
        spread = not self.is_tuple or _takes(function, len(self.columns))
        return self.coordinates if spread else zip(self.coordinates)

    def _polynomial_column(self, node: sympy.Basic) -> Column | None:
        """A polynomial with rational coefficients, without leaving the integers. Else None."""
        if node.is_Rational:
            return Column([node.p] * len(self), node.q)
        if node.is_Symbol and node.name in self.names:
            column = self.columns[self.names.index(node.name)]
            return column if column.is_integral else None
        if node.is_Pow and node.exp.is_Integer and node.exp > 0:
            base = self._polynomial_column(node.base)
            return base and base.power(int(node.exp))
        if not (node.is_Add or node.is_Mul):
            return None
        parts = [part for part in map(self._polynomial_column, node.args) if part]
        if len(parts) < len(node.args):
            return None
        return reduce(Column.plus if node.is_Add else Column.times, parts)

    def compile(self, expression: sympy.Basic, *others: str) -> Callable[[Sequence[Any]], Any]:
        """A function of a point's coordinates, followed by the values of the other names."""
        names = [*self.names, *others]
        positions = {name: index for index, name in enumerate(names)}
        for symbol in sorted(expression.free_symbols, key=str):
            if is_reserved(symbol.name) and symbol.name not in positions:
                raise VerifierError(f"{expression} uses {symbol}; write it in {', '.join(names)}")
        return compile_formula(expression, positions)

    def look_up(self, table: Any, role: str) -> list[Any]:
        """What a mapping holds for each point."""
        if not isinstance(table, Mapping):
            raise VerifierError(
                f"{role} is {shown(table)}; give a mapping with an entry for each x"
            )
        if list(table) == self._plain:
            return list(table.values())
        found: dict[int | None, Any] = {}
        for point, entry in table.items():
            index = self.find(point)
            if index is not None and found.get(index, entry) != entry:
                raise VerifierError(f"{role} has two entries at {shown(point)}; keep one")
            found[index] = entry
        for index in range(len(self)):
            if index not in found:
                raise Undefined(
                    f"{role} is undefined at {shown(self.shown[index])} (it has no entry there); "
                    "define it on the whole support"
                )
        return [found[index] for index in range(len(self))]


def read_points(given: Sequence[Any]) -> tuple[Points, Sequence[int]]:
    """The distinct points, and for each given point its place among them."""
    types = set(map(type, given))
    if not any(issubclass(kind, Iterable) and not issubclass(kind, str) for kind in types):
        column, places = _read_coordinate(given)
        return Points([column], is_tuple=False, is_boolean=bool in types), places
    if not types <= {tuple, list}:
        given = [read_list(point, "the covariate x") for point in given]
    for point in given:
        if not 0 < len(point) == len(given[0]):
            raise VerifierError(
                f"the covariates {shown(given[0])} and {shown(point)} differ in shape; "
                "give each the same number of coordinates"
            )
    columns, ranks = zip(*map(_read_coordinate, zip(*given, strict=True)), strict=True)
    distinct, places, _ = rank(list(zip(*ranks, strict=True)))
    chosen = map(Column.select, columns, zip(*distinct, strict=True))
    return Points(list(chosen), is_tuple=True), places


def _read_coordinate(items: Sequence[Any]) -> tuple[Column, Sequence[int]]:
    """Distinct numbers in increasing order and then labels in theirs, with each item's place."""
    has_text = any(issubclass(kind, str) for kind in set(map(type, items)))
    labels = set(filter(is_label, {i for i in items if isinstance(i, str)})) if has_text else set()
    column = as_column([item for item in items if item not in labels] if labels else items)
    distinct, places, _ = rank(column.numerators)
    numbers = Column(distinct, column.denominator)
    if not labels:
        return numbers, places
    label_places = {str(label): len(distinct) + k for k, label in enumerate(sorted(labels))}
    number_places = iter(places)
    every = [label_places[item] if item in labels else next(number_places) for item in items]
    return Column([*numbers.values(), *label_places]), every


def _show(coordinate: Any) -> Any:
    return coordinate if isinstance(coordinate, str) else express(coordinate)


def _key(coordinate: Any) -> Any:
    if type(coordinate) is fmpq:  # whose own hash is slow
        return int(coordinate.p), int(coordinate.q)
    return coordinate if isinstance(coordinate, str) else as_expression(coordinate)


def _is_rational(coordinate: Any) -> bool:
    return isinstance(coordinate, str | fmpq)


def _differ(first: Any, second: Any) -> sympy.Basic:
    if isinstance(first, str) or isinstance(second, str) or not is_symbolic(first - second):
        return sympy.true if first != second else sympy.false
    return sympy.Ne(express(first - second), 0)


def _takes(function: Callable[..., Any], count: int) -> bool:
    """Whether the function needs that many arguments, rather than one tuple."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # some built-in functions have no signature
        return False
    return sum(p.default is p.empty and p.kind < p.VAR_POSITIONAL for p in parameters) == count > 1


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
