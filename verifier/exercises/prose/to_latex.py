"""Markdown to LaTeX."""

import re
from functools import lru_cache

from markdown_it.tree import SyntaxTreeNode

from verifier.exercises.prose.canonical import TexFormula, parser, put_formulas, take_formulas
from verifier.markup.escaping import latex_text, spell_signs

# Bare, these would be read as the option or the star of a command before them.
_OPTION_MARKS = re.compile(r"[\[\]*]")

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
    "thead": "{}\\hline\n",
}
_BREAK_BEFORE_DISPLAY = re.compile(r"\n\n(?=\\\[)")


def to_latex(markdown: str) -> str:
    text, formulas = take_formulas(markdown)
    return _BREAK_BEFORE_DISPLAY.sub("\n", put_formulas(_rendered(text), formulas, _delimited))


def _escaped(text: str) -> str:
    return spell_signs(_OPTION_MARKS.sub(r"{\g<0>}", latex_text(text)))


def _delimited(formula: TexFormula) -> str:
    latex = spell_signs(formula.latex)
    return rf"\[ {latex} \]" if formula.is_display else f"${latex}$"


@lru_cache(maxsize=4096)
def _rendered(text: str) -> str:
    return _written(SyntaxTreeNode(parser().parse(text))).strip()


def _written(node: SyntaxTreeNode) -> str:
    pieces = [_written(child) for child in node.children]
    match node.type:
        case "text":
            return _escaped(node.content)
        case "code_inline":
            return rf"\texttt{{{_escaped(node.content)}}}"
        case "fence":
            lines = (_escaped(line).replace(" ", "~") for line in node.content.splitlines())
            return "\\newline\n".join(rf"\mbox{{\texttt{{{line}}}}}" for line in lines) + "\n\n"
        case "tr":
            return " & ".join(pieces) + " \\\\\n"
        case "table":
            columns = "c|" + "c" * (len(node.children[0].children[0].children) - 1)
            return (
                "\\begin{center}\n"
                f"\\begin{{tabular}}{{{columns}}}\n{''.join(pieces)}\\end{{tabular}}\n"
                "\\end{center}\n\n"
            )
    return _WRAPPERS.get(node.type, "{}").format("".join(pieces))
