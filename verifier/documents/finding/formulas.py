"""Finds the formulas in text whose code and comments are blanked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from verifier.documents.finding.finder import Finder
from verifier.documents.finding.sources import Syntax

# Those that take no argument.
PLAIN_ENVIRONMENTS = (
    "equation|align|flalign|gather|multline|eqnarray|displaymath|math|dmath|aligned|gathered|split"
)
_ENVIRONMENTS = f"{PLAIN_ENVIRONMENTS}|alignat|xalignat|alignedat|IEEEeqnarray|empheq"
RELATION_SIGN = re.compile(
    r"[=<>≈≃≅≐≤≥⩽⩾≠≡≒→]|&[lg]t;|\\(?:approx|thickapprox|[lg]eq?|[lg]t|neq?|simeq|cong|doteq|equiv|to"
    r"|n[lg]eq|nless|ngtr|fallingdotseq|(?:longr|[rR])ightarrow)"
    r"(?:q|eq|slant)?(?![A-Za-z])"
)
_DOLLARS = r"\$\$?"
_OPENER = rf"\\(?:[$(\[]|\\[(\[]?|begin\s*\{{((?:{_ENVIRONMENTS})\*?)\}})"
_ARGUMENT = re.compile(r"\s*(?:\[[^\]\n]{0,200}\]\s*)?\{")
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
_WORD = re.compile(r"(?<!\S)[A-Za-z]{2,}[,.:;]?(?!\S)")
_TWO_WORDS = re.compile(r"(?<![A-Za-z])[A-Za-z]{2,}+,? [A-Za-z]{2,}")
# A paragraph of prose: two words, or one that stands alone or leads to a formula.
_SENTENCE = (
    r"\n[ \t]*\n(?:[^\\\n{}=]*?(?<![A-Za-z])[A-Za-z]{2,}+ [A-Za-z]{2,}"
    r"|[A-Za-z][a-z]++[,:]?(?= \$|\n\n))"
)
_AFTER_FORMULA = re.compile(r"[\s,;:)|*<}&]|\.(?![0-9])|\\\\|$")
_LOOSE_DOLLAR = re.compile(r"\$[0-9]|(?<=\w)\$")
_OPENING_DOLLAR = re.compile(r"(?<=[\s(\[*_|>:/“‘\"—–])\$[-\w\\({]")
_TAG = re.compile(r"</?[a-z][^<>]*>|\"/?>")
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


@dataclass
class Delimiters:
    """Those that a document defines.

    `displays` and `verbatim` give the pattern that closes each opener. `wrappers` give the
    argument, from 1, that each macro sets as a formula.
    """

    displays: dict[str, str] = field(default_factory=dict)
    verbatim: dict[str, str] = field(
        default_factory=lambda: {"\\begin{verbatim}": end_of("verbatim")}
    )
    wrappers: dict[str, int] = field(default_factory=lambda: {"\\ensuremath": 1})

    @cached_property
    def opener(self) -> str:
        """The pattern of every opener that starts with a backslash."""
        own = (
            re.escape(name) + "(?![A-Za-z])" * name[-1].isalpha()
            for name in (*self.displays, *self.verbatim, *self.wrappers)
        )
        return "|".join((_OPENER, *own))


def end_of(environment: str) -> str:
    return rf"\\end\s*\{{{re.escape(environment)}\}}"


def find_formulas(text: str, syntax: Syntax, own: Delimiters) -> Iterator[Formula]:
    """In order."""
    position = 0
    for formula in _delimited(text, syntax, own):
        if syntax == "text":
            yield from _undelimited(text, position, formula.opening)
        yield formula
        position = formula.closing
    if syntax == "text":
        yield from _undelimited(text, position, len(text))


def _delimited(text: str, syntax: Syntax, own: Delimiters) -> Iterator[Formula]:
    finder, position = Finder(text), 0
    while opener := _next_opener(finder, own, position):
        opening, position = opener.span()
        sign, formula = opener[0], None
        if sign == "$":
            if end := _inline_end(text, position, syntax):
                formula = Formula(position, end - 1, opening, end)
        elif sign in own.verbatim:
            if closer := finder.next(own.verbatim[sign], position):
                position = closer.end()
        elif opener.lastindex:
            formula = _display(finder, opener, end_of(opener[1]), syntax)
        elif sign in own.displays:
            formula = _display(finder, opener, own.displays[sign], syntax)
        elif sign in own.wrappers:
            formula = _argument(finder, opener, own.wrappers[sign])
        elif sign in _CLOSERS and not (syntax == "latex" and len(sign) == 3):
            formula = _display(finder, opener, _CLOSERS[sign], syntax)
        if formula:
            yield formula
            position = formula.closing


def _next_opener(finder: Finder, own: Delimiters, position: int) -> re.Match[str] | None:
    """A search for one first character is six times as fast as a search for either of two."""
    dollar, command = finder.next(_DOLLARS, position), finder.next(own.opener, position)
    return command if command and (dollar is None or command.start() < dollar.start()) else dollar


def _display(finder: Finder, opener: re.Match[str], closing: str, syntax: Syntax) -> Formula | None:
    opening, start = opener.span()
    closer = finder.next(closing, start)
    if closer is None:
        return None
    # An opener that was never closed must not take the prose after it for mathematics.
    if closer.start() > finder.paragraph_end(start):
        sentence = finder.next(_SENTENCE, start)
        if (syntax == "latex" and opener[0] == "$$") or (
            sentence and sentence.end() < closer.end()
        ):
            return None
    if opener.lastindex:  # the tokens deal with what follows \begin, such as a count of columns
        return Formula(opening, closer.end(), opening, closer.end())
    return Formula(start, closer.start(), opening, closer.end())


def _argument(finder: Finder, call: re.Match[str], number: int) -> Formula | None:
    start = end = call.end()
    for _ in range(number):
        brace = _ARGUMENT.match(finder.text, end)
        if brace is None or (closing := finder.group_end(brace.end() - 1)) is None:
            return None
        start, end = brace.end(), closing
    return Formula(start, end - 1, call.start(), end)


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
    if syntax != "latex" and _is_loose_dollar(text, start, end):
        return None
    if last.isspace() or last in '("':
        # This dollar may open the next formula, and what came before it be prose.
        closes = RELATION_SIGN.search(match[0]) and _AFTER_FORMULA.match(text, end)
        if not closes and _WORD.search(_TEXT.sub("", match[0][:-1])):
            return None
    return end


def _is_loose_dollar(text: str, start: int, end: int) -> bool:
    """Whether a dollar as in `$5` or `data$x` has met one that opens a formula."""
    return bool(
        _OPENING_DOLLAR.match(text, end - 1)
        and _LOOSE_DOLLAR.match(text, start - 1)
        and not RELATION_SIGN.search(_TAG.sub("", text[start:end]))
    )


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
