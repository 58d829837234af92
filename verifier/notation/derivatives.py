"""The ways to write a derivative: as a fraction, with a slash, or as a sign with a subscript."""

from collections.abc import Sequence
from functools import partial

from verifier.exact.errors import VerifierError
from verifier.notation.tree import (
    Call,
    Derivative,
    Name,
    Node,
    Number,
    Operation,
    Power,
    Product,
    Quotient,
    Spelled,
    Subscript,
    unwrapped,
    whole,
)

_HIGHEST_ORDER = 8


def factors_of(node: Node) -> list[Node]:
    """With `d(uv)` as the two factors that it looks like."""
    factors: list[Node] = []
    for factor in node.factors if isinstance(node, Product) else (node,):
        match factor:
            case Call(Name("d" | "∂") as mark, bracket):
                factors += (mark, bracket)
            case Power(Call(Name("d" | "∂") as mark, bracket), exponent):
                factors += (mark, Power(bracket, exponent))
            case _:
                factors.append(factor)
    return factors


def is_mark(node: Node) -> bool:
    base = node.base if isinstance(node, Power) else node
    return isinstance(base, Name) and base.text in ("d", "∂")


def variables_of(mark: Node, bottom: Sequence[Node]) -> list[Node] | None:
    """What a fraction differentiates by, outermost first, or None if it is no derivative."""
    letter, order = _with_order(mark)
    if len(bottom) % 2 or not all(map(is_mark, bottom[::2])):
        return None
    if any(_with_order(one)[0] != letter for one in bottom[::2]):
        return None
    written = [unwrapped(one) for one in bottom[1::2]]
    if len(written) != order:  # or else each power belongs to its variable, as in ∂σ²
        counted = [_with_order(one) for one in written]
        written = [unwrapped(variable) for variable, count in counted for _ in range(count)]
    is_read = all(isinstance(base, Spelled) and count for base, count in map(_with_order, written))
    if order and len(written) == order and is_read:
        return written
    if letter == Name("d") and order == 1 and len(bottom) > 2:
        return None
    raise VerifierError("the variable or the order of a derivative is not read")


def _with_order(node: Node) -> tuple[Node, int]:
    """The order is 0 if it is not a small whole number."""
    match node:
        case Power(base, Number(value, 0)) if 1 <= value <= _HIGHEST_ORDER:
            return base, int(value)
        case Power(base):
            return base, 0
    return node, 1


def derivative(variables: Sequence[Node], span: tuple[int, int] | None, body: Node) -> Node:
    for written in reversed(variables):
        variable, power = _with_order(written)
        assert isinstance(variable, Spelled)
        body = Derivative(variable, body, span=span)
        if power > 1:  # by the chain rule
            lower = variable if power == 2 else Power(variable, whole(power - 1))
            body = Quotient(body, Product((whole(power), lower)), barred=True)
    return body


def operator_of(factor: Node) -> partial[Node] | None:
    """What `∇_w`, `∂_x`, `∇` or the square of one does to the factors after it."""
    sign, order = _with_order(factor)
    match sign:
        case Subscript(_, Name("∇" | "∂"), Spelled() as variable) if order:
            return partial(derivative, [variable] * order, sign.span)
        case Name("∇") if order in (1, 2):
            return partial(_operation, "gradient" if order == 1 else "hessian")
    return None


def _operation(function: str, body: Node) -> Node:
    return Operation(function, (body,))
