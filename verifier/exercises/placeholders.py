"""`@name` and `@{query}`: how drawn values and answers enter directives and text."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from verifier.documents.finding.finder import Finder
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.reading import shown
from verifier.exercises.kind_files import FileLine, Passage
from verifier.exercises.prose.canonical import (
    MAX_NESTING,
    SLOT_END,
    SLOT_START,
    put_formulas,
    take_formulas,
)
from verifier.exercises.prose.text_in_formulas import as_text
from verifier.markup.escaping import markdown_text

NAME = r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*"
_PLACEHOLDER = re.compile(rf"@(?:(?P<name>{NAME})|(?P<query>\{{)|@)?")
# Once text is converted, this takes the place of SLOT_START inside formulas.
_IN_FORMULA = "\ue002"
_MASK = re.compile(f"([{SLOT_START}{_IN_FORMULA}])([0-9]+){SLOT_END}")

_UNSIGNED = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_ONE_SYMBOL = re.compile(rf"{_UNSIGNED.pattern}|{NAME}")
_OPENS, _CLOSES, _OPERATORS = "([{,:=<>~", ")]},:=<>", "+-*/^|"
_AFTER_OPERATOR = re.compile(r"(?:[-+/\w)]|\\(?:cdot|times|pm))\s*$")
_AFTER_WORD = re.compile(r"\\(?!cdot|times|pm)[A-Za-z]+\s*$")
_AFTER_NUMBER = re.compile(rf"[0-9{SLOT_END}]\s*$")


class Filling(NamedTuple):
    """`typed` is in the language of declarations, and `latex` is how the same is shown."""

    typed: str
    latex: str | None = None

    @property
    def is_text(self) -> bool:
        return self.typed.startswith('"')


@dataclass(frozen=True)
class Placeholder:
    """A placeholder. A name may stand for several values, which commas then separate."""

    place: FileLine
    name: str | None
    query: "Code | None"


LookUp = Callable[[Placeholder], tuple[Filling, ...]]


class Code:
    """A declaration or a query. A value is bracketed wherever it could merge with a neighbour."""

    def __init__(self, source: str, place: FileLine, depth: int = 0) -> None:
        self.source, self.place = source, place
        self._pieces = list(_split(source, place, depth))

    def fill(self, look_up: LookUp) -> str:
        written = []
        for before, piece, after in _with_neighbours(self._pieces):
            if isinstance(piece, Placeholder):
                values = look_up(piece)
                piece = ", ".join(_typed(before, value.typed, after) for value in values)
            written.append(piece)
        return "".join(written)


class TextTemplate:
    """Prose with formulas. It is converted to Markdown once, and filled for each variant."""

    def __init__(self, passages: Iterable[Passage], convert: Callable[[str], str]) -> None:
        passages = list(passages)
        self._slots: list[Placeholder] = []
        masked = "".join(
            self._masked(p) for passage in passages for p in _split(passage.text, passage.place)
        )
        self._parts = [""]
        if masked.strip():
            with next(passage.place for passage in passages if passage.text.strip()):
                text, formulas = take_formulas(convert(masked))
            marked = put_formulas(text, formulas, lambda f: str(f).replace(SLOT_START, _IN_FORMULA))
            self._parts = _MASK.split(marked)

    @property
    def is_empty(self) -> bool:
        return self._parts == [""]

    def _masked(self, piece: str | Placeholder) -> str:
        if isinstance(piece, str):
            return piece
        self._slots.append(piece)
        return f"{SLOT_START}{len(self._slots) - 1}{SLOT_END}"

    def fill(self, look_up: LookUp) -> str:
        """`look_up` must give every value its `latex`."""
        parts = self._parts
        written = [parts[0]]
        for index in range(1, len(parts), 3):
            before, context, number, after = parts[index - 1 : index + 3]
            values = look_up(self._slots[int(number)])
            if context == SLOT_START:
                written.append(", ".join(map(_in_prose, values)))
            else:
                before = (SLOT_END if index > 1 else "") + before[-12:]
                shown = (
                    as_text(v.typed[1:-1])
                    if v.is_text
                    else _in_formula(before, str(v.latex), after)
                    for v in values
                )
                written.append(", ".join(shown))
            written.append(after)
        return "".join(written)


def _split(text: str, place: FileLine, depth: int = 0) -> Iterator[str | Placeholder]:
    """Literal text and slots by turns, beginning and ending with text."""
    position, literal = 0, ""
    while match := _PLACEHOLDER.search(text, position):
        place = FileLine(place.file, place.line + text.count("\n", position, match.start()))
        literal += text[position : match.start()]
        position, query = match.end(), None
        if not match["name"] and not match["query"]:
            literal += "@"
            continue
        if match["query"]:
            if depth > MAX_NESTING:
                raise LimitExceeded(
                    f"{place}: placeholders are nested more than {MAX_NESTING} deep"
                )
            end = Finder(text).group_end(match.end() - 1)
            if end is None:
                raise VerifierError(f"{place}: {shown(text[match.start() :])} has no closing brace")
            position = end
            query = Code(" ".join(text[match.end() : position - 1].split()), place, depth + 1)
        yield literal
        yield Placeholder(place, match["name"], query)
        literal = ""
        place = FileLine(place.file, place.line + text.count("\n", match.start(), position))
    yield literal + text[position:]


def _with_neighbours(
    pieces: list[str | Placeholder],
) -> Iterator[tuple[str, str | Placeholder, str]]:
    """Each piece with the visible characters beside it. Another slot is `@`, and an end a comma."""
    edges = [",", *(piece.strip() if isinstance(piece, str) else "@" for piece in pieces), ","]
    for index, piece in enumerate(pieces, 1):
        if isinstance(piece, str):
            yield "", piece, ""
        else:
            before, after = (
                edges[index - 1] or edges[index - 2],
                edges[index + 1] or edges[index + 2],
            )
            yield before[-1], piece, after[0]


def _typed(before: str, typed: str, after: str) -> str:
    if typed.startswith('"') or (before in _OPENS and after in _CLOSES):
        return typed
    apart = before in _OPENS + _OPERATORS and after in _CLOSES + _OPERATORS
    return typed if apart and _ONE_SYMBOL.fullmatch(typed) else f"({typed})"


def _in_prose(value: Filling) -> str:
    if value.is_text:
        return markdown_text(value.typed[1:-1])
    return value.typed if _UNSIGNED.fullmatch(value.typed) else f"${value.latex}$"


def _in_formula(before: str, latex: str, after: str) -> str:
    """The value as a reader must see it to read it as one number: (-3)^2, 2(3), x^{10}."""
    if before.rstrip().endswith(("^", "_")):
        return f"{{{latex}}}"
    is_plain = _ONE_SYMBOL.fullmatch(latex)
    is_sum = re.search("[-+]", latex[1:])
    follows_operator = _AFTER_OPERATOR.search(before) and not _AFTER_WORD.search(before)
    if (
        _AFTER_NUMBER.search(before)
        or re.match(r"\s*[0-9]", after)
        or (not is_plain and after.lstrip().startswith(("^", "!")))
        or (follows_operator and (is_sum or latex.startswith("-")))
        or (is_sum and re.match(r"\s*(?:[A-Za-z(/]|\\cdot|\\times)", after))
    ):
        return rf"\left({latex}\right)" if "\\" in latex else f"({latex})"
    return f" {latex}" if before[-1:].isalpha() else latex
