"""A formula in MathML, cut so that it can wrap on a narrow page, or written on one line."""

import html
import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, tostring

_BREAKS_BEFORE = set("=≈≤≥<>≠+−")
_OPENERS, _CLOSERS = set("([{"), set(")]}")
_SCRIPTS = ("msup", "msub", "msubsup")
# A formula of fewer symbols than this is kept whole.
_SHORT = 12
_ACCENTS = {"^": "\u0302", "¯": "\u0304", "―": "\u0304", "~": "\u0303", "˙": "\u0307"}
_ONE_TERM = re.compile(r"(?:[0-9.]+|\w[\u0300-\u036f]?)(?:<su[bp]>[^<]*</su[bp]>)*|\([^()]*\)")


def breakable(math: Element, *, is_display: bool) -> str:
    """Browsers break no line inside a `<math>`, so a long formula becomes several."""
    children = list(math[0]) if len(math) == 1 and math[0].tag == "mrow" else list(math)
    if not is_display:
        return _pieces(children, {})
    style = {"displaystyle": "true"}
    table = children[0] if len(children) == 1 and children[0].tag == "mtable" else ()
    if len(table) and all(
        [c.get("columnalign") for c in row] == ["right", "left"] for row in table
    ):
        rows = (_span("".join(_span(_pieces(list(c), style)) for c in row)) for row in table)
        return f'<span class="display rows">{"".join(rows)}</span>'
    return f'<span class="display">{_pieces(children, style)}</span>'


def _span(content: str) -> str:
    return f"<span>{content}</span>"


def _pieces(children: list[Element], attributes: dict[str, str]) -> str:
    children = [child for child in children if child.tag != "mi" or child.text or len(child)]
    if children and attributes and children[0].text in _BREAKS_BEFORE - {"−"}:
        children[0].set("form", "infix")  # it continues the row before
    is_short = sum(1 for child in children for one in child.iter() if one.text) < _SHORT
    written = []
    for piece in [children] if is_short else _cut(children):
        math = Element("math", attributes)
        math.extend(piece)
        written += [tostring(math, encoding="unicode", method="html")] * bool(piece)
    return "<wbr>".join(written)


def _cut(children: list[Element]) -> Iterator[list[Element]]:
    """Before each relation and each term, and after each comma, outside brackets."""
    piece: list[Element] = []
    depth = 0
    for child in children:
        follows_operand = piece and (piece[-1].tag != "mo" or piece[-1].text in {*_CLOSERS, "|"})
        if depth <= 0 and child.tag == "mo" and child.text in _BREAKS_BEFORE and follows_operand:
            child.set("form", "infix")
            yield piece
            piece = []
        piece.append(child)
        # A closing bracket may be the base of a power.
        sign = child[0].text if child.tag in _SCRIPTS else child.text
        depth += (sign in _OPENERS) - (sign in _CLOSERS)
        if depth <= 0 and child.text == ",":
            yield piece
            piece = []
    yield piece


def linear(element: Element) -> str:
    """HTML with no tags but `<sub>` and `<sup>`."""
    parts = [linear(child) for child in element]
    match element.tag, [part.strip() for part in parts]:
        case "mfrac", [top, bottom] if element.get("linethickness") == "0":
            return f"{top} choose {bottom}"
        case "mfrac", [top, bottom]:
            return f"({_enclosed(top)}/{_enclosed(bottom)})"
        case "msqrt", _:
            return f"√{_enclosed(_joined(parts))}"
        case "mroot", [base, degree]:
            return f"<sup>{degree}</sup>√{_enclosed(base)}"
        case "mover", [base, accent] if accent in _ACCENTS:
            return _enclosed(base) + _ACCENTS[accent]
        case "msup" | "mover", [base, above]:
            return f"{base}<sup>{above}</sup>"
        case "msub" | "munder", [base, below]:
            return f"{base}<sub>{below}</sub>"
        case "msubsup" | "munderover", [base, below, above]:
            return f"{base}<sub>{below}</sub><sup>{above}</sup>"
        case "mtable", _:
            return "; ".join(parts)
        case "mtr", _:
            return " ".join(parts)
        case "mspace" | "mphantom", _:
            return " "
    text = html.escape(element.text or "", quote=False)
    if element.text in _BREAKS_BEFORE and element.get("form") != "prefix":
        return f" {text} "
    is_word = element.tag == "mo" and text.isalpha()
    return f" {text} " if is_word else text + " " * (text == ",") + _joined(parts)


def _joined(parts: Iterable[str]) -> str:
    return re.sub(r"(?<=[A-Za-z]{2}) (?=\()|(?<=[( ]) ", "", "".join(parts))


def _enclosed(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
