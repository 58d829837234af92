"""Notation that has several standard readings, and the choice among them."""

from collections.abc import Mapping
from typing import NamedTuple


class Question(NamedTuple):
    """The readings of one piece of notation, the usual one first."""

    topic: str
    answers: tuple[str, ...]


LOG_BASE = Question("log", ("natural", "base 2", "base 10"))
MIXED_NUMBER = Question("an integer before a fraction", ("a mixed number", "a product"))
SLASH_PRODUCT = Question("a/bc", ("(a/b)c", "a/(bc)"))
SLASH_CHAIN = Question("a/b/c/d", ("((a/b)/c)/d", "(a/b)/(c/d)"))
FUNCTION_POWER = Question("log(a)^b", ("(log a)^b", "log(a^b)"))
FUNCTION_SLASH = Question("log a/b", ("(log a)/b", "log(a/b)"))
FUNCTION_REACH = Question("log ab", ("log(ab)", "(log a)b"))
DERIVATIVE_REACH = Question("d/dx f g", ("d/dx (f g)", "(d/dx f) g"))
BRACKETED_REACH = Question("d/dx (f) g", ("(d/dx f) g", "d/dx (f g)"))
BAR_REACH = Question("f + g|", ("(f + g)|", "f + (g|)"))
CONSTANT_BEFORE_BAR = Question("c + g|", ("c + (g|)", "(c + g)|"))
COLUMN = Question("a column of two", ("a vector", "a binomial coefficient"))
ANGLES = Question("an angle", ("radians", "degrees"))
LETTER_E = Question("1e-3", ("a power of ten", "a multiple of e"))
COMMA = Question("a comma between digits", ("a thousands separator", "a decimal comma"))
POINT = Question("a point between digits", ("a decimal point", "a thousands separator"))
BRACKETED_COMMA = Question("a comma in brackets", ("part of a number", "a list separator"))
LISTED_COMMA = Question("a comma in a list", ("a list separator", "part of a number"))


class Reading:
    """One answer to each question. It records which questions a formula raised."""

    def __init__(self, answers: Mapping[Question, int] | None = None) -> None:
        self._answers = answers or {}
        self.asked: dict[Question, int] = {}

    @property
    def has_answers(self) -> bool:
        return bool(self._answers)

    def choose(self, question: Question) -> int:
        """The position of the answer: 0 is the usual one."""
        answer = self.asked[question] = self._answers.get(question, 0)
        return answer
