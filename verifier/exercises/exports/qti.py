"""A QTI 1.2 package for Canvas: one quiz, with a numerical question for each part."""

import hashlib
import io
import zipfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verifier.exercises.exercise import Exercise, Part
from verifier.exercises.exports.rendering import render
from verifier.exercises.prose.to_html import for_course_system
from verifier.exercises.tolerances import (
    USUAL_PLACES,
    Range,
    instruction,
    numeral,
    places_for,
    ranges,
)


class Item(NamedTuple):
    """Its texts are HTML."""

    name: str
    title: str
    text: str
    accepted: list[Range]
    solution: str
    mistakes: str


def package(exercises: Sequence[Exercise], title: str) -> bytes:
    items = list(_items(exercises))
    # Canvas matches imported content by identifier, so other questions get another.
    digest = hashlib.sha256("\n".join([title, *(item.text for item in items)]).encode())
    quiz = f"quiz_{digest.hexdigest()[:24]}"
    files = {
        "imsmanifest.xml": "qti_manifest.xml",
        f"{quiz}/{quiz}.xml": "qti_quiz.xml",
        f"{quiz}/assessment_meta.xml": "qti_settings.xml",
    }
    buffer = io.BytesIO()
    # Entries are stored, since compressed bytes differ between builds of zlib.
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, template in files.items():
            entry = zipfile.ZipInfo(name)  # dated 1980
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            content = render(template, {"numeral": numeral}, quiz=quiz, title=title, items=items)
            archive.writestr(entry, content)
    return buffer.getvalue()


def _items(exercises: Sequence[Exercise]) -> Iterator[Item]:
    for number, exercise in enumerate(exercises, 1):
        statement, solution = for_course_system(exercise.statement), ""
        for part in exercise.parts:
            places = places_for(exercise.kind, [part])
            # Canvas keeps four decimals, so an answer that needs more is asked for scaled.
            scale = 10 ** (places - USUAL_PLACES)
            scaling = f"Multiply your answer by {scale:,} before you enter it. " * (scale > 1)
            advice = f"<p><em>{scaling}{instruction(USUAL_PLACES)}</em></p>"
            # A part's working builds on that of the parts before it.
            solution += for_course_system(part.labelled_solution)
            yield Item(
                name=f"{number}{part.label}",
                title=f"{number}({part.label}) {exercise.kind}",
                text=statement + for_course_system(part.labelled_question) + advice,
                accepted=[Range(r.low * scale, r.high * scale) for r in ranges(part.key, places)],
                solution=solution,
                mistakes=_mistakes(part),
            )


def _mistakes(part: Part) -> str:
    """Canvas gives full marks for any numerical answer that is listed, so these are only told."""
    return "".join(for_course_system(mistake.explained) for mistake in part.mistakes)
