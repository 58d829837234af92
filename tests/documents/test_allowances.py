"""Each numeric allowance, with a case just inside it and a case just outside."""

import pytest

from tests.documents.verdicts import outcomes

BOUNDS = {
    "half a unit": [("12349/1000 = 12.3", "rounded"), ("12351/1000 = 12.3", "loose")],
    "a tie": [("1235/100 = 12.3", "rounded"), ("1235/100 = 12.4", "rounded")],
    "one unit": [("12399/1000 = 12.3", "loose"), ("124/10 = 12.3", "wrong")],
    "10% for an integer": [("273/100 = 3", "rounded"), ("272/100 = 3", "wrong")],
    "10% for a last digit": [("555/1000 = 0.5", "loose"), ("556/1000 = 0.5", "wrong")],
    "10% for rounded terms": [
        (r"7 \times \frac{273}{1000} = 7 \times 0.3", "rounded"),
        (r"7 \times \frac{272}{1000} = 7 \times 0.3", "loose"),
    ],
    "1% for a result": [("1.0 \\times 10 = 10.10", "loose"), ("1.0 \\times 10 = 10.11", "suspect")],
    "1% between formulas": [
        (r"1.0 \times 10 = 5 + 5.09", "loose"),
        (r"1.0 \times 10 = 5 + 5.11", "suspect"),
    ],
    "half a unit of an input": [
        (r"5.00 \times 200 = 1001.0", "loose"),
        (r"5.00 \times 200 = 1001.1", "wrong"),
    ],
    "two digits in an input": [
        (r"0.10 \times 1000 = 100.5", "loose"),
        (r"0.9 \times 100 = 90.5", "wrong"),
    ],
    "a percentage as an input": [
        (r"99\% \times 1000 = 990.5", "loose"),
        (r"100\% \times 1000 = 1000.5", "wrong"),
    ],
    "a unit for the digits behind dots": [
        (r"0.33\ldots \times 100 = 34.0", "rounded"),
        (r"0.33\ldots \times 100 = 34.1", "wrong"),
    ],
    "rounded inputs from afar": [
        (r"1.0 \times 10 = 10.50", "suspect"),
        (r"1.0 \times 10 = 10.51", "wrong"),
    ],
    "a short input beside a longer one": [
        ("1.50/0.07 = 20.5", "suspect"),
        ("1.500/0.07 = 20.5", "wrong"),
    ],
    "the smaller tail of Φ": [(r"\Phi(1.5) = 0.9339", "loose"), (r"\Phi(1.5) = 0.9340", "suspect")],
    "a fraction that the inputs single out": [
        (r"0.333 \times 7 = 7/3", "loose"),
        (r"0.333 \times 7 = 2333/1000", "wrong"),
    ],
    "a count rounded up": [(r"n = 6.01 \approx 7", "rounded"), (r"n = 5.99 \approx 7", "wrong")],
    "a power of ten from below": [
        (r"101 \cdot 1 \approx 10^3", "order-of-magnitude"),
        (r"100 \cdot 1 \approx 10^3", "wrong"),
    ],
    "nearly zero": [(r"-49/1000 \approx 0", "near-zero"), (r"-50/1000 \approx 0", "wrong")],
    "10% for a constant": [(r"2\pi = 6.91", "wrong"), (r"2\pi = 6.92", "pi-as-name")],
    "a table of Φ": [(r"\Phi(4/3) = 0.9082", "loose"), (r"\Phi(4/3) = 0.9083", "wrong")],
    "seven equal sides": [
        ("1/3" + " = 0.33" * 6 + " = 2/6", "rounded"),
        ("1/3" + " = 0.33" * 7 + " = 2/6", "suspect"),
    ],
}


@pytest.mark.parametrize("allowance", BOUNDS)
def test_the_bound(allowance):
    cases = BOUNDS[allowance]
    assert [(formula, outcomes(f"${formula}$")[-1]) for formula, _ in cases] == cases
