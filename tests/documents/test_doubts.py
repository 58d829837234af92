"""Each rule that withholds a verdict: a text that it silences, and a near twin that is judged."""

from itertools import chain, repeat
from pkgutil import resolve_name
from unittest.mock import DEFAULT, Mock

import pytest

from tests.documents.verdicts import outcomes, verdicts
from verifier.cli.diagnostics import text_report
from verifier.documents.checker import check_text
from verifier.documents.claims import FAILURES
from verifier.documents.doubts import Doubt


def rows(text):
    return rf"\begin{{align*}} {text} \end{{align*}}"


MANY_READINGS = r"\log 2 + 5\frac12 + 1/2\sqrt3 + \cos 60 + \ln(2)^2 + 1/6/1/2"
MODEL = "% verifier: let n = 200\n"
# The twin is wrong, and differs only in what the rule looks for.
TWINS = {
    "symbols": ("$2 + x = 5$", "$2 + 2 = 5$"),
    "missing-side": ("2 + 2 $= 5$", "$2 + 2 = 5$"),
    "unopened-bracket": ("$) + 2 = 5$", "$(2) + 2 = 5$"),
    "hidden-terms": (r"$1 + 3 + \cdots = 5$", "$1 + 3 = 5$"),
    "computed": (r"$2 + \Sexpr{2} = 5$", "$2 + {2} = 5$"),
    "uncertain-macro": (
        r"\def\n{1} \ifdraft \def\n{2} \fi $2 + \n = 5$",
        r"\def\n{1} \def\n{2} $2 + \n = 5$",
    ),
    "unknown-symbol": (r"$2 + \n = 5$", r"\def\n{2} $2 + \n = 5$"),
    "subscript": ("$2 + 2 = 11_3$", "$2 + 2 = 11$"),
    "unreadable": (r"$2 \times \times 2 = 5$", r"$2 \times 2 = 5$"),
    "colon-in-brackets": ("$(4:2) = 3:1$", "$4:2 = 3:1$"),
    "comma-between-statements": ("$1+1=2,2+2=4$", "$1+1=2.2+2=4.2$"),
    "question": (r"$2 + 2 \stackrel{?}{=} 5$", r"$2 + 2 \stackrel{a}{=} 5$"),
    "bare-integers": ("$4 = 5$", "$4 = 5.0$"),
    "shapes": (r"$\sqrt9 = \pm 2$", r"$\pm\sqrt9 = \pm 2$"),
    "order-of-tuples": ("$(3, 4) < (1, 2)$", "$(3, 4) = (1, 2.5)$"),
    "order-under-modulus": (r"$3 + 4 < 1 \pmod 5$", r"$3 + 4 = 1 \pmod 5$"),
    "congruence-of-tuples": (r"$3 \pm 4 = 1 \pmod 5$", r"$3 + 4 = 1 \pmod 5$"),
    "different-units": (r"$2 + 2 \text{ km} = 5 \text{ m}$", r"$2 + 2 \text{ m} = 5 \text{ m}$"),
    "e-as-name": ("$2e = 0.6$", "$2e = 5.6$"),
    "pi-as-name": (r"$2\pi = 0.6$", r"$2\pi = 6.6$"),
    "starts-in-prose": ("1 + $2 + 2 = 5$", "So $2 + 2 = 5$"),
    "ends-in-prose": ("$2 + 2 = 3$ + 1", "$2 + 2 = 3$ and 1"),
    "row-of-two-equations": (
        rows(r"x &= 1 + 1 \implies y = 2 + 3 \\ &= 5"),
        rows(r"x &= 1 + 1 \\ &= 5"),
    ),
    "broken-row": (rows(r"1/24 &= (1/2)(1/3) \\ & (1/4)"), rows(r"1/24 &= (1/2)(1/3) \\ & x")),
    "split-number": ("$1, 234 + 5 = 1239$", "$x = 1, y = 234 + 5 = 1239$"),
    "minus-after-gap": (
        r"$2 = 1 + 2 \quad -1$",
        r"$2 = 1 + 2, -1 = x$",
    ),
    "number-after-arrow": (r"$x \to 0.5 = 1/3$", r"$x \to y = 0.5 = 1/3$"),
    "loose-start": (r"$3 \quad 2 + 2 = 12$", r"$x \quad 2 + 2 = 12$"),
    "loose-end": (r"$2 + 4 = 2 \quad 3$", r"$2 + 4 = 2 \quad x$"),
    "end-between-numbers": (r"$1 + 2 = 3 b = 4$", "$1 + 2 = 3b = 4$"),
    "number-of-event": (r"$P X \ge 2 = 0.3$", "$P X = 2 + 0 = 0.3$"),
    "progression": (r"$1 + 2 + \cdots + 4 = 11$", "$1 + 2 + 3 + 4 = 11$"),
    "x-as-times": ("$7x8 = 54$", "$7 x 8 = 54$"),
    "point-as-times": ("$(0.5).(0.2) = 0.7$", "$(0.5)(0.2) = 0.7$"),
    "of-as-times": (r"$0.15 \text{ of } 60 = 8$", r"$15\% \text{ of } 60 = 8$"),
    "c-as-binomial": ("$C(5, 2) = 11$", r"$\binom52 = 11$"),
    "mixed-number": (r"$9/4 = 2\ 3/4$", r"$9/4 = 2\frac34$"),
    "percent-as-remainder": (r"$7 \% 2 = 1$", r"$7\% \times 2 = 1$"),
    "colon": ("$10:30 = 10.5$", "$10/30 = 10.5$"),
    "cycles": ("$(23)(12) = (132)$", "$(23)(12) = 132$"),
    "integer-part": ("$[4.7] + 1 = 5$", "$(4.7) + 1 = 5$"),
    "e-as-power-of-ten": ("$0.2^5 = 3.2e^{-4}$", "$0.2^5 = 32e^{-4}$"),
    "range": ("$25-34 = 0.18$", "$34-25 = 0.18$"),
    "not-equal": ("$4 != 6$", "$4! = 6$"),
    "triple-bar": (r"$7 + 8 \equiv 3$", "$7 + 8 = 3$"),
    "units": (r"$3 \times 50 = 2.5 \text{ h}$", r"$3 \times 50 = 3.5 \text{ h}$"),
    "both-in-percent": (r"$2 \times 2.5 = 5\%$", r"$2 \times 2.5 = 6\%$"),
    "several-scales": (
        r"$2 \text{ million} + 3 \text{ million} = 6000000$",
        r"$2 \text{ million} + 3000000 = 6000000$",
    ),
    "degree-sign": (r"$2 + 2 = 5^\circ$", "$2 + 2 = 5$"),
    "word-as-quantity": (
        r"$2 \text{ cost}(3) = 7 \text{ cost}$",
        r"$2 \text{ cost} \times 3 = 7 \text{ cost}$",
    ),
    "capitals-as-quantity": (
        r"$2 + 2 \text{ SE} = 5 \text{ SE}$",
        r"$2 + 2 \text{ cm} = 5 \text{ cm}$",
    ),
    "words-in-brackets": (r"$2 + 2 = 5 \ (\text{rate})$", "$2 + 2 = 5$"),
    "near-formulas": (r"$1 + 1/3 \approx 1 + 0.35$", "$1 + 1/3 = 1 + 0.35$"),
    "near-symbols": (r"$1/4 \approx P(A) = 0.35$", "$1/4 = P(A) = 0.35$"),
    "near-zero": (r"$49/1000 \approx 0$", r"$50/1000 \approx 0$"),
    "odds-in-words": (r"$2/91 = 1 \text{ in } 45$", "$2/91 = 1/45$"),
    "unprinted-digits": (r"$0.333\ldots > 0.3331$", "$0.333 > 0.3331$"),
    "taken-back": (rows(r"2 + 2 &= 5 \\ 4 &\neq 5"), rows(r"2 + 2 &= 5 \\ 4 &< 5")),
    "refused-declaration": (
        "% verifier: let c = 1/0\n% verifier: claim c = 2",
        "% verifier: let c = 1/1\n% verifier: claim c = 2",
    ),
    "condition": (MODEL + "If $n = 1$", MODEL + "So $n = 1$"),
    "restated": (rows(r"p &= 1/2 \\ p &= 0.3"), rows(r"p &= (3 - 2)/2 \\ p &= 0.3")),
    "mixed-terms": (
        r"$3 \text{ kg} + 2 \text{ g} = 6 \text{ kg}$",
        r"$3 \text{ kg} + 2 \text{ kg} = 6 \text{ kg}$",
    ),
    "item-number": ("$(2) 3 + 3 = 6$", "$(2) (3) + 3 = 6$"),
    "corrected": (r"$2 + 5 = 8 \to 7$", r"$2 + 5 = 8 \to x$"),
    "cancelled": (r"$6 \cdot 5 \cancel{\cdot 4} = 30$", r"$6 \cdot 5 {\cdot 4} = 30$"),
    "thousands-point": ("$2^{10} = 1.024$", "$2^{10} = 1.025$"),
    "other-arithmetic": ("$9 + 9 = 10$ (mod 8)", "$9 + 9 = 10$ (model 8)"),
    "mapping": (r"$0.3 \pm 0.1 \to (1.22, 1.49)$", r"$0.3 \pm 0.1 \to (0.2, 1.49)$"),
    "first-side": (r"$p > 0 \neq 0$", r"$p = 0 \neq 0$"),
    "custom": (r"$v = 4pq^2 + 4p^2q = 4pq$", r"$v = 4pr^2 + 4p^2r = 4pr(p - r)$"),
    "rounded-coefficients": ("$y = 10x/7 + 1 = 1.42x + 1$", "$y = 1.5(x + 2) = 2.5x + 3$"),
    "unproved-order": (r"$\sin x + \cos x \le 1.5 + 0x$", r"$\sin 1 + \cos 1 \le 0.9$"),
    "negligible": ("$9/10000 = 0$", "$10/10000 = 0$"),
    "order-of-magnitude": (r"$99 \cdot 100 \approx 10^3$", r"$100 \cdot 100 \approx 10^3$"),
    "integers-in-brackets": (r"$[-1, 1] \simeq [0, 1]$", r"$[-1.5, 1] \simeq [0, 1]$"),
    "named-approximation": (r"By Stirling, $5! \approx 118$", r"By hand, $5! \approx 118$"),
    "ranking": ("$1 > 2 > 3$", "$10 > 20 > 30$"),
    "denied": ("So $2 + 2 = 5$, which is absurd.", "So $2 + 2 = 5$, which is odd."),
    "too-many-readings": (f"${MANY_READINGS} = 1000$", r"$\log 2 + 5\frac12 = 1000$"),
    "unrelated-sides": ("In this ring $2 \\cdot 3 = 0$.", "$2 \\cdot 3 = 0$."),
    "bare-comparison": (r"Reject if $t = 1.4 \ge 2.1$.", r"Reject if $t = 2.8/2 \ge 2.1$."),
    "across-rows": (
        rows(r"\bullet m &= 8/4 = 2 \\ \bullet s &= \sqrt9"),
        r"$m = 8/4 = 2s = \sqrt9$",
    ),
    "machine-digits": ("$0.1 + 0.2 = 0.30000000000000004$", "$0.1 + 0.2 = 0.3000004$"),
}


@pytest.mark.parametrize("rule", TWINS)
def test_the_rule_withholds_a_verdict_that_its_twin_gets(rule):
    silenced, twin = TWINS[rule]
    claims = check_text(silenced, "page.Rnw").claims
    assert rule in [claim.rule for claim in claims]
    assert "wrong" not in [claim.verdict for claim in claims]
    assert "wrong" in verdicts(twin, "page.Rnw")


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        ("1 + 1 = 3", "wrong"),  # within a factor of two
        ("1 + 1 = 4", "suspect"),
        ("3 - 8 = 5", "wrong"),  # a sign
        ("3 - 8 = 12", "suspect"),
        ("1/40 = 0.25", "wrong"),  # a power of ten
        ("1/40 = 0.31", "suspect"),
        (r"12 \times 7 = 24", "wrong"),  # a digit changed, left out or moved
        (r"12 \times 12 = 14", "wrong"),
        (r"9 \times 9 = 18", "wrong"),
        (r"9 \times 9 = 17", "suspect"),
        (r"0.12 \times 3 = 1.56", "wrong"),  # an input, for 0.52
        ("0.9^12 = 0.282", "wrong"),
        ("1 + 2 + 3 + 4 = 97", "wrong"),  # a long calculation
        ("2 + 3 + 4 = 97", "suspect"),
        ("s = 2 + 3 = 97", "wrong"),  # its start is in the formula
        ("2 + 3 = 97 = 100 - 3", "wrong"),  # another link holds
        ("1.6 < 2.8 < 2.3", "wrong"),
        ("2.8 < 2.3", "suspect"),
        ("3/4 < 1/2", "wrong"),
        (r"3 + 4 = 1 \pmod 5", "wrong"),
    ],
)
def test_a_link_in_a_sentence_is_wrong_only_if_it_looks_like_a_slip(formula, verdict):
    assert set(verdicts(f"We find ${formula}$ here.")) - {"exact"} == {verdict}
    assert "wrong" in verdicts(f"We find this.\n\n${formula}$")


def test_a_false_statement_about_a_model_is_wrong_in_a_sentence_too():
    assert verdicts(MODEL + "So $n = 7$, and $n < 3$.") == ["wrong", "wrong"]
    assert verdicts(MODEL + rows(r"n &= g \\ &= 7")) == ["wrong"]


def test_a_row_that_applies_a_named_function_starts_a_new_chain():
    assert verdicts(rows(r"&1 - 3 \\ &= -2 \\ &\text{ReLU}(x) \\ &= 0.0")) == ["exact"]
    assert verdicts(rows(r"&1 - 3 \\ &\text{in all} \\ &= -3")) == ["wrong"]


@pytest.mark.parametrize("gap", ["   ", "\t", " " * 40])
def test_cells_that_are_set_apart_by_spaces_are_not_one_chain(gap):
    assert outcomes(f"$1 + 2 = 3${gap}$= 2 + 2 = 4$") == ["exact", "missing-side", "exact"]
    assert outcomes("$1 + 2 = 3$ $= 2 + 2 = 4$") == ["exact", "wrong", "exact"]


def test_a_slip_in_the_middle_is_reported_once():
    first, second = check_text(r"$\frac{6!}{2!\,3!} = \frac{720}{18} = 60$").claims
    assert first.verdict == "wrong" and "the ends of the chain agree" in first.reason
    assert second.rule == "same-slip"
    assert verdicts(r"$\frac{6!}{2!\,3!} = \frac{720}{18} = 50$") == ["wrong", "wrong"]


def test_an_identity_of_numbers_is_not_confirmed_for_matrices():
    identity = "$(ab)^{-1} = a^{-1}b^{-1}$"
    assert outcomes(f"For matrices, {identity}") == ["not-numbers"]
    assert outcomes(f"{identity} in any group.") == ["not-numbers"]
    assert outcomes(f"For fractions, {identity}") == ["exact"]


@pytest.mark.parametrize(
    "step", ["judging.valuation.parse_tokens", "judging.chain.judge_link", "passages.tokenize"]
)
def test_a_fault_on_one_link_is_shown_and_hides_no_other(step, monkeypatch, caplog):
    name = f"verifier.documents.{step}"
    failing = Mock(wraps=resolve_name(name), side_effect=chain([KeyError("x")], repeat(DEFAULT)))
    monkeypatch.setattr(name, failing)
    report = check_text("$1 + 1 = 2$ and $1 + 1 = 3$")
    caplog.clear()
    assert [claim.rule or claim.verdict for claim in report.claims] == ["fault", "wrong"]
    assert "please report this" in next(text_report(report, FAILURES))


def test_every_rule_has_its_test():
    assert {name.upper().replace("-", "_") for name in TWINS} | {
        "SAME_SLIP",
        "NOT_NUMBERS",
        "FAULT",
        "TOO_HARD",
    } == {doubt.name for doubt in Doubt}
