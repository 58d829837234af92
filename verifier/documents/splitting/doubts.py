"""Signs that a side may not mean what it seems to. A link with a doubt is never called wrong."""

from fractions import Fraction
from itertools import pairwise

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


def doubt_about_constants(tokens: list[Token], tree: Node) -> str | None:
    """e and π may be names: a residual, a proportion, a policy."""
    letters = {token.text for token in tokens if token.kind == "NAME"}
    if "e" in letters and not any(map(_shows_e, walk(tree))):
        return "e may be a name here"
    if "pi" in letters and not any(map(_shows_pi, walk(tree))):
        return "π may be a name here"
    return None


def _shows_e(node: Node) -> bool:
    match node:
        case Power(base, exponent) if base == _E:
            return exponent != _TWO
        case Quotient(_, denominator):
            return denominator in (_E, Power(_E, _TWO))
        case Operation("log" | "ln" | "sqrt", operands):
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
    if any(token.kind == "UNKNOWN" and token.text[:1] != "_" for token in tokens):
        return True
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
