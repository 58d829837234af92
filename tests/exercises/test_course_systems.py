"""Moodle and Canvas exports, read back and marked as those systems' importers describe."""

import html
import io
import re
import zipfile
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from tests.exercises.samples import AWKWARD, AWKWARD_MARKDOWN, MARKING
from verifier.exact.digits import rounded
from verifier.exercises import export
from verifier.exercises.recipes import BUILT_IN

TINY = "<!-- exercise: ask 1/30000 -->Q<!-- exercise: mistake 1/31000 -->F"


@pytest.fixture
def exercises(every_level, written):
    return [*every_level, *written(MARKING), *written(TINY, "tiny.md")]


def shown_text(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def typed(key, places):
    """What students enter for the ends and the middle of each span."""
    points = [point for low, high in key.spans for point in (low, (low + high) / 2, high)]
    return [rounded(point, more) for point in points for more in (places, places + 1, places + 3)]


def fields(text):
    """Each cloze field as (is right, value, tolerance, feedback), in doubles."""
    for field in re.findall(r"\{1:NUMERICAL:(.*?)(?<!\\)\}", text, re.DOTALL):
        number = r"-?[0-9]+(?:\.[0-9]+)?"
        pattern = rf"(=|%0%)({number}):({number})(?:#(.*))?"
        answers = [re.fullmatch(pattern, a).groups("") for a in re.split(r"(?<!\\)~", field)]
        yield [(a == "=", float(b), float(c), html.unescape(d)) for a, b, c, d in answers]


def first_match(field, value):
    matches = (a for a in field if a[1] - a[2] - 1e-14 <= float(value) <= a[1] + a[2] + 1e-14)
    return next(matches, None)


def test_moodle_has_a_category_for_each_kind(every_level):
    questions = list(ElementTree.fromstring(export(every_level, "moodle", title="Week 3/4")))
    assert [q.get("type") for q in questions] == ["category", "cloze", "cloze", "cloze"] * 10
    categories = [q.findtext("category/text") for q in questions[::4]]
    assert categories == [f"$course$/top/Week 3//4/{kind}" for kind in BUILT_IN]


def test_moodle_accepts_keys_and_rejects_mistakes(exercises):
    for exercise in exercises:
        text = ElementTree.fromstring(export([exercise], "moodle")).findtext(".//questiontext/text")
        places = int(re.search(r"rounded to (\d+) places", text)[1])
        for part, field in zip(exercise.parts, fields(text), strict=True):
            assert all(first_match(field, value)[0] for value in typed(part.key, places))
            for mistake in part.mistakes:
                for value in typed(mistake.key, places):
                    is_right, _, _, feedback = first_match(field, value)
                    assert not is_right and feedback


def test_text_stays_text_in_moodle(written):
    bank = ElementTree.fromstring(export(written(AWKWARD_MARKDOWN), "moodle", title=AWKWARD))
    text = bank.findtext(".//questiontext/text")
    (((_, _, _, _), (_, _, _, feedback)),) = fields(text)
    assert "{#1}" not in text
    assert f"S {AWKWARD}" in shown_text(text) and f"Q {AWKWARD}" in shown_text(text)
    assert r"\}" not in feedback
    assert shown_text(feedback) == rf"F {AWKWARD} \(\{{\frac{{1}}{{2}}\}}\) " + "\\"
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
    for part, item in zip((p for e in exercises for p in e.parts), items, strict=True):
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


def test_text_stays_text_in_canvas(written):
    quiz = quiz_of(export(written(AWKWARD_MARKDOWN), "qti", title=AWKWARD))
    assert quiz.find("{*}assessment").get("title") == AWKWARD
    text = "".join(shown_text(e.text) for e in quiz.iterfind(".//{*}mattext"))
    assert all(f"{place} {AWKWARD}" in text for place in "SQFW")
