"""Moodle XML: a category for each kind, and a cloze question for each exercise."""

import html
import re
from collections.abc import Iterator, Sequence

from verifier.exercises.exercise import Exercise, Part
from verifier.exercises.exports.rendering import render
from verifier.exercises.prose.to_html import for_course_system
from verifier.exercises.tolerances import instruction, numeral, places_for, ranges

# What Moodle would take for the start of a field, or for the place of one.
_FIELD_START = re.compile(r"\{(?=[0-9]*:|#)")
_FIELD_SYNTAX = str.maketrans({sign: f"&#{ord(sign)};" for sign in "{}~#\\\n"})


def question_bank(exercises: Sequence[Exercise], title: str) -> str:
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
    return _FIELD_START.sub("&#123;", for_course_system(markdown, inline=inline))


def _category(name: str) -> str:
    """A slash separates categories unless it is doubled, and names are shown as HTML."""
    return html.escape(name.strip("/"), quote=False).replace("/", "//")


def _cloze(exercise: Exercise) -> str:
    places = places_for(exercise.kind, exercise.parts)
    pieces = [_html(exercise.statement)]
    for part in exercise.parts:
        field = f"{{1:NUMERICAL:{'~'.join(_answers(part, places))}}}"
        pieces += _html(part.labelled_question), f"<p>{field}</p>"
    return "\n".join([*pieces, f"<p><em>{instruction(places)}</em></p>"])


def _answers(part: Part, places: int) -> Iterator[str]:
    """The first answer that matches wins, so the right ones lead."""
    answers = [("=", part.key, "")]
    answers += [
        ("%0%", mistake.key, f"#{_feedback(mistake.feedback)}") for mistake in part.mistakes
    ]
    for credit, key, feedback in answers:
        for accepted in ranges(key, places):
            yield f"{credit}{numeral(accepted.centre)}:{numeral(accepted.radius)}{feedback}"


def _feedback(markdown: str) -> str:
    r"""Moodle decodes entities once, and then turns `\}` and `\#` into the bare signs."""
    text = _html(markdown, inline=True).replace("\\}", "\\&#125;").replace("\\#", "\\&#35;")
    return html.escape(text, quote=False).translate(_FIELD_SYNTAX)
