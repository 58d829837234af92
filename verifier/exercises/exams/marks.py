"""The marks of a class."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from verifier import progress
from verifier.exact.signs import compare, sign
from verifier.exercises.exams.answer_sheets import AnswerRow
from verifier.exercises.exams.dates import is_date, is_day_number_of
from verifier.exercises.exams.key_files import KeyedPaper, KeyedPart
from verifier.exercises.exercise import Mistake
from verifier.exercises.follow_through import EARLIER_ANSWER, own_keys
from verifier.exercises.grading import Mark, grade
from verifier.meaning.sympy_text import write_number

_CREDITED = ("exact", "rounded", "follow-through")
_NO_ANSWER = ("", "-", "–", "—")
_DATE = "A spreadsheet seems to have turned this into a date. Retype it after a ' sign."
_SHIFTED = "Its row has more cells than headings. Put quotation marks around answers with commas."


@dataclass(frozen=True)
class PartMark:
    keyed: KeyedPart
    answer: str
    # One of `_CREDITED`, or mistake, wrong, review, blank or absent.
    verdict: str
    feedback: str = ""
    # What `grade` made of the answer, if it came to that.
    graded: Mark | None = None

    @property
    def points(self) -> Fraction:
        return self.keyed.part.points * (self.verdict in _CREDITED)

    @property
    def mistake(self) -> Mistake | None:
        return self.graded.mistake if self.graded and self.verdict == "mistake" else None


class StudentMarks(NamedTuple):
    student: str
    parts: list[PartMark]

    @property
    def points(self) -> Fraction:
        return sum((part.points for part in self.parts), Fraction())

    @property
    def out_of(self) -> Fraction:
        return sum((part.keyed.part.points for part in self.parts), Fraction())

    @property
    def is_absent(self) -> bool:
        return all(part.verdict == "absent" for part in self.parts)


class SharedMistake(NamedTuple):
    """`feedback` is that of the first student's variant."""

    part: str
    feedback: str
    students: list[str]


class ClassMarks(NamedTuple):
    students: list[StudentMarks]
    unknown: list[AnswerRow]

    def to_review(self) -> Iterator[tuple[str, PartMark]]:
        for student, parts in self.students:
            yield from ((student, part) for part in parts if part.verdict == "review")

    def mistakes(self) -> list[SharedMistake]:
        """The commonest first."""
        found: dict[tuple[str, int], SharedMistake] = {}
        for student, parts in self.students:
            for part in parts:
                if mistake := part.mistake:
                    new = SharedMistake(part.keyed.name, mistake.feedback, [])
                    found.setdefault((new.part, mistake.place), new).students.append(student)
        return sorted(found.values(), key=lambda one: -len(one.students))


def mark_class(key: Sequence[KeyedPaper], rows: Sequence[AnswerRow]) -> ClassMarks:
    """Students come in the order of the key, whatever that of the rows."""
    by_student: defaultdict[str | None, list[AnswerRow]] = defaultdict(list)
    for row in rows:
        by_student[row.student].append(row)
    papers = progress.counted("Marking", key, len(key))
    return ClassMarks([_paper(one, by_student[one.student]) for one in papers], by_student[None])


def _paper(paper: KeyedPaper, rows: list[AnswerRow]) -> StudentMarks:
    marks: dict[str, PartMark] = {}
    for keyed in paper.parts:
        mark = _part(keyed, rows)
        if keyed.part.follow and mark.graded and not mark.graded.correct:
            mark = _followed_through(mark, marks) or mark
        marks[keyed.name] = mark
    return StudentMarks(paper.student, list(marks.values()))


def _part(keyed: KeyedPart, rows: list[AnswerRow]) -> PartMark:
    given = dict.fromkeys(row.answers[keyed.name] for row in rows)
    answers = [answer for answer in given if answer not in _NO_ANSWER]
    answer = " / ".join(answers)
    if any(row.is_shifted for row in rows):
        return PartMark(keyed, answer, "review", _SHIFTED)
    if not answers:
        return PartMark(keyed, "", "blank" if rows else "absent")
    if answers[1:]:
        numbers = " and ".join(str(row.number) for row in rows)
        return PartMark(keyed, answer, "review", f"Rows {numbers} give different answers.")
    if is_date(answer):
        return PartMark(keyed, answer, "review", _DATE)
    mark = grade(keyed.part, answer)
    if not mark.correct and is_day_number_of(answer, keyed.part.key):
        return PartMark(keyed, answer, "review", _DATE)
    return PartMark(
        keyed, answer, "review" if mark.is_doubtful else mark.verdict, mark.feedback, mark
    )


def _followed_through(mark: PartMark, earlier: dict[str, PartMark]) -> PartMark | None:
    """The mark against the key that the student's own earlier answers give, if it is better."""
    keyed, doubtful = mark.keyed, None
    for route in keyed.part.follow:
        used = {label: earlier[keyed.problem + label] for label in EARLIER_ANSWER.findall(route)}
        own = {label: _own_values(one) for label, one in used.items()}
        if not any(own.values()):
            continue
        values = {label: [*own[label], one.keyed.part.exact] for label, one in used.items()}
        source = " and ".join(f"({label})" for label in sorted(own) if own[label])
        for key in own_keys(route, keyed.declarations, values):
            again = grade(replace(keyed.part, key=key, mistakes=()), mark.answer)
            if key.exact == keyed.part.exact or not (again.correct or again.value is not None):
                continue
            feedback = (
                f"It follows from the student's own answer to {source}, which gives {key.exact}"
            )
            if again.correct and not _shows_no_method(again, list(used.values())):
                return replace(mark, verdict="follow-through", feedback=f"{feedback}.")
            if again.correct or again.is_doubtful:
                why = "it may be a guess" if again.correct else "it is too rough to tell"
                doubtful = replace(mark, verdict="review", feedback=f"{feedback}, but {why}.")
    return doubtful


def _own_values(mark: PartMark) -> list[str]:
    """What the student may have carried on: the number as given, or the mistake that it rounds."""
    if not mark.graded or mark.graded.value is None:
        return []
    values = [mark.graded.value, mark.graded.mistake.key.number if mark.graded.mistake else None]
    texts = (write_number(value) for value in values if value is not None)
    return [text for text in dict.fromkeys(texts) if text != mark.keyed.part.exact]


def _shows_no_method(later: Mark, used: list[PartMark]) -> bool:
    """A zero, or one wrong number written twice, may fit by chance."""
    if later.value is None:
        return False
    wrong = [one.graded for one in used if one.graded and not one.graded.correct]
    values = [one.value for one in wrong if one.value is not None]
    return any(sign(value) == 0 or compare(value, later.value) == 0 for value in values)
