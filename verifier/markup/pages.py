"""The one page writer: the parts of a page in plain text, Markdown and LaTeX.

A user's text goes through `words`, or stands in a formula or a comment. The other methods take
what is already markup.
"""

import re
from collections.abc import Iterable, Sequence

from verifier.markup.escaping import latex_text, markdown_text, plain_text, spell_signs

# Bare, these would be read as the option or the star of a command before them.
_OPTION_MARK = re.compile(r"^\s*[\[*]")
_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage{amsmath,amssymb,bm}
\usepackage[margin=2.3cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\setlength{\emergencystretch}{3em}
\setlength{\jot}{0.5em}
\renewcommand{\arraystretch}{1.3}
\raggedbottom"""


class Markup:
    """Plain text, and what the other markups share with it."""

    # Whether formulas are to be given in LaTeX.
    typesets = False
    # Blocks that end a sheet of paper, and that mark a good place to end one.
    page_break = good_break = ""

    def words(self, text: str) -> str:
        return plain_text(text)

    def math(self, formula: str) -> str:
        return f"${formula}$" if self.typesets else plain_text(formula)

    def display(self, formula: str) -> str:
        return f"    {plain_text(formula)}"

    def aligned(self, rows: Sequence[str]) -> str:
        """A display of rows in LaTeX, each with an & where they line up."""
        if not rows[1:]:
            return self.display(rows[0].replace("&=", "=").removeprefix("&"))
        return self.display("\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}")

    def comment(self, line: str) -> str:
        return plain_text(line)

    def heading(self, title: str, level: int) -> str:
        return f"{title}\n{'=' * len(title)}"

    def bullets(self, title: str, lines: Iterable[str]) -> str:
        return "\n  ".join([title, *lines])

    def numbered(self, title: str, items: Iterable[tuple[int, str, str]]) -> str:
        """Each item is a number, a line, and a note below it."""
        lines = (f"{f'({number})':>4} {line}\n         {note}" for number, line, note in items)
        return "\n ".join([title, *lines])

    def table(self, rows: Sequence[Sequence[str]]) -> str:
        """The first row holds the headings."""
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  " + "  ".join(map(str.rjust, row, widths)) for row in rows)

    def small_print(self, paragraphs: Iterable[str]) -> str:
        return "\n\n".join(paragraphs)

    def document(self, blocks: Iterable[str]) -> str:
        return "\n\n".join(filter(None, blocks))


class MarkdownMarkup(Markup):
    typesets = True

    def words(self, text: str) -> str:
        return markdown_text(text)

    def display(self, formula: str) -> str:
        return f"$$\n{formula}\n$$"

    def aligned(self, rows: Sequence[str]) -> str:
        return "\n" + super().aligned(rows)

    def comment(self, line: str) -> str:
        return f"<!-- {re.sub('--(?=!?>)', '-- ', plain_text(line))} -->"

    def heading(self, title: str, level: int) -> str:
        return f"{'#' * level} {title}"

    def bullets(self, title: str, lines: Iterable[str]) -> str:
        return "\n- ".join([f"**{title}**\n", *lines])

    def numbered(self, title: str, items: Iterable[tuple[int, str, str]]) -> str:
        lines = (f"{number}. {line}\\\n    {note}" for number, line, note in items)
        return "\n".join([f"**{title}**\n", *lines])

    def table(self, rows: Sequence[Sequence[str]]) -> str:
        ruled = [rows[0], [":-:"] * len(rows[0]), *rows[1:]]
        return "\n".join(f"| {' | '.join(row)} |" for row in ruled)


class LatexMarkup(Markup):
    typesets = True
    preamble = _PREAMBLE
    page_break, good_break = r"\clearpage", r"\filbreak"

    def words(self, text: str) -> str:
        return spell_signs(_OPTION_MARK.sub(r"{\g<0>}", latex_text(text)))

    def display(self, formula: str) -> str:
        return f"\\[\n{formula}\n\\]"

    def comment(self, line: str) -> str:
        return f"% {plain_text(line)}"

    def heading(self, title: str, level: int) -> str:
        return rf"\{'sub' * (level - 1)}section*{{{title}}}"

    def bullets(self, title: str, lines: Iterable[str]) -> str:
        return self._list(title, (rf"\item{{}} {line}" for line in lines))

    def numbered(self, title: str, items: Iterable[tuple[int, str, str]]) -> str:
        return self._list(
            title, (rf"\item[({n})] {line}\newline {note}" for n, line, note in items)
        )

    def _list(self, title: str, items: Iterable[str]) -> str:
        opening = rf"\textbf{{{title}}}", r"\begin{itemize}\raggedright"
        return "\n".join([*opening, *items, r"\end{itemize}"])

    def table(self, rows: Sequence[Sequence[str]]) -> str:
        heading, *body = (" & ".join(row) + r" \\" for row in rows)
        opening = r"\begin{center}", rf"\begin{{tabular}}{{c|{'c' * (len(rows[0]) - 1)}}}"
        return "\n".join([*opening, heading, r"\hline", *body, r"\end{tabular}", r"\end{center}"])

    def small_print(self, paragraphs: Iterable[str]) -> str:
        body = "".join(f"{paragraph}\\par\n" for paragraph in paragraphs)
        return body and f"{{\\small\\leftskip=1.5em\\parskip=0.2em\n{body}}}"

    def document(self, blocks: Iterable[str]) -> str:
        return super().document([_PREAMBLE + "\n\\begin{document}", *blocks, r"\end{document}"])


TEXT, MARKDOWN, LATEX = Markup(), MarkdownMarkup(), LatexMarkup()
MARKUPS = {"text": TEXT, "markdown": MARKDOWN, "latex": LATEX}
