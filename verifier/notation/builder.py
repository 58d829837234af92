"""From the parser's output to the tree."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import lark

from verifier.exact.errors import VerifierError
from verifier.exact.limits import MAX_NESTING, too_deep
from verifier.notation import readings
from verifier.notation.numerals import read_numeral
from verifier.notation.readings import Reading
from verifier.notation.runs import NO_BODY, POSTFIXES, Run, Unapplied, product_of, side_by_side
from verifier.notation.scanner import Token
from verifier.notation.tree import (
    Bracket,
    Derivative,
    Grid,
    Indexed,
    Integral,
    Label,
    Limit,
    Logic,
    Name,
    Node,
    Number,
    Operation,
    Pair,
    Percent,
    Power,
    Primed,
    Product,
    Quotient,
    Relation,
    Signed,
    Spelled,
    Subscript,
    Sum,
    children,
)

_FIXED_BASES = {"log2": 2, "log10": 10}
Limits = tuple[Node | None, Node | None]


def build(parsed: lark.Tree, reading: Reading, index_of: Callable[[str], Node]) -> Node:
    """`index_of` gives the tree of a subscript."""
    builder = _Builder(reading, index_of)
    branches = [parsed]
    for branch in branches:
        branches += [part for part in branch.children if type(part) is lark.Tree]
    built: dict[int, Any] = {id(None): None}
    # Leaves first and without recursion, because the depth is not yet known to be safe.
    for branch in reversed(branches):
        rule = str(branch.data)
        parts = [p.value if type(p) is lark.Token else built[id(p)] for p in branch.children]
        if rule != "term":
            parts = [product_of(part) if type(part) is Run else part for part in parts]
        built[id(branch)] = getattr(builder, rule)(*parts)
    return _validated(built[id(parsed)])


class _Builder:
    """One method for each rule of the grammar."""

    def __init__(self, reading: Reading, index_of: Callable[[str], Node]) -> None:
        self.reading, self.index_of = reading, index_of

    def start(self, items: tuple[Node, ...], given: tuple[Node, ...] | None) -> Node:
        return items[0] if len(items) == 1 and not given else Bracket("", items, given or ())

    def items(self, *items: Node) -> tuple[Node, ...]:
        return items

    cells = items

    def pair(self, key: Node, value: Node) -> Node:
        return Pair(key, value)

    def either(self, *operands: Node) -> Node:
        return Logic("or", operands)

    def both(self, *operands: Node) -> Node:
        return Logic("and", operands)

    def denial(self, operand: Node) -> Node:
        return Logic("not", (operand,))

    def relation(self, *parts: Any) -> Node:
        return Relation(tuple(sign.text for sign in parts[1::2]), parts[::2])

    def sum(self, first: Node, *rest: Any) -> Node:
        signed = zip(rest[::2], rest[1::2], strict=True)
        return Sum((first, *(t if s.text == "+" else Signed(s.text, t) for s, t in signed)))

    def signed(self, sign: Token, operand: Node) -> Node:
        return Signed(sign.text, operand, span=_span(sign))

    def term(self, *parts: Any) -> Node:
        signs = [sign.text for sign in parts[1::2]]
        if signs == ["/"] * 3 and self.reading.choose(readings.SLASH_CHAIN):
            signs[1] = "÷"
        if "÷" in signs and "/" in signs:  # 1/2 ÷ 1/4 divides two fractions
            last = len(signs) - signs[::-1].index("÷") - 1
            stop = next((i for i in range(last + 1, len(signs)) if signs[i] != "/"), len(signs))
            if stop > last + 1:
                divisor = self.term(*parts[2 * last + 2 : 2 * stop + 1])
                parts = (*parts[: 2 * last + 2], divisor, *parts[2 * stop + 1 :])
        factors = _as_run(parts[0])
        for sign, operand in zip(parts[1::2], parts[2::2], strict=True):
            following = _as_run(operand)
            if sign.kind == "TIMES":
                factors += [_as_factor(following[0]), *following[1:]]
            elif sign.kind == "MOD":
                factors = Run([Operation("mod", (product_of(factors), product_of(following)))])
            else:
                self._divide(factors, following)
            factors.open_ended = following.open_ended
        return product_of(factors)

    def _divide(self, factors: Run, divisors: Run) -> None:
        if len(divisors) > 1 and self.reading.choose(readings.SLASH_PRODUCT):
            divisors = Run([product_of(divisors)])
        last = factors.pop()
        if (
            factors.open_ended
            and isinstance(last, Operation)
            and self.reading.choose(readings.FUNCTION_SLASH)
        ):
            argument, *base = last.operands
            factors.append(replace(last, operands=(Quotient(argument, divisors[0]), *base)))
        else:
            factors.append(Quotient(last, divisors[0]))
        factors += divisors[1:]

    def run(self, *factors: Node) -> Run:
        return side_by_side(factors, self.reading)

    def indexed(self, operator: Token, limits: Limits, body: Node) -> Node:
        match operator.text, limits[0]:
            case "lim", Relation(("→",), (Spelled() as variable, point)):
                return Limit(variable, point, body, span=_span(operator))
        return Indexed(operator.text, *limits, body, span=_span(operator))

    def integral(self, sign: Token, limits: Limits, body: Node | None, variable: Token) -> Node:
        return Integral(self.name(variable), *limits, body or Number(Fraction(1)), span=_span(sign))

    def limits(self, *parts: Any) -> Limits:
        found = {script.kind: limit for script, limit in zip(parts[::2], parts[1::2], strict=True)}
        return found.get("BELOW"), found.get("ABOVE")

    def postfix(self, operand: Node, sign: Token) -> Node:
        if sign.text == "%":
            return Percent(operand, span=_span(sign))
        if sign.text == "'":
            return Power(operand, Name("⊤"))
        return Operation(POSTFIXES[sign.text], (operand,), span=_span(sign))

    def power(self, base: Node, exponent: Node) -> Node:
        return Power(base, exponent)

    def applied(self, function: Token, bracket: Bracket) -> Node:
        return side_by_side((self.function(function, None, None), bracket), self.reading)[0]

    def number(self, token: Token) -> Node:
        return read_numeral(token.text, self.reading, _span(token))

    def name(self, token: Token) -> Spelled:
        text, span = token.text, _span(token)
        stem, _, subscript = text.partition("_")
        if stem.endswith("'"):
            base = self.name(replace(token, text=text.replace("'", "", 1)))
            return Primed(text, base, span=span)
        if subscript:
            # Typed without braces, b_1x may be b_1 times x.
            is_run_on = not token.script and re.match("[0-9]+[A-Za-z]|.*_", subscript)
            index = Label(subscript) if is_run_on else self.index_of(token.script or subscript)
            return Subscript(text, Name(stem), index, span=span)
        return Name(text, span=span)

    def label(self, token: Token) -> Node:
        return Label(token.text, span=_span(token))

    def function(self, token: Token, _: Token | None, base: Node | None) -> Node:
        if token.text in _FIXED_BASES:
            return Unapplied("log", Number(Fraction(_FIXED_BASES[token.text])))
        return Unapplied(token.text, base, span=_span(token))

    def fraction(self, token: Token, top: Node, bottom: Node) -> Node:
        match token.text, top, bottom:
            case "frac", Name("d" | "∂"), Product((mark, Spelled() as variable)) if mark == top:
                return Derivative(variable, NO_BODY, span=_span(token))
            case "frac", Product((Name("d" | "∂") as mark, *body)), Product(
                (again, Spelled() as variable)
            ) if mark == again:
                return Derivative(variable, product_of(body), span=_span(token))
        if token.text == "frac":
            return Quotient(top, bottom, barred=True, span=_span(token))
        if isinstance(bottom, Bracket) and not bottom.fences:
            return Operation("multinomial", (top, *bottom.items), span=_span(token))
        return Operation("binom", (top, bottom), span=_span(token))

    def root(self, token: Token, _: Token | None, index: Node | None, operand: Node) -> Node:
        function, operands = ("root", (operand, index)) if index else ("sqrt", (operand,))
        return Operation(function, operands, span=_span(token))

    def fenced(self, left: Token, operand: Node, right: Token) -> Node:
        if left.text != right.text:
            raise VerifierError(f"a bracket opens as {left.text} and closes as {right.text}")
        return Operation(left.text, (operand,), span=(left.start, right.end))

    def matrix(self, token: Token, *rows: tuple[Node, ...]) -> Node:
        if len(set(map(len, rows))) > 1:
            raise VerifierError("the rows of a matrix differ in length")
        grid = Grid(len(rows[0]), tuple(entry for row in rows for entry in row))
        is_short_column = list(map(len, rows)) == [1, 1] and token.text[0] in "pam"
        if is_short_column and _may_count(*grid.entries) and self.reading.choose(readings.COLUMN):
            return Operation("binom", grid.entries)
        return Operation("det", (grid,)) if token.text == "vmatrix" else grid

    def bracket(self, left: Token, items: Any, given: Any, right: Token) -> Node:
        return Bracket(
            left.text + right.text, items or (), given or (), span=(left.start, right.end)
        )

    def group(self, first: tuple[Node, ...], infix: Token | None, second: tuple[Node, ...]) -> Node:
        content = self.start(first, None)
        return self.fraction(infix, content, self.start(second, None)) if infix else content


def _span(token: Token) -> tuple[int, int]:
    return token.start, token.end


def _may_count(size: Node, chosen: Node) -> bool:
    if isinstance(size, Number) and isinstance(chosen, Number):
        return size.places == chosen.places == 0 and size.value >= chosen.value
    return not isinstance(size, Signed) and not isinstance(chosen, Signed)


def _as_factor(node: Node) -> Node:
    if isinstance(node, Power):
        return Power(_as_factor(node.base), node.exponent)
    return replace(node, is_factor=True) if isinstance(node, Bracket) else node


def _as_run(operand: Node | Run) -> Run:
    return operand if isinstance(operand, Run) else Run([operand])


def _validated(tree: Node) -> Node:
    level = [tree]
    for _ in range(MAX_NESTING):
        for node in level:
            if isinstance(node, Unapplied):
                raise VerifierError(f"{node.name} has no argument; write {node.name}(...)")
        level = [child for node in level for child in children(node)]
        if not level:
            return tree
    raise too_deep()
