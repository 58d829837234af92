import json
import math
from fractions import Fraction
from pathlib import Path

import pytest

from tests.testing import sound
from verifier.testing import freeze
from verifier.testing.contracts.catalog import CONTRACTS
from verifier.testing.frozen import frozen_text

VERSION_1 = Path(__file__).with_name("quantile-cases-v1.json")


def exact(number):
    assert number["double"] == float(Fraction(number["exact"]))
    return Fraction(number["exact"])


def fractions(floats):
    return [Fraction(number) for number in floats]


def test_version_1_is_still_what_is_written():
    document = freeze("quantile", convention="midpoint", seed=1, count=20, max_size=5)
    assert document == json.loads(VERSION_1.read_text())


@pytest.mark.parametrize("contract", CONTRACTS)
def test_the_text_is_json_that_loses_nothing(contract):
    document = freeze(contract, count=20)
    assert json.loads(frozen_text(document), parse_constant=pytest.fail) == document


@pytest.mark.parametrize(
    ("contract", "function"),
    [
        ("mean", sound.naive_mean),
        ("variance", sound.two_pass_variance),
        ("absolute-error", sound.absolute_error),
    ],
)
def test_answers_are_those_of_the_definition_over_fractions(contract, function):
    for case in freeze(contract, count=50)["cases"]:
        assert exact(case["value"]) == function(*map(fractions, case["input"].values()))
        ((low, high),) = case["accept"]
        assert low <= function(**case["input"]) <= high


def test_quantiles_are_those_of_the_definition_over_fractions():
    for case in json.loads(VERSION_1.read_text())["cases"] + freeze("quantile")["cases"]:
        values, weights, level = case["input"].values()
        interval = sound.minimisers(fractions(values), fractions(weights), Fraction(level))
        assert (exact(case["low"]), exact(case["high"])) == interval
        answer = sound.midpoint_quantile(values, weights, level)
        assert any(low <= answer <= high for low, high in case["accept"])


def test_fitted_values_solve_the_normal_equations():
    for case in freeze("least-squares", count=50)["cases"]:
        X, y = case["input"].values()
        fitted = list(map(exact, case["fitted"]))
        residuals = [a - b for a, b in zip(fractions(y), fitted, strict=True)]
        for column in zip(*X, strict=True):
            assert sum(a * b for a, b in zip(fractions(column), residuals, strict=True)) == 0
        assert exact(case["rss"]) == sum(residual**2 for residual in residuals)
        assert math.dist(X @ sound.scaled_svd(X, y), fitted) <= case["tolerance"]
