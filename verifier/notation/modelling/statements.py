"""The value of what is not arithmetic: comparisons, logic, sets, tables and labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import not_
from typing import TYPE_CHECKING, Any

from verifier.exact.errors import Undecided, VerifierError
from verifier.notation.matrices import Matrix
from verifier.notation.modelling.comparison import ORDERS, relate
from verifier.notation.modelling.minimising import extremum
from verifier.notation.modelling.rows import are_columns, compare_columns
from verifier.notation.modelling.values import Lookup, Members, Span, Vector, is_rational
from verifier.notation.modelling.writing import write, write_value
from verifier.notation.tree import Bracket, Indexed, Label, Logic, Name, Node, Pair, Relation

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter

_CONNECTIVES: dict[str, Callable[..., bool]] = {
    "and": lambda *truths: all(truths),
    "or": lambda *truths: any(truths),
    "not": not_,
}


def value_of(context: Interpreter, node: Node) -> Any:
    match node:
        case Label():
            return node.text
        case Relation():
            links = zip(node.signs, node.sides, node.sides[1:], strict=False)
            return _joined(context, "and", [_link(context, *link) for link in links])
        case Logic():
            return _logic(context, node)
        case Bracket("{}", (Relation() | Logic(), *_), ()):
            return _logic(context, Logic("and", node.items))
        case Bracket("{}", items, ()):
            pairs = [item for item in items if isinstance(item, Pair)]
            if not pairs:
                return Members(tuple(map(context.evaluate, items)))
            if len(pairs) == len(items):
                return Lookup(tuple((_key(context, p), context.evaluate(p.value)) for p in pairs))
        case Bracket("", (item,), (_, *_) as given):
            raise VerifierError(
                f"a condition goes inside a query, as in law({write(item)} given {write(given[0])})"
            )
        case Indexed("sum", Relation(("∈",), (Name(index), Bracket("{}", (_, *_) as items))), None):
            return _sum_over(context, index, items, node.body)
        case Indexed("min" | "max" | "argmin" | "argmax"):
            return extremum(context, node)
    raise Undecided(f"{write(node)} has no value; ask for one such as E[Y] or P(Y <= 4)")


def _sum_over(context: Interpreter, index: str, items: Sequence[Node], body: Node) -> Any:
    def term(value: Any) -> Any:
        with context.binding({index: value}):
            return context.evaluate(body)

    values = dict.fromkeys(map(context.number, items))
    return reduce(partial(context.operate, "add"), map(term, values))


def _key(context: Interpreter, pair: Pair) -> Any:
    if isinstance(pair.key, Name):
        return context.comparable(pair.key, "")
    return context.evaluate(pair.key)


def _logic(context: Interpreter, node: Logic) -> Any:
    truths = []
    for operand in node.operands:
        truth = context.evaluate(operand)
        if set(map(type, truth.cells if isinstance(truth, Vector) else [truth])) != {bool}:
            raise VerifierError(f"{write(operand)} is not an event; write one such as Y <= 4")
        if node.connective != "not" and truth is (node.connective == "or"):
            return truth
        truths.append(truth)
    return _joined(context, node.connective, truths)


def _joined(context: Interpreter, connective: str, truths: Sequence[Any]) -> Any:
    if len(truths) == 1 and connective != "not":
        return truths[0]
    return context.for_each(_CONNECTIVES[connective], truths)


def _link(context: Interpreter, sign: str, left: Node, right: Node) -> Any:
    interval = context.resolved(right)
    if sign in ("∈", "∉") and isinstance(interval, Bracket) and _is_interval(interval):
        if interval.fences == "[]":
            span = Span(*map(context.number, interval.items))
            return context.for_each(partial(relate, sign), [context.evaluate(left), span])
        signs = tuple("<" if fence in "()" else "≤" for fence in interval.fences)
        inside = Relation(signs, (interval.items[0], left, interval.items[1]))
        return context.evaluate(inside if sign == "∈" else Logic("not", (inside,)))
    first = context.evaluate(left)
    second = context.comparable(right, first)
    if isinstance(first, tuple) and Vector in map(type, first):
        first = context.for_each(lambda *cells: cells, first)
    if sign in ORDERS and are_columns([first, second]):
        return compare_columns(ORDERS[sign], first, second)
    if sign in ORDERS and is_rational(first) and is_rational(second):
        return context.for_each(ORDERS[sign], [first, second])
    is_word = isinstance(right, Name) and isinstance(second, str) and isinstance(first, Vector)
    if is_word and second not in first.cells:
        labels = write_value(Members(tuple(dict.fromkeys(first.cells))[:10]))
        raise VerifierError(f"{second} is not a value of {write(left)}; those are {labels}")
    return context.for_each(partial(relate, sign), [first, second])


def _is_interval(bracket: Bracket) -> bool:
    return len(bracket.items) == 2 and bracket.fences in ("[]", "()", "(]", "[)")


def operate_on_lists(
    context: Interpreter, on_matrices: Callable[..., Any], function: str, operands: Sequence[Any]
) -> Any:
    """A list is a vector, and a list of lists is a matrix."""
    if function in ("min", "max") and len(operands) == 1 and isinstance(operands[0], tuple):
        return context.operate(function, *operands[0])
    result = on_matrices(function, *map(as_matrix, operands))
    return as_list(result)


def as_matrix(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    if not any(isinstance(item, tuple) for item in value):
        return Matrix(len(value), value, is_tuple=True)
    if not all(isinstance(row, tuple) and len(row) == len(value[0]) for row in value):
        raise VerifierError(f"the rows of {write_value(value)} differ in length")
    return Matrix(len(value[0]), tuple(entry for row in value for entry in row))


def as_list(value: Any) -> Any:
    if not isinstance(value, Matrix):
        return value
    return value.entries if value.is_tuple else tuple(value.rows)
