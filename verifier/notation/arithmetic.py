"""The built-in functions of real numbers, by name."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cmp_to_key

from verifier.exact import functions as real
from verifier.exact.errors import Undefined
from verifier.exact.real import PI, Real
from verifier.exact.signs import compare

_ORDER = cmp_to_key(compare)
_HALF = Fraction(1, 2)


def integer(value: object, role: str) -> int:
    if not isinstance(value, Fraction) or value.denominator != 1:
        raise Undefined(f"{role} must be an integer")
    return value.numerator


def _divide(numerator: Real, denominator: Real) -> Real:
    if denominator == 0:
        raise Undefined("division by zero")
    return numerator / denominator


def _double_factorial(value: Real) -> Real:
    count = integer(value, "the number before !!")
    half = Fraction((count + 1) // 2)
    even = real.factorial(half) * real.power(Fraction(2), half)
    return real.factorial(2 * half) / even if count % 2 else even


def _multinomial(total: Real, *parts: Real) -> Real:
    if sum(integer(part, "each part of a multinomial coefficient") for part in parts) != total:
        raise Undefined("the parts of a multinomial coefficient must add up to its top")
    return real.factorial(total) / math.prod(real.factorial(part) for part in parts)


def _gamma(value: Real) -> Real:
    twice = integer(2 * value, "twice the argument of the gamma function")
    if twice % 2 == 0:
        return real.factorial(value - 1)
    return _double_factorial(Fraction(twice - 2)) / Fraction(2) ** (twice // 2) * real.sqrt(PI)


def _arcsin(value: Real) -> Real:
    return 2 * real.arctan(value / (1 + real.sqrt(1 - value * value)))


def _of_integers(function: Callable[..., int]) -> Callable[..., Real]:
    return lambda *values: Fraction(function(*(integer(v, "each argument") for v in values)))


# For each name: the function, and the least and greatest number of arguments.
OPERATIONS: dict[str, tuple[Callable[..., Real], int, float]] = {
    "add": (operator.add, 2, 2),
    "multiply": (operator.mul, 2, 2),
    "divide": (_divide, 2, 2),
    "negate": (operator.neg, 1, 1),
    "power": (real.power, 2, 2),
    "sqrt": (real.sqrt, 1, 1),
    "root": (lambda value, index: real.root(value, integer(index, "the index of a root")), 2, 2),
    "exp": (real.exp, 1, 1),
    "log": (real.log, 1, 2),
    "abs": (real.absolute, 1, 1),
    "norm": (real.absolute, 1, 1),
    "floor": (real.floor, 1, 1),
    "ceiling": (real.ceiling, 1, 1),
    "mod": (lambda value, modulus: value - modulus * real.floor(_divide(value, modulus)), 2, 2),
    "max": (lambda *values: max(values, key=_ORDER), 1, math.inf),
    "min": (lambda *values: min(values, key=_ORDER), 1, math.inf),
    "gcd": (_of_integers(math.gcd), 2, 20),
    "lcm": (_of_integers(math.lcm), 2, 20),
    "factorial": (real.factorial, 1, 1),
    "double_factorial": (_double_factorial, 1, 1),
    "binom": (real.binomial, 2, 2),
    "multinomial": (_multinomial, 3, 50),
    "gamma": (_gamma, 1, 1),
    "normal_cdf": (real.normal_cdf, 1, 1),
    "normal_quantile": (real.normal_quantile, 1, 1),
    "degrees": (lambda angle: angle * PI / 180, 1, 1),
    "sin": (real.sin, 1, 1),
    "cos": (real.cos, 1, 1),
    "tan": (real.tan, 1, 1),
    "arcsin": (_arcsin, 1, 1),
    "arccos": (lambda value: PI / 2 - _arcsin(value), 1, 1),
    "arctan": (real.arctan, 1, 1),
    "sinh": (lambda value: (real.exp(value) - real.exp(-value)) * _HALF, 1, 1),
    "cosh": (lambda value: (real.exp(value) + real.exp(-value)) * _HALF, 1, 1),
    "tanh": (lambda value: 1 - 2 / (real.exp(2 * value) + 1), 1, 1),
}


def calculate(function: str, *operands: Real) -> Real:
    if function not in OPERATIONS:
        raise Undefined(f"{function} is not defined for these values")
    compute, least, most = OPERATIONS[function]
    if not least <= len(operands) <= most:
        raise Undefined(f"{function} does not take {len(operands)} arguments")
    return real.bounded(compute(*operands))
