"""Routine claims from their statement alone."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, islice

from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import normal
from verifier.logic.kernel.terms import (
    COMPARISONS,
    CONSTANT,
    FUNCTIONS,
    GENERAL,
    OF_X,
    ONE,
    Term,
    entry,
    forall,
    opened,
    rebuilt,
)
from verifier.logic.search.certificates import Budget
from verifier.logic.search.steps import Step, deduce

POINTWISE, AVERAGED = "This holds at every outcome.", "Take expectations."
_MOST_PRODUCTS = 10
_LAWS = {
    "reciprocal": "The denominator is not zero.",
    "sqrt": "By the definition of the square root.",
    "log": "By the definition of the logarithm.",
    "exp": "The exponential is positive, and lies above its tangent at 0.",
}


def prove(
    goal: Term, known: Sequence[Step], reason: str | None, budget: Budget | None = None
) -> Step | None:
    """Try algebra alone; then with standard facts about the goal's parts; then under E or Σ."""
    budget = budget or Budget()
    step = deduce(goal, known, reason, budget=budget)
    if step or budget.left < 0 or goal.op not in (*COMPARISONS, "forall"):
        return step
    if goal.op == "forall":
        index, member = opened(goal.args[0])
        step = prove(member, known, None, budget)
        return step and Step(rules.generalise(index, step.theorem), (step,), reason)
    known, standard = list(known), list[Step]()
    given = [step.fact for step in known if step.reason is None]
    parts = list(dict.fromkeys(part for fact in (goal, *given) for part in _parts(fact)))
    for part in parts:
        known += definitions(part, [*known, *standard], budget)
        standard += _bounds(part, known, budget)
    for premise in [*known, *_products(known, budget)]:
        standard += _averaged(premise, parts)
    step = deduce(goal, [*known, *standard], reason, budget=budget)
    return step or _from_inside(goal, known, budget)


def definitions(term: Term, known: Sequence[Step], budget: Budget | None = None) -> list[Step]:
    """What defines a size, a maximum or a function, if `known` shows that it is defined."""
    if term.op == "size":
        return [_at_least_one(term)]
    if term.op == "max":
        return [
            Step(rules.below_maximum(term.args[0]), reason="By the definition of the extreme."),
            Step(rules.maximum_attained(term.args[0]), reason="A finite extreme is attained."),
        ]
    if term.op not in FUNCTIONS or (term.op == "reciprocal" and term.args[0].op == "number"):
        return []
    if (condition := rules.domain(term)) is None:
        return [Step(law, reason=_LAWS[term.op]) for law in rules.function_laws(term)]
    if (defined := deduce(condition, known, None, budget=budget)) is None:
        return []
    laws = rules.function_laws(term, defined.theorem)
    if term.op == "log":
        laws += rules.function_laws(Term("exp", term))
    return [Step(law, (defined,), _LAWS[term.op]) for law in laws]


def averaged(step: Step, *, given_x: bool = False) -> Step:
    return Step(rules.expectation(step.theorem, given_x=given_x), (step,))


def _parts(term: Term) -> Iterator[Term]:
    """The subterms with no bound index, the innermost first."""
    for arg in term.args:
        yield from _parts(arg)
    if not term.loose:
        yield term


@cache
def _at_least_one(size: Term) -> Step:
    index = Term("index", data=(size.data[0], "_", CONSTANT))
    ones = Term("family", ONE, data=size.data)
    nonnegative = _certain(forall(index, ONE >= 0))
    bound = Step(rules.below_sum(ones, nonnegative.theorem))
    return _certain(size >= 1, bound, reason="There is at least one index.")


def _certain(goal: Term, *premises: Step, reason: str | None = None) -> Step:
    if (step := deduce(goal, premises, reason)) is None:
        raise RuntimeError("an elementary step was not found")
    return step


def _bounds(term: Term, known: Sequence[Step], budget: Budget) -> Iterator[Step]:
    """Signs of expectations and sums, P ≤ 1, |E Z| ≤ E|Z|, and that a variance is not negative."""
    if budget.left < 0:
        return
    if term.op == "sum":
        index, member = opened(term.args[0])
        inside = [step for part in _parts(member) for step in _bounds(part, known, budget)]
        if step := deduce(member >= 0, [*known, *inside], "No term is negative.", budget=budget):
            total = rules.add_up(rules.generalise(index, step.theorem))
            yield Step(total, (step,), "Add up.")
    if term.op not in ("E", "E|X"):
        return
    (inner,), given_x = term.args, term.op == "E|X"
    facts = [inner >= 0, inner <= 1] if inner.growth == 0 else [inner >= 0]
    if inner.op == "abs":
        facts += [inner >= inner.args[0], inner >= -inner.args[0]]
    if inner.growth <= 0.5:
        facts.append((inner - term) ** 2 >= 0)
    inside = [
        step for part in _parts(inner) if part.op == "E|X" for step in _bounds(part, known, budget)
    ]
    for fact in facts:
        if step := deduce(fact, [*known, *inside], POINTWISE, budget=budget):
            yield Step(averaged(step, given_x=given_x).theorem, (step,), AVERAGED)
            if (
                fact is facts[0]
                and not given_x
                and (no_mean := deduce(term <= 0, known, None, budget=budget))
            ):
                theorem = rules.vanishes(inner, step.theorem, no_mean.theorem)
                yield Step(theorem, (step, no_mean), "A nonnegative term with mean 0 is 0.")


def _products(known: Sequence[Step], budget: Budget) -> Iterator[Step]:
    """Such as (Y − a)(b − Y) ≥ 0, whose expectation bounds a variance."""
    bounds = [s for s in known if s.fact.op in ("<", "<=", ">", ">=") and s.fact.level > CONSTANT]
    for pair in islice(combinations(bounds, 2), _MOST_PRODUCTS):
        first, second = (normal(step.fact).args[0] for step in pair)
        if step := deduce(first * second >= 0, pair, "Neither factor is negative.", budget=budget):
            yield step


def _averaged(premise: Step, parts: Sequence[Term]) -> Iterator[Step]:
    fact = premise.fact
    if fact.op in COMPARISONS and fact.level > CONSTANT and fact.growth <= 1:
        yield Step(averaged(premise).theorem, (premise,), AVERAGED)
        if fact.level == GENERAL and any(part.op == "E|X" for part in parts):
            yield Step(averaged(premise, given_x=True).theorem, (premise,), AVERAGED)


def _from_inside(goal: Term, known: Sequence[Step], budget: Budget) -> Step | None:
    """Prove E[a] ≤ E[b] from a ≤ b, and likewise for expectations given X and for sums."""
    for form, op, outside in (
        (goal, "E", CONSTANT),
        (goal, "E|X", OF_X),
        (normal(goal), "E", CONSTANT),
    ):
        if goal.level > outside:
            continue
        inner = rebuilt(form, (_unwrapped(side, op, outside) for side in form.args))
        if (
            inner.level > outside
            and inner.growth <= 1
            and (step := prove(inner, known, POINTWISE, budget))
        ):
            return deduce(goal, [averaged(step, given_x=op == "E|X")], AVERAGED)
    if all(side.op == "sum" for side in goal.args):
        index, left = opened(goal.args[0].args[0], goal)
        if index.range == goal.args[1].args[0].range:
            inner = Term(goal.op, left, entry(goal.args[1].args[0], index))
            if step := prove(inner, known, "Compare term by term.", budget):
                total = rules.add_up(rules.generalise(index, step.theorem))
                return Step(total, (step,), "Add up.")
    return None


def _unwrapped(term: Term, op: str, outside: int) -> Term:
    """A term whose expectation is `term`: one expectation is opened in each product."""
    if term.op == op:
        return term.args[0]
    if term.op in ("add", "named"):
        args = term.args[:1] if term.op == "named" else term.args
        inner = [_unwrapped(arg, op, outside) for arg in args]
        return term if inner == list(args) else Term("add", *inner)
    if term.op == "mul" and term.level <= outside:
        for position, factor in enumerate(term.args):
            if (inner_factor := _unwrapped(factor, op, outside)) != factor:
                return Term("mul", *term.args[:position], inner_factor, *term.args[position + 1 :])
    return term
