"""Recognises `name = anything`, most of a book's formulas, without the cost of reading it."""

import re

from verifier.documents.finding.delimiters import RELATION_SIGN
from verifier.notation.symbols import ACCENTS, ALPHABETS, BOLD, GREEK

_CONSTANTS = ("pi", "Phi", "Gamma")
_GREEK = "|".join(
    spelling[1:]
    for spelling, name in GREEK.items()
    if spelling[0] == "\\" and name not in _CONSTANTS
)
_FONTS = "|".join(map(re.escape, (*ACCENTS, *BOLD, *ALPHABETS)))
_LETTER = rf"(?:[A-BD-Z][A-Z]*+|df(?![a-z])|[a-df-z](?![a-z])|\\(?:{_GREEK})(?![A-Za-z]))"
_SCRIPT = r"(?:[_^](?:\{(?:[^{}]|\{[^{}]*+\})*+\}|\\[A-Za-z]++(?:\{[^{}]*+\})?|\w))"
_BRACKET = r"(?:\((?:[^()]|\([^()]*+\))*+\)|\[[^\][]*+\])"
_HEAD = re.compile(
    rf"""\s*+(?:\\begin\{{[a-z]++\*?\}}\s*+)?(?P<name>(?:(?:{_FONTS})\s*\{{)*+(?P<letter>{_LETTER})\}}*+){_SCRIPT}*+{_BRACKET}?+[\s&]*+
    (?P<sign>[=<>](?![=>:])|\\(?:approx|[lg]eq?|neq?)(?![A-Za-z]))""",
    re.VERBOSE,
)
_SYMBOL = re.compile(r"\\[A-Za-z]+|[a-z]")
_LIMITS = re.compile(r"_\{[^{}]*+\}")


def find_assignment(formula: str) -> tuple[int, int, int] | None:
    """The start, sign and end of a formula with one relation, and a name alone before it."""
    head = _HEAD.match(formula)
    if head is None:
        return None
    rest = formula[head.end() :]
    if RELATION_SIGN.search(_LIMITS.sub("", rest)):
        return None
    letter = head["letter"]
    if letter.islower() and letter in _SYMBOL.findall(rest) and "mathbf" not in head["name"]:
        return None  # it may be an identity
    end = formula.rfind("\\end") if "\\begin" in head[0] else -1
    return head.start("name"), head.start("sign"), len(formula[: end if end > 0 else None].rstrip())
