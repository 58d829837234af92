"""A claim and its assumptions, as typed, become a statement about all laws."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import combinations
from math import ceil, inf
from operator import mul

from verifier.exact.errors import Undecided
from verifier.logic.kernel.algebra import monomials, normal
from verifier.logic.kernel.terms import (
    BOUNDED,
    COMPARISONS,
    CONSTANT,
    Term,
    equal,
    opened,
    subterms,
)
from verifier.logic.language import E, index, size
from verifier.logic.propositions import Claim, for_every_index
from verifier.meaning.casting import MEMBERS, WORDS, Cast, is_capital
from verifier.meaning.context import Dialect
from verifier.meaning.formalising import FUNCTION_VALUES, Formaliser, range_of, shown_name
from verifier.meaning.resolved import (
    Binder,
    Constant,
    Entry,
    Index,
    Parameter,
    Query,
    Variable,
    free_in,
)
from verifier.meaning.resolver import resolve
from verifier.meaning.scope import Definition, Scope, is_letter, names_in
from verifier.meaning.shorthands import spelled_out
from verifier.meaning.typed import read
from verifier.meaning.vocabulary import Vocabulary
from verifier.notation import tree as t
from verifier.notation.printer import write

_PLENTY = 1 << 20  # of moments, with which any polynomial has an expectation
_MOST_EVENTS = 4
_CONSTANT_LETTERS = "abcdkmnst"


def read_all(texts: Sequence[str], vocabulary: Vocabulary) -> list[t.Node]:
    """`ab` is a product where a and b also stand alone."""
    names = set().union(*(names_in(read(text, Scope(vocabulary))) for text in texts))
    known = {name: Definition(t.Name(name)) for name in (*filter(is_letter, names), *WORDS)}
    return [read(text, Scope(vocabulary, declarations=known)) for text in texts]


class Statement:
    """Capitals are random variables or events, and small letters are constants."""

    def __init__(
        self, claim: t.Node, assumptions: Sequence[t.Node], vocabulary: Vocabulary
    ) -> None:
        self._cast, self._scope = Cast(vocabulary), Scope(vocabulary)
        claim, listed = spelled_out(claim, assumptions)
        assumed = [tree for tree in listed if not self._cast.declares_sample(tree)]
        self._trees = [self._resolved(tree) for tree in self._cast.marked_all([claim, *assumed])]
        self._counted: list[Term] = []
        self._sample = self._cast.sample and self._sampled(*self._cast.sample)
        binders = [
            node for tree in self._trees for node in t.walk(tree) if isinstance(node, Binder)
        ]
        self._letters = {one.letter: over for one in binders if (over := range_of(one))}
        self._sizes = {*filter(None, map(range_of, binders)), *(self._sample or ())[2:]}
        self._ranges: dict[str, tuple[str, ...]] = {}
        for tree in self._trees:
            self._note_ranges(tree, {})
        self._indices = [self._free_indices(tree) for tree in self._trees]

    def _resolved(self, tree: t.Node) -> t.Node:
        match tree:
            case t.Call(t.Name(word), t.Bracket(_, items, ())) if word in ("independent", MEMBERS):
                return Query(word, word, tuple(map(self._resolved, items)))
            case t.Call(t.Name("independent")):
                raise Undecided("the kernel has no conditional independence")
            case t.Relation(("~",)):
                raise Undecided(
                    f"a claim is about every law; for {write(tree)}, use verifier solve"
                )
        return resolve(tree, self._scope, Dialect.CLAIM, bound=self._cast.indices_in(tree))

    def _sampled(self, name: str, variable: t.Node, count: t.Node) -> tuple[str, t.Node, str]:
        if isinstance(count, t.Number) and count.value.denominator == 1 and count.value > 0:
            if any("N" in _letters_in(tree) for tree in self._trees):
                raise Undecided(f"N stands for the size of {name} here; choose another letter")
            self._counted.append(equal(size("N"), count.value))
            return name, self._resolved(variable), "N"
        if isinstance(count, t.Name) and is_letter(count.text):
            return name, self._resolved(variable), shown_name(count.text)
        raise Undecided(f"the size of {name} is not a letter or a whole number")

    def _note_ranges(self, node: t.Node, bound: Mapping[str, str]) -> None:
        if isinstance(node, Binder) and (over := range_of(node)):
            bound = {**bound, node.letter: over}
        elif (letters := _subscripts(node)) and set(letters) <= set(bound):
            self._note(node, tuple(bound[letter] for letter in letters))
        for child in t.children(node):
            self._note_ranges(child, bound)

    def _note(self, entry: t.Node, ranges: tuple[str, ...]) -> None:
        stem = entry.stem if isinstance(entry, Entry) else None
        if stem and stem != "delta" and self._ranges.setdefault(stem, ranges) != ranges:
            raise Undecided(f"the subscripts of {stem} run over different ranges")

    def _free_indices(self, tree: t.Node) -> dict[str, Term]:
        """A free index runs as far as the sums over its family do."""
        free, found = free_in(tree).letters, dict[str, str]()
        entries = [node for node in t.walk(tree) if isinstance(node, Entry)]
        for entry in entries:
            pairs = zip(_subscripts(entry), self._ranges.get(entry.stem or "", ()), strict=False)
            found |= {letter: over for letter, over in pairs if letter in free}
        for entry in entries:
            for letter in free.intersection(_subscripts(entry)):
                usual = self._letters.get(letter) or min(self._sizes, default="n")
                self._sizes.add(found.setdefault(letter, usual))
            if set(letters := _subscripts(entry)) <= set(found):
                self._ranges.setdefault(entry.stem or "", tuple(found[one] for one in letters))
        return {letter: index(letter, over) for letter, over in found.items()}

    def fixed_queries(self) -> Iterator[Query]:
        """Those that ask about nothing random."""
        for node in (node for tree in self._trees for node in t.walk(tree)):
            if isinstance(node, Query) and not node.is_pointwise:
                yield from [node] * any(map(self._is_fixed, node.arguments))

    def _is_fixed(self, tree: t.Node) -> bool:
        stems = [node.stem or "" for node in t.walk(tree) if isinstance(node, Entry)]
        asks = any(isinstance(node, Query) for node in t.walk(tree))
        free = free_in(tree)
        random = {*self._cast.functions, *self._cast.noises}
        is_random = free.variables or {*stems, *free.letters} & random
        return not (is_random or asks or any(map(is_capital, (*stems, *free.letters))))

    def _require_fixed_sizes(self) -> None:
        """E[N] shows that a sum up to N is meant to have a random number of terms."""
        queries = (n for tree in self._trees for n in t.walk(tree) if isinstance(n, Query))
        for query in queries:
            for asked in (
                () if query.is_pointwise else (*query.arguments, *query.events, *query.keys)
            ):
                letters = _letters_in(asked)
                letters = set(filter(is_capital, letters)) or letters
                if letters and letters <= self._sizes:
                    raise Undecided(
                        f"{min(letters)} is a number of terms, which the kernel takes as fixed, "
                        f"but {write(query)} takes it as random"
                    )

    def claim(self) -> Claim:
        """With the least moments that its expectations need."""
        for query in self.fixed_queries():
            for node in (n for n in t.walk(query) if isinstance(n, Parameter | Constant)):
                if node.text not in _CONSTANT_LETTERS and _may_be_meant_as_random(node, query):
                    raise Undecided(
                        f"nothing in {write(query)} is random; a random variable is a capital"
                    )
        self._require_fixed_sizes()
        hypotheses = self.built(defaultdict(lambda: _PLENTY)).hypotheses
        _require_no_random_constant(hypotheses)
        bounded = _bounded(hypotheses)
        probe = self.built(defaultdict(lambda: _PLENTY, bounded))
        return self.built(defaultdict(int, _needed_moments(probe.facts) | bounded))

    def built(self, moments: Mapping[str, int], covariates: tuple[str, ...] = ()) -> Claim:
        covariates = next(iter(self._cast.conditions), covariates)
        sizes = frozenset(self._sizes)
        maker = Formaliser(self._cast, covariates, moments, self._ranges, sizes, self._sample)
        conclusions, *assumed = (
            _facts(replace(maker, bound=indices), tree)
            for tree, indices in zip(self._trees, self._indices, strict=True)
        )
        stated = [*self._counted, *(fact for facts in assumed for fact in facts), *maker.provisos]
        conclusions = [one for fact in conclusions for one in _factorised(fact)]
        conclusions, stated = ([*map(maker.in_law, facts)] for facts in (conclusions, stated))
        hypotheses = tuple(dict.fromkeys(map(for_every_index, stated)))
        names = tuple(map(shown_name, covariates))
        return Claim(
            "theorem",
            tuple(conclusions),
            hypotheses,
            covariates=names,
            events=frozenset({*maker.events, *map(shown_name, self._cast.events)}),
        )


def _letters_in(tree: t.Node) -> set[str]:
    named = (node for node in t.walk(tree) if isinstance(node, Parameter | Variable | Entry))
    return {node.text for node in named}


def _may_be_meant_as_random(name: Parameter | Constant, query: Query) -> bool:
    """The e of Var(e) is an error, and that of Cov(e^a, Y) is Euler's number."""
    bases = (node.base for node in t.walk(query) if isinstance(node, t.Power))
    return isinstance(name, Parameter) or name not in bases or t.squared(name) in t.walk(query)


def _require_no_random_constant(hypotheses: Sequence[Term]) -> None:
    """d = X - Y is meant to define d, and would instead say that X - Y does not vary."""
    for fact in hypotheses:
        while fact.op == "forall":
            fact = opened(fact.args[0])[1]
        if fact.op == "=" and fact.level:
            name = fact.args[0].args[0] if fact.args[0].op == "power" else fact.args[0]
            if name.op == "variable" and not name.level:
                raise Undecided(
                    f"{name.data[0]} is a constant, but is defined as something random; "
                    "use a capital, or swap the sides to say that the other does not vary"
                )


def _facts(maker: Formaliser, tree: t.Node) -> list[Term]:
    if isinstance(tree, Query) and tree.target == "independent":
        return [maker.independence(tree.arguments)]
    if isinstance(tree, Query) and tree.target == MEMBERS:
        return [maker.independent_members(tree.arguments[0])]
    return maker.facts(tree)


def _factorised(fact: Term) -> list[Term]:
    """Events are independent if the probability of each intersection is a product."""
    atoms = (atom for arg in fact.args for _, atoms in monomials(arg) for atom in atoms)
    if fact.op != "⊥" or any(arg.sort != "r" for arg in fact.args) or fact.args[_MOST_EVENTS:]:
        return [fact]
    if not all(atom.op == "indicator" for atom in atoms) or not all(map(_is_event, fact.args)):
        return [fact]
    groups = (g for count in range(2, len(fact.args) + 1) for g in combinations(fact.args, count))
    return [equal(E(reduce(mul, group)), reduce(mul, map(E, group))) for group in groups]


def _is_event(term: Term) -> bool:
    """A polynomial in indicators is one if it is its own square, where each indicator is."""
    square: dict[frozenset[Term], Fraction] = defaultdict(Fraction)
    for number, atoms in monomials(term**2 - term):
        square[frozenset(atoms)] += number
    return not any(square.values())


def _subscripts(node: t.Node) -> list[str]:
    indices = node.indices if isinstance(node, Entry) else ()
    return [one.text for one in indices if isinstance(one, Index)]


def _bounded(hypotheses: Sequence[Term]) -> dict[str, int]:
    """The variables that the hypotheses plainly hold between constants."""
    signs: dict[str, set[bool]] = defaultdict(set)
    for fact in hypotheses:
        while fact.op == "forall":
            fact = opened(fact.args[0])[1]
        if fact.op not in COMPARISONS:
            continue
        random = [pair for pair in monomials(normal(fact).args[0]) if any(a.level for a in pair[1])]
        atoms = {atom for _, atoms in random for atom in atoms}
        if len(atoms) != 1:
            continue
        (atom,), (number, power) = atoms, max(random, key=lambda pair: len(pair[1]))
        if atom.op == "abs" and len(inside := monomials(atom.args[0])) == len(inside[0][1]) == 1:
            atom, power = inside[0][1][0], power * 2
        if atom.op == "variable":
            is_two_sided = fact.op == "=" or (len(power) % 2 == 0 and number < 0)
            one_side = [number > 0] * (len(power) % 2)
            signs[atom.data[0]].update([True, False] if is_two_sided else one_side)
    return {name: BOUNDED for name, found in signs.items() if len(found) == 2}


def _needed_moments(facts: Sequence[Term]) -> dict[str, int]:
    """What stands in an expectation needs as many moments as the degree of what it is in."""
    needed: dict[str, int] = defaultdict(int)
    parts = [part for fact in facts for part in subterms(fact)]
    # That E[Y | X] = E[Y] for independent X and Y is proved through the variance.
    least = 2 if any(part.op == "covariate" for part in parts) else 0
    for mean in (part for part in parts if part.op in ("E", "E|X")):
        for name in _growing(mean.args[0]):
            needed[name] = max(needed[name], ceil(mean.args[0].growth * _PLENTY), least)
    # What an equation such as Y = a + b X + Z ties to Y needs the moments of Y.
    for fact in (fact for fact in facts if fact.op == "=" and 0 < fact.growth < inf):
        order = max(needed.get(name, 0) for name in _growing(fact))
        for name in set(_growing(fact)) - {*needed, FUNCTION_VALUES} if order else ():
            needed[name] = order * ceil(fact.growth * _PLENTY)
    return needed


def _growing(term: Term) -> Iterator[str]:
    if term.level == CONSTANT or not term.growth:
        return
    if term.op in ("variable", "finite"):
        yield term.data[0] if term.op == "variable" else FUNCTION_VALUES
        return
    for arg in term.args:
        yield from _growing(arg)
