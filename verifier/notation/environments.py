"""The tokens of rows, environments and matrices."""

import re

from verifier.exact.limits import MAX_NESTING, too_deep
from verifier.notation import symbols
from verifier.notation.piecewise import as_cases
from verifier.notation.scanner import BRACE, Handler, Scanner, Token

_SETTING = re.compile(r"\s*\[(?:[tcb]|[a-z]+\s*=[^\][]{0,80})\]")
_ROW_SPACING = re.compile(r"\*?(?:\s*\[\s*-?[0-9.]+\s*(?:[a-z]{2}|\\[a-z]+)\s*\])?")
_NO_RIGHT_FENCE = re.compile(r"\s*\\right\s*\.")
_EQUATION_AHEAD = re.compile(r"(?:(?!\\end\b)[^=]){0,300}=")


def _row(scanner: Scanner, lexeme: str) -> None:
    scanner.take(_ROW_SPACING)
    if lexeme.endswith("intertext"):
        scanner.raw_argument()
    is_in_matrix = any(one.kind == "MATRIX" for one, _ in scanner.environments[-1:])
    if not (is_in_matrix and scanner.follows("ROW")):  # Markdown may need the sign doubled
        scanner.emit("ROW", "\\\\")


def _begin(scanner: Scanner, _: str) -> None:
    name = scanner.raw_argument().rstrip("*")
    if name in symbols.WITH_OPTION:
        scanner.take(_SETTING)
    if name in symbols.WITH_ARGUMENT:
        scanner.raw_argument()
    is_fenced = bool(scanner.tokens) and scanner.tokens[-1].text in ("(", "[", "abs")
    is_layout = name == "matrix" and not is_fenced and scanner.sees(_EQUATION_AHEAD)
    is_matrix = (name in symbols.MATRICES and not is_layout) or (is_fenced and name == "array")
    if len(scanner.environments) >= MAX_NESTING:
        raise too_deep()
    scanner.emit("MATRIX" if is_matrix else "BEGIN", name)
    scanner.environments.append((scanner.tokens[-1], _is_brace(scanner.tokens[-2:-1])))


def _is_brace(tokens: list[Token]) -> bool:
    return [(token.kind, token.text) for token in tokens] == [("OPEN", "{")]


def is_in_cases(scanner: Scanner) -> bool:
    return any(is_braced or "cases" in one.text for one, is_braced in scanner.environments[-1:])


def _end(scanner: Scanner, _: str) -> None:
    name, tokens = scanner.raw_argument().rstrip("*"), scanner.tokens
    opening, is_braced = scanner.environments.pop() if scanner.environments else (None, False)
    is_braced = is_braced and scanner.sees(_NO_RIGHT_FENCE)
    is_matrix = opening is not None and opening.kind == "MATRIX"
    if opening and (is_braced or name in ("cases", "dcases")):
        place = next((i for i in reversed(range(len(tokens))) if tokens[i] is opening), None)
        if place is not None and (cases := as_cases(tokens[place + 1 :])):
            start = place - is_braced
            tokens[start:] = [Token("MATRIX", "cases", tokens[start].start, opening.end), *cases]
            is_matrix = True
    if is_matrix and scanner.follows("ROW"):
        tokens.pop()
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
