"""Words for operations that the notation has other signs for: `inverse(M)`, `multinomial(3, 2)`."""

from verifier.meaning.context import Context
from verifier.meaning.resolved import Query, Sort, sort_of, unfolded
from verifier.notation import tree as t
from verifier.notation.tree import Bracket, Call, Node

OPERATION_WORDS = frozenset(("multinomial", "inverse", "inv", "transpose", "trace", "tr", "norm"))


def operation_called(context: Context, call: Call) -> Node | None:
    word, items = call.name.text, call.bracket.items
    if call.bracket.given or not items:
        return None
    if word == "multinomial":
        return _multinomial(context.resolve_all(items))
    if items[1:]:
        return None
    if word == "rank":
        return _matrix_rank(context, items[0])
    if word not in OPERATION_WORDS:
        return None
    operand = context.resolve(items[0])
    if word in ("inverse", "inv"):
        return (
            t.Power(operand, t.Signed("-", t.whole(1))) if sort_of(operand) is Sort.LIST else None
        )
    return t.Operation("trace" if word == "tr" else word, (operand,))


def _multinomial(sizes: tuple[Node, ...]) -> Node:
    """The number of ways to split into groups of these sizes."""
    factorials = (t.Operation("factorial", (size,)) for size in sizes)
    whole = t.Operation("factorial", (t.summed(sizes),))
    return t.Bracket("()", (t.Quotient(whole, t.Product(tuple(factorials)), barred=True),))


def _matrix_rank(context: Context, tree: Node) -> Node | None:
    """A list of functions has the rank of its span instead."""
    if isinstance(tree, Bracket) and not all(
        isinstance(one, Bracket) or context.knows(getattr(one, "text", "")) for one in tree.items
    ):
        return None
    if isinstance(tree, Call) and tree.name.text == "span":
        return None
    matrix = context.resolve(tree)
    match unfolded(matrix):
        case Bracket(_, items) | Query(target="span", arguments=items):
            if not all(sort_of(item) is Sort.LIST for item in items):
                return None
    return Query("rank", "matrix_rank", (matrix,)) if sort_of(matrix) is Sort.LIST else None
