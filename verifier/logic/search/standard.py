"""The standard facts about the parts of a claim, each derived through the kernel."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, permutations

from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import normal
from verifier.logic.kernel.certificates import Summand
from verifier.logic.kernel.terms import (
    COMPARISONS,
    CONSTANT,
    FUNCTIONS,
    GENERAL,
    ONE,
    ZERO,
    Sum,
    Term,
    equal,
    opened,
    rebuilt,
)
from verifier.logic.language import E
from verifier.logic.search.deduction import Lemma, deduce
from verifier.logic.search.refutation import Effort

POINTWISE, AVERAGED, ADDED = "This holds at every outcome.", "Take expectations.", "Add up."
_MOST_PAIRS = 10
_LAWS = {
    "reciprocal": "The denominator is not zero.",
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


def _square(root: Term) -> Lemma:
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
    if (defined := deduce(condition, known, None, budget=budget)) is None:
        return []
    laws = rules.function_laws(term, defined.theorem)
    if term.op == "log":
        laws += rules.function_laws(Term("exp", term))
    return [Lemma(law, (defined,), _LAWS[term.op]) for law in laws]


def _at_least_one(size: Term) -> list[Lemma]:
    """A size is a sum of ones, and no term is above the sum."""
    index, _ = opened(ones := Term("family", ONE, data=size.data))
    bound = Lemma(rules.below_sum(ones, rules.generalise(index, _square(ONE).theorem)))
    step = deduce(size >= 1, [bound], "There is at least one index.")
    return [step] if step else []


def bounds(term: Term, known: Sequence[Lemma], budget: Effort) -> list[Lemma]:
    """What can be said of a sum or an expectation from what can be said of its inside."""
    if budget.left < 0 or term.op not in ("sum", "E", "E|X"):
        return []
    return list((_of_a_sum if term.op == "sum" else _of_a_mean)(term, known, budget))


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
        yield take_expectations(_square(term - E(term)))
    for fact in facts:
        if (step := deduce(fact, [*known, *inside], POINTWISE, budget=budget)) is None:
            continue
        yield take_expectations(step, given_x=given_x)
        may_vanish = fact == (inner >= 0) and not given_x
        if may_vanish and (no_mean := deduce(term <= 0, known, None, budget=budget)):
            theorem = rules.vanishes(inner, step.theorem, no_mean.theorem)
            yield Lemma(theorem, (step, no_mean), "A nonnegative term with mean 0 is 0.")


def cauchy_schwarz(term: Term) -> Lemma | None:
    """For a term E[uv] or Σ uv."""
    total: Callable[[Term], Term]
    if term.op == "E":
        (product,), total, on_both_sides = term.args, E, take_expectations
    elif term.op == "sum":
        index, product = opened(term.args[0])
        total, on_both_sides = partial(Sum, index), partial(add_up, index)
    else:
        return None
    factors = product.args if product.op == "mul" else ()
    if len(factors) != 2 or (term.op == "E" and any(f.growth > 0.5 for f in factors)):
        return None
    u, v = factors
    uu, vv = total(u**2), total(v**2)
    roots = u, v, u + v, u - v, vv * u - term * v, uu * v - term * u
    squares = [on_both_sides(_square(root)) for root in roots]
    reason = "Expand the squares: this is the Cauchy–Schwarz inequality."
    return deduce(term**2 <= uu * vv, squares, reason)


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


def exponentials(parts: Sequence[Term], known: Sequence[Lemma], budget: Effort) -> Iterator[Lemma]:
    """exp turns sums into products, and is increasing."""
    exponents = [part.args[0] for part in parts if part.op == "exp"]
    for u, v in islice(combinations(exponents, 2), _MOST_PAIRS):
        yield Lemma(rules.exp_of_sum(u, v), reason="exp turns a sum into a product.")
    for u, v in islice(permutations(exponents, 2), _MOST_PAIRS):
        for comparison in (u < v, u <= v):
            if step := deduce(comparison, known, None, budget=budget):
                yield Lemma(rules.exp_increases(step.theorem), (step,), "exp is increasing.")
                break
