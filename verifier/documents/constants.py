"""Whether e and π are the constants, or may be names: a residual, a proportion, a policy."""

from fractions import Fraction

from verifier.notation.tokens import Token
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

_E, _PI = Name("e"), Name("pi")


def doubt_about_constants(tokens: list[Token], tree: Node) -> str | None:
    letters = {token.text for token in tokens if token.kind == "NAME"}
    if "e" in letters and not any(map(_shows_e, walk(tree))):
        return "e may be a name here"
    if "pi" in letters and not any(map(_shows_pi, walk(tree))):
        return "π may be a name here"
    return None


def _shows_e(node: Node) -> bool:
    match node:
        case Power(base, exponent) if base == _E:
            return exponent != Number(Fraction(2))
        case Quotient(_, denominator):
            return denominator in (_E, Power(_E, Number(Fraction(2))))
        case Operation("log" | "ln", operands):
            return any(part == _E for operand in operands for part in walk(operand))
    return False


def _shows_pi(node: Node) -> bool:
    match node:
        case Operation("sqrt" | "sin" | "cos" | "tan", (operand,)):
            parts = list(walk(operand))
            return parts.count(_PI) == 1 and not any(isinstance(part, Call) for part in parts)
        case Quotient(numerator, Number()):
            return numerator == Power(_PI, Number(Fraction(2)))
        case Quotient(Number(), denominator):
            return isinstance(denominator, Product) and _PI in denominator.factors
        case Product(factors) if _PI in factors:  # an area or a volume
            return any(isinstance(factor, Power) and factor.base != _PI for factor in factors)
    return False
