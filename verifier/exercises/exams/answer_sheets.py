"""`answers.csv`: written empty, and read back as people fill it in and save it."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from verifier.exact.errors import VerifierError
from verifier.exercises.exams.class_lists import (
    bare,
    folded,
    names_students,
    read_class_list,
    words_in,
)
from verifier.exercises.exams.key_files import KeyedPaper
from verifier.markup.escaping import spreadsheet_text
from verifier.tables.grid import padded

_PART_HEADING = re.compile(r"(?:q|question|problem|part|exercise)?0*([0-9]{1,4}[a-z])")


class AnswerRow(NamedTuple):
    """`student` is None if the row's name is that of nobody in the key, or of several."""

    number: int
    name: str
    student: str | None
    answers: dict[str, str]
    # Whether it has more cells than there are headings, so that they may be under the wrong ones.
    is_shifted: bool


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """No text in it is a formula. Excel needs the byte order mark for all but ASCII."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    text = buffer.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", errors="replace")


def empty_sheet(students: Sequence[str], parts: Sequence[str]) -> bytes:
    return csv_bytes([["student", *parts], *([name, *[""] * len(parts)] for name in students)])


def _part_in(heading: str) -> str | None:
    named = _PART_HEADING.fullmatch(bare(heading))
    return named[1] if named else None


def read_answers(path: Path, key: Sequence[KeyedPaper], sheet: str | None) -> list[AnswerRow]:
    table = read_class_list(path, sheet, lambda cell: names_students(cell) or bool(_part_in(cell)))
    parts = [one.name for one in key[0].parts]
    headed = list(map(_part_in, table.headings))
    _require_columns(path, parts, headed, any(map(names_students, table.headings)))
    students = _Register(key)
    width = len(table.headings)
    is_padded = len({len(row) for _, row in table.rows}) == 1 and len(table.rows) > 1
    found = []
    for number, row in table.rows:
        names = list(filter(None, table.cells(row).values()))
        cells = dict(zip(headed, padded(row, width), strict=False))
        answers = {part: cells[part] for part in parts}
        last = max(place for place, heading in enumerate(table.headings, 1) if heading)
        is_shifted = any(row[last:]) or (len(row) > width and not is_padded)
        if names or any(answers.values()):
            name = " / ".join(names)
            found.append(AnswerRow(number, name, students.find(names), answers, is_shifted))
    return found


def _require_columns(
    path: Path, parts: list[str], headed: list[str | None], has_names: bool
) -> None:
    expected = f"its headings must be student, {', '.join(parts)}, as in answers.csv"
    if not has_names:
        raise VerifierError(f"{path} has no column headed student; {expected}")
    for part in parts:
        if headed.count(part) != 1:
            problem = "several columns" if part in headed else "no column"
            raise VerifierError(f"{path} has {problem} for part {part}; {expected}")
    for other in filter(None, headed):
        if other not in parts:
            raise VerifierError(
                f"{path} has a column for part {other}, and the key has no such part; "
                "give the key of this exam, or delete the column"
            )


class _Register:
    """Finds the one student whom a row names."""

    def __init__(self, key: Sequence[KeyedPaper]) -> None:
        self._labels = {folded(paper.student): {paper.student} for paper in key}
        self._others: defaultdict[str, set[str]] = defaultdict(set)
        for paper in key:
            for name in (paper.student, *paper.others):
                self._others[_in_any_order(name)].add(paper.student)
                with suppress(UnicodeError):  # UTF-8 that a spreadsheet opened as Windows-1252
                    self._others[_in_any_order(name.encode().decode("cp1252"))].add(paper.student)

    def find(self, names: Sequence[str]) -> str | None:
        known = {
            name: students
            for name in names
            if (students := self._labels.get(folded(name)) or self._others.get(_in_any_order(name)))
        }
        agreed = set.intersection(*known.values()) if known else set()
        if len(agreed) != 1:
            return None
        student = agreed.pop()
        # A number beside a stranger's name may be mistyped, or a form's count of its responses.
        given, own = words_in(" ".join(names)), words_in(student)
        is_stranger = all(map(str.isdigit, map(folded, known))) and given and own
        return None if is_stranger and given.isdisjoint(own) else student


def _in_any_order(name: str) -> str:
    """`Lee, Ann` is `Ann Lee`."""
    return " ".join(sorted(re.split(r"[ ,()]+", folded(name)))).strip()
