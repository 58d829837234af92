"""The declared range of a parameter, wherever the parameter is used."""

from collections.abc import Iterable

import sympy

from verifier.exact.assumed import are_contradictory, is_implied
from verifier.exact.cases import Conditions
from verifier.exact.errors import Undefined
from verifier.exact.formulas import holds
from verifier.meaning.environment import Environment
from verifier.meaning.scope import Scope
from verifier.meaning.showing import write_value
from verifier.meaning.symbolic import in_sympy, symbol
from verifier.meaning.values import NUMBER

_MOST_COMPARED = 10


def range_of(scope: Scope, letter: str) -> Conditions:
    """The inequalities that reach the letter, and the sign that they give it."""
    if (key := ("range", letter)) not in scope.memory:
        everything, own = scope.ranges, symbol(letter)
        reached = {own}
        for one in everything * len(everything):
            reached |= one.free_symbols if one.free_symbols & reached else set()
        found = tuple(one for one in everything if one.free_symbols & reached)
        alone = tuple(one for one in found if one.free_symbols == {own})
        signs = (own > 0, own < 0, own >= 0, own <= 0) if found != alone else ()
        sign = next((one for one in signs if is_implied(everything, one)), sympy.true)
        scope.memory[key] = found if is_implied(alone, sign) else (*found, sign)
    return scope.memory[key]


def require_range(env: Environment, letters: Iterable[str]) -> None:
    """Note what is declared of the letters, at the values that they have here, if any."""
    letters = tuple(letters)
    if not (conditions := [one for letter in letters for one in range_of(env.scope, letter)]):
        return
    given = {
        symbol(name): in_sympy(value)
        for name, value in env.values.items()
        if isinstance(value, NUMBER) and (name in letters or name in env.scope.parameters)
    }
    for condition in conditions:
        if not condition.free_symbols & given.keys():
            env.ledger.require(condition)
        elif not (difference := (condition.lhs - condition.rhs).xreplace(given)).is_number:
            env.ledger.require(condition.func(difference, 0))
        elif not holds(condition.func(difference, 0, evaluate=False)):
            used = sorted(str(one) for one in condition.free_symbols & given.keys())
            at = ", ".join(f"{name} = {write_value(env.values[name])}" for name in used)
            raise Undefined(f"{at} is outside the declared range {condition}")


def without_implied(scope: Scope, conditions: Iterable[sympy.Basic]) -> Conditions:
    """The conditions, less those that follow from the declared ones and the rest."""
    conditions, declared = tuple(conditions), scope.ranges
    if not (declared or scope.samples or scope.facts):
        return conditions
    if declared and are_contradictory((*conditions, *declared)):
        wanted = " and ".join(str(one) for one in conditions if one not in declared)
        raise Undefined(f"no value in the declared range gives {wanted}; correct the declarations")
    kept = list(conditions)
    for one in reversed(conditions):
        others = (*declared, *(other for other in kept if other != one))
        if one not in declared and is_implied(
            others if len(kept) <= _MOST_COMPARED else declared, one
        ):
            kept.remove(one)
    return tuple(kept)
