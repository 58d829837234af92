"""A random formula written out: no declared names, no indices, and a value for all that is fixed.

What is left of a sample is its members and its statistics, each as one variable.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import sympy

from verifier.exact.errors import Undecided, VerifierError
from verifier.meaning.environment import Environment
from verifier.meaning.evaluation import chosen, evaluate, number, places_of
from verifier.meaning.resolved import (
    Binder,
    Body,
    Drawn,
    Element,
    Entry,
    Index,
    OfCovariates,
    Parameter,
    Query,
    Response,
    Sort,
    Use,
    Variable,
    asked,
    free_in,
    is_memberwise,
    sort_of,
    unfolded,
    variable,
)
from verifier.meaning.showing import Known
from verifier.meaning.symbolic import in_sympy
from verifier.meaning.values import NUMBER, Members
from verifier.notation import tree as t
from verifier.notation.printer import write
from verifier.notation.tree import Node
from verifier.solving.structure.members import (
    Aggregate,
    Member,
    PartOfSample,
    at_member,
    by_members,
    folded,
    leaves,
    listed,
    member,
    pointwise,
    sample_in,
    statistic,
)

# A sum over fewer members than this is written out.
_SHORTEST_STRETCH = 13
_OF_BINDER = {"sum": "sum", "prod": "product", "min": "min", "max": "max"}
# What an index stands for while its sum is tried as one over a whole sample.
_EACH, _OUTER = t.Name("each"), t.Name("outer")


def closed(tree: Node, env: Environment) -> Node:
    return _Closer(env, env)(tree)


class _NeedsIndex(Exception):
    """The terms of a sum differ by more than the member that they take."""


@dataclass(frozen=True)
class _Closer:
    env: Environment
    outermost: Environment
    # The formulas that stand for the letters whose values are random.
    stand_ins: Mapping[str, Node] = field(default_factory=dict)

    def __call__(self, tree: Node) -> Node:
        self.env.ledger.budget.spend(1)
        match tree := t.unwrapped(tree):
            case t.Number(value):
                return Known(value)
            case t.Typeset() | t.Label() | Member() | Aggregate() | PartOfSample():
                return tree
            case t.Bracket() | t.Pair():
                return t.map_children(tree, self)
            case t.Relation(("∈" | "∉" as sign,), (item, whole)) if is_memberwise(whole):
                count = self(pointwise("count", whole, item))
                return t.Relation(("≥" if sign == "∈" else "<",), (count, Known(Fraction(1))))
            case t.Relation(("=",), (whole, t.Bracket("[]" | "()", (_, _, *_)) as values)) if (
                is_memberwise(whole)
            ):
                members, wanted = t.children(listed(self(whole))), t.children(self(values))
                if len(members) != len(wanted):
                    raise VerifierError(
                        f"{write(whole)} has {len(members)} members, not {len(wanted)}"
                    )
                return t.Logic("and", tuple(map(t.equation, members, wanted)))
            case t.Relation(("∈" | "∉",), (item, where)) if self.is_random(tree):
                return replace(tree, sides=(self(item), self(unfolded(where))))
        return self._random(tree) if self.is_random(tree) else Known(evaluate(tree, self.env))

    def is_random(self, tree: Node) -> bool:
        free = free_in(tree)
        return bool(free.variables) or not free.letters.isdisjoint(self.stand_ins)

    def binding(self, trees: Mapping[str, Node]) -> _Closer:
        values = {name: one.value for name, one in trees.items() if isinstance(one, Known)}
        others = {k: v for k, v in {**self.stand_ins, **trees}.items() if k not in values}
        return replace(self, env=self.env.binding(values), stand_ins=others)

    def _random(self, tree: Node) -> Node:
        match tree:
            case Drawn():
                return self._sample(tree)
            case Variable():
                return replace(tree, text=tree.name)
            case Index(text) | Parameter(text):
                if self.stand_ins[text] in (_EACH, _OUTER):
                    raise _NeedsIndex
                return self.stand_ins[text]
            case Use():
                values = map(self, tree.arguments)
                return self.binding(dict(zip(tree.letters, values, strict=True)))(tree.body.tree)
            case OfCovariates():
                values = map(variable, tree.covariates)
                return self.binding(dict(zip(tree.letters, values, strict=True)))(tree.body)
            case Response():
                return replace(tree, body=self(tree.body))
            case Entry(keys=(), otherwise=Node() as inner):
                return self(inner)
            case Entry():
                if any(self.is_random(self(index)) for index in tree.indices):
                    return self._kept(tree)
                return self(chosen(tree, self.env))
            case Element(_, whole, (place,)) | Query(target="entry", arguments=(whole, place)) if (
                is_memberwise(whole)
            ):
                return self._item(whole, place)
            case t.Operation("min" | "max" as kind, (items,)) if is_memberwise(items):
                return self._statistic(kind, self._inside()(items))
            case Query(target="sum" | "average" | "product" | "count" | "distinct"):
                return self._of_list(tree)
            case Binder(operator, over="integers" | "set") if operator in _OF_BINDER:
                return self._binder(tree)
            case Query(is_pointwise=False) if self._is_plainly_keyed(tree):
                pass
            case Query(is_pointwise=False) | Binder():
                return self._kept(tree)
        return t.map_children(tree, self)

    def _is_plainly_keyed(self, query: Query) -> bool:
        """Whether it is like E[Y | X], and no letter in it has been given a value of its own."""
        parameters, values = self.env.scope.parameters, self.outermost.values
        is_moved = any(self.env.values.get(name) != values.get(name) for name in parameters)
        is_held = not (query.letters | parameters).isdisjoint(self.stand_ins)
        is_risk = any(isinstance(one, Response) for one in query.arguments)
        return bool(query.keys) and not (is_moved or is_held or is_risk)

    def _kept(self, tree: Node) -> Node:
        """What cannot be written out keeps the values of its letters with it."""
        known = {name: Known(value) for name, value in self.env.values.items()}
        values = {**known, **{name: self(Index(name)) for name in self.stand_ins}}
        return Use(write(tree), Body(tree), tuple(values), tuple(values.values()))

    def _inside(self) -> _Closer:
        """For the terms of a statistic, in which the sample stands for another member."""
        return self.binding({name: _OUTER for name, one in self.stand_ins.items() if one == _EACH})

    def _sample(self, sample: Drawn) -> Drawn:
        own = _Closer(self.outermost, self.outermost)
        for letter in sorted(free_in(sample.size).letters):
            if (
                self.env.values.get(letter) != own.env.values.get(letter)
                or letter in self.stand_ins
            ):
                raise Undecided(
                    f"{letter} is the size of {sample.name}, and cannot vary inside one query; "
                    "give it its value outside, or use another letter"
                )
        size = own(sample.size)
        value = size.value if isinstance(size, Known) else None
        if not isinstance(size, Known) and sample.is_replaced:
            pass
        elif isinstance(value, sympy.Expr) and value.free_symbols:
            self.env.ledger.require(sympy.Ge(value, 1))
        elif not (isinstance(value, Fraction) and value.denominator == 1 and value >= 1):
            raise VerifierError(
                f"the size of {sample.name} is {write(size)}; give a whole number, at least 1"
            )
        return replace(sample, member=own(sample.member), size=size)

    def _item(self, whole: Node, place: Node) -> Node:
        is_each = isinstance(place, Index) and self.stand_ins.get(place.text) == _EACH
        match unfolded(whole):
            case Query(target="sorted", arguments=(items,)):
                term = self._inside()(items)
                rank = self._place(sample_in(term), place)
                return statistic(sample_in(term), "rank", term, rank)
        term = self._inside()(whole)
        if is_each:
            return term
        if not isinstance(at := self._place(sample_in(term), place), Fraction):
            if _is_plain(term):
                return self._stretch(statistic(sample_in(term), "sum", term), at, at)
            raise Undecided(f"the place {at} is not a number; members are alike, so take 1 or 2")
        return at_member(term, lambda sample: member(sample, int(at)))

    def _place(self, sample: Drawn, tree: Node) -> Any:
        least = sample.size if isinstance(sample.size, Known) else asked("min", sample.size)
        place, size = self(tree), number(least, self.env)
        if not (isinstance(place, Known) and isinstance(at := place.value, NUMBER)):
            raise Undecided(f"the place {write(tree)} in {sample.name} is not a fixed number")
        is_whole = at.denominator == 1 if isinstance(at, Fraction) else isinstance(at, sympy.Expr)
        if is_whole:
            inside = sympy.Ge(in_sympy(at), 1), sympy.Ge(in_sympy(size), in_sympy(at))
            if sympy.false not in inside:
                self.env.ledger.require(*inside)
                return at
        raise VerifierError(f"{sample.name} has no member {write(place)}; count from 1 to {size}")

    def _of_list(self, query: Query) -> Node:
        kind, (first, *others) = query.target, query.arguments
        others = [] if others == [Known(True)] and is_memberwise(first) else others
        if others or not is_memberwise(first):
            if kind != "count" or not is_memberwise(first):
                return self._of_items(t.map_children(query, self))
            wanted = self(others[0])
            is_set = isinstance(wanted, t.Bracket) or (
                isinstance(wanted, Known) and isinstance(wanted.value, Members | tuple)
            )
            sides = self._inside()(first), wanted
            return self._statistic("sum", t.Relation(("∈" if is_set else "=",), sides))
        term = self._inside()(first)
        if kind == "count" and sort_of(term) is not Sort.EVENT:
            raise VerifierError(f"{write(query)} counts nothing; write count(S, 6) or count(S > 4)")
        found = self._statistic("sum" if kind in ("count", "average") else kind, term)
        return t.Quotient(found, sample_in(term).size) if kind == "average" else found

    def _of_items(self, query: Query) -> Node:
        match query.target, query.arguments:
            case "sum" | "product" as kind, (t.Bracket("[]", items),):
                return folded(kind, list(items))
            case "average", (t.Bracket("[]", items),):
                return t.Quotient(t.Sum(items), Known(Fraction(len(items))))
        return query

    def _statistic(self, kind: str, term: Node) -> Node:
        if isinstance(term, Query) and term.target == "indicator" and kind == "sum":
            term = folded("and", list(term.arguments))
        found = statistic(sample_in(term), kind, term)
        samples = {leaf for leaf in leaves(term) if isinstance(leaf, Drawn)}
        return by_members(found) if len(samples) > 1 else found

    def _stretch(self, whole: Aggregate, first: Any, last: Any) -> PartOfSample:
        text = write(PartOfSample("", "", whole, first, last))
        return PartOfSample(text, text, whole, first, last)

    def _binder(self, binder: Binder) -> Node:
        kind = _OF_BINDER[binder.operator]
        limits = [self(end) for end in binder.limits]
        has_samples = self.env.scope.samples and not is_memberwise(binder.body)
        if has_samples and binder.over == "integers":
            with suppress(_NeedsIndex):
                term = self._inside().binding({binder.letter: _EACH})(binder.body)
                sizes = {leaf.size for leaf in leaves(term) if isinstance(leaf, Drawn)}
                if limits[0] == Known(Fraction(1)) and sizes == {limits[1]}:
                    return self._statistic(kind, term)
                if (
                    sizes
                    and _is_plain(term)
                    and isinstance(whole := self._statistic(kind, term), Aggregate)
                ):
                    first, last = (number(end, self.env) for end in binder.limits)
                    length = in_sympy(last) - in_sympy(first) + 1
                    if not length.is_number or length >= _SHORTEST_STRETCH:
                        self.env.ledger.require(sympy.Ge(length, 1))
                        first, last = (self._place(whole.sample, end) for end in binder.limits)
                        return self._stretch(whole, first, last)
        if any(map(self.is_random, limits)):
            return self._kept(binder)
        places = places_of(binder, self.env)
        if not places and kind in ("min", "max"):
            raise Undecided(f"the range of {write(binder)} is empty")
        parts = [self.binding({binder.letter: Known(at)})(binder.body) for at in places]
        return folded(kind, parts)


def _is_plain(term: Node) -> bool:
    """Whether it holds one sample of independent members, and nothing else that is random."""
    first, *others = set(leaves(term))
    is_fixed = isinstance(first, Drawn) and first.is_replaced and isinstance(first.size, Known)
    return is_fixed and not others
