"""The built-in kinds."""

import re
from fractions import Fraction

import pytest

from tests.exercises import brute_force
from verifier.documents.checker import check_text
from verifier.exact.digits import rounded
from verifier.exercises import export, generate_exercises, grade
from verifier.exercises.draws import rational_value
from verifier.exercises.follow_through import own_keys
from verifier.exercises.recipes import BUILT_IN
from verifier.solving.model import Model


@pytest.fixture(scope="module", params=BUILT_IN)
def variants(request):
    return generate_exercises(request.param, count=24, seed=7)


def test_keys_agree_with_brute_force_on_the_statement(variants):
    for exercise in variants:
        for part, expected in zip(exercise.parts, brute_force.keys(exercise), strict=True):
            (span,) = part.key.spans
            for end, true in zip(span, expected, strict=True):
                if isinstance(end, Fraction):
                    assert end == true, (exercise.statement, part.question)
                else:
                    assert rounded(end, 40) == rounded(true, 40)


def test_declarations_and_queries_give_the_keys_again(variants):
    for exercise in variants[:6]:
        model = Model()
        for declaration in exercise.declarations:
            model.declare(declaration)
        for part in exercise.parts:
            assert model.answer(part.query).exact == part.exact


def test_variants_differ_and_cover_three_levels(variants):
    assert len({exercise.wording for exercise in variants}) == len(variants)
    assert len({exercise.declarations for exercise in variants}) >= len(variants) * 3 / 4
    assert [exercise.level for exercise in variants[:6]] == [1, 2, 3, 1, 2, 3]


def test_every_part_knows_a_mistake_and_works_its_way_to_the_key(variants):
    for part in (part for exercise in variants for part in exercise.parts):
        assert part.mistakes, part.question
        assert "=" in part.solution
        endings = [part.key.latex, part.key.decimal] if part.key.decimal else ["median"]
        if isinstance(part.key.number, Fraction):
            endings.append(rational_value(part.key.number, as_decimal=True).latex)
        elif part.key.number:
            endings += "e^", r"\Phi"
        assert any(ending in part.solution[-200:] for ending in endings), part.solution


def test_each_route_gives_the_key_from_the_right_earlier_answers(variants):
    for exercise in variants[:6]:
        right = {part.label: [part.exact] for part in exercise.parts}
        for part in exercise.parts:
            for route in part.follow:
                (key,) = own_keys(route, exercise.declarations, right)
                assert grade(part, key.exact).correct, route


def test_fractions_can_be_worked_by_hand(variants):
    ends = (end for e in variants for part in e.parts for span in part.key.spans for end in span)
    # Problems in decimals are worked on a calculator.
    largest = {"bayes-rule": 10**4, "counts": 10**7, "density": 10**4, "likelihood": 1600}.get(
        variants[0].kind, 400
    )
    assert all(end.denominator <= largest for end in ends if isinstance(end, Fraction))


@pytest.mark.parametrize(("form", "name"), [("markdown", "key.md"), ("latex", "key.tex")])
def test_check_confirms_the_solutions(variants, form, name):
    report = check_text(export(variants[:12], form).decode(), name)
    assert not report.errors
    assert [claim.text for claim in report.claims if claim.verdict in ("wrong", "loose")] == []
    assert report.summary["exact"] + report.summary["rounded"] >= 12


def test_check_would_notice_a_slip_in_a_solution(every_level):
    solution = every_level[0].solution
    slipped, changes = re.subn(r"= (?=[0-9]|\\frac)", "= 1 + ", solution, count=1)
    assert changes and check_text(slipped, "key.md").summary["wrong"]
