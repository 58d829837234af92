r"""One spelling for each name, so that `\widehat R_1` and `\hat{R}_{1}` are the same."""

import re
from functools import lru_cache

from verifier.notation.symbols import ACCENTS, ALPHABETS, BOLD, INVISIBLE, NAMES, SPACES, TEXT

_PIECE = re.compile(r"\\[A-Za-z]+|\\.|[^\s{}]", re.DOTALL)
_SILENT = TEXT | SPACES | INVISIBLE
# Expectation, probability and variance are set in most fonts, but a curly E or P is something else.
_FONTLESS = frozenset(("E", "P", "V", "Var", "Cov", "Corr"))
_CALLIGRAPHIC = ("\\mathcal", "\\mathscr")


@lru_cache(maxsize=4096)
def plain(latex: str) -> str:
    r"""A subscript or the like, without braces, spaces, fonts and the backslashes of Greek."""
    pieces = (piece for piece in _PIECE.findall(latex.replace("\\_", "_")) if piece not in _SILENT)
    return "".join(NAMES.get(piece) or _accent(piece) for piece in pieces)


def decorated(command: str, argument: str) -> str:
    r"""The name that an accent or a font makes of its argument.

    >>> decorated(r"\widehat", "R_1"), decorated(r"\mathbb", "E")
    ('\\hat{R}_1', 'E')
    """
    stem, bar, subscript = plain(argument).partition("_")
    if command in ACCENTS:
        stem = f"{_accent(command)}{{{stem}}}"
    elif command == "\\underline":
        stem = f"{command}{{{stem}}}"
    elif stem == "1":
        stem = "indicator"
    elif stem == "I" and command in ALPHABETS and command not in _CALLIGRAPHIC:
        pass  # an indicator or the identity, as a plain I is
    elif command in BOLD and stem not in _FONTLESS:
        stem = f"\\mathbf{{{stem}}}"
    elif command in _CALLIGRAPHIC or (command in ALPHABETS and stem not in _FONTLESS):
        stem = f"{command}{{{stem}}}"
    return stem + bar + subscript


def marked(name: str, mark: str) -> str:
    """The name with a star or a prime, which goes before its subscript."""
    stem, bar, subscript = name.partition("_")
    return stem + mark + bar + subscript


def _accent(piece: str) -> str:
    return "\\" + ACCENTS[piece] if piece in ACCENTS else piece
