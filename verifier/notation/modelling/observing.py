"""Formulas evaluated on every outcome of the variables that they use, under a condition."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import compress
from typing import TYPE_CHECKING, Any

import sympy

from verifier.exact.columns import Column, as_column, equal_rows, selected, total
from verifier.exact.errors import Undecided, Undefined, VerifierError
from verifier.exact.scalar import express, is_symbolic
from verifier.notation.modelling.comparison import relate
from verifier.notation.modelling.continuous import NotKnownExactly, integrated
from verifier.notation.modelling.definitions import ConditionalLaw, JointLaw
from verifier.notation.modelling.dependence import declared_space, joint_space
from verifier.notation.modelling.spaces import Space
from verifier.notation.modelling.values import (
    NUMBER,
    Known,
    Vector,
    for_library,
    from_library,
    kinds_in,
    symbols_in,
)
from verifier.notation.modelling.writing import write, write_value
from verifier.notation.tree import Bracket, Logic, Name, Node, Power, Relation, unwrapped
from verifier.probability import Distribution, Uniform
from verifier.probability.continuous import Continuous

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter


class Unobserved(VerifierError):
    """A variable was used where no outcome gives it a value."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is random here; ask for a number, such as E[{name}]")
        self.name = name


@dataclass(frozen=True)
class Observed:
    """The values of some formulas at each row of a space."""

    space: Space
    columns: Sequence[Sequence[Any]]

    def rows(self, indices: Sequence[int]) -> Observed:
        columns = [selected(cells, indices) for cells in self.columns]
        return Observed(self.space.rows(indices), columns)

    def is_continuous(self, cells: Sequence[Any]) -> bool:
        return bool(self.space.continuous) and bool(
            symbols_in(tuple(cells)) & self.space.continuous.keys()
        )

    def require_finite(self, cells: Sequence[Any]) -> None:
        if self.is_continuous(cells):
            raise NotKnownExactly

    def law(self, cells: Sequence[Any]) -> Distribution:
        self.require_finite(cells)
        return Distribution.of_column(as_column(numeric(cells)), self.space.checked_weights())

    def mean(self, cells: Sequence[Any]) -> Any:
        if self.space.continuous:
            cells = [integrated(cell, self.space) for cell in cells]
        return self.mean_product(as_column(numeric(cells)))

    def mean_product(self, *columns: Column) -> Any:
        """The mean of the product of some columns, which needs no sorting of the rows."""
        weights = self.space.weights
        return from_library(express(reduce(Column.times, columns).dot(weights), total(weights)))


def numeric(cells: Sequence[Any]) -> Sequence[Any]:
    """The cells as the library takes numbers."""
    if kinds_in(cells) == {Fraction}:
        return cells
    if kinds_in(cells) == {bool}:
        return Column(list(map(int, cells)), 1)
    for cell in cells:
        if not isinstance(cell, (*NUMBER, bool)):
            remedy = (
                "labels go in conditions" if isinstance(cell, str) else "a law is declared with ~"
            )
            raise VerifierError(f"{write_value(cell)} is not a number; {remedy}")
    return list(map(for_library, cells))


def observe(context: Interpreter, trees: Sequence[Node], events: Sequence[Node] = ()) -> Observed:
    """The variables are found by evaluating: each one that is missing joins the space."""
    fixed, settings, events = _split_events(context, events)
    names = frozenset(fixed) - settings
    while True:
        space = joint_space(context, names, fixed)
        context.require(*space.conditions)
        try:
            for event in events:
                space = _restricted(context, space, event)
            return Observed(space, [_over(context, space, tree) for tree in trees])
        except Unobserved as missing:
            if missing.name in names:
                raise VerifierError(str(missing)) from None
            names |= {missing.name}


def law_of(context: Interpreter, tree: Node, events: Sequence[Node] = ()) -> Distribution:
    def build() -> Distribution:
        observed = observe(context, [tree], events)
        return observed.law(observed.columns[0])

    return context.remembered(("distribution", tree, tuple(events)), build)


def conditionally(
    context: Interpreter,
    trees: Sequence[Node],
    given: Sequence[Node],
    statistic: Callable[[Observed], Any],
) -> Any:
    """A statistic under a condition. Given a variable, as in E[Y | X], it is a variable too."""
    events = [item for item in given if is_event(context, item)]
    keys = [item for item in given if item not in events]
    if not keys:
        return statistic(observe(context, trees, events))
    wanted = [context.evaluate(key) for key in keys]
    groups = _groups(context, trees, events, keys) if Vector in map(type, wanted) else {}

    def at(*point: Any) -> Any:
        if point in groups:
            return statistic(groups[point])
        there = (Relation(("=",), (k, Known(v))) for k, v in zip(keys, point, strict=True))
        return statistic(observe(context, trees, [*there, *events]))

    return context.once_for_each(at, wanted)


def is_event(context: Interpreter, tree: Node) -> bool:
    match unwrapped(context.resolved(tree)):
        case Relation() | Logic() | Bracket("{}", (Relation() | Logic(), *_)):
            return True
        case Power(base, Name("c" | "C")):
            return is_event(context, base)
    return False


def is_random(context: Interpreter, trees: Sequence[Node]) -> bool:
    """Whether one of the formulas has no value until a variable is observed."""
    try:
        with context.framed({}, is_averaging=True):
            for tree in trees:
                context.evaluate(tree)
    except Unobserved:
        return True
    return False


def continuous_law(context: Interpreter, tree: Node) -> Continuous | None:
    """The law of a name that is declared with a continuous one."""
    if not isinstance(tree, Name) or tree.text in context.bindings:
        return None
    law = context.scope.definitions.get(tree.text)
    if not isinstance(law, JointLaw):
        return None
    return next(iter(declared_space(context, tree.text, law).continuous.values()), None)


def _groups(
    context: Interpreter, trees: Sequence[Node], events: Sequence[Node], keys: Sequence[Node]
) -> dict[tuple[Any, ...], Observed]:
    """The rows at each value of the keys, found in one pass, if equal values are easy to tell."""
    observed = observe(context, [*trees, *keys], events)
    columns = observed.columns[len(trees) :]
    exact = all(kinds_in(cells) <= {Fraction, str, bool} for cells in columns)
    if not exact or observed.space.conditions:
        return {}
    places = equal_rows(columns)
    context.spend(len(places) * 10)
    values = Observed(observed.space.keeping(()), observed.columns[: len(trees)])
    return {point: values.rows(indices) for point, indices in places.items()}


def _split_events(
    context: Interpreter, events: Sequence[Node]
) -> tuple[dict[str, Any], frozenset[str], list[Node]]:
    """The conditions that fix a variable, those of them that only name a setting, and the rest."""
    fixed, settings = {}, set()
    rest: list[Node] = []
    for event in _conjuncts(events):
        match event:
            case Relation(("=",), (Name(name) as variable, tree)):
                law = continuous_law(context, variable)
                if law is None and (context.knows(variable) or not name[0].isupper()):
                    rest.append(event)
                elif law is None and _names_setting(context, name, tree):
                    fixed[name] = sympy.Symbol(name.lower(), real=True)
                    settings.add(name)
                else:
                    with context.isolated(context.bindings):
                        fixed[name] = context.comparable(tree, None if law else "")
                    _require_possible(law, fixed[name], event)
            case _:
                rest.append(event)
    return fixed, frozenset(settings), rest


def _names_setting(context: Interpreter, name: str, value: Node) -> bool:
    """Prose often gives the law of Y "at X = x", and never says more of X."""
    laws = context.scope.definitions.values()
    parents = (p for law in laws if isinstance(law, ConditionalLaw) for p in law.parents)
    small = Name(name.lower())
    return value == small and not context.knows(small) and name in ("X", *parents)


def _conjuncts(events: Sequence[Node]) -> Iterator[Node]:
    for event in map(unwrapped, events):
        if isinstance(event, Logic) and event.connective == "and":
            yield from _conjuncts(event.operands)
        else:
            yield event


def _require_possible(law: Continuous | None, value: Any, event: Node) -> None:
    if isinstance(law, Uniform) and not symbols_in(value):
        low, high = map(from_library, law.arguments)
        if relate("<", value, low) or relate(">", value, high):
            raise impossible(event)


def _restricted(context: Interpreter, space: Space, event: Node) -> Space:
    indices = list(compress(range(len(space)), _truths(context, space, event)))
    if not indices:
        raise impossible(event)
    space = space.rows(indices)
    if is_symbolic(weight := total(space.weights)):
        context.require(sympy.Gt(express(weight), 0))
    return space


def _truths(context: Interpreter, space: Space, event: Node) -> Sequence[bool]:
    cells = _over(context, space, event)
    if kinds_in(cells) != {bool}:
        raise VerifierError(f"{write(event)} is not an event; write one such as Y <= 4")
    return cells


def _over(context: Interpreter, space: Space, tree: Node) -> Sequence[Any]:
    """Nothing may be assumed of a continuous variable: not its sign, nor that it is not zero."""
    if not space.continuous:
        return context.over(space, tree)
    with context.recording() as needs:
        try:
            cells = context.over(space, tree)
        except Undecided:
            raise NotKnownExactly from None
    if any(condition.free_symbols & space.continuous.keys() for condition in needs.conditions):
        raise NotKnownExactly
    return cells


def impossible(event: Node) -> Undefined:
    return Undefined(f"{write(event)} has probability 0; condition on an event that can happen")
