"""Theorems, and the only ways to make them.

A theorem says: in every model in which all its hypotheses hold, so does its fact.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

from verifier.logic.kernel.algebra import normal
from verifier.logic.kernel.certificates import Certificate, check_absurd, denials
from verifier.logic.kernel.terms import (
    COMPARISONS,
    CONSTANT,
    OF_X,
    ONE,
    POINTWISE,
    ZERO,
    Refused,
    Sealed,
    Sum,
    Term,
    closed,
    entry,
    equal,
    exchanged,
    family,
    forall,
    identity,
    is_fixed,
    opened,
    rebuilt,
    require,
    substituted,
    subterms,
)


class Theorem(Sealed):
    __slots__ = ("fact", "hypotheses")
    fact: Term
    hypotheses: frozenset[Term]

    def __new__(cls, *_: object, **__: object) -> "Theorem":
        raise Refused("only the kernel's rules make theorems")


def _derive(
    fact: Term,
    *premises: Theorem,
    assumes: Iterable[Term] = (),
    discharges: Iterable[Term] = (),
) -> Theorem:
    hypotheses = frozenset(assumes).union(*(premise.hypotheses for premise in premises))
    theorem = object.__new__(Theorem)
    object.__setattr__(theorem, "fact", closed(fact, "f"))
    object.__setattr__(theorem, "hypotheses", hypotheses.difference(discharges))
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
        case "finite", (u,):
            return equal(term, u)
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


def bounded(term: Term, low: Term, high: Term, above: Theorem, below: Theorem) -> Theorem:
    """A term between two constants has every moment, so to mark it finite changes nothing."""
    require(closed(term, "r").op == "finite", "the term must be marked finite")
    require(closed(low, "r").level == closed(high, "r").level == CONSTANT, "a bound is random")
    (inner,) = term.args
    return _derive(equal(term, inner), _states(above, low <= inner), _states(below, inner <= high))


def derivative(term: Term, x: Term) -> Term:
    """Of a term that reaches x only through +, ×, powers and exp, and so is smooth everywhere."""
    op, args = term.op, term.args
    if term == x or x not in subterms(term):
        return ONE if term == x else ZERO
    require(op in ("named", "add", "mul", "power", "exp"), f"{op} is not differentiated")
    slopes = [derivative(arg, x) for arg in (args[:1] if op == "named" else args)]
    if op == "mul":
        slopes = [Term(op, *args[:at], slope, *args[at + 1 :]) for at, slope in enumerate(slopes)]
    elif op == "power" and (count := term.data[0]) > 1:
        return count * args[0] ** (count - 1) * slopes[0]
    return term * slopes[0] if op == "exp" else Term("add", *slopes)


def increasing(term: Term, x: Term, theorem: Theorem) -> Theorem:
    """f(0) ≤ f(x) for x ≥ 0, if f′(x) ≥ 0 follows from x ≥ 0 with nothing else assumed about x."""
    require(closed(x, "r").op == "variable" and not x.args, "x must be a plain variable")
    require(closed(term, "r").level == x.level == CONSTANT, "f and x must be constant")
    premise = _states(theorem, derivative(term, x) >= 0)
    others = (t for other in theorem.hypotheses - {x >= 0} for t in subterms(other))
    require(x not in others, "x is not arbitrary")
    return _derive(substituted(term, {identity(x): ZERO}) <= term, premise, assumes=[x >= 0])


def instantiate(
    theorem: Theorem, pairs: Sequence[tuple[Term, Term]], premises: Sequence[Theorem] = ()
) -> Theorem:
    """A theorem with terms for its variables, less the hypotheses that the premises prove.

    A term must be no more random than its variable, and have its moments.
    """
    values, fact, premises = {}, _fact(theorem), tuple(premises)
    for variable, value in pairs:
        require(closed(variable, "r").op == "variable", "only a variable can be replaced")
        member = closed(reduce(entry, variable.args, closed(value, "rVM")), "r")
        require(member.level <= variable.level, "the term is more random than its variable")
        require(member.growth <= variable.growth, "the term may lack the moments of its variable")
        values[identity(variable)] = value
    proved = {normal(_fact(premise)) for premise in premises}
    needed = (substituted(hypothesis, values) for hypothesis in theorem.hypotheses)
    left = [hypothesis for hypothesis in needed if normal(hypothesis) not in proved]
    return _derive(substituted(fact, values), *premises, assumes=left)


def exchange_ranges(theorem: Theorem, first: str, second: str) -> Theorem:
    """Nothing rests on what a range is called."""
    require(type(first) is str and type(second) is str, "a range is named by a string")
    fact = exchanged(_fact(theorem), first, second)
    return _derive(fact, assumes=(exchanged(h, first, second) for h in theorem.hypotheses))


def _mean(term: Term) -> Term:
    return Term("E", term)


def _covariance(u: Term, v: Term) -> Term:
    return _mean(u * v) - _mean(u) * _mean(v)


def _sampled(mean: Term) -> tuple[Term, Term]:
    """What a sample mean averages, and over how many observations."""
    require(closed(mean, "r").op == "average", "this rule is about a sample mean")
    return mean.args[0], Term("size", data=mean.data)


def over_sample(theorem: Theorem, over: str) -> Theorem:
    """What holds almost surely holds at each observation, and so between sample means."""
    fact = _fact(theorem, *COMPARISONS)
    means = (Term("average", side, data=(over,)) for side in fact.args)
    return _derive(rebuilt(fact, means), theorem)


def sample_expectation(mean: Term) -> Theorem:
    """E[mean Z] = E[Z]."""
    return _derive(equal(_mean(mean), _mean(_sampled(mean)[0])))


def sample_covariance(first: Term, second: Term) -> Theorem:
    """n Cov(mean Z, mean W) = Cov(Z, W), over one sample."""
    (z, n), (w, m) = _sampled(first), _sampled(second)
    require(n == m, "the means are over different samples")
    return _derive(equal(n * _covariance(first, second), _covariance(z, w)))


def _exponential_bound(term: Term, bound: Term) -> Term:
    require(bound.level == CONSTANT, "the bound must be constant")
    return _mean(Term("exp", term)) <= Term("exp", bound)


def independent_copies(mean: Term, bound: Term, theorem: Theorem) -> Theorem:
    """E[exp Z] ≤ exp c gives E[exp(n mean Z)] ≤ exp(nc)."""
    z, n = _sampled(mean)
    premise = _states(theorem, _exponential_bound(z, closed(bound, "r")))
    return _derive(_exponential_bound(n * mean, n * bound), premise)


def is_function_of(term: Term, sources: Sequence[Term]) -> bool:
    """Whether the value of a term at an outcome is plainly fixed by those of the sources."""
    known = OF_X if any(source.op == "covariate" for source in sources) else CONSTANT
    if term.level <= known or normal(term) in map(normal, sources):
        return True
    parts = term.args[:1] if term.op == "named" else term.args
    is_pointwise = term.op in (*POINTWISE, "named", "finite")
    return is_pointwise and all(is_function_of(part, sources) for part in parts)


def _function_of(term: Term, *sources: Term) -> Term:
    require(is_function_of(closed(term, "r"), sources), "a term depends on something else")
    return term


def uncorrelated(independence: Theorem, first: Iterable[int], u: Term, v: Term) -> Theorem:
    """Cov(u, v) = 0, for u a function of the independent terms at `first`, and v of the rest."""
    sources, first = _fact(independence, "⊥").args, frozenset(first)
    require(all(type(at) is int for at in first), "a position is a whole number")
    require(len(sources) > 1, "a family of independent terms has its own rules")
    u = _function_of(u, *(one for at, one in enumerate(sources) if at in first))
    v = _function_of(v, *(one for at, one in enumerate(sources) if at not in first))
    return _derive(equal(_covariance(u, v), 0), independence)


def uncorrelated_members(independence: Theorem, i: Term, j: Term, u: Term, v: Term) -> Theorem:
    """Cov(u, v) = 0 unless i = j, for functions u and v of members i and j of the family."""
    members, same = _fact(independence, "⊥").args[0], Term("delta", i, j)
    u, v = _function_of(u, entry(members, i)), _function_of(v, entry(members, j))
    return _derive(equal(_covariance(u, v), same * _covariance(u, v)), independence)


def independent_sum(independence: Theorem, terms: Term, bounds: Term, theorem: Theorem) -> Theorem:
    """E[exp Zⱼ] ≤ exp cⱼ gives E[exp ΣZⱼ] ≤ exp Σcⱼ, for Zⱼ a function of member j alone."""
    members = _fact(independence, "⊥").args[0]
    index, term = opened(closed(terms, "V"), closed(bounds, "V"), members)
    each = _exponential_bound(_function_of(term, entry(members, index)), entry(bounds, index))
    premise = _states(theorem, forall(index, each))
    total = _exponential_bound(Term("sum", terms), Term("sum", bounds))
    return _derive(total, independence, premise)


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
) -> None:
    """Accept a statement, or refuse it.

    The theorems must give every conclusion, and that every term of the statement is defined,
    from the statement's hypotheses alone.
    """
    hypotheses, conclusions, theorems = tuple(hypotheses), tuple(conclusions), tuple(theorems)
    proved = {normal(_fact(theorem)) for theorem in theorems}
    conditions = [c for fact in hypotheses + conclusions for c in domains(closed(fact, "f"))]
    require(all(t.hypotheses <= set(hypotheses) for t in theorems), "a step assumes too much")
    require(all(normal(fact) in proved for fact in conclusions), "a conclusion is not reached")
    require(all(normal(fact) in proved for fact in conditions), "a term may be undefined")
