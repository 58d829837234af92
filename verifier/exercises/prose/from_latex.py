"""The text of a LaTeX exercise as Markdown. A command that has no counterpart is refused."""

import re
import unicodedata

from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exercises.prose.canonical import MAX_NESTING, assembled, take_formulas
from verifier.markup.escaping import markdown_text
from verifier.markup.pages import MARKDOWN

_TOKEN = re.compile(
    r"""\\begin\{tabular\} \s* \{ (?: [^{}] | \{[^{}]*\} )* \} | \\(?:begin|end) \{[A-Za-z*]+\}
    | \\(?:label|[vh]space\*?) \{[^{}]*\} | \\['`^"~] (?: [A-Za-z] | \{[A-Za-z]\} )
    | \\\\\[[-0-9.]+[a-z]{2}\] | \\[A-Za-z]+\*? [ ]* \n? | \\. | \s+ | ---? | `` | '' | .""",
    re.VERBOSE | re.DOTALL,
)
_LINE_BREAK = "\\\n"
# Markdown would print a line break that ends a paragraph.
_PARAGRAPH_END = re.compile(r"(?<! ) *(?:(?<!\\)\\)?\n\s*\n")
_SILENT = r"""\noindent \centering \hline \toprule \midrule \bottomrule \maketitle \smallskip
    \medskip \bigskip \label \vspace \hspace \/ \-"""
_SPELLINGS = {
    **dict.fromkeys(_SILENT.split(), ""),
    **{"\\" + sign: markdown_text(sign) for sign in "#$%&_{} "},
    "~": "\u00a0",
    "--": "–",
    "---": "—",
    "``": "“",
    "''": "”",
    "`": "‘",
    r"\,": " ",
    r"\ldots": "…",
    r"\dots": "…",
    r"\quad": " ",
    r"\qquad": " ",
    r"\par": "\n\n",
    r"\newline": _LINE_BREAK,
    r"\textbackslash": markdown_text("\\"),
    r"\textless": markdown_text("<"),
    r"\textgreater": markdown_text(">"),
}
_ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303"}
_STYLES = {
    **dict.fromkeys((r"\emph", r"\textit"), "*{}*"),
    **dict.fromkeys((r"\text", r"\textrm", r"\texttt", r"\textsc", r"\mbox"), "{}"),
    **dict.fromkeys((r"\title", r"\section", r"\subsection", r"\paragraph"), "\n\n# {}\n\n"),
    r"\textbf": "**{}**",
}
_BULLETS = {"itemize": "- ", "enumerate": "1. "}
# These divide a table or a list, and are kept as characters that no text holds.
_CELL, _ITEM = "\x00", "\x01"


def from_latex(source: str) -> str:
    text, formulas = take_formulas(source, "latex")
    tokens = _TOKEN.findall(text)[::-1]
    markdown = _read_until(None, tokens, 0)
    if _ITEM in markdown:
        raise VerifierError(r"\item is outside a list; start each question with `exercise: ask`")
    markdown = _PARAGRAPH_END.sub("\n\n", markdown.replace(_CELL, "&") + "\n\n")
    return assembled(markdown, formulas)


def _read_until(end: str | None, tokens: list[str], depth: int) -> str:
    """Take tokens from the back of the list, up to and including `end`."""
    if depth > MAX_NESTING:
        raise LimitExceeded(f"the text is nested more than {MAX_NESTING} deep")
    pieces = []
    while tokens and tokens[-1] != end:
        pieces.append(_read_one(tokens, depth))
    if end and not tokens:
        raise VerifierError(f"{end} is missing; close each group within its question or solution")
    del tokens[-1:]
    return "".join(pieces)


def _read_one(tokens: list[str], depth: int) -> str:
    token = tokens.pop()
    if token.isspace():
        return "\n\n" if token.count("\n") > 1 else " "
    if token == "{":
        return _read_until("}", tokens, depth + 1)
    if token == "&":
        return _CELL
    if token in _SPELLINGS:
        return _SPELLINGS[token]
    if len(token) == 1:
        return markdown_text(token)
    if token.startswith("\\\\"):
        return _LINE_BREAK
    if len(token) > 2 and token[1] in _ACCENTS:
        return unicodedata.normalize("NFC", token[2:].strip("{}") + _ACCENTS[token[1]])
    return _read_command(token, tokens, depth)


def _read_command(token: str, tokens: list[str], depth: int) -> str:
    command, argument, *_ = *re.findall(r"\\?[A-Za-z]+", token), "", ""
    if command in _SPELLINGS:
        return _SPELLINGS[command]
    if command == r"\item":
        return _ITEM
    if command in _STYLES and tokens[-1:] == ["{"]:
        tokens.pop()
        return _STYLES[command].format(_read_until("}", tokens, depth + 1).strip())
    if command == r"\begin" and argument in ("center", "tabular", *_BULLETS):
        body = _read_until(rf"\end{{{argument}}}", tokens, depth + 1)
        while tokens and tokens[-1].isspace():
            tokens.pop()
        return f"\n\n{_laid_out(argument, body)}\n\n"
    raise VerifierError(
        f"{token.strip()} cannot be shown in every format; keep to formulas, "
        r"\emph, \textbf, itemize, enumerate, center and tabular"
    )


def _laid_out(environment: str, body: str) -> str:
    if environment in _BULLETS:
        items = body.split(_ITEM)[1:]
        return "\n".join(
            _BULLETS[environment] + item.strip().replace("\n", "\n   ") for item in items
        )
    if environment == "tabular":
        rows = [
            " ".join(row.split()).split(_CELL) for row in body.split(_LINE_BREAK) if row.strip()
        ]
        width = max(map(len, rows), default=1)
        rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
        return MARKDOWN.table(rows) if rows else ""
    return body.strip()
