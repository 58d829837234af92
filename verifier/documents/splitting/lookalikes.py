"""Notation that looks like arithmetic, and is also written with another meaning."""

import re
from collections.abc import Collection
from fractions import Fraction
from itertools import pairwise

from verifier.documents.doubts import Doubt
from verifier.documents.splitting.chains import Side
from verifier.notation.scanner import Token
from verifier.notation.terminals import OPERAND_ENDS
from verifier.notation.tree import (
    Call,
    Name,
    Node,
    Number,
    Operation,
    Power,
    Product,
    Quotient,
    walk,
)

_E, _PI, _TWO = Name("e"), Name("pi"), Number(Fraction(2))
_CYCLES = r"(?:\([1-9]+\)(?:\^\{-?[0-9]\})?)+"
_TUPLE = r"[(\[]-?[0-9]+(?:,-?[0-9]+)+[)\]]"
# Links, in canonical spelling, that are also written with a meaning other than arithmetic.
_LOOKALIKES = {
    f"{_CYCLES}={_CYCLES}": Doubt.CYCLES,
    rf"{_TUPLE}≈{_TUPLE}|\[[0-9]+\]=.+|.+=\[[0-9]+\]": Doubt.INTEGERS_IN_BRACKETS,
    r"[^.]*[)}!]\.[0-9](?:[^.]|(?<=[)}!])\.)*": Doubt.POINT_AS_TIMES,
}


def other_meaning(left: Side, sign: Token, right: Side) -> Doubt | None:
    """Why a link that fails as arithmetic may be meant otherwise."""
    if right.is_restated:
        is_worked = sum(token.kind == "NUMBER" for token in left.tokens) > 2 and right.is_numeral
        if not is_worked:
            return Doubt.RESTATED
    if len(left.tokens) > 1 and left.tokens[-1].text == "!":
        operand, mark = left.tokens[-2:]
        if operand.end < mark.start and mark.end == sign.start:
            return Doubt.NOT_EQUAL
    if _has_item_number(left.tokens):
        return Doubt.ITEM_NUMBER
    if _is_range(left) and re.fullmatch(r"[0-9]*\.[0-9]+%?|[0-9]+%", right.text):
        return Doubt.RANGE
    link = left.text + sign.text + right.text
    return next((why for form, why in _LOOKALIKES.items() if re.fullmatch(form, link)), None)


def _has_item_number(tokens: list[Token]) -> bool:
    """As `(2) 3 + 3` has, but not `(2)(3)`."""
    if len(tokens) < 4 or not re.fullmatch(r"[(\[][1-9][0-9.]{0,4}[)\]]", Side(tokens[:3]).text):
        return False
    following = tokens[3]
    is_apart = tokens[2].end < following.start and following.kind not in ("TIMES", "DIVIDE")
    is_product = following.kind == "OPEN" and Side(tokens[3:6]).text[-1] == ")"
    return is_apart and not is_product and following.text not in "+^"


def _is_range(side: Side) -> bool:
    ends = re.fullmatch("([0-9]{1,4})-([0-9]{1,4})", side.text)
    return ends is not None and int(ends[1]) < int(ends[2])


def doubt_about_constants(tokens: list[Token], tree: Node, named: Collection[str]) -> Doubt | None:
    """e and π may be names: a residual, a proportion, a policy. The page gave `named` a value."""
    letters = {token.text for token in tokens if token.kind == "NAME"}
    if "e" in letters and not any(_shows_e(node, "e" in named) for node in walk(tree)):
        return Doubt.E_AS_NAME
    if "pi" in letters and ("pi" in named or not any(map(_shows_pi, walk(tree)))):
        return Doubt.PI_AS_NAME
    return None


def _shows_e(node: Node, is_named: bool) -> bool:
    match node:
        case Power(base, exponent) if base == _E:
            return exponent != _TWO
        case Quotient(Number(places=0), denominator) if not is_named:
            return denominator == _E
        case Operation("log" | "ln" | "sqrt", operands) if not is_named:
            return any(_E in walk(operand) for operand in operands)
    return False


def _shows_pi(node: Node) -> bool:
    match node:
        case Operation("sqrt" | "sin" | "cos" | "tan", (operand,)):
            parts = list(walk(operand))
            return parts.count(_PI) == 1 and not any(isinstance(part, Call) for part in parts)
        case Quotient(Number(), Product(factors)):
            return _PI in factors
        case Quotient(numerator, Number()):
            return numerator == Power(_PI, _TWO)
        case Product(factors) if _PI in factors:  # an area, a volume, a density
            others = (factor for factor in factors if _PI not in walk(factor))
            return any(isinstance(factor, Power | Operation) for factor in others)
    return False


def may_be_two_sides(tokens: list[Token]) -> bool:
    """As `3 b` is in `a = 1 + 2 = 3 b = 4`, where only a space parts two statements."""
    if unknown := [token.text for token in tokens if token.kind == "UNKNOWN"]:
        return any(text[:1] != "_" for text in unknown)
    if any(token.kind == "UNDER" for token in tokens):  # limits on a bar belong to one side
        return False
    return any(
        first.kind in OPERAND_ENDS and second.kind in ("NAME", "WORDS") and first.end < second.start
        for first, second in pairwise(tokens)
    )


def missing_braces(tokens: list[Token]) -> str | None:
    """The advice for `0.9^12`, of which TeX raises only the 1."""
    for digit, brace, rest in zip(tokens, tokens[1:], tokens[2:], strict=False):
        touching = digit.end == brace.end == rest.start
        if touching and (digit.kind, brace.kind, rest.kind) == ("NUMBER", "RBRACE", "NUMBER"):
            return f"TeX takes only the first digit of {digit.text}{rest.text}, so add braces"
    return None
