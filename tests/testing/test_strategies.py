from fractions import Fraction

import pytest
import sympy
from hypothesis import find, given, settings
from sympy.abc import x

from verifier.exact.errors import VerifierError
from verifier.learning import project_nested, select
from verifier.probability import Distribution, absolute
from verifier.testing import (
    bases,
    dictionaries,
    distributions,
    joint_laws,
    nested_bases,
    regression_problems,
    samples,
)


def smallest(strategy, condition):
    return find(strategy, condition, settings=settings(max_examples=300))


def rank(rows):
    return sympy.Matrix(rows).applyfunc(sympy.Rational).rank()


@given(distributions(min_size=3, max_size=5, min_value=2, max_value=5, max_denominator=1))
def test_distributions_keep_to_their_size_and_range(law):
    assert len(law.atoms) >= 3
    assert set(law.atoms) <= {2, 3, 4, 5}


@given(samples(min_size=4, max_size=6, min_value=-1, max_value=1))
def test_samples_keep_to_their_size_and_range(sample):
    assert 4 <= len(sample) <= 6
    assert all(-1 <= value <= 1 and isinstance(value, int | Fraction) for value in sample)


@given(joint_laws(min_covariates=2, max_covariates=3, max_size=2), dictionaries(max_degree=1))
def test_joint_laws_and_dictionaries_suit_selection(law, candidates):
    assert 2 <= len(law.covariate.atoms) <= 3
    assert all(len(law.given(point).atoms) <= 2 for point in law.covariate.atoms)
    assert len(select(law, candidates, absolute).risks) == len(candidates)


@given(joint_laws(), nested_bases())
def test_nested_bases_are_prefixes_that_can_be_projected_on(law, chain):
    assert chain == [chain[-1][:length] for length in range(1, len(chain) + 1)]
    assert len(project_nested(law, chain[-1])) == len(chain)


@given(bases(max_degree=2))
def test_bases_keep_to_their_degree(basis):
    assert all(sympy.degree(function, x) <= 2 for function in basis)


@given(regression_problems(min_columns=2, allow_collinear=False, allow_unlike_scales=False))
def test_regression_problems_can_be_kept_benign(problem):
    assert len(problem.X) == len(problem.y)
    assert rank(problem.X) == len(problem.X[0])
    assert all(abs(entry) <= 9 for row in problem.X for entry in row)


def test_ties_are_common():
    tied = []

    @settings(max_examples=200)
    @given(distributions(min_size=4))
    def draw(law):
        tied.append(any(not law.quantile(level).is_point for level in ("1/4", "1/2", "3/4")))

    draw()
    assert sum(tied) > len(tied) / 3


def test_a_tie_shrinks_to_two_atoms():
    law = smallest(distributions(), lambda law: not law.median().is_point)
    assert law == Distribution.from_sample([0, 1]) or law == Distribution.from_sample([0, -1])


def test_hard_designs_shrink_to_a_line():
    tall = regression_problems(min_rows=3, min_columns=2)
    collinear = smallest(tall, lambda problem: rank(problem.X) < len(problem.X[0]))
    scaled = smallest(tall, lambda problem: max(map(max, problem.X)) > 1e7)
    assert len(str(collinear)) < 100
    assert len(str(scaled)) < 120


@pytest.mark.parametrize(
    ("strategy", "options", "message"),
    [
        (distributions, {"min_size": 0}, "min_size=0"),
        (distributions, {"min_size": 4, "min_value": 0, "max_value": 2}, "widen the range"),
        (samples, {"min_value": 3, "max_value": 2}, "max_value=2"),
        (samples, {"max_value": 0.5}, "max_value=0.5"),
        (bases, {"max_degree": -1}, "max_degree=-1"),
        (regression_problems, {"min_columns": 3, "max_rows": 2, "allow_collinear": False}, "rows"),
    ],
)
def test_bad_options_are_refused(strategy, options, message):
    with pytest.raises(VerifierError, match=message):
        strategy(**options)
