"""Finds the formulas in text whose code and comments are blanked."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from verifier.documents.finding.finder import Finder
from verifier.documents.finding.sources import Syntax

MATH_ENVIRONMENTS = (
    "equation|align|flalign|alignat|xalignat|gather|multline|eqnarray|displaymath|math|dmath"
    "|aligned|alignedat|gathered|split|IEEEeqnarray|empheq"
)
RELATION_SIGN = re.compile(
    r"[=<>≈≃≅≐≤≥⩽⩾≠≡]|&[lg]t;|\\(?:approx|thickapprox|[lg]eq?|[lg]t|neq?|simeq|cong|doteq|equiv|to"
    r"|n[lg]eq|nless|ngtr)"
    r"(?:q|eq|slant)?(?![A-Za-z])"
)
_OPENER = re.compile(
    rf"\$\$?|\\(?:[$(\[]|\\[(\[]?|begin\s*\{{((?:{MATH_ENVIRONMENTS})\*?)\}}|b[a-z]{{1,6}}\b)"
)
_CLOSERS = {
    "$$": r"\$(?<!\\\$)\$",
    "\\(": r"\\\)",
    "\\[": r"\\\]",
    "\\\\(": r"\\\\\)",
    "\\\\[": r"\\\\\]",
}
_INLINE = re.compile(r"(?:[^$\\\n]++|\\.|\\?\n(?![ \t]*\n))*+\$")
_INLINE_WITH_TEXT = re.compile(
    r"(?:\\(?:text[a-z]*|[mh]box)\s*\{(?:[^{}]|\{[^{}]{0,200}\}){0,400}+\}"
    r"|[^$\\\n]++|\\.|\\?\n(?![ \t]*\n))*+\$"
)
_TEXT = re.compile(r"\\(?:text[a-z]*|[mh]box|math[a-z]+|operatorname)\s*\{[^{}]*\}|\\[A-Za-z]+")
_WORD = re.compile(r"(?<!\S)[A-Za-z]{2,}[,.]?(?!\S)")
_TWO_WORDS = re.compile(r"(?<![A-Za-z])[A-Za-z]{2,}+,? [A-Za-z]{2,}")
_SENTENCE = re.compile(r"\n[ \t]*\n[^\\\n{}=]*?(?<![A-Za-z])[A-Za-z]{2,}+ [A-Za-z]{2,}")
_AFTER_FORMULA = re.compile(r"[\s,;:)|*<}&]|\.(?![0-9])|\\\\|$")
_LINE = re.compile(r".+")
_TYPED = re.compile(r"\^|\*\*|sqrt\(|!=")


@dataclass(slots=True)
class Formula:
    """The offsets of the content, and of the delimiters around it."""

    start: int
    end: int
    opening: int
    closing: int
    typed: bool = False
    fenced: bool = False


def find_formulas(text: str, syntax: Syntax, aliases: Mapping[str, str]) -> Iterator[Formula]:
    r"""In order. `aliases` maps a macro that opens a display, such as `\be`, to its closer."""
    position = 0
    for formula in _delimited(text, syntax, aliases):
        if syntax == "text":
            yield from _undelimited(text, position, formula.opening)
        yield formula
        position = formula.closing
    if syntax == "text":
        yield from _undelimited(text, position, len(text))


def _delimited(text: str, syntax: Syntax, aliases: Mapping[str, str]) -> Iterator[Formula]:
    finder, position = Finder(text), 0
    while opener := _OPENER.search(text, position):
        opening, start = opener.span()
        position, sign = start, opener[0]
        if sign == "$":
            if end := _inline_end(text, start, syntax):
                yield Formula(start, end - 1, opening, end)
                position = end
            continue
        if opener[1]:
            closing = rf"\\end\s*\{{{re.escape(opener[1])}\}}"
        elif sign in aliases:
            closing = aliases[sign]
        elif sign in _CLOSERS and not (syntax == "latex" and len(sign) == 3):
            closing = _CLOSERS[sign]
        else:
            continue
        closer = finder.next(closing, start)
        if closer is None:
            continue
        # An opener that was never closed must not take the prose after it for mathematics.
        if closer.start() > finder.paragraph_end(start):
            sentence = finder.next(_SENTENCE.pattern, start)
            if (syntax == "latex" and sign == "$$") or (sentence and sentence.end() < closer.end()):
                continue
        position = closer.end()
        if opener[1]:  # the tokens deal with what follows \begin, such as a count of columns
            yield Formula(opening, position, opening, position)
        else:
            yield Formula(start, closer.start(), opening, position)


def _inline_end(text: str, start: int, syntax: Syntax) -> int | None:
    """Just past the closing dollar, or None if the opening one is money or a stray."""
    match = _INLINE.match(text, start)
    if match and match[0].count("{") > match[0].count("}"):
        match = _INLINE_WITH_TEXT.match(text, start) or match
    if match is None:
        return None
    end, last = match.end(), text[match.end() - 2]
    if syntax != "latex" and text[end : end + 1].isdigit():
        return None
    if last.isspace() or last in '("':
        # This dollar may open the next formula, and what came before it be prose.
        closes = RELATION_SIGN.search(match[0]) and _AFTER_FORMULA.match(text, end)
        if not closes and _WORD.search(_TEXT.sub("", match[0][:-1])):
            return None
    return end


def _undelimited(text: str, start: int, end: int) -> Iterator[Formula]:
    """Whole lines of mathematics, as in text copied from a page."""
    for line in _LINE.finditer(text, start, end):
        first, last = line.span()
        if text[first - 1 : first] not in ("", "\n") or text[last : last + 1] not in ("", "\n"):
            continue
        content = line[0]
        if _is_mathematics(content):
            typed = "\\" not in content and "{" not in content and bool(_TYPED.search(content))
            bullet = re.match(r"\s*(?:[-*•>]|[0-9]+[.)])\s+(?=[^=]+=)", content)
            yield Formula(first + (bullet.end() if bullet else 0), last, first, last, typed)


def _is_mathematics(line: str) -> bool:
    if not re.search(r"[0-9\\]", line) or _TWO_WORDS.search(_TEXT.sub("", line)):
        return False
    return bool(RELATION_SIGN.search(line) or re.match(r"\s*[-+]?\s*[-+0-9(\\]", line))
