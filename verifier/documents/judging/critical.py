r"""Critical values with numbers for subscripts: `t_{9, 0.975}`, `z_{0.025}`, `\chi^2_{0.05}(4)`.

Books differ on the tail, on the order and on one side or two, so each convention is tried.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from verifier.documents.claims import Ruling
from verifier.documents.judging.verdicts import decimal
from verifier.documents.printed import PrintedNumber, printed
from verifier.documents.splitting.chains import Side
from verifier.exact.elementary import calculate
from verifier.exact.errors import VerifierError
from verifier.exact.functions import absolute
from verifier.exact.real import Real
from verifier.exact.signs import compare
from verifier.meaning.evaluation import value_of
from verifier.notation.grammar import parse, parse_tokens
from verifier.notation.readings import Reading

_SYMBOL = re.compile(r"(?P<sign>[-±]?)(?P<letter>[zZtF]|chi)\*?_(?P<rest>[-0-9.,;/%()^{}\\*⋆∞]+)")
_SQUARE, _STAR = "^{2}", re.compile(r"\^\{[*⋆]\}")
# R's word for the law, and how many degrees of freedom it has.
_LAWS = {"z": ("norm", 0), "Z": ("norm", 0), "t": ("t", 1), "chi": ("chisq", 1), "F": ("f", 2)}
_LARGEST_TAIL = Fraction(1, 4)
_MOST_DEGREES = 10**6


class _Critical(NamedTuple):
    sign: str
    word: str
    level: Fraction
    parameters: tuple[Fraction, ...]

    def readings(self) -> Iterator[tuple[str, Real]]:
        level, tail = self.level, min(self.level, 1 - self.level)
        for words, share in (
            (f"{_shown(level)} above it", 1 - level),
            (f"{_shown(level)} below it", level),
            (f"{_shown(tail)} in two tails", 1 - tail / 2),
            (f"{_shown(tail)} in two tails", tail / 2),
        ):
            value = calculate(f"q{self.word}", share, *self.parameters)
            yield words, -value if self.sign == "-" else value


def critical_ruling(left: Side, sign: str, right: Side) -> Ruling | None:
    """None unless one side is a critical value and the other a decimal."""
    if sign not in ("=", "≈"):
        return None
    for symbol, result in ((left, right), (right, left)):
        if result.is_numeral and 0 < len(symbol.tokens) < 30 and not (symbol.doubt or result.doubt):
            try:
                if critical := _critical(symbol):
                    return _judged(critical, result)
            except VerifierError:
                return None
    return None


def _critical(side: Side) -> _Critical | None:
    # A number of its own, after the name, would run into the subscript.
    if any((a.kind, b.kind) == ("NAME", "NUMBER") for a, b in pairwise(side.tokens)):
        return None
    if not (match := _SYMBOL.fullmatch(side.text)):
        return None
    rest = _STAR.sub("", match["rest"])
    if (_SQUARE in rest) != (match["letter"] == "chi"):
        return None
    rest = re.sub(r"(?<![\d.])0,(?=\d)", "0.", rest.replace(_SQUARE, ""))
    rest = re.sub(r"\^\{(\(.*\))\}", r"\1", rest)
    if "^" in rest or re.search(r"\)[^(,;]", rest):
        return None
    parts = [part for part in re.split(r"[,;()]", rest) if part]
    word, count = _LAWS[match["letter"]]
    if word == "t" and "∞" in parts:
        word, count, parts = "norm", 0, [part for part in parts if part != "∞"]
    numbers = [value_of(parse(part)) for part in parts]
    levels = [one for one in numbers if isinstance(one, Fraction) and 0 < one < 1]
    degrees = [one for one in numbers if isinstance(one, Fraction) and 1 <= one <= _MOST_DEGREES]
    if (len(levels), len(degrees), len(numbers)) != (1, count, count + 1):
        return None
    return _Critical(match["sign"], word, levels[0], tuple(degrees) or (Fraction(0), Fraction(1)))


def _judged(critical: _Critical, result: Side) -> Ruling | None:
    tokens = [token for token in result.tokens if token.text != "±"]
    number = printed(parse_tokens(tokens, Reading()))
    if number is None or not number.places or any(token.kind == "POSTFIX" for token in tokens):
        return None
    readings = list(critical.readings())
    for words, value in readings:
        if number.grade(value) == "rounded":
            reason = f"it is the point with {words}, to the digits printed"
            return Ruling("rounded", reason, decimal(value))
    if _is_something_else(critical, number):
        return None
    words, value = readings[0]
    for other in readings[1:]:
        if compare(absolute(other[1] - number.value), absolute(value - number.value)) < 0:
            words, value = other
    reason = f"the point with {words} is {decimal(value)}"
    if number.grade(value) == "loose":
        return Ruling(
            "loose", f"{reason}: the last digit is off", decimal(value), number.show(value)
        )
    return Ruling("suspect", f"{reason}, and no other usual convention is nearer", decimal(value))


def _is_something_else(critical: _Critical, number: PrintedNumber) -> bool:
    """An unusual level may be a time or a place, and `F_{3,12}(0.05)` a distribution function."""
    if min(critical.level, 1 - critical.level) > _LARGEST_TAIL:
        return True
    return bool(number.grade(calculate(f"p{critical.word}", critical.level, *critical.parameters)))


def _shown(share: Fraction) -> str:
    return f"{float(share):g}"
