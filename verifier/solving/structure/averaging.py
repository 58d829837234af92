"""The mean of a polynomial, term by term: by linearity, independence and symmetry.

The mean of a term that no law gives is an `OpenMean`, for facts to determine.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import count
from operator import mul
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.assumed import also_assuming
from verifier.exact.conversion import to_sympy
from verifier.exact.errors import LimitExceeded, Undecided, VerifierError
from verifier.exact.real import Irrational
from verifier.exact.scalar import Scalar, Value, as_expression, read_value
from verifier.meaning.environment import Environment, as_number
from verifier.meaning.evaluation import evaluate
from verifier.meaning.resolved import Drawn, Query, Use, Variable, asked, variable
from verifier.meaning.scope import Scope, Unspecified
from verifier.meaning.showing import Known
from verifier.meaning.symbolic import for_library, from_library, in_sympy
from verifier.notation import tree as t
from verifier.notation.printer import write
from verifier.notation.tree import Node
from verifier.solving.dependence import UnknownDependence, continuous_law
from verifier.solving.structure.expanding import (
    UNIT,
    Monomial,
    Monomials,
    as_polynomial,
    as_tree,
    expansion,
    is_event,
    joined,
    parts_in,
    times,
)
from verifier.solving.structure.lowering import without_samples
from verifier.solving.structure.members import (
    Aggregate,
    Member,
    at_member,
    folded,
    leaves,
    member,
    owners,
    size_of,
    statistic,
    swapped,
)
from verifier.solving.structure.mixing import shared_by
from verifier.solving.structure.urns import finite_block, urn_of, urn_size

MAX_SUMS = 8
_MOST_BALLS = 5
_FEW_MEMBERS = 4


class OpenMean(sympy.Symbol):
    """The mean of a monomial, named as it is asked for: `P(A and B)`, `E[X^2]`."""

    __slots__ = ("monomial",)
    monomial: Monomial

    @classmethod
    def of(cls, monomial: Monomial) -> OpenMean:
        found = cls(write(mean_query(as_tree(monomial))), real=True)
        found.monomial = monomial
        return found

    @property
    def is_chance(self) -> bool:
        return all(is_event(part) for part, _ in self.monomial)


class NeedsLaw(Undecided):
    """The mean is not a matter of moments."""


def unknowns_in(*formulas: Any) -> set[OpenMean]:
    found = (one.expression if isinstance(one, Scalar) else one for one in formulas)
    return {u for one in found if isinstance(one, sympy.Basic) for u in one.atoms(OpenMean)}


def mean_query(tree: Node, given: Collection[Node] = ()) -> Query:
    return asked("P" if is_event(tree) else "E", tree, given=given)


def directly(query: Query, env: Environment) -> Any:
    """The answer from the joint law of the variables."""
    record: Any = env.scope.vocabulary.query(query.target)
    return record.directly(query, env)


def lawless_parents(scope: Scope, name: str) -> tuple[str, ...]:
    """Those that a variable's law is conditional on, if only facts are stated of them all."""
    parents = getattr(scope.laws.get(name), "parents", ())
    is_open = all(isinstance(scope.declarations.get(one), Unspecified) for one in parents)
    return parents if is_open else ()


def independent_factors(monomial: Monomial, scope: Scope) -> list[Monomial]:
    """The monomial as a product of two or more that are independent, or else as itself."""
    used = {pair: owners(pair[0]) for pair in monomial}
    for groups in scope.independences if len(monomial) > 1 else ():
        parts = [frozenset(pair for pair in monomial if used[pair] <= group) for group in groups]
        if sum(map(len, parts)) == len(monomial) and monomial not in parts:
            return [one for part in parts if part for one in independent_factors(part, scope)]
    return [monomial]


class Averager:
    def __init__(self, env: Environment, known: Callable[[Value], Value] = lambda one: one) -> None:
        """`known` gives an unknown what value it has."""
        self.env, self._known = env, known
        # Powers such as Phi(3)^1000, which are not to be multiplied out.
        self._held: dict[sympy.Symbol, Irrational] = {}
        self._found: dict[Monomial, Value] = {UNIT: fmpq(1)}

    def of(self, polynomial: Monomials) -> Value:
        self.env.ledger.budget.spend(len(polynomial))
        return sum((factor * self.term(m) for m, factor in polynomial.items()), fmpq(0))

    def term(self, monomial: Monomial) -> Value:
        if monomial not in self._found:
            self.env.ledger.budget.spend(10)
            for leaf in leaves(*(part for part, _ in monomial)):
                if isinstance(leaf, Member | Aggregate) and shared_by(leaf.sample, self.env):
                    raise NeedsLaw
                if isinstance(leaf, Member | Aggregate) and type(leaf.sample.size) is not Known:
                    return self._with_random_size(monomial, leaf.sample)
            factors = independent_factors(monomial, self.env.scope)
            values = map(self.term if factors[1:] else self._of_dependent, factors)
            self._found[monomial] = reduce(mul, values)
        return self._found[monomial]

    def _of_dependent(self, monomial: Monomial) -> Value:
        tree, declarations = as_tree(monomial), self.env.scope.declarations
        names = owners(tree)
        if not names.isdisjoint(self.env.scope.samples):
            if len(names) > 1:
                raise NeedsLaw
            return self._of_sample(monomial)
        if (inner := self._given_parents(monomial)) is not None:
            return self.of(expansion(inner, self.env))
        if not any(isinstance(declarations.get(name), Unspecified) for name in names):
            try:
                return _value(directly(mean_query(tree), self.env))
            except UnknownDependence:
                pass
        if (inner := _by_the_tower(monomial)) is not None:
            return self.of(expansion(inner, self.env))
        if any(isinstance(node, Use) for node in t.walk(tree)):
            raise NeedsLaw  # its name would not tell it from others
        return self._known(Scalar(OpenMean.of(monomial)))

    def _given_parents(self, monomial: Monomial) -> Node | None:
        """The mean given variables that have no law, of one whose law is conditional on them."""
        scope = self.env.scope
        for name in sorted(owners(as_tree(monomial))):
            if not (parents := lawless_parents(scope, name)):
                continue
            own = frozenset(pair for pair in monomial if owners(pair[0]) == {name})
            if not owners(as_tree(monomial - own)) <= set(parents):
                raise NeedsLaw
            points = {variable(parent): sympy.Dummy(real=True) for parent in parents}
            kept = {key: one for key, one in scope.declarations.items() if key not in parents}
            inner = replace(self.env, scope=replace(scope, declarations=kept)).apart()
            there = [t.equation(parent, Known(point)) for parent, point in points.items()]
            try:
                mean = in_sympy(as_number(directly(mean_query(as_tree(own), there), inner)))
            except Undecided:
                raise NeedsLaw from None
            self.env.ledger.parameters.update(inner.ledger.parameters)
            self.env.ledger.require(
                *(c for c in inner.ledger.conditions if not c.has(*points.values()))
            )
            if (polynomial := as_polynomial(mean, points)) is None:
                raise NeedsLaw
            return t.Product((polynomial, as_tree(monomial - own)))
        return None

    def _of_sample(self, monomial: Monomial) -> Value:
        sums = [pair for pair in parts_in(monomial) if _is_plain(pair[0], "sum")]
        if sum(power for _, power in sums) > MAX_SUMS:
            raise LimitExceeded(f"a moment of a sum is past the limit of order {MAX_SUMS}")
        if sums:
            return self._by_symmetry(monomial, *sums[0])
        by_member: dict[Member, list[Node]] = {}
        common: list[Node] = []
        for part, power in parts_in(monomial):
            one, *others = set(leaves(part))
            if found := _factor_at_each(part):
                sample, factor = found
                common += [factor] * power
            elif others or not isinstance(one, Member):
                return self._by_law(monomial)
            else:
                sample = one.sample
                by_member.setdefault(one, []).extend([swapped(part, _whole)] * power)
        terms = [folded("product", own + common) for own in by_member.values()]
        if sample.is_replaced:
            factors = [self._of_one(sample, term) for term in terms]
            if common:
                factors.append(self._of_all(sample, folded("product", common), len(terms)))
            return reduce(mul, factors)
        size = urn_size(sample, self.env)
        ways = reduce(mul, (size - taken for taken in range(len(terms))))
        share = self.env.ledger.operate("divide", Fraction(1), from_library(ways))
        return self._over_different(sample, terms, size) * _value(share)

    def _of_all(self, sample: Drawn, term: Node, named: int) -> Value:
        """The mean of the product of a formula over the members that are not named."""
        each, others = self._of_one(sample, term), size_of(sample) - named
        if others == 0:
            return fmpq(1)
        if type(each) is fmpq and each == 0:
            self.env.ledger.require(sympy.Ge(in_sympy(others), 1))
            return each
        power = self.env.ledger.operate("power", from_library(each), others)
        if isinstance(power, Irrational) and as_expression(each).is_Add:
            self._held[letter := sympy.Dummy(positive=True)] = power
            return Scalar(letter)
        return _value(power)

    def number(self, value: Value) -> Any:
        """A mean as the evaluator has it, with the powers that were kept whole put back."""
        formula = as_expression(value)
        if not formula.has(*self._held):
            return from_library(formula)
        whole = {letter: to_sympy(power) for letter, power in self._held.items()}
        return from_library(formula.xreplace(whole))

    def _by_law(self, monomial: Monomial) -> Value:
        """Where the sample can be tallied, one tally serves the whole query better."""
        tree = as_tree(monomial)
        found = {one for one in leaves(tree) if isinstance(one, Member | Aggregate)}
        sample = next(iter(found)).sample
        if places := sorted(one.place for one in found if isinstance(one, Member)):
            # Members are alike, so the first few serve for any.
            first: dict[Node, Node] = {
                member(sample, old): member(sample, new) for new, old in enumerate(places, 1)
            }
            if len(first) == len(found) and places[-1] > len(places):
                return self.of(expansion(swapped(tree, first.__getitem__), self.env))
        is_small = len(places) == len(found) <= _FEW_MEMBERS
        if not is_small and isinstance(size_of(sample), Fraction) and urn_of(sample, self.env):
            raise NeedsLaw
        (lowered,), inner = without_samples([tree], self.env)
        if len(set(leaves(lowered))) > _FEW_MEMBERS and not is_event(lowered):
            return Averager(inner).of(expansion(lowered, inner))
        with also_assuming(tuple(inner.ledger.conditions)):
            return _value(evaluate(mean_query(lowered), inner))

    def _with_random_size(self, monomial: Monomial, sample: Drawn) -> Value:
        """Given the size, the mean is a polynomial in it."""
        own = frozenset(pair for pair in monomial if sample.name in owners(pair[0]))
        rest, letter = monomial - own, sympy.Dummy("n", real=True)
        is_sums = all(_is_plain(part, "sum") for part, _ in own)
        if not owners(*(part for part, _ in rest)) <= owners(sample.size):
            raise NeedsLaw
        if owners(sample.size) <= self.env.scope.laws.keys():
            self._require_counts(sample)
        if not is_sums:
            return self._power_of_size(own, rest, sample)
        sized = replace(sample, size=Known(letter))
        sums: Iterable[tuple[Any, int]] = own
        fixed = frozenset(
            (statistic(sized, "sum", at_member(part.term, lambda _: sized)), power)
            for part, power in sums
        )
        total: Value = fmpq(0)
        for (power,), factor in sympy.Poly(as_expression(self.term(fixed)), letter).terms():
            size = expansion(folded("product", [sample.size] * power), self.env)
            total += read_value(factor) * self.of(times(size, {rest: fmpq(1)}))
        return total

    def _power_of_size(self, own: Monomial, rest: Monomial, sample: Drawn) -> Value:
        """Given the size, the mean of a product over the members is a power."""
        found = [(_factor_at_each(part), power) for part, power in parts_in(own)]
        factors = [pair[1] for pair, power in found if pair for _ in range(power)]
        if not all(pair for pair, _ in found) or any(map(is_event, factors)):
            raise NeedsLaw
        each = Known(from_library(self._of_one(sample, folded("product", factors))))
        power = t.Product((t.Power(each, sample.size), as_tree(rest)))
        return _value(evaluate(mean_query(power), self.env))

    def _require_counts(self, sample: Drawn) -> None:
        if block := finite_block({"": sample.size}, self.env):
            is_count = all(type(n) is Fraction and n == abs(int(n)) for n in block.columns[""])
        else:
            law = continuous_law(self.env, write(sample.size))
            is_count = bool(law and law.is_discrete and law.ends()[0].is_nonnegative)
        if not is_count:
            raise VerifierError(
                f"the size {write(sample.size)} of {sample.name} must take the values 0, 1, 2, ..."
            )

    def _by_symmetry(self, monomial: Monomial, total: Any, power: int) -> Value:
        """A term of the sum is at a member that is named already, or at any one of the others."""
        rest = monomial - {(total, power)} | ({(total, power - 1)} if power > 1 else set())
        found = leaves(*(part for part, _ in rest))
        named = {one.place for one in found if isinstance(one, Member)}

        def at(place: int) -> Value:
            term = expansion(at_member(total.term, lambda s: member(s, place)), self.env)
            return self.of({joined(rest, m): factor for m, factor in term.items()})

        value = sum(map(at, sorted(named)), fmpq(0))
        others = read_value(size_of(total.sample)) - len(named)
        if type(others) is fmpq and others == 0:
            return value
        return value + others * at(next(place for place in count(1) if place not in named))

    def _of_one(self, sample: Drawn, term: Node) -> Value:
        """The mean of a formula in one member."""
        return self.of(expansion(at_member(term, lambda _: sample.member), self.env))

    def _over_different(self, sample: Drawn, terms: list[Node], size: Value) -> Value:
        """The sum of a product over all ways to give each factor a different ball."""
        if len(terms) > _MOST_BALLS:
            raise NeedsLaw
        self.env.ledger.budget.spend(10)
        first, *rest = terms
        total = size * self._of_one(sample, first)
        if not rest:
            return total
        repeats = (self._over_different(sample, one, size) for one in _merged(first, rest))
        return total * self._over_different(sample, rest, size) - sum(repeats, fmpq(0))


def _by_the_tower(monomial: Monomial) -> Node | None:
    """E[g(X) E[Y | X]] is E[g(X) Y]."""
    for part, power in parts_in(monomial):
        if isinstance(part, Query) and part.target == "E" and power == 1 and not part.events:
            rest = as_tree(monomial - {(part, power)})
            if _is_function_of(rest, part.keys):
                return t.Product((part.arguments[0], rest))
    return None


def _is_function_of(tree: Node, keys: Sequence[Node]) -> bool:
    if tree in keys or isinstance(tree, Variable):
        return tree in keys
    parts = tree.keys if isinstance(tree, Query) and tree.keys else t.children(tree)
    return not isinstance(tree, Use) and all(_is_function_of(part, keys) for part in parts)


def _whole(one: Any) -> Node:
    return one.sample


def _merged(first: Node, rest: list[Node]) -> Iterator[list[Node]]:
    for place, term in enumerate(rest):
        yield [*rest[:place], t.Product((first, term)), *rest[place + 1 :]]


def _is_plain(part: Node, kind: str) -> bool:
    """Whether it is such a statistic, each of whose terms holds one member and nothing else."""
    is_kind = isinstance(part, Aggregate) and part.kind == kind
    return is_kind and isinstance(part, Aggregate) and set(leaves(part.term)) == {part.sample}


def _factor_at_each(part: Node) -> tuple[Drawn, Node] | None:
    """The factor that each member gives to `product(S)`, or to `e^(t sum(S))`."""
    found, *more = leaves(part)
    if more or not isinstance(found, Aggregate) or not found.sample.is_replaced:
        return None
    match part:
        case Aggregate() if _is_plain(part, "product"):
            return part.sample, part.term
        case t.Power(Known(), exponent) | t.Operation("exp", (exponent,)):
            if _is_plain(found, "sum") and _is_multiple(exponent) and not is_event(found.term):
                return found.sample, swapped(part, lambda _: found.term)
    return None


def _is_multiple(tree: Node) -> bool:
    match tree:
        case t.Product(parts):
            return all(isinstance(part, Known) or _is_multiple(part) for part in parts)
        case t.Quotient(part, Known()) | t.Signed("-", part):
            return _is_multiple(part)
    return isinstance(tree, Aggregate)


def _value(number: Any) -> Value:
    return read_value(for_library(as_number(number)))
