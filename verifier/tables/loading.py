"""From a file to a table, or to the law that it describes."""

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

from verifier.probability.distribution import Distribution
from verifier.probability.joint import Joint
from verifier.tables.cell_text import quoted
from verifier.tables.grid import read_grid
from verifier.tables.layout import find_layout
from verifier.tables.roles import read_columns
from verifier.tables.table import Choices, Table
from verifier.tables.two_way import read_two_way


def read_table(
    path: str | os.PathLike[str],
    *,
    y: str | None = None,
    x: str | Sequence[str] = (),
    weights: str | Literal[False] | None = None,
    layout: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    all_rows: bool = False,
) -> Distribution | Joint:
    """The law in a CSV, TSV or xlsx file: a `Joint` if it has covariates, else a `Distribution`.

    `y`, `x` and `weights` choose columns by heading; `weights=False` says that none holds weights.
    `layout` is "columns" or "two-way", and `decimal` is "point" or "comma".
    `all_rows` says that a row which seems to sum up the others is data.
    """
    xs = [x] if isinstance(x, str) else x
    choices = Choices(y, xs, weights, layout, decimal, sheet, all_rows)
    return load_table(Path(path), choices).law()


@contextmanager
def _collection_paused() -> Iterator[None]:
    """Millions of rows hold no cycles, and looking for some would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def load_table(path: Path, choices: Choices) -> Table:
    with _collection_paused():
        grid = read_grid(path, choices.sheet, choices.all_rows)
        layout = find_layout(grid, choices)
        table = (read_two_way if layout.two_way else read_columns)(layout, choices)
    titles = [
        f"row {index + 1} is a title: {quoted(' '.join(filter(None, row)))}"
        for index, row in layout.titles
    ]
    sums = [
        f"row {index + 1} is not data: a formula sums up its column" for index in grid.summaries
    ]
    return replace(table, notes=(*table.notes, *sums, *titles))
