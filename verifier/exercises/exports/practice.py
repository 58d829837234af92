"""A practice page in one file, which marks answers and fetches nothing."""

import base64
import hashlib
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from verifier.exact.digits import magnitude, rounded
from verifier.exact.real import Real
from verifier.exact.signs import sign
from verifier.exercises import spellings
from verifier.exercises.exercise import Exercise, Key, Part
from verifier.exercises.exports.fonts import FONT_PLACE, with_font
from verifier.exercises.exports.rendering import TEMPLATES, render
from verifier.exercises.grading import (
    FEEDBACK,
    LEAST_DIGITS,
    MANY_DIGITS,
    ROUGH_PARTS,
    TRUSTED_DIGITS,
)
from verifier.exercises.prose.to_html import for_page
from verifier.exercises.responses import MAX_ANSWER_LENGTH, asks_position, asks_threshold
from verifier.exercises.tolerances import numeral
from verifier.markup.greek import GREEK

_SCRIPTS = ("numbers.js", "formulas.js", "marking.js", "page.js")
# Of an irrational number. The page takes it for equal to whatever agrees to 50.
_DIGITS = 60


def practice_page(exercises: Sequence[Exercise], title: str) -> str:
    script = "\n".join((TEMPLATES / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    wording = repr([title, *((e.wording, [p.exact for p in e.parts]) for e in exercises)])
    page = render(
        "page.html",
        {"html": for_page, "record": _record},
        exercises=exercises,
        title=title,
        # Answers are kept under this name, so another sheet never shows them.
        sheet=hashlib.sha256(wording.encode()).hexdigest()[:24],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        rules=_rules(),
        max_typed=MAX_ANSWER_LENGTH,
        font=FONT_PLACE,
    )
    return with_font(page)


def _rules() -> dict[str, Any]:
    def in_javascript(rules: Iterable[spellings.Respelling]) -> list[list[str]]:
        return [[old, re.sub(r"\\(?=[0-9])", "$", new), doubt] for old, new, doubt in rules]

    return {
        "feedback": FEEDBACK,
        "leastDigits": LEAST_DIGITS,
        "manyDigits": MANY_DIGITS,
        "roughParts": ROUGH_PARTS,
        "trustedDigits": TRUSTED_DIGITS,
        "greek": GREEK,
        "tidying": in_javascript(spellings.TIDYING),
        "numerals": in_javascript(spellings.NUMERALS),
        "positions": in_javascript(spellings.POSITIONS),
        "thresholds": in_javascript(spellings.THRESHOLDS),
        "secondGuesses": in_javascript(spellings.SECOND_GUESSES),
        "label": spellings.LABEL,
        "unit": spellings.UNIT,
        "decimal": spellings.DECIMAL,
        "thousands": spellings.THOUSANDS,
        "decimalComma": spellings.DECIMAL_COMMA,
    }


def _record(part: Part) -> dict[str, Any]:
    """What `marking.js` needs of a part."""
    keys = part.known_keys
    records: list[dict[str, Any]]
    if part.options:
        about, records = {"isChosen": True}, [{"exact": key.exact} for key in keys]
    elif part.key.letters:
        return _formula_record(keys)
    else:
        about = {"isPosition": asks_position(part), "isThreshold": asks_threshold(part)}
        records = [{"spans": [list(map(_written, span)) for span in key.spans]} for key in keys]
        records[0]["units"] = [*part.units, *spellings.COUNTED]
    return {**about, **records[0], "mistakes": records[1:]}


def _formula_record(keys: list[Key]) -> dict[str, Any]:
    from verifier.exercises.formula_answers import tabulated

    letters, points, (right, *wrong) = tabulated(keys)
    return {
        "letters": letters,
        "points": [list(map(_written, point)) for point in points],
        "values": list(map(_written, right)),
        "mistakes": [{"values": list(map(_written, values))} for values in wrong],
    }


def _written(value: Real | None) -> str:
    """A ratio of integers, with ~ after it if it is only near."""
    if value is None:
        return ""
    if isinstance(value, Fraction):
        return "/".join(numeral(Fraction(whole)) for whole in value.as_integer_ratio())
    return _written(rounded(value, _DIGITS - magnitude(value) if sign(value) else 0)) + "~"
