"""The kinds of value that a query has, and the way to and from the library's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy

from verifier.exact.cases import Cases
from verifier.exact.columns import Column
from verifier.exact.conversion import from_sympy, to_sympy
from verifier.exact.errors import Undecided, Undefined
from verifier.exact.formulas import compile_formula, holds
from verifier.exact.real import Irrational
from verifier.exact.scalar import as_expression, case_signs
from verifier.notation.tree import Typeset
from verifier.probability import ClosedInterval

# A sympy expression is a number only while it holds parameters.
NUMBER = (Fraction, Irrational, sympy.Expr)


@dataclass(frozen=True)
class Span:
    """Every number from `low` to `high`, which differ: a median that is not unique, say."""

    low: Any
    high: Any


@dataclass(frozen=True)
class Members:
    """A set, of values or spans."""

    items: tuple[Any, ...]


@dataclass(frozen=True)
class Lookup:
    """A table from keys to values: a law, or a function of the covariate."""

    pairs: tuple[tuple[Any, Any], ...]


@dataclass(frozen=True, eq=False)
class Vector:
    """A random variable: one value for each row of the space at hand."""

    cells: Sequence[Any]


@dataclass(frozen=True)
class Known(Typeset):
    """A value that stands in a tree."""

    value: Any

    def piece(self, latex: bool) -> tuple[str, int]:
        from verifier.notation.modelling.writing import Writer

        return Writer(latex).known(self.value)


def one_of(items: Sequence[Any]) -> Any:
    """The answers to a question that may have several. A set of one is that one."""
    return items[0] if len(items) == 1 else Members(tuple(items))


def is_rational(value: Any) -> bool:
    return (kinds_in(value.cells) if isinstance(value, Vector) else {type(value)}) == {Fraction}


def kinds_in(cells: Sequence[Any]) -> set[type]:
    return {Fraction} if isinstance(cells, Column) else set(map(type, cells))


def in_case() -> bool:
    """Whether one range of a parameter is being worked out, so that results hold there only."""
    return case_signs.get() is not None


def for_library(value: Any) -> Any:
    if isinstance(value, Irrational):
        return to_sympy(value)
    if isinstance(value, bool):
        return Fraction(value)
    return tuple(map(for_library, value)) if isinstance(value, tuple) else value


def in_sympy(number: Any) -> sympy.Expr:
    """A number in the form in which the library's messages quote it well."""
    return as_expression(for_library(number))


def from_library(result: Any) -> Any:
    match result:
        case sympy.Rational():
            return Fraction(result.p, result.q)
        case str() | bool() | Fraction():
            return result
        case Cases():
            # Outside a case this is undecided, and the whole query is then split into cases.
            for where, answer in result:
                if holds(result.condition(where)):
                    return from_library(answer)
            raise _invalid_parameters()
        case ClosedInterval():
            return _span(result.low, result.high)
        case sympy.Set():
            return _from_set(result)
        case sympy.MatrixBase():
            return from_library(result.tolist())
        case tuple() | list():
            return tuple(map(from_library, result))
        case Mapping():
            return Lookup(tuple(map(from_library, result.items())))
    expression = result if isinstance(result, sympy.Expr) else as_expression(result)
    if not expression.is_Atom and expression.has(sympy.Piecewise) and in_case():
        for piecewise in expression.atoms(sympy.Piecewise):
            if not any(holds(piece.cond) for piece in piecewise.args):
                raise _invalid_parameters()
        expression = as_expression(compile_formula(expression, {})(()))
    return from_sympy(expression) if expression.is_number else expression


def _invalid_parameters() -> Undefined:
    return Undefined("the masses are not valid for this value of the parameter")


def _span(low: sympy.Expr, high: sympy.Expr) -> Any:
    ends = [end if end.is_infinite else from_library(end) for end in (low, high)]
    return ends[0] if low == high else Span(*ends)


def _from_set(result: sympy.Set) -> Any:
    if isinstance(result, sympy.FiniteSet | sympy.Union):
        return one_of([from_library(part) for part in result.args])
    if isinstance(result, sympy.Interval):
        ends = (result.start, result.left_open), (result.end, result.right_open)
        if all(end.is_infinite or not is_open for end, is_open in ends):
            return _span(result.start, result.end)
    raise Undecided(f"the answer is {result}, which is not made of points and closed intervals")


def map_numbers(change: Callable[[Any], Any], value: Any) -> Any:
    """The value with `change` applied to each number in it."""
    match value:
        case tuple():
            return tuple(map_numbers(change, item) for item in value)
        case Span():
            return Span(change(value.low), change(value.high))
        case Members():
            return Members(map_numbers(change, value.items))
        case Lookup():
            return Lookup(map_numbers(change, value.pairs))
        case Cases():
            pieces = tuple((where, map_numbers(change, answer)) for where, answer in value)
            return Cases(value.parameter, pieces)
    return change(value) if isinstance(value, NUMBER) else value


def numbers_in(value: Any) -> Iterator[Any]:
    found: list[Any] = []
    map_numbers(found.append, value)
    return iter(found)


def symbols_in(value: Any) -> set[sympy.Symbol]:
    formulas = (number for number in numbers_in(value) if isinstance(number, sympy.Expr))
    return {symbol for formula in formulas for symbol in formula.free_symbols}
