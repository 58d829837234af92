"""A file as rows of text cells, before anything is known about its layout."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.markup.bounded_files import read_bounded
from verifier.markup.decoding import decode
from verifier.tables.cell_text import is_number

Row = tuple[str, ...]

MAX_BYTES = 200_000_000
MAX_ROWS = 5_000_000
# Titles, the header and the separator are looked for in this many rows that are not empty.
HEAD_ROWS = 60

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class RawTable:
    """Rows that can be read more than once. Rows and columns are indexed from 0."""

    name: str
    rows: Callable[[], Iterable[Row]]
    separator: str = ""
    # For a table that runs across the page: the row of the file behind each of its columns.
    turned_from: tuple[int, ...] = ()
    # The rows of a workbook that were emptied, because their formulas sum up their columns.
    summaries: tuple[int, ...] = ()

    def filled_rows(self, start: int = 0) -> Iterator[tuple[int, Row]]:
        """The rows that are not empty, with their indices, and their cells stripped."""
        for index, row in islice(enumerate(self.rows()), start, None):
            if "".join(row).strip():
                yield index, tuple(cell.strip() for cell in row)

    def tally(self, start: int) -> tuple[Counter[Row], int]:
        """How often each row occurs, so that a repeated row is read once; and the empty ones."""
        counts = Counter(islice(self.rows(), start, start + MAX_ROWS + 1))
        if counts.total() > MAX_ROWS:
            raise LimitExceeded(
                f"{self.name} has more than {MAX_ROWS:,} rows; list each value once, with a count"
            )
        empty = [row for row in counts if not "".join(row).strip()]
        return counts, sum(map(counts.pop, empty)) - sum(row >= start for row in self.summaries)

    def find(self, row: Row, start: int) -> int:
        return next(i for i, other in enumerate(self.rows()) if i >= start and other == row)

    def turned(self, records: list[tuple[int, Row]]) -> "RawTable":
        width = max(len(row) for _, row in records)
        columns = list(zip(*(padded(row, width) for _, row in records), strict=True))
        return RawTable(self.name, lambda: columns, self.separator, tuple(i for i, _ in records))

    def refuse(self, row: int, column: int, problem: str) -> VerifierError:
        if self.turned_from:
            row, column = self.turned_from[column], row
        return VerifierError(f"{self.name}, row {row + 1}, column {column + 1}: {problem}")


def padded(row: Row, width: int) -> Row:
    return row + ("",) * (width - len(row))


def read_grid(
    path: Path,
    sheet: str | None,
    all_rows: bool,
    find_separator: Callable[[str], str] | None = None,
) -> RawTable:
    """A table that is not mostly numbers brings its own way to find the mark between cells."""
    data = read_bounded(path, MAX_BYTES, "keep only the columns needed")
    if data.startswith(_ZIP):
        from verifier.tables.workbook import read_sheet

        rows, summaries = read_sheet(data, str(path), sheet, all_rows)
        return RawTable(str(path), lambda: rows, summaries=summaries)
    if sheet is not None:
        raise VerifierError(f"{path} is not a workbook, so it has no sheet {sheet!r}")
    text = decode(data)
    if data.startswith(_OLD_EXCEL) or "\0" in text:
        raise VerifierError(f"{path} is not CSV, TSV or xlsx; save it as xlsx, or as CSV in UTF-8")
    separator = (find_separator or _separator)(text)
    if '"' in text:
        _require_closed_quotes(text, separator, str(path))
    return RawTable(str(path), lambda: _split(text, separator, str(path)), separator)


def _split(text: str, separator: str, name: str) -> Iterator[Row]:
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from map(tuple, reader)
    except csv.Error as error:
        raise VerifierError(
            f"{name}, line {reader.line_num}: {error}; look for an unclosed quotation mark"
        ) from error


def _require_closed_quotes(text: str, separator: str, name: str) -> None:
    """A stray quotation mark swallows the rows up to the next one, or up to a marker at the end."""
    ((number, last),) = deque(enumerate(_split(text + "\n\0", separator, name), 1), maxlen=1)
    if last != ("\0",):
        raise VerifierError(
            f"{name}, row {number}, column {len(last)}: the quotation mark is never closed"
        )
    if number > text.count("\n" if "\n" in text else "\r") + 1:
        return  # no cell runs over several lines
    for number, row in enumerate(_split(text, separator, name), 1):
        lines = separator.join(row).replace('"', "").split("\n")
        rows = (line.split(separator) for line in lines)
        inside = (line.split(separator) for cell in row for line in cell.split("\n")[1:])
        if lines[1:] and (
            sum(len(cells) > 1 and any(map(is_number, cells)) for cells in rows) > 1
            or any(len(cells) == len(row) and any(map(is_number, cells)) for cells in inside)
        ):
            column = next(i for i, cell in enumerate(row, 1) if "\n" in cell)
            raise VerifierError(
                f"{name}, row {number}, column {column}: a quotation mark joins {len(lines)} lines "
                "that look like rows; remove the mark, or write the cell on one line"
            )


def _separator(text: str) -> str:
    """The mark between cells. Titles may hold any mark, so later lines with digits decide."""
    sample = re.sub(r'"[^"\n\r]*"', "0", text[:100_000])
    filled = list(islice(filter(str.strip, sample.splitlines()), HEAD_ROWS))
    lines = [line for line in filled if re.search(r"\d", line)] or filled
    lines = lines[len(lines) // 2 :]

    def most(test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(line)) for line in lines) > len(lines)

    for mark in "\t;":
        if most(re.compile(mark).search):
            return mark
    if _is_one_column(filled):
        return "\t"
    for mark in "|,":
        if most(re.compile(re.escape(mark)).search):
            return mark
    return " " if most(lambda line: len(line.split()) > 1 and not is_number(line)) else ","


def _is_one_column(lines: list[str]) -> bool:
    """Whether commas, as in `1,5`, are decimal marks: some line shows that there is one column."""
    first = next((i for i, line in enumerate(lines) if is_number(line)), len(lines))
    numbers = [line for line in lines[first:] if is_number(line)]
    if 2 * len(numbers) <= len(lines) - first:
        return False
    if first:
        return "," not in lines[first - 1]
    return any("," not in line for line in numbers)
