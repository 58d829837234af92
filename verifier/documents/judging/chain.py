"""The verdicts on a whole chain, under the one reading that serves it best."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from verifier.documents.claims import Ruling, withheld
from verifier.documents.doubts import Doubt
from verifier.documents.judging.identities import is_identity
from verifier.documents.judging.links import are_far, judge_congruence, judge_link
from verifier.documents.judging.valuation import REMARK, Context, Valuation, ValuedSide
from verifier.documents.splitting.chains import Chain
from verifier.documents.splitting.lookalikes import may_be_two_sides, missing_braces, other_meaning
from verifier.documents.splitting.sides import Expression, expression_of
from verifier.exact.errors import VerifierError
from verifier.notation.grammar import parse_tokens
from verifier.notation.readings import (
    BRACKETED_COMMA,
    COLUMN,
    COMMA,
    LISTED_COMMA,
    POINT,
    Question,
    Reading,
)
from verifier.notation.tree import Node

# Combinations of readings tried on one chain, and its links under all of them together.
MAX_READINGS = 48
MAX_READ_LINKS = 500

Choice = dict[Question, int]
# Combinations of readings tried on one chain, and its links under all of them together.
MAX_READINGS = 48
MAX_READ_LINKS = 500
# How many sides back a counterpart is looked for.
_MEMORY = 6
_EQUALITIES = ("=", "≈", "≡")
_LISTED = re.compile("[1-9][0-9]*,(?:[0-9]{1,2}|[0-9]{4,})")
_TOO_PLAIN_TO_NAME = (COMMA, POINT, BRACKETED_COMMA, LISTED_COMMA, COLUMN, REMARK)


class Link(NamedTuple):
    """A ruling on the sign before side `right`. `left` may lie beyond symbolic sides."""

    left: int
    right: int
    ruling: Ruling
    # The `right` of an earlier wrong link, if this one returns to the value before it.
    undoes: int | None = None

    def with_note(self, note: str) -> "Link":
        return self._replace(ruling=replace(self.ruling, reason=self.ruling.reason + note))


class Slip(NamedTuple):
    """A side that a wrong link led to, and the equal sides that it left."""

    side: int
    before: list[int]


@dataclass(slots=True)
class Trial:
    """The links of a chain under one reading."""

    answers: Choice
    reading: Reading
    links: list[Link]

    @property
    def merit(self) -> tuple[int, int, bool]:
        """How well the reading serves the chain. Of equals, the more usual one is taken."""
        held = sum(link.ruling.holds for link in self.links)
        verdicts = [link.ruling.verdict for link in self.links]
        # Another separator makes other numbers, so it must do better than loose.
        loose = 0 if self.answers.get(COMMA) or self.answers.get(POINT) else verdicts.count("loose")
        # Columns that have no value as vectors can only be binomial coefficients.
        return held + loose, held, "wrong" in verdicts and self.answers.keys() <= {COLUMN}

    def named_links(self) -> list[Link]:
        named = " and ".join(
            f"{question.topic} as {question.answers[answer]}"
            for question, answer in self.reading.asked.items()
            if answer or question not in _TOO_PLAIN_TO_NAME
        )
        return [
            link.with_note(f" (reading {named})")
            if named and link.ruling.verdict != "unchecked"
            else link
            for link in self.links
        ]


def judge_chain(chain: Chain, context: Context) -> list[Link]:
    last = chain.sides[-1]
    expressions = [expression_of(side, side is last, context.is_uncertain) for side in chain.sides]
    _doubt_middle_sides(chain, expressions)
    trials: list[Trial] = []
    pending: list[Choice] = [{}]
    for answers in pending:
        reading = Reading(answers)
        links = _ChainJudge(chain, Valuation(expressions, context, reading)).links()
        if not reading.asked and not trials:
            return links
        trials.append(Trial(answers, reading, links))
        if all(link.ruling.holds for link in links):
            return trials[-1].named_links()
        pending += (other for other in _neighbours(answers, reading, chain) if other not in pending)
        if len(trials) >= MAX_READINGS or len(trials) * len(links) > MAX_READ_LINKS:
            break
    links = max(trials, key=lambda trial: trial.merit).named_links()
    if len(pending) == len(trials):
        return links
    untried = withheld(Doubt.TOO_MANY_READINGS)
    return [link if link.ruling.holds else link._replace(ruling=untried) for link in links]


def _neighbours(answers: Choice, reading: Reading, chain: Chain) -> Iterator[Choice]:
    numerals = (t.text for side in chain.sides for t in side.tokens if t.kind == "NUMBER")
    has_points = any("." in numeral for numeral in numerals)
    for question in reading.asked:
        if question not in answers and not (question == COMMA and has_points):
            yield from ({**answers, question: n} for n in range(1, len(question.answers)))


def _doubt_middle_sides(chain: Chain, expressions: list[Expression]) -> None:
    """In `P X ≥ 2 = 0.3` the 2 belongs to the event, and `1+1=2,2+2=4` has no 2.2 in it."""
    if len(chain.signs) < 2:
        return
    commas = [
        t for side in chain.sides for t in side.tokens if t.kind == "NUMBER" and "," in t.text
    ]
    for place in range(1, len(chain.signs)):
        side, previous = chain.sides[place], expressions[place - 1]
        if len(commas) == 1 and side.tokens[:1] == commas and _LISTED.fullmatch(commas[0].text):
            expressions[place].doubt = Doubt.COMMA_BETWEEN_STATEMENTS
            expressions[place].obstacle = withheld(Doubt.COMMA_BETWEEN_STATEMENTS)
        before, after = chain.signs[place - 1].text, chain.signs[place].text
        if after in _EQUALITIES and (previous.has_names or previous.obstacle) and side.is_numeral:
            is_count = all(token.text.isdigit() for token in side.tokens)
            if before not in _EQUALITIES or (is_count and chain.sides[place + 1].is_numeral):
                expressions[place].doubt = Doubt.NUMBER_OF_EVENT


class _ChainJudge:
    """Goes along a chain, holding each side against the last one that has a value."""

    def __init__(self, chain: Chain, values: Valuation) -> None:
        self.chain, self.values, self.expressions = chain, values, values.expressions
        self.signs = [token.text for token in chain.signs]

    def links(self) -> list[Link]:
        if self.values.obstacles.count(None) < 2:
            return [self._symbolic_link(right) for right in range(1, len(self.expressions))]
        links = list(self._walk())
        undone = {link.undoes for link in links}
        note = "; the ends of the chain agree, so the slip is in this step"
        return [link.with_note(note) if link.right in undone else link for link in links]

    def _walk(self) -> Iterator[Link]:
        equal: list[int] = []  # the sides so far that are equal up to rounding
        slip: Slip | None = None
        for right, sign in enumerate(self.signs, 1):
            if self._valued(right - 1):
                equal = [*equal[-_MEMORY:], right - 1]
            if sign not in _EQUALITIES:
                yield self._link([right - 1] if right - 1 in equal else [], right)
                equal, slip = [], None
                continue
            link = self._link(equal, right)
            if slip and self._returns(link, slip):
                link = link._replace(ruling=withheld(Doubt.SAME_SLIP), undoes=slip.side)
                equal, slip = slip.before, None
            elif link.ruling.verdict == "wrong":
                equal, slip = [], Slip(right, equal)
            elif link.ruling.verdict == "unchecked" and equal and self._are_far(equal[-1], right):
                equal = []  # what lies before an open link vouches for nothing after it
            yield link

    def _returns(self, link: Link, slip: Slip) -> bool:
        """Whether a link fails only because it goes back to the value before the slip."""
        if not link.ruling.fails:
            return False
        resumed = self._compare(slip.before, link.right)
        return resumed.holds or (link.ruling.verdict, resumed.verdict) == ("wrong", "loose")

    def _valued(self, *places: int) -> list[ValuedSide]:
        return [side for place in places if isinstance(side := self.values[place], ValuedSide)]

    def _are_far(self, left: int, right: int) -> bool:
        sides = self._valued(left, right)
        return len(sides) == 2 and are_far(*sides)

    def _symbolic_link(self, right: int) -> Link:
        """A link of which one side, at least, has no value."""
        left = right - 1
        if self.signs[left] == "=" and is_identity(self.expressions[left], self.expressions[right]):
            return Link(left, right, Ruling("exact", "an identity, for all values of its letters"))
        obstacle = self.values.obstacles[left] or self.values.obstacles[right]
        reason = obstacle or self.values[right if self._valued(left) else left]
        assert isinstance(reason, Ruling)
        return Link(left, right, reason)

    def _link(self, equal: list[int], right: int) -> Link:
        """The link from the last of the equal sides, unless its setting excuses a failure."""
        if not (equal and self._valued(right)):
            return self._symbolic_link(right)
        left, ruling = equal[-1], self._compare(equal, right)
        if not ruling.fails:
            return Link(left, right, ruling)
        if doubt := self._excuse(left, right):
            return Link(left, right, withheld(doubt))
        for side in (left, right):
            if advice := missing_braces(self.expressions[side].tokens):
                ruling = replace(ruling, reason=f"{ruling.reason}; {advice}", expected=None)
        return Link(left, right, ruling)

    def _excuse(self, left: int, right: int) -> Doubt | None:
        sides = self.chain.sides
        if self.chain.withdrawn and self.signs[right - 1] == "=":
            return Doubt.TAKEN_BACK
        if self.chain.is_aside and (sides[left].is_name or sides[right].is_name):
            return Doubt.CONDITION
        if meaning := other_meaning(sides[left], self.chain.signs[right - 1], sides[right]):
            return meaning
        for place in range(left + 1, right):
            between = self.expressions[place]
            if between.doubt or may_be_two_sides(between.tokens):
                return Doubt.END_BETWEEN_NUMBERS
            if set(self.signs[place - 1 : place + 1]) != {"="}:
                return Doubt.NEAR_SYMBOLS
        return None

    def _compare(self, equal: list[int], right: int) -> Ruling:
        *earlier, first, second = self._valued(*equal, right)
        sign, evaluate = self.signs[right - 1], self.values.afresh()
        if sign == "?":
            return withheld(Doubt.QUESTION)
        try:
            if modulus := self._modulus(second.expression):
                if sign not in _EQUALITIES:
                    return withheld(Doubt.ORDER_UNDER_MODULUS)
                return judge_congruence(first, second, evaluate(modulus))
            if sign == "≡":
                first = replace(first, doubt=Doubt.TRIPLE_BAR)
            return judge_link(first, sign, second, earlier, evaluate)
        except VerifierError as error:
            return withheld(error)

    def _modulus(self, side: Expression) -> Node | None:
        """A modulus at the end of a side or a chain governs the whole relation."""
        tokens = side.modulus or self.expressions[-1].modulus
        if not tokens and len(side.tokens) > 2 and side.tokens[-2].kind == "MOD":
            tokens = side.tokens[-1:]
        return parse_tokens(tokens, self.values.reading) if tokens else None
