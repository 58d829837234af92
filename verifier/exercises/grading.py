"""Marking a typed answer. `templates/marking.js` applies the same rules in the practice page."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from verifier.documents.printed import printed
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.functions import absolute
from verifier.exact.reading import shown
from verifier.exact.real import Irrational, Real
from verifier.exact.signs import compare
from verifier.exercises.exercise import Key, Part
from verifier.notation.evaluation import Evaluator
from verifier.notation.grammar import parse
from verifier.notation.tree import Bracket, Node

# A decimal needs this many significant digits to count as a rounding: 0.089 for 4/45, not 0.1.
LEAST_DIGITS = 2
MAX_ANSWER_LENGTH = 200
_FINE_UNIT = Fraction(1, 10**100)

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


def grade(part: Part, answer: str) -> Mark:
    r"""Mark an answer such as `8/90`, `0.089` or `\frac{4}{45}`. It is never run as code.

    Text that is not a number is wrong, and the feedback says why.
    """
    try:
        tree = _read(str(answer))
        spans = _spans(tree)
    except VerifierError as error:
        return Mark("wrong", f"That cannot be read as a number: {error}.")
    try:
        if _is_exactly(part.key, spans):
            return Mark("exact", FEEDBACK["exact"])
        for mistake in part.mistakes:
            if _is_exactly(mistake.key, spans):
                return Mark("mistake", mistake.feedback)
    except Undecided:
        # A formula that agrees to thousands of digits, but is not proved equal, is not "exact".
        return _grade_decimal(part, spans[0][0], _FINE_UNIT)
    number = printed(tree)
    if number is None or number.unit >= 1:
        return Mark("wrong", FEEDBACK["wrong"])
    return _grade_decimal(part, number.value, number.unit)


def _grade_decimal(part: Part, value: Real, unit: Fraction) -> Mark:
    precise = compare(absolute(value), unit * 10 ** (LEAST_DIGITS - 1)) >= 0
    mistakes = [mistake for mistake in part.mistakes if mistake.key.is_near(value, unit / 2)]
    if part.key.is_near(value, unit / 2):
        if precise and not mistakes:
            return Mark("rounded", FEEDBACK["rounded"])
        return Mark("wrong", FEEDBACK["coarse"])
    if precise and mistakes:
        return Mark("mistake", mistakes[0].feedback)
    return Mark("wrong", FEEDBACK["wrong"])


def _read(answer: str) -> Node:
    if len(answer) > MAX_ANSWER_LENGTH:
        raise VerifierError(f"{shown(answer)} is longer than {MAX_ANSWER_LENGTH} characters")
    text = answer.strip().strip("$")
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
    value = Evaluator().evaluate(tree)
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
