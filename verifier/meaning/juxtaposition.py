"""A bracket after something that is no function: a product, unless it may be meant as a call."""

from verifier.exact.errors import Ambiguous
from verifier.meaning.context import Context, Dialect, Undeclared
from verifier.meaning.naming import is_function
from verifier.meaning.resolved import (
    Constant,
    Element,
    Entry,
    Index,
    Parameter,
    Query,
    Sort,
    Use,
    free_in,
    parts_of,
    sort_of,
)
from verifier.meaning.scope import is_letter, names_in
from verifier.notation import tree as t
from verifier.notation.printer import write
from verifier.notation.tree import Bracket, Call, Node, Product, Spelled

_FUNCTION_LETTERS = ("f", "g", "h", "u", "F", "G", "L", "ell", "phi", "psi", "gamma")


def as_factor(context: Context, call: Call) -> Node:
    """The name of `p(1 - p)`. But `g(0)` is meant as a call, and must not come out as 0."""
    name, bracket = call.name, call.bracket
    if name.text in names_in(bracket):
        return context.resolve(name)
    product = write(Product((name, bracket)))
    undeclared = Undeclared(name.text, f"define it, as in {name.text}(t) = t^2, or write {product}")
    is_like_call = _is_argument(bracket) or name.stem in _FUNCTION_LETTERS
    is_known = context.knows(name.text) or name.text in context.scope.parameters
    if (
        is_like_call
        and not is_known
        and type(name) is t.Name
        and is_letter(name.text)
        and name.text not in ("e", "pi")
    ):
        raise undeclared
    match factor := context.resolve(name):
        case Index() | Constant():
            may_be_applied = False
        case Parameter() | Entry(members=(), otherwise=None) if is_like_call and not is_known:
            raise undeclared
        case Use() if _is_open(context, factor):
            has_parameters = bool(free_in(factor).letters) and name.stem.isupper()
            may_be_applied = is_like_call or has_parameters or _asks(factor)
        case Use() | Entry() | Element():  # beside a constant p, p(0) is often a mass
            may_be_applied = context.dialect is Dialect.PAGE and _is_bare(bracket)
        case _:
            may_be_applied = _is_bare(bracket)
    if may_be_applied:
        raise Ambiguous(write(call), product, f"{write(call)} after declaring {name.text}(t) = ...")
    return factor


def require_product(context: Context, left: Node, resolved: Node, right: Node) -> None:
    """`project(S)(3)`, `f^2(5)` and `gram(S)[1, 2]` are written as products, and meant as calls."""
    while isinstance(right, t.Quotient) and not right.barred and isinstance(left, t.Power):
        right = right.numerator
    bracket, core = _core(right), _core(left)
    if not isinstance(bracket, Bracket) or bracket.is_factor:
        return
    sort, other = sort_of(resolved), f"g{write(bracket)}, after declaring g as a function"
    if isinstance(core, Spelled):
        is_unknown = (
            isinstance(_core(resolved), Parameter) and core.text not in context.scope.parameters
        )
        is_applied = (is_function(context, core) and sort is not Sort.LIST) or (
            is_unknown and _is_bare(bracket) and not isinstance(bracket.items[0], t.Number)
        )
    elif isinstance(resolved, Element) or (isinstance(resolved, Query) and sort is Sort.LIST):
        is_applied = bracket.fences == "[]" and _is_argument(bracket)
        other = f"entry({', '.join(map(write, (left, *bracket.items)))})"
    elif isinstance(resolved, Query):
        is_applied = sort is Sort.FUNCTION or (any(free_in(resolved)) and _is_argument(bracket))
    else:
        is_applied = any(
            type(n) is Use and n.letters and not n.shown and is_function(context, t.Name(n.text))
            for n in t.walk(resolved)
        )
    if is_applied:
        raise Ambiguous(write(left) + write(bracket), write(Product((left, bracket))), other)


def is_matrix_product(call: Call, entry: Element) -> bool:
    """Whether the bracket after a list is a factor, and not the place of an entry."""
    first, *others = call.bracket.items
    if sort_of(entry.positions[0]) is Sort.LIST:
        return True
    if call.bracket.fences != "[]" or sort_of(entry.whole) is not Sort.LIST:
        return False
    if others[1:] or (isinstance(first, Bracket) and first.fences == "[]"):
        return True
    if others and not any(any(free_in(place)) for place in entry.positions):
        place = f"entry({', '.join(map(write, (call.name, first, *others)))})"
        raise Ambiguous(write(call), write(Product((call.name, call.bracket))), place)
    return False


def _is_open(context: Context, tree: Node) -> bool:
    """Whether it depends on a variable or a parameter, which may be one of a law."""
    return any(free_in(tree)) or (bool(context.scope.parameters) and _asks(tree))


def _asks(tree: Node) -> bool:
    return any(isinstance(part, Query) for part in parts_of(tree))


def _core(node: Node) -> Node:
    while isinstance(node, t.Power):
        node = node.base
    return node


def _is_argument(bracket: Bracket) -> bool:
    """Brackets around anything but one sum are not needed in a product."""
    return len(bracket.items) != 1 or not isinstance(bracket.items[0], t.Sum)


def _is_bare(bracket: Bracket) -> bool:
    return len(bracket.items) == 1 and isinstance(bracket.items[0], t.Number | Spelled)
