"""Sheets and keys to read or print."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from verifier.exercises.exercise import Exercise, Part
from verifier.exercises.tolerances import in_points
from verifier.markup.pages import LATEX, MARKDOWN, Markup


def markdown(exercises: Sequence[Exercise], title: str) -> str:
    return MARKDOWN.document(_blocks(exercises, title, MARKDOWN, str)) + "\n"


def latex(exercises: Sequence[Exercise], title: str, **halves: bool) -> str:
    from verifier.exercises.prose.to_latex import to_latex  # Markdown starts faster without it

    return LATEX.document(_blocks(exercises, title, LATEX, to_latex, **halves)) + "\n"


latex_sheet = partial(latex, key=False)
latex_key = partial(latex, sheet=False)


def _blocks(
    exercises: Sequence[Exercise],
    title: str,
    page: Markup,
    convert: Callable[[str], str],
    *,
    sheet: bool = True,
    key: bool = True,
) -> Iterator[str]:
    """`convert` turns an exercise's Markdown into the page's markup."""
    has_points = any(part.points != 1 for exercise in exercises for part in exercise.parts)

    def worth(part: Part) -> str:
        return f"\n\n*({in_points(part.points)})*" if has_points else ""

    if sheet:
        yield page.heading(page.words(title), 1)
        for number, exercise in enumerate(exercises, 1):
            yield page.good_break
            yield page.heading(f"{number}. {convert(exercise.title)}", 2)
            yield convert(exercise.statement)
            yield from (convert(part.printed_question + worth(part)) for part in exercise.parts)
    if key:
        yield page.page_break
        yield page.heading(f"{page.words(title)}: key", 1)
        for number, exercise in enumerate(exercises, 1):
            yield page.heading(f"{number}. {convert(exercise.title)} (level {exercise.level})", 2)
            for part in exercise.parts:
                yield convert(part.labelled_solution)
                yield page.small_print(convert(mistake.explained) for mistake in part.mistakes)
