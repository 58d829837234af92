"""Numerals: grouped digits, decimal commas, repeating and trailing digits, powers of ten."""

import re
from fractions import Fraction

from verifier.exact.reading import read_fraction
from verifier.notation.readings import COMMA, POINT, Reading
from verifier.notation.tree import Number

_SPACE = r"(?:\\[,;: ]|[ ~\u00a0\u2009\u202f])"
_THREE = r"[0-9]{3}(?![0-9])"
_SEPARATOR = rf"(?: {_SPACE} | ,\\! | \{{,\}} | , | ,{_SPACE}(?=0) )"
_FIRST = r"[1-9][0-9]{0,2}"
# With a space after it, one comma is taken to group digits only where no list is likely.
_WHOLE = rf"""(?: {_FIRST} (?: ,[ ] {_THREE} ){{2,}} | {_FIRST} (?: \. {_THREE} ){{2,}}
    | [1-9][0-9]? ,[ ] {_THREE} (?: (?= \s* \}} ) | (?<!0) (?= \s* (?: \\\\ | \.? \s* \Z ) ) )
    | {_FIRST} (?: {_SEPARATOR} {_THREE} )+ | [0-9]+ )"""
# A bare comma is a decimal comma only if the digits around it are not part of a longer list.
_POINT = r"(?: \. | \{[.,]\} | (?<![0-9],[0-9]) , (?= [0-9]+ (?! [0-9] | [.,][0-9] ) ) )"
_DIGITS = r"(?: [0-9]{3} (?: \\, [0-9]{3} )* \\, [0-9]{1,3} (?![0-9.]) | [0-9]+ )"
_REPEAT = r"(?: \\(?:overline|bar|dot) \s* (?: \{[0-9]+\} | [0-9] ) )"
_DOTS = r"(?: \s* (?: \\[lc]?dots(?![A-Za-z]) | \.\.\.+ | … ) (?! \s* (?: [0-9(] | \.[0-9] ) ) )"
_TAIL = rf"(?: {_DIGITS}? {_REPEAT} | {_DIGITS} {_DOTS}? )"
# Other digits in brackets may be a factor, so documents try them both ways.
_PERIOD = r"(?: 0\. | [0-9]+ (?: , | \{,\} ) ) \( [0-9]+ \) (?! [)^] )"

LATEX_NUMERAL = rf"""(?x:
    (?: {_PERIOD} | {_WHOLE} (?: {_POINT} {_TAIL} )? | \. {_TAIL} )
    (?: [eE] [-+]? [0-9]{{1,4}} (?![0-9]|\.[0-9]) )? )"""
TYPED_NUMERAL = rf"""(?x:
    (?: [0-9]+ (?: \{{,\}} {_THREE} )* (?: \. {_TAIL} )? | \. {_TAIL} )
    (?: [eE] [-+]? [0-9]+ )? )"""

_PLAIN = re.compile(r"[0-9]*\.?[0-9]+")
_LAYOUT = re.compile(rf"{_SPACE}|\\!|\s")
_TRAILING_DOTS = re.compile(r"\\[lc]?dots|\.\.\.+")
_REPEATING = re.compile(r"\\[a-z]+\{?([0-9]+)\}?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[,;][0-9]{3})+(?![0-9])")
_POINTED = re.compile(rf"{_FIRST}(?:(?:\.[0-9]{{3}}){{2,}}|\.[0-9][0-9]0\Z)")
_PARTS = re.compile(r"([0-9]*)\.?([0-9]*)(?:\(([0-9]+)\))?(…)?(?:e(.+))?")


def normalised(numeral: str) -> str:
    """The numeral with `;` for a braced comma, `(6)` for repeating digits and `…` for dots."""
    if _PLAIN.fullmatch(numeral):
        return numeral
    numeral = _LAYOUT.sub("", numeral).replace("{,}", ";").replace("{.}", ".")
    return _REPEATING.sub(r"(\1)", _TRAILING_DOTS.sub("…", numeral)).lower()


def is_grouped(numeral: str) -> bool:
    """Whether its commas can separate thousands."""
    return _GROUPED.match(numeral) is not None


def read_numeral(numeral: str, reading: Reading, span: tuple[int, int]) -> Number:
    """The number that a normalised numeral stands for."""
    if _POINTED.match(numeral) and (len(numeral) > 7 or reading.choose(POINT)):
        numeral = _POINTED.sub(lambda groups: groups[0].replace(".", ""), numeral, count=1)
    if len(numeral) < 20 and _PLAIN.fullmatch(numeral):
        whole, _, decimals = numeral.partition(".")
        return Number(
            Fraction(int(whole + decimals), 10 ** len(decimals)), len(decimals), span=span
        )
    commas = numeral.count(",") + numeral.count(";")
    if commas:
        grouped = _GROUPED.match(numeral)
        if grouped and (grouped.end() < len(numeral) or commas > 1 or not reading.choose(COMMA)):
            numeral = re.sub("[,;]", "", grouped[0]) + numeral[grouped.end() :]
        numeral = re.sub("[,;]", ".", numeral)
    parts = _PARTS.fullmatch(numeral)
    if parts is None:
        return Number(read_fraction(numeral), span=span)  # which refuses it, and says why
    whole, decimals, repeating, dots, exponent = parts.groups()
    value = read_fraction(f"{whole or 0}.{decimals}e{exponent or 0}")
    places = len(decimals) - int(exponent or 0)
    if repeating:
        tail = read_fraction(repeating) / (10 ** len(repeating) - 1)
        return Number(value + tail / Fraction(10) ** places, None, span=span)
    return Number(value, places, bool(dots), span=span)
