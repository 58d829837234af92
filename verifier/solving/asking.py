"""A query's record, and the arguments that it receives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy

from verifier.exact.errors import VerifierError
from verifier.meaning.environment import Environment
from verifier.meaning.evaluation import evaluate, number
from verifier.meaning.resolved import Query, Response, Use
from verifier.meaning.scope import Scope
from verifier.meaning.showing import Known
from verifier.meaning.symbolic import from_library, in_sympy
from verifier.meaning.values import Datum, Random, once_for_each
from verifier.meaning.vocabulary import Role, Signature
from verifier.notation.printer import write
from verifier.notation.tree import Bracket, Node, Typeset
from verifier.solving.dependence import UnknownDependence, remembered
from verifier.solving.linear import GivenMatrix
from verifier.solving.observing import Given, Quantity
from verifier.solving.regression import ChosenLoss, Regression
from verifier.solving.structure.determining import Undetermined
from verifier.solving.structure.routing import answer_of, as_ordinary, bound_of


@dataclass(frozen=True, kw_only=True)
class QueryRecord(Signature):
    """All that is known of one query. Each function takes the arguments that `prepared` gives."""

    compute: Callable[..., Any]
    # Its worked steps, given the `Working` and the resolved query before the arguments.
    explain: Callable[..., Any] | None = None
    figure: Callable[..., Any] | None = None
    # A figure that is made from the resolved query and the environment.
    picture: Callable[[Query, Environment], Any] | None = None
    # What a reader needs beside the answer, given the value and the digits before the arguments.
    remarks: Callable[..., Iterable[str]] | None = None
    # What a reader is told wherever it is a part of a query, if books define it in two ways.
    convention: Callable[..., str | None] | None = None

    def answer(self, query: Query, env: Environment) -> Datum:
        """The query has rows of its own, so it is asked once for each value of what is random."""
        if self.is_pointwise:
            try:
                return self.compute(*self.prepared(query, Given(env)))
            except (Undetermined, UnknownDependence):
                if self.name not in ("low", "high"):
                    raise
                return bound_of(query, env)
        used = query.letters | env.scope.parameters
        letters = [letter for letter in env.values if letter in used]
        keys = [evaluate(key, env) for key in query.keys]
        is_many = Random in map(type, keys)

        def compute(inner: Environment, point: tuple[Datum, ...] = ()) -> Datum:
            given = Given(inner, query.events, query.keys, point, is_many)
            return self.compute(*self.prepared(query, given))

        def at(*values: Datum) -> Datum:
            inner = Environment(env.scope, env.ledger, dict(zip(letters, values, strict=False)))
            if keys:
                return compute(inner, values[len(letters) :])
            return remembered(inner, "answer", [query], partial(answer_of, query))

        return once_for_each(at, [*(env.values[letter] for letter in letters), *keys])

    def directly(self, query: Query, env: Environment) -> Datum:
        """From the joint law of its variables. It has no keys."""
        return self.compute(*self.prepared(query, Given(env, query.events)))

    def prepared(self, query: Query, given: Given) -> list[Any]:
        roles = [slot.role for slot in self.slots]
        extra = roles[-1] if self.repeats else Role.VALUE
        roles += [extra] * (len(query.arguments) - len(roles))
        return [_prepared(*pair, given) for pair in zip(roles, query.arguments, strict=False)]


def record_of(scope: Scope, query: Query) -> QueryRecord:
    record = scope.vocabulary.query(query.target)
    assert isinstance(record, QueryRecord)
    return record


def arguments_of(query: Query, env: Environment) -> list[Any]:
    """Those of a query that has no keys."""
    query, env = as_ordinary(query, env)
    return record_of(env.scope, query).prepared(query, Given(env, query.events))


def _prepared(role: Role, tree: Node, given: Given) -> Any:
    env = given.env
    match role, tree:
        case Role.RANDOM | Role.EVENT, _:
            return Quantity(tree, given)
        case _, Response():
            return Regression(tree, given)
        case Role.MATRIX, _:
            return GivenMatrix.of(evaluate(tree, env), env)
        case Role.PREDICTOR, _:
            return tree
        case Role.CANDIDATES | Role.BASIS, Bracket(_, items):
            return items
        case Role.CANDIDATES | Role.BASIS, _:
            if not isinstance(values := evaluate(tree, env), tuple):
                raise VerifierError(
                    f"{write(tree)} is not a list; write one such as [1, x] or [4, 5]"
                )
            return tuple(map(Known, values))
        case Role.LOSS, Use():
            return ChosenLoss(tree, lambda *pair: _loss_at(tree, pair, env))
        case Role.LOSS, _:
            return ChosenLoss(tree, evaluate(tree, env))
    is_checked = role is Role.NUMBER and not isinstance(tree, Typeset)
    return number(tree, env) if is_checked else evaluate(tree, env)


def _loss_at(loss: Use, pair: Iterable[Any], env: Environment) -> sympy.Expr:
    arguments = tuple(Known(from_library(sympy.sympify(value, strict=True))) for value in pair)
    return in_sympy(evaluate(replace(loss, arguments=arguments), env))
