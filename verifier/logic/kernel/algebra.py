"""The normal form: a polynomial in atoms, equal to the term almost surely in every model.

It applies the ring laws, linearity of sums, expectations and sample means, the exchange of finite
sums with all three, the pull-out and tower laws, and Σⱼ δᵢⱼaⱼ = aᵢ. It never cancels a denominator.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import permutations
from operator import attrgetter

from sympy import QQ
from sympy.polys.rings import PolyElement, PolyRing

from verifier.exact.errors import LimitExceeded
from verifier.logic.kernel.terms import (
    COMPARISONS,
    CONSTANT,
    GENERAL,
    OF_X,
    ONE,
    POINTWISE,
    RING_OPERATIONS,
    ZERO,
    Sum,
    Term,
    entry,
    family,
    is_fixed,
    opened,
    real,
    rebuilt,
)

MAX_PRODUCTS, MAX_NESTED_SUMS = 50_000, 5
_by_key = attrgetter("key")


@lru_cache(maxsize=1 << 15)
def normal(term: Term) -> Term:
    """A sum of products, each a number and then atoms in order; or such a sum ≥, > or = 0."""
    if term.op == "family":
        index, member = opened(term)
        return family(index, normal(member))
    if term.op in COMPARISONS:
        high, low = reversed(term.args) if "<" in term.op else term.args
        return Term(term.op.replace("<", ">"), normal(high - low), ZERO)
    if term.sort == "r":
        return _expanded(_rewritten(term))
    return rebuilt(term, map(normal, term.args))


def monomials(term: Term) -> list[tuple[Fraction, tuple[Term, ...]]]:
    return [(product.args[0].data[0], product.args[1:]) for product in normal(term).args]


def polynomials(terms: Sequence[Term]) -> tuple[list[Term], list[PolyElement]]:
    """The atoms of the terms, and each term in sympy's ring over those atoms."""
    atoms = sorted({atom for term in terms for atom in _atoms(term)}, key=_by_key)
    ring = _ring(len(atoms))
    generators = dict(zip(atoms, ring.gens, strict=True))

    def convert(term: Term) -> PolyElement:
        if term.op not in RING_OPERATIONS:
            return generators[term]
        if term.op == "number":
            return ring(QQ(term.data[0].numerator, term.data[0].denominator))
        parts = [convert(arg) for arg in term.args]
        if term.op == "add":
            return sum(parts, ring.zero)
        return reduce(_times, parts * term.data[0] if term.op == "power" else parts or [ring.one])

    return atoms, [convert(term) for term in terms]


def from_polynomial(atoms: Sequence[Term], polynomial: PolyElement) -> Term:
    products = []
    for powers, coefficient in sorted(polynomial.items()):
        number = real(Fraction(int(coefficient.numerator), int(coefficient.denominator)))
        factors = [atom for atom, power in zip(atoms, powers, strict=True) for _ in range(power)]
        products.append(Term("mul", number, *factors))
    return Term("add", *products)


@lru_cache
def _ring(atoms: int) -> PolyRing:
    return PolyRing([f"a{n}" for n in range(atoms)], QQ)


def _times(left: PolyElement, right: PolyElement) -> PolyElement:
    if len(left) * len(right) > MAX_PRODUCTS:
        raise LimitExceeded(f"an expansion has more than {MAX_PRODUCTS} products")
    return left * right


def _atoms(term: Term) -> set[Term]:
    return set().union(*map(_atoms, term.args)) if term.op in RING_OPERATIONS else {term}


def _expanded(term: Term) -> Term:
    atoms, (polynomial,) = polynomials([term])
    return from_polynomial(atoms, polynomial)


@lru_cache(maxsize=1 << 15)
def _rewritten(term: Term) -> Term:
    """An equal term that is built from normal atoms by the ring's operations alone."""
    op, args = term.op, term.args
    if op in RING_OPERATIONS:
        return rebuilt(term, map(_rewritten, args))
    if op == "named" or (op == "finite" and args[0].growth <= term.growth):
        return _rewritten(args[0])
    if op in ("E", "E|X", "average"):
        return Term("add", *(c * _expectation(term, atoms) for c, atoms in monomials(args[0])))
    if op == "sum":
        index, member = opened(args[0])
        return Term("add", *(c * _sum(index, atoms) for c, atoms in monomials(member)))
    if op == "pick" and is_fixed(args[1]):
        return _rewritten(entry(*args))
    if op == "pick":
        index, member = opened(*args)
        return _picked(normal(member), index, normal(args[1]))
    if op == "abs":
        return Term("abs", min(normal(args[0]), normal(-args[0]), key=_by_key))
    if op == "indicator":
        event = normal(args[0])
        above, below = (Term(op, normal(side * event.args[0] > 0)) for side in (1, -1))
        return {">": above, ">=": 1 - below, "=": 1 - above - below}[event.op]
    if op == "reciprocal" and [atoms for _, atoms in monomials(args[0])] == [()]:
        return real(1 / monomials(args[0])[0][0])
    if op == "delta":
        return ONE if args[0] == args[1] else Term(op, *sorted(args, key=_by_key))
    if op == "exp" and not monomials(args[0]):
        return ONE
    return rebuilt(term, map(normal, args))


def _expectation(mean: Term, atoms: Sequence[Term]) -> Term:
    """The same kind of mean as `mean`, of a product of atoms."""
    op, data = mean.op, mean.data
    known = OF_X if op == "E|X" else CONSTANT
    outside = Term("mul", *(atom for atom in atoms if atom.level <= known))
    inside = [atom for atom in atoms if atom.level > known]
    if not inside:
        return outside
    product = Term("mul", *inside)
    for position, atom in enumerate(inside):
        if atom.op == "sum":
            index, inside[position] = opened(atom.args[0], product)
            return outside * _rewritten(Sum(index, Term(op, Term("mul", *inside), data=data)))
    if op == "E" and product.level == GENERAL:
        return outside * _rewritten(Term("E", Term("E|X", product)))
    return outside * Term(op, _expanded(product), data=data)


def _sum(index: Term, atoms: Sequence[Term]) -> Term:
    outside = Term("mul", *(atom for atom in atoms if index not in atom.free))
    inside = [atom for atom in atoms if index in atom.free]
    if not inside:
        return outside * Term("size", data=(index.range,))
    indices = [index]
    for position in range(len(inside)):
        while inside[position].op == "sum":
            inner, inside[position] = opened(inside[position].args[0], *inside, *indices)
            indices.append(inner)
    if len(indices) > MAX_NESTED_SUMS:
        raise LimitExceeded(f"more than {MAX_NESTED_SUMS} sums are nested")
    product = Term("mul", *inside)
    for atom in (atom for atom in inside if atom.op == "delta"):
        for summed, other in permutations(atom.args):
            if summed in indices and summed != other:
                indices.remove(summed)
                sifted = entry(family(summed, product), other)
                return outside * _rewritten(reduce(lambda t, i: Sum(i, t), indices, sifted))
    orders = (_tidy_sums(reduce(lambda t, i: Sum(i, t), o, product)) for o in permutations(indices))
    return outside * min(orders, key=_by_key)


def _tidy_sums(term: Term) -> Term:
    if term.op != "sum":
        return normal(term)
    index, member = opened(term.args[0])
    return Sum(index, _tidy_sums(member))


def _picked(term: Term, index: Term, chosen: Term) -> Term:
    """Choosing an entry commutes with what acts outcome by outcome; with E, only if not random."""
    if index not in term.free:
        return term
    if not (term.op in POINTWISE or (term.op in ("E", "E|X") and chosen.level == CONSTANT)):
        return Term("pick", family(index, term), chosen)
    inner = rebuilt(term, (_picked(arg, index, chosen) for arg in term.args))
    return inner if term.op in (*RING_OPERATIONS, *COMPARISONS) else _rewritten(inner)
