"""The textbook's route from the facts to a mean: which rules give it, and in what order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq

from verifier.exact.errors import VerifierError
from verifier.meaning.environment import Environment
from verifier.meaning.evaluation import evaluate
from verifier.meaning.resolved import Query, Sort, asked, indicated, parts_of, sort_of, unfolded
from verifier.meaning.resolver import resolve
from verifier.notation import tree as t
from verifier.notation.tree import Node
from verifier.solving.structure.averaging import independent_factors, mean_query
from verifier.solving.structure.closing import closed
from verifier.solving.structure.expanding import (
    ONE,
    Monomial,
    Monomials,
    added,
    as_tree,
    expansion,
    is_event,
    times,
)
from verifier.solving.structure.knowing import by_conditioning, product_rules
from verifier.solving.structure.members import folded


@dataclass(frozen=True, eq=False)
class Clue:
    """The mean of `tree` is given, or by `rule` it is `formula`, in the means of `needs`."""

    tree: Node
    formula: Node | None = None
    rule: str = ""
    needs: tuple[Node, ...] = ()


def stated_queries(env: Environment) -> dict[Query, Node]:
    """Each query that a fact sets equal to something that asks nothing, with that value."""
    found = {}
    for fact in (one for one in env.scope.facts if set(one.signs) == {"="}):
        sides = [unfolded(resolve(side, env.scope)) for side in fact.sides]
        plain = [one for one in sides if not any(type(part) is Query for part in parts_of(one))]
        for query in (side for side in sides if plain and isinstance(side, Query)):
            if not query.is_pointwise and not query.keys:
                found[t.map_children(query, lambda part: closed(part, env))] = plain[0]
    return found


def together(*trees: Node) -> Node:
    """Their product, which for events is their intersection."""
    if all(map(is_event, trees)):
        parts = (one.operands if _is_conjunction(one) else (one,) for one in trees)  # type: ignore[attr-defined]
        return folded("and", list(dict.fromkeys(part for own in parts for part in own)))
    if trees[1:] and len(set(trees)) == 1:
        return t.Power(trees[0], t.whole(len(trees)))
    return folded("product", [indicated(one) if is_event(one) else one for one in trees])


def _is_conjunction(tree: Node) -> bool:
    return isinstance(tree, t.Logic) and tree.connective == "and"


class Derivation:
    """Clues are taken up as soon as what they need is a linear combination of earlier ones."""

    def __init__(self, env: Environment, wanted: Node) -> None:
        self.env, self.stated = env, stated_queries(env)
        values = {
            query.arguments[0]: evaluate(value, env)
            for query, value in self.stated.items()
            if query.target == "P" and not query.events and not query.arguments[1:]
        }
        null = (expansion(event, env) for event, value in values.items() if value == 0)
        self._null = [next(iter(one)) for one in null if len(one) == 1]
        # Each row is a polynomial, a term that no later row has, and the clues that add up to it.
        self._rows: list[tuple[Monomials, Monomial, dict[Clue | None, fmpq]]] = []
        self._exact: dict[frozenset, Clue] = {}
        self._add(ONE, None)
        pending = [
            *self._from_facts(),
            *self._from_conditioning(),
            *self._from_independence(wanted),
        ]
        for sure in (event for event, value in values.items() if value == 1):
            for tree in [wanted, *(need for clue in pending for need in clue.needs)]:
                self._add(self._polynomial(together(tree, t.Logic("not", (sure,)))), _NOTHING)
        while ready := [c for c in pending if all(self.route(one) is not None for one in c.needs)]:
            for clue in ready:
                pending.remove(clue)
                if self._add(polynomial := self._polynomial(clue.tree), clue) or not clue.needs:
                    self._exact.setdefault(_key(polynomial), clue)

    def _from_facts(self) -> Iterator[Clue]:
        for query in self.stated:
            trees, given = query.arguments, query.events
            if query.target in ("E", "P") and not given:
                yield Clue(together(*trees))
                continue
            pair = trees[0], trees[-1]
            if query.target in ("E", "P"):
                tree, formula, rule = together(*trees), query, "By the multiplication rule,"
            elif query.target in ("Var", "SD", "Cov"):
                means = [mean_query(one, given) for one in pair]
                spread = t.squared(query) if query.target == "SD" else query
                product = t.Product(tuple(means)) if trees[1:] else t.squared(means[0])
                tree, formula = together(*pair), t.Sum((spread, product))  # type: ignore[assignment]
                rule = f"By the definition of the {'co' * bool(trees[1:])}variance,"
            else:
                continue
            needs = () if formula is query else tuple(together(one, *given) for one in pair)
            if given:
                formula = t.Product((mean_query(together(*given)), formula))  # type: ignore[assignment]
                needs += (together(*given),)
            yield Clue(together(tree, *given), formula, rule, needs)

    def _from_conditioning(self) -> Iterator[Clue]:
        for left, right in by_conditioning(self.env):
            rule = "Take the mean of the conditional mean:"
            yield Clue(left.arguments[0], right, rule)

    def _from_independence(self, wanted: Node) -> Iterator[Clue]:
        scope = self.env.scope
        trees = [
            wanted,
            *(tree for query in self.stated for tree in query.arguments + query.events),
        ]
        for monomial in dict.fromkeys(m for tree in trees for m in self._polynomial(tree)):
            if len(factors := tuple(map(as_tree, independent_factors(monomial, scope)))) > 1:
                formula = t.Product(tuple(map(mean_query, factors)))
                yield Clue(as_tree(monomial), formula, "By independence,", factors)
        for groups, written in scope.conditional_independences:
            given = [closed(resolve(one, scope), self.env) for one in written]
            if all(sort_of(one) is Sort.EVENT for one in given):
                for left, right in product_rules(scope, groups, given):
                    parts = [one.arguments[0] for one in t.children(right) if type(one) is Query]
                    needs = (together(*given), *(together(part, *given) for part in parts))
                    formula = t.Product((asked("P", *given), *t.children(right)))
                    tree = together(t.children(left)[0], *given)
                    yield Clue(tree, formula, "By independence under the condition,", needs)

    def _polynomial(self, tree: Node) -> Monomials:
        terms = expansion(tree, self.env).items()
        return {m: factor for m, factor in terms if not any(null <= m for null in self._null)}

    def _reduced(self, polynomial: Monomials) -> tuple[Monomials, dict[Clue | None, fmpq]]:
        """What is left after multiples of the rows are taken away, and those multiples."""
        if any(type(factor) is not fmpq for factor in polynomial.values()):
            raise VerifierError("a coefficient is not rational")
        used: dict = {}
        for row, pivot, clues in self._rows:
            if share := polynomial.get(pivot, 0) / row[pivot]:
                polynomial = added(
                    [*polynomial.items(), *times({frozenset(): -share}, row).items()]
                )
                used = added([*used.items(), *((c, share * k) for c, k in clues.items())])  # type: ignore[list-item]
        return polynomial, used

    def _add(self, polynomial: Monomials, clue: Clue | None) -> bool:
        rest, used = self._reduced(polynomial)
        if rest:
            pivot = max(rest, key=lambda m: (len(m), str(as_tree(m))))
            self._rows.append((rest, pivot, {**{c: -k for c, k in used.items()}, clue: fmpq(1)}))
        return bool(rest)

    def route(self, tree: Node) -> dict[Clue | None, fmpq] | None:
        """The multiple of each clue in the mean of a formula. None stands for the number 1."""
        if clue := self._exact.get(_key(polynomial := self._polynomial(tree))):
            return {clue: fmpq(1)}
        rest, used = self._reduced(polynomial)
        return None if rest else {c: k for c, k in used.items() if c is not _NOTHING}


# Stands for every mean that is 0 because it is taken outside a sure event.
_NOTHING = Clue(t.whole(0))


def _key(polynomial: Monomials) -> frozenset:
    return frozenset((monomial, str(factor)) for monomial, factor in polynomial.items())
