"""The working of an answer: each query in it explained, and then their values combined."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from verifier.exact.digits import magnitude, rounded
from verifier.exact.errors import VerifierError
from verifier.exact.real import Irrational
from verifier.exact.signs import sign
from verifier.notation import tree as t
from verifier.notation.modelling import calls
from verifier.notation.modelling.definitions import Formula, Scope
from verifier.notation.modelling.interpreter import MAX_DEPTH, Interpreter
from verifier.notation.modelling.observing import is_event
from verifier.notation.modelling.outcomes import outcome_of
from verifier.notation.modelling.queries import Query, find_query
from verifier.notation.modelling.steps import Step
from verifier.notation.modelling.trees import equation
from verifier.notation.modelling.values import Known
from verifier.notation.modelling.writing import write

# A sum of more terms than this is not written out.
MAX_SHOWN_TERMS = 16
# Nor is a number of more digits than this, except in the answer itself.
_LONGEST_NUMBER = 10**40
_MOST_DECIMALS = 6

Explainer = Callable[["Working", t.Call], None]


class NoWorking(VerifierError):
    """The value is known, but there is no short way to show where it comes from."""


class Working:
    def __init__(self, scope: Scope, query: t.Node, explainers: Mapping[Query, Explainer]) -> None:
        self.context = Interpreter(scope)
        self.steps: list[Step] = []
        self._said: set[Step] = set()
        self._explainers = explainers
        self._explained: set[t.Node] = set()
        self._values: dict[t.Node, Any] = {}
        self._in_decimals = _has_decimals(scope, query)

    def value(self, tree: t.Node) -> Any:
        if tree not in self._values:
            self._values[tree] = outcome_of(self.context.scope, tree).value
        return self._values[tree]

    def shown(self, tree: t.Node) -> t.Node:
        return self.number(self.value(tree))

    def number(self, value: Any) -> t.Node:
        """A value as a tree, in decimals if the model is written in them and they end."""
        if isinstance(value, Fraction) and (self._in_decimals or value.denominator == 1):
            for places in range(_MOST_DECIMALS + 1):
                if 10**places % value.denominator == 0:
                    return t.Number(value, places)
        return Known(value)

    def say(self, sentence: str, *inline: t.Node, show: Sequence[t.Node] = ()) -> None:
        """Add a step. Each `{}` in the sentence is the next of the inline formulas."""
        texts = sentence.split("{}")
        parts: list[Any] = [
            part for pair in zip(texts, (*inline, ""), strict=True) for part in pair
        ]
        step = Step(tuple(filter(None, parts)), tuple(show))
        if step in self._said:
            return
        self._said.add(step)
        if show and self.steps and self.steps[-1].sentence == step.sentence:
            step = Step(step.sentence, self.steps.pop().formulas + step.formulas)
        self.steps.append(step)

    def chain(self, *sides: t.Node, digits: int = 6) -> t.Node:
        """The sides, without repeats, and the value of the first."""
        value = self.value(sides[0])
        is_long = isinstance(value, Fraction) and value.denominator > _LONGEST_NUMBER
        written = {write(side): side for side in (*sides, *[self.number(value)] * (not is_long))}
        exact = equation(*written.values())
        if not (is_long or (isinstance(value, Irrational) and sign(value))):
            return exact if exact.signs else sides[0]
        places = max(digits - 1 - magnitude(value), 0)
        decimal = t.Number(rounded(value, places), places)
        return t.Relation((*exact.signs, "≈"), (*exact.sides, decimal))

    def query_of(self, tree: t.Node) -> Query | None:
        if isinstance(tree, t.Call) and self.context.is_function(tree.name):
            found = calls.find(self.context, tree.name)
            if not (found and isinstance(found[1], Formula) and found[1].arguments):
                return find_query(tree.name.text)
        return None

    def explain(self, tree: t.Node) -> t.Node:
        """Show the working of each query in a formula, and give the formula with their values."""
        if isinstance(tree, t.Indexed | t.Integral):
            return tree
        query = self.query_of(tree)
        if not isinstance(tree, t.Call) or query is None or query not in self._explainers:
            return map_children(tree, self.explain)
        if tree not in self._explained:
            self._explained.add(tree)
            try:
                self._explainers[query](self, tree)
            except VerifierError:
                self.say("Computed exactly,", show=[self.chain(tree)])
        return self.shown(tree)

    def expanded(self, tree: t.Node, depth: int = 0) -> t.Node:
        """The formula with declared functions and derived quantities written out."""
        name = tree.name if isinstance(tree, t.Call) else tree
        found = calls.find(self.context, name) if isinstance(name, t.Name) else None
        if isinstance(tree, t.Indexed | t.Integral) or depth > MAX_DEPTH:
            return tree
        if self.query_of(tree) in self._explainers:
            return tree
        self.context.spend(10)
        if found and isinstance(formula := found[1], Formula):
            given = tree.bracket.items if isinstance(tree, t.Call) else ()
            is_list = isinstance(formula.body, t.Bracket) or self._is_span(formula.body)
            fits = len(given) == len(formula.arguments or ()) and (given or not is_list)
            # A parameter of a law is not in the body, so it cannot be replaced there.
            names = (*(formula.arguments or ()), *found[2])
            fits = fits and not any(map(self.context.scope.is_parameter, names))
            # A variable put inside a query would be taken for that query's own.
            if fits and not (any(map(has_names, given)) and _has_calls(formula.body)):
                values: dict[str, t.Node] = {k: self.number(v) for k, v in found[2].items()}
                values |= zip(formula.arguments or (), given, strict=True)
                with suppress(NoWorking):
                    return self.expanded(self.substituted(formula.body, values), depth + 1)
        return map_children(tree, lambda child: self.expanded(child, depth))

    def _is_span(self, tree: t.Node) -> bool:
        return isinstance(tree, t.Call) and tree.name.text == "span"

    def substituted(self, tree: t.Node, values: Mapping[str, t.Node]) -> t.Node:
        """The formula with trees in place of some names, also where a name is an index."""
        match tree:
            case t.Name(text) if text in values:
                return values[text]
            case t.Name() if isinstance(index := values.get(tree.subscript), t.Number):
                return t.Name(f"{tree.stem}_{write(index)}")
            case t.Indexed() | t.Integral():
                raise NoWorking
            case t.Call(name, bracket):
                head = self.substituted(name, values)
                if not isinstance(head, t.Name):
                    raise NoWorking
                return t.Call(head, map_children(bracket, lambda c: self.substituted(c, values)))
        return map_children(tree, lambda child: self.substituted(child, values))

    def at_outcome(self, tree: t.Node, outcome: Mapping[str, t.Node]) -> t.Node:
        """A random formula at one outcome: E[Y | X] becomes E[Y | X = 1], and E[Y] stays."""
        if isinstance(tree, t.Call) and self.query_of(tree) in self._explainers:
            given = (
                item
                if is_event(self.context, item)
                else equation(item, self.at_outcome(self.expanded(item), outcome))
                for item in tree.bracket.given
            )
            return t.Call(tree.name, replace(tree.bracket, given=tuple(given)))
        if isinstance(tree, t.Name):
            found = calls.find(self.context, tree)
            return outcome.get(found[0] if found else tree.text, tree)
        if isinstance(tree, t.Indexed | t.Integral) or (
            isinstance(tree, t.Call) and tree.name.text in outcome
        ):
            raise NoWorking
        return map_children(tree, lambda child: self.at_outcome(child, outcome))


def has_names(tree: t.Node) -> bool:
    return any(isinstance(node, t.Name) for node in t.walk(tree))


def _has_calls(tree: t.Node) -> bool:
    return any(isinstance(node, t.Call) for node in t.walk(tree))


def map_children(tree: Any, change: Callable[[t.Node], t.Node]) -> Any:
    """A copy with each child changed. The name of a call is not a child."""
    if isinstance(tree, t.Call):
        return t.Call(tree.name, map_children(tree.bracket, change))
    if isinstance(tree, t.Number | t.Name | Known):
        return tree
    parts: dict[str, Any] = {}
    for key, part in vars(tree).items():
        if isinstance(part, t.Node):
            parts[key] = change(part)
        elif isinstance(part, tuple) and part and isinstance(part[0], t.Node):
            parts[key] = tuple(map(change, part))
    return replace(tree, **parts)


def _has_decimals(scope: Scope, query: t.Node) -> bool:
    def holds_one(tree: t.Node) -> bool:
        return any(isinstance(node, t.Number) and node.places for node in t.walk(tree))

    if "decimals" not in scope.memory:
        trees = (tree for definition in scope.definitions.values() for tree in definition.trees)
        scope.memory["decimals"] = any(map(holds_one, trees))
    return scope.memory["decimals"] or holds_one(query)
