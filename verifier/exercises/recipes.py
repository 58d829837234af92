"""What one level of an exercise file says: its set-up, its statement and its questions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.reading import shown
from verifier.exercises.draws import Draw
from verifier.exercises.kind_files import Passage, RecipeLine
from verifier.exercises.placeholders import Code, TextTemplate

MAX_PARTS = 26
_WORDS = ("level", "draw", "let", "require", "ask", "mistake", "solution", "show")


class Let(Code):
    """A declaration."""


class Requirement(Code):
    """A constraint."""


@dataclass
class Ask:
    query: Code
    text: TextTemplate
    mistakes: list[tuple[Code, TextTemplate]] = field(default_factory=list)
    # Prose, and the queries whose working is shown.
    solution: list[TextTemplate | Code] = field(default_factory=list)


@dataclass
class Recipe:
    level: int
    statement: TextTemplate
    setup: list[Draw | Let | Requirement]
    questions: list[Ask]


def read_recipe(
    level: int, items: Iterable[RecipeLine | Passage], convert: Callable[[str], str]
) -> Recipe:
    """Text belongs to the last `ask`, `mistake`, `solution` or `show`, or else to the statement."""
    setup: list[Draw | Let | Requirement] = []
    statement: list[Passage] = []
    sections: list[tuple[RecipeLine, list[Passage]]] = []
    for item in items:
        if isinstance(item, Passage):
            (sections[-1][1] if sections else statement).append(item)
            continue
        with item.place:
            _check(item)
        if item.word == "draw":
            setup.append(Draw(item))
        elif item.word in ("let", "require"):
            setup.append((Let if item.word == "let" else Requirement)(item.rest, item.place))
        else:
            sections.append((item, []))
    recipe = Recipe(level, TextTemplate(statement, convert), setup, [])
    for directive, passages in sections:
        _add(recipe.questions, directive, TextTemplate(passages, convert))
    return recipe


def _check(directive: RecipeLine) -> None:
    if directive.word not in _WORDS:
        raise VerifierError(f"{shown(directive.word)} is not a directive; use {', '.join(_WORDS)}")
    if directive.word == "solution" and directive.rest:
        raise VerifierError(f"put {shown(directive.rest)} below `solution`, outside the comment")
    if directive.word != "solution" and not directive.rest:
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
    elif word == "mistake":
        questions[-1].mistakes.append((query, text))
    else:
        questions[-1].solution += [query, text] if word == "show" else [text]
