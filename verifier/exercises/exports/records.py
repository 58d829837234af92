"""Exercises as JSON."""

import json
from collections.abc import Sequence
from typing import Any

from verifier.exercises.exercise import Exercise, Key, Part
from verifier.exercises.tolerances import as_json_number


def as_json(exercises: Sequence[Exercise], title: str) -> str:
    return json.dumps({"title": title, "exercises": list(map(_exercise, exercises))}) + "\n"


def _exercise(exercise: Exercise) -> dict[str, Any]:
    return {
        "kind": exercise.kind,
        "title": exercise.title,
        "level": exercise.level,
        "statement": exercise.statement,
        "declarations": exercise.declarations,
        "solution": exercise.solution,
        "parts": list(map(_part, exercise.parts)),
    }


def _part(part: Part) -> dict[str, Any]:
    return {
        "label": part.label,
        "question": part.question,
        **_key(part.key),
        "form": part.key.form,
        "points": as_json_number(part.points),
        "choices": [{"letter": k, **one._asdict()} for k, one in part.lettered_choices.items()],
        "mistakes": [{**_key(m.key), "feedback": m.feedback} for m in part.mistakes],
    }


def _key(key: Key) -> dict[str, Any]:
    return {"query": key.query, "exact": key.exact, "decimal": key.decimal, "latex": key.latex}
