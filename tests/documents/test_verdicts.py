"""Each rule of the verdicts, with a case on either side of it."""

import pytest

from tests.documents.verdicts import decided, outcomes, verdicts
from verifier.documents.checker import check_text

RULES = r"""
2/7 = 0.286 : rounded
2/7 = 0.285 : loose
2/7 = 0.284 : wrong
0.286 = 2/7 : rounded
0.286 \approx 2/7 : rounded
0.35 \approx 1/3 : near-formulas
0.81 \approx 0.283^2 : wrong
100/3 = 33 : rounded
100/3 = 34 : loose
7/2 = 4 : wrong
1/40 = 0.03 : rounded
1/70 = 0.02 : wrong
365 \times 87 = 32000 : wrong
365 \times 87 \approx 32000 : rounded
2^{20} \approx 10^6 : rounded
10^2 \cdot 10^3 = 10^6 : wrong
10^3 = 1024 : wrong
2^{-100} \approx 0 : near-zero
1/3 \approx 0 : wrong
5/7 = 0.7142\ldots : rounded
5/7 = 0.7142 : loose
2 \times 0.333\ldots = 2/3 : rounded
0.33/0.67 = \frac12 : suspect
0.32/0.67 = \frac12 : wrong
8.41/2.17 = 3.86 : loose
8.4/2 = 4.22 : loose
0.8/0.2 = 4.03 : wrong
\frac{10.52 - 2.11}{2.17} = \frac{8.41}{2.17} = 3.868 : exact loose
1.3 + 1.1 + 0.21 = 2.40 + 0.21 = 2.63 : exact wrong
\frac{0.00803}{0.00158} = 5.082 \approx 5.077 : rounded loose
\frac13 + \frac17 = 0.333 + 0.143 : rounded
\frac13 + \frac17 = 0.143 + 0.333 : rounded
\frac13 + \frac17 = 0.333 + 0.142 : loose
\frac13 + \frac17 = 0.333 + 0.141 : wrong
\frac13 + \frac17 \approx 0.333 + 0.141 : near-formulas
\frac13 - \frac{3}{11} = 0.3 - 0.27 : loose
\sum_{k=1}^{2} \frac{k}{7} = 0.143 + 0.286 : rounded
\frac{0.0095}{0.059} = \frac{1}{6.2} : loose
10 (0.8)^4 (0.2)^2 = 10 \times 0.0164 : rounded
\frac13 + \frac13 = 0.33 + 0.33 = \frac23 : rounded rounded
1/3 = 0.3 = 0.35 : rounded wrong
2\sqrt{8.764053/200} = 2\sqrt{0.0438201} = 0.418666 : wrong
1/3 < 0.333 : wrong
1/3 \neq 0.333 : exact
0.5 \cdot 0.5 = P(A) = 0.25 : exact
0.5 \cdot 0.5 = P(A) = 0.35 : wrong
0.5 \cdot 0.5 \approx P(A) = 0.35 : symbols near-symbols
a = 1/2 \; b = 1/3 : given symbols
1+1=2,2+2=4 : comma-between-statements end-between-numbers
x = 1,5 + 2 = 3,6 : wrong
e = 2.5 : e-as-name
e > 0 : e-as-name
e \approx 2.718 : rounded
1 - 1/e \approx 0.623 : wrong
2\pi = 0.6 : pi-as-name
2\pi = 6.38 : wrong
100 - 95 = 5\% : exact
2 \times 2.5 = 5\% : both-in-percent
3/40 = 0.075 = 75\% : exact wrong
5 \text{ km} = 5 \text{ m} : different-units
5 \text{ cm} + 3 \text{ cm} = 9 \text{ cm} : wrong
3 \times 50 = 2.5 \text{ h} : units
5 + 1.96 \text{ SE} = 7.3 : units
3 \times 4 = 13 ways : wrong
0.52 \approx 50\% : rounded
0.25 \approx 30\% : wrong
3 + 2\text{age} = 13 : units
\frac{10 \text{ heads}}{40 \text{ tosses}} = 0.35 : wrong
128:192:96:64 = 4:6:3:2 : exact
128:192:96:64 = 4:6:3:3 : wrong
10:30 = 10.5 : colon
7 \cdot 8 \equiv 2 \pmod{11} : wrong
9 + 8 = 5 \mod 12 : exact
0.5 \pm 1.96 \times 0.1 \to (0.304, 0.696) : exact
\sqrt4 = \pm 2 : shapes
5 \mp 1 = [4, 6] : exact
\frac13 \begin{pmatrix}1&2\end{pmatrix} = \begin{pmatrix}0.33&0.67\end{pmatrix} : rounded
\begin{bmatrix}1&2\\3&4\end{bmatrix}^T = \begin{bmatrix}1&2\\3&4\end{bmatrix} : wrong
\pmatrix{.9&.1\cr .2&.8}^2 = \pmatrix{.83&.17\cr .34&.66} : exact
\begin{pmatrix} 5 \\ 2 \end{pmatrix} = 10 : exact
1 - \frac{365 \cdot 364 \cdots 343}{365^{23}} \approx 0.507 : rounded
1 + 2 + \cdots + 100 = 5051 : progression
C(52, 5) = 2,598,960 : exact
C(2, 1) = 0.4 : c-as-binomial
\binom{10}{3,3,4} = 4200 : exact
{}_{10}P_{3} = 730 : wrong
1/4 = 0.25\ (25\%) : exact
\frac13 = 33\frac13\% : exact
1.2.3 = 6 : unchecked
0.5(1,200 + 1,800) = 1,600 : wrong
4,218 + 3,907 = 8,126 : wrong
\cos 60 = 0.5 : exact
(2 + 2 = 5) : wrong
9 \pm 2 \times 1.5 \quad \to \quad (6, 12) : exact
9 \pm 2 \times 1.5 = 6.0, 12.5 : wrong
1 \pm 2 \times 1.5 = -2 \text{ to } 4 : exact
1 - \Phi(0.5) \approx 1 - 0.1915 = 0.3085 : wrong
\Phi(4/3) = 0.9082 : loose
\Phi(4/3) = 0.9028 : wrong
\frac{7}{20} \cdot 100 = \frac{700}{20} = 35\% : exact exact
1/8 = 0.135 \quad (13.5\%) : wrong
\frac{9}{45000} = 20 \text{ per 100,000} : exact
\frac{9}{45000} = 25 \text{ per } 100{,}000 : wrong
\frac{9}{4500} \times 1000 = 2 \text{ per thousand} : exact
-1/37 \approx -2.7 \text{ cents} : rounded
\frac{12 \text{ falls}}{400 \text{ years}} = 0.05 \text{ falls per year} : wrong
\frac{120 \text{ km}}{90 \text{ min}} = 80 \text{ km per hour} : units
\frac{2}{90} = 1 \text{ in } 45 : exact
\frac{2}{91} = 1 \text{ in } 45 : odds-in-words
15\% \text{ of } 60 = 8 : wrong
7 x 8 = 54 : wrong
7x8 = 54 : x-as-times
9/4 = 2\ 1/4 : exact
\frac12.6 = 3 : point-as-times
C_9^2 \cdot C^4_1 = 144 : exact
C_1^2 = 2 : given
{}^7C_3 = 35 : exact
{}_7\mathrm{P}_2 = 21 : wrong
\begin{pmatrix} 7 \\ 3 \end{pmatrix} = 53 : wrong
\begin{pmatrix} 7 \\ 3 \end{pmatrix} \cdot \begin{pmatrix} 2 \\ 1 \end{pmatrix} = 17 : exact
6^8 = 1, 679, 616 : exact
\frac{6}{46, 656} = 6^{-5} : exact
6^6 = 46, 656 : exact
4 \cdot 5 = 20, 200 : exact
\binom{330}{110, 110, 110} = \frac{330!}{110!^3} : exact
\frac{6}{1,679,616} = 6^{-6} : wrong
6^8 = 1.679.616 : exact
40 \cdot 300 = 12.000 : exact
0.25 + 0.65 = 1.000 : wrong
2/7 \dot{=} 0.29 : rounded
(23)(12) = (132) : cycles
(23)(12) = 267 : wrong
[9/2] = 4 : integer-part
|\{7\}| = 1 : unchecked
4 != 6 : not-equal
25-34 = 0.18 : range
25-34 = 9 : wrong
0.2^5 = 3.2e^{-4} : e-as-power-of-ten
6 \text{ plots} \times 20 \text{ plants} = 140 \text{ plants} : wrong
2 \text{ ft} + 5 \text{ in} = 29 \text{ in} : mixed-terms
2 \text{ decks} \times 3 \text{ tables} = 312 \text{ cards} : units
12^2 = 124 \text{ cm}^2 : wrong
1/8 = 0,135 \text{ oder } 13,5\% : wrong
\int_0^2 x^2 dx = \frac13 x^3 \Big|_0^2 = \frac43 : tested wrong
(a + b)^2 = a^2 + 2ab + b^2 : exact
\frac{1}{1-p} - 1 = \frac{p}{1-p} : exact
p(1 - p) = p - p^2 : exact
(a + b)^2 = a^2 + b^2 : symbols
a(b + c) = ab + ac : exact
h(b + c) = h(b) + h(c) : given
f * g = g * f : not-numbers
h(h^{-1}(y)) = y : given
\frac{dy}{dx} = \frac{dy}{du}\frac{du}{dx} : symbols
x \to 2 + 2 = 5 : wrong
2 + 2 = 5 \quad -1 + x = y : wrong
3e^2 = 0.6 : e-as-name
3e^3 = 0.6 : wrong
\frac{12 \text{ falls}}{400} = 0.03 \text{ a year} : exact
\Pr{X = 1} = 1/3 : given
{1000e}^{-1} = 367.9 : rounded
{1 + 2}^2 = 9 : exact
1/6 = 0{,}1(6) : exact
4/3 = 1.(3) : exact
4/3 = 1,(3) : exact
0.2(3) = 0.6 : exact
0.25(2) = 0.25 : wrong
5/11 = 0.(54) : wrong
12.000 \times 0.5 = 6000 : thousands-point
1.645 > 1.96 : wrong
1/\sqrt 20 = 0.22 = 0.5 : wrong wrong
m = 9/2 = 5 : wrong
9 \pm 2 \to (6.5, 11.5) : suspect
2 + 2 = \alert<2>{5} : wrong
2 + 2 = \uncover<2,4>{4} : unknown-symbol
2 + 2 = \underline{5} : wrong
12 + 3 = 1\boxed{\phantom{5}} : unknown-symbol
2 + 2 = 5 \quad \square : wrong
2 + 2 = 3 \quad \extra{+1} : loose-end
\frac{\cancel{4} \cdot 3}{\cancel{4}} = 3 : exact
3 \text{ kg} + 2 \text{ kg} = 5 \text{ g} : different-units
3 \text{ boys} + 2 \text{ girls} = 5 \text{ children} : exact
2 \text{ million} + 3 \text{ million} = 5 \text{ billion} : several-scales
2 \text{ billion} - 500 \text{ million} = 1.5 \text{ billion} : exact
5 \text{ min} + 30 \text{ s} = 35 \text{ s} : mixed-terms
5 \text{ s} + 30 \text{ ms} = 35 : mixed-terms
5 \text{ m} + 30 \text{ ms} = 35 : mixed-terms
5 \text{ s} + 30 \text{ s} = 35 \text{ s} : exact
5 \text{ s} + 30 \text{ s} = 36 \text{ s} : wrong
5^\circ + 3 \text{ rad} = 8 : mixed-terms
30^\circ + 60^\circ = 90^\circ : exact
20^\circ\text{C} + 5^\circ\text{C} = 25^\circ\text{C} : exact
£3 + €2 = £5 : mixed-terms
\frac{0.314 - 0.32}{0.056} = \frac{-0.006}{0.056} = -0.102 : exact suspect
0.50 - 0.50 = 0.004 : suspect
\frac{-2 + 3}{2} = 0.5\% : suspect
1/4 = 0.25\% : wrong
\frac{\ln 0.05}{\ln 0.5} \approx 5 : suspect
n = 1.96^2(0.25)/0.05^2 \approx 385 : rounded
"""

LAYOUTS = r"""
a &= 1 + 1 & b &= 2 + 2 \\ &= 2 & &= 4 : exact exact
a &= 1 + 1 & b &= 2 + 2 \\ &= 2 & &= 5 : exact wrong
q &= 1 - 0.85 \quad \text{since } p = 0.85 \\ &= 0.25 : wrong
x &= 1 \implies y = 2 + 3 \\ &= 5 : given given bare-integers
\text{for men} &= 1/2 \\ \text{for women} &= 1/3 : given given
a &= 0.5 \times 2 \\ -1.5 + 1 &= -0.5 : exact
a &= (1/2)(1/3) \\ & (1/4) \\ &= 1/24 : given broken-row
s &= \frac12 \times \\ &\quad \frac13 \\ &= \frac16 : exact
s &= (1 + 2 \\ &\quad + 3) \\ &= 7 : wrong
a &= 1 \\ &\quad + 2 = 3 : exact
y &= 8.5 \\ &\quad - 0.7 \times 2 = 7.1 : exact
a &= 0.5 \times 2 \\ -1.5 + 1 &= -0.6 : wrong
x = 0.5 \implies 0.2 + 0.1 \\ = 0.3 : given row-of-two-equations
a &= 1 + 2 && p = 1 \\ &\quad + 3 \\ &= 6 : exact
1/5 &= 0.25 \text{ or } 25\% : wrong
1 + 2 + 3 = \\ = 6 : exact
2 + 2 &= 5 \qquad (3.1) : wrong
\text{Total: } 2 + 2 &= 5 : wrong
1, 234 + 5 &= 1239 : split-number
(0.5).(0.2) &= 0.1 : exact
(0.5).(0.2) &= 0.7 : point-as-times
z &= \frac{31 - 25}{8} \\ z &= 0.75 : exact
z &= \frac{31 - 25}{8} \\ z &= 0.57 : wrong
z &= \frac{31 - 25}{8} \\ y &= 0.57 : given given
p &= 1/2 \\ p &= 0.3 : given restated
x &= \frac{3 + 5}{2} \\ x &= \frac{3 - 5}{2} = 4 : wrong
a &= f(1) &\quad &= 1/10 \\ b &= f(2) &\quad &= 2/10 : given symbols given symbols
a \begin{cases} = 0 & x \\ < 0 & y \end{cases} : unknown-symbol unknown-symbol
\begin{matrix} a &=& 2 + 3 \\ &=& 6 \end{matrix} : wrong
"""


def cases(table):
    return [line.rsplit(" :", 1) for line in table.strip().splitlines()]


def assert_outcomes(text, expected):
    """A row gives the verdicts that are decided, or else the rule that withheld each link's."""
    assert expected.split()
    assert (verdicts(text) or outcomes(text)) == expected.split()


@pytest.mark.parametrize(("formula", "expected"), cases(RULES))
def test_rule(formula, expected):
    assert_outcomes(f"${formula}$", expected)


@pytest.mark.parametrize(("rows", "expected"), cases(LAYOUTS))
def test_layout(rows, expected):
    assert_outcomes(rf"\begin{{align*}} {rows} \end{{align*}}", expected)


@pytest.mark.parametrize(
    ("formula", "true_value", "expected"),
    [
        ("0.05/3 = 1.67", "0.01666666667", "0.017"),
        (r"365 \times 87 \approx 42{,}000", "31755", "32000"),
        ("3/4 = 57\\%", "0.75", "75%"),
        (r"1/\binom{36}{5} = 2.65 \times 10^{-5}", "0.000002652576182", "2.65 × 10^-6"),
        (r"\frac{18}{84} = \frac{3}{15}", "0.2142857143", "3/14"),
        (r"\frac{30 - 22}{40} + 1 = \frac{9}{40} + 1", "1.2", "8 in place of 9"),
    ],
)
def test_a_wrong_claim_says_what_to_print(formula, true_value, expected):
    [claim] = decided(f"${formula}$")
    assert (claim.true_value, claim.expected) == (true_value, expected)


def test_the_result_is_not_blamed_where_a_slip_in_an_input_explains_it():
    [claim] = decided("$0.4060/0.4739 = 0.086$")
    assert (claim.verdict, claim.true_value, claim.expected) == ("wrong", "0.8567208272", None)
    assert "0.4060 for 0.0406" in claim.reason


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$2 \times 3 = 42$ days", "units"),
        (r"$2 \times 3 = 7$ days", "wrong"),
        ("$1/4 = 25$ Prozent", "suspect"),
        ("$1/4 = 25$ and more", "wrong"),
        ("$90/60 = 1$ hour and $30$ minutes", "ends-in-prose"),
        (r"SE = sd/$\sqrt{40} \approx 0.36$", "starts-in-prose"),
        ("$p = 1 - K_9$ $(12.885) = 0.17$", "starts-in-prose"),
        ("$6e^{-5} + 0.04 = 0.04006$", "e-as-power-of-ten"),
        (r"$2 + 3 = 6 \alpha$", "symbols"),
        (r"qnorm$(1 - 0.01/2) \approx 2.58$", "starts-in-prose"),
        ("1.5 times $5.03 = 7.545$", "starts-in-prose"),
        ("A total of $5 + 3 = 7$", "wrong"),
        ("At $9 + 6 = 3$ pm", "other-arithmetic"),
        ("$17/5 = 3$ R $2$", "ends-in-prose"),
        (r"In $\mathbb{Z}_5$, $3 + 4 = 2$", "other-arithmetic"),
        ("That was modulo 5. Now $3 + 4 = 6$", "wrong"),
        (r"$100/3 \approx 34$ people", "rounded"),
        (r"$100/3 \approx 34$ metres", "loose"),
        ("Rounding down, $24/5 = 4$", "rounded"),
        ("Rounding up, $24/5 = 4$", "wrong"),
        ("$1/15 = 0.07$, so $3/0.07 = 45$", "suspect"),
        ("$7/100 = 0.07$, so $3/0.07 = 45$", "wrong"),
        ("With $e = 0.05$, $1/e = 20$", "e-as-name"),
        ("With $f = 0.05$, $1/e = 0.2$", "wrong"),
    ],
)
def test_the_page_bears_on_a_formula(text, expected):
    assert outcomes(text, "page.md")[-1] == expected


@pytest.mark.parametrize(
    ("name", "setting"), [("IEEEeqnarray", "{rCl}"), ("aligned", "[t]"), ("dmath", "[label=a]")]
)
def test_the_settings_of_an_environment_are_no_part_of_a_side(name, setting):
    assert verdicts(rf"\[\begin{{{name}}}{setting} 2 + 3 = 6 \end{{{name}}}\]") == ["wrong"]


@pytest.mark.parametrize("formula", [r"a_n \text{ for } n \ge 1000", r"\mathcal{E}(Y) = 7"])
def test_what_only_looks_like_a_claim_on_the_model_is_unchecked(formula):
    model = "% verifier: let n = 200\n% verifier: let Y ~ {0: 0.5, 4: 0.5}\n"
    claims = check_text(f"{model}${formula}$ and $n = 100$", "page.tex").claims
    assert [claim.verdict for claim in claims] in (["unchecked", "wrong"], ["given", "wrong"])


def test_the_reading_is_named_and_a_setting_fixes_the_base():
    assert "base 2" in decided(r"$\log 8 = 3$")[0].reason
    assert check_text(r"$\log 8 = 3$", log_base="e").summary["wrong"] == 1


def test_missing_braces_are_pointed_out():
    assert "add braces" in decided("$0.9^12 = 0.282$")[0].reason


@pytest.mark.parametrize(
    "formula",
    [
        "9^{9^{9^9}} = 1",
        "(10^9)! = 1",
        r"\sum_{k=1}^{10^9} k = 1",
        r"\sum_{k=1}^{9999} \Phi^{-1}(k/10000) = 1",
        r"\prod_{k=1}^{10^9} k = 1",
        "(" * 5000 + "1" + ")" * 5000 + " = 2/1",
        "{" * 5000 + "1" + "}" * 5000 + " = 2/1",
        "-" * 5000 + "1 = 2/1",
        "1+" * 30_000 + "1 = 2",
    ],
    ids=lambda formula: formula[:30],
)
def test_past_a_limit_is_unchecked_and_the_rest_is_still_read(formula):
    first, last = check_text(f"${formula}$ and $2 + 2 = 5$", "page.tex").claims
    assert first.verdict == "unchecked" and "limit" in first.reason
    assert last.verdict == "wrong"
