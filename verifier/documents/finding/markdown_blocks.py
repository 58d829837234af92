"""The blocks of a Markdown text, as markdown-it finds them."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, Literal, NamedTuple

# A line that can only be a paragraph's, or be inside code.
_PLAIN = r"(?![A-Za-z][.)]|[ivx]+[.)])[A-Za-z$\\].*+"
# The parser takes its time by the line, so it is shown each run of plain or empty lines as one.
_RUN = re.compile(
    rf"(?<=\n\n){_PLAIN}(?:\n++{_PLAIN})*+\n?|{_PLAIN}(?:\n{_PLAIN})*+\n?|\n++|.++\n?"
)
# What holds indented prose in other dialects: Pandoc's lists, definitions and footnotes, and
# MkDocs' admonitions and tabs. The parser is shown a list item in its place.
_CONTAINER = re.compile(
    r"""^([ \t>]*+)
    ( (?: \(?(?:\#|@[\w-]*|[A-Za-z]|[ivx]+)[.)] | \([0-9]+\) | [:~] | \[\^[^\]\n]+\]:
        | !!! | \?\?\?\+? | ===(?=[ ]") ) [ \t]++(?=\S) )""",
    re.VERBOSE | re.MULTILINE,
)
# knitr finds a chunk however its lines are indented, so the parser is shown them aligned.
_CHUNK = re.compile(
    r"^([ \t]*+)```+ *\{(?:r|python)\b.*(?:\n(?![ \t]*```).*+)*+\n[ \t]*```+[ \t]*$", re.MULTILINE
)
# What the parser is shown as text: HTML, in which Pandoc and knitr still see fences, and the
# tildes or the lone sign that start a line of a formula.
_NO_BLOCK = re.compile(
    r"^([ \t>]*+)(?:<(?!!--|pre\b|script|style)|~(?=~~++.*[\\$~])|=(?=[ \t]*$))", re.MULTILINE
)
_MAY_HOLD_CODE = ("`", "~~~", "    ", "\t")


class MarkdownBlock(NamedTuple):
    """`lines` has the offset of each line and of the end. The `body` lacks its margin."""

    kind: Literal["text", "indented", "fence"]
    lines: Sequence[int]
    info: str = ""
    marker: str = ""
    body: str = ""

    @property
    def is_closed(self) -> bool:
        return len(self.lines) - 2 > self.body.count("\n")


def blocks_of(text: str, *, indents_code: bool) -> Iterator[MarkdownBlock]:
    """The leaves in order, or none if the text cannot hold code. Paragraphs may be joined."""
    if any(sign in text for sign in _MAY_HOLD_CODE):
        runs = _RUN.findall(text)
        shown = "".join([run.rstrip("\n").replace("\n", " ") + "\n" for run in runs])
        shown = _CHUNK.sub(_aligned, shown) if "```{" in text or "``` {" in text else shown
        shown = _NO_BLOCK.sub(r"\1x", _CONTAINER.sub(_list_item, shown))
        yield from _leaves(shown, [0, *accumulate(map(len, runs))], indents_code)


def blocks_in(block: MarkdownBlock, *, indents_code: bool) -> Iterator[MarkdownBlock]:
    """The leaves of a block that looks like code, but whose body is Markdown."""
    return _leaves(block.body, block.lines[block.kind == "fence" :], indents_code)


def _leaves(text: str, lines: Sequence[int], indents_code: bool) -> Iterator[MarkdownBlock]:
    for token in _parser(indents_code).parse(text):
        if token.map and not token.nesting:
            kind: Any = {"fence": "fence", "code_block": "indented"}.get(token.type, "text")
            own = lines[token.map[0] : token.map[1] + 1]
            yield MarkdownBlock(kind, own, token.info, token.markup, token.content)


def _list_item(container: re.Match[str]) -> str:
    return container[1] + "-".ljust(min(len(container[2]), 4))


def _aligned(chunk: re.Match[str]) -> str:
    return "\n".join(chunk[1] + line.lstrip() for line in chunk[0].split("\n"))


@cache
def _parser(indents_code: bool) -> Any:
    from markdown_it import MarkdownIt  # slow to load, and LaTeX does without it

    unused = ["inline", "text_join", "reference"] + ["code"] * (not indents_code)
    return MarkdownIt("commonmark", {"maxNesting": 100}).disable(unused)
