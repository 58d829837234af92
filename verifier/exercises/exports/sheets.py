"""Sheets and keys to read or print."""

from collections.abc import Sequence
from functools import partial

from verifier.exercises.exercise import Exercise
from verifier.exercises.exports.rendering import render
from verifier.exercises.prose.canonical import escaped


def markdown(exercises: Sequence[Exercise], title: str) -> str:
    return render("exercises.md", {}, exercises=exercises, title=escaped(title))


def latex(
    exercises: Sequence[Exercise], title: str, *, sheet: bool = True, key: bool = True
) -> str:
    from verifier.exercises.prose.to_latex import to_latex

    values = {"exercises": exercises, "title": escaped(title), "sheet": sheet, "key": key}
    return render("exercises.tex", {"latex": to_latex}, **values)


latex_sheet = partial(latex, key=False)
latex_key = partial(latex, sheet=False)
