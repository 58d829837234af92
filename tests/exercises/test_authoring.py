"""An instructor's own file."""

from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations, product
from pathlib import Path

import pytest

from verifier.exact.errors import VerifierError
from verifier.exercises import export, generate_exercises

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def source(*directives, text="Q"):
    return "<!-- exercise:\n" + "\n".join(directives) + f"\n-->\n{text}\n"


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        ("1..3", product((1, 2, 3), repeat=2)),
        ("1..3 distinct", permutations((1, 2, 3), 2)),
        ("0..6 by 2, increasing", combinations((0, 2, 4, 6), 2)),
        ("{1, 2, 5} sorted", combinations_with_replacement((1, 2, 5), 2)),
        ("{(1, 2), (3, 4)}", [(1, 2), (3, 4)]),
        ("masses by 0.25", [(0.25, 0.75), (0.5, 0.5), (0.75, 0.25)]),
    ],
)
def test_a_draw_gives_exactly_its_values(written, draw, expected):
    expected, text = sorted(expected), source(f"draw a, b from {draw}", "ask 1", text="@a @b")
    questions = [exercise.parts[0].question for exercise in written(text, count=len(expected))]
    assert sorted(tuple(map(Fraction, question.split())) for question in questions) == expected
    with pytest.raises(VerifierError, match=f"has only {len(expected)} "):
        written(text, count=len(expected) + 1)


@pytest.mark.parametrize(
    ("query", "exact"),
    [
        ("@n^2", "9"),
        ("1/@h", "2"),
        ("2@k", "20"),
        ("@k @k", "100"),
        ("@k@h", "5"),
        ("2^@n", "1/8"),
        ("1 - @n", "4"),
        ("@h^2", "1/4"),
        ("@{@k + @n}^2", "49"),
        (r"\frac{@k}{@n}", "-10/3"),
    ],
)
def test_a_value_in_a_query_is_one_number(written, query, exact):
    (exercise,) = written(source("draw n, h, k from {(-3, 1/2, 10)}", f"ask {query}"))
    assert exercise.parts[0].exact == exact


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("$@n^2$", "$(-3)^2$"),
        ("$x + @n$", "$x + (-3)$"),
        ("$x = @n$", "$x = -3$"),
        (r"$x \le @n$", r"$x \le -3$"),
        ("$2@k$", "$2(10)$"),
        ("$x^@k$", "$x^{10}$"),
        ("$2@h$", r"$2\left(\frac{1}{2}\right)$"),
        ("$2 - @{x + 1}$", "$2 - (x + 1)$"),
        ("@k, @n and @h", r"10, $-3$ and $\frac{1}{2}$"),
        ("@w", r"a\*b &lt;i>"),
        ("me@@home, $5 or $6", r"me@home, \$5 or \$6"),
    ],
)
def test_a_value_in_text_reads_as_one_number(written, text, filled):
    draw = 'draw n, h, k, w from {(-3, 1/2, 10, "a*b <i>")}'
    assert written(source(draw, "ask 1", text=text))[0].parts[0].question == filled


def test_a_query_sees_the_latest_declaration(written):
    text = source("let a = 1", "let b = @{a}", "let a = 5", "ask @{a} + b")
    assert written(text)[0].parts[0].exact == "6"


def test_a_mistake_that_gives_the_key_is_left_out(written):
    text = source("ask 2") + source("mistake 4/2") + source("mistake 3") + source("mistake 6/2")
    assert [mistake.key.exact for mistake in written(text)[0].parts[0].mistakes] == ["3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Only text.", "asks nothing"),
        (source("drow a from 1..2"), "mine.md:2: 'drow' is not a directive"),
        (source("draw a 1..2", "ask 1"), "mine.md:2: cannot read"),
        (source("draw a from 1..3 by 0", "ask 1"), "must be positive"),
        (source("draw a, b from masses by 0.3", "ask 1"), "must divide 1"),
        (source("draw a[5] from 1..3 distinct", "ask 1"), "mine.md:2: .* enough values"),
        (source("draw a from 3..1", "ask 1"), "mine.md:2: .* enough values"),
        (source("draw a from {(1, 2), (3, 4)}", "ask 1"), "draw 2 names"),
        (source("draw a from 1..10^50", "ask 1"), "past the limit"),
        (source("level 7", "ask 1"), "is not a level"),
        (source("mistake 1"), "after an `ask`"),
        (source("ask 1", text=""), "has no question"),
        (source("ask 1", text="\n@b"), "mine.md:5: @b has not been drawn"),
        (source("ask 1", text="@{1 + "), "no closing brace"),
        (source("ask 1", text="@{" * 99 + "1" + "}" * 99), "nested more than"),
        (source("let Y ~ {1: 1/2, 2: 1/4}", "ask E[Y]"), "mine.md:2: .*3/4"),
        (source("draw a from {0}", "ask 1/@a"), "mine.md:3: .*a = 0"),
        (source("require 1 + 1", "ask 1"), "not true or false"),
        (source("ask [1, 2, 3]"), "entry"),
        (source("ask p + 1"), "not a number"),
        (source("draw a from 1..2", "ask E[Y]"), "mine.md:3: Y is not declared"),
        (source("ask 1", text=r"$\input{secret}$"), r"\\input"),
        (source("ask 1", text=r"$\begin{input}x\end{input}$"), "cannot be shown"),
        (source("ask 1", text="$^^5cinput x$"), "cannot be shown"),
        (source("ask 1", text=r"$\mathscr{F}$"), "cannot be shown"),
        (source("ask 1", text="$x}$"), "closes nothing"),
        (source("draw a from {1}", "ask 1", text=r"$\foo @a$"), r"\\foo in '\\\\foo @…'"),
        (source("draw a from {1}", "ask 1", text="$x^@a^2$"), "md:5: .* not a complete"),
        (source("ask 1", text=r"$\left( x$"), "not a complete formula"),
        ("<!-- exercise: ask 1\nQ", "never closed"),
        ("x" * 200_000, "past the limit"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_slip_is_reported_with_its_remedy(written, text, message):
    with pytest.raises(VerifierError, match=message):
        written(text)


@pytest.mark.parametrize(
    "comment",
    ["excercise: ask E[Y]", "exercise ask 2", "mistake Var(Y)", "verifier:\nlet a = 1", "solution"],
)
def test_a_directive_without_its_mark_is_not_dropped(written, comment):
    with pytest.raises(VerifierError, match=r"(?s)mine\.md:5: .* begin it with `exercise:`"):
        written(source("ask 1") + f"<!-- {comment} -->\nText")


@pytest.mark.parametrize(
    "comment", ["ask Ann", "Let Y = 1", "let $Y = 1$", "note: ask 2", "% exercise: ask 2"]
)
def test_a_remark_is_dropped(written, comment):
    (exercise,) = written(f"% exercise: ask 1\nQ\n% {comment}\n", "mine.tex")
    assert [part.question for part in exercise.parts] == ["Q"]


def test_latex_text_becomes_markdown(written):
    text = r"""\section*{Caf\'e}
A \emph{b} \textbf{c} 5\% --- ``d'' \(x\)% a comment
\begin{itemize} \item one \item two \end{itemize}
\begin{tabular}{c|c} \hline $y$ & 1 \\ p & 2 \\ \hline \end{tabular}
\begin{align*} a &= 1 \\ &= 2 \label{a} \end{align*}
% exercise: ask 1
Q
"""
    (exercise,) = written(text, "mine.tex")
    assert exercise.title == "Café"
    assert exercise.statement == (
        "A *b* **c** 5% — “d” $x$\n\n- one\n- two\n\n| $y$ | 1 |\n| :-: | :-: |\n| p | 2 |\n\n"
        "$$\\begin{aligned} a &= 1 \\\\ &= 2 \\end{aligned}$$"
    )


@pytest.mark.parametrize("command", [r"\includegraphics{a}", r"\input{a}", r"\emph{a", r"\item a"])
def test_latex_that_other_formats_cannot_show_is_refused(written, command):
    with pytest.raises(VerifierError, match=r"mine\.tex:2: "):
        written(f"% exercise: ask 1\n{command}", "mine.tex")


@pytest.mark.parametrize("name", ["exercise-bakery.md", "exercise-inspection.tex"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_gives_the_same_exercises(written, name, encoding):
    saved = (
        (EXAMPLES / name)
        .read_text()
        .replace("-->\n", "--> \n")
        .replace("\n", "\r\n")
        .encode(encoding)
    )
    clean = generate_exercises(EXAMPLES / name, count=4)
    assert export(written(saved, name, count=4), "json") == export(clean, "json")


def test_front_matter_gives_the_title_and_code_is_not_a_formula(written):
    text = '---\ntitle: "Week 1"\nauthor: A\n---\n```\nd$x < d$y\n```\n' + source("ask 1")
    (exercise,) = written(text)
    assert exercise.title == "Week 1"
    assert b"<code>d$x &lt; d$y" in export([exercise], "html")
