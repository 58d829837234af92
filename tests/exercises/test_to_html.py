import html
import re

import pytest
from latex2mathml.converter import convert

from verifier.exercises.prose.to_html import for_page


def numerals(mathml):
    return re.findall(r"<(\w+)[^<>]*>([^<>&]*[0-9][^<>]*)<", html.unescape(mathml))


@pytest.mark.parametrize(
    "shape",
    [
        r"\frac{A}{B} - A",
        r"\sqrt[A]{B}",
        "x^{A}_{B}",
        "x^A + B",
        r"\frac A + B",
        r"\text{A or B} + A",
        r"A \hspace{B em} B",
    ],
)
def test_formulas_of_one_shape_keep_their_own_numerals(shape):
    for a, b in [("12", "0.5"), ("37", "707070")]:
        latex = shape.replace("A", a).replace("B", b)
        assert numerals(for_page(f"${latex}$")) == numerals(convert(latex)) != []


@pytest.mark.parametrize("latex", [r"\arg\min_t", r"\argmin_t", r"\operatorname*{arg\,min}_t"])
def test_arg_min_is_typeset(written, latex):
    (exercise,) = written(f"<!-- exercise: ask 1 -->${latex}$")
    assert re.sub("<[^>]*>", "", for_page(exercise.parts[0].question)) == "argmint"
