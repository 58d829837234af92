"""Sorts the tokens of one side into arithmetic and labels: units, scale, modulus, remark."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from verifier.documents.claims import Ruling, withheld
from verifier.documents.doubts import Doubt
from verifier.documents.finding.masking import CODE
from verifier.documents.splitting.chains import Side
from verifier.documents.splitting.idioms import may_hold_idioms, with_idioms
from verifier.documents.splitting.r_calls import with_r_calls
from verifier.exact.elementary import BY_LETTER
from verifier.exact.errors import VerifierError
from verifier.meaning.naming import CONSTANTS
from verifier.notation.grammar import parse_tokens
from verifier.notation.readings import Reading
from verifier.notation.scanner import Token
from verifier.notation.terminals import CLOSERS, OPENERS

_MULTIPLES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
# Words after a number, with their power of ten. None comes after a word that begins it.
SCALES = {
    **_MULTIPLES,
    **{f"per {word}": -power for word, power in _MULTIPLES.items()},
    **{f"per {10**power:{comma}}": -power for power in range(6, 1, -1) for comma in (",", "")},
    "percent": -2,
    "cents": -2,
}

_SCALE_WORD = re.compile(rf"[\s~\\,;]*({'|'.join(SCALES)})s?\b(.*)", re.DOTALL | re.IGNORECASE)
_GROUPING = re.compile(r"(?<=[0-9])(?:\{,\}|\\,|[ ~])(?=000)")
_KNOWN_NAMES = frozenset((*CONSTANTS, *BY_LETTER, "⊤"))
_CARRY_UNITS = frozenset(("NUMBER", "CLOSE", "RBRACE", "POSTFIX"))
_POWER_OF_UNIT = ["NUMBER", "WORDS", "CARET", "LBRACE", "NUMBER", "RBRACE"]
_QUANTITY = re.compile("(?!(?:and|or|not|in|given)$)[A-Za-z][-A-Za-z.]*")
_BETWEEN_NUMBERS = re.compile("NUMBER SIGN DOTS SIGN NUMBER(?! NAME| OPEN)")
_START = Token("", "", 0, 0)
_ITALIC_UNITS = re.compile(r"[kcm]m|[km]g|ft|lbs?|oz|mph|[KMGT]B|bit|day|(?=.*[aeiou])[a-z]{4,}")


@dataclass(slots=True)
class Expression:
    """A side without its labels. `obstacle` says why it has no value, if that is plain to see."""

    tokens: list[Token]
    doubt: Doubt | None
    obstacle: Ruling | None = None
    has_names: bool = False
    units: list[str] = field(default_factory=list)
    scale: str = ""
    modulus: list[Token] = field(default_factory=list)
    is_ratio: bool = False
    # Where a last bracket starts that may be a remark on the result, as in `0.25 (25%)`.
    remark: int = 0
    next_word: str = ""


def expression_of(side: Side, is_last: bool, is_uncertain: Callable[[str], bool]) -> Expression:
    expression = Expression(side.tokens, side.doubt, next_word=side.next_word)
    if any(token.kind in ("NAME", "WORDS") for token in side.tokens):
        expression.tokens = with_r_calls(side.tokens)
    if is_last and side.tokens and side.tokens[-1].kind == "CLOSE":
        _take_remark(expression)
    tokens = expression.tokens
    kinds = {token.kind for token in tokens}
    if "STRIKE" in kinds:
        tokens = expression.tokens = [token for token in tokens if token.kind != "STRIKE"]
        expression.doubt, expression.remark = Doubt.CANCELLED, 0
    if not tokens:
        expression.obstacle = withheld(Doubt.MISSING_SIDE)
    elif "UNKNOWN" in kinds:
        text = next(token.text for token in tokens if token.kind == "UNKNOWN")
        expression.obstacle = _unknown(text, is_uncertain(text))
    elif tokens[0].kind == "CLOSE":
        expression.obstacle = withheld(Doubt.UNOPENED_BRACKET)
    elif "DOTS" in kinds:
        _weigh_dots(expression)
    if expression.obstacle:
        return expression
    if "WORDS" in kinds:
        tokens = expression.tokens = _with_quantities(expression.tokens)
    if "NUMBER" in kinds and len(tokens) > 1:
        if may_hold_idioms(tokens):
            expression.tokens, doubt = with_idioms(expression.tokens)
            expression.doubt = expression.doubt or doubt
        if tokens[-1].kind == "NAME" or not kinds.isdisjoint(("WORDS", "POSTFIX", "COLON")):
            _take_labels(expression)
    if "MOD" in kinds or "MODULUS" in kinds:
        _take_modulus(expression)
    expression.has_names = _has_free_names(expression.tokens)
    return expression


def _weigh_dots(expression: Expression) -> None:
    """The parser fills them in. Between plain numbers that is a guess, as they may be data."""
    tokens = expression.tokens
    if any(token.kind == "MATRIX" and token.text != "cases" for token in tokens):
        expression.obstacle = withheld(Doubt.HIDDEN_TERMS)
    elif not _has_free_names(tokens):
        expression.doubt = Doubt.PROGRESSION
        try:
            parse_tokens(tokens, Reading())
        except VerifierError:
            expression.obstacle = withheld(Doubt.HIDDEN_TERMS)
    elif _BETWEEN_NUMBERS.search(" ".join(token.kind for token in tokens)):
        expression.doubt = Doubt.PROGRESSION


def _with_quantities(tokens: list[Token]) -> list[Token]:
    r"""Among letters, a word such as `\mathrm{RSS}` or `\text{SD}(X)` is a name and no unit."""
    is_symbolic = any(
        (token.kind == "NAME" and token.text not in _KNOWN_NAMES)
        or (token.kind == "WORDS" and token.text.isupper() and before.kind not in _CARRY_UNITS)
        for before, token in pairwise([_START, *tokens])
    )
    if not is_symbolic:
        return tokens
    return [
        replace(token, kind="NAME", text=token.text.strip())
        if token.kind == "WORDS" and _is_quantity(token.text, following)
        else token
        for token, following in pairwise([*tokens, _START])
    ]


def _is_quantity(word: str, following: Token) -> bool:
    if following.kind == "OPEN":
        return bool(_QUANTITY.fullmatch(word.lstrip()))
    return bool(_QUANTITY.fullmatch(word)) and (not word.islower() or following.kind == "CARET")


def _take_remark(expression: Expression) -> None:
    tokens = expression.tokens
    fences = [place for place, token in enumerate(tokens) if token.kind in ("OPEN", "CLOSE")]
    start = fences[0]
    if len(fences) != 2 or not start or tokens[start - 1].end == tokens[start].start:
        return
    if Side(tokens[:start]).is_numeral:
        inside = [token.kind for token in tokens[start + 1 : -1]]
        if inside == ["WORDS"] or "RELATION" in inside:
            expression.tokens = tokens[:start]
            if inside == ["WORDS"]:
                expression.doubt = Doubt.WORDS_IN_BRACKETS
        elif Side(tokens[start + 1 : -1]).is_numeral:
            expression.remark = start


def _unknown(text: str, is_uncertain: bool) -> Ruling:
    if text == CODE:
        return withheld(Doubt.COMPUTED)
    if is_uncertain:
        return withheld(Doubt.UNCERTAIN_MACRO, text)
    return withheld(Doubt.SUBSCRIPT if text.startswith("_") else Doubt.UNKNOWN_SYMBOL, text[:40])


def _take_labels(expression: Expression) -> None:
    """Set aside units, words of scale and degree signs, and read a ratio as a quotient."""
    tokens = _with_rate(_with_italic_unit(expression.tokens))
    if not any(token.kind in ("WORDS", "POSTFIX", "COLON") for token in tokens):
        return
    if [token.kind for token in tokens] == _POWER_OF_UNIT:
        tokens = tokens[:2]
    kept: list[Token] = []
    after_unit = False
    for place, token in enumerate(tokens):
        follows_value = bool(kept) and kept[-1].kind in _CARRY_UNITS
        if token.kind == "WORDS" and follows_value:
            _take_unit(expression, kept, token)
            after_unit = True
            if place + 1 < len(tokens) and tokens[place + 1].kind in ("CARET", "OPEN", "NUMBER"):
                expression.doubt = Doubt.WORD_AS_QUANTITY
                if tokens[place + 1].kind == "CARET":
                    kept += [replace(token, kind="TIMES"), replace(token, kind="NUMBER", text="1")]
            continue
        if token.kind == "WORDS" and after_unit and kept[-1].text == "/":  # miles/hour
            kept.pop()
            expression.units.append(_unit(token.text))
            continue
        after_unit = after_unit and token.text == "/"
        if token.text == "°" and not any(one.kind == "FUNCTION" for one in kept[-20:]):
            expression.doubt = Doubt.DEGREE_SIGN
            if not any(one.kind == "WORDS" for one in tokens[place + 1 : place + 2]):  # as in °C
                expression.units.append("°")
        elif token.kind == "COLON" and follows_value and not _is_in_formula(kept):
            expression.is_ratio = True
            kept.append(replace(token, kind="COMMA"))
        else:
            if token.kind == "NUMBER" and follows_value and kept[-1].text == "%":
                expression.doubt = Doubt.PERCENT_AS_REMAINDER
            kept.append(token)
    if len(kept) != len(expression.tokens):
        expression.remark = 0
    expression.tokens = kept


def _is_in_formula(before: list[Token]) -> bool:
    """Whether a colon after these stands in a set or under a sum sign, and is no ratio."""
    depth = sum((token.kind in OPENERS) - (token.kind in CLOSERS) for token in before[-100:])
    return depth > 0 and any(token.kind == "NAME" for token in before[-100:])


def _take_unit(expression: Expression, kept: list[Token], words: Token) -> None:
    text = words.text
    if scale := _SCALE_WORD.match(_GROUPING.sub(",", text.replace("per cent", "percent"))):
        if expression.scale:
            expression.doubt = Doubt.SEVERAL_SCALES
        expression.scale, text = scale[1].lower(), scale[2]
        kept.append(replace(words, kind="SCALE", text=str(SCALES[expression.scale])))
    if unit := _unit(text).removeprefix("per "):
        expression.units.append(unit)
        if unit.isupper():
            expression.doubt = Doubt.CAPITALS_AS_QUANTITY


def _unit(text: str) -> str:
    return " ".join(map(singular, re.findall(r"[^\W\d_]+", text)))


def singular(word: str) -> str:
    """The s of `s` and `ms` is the second, and no plural."""
    return word.removesuffix("s") if len(word) > 2 else word


def _with_italic_unit(tokens: list[Token]) -> list[Token]:
    """Join the letters of a unit that was not set as text."""
    start = len(tokens)
    while start and tokens[start - 1].kind == "NAME" and len(tokens[start - 1].text) == 1:
        start -= 1
    word = "".join(token.text for token in tokens[start:])
    if start and tokens[start - 1].kind == "NUMBER" and _ITALIC_UNITS.fullmatch(word):
        return [*tokens[:start], Token("WORDS", word, tokens[start].start, tokens[-1].end)]
    return tokens


def _with_rate(tokens: list[Token]) -> list[Token]:
    """Join the word and the number of `per 1000`."""
    for place, (word, size) in enumerate(pairwise(tokens)):
        if word.text.strip() == "per" and size.kind == "NUMBER":
            text = "per " + size.text.replace(";", ",")
            if text in SCALES:
                return [*tokens[:place], replace(word, text=text), *tokens[place + 2 :]]
    return tokens


def _take_modulus(expression: Expression) -> None:
    tokens = expression.tokens
    kinds = [token.kind for token in tokens]
    if "MODULUS" in kinds:
        place = kinds.index("MODULUS")
        expression.tokens, expression.modulus = tokens[:place], tokens[place + 1 :]
    elif kinds[-4:] == ["OPEN", "MOD", "NUMBER", "CLOSE"]:
        expression.tokens, expression.modulus = tokens[:-4], tokens[-2:-1]


def _has_free_names(tokens: list[Token]) -> bool:
    names = {token.text for token in tokens if token.kind in ("NAME", "WORDS")} - _KNOWN_NAMES
    if names and any(token.kind in ("BIG", "INTEGRAL", "MATRIX", "COMMA") for token in tokens):
        for place, token in enumerate(tokens[:-1]):
            if token.kind == "DIFFERENTIAL":
                names.discard(tokens[place + 1].text)
            elif token.kind in ("BELOW", "CARET") and place + 2 < len(tokens):
                name = tokens[place + 2].text
                if token.kind == "BELOW" or name == "T":
                    names.discard(name)
    return bool(names)
