"""The tree of a formula. Nodes are immutable, and equal when they are written alike."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any


@dataclass(frozen=True)
class Node:
    # Offsets in the text of the node's own symbols, if it has any. See `span_of`.
    span: tuple[int, int] | None = field(default=None, kw_only=True, compare=False, repr=False)


@dataclass(frozen=True)
class Number(Node):
    """A numeral. `places` is None when its digits repeat; `dotted` is `0.714...`."""

    value: Fraction
    places: int | None = 0
    dotted: bool = False


@dataclass(frozen=True)
class Name(Node):
    r"""A letter or word in canonical spelling: `q_x`, `\hat{R}_1`, `beta*`, `Var`."""

    text: str

    @property
    def stem(self) -> str:
        return self.text.partition("_")[0]

    @property
    def subscript(self) -> str:
        return self.text.partition("_")[2]


@dataclass(frozen=True)
class Label(Node):
    """Quoted text, such as `"male"`."""

    text: str


@dataclass(frozen=True)
class Signed(Node):
    """`sign` is one of + - ± ∓. In a `Sum`, a subtracted term is a `Signed`."""

    sign: str
    operand: Node


@dataclass(frozen=True)
class Sum(Node):
    terms: tuple[Node, ...]


@dataclass(frozen=True)
class Product(Node):
    factors: tuple[Node, ...]


@dataclass(frozen=True)
class Quotient(Node):
    """`barred` if it is written with a bar, which ends its denominator as a slash does not."""

    numerator: Node
    denominator: Node
    barred: bool = False


@dataclass(frozen=True)
class Power(Node):
    base: Node
    exponent: Node


@dataclass(frozen=True)
class Percent(Node):
    operand: Node


@dataclass(frozen=True)
class Operation(Node):
    """A built-in function, however it is written: `sqrt`, `abs`, `log`, `factorial`, `max`..."""

    function: str
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Bracket(Node):
    """Items between `fences`: "()", "[]", "{}", "(]", "[)", or "" for a bare list.

    `given` holds the items after a conditioning bar.
    """

    fences: str
    items: tuple[Node, ...]
    given: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Call(Node):
    """A name before a bracket. It is a product if the name turns out to be a number."""

    name: Name
    bracket: Bracket


@dataclass(frozen=True)
class Grid(Node):
    """A matrix, as written."""

    width: int
    entries: tuple[Node, ...]


@dataclass(frozen=True)
class Indexed(Node):
    """`operator` is sum, prod, min, max, argmin or argmax; `below` is as written, like `k=0`."""

    operator: str
    below: Node | None
    above: Node | None
    body: Node


@dataclass(frozen=True)
class Integral(Node):
    variable: Name
    below: Node | None
    above: Node | None
    body: Node


@dataclass(frozen=True)
class Relation(Node):
    """A chain such as `1 < Y <= 4`. Signs are = ≈ < > ≤ ≥ ≠ ≡ ~ ∈ ∉."""

    signs: tuple[str, ...]
    sides: tuple[Node, ...]


@dataclass(frozen=True)
class Logic(Node):
    """`connective` is "and", "or" or "not"."""

    connective: str
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Pair(Node):
    """`key: value`."""

    key: Node
    value: Node


def children(node: Node) -> list[Node]:
    found = []
    for part in vars(node).values():
        if isinstance(part, Node):
            found.append(part)
        elif isinstance(part, tuple) and part and isinstance(part[0], Node):
            found += part
    return found


def walk(node: Node) -> Iterator[Node]:
    """The node and all that is under it, in reading order."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def rewrite(node: Node, change: Callable[[Node], Node]) -> Node:
    """A copy in which `change` has been applied to every node, from the leaves up."""
    parts: dict[str, Any] = {}
    for key, part in vars(node).items():
        if isinstance(part, Node):
            parts[key] = rewrite(part, change)
        elif isinstance(part, tuple) and part and isinstance(part[0], Node):
            parts[key] = tuple(rewrite(child, change) for child in part)
    return change(replace(node, **parts) if parts else node)


def span_of(node: Node) -> tuple[int, int]:
    """The offsets of the first and last numeral, name or bracket under a node."""
    spans = [part.span for part in walk(node) if part.span] or [(0, 0)]
    return min(start for start, _ in spans), max(end for _, end in spans)


def unwrapped(node: Node) -> Node:
    """The node without the brackets that only group it."""
    while isinstance(node, Bracket) and len(node.items) == 1 and not node.given:
        if node.fences not in ("()", "[]"):
            break
        node = node.items[0]
    return node
