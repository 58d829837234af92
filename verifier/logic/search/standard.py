"""The standard facts about the parts of a claim, each derived through the kernel."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice

from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import monomials, normal
from verifier.logic.kernel.certificates import Summand
from verifier.logic.kernel.terms import (
    COMPARISONS,
    CONSTANT,
    FUNCTIONS,
    GENERAL,
    ONE,
    ZERO,
    Term,
    equal,
    opened,
    real,
    rebuilt,
)
from verifier.logic.language import E
from verifier.logic.search.deduction import Lemma, deduce
from verifier.logic.search.refutation import Effort

POINTWISE, AVERAGED, ADDED = "This holds at every outcome.", "Take expectations.", "Add up."
_MOST_PAIRS, _SIDE_WORK, _ONE_TRY = 10, 800, 4000
_ROOTS = "Take square roots."
_LAWS = {
    "reciprocal": "By the definition of the quotient.",
    "sqrt": "By the definition of the square root.",
    "log": "By the definition of the logarithm.",
    "exp": "The exponential is positive, and lies above its tangent at 0.",
}


def parts_of(term: Term) -> Iterator[Term]:
    """The subterms with no bound index, the innermost first."""
    for arg in term.args:
        yield from parts_of(arg)
    if not term.loose:
        yield term


def without_towers(term: Term) -> Term:
    """E[E[Z | X]], as the normal form has it, back to E[Z]."""
    term = rebuilt(term, map(without_towers, term.args))
    if term.op == "E" and not term.loose:
        match term.args[0].args:
            case [Term(op="mul", args=(one, Term(op="E|X", args=(inner,))))] if one == real(1):
                return E(inner)
    return term


def averaged(step: Lemma, *, given_x: bool = False) -> Lemma:
    return Lemma(rules.expectation(step.theorem, given_x=given_x), (step,))


def summed(index: Term, step: Lemma) -> Lemma:
    return Lemma(rules.add_up(rules.generalise(index, step.theorem)), (step,))


def take_expectations(step: Lemma, *, given_x: bool = False) -> Lemma:
    """`averaged`, as a step to be shown: E[0] is written 0."""
    mean = averaged(step, given_x=given_x)
    sides = (side if side.args[0].level else side.args[0] for side in mean.fact.args)
    return deduce(rebuilt(mean.fact, sides), [mean], AVERAGED) or replace(mean, reason=AVERAGED)


def add_up(index: Term, step: Lemma) -> Lemma:
    """`summed`, as a step to be shown: Σ 0 is written 0."""
    total = summed(index, step)
    sides = (ZERO if side.args[0].args[0] == ZERO else side for side in total.fact.args)
    return deduce(rebuilt(total.fact, sides), [total], ADDED) or replace(total, reason=ADDED)


def square(root: Term) -> Lemma:
    """root² ≥ 0, since its denial plus root² is 0."""
    certificate = Summand(Fraction(1), (0,)), Summand(Fraction(1), (), root)
    return Lemma(rules.combine(root**2 >= 0, [], [certificate]), reason="A square is not negative.")


def definitions(term: Term, known: Sequence[Lemma], budget: Effort | None = None) -> list[Lemma]:
    """What defines a size, a maximum or a function, if `known` shows that it is defined."""
    if term.op == "size":
        return _at_least_one(term)
    if term.op == "max":
        return [
            Lemma(rules.below_maximum(term.args[0]), reason="By the definition of the extreme."),
            Lemma(rules.maximum_attained(term.args[0]), reason="A finite extreme is attained."),
        ]
    if term.op not in FUNCTIONS or (term.op == "reciprocal" and term.args[0].op == "number"):
        return []
    if (condition := rules.domain(term)) is None:
        return [Lemma(law, reason=_LAWS[term.op]) for law in rules.function_laws(term)]
    budget = budget or Effort()
    positive = _side(term.args[0] > 0, known, budget)
    defined = deduce(condition, [positive], None) if positive else _side(condition, known, budget)
    if defined is None:
        return []
    laws = rules.function_laws(term, defined.theorem)
    if term.op == "log":
        laws += rules.function_laws(Term("exp", term))
    steps = [Lemma(law, (defined,), _LAWS[term.op]) for law in laws]
    if positive and term.op != "log":
        cases = [term] * (term.op == "sqrt")
        if sign := deduce(term > 0, [positive, *steps], _LAWS[term.op], cases=cases):
            steps.append(replace(sign, sources=(positive,), cases=()))
    return steps


def _at_least_one(size: Term) -> list[Lemma]:
    """A size is a sum of ones, and no term is above the sum."""
    index, _ = opened(ones := Term("family", ONE, data=size.data))
    bound = Lemma(rules.below_sum(ones, rules.generalise(index, square(ONE).theorem)))
    step = deduce(size >= 1, [bound], "There is at least one index.")
    return [step] if step else []


def bounds(term: Term, known: Sequence[Lemma], budget: Effort) -> list[Lemma]:
    """What can be said of a sum or an expectation from what can be said of its inside."""
    if budget.left < 0 or term.op not in ("sum", "E", "E|X"):
        return []
    return list((_of_a_sum if term.op == "sum" else _of_a_mean)(term, known, budget))


def signs(term: Term, known: Sequence[Lemma], budget: Effort) -> list[Lemma]:
    """That a sum or an expectation is not negative, if what is inside is not."""
    if term.op not in ("sum", "E", "E|X"):
        return []
    index, inner = (
        opened(term.args[0], *(s.fact for s in known)) if term.op == "sum" else (None, term.args[0])
    )
    if (step := deduce(inner >= 0, known, POINTWISE, budget=budget.part(_SIDE_WORK))) is None:
        return []
    return [
        take_expectations(step, given_x=term.op == "E|X") if index is None else add_up(index, step)
    ]


def _sign_facts(inner: Term) -> list[Term]:
    if inner.op != "abs":
        return [inner >= 0]
    return [inner >= 0, inner >= inner.args[0], inner >= -inner.args[0]]


def _of_a_sum(term: Term, known: Sequence[Lemma], budget: Effort) -> Iterator[Lemma]:
    index, member = opened(term.args[0], *(step.fact for step in known))
    inside = [step for part in parts_of(member) for step in bounds(part, known, budget)]
    for fact in _sign_facts(member):
        if step := deduce(fact, [*known, *inside], "This holds for each term.", budget=budget):
            yield add_up(index, step)
            if fact == (member >= 0):
                each = rules.below_sum(term.args[0], rules.generalise(index, step.theorem))
                yield Lemma(each, (step,), "No term is above the sum.")


def _of_a_mean(term: Term, known: Sequence[Lemma], budget: Effort) -> Iterator[Lemma]:
    """Its sign, P ≤ 1, |E Z| ≤ E|Z|, and that a variance is not negative."""
    (inner,), given_x = term.args, term.op == "E|X"
    facts = _sign_facts(inner) + ([inner <= 1] if inner.growth == 0 else [])
    if inner.growth <= 0.5:
        facts.append((inner - term) ** 2 >= 0)
        facts += [equal(inner**2, inner.args[0] ** 2)] if inner.op == "abs" else []
    conditional = (part for part in parts_of(inner) if part.op == "E|X")
    inside = [step for part in conditional for step in bounds(part, known, budget)]
    if given_x and term.growth <= 0.5:
        yield take_expectations(square(term - E(term)))
    for fact in facts:
        if (
            step := deduce(fact, [*known, *inside], POINTWISE, budget=budget.part(_SIDE_WORK))
        ) is None:
            continue
        yield take_expectations(step, given_x=given_x)
        may_vanish = fact == (inner >= 0) and not given_x
        if may_vanish and (
            no_mean := deduce(term <= 0, known, None, budget=budget.part(_SIDE_WORK))
        ):
            theorem = rules.vanishes(inner, step.theorem, no_mean.theorem)
            yield Lemma(theorem, (step, no_mean), "A nonnegative term with mean 0 is 0.")


def products(known: Sequence[Lemma], budget: Effort) -> Iterator[Lemma]:
    """Such as (Y − a)(b − Y) ≥ 0, whose expectation bounds a variance."""
    random = [s for s in known if s.fact.op in ("<", "<=", ">", ">=") and s.fact.level > CONSTANT]
    for pair in islice(combinations(random, 2), _MOST_PAIRS):
        first, second = (normal(step.fact).args[0] for step in pair)
        if step := deduce(first * second >= 0, pair, "Neither factor is negative.", budget=budget):
            yield step


def totals(premise: Lemma, parts: Sequence[Term]) -> Iterator[Lemma]:
    """A known comparison under each kind of expectation and sum that the parts have."""
    operations = {part.op for part in parts}
    if premise.fact.op == "forall":
        index, _ = opened(premise.fact.args[0], *premise.theorem.hypotheses)
        premise = Lemma(rules.specialise(premise.theorem, index), (premise,))
        if "sum" in operations and premise.fact.op in COMPARISONS:
            yield add_up(index, premise)
    fact = premise.fact
    if fact.op in COMPARISONS and fact.level > CONSTANT and fact.growth <= 1:
        yield take_expectations(premise)
        if fact.level == GENERAL and "E|X" in operations:
            yield take_expectations(premise, given_x=True)


def close(
    goal: Term,
    known: Sequence[Lemma],
    reason: str | None,
    budget: Effort,
    cases: Sequence[Term] = (),
) -> Lemma | None:
    """By algebra, if need be after multiplying out a denominator or squaring both sides."""
    if step := deduce(goal, known, reason, cases=cases, budget=budget.part(_ONE_TRY)):
        return step
    for reduced, because, steps in reductions(goal, known, budget):
        others = [one for step in known for one in _without(steps, step, budget)]
        if inner := close(reduced, others, "", budget, cases):
            return deduce(goal, [inner, *steps], because, cases=_sides(goal, because))
    return None


def _sides(goal: Term, reason: str) -> list[Term]:
    return [side.args[0] for side in goal.args if side.op == "abs" and reason == _ROOTS]


def _denominators(fact: Term) -> list[Term]:
    atoms = (atom for _, atoms in monomials(normal(fact).args[0]) for atom in atoms)
    return [atom for atom in dict.fromkeys(atoms) if atom.op == "reciprocal"]


def _multiplied(fact: Term, inverse: Term) -> Term:
    """Both sides times a denominator, which cancels where it can."""
    products = []
    for number, atoms in monomials(normal(fact).args[0]):
        factors = list(atoms)
        factors.remove(inverse) if inverse in factors else factors.append(inverse.args[0])
        products.append(Term("mul", real(number), *factors))
    return normal(Term(normal(fact).op, Term("add", *products), ZERO))


def _without(laws: Sequence[Lemma], step: Lemma, budget: Effort) -> Iterator[Lemma]:
    """A premise, with the denominator that the laws are about multiplied out."""
    inverse = _denominators(laws[0].fact)[:1] if laws[0].reason == _LAWS["reciprocal"] else []
    if step.fact.op not in COMPARISONS or not inverse or inverse[0] not in _denominators(step.fact):
        yield step
    elif step.reason != _LAWS["reciprocal"]:
        fact = _multiplied(step.fact, inverse[0])
        yield deduce(fact, [step, *laws], None, budget=budget.part(_SIDE_WORK)) or step


def reductions(
    goal: Term, known: Sequence[Lemma], budget: Effort
) -> Iterator[tuple[Term, str, list[Lemma]]]:
    """Simpler goals, each with the steps by which it gives this one."""
    if budget.left < 0:
        return
    for inverse in _denominators(goal)[:1]:
        laws = definitions(inverse, known, budget)
        positive = [] if goal.op == "=" else [_side(inverse.args[0] > 0, known, budget)]
        if laws and all(positive):
            steps = [*laws, *filter(None, positive)]
            yield _multiplied(goal, inverse), "Divide by the denominator.", steps
            return
    if goal.op in ("<=", ">="):
        low, high = goal.args if goal.op == "<=" else goal.args[::-1]
        if high == ZERO or low == ZERO:
            gap = normal(goal).args[0]
            roots = [p for p in gap.args if p.args[1:] and {a.op for a in p.args[1:]} == {"sqrt"}]
            low, high = (roots[0] - gap, roots[0]) if roots else (low, high)
        simplifies = any(_squared(side) != side**2 for side in (low, high))
        if simplifies and (positive_side := _side(high >= 0, known, budget)):
            laws = [one for one in known if one.reason == _LAWS["sqrt"]]
            yield _squared(low) <= _squared(high), _ROOTS, [positive_side, *laws]


def _side(fact: Term, known: Sequence[Lemma], budget: Effort) -> Lemma | None:
    """A side condition, from the few premises that speak of nothing else if they are enough."""
    leaves = {part for part in parts_of(fact) if part.op in ("variable", "size")}
    near = [
        s
        for s in known
        if leaves.issuperset(
            p for p in parts_of(s.fact) if p.op in ("variable", "size", "reciprocal")
        )
    ]
    for premises in (near, known) if len(near) < len(known) else (known,):
        if step := deduce(fact, premises, None, budget=budget.part(_SIDE_WORK)):
            return step
    product, least = fact.args
    if fact.op == ">" and product.op == "mul" and least == ZERO:
        factors = [_side(factor > 0, known, budget) for factor in product.args]
        if all(factors):
            return deduce(fact, [*filter(None, factors)], None, budget=budget.part(_SIDE_WORK))
    return None


def _squared(term: Term) -> Term:
    if term.op == "mul" and any(_squared(arg) != arg**2 for arg in term.args):
        return Term("mul", *map(_squared, term.args))
    return term.args[0] if term.op == "sqrt" else (term.args[0] if term.op == "abs" else term) ** 2
