"""The Markdown that exercises are kept in.

It has no raw HTML, links or images, so text stays text, and its formulas hold only mathematics.
"""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from latex2mathml.walker import walk

from verifier.documents.finding.delimiters import Delimiters, find_formulas
from verifier.documents.finding.sources import Syntax
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.reading import shown
from verifier.exercises.prose.text_in_formulas import with_flat_text

# Braces and environments inside one another.
MAX_NESTING = 40
# While the text around it is converted, the nth formula is the nth of these private characters.
HOLE = "[\U000f0000-\U0010ffff]"
_FIRST_HOLE = 0xF0000
# A placeholder is then its number between these.
SLOT_START, SLOT_END = "\ue001", "\ue003"
_SLOT = re.compile(f"{SLOT_START}[0-9]+{SLOT_END}")
# A fenced block, or a span within one line.
CODE = r"(?m:^```[^`\n]*\n[^`]*^```$)|(?<!`)(?P<ticks>`++)[^`\n]+(?P=ticks)(?!`)"

_CODE_OR_ESCAPE = re.compile(rf"\\.|{CODE}")
_DELIMITERS = Delimiters(verbatim={}, wrappers={}, padded_dollars=False)
_NUMBERED = re.compile(
    r"\\begin\{(equation|align|gather|displaymath)\*?\}(.*)\\end\{.*\}", re.DOTALL
)
_ROWS = {"align": "aligned", "gather": "gathered"}
_ENVIRONMENTS = "aligned gathered array cases matrix pmatrix bmatrix Bmatrix vmatrix smallmatrix"
# Commands of MathJax and of other packages, in the terms of amsmath.
_RESPELLED = {
    r"\argmin": r"\operatorname*{arg\,min}",
    r"\argmax": r"\operatorname*{arg\,max}",
    r"\coloneqq": ":=",
    r"\lt": "< ",
    r"\gt": ">",
}
_PIECE = re.compile(r"\\(?:begin|end)\s*\{[A-Za-z*]*\}|\\[A-Za-z]+|\\.?|\^\^|<(?=\S)|[%#&{}]", re.S)
_NUMBERING = re.compile(r"\\label\{[^{}]*\}|\\(?:nonumber|notag)\b")


class TexFormula(NamedTuple):
    latex: str
    is_display: bool

    def __str__(self) -> str:
        return f"$${self.latex}$$" if self.is_display else f"${self.latex}$"


def take_formulas(text: str, syntax: Syntax | None = None) -> tuple[str, list[TexFormula]]:
    """The text with a `HOLE` for each formula, and the formulas.

    `syntax` is that of an author's text. Once it is `assembled`, no bare dollar is money.
    """
    visible = text if syntax == "latex" else _CODE_OR_ESCAPE.sub(_without_code, text)
    pieces: list[str] = []
    formulas: list[TexFormula] = []
    position = 0
    for found in find_formulas(visible, syntax or "latex", _DELIMITERS):
        latex = text[found.start : found.end]
        if found.start == found.opening and (numbered := _NUMBERED.fullmatch(latex)):
            rows = _ROWS.get(numbered[1])
            latex = rf"\begin{{{rows}}}{numbered[2]}\end{{{rows}}}" if rows else numbered[2]
        if latex.strip():
            is_inline = (
                text[found.opening : found.start].endswith("(") or found.closing - found.end == 1
            )
            pieces += text[position : found.opening], chr(_FIRST_HOLE + len(formulas))
            formulas.append(TexFormula(" ".join(latex.split()), not is_inline))
            position = found.closing
    return "".join(pieces) + text[position:], formulas


def _without_code(match: re.Match[str]) -> str:
    return match[0] if match[0].startswith("\\") else "`" * len(match[0])


def put_formulas(text: str, formulas: list[TexFormula], write: Callable[[TexFormula], str]) -> str:
    written = {chr(code): write(formula) for code, formula in enumerate(formulas, _FIRST_HOLE)}
    return re.sub(HOLE, lambda hole: written.get(hole[0], ""), text)


def guarded(formula: TexFormula) -> TexFormula:
    """An author's formula, unable to reach outside itself in TeX, a browser or Markdown."""
    latex = _NUMBERING.sub("", formula.latex).strip()
    quoted = _quoted(latex)
    opened: list[str] = []

    def guard(match: re.Match[str]) -> str:
        piece = match[0]
        command, _, name = piece.rstrip("}").replace(" ", "").partition("{")
        if piece == "{" or (command == r"\begin" and name in _ENVIRONMENTS.split()):
            opened.append(name)
            if len(opened) > MAX_NESTING:
                raise LimitExceeded(f"{quoted} is nested more than {MAX_NESTING} deep")
        elif piece == "}" or command == r"\end":
            if not opened or opened.pop() != name:
                raise VerifierError(f"{piece} closes nothing in {quoted}; remove or match it")
        elif piece in ("%", "#") or (piece == "&" and not (opened and opened[-1])):
            return "\\" + piece
        elif piece == "<":
            return "< "  # so that no Markdown reader takes it for a tag
        elif piece in _RESPELLED:
            return _RESPELLED[piece]
        elif piece != "&" and piece not in _known_commands():
            raise VerifierError(
                f"{piece} in {quoted} cannot be shown in every format; "
                "write the formula with standard LaTeX and amsmath commands"
            )
        return piece

    latex = _PIECE.sub(guard, latex)
    if opened:
        raise VerifierError(f"a brace or an environment is left open in {quoted}; close it")
    latex = with_flat_text(latex)
    try:
        walk(_SLOT.sub("{1}", latex))
    except Exception as error:  # its errors share no base class
        raise incomplete(quoted) from error
    return formula._replace(latex=" ".join(latex.split()))


def _quoted(latex: str) -> str:
    return shown(_SLOT.sub("@…", latex))


def incomplete(quoted: str) -> VerifierError:
    return VerifierError(
        rf"{quoted} is not a complete formula; look for a missing argument, \left or \right"
    )


@cache
def _known_commands() -> frozenset[str]:
    """Those that both LaTeX and the converter to MathML know, and that only typeset."""
    words = Path(__file__).with_name("commands.txt").read_text(encoding="ascii").split()
    return frozenset("\\" + name for name in [*words, *"%#&$_{}|\\ ,:;>!"])


if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Code and escapes, which are left alone; then what others take for a tag, a link or a formula.
_ACTIVE = re.compile(rf"{CODE}|\\.|(?P<sign><(?=[A-Za-z/!?])|\$|(?<=\])\(|(?<={HOLE})[0-9])")
_FRONT_MATTER = re.compile(r"\A---\n((?:[\w ].*\n)+)---\n")
_TITLE = re.compile(r"^title: *(.+)", re.MULTILINE)


def from_markdown(source: str) -> str:
    return assembled(*take_formulas(_FRONT_MATTER.sub(_heading, source), "markdown"))


def _heading(front_matter: re.Match[str]) -> str:
    title = _TITLE.search(front_matter[1])
    return "# " + title[1].strip("\"' ") + "\n" if title else ""


def assembled(text: str, formulas: list[TexFormula]) -> str:
    """An author's Markdown and its formulas, in the form that every exporter expects."""
    formulas = list(map(guarded, formulas))
    text = put_formulas(_ACTIVE.sub(_defused, text), formulas, str).strip()
    # A stray dollar would make an exporter take prose, which is not guarded, for a formula.
    for stray in (found for found in take_formulas(text)[1] if found not in formulas):
        raise VerifierError(f"a $ or a ` is out of place near {_quoted(stray.latex)}; remove it")
    return text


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
