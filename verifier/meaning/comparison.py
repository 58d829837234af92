"""Comparisons of values. One that depends on which median is meant is undecided, not guessed."""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import sympy

from verifier.exact.errors import Undecided, Undefined, VerifierError
from verifier.exact.scalar import read_value, sign_of
from verifier.exact.signs import compare
from verifier.learning.dictionary import least_indices
from verifier.meaning.showing import write_value
from verifier.meaning.symbolic import for_library
from verifier.meaning.values import NUMBER, Lookup, Members, Span

ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
}
_INFINITE = {sympy.oo: 1, -sympy.oo: -1}


def relate(sign: str, left: Any, right: Any) -> bool:
    if sign in ("∈", "∉"):
        return contains(right, left) == (sign == "∈")
    if sign not in ORDERS:
        raise VerifierError(f"{sign} is not a comparison that can be decided; use =, <, <= or in")
    if isinstance(left, NUMBER) and isinstance(right, NUMBER):
        return ORDERS[sign](order(left, right), 0)
    if sign in ("=", "≠"):
        return equal(left, right) == (sign == "=")
    outcomes = {ORDERS[sign](order(a, b), 0) for a in ends_of(left) for b in ends_of(right)}
    if len(outcomes) > 1:
        raise _depends_on_the_choice(left, right)
    return outcomes.pop()


def order(left: Any, right: Any) -> int:
    """The sign of `left - right`."""
    for value in (left, right):
        if not isinstance(value, NUMBER):
            raise VerifierError(f"{write_value(value)} is not a number, so it has no order")
    if not (isinstance(left, sympy.Expr) or isinstance(right, sympy.Expr)):
        return compare(left, right)
    if left in _INFINITE or right in _INFINITE:
        return sign_of(_INFINITE.get(left, 0) - _INFINITE.get(right, 0))
    return sign_of(read_value(for_library(left)) - read_value(for_library(right)))


def equal(left: Any, right: Any) -> bool:
    match left, right:
        case (str(), str()) | (bool(), bool()) | (Fraction(), Fraction()):
            return left == right
        case tuple(), tuple():
            return len(left) == len(right) and all(map(equal, left, right))
        case Lookup(), Lookup():
            return equal(Members(left.pairs), Members(right.pairs))
        case Span() | Members(), Span() | Members():
            return _within(left, right) and _within(right, left)
        case (Span(), _) | (Members(), _):
            return _equals_several(left, right)
        case (_, Span()) | (_, Members()):
            return _equals_several(right, left)
        case (tuple((_, _)), _) if isinstance(right, NUMBER):
            return all(equal(end, right) for end in left)
        case (_, tuple((_, _))) if isinstance(left, NUMBER):
            return equal(right, left)
    if isinstance(left, NUMBER) and isinstance(right, NUMBER):
        return order(left, right) == 0
    raise VerifierError(f"{write_value(left)} and {write_value(right)} cannot be compared")


def least(values: Sequence[Any], *, greatest: bool = False) -> tuple[int, ...]:
    """The index of every least value."""
    return least_indices([read_value(for_library(one)) * (-1 if greatest else 1) for one in values])


def distinct(values: Sequence[Any]) -> list[Any]:
    if all(isinstance(value, Fraction | str) for value in values):
        return list(dict.fromkeys(values))
    return [one for i, one in enumerate(values) if not any(equal(one, v) for v in values[:i])]


def look_up(table: Lookup, key: tuple[Any, ...], name: str) -> Any:
    wanted = key if len(key) > 1 else key[0]
    for place, value in table.pairs:
        if equal(place, wanted):
            return value
    raise Undefined(f"{name} has no entry for {write_value(wanted)}; add one")


def contains(collection: Any, item: Any) -> bool:
    if isinstance(item, Span | Members):
        return _within(item, collection)
    match collection:
        case Span():
            return order(collection.low, item) <= 0 and order(item, collection.high) <= 0
        case Members(items) | tuple(items):
            return any(
                contains(part, item) if isinstance(part, Span) else equal(part, item)
                for part in items
            )
    return equal(collection, item)


def _within(part: Span | Members, whole: Any) -> bool:
    if isinstance(part, Members):
        return all(contains(whole, item) for item in part.items)
    spans = whole.items if isinstance(whole, Members) else [whole]
    return any(
        isinstance(span, Span) and contains(span, part.low) and contains(span, part.high)
        for span in spans
    )


def _equals_several(several: Span | Members, other: Any) -> bool:
    if isinstance(several, Span) and isinstance(other, tuple):
        return equal((several.low, several.high), other)
    if isinstance(other, tuple):
        return equal(several, Members(other))
    if not contains(several, other):
        return False
    if _within(several, Members((other,))):
        return True
    raise Undecided(
        f"{write_value(other)} is one of {write_value(several)}, but not the only one; "
        "say so with `in`, or compare with them all"
    )


def ends_of(value: Any) -> list[Any]:
    if isinstance(value, Members):
        if not value.items:
            raise VerifierError("the empty set has no least or greatest value")
        return [end for item in value.items for end in ends_of(item)]
    return [value.low, value.high] if isinstance(value, Span) else [value]


def _depends_on_the_choice(left: Any, right: Any) -> Undecided:
    several = left if isinstance(left, Span | Members) else right
    return Undecided(
        f"the comparison depends on which of {write_value(several)} is meant; "
        "use low(...) or high(...)"
    )
