"""The table of families, and the rows of any declared law."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import sympy

from verifier import probability
from verifier.exact.errors import VerifierError
from verifier.meaning.distributions import Listing, NamedLaw
from verifier.meaning.environment import Environment
from verifier.meaning.evaluation import evaluate, number
from verifier.meaning.showing import write_value
from verifier.meaning.symbolic import for_library, in_sympy
from verifier.meaning.values import NUMBER
from verifier.meaning.vocabulary import Signature, Slot
from verifier.notation.printer import write
from verifier.notation.tree import Node, Power, squared, whole
from verifier.probability.continuous import Continuous
from verifier.probability.weights import read_weights
from verifier.solving.spaces import Space
from verifier.tables.table import Table


@dataclass(frozen=True, kw_only=True)
class LawRecord(Signature):
    # The library's law, from one sympy value for each slot.
    build: Callable[..., Any]
    # Where books differ on its arguments, what a reader is told of the way they were taken.
    convention: Callable[[NamedLaw], str | None] | None = None


def _family(spellings: str, build: Callable[..., Any], *arguments: str, **more: Any) -> LawRecord:
    return LawRecord(spellings, tuple(map(Slot, arguments)), build=build, **more)


def _second_is_variance(law: NamedLaw) -> str | None:
    mean, variance = law.arguments
    if law.keywords & {"variance", "var"} or isinstance(variance, Power) or variance == whole(1):
        return None
    given, other = (f"Normal({write(mean)}, {write(v)})" for v in (variance, squared(variance)))
    return f"in {given}, {write(variance)} is the variance; if it is the SD, write {other}"


FAMILIES = (
    _family("Bernoulli Bern Ber", probability.bernoulli, "p"),
    _family("Binomial Bin B", probability.binomial, "n", "p"),
    _family("DiscreteUniform DU", probability.discrete_uniform, "a low", "b high"),
    _family(
        "Hypergeometric Hypergeom",
        probability.hypergeometric,
        "N population",
        "K successes",
        "n draws",
    ),
    _family("Uniform Unif U", probability.Uniform, "a low", "b high"),
    _family(
        "Normal Gaussian N",
        probability.Normal,
        "mean mu",
        "variance var",
        convention=_second_is_variance,
    ),
)


def table_space(table: Table) -> Space:
    weights = table.weights
    space = Space(table.columns, weights, is_sample=table.is_sample)
    return space if all(weights) else space.rows(list(compress(range(len(space)), weights)))


def law_space(law: Listing | NamedLaw, env: Environment) -> Space:
    if isinstance(law, Listing):
        columns = {name: _cells(trees, env) for name, trees in law.columns.items()}
        if law.weights is None:
            return Space(columns, [1] * len(next(iter(columns.values()))), is_sample=law.is_sample)
        given = [for_library(number(tree, env)) for tree in law.weights]
        return _weighted(columns, given, are_masses=law.are_masses)
    assert isinstance(law.family, LawRecord)
    built = law.family.build(*(in_sympy(number(tree, env)) for tree in law.arguments))
    if isinstance(built, Continuous):
        symbol = sympy.Dummy(law.name, real=True)
        return Space({law.name: [symbol]}, (1,), built.conditions, {symbol: built})
    return Space({law.name: built.rows.atoms}, built.rows.weights, built.conditions)


def _cells(trees: Sequence[Node], env: Environment) -> list[Any]:
    cells = [evaluate(tree, env) for tree in trees]
    for cell in cells:
        if not isinstance(cell, (*NUMBER, str)):
            raise VerifierError(f"the value {write_value(cell)} is not a number or a label")
    return cells


def _weighted(columns: dict[str, list[Any]], given: list[Any], *, are_masses: bool) -> Space:
    outcomes = [row if row[1:] else row[0] for row in zip(*columns.values(), strict=True)]
    if are_masses and len(set(outcomes)) < len(outcomes):
        twice = next(outcome for i, outcome in enumerate(outcomes) if outcome in outcomes[:i])
        raise VerifierError(f"{write_value(twice)} has two masses; give each value once")
    weights, conditions = read_weights(list(map(_Shown, outcomes)), given, are_masses=are_masses)
    space = Space(columns, weights, conditions)
    # A mass that vanishes for some value of a parameter stays: only those that always do go.
    possible = [i for i, weight in enumerate(given) if weight != 0]
    return space if len(possible) == len(space) else space.rows(possible)


@dataclass(frozen=True, repr=False)
class _Shown:
    """An outcome as the library's messages quote it."""

    outcome: Any

    def __repr__(self) -> str:
        return write_value(self.outcome)
