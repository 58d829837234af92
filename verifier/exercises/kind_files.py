"""An exercise file as a sequence of directives and passages of text, each with its line."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from types import TracebackType

from verifier.documents.finding.macros import Macros
from verifier.documents.finding.masking import BLANK
from verifier.documents.finding.preamble import MacroDefinition, Preamble
from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown

_MARK = re.compile(r"\s*exercise\s*:", re.IGNORECASE)
# Dropped as a remark, such a comment would hand its text and its mistakes to the part before it.
_MISMARKED = re.compile(
    r"""\s* (?: (?i: ex\w+ | verifier ) \W+ )?
    (?: (?: draw|let|require|ask|mistake|show|level ) [ ] [^\n$]*? [=~<>@\[(0-9]
      | (?: solution | show[ ]none | level[ ]all ) [ ]*$ )""",
    re.VERBOSE | re.MULTILINE,
)
# A comment that has its lines to itself takes its line break with it.
_MARKDOWN_COMMENT = re.compile(
    r"(?P<alone>^[ \t]*+)?<!--(?P<body>.*?)(?:-->|(?P<unclosed>\Z))(?(alone)(?:[ \t]*\n)?)",
    re.DOTALL | re.MULTILINE,
)
_LATEX_COMMENT = re.compile(
    r"(?:^[ \t]*+|(?<!\\)(?P<kept>(?:\\\\)*+))%+(?P<body>.*)\n?", re.MULTILINE
)
_BEGIN, _END = r"\begin{document}", r"\end{document}"
# XML cannot hold control characters, and the private ones stand for formulas and placeholders.
_UNUSABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\ue001-\ue003\ufeff\ufffe\uffff\U000f0000-\U0010ffff]"
)


@dataclass(frozen=True)
class FileLine:
    """A line of a file. As a context manager, it puts itself in front of any refusal."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        if isinstance(error, VerifierError):
            raise VerifierError(f"{self}: {error}") from error


@dataclass(frozen=True)
class RecipeLine:
    place: FileLine
    word: str
    rest: str


@dataclass(frozen=True)
class Passage:
    place: FileLine
    text: str


def read_items(file: str, source: str, *, is_latex: bool) -> Iterator[RecipeLine | Passage]:
    """Macros are expanded. Other comments, and the text of a LaTeX preamble, are dropped."""
    items = list(_scan(file, unicodedata.normalize("NFC", _UNUSABLE.sub("", source)), is_latex))
    in_body = not (is_latex and any(isinstance(i, Passage) and _BEGIN in i.text for i in items))
    macros = Macros()
    for item in items:
        if isinstance(item, RecipeLine):
            yield item
            continue
        preamble = Preamble(item.text)
        for statement in preamble.statements:
            if isinstance(statement, MacroDefinition):
                macros.define(statement, preamble)
        text, ended = preamble.text.replace(BLANK, ""), ""
        line = item.place.line
        if not in_body:
            line += item.text.partition(_BEGIN)[0].count("\n")
            _, found, text = text.partition(_BEGIN)
            in_body = bool(found)
        if is_latex:
            text, ended, _ = text.partition(_END)
        with item.place:
            text = macros.expand(text, 0).text if macros.occur_in(text) else text
        yield Passage(FileLine(file, line), text)
        if ended:
            return


def _scan(file: str, source: str, is_latex: bool) -> Iterator[RecipeLine | Passage]:
    position, line = 0, 1
    for comment in (_LATEX_COMMENT if is_latex else _MARKDOWN_COMMENT).finditer(source):
        start = max(comment.start(), comment.end("kept") if is_latex else 0)
        yield Passage(FileLine(file, line), source[position:start])
        line += source.count("\n", position, start)
        if comment.groupdict().get("unclosed") is not None:
            raise VerifierError(f"{FileLine(file, line)}: this comment is never closed; add -->")
        if mark := _MARK.match(comment["body"]):
            first = line + mark[0].count("\n")
            for number, text in enumerate(comment["body"][mark.end() :].split("\n"), first):
                if words := text.split(maxsplit=1):
                    yield RecipeLine(
                        FileLine(file, number), words[0].lower(), "".join(words[1:]).strip()
                    )
        elif _MISMARKED.match(comment["body"]):
            raise VerifierError(
                f"{FileLine(file, line)}: the comment {shown(comment['body'].strip())} looks "
                "like a directive; begin it with `exercise:`, or with `note:` if it is none"
            )
        position = comment.end()
        line += source.count("\n", start, position)
    yield Passage(FileLine(file, line), source[position:])
