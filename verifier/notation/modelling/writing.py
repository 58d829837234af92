"""Values and conditions written out, in plain text or LaTeX."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpz
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from verifier.exact.cases import Cases
from verifier.exact.conversion import to_sympy
from verifier.exact.real import Irrational
from verifier.notation.modelling.values import NUMBER, Lookup, Members, Span
from verifier.notation.printer import (
    ATOM,
    PRODUCT,
    SIGNED,
    SUM,
    Piece,
    Printer,
    latex_matrix,
    latex_name,
    write,
)

__all__ = ["SUM", "Writer", "write", "write_value"]
_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}


def write_value(value: Any, *, latex: bool = False) -> str:
    return Writer(latex).value(value)


class Writer(Printer):
    def number(self, number: Any) -> str:
        return write_number(number, latex=self.latex)

    def value(self, value: Any) -> str:
        match value:
            case bool():
                return self.words(str(value).lower())
            case str():
                return self.words(f'"{value}"')
            case Span(low, high):
                left, right = "[("[low == -sympy.oo], "])"[high == sympy.oo]
                return self.fenced(left, self._values((low, high)), right)
            case Members(items):
                return self.fenced("{", self._values(items), "}")
            case Lookup(pairs):
                entries = (f"{self._key(key)}: {self.value(entry)}" for key, entry in pairs)
                return self.fenced("{", ", ".join(entries), "}")
            case tuple((tuple(), *_)) if self.latex and all(type(row) is tuple for row in value):
                return latex_matrix(map(self.value, row) for row in value)
            case tuple():
                left, right = "()" if self.latex else "[]"
                return self.fenced(left, self._values(value), right)
            case Cases():
                return self._cases(value)
        return self.number(value) if isinstance(value, NUMBER) else self.words(str(value))

    def condition(self, condition: sympy.Basic) -> str:
        """A condition on parameters, with a range as people write it: `0 <= p <= 1`."""
        if isinstance(condition, sympy.Rel):
            sign = self.sign(_RELATIONS.get(condition.rel_op, condition.rel_op))
            return f"{self.number(condition.lhs)} {sign} {self.number(condition.rhs)}"
        parts = sorted(condition.args, key=lambda part: isinstance(part, sympy.Lt | sympy.Le))
        match condition, parts:
            case sympy.And(), [sympy.Gt() | sympy.Ge() as low, sympy.Lt() | sympy.Le() as high]:
                if low.lhs == high.lhs:
                    sign = "<" if isinstance(low, sympy.Gt) else self.sign("≤")
                    return f"{self.number(low.rhs)} {sign} {self.condition(high)}"
            case sympy.Or(), [sympy.Gt() as above, sympy.Lt() as below] if above.args == below.args:
                return self.condition(sympy.Ne(*above.args, evaluate=False))
        word = " or " if isinstance(condition, sympy.Or) else " and "
        return self.words(word).join(map(self.condition, condition.args))

    def _key(self, key: Any) -> str:
        return self.fenced("(", self._values(key), ")") if type(key) is tuple else self.value(key)

    def _values(self, values: Iterable[Any]) -> str:
        return ", ".join(map(self.value, values))

    def _cases(self, cases: Cases) -> str:
        rows = [
            (self.value(answer), cases.describe(where, self.number, self.sign("≤")))
            for where, answer in cases
        ]
        if not self.latex:
            return "; ".join(f"{answer} if {where}" for answer, where in rows)
        lines = (rf"{answer} & \text{{if }} {where}" for answer, where in rows)
        return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"

    def known(self, value: Any) -> Piece:
        text = self.value(value)
        if isinstance(value, Fraction):
            return text, SIGNED if value < 0 else ATOM if value.denominator == 1 else PRODUCT
        return text, SUM if isinstance(value, NUMBER) and not text.isalnum() else ATOM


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

    def _print_Dummy(self, symbol: sympy.Dummy) -> str:
        return str(symbol.name)


class _Latex(LatexPrinter):
    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        return latex_name(re.sub(r"^([a-z])(\d+)$", r"\1_\2", symbol.name))

    _print_Dummy = _print_Symbol

    def _print_log(self, logarithm: sympy.log, exp: str | None = None) -> str:
        """As the formulas around it write one."""
        inside = self._print(logarithm.args[0])
        text = rf"\log\left({inside}\right)" if r"\frac" in inside else rf"\log({inside})"
        return rf"({text})^{{{exp}}}" if exp else text
