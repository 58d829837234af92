"""A QTI 1.2 package for Canvas: one quiz, which draws each question from a group of variants."""

import hashlib
import io
import zipfile
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from verifier.exercises.exercise import Exercise, Part
from verifier.exercises.exports.rendering import render
from verifier.exercises.prose.to_html import for_course_system
from verifier.exercises.tolerances import (
    USUAL_PLACES,
    Range,
    instruction,
    places_for,
    ranges,
    require_numbers,
)


class ItemGroup(NamedTuple):
    """The variants of one part. All questions of a group must be worth the same."""

    kind: str
    label: str
    points: Fraction


class Option(NamedTuple):
    text: str
    is_right: bool
    feedback: str


class Item(NamedTuple):
    """Its texts are HTML. It has `options` to choose from, or else `accepted` numbers."""

    group: "ItemGroup"
    name: str
    title: str
    text: str
    accepted: list[Range]
    options: list[Option]
    solution: str
    mistakes: str


def package(exercises: Sequence[Exercise], title: str) -> bytes:
    require_numbers("Canvas", exercises)
    items = list(_items(exercises))
    kinds = list(dict.fromkeys(exercise.kind for exercise in exercises))
    groups: dict[ItemGroup, list[Item]] = {}
    for item in sorted(items, key=lambda item: (kinds.index(item.group.kind), item.group.label)):
        groups.setdefault(item.group, []).append(item)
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
            content = render(template, {}, quiz=quiz, title=title, groups=groups)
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
            spans = [] if part.options else ranges(part.key, places)
            yield Item(
                group=ItemGroup(exercise.kind, part.label, part.points),
                name=f"{number}{part.label}",
                title=f"{number}({part.label}) {exercise.kind}",
                text=statement + for_course_system(part.labelled_question) + advice * bool(spans),
                accepted=[Range(r.low * scale, r.high * scale) for r in spans],
                options=list(_options(part)),
                solution=solution,
                mistakes=_mistakes(part) if spans else "",
            )


def _options(part: Part) -> Iterator[Option]:
    feedback = {mistake.key.exact: mistake.feedback for mistake in part.mistakes}
    for exact, shown in part.options:
        text = for_course_system(shown, inline=True)
        yield Option(text, exact == part.exact, for_course_system(feedback.get(exact, "")))


def _mistakes(part: Part) -> str:
    """Canvas gives full marks for any numerical answer that is listed, so these are only told."""
    return "".join(for_course_system(mistake.explained) for mistake in part.mistakes)
