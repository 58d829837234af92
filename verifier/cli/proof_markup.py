"""Headings, lists and tables for proofs, in each markup. A user's words stay words in all."""

from collections.abc import Sequence

from verifier.logic.exposition import ProofLine, Style
from verifier.logic.notations import LATEX, latex_prose
from verifier.markup.escaping import markdown_text

Rows = Sequence[Sequence[str]]


class Markup:
    """Plain text."""

    style = Style()

    def document(self, blocks: Sequence[str]) -> str:
        return "\n\n".join(blocks)

    def heading(self, title: str) -> str:
        return f"{title}\n{'=' * len(title)}"

    def section(self, title: str, lines: Sequence[str]) -> str:
        return "\n  ".join([title, *lines])

    def proof(self, steps: Sequence[ProofLine]) -> str:
        lines = (f"{f'({number})':>4} {fact}\n         {reason}" for number, fact, reason in steps)
        return "\n ".join(["Proof", *lines])

    def table(self, rows: Rows) -> str:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  " + "  ".join(map(str.rjust, row, widths)) for row in rows)


def _markdown_prose(words: str) -> str:
    return markdown_text(" ".join(words.split()))


class Markdown(Markup):
    style = Style(LATEX, "${}$".format, _markdown_prose)

    def heading(self, title: str) -> str:
        return f"## {title}"

    def section(self, title: str, lines: Sequence[str]) -> str:
        return "\n- ".join([f"**{title}**\n", *lines])

    def proof(self, steps: Sequence[ProofLine]) -> str:
        lines = (f"{number}. {fact}\\\n    {reason}" for number, fact, reason in steps)
        return "\n".join(["**Proof**\n", *lines])

    def table(self, rows: Rows) -> str:
        ruled = [rows[0], ["--:"] * len(rows[0]), *rows[1:]]
        return "\n".join(f"| {' | '.join(row)} |" for row in ruled)


class Latex(Markup):
    style = Style(LATEX, "${}$".format, latex_prose)

    def document(self, blocks: Sequence[str]) -> str:
        preamble = [
            r"\documentclass{article}",
            r"\usepackage[margin=2cm]{geometry}",
            r"\usepackage{amsmath,amssymb}",
            r"\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}\raggedright",
            r"\renewcommand{\labelenumi}{(\arabic{enumi})}",
            r"\begin{document}",
        ]
        return "\n\n".join(["\n".join(preamble), *blocks, r"\end{document}"])

    def heading(self, title: str) -> str:
        return rf"\section*{{{title}}}"

    def section(self, title: str, lines: Sequence[str]) -> str:
        return _environment(title, "itemize", lines)

    def proof(self, steps: Sequence[ProofLine]) -> str:
        return _environment("Proof", "enumerate", [rf"{s.fact}\newline {s.reason}" for s in steps])

    def table(self, rows: Rows) -> str:
        heading, *body = (" & ".join(row) + r" \\[.5ex]" for row in rows)
        opening = rf"\begin{{tabular}}{{{'r' * len(rows[0])}}}"
        return "\n".join([opening, heading, r"\hline", *body, r"\end{tabular}"])


def _environment(title: str, kind: str, lines: Sequence[str]) -> str:
    items = (rf"\item{{}} {line}" for line in lines)
    return "\n".join([rf"\textbf{{{title}}}", rf"\begin{{{kind}}}", *items, rf"\end{{{kind}}}"])


MARKUPS = {"text": Markup(), "markdown": Markdown(), "latex": Latex()}
