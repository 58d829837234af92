"""The verdicts on a whole chain, under the one reading that serves it best."""

from collections.abc import Iterator

from verifier.documents.attempt import EQUALITIES, Attempt, Context, Link
from verifier.documents.chains import Chain
from verifier.documents.limits import MAX_READINGS
from verifier.documents.sides import Expression, expression_of
from verifier.documents.terms import REMARK
from verifier.notation.readings import (
    BRACKETED_COMMA,
    COLUMN,
    COMMA,
    LISTED_COMMA,
    Question,
    Reading,
)

Answers = dict[Question, int]
_TOO_PLAIN_TO_NAME = (COMMA, BRACKETED_COMMA, LISTED_COMMA, COLUMN, REMARK)


def judge_chain(chain: Chain, context: Context) -> list[Link]:
    last = chain.sides[-1]
    expressions = [expression_of(side, side is last, context.is_uncertain) for side in chain.sides]
    _doubt_events(chain, expressions)
    attempts: list[tuple[tuple[int, int], list[Link], Reading]] = []
    pending: list[Answers] = [{}]
    for answers in pending:
        reading = Reading(answers)
        links = Attempt(chain, expressions, context, reading).links()
        if not reading.asked and not attempts:
            return links
        held = sum(link.finding.holds for link in links)
        loose = sum(link.finding.verdict == "loose" for link in links)
        # A decimal comma makes rounded inputs of integers, so it must do better than loose.
        attempts.append(((held + (0 if answers.get(COMMA) else loose), held), links, reading))
        if held == len(links):
            break
        for other in _neighbours(answers, reading, chain):
            if other not in pending and len(pending) < MAX_READINGS:
                pending.append(other)
    _, links, reading = max(attempts, key=lambda attempt: attempt[0])
    return _naming(reading, links)


def _neighbours(answers: Answers, reading: Reading, chain: Chain) -> Iterator[Answers]:
    numerals = (t.text for side in chain.sides for t in side.tokens if t.kind == "NUMBER")
    has_points = any("." in numeral for numeral in numerals)
    for question in reading.asked:
        if question not in answers and not (question == COMMA and has_points):
            yield from ({**answers, question: n} for n in range(1, len(question.answers)))


def _naming(reading: Reading, links: list[Link]) -> list[Link]:
    named = " and ".join(
        f"{question.topic} as {question.answers[answer]}"
        for question, answer in reading.asked.items()
        if answer or question not in _TOO_PLAIN_TO_NAME
    )
    for link in links:
        if named and link.finding.verdict != "unchecked":
            link.finding.reason += f" (reading {named})"
    return links


def _doubt_events(chain: Chain, expressions: list[Expression]) -> None:
    """In `P X ≥ 2 = 0.3` the 2 belongs to the event, and is no side of the equation."""
    for place in range(1, len(chain.signs)):
        side, previous = chain.sides[place], expressions[place - 1]
        before, after = chain.signs[place - 1].text, chain.signs[place].text
        if after in EQUALITIES and (previous.has_names or previous.obstacle) and side.is_numeral:
            is_count = all(token.text.isdigit() for token in side.tokens)
            if before not in EQUALITIES or (is_count and chain.sides[place + 1].is_numeral):
                expressions[place].doubt = "the number before the sign may belong to an event"
