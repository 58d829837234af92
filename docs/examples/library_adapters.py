"""Adapters for the library functions whose signatures do not fit a contract as they stand."""

import numpy as np
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.weightstats import DescrStatsW


def numpy_quantile(values, weights, level):
    return np.quantile(values, level, weights=weights, method="inverted_cdf")


def numpy_variance(values, weights):
    return np.cov(values, aweights=weights, ddof=0)


def scipy_mean(values, weights):
    return stats.rv_discrete(values=(values, weights)).mean()


def scipy_variance(values, weights):
    return stats.rv_discrete(values=(values, weights)).var()


def scipy_median(values, weights):
    return stats.rv_discrete(values=(values, weights)).median()


def scipy_quantile(values, level):
    return stats.quantile(values, level, method="averaged_inverted_cdf")


def sklearn_quantile(values, weights, level):
    model = DummyRegressor(strategy="quantile", quantile=level)
    return model.fit(np.zeros((len(values), 1)), values, sample_weight=weights).constant_


def sklearn_least_squares(X, y):
    return LinearRegression(fit_intercept=False).fit(X, y).coef_


def statsmodels_mean(values, weights):
    return DescrStatsW(values, weights).mean


def statsmodels_variance(values, weights):
    return DescrStatsW(values, weights).var


def statsmodels_quantile(values, weights, level):
    return DescrStatsW(values, weights).quantile(level, return_pandas=False)


def statsmodels_least_squares(X, y):
    return OLS(y, X).fit().params
