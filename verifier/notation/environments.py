"""The tokens of rows, environments and matrices."""

import re

from verifier.notation import symbols
from verifier.notation.scanner import BRACE, Handler, Scanner

_SETTING = re.compile(r"\s*\[(?:[tcb]|[a-z]+\s*=[^\][]{0,80})\]")
_ROW_SPACING = re.compile(r"\*?(?:\s*\[\s*-?[0-9.]+\s*(?:[a-z]{2}|\\[a-z]+)\s*\])?")
_EQUATION_AHEAD = re.compile(r"(?:(?!\\end\b)[^=]){0,300}=")


def _row(scanner: Scanner, lexeme: str) -> None:
    scanner.take(_ROW_SPACING)
    if lexeme.endswith("intertext"):
        scanner.raw_argument()
    scanner.emit("ROW", "\\\\")


def _begin(scanner: Scanner, _: str) -> None:
    name = scanner.raw_argument().rstrip("*")
    if name in symbols.WITH_OPTION:
        scanner.take(_SETTING)
    if name in symbols.WITH_ARGUMENT:
        scanner.raw_argument()
    fenced = (
        name == "array" and bool(scanner.tokens) and scanner.tokens[-1].text in ("(", "[", "abs")
    )
    is_layout = name == "matrix" and _EQUATION_AHEAD.match(scanner.text, scanner.position)
    is_matrix = (name in symbols.MATRICES and not is_layout) or fenced
    scanner.environments.append(is_matrix)
    scanner.emit("MATRIX" if is_matrix else "BEGIN", name)


def _end(scanner: Scanner, _: str) -> None:
    name = scanner.raw_argument().rstrip("*")
    is_matrix = bool(scanner.environments) and scanner.environments.pop()
    if is_matrix and scanner.follows("ROW"):
        scanner.tokens.pop()
    scanner.emit("ENDMATRIX" if is_matrix else "END", name)


def _plain_matrix(scanner: Scanner, command: str) -> None:
    """Plain TeX's matrices, whose rows are an argument."""
    scanner.emit("MATRIX", command[1:])
    if scanner.take(BRACE):
        scanner.nested(scanner.group_content)
    if scanner.follows("ROW"):
        scanner.tokens.pop()
    scanner.emit("ENDMATRIX", command[1:])


HANDLERS: dict[str, Handler] = {
    "\\pmatrix": _plain_matrix,
    "\\matrix": _plain_matrix,
    "\\begin": _begin,
    "\\end": _end,
    **dict.fromkeys(symbols.commands("\\ cr newline intertext shortintertext"), _row),
}
