"""Printing a user's words so that they stay words."""

import re

from verifier.markup.greek import LATEX_LETTERS

_RESERVED = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **dict.fromkeys("\n\r", " "),
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}

_SIGNS = LATEX_LETTERS | {
    "−": "-", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∈": r"\in", "∞": r"\infty",
    "√": r"\surd", "∑": r"\sum", "∼": r"\sim", "±": r"\pm", "×": r"\times", "·": r"\cdot",
    "¹": "{}^1", "²": "{}^2", "³": "{}^3", "⁻": "{}^-", "ᵀ": r"{}^\top",
}  # fmt: skip

_RESERVED_TABLE = str.maketrans(_RESERVED)
_SIGN_TABLE = {ord(sign): rf"\ensuremath{{{name}}}" for sign, name in _SIGNS.items()}

# A bracket is left alone, and what would make it a link is escaped.
_MARKDOWN_SIGN = re.compile(r"[\\`*_<|$&#~]|^>|(?<=\])[(:]")
# Where a backslash would open a formula, as in \( and \\[, or where some readers ignore one.
_ENTITIES = {"\\": "&#92;", "(": "&#40;", "<": "&lt;"}


def latex_text(text: str) -> str:
    """LaTeX in which nothing of the text is a command."""
    return text.translate(_RESERVED_TABLE)


def spell_signs(latex: str) -> str:
    """Commands in place of the mathematical characters that pdflatex has no glyph for."""
    return latex.translate(_SIGN_TABLE)


def markdown_text(text: str) -> str:
    """Markdown in which nothing of the text is markup."""
    return _MARKDOWN_SIGN.sub(lambda sign: _ENTITIES.get(sign[0], "\\" + sign[0]), text)
