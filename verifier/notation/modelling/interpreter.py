"""The evaluator of a model: arithmetic with declared names, parameters and random variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import repeat
from typing import Any

import sympy

from verifier.exact.columns import equal_rows
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.limits import MAX_WORK
from verifier.exact.real import Irrational
from verifier.exact.scalar import read_value
from verifier.learning.dictionary import least_indices
from verifier.notation.evaluation import Evaluator
from verifier.notation.matrices import Matrix
from verifier.notation.modelling import calls, moments, statements
from verifier.notation.modelling.definitions import Formula, Scope
from verifier.notation.modelling.laws import is_continuous
from verifier.notation.modelling.observing import is_event
from verifier.notation.modelling.rows import ROWS_PER_COLUMN_STEP, operate_on_rows
from verifier.notation.modelling.spaces import Space
from verifier.notation.modelling.symbolic import operate_on_formulas
from verifier.notation.modelling.values import (
    NUMBER,
    Known,
    Members,
    Span,
    Vector,
    for_library,
    in_case,
)
from verifier.notation.modelling.writing import write, write_value
from verifier.notation.tree import Bracket, Call, Grid, Logic, Name, Node, Operation, Power, Product

MAX_DEPTH = 25
_FORMULA_STEPS = 20


@dataclass
class Needs:
    """The parameters that a computation has met, and the conditions that it puts on them."""

    parameters: set[sympy.Symbol] = field(default_factory=set)
    conditions: dict[sympy.Basic, None] = field(default_factory=dict)

    def include(self, other: Needs) -> None:
        self.parameters |= other.parameters
        self.conditions |= other.conditions


class Interpreter(Evaluator):
    """Evaluates one query. A random variable is a `Vector` over the space at hand."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(log_base=scope.log_base)
        self.scope = scope
        self.needs = Needs()
        # What the variables, or the arguments of predictors, stand for at the moment.
        self.frame: Mapping[str, Any] = {}
        self.is_averaging = False
        # While a predictor is read, these variables also go by their small letters.
        self.covariates: tuple[str, ...] = ()
        self._open: list[str] = []

    @property
    def is_expanding(self) -> bool:
        """Whether the formula at hand is part of a declaration, and not of the query."""
        return bool(self._open)

    def name(self, node: Name) -> Any:
        return calls.value_of_name(self, node)

    def is_function(self, name: Name) -> bool:
        return calls.is_function(self, name)

    def call(self, node: Call) -> Any:
        return calls.value_of_call(self, node)

    def other(self, node: Node) -> Any:
        return statements.value_of(self, node)

    def evaluate(self, node: Node) -> Any:
        match node:
            case Known():
                return node.value
            case Bracket("()" | "[]" | "", (_, _, *_), ()):
                return tuple(map(self.evaluate, node.items))
            case Product((Name("E") as operator_name, operand)) if not self.knows(operator_name):
                return self.call(Call(operator_name, Bracket("[]", (operand,))))
            case Call():
                calls.refuse_unknown_function(self, node)
            case Operation("min" | "max", (operand,)) if not isinstance(operand, Bracket):
                return moments.extreme(self, node.function, operand)
            case Grid():
                return statements.as_list(super().evaluate(node))
            case Power(base, Name("c" | "C")) if is_event(self, base):
                return self.evaluate(Logic("not", (base,)))
            case Power(_, Name("T" | "⊤")) if isinstance(rows := self.evaluate(node.base), tuple):
                # A plain list is a column.
                return tuple(zip(*rows, strict=False)) if isinstance(rows[0], tuple) else (rows,)
        return super().evaluate(node)

    def operate(self, function: str, *operands: Any) -> Any:
        kinds = set(map(type, operands))
        if kinds <= {Fraction, Irrational}:
            return super().operate(function, *operands)
        if Vector in kinds:
            return operate_on_rows(self, function, operands)
        if bool in kinds:
            return self.operate(
                function, *(Fraction(o) if type(o) is bool else o for o in operands)
            )
        if kinds & {tuple, Matrix}:
            return statements.operate_on_lists(self, super().operate, function, operands)
        for operand in operands:
            _require_number(operand)
        self.spend(_FORMULA_STEPS)
        return operate_on_formulas(function, operands, self.require)

    def for_each(self, function: Callable[..., Any], values: Sequence[Any]) -> Any:
        """The function of the values, row by row if one of them is random."""
        if Vector not in map(type, values):
            return function(*values)
        return Vector(list(map(function, *map(_cells, values))))

    def once_for_each(self, function: Callable[..., Any], values: Sequence[Any]) -> Any:
        """`for_each`, for a function that is too slow to repeat on equal rows."""
        size = next((len(value.cells) for value in values if isinstance(value, Vector)), None)
        if size is None:
            return function(*values)
        columns = [value.cells if isinstance(value, Vector) else [value] * size for value in values]
        results = [None] * size
        for point, indices in equal_rows(columns).items():
            result = function(*point)
            for index in indices:
                results[index] = result
        return Vector(results)

    def over(self, space: Space, tree: Node) -> Sequence[Any]:
        """The value of a formula at each row of a space."""
        frame = {name: Vector(cells) for name, cells in space.columns.items()}
        self.spend(1 + len(space) // ROWS_PER_COLUMN_STEP)
        with self.framed(frame, is_averaging=True):
            value = self.evaluate(tree)
        if isinstance(value, tuple) and Vector in map(type, value):
            value = self.for_each(lambda *cells: cells, value)
        return value.cells if isinstance(value, Vector) else [value] * len(space)

    def number(self, tree: Node) -> Any:
        value = self.evaluate(tree)
        if isinstance(value, Vector):
            raise VerifierError(f"{write(tree)} is random, but one number is needed here")
        _require_number(value, f"{write(tree)} = " if not isinstance(value, NUMBER) else "")
        return value

    def comparable(self, tree: Node, other: Any) -> Any:
        """The value of one side of a comparison. Beside a label, an unknown word is a label."""
        sample = other.cells[0] if isinstance(other, Vector) else other
        if isinstance(sample, str):
            if isinstance(tree, Name) and not self.knows(tree):
                return tree.text
            if isinstance(tree, Bracket) and tree.fences == "{}":
                return Members(tuple(self.comparable(item, other) for item in tree.items))
        return self.evaluate(tree)

    def knows(self, name: Name) -> bool:
        text = name.text
        return (
            text in self.bindings
            or text in self.frame
            or bool(calls.covariate_named(self, text) or calls.find(self, name))
        )

    def resolved(self, tree: Node) -> Node:
        """What a name is declared to be, as written."""
        for _ in range(MAX_DEPTH):
            if not isinstance(tree, Name) or tree.text in self.bindings:
                break
            formula = self.scope.definitions.get(tree.text)
            if not isinstance(formula, Formula) or formula.arguments or formula.index:
                break
            tree = formula.body
        return tree

    def least(self, values: Sequence[Any]) -> tuple[int, ...]:
        """The index of every least value."""
        return least_indices([read_value(for_library(value)) for value in values])

    def has_continuous_laws(self) -> bool:
        memory = self.scope.memory
        if "continuous" not in memory:
            memory["continuous"] = any(map(is_continuous, self.scope.definitions.values()))
        return memory["continuous"]

    def remembered(self, key: Any, compute: Callable[[], Any]) -> Any:
        """What is the same for every query in a scope is computed once."""
        if self.bindings or in_case():
            return compute()
        memory, key = self.scope.memory, (key, self.covariates)
        if (found := memory.get(key)) is None:
            with self.recording() as needs:
                found = memory[key] = compute(), needs
        self.needs.include(found[1])
        return found[0]

    def require(self, *conditions: sympy.Basic) -> None:
        self.needs.conditions.update((c, None) for c in conditions if c is not sympy.true)

    def spend(self, steps: int) -> None:
        self.work += steps
        if self.work > MAX_WORK:
            raise LimitExceeded(
                f"the query is past the limit of {MAX_WORK:,} steps; split it, or use fewer rows"
            )

    @contextmanager
    def framed(self, frame: Mapping[str, Any], *, is_averaging: bool = False) -> Iterator[None]:
        outer = self.frame, self.is_averaging
        self.frame, self.is_averaging = frame, is_averaging
        try:
            yield
        finally:
            self.frame, self.is_averaging = outer

    @contextmanager
    def rebound(self, bindings: Mapping[str, Any]) -> Iterator[None]:
        """The body of a definition sees its own arguments, and not those of its caller.

        A law's parameter is the exception, so that `R(p) = Var(Y)` gives p its value in the law.
        """
        outer = self.bindings
        self.bindings = {k: v for k, v in outer.items() if self.scope.is_parameter(k)}
        self.bindings |= bindings
        try:
            yield
        finally:
            self.bindings = outer

    @contextmanager
    def isolated(self, bindings: Mapping[str, Any] | None = None) -> Iterator[None]:
        with self.framed({}), self.predicting(()), self.rebound(bindings or {}):
            yield

    @contextmanager
    def predicting(self, covariates: tuple[str, ...]) -> Iterator[None]:
        outer, self.covariates = self.covariates, covariates
        free = {k: v for k, v in self.bindings.items() if calls.covariate_named(self, k) is None}
        try:
            with self.rebound(free):
                yield
        finally:
            self.covariates = outer

    @contextmanager
    def recording(self, *, keep: bool = True) -> Iterator[Needs]:
        """What the enclosed computation needs. With `keep`, the whole needs it too."""
        outer, self.needs = self.needs, Needs()
        try:
            yield self.needs
        finally:
            if keep:
                outer.include(self.needs)
            self.needs = outer

    @contextmanager
    def expanding(self, name: str) -> Iterator[None]:
        if len(self._open) >= MAX_DEPTH:
            if name in self._open:
                raise VerifierError(f"{name} is defined by itself; give the new one another name")
            raise LimitExceeded(f"definitions are nested past the limit of {MAX_DEPTH}")
        self.spend(1)
        self._open.append(name)
        try:
            yield
        finally:
            self._open.pop()


def _cells(value: Any) -> Any:
    return value.cells if isinstance(value, Vector) else repeat(value)


def _require_number(value: Any, written: str = "") -> None:
    if isinstance(value, Span | Members):
        raise VerifierError(
            f"{written}{write_value(value)} is not one number; take low(...) or high(...) of it"
        )
    if not isinstance(value, NUMBER):
        raise VerifierError(f"{written}{write_value(value)} is not a number")
