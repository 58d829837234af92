import functools
import math
import statistics
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from tests.testing import faulty, faulty_of_data, sound
from verifier.exact.errors import VerifierError
from verifier.probability import Distribution
from verifier.testing import Statistic, assert_conforms, audit

quick = functools.partial(audit, count=100)


def calls_made(function, contract, **options):
    calls = []

    @functools.wraps(function)
    def spy(*arguments):
        calls.append(arguments)
        return function(*arguments)

    assert quick(spy, contract, **options).passed
    return calls


def test_a_seed_repeats_a_run():
    runs = [calls_made(sound.naive_mean, "mean", seed=seed) for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


def test_assert_conforms_raises_the_whole_finding():
    with pytest.raises(AssertionError) as raised:
        assert_conforms(faulty.keeps_zero_weights, "quantile", count=500)
    for part in ("zero weights", "weights=[0.0, 1.0]", "exact", "received", "4ε", "def test_"):
        assert part in str(raised.value)


@pytest.mark.parametrize(
    "wrap", [np.float64, np.longdouble, np.array, np.atleast_2d, Fraction, Decimal, lambda x: [x]]
)
def test_any_kind_of_number_is_read(wrap):
    assert quick(lambda values: wrap(statistics.fmean(values)), "mean").passed


@pytest.mark.parametrize(
    "answer", [math.nan, math.inf, None, "1.0", [], [1.0, 2.0], 1j, {}, np.ma.masked]
)
def test_anything_else_is_a_finding(answer):
    assert quick(lambda values: answer, "mean").counterexample.property == "invalid answer"


def test_printing_warning_and_mutating_are_no_faults(capsys):
    def unruly(values):
        print("working")
        warnings.warn("deprecated", DeprecationWarning, stacklevel=1)
        median = statistics.median(values)
        values.clear()
        return median

    with warnings.catch_warnings(action="error"):
        assert quick(unruly, "median").passed
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("error", [ZeroDivisionError, SystemExit, RecursionError])
def test_an_exception_is_a_finding(error):
    def fragile(values):
        if len(values) > 2:
            raise error("too many")
        return statistics.fmean(values)

    finding = quick(fragile, "mean").counterexample
    assert finding.received == f"{error.__name__}: too many"
    assert finding.input == {"values": [0.0, 0.0, 0.0]}


def test_a_variant_that_is_only_judged_more_leniently_is_not_blamed():
    finding = audit(
        sound.normalising_median, "median", convention="lower", count=1000
    ).counterexample
    assert finding.property == "mass exactly at the level"


def test_a_long_answer_is_cut_not_dropped():
    assert quick(lambda values: 10**1000, "mean").counterexample.received.startswith("1000")


def test_an_endless_loop_is_a_finding():
    def endless(values):
        while True:
            pass

    assert quick(endless, "mean", time_limit=0.05).counterexample.property == "time limit"


@pytest.mark.parametrize(
    ("function", "contract", "hint"),
    [
        (statistics.variance, "variance", "--ddof 1"),
        (np.quantile, "quantile", "--method linear"),
        (
            functools.partial(faulty_of_data.quantile_of_kind, kind="hazen"),
            "quantile",
            "--method hazen",
        ),
        (faulty.single_precision_mean, "mean", "--dtype float32"),
        (sound.first_minimising_row, "median", "--convention any"),
        (sound.best_by_squares, "selection", "--loss squared"),
    ],
)
def test_a_setting_that_explains_a_failure_is_suggested(function, contract, hint):
    (note,) = audit(function, contract, count=300).counterexample.notes
    assert hint in note


@pytest.mark.parametrize("dtype", ["float32", np.float32, np.dtype("float32")])
def test_arrays_have_the_type_asked_for(dtype):
    calls = calls_made(sound.naive_mean, "mean", dtype=dtype)
    assert {array.dtype for call in calls for array in call} == {np.dtype("float32")}


@pytest.mark.parametrize(
    ("options", "holds"),
    [
        ({"min_size": 3, "max_size": 4}, lambda v, w: 3 <= len(v) <= 4),
        ({"min_value": 0.5}, lambda v, w: min(v) >= 0.5),
        ({"min_value": 0, "max_value": 1}, lambda v, w: 0 <= min(v) <= max(v) <= 1),
        ({"assume": "positive-weights"}, lambda v, w: min(w) > 0),
        ({"assume": "integer-weights"}, lambda v, w: all(map(float.is_integer, w))),
        ({"assume": "normalized-weights"}, lambda v, w: math.isclose(sum(w), 1)),
        ({"assume": ["sorted", "distinct"]}, lambda v, w: v == sorted(set(v))),
        ({"assume": ["distinct", "normalized-weights"]}, lambda v, w: math.isclose(sum(w), 1)),
        ({"where": lambda values, weights: weights[0] > 0}, lambda v, w: w[0] > 0),
    ],
)
def test_no_call_leaves_the_inputs_asked_for(options, holds):
    assert all(holds(*call) for call in calls_made(sound.lower_quantile, "median", **options))


@pytest.mark.parametrize("where", [lambda values: values[0] > 0, lambda weights: weights[0] > 0])
def test_one_predicate_serves_weighted_and_unweighted_calls(where):
    assert quick(statistics.fmean, "mean", where=where).passed


def test_shrinking_keeps_to_the_inputs_asked_for():
    found = audit(faulty.interpolating, "median", min_size=3, min_value=5).counterexample.input
    assert len(found["values"]) == 3
    assert min(found["values"]) >= 5


def test_narrowing_excuses_a_documented_limit():
    assert quick(faulty.keeps_zero_weights, "quantile", assume="interior-level", ignore="undefined")
    assert quick(np.linalg.lstsq, "least-squares", assume=["like-scales", "intercept"]).passed


def test_a_contract_of_ones_own():
    deviation = Statistic("standard-deviation", Distribution.standard_deviation)
    assert quick(statistics.pstdev, deviation).passed
    assert not quick(statistics.pvariance, deviation).passed


def test_a_contract_of_ones_own_may_be_in_other_units():
    second_moment = Statistic("second-moment", lambda Y: Y.variance() + Y.mean() ** 2)
    assert audit(lambda values: np.mean(np.square(values)), second_moment, count=500).passed
    assert not quick(lambda values: np.mean(np.float32(values) ** 2), second_moment).passed


@pytest.mark.parametrize(
    "contract",
    [
        Statistic("interval", Distribution.median),
        Statistic("inexact", lambda Y: float(Y.mean())),
        Statistic("two-parameters", lambda values, weights: 0),
        Statistic("bare-tolerance", Distribution.mean, tolerance=1e-9),
    ],
)
def test_a_broken_contract_is_refused(contract):
    with pytest.raises(VerifierError, match=f"the contract {contract.name} failed on"):
        quick(statistics.fmean, contract)


def test_a_solver_may_return_its_coefficients_first_in_a_tuple():
    assert quick(lambda X, y: (sound.scaled_svd(X, y), None, 3), "least-squares").passed


@pytest.mark.parametrize(
    ("contract", "options", "message"),
    [
        ("mode", {}, "choose from mean"),
        ("mean", {"convention": "lower"}, "does not apply to mean"),
        ("median", {"convention": "middle"}, "choose from lower"),
        ("mean", {"seeds": 1}, "seeds=1 is not an option"),
        ("mean", {"count": 0}, "count=0"),
        ("mean", {"max_size": 10**9}, "past the limit"),
        ("mean", {"min_value": 1, "max_value": 0}, "widen the range"),
        ("mean", {"min_value": "0"}, "min_value='0'"),
        ("mean", {"time_limit": Fraction(1, 2)}, "an int or a float"),
        ("mean", {"weighted": "no"}, "True or False"),
        ("mean", {"assume": 3}, "assume=3"),
        ("mean", {"where": 3}, "where=3"),
        ("mean", {"where": lambda v, w: True}, "among values, weights"),
        ("mean", {"dtype": "float16"}, "float16"),
        ("mean", {"assume": "full-rank"}, "which mean does not take"),
        ("mean", {"where": lambda **_: False}, "narrow the inputs less"),
    ],
)
def test_bad_options_are_refused(contract, options, message):
    with pytest.raises(VerifierError, match=message):
        audit(sound.naive_mean, contract, **options)
