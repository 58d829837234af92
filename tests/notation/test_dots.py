import math
import random

import pytest

from verifier.meaning.evaluation import value_of
from verifier.notation.dots import HiddenTerms
from verifier.notation.grammar import parse
from verifier.notation.tree import Bracket, Indexed, Name, rewrite, unwrapped


def read(text):
    return rewrite(parse(text, typed=False), unwrapped)


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        (r"a_1 + a_2 + \cdots + a_n", r"\sum_{k=1}^n a_k"),
        (r"b + a_1 x_1 + \dots + a_k x_k + e", r"b + \sum_{j=1}^k a_j x_j + e"),
        (r"y_3 + y_2 + \cdots + y_m", r"y_3 + \sum_{k=2}^m y_k"),
        (r"1 - p_1 - \dots - p_n", r"1 - \sum_{k=1}^n p_k"),
        (r"c \kappa_{i+1} \cdots \kappa_r", r"c \prod_{k=i+1}^r \kappa_k"),
        (r"a_1 b_1 \cdots a_n b_n", r"\prod_{k=1}^n a_k b_k"),
        (r"n(n-1)\cdots(n-k+1)", r"\prod_{j=0}^{k-1} (n - j)"),
        (r"A_n \cdots A_1", r"\prod_{k=0}^{n-1} A_{n-k}"),
        (r"x_{i1}^2 + \dots + x_{ip}^2", r"\sum_{k=1}^p x_{ik}^2"),
        (r"p(x^{(1)}) \cdots p(x^{(n)})", r"\prod_{k=1}^n p(x^{(k)})"),
        (r"1 + x + \dots + x^n", r"1 + \sum_{k=1}^n x^k"),
        (r"1 + 3 + \dots + (2n - 1)", r"\sum_{k=0}^{n-1} (2k + 1)"),
        (r"1 + 1/2 + 1/4 + 1/8 + \dots", r"1 + \sum_{k=0}^\infty 1/(2 \cdot 2^k)"),
        (r"x - x^2 + x^3 - \dots", r"\sum_{k=1}^\infty (-1)^{k-1} x^k"),
        (r"2 \cdot 1 \cdot 8 \cdot 7 \cdots 1", r"2 \cdot 1 \prod_{k=0}^7 (8 - k)"),
        (r"(1 - 3.5)^2 + \dots + (6 - 3.5)^2", r"\sum_{k=1}^6 (k - 3.5)^2"),
        (r"A_1 \cap \cdots \cap A_n", r"\bigcap_{k=1}^n A_k"),
    ],
)
def test_dots_are_filled_in(text, filled):
    assert read(text) == read(filled)


def test_dots_in_a_list():
    items = Indexed("list", read("k = 1"), Name("n"), read("x_k")), Name("y")
    assert read(r"(x_1, \ldots, x_n, y)") == Bracket("()", items)


@pytest.mark.parametrize(
    "text",
    [
        r"1 + 3 + \cdots",
        r"1 + 4 + 9 + \cdots + 100",
        r"2 + 3 + 5 + \cdots + p",
        r"1.9 + 0.4 + \cdots + 2.6",
        r"(3 - m)^2 + \cdots + (9 - m)^2",
        r"1 + x + x^2/2 + x^3/6 + \cdots",
        r"x_1 + x_3 + \cdots + x_n",
        r"x_1 - x_2 + \cdots + x_n",
        r"x_{11} + \cdots + x_{nn}",
        r"x_1 + \cdots + y_n",
        r"a + b + \cdots + z",
        r"p \cdot p \cdots p",
        r"x + x^2 + \cdots + O(x^9)",
        r"x_1 < \cdots < x_n",
    ],
)
def test_a_pattern_that_is_not_certain_is_refused(text):
    with pytest.raises(HiddenTerms):
        read(text)


def test_a_filled_progression_has_the_value_of_its_terms():
    chance = random.Random(1)
    for _ in range(100):
        start, step = chance.randint(40, 60), chance.choice([-3, -2, -1, 1, 2, 5])
        numbers = [start + step * place for place in range(chance.randint(5, 12))]
        sign, total = chance.choice([(" + ", sum), (r" \cdot ", math.prod)])
        terms = [f"(2^{{{number}}} + {number})" for number in numbers]
        shown = [*terms[: chance.randint(2, 3)], r"\dots", *terms[-chance.randint(1, 2) :]]
        expected = total(2**number + number for number in numbers)
        assert value_of(parse(sign.join(shown), typed=False)) == expected
