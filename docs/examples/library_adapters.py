"""An adapter, for a library function that an audit cannot call as it stands."""

from scipy import stats


def scipy_variance(values, weights):
    return stats.rv_discrete(values=(values, weights)).var()
