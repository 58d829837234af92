"""Cutting the range of a variable into stretches on which a computation runs the same way.

The computation is run on a symbol, and each comparison that it makes comes here. One that changes
inside the stretch cuts it, and the parts are run again. The ends of a stretch may hold the
variables of enclosing stretches, so comparing them cuts those in turn. That is how `0 < x < y < 1`
or `|X - Y| < 15` becomes limits of integration.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple, TypeVar

import sympy

from verifier.exact.assumed import also_assuming, assume, assumptions, is_implied
from verifier.exact.cells import real_roots
from verifier.exact.errors import LimitExceeded, Undecided
from verifier.exact.scalar import as_expression, case_signs, sign_of
from verifier.probability.integration.signs_of_formulas import (
    LevelUnsigned,
    resolved,
    structural_sign,
    whole_part,
)

MAX_STRETCHES = 20_000
MAX_ADDED_TERMS = 2_000
_INFINITE = frozenset((sympy.oo, -sympy.oo))

Outcome = TypeVar("Outcome")
_innermost: ContextVar[LineStretch | None] = ContextVar("innermost", default=None)
_notes: ContextVar[_Notes | None] = ContextVar("notes", default=None)


class _Notes(NamedTuple):
    require: Callable[..., None]
    takes_for_granted: Callable[[], bool]


class Coordinate(sympy.Dummy):
    """The variable of a stretch. Its `depth` counts the stretches around that one."""

    depth: int


class _Cut(Exception):
    def __init__(self, stretch: LineStretch, at: sympy.Expr) -> None:
        self.stretch, self.at = stretch, at


class NeedsResidues(Exception):
    """A whole variable is divided and rounded, so its sum must go by remainders."""

    def __init__(self, symbol: sympy.Symbol, modulus: int) -> None:
        self.symbol, self.modulus = symbol, modulus


@cache
def _coordinate(name: str, depth: int, is_discrete: bool, is_positive: bool) -> Coordinate:
    """The same symbol again and again, so that sympy's cache serves."""
    facts = {"integer": is_discrete, "positive": is_positive, "real": True}
    symbol = Coordinate(name, **{fact: True for fact, holds in facts.items() if holds})
    symbol.depth = depth
    return symbol


class LineStretch:
    """The open interval from `low` to `high`, or the integers from one to the other."""

    def __init__(self, name: str, low: sympy.Expr, high: sympy.Expr, is_discrete: bool) -> None:
        self.low, self.high, self.is_discrete = low, high, is_discrete
        self.parent, self._outer = _innermost.get(), case_signs.get()
        self.depth: int = self.parent.depth + 1 if self.parent else 0
        self.runs: list[int] = self.parent.runs if self.parent else [0]
        is_positive = not is_discrete and bool(low.is_Rational and low >= 0)
        self.symbol = _coordinate(name, self.depth, is_discrete, is_positive)
        self.point = low if low == high else self.symbol
        self._signs: dict[sympy.Expr, int] = {}

    def run(self, compute: Callable[[LineStretch], Outcome]) -> Outcome:
        self.runs[0] += 1
        if self.runs[0] > MAX_STRETCHES:
            raise LimitExceeded(
                f"the region has more than {MAX_STRETCHES:,} parts; ask about fewer variables"
            )
        tokens = _innermost.set(self), case_signs.set(self.sign)
        try:
            return compute(self)
        finally:
            _innermost.reset(tokens[0])
            case_signs.reset(tokens[1])

    def sign(self, formula: sympy.Expr) -> int:
        if formula not in self._signs:
            shift, rest = formula.as_coeff_Add()
            slope, letter = rest.as_coeff_Mul()
            if letter is self.symbol:  # most comparisons are of the variable with a number
                self._signs[formula] = self._side_of(-shift / slope) * (1 if slope > 0 else -1)
            elif formula.has(self.symbol):
                require_no_rounding(plain := self.unrounded(resolved(formula)))
                try:
                    side = structural_sign(plain, self.symbol, self._polynomial_sign)
                except LevelUnsigned as error:
                    _is_within(sympy.S.Zero, error.level, is_whole=False)
                    side = structural_sign(plain, self.symbol, self._polynomial_sign)
                self._signs[formula] = side
            else:
                self._signs[formula] = self._outside(formula)
        return self._signs[formula]

    def unrounded(self, formula: sympy.Expr) -> sympy.Expr:
        """On a bounded interval, a floor or a ceiling is one number between two cuts."""
        if self.is_discrete or not all(e.is_number and e.is_finite for e in (self.low, self.high)):
            return formula
        for part in sorted(formula.atoms(sympy.floor, sympy.ceiling), key=str):
            if part.free_symbols == {self.symbol}:
                with suppress(Undecided):
                    step = whole_part(part.args[0]) + isinstance(part, sympy.ceiling)
                    formula = formula.xreplace({part: sympy.Integer(step)})
        return formula

    def _outside(self, formula: sympy.Expr) -> int:
        if self.parent:
            return self.parent.sign(formula)
        token = case_signs.set(self._outer)
        try:
            return parameter_sign(formula)
        finally:
            case_signs.reset(token)

    def _polynomial_sign(self, formula: sympy.Expr) -> int:
        polynomial = sympy.Poly(formula, self.symbol)
        first, *rest = polynomial.all_coeffs()
        if not (leading := sign_of(first)):
            return sign_of(sympy.Poly(rest or [0], self.symbol).as_expr())
        if len(rest) == 1:
            roots = [sympy.expand(-rest[0] / first)]
        elif all(coefficient.is_Rational for coefficient in (first, *rest)):
            roots = list(map(as_expression, real_roots(polynomial)))
        elif len(rest) == 2:
            middle = -rest[0] / (2 * first)
            square = sympy.expand(middle**2 - rest[1] / first)
            gaps = (-1, 1) if sign_of(square) >= 0 else ()
            roots = [middle + side * sympy.sqrt(square) for side in gaps]
        else:
            raise Undecided(f"the roots of {formula} are not known exactly; use rational numbers")
        return leading * sympy.prod(map(self._side_of, roots))

    def _side_of(self, root: sympy.Expr) -> int:
        """The sign of the variable less the root."""
        if self.is_discrete:
            is_above = not _is_within(self.low, rounded(root, sympy.floor), is_whole=True)
            is_below = not (
                is_above or _is_within(rounded(root, sympy.ceiling), self.high, is_whole=True)
            )
        else:
            is_above = not _is_within(self.low, root, is_whole=False)
            is_below = not (is_above or _is_within(root, self.high, is_whole=False))
        if is_above or is_below:
            return 1 if is_above else -1
        raise _Cut(self, root)

    def parts(self, at: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
        if not self.is_discrete:
            return [(self.low, at), (at, self.high)]
        below, above = rounded(at, sympy.floor), rounded(at, sympy.ceiling)
        parts = [
            (self.low, above - 1),
            *[(below, above)] * (below == above),
            (below + 1, self.high),
        ]
        # One that only a parameter makes empty can stay, since its sum is then 0.
        return [part for part in parts if not is_known(_at_most, part[1] + 1, part[0])]


def stretches(
    name: str,
    ends: tuple[sympy.Expr, sympy.Expr],
    is_discrete: bool,
    compute: Callable[[LineStretch], Outcome],
) -> list[tuple[LineStretch, Outcome]]:
    """Stretches that cover the range from left to right, each with what `compute` gives on it."""
    found, pending = [], [ends]
    while pending:
        stretch = LineStretch(name, *pending.pop(), is_discrete)
        try:
            found.append((stretch, stretch.run(compute)))
        except _Cut as cut:
            if cut.stretch is not stretch:
                raise
            pending += reversed(stretch.parts(cut.at))
        except Undecided:
            # What has no closed form in a symbol may still have a value at each point.
            steps = stretch.high - stretch.low
            if not (is_discrete and steps.is_Integer and 0 < steps < MAX_ADDED_TERMS):
                raise
            pending += ((stretch.high - step,) * 2 for step in range(steps + 1))
    return found


def unrounded(formula: sympy.Expr) -> sympy.Expr:
    """Without the floors and ceilings that the stretches in force can settle."""
    stretch = _innermost.get()
    while stretch and formula.has(sympy.floor, sympy.ceiling):
        formula, stretch = stretch.unrounded(formula), stretch.parent
    return formula


def at_the_ends(formula: sympy.Expr) -> list[sympy.Expr]:
    """Its values at the finite corners of the stretches in force."""
    values, stretch = [formula], _innermost.get()
    while stretch:
        ends = [end for end in (stretch.low, stretch.high) if end not in _INFINITE]
        values = [value.xreplace({stretch.symbol: end}) for value in values for end in ends]
        stretch = stretch.parent
    return list(dict.fromkeys(values))


def parameter_sign(formula: sympy.Expr) -> int:
    """`sign_of`, which is also asked of the parts of a formula if it cannot tell of the whole."""
    try:
        return sign_of(formula)
    except Undecided as refusal:
        if formula.is_number or formula.is_polynomial():
            raise
        try:
            letter = min(formula.free_symbols, key=str)
            return structural_sign(formula, letter, sign_of, parameter_sign)
        except Undecided:
            raise refusal from None


def precedes(low: sympy.Expr, high: sympy.Expr) -> bool:
    if low in _INFINITE or high in _INFINITE:
        return low != high and (low == -sympy.oo or high == sympy.oo)
    return parameter_sign(high - low) > 0


def _at_most(low: sympy.Expr, high: sympy.Expr) -> bool:
    """For whole numbers. A declared `k > 0` or `k >= 1` shows that k - 1 + 1 is positive."""
    return precedes(low, high + (sympy.S.Half if (high - low).has(Coordinate) else 1))


def _is_within(low: sympy.Expr, high: sympy.Expr, *, is_whole: bool) -> bool:
    """If several parameters leave it open whether a cut is in the range, it is required to be."""
    try:
        return (_at_most if is_whole else precedes)(low, high)
    except Undecided:
        if (notes := _notes.get()) is None or not notes.takes_for_granted():
            raise
        provided(compared(sympy.Ge if is_whole else sympy.Gt, high - low))
        return True


def is_between(low: sympy.Expr, point: sympy.Expr, high: sympy.Expr) -> bool:
    """Ends included. If several parameters leave it open, it is required."""
    return all(
        left == right or _is_within(left, right, is_whole=False) or not precedes(right, left)
        for left, right in ((low, point), (point, high))
    )


def is_known(test: Callable[..., bool], *arguments: Any) -> bool:
    try:
        return test(*arguments)
    except Undecided:
        return False


def rounded(value: sympy.Expr, rounding: Any) -> sympy.Expr:
    """A whole number beside a value. A parameter that is compared with a count is taken as one."""
    if value.is_number:
        return resolved(rounding(value, evaluate=False))
    constant, value = value.as_coeff_Add()
    parameters = [one for one in value.free_symbols if not isinstance(one, Coordinate)]
    if not value.xreplace({one: sympy.Dummy(integer=True) for one in parameters}).is_integer:
        require_no_rounding(sympy.floor(value, evaluate=False))
        if not value.has(sympy.Dummy) and all(value.diff(x).is_Rational for x in parameters):
            provided(sympy.Eq(sympy.floor(whole := value + constant), whole, evaluate=False))
            return whole
        raise Undecided(f"a count is compared with {value}, which may not be whole")
    for one in parameters:
        provided(sympy.Eq(sympy.floor(one), one, evaluate=False))
    return value + rounding(constant)


def require_no_rounding(formula: sympy.Expr) -> None:
    for part in sorted(formula.atoms(sympy.floor, sympy.ceiling), key=str):
        for symbol in sorted(part.atoms(Coordinate), key=str):
            slope = part.args[0].diff(symbol)
            if symbol.is_integer and slope.is_Rational and slope.q > 1:
                raise NeedsResidues(symbol, slope.q)


@contextmanager
def noting(
    require: Callable[..., None], takes_for_granted: Callable[[], bool] = bool
) -> Iterator[None]:
    """Inside, what a result needs of the parameters is told to `require`, and then assumed."""
    token = _notes.set(_Notes(require, takes_for_granted))
    try:
        with also_assuming(()):
            yield
    finally:
        _notes.reset(token)


def provided(condition: sympy.Basic) -> None:
    if is_implied(assumptions(), condition):
        return
    if (notes := _notes.get()) is None or condition.has(Coordinate):
        raise Undecided(f"the answer needs {condition}; give the parameters values")
    notes.require(condition)
    assume(condition)


def compared(relation: Any, formula: sympy.Expr) -> sympy.Basic:
    """The relation of a formula to 0, as people write it: p <= 1, and not 1 - p >= 0."""
    terms = sympy.Add.make_args(formula)
    right = -sympy.Add(*(term for term in terms if term.could_extract_minus_sign()))
    condition = relation(formula + right, right)
    return condition.reversed if condition.is_Relational and condition.lhs.is_number else condition


def is_or_must_be(relation: Any, formula: sympy.Expr) -> bool:
    """Whether the formula has this relation to 0. If parameters leave it open, they must."""
    try:
        return bool(relation(parameter_sign(formula), 0))
    except Undecided:
        if formula.is_number:
            raise
        provided(compared(relation, formula))
        return True


def premises() -> tuple[sympy.Basic, ...]:
    """What is assumed of the parameters, and the ends of the stretches in force."""
    found, stretch = list(assumptions()), _innermost.get()
    while stretch:
        relation = sympy.Le if stretch.is_discrete else sympy.Lt
        pairs = (stretch.low, stretch.symbol), (stretch.symbol, stretch.high)
        found += (relation(*pair) for pair in pairs if _INFINITE.isdisjoint(pair))
        stretch = stretch.parent
    return tuple(one for one in found if one is not sympy.true)
