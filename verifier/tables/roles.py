"""Which column is the response, which are covariates, and which holds the weights."""

from collections.abc import Callable
from dataclasses import dataclass

from verifier.exact.errors import VerifierError
from verifier.tables import headings
from verifier.tables.cells import is_number, quoted
from verifier.tables.grid import Row
from verifier.tables.layout import Layout
from verifier.tables.table import Choices


@dataclass(frozen=True)
class Roles:
    response: int | None
    covariates: list[int]
    weights: int | None


def assign_roles(
    layout: Layout,
    first_row: Row,
    choices: Choices,
    sums_to_one: Callable[[int], bool],
    is_idle: Callable[[int], bool],
) -> Roles:
    """A column that `is_idle` has no role unless one is chosen for it."""
    header = layout.header
    response = _find(layout, choices.y, first_row) if choices.y else None
    covariates = [_find(layout, name, first_row) for name in choices.x]
    weights = _find(layout, choices.weights, first_row) if choices.weights else None
    taken = [column for column in (response, *covariates, weights) if column is not None]
    if len(set(taken)) < len(taken):
        raise VerifierError("one column is chosen twice; give --y, --x and --weights one each")
    free = [i for i, cell in enumerate(header or first_row) if cell and i not in taken]
    if not header:
        return Roles(_unnamed_response(layout, free, response), covariates, weights)
    free = [
        column
        for column in free
        if headings.has_role(header[column])
        or not (headings.is_aside(header[column]) or is_idle(column))
    ] or free
    if choices.weights is None and len(free) + len(taken) > 1:
        weights = _named_weights(layout, free, sums_to_one)
        free = [column for column in free if column != weights]
        if weights is not None:
            # A table of counts often repeats them as percentages.
            free = [column for column in free if not headings.is_share(header[column])] or free
    if response is None:
        response = _named_response(layout, free, first_row)
        free = [column for column in free if column != response]
        if len(free) == 1 and not covariates and response is not None:
            covariates = free
    if not covariates:
        covariates = [column for column in free if headings.is_covariate(header[column])]
        covariates.sort(key=lambda column: int(headings.key(header[column])[1:] or 0))
    return Roles(response, covariates, weights)


def _find(layout: Layout, name: str, first_row: Row) -> int:
    for form in (str, headings.key, lambda text: headings.identifier(text).casefold()):
        found = [i for i, cell in enumerate(layout.header) if cell and form(cell) == form(name)]
        if found:
            return _only(layout, found, "choose one by its position")
    if name.isdecimal() and len(name) < 6 and 0 < int(name) <= len(layout.header or first_row):
        return int(name) - 1
    known = ", ".join(map(quoted, filter(None, layout.header))) or "a position, counted from 1"
    raise VerifierError(f"{layout.grid.name} has no column {quoted(name)}; choose {known}")


def _only(layout: Layout, columns: list[int], remedy: str) -> int:
    if len(columns) > 1:
        first, second = (quoted(layout.header[column]) for column in columns[:2])
        raise layout.grid.refuse(
            layout.start - 1, columns[1], f"{second} has the same role as {first}; {remedy}"
        )
    return columns[0]


def _unnamed_response(layout: Layout, free: list[int], chosen: int | None) -> int:
    if chosen is not None:
        return chosen
    if len(free) == 1:
        return free[0]
    raise layout.grid.refuse(
        layout.start,
        free[1] if free else 0,
        "with no header the layout is ambiguous: (x, y) rows, values with weights, or decimal "
        "commas; add a header such as x,y or y,weight or y, or choose columns by position, "
        "as in --y 1 --weights 2",
    )


def _named_weights(
    layout: Layout, free: list[int], sums_to_one: Callable[[int], bool]
) -> int | None:
    header = layout.header
    sure = [column for column in free if headings.is_surely_weight(header[column])]
    found = sure or [column for column in free if headings.is_weight(header[column])]
    if found:
        column = _only(layout, found, "choose one with --weights")
        is_plain = any(headings.is_response(cell) or headings.is_covariate(cell) for cell in header)
        if sure or is_plain or sums_to_one(column):
            return column
    elif len(free) > 1 and headings.hints_at_weights(header[column := free[-1]]):
        if sums_to_one(column):
            return column
        if len(free) > 2:
            return None
    else:
        return None
    raise layout.grid.refuse(
        layout.start - 1,
        column,
        f"{quoted(header[column])} may hold the weights of the rows, or a measurement; "
        f"pass --weights {quoted(header[column])} or --weights none",
    )


def _named_response(layout: Layout, free: list[int], first_row: Row) -> int | None:
    header = layout.header
    exact = [column for column in free if headings.key(header[column]) == "y"]
    if found := exact or [column for column in free if headings.is_response(header[column])]:
        return _only(layout, found, "choose one with --y")
    if not 0 < len(free) <= 2:
        numeric = [column for column in free if is_number(first_row[column])]
        return numeric[0] if len(numeric) == 1 else None
    # Of two columns, the later is the response, unless it is named x or holds labels.
    return max(
        free, key=lambda i: (not headings.is_covariate(header[i]), is_number(first_row[i]), i)
    )
