import pytest

from verifier.documents.checker import check_text

SLIPS = [
    (r"$S = \sum_{i=1}^n (x_j - 1)^2$", "over i, but its formula has j", r"\sum"),
    (r"It is $\sum_{d} p(g \mid h) p(h)$ or so: $t(g) = \sum_{d} p(g, h)$", "has h", r"\sum"),
    (r"$T = \prod_{j=0}^{3} \frac{2^m}{m!}$", "product is over j", r"\prod"),
    (r"$F(x) = \int_{-\infty}^x f(z)\,dx$", "integral is over x", "dx$"),
    (r"The area is $\int_0^1 3s^2\,dy$.", "integral is over y", "dy$"),
    (r"$p(a) = \sum_{b}\sum_{b} p(a, b, c)$", "over b a second time", r"\sum_{b} p"),
    (r"$q = \sum_{x_2} \sum_{x_2} \cdots \sum_{x_n} p(x_1, ..., x_n)$", "second", r"\sum_{x_2} \c"),
    (r"$T = \frac{\bar x_1 - \bar x_1}{s}$", "taken from itself", r"\bar x_1}"),
    (r"$h(t) = 2e^{-2x}$", "its formula has x", "x}"),
    (r"$p(x \mid z) = \mathcal{N}(z; \mu(z), 1)$", "its formula has z", "z;"),
    (r"$p(x) = \begin{cases} q & q = 1 \\ 1-q & q = 0 \end{cases}$", "cases test q", "q = 1"),
    (r"$f(y) = \begin{cases} 2y & 0 < x < 1 \\ 0 & \text{else} \end{cases}$", "test x", "x <"),
    (r"$P(X = k) = e^{-a} a^x / x!$", "function of k", "x /"),
    (r"$F(x) = \int_0^x f_X(z) dx$", "has z in its place", "dx"),
    (r"$f(x) = a e{-a x}$", "lost its caret", "e{"),
    (r"$g(x, y) = x + z^2$", "function of y", "z^"),
    (r"$\int_0^1 \int_0^1 f(x, y)\,dx\,dx = 1$", "over x a second time", "dx = "),
    (r"$z = (\hat p - \hat p)/s$", "taken from itself", r"\hat p)"),
    (r"So $P(A) = 1.3$.", "between 0 and 1", "1.3"),
    (r"$P(X > 2) = 0.2 - 0.5 = -0.3$", "between 0 and 1", "-0.3"),
    (r"$\mathrm{Var}(X) = 4 - 3^2 = -5$", "never negative", "-5"),
]
SOUND = [
    r"$\sum_{j=1}^m c = mc$",
    r"$\sum_{i=1}^n x_j = n x_j$",
    r"$A = \sum_{j=1}^k \sum_{i=1}^n x_j$",
    r"$R = \sum_{i=1}^k \frac{a}{m}$",
    r"$V = \sum_{i=1}^n (x_i - \frac1n \sum_{i=1}^n x_i)^2$",
    r"$W = \sum_i \sum_{j \ne i} a_i a_j$",
    r"$Z = \sum_S a_j$",
    r"$F(x) = \int_0^x f(x)\,dx$",
    r"$\int_0^1 f(y)\,dx = f(y)$",
    r"$\int u\,dv = uv - \int v\,du$",
    r"$m = \int f(x)\,dP$",
    r"With $u = 2x$, $J = \int_0^1 u^2\,dx$.",
    r"$f(x) = \frac{1}{b - a}$ and $g(x) = y$ and $F(y) = F(x) + 1$",
    r"Put $z = a + bx$. Then $p(x) = 1/(1 + e^{-z})$.",
    r"$d = E[X_1] - \mu_1 = \mu_1 - \mu_1$",
    r"$N(\mu - \mu, 1)  = N(0, 1)$ and $L(\theta) = p^y$",
    r"$P(t) = 200$ and $P(5, 2) = 20$ and $V(s) = -1$ and $i^2 = -1$",
    r"$P(A) = 30\%$ and $P(B) = 30$% and $P(C) = 1,000$",
    r"It is false that $P(A) = 1.3$.",
]


def failures(text):
    claims = check_text(text, "page.md").claims
    return [claim for claim in claims if claim.verdict in ("suspect", "wrong")]


@pytest.mark.parametrize(("text", "reason", "place"), SLIPS)
def test_a_slip_is_suspect_at_its_place(text, reason, place):
    claim = failures(text)[-1]
    assert claim.verdict == "suspect"
    assert reason in claim.reason
    assert text[claim.column - 1 :].startswith(place)


@pytest.mark.parametrize("text", SOUND)
def test_a_sound_formula_raises_no_alarm(text):
    assert failures(text) == []


def test_a_slip_is_reported_once():
    assert len(failures(r"$S = \sum_{i=1}^n 2x_j = 2 \sum_{i=1}^n x_j$")) == 1
    assert len(failures(r"$P(A) = 0.3 + 0.4 = 7.1$")) == 1


def test_a_marker_covers_a_slip():
    assert failures("<!-- verifier: ignore -->\n$P(A) = 1.3$") == []


def test_formulas_between_liquid_tags_are_read():
    assert len(failures("{% math %}\nP(A) = 1.3\n{% endmath %} and {%m%}2 + 2 = 5.1{%em%}")) == 2
