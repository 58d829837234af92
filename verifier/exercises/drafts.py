"""One try at a recipe: draw its values, test its constraints, and have the model answer."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import dropwhile
from string import ascii_lowercase

from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.real import Irrational
from verifier.exercises.draws import Draw, rational_value
from verifier.exercises.exercise import Exercise, Key, Mistake, Part, Wording
from verifier.exercises.placeholders import Code, Filling, Placeholder, TextTemplate
from verifier.exercises.recipes import Ask, Constraint, Let, Recipe
from verifier.exercises.urn import Urn
from verifier.markup.escaping import markdown_text
from verifier.meaning.values import spans_of
from verifier.solving.answers import Answer
from verifier.solving.model import Model

_DECIMAL = re.compile(r"[0-9]\.[0-9]")
_TITLE = re.compile(r"#+ +(.+)")


class Draft:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._model = Model()
        self._values: dict[str, tuple[Filling, ...]] = {}
        self._declarations: list[str] = []
        self._answers: dict[str, Answer] = {}
        self._steps_shown: set[str] = set()

    def run(self, kind: str, urn: Urn, seen: set[Wording]) -> Exercise | Draw | Constraint | None:
        """The exercise, the line that rejects these values, or None if it reads like one seen."""
        try:
            return self._set_up(urn) or self._exercise(kind, seen)
        except VerifierError as error:
            if not self._values:
                raise
            drawn = (f"{n} = {', '.join(v.typed for v in vs)}" for n, vs in self._values.items())
            raise VerifierError(f"{error} (drawn: {'; '.join(drawn)})") from error

    def _set_up(self, urn: Urn) -> Draw | Constraint | None:
        for line in self._recipe.setup:
            if isinstance(line, Draw):
                drawn = line.values(urn, self._typed)
                if drawn is None:
                    return line
                self._values |= drawn
            elif isinstance(line, Let):
                self._declarations.append(line.fill(self._typed))
                with line.place:
                    self._model.declare(self._declarations[-1])
                self._answers.clear()
            elif not self._holds(line):
                return line
        return None

    def _holds(self, constraint: Constraint) -> bool:
        answer = self._answer(constraint)
        if not isinstance(answer.value, bool):
            raise VerifierError(
                f"{constraint.place}: {answer.query} is {answer.exact}, not true or false; "
                "write a comparison such as E[Y] > 0"
            )
        return answer.value

    def _exercise(self, kind: str, seen: set[Wording]) -> Exercise | None:
        opening = self._recipe.statement.fill(self._shown)
        heading = _TITLE.match(opening)
        statement = opening[heading.end() if heading else 0 :].lstrip()
        texts = [question.text.fill(self._shown) for question in self._recipe.questions]
        if (statement, *texts) in seen:
            return None
        return Exercise(
            kind=kind,
            title=heading[1].rstrip() if heading else markdown_text(kind),
            level=self._recipe.level,
            statement=statement,
            declarations=tuple(self._declarations),
            parts=tuple(map(self._part, ascii_lowercase, self._recipe.questions, texts)),
        )

    def _part(self, label: str, question: Ask, text: str) -> Part:
        answer = self._answer(question.query)
        key = _key(answer, question.query)
        mistakes: list[Mistake] = []
        for query, feedback in question.mistakes:
            wrong = _key(self._answer(query), query)
            if _are_apart(key, wrong) and all(
                wrong.exact != earlier.key.exact for earlier in mistakes
            ):
                mistakes.append(Mistake(wrong, feedback.fill(self._shown)))
        solution = "\n\n".join(filter(None, self._solution(question, answer)))
        return Part(label, text, key, tuple(mistakes), solution)

    def _solution(self, question: Ask, answer: Answer) -> Iterator[str]:
        for item in question.solution:
            if isinstance(item, TextTemplate):
                yield item.fill(self._shown)
            elif item.source.lower() != "none":
                yield self._working(self._answer(item))
        if all(isinstance(item, TextTemplate) for item in question.solution):
            yield self._working(answer)

    def _working(self, answer: Answer) -> str:
        """The steps, from the first that the exercise has not shown yet."""
        *earlier, last = (step.render("markdown") for step in answer.steps)
        steps = [*dropwhile(self._steps_shown.__contains__, earlier), last]
        self._steps_shown.update(steps)
        return "\n\n".join(steps)

    def _answer(self, query: Code) -> Answer:
        text = query.fill(self._typed)
        if text not in self._answers:
            with query.place:
                self._answers[text] = self._model.answer(text)
        return self._answers[text]

    def _typed(self, slot: Placeholder) -> tuple[Filling, ...]:
        if slot.query:
            return (Filling(self._answer(slot.query).exact),)
        if slot.name not in self._values:
            raise VerifierError(
                f"{slot.place}: @{slot.name} has not been drawn; draw it first, "
                f"or write @{{{slot.name}}} for a declared name, or @@ for an at sign"
            )
        return self._values[slot.name]

    @cached_property
    def _in_decimals(self) -> bool:
        """Whether the model is written in decimals, as its working then is."""
        return any(map(_DECIMAL.search, self._declarations))

    def _shown(self, slot: Placeholder) -> tuple[Filling, ...]:
        if slot.query:
            answer = self._answer(slot.query)
            if self._in_decimals and isinstance(answer.value, Fraction):
                return (rational_value(answer.value, as_decimal=True),)
            return (Filling(answer.exact, answer.latex),)
        values = self._typed(slot)
        with slot.place:
            return tuple(
                value
                if value.latex
                else value._replace(latex=self._model.answer(value.typed).latex)
                for value in values
            )


def _are_apart(right: Key, wrong: Key) -> bool:
    try:
        return not any(right.meets(*span) for span in wrong.spans)
    except Undecided:
        return False


def _key(answer: Answer, query: Code) -> Key:
    spans = tuple(spans_of(answer.value))
    if not spans or not all(isinstance(end, Fraction | Irrational) for s in spans for end in s):
        raise VerifierError(
            f"{query.place}: {answer.query} is {answer.exact}, which is not a number or a finite "
            "interval, and so cannot be marked; declare each letter, write a drawn value as @name, "
            "and take one item of a list with entry(list, 1)"
        )
    return Key(answer.query, answer.exact, answer.latex, spans)
