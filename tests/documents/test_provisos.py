"""What the words of a page rule out: a convention, a stale fact, a sign, or an alarm."""

import pytest

from verifier.documents.checker import check_text

# The last step of each is false, and true if some of the words are overlooked.
FALSE = r"""
Let $X \sim N(\mu, \sigma^2)$. Then $SD(X) = \sigma^2$.
Let $X \sim N(\mu = 10, \sigma = 4)$. Then $Var(X) = 4$.
Let $X \sim N(0, 4)$, where 4 is the variance. Then $P(X < 4) = 0.8413$.
Let $X \sim Exp(\text{rate} = 2)$. Then $E[X] = 2$.
Let $X \sim Exp(2)$. Then $E[X] = 1/2$ and $Var(X) = 4$.
Let $X \sim Geom(p)$ be the number of trials. Then $E[X] = (1 - p)/p$.
Let $X_i \sim Bernoulli(p_i)$. $E[X_1] = E[X_2]$.
Let $X_1, \dots, X_n \sim U(0, t)$. Then $E[X_{(n)}] = t/2$.
Given $X = x$, $Y \sim N(x, 1)$. $Var(Y) = 1$.
The matrix $A$ is not symmetric. Then $\nabla_x x^T A x = 2Ax$.
We cannot assume that $X$ and $Y$ are independent. $E[XY] = E[X]E[Y]$.
If $p = 1/2$ the walk is symmetric. For general $p$, $p(1 - p) = 1/4$.
Let $Y = 2X$. Let $X$ and $Y$ be any variables. Then $Var(Y) = 4Var(X)$.
$SD(aX + b) = a SD(X)$.
For $r > 1$, $\sum_{k=0}^\infty r^k = \frac{1}{1 - r}$.
Let $x$ and $y$ be random variables. Then $E[xy] = xE[y]$.
Let $N$ be Poisson. Then $E[\sum_{i=1}^N X_i] = \sum_{i=1}^N E[X_i]$.
$Var(y_0 - \hat y_0) = Var(\hat y_0)$.
Let $A$ be a square matrix. Then $|2A| = 2|A|$.
Let $q = 1 - p$. $\frac{d}{dp}(pq) = q$.
Let $f(x) = 2x$ for $0 < x < 1$. Then $E[X] = 1/2$.
Let $f(x) = 2x$ for $0 < x < 1$. Then $\int_0^2 f(x) dx = 4$.
$Y$ has density $f(x) = 2x$ for $0 < x < 1$. $E[X] = 2/3$.
$(\sin x)' = \sin x$
$\frac{\partial x_i}{\partial x_j} = 0$
All logs are base 2. $\frac{d}{dx} \log x = 1/x$.
$x^{t+1} - x^t = x^t (x - 1)$, where $x^t$ is the iterate at step $t$.
$Var(b_0 + b_1 X) = b_1^2 Var(X)$, where $b_0$ and $b_1$ are the least squares estimators.
Let $X_1, \dots, X_n$ be iid. $Cov(X_i, \sum_{j=1}^n X_j) = 0$.
$\frac{\partial}{\partial x_t} \sum_{s=1}^T x_s x_{s-1} = 1 x_{t-1}$
When $i = j$, $\frac{\partial}{\partial z_j} e^{z_i} = 0$.
$E[(f(x) - \hat f(x))^2] = (f(x) - E[\hat f(x)])^2$
$\frac{\Delta y}{\Delta x} = \frac{y}{x}$
$\mathbf a \times \mathbf b = \mathbf b \times \mathbf a$
Let $X_i \sim U(0, 1)$. $E[X_{\min}] = 1/2$.
$\sum_{i=1}^{n-1} (x_i - \bar x) = 0$
$\Sigma_{ij}^{-1} = 1/\Sigma_{ij}$
Let $f(x) = x$ for $0 < x < 1$. Then $E[X] = 1/3$.
"""
TRUE = r"""
Let $X \sim N(\mu, \sigma^2)$. Then $SD(X) = \sigma$.
Let $X \sim Exp(\text{rate} = 2)$. Then $E[X] = 1/2$ and $Var(X) = 1/4$.
For $a < 0$, $SD(aX) = -a\,SD(X)$.
Let $f(x) = 2x$ for $0 < x < 1$. Then $Var(X) = 1/18$.
With $f_Y(y) = 3y^2, \quad 0 \le y \le 1$, $P(Y > 0.5) = \int_{0.5}^1 3y^2 dy$.
$f_T(t) = \begin{cases} a e^{-at} & t > 0 \\ 0 & \text{otherwise} \end{cases}$, so $E[T] = 1/a$.
With $f_Y(y) = 2y$ on $[0, 1]$, $\int_{-\infty}^\infty y f_Y(y) dy = 2/3$.
$X \sim N(1, s^2)$ and $Z \sim N(0, 1)$, so $E[X] + E[Z^2] = 2$.
Let $f(x) = 2x$ for $0 < x < 1$. Then $\int_0^{0.5} f(x) dx = 0.25$.
Let $X_1, \dots, X_n$ be iid. $Cov(X_i, \sum_{j=1}^n X_j) = Var(X_i)$.
$(AB)' = B'A'$
For $i \ne j$, $\frac{\partial x_i}{\partial x_j} = 0$.
For $x > 0$, $\sqrt{x^2} = x$.
For $|r| < 1$, $\sum_{k=0}^\infty r^k = \frac{1}{1 - r}$.
Let $x$ be a random variable. Then $E[x + Y] - E[Y] = E[x]$.
$\sum (x_i - \bar x)^2 = \sum x_i^2 - n\bar x^2$
Let $q = 1 - p$. $\frac{d}{dp}(pq) = q - p$.
"""
SOUND = r"""
$v = E[X^2] - 2\mu E[X] + \mu^2 = E[X^2] - \mu^2$
$G = \sum_{k=1}^K p_k(1 - p_k) = 1 - \sum_{k=1}^K p_k^2$
$S = (y - X\hat\beta)^T(y - X\hat\beta) = y^Ty - \hat\beta^TX^TX\hat\beta$
$s = \sum_{i=1}^n (x_{ij} - \bar x_j)^2 = \sum_{i=1}^n x_{ij}^2 - n\bar x_j^2$
$f'(x) = (e^{-x})' = -e^{-x}$
$p = P(HH) = P(H)^2$
Up to a constant, $L = -\frac12(x - m)^2 = -\frac12 m^2 + xm$.
A common mistake is to write $v = Var(2X) = 2Var(X)$.
Let $X \sim Bin(100, 0.5)$. The normal approximation gives $P(X \le 55) = 0.8413$.
Let $X \sim N(100, 15^2)$. By the table, $P(X > 120) = 1 - 0.9082$.
Let $S_n \sim Bin(n, p)$. $E[S_{n+1}] = (n + 1)p$.
"""
CONFIRMED = ("exact", "rounded", "tested")


def claims(text):
    return check_text(text, "a.md").claims


@pytest.mark.parametrize("text", FALSE.strip().splitlines())
def test_a_step_that_the_words_make_false_is_not_confirmed(text):
    claim = claims(text)[-1]
    assert claim.verdict not in CONFIRMED and claim.rule != "fault"


@pytest.mark.parametrize("text", TRUE.strip().splitlines())
def test_a_step_that_they_make_true_is(text):
    assert claims(text)[-1].verdict in CONFIRMED


@pytest.mark.parametrize("text", SOUND.strip().splitlines())
def test_a_sound_step_raises_no_alarm(text):
    assert not {claim.verdict for claim in claims(text)} & {"wrong", "suspect"}


def test_a_verdict_names_the_convention_that_it_needs():
    assert "by the mean and the SD" in claims(r"$X \sim N(1, 3)$, so $E[X^2] = 10$.")[-1].reason


@pytest.mark.parametrize("opening", ["Let $f(x) = x^3$.", "<!-- verifier: let f(x) = x^3 -->"])
def test_a_derivative_is_held_against_its_function(opening):
    found = claims(opening + "\nSo $f'(x) = 2x^2$, and $f'(x) = 3x^2$.")[-2:]
    assert [claim.verdict for claim in found] == ["suspect", "tested"]
