"""How each construct is spelled in plain text and in LaTeX."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import NamedTuple

from verifier.markup.escaping import latex_text, spell_signs
from verifier.markup.greek import LATEX_LETTERS


class Notation(NamedTuple):
    forms: Mapping[str, str]  # templates, with %s for each part
    name: Callable[[str], str]

    def __call__(self, form: str, *parts: object) -> str:
        return self.forms[form] % parts


_FORMS = {
    "<": ("%s < %s", "%s < %s"),
    "<=": ("%s ≤ %s", r"%s \le %s"),
    "=": ("%s = %s", "%s = %s"),
    ">": ("%s > %s", "%s > %s"),
    ">=": ("%s ≥ %s", r"%s \ge %s"),
    "approx": ("%s ≈ %s", r"%s \approx %s"),
    "minus": ("−%s", "-%s"),
    "difference": ("%s − %s", "%s - %s"),
    "times": ("%s %s", r"%s\,%s"),
    "dot": ("%s·%s", r"%s \cdot %s"),
    "quotient": ("%s/%s", r"\frac{%s}{%s}"),
    "power": ("%s^%s", "{%s}^{%s}"),
    "square": ("%s²", "{%s}^2"),
    "group": ("(%s)", r"\left(%s\right)"),
    "abs": ("|%s|", r"\left\lvert %s\right\rvert"),
    "positive": ("(%s)₊", r"\left(%s\right)_+"),
    "sqrt": ("√(%s)", r"\sqrt{%s}"),
    "exp": ("exp(%s)", r"\exp\left(%s\right)"),
    "log": ("log(%s)", r"\log\left(%s\right)"),
    "indicator": ("1{%s}", r"\mathbf{1}\{%s\}"),
    "E": ("E[%s]", r"E\left[%s\right]"),
    "P": ("P(%s)", r"P\left(%s\right)"),
    "Var": ("Var(%s)", r"\operatorname{Var}\left(%s\right)"),
    "Cov": ("Cov(%s)", r"\operatorname{Cov}\left(%s\right)"),
    "given": ("%s | X", r"%s \mid X"),
    "average": ("mean_%s(%s)", r"\operatorname{mean}_{%s}\left(%s\right)"),
    "sum": ("Σ_%s %s", r"\sum_{%s} %s"),
    "max": ("max_%s %s", r"\max_{%s} %s"),
    "min": ("min_%s %s", r"\min_{%s} %s"),
    "argmax": ("argmax_%s %s", r"\operatorname*{arg\,max}_{%s} %s"),
    "argmin": ("argmin_%s %s", r"\operatorname*{arg\,min}_{%s} %s"),
    "subscript": ("%s_%s", "{%s}_{%s}"),
    "at": ("[%s]_(%s = %s)", r"\left[%s\right]_{%s = %s}"),
    "solve": ("%s⁻¹%s", "{%s}^{-1}%s"),
    "forall": ("%s for every %s", r"%s \text{ for every } %s"),
    "independent": ("the %s are linearly independent", r"%s \text{ linearly independent}"),
    "invertible": ("%s is invertible", r"%s \text{ is invertible}"),
}  # fmt: skip

_ACCENTS = {"\u0302": r"\hat{%s}", "\u0304": r"\bar{%s}"}
_MARKS = {"*": "^*", "'": "'"}


def _latex_name(name: str) -> str:
    """Only letters, digits and known marks get through, so that a name cannot hold a command."""
    name = unicodedata.normalize("NFD", name)
    letters = [c for c in name if c.isalpha()]
    text = "".join(f"{LATEX_LETTERS[c]} " if c in LATEX_LETTERS else c for c in letters).strip()
    text = rf"\mathrm{{{text}}}" if len(letters) > 1 else text
    for accent in _ACCENTS.keys() & set(name):
        text = _ACCENTS[accent] % text
    if digits := re.sub("[^0-9]", "", name):
        text += f"_{{{digits}}}"
    return text + "".join(_MARKS.get(c, "") for c in name)


def latex_prose(words: str) -> str:
    """Words for pdflatex: nothing in them is a command, and mathematical signs are set as such."""
    latex = spell_signs(latex_text(" ".join(words.split())))
    return re.sub("[^ -~À-ÿ‘’…]", lambda match: f"[U+{ord(match[0]):04X}]", latex)


TEXT = Notation({form: spellings[0] for form, spellings in _FORMS.items()}, str)
LATEX = Notation({form: spellings[1] for form, spellings in _FORMS.items()}, _latex_name)
