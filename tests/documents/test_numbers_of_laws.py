"""Critical values and calls of R, against SciPy."""

import pytest
from scipy import stats

from verifier.documents.checker import check_text

CALLS = {
    "pbinom(3, 12, 0.25)": stats.binom.cdf(3, 12, 0.25),
    "pbinom(3, size = 12, prob = 0.25, lower.tail = FALSE)": stats.binom.sf(3, 12, 0.25),
    "dhyper(2, 5, 7, 4)": stats.hypergeom.pmf(2, 12, 5, 4),
    "dgeom(3, 0.23)": stats.geom.pmf(4, 0.23),
    "pnbinom(4, 3, 0.4)": stats.nbinom.cdf(4, 3, 0.4),
    "ppois(2, 3.5)": stats.poisson.cdf(2, 3.5),
    "pnorm(110, 100, 15)": stats.norm.cdf(110, 100, 15),
    "qnorm(0.9)": stats.norm.ppf(0.9),
    "qt(0.025, 9, lower.tail = FALSE)": stats.t.isf(0.025, 9),
    "pgamma(2, 3, scale = 2)": stats.gamma.cdf(2, 3, scale=2),
    "pexp(1, 2)": stats.expon.cdf(1, scale=0.5),
    "plnorm(2, 0, 2)": stats.lognorm.cdf(2, 2),
    "qchisq(0.95, df = 4)": stats.chi2.ppf(0.95, 4),
    "pf(2, 3, 12)": stats.f.cdf(2, 3, 12),
    "pbeta(0.3, 2, 5)": stats.beta.cdf(0.3, 2, 5),
}
POINTS = {
    "z_{0.025}": stats.norm.isf(0.025),
    "z_{0.95}": stats.norm.ppf(0.95),
    "t_{9, 0.975}": stats.t.ppf(0.975, 9),
    "t_{0.05}(14)": stats.t.isf(0.05, 14),
    r"\chi^2_{0.05}(4)": stats.chi2.isf(0.05, 4),
    "F_{0.05, 3, 12}": stats.f.isf(0.05, 3, 12),
}


def verdicts(formula):
    return [claim.verdict for claim in check_text(f"${formula}$", "a.md").claims]


@pytest.mark.parametrize("call", CALLS)
def test_a_call_of_r(call):
    assert verdicts(rf"\texttt{{{call}}} = {CALLS[call]:.4f}") == ["rounded"]
    assert verdicts(rf"\texttt{{{call}}} = {CALLS[call] * 0.8:.4f}") in (["wrong"], ["suspect"])


@pytest.mark.parametrize("symbol", POINTS)
def test_a_critical_value(symbol):
    assert verdicts(f"{symbol} = {POINTS[symbol]:.3f}") == ["rounded"]
    assert verdicts(f"{symbol} = {POINTS[symbol] + 0.1:.3f}") == ["suspect"]


@pytest.mark.parametrize("formula", ["z_{0.5} = 3.2", "t_{1} = 0.25", r"\text{pnorm}(x) = 0.3"])
def test_what_may_be_something_else_is_not_judged(formula):
    assert set(verdicts(formula)) <= {"given", "unchecked"}
