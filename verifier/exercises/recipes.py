"""Kinds of exercise, and the recipe of each level: its set-up, its statement and its questions.

The built-in kinds are files like any instructor's.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from os import PathLike
from pathlib import Path

from verifier.documents.finding.sources import SYNTAXES
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.reading import shown
from verifier.exercises.draws import Draw
from verifier.exercises.kind_files import Passage, RecipeLine, read_items
from verifier.exercises.placeholders import Code, TextTemplate
from verifier.exercises.prose.canonical import from_markdown
from verifier.exercises.prose.from_latex import from_latex
from verifier.markup.decoding import decode

MAX_FILE_BYTES = 100_000
BUILT_IN_FOLDER = Path(__file__).with_name("kinds")
BUILT_IN = {
    "median-mean": "Median against mean",
    "risk": "Absolute and squared risk",
    "bayes-risk": "Conditional targets and Bayes risk from a joint table",
    "selection": "Selection from a sample",
    "winner-oracle": "Sample winner against oracle",
    "penalty": "The penalty of the oracle bound",
    "sample-size": "The sample size for a penalty",
    "projection": "Projection by the Gram formula",
    "nested": "Nested errors, with a direction that does not help",
    "noise": "Noise against approximation error",
    "bayes-rule": "Total probability and Bayes' rule",
    "counts": "Poisson and geometric counts",
    "density": "A density with an unknown constant",
    "sample-mean": "A sum and a sample mean",
    "likelihood": "A maximum likelihood estimate",
    "markov": "A Markov chain",
}
MAX_PARTS = 26
MAX_CHOICES = 26
# These say more of a part, and leave the text around them as it is.
_SETTINGS = ("points", "choices", "follow")
_WORDS = ("level", "draw", "let", "require", "ask", "mistake", "solution", "show", *_SETTINGS)
_POINTS = re.compile(r"[0-9]{1,3}(\.[0-9]{1,2})?")


class Let(Code):
    """A declaration."""


class Constraint(Code):
    """A `require` line."""


class Distractors(Code):
    """A `choices` line. It rejects a variant in which two of the choices are alike."""


@dataclass
class Ask:
    query: Code
    text: TextTemplate
    mistakes: list[tuple[Code, TextTemplate]] = field(default_factory=list)
    # Prose, and the queries whose working is shown.
    solution: list[TextTemplate | Code] = field(default_factory=list)
    points: Fraction = Fraction(1)
    choices: Distractors | None = None
    follow: list[Code] = field(default_factory=list)


@dataclass
class Recipe:
    level: int
    statement: TextTemplate
    setup: list[Draw | Let | Constraint]
    questions: list[Ask]


def read_recipe(
    level: int, items: Iterable[RecipeLine | Passage], convert: Callable[[str], str]
) -> Recipe:
    """Text belongs to the last `ask`, `mistake`, `solution` or `show`, or else to the statement."""
    setup: list[Draw | Let | Constraint] = []
    statement: list[Passage] = []
    sections: list[tuple[RecipeLine, list[Passage]]] = []
    passages = statement
    for item in items:
        if isinstance(item, Passage):
            passages.append(item)
            continue
        with item.place:
            _check(item)
        if item.word == "draw":
            setup.append(Draw(item))
        elif item.word in ("let", "require"):
            setup.append((Let if item.word == "let" else Constraint)(item.rest, item.place))
        elif item.word in _SETTINGS:
            sections.append((item, []))
        else:
            sections.append((item, passages := []))
    recipe = Recipe(level, TextTemplate(statement, convert), setup, [])
    for directive, passages in sections:
        _add(recipe.questions, directive, TextTemplate(passages, convert))
    for question in recipe.questions:
        if question.choices and not 0 < len(question.mistakes) < MAX_CHOICES:
            raise VerifierError(
                f"{question.choices.place}: the wrong choices are the part's mistakes; "
                f"give it 1 to {MAX_CHOICES - 1} `mistake` directives"
            )
    return recipe


def _check(directive: RecipeLine) -> None:
    if directive.word not in _WORDS:
        raise VerifierError(f"{shown(directive.word)} is not a directive; use {', '.join(_WORDS)}")
    if directive.word == "solution" and directive.rest:
        raise VerifierError(f"put {shown(directive.rest)} below `solution`, outside the comment")
    if directive.word == "choices" and directive.rest:
        raise VerifierError("`choices` stands alone; give each wrong choice as a `mistake`")
    if directive.word == "points" and not _POINTS.fullmatch(directive.rest):
        raise VerifierError(f"{shown(directive.rest)} is not a number of points; write 2 or 0.5")
    if directive.word not in ("solution", "choices") and not directive.rest:
        raise VerifierError(f"`{directive.word}` needs something after it, on the same line")


def _add(questions: list[Ask], directive: RecipeLine, text: TextTemplate) -> None:
    place, word = directive.place, directive.word
    query = Code(directive.rest, place)
    if word in ("ask", "mistake") and text.is_empty:
        missing = "question" if word == "ask" else "feedback"
        raise VerifierError(f"{place}: this `{word}` has no {missing}; write it below the comment")
    if word == "ask":
        questions.append(Ask(query, text))
        if len(questions) > MAX_PARTS:
            raise LimitExceeded(f"{place}: an exercise may have {MAX_PARTS} parts; split this one")
    elif not questions:
        raise VerifierError(f"{place}: `{word}` belongs to a question; put it after an `ask`")
    elif word == "points":
        questions[-1].points = Fraction(directive.rest)
    elif word == "choices":
        questions[-1].choices = Distractors("", place)
    elif word == "follow":
        questions[-1].follow.append(query)
    elif word == "mistake":
        questions[-1].mistakes.append((query, text))
    else:
        questions[-1].solution += [query, text] if word == "show" else [text]


@dataclass(frozen=True)
class Kind:
    name: str
    path: Path
    recipes: dict[int, Recipe]


def path_of(kind: str | PathLike[str]) -> Path:
    """The file of a built-in kind, or else the path as it was given."""
    name = kind.lower().replace("_", "-") if isinstance(kind, str) else None
    if name in BUILT_IN:
        return BUILT_IN_FOLDER / f"{name}.md"
    return Path(kind)


def read_kind(path: Path) -> Kind:
    is_latex = SYNTAXES.get(path.suffix.lower()) == "latex"
    leveled = list(_with_levels(read_items(str(path), _read(path), is_latex=is_latex)))
    named = {level for levels, _ in leveled for level in levels or ()}
    recipes = {}
    for level in sorted(named or {1}):
        chosen = (item for levels, item in leveled if levels is None or level in levels)
        recipes[level] = read_recipe(level, chosen, from_latex if is_latex else from_markdown)
        if not recipes[level].questions:
            example = "% exercise: ask E[Y]" if is_latex else "<!-- exercise: ask E[Y] -->"
            where = f" at level {level}" if named else ""
            raise VerifierError(f"{path} asks nothing{where}; start each question with {example}")
    return Kind("".join(filter(str.isprintable, path.stem)), path, recipes)


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise LimitExceeded(f"{path} is past the limit of {MAX_FILE_BYTES:,} bytes; split it")
        return re.sub("\r\n?", "\n", decode(content))
    except FileNotFoundError:
        raise VerifierError(
            f"{shown(str(path))} is neither a kind nor a file; the kinds are {', '.join(BUILT_IN)}"
        ) from None
    except OSError as error:
        raise VerifierError(f"cannot read {path}: {error.strerror}") from error


def _with_levels(
    items: Iterable[RecipeLine | Passage],
) -> Iterator[tuple[set[int] | None, RecipeLine | Passage]]:
    """Each item with the levels that it is for. None is all of them."""
    levels = None
    for item in items:
        if not isinstance(item, RecipeLine) or item.word != "level":
            yield levels, item
        elif item.rest.lower() == "all":
            levels = None
        elif re.fullmatch(r"[123](?:[ ,]+[123])*", item.rest):
            levels = set(map(int, re.findall("[123]", item.rest)))
        else:
            raise VerifierError(
                f"{item.place}: {shown(item.rest)} is not a level; write `level 1`, "
                "`level 2, 3` or `level all`"
            )
