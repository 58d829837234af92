"""Sums over parts of a sample, as sums over shorter samples that are independent of each other."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cmp_to_key, partial
from itertools import pairwise
from typing import Any

import sympy

from verifier.exact.assumed import is_implied
from verifier.exact.cases import Conditions
from verifier.exact.errors import Undecided
from verifier.meaning.comparison import order
from verifier.meaning.environment import Environment
from verifier.meaning.resolved import Drawn, Variable, indicated
from verifier.meaning.showing import Known, write_value
from verifier.meaning.symbolic import from_library, in_sympy
from verifier.notation.tree import Node
from verifier.solving.structure.expanding import is_event
from verifier.solving.structure.members import (
    Aggregate,
    Member,
    PartOfSample,
    at_member,
    by_members,
    folded,
    leaves,
    member,
    size_of,
    statistic,
    swapped,
)
from verifier.solving.structure.mixing import shared_by


def in_stretches(trees: Sequence[Node], env: Environment) -> tuple[list[Node], Environment]:
    """Cut a sample wherever a sum starts or ends, and around each member that is named."""
    trees = list(trees)
    while found := next((one for one in leaves(*trees) if isinstance(one, PartOfSample)), None):
        if shared_by(found.whole.sample, env):
            raise Undecided("a part of a sample whose members share a variable is not taken")
        trees, env = _cut(found.whole.sample, trees, env)
    return trees, env


def _as_stretch(leaf: Variable, sample: Drawn) -> Node:
    match leaf:
        case Member() if leaf.sample == sample:
            place = Fraction(leaf.place)
            return PartOfSample(
                leaf.text, leaf.name, statistic(sample, "sum", sample), place, place
            )
        case Aggregate() if leaf.sample == sample:
            if leaf.kind in ("rank", "distinct") or set(leaves(leaf.term)) != {sample}:
                return swapped(by_members(leaf), lambda one: _as_stretch(one, sample))
            return PartOfSample(leaf.text, leaf.name, leaf, Fraction(1), size_of(sample))
    return leaf


def _cut(sample: Drawn, trees: list[Node], env: Environment) -> tuple[list[Node], Environment]:
    trees = [swapped(tree, lambda leaf: _as_stretch(leaf, sample)) for tree in trees]
    own = [
        one
        for one in leaves(*trees)
        if isinstance(one, PartOfSample) and one.whole.sample == sample
    ]
    by_place = cmp_to_key(partial(_compare, (*env.scope.ranges, *env.ledger.conditions)))
    cuts = sorted({_at(end) for one in own for end in (one.first - 1, one.last)}, key=by_place)
    pieces = []
    for before, last in pairwise(cuts):
        ends = (write_value(_at(before + 1)), write_value(last))
        name = f"{sample.name}[{':'.join(dict.fromkeys(ends))}]"
        size = _at(in_sympy(last) - in_sympy(before))
        pieces.append(replace(sample, text=name, name=name, size=Known(size)))
        env.ledger.require(sympy.Ge(in_sympy(size), 0))

    def over_pieces(leaf: Variable) -> Node:
        if not isinstance(leaf, PartOfSample) or leaf.whole.sample != sample:
            return leaf
        parts = pieces[cuts.index(_at(leaf.first - 1)) : cuts.index(_at(leaf.last))]
        return folded(leaf.whole.kind, [_over(piece, leaf.whole, env) for piece in parts])

    scope, names = env.scope, frozenset(piece.name for piece in pieces)
    statements = (
        tuple(group | names if sample.name in group else group for group in groups)
        for groups in scope.independences
    )
    derived = replace(
        scope,
        declarations={**scope.declarations, **dict.fromkeys(names, scope.samples[sample.name])},
        independences=(tuple(frozenset([name]) for name in sorted(names)), *statements),
    )
    return [swapped(tree, over_pieces) for tree in trees], replace(env, scope=derived)


def _over(piece: Drawn, whole: Aggregate, env: Environment) -> Node:
    if size_of(piece) == 1:
        term = at_member(whole.term, lambda _: replace(member(piece, 1), text=piece.name))
        return indicated(term) if is_event(term) else term
    if whole.kind != "sum":
        env.ledger.require(sympy.Ge(in_sympy(size_of(piece)), 1))
    return statistic(piece, whole.kind, at_member(whole.term, lambda _: piece))


def _at(place: Any) -> Any:
    return from_library(sympy.expand(in_sympy(place)))


def _compare(known: Conditions, first: Any, second: Any) -> int:
    """A letter is taken to be past any number, and the answer says so."""
    kinds = isinstance(second, Fraction) - isinstance(first, Fraction)
    for side in () if kinds else (1, -1):
        if is_implied(known, sympy.Ge(side * (in_sympy(first) - in_sympy(second)), 0)):
            return side
    return kinds or order(first, second)
