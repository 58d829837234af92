"""Markdown to LaTeX."""

import re
from functools import lru_cache

from markdown_it.tree import SyntaxTreeNode

from verifier.exercises.prose.canonical import TexFormula, parser, put_formulas, take_formulas
from verifier.markup.escaping import spell_signs
from verifier.markup.pages import LATEX

# What goes around the content of each kind of node.
_WRAPPERS = {
    "paragraph": "{}\n\n",
    "heading": "\\textbf{{{}}}\n\n",
    "em": r"\emph{{{}}}",
    "strong": r"\textbf{{{}}}",
    "softbreak": "\n",
    "hardbreak": "\\newline\n",
    "hr": "\\medskip\n\n",
    "blockquote": "\\begin{{quote}}\n{}\\end{{quote}}\n\n",
    "bullet_list": "\\begin{{itemize}}\n{}\\end{{itemize}}\n\n",
    "ordered_list": "\\begin{{enumerate}}\n{}\\end{{enumerate}}\n\n",
    "list_item": r"\item {}",
}
_BREAK_BEFORE_DISPLAY = re.compile(r"\n\n(?=\\\[)")


def to_latex(markdown: str) -> str:
    text, formulas = take_formulas(markdown)
    return _BREAK_BEFORE_DISPLAY.sub("\n", put_formulas(_rendered(text), formulas, _delimited))


def _delimited(formula: TexFormula) -> str:
    latex = spell_signs(formula.latex)
    return LATEX.display(latex) if formula.is_display else LATEX.math(latex)


@lru_cache(maxsize=4096)
def _rendered(text: str) -> str:
    return _written(SyntaxTreeNode(parser().parse(text))).strip()


def _written(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return LATEX.words(node.content)
        case "code_inline":
            return rf"\texttt{{{LATEX.words(node.content)}}}"
        case "fence":
            lines = (LATEX.words(line).replace(" ", "~") for line in node.content.splitlines())
            return "\\newline\n".join(rf"\mbox{{\texttt{{{line}}}}}" for line in lines) + "\n\n"
        case "table":
            rows = [
                list(map(_written, row.children)) for part in node.children for row in part.children
            ]
            return LATEX.table(rows) + "\n\n"
    return _WRAPPERS.get(node.type, "{}").format("".join(map(_written, node.children)))
