"""Exercise files, and answers to mark, that several tests share."""

AWKWARD = (
    "a < b & c ]]> 5% } {1:NUMERICAL:=3} {#1} ~ # <script>alert(1)</script> {{ 7*7 }} << 7 >> "
    "![a](b.png)"
)

AWKWARD_MARKDOWN = rf"""# T {AWKWARD}
S {AWKWARD} \input{{secret}} $\text{{<b>x</b> & 5%}} < \{{1\}}$
<!-- exercise: ask 1/3 -->
Q {AWKWARD}
<!-- exercise: mistake 3 -->
F {AWKWARD} $\{{\frac{{1}}{{2}}\}}$ \\
<!-- exercise: solution -->
W {AWKWARD}
"""

MARKING = """
<!-- exercise: ask 4/45 -->
A fraction.
<!-- exercise: mistake 1/3 -->
Total risk.
<!-- exercise: mistake 0.0893 -->
Very near.

<!-- exercise:
let Y ~ weights({1/3: 1, 5: 1, 9: 2})
ask median(Y)
-->
An interval.
<!-- exercise: mistake E[Y] - 3 -->
Not the mean.

<!-- exercise: ask penalty(200, 2, 0.05, 2) -->
An irrational number.
<!-- exercise: mistake 2*sqrt(2*log10(80)/200) -->
Base 10.

<!-- exercise: ask select(Y, [5, 0, 9], absolute) -->
A tie.

<!-- exercise: ask -1/16 -->
A negative number that rounds either way.

<!-- exercise: ask 1753 -->
A whole number.

<!-- exercise: ask 4/45 -->
A fraction with no mistakes.

<!-- exercise: ask -2.4025 -->
A number that rounds to a mistake.
<!-- exercise: mistake -2.4 -->
Cut short.

<!-- exercise: ask select(Y, [9, 0, 1], absolute) -->
One winner.
<!-- exercise: mistake 2 -->
The second.

<!-- exercise: ask 5/2 -->
A mixed number.

<!-- exercise: ask 1620 -->
How many committees are there?

<!-- exercise: ask sample_size(0.1, 2, 0.05, 2) -->
A sample size.

<!-- exercise: ask 1.234 -->
A decimal.

<!-- exercise: ask 128/9 -->
A larger fraction.

<!-- exercise: ask 2*Phi(1.5) - 1 -->
From a table.

<!-- exercise: ask 9*exp(-3)/2 -->
A mass.

<!-- exercise:
let K ~ Bernoulli(p)
let S = iid(K, n)
ask Var(sum(S))
-->
A formula in $n$ and $p$.
<!-- exercise: mistake n*p -->
The mean.

<!-- exercise:
let sigma > 0
ask sqrt(sigma^2/n)
-->
A formula in $\\sigma$ and $n$.

<!-- exercise: ask 25 -->
What percentage?
"""

# For each part of MARKING, the answers that get each verdict. A doubtful one is wrong to `grade`.
VERDICTS = [
    {
        "exact": ["8/90", r"\frac{4}{45}", " 4 / 45 ", r"$\dfrac{8}{90}$", "0.4/4.5", "-4/-45"],
        "rounded": ["0.0889", ".08889", "8.89%", "8.89e-2", "0,0889", "0.0888888888888888888889"],
        "mistake": ["1/3", "0.33", "0.333", "0.0893", "1/3 = 0.33"],
        "wrong": ["0.0888", "0.3", "89/1000", "0", "[1, 2]"],
        "doubtful": ["0.089", "x", "1/0", "4/45 4", "[1, 2, 3]", "1/3 = 0.0889", "4/45 or 1/3"],
    },
    {
        "exact": [
            "5", "9", "7.25", "13/2", "[5, 9]", "[5,9]", "[5;9]", "5 <= t <= 9", "9 ≥ m ≥ 5",
            "t in [5, 9]", r"t \in \left[5, 9\right]", "between 5 and 9", "5 to 9", "5..9",
        ],
        "mistake": ["2.83", "17/6"],
        "wrong": ["4.99", "9.01", "[5, 8]", "[9, 5]", "5 <= t <= 10", "3 to 9"],
        "doubtful": ["{5, 9}", "5-9", "5, 9", "(5, 9)", "5 < t < 9", "t >= 5"],
    },
    {
        "exact": [
            "2*sqrt(2*log(80)/200)", r"\sqrt{\log 80}/5", "SQRT(LN(80))/5", "√(ln(80))/5",
            "(ln(80)/25)^0.5", "sqrt(ln 16 + ln 5)/5 ≈ 0.42", r"2\sqrt{\frac{2\ln(80)}{200}}",
        ],
        "rounded": ["0.42", "0.419", "0.418666", "about 0.42"],
        "mistake": ["0.276", "sqrt(log10(80))/5", r"\sqrt{\log_{10}(80)}/5"],
        "wrong": ["0.418", "0.418663", "419/1000", "sqrt(ln(81))/5", "sqrt(ln(80))/5 + 1e-20"],
        "doubtful": ["0.4", "0.4186", "sqrt(-1)", "ln(0)", "9^9^9^9", "log 80/5"],
    },
    {
        "exact": ["1", "3", "{3, 1}", "1,3", "1 and 3", "f_1 and f_3", "candidates 3 and 1"],
        "wrong": ["2", "{1, 2}", "[1, 3]", "f_2", "f_2 = 1"],
        "doubtful": ["1, 2", "1,2,3"],
    },
    {
        "exact": ["-0.0625", "−1/16", r"-\frac{1}{16}", "-6.25%", "-2^-4", "-6.25 percent"],
        "rounded": ["-0.062", "-0.063", "-0.06250000000000001"],
        "wrong": ["0.0625", "-0.061", "(-2)^-4"],
        "doubtful": ["-0.06"],
    },
    {
        "exact": ["1753", "1,753", "1753.0", "1 753", "$1,753", "1753 €", "1.753,0", "1,753.00"],
        "wrong": ["1752", "1750", "-1753"],
        "doubtful": ["1.8e3", "1.753", "1753 thousand", "1753 or more", "not 1753", "n > 1753"],
    },
    {
        "exact": [
            r"\(4/45\)", "t = 4/45", "= 4/45", "4/45.", r"$\beta_2 = \frac{4}{45}$.",
            "4/45 = 0.089", "4/45 ≈ 0.09", "P(X = 1) = 8/90 = 4/45", "The answer is 4/45",
            r"\boxed{\frac{4}{45}}", r"0.0\overline{8}", r"\hat{p} = 4/45", "E[Y | X = 2] = 4/45",
        ],
        "rounded": ["0.089", "≈0.089", r"t \approx 0.089", "~0.089", "0.088...", "8.9*10^-2"],
        "wrong": ["0.088", "0.090", "0.087...", "45/4"],
        "doubtful": [
            "0.09", "0.1", "t >= 4/45", "t = 1 or t = 4/45", "4/45 = 0.2", "1 - p = 4/45",
            "2x = 4/45", "x^2 = 4/45", "t != 4/45",
        ],
    },
    {
        "rounded": ["-2.402", "-2.403"],
        "mistake": ["-2.400", "-12/5", "-2 2/5"],
        "wrong": ["-2.41"],
        "doubtful": ["-2.4", "-2.40"],
    },
    {
        "exact": ["1", "f_1", "f1", "f₁", "candidate 1", "f_1 = 9", "j = 1", r"\hat f = f_{1}"],
        "mistake": ["2", "f_2 = 1", "Candidate 2", "f_2(x) = 1"],
        "wrong": ["f_3", "f_3 = 1", "9", "f_11"],
        "doubtful": ["1 or 2", "f_1, f_2", "not f_1"],
    },
    {
        "exact": ["2 1/2", "2½", r"2\frac12", "2,5", "5 x 1/2", "|1 - 3.5|", r"\sqrt[3]{125/8}"],
        "wrong": ["21/2", "2*1/2", "-2 1/2", "1 1/2"],
        "doubtful": ["±2.5", "5/2pi", "2 5", "5 halves", "2.5 million", "2 and 1/2", "2-1/2"],
    },
    {
        "exact": [
            "1620 ways", "1620 committees", "C(9,2)*C(10,2)", "9C2 x 10C2", "1,620 ways",
            r"\binom{9}{2}\binom{10}{2}", "9!/(2!7!)*45", "choose(9, 2) choose(10, 2) = 1620",
            r"36\sum_{k=1}^{9} k",
        ],
        "wrong": ["1621 ways", "C(9,2)+C(10,2)"],
        "doubtful": ["1620 apples", "n >= 1620", "1620 squared"],
    },
    {
        "exact": ["3506", "n >= 3506", "n ≥ 3,506", "at least 3506", "n = 3506 observations"],
        "wrong": ["n >= 3505", "3507"],
        "doubtful": ["n <= 3506", "n > 3506", "at most 3506"],
    },
    {"exact": ["1,234", "1.234", "1.234e0"], "rounded": ["1,23"], "wrong": ["1234"]},
    {"exact": ["14 2/9"], "rounded": ["14.2"], "wrong": ["15"], "doubtful": ["14", "14.(2)"]},
    {
        "exact": ["2*Phi(1.5) - 1", r"\Phi(1.5) - \Phi(-1.5)"],
        "rounded": ["0.8664", "87%", "2*0.9332 - 1 = 0.8664", "0.866 (3 s.f.)", "0.87 to 2dp"],
        "wrong": ["Phi(1.5)", "1 - 0.9332", "2*0.9032 - 1", "13/15", "0.76 (76%)", "0.867 (3dp)"],
        "doubtful": ["2*0.9332 - 1", "0.9332 - 0.0668", "0·866", "0.866 (86.6%)"],
    },
    {
        "exact": ["4.5e^-3", "e^(-3)*3^2/2!", "9/(2e^3)", r"\frac{9}{2}e^{-3}"],
        "wrong": ["4.5e-3", "9e^-3", "4.5e^3"],
        "doubtful": ["9/2e^3", "4.5*0.0498", "4.5e^-6/2"],
    },
    {
        "exact": [
            "np(1-p)", "n*p*(1-p)", "n p - n p^2", "(1-p)pn", "Var(S) = np(1 - p)", "n(p - p²)",
            r"n\,p\,(1-p)", "n(1/4 - (p - 0.5)^2)", "n(1-p)^2 p/(1-p)",
        ],
        "mistake": ["np", "p n"],
        "wrong": ["p(1-p)", "n^2 p(1-p)", "np(1+p)", "3", "np(1-p)^2", "np(1-p) + 1/10^9"],
        "doubtful": ["npq", "Var(S)", "np(1-p", "0.99np(1-p)", "[n, p]"],
    },
    {
        "exact": ["sigma/sqrt(n)", "σ/√n", r"\frac{\sigma}{\sqrt{n}}", "sigma n^(-1/2)"],
        "wrong": ["sigma/n", "sigma^2/n", "-sigma/sqrt(n)"],
        "doubtful": ["s/sqrt(n)", "sigma/2n"],
    },
    {"exact": ["25"], "wrong": ["26%"], "doubtful": ["25%"]},
]  # fmt: skip
CASES = [
    (index, answer, verdict)
    for index, verdicts in enumerate(VERDICTS)
    for verdict, answers in verdicts.items()
    for answer in answers
]
