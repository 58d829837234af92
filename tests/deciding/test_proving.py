import pytest

from verifier.deciding.proving import proof_of
from verifier.notation.grammar import parse


def reason(claim, *assumed):
    return proof_of(parse(claim, typed=False), [parse(one, typed=False) for one in assumed])


@pytest.mark.parametrize(
    ("claim", "assumed", "expected"),
    [
        (r"P(|W| \ge 2) \le \frac{E[W^2]}{4}", [], "by Markov's inequality"),
        (r"P(X \ge a) \le \frac{E[X]}{a}", [r"X \ge 0", "a > 0"], "by Markov's inequality"),
        (r"P(|X - E[X]| > 3) \le \frac{\mathrm{Var}(X)}{9}", [], "by Chebyshev's inequality"),
        (r"E[X]^2 \le E[X^2]", [], "by Jensen's inequality"),
        (r"E[XY]^2 \le E[X^2] E[Y^2]", [], "by the Cauchy–Schwarz inequality"),
        (r"P(A \cup B) \le P(A) + P(B)", [], "by the laws of probability"),
        (r"|a + b| \le |a| + |b|", [], "by algebra"),
        (r"2ab \le a^2 + b^2", [], "by algebra"),
        (r"1 + x \le e^x", [], "by algebra"),
    ],
)
def test_a_standard_inequality_is_named(claim, assumed, expected):
    assert reason(claim, *assumed) == expected


@pytest.mark.parametrize(
    ("claim", "assumed"),
    [
        (r"P(|W| \ge 2) \le \frac{E[W^2]}{5}", []),
        (r"P(X \ge a) \le \frac{E[X]}{a}", ["a > 0"]),
        (r"E[x^2] \le E[x]^2", []),
        (r"E[\hat\theta^2] \le E[\hat\theta]^2", []),
        (r"E[X] \ge 5", ["E[X] = 2", "E[X^2] = 3"]),
        (r"\frac{a}{a} \ge 1", []),
        (r"\mathbf{A} \mathbf{B} \le \mathbf{B} \mathbf{A}", []),
        (r"\int_0^1 x dx \le 1", []),
        (r"a \approx a", []),
        ("a + 1", []),
    ],
)
def test_nothing_is_said_of_what_is_false_unclear_or_out_of_reach(claim, assumed):
    assert reason(claim, *assumed) is None
