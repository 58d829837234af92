"""Sums, averages, counts and orders of a list. Those of a sample never come this far."""

from collections.abc import Callable
from fractions import Fraction
from functools import cmp_to_key, partial, reduce
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.meaning.comparison import contains, distinct, equal, order
from verifier.meaning.environment import Ledger
from verifier.meaning.showing import write_value
from verifier.meaning.values import Datum, Members, for_each, joined


def _of_items(name: str, compute: Callable[..., Any]) -> Callable[..., Datum]:
    def checked(items: Any, *others: Any) -> Any:
        if not isinstance(items, tuple):
            raise VerifierError(
                f"{name} takes one list, such as [X, Y] or S = iid(X, 10), not {write_value(items)}"
            )
        return compute(items, *others)

    def whole(items: Datum, *others: Datum) -> Datum:
        return for_each(checked, [joined(items), *others])

    return whole


def _fold(function: str, items: tuple[Any, ...]) -> Any:
    return reduce(partial(Ledger().operate, function), items)


def _count(items: tuple[Any, ...], wanted: Any) -> Fraction:
    is_wanted = contains if isinstance(wanted, Members | tuple) else equal
    return Fraction(sum(is_wanted(wanted, item) for item in items))


total = _of_items("sum", partial(_fold, "add"))
product = _of_items("product", partial(_fold, "multiply"))
average = _of_items(
    "average", lambda items: _fold("multiply", (_fold("add", items), Fraction(1, len(items))))
)
count = _of_items("count", _count)
different = _of_items("distinct", lambda items: Fraction(len(distinct(items))))
in_order = _of_items("sorted", lambda items: tuple(sorted(items, key=cmp_to_key(order))))
