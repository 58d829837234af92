"""The rows below the header."""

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
    BadCell,
    NumberReader,
    is_margin,
    is_missing,
    is_number,
    quoted,
)
from verifier.tables.grid import Row, padded
from verifier.tables.layout import Layout
from verifier.tables.table import Choices


class DistinctRows:
    """The distinct rows below the header, with how often each occurs."""

    def __init__(self, layout: Layout, choices: Choices):
        self.layout = layout
        tally, self.empty_rows = layout.grid.tally(layout.start)
        self.total_row = self._take_total_row(tally)
        if not tally:
            raise VerifierError(f"{layout.grid.name} has no rows of data")
        self.rows, self.counts = list(tally), list(tally.values())
        named = layout.header or self.rows[0]
        self.width = max(column + 1 for column, cell in enumerate(named) if cell.strip())
        self.first_row = padded(tuple(map(str.strip, self.rows[0])), len(named))
        self.ragged = set(map(len, self.rows)) != {self.width}
        if self.ragged:
            self._refuse_extra_cells()
        self._refuse_average_row()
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

    def _refuse_average_row(self) -> None:
        last = self.rows[-1]
        if headings.key(last[0]).rstrip(":") not in ("mean", "average"):
            return
        if self.counts[-1] == 1 and all(row[0] != last[0] for row in self.rows[:-1]):
            raise self.refuse(
                last,
                0,
                f"{quoted(last[0])} in the last row may sum up the others; remove the row, "
                "or move it up if it is data",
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
                raise self.refuse(
                    row, column, f"the total is {quoted(text)}, but the column sums to {total}"
                )
