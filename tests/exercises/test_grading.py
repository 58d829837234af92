import pytest

from tests.exercises.samples import CASES, MARKING
from verifier.exercises import generate_exercises, grade


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    path = tmp_path_factory.mktemp("grading") / "marking.md"
    path.write_text(MARKING)
    return generate_exercises(path, count=1)[0].parts


@pytest.mark.parametrize(("index", "answer", "verdict"), CASES)
def test_verdicts(parts, index, answer, verdict):
    mark = grade(parts[index], answer)
    assert ("doubtful" if mark.is_doubtful else mark.verdict) == verdict
    assert mark.verdict == verdict.replace("doubtful", "wrong")
    assert mark.correct == (verdict in ("exact", "rounded"))


def test_a_formula_can_be_exact_or_a_mistake(parts):
    assert grade(parts[2], r"\sqrt{\log 80}/5").verdict == "exact"
    assert grade(parts[2], "2*sqrt(2*ln(80)/200)").verdict == "exact"
    assert grade(parts[2], "sqrt(log10(80))/5").feedback == "Base 10."


def test_a_rounding_that_fits_a_mistake_too_asks_for_more_digits(parts):
    assert "more digits" in grade(parts[0], "0.089").feedback


@pytest.mark.parametrize("answer", ["E[Y]", "__import__('os')", "9^9^9^9", "(" * 999, "(1, 2)"])
def test_what_is_not_a_number_is_wrong_and_says_so(parts, answer):
    mark = grade(parts[1], answer)
    assert mark.verdict == "wrong"
    assert "cannot be marked" in mark.feedback


def test_every_built_in_key_and_mistake_is_recognised(every_level):
    for part in (part for exercise in every_level for part in exercise.parts):
        assert grade(part, part.exact).verdict == "exact"
        assert grade(part, part.key.latex).verdict == "exact"
        for mistake in part.mistakes:
            assert grade(part, mistake.key.exact).verdict == "mistake"
