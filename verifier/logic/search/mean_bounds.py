"""Inequalities between means: Jensen's, Cauchy and Schwarz's, and those of events and medians."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import combinations, islice, product
from math import prod
from operator import mul

from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import monomials, normal
from verifier.logic.kernel.terms import (
    ONE,
    Sum,
    Term,
    equal,
    opened,
    real,
    subterms,
)
from verifier.logic.language import E, either, indicator, log, size
from verifier.logic.search import elementary_laws, standard
from verifier.logic.search.applying import NotFound, applied, needed
from verifier.logic.search.bundles import Attempt, Bundle, Suggester, unmarked
from verifier.logic.search.deduction import Lemma, deduce

_MOST_EVENTS, _MOST_PAIRS = 4, 6


class MeanBounds(Suggester):
    def attempts(self) -> Iterator[Attempt]:
        for find in (
            self._extremes,
            self._cells,
            self._jensen,
            self._gibbs,
            self._kinks,
            self._cauchy_schwarz,
        ):
            yield from find()

    def _cells(self) -> Iterator[Attempt]:
        """Every way for some events to happen or not has a probability of at least 0."""
        events = [part for part in self.parts if part.op == "indicator" and part.level]

        def chances() -> Bundle:
            cells = (reduce(mul, cell) for cell in product(*((one, 1 - one) for one in events)))
            steps = (standard.averaged(self._pointwise(cell >= 0, None)) for cell in cells)
            return Bundle([_tidy(step, "A probability is not negative.") for step in steps])

        if 1 < len(events) <= _MOST_EVENTS and any(mean.op == "E" for mean in self._means):
            yield chances

    def _extremes(self) -> Iterator[Attempt]:
        """An event about a maximum or a minimum is the intersection or the union of two others."""
        events = [part for part in self.parts if part.op == "indicator" and part.level]
        kinked = [one for one in events if any(part.op == "abs" for part in subterms(one))]

        def same(event: Term, compound: Term) -> Bundle:
            step = self._pointwise(equal(event, compound), "The two events are the same.")
            return Bundle([standard.take_expectations(step)])

        pairs = combinations([one for one in events if one not in kinked], 2)
        for event, (first, second) in islice(product(kinked, pairs), _MOST_PAIRS):
            for joined in (mul, either):
                yield partial(same, event, joined(first, second))
                yield partial(same, event, joined(1 - first, 1 - second))

    def _gibbs(self) -> Iterator[Attempt]:
        """In a sum of weighted logarithms, each lies below a tangent."""

        def by_tangents(index: Term, weight: Term, ratio: Term, point: Term) -> Bundle:
            known = list(self.known)
            for part in dict.fromkeys(standard.parts_of(weight * ratio * point / ratio / point)):
                known += standard.definitions(part, known, self.budget) * (part.op == "reciprocal")
            steps = []
            for low, high in ((ratio, point), (point, ratio)):
                for step in elementary_laws.tangent(log(low), high, known, self.budget):
                    bound = weight * step.fact.args[0] <= weight * step.fact.args[1]
                    weighted = replace(self, known=known)._pointwise(bound, None, step)
                    simple = replace(self, known=known)._cancelled(weighted)
                    steps.append(standard.add_up(index, simple))
            laws = elementary_laws.logarithms([log(point)], known, self.budget)
            equations = [step for step in (*laws, *known[len(self.known) :]) if step.fact.op == "="]
            return Bundle([*steps, *equations])

        for total in (part for part in self.parts if part.op == "sum"):
            index, member = opened(total.args[0])
            match monomials(member):
                case [(_, atoms)] if len(logs := [a for a in atoms if a.op == "log"]) == 1:
                    ratio = next(part for part in subterms(member) if part.op == "log").args[0]
                    weight = Term("mul", *(atom for atom in atoms if atom not in logs))
                    n = size(index.range)
                    for point in (ONE, n, 1 / n) if log(n) in self.parts else (ONE,):
                        yield partial(by_tangents, index, weight, ratio, point)

    def _cancelled(self, step: Lemma) -> Lemma:
        """The step with its quotients in lowest terms, as far as one-term divisors go."""
        products = []
        for number, atoms in monomials(normal(step.fact).args[0]):
            powers: Counter[Term] = Counter()
            for atom in atoms:
                number *= _add_powers(atom, 1, powers)
            factors = (
                a**n if n > 0 else Term("reciprocal", a) ** -n for a, n in powers.items() if n
            )
            products.append(Term("mul", real(number), *factors))
        fact = normal(Term("add", *products) >= 0)
        found = standard.close(fact, [step, *self.known], "Multiply by the weight.", self.budget)
        if found is None:
            raise NotFound(fact)
        return found

    def _jensen(self) -> Iterator[Attempt]:
        name = "Jensen's inequality"

        def by_tangent(mean: Term, function: Term) -> Bundle:
            point = Term(mean.op, function.args[0])
            slope = [] if function.op == "exp" else [Term("reciprocal", point)]
            steps = [
                law for one in slope for law in standard.definitions(one, self.known, self.budget)
            ]
            for step in elementary_laws.tangent(function, point, self.known, self.budget):
                fact = Term(step.fact.op, mean.args[0], step.fact.args[1])
                marked = self._pointwise(fact, None, step) if mean.args[0] != function else step
                steps.append(
                    replace(standard.take_expectations(marked, given_x=mean.op == "E|X"), name=name)
                )
            return Bundle(steps)

        def by_squares(mean: Term, base: Term, power: int) -> Bundle:
            steps, given_x = [], mean.op == "E|X"
            while power % 2 == 0:
                power //= 2
                root = base if power == 1 else base**power
                centre = Term(mean.op, root)
                square = standard.square(root - centre if monomials(centre) else root)
                step = standard.take_expectations(square, given_x=given_x)
                steps.append(replace(step, name=name) if monomials(centre) else step)
            return Bundle(steps)

        for mean in self._means:
            inner = unmarked(mean.args[0])
            if inner.op == "mul" and inner.args[0] == ONE:
                inner = unmarked(inner.args[1])
            if inner.op in ("exp", "log", "reciprocal"):
                yield partial(by_tangent, mean, inner)
            elif inner.op == "power":
                yield partial(by_squares, mean, inner.args[0], inner.data[0])

    def _kinks(self) -> Iterator[Attempt]:
        """|u| − |v| is at least u − v times either slope at v, which is how a median is used."""

        def tangents(mean: Term, u: Term, v: Term) -> Bundle:
            reason = "The absolute value lies above its tangents."
            slopes = (2 * indicator(event) - 1 for event in (v > 0, v >= 0))
            steps = (
                self._pointwise(abs(u) - abs(v) >= (u - v) * slope, reason) for slope in slopes
            )
            given_x = mean.op == "E|X"
            return Bundle([standard.take_expectations(s, given_x=given_x) for s in steps], [u - v])

        sizes = [mean for mean in self._means if mean.args[0].op == "abs"]
        if any(part.op == "indicator" for part in self.parts):
            for pair in islice(combinations(sizes, 2), _MOST_PAIRS):
                for first, second in (pair, pair[::-1]):
                    for sign in (1, -1):
                        u, v = first.args[0].args[0], sign * second.args[0].args[0]
                        if normal(u - v).level <= first.level:
                            yield partial(tangents, first, u, v)

    def _cauchy_schwarz(self) -> Iterator[Attempt]:
        def for_product(total: Term, u: Term, v: Term) -> Bundle:
            return Bundle([cauchy_schwarz(total, u, v)])

        def for_squares(total: Term, u: Term, v: Term) -> Bundle:
            """The total is of something that equals uv, and two other means are of u² and v²."""
            for pair in ((u, v), (abs(u), abs(v))):
                with suppress(NotFound):
                    same = [equal(total.args[0], pair[0] * pair[1])]
                    same += [
                        equal(a**2, b if b.op == "indicator" else b**2)
                        for a, b in zip(pair, (u, v), strict=True)
                    ]
                    steps = [standard.averaged(self._pointwise(fact)) for fact in same]
                    return Bundle([cauchy_schwarz(total, *pair), *steps])
            raise NotFound(total)

        def for_norms(first: Term, second: Term) -> Bundle:
            u, v = (norm.args[0].args[0].args[0] for norm in (first, second))
            laws = [
                step
                for step in self.known
                if {first, second} & set(step.fact.args)
                or {first**2, second**2} & set(step.fact.args)
            ]
            known = [cauchy_schwarz(E(u * v), u, v), *laws]
            step = standard.close(abs(E(u * v)) <= first * second, known, "", self.budget)
            return Bundle([step] if step else [])

        for total in self.parts:
            if total.op in ("E", "sum"):
                inner = _inside(total)[1]
                if any(part.op == "sum" and part.free for part in subterms(inner)):
                    continue  # its square would nest the sums too deep
                if inner.op == "mul" and len(inner.args) == 2:
                    yield partial(for_product, total, *inner.args)
                elif total.op == "sum" and inner.op != "power":
                    yield partial(for_product, total, inner, ONE)
        insides = [mean.args[0] for mean in self._means if mean.op == "E"]
        roots = [one.args[0] for one in insides if one.op == "power" and one.data == (2,)]
        others = [one for one in insides if one.op not in ("power", "indicator")]
        roots += [one for one in insides if one.op == "indicator"] if roots else []
        for inner, (u, v) in islice(product(others, combinations(roots, 2)), _MOST_PAIRS):
            yield partial(for_squares, E(inner), u, v)
        norms = [part for part in self.parts if part.op == "sqrt" and part.args[0].op == "E"]
        norms = [norm for norm in norms if norm.args[0].args[0] in (root**2 for root in roots)]
        for pair in islice(combinations(norms, 2), _MOST_PAIRS):
            yield partial(for_norms, *pair)


def cauchy_schwarz(total: Term, u: Term, v: Term) -> Lemma:
    """For the same kind of total as the one given, (total of uv)² ≤ (total of u²)(total of v²)."""
    index = _inside(total)[0]

    def summed(term: Term) -> Term:
        return E(term) if index is None else Sum(index, term)

    uu, uv, vv = summed(u**2), summed(u * v), summed(v**2)
    squares = [
        standard.square(root) for root in (u, v, u + v, u - v, vv * u - uv * v, uu * v - uv * u)
    ]
    known = [
        standard.averaged(square) if index is None else standard.summed(index, square)
        for square in squares
    ]
    step = applied(_discriminant(), dict(zip(_A_B_C, (uu, uv, vv), strict=True)), known)
    name = "the Cauchy–Schwarz inequality"
    return Lemma(step.theorem, (), f"By {name}.", name=name)


_A_B_C = tuple(Term("variable", data=(name, 2, 0)) for name in "abc")


@cache
def _discriminant() -> rules.Theorem:
    a, b, c = _A_B_C
    forms = a, c, a + 2 * b + c, a - 2 * b + c, c * (a * c - b**2), a * (a * c - b**2)
    return needed(b**2 <= a * c, [Lemma(rules.assume(form >= 0)) for form in forms]).theorem


def _add_powers(atom: Term, power: int, powers: Counter[Term]) -> Fraction:
    """Counts the atom's factors, a divisor's negatively, and gives the number that is left."""
    if atom.op != "reciprocal" or len(inner := monomials(atom.args[0])) != 1:
        powers[atom] += power
        return Fraction(1)
    ((number, atoms),) = inner
    return prod((_add_powers(one, -power, powers) for one in atoms), start=number**-power)


def _inside(total: Term) -> tuple[Term | None, Term]:
    return opened(total.args[0]) if total.op == "sum" else (None, total.args[0])


def _tidy(step: Lemma, reason: str) -> Lemma:
    return deduce(step.fact.args[0] >= 0, [step], reason) or step
