"""Problems of the kinds that first courses set, each with an answer that was verified apart."""

import json
from pathlib import Path

import pytest
import sympy

from verifier import solve

PROBLEMS = list(
    map(json.loads, Path(__file__).with_name("problems.jsonl").read_text().splitlines())
)


def as_number(value, problem):
    """At the values that the problem gives its letters."""
    value = sympy.sympify(value)
    at = {one: sympy.Rational(problem["at"][one.name]) for one in value.free_symbols}
    return float(value.xreplace(at).evalf(30))


def value_of(answer):
    return answer.decimal(20) or answer.value


@pytest.mark.parametrize("problem", PROBLEMS, ids=range(len(PROBLEMS)))
def test_a_problem_has_its_answer(problem):
    found = as_number(value_of(*solve(problem["let"], [problem["query"]])), problem)
    assert found == pytest.approx(float(problem["decimal"]), rel=1e-12)
