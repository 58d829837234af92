"""How close to zero an expression in radicals can be without being zero.

This is the bound of Burnikel, Funke, Mehlhorn, Schirra and Schmitt. The value is a quotient U/L of
algebraic integers of degree at most D whose conjugates are at most u and l in size. The norm of a
non-zero U is at least 1, so a non-zero value is at least 1 / (u^(D-1) l).
"""

from collections.abc import Hashable
from fractions import Fraction
from math import prod

from verifier.exact.real import Irrational, Real, fold

# Upper bounds on log2(u) and log2(l).
Sizes = tuple[int, int]


class _NotAlgebraic(Exception):
    pass


def separation_bits(value: Real) -> int | None:
    """A b such that the value is zero or at least 2^-b in size; None if it is not in radicals."""
    degrees: dict[Hashable, int] = {}

    def rational(number: Fraction) -> Sizes:
        return number.numerator.bit_length(), (number.denominator - 1).bit_length()

    def operation(node: Irrational, *operands: Sizes) -> Sizes:
        match node.operation, operands:
            case "add", ((u1, l1), (u2, l2)):
                return max(u1 + l2, u2 + l1) + 1, l1 + l2
            case "multiply", ((u1, l1), (u2, l2)):
                return u1 + u2, l1 + l2
            case "power", ((u1, l1),):
                k = node.parameter
                return (k * u1, k * l1) if k >= 0 else (-k * l1, -k * u1)
            case "root", ((u1, l1),):
                k = degrees[node.operands, node.parameter] = node.parameter
                return -(-(u1 + (k - 1) * l1) // k), l1
            case "polynomial_root", ():
                coefficients, _ = node.parameter
                degrees[node.parameter] = len(coefficients) - 1
                # Cauchy's bound, on the root times the leading coefficient.
                return max(map(abs, coefficients)).bit_length() + 1, coefficients[-1].bit_length()
        raise _NotAlgebraic

    try:
        upper, lower = fold(value, rational, operation)
    except _NotAlgebraic:
        return None
    return (prod(degrees.values()) - 1) * upper + lower
