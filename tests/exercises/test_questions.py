"""The types of question, follow-through routes, and the working that is handed out."""

import re

import pytest

from tests.exercises.test_authoring import source
from verifier.exact.errors import VerifierError
from verifier.exercises import export, grade
from verifier.exercises.follow_through import own_keys
from verifier.exercises.prose.to_html import for_page

CHOICE = (
    source("draw a from 1..40", "ask 2*@a", "choices", "points 1.5", text="Twice @a.")
    + source("mistake @a + 2", text="Added.")
    + source("mistake @a^2 + 100", text="Squared.")
)
POINTS = "let (X, Y) ~ sample((0, 1), (1, 3), (2, 2), (3, 6))", "let S = [1, x]"


def test_every_variant_has_all_its_choices_in_an_order_of_its_own(written):
    parts = [exercise.parts[0] for exercise in written(CHOICE, count=39)]
    assert "Twice 2." not in [part.question for part in parts]  # where 2a is a + 2
    assert {len({choice.shown for choice in part.choices}) for part in parts} == {3}
    assert {part.right_letter for part in parts} == set("ABC")
    for part in parts:
        marks = {letter: grade(part, f"({letter.lower()})") for letter in "ABC"}
        assert [letter for letter, mark in marks.items() if mark.correct] == [part.right_letter]
        assert {mark.feedback for mark in marks.values()} == {"Right.", "Added.", "Squared."}
        assert grade(part, "D").is_doubtful and grade(part, "A or B").is_doubtful


def test_a_digit_that_may_count_the_choices_is_doubtful(written):
    (exercise,) = written(source("ask 1", "choices") + source("mistake 7"))
    (part,) = exercise.parts
    is_first = part.right_letter == "A"
    assert [grade(part, digit).is_doubtful for digit in "127"] == [not is_first] * 2 + [False]


def test_irrational_choices_look_alike(written):
    text = source("ask sqrt(2)", "choices") + source("mistake 1.4142") + source("mistake 3/2")
    shown = sorted(choice.shown for choice in written(text)[0].parts[0].choices)
    assert shown == ["$1.4142$", "$1.41421$", "$1.5$"]


def test_true_or_false(written):
    (exercise,) = written(source("ask 1 > 2") + source("mistake 1 <= 2", text="Turned."))
    answers = ["false", "F", "No.", "TRUE", "0", "false?", "t or f"]
    marks = [grade(exercise.parts[0], answer) for answer in answers]
    assert [mark.verdict for mark in marks[:4]] == ["exact"] * 3 + ["mistake"]
    assert all(mark.is_doubtful for mark in marks[4:])
    assert b"True or false?" in export([exercise], "latex-sheet")


@pytest.mark.parametrize(
    ("declarations", "key", "right", "wrong", "doubtful"),
    [
        (["let t > 0"], "1 - exp(-2t)", "1 - 1/e^(2t)", "1 - e^(-t)", "1 - exp(-2x)"),
        (["let t > 0"], "t", "sqrt(t^2)", "t + 1", "t ± 1"),
        ([], "t", "(t^3)^(1/3)", "t^2", "sqrt(t^2)"),
        (["let t > 100"], "t^2 - 1", "(t - 1)(t + 1)", None, "t^2 - 1 or t"),
        (["let t > 0"], "log(2t)", "ln(2) + ln(t)", "2 ln(t)", "0.693 + ln(t)"),
        ([], "t/3", "2t/6", "3t", "0.333t"),
        ([], "choose(t, 2)", "t(t-1)/2", "t(t+1)/2", "t/2(t-1)"),
    ],
)
def test_a_formula_is_marked_within_its_range(written, declarations, key, right, wrong, doubtful):
    (part,) = written(source(*declarations, f"ask {key}", text="In $t$."))[0].parts
    assert grade(part, right).verdict == "exact"
    assert grade(part, doubtful).is_doubtful
    if wrong:
        assert grade(part, wrong).feedback == "That is not the answer."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (source("ask 1", "points two"), "not a number of points"),
        (source("points 2", "ask 1"), "after an `ask`"),
        (source("ask 1", "choices"), "give it 1 to 25 `mistake`"),
        (source("ask 1", "choices 2, 3"), "stands alone"),
        (source("ask 1", "choices") + source("mistake 2/2"), "md:3: .* never all differed"),
        (source("ask 1 > 0") + source("mistake 2"), "comparisons, or neither"),
        (source("draw a from 1..2", "ask a + 1", text="$a = @a$"), "write a drawn value as @a"),
        (source("ask 1", text="$p$") + source("mistake p"), "the key is a number"),
        (source("ask sqrt(2)") + source("ask 2", "follow sqrt(2)"), "another way to the same key"),
        (source("ask sqrt(2)") + source("ask 2", "follow 1 + 1"), "uses no earlier answer"),
    ],
)
def test_a_slip_in_a_question_is_reported(written, text, message):
    with pytest.raises(VerifierError, match=message):
        written(text)


def test_a_number_in_a_later_query_is_no_use_of_an_earlier_answer(written):
    (exercise,) = written(source("ask 2") + source("ask 2*5") + source("ask (2*5)^2"))
    assert [part.follow for part in exercise.parts] == [(), (), ("(@b)^2",)]


def test_a_point_of_an_interval_is_not_followed(written):
    text = source("let Y ~ {1, 5}", "ask median(Y)") + source("ask high(median(Y))")
    assert written(text)[0].parts[1].follow == ()


def test_an_earlier_answer_is_followed_into_a_law(written):
    text = source("let m = 6/2", "let N ~ Poisson(m)", "ask m") + source("ask P(N = 0)")
    (exercise,) = written(text)
    (key,) = own_keys(*exercise.parts[1].follow, exercise.declarations, {"a": ["5"]})
    assert key.exact == "exp(-5)"


def test_the_working_reuses_an_earlier_part_and_keeps_names(written):
    law = "let Y ~ {0: 0.2, 4: 0.5, 10: 0.3}", "let v = Var(Y)"
    text = source(*law, "ask E[Y]", text=r"Find $\mu$.") + source("ask v", text="And the spread?")
    first, second = (part.solution for part in written(text)[0].parts)
    assert r"\mu = E[Y] =" in first.replace("&", "")
    assert second.startswith("From (a), $E[Y] = 5$.") and r"0.5 \cdot 4 +" not in second
    assert r"v = \operatorname{Var}(Y)" in second.replace("&", "")


@pytest.mark.parametrize(
    ("declarations", "query", "shown"),
    [
        (POINTS, "entry(coefficients(S), 2)", r"\frac{5}{4} \beta_{2} = \frac{7}{4}"),
        ((*POINTS, "let b = coefficients(S)"), "b_2", r"\frac{5}{4} \beta_{2} = \frac{7}{4}"),
        (POINTS, "total_risk(S)", r"\left(-\frac{17}{10}\right)^{2}"),
        (POINTS, "approximation_error(S)", r"\left(-\frac{17}{10}\right)^{2}"),
        (["let X ~ Hypergeometric(20, 6, 4)"], "P(X >= 3)", r"\binom{6}{3}"),
    ],
)
def test_the_working_is_a_teachers(written, declarations, query, shown):
    solution = written(source(*declarations, f"ask {query}"))[0].solution
    assert shown in solution and "Computed exactly" not in solution and "Var" not in solution


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (r"\text{the \textbf{net} cost}", "the net cost"),
        (r"5 \text{ @w}", "5 a%b cm"),
        (r"\text{if $x>@n$}", "if x>3"),
    ],
)
def test_words_in_a_formula_are_shown_as_written(written, formula, words):
    text = source('draw w, n from {("a%b cm", 3)}', "ask 1", text=f"${formula}$")
    page = for_page(written(text)[0].parts[0].question)
    assert re.sub("<[^>]*>", "", page).replace("\xa0", " ").replace("&gt;", ">") == words
