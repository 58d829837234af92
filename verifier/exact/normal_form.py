"""A sympy expression as one expanded polynomial over another, in lowest terms.

flint does the algebra, with each symbol, root and function as an unknown: sympy's `cancel` takes
seconds where a few logarithms meet.
"""

from collections.abc import Iterator
from functools import reduce
from math import comb, prod
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx, fmpz

from verifier.exact.errors import LimitExceeded
from verifier.exact.limits import MAX_RESULT_TERMS

_Ratio = tuple[Any, Any]

# Each prime cleared from under the roots of a denominator can double the length of the result.
_MOST_CLEARED_PRIMES = 6
_LARGEST_FACTORED = 10**12


def reduce_fraction(expression: sympy.Expr) -> sympy.Expr:
    if _is_expanded(expression):
        return expression
    top, bottom = _expand(expression)
    if bottom == 1:
        # The square of a root of a sum is a sum again, which is then still to be multiplied out.
        return top if top == expression else reduce_fraction(top)
    for prime in _primes_under_roots(bottom):
        roots = [root for root in _unknowns(bottom) if root.base % prime == 0]
        conjugate = bottom.xreplace({root: -root for root in roots})
        if roots:
            top, bottom = reduce_fraction(top * conjugate), reduce_fraction(bottom * conjugate)
    return reduce_fraction(top / bottom) if bottom.is_Rational else top / bottom


def _is_expanded(expression: sympy.Expr) -> bool:
    factors = (f for term in sympy.Add.make_args(expression) for f in sympy.Mul.make_args(term))
    return not any(
        f.is_Add or (f.is_Pow and f.exp.is_Integer and (f.base.is_Add or f.exp.p < 0))
        for f in factors
    )


def _expand(expression: sympy.Expr) -> _Ratio:
    unknowns = sorted(set(_unknowns(expression)), key=sympy.default_sort_key)
    ring = fmpq_mpoly_ctx.get(("u", len(unknowns)))
    one = ring.constant(1)
    generators = dict(zip(unknowns, ring.gens(), strict=True))

    def convert(node: sympy.Expr) -> _Ratio:
        if node in generators:
            return generators[node], one
        if node.is_Rational:
            return ring.constant(fmpq(node.p, node.q)), one
        if node.is_Pow:
            top, bottom = convert(node.base)[:: 1 if node.exp > 0 else -1]
            return _power(top, abs(int(node.exp))), _power(bottom, abs(int(node.exp)))
        return reduce(_add if node.is_Add else _multiply, map(convert, node.args))

    def restore(polynomial: Any) -> sympy.Expr:
        _require_terms(len(polynomial))
        return sympy.Add(
            *(
                sympy.Mul(
                    sympy.Rational(int(factor.p), int(factor.q)),
                    *(u ** int(k) for u, k in zip(unknowns, powers, strict=True) if k),
                )
                for powers, factor in polynomial.terms()
            )
        )

    top, bottom = convert(expression)
    common = top.gcd(bottom)
    top, bottom = top / common, bottom / common
    unit = bottom.leading_coefficient()
    return restore(top / unit), restore(bottom / unit)


def _unknowns(node: sympy.Expr) -> Iterator[sympy.Expr]:
    if node.is_Add or node.is_Mul:
        for part in node.args:
            yield from _unknowns(part)
    elif node.is_Pow and node.exp.is_Integer:
        yield from _unknowns(node.base)
    elif not node.is_Rational:
        yield node


def _add(left: _Ratio, right: _Ratio) -> _Ratio:
    if left[1] == right[1]:
        return left[0] + right[0], left[1]
    return left[0] * right[1] + right[0] * left[1], left[1] * right[1]


def _multiply(left: _Ratio, right: _Ratio) -> _Ratio:
    return left[0] * right[0], left[1] * right[1]


def _power(polynomial: Any, exponent: int) -> Any:
    if len(polynomial) > 1:
        products = comb(len(polynomial) + exponent - 1, exponent)
        _require_terms(min(products, prod(int(d) * exponent + 1 for d in polynomial.degrees())))
    return polynomial**exponent


def _require_terms(count: int) -> None:
    if count > MAX_RESULT_TERMS:
        raise LimitExceeded(
            f"the exact result is past the limit of {MAX_RESULT_TERMS:,} terms; use lower powers, "
            "or fewer distinct roots, logarithms and symbols"
        )


def _primes_under_roots(expression: sympy.Expr) -> list[int]:
    """For a sum of square roots of square-free integers, the primes in them. Otherwise none."""
    primes: set[int] = set()
    for root in _unknowns(expression):
        base, exponent = root.as_base_exp()
        if not (base.is_Integer and exponent is sympy.S.Half and base < _LARGEST_FACTORED):
            return []
        factors = dict(fmpz(int(base)).factor())
        if max(factors.values()) > 1:
            return []
        primes.update(map(int, factors))
    return sorted(primes) if len(primes) <= _MOST_CLEARED_PRIMES else []
