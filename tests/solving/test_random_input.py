"""Seeded random input for `solve` and `check`. `tests.solving.fuzz` runs the same for longer."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from tests.solving import trials
from verifier.solving import asking
from verifier.solving.queries import VOCABULARY


def outcomes_of(trial, seeds):
    outcomes = Counter()
    for seed in seeds:
        log = []
        try:
            outcomes.update(trial(Random(seed), log))
        except Exception as error:
            error.add_note("\n".join([f"seed {seed!r}:", *log]))
            raise
    return outcomes


def test_answers_agree_with_brute_force():
    outcomes = outcomes_of(trials.solve_trial, range(200))
    assert outcomes["solve answered"] > 150
    assert outcomes["point agrees"] > 300
    assert outcomes["point outside the provisos"] > 0


def test_no_true_claim_is_wrong_and_no_false_one_exact():
    outcomes = outcomes_of(trials.check_trial, range(100))
    assert outcomes["true claim exact"] > 65
    assert outcomes["false claim wrong"] > 65


@pytest.mark.parametrize("trial", [trials.ill_sorted_trial, trials.damaged_trial])
def test_bad_input_is_answered_or_refused(trial):
    outcomes = outcomes_of(trial, range(150))
    assert outcomes["bad input answered"] > 5
    assert outcomes["bad input refused"] > 75


def test_every_query_word_survives_any_arguments():
    outcomes = Counter()
    for word in sorted(VOCABULARY.words):
        seeds = [f"{word} {n}" for n in range(3)]
        outcomes += outcomes_of(lambda *both, w=word: trials.ill_sorted_trial(*both, w), seeds)
    assert outcomes["bad input answered"] > 5


@pytest.mark.parametrize("trial", [trials.solve_trial, trials.check_trial])
def test_a_planted_fault_is_found(monkeypatch, trial):
    answer = asking.QueryRecord.answer

    def without_conditions(record, query, env):
        return answer(record, replace(query, events=()), env)

    monkeypatch.setattr(asking.QueryRecord, "answer", without_conditions)
    with pytest.raises(trials.Disagreement):
        outcomes_of(trial, range(100))
