"""The value of a side, under one reading."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from verifier.documents.splitting.doubts import doubt_about_constants
from verifier.documents.splitting.sides import SCALES, SYMBOLIC, Expression
from verifier.exact.errors import Undecided, VerifierError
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

EXCLAMATION = Question("a last !", ("a factorial", "punctuation"))
REMARK = Question("a last bracket", ("a factor", "a remark"))
SCALE = Question("a word of scale", ("a factor", "a label"))


@dataclass(slots=True)
class Term:
    """A side that has a value: one tree, or two when it holds ±, the lower sign first."""

    expression: Expression
    trees: list[Node]
    values: list[Any]
    doubt: str | None
    # Set when the value rests on e or π, and the letter may be a name.
    constant_doubt: str | None


def read_term(expression: Expression, reading: Reading, evaluate: Evaluate) -> Term | str:
    """The side's value under a reading, or the reason that it has none."""
    tokens = expression.tokens
    if expression.remark and reading.choose(REMARK):
        tokens = tokens[: expression.remark]
    is_exclaimed = len(tokens) == 2 and tokens[1].text == "!"
    if is_exclaimed and ("." in tokens[0].text or reading.choose(EXCLAMATION)):
        tokens = tokens[:1]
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


def _scaled(tokens: list[Token], scale: str, reading: Reading) -> Node:
    if not scale:
        return parse_tokens(tokens, reading)
    plain = [token for token in tokens if token.kind != "SCALE"]
    if reading.choose(SCALE):
        return parse_tokens(plain, reading)
    if len(plain) == len(tokens) - 1 and tokens[-1].kind == "SCALE" and len(plain) <= 3:
        tree = parse_tokens(plain, reading)
        if scale == "percent":
            return Percent(tree)
        return Product((tree, Power(Number(Fraction(10)), Number(Fraction(SCALES[scale])))))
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
