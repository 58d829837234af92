"""Laws of exp, log, √u and 1/u, proved once for any u and v and applied to the parts of a claim."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations_with_replacement, islice, permutations

from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import from_polynomial, normal, polynomials
from verifier.logic.kernel.rules import Theorem
from verifier.logic.kernel.terms import ONE, ZERO, Term, equal, subterms
from verifier.logic.language import exp, log, random_variable
from verifier.logic.search.applying import NotFound, applied, needed
from verifier.logic.search.deduction import Lemma, deduce
from verifier.logic.search.refutation import Effort

u, v = random_variable("u", moments=0), random_variable("v", moments=0)
_CONCAVE = "The logarithm lies below its tangent."
_OUT_OF_ROOT = "The root of a product is the product of the roots."
_MOST_PAIRS, _SIDE_WORK = 10, 300


def _laws(term: Term, *known: Lemma) -> list[Lemma]:
    condition = rules.domain(term)
    defined = None if condition is None else needed(condition, known).theorem
    return [Lemma(law) for law in rules.function_laws(term, defined)]


def _given(*facts: Term) -> list[Lemma]:
    return [Lemma(rules.assume(fact)) for fact in facts]


@cache
def exp_tangent() -> Theorem:
    steps = [Lemma(rules.exp_of_sum(v, u - v)), _laws(exp(v))[0], _laws(exp(u - v))[1]]
    return needed(exp(u) >= exp(v) * (1 + u - v), steps).theorem


@cache
def _exp_is_one_to_one() -> Theorem:
    tangents = [Lemma(exp_tangent()), applied(exp_tangent(), {u: v, v: u}, [])]
    positive = [_laws(exp(side))[0] for side in (u, v)]
    return needed(equal(u, v), [*tangents, *positive, *_given(equal(exp(u), exp(v)))]).theorem


def _logarithm(term: Term, value: Term, *known: Lemma) -> Theorem:
    """log(term) = value, where `known` shows that exp(value) = term."""
    steps = [*known, *_laws(log(term), *known)]
    return applied(_exp_is_one_to_one(), {u: log(term), v: value}, steps).theorem


@cache
def _log_of_exp() -> Theorem:
    return _logarithm(exp(u), u, _laws(exp(u))[0])


@cache
def _log_of_product() -> Theorem:
    given = _given(u > 0, v > 0)
    steps = [
        *_laws(log(u), *given),
        *_laws(log(v), *given),
        Lemma(rules.exp_of_sum(log(u), log(v))),
    ]
    product = needed(equal(exp(log(u) + log(v)), u * v), steps)
    return _logarithm(u * v, log(u) + log(v), product, needed(u * v > 0, given))


@cache
def _log_tangent() -> Theorem:
    given = _given(u > 0, v > 0)
    steps = [applied(exp_tangent(), {u: log(u), v: log(v)}, [])]
    steps += [*_laws(log(u), *given), *_laws(log(v), *given)]
    cleared = needed(u >= v * (1 + log(u) - log(v)), steps)
    return needed(log(u) <= log(v) + u / v - 1, [cleared, *_inverse(v, given[1])]).theorem


def _inverse(term: Term, positive: Lemma) -> list[Lemma]:
    (law,) = _laws(Term("reciprocal", term), positive)
    return [law, needed(Term("reciprocal", term) > 0, [law, positive])]


@cache
def _log_increases(op: str) -> Theorem:
    given = _given(u > 0, v > 0, Term(op, u, v))
    steps = [Lemma(_log_tangent()), given[2], *_inverse(v, given[1])]
    return needed(Term(op, log(u), log(v)), steps).theorem


@cache
def _reciprocal_tangent() -> Theorem:
    given, slope = _given(u > 0, v > 0), Term("reciprocal", v)
    law, positive = _inverse(u, given[0])
    square = (1 - u * slope) ** 2 / u >= 0
    scaled = deduce(square, [positive], None, squares=[1 - u * slope])
    assert scaled is not None
    return needed(1 / u >= 2 * slope - u * slope**2, [scaled, law]).theorem


_TANGENTS: dict[str, Callable[[], Theorem]] = {
    "exp": exp_tangent,
    "log": _log_tangent,
    "reciprocal": _reciprocal_tangent,
}


def _at(
    law: Theorem, values: Mapping[Term, Term], reason: str, known: Sequence[Lemma], budget: Effort
) -> Iterator[Lemma]:
    with suppress(NotFound):
        yield replace(applied(law, values, known, budget.part(_SIDE_WORK)), reason=reason)


def tangent(term: Term, point: Term, known: Sequence[Lemma], budget: Effort) -> Iterator[Lemma]:
    """exp and 1/u lie above their tangents, and log below."""
    if law := _TANGENTS.get(term.op):
        reason = _CONCAVE if term.op == "log" else "A convex function lies above its tangent."
        yield from _at(law(), {u: term.args[0], v: point}, reason, known, budget)


def exponentials(parts: Sequence[Term], known: Sequence[Lemma], budget: Effort) -> Iterator[Lemma]:
    """exp turns sums into products, and is increasing."""
    exponents = [part.args[0] for part in parts if part.op == "exp"]
    if not exponents[1:]:
        exponents = exponents and [*exponents, ZERO]
    pairs = combinations_with_replacement([one for one in exponents if one != ZERO], 2)
    for first, second in islice(pairs, _MOST_PAIRS):
        yield Lemma(rules.exp_of_sum(first, second), reason="exp turns a sum into a product.")
    for first, second in islice(permutations(exponents, 2), _MOST_PAIRS):
        for comparison in (first < second, first <= second):
            if step := deduce(comparison, known, None, budget=budget.part(_SIDE_WORK)):
                yield Lemma(rules.exp_increases(step.theorem), (step,), "exp is increasing.")
                break


@cache
def _same_squares() -> Theorem:
    return needed(equal(u, v), _given(u >= 0, v >= 0, equal(u**2, v**2))).theorem


def roots(parts: Sequence[Term], known: Sequence[Lemma], budget: Effort) -> Iterator[Lemma]:
    """√(c²v) = |c| √v, and √(uv) = √u √v."""
    radicals = [part for part in parts if part.op == "sqrt"]
    if not radicals[1:]:
        return
    atoms, insides = polynomials([normal(root.args[0]) for root in radicals])
    inside = dict(zip(radicals, insides, strict=True))
    premises = [s for s in known if s.reason is None or {*radicals} & {*subterms(s.fact)}]
    for first, second in islice(permutations(radicals, 2), _MOST_PAIRS):
        ratio, rest = inside[first].div(inside[second]) if inside[second] else (None, True)
        if ratio is None or rest:
            continue
        scales = [root for root in radicals if inside[root] == ratio]
        if len(ratio) == 1 and ratio.LC == 1 and not any(power % 2 for power in ratio.LM):
            factor = from_polynomial(atoms, ratio.ring({tuple(n // 2 for n in ratio.LM): 1}))
            scales += [factor, -factor]
        for scale in scales:
            values = {u: first, v: scale * second}
            yield from _at(_same_squares(), values, _OUT_OF_ROOT, premises, budget)


def logarithms(parts: Sequence[Term], known: Sequence[Lemma], budget: Effort) -> Iterator[Lemma]:
    """log turns products into sums, undoes exp, is increasing, and lies below its tangent at 1."""
    arguments = [part.args[0] for part in parts if part.op == "log"]
    if not arguments:
        return
    yield from _at(_log_of_exp(), {u: ZERO}, "log 1 is 0.", known, budget)
    for argument in arguments:
        yield from _log_of(argument, known, budget)
        yield from tangent(log(argument), ONE, known, budget)
        if argument.op != "number":
            yield from _at(_log_tangent(), {u: ONE, v: argument}, _CONCAVE, known, budget)
    for first, second in islice(permutations(arguments, 2), _MOST_PAIRS):
        for op in ("<", "<="):
            values = {u: first, v: second}
            if steps := list(_at(_log_increases(op), values, "log is increasing.", known, budget)):
                yield from steps
                break


def _log_of(term: Term, known: Sequence[Lemma], budget: Effort) -> Iterator[Lemma]:
    reason = "log turns a product into a sum."
    match term.op, term.args:
        case "exp", (exponent,):
            yield from _at(_log_of_exp(), {u: exponent}, "log undoes exp.", known, budget)
            return
        case "mul", (first, second):
            factors = inner = [first, second]
        case "power", (base,) if term.data[0] > 1:
            factors = [base, base ** (term.data[0] - 1)]
            inner = factors
        case "reciprocal" | "sqrt", (operand,):
            factors, inner = [term, term if term.op == "sqrt" else operand], [operand]
            whole = operand if term.op == "sqrt" else ONE
            with suppress(NotFound):
                same = equal(log(factors[0] * factors[1]), log(whole))
                steps = [
                    applied(
                        _log_increases("<="), dict(zip((u, v), pair, strict=True)), known, budget
                    )
                    for pair in permutations([factors[0] * factors[1], whole])
                ]
                yield replace(needed(same, steps, budget), reason="The arguments are equal.")
        case _:
            return
    yield from _at(_log_of_product(), {u: factors[0], v: factors[1]}, reason, known, budget)
    for factor in dict.fromkeys(inner):
        yield from _log_of(factor, known, budget)
