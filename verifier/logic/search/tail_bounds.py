"""Bounds on a tail: those of Markov, Chebyshev, Cantelli, Chernoff and Hoeffding."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import product

from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import monomials, normal
from verifier.logic.kernel.terms import (
    CONSTANT,
    ONE,
    ZERO,
    Term,
    subterms,
)
from verifier.logic.language import E, exp, indicator, size
from verifier.logic.search import elementary_laws, library, standard
from verifier.logic.search.applying import NotFound
from verifier.logic.search.bundles import SIDE_WORK, Attempt, Bundle, Suggester, unmarked
from verifier.logic.search.deduction import Lemma


class TailBounds(Suggester):
    def attempts(self) -> Iterator[Attempt]:
        # Among probabilities alone there is no moment by which to bound one.
        if any(map(_is_moment, self._means)) or any(part.op == "exp" for part in self.parts):
            for find in (
                self._hoeffding,
                self._chernoff,
                self._interval,
                self._markov,
                self._cantelli,
            ):
                yield from find()

    @cached_property
    def _tails(self) -> list[tuple[Term, Term, Term]]:
        """Each event u ≥ t or u > t for a constant t, with its u and t. Complements count."""
        tails = []
        for event in (part.args[0] for part in self.parts if part.op == "indicator"):
            high, low = reversed(event.args) if "<" in event.op else event.args
            if event.op != "=" and bool(high.level) != bool(low.level):
                strict = "=" not in event.op
                if high.level:
                    tails.append((high > low if strict else high >= low, high, low))
                else:
                    tails.append((low >= high if strict else low > high, low, high))
                    tails.append((event, -low, -high))
        return tails

    def _averaged(self, name: str, fact: Term, *more: Lemma) -> Bundle:
        step = standard.take_expectations(self._pointwise(fact, standard.POINTWISE, *more))
        return Bundle([replace(step, name=name, reason=f"Take expectations: this is {name}.")])

    def _markov(self) -> Iterator[Attempt]:
        def bound(event: Term, u: Term, t: Term, power: int) -> Bundle:
            base = u.args[0] if u.op == "abs" and power % 2 == 0 else u
            is_centred = power == 2 and not monomials(E(base))
            name = f"{'Chebyshev' if is_centred else 'Markov'}'s inequality"
            level = [self._pointwise(t >= 0, None)] if power > 1 else []
            return self._averaged(name, t**power * indicator(event) <= base**power, *level)

        sampled = any(part.op == "average" for part in self.parts)
        for event, u, t in self._tails:
            for power in (1, 2, 3, 4):
                if u.growth * power <= 1 and (power <= 2 or self._has_power(power)):
                    if power == 1 and sampled:
                        continue
                    yield partial(bound, event, u, t, power)
            if u.op != "abs" and u.growth <= 1:
                if any(part.op == "abs" for part in self.parts):
                    yield partial(bound, event, abs(u), t, 1)
                if u.growth <= 0.5 and monomials(E(u)):
                    yield partial(bound, event, u - E(u), t - E(u), 2)

    def _interval(self) -> Iterator[Attempt]:
        """Chebyshev's inequality about the midpoint, for an event such as a < Y < b."""

        def bound(inside: Term, u: Term, a: Term, b: Term) -> Bundle:
            fact = 4 * (u - a) * (b - u) <= (b - a) ** 2 * inside
            return self._averaged("Chebyshev's inequality", fact, standard.square(2 * u - a - b))

        for event in (mean.args[0] for mean in self._means if mean.op == "E"):
            match [
                part.args[0].args for part in standard.parts_of(event) if part.op == "indicator"
            ]:
                case [first, second, *rest] if {*rest} <= {first, second}:
                    (u, a), (v, b) = (sorted(x, key=lambda s: -s.level) for x in (first, second))
                    if u == v and u.growth <= 0.5 and not (a.level or b.level):
                        yield partial(bound, event if event.op == "mul" else 1 - event, u, a, b)

    def _has_power(self, power: int) -> bool:
        return any(part.op == "power" and part.data[0] == power for part in self.parts)

    def _cantelli(self) -> Iterator[Attempt]:
        for event, u, t in self._tails:
            if u.op != "abs" and u.growth <= 0.5:
                yield partial(self._tail_bound, "cantelli_inequality", event, u, t)

    def _tail_bound(self, name: str, event: Term, u: Term, t: Term) -> Bundle:
        step = library.applied_by_name(name, {"Y": u, "t": t - E(u)}, self.known, self.budget)
        return Bundle([step, *self._wider(event)])

    def _wider(self, event: Term) -> list[Lemma]:
        """P(u > t) ≤ P(u ≥ t)."""
        weak = Term(event.op.rstrip("=") + "=", *event.args)
        if weak == event:
            return []
        return [standard.take_expectations(self._pointwise(indicator(event) <= indicator(weak)))]

    def _chernoff(self) -> Iterator[Attempt]:
        def bound(mean: Term, event: Term, u: Term, t: Term, s: Term) -> Bundle:
            level = exp(s * t)
            tangent = elementary_laws.tangent(exp(s * u), s * t, self.known, self.budget)
            laws = [
                *tangent,
                *standard.definitions(level, [])[:1],
                *standard.definitions(exp(s * u), [])[:1],
            ]
            above = self._pointwise(indicator(event) * s * (u - t) >= 0)
            below = self._pointwise(
                level * indicator(event) <= exp(s * u), standard.POINTWISE, above, *laws
            )
            fact = level * indicator(event) <= mean.args[0]
            step = self._averaged("Chernoff's bound", fact, below).steps
            inverse = Lemma(
                rules.exp_of_sum(s * t, -s * t), reason="exp turns a sum into a product."
            )
            return Bundle([*step, inverse, laws[1], *standard.definitions(exp(-s * t), [])[:1]])

        for (event, u, t), mean in product(self._tails, self._means):
            inner = unmarked(mean.args[0])
            if inner.op == "exp" and (s := _ratio(inner.args[0], u)) is not None:
                yield partial(bound, mean, event, u, t, s)

    def _hoeffding(self) -> Iterator[Attempt]:
        if not any(part.op == "exp" for part in self.parts):
            return
        for mean in self._means:
            if (inner := unmarked(mean.args[0])).op == "exp":
                for variable, low, high in self._ranges(inner.args[0]):
                    if (s := _ratio(inner.args[0], variable)) is not None:
                        yield partial(self._hoeffding_lemma, mean, variable, low, high, s)
        for event, u, t in self._tails:
            for mean in dict.fromkeys(part for part in subterms(u) if part.op == "average"):
                for variable, low, high in self._ranges(mean.args[0]):
                    if variable == mean.args[0]:
                        yield partial(self._hoeffding_tail, event, u, t, mean, low, high)

    def _ranges(self, term: Term) -> Iterator[tuple[Term, Term, Term]]:
        """A random part of the term, with constants that are known to lie below and above it."""
        ends: dict[tuple[Term, bool], Term] = {}
        for fact in (step.fact for step in self.known if step.reason is None):
            if fact.op in ("<", "<=", ">", ">="):
                high, low = reversed(fact.args) if "<" in fact.op else fact.args
                if low.op == "abs" and not high.level:
                    ends |= {(low.args[0], False): -high, (low.args[0], True): high}
                elif bool(low.level) != bool(high.level):
                    ends[(low, True) if low.level else (high, False)] = high if low.level else low
            elif fact.op == "=" and fact.args[0].op == "mul" and fact.args[1] == ZERO:
                for place, factor in enumerate(fact.args[0].args):  # as Y ∈ {0, 1} is stated
                    if factor.op == "add" and len(factor.args) == 2 and not factor.args[1].level:
                        ends[factor.args[0], place > 0] = normal(-factor.args[1])
        for part in dict.fromkeys(subterms(term)):
            if part.op == "indicator":
                yield part, ZERO, ONE
            elif (part, False) in ends and (part, True) in ends:
                yield part, ends[part, False], ends[part, True]

    def _hoeffding_lemma(self, mean: Term, variable: Term, a: Term, b: Term, s: Term) -> Bundle:
        values = {"Z": variable, "a": a, "b": b, "s": s}
        step = library.applied_by_name("hoeffding_lemma", values, self.known, self.budget)
        centred, exponent = step.fact.args[0].args[0], unmarked(mean.args[0]).args[0]
        same = Lemma(
            rules.exp_increases((gap := self._pointwise(exponent <= centred.args[0])).theorem),
            (gap,),
        )
        steps = [step, standard.averaged(same)]
        return Bundle([*steps, *self._same_exponent(step.fact.args[1])])

    def _hoeffding_tail(
        self, event: Term, u: Term, t: Term, mean: Term, a: Term, b: Term
    ) -> Bundle:
        (z,), is_two_sided = mean.args, u.op == "abs"
        scale = _ratio(u.args[0] if is_two_sided else u, mean)
        if scale is None:
            raise NotFound(event)
        is_negated = monomials(scale)[0][0] < 0
        if is_negated:
            z, a, b, scale = -z, -b, -a, -scale
        deviation = Term("average", z, data=mean.data) - E(z)
        margin = normal(t if is_two_sided else t - u + scale * deviation)
        known = list(self.known)
        if normal(scale) != normal(ONE):
            known += standard.definitions(Term("reciprocal", scale), known)
            margin = margin / scale
        name = "hoeffding_inequality" if is_two_sided else "hoeffding_upper_tail"
        values = {"Z": z, "a": a, "b": b, "t": margin, "n": size(mean.data[0])}
        step = library.applied_by_name(name, values, known, self.budget)
        chance, bound = step.fact.args
        within = replace(self, known=known)._pointwise(indicator(event) <= chance.args[0])
        power = bound.args[1] if is_two_sided else bound
        steps = [step, standard.take_expectations(within)]
        return Bundle([*steps, *replace(self, known=known)._same_exponent(power)])

    def _same_exponent(self, power: Term) -> Iterator[Lemma]:
        """That an exponential in a theorem is at most one in the claim."""
        known = list(self.known)
        for part in dict.fromkeys(standard.parts_of(power.args[0])):
            known += (
                standard.definitions(part, known, self.budget) if part.op == "reciprocal" else []
            )
        for part in self.parts:
            if part.op == "exp" and not part.level and normal(part) != normal(power):
                for op in ("=", "<="):
                    fact = Term(op, power.args[0], part.args[0])
                    if step := standard.close(fact, known, None, self.budget.part(4 * SIDE_WORK)):
                        yield Lemma(
                            rules.exp_increases(step.theorem), (step,), "exp is increasing."
                        )
                        break


def _is_moment(mean: Term) -> bool:
    return any(atom.op != "indicator" for _, atoms in monomials(mean.args[0]) for atom in atoms)


def _ratio(term: Term, unit: Term) -> Term | None:
    """The constant s for which term − s·unit is constant."""
    pairs = [(number, atoms) for number, atoms in monomials(unit) if any(a.level for a in atoms)]
    if not pairs:
        return None
    scale, leading = pairs[0]
    products = [
        Term("mul", ONE * (number / scale), *(atom for atom in atoms if not atom.level))
        for number, atoms in monomials(term)
        if tuple(atom for atom in atoms if atom.level) == leading
    ]
    ratio = normal(Term("add", *products))
    return ratio if products and normal(term - ratio * unit).level == CONSTANT else None
