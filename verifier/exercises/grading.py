"""Marking a typed answer. `templates/marking.js` applies the same rules in the practice page."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from verifier.documents.printed import PrintedNumber
from verifier.exact.digits import rounded
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.functions import absolute
from verifier.exact.real import Real
from verifier.exact.signs import compare
from verifier.exercises import spellings
from verifier.exercises.exercise import Key, Mistake, Part
from verifier.exercises.responses import (
    GivenNumber,
    ReadAnswer,
    asks_position,
    respelled,
    responses_in,
    sides_of,
    tidied,
)

# A decimal needs this many significant digits to count as a rounding: 0.089 for 4/45, not 0.1.
LEAST_DIGITS = 2
MANY_DIGITS = 4
# A calculator's digits past these are the noise of its own arithmetic.
TRUSTED_DIGITS = 12
# Arithmetic on rounded decimals may miss the key by one part in this many.
ROUGH_PARTS = 50
_FINE_PLACES = 100

FEEDBACK = {
    "exact": "Right.",
    "rounded": "Right, after rounding.",
    "coarse": "That is too rough to mark. Give more digits, or a fraction.",
    "wrong": "That is not the answer.",
    "last": "That is nearly right, but its last digit is off.",
    "mixed": "That cannot be marked: only a part of it is right.",
    "readings": "That cannot be marked: it has two readings, and only one is right.",
    "truth": "That cannot be marked: answer true or false.",
    "choice": "That cannot be marked: give the letter of one choice.",
}


@dataclass(frozen=True)
class Mark:
    """An answer `is_doubtful` if it earns nothing as it stands, but is not known to be wrong."""

    verdict: Literal["exact", "rounded", "mistake", "wrong"]
    feedback: str
    is_doubtful: bool = field(default=False, repr=False, compare=False)
    mistake: Mistake | None = field(default=None, repr=False, compare=False)
    # The one number that the answer gives, if it gives one.
    value: Real | None = field(default=None, repr=False, compare=False)

    @property
    def correct(self) -> bool:
        return self.verdict in ("exact", "rounded")


def _doubt(feedback: str) -> Mark:
    return Mark("wrong", feedback, is_doubtful=True)


def _made(mistake: Mistake) -> Mark:
    return Mark("mistake", mistake.feedback, mistake=mistake)


_EXACT = Mark("exact", FEEDBACK["exact"])
_ROUNDED = Mark("rounded", FEEDBACK["rounded"])
_WRONG = Mark("wrong", FEEDBACK["wrong"])
_TOO_ROUGH = _doubt(FEEDBACK["coarse"])


def grade(part: Part, answer: str) -> Mark:
    r"""Mark an answer such as `8/90`, `0.089` or `\frac{4}{45}`. It is never run as code.

    Text that cannot be read is wrong and doubtful, and the feedback says why.
    """
    try:
        text = tidied(str(answer))
        if part.key.form == "truth":
            return _grade_truth(part, text)
        return _grade_choice(part, text) if part.choices else _grade_chain(part, text)
    except VerifierError as error:
        return _doubt(f"That cannot be marked: {error}.")


def _chosen(part: Part, exact: str) -> Mark:
    made = (_made(mistake) for mistake in part.mistakes if mistake.key.exact == exact)
    mark = _EXACT if exact == part.exact else next(made, _WRONG)
    return replace(mark, value=(mark.mistake or part).key.number)


def _grade_truth(part: Part, text: str) -> Mark:
    for truth, words in spellings.TRUTH_WORDS.items():
        if text.lower() in words.split():
            return _chosen(part, truth)
    return _doubt(FEEDBACK["truth"])


def _grade_choice(part: Part, text: str) -> Mark:
    """A choice is given by its letter, or by what it says."""
    letter = re.search(spellings.CHOICE, text)
    if letter and (choice := part.lettered_choices.get(letter[1].upper())):
        return _chosen(part, choice.exact)
    if re.search(r"^\(?[A-Za-z][).:=]? ", text) and text[0] not in part.key.letters:
        return _doubt(FEEDBACK["choice"])  # a letter and a value, which may disagree
    mark = _grade_chain(part, text)
    # A small whole number may also count the choices.
    if text in map(str, range(1, len(part.choices) + 1)):
        is_right = part.choices[int(text) - 1].exact == part.exact
        return mark if mark.correct == is_right else _doubt(FEEDBACK["choice"])
    return mark


def _grade_chain(part: Part, text: str) -> Mark:
    """Every side must be right, though some may be rough, as in `4/45 ≈ 0.09`."""
    marks = [_grade_side(part, side) for side in sides_of(text, part)]
    if right := [mark for mark in marks if mark.correct]:
        if all(mark.correct or mark == _TOO_ROUGH for mark in marks):
            return min(right, key=lambda mark: mark != _EXACT)
        return _doubt(FEEDBACK["mixed"])
    return min(reversed(marks), key=lambda mark: (not mark.is_doubtful, not mark.mistake))


def _grade_side(part: Part, side: str) -> Mark:
    if part.key.letters:
        return _grade_formula(part, side)
    mark = _grade_readings(part, side)
    if mark == _WRONG:
        for guess in spellings.SECOND_GUESSES:
            with suppress(VerifierError):
                other = respelled(side, [guess])
                if other != side and _grade_readings(part, other).correct:
                    return _doubt(f"That cannot be marked: {guess.doubt}.")
    return mark


def _grade_formula(part: Part, side: str) -> Mark:
    from verifier.exercises.formula_answers import is_formula_of, read_formula

    letters = {letter for key in part.known_keys for letter in key.letters}
    answer = read_formula(side, tuple(sorted(letters)))
    if is_formula_of(part.key, answer, part.key.conditions):
        return _EXACT
    for mistake in part.mistakes:
        with suppress(VerifierError):
            if is_formula_of(mistake.key, answer, part.key.conditions):
                return _made(mistake)
    return _WRONG


def _grade_readings(part: Part, side: str) -> Mark:
    responses = responses_in(side, may_be_several=len(part.key.spans) > 1 or asks_position(part))
    marks = [_grade_response(part, response) for response in responses]
    best = min(marks, key=lambda mark: (not mark.correct, not mark.is_doubtful, not mark.mistake))
    is_contested = best.correct and any(mark.mistake for mark in marks)
    return _doubt(FEEDBACK["readings"]) if is_contested else best


def _grade_response(part: Part, response: ReadAnswer) -> Mark:
    (low, high), *others = spans = response.spans
    if not others and (low is high or compare(low.value, high.value) == 0):
        return replace(_grade_figure(part, low), value=low.value)
    if _is_whole_of(part.key, spans):
        is_exact = all(part.key.meets(end.value, end.value) for span in spans for end in span)
        return _EXACT if is_exact else _ROUNDED
    for mistake in part.mistakes:
        if _is_whole_of(mistake.key, spans):
            return _made(mistake)
    right = [start is end and _grade_figure(part, start).correct for start, end in spans]
    is_partly_right = any(right) if response.is_bare_list else all(right)
    return _doubt(FEEDBACK["mixed"]) if is_partly_right else _WRONG


def _is_whole_of(key: Key, spans: list[tuple[GivenNumber, GivenNumber]]) -> bool:
    def gives(figure: GivenNumber, true: Real) -> bool:
        number = figure.printed
        return compare(figure.value, true) == 0 or bool(
            number and _is_fine(number) and _is_rounding(number, true)
        )

    return len(spans) == len(key.spans) and all(
        any(gives(low, start) and gives(high, end) for low, high in spans)
        for start, end in key.spans
    )


def _grade_figure(part: Part, figure: GivenNumber) -> Mark:
    value, number, has_decimals = figure
    try:
        if part.key.meets(value, value):
            return _EXACT
        made = [mistake for mistake in part.mistakes if mistake.key.meets(value, value)]
    except Undecided:
        # A formula that agrees to thousands of digits, but is not proved equal, is not "exact".
        number, made = PrintedNumber(rounded(value, _FINE_PLACES), _FINE_PLACES), []
    if number is not None and _is_fine(number):
        made = made or [mistake for mistake in part.mistakes if _rounds(number, mistake.key)]
        if _rounds(number, part.key):
            return _TOO_ROUGH if made else _ROUNDED
        if not made and _is_nearly(number, part.key):
            return _doubt(FEEDBACK["last"])
    elif number is not None and not made and _rounds(number, part.key):
        return _TOO_ROUGH
    elif number is None and has_decimals and not made:
        slack = absolute(value) / ROUGH_PARTS
        return _TOO_ROUGH if part.key.meets(value - slack, value + slack) else _WRONG
    return _made(made[0]) if made else _WRONG


def _is_fine(number: PrintedNumber) -> bool:
    """Whether it has the digits to count as a rounding. A whole number never has."""
    return number.unit < 1 and abs(number.value) >= number.unit * 10 ** (LEAST_DIGITS - 1)


def _is_nearly(number: PrintedNumber, key: Key) -> bool:
    """Whether only the last of many digits is off, as a printed table or a cut may leave it."""
    has_many = abs(number.value) >= number.unit * 10 ** (MANY_DIGITS - 1)
    return has_many and key.meets(number.value - number.unit, number.value + number.unit)


def _rounds(number: PrintedNumber, key: Key) -> bool:
    """Whether it is a rounding of some point of the key. The nearest is an end, or itself."""
    ends = {id(end): end for span in key.spans for end in span}.values()
    return key.meets(number.value, number.value) or any(_is_rounding(number, end) for end in ends)


def _is_rounding(number: PrintedNumber, true: Real) -> bool:
    noise = abs(number.value) * Fraction(1, 10**TRUSTED_DIGITS)
    is_noisy = number.unit < min(noise, Fraction(1))
    if is_noisy and compare(absolute(true - number.value), noise) <= 0:
        return True
    return number.grade(true) == "rounded"
