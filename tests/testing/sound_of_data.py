"""Sound implementations of scores and fits, and of the other forms of a statistic."""

import math
import statistics
from collections import defaultdict
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from tests.testing import sound
from verifier.testing.contracts.hyndman_fan import METHODS


def centred(values):
    mean = math.fsum(values) / len(values)
    return [value - mean for value in values]


def varying(values):
    if min(values) == max(values):
        raise ValueError("the values are constant")
    return values


def covariance(x, y):
    return math.fsum(a * b for a, b in zip(centred(x), centred(y), strict=True)) / len(x)


def running_covariance(x, y):
    mean_x = mean_y = products = 0.0
    for count, (a, b) in enumerate(zip(x, y, strict=True), start=1):
        step = a - mean_x
        mean_x += step / count
        mean_y += (b - mean_y) / count
        products += step * (b - mean_y)
    return products / len(x)


def correlation(x, y):
    return covariance(varying(x), varying(y)) / math.sqrt(covariance(x, x) * covariance(y, y))


def running_correlation(x, y):
    spreads = running_covariance(varying(x), x) * running_covariance(varying(y), y)
    return running_covariance(x, y) / math.sqrt(spreads)


def running_kurtosis(values):
    """By the one-pass updates of the central moments."""
    mean = second = third = fourth = 0.0
    for n, value in enumerate(varying(values), start=1):
        step = (value - mean) / n
        term = step * step * n * (n - 1)
        mean += step
        fourth += term * step**2 * (n * n - 3 * n + 3) + 6 * step**2 * second - 4 * step * third
        third += term * step * (n - 2) - 3 * step * second
        second += step * n * (value - mean)
    return len(values) * fourth / second**2 - 3


def array_correlation(x, y):
    return np.corrcoef(varying(x), varying(y))


def skewness(values):
    deviations = np.array(centred(varying(values)))
    return np.mean(deviations**3) / np.mean(deviations**2) ** 1.5


def weighted_skewness(values, weights):
    varying([value for value, weight in zip(values, weights, strict=True) if weight])
    deviations = np.subtract(values, np.average(values, weights=weights))
    third, second = (np.average(deviations**k, weights=weights) for k in (3, 2))
    return third / second**1.5


def r2(y_true, y_pred):
    return 1 - math.dist(y_true, y_pred) ** 2 / math.fsum(d * d for d in centred(varying(y_true)))


def weighted_r2(y_true, y_pred, weights):
    varying([value for value, weight in zip(y_true, weights, strict=True) if weight])
    errors = sound.squared_error(y_true, y_pred, weights)
    return 1 - errors / sound.two_pass_variance(y_true, weights)


def f1(y_true, y_pred):
    return 2 * int(np.dot(y_true, y_pred)) / (sum(y_true) + sum(y_pred))


def weighted_f1(y_true, y_pred, weights):
    hits = np.dot(np.multiply(y_true, y_pred), weights)
    misses = np.dot(np.not_equal(y_true, y_pred), weights)
    return hits / (hits + misses / 2)


def pairwise_auc(y_true, y_pred):
    ones, zeros = (np.compress(np.equal(y_true, label), y_pred) for label in (1, 0))
    return (np.mean(np.sign(np.subtract.outer(ones, zeros))) + 1) / 2


def rank_auc(y_true, y_pred):
    ones = sum(y_true)
    ranks = float(np.dot(stats.rankdata(y_pred), y_true))
    return (ranks - ones * (ones + 1) / 2) / (ones * (len(y_true) - ones))


def log_loss(y_true, y_pred):
    pairs = zip(y_true, y_pred, strict=True)
    return -statistics.fmean(math.log(p if label else 1 - p) for label, p in pairs)


def weighted_log_loss(y_true, y_pred, weights):
    losses = -np.where(y_true, np.log(y_pred), np.log1p(np.negative(y_pred)))
    return np.average(losses, weights=weights)


def normal_ridge(X, y, alpha):
    X = np.array(X)
    return np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ y)


def augmented_ridge(X, y, alpha, weights=None):
    width = len(X[0])
    weights = [*(weights or [1] * len(y)), *[alpha] * width]
    return weighted_svd(np.vstack([X, np.eye(width)]), [*y, *[0] * width], weights)


def weighted_svd(X, y, weights, solve=sound.scaled_svd):
    roots = np.sqrt(weights)
    return solve(roots[:, None] * X, roots * y)


def weighted_qr(X, y, weights):
    return weighted_svd(X, y, weights, sound.scaled_pivoted_qr)


class Regression:
    """An estimator that adds an intercept."""

    def fit(self, X, y, sample_weight=None):
        self.coefficients = weighted_svd(self._padded(X), y, sample_weight or np.ones(len(y)))

    def predict(self, X):
        return self._padded(X) @ self.coefficients

    def _padded(self, X):
        return np.column_stack([X, np.ones(len(X))])


class Ridge:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        self.centres, self.mean = np.mean(X, axis=0), np.mean(y)
        self.slopes = normal_ridge(X - self.centres, y - self.mean, self.alpha)
        return self

    def predict(self, X):
        return (X - self.centres) @ self.slopes + self.mean


class RunningMean:
    def __init__(self):
        self.total = self.mean = 0.0

    def update(self, x, w=1.0):
        if w:
            self.total += w
            self.mean += w / self.total * (x - self.mean)

    def get(self):
        return self.mean if self.total else None


def linear_quantile(values, level):
    ordered = sorted(values)
    below, share = divmod(level * (len(values) - 1), 1)
    above = min(int(below) + 1, len(values) - 1)
    return (1 - share) * ordered[int(below)] + share * ordered[above]


def windows(values, window):
    return [values[start : start + window] for start in range(len(values) - window + 1)]


def rolling_variance(values, window):
    return [covariance(part, part) for part in windows(values, window)]


def exact_running_mean(values, window):
    sums = [0, *np.cumsum(list(map(Fraction, values)))]
    return [float(sums[k] - sums[k - window]) / window for k in range(window, len(sums))]


def rolling_covariance(x, y, window):
    return list(map(covariance, windows(x, window), windows(y, window)))


def rolling_quantile(values, window, q):
    return [linear_quantile(part, q) for part in windows(values, window)]


def groups(values, keys):
    found = defaultdict(list)
    for key, value in zip(keys, values, strict=True):
        found[key].append(value)
    return found


def grouped_variance(values, keys):
    return {key: covariance(part, part) for key, part in groups(values, keys).items()}


def merged_variance(batches):
    count = mean = squares = 0.0
    for batch in batches:
        size, step = len(batch), statistics.fmean(batch) - mean
        squares += size * covariance(batch, batch) + step * step * count * size / (count + size)
        count += size
        mean += step * (size / count)
    return squares / count


def error_of_row_batches(batches):
    return statistics.fmean(abs(y - p) for batch in batches for y, p in batch)


def error_of_column_batches(batches):
    return np.mean(np.concatenate([np.abs(np.subtract(y, p)) for y, p in batches]))


def widened_squared_error(y_true, y_pred):
    return np.mean((y_true.astype(float) - y_pred) ** 2)


def median_error(y_true, y_pred, weights=None):
    errors = np.abs(np.subtract(y_true, y_pred))
    return sound.midpoint_quantile(errors, weights or [1] * len(errors))


def share_above(x, t):
    return 1 - sum(value <= t for value in x) / len(x)


ROLLING, GROUPED, BATCHES = ({"form": form} for form in ("rolling", "grouped", "batches"))
SKIP = {"missing": "skip"}

# name: (function, contract, options)
SOUND_OF_DATA = {
    "sum": (math.fsum, "sum", {}),
    "numpy.std": (np.std, "standard-deviation", {"ddof": 1}),
    "covariance": (covariance, "covariance", {}),
    "running covariance": (running_covariance, "Cov(X, Y)", {}),
    "statistics.covariance": (statistics.covariance, "covariance", {"ddof": 1}),
    "correlation": (correlation, "Corr(X, Y)", {}),
    "running correlation": (running_correlation, "correlation", {}),
    "running kurtosis": (running_kurtosis, "kurtosis", {}),
    "array correlation": (array_correlation, "correlation", {}),
    "float32 correlation": (array_correlation, "correlation", sound.SINGLE),
    "skewness": (skewness, "skewness", {}),
    "weighted skewness": (weighted_skewness, "skewness", {}),
    "kurtosis": (lambda values: stats.kurtosis(varying(values)), "kurtosis", {}),
    "r2": (r2, "r2", {}),
    "weighted r2": (weighted_r2, "r2", {}),
    "F1": (f1, "f1", {}),
    "weighted F1": (weighted_f1, "f1", {}),
    "pairwise AUC": (pairwise_auc, "auc", {}),
    "rank AUC": (rank_auc, "auc", {}),
    "log loss": (log_loss, "log-loss", {}),
    "weighted log loss": (weighted_log_loss, "log-loss", {}),
    "ridge by normal equations": (normal_ridge, "ridge", {}),
    "weighted ridge": (augmented_ridge, "ridge", {}),
    "weighted SVD": (lambda X, y, w: weighted_svd(X, y, w), "least-squares", {}),
    "weighted QR": (weighted_qr, "least-squares", {}),
    "estimator": (Regression, "least-squares", {}),
    "ridge estimator": (Ridge(), "ridge", {}),
    "running statistic": (RunningMean, "mean", {}),
    "method": (pd.Series.median, "median", {"convention": "midpoint"}),
    "linear quantile by hand": (linear_quantile, "quantile", {"method": "linear"}),
    **{f"NumPy's {name}": (np.quantile, "quantile", {"method": name}) for name in METHODS},
    "rolling variance": (rolling_variance, "variance", ROLLING),
    "exact running mean": (exact_running_mean, "mean", ROLLING),
    "rolling covariance": (rolling_covariance, "Cov(X, Y)", ROLLING),
    "rolling quantile": (rolling_quantile, "quantile", ROLLING | {"method": "linear"}),
    "pandas's rolling median": (pd.Series.median, "median", ROLLING),
    "grouped variance": (grouped_variance, "variance", GROUPED),
    "pandas's grouped mean": (pd.Series.mean, "mean", GROUPED | SKIP),
    "merged variance": (merged_variance, "variance", BATCHES),
    "batches of rows": (error_of_row_batches, "absolute-error", BATCHES),
    "batches of columns": (error_of_column_batches, "absolute-error", BATCHES),
    "uint8 squared error": (widened_squared_error, "squared-error", {"dtype": "uint8"}),
    "int64 variance": (np.var, "variance", {"dtype": "int64"}),
    "int8 median": (np.median, "median", {"dtype": "int8"}),
    "numpy.nanvar": (np.nanvar, "variance", SKIP),
    "numpy.nanquantile": (np.nanquantile, "quantile", SKIP | {"method": "linear"}),
    "propagating mean": (np.average, "mean", {"missing": "propagate"}),
    "propagating median": (np.median, "median", {"missing": "propagate"}),
    "median error": (median_error, "median(abs(X - Y))", {}),
    "share above": (share_above, "P(X > t)", {}),
    "geometric mean": (partial(stats.gmean, axis=0), "exp(E[log(X)])", {}),
    "coefficient of variation": (lambda x: np.std(x) / np.mean(x), "SD(X)/E[X]", {}),
    "range": (np.ptp, "max(X) - min(X)", {}),
}
