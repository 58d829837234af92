"""Where a table starts below its titles, and which way it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from verifier.exact.errors import VerifierError
from verifier.tables import headings
from verifier.tables.cell_text import is_margin, is_number, quoted
from verifier.tables.grid import HEAD_ROWS, RawTable, Row, padded
from verifier.tables.table import Choices

Record = tuple[int, Row]


@dataclass(frozen=True)
class Layout:
    grid: RawTable
    titles: list[Record]
    header: Row  # empty if the table has none
    start: int  # the first row below the header
    two_way: bool = False


def find_layout(grid: RawTable, choices: Choices) -> Layout:
    head = list(islice(grid.filled_rows(), HEAD_ROWS))
    first = _first_with_numbers(head)
    if first is None:
        raise VerifierError(f"{grid.name} has no numbers in its first {HEAD_ROWS} rows")
    if choices.layout is None and _runs_across(head[first:]):
        turned = find_layout(grid.turned(head[first:]), choices)
        return Layout(turned.grid, head[:first], turned.header, turned.start)

    def below(position: int, two_way: bool) -> Layout:
        index, header = head[position]
        return Layout(grid, head[:position], header, index + 1, two_way)

    row = head[first][1]
    position = _header_position(head, first, choices)
    if position is not None:
        return below(position, _is_labelled_two_way(grid, head[position], row, choices))
    if choices.layout != "two-way" and row == ("", "0") and _numbers_rows(head[first + 1 :]):
        return below(first, False)
    if choices.layout == "two-way" or (choices.layout is None and _heads_two_way(head[first:])):
        return below(first, True)
    if first and (len(_filled(head[first - 1][1])) > 1 or headings.has_role(head[first - 1][1][0])):
        return below(first - 1, False)
    for index, title in head[:first]:
        if not any(map(headings.is_heading, title)):
            return Layout(grid, [record for record in head if record[0] < index], (), index)
    return Layout(grid, head[:first], (), head[first][0])


def _numbers_rows(records: list[Record]) -> bool:
    """Whether the first column is an index, as under the header `,0` of a pandas series."""
    return bool(records) and all(row[0].isdecimal() for _, row in records)


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell]


def _is_value(cell: str) -> bool:
    return is_number(headings.split_label(cell)[1])


def _first_with_numbers(head: list[Record]) -> int | None:
    """The position of the first row of numbers. A title such as `Survey, 2024` is not one."""
    start = 0
    for position, ((_, row), (_, after)) in enumerate(pairwise(head)):
        if not headings.is_heading(_filled(row)[0]):
            break
        if all(map(headings.is_heading, _filled(after))) and (
            position == 0 or all(map(headings.has_role, _filled(after)))
        ):
            start = position + 1
    rows = range(start, len(head))
    return next((i for i in rows if any(map(_is_value, head[i][1]))), None)


def _header_position(head: list[Record], first: int, choices: Choices) -> int | None:
    """The row of headings that covers the first row of numbers."""
    data = head[first][1]
    used = [column for column, cell in enumerate(data) if cell]
    chosen = set(map(headings.key, choices.headings))
    covering = [
        position
        for position, (_, row) in enumerate(head[:first])
        # A program may write its row numbers in a first column that has no heading.
        if all(headings.is_heading(padded(row, len(data))[column]) for column in used[1:] or used)
    ]
    for position in covering:
        cells = _filled(head[position][1])
        if chosen & set(map(headings.key, cells)) or all(map(headings.has_role, cells)):
            return position
    while len(covering) > 1 and not _is_title(head, covering[-2]):
        covering.pop()
    return covering[-1] if covering else None


def _is_title(head: list[Record], position: int) -> bool:
    """Whether a row above another row of text is a title, and not the header above a bad row."""
    (index, row), (next_index, next_row) = head[position], head[position + 1]
    cells = _filled(row)
    return (
        next_index > index + 1
        or len(set(cells)) != len(_filled(next_row))
        or len(cells[0].split()) > 1
        or cells[0].startswith(("#", "sep="))
    )


def _runs_across(records: list[Record]) -> bool:
    """Whether the headings go down the first column, as in a textbook's table of y and P(y)."""
    labels = [_filled(row)[0] for _, row in records]
    return (
        len(records) <= 3
        and all(map(headings.is_heading, labels))
        and len(set(labels)) == len(labels)
        and (headings.is_weight(labels[-1]) or headings.key(labels[-1]) == "y")
    )


def _heads_two_way(records: list[Record]) -> bool:
    """Whether a row that holds numbers is the header of a two-way table."""
    if len(records) < 2:
        return False
    header, below = records[0][1], records[1][1]
    stub = next(column for column, cell in enumerate(below) if cell)
    corner, *values = padded(header, stub + 1)[stub:]
    if headings.split_corner(corner):
        return True
    if is_number(corner) or not all(_is_value(cell) or is_margin(cell) for cell in _filled(values)):
        return False
    if not corner or any("=" in cell for cell in values):
        return True
    return len(_filled(values)) > 1 and (
        headings.has_role(corner) or _is_value(below[stub]) or any(map(is_margin, values))
    )


def _is_labelled_two_way(grid: RawTable, header: Record, data: Row, choices: Choices) -> bool:
    """Whether headings that are words are values of Y, and not names of columns."""
    if choices.layout is not None:
        return choices.layout == "two-way"
    index, row = header
    stub = next(column for column, cell in enumerate(data) if cell)
    if headings.split_corner(row[stub]) or headings.split_label(_filled(row)[-1])[0]:
        return True
    if row[stub] or _is_value(data[stub]) or choices.headings or any(map(headings.has_role, row)):
        return False
    if len(_filled(row)) == 1 or is_margin(_filled(row)[-1]):
        return len(_filled(row)) > 1
    raise grid.refuse(
        index,
        stub + 1,
        f"{quoted(row[stub + 1])} may name a column, or be a value of Y in a two-way table; "
        "pass --layout columns or --layout two-way",
    )
