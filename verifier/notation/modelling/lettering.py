"""Names, labels and numbers in plain text and in LaTeX. Whatever a user wrote stays text."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from flint import fmpz
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from verifier.exact.conversion import to_sympy
from verifier.exact.real import Irrational
from verifier.markup.escaping import latex_text
from verifier.markup.greek import GREEK_COMMANDS
from verifier.notation.symbols import ACCENTS, ALPHABETS

_DECORATIONS = sorted({*ACCENTS.values(), "mathbf", *(font[1:] for font in ALPHABETS)})
_DECORATED = re.compile(rf"\\({'|'.join(reversed(_DECORATIONS))})\{{?(\w+)\}}?")


@lru_cache(maxsize=1024)
def latex_name(name: str, *, is_function: bool = False) -> str:
    if name == "indicator":
        return r"\mathbf{1}"
    stem, _, subscript = name.partition("_")
    letters = stem.rstrip("*'")
    if len(letters) > 1 and letters not in GREEK_COMMANDS and not _DECORATED.fullmatch(letters):
        command = "operatorname" if is_function else "mathrm"
        if re.fullmatch(r"\w+", name):
            return rf"\{command}{{{latex_text(name)}}}"
    marks = stem[len(letters) :].replace("*", "^{*}")
    return _latex_word(letters) + marks + (f"_{{{_latex_word(subscript)}}}" if subscript else "")


def _latex_word(word: str) -> str:
    if word in GREEK_COMMANDS or word == "ell":
        return "\\" + word
    if decorated := _DECORATED.fullmatch(word):
        return rf"\{decorated[1]}{{{_latex_word(decorated[2])}}}"
    if word in ("∞", "⊤"):
        return r"\infty" if word == "∞" else r"\top"
    return (
        word
        if re.fullmatch(r"[^\W_]+(?:,[^\W_]+|\^\*)*", word)
        else rf"\text{{{latex_text(word)}}}"
    )


def text_name(name: str) -> str:
    stem, _, subscript = name.partition("_")
    return name if re.fullmatch(r"\w*", subscript) else f"{stem}_{{{subscript}}}"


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
