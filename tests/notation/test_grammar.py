from fractions import Fraction

import pytest

from verifier.exact.errors import LimitExceeded, Undefined, VerifierError
from verifier.meaning.evaluation import value_of
from verifier.notation.grammar import parse
from verifier.notation.tree import Bracket, Call, Logic, Name, Operation, Relation, span_of


def value(text, typed=True):
    return value_of(parse(text, typed=typed))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2^10", 1024),
        ("2**-1", "1/2"),
        ("2^3^2", 512),
        ("-2^2", -4),
        ("1e-3", "1/1000"),
        ("30%", "3/10"),
        ("max(1,200)", 200),
        ("2^sqrt(4)", 4),
        ("log_2(8) + log10(100)", 5),
        ("1/2 ÷ 1/4", 2),
        ("||2-7|-9|", 4),
        (r"\frac12 + \sqrt[3]{8}", "5/2"),
        (r"\Gamma(5) + 7!! + \binom{4}{2,1,1}", 141),
        (r"\prod_{k=1}^{4} k + 1", 25),
        (r"\int_0^1\int_0^x x y^2 \, dy \, dx", "1/15"),
        (r"\det\begin{pmatrix}0&2\\3&4\end{pmatrix}", -6),
        (r"\|(3, 4)\|", 5),
        (r"(1, 2) \cdot (3, 4)", 11),
    ],
)
def test_typed_value(text, expected):
    assert value(text) == Fraction(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("2^10", 0), (r"1\,000\,000", 10**6), (r"0.1\overline{6}", "1/6"), ("3² + ½", "19/2")],
)
def test_latex_value(text, expected):
    assert value(text, typed=False) == Fraction(expected)


def test_a_matrix_times_its_inverse_is_the_identity():
    matrix = r"\begin{pmatrix}0&2&1\\1&1&3\\5&0&7\end{pmatrix}"
    assert value(f"{matrix}^{{-1}} {matrix}").entries == (1, 0, 0, 0, 1, 0, 0, 0, 1)


@pytest.mark.parametrize(
    "spellings",
    [
        (r"\widehat R_1", r"\hat{R}_{1}", r"\hat{R_1}"),
        (r"\mu", "mu", "μ"),
        (r"\mathbb{E}", r"\mathbb E", r"\mathrm{E}", "E"),
        (r"\operatorname{Var}", r"\text{Var}", "Var"),
        (r"\beta^*_2", r"\beta_2^{\ast}"),
        (r"s^{2}_x", r"s_x^2"),
        ("P(Y <= 4 | X != 1)", r"\Pr(Y \le 4 \mid X \neq 1)", "P(Y ≤ 4 given X ≠ 1)"),
        ("argmin_t Abs(t)", r"\arg\min_{t} |t|"),
        ("a := 1", "a = 1"),
        ("{0: 1}", "{0: 1,}", r"\{0: 1\}"),
    ],
)
def test_spellings_of_one_thing(spellings):
    assert len(set(map(parse, spellings))) == 1


def test_bars_and_conditions():
    condition = Logic("or", (Relation(("<", "<"), tuple(map(Name, "aXb"))), Name("A")))
    inside = Bracket("[]", (Operation("abs", (Name("Y"),)),), (condition,))
    assert parse("E[|Y| | a < X < b or A]") == Call(Name("E"), inside)


def test_a_node_knows_its_place():
    assert span_of(parse("1 + f(x)").terms[1]) == (4, 8)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("1 + * 2", VerifierError, "character 5"),
        ("(1 + 2", VerifierError, "ends too soon"),
        ("2 3", VerifierError, "side by side"),
        ("sqrt", VerifierError, "no argument"),
        ("__import__('os')", VerifierError, "cannot read"),
        ("1/(2 - 2)", Undefined, "division by zero"),
        ("9^9^9^9", LimitExceeded, "limit"),
        ("(" * 100 + "1" + ")" * 100, LimitExceeded, "nested"),
    ],
)
def test_refusal(text, error, message):
    with pytest.raises(error, match=message):
        value(text)
