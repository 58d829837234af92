"""Arithmetic on formulas in parameters. It keeps the conditions that sympy would forget."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import sympy

from verifier.exact.cases import nonzero
from verifier.exact.elementary import function_named
from verifier.exact.errors import LimitExceeded, Undecided, Undefined
from verifier.exact.limits import MAX_DEGREE, MAX_EXPANDED_TERMS
from verifier.exact.scalar import as_expression, read_value, sign_of
from verifier.notation.modelling.values import from_library, in_sympy

Require = Callable[[sympy.Basic], None]

_TOTAL = {
    "add": sympy.Add,
    "negate": lambda value: -value,
    "exp": sympy.exp,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "arctan": sympy.atan,
    "floor": sympy.floor,
    "ceiling": sympy.ceiling,
}


def operate_on_formulas(function: str, operands: Sequence[Any], require: Require) -> Any:
    """`require` is told each condition on the parameters without which there is no value."""
    function_named(function).check_count(len(operands))
    formulas = list(map(in_sympy, operands))
    return from_library(read_value(_apply(function, formulas, require)))


def _apply(function: str, formulas: list[sympy.Expr], require: Require) -> sympy.Expr:
    first, last = formulas[0], formulas[-1]
    match function:
        case "multiply":
            _require_small(_terms(first) * _terms(last))
            return first * last
        case "divide":
            return first * _power(last, sympy.Integer(-1), require)
        case "power":
            return _power(first, last, require)
        case "sqrt":
            return _power(first, sympy.S.Half, require)
        case "log":
            logarithms = [_logarithm(formula, require) for formula in formulas]
            return _apply("divide", logarithms, require) if formulas[1:] else logarithms[0]
        case "abs" | "norm":
            return as_expression(abs(read_value(first)))
        case "max" | "min":
            pick, formula = (max, sympy.Max) if function == "max" else (min, sympy.Min)
            try:
                return pick(formulas, key=read_value)
            except Undecided:
                return formula(*formulas, evaluate=False)
    if function not in _TOTAL:
        raise Undecided(f"{function} needs numbers, and {first} is a formula; give it a value")
    return _TOTAL[function](*formulas)


def _power(base: sympy.Expr, exponent: sympy.Expr, require: Require) -> sympy.Expr:
    if exponent.is_Rational:
        whole = abs(exponent.p) // exponent.q
        degrees = (abs(power.exp) for power in base.atoms(sympy.Pow) if power.exp.is_Rational)
        if whole * max(degrees, default=1) > MAX_DEGREE:
            raise LimitExceeded(f"a power of {base} is past the limit of degree {MAX_DEGREE}")
        _require_small(math.comb(_terms(base) + whole - 1, whole))
    if not exponent.is_Integer:
        may_be_zero = exponent.is_number and sign_of(exponent) > 0
        _require_sign(base, require, may_be_zero=may_be_zero)
    elif exponent < 0:
        if base.is_number and sign_of(base) == 0:
            raise Undefined("division by zero")
        for condition in nonzero([read_value(base)]):
            require(condition)
    return base**exponent


def _logarithm(value: sympy.Expr, require: Require) -> sympy.Expr:
    _require_sign(value, require, may_be_zero=False)
    return sympy.log(value)


def _require_sign(value: sympy.Expr, require: Require, *, may_be_zero: bool) -> None:
    if not value.is_number:
        require(sympy.Ge(value, 0) if may_be_zero else sympy.Gt(value, 0))
    elif sign_of(value) < (0 if may_be_zero else 1):
        raise Undefined(f"{value} is not positive, so it has no such power or logarithm")


def _terms(formula: sympy.Expr) -> int:
    return max(len(sympy.Add.make_args(part)) for part in (formula, *sympy.Mul.make_args(formula)))


def _require_small(terms: int) -> None:
    if terms > MAX_EXPANDED_TERMS:
        raise LimitExceeded(
            f"a formula would have {terms:,} terms, past the limit of {MAX_EXPANDED_TERMS:,}; "
            "give some parameters values"
        )
