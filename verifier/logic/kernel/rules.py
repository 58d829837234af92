"""Theorems, and the only ways to make them.

A theorem says: in every model in which all its hypotheses hold, so does its fact.
"""

from collections.abc import Iterable, Iterator, Sequence

from verifier.logic.kernel.algebra import normal
from verifier.logic.kernel.certificates import Certificate, check_absurd, denials
from verifier.logic.kernel.terms import (
    COMPARISONS,
    CONSTANT,
    Refused,
    Sealed,
    Sum,
    Term,
    closed,
    entry,
    equal,
    family,
    forall,
    is_fixed,
    opened,
    rebuilt,
    require,
    subterms,
)

HOEFFDING = "Hoeffding's inequality"


class Theorem(Sealed):
    __slots__ = ("cites", "fact", "hypotheses")
    fact: Term
    hypotheses: frozenset[Term]
    cites: frozenset[str]

    def __new__(cls, *_: object, **__: object) -> "Theorem":
        raise Refused("only the kernel's rules make theorems")


def _derive(
    fact: Term,
    *premises: Theorem,
    assumes: Iterable[Term] = (),
    discharges: Iterable[Term] = (),
    cites: Iterable[str] = (),
) -> Theorem:
    hypotheses = frozenset(assumes).union(*(premise.hypotheses for premise in premises))
    theorem = object.__new__(Theorem)
    object.__setattr__(theorem, "fact", closed(fact, "f"))
    object.__setattr__(theorem, "hypotheses", hypotheses.difference(discharges))
    object.__setattr__(theorem, "cites", frozenset(cites).union(*(p.cites for p in premises)))
    return theorem


def _fact(theorem: Theorem, *forms: str) -> Term:
    require(type(theorem) is Theorem, "a premise must be a theorem")
    require(not forms or theorem.fact.op in forms, f"the premise must be: {' or '.join(forms)}")
    return theorem.fact


def _states(theorem: Theorem, fact: Term) -> Theorem:
    require(normal(_fact(theorem)) == normal(fact), "a premise is not the one that the rule needs")
    return theorem


def _comparison(fact: Term) -> Term:
    require(closed(fact, "f").op in COMPARISONS, "this rule takes an equation or an inequality")
    return fact


def _sides(theorem: Theorem) -> tuple[Term, list[Term]]:
    """Of "for all j, a(j) ≥ b(j)": the comparison, and the families a and b."""
    index, fact = opened(_fact(theorem, "forall").args[0])
    return fact, [family(index, side) for side in _comparison(fact).args]


def assume(fact: Term) -> Theorem:
    return _derive(closed(fact, "f"), assumes=[fact])


def combine(goal: Term, premises: Sequence[Theorem], proofs: Sequence[Certificate]) -> Theorem:
    """The goal, given for each way that it could fail a certificate that it cannot."""
    premises, proofs, failures = tuple(premises), tuple(proofs), denials(_comparison(goal))
    known = [normal(_fact(premise, *COMPARISONS)) for premise in premises]
    require(len(proofs) == len(failures), "an equation needs two certificates, an inequality one")
    for failure, certificate in zip(failures, proofs, strict=True):
        check_absurd([*known, normal(failure)], certificate)
    return _derive(goal, *premises)


def contradiction(goal: Term, theorem: Theorem) -> Theorem:
    """An inequality between constants holds if it follows from its own denial."""
    require(
        _comparison(goal).op != "=" and goal.level == CONSTANT, "only for constant inequalities"
    )
    return _derive(goal, _states(theorem, goal), discharges=denials(goal))


def expectation(theorem: Theorem, *, given_x: bool = False) -> Theorem:
    """Expectation is monotone, and so is expectation given X."""
    fact, op = _fact(theorem, *COMPARISONS), "E|X" if given_x else "E"
    return _derive(rebuilt(fact, (Term(op, side) for side in fact.args)), theorem)


def vanishes(term: Term, nonnegative: Theorem, no_mean: Theorem) -> Theorem:
    """Z ≥ 0 and E[Z] ≤ 0 give Z = 0 almost surely."""
    premises = _states(nonnegative, closed(term, "r") >= 0), _states(no_mean, Term("E", term) <= 0)
    return _derive(equal(term, 0), *premises)


def generalise(index: Term, theorem: Theorem) -> Theorem:
    """What holds for an index about which nothing is assumed holds for all."""
    fact = forall(index, _fact(theorem))
    require(all(index not in h.free for h in theorem.hypotheses), "a hypothesis uses the index")
    return _derive(fact, theorem)


def specialise(theorem: Theorem, index: Term) -> Theorem:
    """What holds for all indices holds at one, even if that one is random."""
    if is_fixed(closed(index, "i")):
        return _derive(entry(_fact(theorem, "forall").args[0], index), theorem)
    fact, sides = _sides(theorem)
    return _derive(rebuilt(fact, (entry(side, index) for side in sides)), theorem)


def add_up(theorem: Theorem) -> Theorem:
    """A comparison that holds for all indices holds for the sums."""
    fact, sides = _sides(theorem)
    return _derive(rebuilt(fact, (Term("sum", side) for side in sides)), theorem)


def below_sum(members: Term, nonnegative: Theorem) -> Theorem:
    """No member of a nonnegative family is above its sum."""
    index, member = opened(closed(members, "V"))
    premise = _states(nonnegative, forall(index, member >= 0))
    return _derive(forall(index, member <= Term("sum", members)), premise)


def below_maximum(members: Term) -> Theorem:
    index, member = opened(closed(members, "V"))
    return _derive(forall(index, member <= Term("max", members)))


def maximum_attained(members: Term) -> Theorem:
    return _derive(
        equal(Term("max", closed(members, "V")), entry(members, Term("argmax", members)))
    )


def zero_coefficients(independent: Theorem, coefficients: Term, vanishing: Theorem) -> Theorem:
    """The definition of linear independence: Σ vⱼφⱼ = 0 almost surely gives v = 0."""
    require(closed(coefficients, "V").level == CONSTANT, "the coefficients must be constant")
    index, function = opened(_fact(independent, "independent").args[0], coefficients)
    coefficient = entry(coefficients, index)
    premise = _states(vanishing, equal(Sum(index, coefficient * function), 0))
    return _derive(forall(index, equal(coefficient, 0)), independent, premise)


def linear_system(matrix: Term, unknowns: Term, values: Term) -> Term:
    """The fact that (matrix)(unknowns) = values."""
    i, row = opened(closed(matrix, "M"), closed(unknowns, "V"), closed(values, "V"))
    j, cell = opened(row, unknowns, i)
    return forall(i, equal(Sum(j, cell * entry(unknowns, j)), entry(values, i)))


def trivial_kernel(matrix: Term, vector: Term, theorem: Theorem) -> Theorem:
    """A square matrix is invertible if Gv = 0 gives v = 0, with nothing else assumed about v."""
    index, unknown = opened(closed(vector, "V"))
    arbitrary = unknown.op == "variable" and unknown.args == (index,) and unknown.level == CONSTANT
    require(arbitrary, "the vector must be a family of constants")
    in_kernel = linear_system(matrix, vector, family(index, 0 * unknown))
    premise = _states(theorem, forall(index, equal(unknown, 0)))
    supposed = {h for h in theorem.hypotheses if normal(h) == normal(in_kernel)}
    others = (t for other in (matrix, *(theorem.hypotheses - supposed)) for t in subterms(other))
    require(all(t.data != unknown.data for t in others), "the vector is not arbitrary")
    return _derive(Term("invertible", matrix), premise, discharges=supposed)


def solution(invertible: Theorem, values: Term) -> Theorem:
    """G(G⁻¹c) = c."""
    matrix = _fact(invertible, "invertible").args[0]
    index, _ = opened(closed(values, "V"), matrix)
    unknowns = family(index, Term("solve", matrix, values, index))
    return _derive(linear_system(matrix, unknowns, values), invertible)


def domain(term: Term) -> Term | None:
    """The fact under which the outermost operation of a term is defined, if it needs one."""
    match term.op, term.args:
        case "reciprocal", (u,):
            return u**2 > 0
        case "sqrt", (u,):
            return u >= 0
        case "log", (u,):
            return u > 0
        case "solve", (matrix, _, _):
            return Term("invertible", matrix)
    return None


def function_laws(term: Term, in_domain: Theorem | None = None) -> list[Theorem]:
    """What defines 1/u, √u and log u inside their domains, and two bounds on exp u."""
    require(closed(term, "r").op in ("reciprocal", "sqrt", "log", "exp"), "no law is known")
    (u,), condition = term.args, domain(term)
    if condition is None:
        return [_derive(term > 0), _derive(term >= 1 + u)]
    if in_domain is None:
        raise Refused(f"the laws of {term.op} need a proof that it is defined")
    laws = {
        "reciprocal": [equal(u * term, 1)],
        "sqrt": [term >= 0, equal(term**2, u)],
        "log": [equal(Term("exp", term), u)],
    }
    return [_derive(law, _states(in_domain, condition)) for law in laws[term.op]]


def exp_of_sum(u: Term, v: Term) -> Theorem:
    product = Term("exp", closed(u, "r")) * Term("exp", closed(v, "r"))
    return _derive(equal(product, Term("exp", u + v)))


def exp_increases(theorem: Theorem) -> Theorem:
    fact = _fact(theorem, *COMPARISONS)
    return _derive(rebuilt(fact, (Term("exp", side) for side in fact.args)), theorem)


def hoeffding_premises(mean: Term, low: Term, width: Term, t: Term) -> list[Term]:
    require(closed(mean, "r").op == "average", "Hoeffding's inequality is about a sample mean")
    require(not any(closed(c, "r").level for c in (low, width, t)), "the bounds must be constant")
    return [low <= mean.args[0], mean.args[0] <= low + width, width > 0, t > 0]


def hoeffding(mean: Term, low: Term, width: Term, t: Term, premises: Sequence[Theorem]) -> Theorem:
    """Cited, not proved: P(|mean - E Z| > t) ≤ 2 exp(-2nt²/width²)."""
    needed, premises = hoeffding_premises(mean, low, width, t), tuple(premises)
    require(len(premises) == len(needed), "Hoeffding's inequality has four premises")
    tail = Term("E", Term("indicator", abs(mean - Term("E", *mean.args)) > t))
    bound = 2 * Term("exp", -2 * Term("size", data=mean.data) * t**2 / width**2)
    return _derive(tail <= bound, *map(_states, premises, needed), cites=[HOEFFDING])


def domains(term: Term) -> Iterator[Term]:
    """Every fact that is needed for a term to be defined, the innermost first."""
    if term.op == "family":
        index, member = opened(term)
        yield from (forall(index, c) if index in c.free else c for c in domains(member))
        return
    for arg in term.args:
        yield from domains(arg)
    if (condition := domain(term)) is not None:
        yield condition


def establish(
    hypotheses: Sequence[Term], conclusions: Sequence[Term], theorems: Sequence[Theorem]
) -> frozenset[str]:
    """Accept a statement, and return what it cites.

    The theorems must give every conclusion, and that every term of the statement is defined,
    from the statement's hypotheses alone.
    """
    hypotheses, conclusions, theorems = tuple(hypotheses), tuple(conclusions), tuple(theorems)
    proved = {normal(_fact(theorem)) for theorem in theorems}
    conditions = [c for fact in hypotheses + conclusions for c in domains(closed(fact, "f"))]
    require(all(t.hypotheses <= set(hypotheses) for t in theorems), "a step assumes too much")
    require(all(normal(fact) in proved for fact in conclusions), "a conclusion is not reached")
    require(all(normal(fact) in proved for fact in conditions), "a term may be undefined")
    return frozenset().union(*(theorem.cites for theorem in theorems))
