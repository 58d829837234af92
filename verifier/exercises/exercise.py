"""A finished exercise. Its texts are Markdown, with formulas between dollar signs."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from string import ascii_uppercase
from typing import Literal, NamedTuple

from verifier.exact.digits import significant
from verifier.exact.reading import read_fraction
from verifier.exact.real import Irrational, Real
from verifier.exact.signs import compare

Wording = tuple[str, ...]

DECIMAL_DIGITS = 6
TRUTHS = ("false", "true")
_TRUE_OR_FALSE = re.compile(r"true\s+or\s+false", re.IGNORECASE)
_BLOCK = re.compile(r"[|>#]|\$\$|(?:[-+*]|[0-9]+[.)]) ")


@dataclass(frozen=True)
class Key:
    """The answer to a query. Every point of its closed `spans` counts as that answer.

    A number is one span with that number at both ends, a median may be a longer span, and tied
    winners are several. True is 1 and false is 0. A formula has no spans: it has `letters`, which
    meet its `conditions`.
    """

    query: str
    exact: str
    latex: str
    spans: tuple[tuple[Real, Real], ...]
    letters: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()

    @property
    def form(self) -> Literal["number", "truth", "formula"]:
        return "formula" if self.letters else "truth" if self.exact in TRUTHS else "number"

    @property
    def number(self) -> Real | None:
        """The one right number, if there is only one."""
        if self.form != "number":
            return None
        (low, high), *others = self.spans
        return low if low is high and not others else None

    @cached_property
    def decimal(self) -> str | None:
        return None if self.number is None else significant(self.number, DECIMAL_DIGITS)

    @property
    def phrase(self) -> str:
        """The answer as a sentence gives it."""
        if self.form != "number":
            return self.exact if self.form == "truth" else f"${self.latex}$"
        if len(self.spans) > 1:
            return f"any one of ${self.latex}$"
        if self.number is None:
            return f"any number in ${self.latex}$"
        # No student would write erf, or a positive number with a minus sign in front.
        if "erf" in self.exact or (self.exact[0] == "-" != str(self.decimal)[0]):
            return f"about {self.decimal}"
        if self.exact.lstrip("-").isdigit() or "e" in str(self.decimal):
            return f"${self.latex}$"
        sign = "=" if compare(self.number, read_fraction(self.decimal)) == 0 else r"\approx"
        return f"${self.latex} {sign} {self.decimal}$"

    def meets(self, low: Real, high: Real) -> bool:
        return any(
            compare(low, end) <= 0 and compare(start, high) <= 0 for start, end in self.spans
        )


@dataclass(frozen=True)
class Mistake:
    """What a usual slip gives. It shares no point with the part's key.

    `place` counts the part's `mistake` directives, so it is the same in every variant.
    """

    key: Key
    feedback: str
    place: int = 1

    @property
    def explained(self) -> str:
        is_irrational = isinstance(self.key.number, Irrational)
        answer = f"about {self.key.decimal}" if is_irrational else self.key.phrase
        return _headed(f"*If you got {answer}:*", self.feedback)


class AnswerChoice(NamedTuple):
    """An option of a multiple-choice part: the exact text of its key or a mistake, as shown."""

    exact: str
    shown: str


@dataclass(frozen=True)
class Part:
    """Each of `follow` gives the key from earlier answers, for which `@a`, `@b`... stand."""

    label: str
    question: str
    key: Key
    mistakes: tuple[Mistake, ...]
    solution: str
    points: Fraction = Fraction(1)
    choices: tuple[AnswerChoice, ...] = ()
    follow: tuple[str, ...] = ()
    # Words that may stand after a number in an answer, without the s of a plural.
    units: tuple[str, ...] = ()

    @property
    def known_keys(self) -> list[Key]:
        """Its own, and then those of its mistakes."""
        return [self.key, *(mistake.key for mistake in self.mistakes)]

    @property
    def lettered_choices(self) -> dict[str, AnswerChoice]:
        return dict(zip(ascii_uppercase, self.choices, strict=False))

    @property
    def options(self) -> tuple[AnswerChoice, ...]:
        """What there is to choose from, where it is not typed."""
        truths = (AnswerChoice(truth, truth.capitalize()) for truth in reversed(TRUTHS))
        return tuple(truths) if self.key.form == "truth" else self.choices

    @property
    def right_letter(self) -> str:
        """That of the right choice. It is empty if there are no choices."""
        return "".join(k for k, one in self.lettered_choices.items() if one.exact == self.exact)

    @property
    def query(self) -> str:
        return self.key.query

    @property
    def exact(self) -> str:
        return self.key.exact

    @property
    def labelled_question(self) -> str:
        return _headed(f"**({self.label})**", self.question)

    @property
    def printed_question(self) -> str:
        """With what there is to choose from, for a page that has no buttons."""
        options = (f"**{k}.**\u00a0{one.shown}" for k, one in self.lettered_choices.items())
        asks_truth = self.key.form == "truth" and not _TRUE_OR_FALSE.search(self.question)
        ending = "*True or false?*" if asks_truth else " \u00a0\u00a0\u00a0 ".join(options)
        return f"{self.labelled_question}\n\n{ending}".rstrip()

    @property
    def worked_answer(self) -> str:
        letter = f"{self.right_letter}, " if self.choices else ""
        return f"{self.solution}\n\n**Answer:** {letter}{self.key.phrase}.".lstrip()

    @property
    def labelled_solution(self) -> str:
        return _headed(f"**({self.label})**", self.worked_answer)


@dataclass(frozen=True)
class Exercise:
    kind: str
    title: str
    level: int
    statement: str
    declarations: tuple[str, ...]
    parts: tuple[Part, ...]

    @property
    def wording(self) -> Wording:
        """What a student is shown. Exercises that share it are duplicates."""
        return (self.statement, *(part.question for part in self.parts))

    @property
    def points(self) -> Fraction:
        return sum((part.points for part in self.parts), Fraction())

    @property
    def solution(self) -> str:
        return "\n\n".join(part.labelled_solution for part in self.parts)


def _headed(heading: str, text: str) -> str:
    """The heading runs into the text, unless that begins with a table, a list or a display."""
    return heading + ("\n\n" if _BLOCK.match(text) else " ") + text
