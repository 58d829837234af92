"""One step of a worked answer, written as text, Markdown or LaTeX."""

from collections.abc import Iterator
from dataclasses import dataclass

from verifier.markup.pages import MARKUPS, Markup
from verifier.notation.printer import SUM, Printer, write
from verifier.notation.tree import Node, Relation, Sum

# About the most characters of plain text that a row of a page holds.
ROW_WIDTH = 64


@dataclass(frozen=True)
class Step:
    """A sentence, in which trees are inline formulas, and the formulas displayed below it."""

    sentence: tuple[str | Node, ...]
    formulas: tuple[Node, ...] = ()

    def render(self, style: str) -> str:
        """`style` is "text", "markdown" or "latex"."""
        page = MARKUPS[style]
        lines = ["".join(_inline(part, page) for part in self.sentence)]
        if not page.typesets:
            lines += [page.display(write(formula)) for formula in self.formulas]
        elif self.formulas:
            lines.append(page.aligned([row for formula in self.formulas for row in _rows(formula)]))
        return "\n".join(lines).strip("\n")


def _inline(part: str | Node, page: Markup) -> str:
    return (
        page.words(part) if isinstance(part, str) else page.math(write(part, latex=page.typesets))
    )


def _rows(formula: Node) -> Iterator[str]:
    """Rows that are aligned at their first sign, and narrow enough for a page."""
    writer, plain = Printer(latex=True), Printer(latex=False)

    def width_of(tree: Node) -> int:
        return len(plain.piece(tree)[0]) + 2

    if not isinstance(formula, Relation) or formula.signs[0] != "=":
        yield "&" + write(formula, latex=True)
        return
    row, width = writer.at(SUM, formula.sides[0]) + " &", 0
    room = ROW_WIDTH - min(width_of(formula.sides[0]), ROW_WIDTH // 3)
    is_broken = False
    for sign, side in zip(formula.signs, formula.sides[1:], strict=True):
        if width and (is_broken or width + width_of(side) > room):
            yield row
            row, width, is_broken = "&", 0, False
        first, *rest = side.terms if isinstance(side, Sum) else (side,)
        row += f"{' ' * bool(width)}{writer.sign(sign)} {writer.at(SUM, first)}"
        width += width_of(first)
        for term in rest:
            if width + width_of(term) > room:
                yield row
                row, width, is_broken = r"&\quad", 0, True
            row += " " + writer.term(term)
            width += width_of(term)
    yield row
