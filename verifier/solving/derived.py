"""Queries that stand for a formula in other queries, and so work wherever those do."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verifier.meaning.environment import Environment
from verifier.meaning.evaluation import evaluate
from verifier.meaning.resolved import Query, asked
from verifier.meaning.showing import Known
from verifier.meaning.values import Datum
from verifier.meaning.vocabulary import Role, Slot
from verifier.notation import tree as t
from verifier.notation.tree import Node
from verifier.solving import independence
from verifier.solving.asking import QueryRecord
from verifier.solving.working import Working

AskUnderCondition = Callable[..., Query]


@dataclass(frozen=True, kw_only=True)
class DerivedQuery(QueryRecord):
    """`compute` takes a function that asks under the query's condition, and gives the formula."""

    def formula(self, query: Query) -> Node:
        def ask(target: str, *arguments: Node) -> Query:
            return asked(target, *arguments, given=(*query.keys, *query.events))

        return self.compute(ask, *query.arguments)

    def answer(self, query: Query, env: Environment) -> Datum:
        return evaluate(self.formula(query), env)

    def directly(self, query: Query, env: Environment) -> Datum:
        return self.answer(query, env)


@dataclass(frozen=True, kw_only=True)
class _Independence(QueryRecord):
    def answer(self, query: Query, env: Environment) -> Datum:
        return self.compute(query, env)


def by_its_definition(work: Working, query: Query) -> bool:
    if isinstance(record := work.env.scope.vocabulary.query(query.target), _Independence):
        independence.explain(work, query)
        return True
    if not isinstance(record, DerivedQuery):
        return False
    formula = record.formula(query)
    values = work.explain(formula)
    work.say("By definition,", show=[work.chain(query, formula, values)])
    return True


def _standardised(power: int) -> Callable[[AskUnderCondition, Node], Node]:
    def moment(ask: AskUnderCondition, y: Node) -> Node:
        central = ask("E", t.Power(t.minus(y, ask("E", y)), t.whole(power)))
        return t.Quotient(central, t.Power(ask("SD", y), t.whole(power)))

    return moment


def _generating(ask: AskUnderCondition, y: Node, at: Node) -> Node:
    return ask("E", t.Operation("exp", (t.Product((at, y)),)))


def _between_quartiles(ask: AskUnderCondition, y: Node) -> Node:
    return t.minus(*(ask("quantile", y, Known(Fraction(k, 4))) for k in (3, 1)))


def _derived(spellings: str, compute: Callable[..., Node], *more: Slot, **rest: Any) -> QueryRecord:
    return DerivedQuery(spellings, (Slot("variable", Role.RANDOM), *more), compute=compute, **rest)


DERIVED = (
    _derived("skewness", _standardised(3)),
    _derived(
        "kurtosis",
        _standardised(4),
        convention=lambda *_: "a normal law has kurtosis 3; for the excess kurtosis, subtract 3",
    ),
    _derived("mgf", _generating, Slot("t")),
    _derived("pgf", lambda ask, y, at: ask("E", t.Power(at, y)), Slot("s z")),
    _derived("IQR", _between_quartiles),
    _Independence(
        "independent",
        (Slot("variable", Role.RANDOM),),
        repeats=True,
        compute=independence.are_independent,
    ),
)
