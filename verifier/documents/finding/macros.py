"""The macros in force at a point of a document, and their expansion in a formula."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from verifier.documents.finding.finder import Finder
from verifier.documents.finding.preamble import UNCERTAIN, Macro, MacroDefinition, Preamble
from verifier.exact.errors import LimitExceeded

# One formula, after its macros are expanded.
MAX_FORMULA_CHARACTERS = 50_000
# Macros inside macros, and all the macros of one formula.
MAX_MACRO_DEPTH = 40
MAX_EXPANSIONS = 2_000
# What macros may put into all the formulas of a document, and more for each character of those.
MAX_EXPANDED_CHARACTERS = 200_000
EXPANDED_PER_CHARACTER = 30

_COMMAND = re.compile(r"\\[A-Za-z]+|\\.")
_ONE_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\.|\S)")
_OPTIONAL = re.compile(r"\s*\[([^\]]*)\]")
_STAR_OR_SIZE = re.compile(r"\s*(?:\*|\[\\[bB]igg?\])")
_PARAMETER = re.compile(r"#([1-9])")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_AWAITS_ARGUMENT = re.compile(r"\\(?:[dt]?(?:frac|binom)\s*(?:\{[^{}]*\}|\w)?|sqrt)\s*$")


class Provenance(NamedTuple):
    """The source text that a character came from, and through how many macros."""

    start: int
    end: int
    depth: int


class Expansion(NamedTuple):
    text: str
    origins: list[Provenance]


class Restoration(NamedTuple):
    """The meaning that a macro takes where a group ends."""

    start: int
    name: str
    macro: Macro


class Macros:
    """`shared` are those of the whole book, which give way to any that the document defines."""

    def __init__(self, shared: Mapping[str, Macro] | None = None) -> None:
        self._meanings = dict(shared or {})
        self._borrowed = set(self._meanings)
        self._volatile: set[str] = set()
        self._allowance = MAX_EXPANDED_CHARACTERS
        # The name of each macro whose meaning was changed, in order.
        self.changed: list[str] = []

    def define(self, definition: MacroDefinition, preamble: Preamble) -> Restoration | None:
        """Make the definition, and return what undoes it where its group ends."""
        name, macro = definition.name, definition.macro
        earlier = None if name in self._borrowed else self._meanings.get(name)
        self._borrowed.discard(name)
        if definition.mode == "volatile":
            self._volatile.add(name)
        elif definition.mode == "provide" and earlier:
            return None
        elif definition.mode == "copy":
            macro = self._meanings.get(macro.body or "", macro)
        scope = None
        if earlier and earlier != macro:  # only then does the scope matter, and it is slow to find
            scope = preamble.scope(definition)
            self.changed.append(name)
        if name in self._volatile or (scope and scope.kind == "conditional"):
            macro, scope = UNCERTAIN, None
        self._meanings[name] = macro
        if scope is None or earlier is None or (definition.mode, scope.kind) == ("global", "group"):
            return None
        return Restoration(scope.end, name, earlier if scope.kind == "group" else UNCERTAIN)

    def restore(self, restoration: Restoration) -> None:
        self._meanings[restoration.name] = restoration.macro

    def doubt(self, names: Iterable[str]) -> None:
        self._meanings.update(dict.fromkeys(names, UNCERTAIN))

    def is_uncertain(self, command: str) -> bool:
        return self._meanings.get(command) == UNCERTAIN

    def occur_in(self, text: str) -> bool:
        return bool(self._meanings) and not self._meanings.keys().isdisjoint(_COMMAND.findall(text))

    def expand(self, text: str, offset: int) -> Expansion:
        """The formula without macros. Those that are unknown or uncertain stay as they are."""
        origins = [Provenance(i, i + 1, 0) for i in range(offset, offset + len(text))]
        position = expansions = 0
        self._allowance = max(self._allowance, 0) + EXPANDED_PER_CHARACTER * len(text)
        while call := _COMMAND.search(text, position):
            position = call.end()
            macro = self._meanings.get(call[0])
            if macro is None or macro.body is None:
                continue
            expansions += 1
            depth = origins[call.start()].depth + 1
            if depth > MAX_MACRO_DEPTH or expansions > MAX_EXPANSIONS or self._allowance < 0:
                raise LimitExceeded(f"the macro {call[0]} expands past the limit")
            arguments, end = _arguments(macro, text, position, origins)
            origin = Provenance(origins[call.start()].start, origins[end - 1].end, depth)
            body = macro.body
            if _AWAITS_ARGUMENT.search(text, max(0, call.start() - 80), call.start()):
                body = f"{{{body}}}"
            result = _substituted(body, arguments, origin)
            self._allowance -= len(call[0]) + len(result.text)
            position = call.start()
            if _ENDS_IN_COMMAND.search(text, max(0, position - 40), position):
                result = Expansion(" " + result.text, [origin, *result.origins])
            text = text[:position] + result.text + text[end:]
            origins[position:end] = result.origins
            _require_short(len(text))
        return Expansion(text, origins)


def _arguments(
    macro: Macro, text: str, position: int, origins: list[Provenance]
) -> tuple[list[Expansion], int]:
    arguments = []
    if macro.is_starred and (look := _STAR_OR_SIZE.match(text, position)):
        position = look.end()
    if macro.default is not None:
        if given := _OPTIONAL.match(text, position):
            arguments.append(Expansion(given[1], origins[given.start(1) : given.end(1)]))
            position = given.end()
        else:
            call = origins[position - 1]
            deeper = call._replace(depth=call.depth + 1)
            arguments.append(Expansion(macro.default, [deeper] * len(macro.default)))
    while len(arguments) < macro.parameters and (token := _ONE_TOKEN.match(text, position)):
        start, end = token.span(1)
        position = end
        if token[1] == "{" and (closing := Finder(text).group_end(start)):
            start, end, position = start + 1, closing - 1, closing
        arguments.append(Expansion(text[start:end], origins[start:end]))
    if not macro.parameters and text.startswith("{}", position):
        position += 2
    return arguments, position


def _substituted(body: str, arguments: list[Expansion], origin: Provenance) -> Expansion:
    pieces, origins = [], []
    for place, part in enumerate(_PARAMETER.split(body)):
        if place % 2 and int(part) <= len(arguments):
            piece = arguments[int(part) - 1]
        else:
            literal = "#" if place % 2 else part
            piece = Expansion(literal, [origin] * len(literal))
        pieces.append(piece.text)
        origins += piece.origins
        if _ENDS_IN_COMMAND.search(piece.text[-40:]):  # so that a letter after it does not join it
            pieces.append(" ")
            origins.append(origin)
        _require_short(len(origins))
    return Expansion("".join(pieces), origins)


def _require_short(length: int) -> None:
    if length > MAX_FORMULA_CHARACTERS:
        raise LimitExceeded(f"its macros expand past {MAX_FORMULA_CHARACTERS:,} characters")
