"""A two-way table of masses or counts, with or without its margins."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate, chain
from operator import add
from typing import Any

from verifier.exact.columns import as_column
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.tables import headings
from verifier.tables.cell_text import BadCell, NumberReader, is_margin, is_number, quoted
from verifier.tables.grid import MAX_ROWS, RawTable, padded
from verifier.tables.layout import Layout
from verifier.tables.table import Choices, Table, check_total

_Address = tuple[int, int]


class _Cells:
    """The cells from the header down, by their row and column in the file."""

    def __init__(self, layout: Layout, choices: Choices):
        self.grid: RawTable = layout.grid
        records = dict(self.grid.filled_rows(layout.start - 1))
        self.width = max(i + 1 for row in records.values() for i, cell in enumerate(row) if cell)
        if self.width * len(records) > MAX_ROWS:
            raise LimitExceeded(f"{self.grid.name} has more than {MAX_ROWS:,} cells; use fewer")
        self.rows = {index: padded(row, self.width) for index, row in records.items()}
        self.reader = NumberReader(
            chain.from_iterable(records.values()), self.grid.separator, choices.decimal_mark
        )

    def text(self, place: _Address) -> str:
        return self.rows[place[0]][place[1]]

    def read(
        self, places: list[_Address], convert: Callable[[list[str]], Sequence[Any]]
    ) -> Sequence[Any]:
        texts = [headings.split_label(self.text(place))[1] for place in places]
        try:
            return convert(texts)
        except BadCell as error:
            raise self.grid.refuse(*places[texts.index(error.text)], str(error)) from None

    def values(self, places: list[_Address]) -> list[Fraction | str]:
        values = list(self.read(places, self.reader.numbers_or_labels))
        seen = set()
        for place, value in zip(places, values, strict=True):
            if value in seen:
                raise self.grid.refuse(
                    *place,
                    f"{quoted(self.text(place))} heads a second row or column of a two-way table; "
                    "if each column is a variable, give each a heading",
                )
            seen.add(value)
        return values

    def is_margin(self, place: _Address) -> bool:
        text = self.text(place)
        return not text or is_margin(text) or headings.is_surely_weight(text)

    def refuse_unnamed_margin(
        self, heads: list[_Address], lines: Sequence[Sequence[Fraction]]
    ) -> None:
        """A line with a word for its head that sums up those before it, or the first all others."""
        sums = list(accumulate(lines, lambda total, line: list(map(add, total, line))))
        found = [(i, "sums") for i in range(2, len(lines)) if list(lines[i]) == sums[i - 1]]
        found += [(0, "sums")] * ([2 * cell for cell in lines[0]] == sums[-1])
        is_mean = [len(lines) * cell for cell in lines[-1]] == sums[-1] and lines[0] != lines[-1]
        for index, name in found + [(-1, "means")] * is_mean:
            head = heads[index]
            text = headings.split_label(self.text(head))[1]
            if len(lines) > 2 and not is_number(text):
                problem = f"{quoted(text)} holds the {name} of the others"
                raise self.grid.refuse(
                    *head, f"{problem}; remove it, or pass --all-rows if it is data"
                )

    def check_margin(self, place: _Address, total: Fraction) -> None:
        if self.text(place) and self.read([place], self.reader.numbers)[0] != total:
            raise self.grid.refuse(
                *place, f"the margin is {quoted(self.text(place))}, but its cells sum to {total}"
            )


def read_two_way(layout: Layout, choices: Choices) -> Table:
    cells = _Cells(layout, choices)
    top, *rows = cells.rows
    if not rows:
        raise VerifierError(f"{layout.grid.name} has no rows below its header")
    stub = next(column for column, cell in enumerate(cells.rows[rows[0]]) if cell)
    columns = [
        c
        for c in range(stub + 1, cells.width)
        if any(cells.text((r, c)) for r in rows) or is_number(cells.text((top, c)))
    ]
    if not columns:
        raise VerifierError(f"{layout.grid.name} has one column, so it is not a two-way table")
    margin_row = rows.pop() if rows[1:] and cells.is_margin((rows[-1], stub)) else None
    margin_column = columns.pop() if columns[1:] and cells.is_margin((top, columns[-1])) else None

    row_values = cells.values([(row, stub) for row in rows])
    column_values = cells.values([(top, column) for column in columns])
    weights = list(cells.read([(r, c) for r in rows for c in columns], cells.reader.weights))
    total = sum(weights, Fraction())
    step = len(columns)
    if not choices.all_rows:
        by_row = [weights[start : start + step] for start in range(0, len(weights), step)]
        cells.refuse_unnamed_margin([(row, stub) for row in rows], by_row)
        cells.refuse_unnamed_margin([(top, c) for c in columns], list(zip(*by_row, strict=True)))
    if margin_column is not None:
        for i, row in enumerate(rows):
            in_row = weights[i * step : (i + 1) * step]
            cells.check_margin((row, margin_column), sum(in_row, Fraction()))
    if margin_row is not None:
        for i, column in enumerate(columns):
            cells.check_margin((margin_row, column), sum(weights[i::step], Fraction()))
        if margin_column is not None:
            cells.check_margin((margin_row, margin_column), total)
    counts = all(weight.denominator == 1 for weight in weights)
    check_total(
        total,
        masses=not counts,
        source=f"{layout.grid.name}: the cells of the two-way table",
        remedy="write masses that sum to 1, or whole counts",
    )

    down = [value for value in row_values for _ in columns]
    across = column_values * len(rows)
    corner = cells.text((top, stub))
    names = headings.split_corner(corner) or (
        headings.split_label(cells.text((rows[0], stub)))[0] or corner,
        headings.split_label(cells.text((top, columns[0])))[0],
    )
    y_down = _y_runs_down(names, choices, isinstance(down[0], str), isinstance(across[0], str))
    named: dict[str, Sequence[Fraction | str]] = (
        {"X": across, "Y": down} if y_down else {"X": down, "Y": across}
    )
    for name, values in zip(names, (down, across), strict=True):
        if own := headings.identifier(name):
            named.setdefault(own, values)
    notes = [
        f"a two-way table of {'counts' if counts else 'masses'}: "
        + ("Y down, X across" if y_down else "X down, Y across")
    ]
    if (margin_row, margin_column) != (None, None):
        notes.append("the margins agree with the cells")
    return Table(named, as_column(weights).numerators, ("X",), tuple(notes), counts)


def _y_runs_down(
    names: tuple[str, str], choices: Choices, labels_down: bool, labels_across: bool
) -> bool:
    down, across = map(headings.key, names)
    y, x = headings.key(choices.y or "y"), headings.key(choices.x[0] if choices.x else "x")
    for name in choices.headings:
        if headings.key(name) not in (down, across):
            raise VerifierError(
                f"the two-way table has no variable {quoted(name)}; "
                r"name its variables in the corner cell, as in X\Y"
            )
    if y in (down, across) or x in (down, across):
        return down == y or across == x
    return labels_across and not labels_down
