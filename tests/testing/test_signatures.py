import math
import statistics
from fractions import Fraction

import numpy as np
import pytest

from tests.testing import sound
from verifier.exact.errors import VerifierError
from verifier.testing import audit


@pytest.mark.parametrize(
    ("function", "contract", "call"),
    [
        (statistics.pvariance, "variance", "f(values)"),
        (statistics.fmean, "mean", "f(values, weights=weights)"),
        (np.mean, "mean", "f(values)"),
        (np.average, "mean", "f(values, weights=weights)"),
        (lambda a, b: 0, "mean", "f(values, weights)"),
        (lambda a, p=None: 0, "mean", "f(values, p=weights)"),
        (lambda a, p: 0, "quantile", "f(values, level)"),
        (lambda a, p, q: 0, "quantile", "f(values, weights, level)"),
        (lambda a, b, c: 0, "quantile", "f(values, weights, level)"),
        (lambda a, b, c=0.5: 0, "quantile", "f(values, weights, c=level)"),
        (lambda a, q, w: 0, "quantile", "f(values, level, weights)"),
        (lambda a, probs, p: 0, "quantile", "f(values, weights, level)"),
        (lambda a, ps, t=0.5: 0, "quantile", "f(values, weights, t=level)"),
        (lambda a, p, probs=None: 0, "quantile", "f(values, level, probs=weights)"),
        (lambda weights, values: 0, "mean", "f(weights, values)"),
        (lambda level, data: 0, "quantile", "f(level, values)"),
        (lambda y_pred, y_true, t: 0, "pinball-error", "f(y_pred, y_true, level)"),
        (lambda y, X: 0, "least-squares", "f(y, X)"),
        (lambda axis=0, values=(): 0, "mean", "f(values=values)"),
        (lambda a, min_count=1: 0, "mean", "f(values)"),
        (lambda a, reweight=True, w=None: 0, "mean", "f(values, w=weights)"),
        (lambda a, b=0.5: 0, "quantile", "f(values, b=level)"),
        (lambda a, b=None, /: 0, "mean", "f(values)"),
        (
            lambda y, p, *, sample_weight=None, alpha=0.5: 0,
            "pinball-error",
            "f(y_true, y_pred, sample_weight=weights, alpha=level)",
        ),
        (lambda *arguments: statistics.median(*arguments), "median", "f(values)"),
        (lambda *arguments: sound.naive_mean(*arguments), "mean", "f(values, weights)"),
        (math.fsum, "mean", "f(values)"),
        (lambda A, b, lam, sample_weight=None: 0, "ridge", "f(X, y, alpha, sample_weight=weights)"),
        (lambda y, x: 0, "Corr(X, Y)", "f(y, x)"),
        (lambda data, t, p=1: 0, "P(X > t)", "f(x, t)"),
    ],
)
def test_arguments_go_where_the_signature_says(function, contract, call):
    assert audit(function, contract, count=1).call == call


def test_optional_weights_are_tried_both_ways():
    def wrong_without_weights(values, weights=None):
        return 0.0 if weights is None else sound.naive_mean(values, weights)

    assert "weights" not in audit(wrong_without_weights, "mean", count=50).counterexample.input
    assert audit(wrong_without_weights, "mean", weighted=True, count=100).passed


def test_weighted_overrides_an_unknown_name():
    assert audit(lambda a, b=None: 0, "mean", weighted=True, count=1).call == "f(values, b=weights)"


@pytest.mark.parametrize(
    ("function", "contract", "options"),
    [
        (statistics.median, "quantile", {}),
        (statistics.median, "median", {"weighted": True}),
        (statistics.median, "least-squares", {}),
        (sound.naive_mean, "mean", {"weighted": False}),
        (sound.pinball_error, "mean", {}),
    ],
)
def test_a_signature_that_cannot_fit_is_refused_not_flagged(function, contract, options):
    with pytest.raises(VerifierError, match="cannot be called as"):
        audit(function, contract, **options)


def _explained(truth, guesses):
    truth, guesses = (list(map(Fraction, column)) for column in (truth, guesses))
    mean = sum(truth) / len(truth)
    missed = sum((a - b) ** 2 for a, b in zip(truth, guesses, strict=True))
    return float(1 - missed / sum((a - mean) ** 2 for a in truth))


@pytest.mark.parametrize(
    "r2",
    [
        lambda predictions, targets: _explained(targets, predictions),
        lambda y_hat, y: _explained(y, y_hat),
        lambda a, labels: _explained(labels, a),
        lambda pred_labels, true_labels: _explained(true_labels, pred_labels),
        lambda a, b, pos_label=1: _explained(a, b),
    ],
)
def test_a_prediction_may_come_first_if_a_name_says_so(r2):
    assert audit(r2, "r2", count=40).passed


def test_a_level_may_come_first():
    def quantile(q, data):
        return float(sorted(data)[max(math.ceil(Fraction(q) * len(data)) - 1, 0)])

    assert audit(quantile, "quantile", count=40).passed
