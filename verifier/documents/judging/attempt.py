"""The links of a chain under one reading."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from verifier.documents.claims import Finding
from verifier.documents.judging.identities import is_identity
from verifier.documents.judging.links import are_far, judge_congruence, judge_link
from verifier.documents.judging.terms import Term, read_term
from verifier.documents.splitting.chains import Chain
from verifier.documents.splitting.doubts import may_be_two_sides, missing_braces, other_meaning
from verifier.documents.splitting.sides import SYMBOLIC, Expression
from verifier.exact.errors import Undecided, VerifierError
from verifier.notation.evaluation import Evaluator, UnknownName
from verifier.notation.grammar import parse_tokens
from verifier.notation.readings import Reading
from verifier.notation.tree import Name, Node, walk

if TYPE_CHECKING:
    from verifier.notation.model import Model

EQUALITIES = ("=", "≈", "≡")
# How many sides back a counterpart is looked for.
_MEMORY = 6
# What one question to a model counts for, in steps of the evaluator.
_MODEL_STEPS = 1000


@dataclass
class Context:
    """What a document has established by the time a chain is reached."""

    log_base: str | None
    is_uncertain: Callable[[str], bool]
    model: Model | None = None
    # Names that still have their old meaning, because the declaration to replace it was refused.
    stale: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Link:
    """A finding on the sign before side `right`. `left` may lie beyond symbolic sides."""

    left: int
    right: int
    finding: Finding


class Attempt:
    def __init__(
        self, chain: Chain, expressions: list[Expression], context: Context, reading: Reading
    ) -> None:
        self.chain = chain
        self.expressions = expressions
        self.model = None if context.stale else context.model
        self.reading = reading
        self.log_base = context.log_base
        self.signs = [token.text for token in chain.signs]
        # Why each side has no value, where that is plain without parsing it.
        self.obstacles = [
            side.obstacle or (SYMBOLIC if side.has_names and self.model is None else None)
            for side in expressions
        ]
        self.terms: dict[int, Term | str] = {}

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(log_base=self.log_base, reading=self.reading)

    def links(self) -> list[Link]:
        if self.obstacles.count(None) < 2:
            return [self._symbolic_link(right) for right in range(1, len(self.expressions))]
        links = []
        # The sides so far that are equal up to rounding; and the last slip, with those before it.
        equal: list[int] = []
        slip: tuple[Finding, list[int]] | None = None
        for right, sign in enumerate(self.signs, 1):
            if self._has_value(right - 1):
                equal = [*equal[-_MEMORY:], right - 1]
            if sign not in EQUALITIES:
                equal, slip = equal[-1:] if right - 1 in equal else [], None
            if equal and self._has_value(right):
                link = Link(equal[-1], right, self._judge(equal, right))
            else:
                link = self._symbolic_link(right)
            links.append(link)
            if sign not in EQUALITIES:
                equal = []
            elif link.finding.verdict in ("wrong", "loose"):
                resumed = self._compare(slip[1], right) if slip else None
                is_wrong = link.finding.verdict == "wrong"
                if (
                    slip
                    and resumed
                    and (resumed.holds or (is_wrong and resumed.verdict == "loose"))
                ):
                    slip[0].reason += "; the ends of the chain agree, so the slip is in this step"
                    link.finding = Finding("unchecked", "it is the slip reported before it")
                    equal, slip = slip[1], None
                elif is_wrong:
                    equal, slip = [], (link.finding, equal)
            elif not link.finding.holds and equal and self._are_far(equal[-1], right):
                equal = []  # what lies before an open link vouches for nothing after it
        return links

    def _evaluate(self, tree: Node) -> Any:
        if self.model and any(isinstance(node, Name) for node in walk(tree)):
            self.evaluator.spend(_MODEL_STEPS)
            return self.model.value(tree)
        self.evaluator.terms = 0
        try:
            return self.evaluator.evaluate(tree)
        except UnknownName:
            raise Undecided(SYMBOLIC) from None

    def _term(self, place: int) -> Term | str:
        if place not in self.terms:
            self.evaluator.work = 0
            self.terms[place] = self.obstacles[place] or read_term(
                self.expressions[place], self.reading, self._evaluate
            )
        return self.terms[place]

    def _has_value(self, place: int) -> bool:
        return isinstance(self._term(place), Term)

    def _are_far(self, left: int, right: int) -> bool:
        first, second = self._term(left), self._term(right)
        return isinstance(first, Term) and isinstance(second, Term) and are_far(first, second)

    def _symbolic_link(self, right: int) -> Link:
        """A link of which one side, at least, has no value."""
        left = right - 1
        if self.signs[left] == "=" and is_identity(self.expressions[left], self.expressions[right]):
            return Link(left, right, Finding("exact", "an identity, for all values of its letters"))
        obstacle = self.obstacles[left] or self.obstacles[right]
        reason = obstacle or self._term(right if self._has_value(left) else left)
        return Link(left, right, Finding("unchecked", str(reason)))

    def _judge(self, equal: list[int], right: int) -> Finding:
        """The link from the last of the equal sides, unless its setting excuses a failure."""
        finding, left = self._compare(equal, right), equal[-1]
        if finding.verdict not in ("wrong", "loose"):
            return finding
        if self.chain.withdrawn and self.signs[right - 1] == "=":
            return Finding("unchecked", "the next row takes this equality back")
        sides = self.chain.sides
        if self.chain.is_aside and any(sides[end].is_name for end in (left, right)):
            return Finding("unchecked", "it may be a condition on the name, and not a claim")
        if meaning := other_meaning(sides[left], self.chain.signs[right - 1], sides[right]):
            return Finding("unchecked", meaning)
        for place in range(left + 1, right):
            between = self.expressions[place]
            if between.doubt or may_be_two_sides(between.tokens):
                return Finding("unchecked", "what stands between the numbers may end the chain")
            if set(self.signs[place - 1 : place + 1]) != {"="}:
                return Finding("unchecked", "≈ through a symbolic side states no precision")
        for side in (left, right):
            if advice := missing_braces(self.expressions[side].tokens):
                finding.reason, finding.expected = f"{finding.reason}; {advice}", None
        return finding

    def _compare(self, equal: list[int], right: int) -> Finding:
        *earlier, first, second = (
            term for place in (*equal, right) if isinstance(term := self._term(place), Term)
        )
        sign = self.signs[right - 1]
        self.evaluator.work = 0
        try:
            if sign == "?":
                raise Undecided("it is put as a question or a supposition")
            if modulus := self._modulus(second.expression):
                if sign not in EQUALITIES:
                    raise Undecided("only equalities are checked under a modulus")
                return judge_congruence(first, second, self._evaluate(modulus))
            if sign == "≡":
                first = replace(first, doubt="≡ may be a congruence or a definition")
            return judge_link(first, sign, second, earlier, self._evaluate)
        except VerifierError as error:
            return Finding("unchecked", str(error))

    def _modulus(self, side: Expression) -> Node | None:
        """A modulus at the end of a side or a chain governs the whole relation."""
        tokens = side.modulus or self.expressions[-1].modulus
        if not tokens and len(side.tokens) > 2 and side.tokens[-2].kind == "MOD":
            tokens = side.tokens[-1:]
        return parse_tokens(tokens, self.reading) if tokens else None
