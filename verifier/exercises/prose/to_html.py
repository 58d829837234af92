"""Markdown to HTML, with formulas as MathML or left in TeX for a course system to typeset."""

import html
import re
from functools import lru_cache
from itertools import count, pairwise
from xml.etree.ElementTree import Element

from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.exercises.prose import mathml
from verifier.exercises.prose.canonical import (
    TexFormula,
    incomplete,
    parser,
    put_formulas,
    take_formulas,
)
from verifier.exercises.prose.mathjax import for_mathjax

_CHARACTER = re.compile(r"&#x([0-9A-Fa-f]{1,5});")
_LONE_PARAGRAPH = re.compile(r"<p>((?:(?!<p>).)*)</p>", re.DOTALL)
_CELL = re.compile(r"<(t[hd])\b[^>]*>")
_RULED_CELL = r'<\1 style="border: 1px solid #999; padding: 4px 12px; text-align: center">'
_BEFORE_SIGN = {"[", "(", *(f"&#x{ord(sign):05X};" for sign in "([,=≈≤≥")}
# latex2mathml knows these under other names, and takes no thin space in the name of an operator.
_RESPELLINGS = {
    re.compile(r"\{aligned\}"): "{split}",
    re.compile(r"\\hfil(?![A-Za-z])"): " ",
    re.compile(r"\{gathered\}"): "{matrix}",
    re.compile(r"\\arg(?![A-Za-z])"): r"\\operatorname{arg}",
    re.compile(r"(\\operatorname\*?\{[A-Za-z]+)\\[,; ]"): r"\1",
}
# A numeral whose digits TeX takes together, unlike those of x^23 or \frac12.
_NUMERAL = re.compile(r"(?<![\w^.])[0-9]+(?:\.[0-9]+)?(?![\w.])")
_STAND_IN = re.compile(r"<mn>70707([0-9]+)</mn>")


def for_page(markdown: str, *, inline: bool = False) -> str:
    """With `inline`, a text of one paragraph loses its `<p>`."""
    text, formulas = take_formulas(markdown)
    return put_formulas(_rendered(text, inline), formulas, _mathml)


def for_course_system(markdown: str, *, inline: bool = False) -> str:
    """No style sheet goes with this, so its tables carry their own rules."""
    text, formulas = take_formulas(markdown)
    return put_formulas(_CELL.sub(_RULED_CELL, _rendered(text, inline)), formulas, _delimited)


def without_typesetting(markdown: str) -> str:
    """One line of HTML, with its formulas in plain characters, for where nothing typesets them."""
    text, formulas = take_formulas(markdown)
    return put_formulas(_rendered(text, True), formulas, lambda one: mathml.linear(_element(one)))


def _delimited(formula: TexFormula) -> str:
    """The delimiters that MathJax looks for in both Moodle and Canvas."""
    latex = html.escape(for_mathjax(formula.latex), quote=False)
    return f"$${latex}$$" if formula.is_display else rf"\({latex}\)"


@lru_cache(maxsize=4096)
def _mathml(formula: TexFormula) -> str:
    """Variants differ mostly in their numerals, so each shape of formula is converted once."""
    numerals, places = _NUMERAL.findall(formula.latex), count()
    shape = _NUMERAL.sub(lambda _: f"70707{next(places)}", formula.latex)
    try:
        pieces = _STAND_IN.split(_converted(TexFormula(shape, formula.is_display)))
    except VerifierError:  # a numeral is an option of a command
        return _converted(formula)
    if sorted(map(int, pieces[1::2])) != list(range(len(numerals))):
        return _converted(formula)  # a numeral is text, a length or in another font
    pieces[1::2] = [f"<mn>{numerals[int(place)]}</mn>" for place in pieces[1::2]]
    return "".join(pieces)


@lru_cache(maxsize=4096)
def _converted(formula: TexFormula) -> str:
    return mathml.breakable(_element(formula), is_display=formula.is_display)


def _element(formula: TexFormula) -> Element:
    from latex2mathml.converter import convert_to_element

    latex = formula.latex
    for spelling, known in _RESPELLINGS.items():
        latex = spelling.sub(known, latex)
    try:
        math = convert_to_element(latex)
    except Exception as error:  # its errors share no base class
        raise incomplete(shown(formula.latex)) from error
    for element in math.iter():
        _mend(element)
    return math


def _mend(element: Element) -> None:
    # The library's own writer unescapes all text to restore these, and so lets tags through.
    if element.text and "&" in element.text:
        element.text = _CHARACTER.sub(lambda match: chr(int(match[1], 16)), element.text)
    # Browsers stretch every bracket; TeX, only those after \left and \right.
    if element.tag == "mo" and element.text in ("[", "]", "|", "{", "}", "‖"):
        element.attrib.setdefault("stretchy", element.get("fence", "false"))
    # A name such as Var is no operator, and wants no space before its bracket.
    if element.tag == "mo" and (element.text or "").isalpha():
        element.attrib.update(lspace="0.1em", rspace="0.1em")
    # The rows are flat, so a browser would space the sign of (-2) as a subtraction.
    for before, sign in pairwise(element):
        if sign.text == "&#x02212;" and before.tag == "mo" and before.text in _BEFORE_SIGN:
            sign.set("form", "prefix")


@lru_cache(maxsize=4096)
def _rendered(text: str, inline: bool) -> str:
    rendered: str = parser().render(text).strip()
    lone = _LONE_PARAGRAPH.fullmatch(rendered) if inline else None
    return lone[1] if lone else rendered
