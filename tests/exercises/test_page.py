"""The practice page, in real browsers."""

import io
import re
from pathlib import Path

import pytest

from tests.exercises.browsers import visit
from tests.exercises.samples import AWKWARD, AWKWARD_MARKDOWN, CASES, MARKING
from verifier.exercises import export, generate_exercises

ENTER = "\ue007"  # as WebDriver spells the key
QUIZ = Path(__file__).parents[2] / "docs" / "examples" / "exercise-quiz.md"
SUBMIT = """return arguments[0].map(([index, answer]) => {
    const form = document.forms[index];
    form.elements.answer.value = answer;
    form.requestSubmit();
    return form.hasAttribute("data-doubtful") ? "doubtful" : form.dataset.verdict;
})"""
TALL = r"""$$\sqrt{\frac{\frac{1}{2}}{\frac{3}{4}}}
\quad \left(\frac{\frac{1}{2}}{\frac{3}{4}}\right)$$
<!-- exercise: ask 1 -->Q"""


@pytest.fixture
def page(browser, tmp_path, request):
    def opened(exercises, width=None, edit=bytes, title=None):
        path = tmp_path / "practice.html"
        # A title of its own keeps each test's stored answers apart.
        path.write_bytes(edit(export(exercises, "html", title=title or request.node.name)))
        visit(browser, path, width)
        return browser

    yield opened
    if browser.name != "firefox":  # a script error or a blocked request would be logged
        assert browser.get_log("browser") == []


def test_the_page_marks_as_python_does(page, written):
    verdicts = page(written(MARKING)).execute_script(SUBMIT, CASES)
    assert [(*case, got) for case, got in zip(CASES, verdicts, strict=True) if got != case[2]] == []


def test_a_student_answers_and_opens_one_solution(page, written):
    find = page(written(MARKING), width=390).find_element
    box, feedback = find("tag name", "input"), find("class name", "feedback")
    box.send_keys("1/3", ENTER)
    assert feedback.text == "Total risk."
    box.clear()
    box.send_keys("8/90")
    assert feedback.text == ""
    find("css selector", "form button").click()
    assert feedback.text == "Right." and find("id", "score").text.startswith("1 of ")
    assert "Answer:" not in find("tag name", "main").text
    find("tag name", "summary").click()
    assert find("tag name", "main").text.count("Answer:") == 1


def test_the_page_shows_how_it_read_a_formula(page, written):
    browser = page(written(MARKING))
    browser.execute_script(SUBMIT, [(2, "sqrt(2*log(60)/600)")])
    reading = browser.find_elements("class name", "reading")[2]
    assert reading.get_attribute("textContent") == "Read as 2⋅ln(60)600≈0.116824"
    assert reading.find_elements("css selector", "msqrt mfrac")


def test_work_of_every_type_is_kept_across_a_reload(page):
    (exercise,) = generate_exercises(QUIZ, count=1)
    mean, _, variance, truth, formula = exercise.parts
    browser = page([exercise])
    answers = [mean.exact, "1000", variance.mistakes[0].key.exact, truth.exact, formula.exact]
    verdicts = browser.execute_script(SUBMIT, list(enumerate(answers)))
    assert verdicts == ["exact", "wrong", "mistake", "exact", "exact"]
    state = "return [...document.forms].map((f) => [f.elements.answer.value, f.dataset.verdict])"
    visit(browser, Path(browser.current_url.removeprefix("file://")))
    assert browser.execute_script(state) == list(map(list, zip(answers, verdicts, strict=True)))
    assert browser.find_element("id", "score").text == "3 of 5 right, 5 of 8 points"
    browser.find_element("id", "restart").click()
    browser.switch_to.alert.accept()
    browser.refresh()
    assert browser.execute_script(state) == [["", ""]] * 5


def test_built_in_keys_are_right_and_every_formula_is_typeset(page, every_level):
    browser = page(every_level)
    keys = list(enumerate(part.key for exercise in every_level for part in exercise.parts))
    decimals = [(index, key.decimal or key.exact) for index, key in keys]
    assert set(browser.execute_script(SUBMIT, decimals)) == {"exact", "rounded"}
    for form in ("exact", "latex"):
        answers = [(index, getattr(key, form)) for index, key in keys]
        verdicts = browser.execute_script(SUBMIT, answers)
        assert [one for one, got in zip(answers, verdicts, strict=True) if got != "exact"] == []
    text = browser.execute_script("return document.querySelector('main').textContent")
    assert not set(text) & set("\\$&_")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_on_a_phone_formulas_wrap_or_show_that_they_scroll(page, every_level):
    width, outside, scrolling, formulas = page(every_level, width=390).execute_script("""
        document.querySelectorAll("details").forEach((one) => { one.open = true; });
        const all = [...document.querySelectorAll("math")];
        const wide = all.filter((one) => one.getBoundingClientRect().right > 390);
        const hasCue = (one) => {
            const box = one.closest("p, li, table"), style = getComputedStyle(box);
            return style.overflowX === "auto" && style.backgroundAttachment.includes("local");
        };
        const page = document.documentElement;
        return [page.scrollWidth, wide.length, wide.filter(hasCue).length, all.length];""")
    assert width <= 390
    assert outside == scrolling < formulas / 50


def reaches(browser):
    """How much of its fraction's height the ink of a root sign, and of a bracket, covers."""
    image = pytest.importorskip("PIL.Image")
    shares = []
    for fraction in browser.find_elements("css selector", ".display :not(mfrac *) > mfrac")[:2]:
        browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", fraction)
        box = browser.execute_script("return arguments[0].getBoundingClientRect()", fraction)
        screen = image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("L")
        strip = screen.crop((box["left"] - 18, box["top"], box["left"] - 2, box["bottom"]))
        _, inked_rows = strip.point(lambda grey: grey < 200).getprojection()
        shares.append(sum(inked_rows) / len(inked_rows))
    return shares


def test_a_root_and_a_bracket_reach_their_fraction_with_no_maths_font(page, written):
    browser = page(written(TALL))
    root, bracket = reaches(browser)
    assert root > 0.9 and bracket > 0.8
    if browser.name != "firefox":  # which scales the glyph of a text font
        page(written(TALL), edit=lambda html: re.sub(rb"@font-face.*", b"", html))
        assert max(reaches(browser)) < 0.7


def test_text_stays_text_in_the_page(page, written):
    browser = page(written(AWKWARD_MARKDOWN), title=AWKWARD)
    browser.execute_script(SUBMIT, [(0, "<b>3</b>"), (0, "3")])
    text = browser.execute_script("return document.querySelector('main').textContent")
    assert browser.title == AWKWARD
    assert all(f"{place} {AWKWARD}" in text for place in "TSQFW")
    assert browser.find_elements("css selector", "main script, main b") == []
