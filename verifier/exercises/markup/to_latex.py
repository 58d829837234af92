"""Markdown to LaTeX."""

import re
from functools import lru_cache

from markdown_it.tree import SyntaxTreeNode

from verifier.exercises.markup.formulas import Formula, put_formulas, take_formulas
from verifier.exercises.markup.markdown import parser
from verifier.notation.symbols import GREEK

# pdflatex has no glyph for these characters, in text or in formulas.
_SYMBOLS = {letter: "\\" + GREEK[letter] for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"}
_SYMBOLS |= {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∈": r"\in", "∞": r"\infty"}
_SYMBOLS |= {"−": "-", "√": r"\surd", "∑": r"\sum", "∼": r"\sim"}
_IN_FORMULAS = {ord(sign): rf"\ensuremath{{{name}}}" for sign, name in _SYMBOLS.items()}

_RESERVED = {sign: "\\" + sign for sign in "#$%&_{}"}
_RESERVED |= {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
# Bare, these would join into ligatures or be read as the option of a command before them.
_RESERVED |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
_IN_TEXT = _IN_FORMULAS | {ord(sign): spelling for sign, spelling in _RESERVED.items()}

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
    return text.translate(_IN_TEXT)


def _delimited(formula: Formula) -> str:
    latex = formula.latex.translate(_IN_FORMULAS)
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
