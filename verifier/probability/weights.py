"""Checking the masses or weights that a law is built from."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import sympy

from verifier.exact.cases import Conditions, simplify_conditions
from verifier.exact.columns import as_column, total
from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import express, is_symbolic, readable


class Weights(NamedTuple):
    """One weight for each outcome, up to a common factor, and when they are valid."""

    values: Sequence[Any]
    conditions: Conditions = ()


def read_masses(masses: Any, example: str) -> tuple[list[Any], Weights]:
    """The outcomes of a mapping and their masses, which must sum to exactly 1."""
    if not isinstance(masses, Mapping):
        raise VerifierError(
            f"{shown(masses)} is not a mapping of outcomes to masses; give one such as {example}, "
            "or use from_sample"
        )
    outcomes = list(masses)
    return outcomes, read_weights(outcomes, list(masses.values()), are_masses=True)


def read_weights(
    outcomes: Sequence[Any], given: Sequence[Any], *, are_masses: bool = False
) -> Weights:
    noun = "mass" if are_masses else "weight"
    require_equal_lengths(values=outcomes, weights=given)
    if not outcomes:
        raise VerifierError("there are no outcomes: the input is empty; give at least one")
    column = as_column(given)
    weights, denominator = column.numerators, column.denominator
    symbolic = [] if column.is_integral else list(filter(is_symbolic, weights))
    numeric = [weight for weight in weights if not is_symbolic(weight)] if symbolic else weights
    if numeric and (least := min(numeric)) < 0:
        raise VerifierError(
            f"the {noun} of {shown(outcomes[weights.index(least)])} is "
            f"{readable(express(least, denominator))}, which is negative; "
            f"each {noun} must be at least 0"
        )
    whole = total(weights)
    if are_masses and whole != denominator:
        raise VerifierError(
            f"the masses sum to {readable(express(whole, denominator))}, not 1; correct them, "
            "or give them as weights, which are normalised"
        )
    if whole == 0:
        raise VerifierError("every weight is 0; give at least one outcome a positive weight")
    if not symbolic:
        return Weights(weights)
    conditions = [sympy.Ge(express(weight), 0) for weight in symbolic]
    conditions += [sympy.Gt(express(whole), 0)] if is_symbolic(whole) else []
    if sympy.false in conditions:
        raise VerifierError(f"one of {shown(symbolic)} is negative; each {noun} must be at least 0")
    return Weights(weights, simplify_conditions(conditions))


def require_equal_lengths(**lists: Sequence[Any]) -> None:
    if len(set(map(len, lists.values()))) > 1:
        lengths = " and ".join(f"{name} has {len(items)}" for name, items in lists.items())
        raise VerifierError(f"the lengths are unequal: {lengths}; give the same number of each")
