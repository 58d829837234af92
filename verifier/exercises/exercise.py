"""A finished exercise. Its texts are Markdown, with formulas between dollar signs."""

import re
from dataclasses import dataclass
from functools import cached_property

from verifier.exact.digits import significant
from verifier.exact.reading import read_fraction
from verifier.exact.real import Irrational, Real
from verifier.exact.signs import compare

Wording = tuple[str, ...]

DECIMAL_DIGITS = 6
_BLOCK = re.compile(r"[|>#]|\$\$|(?:[-+*]|[0-9]+[.)]) ")


@dataclass(frozen=True)
class Key:
    """The answer to a query. Every point of its closed `spans` counts as that answer.

    A number is one span with that number at both ends, a median may be a longer span, and tied
    winners are several.
    """

    query: str
    exact: str
    latex: str
    spans: tuple[tuple[Real, Real], ...]

    @property
    def number(self) -> Real | None:
        """The one right number, if there is only one."""
        (low, high), *others = self.spans
        return low if low is high and not others else None

    @cached_property
    def decimal(self) -> str | None:
        return None if self.number is None else significant(self.number, DECIMAL_DIGITS)

    @property
    def phrase(self) -> str:
        """The answer as a sentence gives it."""
        if len(self.spans) > 1:
            return f"any one of ${self.latex}$"
        if self.number is None:
            return f"any number in ${self.latex}$"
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
    """What a usual slip gives. It shares no point with the part's key."""

    key: Key
    feedback: str

    @property
    def explained(self) -> str:
        is_irrational = isinstance(self.key.number, Irrational)
        answer = f"about {self.key.decimal}" if is_irrational else self.key.phrase
        return _headed(f"*If you got {answer}:*", self.feedback)


@dataclass(frozen=True)
class Part:
    label: str
    question: str
    key: Key
    mistakes: tuple[Mistake, ...]
    solution: str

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
    def labelled_solution(self) -> str:
        answer = f"**Answer:** {self.key.phrase}."
        return _headed(f"**({self.label})**", f"{self.solution}\n\n{answer}".lstrip())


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
    def solution(self) -> str:
        return "\n\n".join(part.labelled_solution for part in self.parts)


def _headed(heading: str, text: str) -> str:
    """The heading runs into the text, unless that begins with a table, a list or a display."""
    return heading + ("\n\n" if _BLOCK.match(text) else " ") + text
