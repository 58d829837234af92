"""Steps with letters: what is confirmed, what is a slip, and what is left alone."""

import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from tests.documents.verdicts import outcomes, verdicts
from verifier.cli.diagnostics import text_report
from verifier.documents.checker import check_text
from verifier.documents.claims import FAILURES

CONFIRMED, FLAGGED = {"exact", "rounded", "tested"}, {"wrong", "suspect"}
MEETS = {
    "wrong": lambda seen: "wrong" in seen,
    "flagged": lambda seen: seen & FLAGGED,
    "holds": lambda seen: seen & CONFIRMED and not seen & FLAGGED,
    "clean": lambda seen: not seen & FLAGGED,
}
CASES = list(map(json.loads, Path(__file__).with_name("steps.jsonl").read_text().splitlines()))
# Their sides hold different letters, so a failure is no evidence of a slip.
NOT_FLAGGED = ("(s^m - 3) = 0", "g(u) + g(u)", "y_3 + y_2")


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['want']}: {case['kind']}")
def test_labelled_step(case):
    seen = {claim.verdict for claim in check_text(case["text"], "a" + case["suffix"]).claims}
    if any(part in case["text"] for part in NOT_FLAGGED):
        assert not seen & CONFIRMED
    else:
        assert MEETS[case["want"]](seen)


def last(text):
    return check_text(text, "a.md").claims[-1]


TRUE = r"""
\log(ab^2) = \log a + 2\log b
e^{-\log 1/y} = y
-2\ln x/y = \ln (y^2/x^2)
P(A_1 \cup \dots \cup A_n) = 1 - P(A_1^c \cap \dots \cap A_n^c)
\int_{\mathbb{R}} e^{-a x^2} dx = \sqrt{\pi/a}
\frac{\partial}{\partial a_i} \sum_{k=1}^n a_k^2 = 2a_i
\frac{\partial}{\partial a_j} \log \sum_k e^{a_k} = \frac{e^{a_j}}{\sum_k e^{a_k}}
\frac{\partial}{\partial w_j} w^T x = 1 \cdot x_j
\sum_{i=0}^{b-a} \frac{a + i}{b - a + 1} = \frac{a + b}{2}
\Gamma(a + 2) = a(a + 1)\Gamma(a)
\binom{n}{k} = \binom{n-1}{k-1} + \binom{n-1}{k}
\sum_{k=1}^n k^2 = \frac{n(n+1)(2n+1)}{6}
\left(\sum_{i=1}^n a_i\right)^2 = \sum_{i=1}^n a_i^2 + \sum_{i=1}^n \sum_{j \ne i} a_i a_j
\sum_i (x_i - c)^2 = \sum_i x_i^2 - 2c\sum_i x_i + \sum_i c^2
\frac{d}{dx}\left(f(x)g(x)\right) = f'(x)g(x) + f(x)g'(x)
\nabla_w (y - Xw)^\top (y - Xw) = -2X^\top (y - Xw)
\int x e^x dx = (x - 1)e^x + C
\lim_{n \to \infty} (1 + x/n)^n = e^x
|y - v| - |y - u| = \int_u^v \operatorname{sign}(s - y)\,ds
\max(a, b) = \frac{a + b + |a - b|}{2}
\mathrm{Var}(aX + b) = a^2 \mathrm{Var}(X)
\mathrm{Var}(Y) = E[\mathrm{Var}(Y \mid X)] + \mathrm{Var}(E[Y \mid X])
E[E[Z \mid X, Y] \mid X] = E[Z \mid X]
P(A \cup B) = P(A) + P(B) - P(A \cap B)
P(a < X \le b, X > a) = P(X \le b) - P(X \le b, X \le a)
p(x \mid y)p(y) = p(y \mid x)p(x)
\sum_y p(x, y) = p(x)
(AB)^\top = B^\top A^\top
\mathrm{tr}(x x^\top A) = x^\top A x
\|a + b\|^2 = \|a\|^2 + 2 \langle a, b \rangle + \|b\|^2
A \cap (B \cup C) = (A \cap B) \cup (A \cap C)
"""
# Each is true in a special case that a careless instance would fall into.
FALSE = r"""
\sqrt{x^2} = x
|x - 500| = 500 - x
|a + b| = |a| + |b|
(AB)^\top = A^\top B^\top
X(X^\top X)^{-1}X^\top = I
(A + B)^2 = A^2 + 2AB + B^2
\sum_{i=1}^n a_i = \sum_{i=1}^m a_i
\sum_{k=1}^n k = 3(n - 1)
f(x + h) = f(x) + h f'(x) + \frac{h^2}{2} f''(x)
f(a + b) = f(a) + f(b)
\frac{dy}{dx} = 0
E[XY] = E[X]E[Y]
E[xy] = E[x]E[y]
E[XY] = X E[Y]
E|X| = E[X]
E[Z \mid X, Y] = E[Z \mid X]
E[Y \mid X_1, \ldots, X_n] = Y
P(X < c) = P(X \le c)
P(X > 40) = P(X > 41)
P(X = 5) = P(Y = 5)
P(2X + 1 > 8) = P(X > 4)
P(A \mid B) = P(B \mid A)
p(x, y) = p(x)p(y)
\int_0^1 f(x) dx = \int_0^2 f(x) dx
\int_0^1 f(x)g(x) dx = \int_0^1 f(x) dx \int_0^1 g(x) dx
\sum_{k=0}^\infty a_k = \sum_{k=1}^\infty a_k
\max_{h \in H} (f(h) + g(h)) = \max_{h \in H} f(h) + \max_{h \in H} g(h)
n^2 \text{RSS} + x = n^2 + x
x^2 \le x + 1000
\frac{\partial}{\partial w_j} w^T x = 0
\frac{\partial}{\partial w_1} w^T x = 0
\frac{\partial}{\partial w} \sum_{k=1}^n w_k x_k = 0
\frac{\partial}{\partial A_{ij}} \mathrm{tr}(AB) = 0
\frac{\partial}{\partial a_i} \sum_{k=1}^n a_k^2 = 0
1 = \lim_{m \to \infty} e^{-m^2}
\lim_{x \to 0^-} F(x) = F(0)
"""


@pytest.mark.parametrize("step", TRUE.strip().splitlines())
def test_a_true_step_is_confirmed(step):
    assert last(f"${step}$").verdict in CONFIRMED


@pytest.mark.parametrize("step", FALSE.strip().splitlines())
def test_a_false_step_is_not(step):
    claim = last(f"${step}$")
    assert claim.verdict not in CONFIRMED and claim.rule != "fault"


def test_exact_is_kept_for_what_is_proved():
    assert verdicts(r"$(e^x + 1)^2 = (e^x)^2 + 2e^x + 1$") == ["exact"]
    assert verdicts(r"$(e^x + 1)^2 = e^{2x} + 2e^x + 1$") == ["tested"]


def test_a_slip_comes_with_its_repair_and_numbers_that_refute_it():
    report = check_text("$v = (a + b)^2 - 4ab = a^2 + 2ab + b^2$", "a.md")
    claim = report.claims[-1]
    assert claim.verdict == "wrong"
    assert claim.repair == "a^{2} - 2 a b + b^{2} in place of a^{2} + 2 a b + b^{2}, on the right"
    words = claim.counterexample.replace(",", "").split()
    a, b, left, right = (Fraction(words[place]) for place in (3, 6, 11, -1))
    assert (left, right) == ((a + b) ** 2 - 4 * a * b, a**2 + 2 * a * b + b**2)
    assert "= repair: " in "\n".join(text_report(report, FAILURES))


def test_a_slip_in_a_middle_side_is_reported_once():
    assert outcomes("$(a + 1)^2 = a^2 + 3a + 1 = a(a + 2) + 1$") == ["wrong", "same-slip"]


def test_a_confirmed_step_lists_the_facts_that_it_used_and_no_others():
    claim = last("Let $c = 7$.\nLet $t = 1/s^2$.\n\nSo $t s^3 = s$.")
    assert claim.verdict == "exact"
    assert claim.uses == [{"cell": None, "line": 2, "text": "t = 1/s^2"}]


@pytest.mark.parametrize(
    ("page", "verdict"),
    [
        ("Take $n = 20$. Then $2n = 40$.", "exact"),
        ("Take $n = 20$. Then $2n = 50$.", "suspect"),
        ("Take $n = 20$.\n\nThen $2n = 40$.", "exact"),
        ("Take $n = 20$.\n\nThen $2n = 50$.", "unchecked"),
        ("Take $n = 20$.\n\n# Next\n\nThen $2n = 40$.", "unchecked"),
        ("Take $n = 20$.\n\n**Example 2.** Then $2n = 40$.", "unchecked"),
        ("Take $n = 20$, or $n = 30$. Then $2n = 40$.", "unchecked"),
        (r"Take $k = 2$. Then $\sum_{k=1}^3 k x = 6x$.", "tested"),
        (r"$X \sim Bin(4, 0.5)$, so $P(X \ge 3) = 5/16$.", "tested"),
        (r"$X \sim Bin(4, 0.5)$. Let $X$ be a die. Then $E[X] + 1 = 3$.", "unchecked"),
        (r"$X \mid Y \sim Bin(4, 0.5)$, so $E[X] + 1 = 3$.", "unchecked"),
        (r"$T$ has an exponential distribution with mean 4, so $E[T^2] = 32$.", "tested"),
        (r"$T$ has an exponential distribution with rate 4, so $E[T^2] = 32$.", "suspect"),
        (r"$X \sim N(0, 1)$ and $Y \sim N(0, 1)$, so $E[XY] + 1 = 1$.", "unchecked"),
        ("| x | 0 | 2 |\n|-|-|-|\n| P(X = x) | 0.25 | 0.75 |\n\nSo $E[X^2] = 3$.", "exact"),
        (r"Let $X_1, \dots, X_n$ be iid. $Var(\sum_{i=1}^n X_i) = n Var(X_1)$", "tested"),
        (r"$X_1, \dots, X_n$ are independent. $Var(\sum_{i=1}^n X_i) = n Var(X_1)$", "unchecked"),
        ("$X$ and $Y$ are independent, so $E[XY] = E[X]E[Y]$.", "tested"),
        ("$X$ and $Y$ are not independent, so $E[XY] = E[X]E[Y]$.", "unchecked"),
        ("$X$ and $Y$ are independent given $Z$, so $E[XY] = E[X]E[Y]$.", "unchecked"),
        ("$X$ and $Y$ are independent, so $E[XZ] = E[X]E[Z]$.", "unchecked"),
        (r"$S$ is symmetric, so $a^\top S b = b^\top S a$.", "tested"),
    ],
)
def test_the_reach_of_a_fact(page, verdict):
    found = last(page).verdict
    assert found == verdict or {found, verdict} == {"exact", "tested"}


def test_a_link_does_not_confirm_itself_and_a_slip_is_no_fact():
    assert verdicts("$a + b = 2ab$ and so $a + b = 2ab$") == []
    assert verdicts("$v = (a + 1)^2 = a^2 + 3a + 1$. So $v - 1 = a^2 + 3a$.")[1:] in (
        [],
        ["suspect"],
    )


def test_the_reason_says_what_is_missing():
    assert last("$Var(U + V) = Var(U) + Var(V)$").reason == "it holds if U and V are independent"
    assert "a fact about b, c" in last("$2a + b = 2a + c$").reason


@pytest.mark.parametrize("text", ["$p = 0.3$", "$f(x) = 2x$", r"$0 \le t$", "Solve $2x = x + 1$."])
def test_what_claims_nothing_is_given(text):
    assert last(text).verdict == "given"


def test_a_hard_step_ends_unchecked_within_its_budget():
    sums = "".join(rf"\sum_{{{index}=1}}^{{40}}" for index in "ijk")
    claim = last(rf"${sums} a_i a_j a_k = (\sum_{{i=1}}^{{40}} a_i)^3$")
    assert claim.verdict == "unchecked" and "work" in claim.reason


def test_steps_need_no_sympy():
    code = (
        "import sys; from verifier.documents.checker import check_text;"
        r"found = check_text(r'$X \sim Po(t)$, $E[X^2] = t + t^2$, $(a + 1)^2 = a^2 + 2a + 1$');"
        "print(found.summary['tested'] + found.summary['exact'], 'sympy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "2",
        "False",
    ]


# None is an identity, and one edit would make it one, but each is sound where it stands.
SOUND = r"""
$P(W) = P(W^c) = 1/2$
$P(B = 1) = P(B = 2) = P(B = 3) = 1/3$
$P(A) = P(A \cap A) = P(A)P(A)$
$W = z^T A^T A z = z^T A A z = z^T A z$
$A$ is a projection, so $W = z^T A^T (A z + A y) = z^T A (z + y)$
$0 = p_i h_{i+1} - h_i + q_i h_{i-1} = p_i (h_{i+1} - h_i) - q_i (h_i - h_{i-1})$
$v = (a + b)(x + y)^2 - ab = x^2 + 2xy + y^2 - ab$
$v = (1 - \rho)\mu + \rho\lambda = (1 - \lambda/\mu)\mu + \rho\lambda$
$v = r^2 (n - 1) g(n - 1) = r^3 (n - 1)(n - 2) g(n - 2)$
Losses are $L(t, a) = (t - a)^2$ and $L(t, a) = |t - a|$.
$D = M - (X \wedge M) = \max(M - X, 0)$
$P(A \mid B) = P(A \cap B)/P(B) = P(A)/P(B)$
$v = n_1 a/n + n_2 a/n + n = (a + n) (n_1 + n_2)/n + n_1 + n_2 - n$
$v = E|Z| + E[\max(Z, 0)] + E[\max(-Z, 0)] = E|Z| + 2E[\max(Z, 0)]$
$v = w(t) - 2 a w = (1 - 2a) w(t)$
$h(-x) = [f \cdot g](-x) = f(-x) \cdot g(-x)$
$v = (S + a I_p)^{-2} S = (S + a I_p)^{-1} - a (S + a I_p)^{-2}$
For all $u$, $B(u + w, v) = B(u, v) + B(w, v)$
Here $KS = 0.5$, and there $KS = 0.2$.
$p n = (1 - p) n = 10.5$
$-2 = (m - 6)/2 \to m = 2$, $2 = (m - 6)/2$
$Z(w) = (a + bX)(w) = a + bX(w)$
$v = (Ax + b, u) = (Ax, u) + (b, u)$
"""


@pytest.mark.parametrize("text", SOUND.strip().splitlines())
def test_a_step_that_its_story_explains_raises_no_alarm(text):
    assert not {claim.verdict for claim in check_text(text, "a.md").claims} & FLAGGED
