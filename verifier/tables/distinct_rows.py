"""The rows below the header."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import chain
from operator import itemgetter
from typing import Any

from verifier.exact.columns import as_column
from verifier.exact.errors import VerifierError
from verifier.exact.reading import read_fraction
from verifier.exact.scalar import express
from verifier.tables import headings
from verifier.tables.cell_text import (
    SUMMARY_REMEDY,
    BadCell,
    NumberReader,
    are_dates,
    is_margin,
    is_missing,
    is_number,
    quoted,
)
from verifier.tables.grid import Row, padded
from verifier.tables.layout import Layout
from verifier.tables.table import Choices

# Longer columns are not read only to see whether they are masses or running totals.
_MOST_LAW_ROWS = 10_000


class DistinctRows:
    """The distinct rows below the header, with how often each occurs."""

    def __init__(self, layout: Layout, choices: Choices):
        self.layout = layout
        tally, self.empty_rows = layout.grid.tally(layout.start)
        self.total_row = None if choices.all_rows else self._take_total_row(tally)
        if not tally:
            raise VerifierError(f"{layout.grid.name} has no rows of data")
        self.rows, self.counts = list(tally), list(tally.values())
        named = layout.header or self.rows[0]
        self.width = max(column + 1 for column, cell in enumerate(named) if cell.strip())
        self.first_row = padded(tuple(map(str.strip, self.rows[0])), len(named))
        self.ragged = set(map(len, self.rows)) != {self.width}
        if self.ragged:
            self._refuse_extra_cells()
        self.reader = NumberReader(
            chain.from_iterable(self.rows), layout.grid.separator, choices.decimal_mark
        )

    @staticmethod
    def _take_total_row(tally: dict[Row, int]) -> Row | None:
        last = next(reversed(tally), ())
        label = next((cell for cell in last if cell.strip()), "")
        if is_margin(label) and any(map(is_number, last)) and tally[last] == 1:
            del tally[last]
            return last
        return None

    def _refuse_extra_cells(self) -> None:
        for row in self.rows:
            for column in range(self.width, len(row)):
                if row[column].strip():
                    raise self.refuse(
                        row,
                        column,
                        f"{quoted(row[column])} is beyond the last column; remove it, "
                        "or put quotation marks round a cell that holds the separator",
                    )

    def refuse(self, row: Row, column: int, problem: str) -> VerifierError:
        grid = self.layout.grid
        return grid.refuse(grid.find(row, self.layout.start), column, problem)

    def read(self, column: int, convert: Callable[[list[str]], Sequence[Any]]) -> Sequence[Any]:
        if self.ragged or column >= self.width:
            texts = [row[column] if column < len(row) else "" for row in self.rows]
        else:
            texts = list(map(itemgetter(column), self.rows))
        try:
            return convert(texts)
        except BadCell as error:
            raise self.refuse(self.rows[texts.index(error.text)], column, str(error)) from None

    def holds_dates(self, column: int) -> bool:
        return are_dates(padded(row, column + 1)[column] for row in self.rows)

    def holds_measurements(self, column: int) -> bool:
        """Whether a column holds numbers that are not dates, nor one year after another."""
        first = self.first_row[column]
        if re.fullmatch(r"(19|20)\d\d", first) and len(self.rows) > 2:
            years = enumerate(self.rows, int(first))
            if all(padded(row, column + 1)[column].strip() == str(year) for year, row in years):
                return False
        return is_number(first) and not self.holds_dates(column)

    def short_column(self, column: int) -> list[Fraction]:
        """The numbers of a column that could be a table of a law. Otherwise none."""
        if len(self.rows) > _MOST_LAW_ROWS or not self.holds_measurements(column):
            return []
        try:
            return list(self.reader.weights([padded(r, column + 1)[column] for r in self.rows]))
        except BadCell:
            return []

    def total(self, column: int) -> Fraction:
        numbers = as_column(self.read(column, self.reader.numbers))
        return read_fraction(express(numbers.dot(self.counts)))

    def is_idle(self, column: int) -> bool:
        """Whether a column is empty, or has the same word in each of several rows."""
        first = self.first_row[column]
        if is_number(first) or (first and len(self.rows) == 1):
            return False
        return all(padded(row, column + 1)[column].strip() == first for row in self.rows)

    def sums_to_one(self, column: int) -> bool:
        if not (is_number(self.first_row[column]) or is_missing(self.first_row[column])):
            return False
        percent = headings.is_percentage(self.layout.header[column])
        return self.total(column) in ((1, 100) if percent else (1,))

    def check_total_row(self, row: Row) -> None:
        for column, text in enumerate(row):
            if is_number(text) and self.reader.number(text) != (total := self.total(column)):
                problem = f"the total is {quoted(text)}, but the column sums to {total}"
                raise self.refuse(row, column, f"{problem}; {SUMMARY_REMEDY}")
