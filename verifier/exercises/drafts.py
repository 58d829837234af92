"""One try at a recipe: draw its values, test its constraints, and have the model answer."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from string import ascii_lowercase

from verifier.exact.errors import VerifierError
from verifier.exercises.choices import shuffled_choices
from verifier.exercises.declared import declared
from verifier.exercises.draws import Draw, rational_value
from verifier.exercises.exercise import AnswerChoice, Exercise, Key, Mistake, Part, Wording
from verifier.exercises.follow_through import route_from
from verifier.exercises.handouts import Handout
from verifier.exercises.keys import are_apart, is_shown, key_of
from verifier.exercises.placeholders import Code, Filling, Placeholder, TextTemplate
from verifier.exercises.recipes import Ask, Constraint, Distractors, Let, Recipe
from verifier.exercises.responses import units_of
from verifier.exercises.urn import Urn
from verifier.markup.escaping import markdown_text
from verifier.solving.answers import Answer

# A line that can reject the values drawn.
Obstacle = Draw | Constraint | Distractors

_DECIMAL = re.compile(r"[0-9]\.[0-9]")
_TITLE = re.compile(r"#+ +(.+)")


class Draft:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._model = declared(())
        self._values: dict[str, tuple[Filling, ...]] = {}
        self._declarations: list[str] = []
        self._earlier: dict[str, Answer] = {}
        self._working = Handout()

    def run(self, kind: str, urn: Urn, seen: set[Wording]) -> Exercise | Obstacle | None:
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
                    self._model = declared(tuple(self._declarations))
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

    def _exercise(self, kind: str, seen: set[Wording]) -> Exercise | Distractors | None:
        opening = self._recipe.statement.fill(self._shown)
        heading = _TITLE.match(opening)
        statement = opening[heading.end() if heading else 0 :].lstrip()
        texts = [question.text.fill(self._shown) for question in self._recipe.questions]
        if (statement, *texts) in seen:
            return None
        parts: list[Part] = []
        for label, question in zip(ascii_lowercase, self._recipe.questions, strict=False):
            part = self._part(label, question, statement, texts[: len(parts) + 1])
            if question.choices and len(part.mistakes) < len(question.mistakes):
                return question.choices
            parts.append(part)
        return Exercise(
            kind=kind,
            title=heading[1].rstrip() if heading else markdown_text(kind),
            level=self._recipe.level,
            statement=statement,
            declarations=tuple(self._declarations),
            parts=tuple(parts),
        )

    def _part(self, label: str, question: Ask, statement: str, texts: list[str]) -> Part:
        """`texts` are the questions up to this one."""
        answer, wording = self._answer(question.query), "\n".join([statement, *texts])
        key = self._key(question.query, wording)
        mistakes = self._mistakes(question, key, wording)
        choices: tuple[AnswerChoice, ...] = ()
        if question.choices and key.form != "truth":
            keys = [key, *(mistake.key for mistake in mistakes)]
            choices = shuffled_choices(keys, wording, in_decimals=self._in_decimals)
        follow = self._follow(question, key, wording)
        self._working.begin(label, answer, texts[-1])
        solution = "\n\n".join(filter(None, self._solution(question, answer)))
        # One point of an interval or a tie cannot stand for the whole in a later query.
        if key.number is not None:
            self._earlier[label] = answer
        text, units = texts[-1], units_of(statement, texts[-1])
        return Part(label, text, key, mistakes, solution, question.points, choices, follow, units)

    def _key(self, query: Code, wording: str) -> Key:
        answer = self._answer(query)
        with query.place:
            key = key_of(answer)
            for letter in key.letters:
                if letter in self._values or not is_shown(letter, wording):
                    raise VerifierError(
                        f"{answer.query} is {answer.exact}, which is not a number; declare "
                        f"{letter}, or write a drawn value as @{letter}. For a formula as the key, "
                        f"show ${letter}$ in the text and do not draw it"
                    )
        return key

    def _mistakes(self, question: Ask, key: Key, wording: str) -> tuple[Mistake, ...]:
        found: list[Mistake] = []
        for place, (query, feedback) in enumerate(question.mistakes, 1):
            wrong = self._key(query, wording)
            if (wrong.form == "truth") != (key.form == "truth"):
                raise VerifierError(
                    f"{query.place}: the key is {key.exact}, so {wrong.exact} is no answer to this "
                    "part; make both of them comparisons, or neither"
                )
            if wrong.letters and not key.letters:
                raise VerifierError(
                    f"{query.place}: the key is a number, but this mistake is {wrong.exact}; "
                    f"declare {wrong.letters[0]}"
                )
            # No two choices may fit one answer.
            rivals = [key, *(earlier.key for earlier in found if question.choices)]
            if all(are_apart(rival, wrong) for rival in rivals) and all(
                wrong.exact != earlier.key.exact for earlier in found
            ):
                found.append(Mistake(wrong, feedback.fill(self._shown), place))
        return tuple(found)

    def _follow(self, question: Ask, key: Key, wording: str) -> tuple[str, ...]:
        routes = [route_from(self._earlier, self._answer(question.query))]
        for query in question.follow:
            other = self._key(query, wording)
            routes.append(route_from(self._earlier, self._answer(query)))
            if other.exact != key.exact and are_apart(key, other):
                raise VerifierError(
                    f"{query.place}: {other.query} is {other.exact}, but the key is {key.exact}; "
                    "`follow` takes another way to the same key"
                )
            if not routes[-1]:
                raise VerifierError(
                    f"{query.place}: {other.query} uses no earlier answer; "
                    "write in it the query of an earlier part whose key is one number"
                )
        # A choice may fit an earlier answer by luck.
        is_choice = question.choices or key.form == "truth"
        return () if is_choice else tuple(dict.fromkeys(filter(None, routes)))

    def _solution(self, question: Ask, answer: Answer) -> Iterator[str]:
        for item in question.solution:
            if isinstance(item, TextTemplate):
                yield item.fill(self._shown)
            elif item.source.lower() != "none":
                yield self._working.of(self._answer(item))
        if all(isinstance(item, TextTemplate) for item in question.solution):
            yield self._working.of(answer)

    def _answer(self, query: Code) -> Answer:
        text = query.fill(self._typed)
        with query.place:
            return self._model.answer(text)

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
