"""Reads one side of a link: its units and scale, its tree and its value."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from verifier.documents.chains import Side
from verifier.documents.doubts import doubt_about_constants
from verifier.documents.masking import CODE
from verifier.exact.errors import Undecided, VerifierError
from verifier.notation.evaluation import CONSTANTS, NAMED_FUNCTIONS
from verifier.notation.grammar import Unreadable, parse_tokens
from verifier.notation.readings import Question, Reading
from verifier.notation.scanner import Token
from verifier.notation.tree import (
    Bracket,
    Node,
    Number,
    Percent,
    Power,
    Product,
    Quotient,
    Signed,
    rewrite,
)

Evaluate = Callable[[Node], Any]

SYMBOLIC = "it has symbols with no value on the page"
EXCLAMATION = Question("a last !", ("a factorial", "punctuation"))
SCALE = Question("a word of scale", ("a factor", "a label"))
SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "percent": -2}

_SCALE_WORD = re.compile(rf"[\s~\\,;]*({'|'.join(SCALES)})s?\b(.*)", re.DOTALL | re.IGNORECASE)
_KNOWN_NAMES = frozenset((*CONSTANTS, *NAMED_FUNCTIONS, "⊤"))
_CARRY_UNITS = frozenset(("NUMBER", "CLOSE", "RBRACE", "POSTFIX"))
_ITALIC_UNITS = re.compile(
    r"[kcm]m|[km]g|ft|lbs?|oz|mph|[KMGT]B|"
    r"(?:bit|byte|day|hour|minute|second|year|week|month|mile|dollar|point|pound|unit)s?|inches|feet"
)


@dataclass(slots=True)
class Expression:
    """A side without its labels. `obstacle` says why it has no value, if that is plain to see."""

    tokens: list[Token]
    doubt: str | None
    obstacle: str | None = None
    has_names: bool = False
    units: list[str] = field(default_factory=list)
    scale: int = 0
    modulus: list[Token] = field(default_factory=list)
    is_ratio: bool = False


@dataclass(slots=True)
class Term:
    """A side that has a value: one tree, or two when it holds ±, the lower sign first."""

    expression: Expression
    trees: list[Node]
    values: list[Any]
    doubt: str | None
    # Set when the value rests on e or π, and the letter may be a name.
    constant_doubt: str | None


def expression_of(side: Side, is_uncertain: Callable[[str], bool]) -> Expression:
    expression = Expression(side.tokens, side.doubt)
    kinds = {token.kind for token in side.tokens}
    if not kinds:
        expression.obstacle = "a side is missing, or stands outside the formula"
    elif "UNKNOWN" in kinds:
        text = next(token.text for token in side.tokens if token.kind == "UNKNOWN")
        expression.obstacle = _unknown(text, is_uncertain(text))
    elif "DOTS" in kinds:
        expression.obstacle = "dots stand for terms that are not on the page"
    elif side.tokens[0].kind == "CLOSE":
        expression.obstacle = "a side starts before the formula does"
    else:
        if "NUMBER" in kinds and not kinds.isdisjoint(("WORDS", "NAME", "POSTFIX", "COLON")):
            _take_labels(expression)
        if "MOD" in kinds or "MODULUS" in kinds:
            _take_modulus(expression)
        expression.has_names = _has_free_names(expression.tokens)
    return expression


def _unknown(text: str, is_uncertain: bool) -> str:
    if text == CODE:
        return "a value is computed by code, which is never run"
    if is_uncertain:
        return f"the value of the macro {text} is uncertain here"
    if text.startswith("_"):
        return "a subscript on a number or a bracket is not read"
    return f"{text[:40]} is not arithmetic, nor a macro defined in the document"


def _take_labels(expression: Expression) -> None:
    """Set aside units, words of scale and degree signs, and read a ratio as a quotient."""
    tokens = _with_italic_unit(expression.tokens)
    kept: list[Token] = []
    after_unit = False
    for place, token in enumerate(tokens):
        follows_value = bool(kept) and kept[-1].kind in _CARRY_UNITS
        if token.kind == "WORDS" and follows_value:
            _take_unit(expression, kept, token)
            after_unit = True
            if place + 1 < len(tokens) and tokens[place + 1].kind in ("CARET", "OPEN", "NUMBER"):
                expression.doubt = "a word in it may be a quantity and not a unit"
                if tokens[place + 1].kind == "CARET":
                    kept += [replace(token, kind="TIMES"), replace(token, kind="NUMBER", text="1")]
            continue
        if token.kind == "WORDS" and after_unit and kept[-1].text == "/":  # miles/hour
            kept.pop()
            expression.units.append("per " + _unit(token.text))
            continue
        after_unit = after_unit and token.text == "/"
        if token.text == "°" and not any(one.kind == "FUNCTION" for one in kept[-200:]):
            expression.doubt = "a degree sign may be a label or a factor"
        elif token.kind == "COLON" and follows_value:
            expression.is_ratio = True
            kept.append(replace(token, kind="COMMA"))
        else:
            if token.kind == "NUMBER" and follows_value and kept[-1].text == "%":
                expression.doubt = "% between numbers may be a remainder"
            kept.append(token)
    expression.tokens = kept


def _take_unit(expression: Expression, kept: list[Token], words: Token) -> None:
    text = words.text
    if scale := _SCALE_WORD.match(text.replace("per cent", "percent")):
        if expression.scale:
            expression.doubt = "it has several words of scale"
        expression.scale, text = SCALES[scale[1].lower()], scale[2]
        kept.append(replace(words, kind="SCALE", text=str(expression.scale)))
    if unit := _unit(text):
        expression.units.append(unit)


def _unit(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", text)).removesuffix("s")


def _with_italic_unit(tokens: list[Token]) -> list[Token]:
    """Join the letters of a unit that was not set as text."""
    start = len(tokens)
    while start and tokens[start - 1].kind == "NAME":
        start -= 1
    word = "".join(token.text for token in tokens[start:])
    if start and tokens[start - 1].kind == "NUMBER" and _ITALIC_UNITS.fullmatch(word):
        return [*tokens[:start], Token("WORDS", word, tokens[start].start, tokens[-1].end)]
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


def read_term(expression: Expression, reading: Reading, evaluate: Evaluate) -> Term | str:
    """The side's value under a reading, or the reason that it has none."""
    tokens = expression.tokens
    if len(tokens) == 2 and tokens[1].text == "!" and reading.choose(EXCLAMATION):
        tokens = tokens[:1]
    elif tokens and tokens[-1].text == "!" and tokens[-2:-1] and "." in tokens[-2].text:
        tokens = tokens[:-1]  # a decimal has no factorial
    try:
        tree = _scaled(tokens, expression.scale, reading)
        if expression.is_ratio:
            tree = _as_quotients(tree)
        trees = [tree]
        if any(token.text in "±∓" for token in tokens if token.kind == "SIGN"):
            trees = [_with_sign(tree, {"±": "-", "∓": "+"}), _with_sign(tree, {"±": "+", "∓": "-"})]
        values = [evaluate(tree) for tree in trees]
    except Unreadable as error:
        return SYMBOLIC if expression.has_names else f"a side cannot be read: {error}"
    except VerifierError as error:
        return str(error)
    return Term(expression, trees, values, expression.doubt, doubt_about_constants(tokens, tree))


def _scaled(tokens: list[Token], scale: int, reading: Reading) -> Node:
    if not scale:
        return parse_tokens(tokens, reading)
    plain = [token for token in tokens if token.kind != "SCALE"]
    if reading.choose(SCALE):
        return parse_tokens(plain, reading)
    if len(plain) == len(tokens) - 1 and tokens[-1].kind == "SCALE" and len(plain) <= 3:
        tree = parse_tokens(plain, reading)
        if scale == SCALES["percent"]:
            return Percent(tree)
        return Product((tree, Power(Number(Fraction(10)), Number(Fraction(scale)))))
    factors: list[Token] = []
    for token in tokens:
        if token.kind == "SCALE" and factors[-1].kind == "NUMBER":
            factors[-1] = replace(factors[-1], text=f"{factors[-1].text}e{token.text}")
        else:
            factors.append(token)
    return parse_tokens(factors, reading)


def _as_quotients(ratio: Node) -> Node:
    """a : b : c is the pair (a/c, b/c)."""
    if not isinstance(ratio, Bracket) or ratio.fences:
        raise Undecided("a colon inside brackets is not read")
    *parts, last = ratio.items
    return Bracket("()", tuple(Quotient(part, last) for part in parts))


def _with_sign(tree: Node, signs: dict[str, str]) -> Node:
    def choose(node: Node) -> Node:
        return (
            replace(node, sign=signs.get(node.sign, node.sign))
            if isinstance(node, Signed)
            else node
        )

    return rewrite(tree, choose)
