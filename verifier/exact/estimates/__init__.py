"""Integrals, series, limits and derivatives of functions that can only be called.

Each result is a ball at the ambient precision. Its radius is a cautious estimate of the error, not
a bound: no finite set of calls sees a spike that leaves no trace at any of them.
"""

from verifier.exact.estimates.approach import limit_of
from verifier.exact.estimates.difference_quotients import derivative_of
from verifier.exact.estimates.quadrature import integral_of
from verifier.exact.estimates.summation import series_of

__all__ = ["derivative_of", "integral_of", "limit_of", "series_of"]
