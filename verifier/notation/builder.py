"""From the parser's output to the tree: what signs written side by side mean."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import lark

from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.notation import readings
from verifier.notation.limits import MAX_NESTING
from verifier.notation.numerals import read_numeral
from verifier.notation.readings import Reading
from verifier.notation.scanner import Token
from verifier.notation.tree import (
    Bracket,
    Call,
    Grid,
    Indexed,
    Integral,
    Label,
    Logic,
    Name,
    Node,
    Number,
    Operation,
    Pair,
    Percent,
    Power,
    Product,
    Quotient,
    Relation,
    Signed,
    Sum,
    children,
)

_POSTFIXES = {"!": "factorial", "!!": "double_factorial", "°": "degrees"}
_INVERSES = {"sin": "arcsin", "cos": "arccos", "tan": "arctan"}
_FIXED_BASES = {"log2": 2, "log10": 10}
Limits = tuple[Node | None, Node | None]


@dataclass(frozen=True)
class _Function(Node):
    """A function that has not met its argument yet."""

    name: str
    base: Node | None


class _Run(list[Node]):
    """Factors written side by side, kept apart until it is known whether a slash precedes."""

    # Whether the last factor is a function of an argument that has no brackets.
    open_ended = False


def build(parsed: lark.Tree, reading: Reading) -> Node:
    builder = _Builder(reading)
    branches = [parsed]
    for branch in branches:
        branches += [part for part in branch.children if type(part) is lark.Tree]
    built: dict[int, Any] = {id(None): None}
    # Leaves first and without recursion, because the depth is not yet known to be safe.
    for branch in reversed(branches):
        rule = str(branch.data)
        parts = [p.value if type(p) is lark.Token else built[id(p)] for p in branch.children]
        if rule != "term":
            parts = [_product(part) if type(part) is _Run else part for part in parts]
        built[id(branch)] = getattr(builder, rule)(*parts)
    return _validated(built[id(parsed)])


class _Builder:
    """One method for each rule of the grammar."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading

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
                factors += following
            elif sign.kind == "MOD":
                factors = _Run([Operation("mod", (_product(factors), _product(following)))])
            else:
                self._divide(factors, following)
            factors.open_ended = following.open_ended
        return _product(factors)

    def _divide(self, factors: _Run, divisors: _Run) -> None:
        if len(divisors) > 1 and self.reading.choose(readings.SLASH_PRODUCT):
            divisors = _Run([_product(divisors)])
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

    def run(self, *factors: Node) -> _Run:
        """Give each function its argument, working from the right."""
        done: list[Node] = []  # in reverse
        free = 0  # how many of them stand before the next function, and could be an argument
        open_ended = False
        for factor in reversed(factors):
            following = done[-1] if done else None
            core = _core(following) if following else None
            if isinstance(_core(factor), _Function) and following:
                if isinstance(core, Bracket):
                    done[-1] = self._call(factor, following, core)
                else:
                    reach = max(free, 1)
                    if reach > 1 and self.reading.choose(readings.FUNCTION_REACH):
                        reach = 1
                    done[-reach:] = [_apply(factor, (_product(done[: -reach - 1 : -1]),))]
                    open_ended = open_ended or len(done) == 1
                free = 0
            elif following and isinstance(core, Bracket) and (call := _named(factor, core)):
                done[-1] = _with_core(following, call)
            elif following and self._is_mixed_number(factor, following):
                done[-1] = Sum((factor, following))
            elif isinstance(following, Percent) and self._is_mixed_number(
                factor, following.operand
            ):
                done[-1] = Percent(Sum((factor, following.operand)))
            elif isinstance(factor, Number) and isinstance(core, Number) and _collide(factor, core):
                raise VerifierError("two numbers stand side by side; put a sign between them")
            else:
                done.append(factor)
                free += 1
        run = _Run(reversed(done))
        run.open_ended = open_ended
        return run

    def _call(self, function: Node, following: Node, bracket: Bracket) -> Node:
        if bracket.given or not bracket.items:
            return _with_core(following, _apply(function, (bracket,)))
        if following is not bracket and self.reading.choose(readings.FUNCTION_POWER):
            return _apply(function, (following,))
        return _with_core(following, replace(_apply(function, bracket.items), span=bracket.span))

    def _is_mixed_number(self, whole: Node, part: Node) -> bool:
        if not isinstance(part, Quotient) or part.span is None:  # only a bar has a span
            return False
        numbers = (whole, part.numerator, part.denominator)
        values = [n.value for n in numbers if isinstance(n, Number) and n.places == 0]
        proper = len(values) == 3 and values[0] > 0 and values[1] < values[2]
        return proper and not self.reading.choose(readings.MIXED_NUMBER)

    def indexed(self, operator: Token, limits: Limits, body: Node) -> Node:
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
        return Operation(_POSTFIXES[sign.text], (operand,), span=_span(sign))

    def power(self, base: Node, exponent: Node) -> Node:
        return Power(base, exponent)

    def applied(self, function: Token, bracket: Bracket) -> Node:
        return self._call(self.function(function, None, None), bracket, bracket)

    def number(self, token: Token) -> Node:
        return read_numeral(token.text, self.reading, _span(token))

    def name(self, token: Token) -> Name:
        return Name(token.text, span=_span(token))

    def label(self, token: Token) -> Node:
        return Label(token.text, span=_span(token))

    def function(self, token: Token, _: Token | None, base: Node | None) -> Node:
        if token.text in _FIXED_BASES:
            return _Function("log", Number(Fraction(_FIXED_BASES[token.text])))
        return _Function(token.text, base, span=_span(token))

    def fraction(self, token: Token, top: Node, bottom: Node) -> Node:
        if token.text == "frac":
            return Quotient(top, bottom, span=_span(token))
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
        if is_short_column and self.reading.choose(readings.COLUMN):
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


def _collide(first: Number, second: Number) -> bool:
    """Whether two numerals may be one. Decimals with a space between them are a product."""
    touch = first.span and second.span and first.span[1] == second.span[0]
    return bool(touch) or not (first.places and second.places)


def _as_run(operand: Node | _Run) -> _Run:
    return operand if isinstance(operand, _Run) else _Run([operand])


def _product(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Product(tuple(factors))


def _operand(node: Node) -> Node | None:
    """What a power or a postfix sign applies to."""
    if isinstance(node, Power):
        return node.base
    if isinstance(node, Operation) and node.function in _POSTFIXES.values():
        return node.operands[0]
    return None


def _core(node: Node) -> Node:
    for _ in range(MAX_NESTING):
        if (operand := _operand(node)) is None:
            return node
        node = operand
    raise _too_deep()


def _with_core(node: Node, core: Node) -> Node:
    operand = _operand(node)
    if operand is None:
        return core
    if isinstance(node, Power):
        return Power(_with_core(operand, core), node.exponent)
    assert isinstance(node, Operation)
    return replace(node, operands=(_with_core(operand, core),))


def _is_inverse(node: Node) -> bool:
    return isinstance(node, Power) and node.exponent == Signed("-", Number(Fraction(1)))


def _named(factor: Node, bracket: Bracket) -> Node | None:
    """The call that a factor makes of the bracket after it, if it makes one."""
    if isinstance(factor, Name):
        return Call(factor, bracket)
    if _is_inverse(factor) and _operand(factor) == Name("Phi"):
        return Operation("normal_quantile", bracket.items, span=bracket.span)
    return None


def _apply(function: Node, arguments: tuple[Node, ...]) -> Node:
    core = _core(function)
    assert isinstance(core, _Function)
    if _is_inverse(function):
        return Operation(_INVERSES.get(core.name, f"the inverse of {core.name}"), arguments)
    operands = (*arguments, core.base) if core.base else arguments
    return _with_core(function, Operation(core.name, operands, span=core.span))


def _validated(tree: Node) -> Node:
    level = [tree]
    for _ in range(MAX_NESTING):
        for node in level:
            if isinstance(node, _Function):
                raise VerifierError(f"{node.name} has no argument; write {node.name}(...)")
        level = [child for node in level for child in children(node)]
        if not level:
            return tree
    raise _too_deep()


def _too_deep() -> LimitExceeded:
    return LimitExceeded(f"the formula is nested past the limit of {MAX_NESTING} levels")
