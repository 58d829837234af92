"""Closed forms and Markov chains, beside sympy. Each side starts with nothing remembered."""

import sys
from fractions import Fraction

import sympy
from sympy.core.cache import clear_cache
from sympy.stats import DiscreteMarkovChain

from tests.benchmarks.timing import Race
from verifier import solve


def forget():
    clear_cache()
    for name, module in list(sys.modules.items()):
        if name.startswith(("verifier.exact", "verifier.meaning")):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()


def closed_forms():
    x, k = sympy.Symbol("x", real=True), sympy.Symbol("k", integer=True)
    queries = [
        r"\int_0^\infty x^2 e^{-3x} dx",
        r"\int_0^1 x^3 (1 - x)^7 dx",
        r"\sum_{k=1}^\infty k^2/2^k",
        r"\lim_{x \to 0} (e^x - 1 - x)/x^2",
        "solve(x/(1 - x) = 9/20, x)",
        r"\max_{0 \le x \le 1} x^3 (1 - x)^7",
    ]

    def ours():
        forget()
        return [answer.value for answer in solve([], queries)]

    def with_sympy():
        clear_cache()
        return [
            sympy.integrate(x**2 * sympy.exp(-3 * x), (x, 0, sympy.oo)),
            sympy.integrate(x**3 * (1 - x) ** 7, (x, 0, 1)),
            sympy.summation(k**2 / 2**k, (k, 1, sympy.oo)),
            sympy.limit((sympy.exp(x) - 1 - x) / x**2, x, 0, "+-"),
            sympy.solve(x / (1 - x) - sympy.Rational(9, 20), x)[0],
            sympy.maximum(x**3 * (1 - x) ** 7, x, sympy.Interval(0, 1)),
        ]

    return Race(
        "Two integrals, a series, a limit, an equation and a maximum",
        ours,
        {"sympy": with_sympy},
        2,
    )


def stationary_law(size=12):
    weights = [[1 + (i * j + i + 2 * j) % 7 for j in range(size)] for i in range(size)]
    rows = [[Fraction(weight, sum(row)) for weight in row] for row in weights]
    text = str([list(map(str, row)) for row in rows]).replace("'", "")

    def ours():
        forget()
        return solve([], f"stationary({text})")[0].value

    def with_sympy():
        clear_cache()
        chain = DiscreteMarkovChain("X", trans_probs=sympy.Matrix(rows))
        return list(chain.stationary_distribution())

    return Race(f"The stationary law of {size} states", ours, {"sympy": with_sympy}, 2)


def calculus_races():
    return [closed_forms(), stationary_law()]
