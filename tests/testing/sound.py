"""Sound implementations, which an audit must never flag."""

import math
import random
import statistics
from bisect import bisect_left, bisect_right
from fractions import Fraction
from itertools import accumulate

import numpy as np


def naive_mean(values, weights):
    return sum(v * w for v, w in zip(values, weights, strict=True)) / sum(weights)


def normalised_mean(values, weights):
    total = math.fsum(weights)
    return math.fsum(v * (w / total) for v, w in zip(values, weights, strict=True))


def _welford(values, weights):
    total = mean = squares = 0.0
    for value, weight in zip(values, weights, strict=True):
        if weight:
            total += weight
            deviation = value - mean
            mean += weight / total * deviation
            squares += weight * deviation * (value - mean)
    return mean, squares / total


def running_mean(values, weights):
    return _welford(values, weights)[0]


def welford_variance(values, weights):
    return _welford(values, weights)[1]


def two_pass_variance(values, weights):
    mean = naive_mean(values, weights)
    return naive_mean([(value - mean) ** 2 for value in values], weights)


def shifted_variance(values, weights):
    shifted = [value - values[0] for value in values]
    squares = naive_mean([d * d for d in shifted], weights)
    return max(0.0, squares - naive_mean(shifted, weights) ** 2)


def array_variance(values, weights):
    return np.average((values - np.average(values, weights=weights)) ** 2, weights=weights)


def counted_variance(values, weights, ddof):
    return two_pass_variance(values, weights) * sum(weights) / (sum(weights) - ddof)


def minimisers(values, weights, level):
    rows = sorted((v, w) for v, w in zip(values, weights, strict=True) if w > 0)
    cumulative = list(accumulate(weight for _, weight in rows))
    target = level * cumulative[-1]
    high = min(bisect_right(cumulative, target), len(rows) - 1)
    return rows[bisect_left(cumulative, target)][0], rows[high][0]


def lower_quantile(values, weights, level=0.5):
    return minimisers(values, weights, level)[0]


def upper_quantile(values, weights, level=0.5):
    return minimisers(values, weights, level)[1]


def midpoint_quantile(values, weights, level=0.5):
    return sum(minimisers(values, weights, level)) / 2


def third_of_the_way(values, weights, level=0.5):
    low, high = minimisers(values, weights, level)
    return low * (2 / 3) + high * (1 / 3)


def random_minimiser(values, weights):
    return random.choice(minimisers(values, weights, 0.5))


def first_minimising_row(values, weights):
    low, high = minimisers(values, weights, 0.5)
    return next(value for value in values if low <= value <= high)


def normalising_median(values, weights):
    if not any(weights):
        return math.nan
    order = np.argsort(values)
    masses = np.asarray(weights)[order] / np.sum(weights)
    return np.asarray(values)[order][np.searchsorted(np.cumsum(masses), 0.5)]


def isclose_quantile(values, weights, level=0.5):
    rows = sorted((v, w) for v, w in zip(values, weights, strict=True) if w > 0)
    target = level * math.fsum(weights)
    for row, mass in enumerate(accumulate(weight for _, weight in rows[:-1])):
        if math.isclose(mass, target):
            return (rows[row][0] + rows[row + 1][0]) / 2
        if mass > target:
            return rows[row][0]
    return rows[-1][0]


def numpy_quantile(values, weights, level):
    return np.quantile(values, level, weights=weights, method="inverted_cdf")


def averaged_quantile(values, level):
    return np.quantile(values, level, method="averaged_inverted_cdf")


def absolute_error(y_true, y_pred, weights):
    return naive_mean([abs(y - p) for y, p in zip(y_true, y_pred, strict=True)], weights)


def squared_error(y_true, y_pred, weights):
    return running_mean([(y - p) ** 2 for y, p in zip(y_true, y_pred, strict=True)], weights)


def pinball_error(y_true, y_pred, weights, level):
    residuals = np.subtract(y_true, y_pred)
    return np.average(np.abs(residuals) / 2 + (level - 0.5) * residuals, weights=weights)


def risks(y_true, predictions):
    return np.abs(np.subtract(predictions, y_true)).mean(axis=1)


def first_best(y_true, predictions):
    return risks(y_true, predictions).argmin()


def last_best(y_true, predictions):
    return len(predictions) - 1 - first_best(y_true, predictions[::-1])


def best_by_squares(y_true, predictions):
    return min(range(len(predictions)), key=lambda k: math.dist(y_true, predictions[k]))


def unit_columns(X):
    norms = np.linalg.norm(X, axis=0)
    norms[norms == 0] = 1
    return X / norms, norms


def scaled_svd(X, y):
    scaled, norms = unit_columns(np.asarray(X))
    cutoff = 4 * max(scaled.shape) * np.finfo(scaled.dtype).eps
    return np.linalg.lstsq(scaled, y, rcond=cutoff)[0] / norms


def scaled_pseudoinverse(X, y):
    scaled, norms = unit_columns(np.asarray(X))
    return np.linalg.pinv(scaled, rcond=1e-12) @ y / norms


def scaled_pivoted_qr(X, y):
    """Householder reflections, on the longest remaining column each time."""
    scaled, norms = unit_columns(np.asarray(X))
    work, order = np.column_stack([scaled, y]), []
    cutoff = 4 * max(scaled.shape) * np.finfo(scaled.dtype).eps
    for step in range(min(scaled.shape)):
        lengths = np.linalg.norm(work[step:, :-1], axis=0)
        lengths[order] = 0
        pivot = lengths.argmax()
        if lengths[pivot] <= cutoff:
            break
        mirror = work[step:, pivot].copy()
        mirror[0] += np.copysign(lengths[pivot], mirror[0])
        work[step:] -= np.outer(mirror, 2 * (mirror @ work[step:]) / (mirror @ mirror))
        order.append(pivot)
    solution, rank = np.zeros_like(norms), len(order)
    solution[order] = np.linalg.solve(np.triu(work[:rank, order]), work[:rank, -1])
    return solution / norms


def plain_qr(X, y):
    q, r = np.linalg.qr(X)
    return np.linalg.solve(r, q.T @ y)


def rational_elimination(X, y):
    """Exact normal equations that keep the last of dependent columns, rounded at the end."""
    columns = [[Fraction(a) for a in column] for column in zip(*X, strict=True)][::-1]
    targets = [*columns, [Fraction(value) for value in y]]
    system = np.array(columns) @ np.array(targets).T
    for k in range(len(columns)):
        if system[k, k]:
            pivot_row = system[k] / system[k, k]
            system -= np.outer(system[:, k], pivot_row)
            system[k] = pivot_row
    return [float(number) for number in system[::-1, -1]]


SINGLE = {"dtype": "float32"}

# name: (function, contract, options)
SOUND = {
    "statistics.mean": (statistics.mean, "mean", {}),
    "statistics.fmean": (statistics.fmean, "mean", {}),
    "numpy.average": (np.average, "mean", {}),
    "naive mean": (naive_mean, "mean", {}),
    "normalised mean": (normalised_mean, "mean", {}),
    "running mean": (running_mean, "mean", {}),
    "float32 running mean": (running_mean, "mean", SINGLE),
    "statistics.pvariance": (statistics.pvariance, "variance", {}),
    "statistics.variance": (statistics.variance, "variance", {"ddof": 1}),
    "numpy.var": (np.var, "variance", {"ddof": 1}),
    "two-pass variance": (two_pass_variance, "variance", {}),
    "Welford variance": (welford_variance, "variance", {}),
    "shifted variance": (shifted_variance, "variance", {}),
    "counted variance": (counted_variance, "variance", {"ddof": 1}),
    "float32 variance": (array_variance, "variance", SINGLE),
    "float32 Welford variance": (welford_variance, "variance", SINGLE),
    "statistics.median": (statistics.median, "median", {"convention": "midpoint"}),
    "statistics.median_high": (statistics.median_high, "median", {"convention": "upper"}),
    "float32 numpy.median": (np.median, "median", SINGLE | {"convention": "midpoint"}),
    "lower median": (lower_quantile, "median", {"convention": "lower"}),
    "upper median": (upper_quantile, "median", {"convention": "upper"}),
    "midpoint median": (midpoint_quantile, "median", {"convention": "midpoint"}),
    "midpoint median, unnamed": (midpoint_quantile, "median", {}),
    "random minimiser": (random_minimiser, "median", {}),
    "first minimising row": (first_minimising_row, "median", {"convention": "any"}),
    "normalising median": (normalising_median, "median", {}),
    "isclose median": (isclose_quantile, "median", {"convention": "midpoint"}),
    "isclose quantile": (isclose_quantile, "quantile", {"convention": "midpoint"}),
    "lower quantile": (lower_quantile, "quantile", {"convention": "lower"}),
    "upper quantile": (upper_quantile, "quantile", {"convention": "upper"}),
    "midpoint quantile": (midpoint_quantile, "quantile", {"convention": "midpoint"}),
    "a third of the way": (third_of_the_way, "quantile", {}),
    "float32 quantile": (lower_quantile, "quantile", SINGLE | {"convention": "lower"}),
    "NumPy's inverted cdf": (numpy_quantile, "quantile", {"convention": "lower"}),
    "NumPy's averaged cdf": (averaged_quantile, "quantile", {"convention": "midpoint"}),
    "absolute error": (absolute_error, "absolute-error", {}),
    "squared error": (squared_error, "squared-error", {}),
    "float32 squared error": (squared_error, "squared-error", SINGLE),
    "pinball error": (pinball_error, "pinball-error", {}),
    "first best": (first_best, "selection", {"convention": "first"}),
    "last best": (last_best, "selection", {}),
    "float32 best": (first_best, "selection", SINGLE | {"convention": "first"}),
    "best by squares": (best_by_squares, "selection", {"loss": "squared"}),
    "column-scaled QR": (scaled_pivoted_qr, "least-squares", {}),
    "float32 column-scaled QR": (scaled_pivoted_qr, "least-squares", SINGLE),
    "column-scaled SVD": (scaled_svd, "least-squares", {}),
    "column-scaled pseudoinverse": (scaled_pseudoinverse, "least-squares", {}),
    "plain QR": (plain_qr, "least-squares", {"assume": "full-rank"}),
    "rational elimination": (rational_elimination, "least-squares", {}),
}
