"""Moodle and Canvas exports, read back and marked as those systems' importers describe."""

import html
import io
import re
import zipfile
from fnmatch import fnmatch
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from tests.exercises.samples import AWKWARD, AWKWARD_MARKDOWN, MARKING
from verifier.exact.digits import fixed, rounded
from verifier.exact.errors import VerifierError
from verifier.exercises import export, generate_exercises
from verifier.exercises.recipes import BUILT_IN
from verifier.exercises.tolerances import numeral

CHOSEN = """<!-- exercise: ask 1 > 2 -->Q
<!-- exercise: ask p + p
choices
points 3 -->Twice $p$.
<!-- exercise: mistake p -->F"""
TINY = "<!-- exercise: ask 1/30000 -->Q<!-- exercise: mistake 1/31000 -->F"


@pytest.fixture
def exercises(every_level, written):
    numbers = MARKING[: MARKING.index("<!-- exercise: ask 5/2")]
    return [*every_level, *written(numbers), *written(TINY, "tiny.md")]


def shown_text(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def typed(key, places):
    """What students enter for the ends and the middle of each span."""
    points = [point for low, high in key.spans for point in (low, (low + high) / 2, high)]
    return [rounded(point, more) for point in points for more in (places, places + 1, places + 3)]


def fields(text):
    """Each cloze field as its weight, its type and its answers: (is right, text, feedback)."""
    for weight, form, field in re.findall(r"\{(\d+):([A-Z_]+):(.*?)(?<!\\)\}", text, re.DOTALL):
        pattern = r"(=|%0%)(.*?)(?:(?<!&)#(.*))?"
        answers = [re.fullmatch(pattern, a).groups("") for a in re.split(r"(?<!\\)~", field)]
        yield int(weight), form, [(a == "=", *map(html.unescape, texts)) for a, *texts in answers]


def first_match(field, entered):
    """A numerical field takes the number that the text begins with, as a double."""
    _, form, answers = field
    for answer in answers:
        if form == "NUMERICAL":
            centre, radius = map(float, answer[1].split(":"))
            if abs(float(entered.partition("/")[0]) - centre) <= radius + 1e-14:
                return answer
        elif fnmatch(entered, answer[1]):
            return answer
    return False, "", ""


def cloze(exercise):
    return ElementTree.fromstring(export([exercise], "moodle")).findtext(".//questiontext/text")


def test_moodle_has_a_category_for_each_kind(every_level):
    questions = list(ElementTree.fromstring(export(every_level, "moodle", title="Week 3/4")))
    assert [q.get("type") for q in questions] == ["category", "cloze", "cloze", "cloze"] * len(
        BUILT_IN
    )
    categories = [q.findtext("category/text") for q in questions[::4]]
    assert categories == [f"$course$/top/Week 3//4/{kind}" for kind in BUILT_IN]


def test_moodle_accepts_keys_and_rejects_mistakes(exercises):
    for exercise in exercises:
        text = cloze(exercise)
        places = int(re.search(r"rounded to (\d+) places", text)[1])
        for part, field in zip(exercise.parts, fields(text), strict=True):
            assert all(first_match(field, numeral(value))[0] for value in typed(part.key, places))
            for mistake in part.mistakes:
                for value in typed(mistake.key, places):
                    assert not first_match(field, numeral(value))[0]
                if (number := mistake.key.number) is not None:
                    feedback = first_match(field, fixed(number, places))[2]
                    assert feedback and "\\" not in feedback
                if isinstance(number, Fraction):
                    assert not first_match(field, mistake.key.exact)[0]


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("1", ["1", "1.000", "1,0"], ["1/2", "1/3", "1.5", "10", "-1"]),
        ("median(Y)", ["1", "1.5", "2", "3.0"], ["1/2", "0.5", "3.1", "11", "1.5/9"]),
    ],
)
def test_moodle_gives_nothing_for_a_fraction_whose_numerator_is_the_key(written, key, right, wrong):
    text = f"<!-- exercise: let Y ~ {{1, 3}}\nask {key} -->Q<!-- exercise: mistake 1/2 -->F"
    (field,) = fields(cloze(*written(text)))
    assert [one for one in right + wrong if first_match(field, one)[0]] == right


def test_moodle_feedback_needs_no_typesetting_and_a_label_is_no_emoticon(written):
    feedback = r"$E[(Y - \hat\mu)^2] \le \frac{a + 1}{\sqrt{2n}}$"
    text = cloze(
        *written("<!-- exercise: ask 1 -->Q" * 8 + f"<!-- exercise: mistake 2 -->{feedback}")
    )
    assert first_match([*fields(text)][-1], "2")[2] == "E[(Y − μ̂)<sup>2</sup>] ≤ ((a + 1)/(√(2n)))"
    assert "(h)" not in text and "(h)" in shown_text(text)


def test_choices_truth_and_points_in_both_systems(written):
    (exercise,) = written(CHOSEN)
    truth, choice = fields(cloze(exercise))
    assert truth == (1, "MULTICHOICE_V", [(False, "True", ""), (True, "False", "")])
    assert choice[:2] == (3, "MULTICHOICE_V")
    assert sorted(choice[2]) == [(False, r"\(p\)", "F"), (True, r"\(2 p\)", "")]
    right = []
    for item in quiz_of(export([exercise], "qti")).iterfind(".//{*}item"):
        (ident,) = item.iterfind(".//{*}setvar/../{*}conditionvar/{*}varequal")
        right.append(item.findtext(f".//{{*}}response_label[@ident='{ident.text}']//{{*}}mattext"))
    assert right == ["False", r"\(2 p\)"]


@pytest.mark.parametrize(
    ("old", "form", "message"),
    [
        ("choices", "moodle", "Moodle cannot mark a formula"),
        ("choices", "qti", "Canvas cannot mark a formula"),
        ("points 3", "moodle", "whole number of points"),
    ],
)
def test_a_format_says_what_it_cannot_hold(written, old, form, message):
    with pytest.raises(VerifierError, match=message):
        export(written(CHOSEN.replace(old, "points 0.5")), form)


def test_text_stays_text_in_moodle(written):
    bank = ElementTree.fromstring(export(written(AWKWARD_MARKDOWN), "moodle", title=AWKWARD))
    text = bank.findtext(".//questiontext/text")
    ((_, _, (_, (_, _, feedback))),) = fields(text)
    assert "{#1}" not in text
    assert f"S {AWKWARD}" in shown_text(text) and f"Q {AWKWARD}" in shown_text(text)
    assert r"\}" not in feedback
    assert shown_text(feedback) == f"F {AWKWARD} {{(1/2)}} \\"
    assert f"W {AWKWARD}" in shown_text(bank.findtext(".//generalfeedback/text"))


def quiz_of(package):
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        files = {name: ElementTree.fromstring(archive.read(name)) for name in archive.namelist()}
        assert {entry.date_time for entry in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
    manifest = files.pop("imsmanifest.xml")
    assert {file.get("href") for file in manifest.iterfind(".//{*}file")} == set(files)
    return files[manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")]


def test_canvas_accepts_keys_and_rejects_mistakes(exercises):
    items = quiz_of(export(exercises, "qti")).findall(".//{*}item")
    assert len({item.get("ident") for item in items}) == len(items)
    parts = {f"{n}{p.label}": p for n, e in enumerate(exercises, 1) for p in e.parts}
    assert len(items) == len(parts)
    for item in items:
        part = parts[item.get("ident").rpartition("_")[2]]
        lows, highs = ([e.text for e in item.iterfind(f".//{{*}}var{s}te")] for s in "gl")
        assert all(re.fullmatch(r"-?\d+(\.\d{1,4})?", end) for end in lows + highs)
        accepted = [(Fraction(a), Fraction(b)) for a, b in zip(lows, highs, strict=True)]
        zeros = re.search(r"answer by 1([0,]+) |$", item.findtext(".//{*}mattext"))[1] or ""
        shift = zeros.count("0")
        for key, is_right in [(part.key, True), *((m.key, False) for m in part.mistakes)]:
            for value in typed(key, 3 + shift):
                assert any(a <= value * 10**shift <= b for a, b in accepted) == is_right
        linked = {e.get("linkrefid") for e in item.iterfind(".//{*}displayfeedback")}
        assert linked == {e.get("ident") for e in item.iterfind("{*}itemfeedback")}


def test_canvas_draws_each_question_from_a_group_of_variants():
    exercises = generate_exercises(["risk", "median-mean"], count=30, level=1)
    groups = quiz_of(export(exercises, "qti")).findall(".//{*}section/{*}section")
    assert [len(group.findall("{*}item")) for group in groups] == [15] * 4
    assert {group.findtext(".//{*}selection_number") for group in groups} == {"1"}


def test_text_stays_text_in_canvas(written):
    quiz = quiz_of(export(written(AWKWARD_MARKDOWN), "qti", title=AWKWARD))
    assert quiz.find("{*}assessment").get("title") == AWKWARD
    text = "".join(shown_text(e.text) for e in quiz.iterfind(".//{*}mattext"))
    assert all(f"{place} {AWKWARD}" in text for place in "SQFW")
