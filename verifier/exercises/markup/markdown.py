"""The Markdown that exercises are kept in: no raw HTML, links or images, so text stays text."""

import re
from functools import cache
from typing import TYPE_CHECKING

from verifier.exercises.markup.formulas import (
    CODE,
    HOLE,
    Formula,
    guarded,
    put_formulas,
    take_formulas,
)

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKUP = re.compile(r"[`*_|#]|&(?=#?\w+;)")
# Code and escapes, which are left alone; then what others take for a tag, a link or a formula.
_ACTIVE = re.compile(rf"{CODE}|\\.|(?P<sign><(?=[A-Za-z/!?])|\$|(?<=\])\(|(?<={HOLE})[0-9])")
_FRONT_MATTER = re.compile(r"\A---\n((?:[\w ].*\n)+)---\n")
_TITLE = re.compile(r"^title: *(.+)", re.MULTILINE)


def escaped(text: str) -> str:
    """Markdown that shows exactly this text."""
    text = _MARKUP.sub(r"\\\g<0>", text.replace("\\", "\\\\"))
    return text.replace("$", r"\$").replace("<", "&lt;").replace("](", "]&#40;")


def from_markdown(source: str) -> str:
    return assembled(*take_formulas(_FRONT_MATTER.sub(_heading, source)))


def _heading(front_matter: re.Match[str]) -> str:
    title = _TITLE.search(front_matter[1])
    return "# " + title[1].strip("\"' ") + "\n" if title else ""


def assembled(text: str, formulas: list[Formula]) -> str:
    """An author's Markdown and its formulas, in the form that every exporter expects."""
    text = _ACTIVE.sub(_defused, text)
    return put_formulas(text, formulas, lambda formula: str(guarded(formula))).strip()


def _defused(match: re.Match[str]) -> str:
    sign = match["sign"]
    if sign is None:
        return match[0]
    return {"$": r"\$", "<": "&lt;"}.get(sign, f"&#{ord(sign)};")


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Markdown and JSON output start faster without it

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    # Links and images would reach the network, and indented text is seldom meant as code.
    return markdown.disable(["link", "image", "autolink", "reference", "code"])
