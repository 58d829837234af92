"""Zeros that follow from the laws of logarithms, exponentials and the other functions."""

from collections import defaultdict
from collections.abc import Hashable
from math import comb

import sympy
from flint import fmpz

from verifier.exact.conversion import apply_in_sympy, rational_to_sympy
from verifier.exact.limits import MAX_EXPANDED_TERMS
from verifier.exact.real import Irrational, Real, fold

_LARGEST_EXPANDED_POWER = 200
_LONGEST_FACTORED_BITS = 2_000


def simplifies_to_zero(value: Real) -> bool:
    """True only if the value is zero. False says nothing."""
    if fold(value, lambda _: 1, _count_terms) > MAX_EXPANDED_TERMS:
        return False
    stand_ins: dict[Hashable, sympy.Dummy] = defaultdict(lambda: sympy.Dummy(real=True))
    roots: dict[tuple[sympy.Expr, int], sympy.Dummy] = defaultdict(
        lambda: sympy.Dummy(positive=True)
    )

    def convert(node: Irrational, *operands: sympy.Expr) -> sympy.Expr:
        if _is_large_power(node) or _has_long_operand(node, operands):
            return stand_ins[node.operation, *operands, node.parameter]
        if node.operation in ("root", "log") and _may_be_missigned(operands[0]):
            # The operand was certified positive when the node was made.
            factor, rest = operands[0].expand().as_content_primitive()
            if node.operation == "root":
                return apply_in_sympy(node, factor) * roots[rest, node.parameter]
            return _split_logarithms(sympy.log(factor)) + stand_ins[rest]
        result = apply_in_sympy(node, *operands)
        return _split_logarithms(result) if node.operation == "log" else result

    expanded = _numerator(fold(value, rational_to_sympy, convert))
    for (radicand, index), root in reversed(roots.items()):
        powers = (p for p in expanded.atoms(sympy.Pow) if p.base == root and p.exp.is_Integer)
        lowered = {p: radicand ** (p.exp // index) * root ** (p.exp % index) for p in powers}
        expanded = _numerator(expanded.xreplace(lowered))
    if expanded.has(sympy.sin, sympy.cos):
        expanded = expanded.rewrite(sympy.exp).expand()
    return bool(expanded == 0)


def _numerator(expression: sympy.Expr) -> sympy.Expr:
    return sympy.fraction(sympy.together(expression))[0].expand()


def _is_large_power(node: Irrational) -> bool:
    return node.operation == "power" and abs(node.parameter) > _LARGEST_EXPANDED_POWER


def _has_long_operand(node: Irrational, operands: tuple[sympy.Expr, ...]) -> bool:
    """sympy factors what is under a root or a logarithm, and tests the parts for primality."""
    if node.operation not in ("root", "log"):
        return False
    numbers = operands[0].atoms(sympy.Rational)
    return any(max(abs(n.p), n.q).bit_length() > _LONGEST_FACTORED_BITS for n in numbers)


def _may_be_missigned(expression: sympy.Expr) -> bool:
    """sympy simplifies roots and logarithms by a numerical sign, which cancellation can spoil."""
    return expression.has(sympy.Add) and expression.has(sympy.Function)


def _split_logarithms(expression: sympy.Expr) -> sympy.Expr:
    def over_factors(number: int) -> sympy.Expr:
        factors = fmpz(number).factor_smooth(20)
        return sympy.Add(*(count * sympy.log(int(factor)) for factor, count in factors))

    return sympy.expand_log(expression).replace(
        lambda part: isinstance(part, sympy.log) and part.args[0].is_Rational,
        lambda part: over_factors(part.args[0].p) - over_factors(part.args[0].q),
    )


def _count_terms(node: Irrational, *operands: int) -> int:
    """An estimate of the size of the expansion, which stops growing just past the limit."""
    if node.operation == "add":
        count = sum(operands)
    elif node.operation == "multiply":
        count = operands[0] * operands[1]
    elif node.operation == "power" and not _is_large_power(node):
        count = comb(operands[0] + abs(node.parameter) - 1, abs(node.parameter))
    elif node.operation in ("sin", "cos", "log"):
        count = operands[0] + 1
    else:
        count = max(operands, default=1)
    return min(count, MAX_EXPANDED_TERMS + 1)
