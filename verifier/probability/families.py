"""Named families of finite distributions."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from math import comb
from typing import Any

import sympy

from verifier.exact.cases import simplify_conditions
from verifier.exact.columns import Column
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import (
    Scalar,
    Value,
    express,
    is_integer,
    is_symbolic,
    read_count,
    read_number,
    read_value,
)
from verifier.probability.distribution import Distribution
from verifier.probability.weights import Weights

MAX_ATOMS = 10**7
# The exact weights of n trials have about n digits each.
MAX_TRIALS = 10_000
MAX_WEIGHT_BITS = 2**31
MAX_SYMBOLIC_TRIALS = 50


def bernoulli(p: Any) -> Distribution:
    """1 with probability p, else 0."""
    return binomial(1, p)


def binomial(n: Any, p: Any) -> Distribution:
    """The number of successes in n independent trials.

    >>> binomial(2, "1/3")
    Distribution({0: 4/9, 1: 4/9, 2: 1/9})
    """
    trials, chance = read_count(n, "n"), read_value(p)
    if not is_symbolic(chance) and not 0 <= chance <= 1:
        raise VerifierError(f"p={shown(p)} is outside [0, 1]; give a probability")
    if isinstance(chance, Scalar):
        _require_at_most(trials, MAX_SYMBOLIC_TRIALS, "trials with a p that is not rational")
        masses = list(_formula_masses(trials, chance.expression))
        bounds = (express(chance) >= 0, express(chance) <= 1) if is_symbolic(chance) else ()
        return _on_integers(0, masses, simplify_conditions(bounds))
    _require_at_most(trials, MAX_TRIALS, "trials")
    _require_at_most(trials**2 * chance.q.bit_length(), MAX_WEIGHT_BITS, "bits of masses")
    success, failure = int(chance.p), int(chance.q - chance.p)
    if failure == 0:
        return _on_integers(trials, [1])
    ratios = (((trials - k) * success, (k + 1) * failure) for k in range(trials))
    return _on_integers(0, _by_ratios(failure**trials, ratios))


def discrete_uniform(low: Any, high: Any) -> Distribution:
    """Equal mass on each integer from `low` to `high`, both included."""
    first, last = read_number(low, "low"), read_number(high, "high")
    if not (is_integer(first) and is_integer(last) and first <= last):
        raise VerifierError(f"low={shown(low)}, high={shown(high)}: give integers with low <= high")
    count = int(last) - int(first) + 1
    _require_at_most(count, MAX_ATOMS, "atoms")
    return _on_integers(int(first), [1] * count)


def hypergeometric(population: Any, successes: Any, draws: Any) -> Distribution:
    """The number of successes among draws without replacement.

    >>> hypergeometric(population=5, successes=2, draws=2)
    Distribution({0: 3/10, 1: 3/5, 2: 1/10})
    """
    size = read_count(population, "population")
    good, drawn = read_count(successes, "successes"), read_count(draws, "draws")
    if max(good, drawn) > size:
        raise VerifierError(
            f"successes={good}, draws={drawn}: neither may exceed population={size}"
        )
    _require_at_most(drawn, MAX_TRIALS, "draws")
    _require_at_most(drawn**2 * size.bit_length(), MAX_WEIGHT_BITS, "bits of masses")
    bad = size - good
    least, most = max(0, drawn - bad), min(good, drawn)
    ratios = (
        ((good - k) * (drawn - k), (k + 1) * (bad - drawn + k + 1)) for k in range(least, most)
    )
    return _on_integers(least, _by_ratios(comb(good, least) * comb(bad, drawn - least), ratios))


@lru_cache(maxsize=16)
def _formula_masses(trials: int, p: sympy.Expr) -> tuple[Value, ...]:
    """Cached, because a query builds its law again in each case of the parameter."""
    chance = Scalar(p)
    return tuple(
        comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(trials + 1)
    )


def _by_ratios(first: int, ratios: Iterable[tuple[int, int]]) -> list[int]:
    """Each term from the one before it, which is far cheaper than its own powers."""
    return list(accumulate(ratios, lambda term, r: term * r[0] // r[1], initial=first))


def _on_integers(
    first: int, weights: list[Any], conditions: tuple[sympy.Basic, ...] = ()
) -> Distribution:
    atoms = Column(range(first, first + len(weights)))
    return Distribution.of_column(atoms, Weights(weights, conditions))


def _require_at_most(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise LimitExceeded(f"{shown(size)} {what} is past the limit of {limit:,}; use fewer")
