"""A practice page in one file, which marks answers and fetches nothing."""

import base64
import hashlib
from collections.abc import Sequence
from fractions import Fraction

from verifier.exact.functions import floor
from verifier.exact.real import Real
from verifier.exact.signs import compare
from verifier.exercises.exercise import Exercise, Key
from verifier.exercises.exports.rendering import TEMPLATES, render
from verifier.exercises.grading import FEEDBACK, LEAST_DIGITS, TRIMMINGS
from verifier.exercises.prose.to_html import for_page
from verifier.exercises.tolerances import numeral

# Characters in an answer, and so a bound on its decimal places.
MAX_TYPED = 40


def practice_page(exercises: Sequence[Exercise], title: str) -> str:
    script = (TEMPLATES / "marking.js").read_text(encoding="utf-8")
    return render(
        "page.html",
        {"html": for_page, "spans": _spans},
        exercises=exercises,
        title=title,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        feedback=FEEDBACK,
        least_digits=LEAST_DIGITS,
        trimmings=TRIMMINGS,
        max_typed=MAX_TYPED,
    )


def _spans(key: Key) -> str:
    return " ".join(f"{_written(low)},{_written(high)}" for low, high in key.spans)


def _written(value: Real) -> str:
    return "/".join(numeral(Fraction(whole)) for whole in _rational(value).as_integer_ratio())


def _rational(value: Real) -> Fraction:
    """The value, or a stand-in that lies on the same side of every decimal that can be typed."""
    if isinstance(value, Fraction):
        return value
    scale = 10 ** (2 * MAX_TYPED)
    below = floor(value * scale) / scale
    return below if compare(value, below) == 0 else below + Fraction(1, 2 * scale)
