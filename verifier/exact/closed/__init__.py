"""Integrals, sums and limits of sympy formulas, in closed form.

Direct rules cover the common kinds. For the rest sympy may propose, within a budget of work, and a
proposal counts only once it is confirmed. Each function raises `Divergent` where it has shown that
there is no finite value, and `Undecided` where it cannot tell.

`conditions` are what is known of the parameters. Where the result needs more, such as a positive
rate, `require` is called with that condition; without `require` the result is `Undecided`.
"""

from verifier.exact.closed.integrals import closed_integral
from verifier.exact.closed.limiting import closed_limit
from verifier.exact.closed.premises import Divergent
from verifier.exact.closed.series import closed_sum

__all__ = ["Divergent", "closed_integral", "closed_limit", "closed_sum"]
