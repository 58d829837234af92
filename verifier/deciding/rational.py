"""Proofs by normal form: identities of quotients of polynomials."""

from fractions import Fraction
from functools import reduce
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from verifier.exact.limits import MAX_DEGREE, MAX_EXPANDED_TERMS
from verifier.notation import tree as t
from verifier.notation.tree import Node

Ratio = tuple[Any, Any]


class _TooLong(Exception):
    pass


def are_identical(left: Node, right: Node) -> bool:
    """Whether resolved sides are equal wherever both have a value, by the laws of a field alone.

    Whatever is not a sum, product, quotient or whole power is taken for a letter.
    """
    atoms: dict[Node, int] = {}
    for side in (left, right):
        _collect(side, atoms)
    ring = fmpq_mpoly_ctx.get(("x", max(len(atoms), 1)), "lex")
    letters, one = ring.gens(), ring.constant(1)

    def ratio(node: Node) -> Ratio:
        match node:
            case t.Number(value):
                return one * fmpq(*Fraction(value).as_integer_ratio()), one
            case t.Sum(terms):
                return reduce(_add, map(ratio, terms))
            case t.Product(factors):
                return reduce(_multiply, map(ratio, factors))
            case t.Quotient(top, bottom):
                return _multiply(ratio(top), ratio(bottom)[::-1])
            case t.Signed(sign, operand):
                return _multiply(ratio(operand), (-one if sign == "-" else one, one))
            case t.Power(base, exponent) if (count := _count(exponent)) is not None:
                factor = ratio(base)[:: 1 if count > 0 else -1]
                return reduce(_multiply, [factor] * abs(count), (one, one))
        return letters[atoms[node]], one

    try:
        (a, b), (c, d) = ratio(left), ratio(right)
        return bool(b and d) and _times(a, d) == _times(c, b)
    except _TooLong:
        return False


def _collect(node: Node, atoms: dict[Node, int]) -> None:
    if isinstance(node, t.Power) and _count(node.exponent) is not None:
        _collect(node.base, atoms)
    elif isinstance(node, t.Sum | t.Product | t.Quotient | t.Signed):
        for child in t.children(node):
            _collect(child, atoms)
    elif not isinstance(node, t.Number):
        atoms.setdefault(node, len(atoms))


def _count(exponent: Node) -> int | None:
    match exponent:
        case t.Number(value) if value.denominator == 1 and abs(value) <= MAX_DEGREE:
            return value.numerator
        case t.Signed("-", operand) if (count := _count(operand)) is not None:
            return -count
    return None


def _times(first: Any, second: Any) -> Any:
    if len(first) * len(second) > MAX_EXPANDED_TERMS:
        raise _TooLong
    return first * second


def _multiply(first: Ratio, second: Ratio) -> Ratio:
    return _times(first[0], second[0]), _times(first[1], second[1])


def _add(first: Ratio, second: Ratio) -> Ratio:
    (a, b), (c, d) = first, second
    return (a + c, b) if b == d else (_times(a, d) + _times(c, b), _times(b, d))
