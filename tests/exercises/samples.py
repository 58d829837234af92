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
"""

# For each part of MARKING, the answers that get each verdict.
VERDICTS = [
    {
        "exact": ["8/90", r"\frac{4}{45}", " 4 / 45 ", r"$\dfrac{8}{90}$", "0.4/4.5", "-4/-45"],
        "rounded": ["0.0889", ".08889", "8.89%", "8.89e-2", "0,0889", "0.0888888888888888888889"],
        "mistake": ["1/3", "0.33", "0.333", "0.0893"],
        "wrong": ["0.089", "0.0888", "0.3", "89/1000", "0", "", "x", "1/0", "4/45 4", "[1, 2, 3]"],
    },
    {
        "exact": ["5", "9", "7.25", "13/2", "[5, 9]"],
        "mistake": ["2.83", "17/6"],
        "wrong": ["4.99", "9.01", "[5, 8]", "[9, 5]", "{5, 9}"],
    },
    {
        "rounded": ["0.42", "0.419", "0.418666"],
        "mistake": ["0.276"],
        "wrong": ["0.4", "0.418", "0.418665", "419/1000"],
    },
    {"exact": ["1", "3", "{3, 1}"], "wrong": ["2", "{1, 2}", "[1, 3]"]},
    {
        "exact": ["-0.0625", "−1/16", r"-\frac{1}{16}", "-6.25%"],
        "rounded": ["-0.062", "-0.063"],
        "wrong": ["0.0625", "-0.06", "-0.061"],
    },
    {"exact": ["1753", "1,753", "1753.0"], "wrong": ["1752", "1750", "1752.9", "1.8e3"]},
    {
        "exact": [r"\(4/45\)", "t = 4/45", "= 4/45", "4/45.", r"$\beta_2 = \frac{4}{45}$."],
        "rounded": ["0.089", "≈0.089", r"t \approx 0.089", "~0.089", "0.088...", "0.0889…"],
        "wrong": ["0.09", "0.1", "0.088", "0.090", "0.087...", "t >= 4/45", "t = 1 or t = 4/45"],
    },
    {
        "rounded": ["-2.402", "-2.403"],
        "mistake": ["-2.400", "-12/5"],
        "wrong": ["-2.4", "-2.40", "-2.401..."],
    },
]
CASES = [
    (index, answer, verdict)
    for index, verdicts in enumerate(VERDICTS)
    for verdict, answers in verdicts.items()
    for answer in answers
]
