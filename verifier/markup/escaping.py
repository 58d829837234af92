"""Printing a user's words so that they stay words."""

import re

from verifier.markup.greek import LATEX_LETTERS

_RESERVED = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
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
# Controls, line breaks, the marks that reorder text, and the surrogates of undecodable bytes.
_CONTROL = re.compile("[\x00-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# A CI runner obeys a line that begins with ::, and ##[ wherever it stands.
_RUNNER_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#\[)")


def one_line(text: str) -> str:
    r"""The text with each control character spelled out, as \n or \x1b."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def plain_text(text: str) -> str:
    """One line in which nothing of the text is a command to a terminal or a CI runner."""
    return _RUNNER_COMMAND.sub(r"\g<0> ", one_line(text))


def spreadsheet_text(text: str) -> str:
    """A cell that no spreadsheet runs as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def latex_text(text: str) -> str:
    """LaTeX in which nothing of the text is a command."""
    return one_line(text).translate(_RESERVED_TABLE)


def spell_signs(latex: str) -> str:
    """Commands in place of the mathematical characters that pdflatex has no glyph for."""
    return latex.translate(_SIGN_TABLE)


def markdown_text(text: str) -> str:
    """Markdown in which nothing of the text is markup."""
    return _MARKDOWN_SIGN.sub(lambda sign: _ENTITIES.get(sign[0], "\\" + sign[0]), one_line(text))
