"""Marking a typed answer. `templates/marking.js` applies the same rules in the practice page."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from verifier.documents.printed import PrintedNumber, printed
from verifier.exact.digits import rounded
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.reading import shown
from verifier.exact.real import Irrational, Real
from verifier.exact.signs import compare
from verifier.exercises.exercise import Key, Mistake, Part
from verifier.meaning.evaluation import value_of
from verifier.notation.grammar import parse
from verifier.notation.tree import Bracket, Node

# A decimal needs this many significant digits to count as a rounding: 0.089 for 4/45, not 0.1.
LEAST_DIGITS = 2
MAX_ANSWER_LENGTH = 200
# What may stand around an answer: formula delimiters, a lead such as `t =` or `≈`, a full stop.
# The page uses this pattern too.
TRIMMINGS = (
    r"^(?:[\s$]|\\[(\[])*(?:(?:\\?[A-Za-zα-ω][A-Za-z0-9_]*\s*)?(?:[=≈~]|\\approx)\s*)?"
    r"|(?:[\s$]|\\[)\]]|(?<!\.)\.(?![.0-9]))+$"
)
_FINE_PLACES = 100

FEEDBACK = {
    "exact": "Right.",
    "rounded": "Right, after rounding.",
    "coarse": "That is too rough to mark. Give more digits, or a fraction.",
    "wrong": "That is not the answer.",
}


@dataclass(frozen=True)
class Mark:
    verdict: Literal["exact", "rounded", "mistake", "wrong"]
    feedback: str

    @property
    def correct(self) -> bool:
        return self.verdict in ("exact", "rounded")


_TOO_ROUGH = Mark("wrong", FEEDBACK["coarse"])


def grade(part: Part, answer: str) -> Mark:
    r"""Mark an answer such as `8/90`, `0.089` or `\frac{4}{45}`. It is never run as code.

    Text that is not a number is wrong, and the feedback says why.
    """
    try:
        tree = _read(str(answer))
        spans = _spans(tree)
    except VerifierError as error:
        return Mark("wrong", f"That cannot be marked: {error}.")
    try:
        if _is_exactly(part.key, spans):
            return Mark("exact", FEEDBACK["exact"])
        made = [mistake for mistake in part.mistakes if _is_exactly(mistake.key, spans)]
    except Undecided:
        # A formula that agrees to thousands of digits, but is not proved equal, is not "exact".
        return _grade_inexact(
            part, PrintedNumber(rounded(spans[0][0], _FINE_PLACES), _FINE_PLACES), []
        )
    return _grade_inexact(part, printed(tree), made)


def _grade_inexact(part: Part, number: PrintedNumber | None, made: list[Mistake]) -> Mark:
    """`made` are the mistakes that the answer equals."""
    if number is not None and number.unit < 1:
        if abs(number.value) >= number.unit * 10 ** (LEAST_DIGITS - 1):
            made = made or [mistake for mistake in part.mistakes if _rounds(number, mistake.key)]
            if _rounds(number, part.key):
                return _TOO_ROUGH if made else Mark("rounded", FEEDBACK["rounded"])
        elif _rounds(number, part.key) and not made:
            return _TOO_ROUGH
    return Mark("mistake", made[0].feedback) if made else Mark("wrong", FEEDBACK["wrong"])


def _rounds(number: PrintedNumber, key: Key) -> bool:
    """Whether it is a rounding of some point of the key. The nearest is an end, or itself."""
    ends = (end for span in key.spans for end in span)
    return key.meets(number.value, number.value) or "rounded" in map(number.grade, ends)


def _read(answer: str) -> Node:
    if len(answer) > MAX_ANSWER_LENGTH:
        raise VerifierError(f"{shown(answer)} is longer than {MAX_ANSWER_LENGTH} characters")
    text = re.sub(TRIMMINGS, "", answer)
    tree = parse(text)
    if isinstance(tree, Bracket) and not tree.fences:
        # One answer is no list, so its comma belongs to a numeral: 0,089 or 1,753.
        return parse(text, typed=False)
    return tree


def _spans(tree: Node) -> list[tuple[Real, Real]]:
    match tree:
        case Bracket("[]", (low, high), ()):
            return [(_number(low), _number(high))]
        case Bracket("{}", (_, *_) as items, ()):
            return [(value, value) for value in map(_number, items)]
    value = _number(tree)
    return [(value, value)]


def _number(tree: Node) -> Real:
    value = value_of(tree)
    if not isinstance(value, Fraction | Irrational):
        raise Undecided("it is not one number")
    return value


def _is_exactly(key: Key, spans: list[tuple[Real, Real]]) -> bool:
    """Whether the answer is one point of the key, or the whole of it."""
    (low, high), *others = spans
    if not others and (low is high or compare(low, high) == 0):
        return key.meets(low, high)
    return len(spans) == len(key.spans) and all(
        any(compare(low, start) == compare(high, end) == 0 for low, high in spans)
        for start, end in key.spans
    )
