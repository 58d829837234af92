"""Between sympy's numbers and the real numbers whose signs can be certified."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import sympy

from verifier.exact import functions
from verifier.exact.errors import Undecided, Undefined
from verifier.exact.reading import read_fraction, shown
from verifier.exact.real import PI, E, Irrational, Real, fold
from verifier.exact.signs import compare, sign

_ROOT_TWO = functions.sqrt(Fraction(2))
_NEAR = Fraction(1, 1000)

_TO_SYMPY: dict[str, Callable[..., sympy.Expr]] = {
    "add": operator.add,
    "multiply": operator.mul,
    "pi": lambda: sympy.pi,
    "exp": sympy.exp,
    "log": sympy.log,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "arctan": sympy.atan,
    "normal_cdf": lambda a: (1 + sympy.erf(a / sympy.sqrt(2))) / 2,
    "normal_quantile": lambda a: sympy.sqrt(2) * sympy.erfinv(2 * a - 1),
}

_FROM_SYMPY: dict[type, Any] = {
    sympy.Add: lambda *terms: sum(terms, Fraction(0)),
    sympy.Mul: lambda *factors: reduce(operator.mul, factors),
    sympy.exp: functions.exp,
    sympy.log: functions.log,
    sympy.sin: functions.sin,
    sympy.cos: functions.cos,
    sympy.tan: functions.tan,
    sympy.atan: functions.arctan,
    sympy.erf: lambda a: 2 * functions.normal_cdf(a * _ROOT_TWO) - 1,
    sympy.erfinv: lambda a: functions.normal_quantile((a + 1) / 2) / _ROOT_TWO,
    sympy.Abs: functions.absolute,
    sympy.sign: lambda a: Fraction(sign(a)),
    sympy.floor: functions.floor,
    sympy.ceiling: functions.ceiling,
    sympy.Max: lambda *values: reduce(lambda a, b: a if compare(a, b) >= 0 else b, values),
    sympy.Min: lambda *values: reduce(lambda a, b: a if compare(a, b) <= 0 else b, values),
}

_CONSTANTS = {sympy.pi: PI, sympy.E: E, sympy.GoldenRatio: (1 + functions.sqrt(Fraction(5))) / 2}


def to_sympy(value: Real) -> sympy.Expr:
    return fold(value, rational_to_sympy, apply_in_sympy)


def safe_for_sympy(expression: sympy.Expr) -> sympy.Expr:
    """The same value, in a form whose sign sympy does not mistake.

    sympy takes the logarithm of a number near 1 for an exact 0, but notices when terms cancel.
    """

    def is_near_zero(part: sympy.Basic) -> bool:
        if not (isinstance(part, sympy.log) and part.is_number):
            return False
        return compare(functions.absolute(from_sympy(part.args[0]) - 1), _NEAR) < 0

    if expression.is_Atom:
        return expression
    return expression.replace(is_near_zero, lambda part: sympy.log(2 * part.args[0]) - sympy.log(2))


def rational_to_sympy(value: Fraction) -> sympy.Rational:
    return sympy.Rational.from_coprime_ints(value.numerator, value.denominator)


def apply_in_sympy(node: Irrational, *operands: sympy.Expr) -> sympy.Expr:
    match node.operation:
        case "power":
            return operands[0] ** node.parameter
        case "root":
            return operands[0] ** sympy.Rational(1, node.parameter)
        case "polynomial_root":
            coefficients, index = node.parameter
            return sympy.CRootOf(sympy.Poly(coefficients[::-1], sympy.Symbol("x")), index)
    return _TO_SYMPY[node.operation](*operands)


@lru_cache(maxsize=4096, typed=True)
def from_sympy(expression: sympy.Expr) -> Real:
    """The real number that an expression without symbols stands for."""
    if expression.is_Rational:
        return Fraction(expression.p, expression.q)
    if expression in _CONSTANTS:
        return _CONSTANTS[expression]
    if expression.is_Float:
        return read_fraction(str(expression))
    if expression.is_Pow:
        base, exponent = map(from_sympy, expression.args)
        # sympy's power is the principal one, so even its odd roots of negatives are not real.
        if expression.exp.is_Integer or sign(base) >= 0:
            return functions.power(base, exponent)
    elif isinstance(expression, sympy.CRootOf):
        if expression.is_real:
            coefficients = tuple(map(int, reversed(expression.poly.all_coeffs())))
            return Irrational("polynomial_root", parameter=(coefficients, expression.index))
    elif expression.func in _FROM_SYMPY:
        return _FROM_SYMPY[expression.func](*map(from_sympy, expression.args))
    elif expression.args or expression.is_Symbol or expression.is_NumberSymbol:
        raise Undecided(
            f"the value of {shown(expression)} cannot be certified; write it with arithmetic, "
            "roots, exp, log or trigonometric functions of numbers"
        )
    raise Undefined(f"{shown(expression)} is not a finite real number; remove it or replace it")
