"""The values of the sides of a chain, under one reading."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from verifier.documents.claims import Ruling, withheld
from verifier.documents.doubts import Doubt, Withheld
from verifier.documents.splitting.lookalikes import doubt_about_constants
from verifier.documents.splitting.sides import SCALES, Expression
from verifier.exact.errors import VerifierError
from verifier.meaning.context import Undeclared
from verifier.meaning.environment import Budget
from verifier.meaning.evaluation import value_of
from verifier.meaning.scope import Scope, names_in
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

if TYPE_CHECKING:
    from verifier.solving.model import Model

Evaluate = Callable[[Node], Any]

EXCLAMATION = Question("a last !", ("a factorial", "punctuation"))
REMARK = Question("a last bracket", ("a factor", "a remark"))
SCALE = Question("a word of scale", ("a factor", "a label"))
# What one question to a model counts for, in steps of the evaluator.
_MODEL_STEPS = 1000
_SYMBOLIC = withheld(Doubt.SYMBOLS)


@dataclass
class Context:
    """What a document has established by the time a chain is reached."""

    log_base: str | None
    is_uncertain: Callable[[str], bool]
    model: Model | None = None
    # Names that still have their old meaning, because the declaration to replace it was refused.
    stale: set[str] = field(default_factory=set)


@dataclass(slots=True)
class ValuedSide:
    """A side that has a value: one tree, or two when it holds ±, the lower sign first."""

    expression: Expression
    trees: list[Node]
    values: list[Any]
    doubt: Doubt | None
    # Set when the value rests on e or π, and the letter may be a name.
    constant_doubt: Doubt | None


class Valuation:
    """Works out each side when it is first asked for."""

    def __init__(self, expressions: list[Expression], context: Context, reading: Reading) -> None:
        self.expressions = expressions
        self.model = None if context.stale else context.model
        self.reading = reading
        self.log_base = context.log_base
        # Why each side has no value, where that is plain without parsing it.
        self.obstacles = [
            side.obstacle or (_SYMBOLIC if side.has_names and self.model is None else None)
            for side in expressions
        ]
        self._sides: dict[int, ValuedSide | Ruling] = {}
        self._memory: dict[Any, Any] = {}

    def __getitem__(self, place: int) -> ValuedSide | Ruling:
        if place not in self._sides:
            self._sides[place] = self.obstacles[place] or _valued(
                self.expressions[place], self.reading, self.afresh()
            )
        return self._sides[place]

    def afresh(self) -> Evaluate:
        """The means to evaluate, with the whole budget of one side or link."""
        return partial(self._evaluate, Budget(memory=self._memory))

    def _evaluate(self, budget: Budget, tree: Node) -> Any:
        budget.terms = 0
        if self.model and names_in(tree):
            budget.spend(_MODEL_STEPS)
            return value_of(tree, self.model.scope, self.reading)
        try:
            return value_of(tree, _bare_scope(self.log_base), self.reading, budget)
        except Undeclared:
            raise Withheld(Doubt.SYMBOLS) from None


@cache
def _bare_scope(log_base: str | None) -> Scope:
    return Scope(log_base=log_base)


def _valued(expression: Expression, reading: Reading, evaluate: Evaluate) -> ValuedSide | Ruling:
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
        return _SYMBOLIC if expression.has_names else withheld(Doubt.UNREADABLE, error)
    except VerifierError as error:
        return withheld(error)
    return ValuedSide(
        expression, trees, values, expression.doubt, doubt_about_constants(tokens, tree)
    )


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
        raise Withheld(Doubt.COLON_IN_BRACKETS)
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
