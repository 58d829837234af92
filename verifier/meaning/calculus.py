"""Integrals of polynomials, and least and greatest values over the valid range of a letter."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import sympy
from flint import fmpq

from verifier.exact.curves import candidates, pieces_of
from verifier.exact.errors import Undecided, Undefined
from verifier.exact.formulas import compile_formula, holds
from verifier.exact.scalar import Scalar, as_expression
from verifier.meaning.environment import Environment
from verifier.meaning.ranges import require_range
from verifier.meaning.resolved import Binder
from verifier.meaning.symbolic import from_library, in_sympy
from verifier.meaning.values import Datum, Numeric
from verifier.notation.printer import write

# The body of a binder at a value of its letter.
Height = Callable[[Datum, Environment], Numeric]

_OUTSIDE = sympy.Dummy("outside")


def _curve(node: Binder, height: Height, env: Environment) -> tuple[Any, Any, list[Any]]:
    """A symbol for the letter, the body as a formula, and the conditions on that symbol."""
    # The library would take a symbol named x or y for a variable.
    symbol = sympy.Dummy("t" if node.letter[0] in "xXyY" else node.letter, real=True)
    apart = env.apart()
    try:
        if node.operator != "integral":
            require_range(apart.binding({node.letter: symbol}), [node.letter])
        formula = in_sympy(height(symbol, apart))
    finally:
        env.ledger.parameters.update(apart.ledger.parameters)
    own = [condition for condition in apart.ledger.conditions if condition.has(symbol)]
    env.ledger.require(*(one for one in apart.ledger.conditions if one not in own))
    return symbol, formula, own


def integral(node: Binder, height: Height, ends: Sequence[Numeric], env: Environment) -> Datum:
    symbol, formula, conditions = _curve(node, height, env)
    if conditions or not formula.is_polynomial(symbol):
        raise Undecided("only integrals of polynomials that have a value everywhere are worked out")
    operate = env.ledger.operate
    env.ledger.budget.spend(1000)
    coefficients, totals = sympy.Poly(formula, symbol).integrate().all_coeffs(), []
    for end in ends:
        total = Fraction(0)  # by Horner's rule, so that every product passes the size check
        for coefficient in coefficients:
            total = operate("add", operate("multiply", total, end), from_library(coefficient))
        totals.append(total)
    return operate("add", totals[1], operate("negate", totals[0]))


def extremum(node: Binder, height: Height, env: Environment) -> Datum:
    """The conditions that the body puts on the letter, such as 0 <= p <= 1, are its range."""
    symbol, formula, conditions = _curve(node, height, env)
    if any(part.free_symbols - {symbol} for part in (formula, *conditions)):
        raise Undecided(f"{write(node)} has other parameters; give them values")
    sign = -1 if node.operator.endswith("max") else 1

    def gate() -> Any:
        return fmpq(0) if all(map(holds, conditions)) else Scalar(_OUTSIDE)

    terms = (compile_formula(term, {}) for term in sympy.Add.make_args(formula))
    pieces = pieces_of(symbol, [(1, gate), *((sign, partial(term, ())) for term in terms)])
    valid = [(cell, total) for cell, total in pieces if not as_expression(total).has(_OUTSIDE)]
    found = list(candidates(symbol, valid, write(node)))
    least = min((total for total, _ in found), default=None)
    best = sympy.Union(*(where for total, where in found if total == least))
    if least is None or best.is_empty:
        raise Undefined(f"{write(node)} is not reached at any valid value of {node.letter}")
    return from_library(best if node.operator.startswith("arg") else sign * least)
