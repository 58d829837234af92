"""Formulas for the MathJax 2.7 of course systems, which lacks some commands of LaTeX."""

import re

_EQUIVALENTS = {
    "bm": r"\boldsymbol",
    "bold": r"\mathbf",
    "clap": r"\hbox",
    "dasharrow": r"\dashrightarrow",
    "Dot": r"\dot",
    "footnotesize": r"\small",
    "hfil": " ",
    "mathdollar": r"\$",
    "mathnormal": r"\mathit",
    "mathsterling": r"\text{£}",
    "medspace": r"\:",
    "operatornamewithlimits": r"\operatorname*",
    "pounds": r"\text{£}",
    "slash": "/",
    "thickspace": r"\;",
    "underbar": r"\underline",
    "Vec": r"\vec",
}
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")


def for_mathjax(latex: str) -> str:
    return _COMMAND.sub(lambda command: _EQUIVALENTS.get(command[1], command[0]), latex)
