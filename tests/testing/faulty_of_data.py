"""Scores, fits and other forms of a statistic, with one planted fault each."""

import statistics
from functools import partial

import numpy as np

from tests.testing import sound
from tests.testing import sound_of_data as right
from tests.testing.sound_of_data import BATCHES, GROUPED, ROLLING, SKIP


def one_pass_covariance(x, y):
    return np.mean(np.multiply(x, y)) - np.mean(x) * np.mean(y)


def guarded_correlation(x, y):
    spreads = np.std(right.varying(x)) * np.std(right.varying(y))
    return right.covariance(x, y) / (spreads + 1e-12)


def zero_for_constants(x, y):
    return right.correlation(x, y) if len(set(x)) > 1 < len(set(y)) else 0.0


def skewness_of_rounding(values):
    """A constant column whose mean rounds has a skewness of ±1."""
    deviations = np.subtract(values, np.mean(values))
    return np.mean(deviations**3) / np.mean(deviations**2) ** 1.5


def r2_about_the_plain_mean(y_true, y_pred, weights):
    right.weighted_r2(y_true, y_pred, weights)
    spread = np.average(np.subtract(y_true, np.mean(y_true)) ** 2, weights=weights)
    return 1 - sound.squared_error(y_true, y_pred, weights) / spread


def f1_by_harmonic_mean(y_true, y_pred):
    """It has no value when there are no hits, although F1 is then 0."""
    hits = np.dot(y_true, y_pred)
    precision, recall = hits / np.sum(y_pred), hits / np.sum(y_true)
    return 2 * precision * recall / (precision + recall)


def auc_without_ties(y_true, y_pred):
    ranks = np.argsort(np.argsort(y_pred, kind="stable"))
    return right.rank_auc(y_true, ranks)


def auc_in_32_bits(y_true, y_pred):
    ones = sum(y_true)
    pairs = ones * (len(y_true) - ones)
    return right.rank_auc(y_true, y_pred) * pairs / ((pairs + 2**31) % 2**32 - 2**31)


def clipped_log_loss(y_true, y_pred):
    right.log_loss(y_true, y_pred)
    return right.log_loss(y_true, np.clip(y_pred, 1e-15, 1 - 1e-15))


def ridge_scaled_by_rows(X, y, alpha):
    return right.normal_ridge(X, y, alpha * len(y))


def squared_weights(X, y, weights):
    return right.weighted_svd(X, y, np.square(weights))


def drops_columns_when_wide(X, y):
    kept = sound.scaled_svd(np.array(X)[:, : len(y)], y)
    return [*kept, *[0.0] * (len(X[0]) - len(kept))]


class UnweightedCentring:
    def fit(self, X, y, sample_weight):
        self.centres, self.mean = np.mean(X, axis=0), np.mean(y)
        self.slopes = right.weighted_svd(X - self.centres, y - self.mean, sample_weight)

    predict = right.Ridge.predict


def wraps_at_level_zero(values, level):
    place = level * len(values) - 1
    return sorted(values)[-1] if place == -1 else np.quantile(values, level, method="weibull")


def wrong_at_integer_zero(values, level):
    return (
        max(values)
        if level == 0 and isinstance(level, int)
        else right.linear_quantile(values, level)
    )


def quantile_of_kind(values, level, kind):
    return np.quantile(values, level, method=kind)


def ties_to_odd(values, level):
    place = round(level * len(values) - 1)
    return sorted(values)[max(place, 0)]


def running_sum(values, window):
    sums = np.cumsum([0, *values])
    return (sums[window:] - sums[:-window]) / window


def zero_after_a_spike(values, window):
    """Right unless a far larger value has come and gone."""
    largest = np.maximum.accumulate(np.abs(values))[window - 1 :]
    pairs = zip(right.windows(values, window), largest, strict=True)
    return [0.0 if top > 1e8 * max(map(abs, part)) else np.var(part) for part, top in pairs]


def centred_on_all_groups(values, keys):
    shifted = right.groups(np.subtract(values, np.mean(values)), keys)
    return {key: np.var(part) for key, part in shifted.items()}


def mean_of_means(batches):
    return statistics.fmean(map(statistics.fmean, batches))


def merged_row_by_row(values, weights):
    """Each row's own variance is taken as E[x²] - E[x]²."""
    pairs = [(v, w) for v, w in zip(values, weights, strict=True) if w]
    within = sum(abs(w * v * v - (w * v) ** 2 / w) for v, w in pairs)
    return sound.two_pass_variance(values, weights) + within / sum(weights)


def wrapping_squared_error(y_true, y_pred):
    return np.mean((y_true - y_pred) ** 2)


def wrapping_midpoint(values):
    ordered = np.sort(values)
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def counts_the_missing(values):
    return np.nanmean(values) * np.mean(np.isfinite(values))


def median_of_sorted_nan(values):
    return statistics.median(np.sort(values))


def mean_of_chunk_means(values):
    return mean_of_means(values[k : k + 2**16] for k in range(0, len(values), 2**16))


def zero_for_no_weight(values, weights):
    return sound.naive_mean(values, weights) if any(weights) else 0.0


def lower_when_weighted(values, weights=None):
    return sound.lower_quantile(values, weights) if weights else statistics.median(values)


def lower_error_when_weighted(y_true, y_pred, weights=None):
    return lower_when_weighted(np.abs(np.subtract(y_true, y_pred)), weights)


def slightly_negative(values):
    return np.var(values) - (1e-18 if abs(values[0]) > 1e8 else 0)


def share_at_or_above(x, t):
    return sum(value >= t for value in x) / len(x)


OUTSIDE = "rows outside the window"

# name: (function, contract, options, the property of a finding or None for any)
FAULTY_OF_DATA = {
    "one-pass covariance": (one_pass_covariance, "covariance", {}, "cancellation"),
    "guarded correlation": (guarded_correlation, "Corr(X, Y)", {}, None),
    "correlation of a constant": (zero_for_constants, "Corr(X, Y)", {}, "undefined (placeholder)"),
    "skewness of a constant": (skewness_of_rounding, "skewness", {}, None),
    "r2 about the plain mean": (r2_about_the_plain_mean, "r2", {}, None),
    "F1 without hits": (f1_by_harmonic_mean, "f1", {}, "invalid answer"),
    "AUC without ties": (auc_without_ties, "auc", {}, None),
    "AUC in 32 bits": (auc_in_32_bits, "auc", {}, "long input"),
    "clipped log loss": (clipped_log_loss, "log-loss", {}, None),
    "ridge scaled by rows": (ridge_scaled_by_rows, "ridge", {}, None),
    "squared weights": (squared_weights, "least-squares", {}, None),
    "wide matrix": (drops_columns_when_wide, "least-squares", {}, None),
    "unweighted centring": (UnweightedCentring, "least-squares", {}, None),
    "level 0 wraps": (wraps_at_level_zero, "quantile", {"method": "weibull"}, "wrong value"),
    "integer level": (wrong_at_integer_zero, "quantile", {"method": "linear"}, "integer type"),
    "ties to odd": (ties_to_odd, "quantile", {"method": "closest_observation"}, None),
    "hazen for linear": (
        partial(quantile_of_kind, kind="hazen"),
        "quantile",
        {"method": "linear"},
        None,
    ),
    "running sum": (running_sum, "mean", ROLLING, OUTSIDE),
    "after a spike": (zero_after_a_spike, "variance", ROLLING, OUTSIDE),
    "centred on all groups": (centred_on_all_groups, "variance", GROUPED, "other groups"),
    "mean of means": (mean_of_means, "mean", BATCHES, "batches"),
    "merged variance cancels": (merged_row_by_row, "variance", {}, "cancellation"),
    "uint8 wraps": (wrapping_squared_error, "squared-error", {"dtype": "uint8"}, "integer type"),
    "int64 wraps": (wrapping_midpoint, "median", {"dtype": "int64"}, "integer type"),
    "counts the missing": (counts_the_missing, "mean", SKIP, "missing values"),
    "sorts nan last": (median_of_sorted_nan, "median", {"missing": "propagate"}, "missing values"),
    "mean of chunk means": (mean_of_chunk_means, "mean", {}, "long input"),
    "no weight": (zero_for_no_weight, "mean", {}, "undefined (all weights zero)"),
    "unit weights": (lower_when_weighted, "median", {}, "unit weights"),
    "unit weights in a query": (
        lower_error_when_weighted,
        "median(abs(X - Y))",
        {},
        "unit weights",
    ),
    "negative variance": (slightly_negative, "variance", {}, "negative"),
    "at or above": (share_at_or_above, "P(X > t)", {}, None),
}
