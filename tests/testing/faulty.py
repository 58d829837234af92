"""Implementations with one planted fault each, which an audit must catch."""

import statistics
from itertools import accumulate

import numpy as np

from tests.testing import sound


def _scan(rows, level=0.5, slack=0.0):
    cumulative = list(accumulate(weight for _, weight in rows))
    return next(
        v
        for (v, _), mass in zip(rows, cumulative, strict=True)
        if mass >= level * cumulative[-1] - slack
    )


def _rows(values, weights):
    return sorted(zip(values, weights, strict=True))


def unsorted(values, weights):
    return _scan(list(zip(values, weights, strict=True)))


def weights_left_unsorted(values, weights):
    return _scan(list(zip(sorted(values), weights, strict=True)))


def keeps_zero_weights(values, weights, level):
    return _scan(_rows(values, weights), level)


def last_row_at_level_1(values, weights, level):
    return max(values) if level == 1 else sound.lower_quantile(values, weights, level)


def slack_at_any_level(values, weights, level):
    return _scan([row for row in _rows(values, weights) if row[1]], level, slack=1e-10)


def averages_with_a_weightless_row(values, weights):
    low, high = sound.minimisers(values, weights, 0.5)
    return low if low == high else (low + min(value for value in values if value > low)) / 2


def absolute_slack(values, weights):
    return _scan(_rows(values, weights), slack=1e-15)


def loose_tie(values, weights):
    return _scan(_rows(values, weights), slack=1e-6 * sum(weights))


def single_precision_weights(values, weights):
    return sound.lower_quantile(values, np.float32(weights).tolist())


def interpolating(values, weights):
    values, weights = np.array([row for row in _rows(values, weights) if row[1]]).T
    return np.interp(0.5, (np.cumsum(weights) - weights / 2) / weights.sum(), values)


def overwrites_repeats(values, weights):
    masses = {value: weight for value, weight in zip(values, weights, strict=True) if weight}
    return _scan(sorted(masses.items()))


def sorts_by_magnitude(values, weights):
    return _scan(sorted(zip(values, weights, strict=True), key=lambda row: abs(row[0])))


def subsampling(values):
    return statistics.median(values[:200])


def ignores_weights(values, weights):
    return statistics.fmean(values)


def nearly_equal_weights(values, weights):
    is_uniform = np.allclose(weights, weights[0], atol=0)
    return np.average(values, weights=None if is_uniform else weights)


def nearly_normalised(values, weights):
    return np.dot(values, weights) / (1 if np.isclose(sum(weights), 1) else sum(weights))


def guarded_mean(values, weights):
    return np.dot(values, weights) / (sum(weights) + 1e-15)


def single_precision_mean(values, weights):
    return sound.naive_mean(np.float32(values).tolist(), weights)


def twelve_digit_mean(values, weights):
    return float(f"{sound.naive_mean(values, weights):.12g}")


def one_pass_variance(values, weights):
    squares = [value * value for value in values]
    return max(0.0, sound.naive_mean(squares, weights) - sound.naive_mean(values, weights) ** 2)


def unguarded_welford(values, weights):
    return float("nan") if weights[0] == 0 else sound.welford_variance(values, weights)


def floored_variance(values, weights):
    return max(sound.two_pass_variance(values, weights), 1e-18)


def divides_by_rows(y_true, y_pred, weights):
    return np.mean(np.abs(np.subtract(y_true, y_pred)) * weights)


def expanded_square(y_true, y_pred, weights):
    y, p = np.array(y_true), np.array(y_pred)
    return np.average(y * y - 2 * y * p + p * p, weights=weights)


def mirrored_pinball(y_true, y_pred, weights, level):
    return sound.pinball_error(y_true, y_pred, weights, 1 - level)


def clipped_level(y_true, y_pred, weights, level):
    return sound.pinball_error(y_true, y_pred, weights, min(max(level, 0.01), 0.99))


def rounded_risks(y_true, predictions):
    return sound.risks(y_true, predictions).round(9).argmin()


def single_precision_risks(y_true, predictions):
    return np.float32(sound.risks(y_true, predictions)).argmin()


def normal_equations(X, y):
    scaled, norms = sound.unit_columns(np.array(X))
    return np.linalg.pinv(scaled.T @ scaled, rcond=1e-14) @ (scaled.T @ y) / norms


def truncated_svd(X, y):
    return np.linalg.lstsq(X, y, rcond=1e-6)[0]


def truncated_scaled_svd(X, y):
    scaled, norms = sound.unit_columns(np.array(X))
    return truncated_svd(scaled, y) / norms


def ridged(X, y):
    scaled, norms = sound.unit_columns(np.array(X))
    padded = np.vstack([scaled, 1e-6 * np.eye(len(norms))])
    return np.linalg.lstsq(padded, [*y, *0 * norms])[0] / norms


LOWER = {"convention": "lower"}

# name: (function, contract, options, the property that the finding names or None for any)
FAULTY = {
    "upper for lower": (sound.upper_quantile, "median", LOWER, "mass exactly at the level"),
    "midpoint for lower": (sound.midpoint_quantile, "quantile", LOWER, "mass exactly at the level"),
    "float sums miss the half": (sound.normalising_median, "median", LOWER, None),
    "unsorted": (unsorted, "median", {}, "row order"),
    "weights left unsorted": (weights_left_unsorted, "median", {}, "row order"),
    "tie broken by row": (sound.first_minimising_row, "median", {}, None),
    "zero weight at an end": (keeps_zero_weights, "quantile", {}, "zero weights"),
    "zero weight in the gap": (averages_with_a_weightless_row, "median", {}, "zero weights"),
    "zero weight first": (unguarded_welford, "variance", {}, "zero weights"),
    "absolute slack": (absolute_slack, "median", {}, "scale of the weights"),
    "ignores weights": (ignores_weights, "mean", {}, "wrong value"),
    "nearly equal weights": (nearly_equal_weights, "mean", {}, "lost precision"),
    "nearly normalised weights": (nearly_normalised, "mean", {}, None),
    "single-precision weights": (single_precision_weights, "median", {}, None),
    "guarded division": (guarded_mean, "mean", {}, None),
    "divides by rows": (divides_by_rows, "absolute-error", {}, "scale of the weights"),
    "loose tie": (loose_tie, "median", {}, None),
    "interpolation": (interpolating, "median", {}, "interpolation"),
    "linear quantile": (np.quantile, "quantile", {}, "interpolation"),
    "repeated values": (overwrites_repeats, "median", {}, "repeated values"),
    "sorted by magnitude": (sorts_by_magnitude, "median", {}, "not a minimiser"),
    "subsampling": (subsampling, "median", {}, None),
    "one-pass variance": (one_pass_variance, "variance", {}, "cancellation"),
    "float32 one-pass variance": (one_pass_variance, "variance", sound.SINGLE, None),
    "expanded square": (expanded_square, "squared-error", {}, "cancellation"),
    "single precision": (single_precision_mean, "mean", {}, "lost precision"),
    "twelve digits": (twelve_digit_mean, "mean", {}, "lost precision"),
    "floored variance": (floored_variance, "variance", {}, None),
    "mirrored level": (mirrored_pinball, "pinball-error", {}, "wrong value"),
    "clipped level": (clipped_level, "pinball-error", {}, "wrong value"),
    "wrong loss": (sound.best_by_squares, "selection", {}, None),
    "last for first": (sound.last_best, "selection", {"convention": "first"}, "ties"),
    "rounded risks": (rounded_risks, "selection", {}, None),
    "single-precision risks": (single_precision_risks, "selection", {}, None),
    "collinear columns": (sound.plain_qr, "least-squares", {"min_size": 8}, "collinear columns"),
    "unlike scales": (
        truncated_svd,
        "least-squares",
        {},
        "rank truncation (columns of unlike scale)",
    ),
    "coarse rank cutoff": (truncated_scaled_svd, "least-squares", {}, None),
    "normal equations": (normal_equations, "least-squares", {}, None),
    "hidden ridge": (ridged, "least-squares", {}, None),
}
