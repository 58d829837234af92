"""A table with a variable in each column: observations, or values with weights."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import chain
from operator import itemgetter, mul
from typing import Any, TypeVar

from verifier.exact.columns import as_column
from verifier.exact.errors import VerifierError
from verifier.exact.reading import read_fraction
from verifier.exact.scalar import express
from verifier.tables import headings
from verifier.tables.cells import (
    BadCell,
    Cell,
    NumberReader,
    is_margin,
    is_missing,
    is_number,
    quoted,
)
from verifier.tables.grid import Row, padded
from verifier.tables.layout import Layout
from verifier.tables.roles import Roles, assign_roles
from verifier.tables.table import Choices, Table, check_total

T = TypeVar("T")


class _Body:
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

    def read(self, column: int, convert: Callable[[list[str]], T]) -> T:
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


def read_columns(layout: Layout, choices: Choices) -> Table:
    body = _Body(layout, choices)
    roles = assign_roles(layout, body.first_row, choices, body.sums_to_one, body.is_idle)
    names = _names(layout, roles, choices)
    columns: dict[str, Sequence[Cell]] = {}
    for column, aliases in names.items():
        is_response = column == roles.response
        values = body.read(
            column, body.reader.numbers if is_response else body.reader.numbers_or_labels
        )
        columns |= dict.fromkeys(aliases, values)
    weights = _weights(body, roles.weights, choices)
    notes = _describe(body, roles, names)
    if body.total_row:
        body.check_total_row(body.total_row)
        notes.append("the row of totals agrees with the rest")
    covariates = tuple(names[column][0] for column in roles.covariates)
    return Table(columns, weights, covariates, tuple(notes))


def _names(layout: Layout, roles: Roles, choices: Choices) -> dict[int, list[str]]:
    """The columns to read, each with its role, if it has one, and then its heading."""
    several = len(roles.covariates) > 1
    names = {
        column: [f"X{place}" if several else "X"]
        for place, column in enumerate(roles.covariates, start=1)
    }
    if roles.response is not None:
        names[roles.response] = ["Y"]
        if not roles.covariates and layout.header:
            names[roles.response] += ["X"] * (headings.key(layout.header[roles.response]) == "x")
    taken = {"", *chain.from_iterable(names.values())}
    mentioned = {word.casefold() for word in choices.mentioned}
    own = list(map(headings.identifier, layout.header))
    for column, name in enumerate(own):
        if name in taken or column == roles.weights:
            continue
        if own.count(name) == 1 and (column in names or name.casefold() in mentioned):
            names.setdefault(column, []).append(name)
        elif name in choices.mentioned and column != own.index(name):
            problem = f"two columns go by the name {name}; give them different headings"
            raise layout.grid.refuse(layout.start - 1, column, problem)
    return names


def _weights(body: _Body, column: int | None, choices: Choices) -> Sequence[Any]:
    if column is None:
        return body.counts
    numerators = as_column(body.read(column, body.reader.weights)).numerators
    weights = list(map(mul, numerators, body.counts))
    heading = _heading(body.layout, column)
    named_mass = not choices.weights and headings.is_mass(body.layout.header[column])
    if not (named_mass and body.sums_to_one(column)):
        check_total(
            body.total(column) if named_mass else int(any(weights)),
            masses=named_mass,
            source=f"{body.layout.grid.name}: the {'masses' if named_mass else 'weights'} "
            f"in {heading}",
            remedy=f"correct them, or pass --weights {heading} to normalise them",
        )
    return weights


def _heading(layout: Layout, column: int) -> str:
    named = layout.header and layout.header[column]
    return quoted(named) if named else f"column {column + 1}"


def _describe(body: _Body, roles: Roles, names: dict[int, list[str]]) -> list[str]:
    layout = body.layout
    parts = [f"{names[column][0]} is {_heading(layout, column)}" for column in names]
    if roles.weights is not None:
        parts.append(f"weighted by {_heading(layout, roles.weights)}")
    rows = sum(body.counts)
    notes = [f"{rows:,} row{'s' * (rows != 1)}" + (": " if parts else "") + ", ".join(parts)]
    unused = [
        _heading(layout, column)
        for column, cell in enumerate(body.first_row)
        if (cell or padded(layout.header, column + 1)[column])
        and column not in (*names, roles.weights)
    ]
    if unused:
        notes.append(f"not used: {', '.join(unused)}")
    if body.empty_rows and body.width == 1:
        # In a single column, an empty row may be a missing observation.
        notes.append(f"empty rows skipped: {body.empty_rows:,}")
    return notes
