"""Rows of a table that sum up the others, in any language.

The evidence is arithmetic: the row holds a statistic of the rest. Data does that by chance too, so
the less a row stands out, the rarer a coincidence it takes.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import groupby, product
from math import gcd
from typing import Any, Literal

from verifier.exact.columns import Column, as_column, dot
from verifier.exact.errors import VerifierError
from verifier.probability.losses import HALF
from verifier.probability.tally import Tally
from verifier.tables.cell_text import SUMMARY_REMEDY, is_margin, is_number, last_place, quoted
from verifier.tables.distinct_rows import MOST_LAW_ROWS, DistinctRows
from verifier.tables.grid import Row, padded

# A block such as count, mean, SD, minimum, median and maximum.
_MOST_ROWS = 8
# The rows that show what an ordinary one looks like.
_NEIGHBOURS = 60
# A sum of fewer steps than this is met by chance: 10, 20, 30 is a sum of three steps of 10.
_TELLING_STEPS = 20
_STATISTIC = re.compile(r"(.* )?(sub)?total( .*)?|mean|average|median", re.IGNORECASE)
# How the names of statistics start in many languages. Many other words start so too.
_STEMS = {
    "sum": "s[uo]m|(sub)?tot",
    "mean": "m[eé][ad]|av",
    "median": "m[eé]d",
    "standard deviation": "s[dt]",
    "variance": "var",
    "minimum": "m[ií]n",
    "maximum": "m[aá]x",
    "count": "count|n$",
}

Standing = Literal["marked", "named", "unlabelled", "ordinary"]
_STANDING_OUT = ("marked", "named")


def check_summary_rows(body: DistinctRows, columns: Mapping[int, Sequence[Any]]) -> Iterator[str]:
    """Refuse a likely summary among the columns that were read, and give notes on unlikely ones."""
    numbers = {i: as_column(c) for i, c in columns.items() if not isinstance(c[0], str)}
    sums = {i: dot(column.numerators, body.counts) for i, column in numbers.items()}
    doubts = []
    for block, rest in _ends(range(len(body.rows))):
        if any(body.counts[row] > 1 for row in block):
            continue
        data = [_Rest(numbers[i], body.counts, block, rest, sums[i]) for i in numbers]
        neighbours = [_cells(body, i) for i in rest[:_NEIGHBOURS]]
        standings = {row: _standing(_cells(body, row), neighbours) for row in block}
        *outer, inner = block
        standing, place = standings[inner]
        label = _cells(body, inner)[place]
        name = _statistic_in(inner, standing, label, data)
        if name and all(
            standings[row][0] == standing == "marked" or any(c.joins_block(row) for c in data)
            for row in outer
        ):
            raise _refusal(body, inner, place, f"holds the {name} of the others")
        if not outer and _is_named_summary(label, [row[place] for row in neighbours]):
            raise _refusal(body, inner, place, "may sum up the others")
        # One sure row gives a block away, whatever its other rows hold.
        for row, column in product(block, data):
            if standings[row][0] in _STANDING_OUT and column.is_fine_mean(row):
                raise _refusal(body, row, standings[row][1], "holds the mean of the others")
        if not outer and standing == "named" and len(rest) > 1:
            held = [column.notable(inner) for column in data]
            if held and all(held):
                is_centre = inner == len(body.rows) - 1 and any(c.is_centre(inner) for c in data)
                doubts.append((inner, place, f"holds the {held[0][0]} of the others", is_centre))
    if len(body.rows) <= MOST_LAW_ROWS:
        for values in numbers.values():
            _check_subtotals(body, values)
    # The weakest evidence comes last, so that a refusal names the surest row.
    for row, place, problem, is_centre in doubts:
        if is_centre:
            raise _refusal(body, row, place, problem)
        yield f"the row of {quoted(_cells(body, row)[place])} is read as data, though it {problem}"


def _ends(rows: range) -> Iterator[tuple[Sequence[int], range]]:
    """Each block that may be a summary, from the outside in, with the rest from the nearest on."""
    for order in (rows[::-1], rows):
        for size in range(1, min(_MOST_ROWS, max(len(rows) - 2, 1), len(rows) - 1) + 1):
            yield order[:size], order[size:]
        if len(rows) > 4:
            yield (order[-1], order[0]), order[1:-1]


def _check_subtotals(body: DistinctRows, column: Column) -> None:
    """A row that sums the group above it. One that heads its group takes a second to be sure."""
    rows = range(len(body.rows))
    for order, needed in ((rows, 1), (rows[::-1], 2)):
        start, total, found = 0, 0, 0
        for end, row in enumerate(order):
            value, group = column.numerators[row], order[start:end][::-1]
            if len(group) < 2 or not value == total != 0:
                total += value * body.counts[row]
                continue
            cells = _cells(body, row)
            standing, place = _standing(cells, [_cells(body, i) for i in group[:_NEIGHBOURS]])
            is_large = _Rest(column, body.counts, (), group, total).is_large_sum(row)
            is_hinted = standing == "marked" or "sum" in _hinted(cells[place])
            start, total, found = end + 1, 0, found + 1
            if standing in _STANDING_OUT and found >= needed + (not (is_large or is_hinted)):
                raise _refusal(body, row, place, f"holds the sum of the {len(group)} next to it")


def _refusal(body: DistinctRows, row: int, place: int, problem: str) -> VerifierError:
    label = _cells(body, row)[place]
    subject = f"the row of {quoted(label)}" if label and not is_number(label) else "this row"
    return body.refuse(body.rows[row], place, f"{subject} {problem}; {SUMMARY_REMEDY}")


def _hinted(label: str) -> list[str]:
    return [name for name, stem in _STEMS.items() if re.search(rf"\b({stem})", label.lower())]


def _cells(body: DistinctRows, row: int) -> Row:
    return tuple(map(str.strip, padded(body.rows[row], body.width)[: body.width]))


def _is_named_summary(label: str, others: list[str]) -> bool:
    """Whether the label is enough, as for a total that is out of date."""
    named = [is_margin(text) or _STATISTIC.fullmatch(text.rstrip(":")) for text in (label, *others)]
    return bool(named[0]) and not all(named[1:]) and label not in others


def _statistic_in(row: int, standing: Standing, label: str, data: list["_Rest"]) -> str | None:
    """What the row holds, if that is more than chance."""
    if standing == "ordinary":
        return None
    if standing == "marked":
        return next((name for column in data for name in column.statistics(row)), None)
    is_named = standing == "named"
    # Beside a label, a large sum counts even if another column holds something else.
    if is_named and any(column.is_large_sum(row) for column in data):
        return "sum"
    telling = [name for column in data for name in column.telling(row, is_named)]
    if is_named and (hinted := _hinted(label)):
        telling += [name for column in data for name in column.statistics(row) if name in hinted]
    return telling[0] if telling and all(column.statistics(row) for column in data) else None


def _standing(row: Row, neighbours: list[Row]) -> tuple[Standing, int]:
    """How far a row stands out from its neighbours by its labels, and in which column."""
    found: dict[Standing, int] = {}
    for column, text in enumerate(row):
        others = [other[column] for other in neighbours]
        if is_number(text) or "" in others:
            continue
        shapes = set(map(_shape, others))
        if text in others:
            found.setdefault("ordinary", column)
        elif not text or (len(shapes) == 1 < len(others) and _shape(text) not in shapes):
            return "marked", column
        else:
            is_code = shapes == {_shape(text)} and (len(text) == 1 or "0" in _shape(text))
            found.setdefault("ordinary" if is_code else "named", column)
    ranked: tuple[Standing, ...] = ("named", "ordinary")
    return next(((kind, found[kind]) for kind in ranked if kind in found), ("unlabelled", 0))


def _shape(label: str) -> str:
    """`S12` and `S7` have one shape, and so have `Anna` and `Zoë`. A lone letter has its own."""
    kinds = (
        "0" if c.isdigit() else "a" if c.lower() != c.upper() else "文" if c.isalpha() else ""
        for c in label
    )
    return "".join(kind for kind, _ in groupby(filter(None, kinds))) * (1 + (len(label) > 1))


class _Rest:
    """One column without a block of rows at its end, and what a row of the block says of it."""

    def __init__(
        self, column: Column, counts: list[int], block: Sequence[int], rest: range, whole: Any
    ) -> None:
        self.column, self.counts = column, counts
        self.rows = slice(min(rest[0], rest[-1]), max(rest[0], rest[-1]) + 1)
        self.size = sum(counts[self.rows])
        self.sum = _fraction(whole - sum(column.numerators[i] for i in block)) / column.denominator
        self.near = [_fraction(column[i]) for i in rest[:_NEIGHBOURS]]

    def additive(self, row: int) -> list[str]:
        """Whether the row holds the sum or the mean, which cost nothing more to find."""
        value = self._value(row)
        # A total may be of parts that were rounded after it.
        is_sum = abs(value - self.sum) <= min(
            abs(self.sum) / 200, self.size * last_place(*self.near)
        )
        is_mean = abs(value - self.sum / self.size) <= last_place(value, *self.near) / 2
        return ["sum"] * is_sum + ["mean"] * is_mean

    def statistics(self, row: int) -> list[str]:
        """Each statistic that the row holds, as far as its digits go."""
        value = self._value(row)
        slack = last_place(value) / 2
        low, high = value - slack, value + slack
        places, variances = self._summary
        return [
            *self.additive(row),
            *(name for name, place in places.items() if low <= place <= high),
            *("variance" for v in variances if low <= v <= high),
            *("standard deviation" for v in variances if low > 0 and low**2 <= v <= high**2),
        ]

    def telling(self, row: int, is_named: bool) -> list[str]:
        """Those that data seldom holds by chance."""
        value = self._value(row)
        if self.size < (2 if is_named else 3):
            return []
        if 0 < last_place(value) < last_place(*self.near):
            return self.statistics(row)
        is_sum = abs(value) > max(map(abs, self.near)) and self.size > 2
        # 1, 2, 4, ... 512 is data, though its last is within rounding of the sum of the others.
        is_sum = is_sum and (value == self.sum or last_place(*self.near) < 1)
        is_sum = is_sum and (self.is_large_sum(row) or (is_named and value == self.sum))
        is_exact = value * self.size == self.sum and self.size > 2 and self._spans(1)
        is_mean = is_named and (is_exact or (self._spans(100) and "mean" in self.additive(row)))
        return ["sum"] * is_sum + ["mean"] * is_mean

    def is_fine_mean(self, row: int) -> bool:
        """Whether the row holds the mean, to more decimals than the others have."""
        value = self._value(row)
        is_mean = abs(value - self.sum / self.size) <= last_place(value) / 2
        return is_mean and self.size > 2 and 0 < last_place(value) < last_place(*self.near)

    def notable(self, row: int) -> list[str]:
        """Any statistic counts in the last row, where summaries mostly stand, if values vary."""
        is_open = row == len(self.counts) - 1 and self.size > 2 and self._spans(20)
        return self.statistics(row) if is_open else self.additive(row)

    def is_centre(self, row: int) -> bool:
        is_held = not {"mean", "median"}.isdisjoint(self.notable(row))
        return is_held and self.size > 2 and self._spans(20)

    def joins_block(self, row: int) -> bool:
        """Among a few small numbers, nearly any value is one statistic or another."""
        return bool(self.statistics(row) if self._spans(10) else self.telling(row, is_named=False))

    def is_large_sum(self, row: int) -> bool:
        values = [self._value(row), *self.near]
        unit = last_place(*values)
        step = unit * gcd(*(int(value / unit) for value in values)) if unit else 0
        is_large = self.size > 1 and abs(self.sum) >= _TELLING_STEPS * step > 0
        return is_large and "sum" in self.additive(row) and sum(map(bool, self.near)) > 1

    def _spans(self, units: int) -> bool:
        return max(self.near) - min(self.near) >= units * last_place(*self.near) > 0

    def _value(self, row: int) -> Fraction:
        return _fraction(self.column[row])

    @cached_property
    def _summary(self) -> tuple[dict[str, Fraction], list[Fraction]]:
        tally = Tally.of(self.column[self.rows], self.counts[self.rows])
        low, high = (_fraction(end[0]) for end in tally.quantiles(HALF))
        squares = _fraction(tally.square_sum - tally.mean_square_sum)
        places = {
            "mean": self.sum / self.size,
            "median": (low + high) / 2,
            "minimum": _fraction(tally.atoms[0]),
            "maximum": _fraction(tally.atoms[-1]),
            "count": Fraction(self.size),
        }
        return places, [squares / size for size in (self.size, self.size - 1) if size]


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))
