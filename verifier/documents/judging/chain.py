"""The verdicts on a whole chain, under the one reading that serves it best."""

import re
from collections.abc import Iterator

from verifier.documents.claims import Finding
from verifier.documents.judging.attempt import EQUALITIES, Attempt, Context, Link
from verifier.documents.judging.terms import REMARK
from verifier.documents.splitting.chains import Chain
from verifier.documents.splitting.sides import Expression, expression_of
from verifier.notation.readings import (
    BRACKETED_COMMA,
    COLUMN,
    COMMA,
    LISTED_COMMA,
    POINT,
    Question,
    Reading,
)

# Combinations of readings tried on one chain, and its links under all of them together.
MAX_READINGS = 48
MAX_READ_LINKS = 500

Answers = dict[Question, int]
_LISTED = re.compile("[1-9][0-9]*,(?:[0-9]{1,2}|[0-9]{4,})")
_TOO_PLAIN_TO_NAME = (COMMA, POINT, BRACKETED_COMMA, LISTED_COMMA, COLUMN, REMARK)


def judge_chain(chain: Chain, context: Context) -> list[Link]:
    last = chain.sides[-1]
    expressions = [expression_of(side, side is last, context.is_uncertain) for side in chain.sides]
    _doubt_middle_sides(chain, expressions)
    attempts: list[tuple[tuple[int, int, bool], list[Link], Reading]] = []
    pending: list[Answers] = [{}]
    for answers in pending:
        reading = Reading(answers)
        links = Attempt(chain, expressions, context, reading).links()
        if not reading.asked and not attempts:
            return links
        attempts.append((_merit(links, answers), links, reading))
        if all(link.finding.holds for link in links):
            return _naming(reading, links)
        pending += (other for other in _neighbours(answers, reading, chain) if other not in pending)
        if len(attempts) >= MAX_READINGS or len(attempts) * len(links) > MAX_READ_LINKS:
            break
    _, links, reading = max(attempts, key=lambda attempt: attempt[0])
    for link in links if len(pending) > len(attempts) else ():
        if not link.finding.holds:
            link.finding = Finding("unchecked", "the chain has too many readings to try them all")
    return _naming(reading, links)


def _merit(links: list[Link], answers: Answers) -> tuple[int, int, bool]:
    """How well a reading serves the chain. Of equals, the more usual one is taken."""
    held = sum(link.finding.holds for link in links)
    verdicts = [link.finding.verdict for link in links]
    # Another separator makes other numbers, so it must do better than loose.
    loose = 0 if answers.get(COMMA) or answers.get(POINT) else verdicts.count("loose")
    # Columns that have no value as vectors can only be binomial coefficients.
    return held + loose, held, "wrong" in verdicts and answers.keys() <= {COLUMN}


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
            reason = "a comma between digits may end the statement"
            expressions[place].obstacle = expressions[place].doubt = reason
        before, after = chain.signs[place - 1].text, chain.signs[place].text
        if after in EQUALITIES and (previous.has_names or previous.obstacle) and side.is_numeral:
            is_count = all(token.text.isdigit() for token in side.tokens)
            if before not in EQUALITIES or (is_count and chain.sides[place + 1].is_numeral):
                expressions[place].doubt = "the number before the sign may belong to an event"
