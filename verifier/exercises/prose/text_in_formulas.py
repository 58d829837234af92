r"""Words inside a formula. Only TeX reads commands within `\text`, so each is moved out of it."""

import re
from collections.abc import Iterator

from verifier.documents.finding.finder import Finder

_FONTS = {"emph": "textit", "mbox": "text", "hbox": "text"} | dict.fromkeys(
    ("textnormal", "textmd", "textup"), "text"
)
_TEXT = re.compile(r"\\(text(?:bf|it|rm|sf|tt|normal|md|up)?|emph|[hm]box) ?(?=\{)")
# Mathematics, a command, or a placeholder, whose private characters are those of canonical.py.
_NOT_WORDS = re.compile(
    rf"{_TEXT.pattern}|\$(?P<math>[^$]*)\$|\\[A-Za-z]+ ?|\\.|\ue001[0-9]+\ue003|(?P<blank>[{{}}~])"
)
_SIGNS = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "<": "{< }", "`": "'"}


def with_flat_text(latex: str) -> str:
    r"""`\text{the \textbf{net} cost}` as three runs of plain words. Its braces must be matched."""
    written: list[str] = []
    position = 0
    while opening := _TEXT.search(latex, position):
        end = Finder(latex).group_end(opening.end()) or len(latex)
        runs = list(_runs(opening[1], latex[opening.end() + 1 : end - 1]))
        flat = runs[0] if len(runs) == 1 and _TEXT.match(runs[0]) else f"{{{''.join(runs)}}}"
        written += latex[position : opening.start()], flat
        position = end
    return "".join(written) + latex[position:]


def _runs(command: str, words: str) -> Iterator[str]:
    font, position = _FONTS.get(command, command), 0
    while True:
        other = _NOT_WORDS.search(words, position)
        if plain := words[position : other.start() if other else None]:
            yield rf"\{font}{{{plain}}}"
        if other is None:
            return
        position = other.end()
        if other[1]:
            position = Finder(words).group_end(position) or len(words)
            yield from _runs(other[1], words[other.end() + 1 : position - 1])
        elif other["math"] is not None:
            yield f"{{{with_flat_text(other['math'])}}}"
        elif other["blank"]:
            yield r"\ " * (other["blank"] == "~")
        else:
            yield f"{{{other[0]}}}"


def as_text(words: str) -> str:
    """A drawn word, to stand in a formula."""
    pieces = re.split(r"([\\^~<`#$%&_{}])", words)
    written = (
        _SIGNS.get(piece, "\\" + piece) if place % 2 else rf"\text{{{piece}}}"
        for place, piece in enumerate(pieces)
        if piece
    )
    return f"{{{''.join(written)}}}"
