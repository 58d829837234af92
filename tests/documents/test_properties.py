"""Random expressions in varied spellings, against arithmetic over `Fraction`."""

import math
from fractions import Fraction

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.documents.verdicts import verdicts

BRACKETS = ["(%s)", "[%s]", r"\left(%s\right)", r"\bigl(%s\bigr)", r"\Big{(} %s \Big{)}"]
SPELLINGS = {
    "+": ["%s + %s", "%s+%s", "%s ~+~ %s"],
    "-": ["%s - %s", "%s − %s"],
    "*": [r"%s \times %s", r"%s\cdot %s", "%s * %s", "%s × %s"],
    "/": [r"\frac{%s}{%s}", r"\dfrac{%s}{%s}", r"{%s \over %s}", "(%s/%s)", r"%s \div %s"],
}
DISPLAYS = [
    ("a.tex", "$%s %s %s$"),
    ("a.tex", "\\[ f(A) = %s \\; %s \\; %s. \\]"),
    ("a.tex", "\\begin{align*}\n x &= %s \\\\\n &%s %s\n\\end{align*}"),
    ("a.md", "So\n$$\n%s %s \\boxed{%s}\n$$"),
    ("a.txt", "We get \\(%s%s %s\\), then."),
]


def decimal(units, places):
    digits = f"{abs(units):0{places + 1}d}"
    return "-" * (units < 0) + digits[:-places] + "." + digits[-places:]


@st.composite
def numerals(draw):
    n, k = draw(st.integers(1, 9999)), draw(st.integers(1, 6))
    return draw(
        st.sampled_from(
            [
                (str(n), n),
                (f"{n:,}".replace(",", "{,}"), n),
                (decimal(n, 2), Fraction(n, 100)),
                (decimal(n, 4).removeprefix("0"), Fraction(n, 10_000)),
                (f"{k}!", math.factorial(k)),
                (rf"\binom{{9}}{k}", math.comb(9, k)),
                (rf"{{12 \choose {k}}}", math.comb(12, k)),
                (rf"\sqrt{{{n * n}}}", n),
                (rf"\tfrac1{k}", Fraction(1, k)),
                (f"{n}^{k % 3 + 1}", n ** (k % 3 + 1)),
                (f"|{k}-{n}|", abs(k - n)),
            ]
        )
    )


@st.composite
def expressions(draw, depth=3):
    if depth == 0 or (depth < 3 and draw(st.booleans())):
        return draw(numerals())
    (left, a), (right, b) = draw(expressions(depth - 1)), draw(expressions(depth - 1))
    sign = draw(st.sampled_from("+-*/" if b else "+-*"))
    value = {"+": a + b, "-": a - b, "*": a * b, "/": Fraction(a) / (b or 1)}[sign]
    text = draw(st.sampled_from(SPELLINGS[sign])) % (left, right)
    return draw(st.sampled_from(BRACKETS)) % text, Fraction(value)


@settings(max_examples=300)
@given(
    expressions(), st.integers(1, 6), st.sampled_from(DISPLAYS), st.sampled_from(["=", r"\approx"])
)
def test_a_true_chain_is_confirmed(expression, places, display, sign):
    (text, value), (name, layout) = expression, display
    result = decimal(round(value * 10**places), places)
    expected = "exact" if Fraction(result) == value else "rounded"
    assert verdicts(layout % (text, sign, result), name) == [expected]


@settings(max_examples=300)
@given(expressions(), st.integers(1, 6), st.sampled_from(DISPLAYS), st.integers(-30, 30))
def test_a_result_changed_beyond_its_rounding_is_reported(expression, places, display, change):
    (text, value), (name, layout) = expression, display
    units = round(value * 10**places) + change
    assume(abs(units - value * 10**places) > Fraction(1, 2))
    [verdict] = verdicts(layout % (text, "=", decimal(units, places)), name)
    may_be_suspect = "." in text or abs(value) < 1  # near zero, the sides may be unrelated
    assert verdict in (("loose", "suspect", "wrong") if may_be_suspect else ("loose", "wrong"))


@given(expressions(), st.integers(-2, 2))
def test_a_fraction_gets_no_allowance(expression, change):
    text, value = expression
    result = rf"\frac{{{value.numerator + change}}}{{{value.denominator}}}"
    assert verdicts(f"${text} = {result}$") == ["wrong" if change else "exact"]
