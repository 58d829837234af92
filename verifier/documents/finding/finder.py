"""Searches for closing delimiters that stay linear however many are missing."""

import re
from functools import lru_cache

_BRACE = re.compile(r"\\[\s\S]|[{}]")
_compiled = lru_cache(maxsize=256)(re.compile)


class Finder:
    """Searches that remember their answer, so that many unclosed openers cost one pass."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._found: dict[str, re.Match[str] | None] = {}
        self._group_ends: dict[int, int | None] = {}

    def next(self, pattern: str, start: int) -> re.Match[str] | None:
        """The first match from `start`, which must not move backwards for one pattern."""
        if pattern in self._found:
            known = self._found[pattern]
            if known is None or known.start() >= start:
                return known
        found = self._found[pattern] = _compiled(pattern).search(self.text, start)
        return found

    def paragraph_end(self, start: int) -> int:
        blank_line = self.next(r"\n[ \t]*\n", start)
        return blank_line.start() if blank_line else len(self.text)

    def group_end(self, start: int) -> int | None:
        """Just past the brace that closes the one at `start`."""
        if start not in self._group_ends:
            self._match_braces(start)
        return self._group_ends[start]

    def _match_braces(self, start: int) -> None:
        opened = []
        for brace in _BRACE.finditer(self.text, start):
            if brace[0] == "{":
                opened.append(brace.start())
                self._group_ends[brace.start()] = None
            elif brace[0] == "}":
                self._group_ends[opened.pop()] = brace.end()
                if not opened:
                    return
