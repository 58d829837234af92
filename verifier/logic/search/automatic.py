"""Routine claims from their statement alone."""

from collections.abc import Callable, Iterator, Sequence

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
from verifier.logic.search.bundles import Suggester
from verifier.logic.search.deduction import Lemma, deduce
from verifier.logic.search.elementary_laws import exponentials, logarithms, roots
from verifier.logic.search.mean_bounds import MeanBounds
from verifier.logic.search.refutation import Effort
from verifier.logic.search.rewriting import rewrites
from verifier.logic.search.standard import ADDED, AVERAGED, POINTWISE
from verifier.logic.search.tail_bounds import TailBounds

_FIRST_TRY = 4000


def prove(
    goal: Term, known: Sequence[Lemma], reason: str | None, budget: Effort | None = None
) -> Lemma | None:
    """Try algebra alone; then with standard facts about the goal's parts; then under E or Σ."""
    budget = budget or Effort()
    step = deduce(goal, known, reason, budget=budget.part(_FIRST_TRY))
    if step or budget.left < 0 or goal.op not in (*COMPARISONS, "forall"):
        return step
    if goal.op == "forall":
        index, member = opened(goal.args[0])
        step = prove(member, known, None, budget)
        return step and Lemma(rules.generalise(index, step.theorem), (step,), reason)
    given = [step.fact for step in known if step.reason is None]
    parts = list(dict.fromkeys(part for fact in (goal, *given) for part in standard.parts_of(fact)))
    # E[max(Y, Z)] holds E|Y − Z|.
    averaged = [one for part in parts if part.op == "E" for one in standard.parts_of(part)]
    sizes = (Term("E", one) for one in averaged if one.op == "abs" and 0 < one.growth <= 1)
    parts = list(dict.fromkeys([*parts, *sizes]))
    totals = [total for step in known for total in standard.totals(step, parts)]
    count, known = len(known), _with_definitions(parts, known, totals, budget)
    totals += [total for step in known[count:] for total in standard.totals(step, parts)]
    equations = [*rewrites([goal, *given], known, budget), *roots(parts, known, budget)]
    is_new = len(known) > count or equations
    if is_new and (step := standard.close(goal, [*known, *equations], reason, budget)):
        return step

    def through(suggester: type[Suggester]) -> Lemma | None:
        for steps, cases in suggester(parts, [*known, *totals], budget).bundles():
            more = rewrites([goal, *given, *(step.fact for step in steps)], known, budget)
            if step := standard.close(goal, [*known, *steps, *more], reason, budget, cases):
                return step
        return None

    if step := (
        through(TailBounds)
        or _under_expectation(goal, known, budget.part(_FIRST_TRY // 4), standard.close)
        or _without_denominator(goal, known, budget.part(_FIRST_TRY // 2))
        or through(MeanBounds)
    ):
        return step
    facts = [
        *totals,
        *equations,
        *(s for part in parts for s in standard.bounds(part, known, budget.part(_FIRST_TRY))),
    ]
    for premise in standard.products(known, budget):
        facts += standard.totals(premise, parts)
    facts += [*exponentials(parts, known, budget), *logarithms(parts, known, budget)]
    return (
        (standard.close(goal, [*known, *facts], reason, budget) if facts else None)
        or _under_expectation(goal, known, budget, prove)
        or _term_by_term(goal, known, budget)
    )


def _with_definitions(
    parts: Sequence[Term], known: Sequence[Lemma], totals: Sequence[Lemma], budget: Effort
) -> list[Lemma]:
    """That a root or a quotient is defined may rest on the sign of a mean inside it."""
    steps = list(known)
    for part in parts:
        inner = standard.parts_of(part) if part.op in ("sqrt", "reciprocal", "log") else ()
        signs = [step for one in inner for step in standard.signs(one, steps, budget)]
        steps += standard.definitions(part, [*steps, *totals, *signs], budget)
    return steps


def _under_expectation(
    goal: Term, known: Sequence[Lemma], budget: Effort, by: Callable[..., Lemma | None]
) -> Lemma | None:
    """Prove E[a] ≤ E[b] from a ≤ b, and likewise given X."""
    for inner, given_x in _insides(goal):
        if step := by(inner, known, POINTWISE, budget):
            return deduce(goal, [standard.averaged(step, given_x=given_x)], AVERAGED)
    return None


def _without_denominator(goal: Term, known: Sequence[Lemma], budget: Effort) -> Lemma | None:
    """As for a mean given an event: multiply out, and compare under the expectation."""
    for reduced, reason, steps in standard.reductions(goal, known, budget):
        if step := _under_expectation(
            standard.without_towers(reduced), known, budget, standard.close
        ):
            return deduce(goal, [step, *steps], reason, budget=budget)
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
