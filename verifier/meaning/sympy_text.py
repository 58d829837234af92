"""Numbers, formulas in parameters and their conditions, written so that a query reads them back."""

import re
from fractions import Fraction
from functools import partial
from typing import Any

import sympy
from flint import fmpz
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from verifier.exact.conversion import to_sympy
from verifier.exact.real import Irrational
from verifier.notation.printer import Printer, latex_name, text_name

_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}


def write_condition(condition: sympy.Basic, printer: Printer) -> str:
    """A condition on parameters, with a range as people write it: `0 <= p <= 1`."""
    number = partial(write_number, latex=printer.latex)
    if isinstance(condition, sympy.Eq) and sympy.floor(condition.rhs) == condition.lhs:
        return number(condition.rhs) + printer.words(" is whole")
    if isinstance(condition, sympy.Rel):
        sign = printer.sign(_RELATIONS.get(condition.rel_op, condition.rel_op))
        return f"{number(condition.lhs)} {sign} {number(condition.rhs)}"
    parts = sorted(condition.args, key=lambda part: isinstance(part, sympy.Lt | sympy.Le))
    match condition, parts:
        case sympy.And(), [sympy.Gt() | sympy.Ge() as low, sympy.Lt() | sympy.Le() as high]:
            if low.lhs == high.lhs:
                sign = "<" if isinstance(low, sympy.Gt) else printer.sign("≤")
                return f"{number(low.rhs)} {sign} {write_condition(high, printer)}"
        case sympy.Or(), [sympy.Gt() as above, sympy.Lt() as below] if above.args == below.args:
            return write_condition(sympy.Ne(*above.args, evaluate=False), printer)
    word = " or " if isinstance(condition, sympy.Or) else " and "
    return printer.words(word).join(write_condition(part, printer) for part in condition.args)


def write_number(number: Any, *, latex: bool = False) -> str:
    if isinstance(number, Fraction):
        return _fraction(number.numerator, number.denominator, latex)
    expression = to_sympy(number) if isinstance(number, Irrational) else number
    return str((_Latex() if latex else _Text()).doprint(expression))


def _fraction(numerator: int, denominator: int, latex: bool) -> str:
    # flint prints numbers of any length, which Python refuses to do.
    top, bottom = str(fmpz(abs(numerator))), str(fmpz(denominator))
    size = (
        top if denominator == 1 else rf"\frac{{{top}}}{{{bottom}}}" if latex else f"{top}/{bottom}"
    )
    return "-" * (numerator < 0) + size


class _Text(StrPrinter):
    """sympy's plain form, in the spellings that a query accepts."""

    def doprint(self, expression: sympy.Basic) -> str:
        return str(super().doprint(expression)).replace("**", "^")

    def _print_Abs(self, expression: sympy.Abs) -> str:
        return f"abs({self._print(expression.args[0])})"

    def _print_Exp1(self, _: sympy.Expr) -> str:
        return "exp(1)"

    def _print_Infinity(self, _: sympy.Expr) -> str:
        return "∞"

    def _print_NegativeInfinity(self, _: sympy.Expr) -> str:
        return "-∞"

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        return text_name(symbol.name)

    _print_Dummy = _print_Symbol


class _Latex(LatexPrinter):
    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        return latex_name(re.sub(r"^([a-z])(\d+)$", r"\1_\2", symbol.name))

    _print_Dummy = _print_Symbol

    def _print_log(self, logarithm: sympy.log, exp: str | None = None) -> str:
        """As the formulas around it write one."""
        inside = self._print(logarithm.args[0])
        text = rf"\log\left({inside}\right)" if r"\frac" in inside else rf"\log({inside})"
        return rf"({text})^{{{exp}}}" if exp else text
