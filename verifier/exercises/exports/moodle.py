"""Moodle XML: a category for each kind, and a cloze question for each exercise."""

import html
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from verifier.exact.digits import fixed, rounded
from verifier.exact.errors import VerifierError
from verifier.exact.functions import floor
from verifier.exact.signs import compare
from verifier.exercises.choices import shuffled_choices
from verifier.exercises.exercise import AnswerChoice, Exercise, Part
from verifier.exercises.exports.rendering import render
from verifier.exercises.keys import are_apart
from verifier.exercises.prose.to_html import for_course_system, without_typesetting
from verifier.exercises.tolerances import instruction, numeral, places_for, ranges, require_numbers

# What Moodle would take for the start of a field, or for the place of one.
_FIELD_START = re.compile(r"\{(?=[0-9]*:|#)")
# What its emoticon filter would replace by a picture, as it does the label (h).
_EMOTICON = re.compile(
    r"\((?:[hyn ]|heart|martin|grr)\)|[:;8BV|}P]-[()./DPOo\[\]|]|[:;]\)|:\(|\^-\^|:o\)|xx-P|:O\)"
)
_WIDEST_SPELLED = 50
_FIELD_SYNTAX = str.maketrans({sign: f"&#{ord(sign)};" for sign in "{}~#\\\n"})


def question_bank(exercises: Sequence[Exercise], title: str) -> str:
    require_numbers("Moodle", exercises)
    categories: dict[str, list[Exercise]] = {}
    for exercise in exercises:
        categories.setdefault(exercise.kind, []).append(exercise)
    return render(
        "moodle.xml",
        {"html": _html, "cloze": _cloze, "category": _category},
        categories=categories,
        title=title,
    )


def _html(markdown: str, *, inline: bool = False) -> str:
    return _defused(for_course_system(markdown, inline=inline))


def _defused(markup: str) -> str:
    text = _FIELD_START.sub("&#123;", markup)
    return _EMOTICON.sub(lambda face: f"{face[0][:-1]}&#{ord(face[0][-1])};", text)


def _category(name: str) -> str:
    """A slash separates categories unless it is doubled, and names are shown as HTML."""
    return html.escape(name.strip("/"), quote=False).replace("/", "//")


def _cloze(exercise: Exercise) -> str:
    places = places_for(exercise.kind, exercise.parts)
    pieces = [_html(exercise.statement)]
    for part in exercise.parts:
        if part.points.denominator > 1 or not part.points:
            raise VerifierError(
                f"{exercise.kind} ({part.label}): Moodle gives a part a whole number of points, "
                f"1 or more, and not {numeral(part.points)}; scale the points of this exercise"
            )
        form, answers = _field(part, places)
        pieces += (
            _html(part.labelled_question),
            f"<p>{{{part.points}:{form}:{'~'.join(answers)}}}</p>",
        )
    is_typed = not all(part.options for part in exercise.parts)
    return "\n".join([*pieces, *[f"<p><em>{instruction(places)}</em></p>"] * is_typed])


def _field(part: Part, places: int) -> tuple[str, Iterator[str]]:
    """The type of a field, and its answers. The first that matches wins."""
    if part.options:
        return "MULTICHOICE_V", _chosen(part, part.options)
    if not _rewards_a_numerator(part, places):
        return "NUMERICAL", _numerical(part, places)
    ends = [end for span in part.key.spans for end in span]
    if all(type(end) is Fraction and end.denominator == 1 for end in ends) and all(
        compare(high - low, Fraction(_WIDEST_SPELLED)) <= 0 for low, high in part.key.spans
    ):
        return "SHORTANSWER", _spelled(part, places)
    keys = [part.key]
    keys += (one.key for one in part.mistakes if all(are_apart(one.key, key) for key in keys))
    return "MULTICHOICE_V", _chosen(part, shuffled_choices(keys, part.solution, in_decimals=False))


def _rewards_a_numerator(part: Part, places: int) -> bool:
    """A numerical field reads 1/2 as 1, and so would give a mistake the marks of the key."""
    fractions = (mistake.key.number for mistake in part.mistakes)
    tops = [one.numerator for one in fractions if isinstance(one, Fraction)]
    return any(low <= top <= high for low, high in ranges(part.key, places) for top in tops)


def _numerical(part: Part, places: int) -> Iterator[str]:
    answers = [("=", part.key, "")]
    answers += [("%0%", mistake.key, _feedback(mistake.feedback)) for mistake in part.mistakes]
    for credit, key, feedback in answers:
        for accepted in ranges(key, places):
            yield f"{credit}{numeral(accepted.centre)}:{numeral(accepted.radius)}{feedback}"


def _spelled(part: Part, places: int) -> Iterator[str]:
    """Patterns of text for a key whose ends are whole. A star stands for any characters."""
    for mistake in part.mistakes:
        if (number := mistake.key.number) is not None:
            texts = [mistake.key.exact] * isinstance(number, Fraction)
            texts += fixed(number, places), numeral(rounded(number, places))
            yield from (f"%0%{text}{_feedback(mistake.feedback)}" for text in dict.fromkeys(texts))
    yield "%0%*/*#Enter a whole number or a decimal."
    for low, high in ((int(floor(low)), int(floor(high))) for low, high in part.key.spans):
        for whole in range(low, high + 1):
            yield f"={whole}"
            for mark in ".,":
                yield from (f"={whole}{mark}{'0' * zeros}" for zeros in range(1, places + 4))
        for whole in range(low, high):
            start = f"-{-whole - 1}" if whole < 0 else str(whole)
            yield from (f"={start}{mark}*" for mark in ".,")
            yield from [f"={start[:-1]}.*"] * (whole in (-1, 0))


def _chosen(part: Part, options: Sequence[AnswerChoice]) -> Iterator[str]:
    feedback = {mistake.key.exact: _feedback(mistake.feedback) for mistake in part.mistakes}
    for exact, shown in options:
        credit = "=" if exact == part.exact else "%0%"
        yield credit + _in_field(_html(shown, inline=True)) + feedback.get(exact, "")


def _feedback(markdown: str) -> str:
    """It is shown in a popover, where MathJax never runs."""
    return "#" + _in_field(_defused(without_typesetting(markdown)))


def _in_field(markup: str) -> str:
    r"""Moodle decodes entities once, and then turns `\}` and `\#` into the bare signs."""
    text = markup.replace("\\}", "\\&#125;").replace("\\#", "\\&#35;")
    return html.escape(text, quote=False).translate(_FIELD_SYNTAX)
