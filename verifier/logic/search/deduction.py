"""Steps: theorems that remember why they hold, so that a proof can be shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import monomials, normal
from verifier.logic.kernel.certificates import denials
from verifier.logic.kernel.rules import Theorem
from verifier.logic.kernel.terms import COMPARISONS, ZERO, Term, is_fixed, opened, subterms
from verifier.logic.search.refutation import Effort, Search, products_of, splits_of, without


@dataclass(frozen=True, eq=False)
class Lemma:
    """One step. With no reason it is not shown: the steps that use it cite its sources instead."""

    theorem: Theorem
    sources: tuple["Lemma", ...] = ()
    reason: str | None = None
    cases: tuple[Term, ...] = ()  # the terms on whose signs it was checked
    squares: tuple[Term, ...] = ()  # the terms whose squares it needed
    name: str = ""  # of the standard result that it is, such as Markov's inequality

    @property
    def fact(self) -> Term:
        return self.theorem.fact


def arbitrary_indices(theorem: Theorem) -> list[Term]:
    """The indices of a fact about which nothing is assumed, so that it holds for all."""
    assumed = {index for hypothesis in theorem.hypotheses for index in hypothesis.free}
    return sorted(filter(is_fixed, theorem.fact.free - assumed), key=lambda index: index.key)


def deduce(
    goal: Term,
    premises: Sequence[Lemma],
    reason: str | None,
    *,
    cases: Sequence[Term] = (),
    squares: Sequence[Term] = (),
    at: Sequence[Term] = (),
    budget: Effort | None = None,
) -> Lemma | None:
    """The goal from the premises, outcome by outcome; the step cites those that it needed."""
    if goal.op == "forall":
        index, member = opened(goal.args[0], *(premise.fact for premise in premises))
        step = deduce(member, premises, None, cases=cases, squares=squares, at=at, budget=budget)
        return step and replace(step, theorem=rules.generalise(index, step.theorem), reason=reason)
    if goal.op not in COMPARISONS:
        return next((step for step in premises if normal(step.fact) == normal(goal)), None)
    if "=" in goal.op and not monomials(goal.args[0] - goal.args[1]):
        premises = []
    indices = [*at, *_indices([goal, *(premise.fact for premise in premises)])]
    pool: dict[Term, tuple[Theorem, Lemma]] = {}
    for step in premises:
        for theorem in instances(step.theorem, indices):
            pool.setdefault(normal(theorem.fact), (theorem, step))
    if not cases and goal.op == ">" and goal.args[0].op == "power" and goal.args[1] == ZERO:
        cases = goal.args[0].args  # how it is said that a denominator is not zero
    search, certificates = Search(cases, [*squares, *_roots(goal)], budget or Effort()), []
    for denial in denials(goal):
        if (certificate := search.refute([*pool, normal(denial)])) is None:
            return None
        certificates.append(certificate)
    products = [product for certificate in certificates for product in products_of(certificate)]
    needed = {position for product in products for position in product.factors}
    used = [pair for position, pair in enumerate(pool.values()) if position in needed]
    unused = [position for position in range(len(pool)) if position not in needed]
    theorem = rules.combine(goal, [t for t, _ in used], [without(unused, c) for c in certificates])
    splits = {normal(abs(term)) for c in certificates for term in splits_of(c)}
    written = {normal(abs(term)): term for term in [*_kinks(goal), *cases]} if splits else {}
    shown = tuple(term for size, term in written.items() if size in splits)
    lone = (product.multiplier for product in products if not product.factors)
    roots = tuple(
        root for root in dict.fromkeys(lone) if any(atoms for _, atoms in monomials(root))
    )
    return Lemma(theorem, tuple(step for _, step in used), reason, shown, roots)


def _kinks(goal: Term) -> Iterator[Term]:
    """The terms on whose signs the goal visibly depends, as its author wrote them."""
    for term in subterms(goal):
        if term.op == "abs" and not term.loose:
            yield term.args[0]
        elif term.op == "indicator" and not term.loose:
            left, right = term.args[0].args
            yield left if right == ZERO else left - right


def _indices(facts: Sequence[Term]) -> list[Term]:
    """Where general premises are worth applying: the goal's indices, and every chosen one."""
    chosen = (t.args[1] for fact in facts for t in subterms(fact) if t.op == "pick")
    singled = (index for fact in facts if fact.op == "forall" for index in fact.free)
    named = sorted({*facts[0].free, *singled}, key=lambda index: index.key)
    return list(dict.fromkeys([*named, *(index for index in chosen if not index.loose)]))


def instances(theorem: Theorem, indices: Sequence[Term]) -> list[Theorem]:
    while theorem.fact.op == "forall":
        theorem = rules.specialise(theorem, opened(theorem.fact.args[0], *theorem.hypotheses)[0])
    if theorem.fact.op not in COMPARISONS:
        return []
    instances = [theorem]
    for general in arbitrary_indices(theorem):
        targets = [index for index in indices if index.range == general.range] or [general]
        instances = [
            rules.specialise(rules.generalise(general, instance), target)
            for instance in instances
            for target in targets
        ]
    return instances


def _roots(term: Term) -> Iterator[Term]:
    """What is visibly squared in a term, outside expectations."""
    if term.op == "power" and term.data[0] % 2 == 0:
        yield term.args[0] ** (term.data[0] // 2)
    if term.op in ("add", "mul", "named", *COMPARISONS):
        for arg in term.args:
            yield from _roots(arg)
