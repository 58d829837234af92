"""The one table of functions of real numbers. A new function is one record in it.

The scanner, the printer, the evaluator, the balls and the ways to and from sympy all read this
table. It does not import sympy: a formula is given the module as its first argument, `S`.
"""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Any, Literal

from verifier.exact import ball_functions as balls
from verifier.exact import functions as real
from verifier.exact import special
from verifier.exact.errors import Undefined
from verifier.exact.r_functions import R_FUNCTIONS, R_LAWS
from verifier.exact.real import PI, Real
from verifier.exact.signs import sign

Requirement = tuple[Any, Literal["positive", "nonnegative", "nonzero", "whole"]]

_ROOT_TWO = real.sqrt(Fraction(2))


@dataclass(frozen=True)
class Function:
    name: str
    # Its value at numbers. This checks the domain and the size of the result.
    compute: Callable[..., Real]
    # Its value at parameters: the name of sympy's function, or a formula.
    formula: str | Callable[..., Any] | None = None
    # The words that call it. One with a backslash is also how LaTeX prints it.
    spellings: str = ""
    # A Greek letter that calls it, unless that letter is declared.
    letter: str = ""
    arity: tuple[int, float] = (1, 1)
    # What the parameters must meet for the formula to have a value.
    domain: Callable[..., Iterable[Requirement]] = lambda *_: ()
    # Its value at Arb balls. The result is not finite where there is none, or they are too wide.
    ball: Callable[..., Any] = field(kw_only=True)
    inverse: str = ""
    # Steps of the evaluator that an irrational result counts for, as its digits are needed often.
    cost: int = 200

    def check_count(self, count: int) -> None:
        if not self.arity[0] <= count <= self.arity[1]:
            raise Undefined(f"{self.name} does not take {count} arguments")

    def in_sympy(self, sympy: Any, *arguments: Any) -> Any:
        if callable(self.formula):
            return self.formula(sympy, *arguments)
        return getattr(sympy, self.formula or "")(*arguments)


def _of_integers(function: Callable[..., int]) -> Callable[..., Real]:
    return lambda *values: Fraction(function(*(real.integer(v, "each argument") for v in values)))


def _counts(_: Any, count: Any) -> list[Requirement]:
    return [(count, "whole"), (count, "nonnegative")]


def _within_one(_: Any, a: Any) -> list[Requirement]:
    return [(1 - a**2, "nonnegative")]


def _positive(_: Any, *values: Any) -> list[Requirement]:
    return [(value, "positive") for value in values]


def _named(
    compute: Callable[..., Real], ball: Callable[..., Any], count: int, domain: Callable[..., Any]
) -> Function:
    """A function that sympy lacks. It is called, and printed, by its own name."""
    name = compute.__name__

    def formula(_: Any, *arguments: Any) -> Any:
        from verifier.exact import named_values  # needs sympy

        return getattr(named_values, name)(*arguments)

    return Function(
        name, compute, formula, name, arity=(count, count), domain=domain, ball=ball, cost=3000
    )


_TWO, _MANY = (2, 2), (1, math.inf)

# fmt: off
_RECORDS = [
    Function("add", operator.add, "Add", arity=_TWO, ball=operator.add, cost=20),
    Function("multiply", operator.mul, "Mul", arity=_TWO, ball=operator.mul, cost=20),
    Function("negate", operator.neg, lambda S, a: -a, cost=20, ball=operator.neg),
    Function("divide", real.divide, lambda S, a, b: a / b, arity=_TWO, cost=20,
             domain=lambda S, a, b: [(b, "nonzero")], ball=operator.truediv),
    Function("power", real.power, lambda S, a, b: a**b, arity=_TWO, ball=balls.power),
    Function("sqrt", real.sqrt, "sqrt", "sqrt", domain=lambda S, a: [(a, "nonnegative")],
             ball=lambda a: a.sqrt()),
    Function("root", lambda a, n: real.root(a, real.integer(n, "the index of a root")),
             lambda S, a, n: a ** (1 / n), arity=_TWO,
             domain=lambda S, a, n: [(a, "nonnegative"), (n, "whole"), (n, "positive")],
             ball=balls.root),
    Function("exp", real.exp, "exp", r"\exp", ball=lambda a: a.exp()),
    Function("log", real.log, "log", r"\log lg", arity=(1, 2), ball=balls.log,
             domain=lambda S, a, *base: [(a, "positive"), *((b, "positive") for b in base),
                                         *((b - 1, "nonzero") for b in base)]),
    Function("ln", real.log, lambda S, a: S.log(a), r"\ln", domain=lambda S, a: [(a, "positive")],
             ball=balls.log),
    Function("abs", real.absolute, "Abs", "abs Abs", ball=abs),
    Function("norm", real.absolute, ball=abs),
    Function("sign", lambda a: Fraction(sign(a)), "sign", ball=lambda a: balls.decided(a.sgn())),
    Function("floor", real.floor, "floor", "floor", ball=lambda a: balls.decided(a.floor())),
    Function("ceiling", real.ceiling, "ceiling", "ceiling ceil",
             ball=lambda a: balls.decided(a.ceil())),
    Function("mod", lambda a, m: a - m * real.floor(real.divide(a, m)),
             lambda S, a, m: a - m * S.floor(a / m), arity=_TWO,
             domain=lambda S, a, m: [(m, "nonzero")],
             ball=lambda a, m: a - m * balls.decided((a / m).floor())),
    Function("max", real.greatest, "Max", r"\max Max", arity=_MANY,
             ball=lambda *values: reduce(type(values[0]).max, values)),
    Function("min", real.least, "Min", r"\min Min", arity=_MANY,
             ball=lambda *values: reduce(type(values[0]).min, values)),
    Function("gcd", _of_integers(math.gcd), None, r"\gcd", arity=(2, 20),
             ball=balls.of_integers(math.gcd)),
    Function("lcm", _of_integers(math.lcm), None, "lcm", arity=(2, 20),
             ball=balls.of_integers(math.lcm)),
    Function("det", lambda a: a, None, r"\det", ball=lambda a: a),
    Function("factorial", real.factorial, "factorial", "factorial", domain=_counts,
             ball=lambda a: balls.gamma(a + 1)),
    Function("double_factorial", real.double_factorial, "factorial2", domain=_counts,
             ball=balls.double_factorial),
    Function("binom", real.binomial, "binomial", "binom choose", arity=_TWO,
             domain=lambda S, top, count: _counts(S, count), ball=balls.binomial),
    Function("multinomial", real.multinomial, arity=(3, 50), ball=balls.multinomial),
    Function("gamma", special.gamma, "gamma", letter="Gamma", domain=lambda S, a: [(a, "positive")],
             ball=balls.gamma),
    Function("digamma", special.digamma, lambda S, a: S.polygamma(0, a), "digamma",
             domain=_positive, ball=balls.digamma),
    Function("beta", special.beta, lambda S, a, b: S.gamma(a) * S.gamma(b) / S.gamma(a + b),
             arity=_TWO, domain=_positive, ball=balls.beta),
    # The regularised incomplete gamma and beta functions and their inverses. The shapes come first.
    _named(special.gamma_cdf, balls.gamma_cdf, 2,
           lambda S, a, x: [(a, "positive"), (x, "nonnegative")]),
    _named(special.beta_cdf, balls.beta_cdf, 3,
           lambda S, a, b, x: [*_positive(S, a, b), (x, "nonnegative"), (1 - x, "nonnegative")]),
    _named(special.gamma_quantile, balls.gamma_quantile, 2,
           lambda S, a, p: _positive(S, a, p, 1 - p)),
    _named(special.beta_quantile, balls.beta_quantile, 3,
           lambda S, a, b, p: _positive(S, a, b, p, 1 - p)),
    _named(special.t_cdf, balls.t_cdf, 2, lambda S, k, x: _positive(S, k)),
    _named(special.t_quantile, balls.t_quantile, 2, lambda S, k, p: _positive(S, k, p, 1 - p)),
    # Arb crashes on the exponential of a plain integer.
    _named(special.lambert_w, balls.lambert_w, 2,
           lambda S, k, x: _positive(S, x + S.exp(0 * x - 1))),
    Function("normal_cdf", real.normal_cdf, lambda S, a: (1 + S.erf(a / S.sqrt(2))) / 2,
             letter="Phi", inverse="normal_quantile",
             ball=lambda a: (-a / type(a)(2).sqrt()).erfc() / 2),
    Function("normal_quantile", real.normal_quantile, lambda S, a: S.sqrt(2) * S.erfinv(2 * a - 1),
             domain=lambda S, a: [(a, "positive"), (1 - a, "positive")], cost=3000,
             ball=lambda a: -type(a)(2).sqrt() * (2 * a).erfcinv()),
    Function("erf", lambda a: 2 * real.normal_cdf(a * _ROOT_TWO) - 1, "erf", "erf",
             inverse="erfinv", ball=lambda a: a.erf()),
    Function("erfinv", lambda a: real.normal_quantile((a + 1) / 2) / _ROOT_TWO, "erfinv", "erfinv",
             domain=lambda S, a: [(1 - a**2, "positive")], cost=3000, ball=lambda a: a.erfinv()),
    Function("degrees", lambda a: a * PI / 180, lambda S, a: a * S.pi / 180,
             ball=lambda a: a * a.pi() / 180),
    Function("sin", real.sin, "sin", r"\sin", inverse="arcsin", ball=lambda a: a.sin()),
    Function("cos", real.cos, "cos", r"\cos", inverse="arccos", ball=lambda a: a.cos()),
    Function("tan", real.tan, "tan", r"\tan", inverse="arctan",
             domain=lambda S, a: [(S.cos(a), "nonzero")], ball=lambda a: a.tan()),
    Function("cot", lambda a: real.divide(real.cos(a), real.sin(a)), "cot", r"\cot",
             domain=lambda S, a: [(S.sin(a), "nonzero")], ball=lambda a: a.cot()),
    Function("arcsin", real.arcsin, "asin", r"\arcsin", domain=_within_one,
             ball=lambda a: a.asin()),
    Function("arccos", lambda a: PI / 2 - real.arcsin(a), "acos", r"\arccos", domain=_within_one,
             ball=lambda a: a.acos()),
    Function("arctan", real.arctan, "atan", r"\arctan", ball=lambda a: a.atan()),
    Function("sinh", lambda a: (real.exp(a) - real.exp(-a)) / 2, "sinh", r"\sinh",
             ball=lambda a: a.sinh()),
    Function("cosh", lambda a: (real.exp(a) + real.exp(-a)) / 2, "cosh", r"\cosh",
             ball=lambda a: a.cosh()),
    Function("tanh", lambda a: 1 - 2 / (real.exp(2 * a) + 1), "tanh", r"\tanh",
             ball=lambda a: a.tanh()),
]
# fmt: on


def _of_r(name: str, rule: Callable[..., Any]) -> Function:
    """It has no spelling, since `pt` and `df` are calls only where a page shows that they are."""

    def ball(*operands: Any) -> Any:
        from verifier.exact.balls import in_balls

        return in_balls("add", rule(in_balls, *operands), Fraction(0))

    count = 1 + len(R_LAWS[name[1:]].arguments)
    return Function(
        name, lambda *values: rule(calculate, *values), arity=(count, count), ball=ball, cost=3000
    )


_RECORDS += (_of_r(name, rule) for name, rule in R_FUNCTIONS.items())

FUNCTIONS = {function.name: function for function in _RECORDS}
BY_WORD = {word.lstrip("\\"): f for f in _RECORDS for word in f.spellings.split()}
BY_LETTER = {function.letter: function for function in _RECORDS if function.letter}
BY_SYMPY_NAME = {f.formula: f for f in _RECORDS if isinstance(f.formula, str)}


def function_named(name: str) -> Function:
    if name not in FUNCTIONS:
        raise Undefined(f"{name} is not defined for these values")
    return FUNCTIONS[name]


def calculate(name: str, *operands: Real) -> Real:
    function = function_named(name)
    function.check_count(len(operands))
    return real.bounded(function.compute(*operands))
