from collections import Counter

import pytest

from verifier.exact.errors import VerifierError
from verifier.exercises import export, generate_exercises
from verifier.exercises.recipes import BUILT_IN
from verifier.solving.model import Model

SMALL = """<!-- exercise:
level 1
draw a from 1..2
level 2
draw a from 3..9
require @a != 5
level all
ask @a^2
-->
Square @a.
"""


def test_the_count_is_spread_over_kinds_and_levels(every_level):
    shares = Counter((exercise.kind, exercise.level) for exercise in every_level)
    assert shares == {(kind, level): 1 for kind in BUILT_IN for level in (1, 2, 3)}


def test_a_larger_count_keeps_the_earlier_exercises(every_level):
    assert export(generate_exercises(count=13, seed=1), "json") == export(every_level[:13], "json")


def test_another_seed_gives_other_exercises(every_level):
    others = generate_exercises(count=10, seed=2)
    assert all(a.statement != b.statement for a, b in zip(others, every_level, strict=False))


def test_a_seed_gives_the_same_draws_in_every_release_of_python(written):
    text = (
        "<!-- exercise:\ndraw a, b from 0..999\ndraw c[3] from 1..99 distinct\nask 1\n-->@a @b @c"
    )
    questions = [exercise.parts[0].question for exercise in written(text, count=2, seed=1)]
    assert questions == ["337 684 93, 31, 60", "81 145 7, 23, 58"]


def test_one_level_can_be_asked_for():
    assert {exercise.level for exercise in generate_exercises(count=10, level=2)} == {2}


def test_a_level_that_runs_out_leaves_its_turns_to_the_others(written):
    squares = sorted(int(exercise.parts[0].exact) for exercise in written(SMALL, count=8))
    assert squares == [1, 4, 9, 16, 36, 49, 64, 81]


def test_a_kind_that_cannot_supply_the_count_says_how_many_it_has(written):
    with pytest.raises(VerifierError, match="mine has only 8 different exercises"):
        written(SMALL, count=9)


def test_draws_that_read_alike_are_one_exercise(written):
    with pytest.raises(VerifierError, match="has only 3 different"):
        written("<!-- exercise:\ndraw a, b from 1..2\nask 1\n-->@{@a + @b}", count=4)


def test_a_duplicate_is_not_solved(written, monkeypatch):
    asked, answer = [], Model.answer
    monkeypatch.setattr(Model, "answer", lambda *call: asked.append(call) or answer(*call))
    with pytest.raises(VerifierError, match=r"only 1 different exercise,.* show the values"):
        written("<!-- exercise:\ndraw a from 1..50\nask @a\n-->Q", count=2)
    assert len(asked) == 1


@pytest.mark.parametrize(
    ("values", "message"),
    [("1..6", "in 6 draws, and there are no others"), ("1..10^9", "in 3,000 draws")],
)
def test_a_constraint_that_cannot_be_met_is_named(written, values, message):
    text = f"<!-- exercise:\ndraw a from {values}\nrequire @a > 2\nrequire @a < 0\nask 1\n-->Q"
    with pytest.raises(VerifierError, match=f"mine.md:4: `require @a < 0` never held {message}"):
        written(text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": 0}, "count=0"),
        ({"count": 10**9}, "one run may have"),
        ({"level": 4}, "no level 4"),
        ({"kinds": "medain"}, "neither a kind nor a file; the kinds are median-mean"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(VerifierError, match=message):
        generate_exercises(**arguments)


def test_two_files_of_one_name_are_refused(tmp_path):
    (tmp_path / "risk.md").write_text(SMALL)
    with pytest.raises(VerifierError, match="rename one"):
        generate_exercises(["risk", tmp_path / "risk.md"])


def test_several_processes_give_the_same_exercises():
    alone, shared = (
        generate_exercises(["risk", "penalty"], count=200, processes=n) for n in (1, 2)
    )
    assert export(shared, "json") == export(alone, "json")


@pytest.mark.parametrize(
    ("text", "message"),
    [(SMALL, "has only 8 different"), (SMALL.replace("@a^2", "@b"), "@b has not been drawn")],
)
def test_several_processes_give_the_same_refusals(written, text, message):
    with pytest.raises(VerifierError, match=message):
        written(text, count=200, processes=2)


def test_levels_that_overlap_give_no_duplicates(written):
    with pytest.raises(VerifierError, match="has only 8 different"):
        written(SMALL.replace("3..9", "1..9"), count=9)
