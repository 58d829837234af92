"""What a roster and a sheet of answers share: rows of students, under a row of headings."""

import re
import unicodedata
from collections.abc import Callable
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from verifier.exact.errors import LimitExceeded
from verifier.tables.grid import HEAD_ROWS, Row, read_grid

MAX_LISTED = 20_000  # rows
# For each thing that a column may tell of a student, its headings without spaces, best first.
_HEADINGS = {
    "student": "student students",
    "name": "name names fullname studentname studentnames sortablename nom nombre "
    "pupil pupils candidate learner participant",
    "first": "firstname givenname forename first vorname prénom",
    "last": "lastname surname familyname last nachname apellido apellidos",
    "id": "id studentid idnumber studentnumber studentno sisuserid sid matrikelnummer username "
    "login email emailaddress",
}
# Headings that are also people's names.
_ALSO_NAMES = ("sid", "first", "last")
# A line across a table, or the fence around one that was pasted.
_RULE = re.compile(r"[-=_:]{3,}|```[a-z]*")
_SEPARATORS = "\t;,|"


class ClassList(NamedTuple):
    """`rows` are the filled ones below the headings, each with its number in the file."""

    headings: Row
    rows: list[tuple[int, Row]]

    def cells(self, row: Row) -> dict[str, str]:
        """What the row tells of its student. First and last names are joined as `name`."""
        filled = self._filled(row)
        told = {
            role: next((filled[one] for one in headings.split() if one in filled), "")
            for role, headings in _HEADINGS.items()
        }
        first, last = told.pop("first"), told.pop("last")
        name = told["name"]
        # Beside one half of a name, "Name" is the other half, unless it holds both.
        if bool(first) != bool(last) and not words_in(first or last) < words_in(name):
            first, last, name = first or name, last or name, ""
        return {**told, "name": name or f"{first} {last}".strip()}

    def ids(self, row: Row) -> list[str]:
        """Every number, login and address in the row."""
        filled = self._filled(row)
        return [filled[one] for one in _HEADINGS["id"].split() if one in filled]

    def _filled(self, row: Row) -> dict[str, str]:
        return {
            bare(heading): " ".join(cell.split())
            for heading, cell in reversed(list(zip(self.headings, row, strict=False)))
            if cell
        }


def words_in(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", folded(name)))


def bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def names_students(heading: str) -> bool:
    return any(bare(heading) in headings.split() for headings in _HEADINGS.values())


def folded(name: str) -> str:
    """A name without what typing or a spreadsheet changes: case, spaces, and a number's zeros."""
    words = " ".join(unicodedata.normalize("NFKC", name).casefold().replace("’", "'").split())
    return re.sub(r"^0*([0-9]+)(?:\.0)?$", r"\1", words.removeprefix("'"))


def read_class_list(path: Path, sheet: str | None, is_heading: Callable[[str], bool]) -> ClassList:
    """The headings are the first row with the most cells that are known as such, if any is."""

    def separator(text: str) -> str:
        lines = list(islice(filter(str.strip, text[:100_000].splitlines()), HEAD_ROWS))

        def known(mark: str) -> int:
            rows = (line.split(mark) for line in lines if mark in line)
            return max((sum(map(is_heading, row)) for row in rows), default=0)

        return max(_SEPARATORS, key=known)

    grid = read_grid(path, sheet, all_rows=True, find_separator=separator)
    rows = [(index + 1, row) for index, row in islice(grid.filled_rows(), MAX_LISTED + 1)]
    if len(rows) > MAX_LISTED:
        raise LimitExceeded(f"{path} has more than {MAX_LISTED:,} rows; split the class")
    rows = [(number, row) for number, row in rows if not _RULE.fullmatch("".join(row))]
    head = [row for _, row in rows[: HEAD_ROWS + 1]]
    counts = [_headings_in(row, below, is_heading) for row, below in pairwise([*head, ()])]
    if not any(counts):
        return ClassList((), rows)
    top = counts.index(max(counts))
    headings = rows[top][1]
    return ClassList(headings, [(n, row) for n, row in rows[top + 1 :] if row != headings])


def _headings_in(row: Row, below: Row, is_heading: Callable[[str], bool]) -> int:
    """A lone "Sid" is a student, unless it stands over a number."""
    known = [place for place, cell in enumerate(row) if is_heading(cell)]
    if len(known) == 1 and bare(row[known[0]]) in _ALSO_NAMES:
        under = "".join(below[known[0] : known[0] + 1])
        return int(bool(re.fullmatch(r"\S*[0-9]\S*", under)))
    return len(known)
