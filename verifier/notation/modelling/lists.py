"""Taking one item from a list, a table or an interval."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cmp_to_key
from typing import TYPE_CHECKING, Any

from verifier.exact.errors import Undefined, VerifierError
from verifier.exact.functions import integer
from verifier.notation.modelling.arguments import named_arguments
from verifier.notation.modelling.comparison import ends_of, equal, order
from verifier.notation.modelling.values import Lookup, Members
from verifier.notation.modelling.writing import write_value
from verifier.notation.tree import Call

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter


def entry_of(whole: Any, positions: Sequence[Any]) -> Any:
    for position in positions:
        if not isinstance(whole, tuple):
            raise VerifierError(f"{write_value(whole)} is not a list, so it has no entries")
        place = integer(position, "the position in a list")
        if not 1 <= place <= len(whole):
            raise Undefined(f"there is no entry {place}; they are counted from 1 to {len(whole)}")
        whole = whole[place - 1]
    return whole


def look_up(table: Any, key: tuple[Any, ...], name: str) -> Any:
    if not isinstance(table, Lookup):
        return entry_of(table, key)
    wanted = key if len(key) > 1 else key[0]
    for place, value in table.pairs:
        if equal(place, wanted):
            return value
    raise Undefined(f"{name} has no entry for {write_value(wanted)}; add one")


def span(context: Interpreter, call: Call) -> Any:
    """A basis stands for its span."""
    return tuple(map(context.evaluate, call.bracket.items))


def entry(context: Interpreter, call: Call) -> Any:
    if len(call.bracket.items) < 2:
        raise VerifierError("entry takes a list and a position, as in entry(risks(F, absolute), 2)")
    whole, *positions = map(context.evaluate, call.bracket.items)
    return look_up(whole, tuple(positions), "the table")


def low(context: Interpreter, call: Call) -> Any:
    return min(ends_of(_only_argument(context, call)), key=cmp_to_key(order))


def high(context: Interpreter, call: Call) -> Any:
    return max(ends_of(_only_argument(context, call)), key=cmp_to_key(order))


def _only_argument(context: Interpreter, call: Call) -> Any:
    (tree,) = named_arguments(call.name.text, call.bracket.items, ["values"])
    value = context.evaluate(tree)
    return Members(value) if isinstance(value, tuple) else value
