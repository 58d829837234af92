"""Routine claims from their statement alone."""

from collections.abc import Iterator, Sequence

from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import normal
from verifier.logic.kernel.terms import (
    COMPARISONS,
    CONSTANT,
    OF_X,
    Sum,
    Term,
    entry,
    opened,
    rebuilt,
    subterms,
)
from verifier.logic.search import standard
from verifier.logic.search.deduction import Lemma, deduce
from verifier.logic.search.refutation import Effort
from verifier.logic.search.standard import ADDED, AVERAGED, POINTWISE


def prove(
    goal: Term, known: Sequence[Lemma], reason: str | None, budget: Effort | None = None
) -> Lemma | None:
    """Try algebra alone; then with standard facts about the goal's parts; then under E or Σ."""
    budget = budget or Effort()
    step = deduce(goal, known, reason, budget=budget)
    if step or budget.left < 0 or goal.op not in (*COMPARISONS, "forall"):
        return step
    if goal.op == "forall":
        index, member = opened(goal.args[0])
        step = prove(member, known, None, budget)
        return step and Lemma(rules.generalise(index, step.theorem), (step,), reason)
    known, facts = list(known), list[Lemma]()
    given = [step.fact for step in known if step.reason is None]
    parts = list(dict.fromkeys(part for fact in (goal, *given) for part in standard.parts_of(fact)))
    for part in parts:
        known += standard.definitions(part, [*known, *facts], budget)
        facts += standard.bounds(part, known, budget)
    for premise in [*known, *standard.products(known, budget)]:
        facts += standard.totals(premise, parts)
    facts += standard.exponentials(parts, known, budget)
    return (
        deduce(goal, [*known, *facts], reason, budget=budget)
        or _by_cauchy_schwarz(goal, [*known, *facts], reason, budget)
        or _under_expectation(goal, known, budget)
        or _term_by_term(goal, known, budget)
    )


def _by_cauchy_schwarz(
    goal: Term, known: Sequence[Lemma], reason: str | None, budget: Effort
) -> Lemma | None:
    parts = dict.fromkeys(standard.parts_of(goal))
    steps = list(filter(None, map(standard.cauchy_schwarz, parts)))
    return deduce(goal, [*known, *steps], reason, budget=budget) if steps else None


def _under_expectation(goal: Term, known: Sequence[Lemma], budget: Effort) -> Lemma | None:
    """Prove E[a] ≤ E[b] from a ≤ b, and likewise given X."""
    for inner, given_x in _insides(goal):
        if step := prove(inner, known, POINTWISE, budget):
            return deduce(goal, [standard.averaged(step, given_x=given_x)], AVERAGED)
    return None


def _insides(goal: Term) -> Iterator[tuple[Term, bool]]:
    """Comparisons whose expectation is the goal, and whether that is to be taken given X."""
    conditions = any(term.op == "E|X" for term in subterms(goal))
    for form, op, outside in (
        (goal, "E", CONSTANT),
        (goal, "E|X", OF_X),
        (normal(goal), "E", CONSTANT),
    ):
        inner = rebuilt(form, (_unwrapped(side, op, outside) for side in form.args))
        if goal.level <= outside < inner.level and inner.growth <= 1:
            yield inner, op == "E|X"
            if conditions and outside < OF_X < inner.level:
                sides = (Term("E|X", side) if side.level > OF_X else side for side in inner.args)
                yield rebuilt(inner, sides), False


def _term_by_term(goal: Term, known: Sequence[Lemma], budget: Effort) -> Lemma | None:
    left, right = goal.args
    if not (left.op == right.op == "sum" and left.args[0].range == right.args[0].range):
        return None
    index, member = opened(left.args[0], goal)
    inner = Term(goal.op, member, entry(right.args[0], index))
    step = prove(inner, known, "Compare term by term.", budget)
    return step and deduce(goal, [standard.summed(index, step)], ADDED)


def _unwrapped(term: Term, op: str, outside: int) -> Term:
    """A term whose expectation is `term`: one expectation is opened in each product."""
    if term.op == op:
        return term.args[0]
    if term.op == "sum":
        index, member = opened(term.args[0])
        return Sum(index, _unwrapped(member, op, outside))
    if term.op in ("add", "named"):
        args = term.args[:1] if term.op == "named" else term.args
        inner = [_unwrapped(arg, op, outside) for arg in args]
        return term if inner == list(args) else Term("add", *inner)
    if term.op == "mul" and term.level <= outside:
        for position, factor in enumerate(term.args):
            if (inner_factor := _unwrapped(factor, op, outside)) != factor:
                return Term("mul", *term.args[:position], inner_factor, *term.args[position + 1 :])
    return term
