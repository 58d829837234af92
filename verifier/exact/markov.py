"""Finite Markov chains: stationary laws, and the chances and mean times of reaching states.

An entry that holds a parameter counts as a possible step. Where it vanishes and that changes the
answer, the equations are singular; so each result holds wherever its `minor` is not zero.
"""

from collections.abc import Collection, Sequence
from math import gcd
from typing import NamedTuple

from flint import fmpq

from verifier.exact.errors import Undefined
from verifier.exact.pivoting import echelon
from verifier.exact.scalar import Value

Rows = Sequence[Sequence[Value]]
_ZERO, _ONE = fmpq(0), fmpq(1)


class ChainValues(NamedTuple):
    """A value for each state whose equation was solved, counted from 0."""

    values: dict[int, Value]
    minor: Value


def reachable(rows: Rows, start: int, stops: Collection[int] = ()) -> set[int]:
    found, pending = {start}, [start]
    while pending:
        if (state := pending.pop()) not in stops:
            fresh = [j for j, entry in enumerate(rows[state]) if j not in found and entry != 0]
            found.update(fresh)
            pending += fresh
    return found


def closed_classes(rows: Rows) -> list[tuple[int, ...]]:
    reach = [reachable(rows, state) for state in range(len(rows))]
    closed = (tuple(sorted(own)) for i, own in enumerate(reach) if all(i in reach[j] for j in own))
    return list(dict.fromkeys(closed))


def stationary(rows: Rows) -> ChainValues:
    """
    >>> stationary([[fmpq(0), fmpq(1)], [fmpq(1, 2), fmpq(1, 2)]]).values
    {0: 1/3, 1: 2/3}
    """
    if (classes := closed_classes(rows))[1:]:
        named = " and ".join("{" + ", ".join(str(i + 1) for i in one) + "}" for one in classes)
        raise Undefined(
            f"the stationary law is not unique: each of the closed classes {named} has one"
        )
    states = range(len(rows))
    balance = [[*(rows[i][j] - int(i == j) for i in states), _ZERO] for j in states[1:]]
    return _solved(states, [*balance, [_ONE] * (len(rows) + 1)])


def hitting_probabilities(rows: Rows, start: int, targets: Collection[int]) -> ChainValues:
    """From the start, and from each state on the way that can reach a target."""
    states = _on_the_way(rows, start, targets)
    gains = [sum((rows[i][j] for j in targets), _ZERO) for i in states]
    return _by_first_step(rows, states, gains)


def hitting_times(rows: Rows, start: int, targets: Collection[int]) -> ChainValues | None:
    """None if the targets may never be reached."""
    states = _on_the_way(rows, start, targets)
    if set(states) != reachable(rows, start, targets).difference(targets):
        return None
    return _by_first_step(rows, states, [_ONE] * len(states))


def _on_the_way(rows: Rows, start: int, targets: Collection[int]) -> list[int]:
    visited = sorted(reachable(rows, start, targets).difference(targets))
    return [state for state in visited if not reachable(rows, state).isdisjoint(targets)]


def _by_first_step(rows: Rows, states: Sequence[int], gains: Sequence[Value]) -> ChainValues:
    pairs = zip(states, gains, strict=True)
    return _solved(states, [[*(int(i == j) - rows[i][j] for j in states), g] for i, g in pairs])


def _solved(states: Sequence[int], equations: Rows) -> ChainValues:
    if not states:
        return ChainValues({}, _ONE)
    reduced, _, minor = echelon(equations, len(states))
    return ChainValues({state: row[-1] for state, row in zip(states, reduced, strict=True)}, minor)


def period(rows: Rows) -> int:
    """That of the first closed class."""
    start = closed_classes(rows)[0][0]
    depths, pending, common = {start: 0}, [start], 0
    for state in pending:
        for following in (j for j, entry in enumerate(rows[state]) if entry != 0):
            if following not in depths:
                depths[following] = depths[state] + 1
                pending.append(following)
            common = gcd(common, depths[state] + 1 - depths[following])
    return common
