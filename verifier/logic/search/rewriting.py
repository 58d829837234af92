"""Equations carried under sums and expectations, and those that independence and sampling give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import monomials, normal
from verifier.logic.kernel.certificates import Summand
from verifier.logic.kernel.terms import Refused, Term, entry, equal, opened
from verifier.logic.language import E
from verifier.logic.search import standard
from verifier.logic.search.applying import NotFound, needed
from verifier.logic.search.deduction import Lemma, deduce, instances
from verifier.logic.search.refutation import Effort

_MOST_ATOMS, _ATOM_WORK = 40, 10
_INDEPENDENT = "By independence."


def rewrites(facts: Sequence[Term], known: Sequence[Lemma], budget: Effort) -> list[Lemma]:
    """Equations for the sums and expectations in the facts, and for those that these bring in."""
    found: dict[Term, Lemma] = {}
    atoms = list(dict.fromkeys(atom for fact in facts for atom in _means_in(fact)))
    for position, atom in enumerate(atoms):
        if position >= _MOST_ATOMS or budget.left < 0:
            break
        for step in _rewrites_of(atom, known):
            budget.spend(_ATOM_WORK)
            if monomials((form := normal(step.fact)).args[0]) and form not in found:
                found[form] = step
                atoms += [new for new in dict.fromkeys(_means_in(form)) if new not in atoms]
    return list(found.values())


def _means_in(fact: Term) -> Iterator[Term]:
    if fact.op in rules.COMPARISONS:
        for _, atoms in monomials(normal(fact).args[0]):
            for atom in atoms:
                if atom.op in ("E", "E|X", "sum", "average"):
                    yield atom
                elif atom.op in ("abs", "sqrt", "reciprocal"):
                    yield from _means_in(atom.args[0] >= 0)


def factors_of(mean: Term) -> list[Term]:
    """Of what an atom averages. The normal form has E[f E[Z | X]] for E[f Z]."""
    ((_, atoms),) = monomials(mean.args[0])
    inner = [atom for atom in atoms if atom.op == "E|X"]
    if mean.op != "E" or len(inner) != 1:
        return list(atoms)
    return [atom for atom in atoms if atom != inner[0]] + factors_of(inner[0])


def _rewrites_of(atom: Term, known: Sequence[Lemma]) -> Iterator[Lemma]:
    if atom.op == "sum":
        yield from _under_sums(atom, known)
        return
    factors = factors_of(atom)
    if atom.op != "average":
        yield from _by_independence(atom, factors, known)
    if atom.op == "E":
        yield from _of_sample_means(factors)
    equations = [step for step in known if step.fact.op in ("=", "forall") and step.fact.level]
    equations += _of_squares(factors)
    forms = dict.fromkeys([tuple(factors), monomials(atom.args[0])[0][1]])
    for multiple in (one for form in forms for one in _multiples(form, equations, list(atom.free))):
        with suppress(Refused):  # for want of moments
            if atom.op == "average":
                theorem = rules.over_sample(multiple.theorem, atom.data[0])
                yield Lemma(theorem, (multiple,), "This holds at each observation.")
            else:
                yield standard.take_expectations(multiple, given_x=atom.op == "E|X")


def _of_squares(factors: Sequence[Term]) -> Iterator[Lemma]:
    for factor in (one for one, count in Counter(factors).items() if count > 1):
        if factor.op in ("abs", "indicator"):
            square = factor.args[0] ** 2 if factor.op == "abs" else factor
            if step := deduce(equal(factor**2, square), [], standard.POINTWISE):
                yield step


def _multiples(
    factors: Sequence[Term], equations: Sequence[Lemma], indices: Sequence[Term]
) -> Iterator[Lemma]:
    """Each equation that has a product among the factors, times the other factors."""
    have = Counter(factors)
    for step in equations:
        for theorem in instances(step.theorem, sorted(indices, key=lambda index: index.key)):
            if theorem.fact.op != "=":
                continue
            products = [Counter(atoms) for _, atoms in monomials(normal(theorem.fact).args[0])]
            varying = [Counter({a: n for a, n in p.items() if a.level or a.free}) for p in products]
            most = max((product.total() for product in varying), default=0)
            # A square is rewritten by lower powers, and never the other way.
            leading = (p for p in varying if p and (p.total() == most or len(set(p)) == p.total()))
            for product in (one for one in leading if one <= have):
                if any(product < other and set(product) == set(other) for other in varying):
                    continue
                yield _times(Lemma(theorem, (step,)), list((have - product).elements()))


def _times(step: Lemma, factors: Sequence[Term]) -> Lemma:
    if not factors:
        return step
    weight = Term("mul", *factors)
    goal = equal(*(weight * side for side in step.fact.args))
    certificates = [
        (Summand(Fraction(1), (1,)), Summand(Fraction(sign), (0,), weight)) for sign in (1, -1)
    ]
    return Lemma(rules.combine(goal, [step.theorem], certificates), (step,))


def _under_sums(atom: Term, known: Sequence[Lemma]) -> Iterator[Lemma]:
    indices, member = list[Term](), atom
    while member.op == "sum":
        index, member = opened(member.args[0], *indices, *(step.fact for step in known))
        indices.append(index)
    ((_, factors),) = monomials(member)
    equations = [step for step in known if step.fact.op == "forall"]
    equations += [
        step for one in factors if one.op in ("E", "E|X") for step in _rewrites_of(one, known)
    ]
    for step in _multiples(
        factors,
        equations,
        [*indices, *atom.free],
    ):
        for index in reversed(indices):
            step = standard.summed(index, step)
        yield replace(step, reason=standard.ADDED)


def _by_independence(
    atom: Term, factors: Sequence[Term], known: Sequence[Lemma]
) -> Iterator[Lemma]:
    for step in (one for one in known if one.fact.op == "⊥"):
        sources = step.fact.args
        if atom.op == "E|X":
            yield from _given_nothing(atom, Term("mul", *factors), step)
        elif len(sources) == 1:
            indices = sorted(
                (i for i in atom.free if i.range == sources[0].range), key=lambda i: i.key
            )
            for i, j in list(permutations(indices, 2))[:1]:
                if split := _split(factors, [entry(sources[0], i)], [entry(sources[0], j)]):
                    theorem = rules.uncorrelated_members(step.theorem, i, j, *split)
                    yield Lemma(theorem, (step,), _INDEPENDENT)
        else:
            for at, source in enumerate(sources):
                if split := _split(factors, [source], sources[:at] + sources[at + 1 :]):
                    yield Lemma(
                        rules.uncorrelated(step.theorem, [at], *split), (step,), _INDEPENDENT
                    )
                    break


def _split(
    factors: Sequence[Term], first: Sequence[Term], second: Sequence[Term]
) -> tuple[Term, Term] | None:
    own = [factor for factor in factors if rules.is_function_of(factor, first)]
    rest = [factor for factor in factors if factor not in own]
    if own and rest and all(rules.is_function_of(factor, second) for factor in rest):
        return Term("mul", *own), Term("mul", *rest)
    return None


def _given_nothing(mean: Term, inner: Term, independence: Lemma) -> Iterator[Lemma]:
    """E[Z | X] = E[Z] if Z is independent of X: their difference is uncorrelated with Z."""
    places = [at for at, source in enumerate(independence.fact.args) if source.op == "covariate"]
    with suppress(Refused, NotFound):
        gap = mean - E(inner)
        step = Lemma(rules.uncorrelated(independence.theorem, places, gap, inner), (independence,))
        premises = standard.square(gap), needed(E(gap**2) <= 0, [step])
        zero = Lemma(rules.vanishes(gap**2, *(one.theorem for one in premises)), (step,))
        if found := deduce(equal(mean, E(inner)), [zero], _INDEPENDENT, cases=[gap]):
            yield found


def _of_sample_means(factors: Sequence[Term]) -> Iterator[Lemma]:
    if all(factor.op == "average" for factor in factors):
        if len(factors) == 1:
            reason = "Each observation has the same expectation."
            yield Lemma(rules.sample_expectation(*factors), reason=reason)
        elif len(factors) == 2 and factors[0].data == factors[1].data:
            reason = "Different observations are uncorrelated."
            yield Lemma(rules.sample_covariance(*factors), reason=reason)
