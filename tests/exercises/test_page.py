"""The practice page, in a real browser."""

import os
import shutil

import pytest

from tests.exercises.samples import AWKWARD, AWKWARD_MARKDOWN, CASES, MARKING
from verifier.exercises import export

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync"""
SUBMIT = """return arguments[0].map(([index, answer]) => {
    const form = document.forms[index];
    form.querySelector("input").value = answer;
    form.requestSubmit();
    return form.dataset.verdict;
})"""

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs chromium and chromedriver")


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    for flag in FLAGS.split():
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


@pytest.fixture
def page(browser, tmp_path):
    def visit(exercises, **options):
        path = tmp_path / "practice.html"
        path.write_bytes(export(exercises, "html", **options))
        browser.get(path.as_uri())
        return browser

    yield visit
    # A script error or a blocked request would be logged.
    assert browser.get_log("browser") == []


def test_the_page_marks_as_python_does(page, written):
    verdicts = page(written(MARKING)).execute_script(SUBMIT, CASES)
    assert [(*case[:2], verdict) for case, verdict in zip(CASES, verdicts, strict=True)] == CASES


def test_a_student_answers_and_opens_the_solution(page, written):
    find = page(written(MARKING)).find_element
    box, feedback = find("tag name", "input"), find("class name", "feedback")
    box.send_keys("1/3\n")
    assert feedback.text == "Total risk."
    box.clear()
    box.send_keys("8/90")
    assert feedback.text == ""
    find("tag name", "button").click()
    assert (feedback.text, find("id", "score").text) == ("Right.", "1 of 8 right")
    assert "Answer:" not in find("tag name", "main").text
    find("tag name", "summary").click()
    assert "Answer:" in find("tag name", "main").text


def test_built_in_keys_are_right_and_every_formula_is_typeset(page, every_level):
    browser = page(every_level)
    keys = [part.key for exercise in every_level for part in exercise.parts]
    answers = [(index, key.decimal or key.exact) for index, key in enumerate(keys)]
    assert set(browser.execute_script(SUBMIT, answers)) == {"exact", "rounded"}
    text = browser.execute_script("return document.querySelector('main').textContent")
    assert not set(text) & set("\\$&_")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_text_stays_text_in_the_page(page, written):
    browser = page(written(AWKWARD_MARKDOWN), title=AWKWARD)
    browser.execute_script(SUBMIT, [(0, "3")])
    text = browser.execute_script("return document.querySelector('main').textContent")
    assert browser.title == AWKWARD
    assert all(f"{place} {AWKWARD}" in text for place in "TSQFW")
    assert browser.find_elements("css selector", "main script, main b") == []
