"""What a roster and a sheet of answers share: rows of students, under a row of headings."""

import re
import unicodedata
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from verifier.exact.errors import LimitExceeded
from verifier.tables.grid import HEAD_ROWS, Row, read_grid

MAX_LISTED = 20_000  # rows
# For each thing that a column may tell of a student, its headings without spaces, best first.
_HEADINGS = {
    "student": "student students",
    "name": "name names fullname studentname studentnames sortablename nom nombre",
    "first": "firstname givenname forename first vorname prénom",
    "last": "lastname surname familyname last nachname",
    "id": "id studentid idnumber studentnumber studentno sisuserid sid matrikelnummer username "
    "login email emailaddress",
}
# A line across a table, or the fence around one that was pasted.
_RULE = re.compile(r"[-=_:]{3,}|```[a-z]*")
_SEPARATORS = "\t;,|"


class ClassList(NamedTuple):
    """`rows` are the filled ones below the headings, each with its number in the file."""

    headings: Row
    rows: list[tuple[int, Row]]

    def cells(self, row: Row) -> dict[str, str]:
        """What the row tells of its student. First and last names are joined as `name`."""
        filled = {
            bare(heading): " ".join(cell.split())
            for heading, cell in reversed(list(zip(self.headings, row, strict=False)))
            if cell
        }
        told = {
            role: next((filled[one] for one in headings.split() if one in filled), "")
            for role, headings in _HEADINGS.items()
        }
        first, last = told.pop("first"), told.pop("last")
        if first and not last and not told["name"].startswith(first):
            last, told["name"] = told["name"], ""  # beside a first name, "Name" is the last
        return {**told, "name": told["name"] or f"{first} {last}".strip()}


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
    counts = [sum(map(is_heading, row)) for _, row in rows[:HEAD_ROWS]]
    if not any(counts):
        return ClassList((), rows)
    top = counts.index(max(counts))
    headings = rows[top][1]
    return ClassList(headings, [(n, row) for n, row in rows[top + 1 :] if row != headings])
