"""Trees and values written out, in plain text or LaTeX, so that the grammar reads them back."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy

from verifier.exact.cases import Cases
from verifier.exact.digits import fixed
from verifier.markup.escaping import latex_text
from verifier.notation import tree as t
from verifier.notation.modelling.lettering import latex_name, text_name, write_number
from verifier.notation.modelling.values import NUMBER, Known, Lookup, Members, Span

# How tightly a piece holds together. One that is looser than its place needs gets brackets.
STATEMENT, SUM, SIGNED, PRODUCT, POWER, ATOM = range(6)
Piece = tuple[str, int]

_SIGNS = {
    "≤": ("<=", r"\le"),
    "≥": (">=", r"\ge"),
    "≠": ("!=", r"\ne"),
    "≈": ("≈", r"\approx"),
    "∈": ("in", r"\in"),
    "∉": ("not in", r"\notin"),
    "~": ("~", r"\sim"),
    "≡": ("≡", r"\equiv"),
    "±": ("±", r"\pm"),
    "∓": ("∓", r"\mp"),
}
_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}
_LATEX_FENCES = {
    "abs": ("|", "|"),
    "norm": (r"\|", r"\|"),
    "floor": (r"\lfloor ", r"\rfloor "),
    "ceiling": (r"\lceil ", r"\rceil "),
}
_LATEX_FUNCTIONS = {"log", "ln", "exp", "sin", "cos", "tan", "max", "min", "det", "gcd"}


def write(tree: t.Node, *, latex: bool = False) -> str:
    return Writer(latex).piece(tree)[0]


def write_value(value: Any, *, latex: bool = False) -> str:
    return Writer(latex).value(value)


@lru_cache(maxsize=4096)
def _decimal(numerator: int, denominator: int, places: int) -> str:
    return fixed(Fraction(numerator, denominator), places)


def _may_be_product(quotient: t.Quotient) -> bool:
    below = quotient.denominator
    is_call = isinstance(below, t.Call) and below.name.text not in ("E", "P", "Var")
    return is_call and not quotient.barred


def _matrix(rows: Iterable[Iterable[str]]) -> str:
    return r"\begin{pmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{pmatrix}"


class Writer:
    def __init__(self, latex: bool) -> None:
        self.latex = latex
        self._written: dict[int, tuple[t.Node, Piece]] = {}

    def sign(self, sign: str) -> str:
        return _SIGNS.get(sign, (sign, sign))[self.latex]

    def words(self, words: str) -> str:
        return rf"\text{{{latex_text(words)}}}" if self.latex else words

    def number(self, number: Any) -> str:
        return write_number(number, latex=self.latex)

    def value(self, value: Any) -> str:
        match value:
            case bool():
                return self.words(str(value).lower())
            case str():
                return self.words(f'"{value}"')
            case Span(low, high):
                left, right = "[("[low == -sympy.oo], "])"[high == sympy.oo]
                return self._fenced(left, self._values((low, high)), right)
            case Members(items):
                return self._fenced("{", self._values(items), "}")
            case Lookup(pairs):
                entries = (f"{self._key(key)}: {self.value(entry)}" for key, entry in pairs)
                return self._fenced("{", ", ".join(entries), "}")
            case tuple((tuple(), *_)) if self.latex and all(type(row) is tuple for row in value):
                return _matrix(map(self.value, row) for row in value)
            case tuple():
                left, right = "()" if self.latex else "[]"
                return self._fenced(left, self._values(value), right)
            case Cases():
                return self._cases(value)
        return self.number(value) if isinstance(value, NUMBER) else self.words(str(value))

    def condition(self, condition: sympy.Basic) -> str:
        """A condition on parameters, with a range as people write it: `0 <= p <= 1`."""
        if isinstance(condition, sympy.Rel):
            sign = self.sign(_RELATIONS.get(condition.rel_op, condition.rel_op))
            return f"{self.number(condition.lhs)} {sign} {self.number(condition.rhs)}"
        parts = sorted(condition.args, key=lambda part: isinstance(part, sympy.Lt | sympy.Le))
        match condition, parts:
            case sympy.And(), [sympy.Gt() | sympy.Ge() as low, sympy.Lt() | sympy.Le() as high]:
                if low.lhs == high.lhs:
                    sign = "<" if isinstance(low, sympy.Gt) else self.sign("≤")
                    return f"{self.number(low.rhs)} {sign} {self.condition(high)}"
            case sympy.Or(), [sympy.Gt() as above, sympy.Lt() as below] if above.args == below.args:
                return self.condition(sympy.Ne(*above.args, evaluate=False))
        word = " or " if isinstance(condition, sympy.Or) else " and "
        return self.words(word).join(map(self.condition, condition.args))

    def _key(self, key: Any) -> str:
        return self._fenced("(", self._values(key), ")") if type(key) is tuple else self.value(key)

    def _values(self, values: Iterable[Any]) -> str:
        return ", ".join(map(self.value, values))

    def _cases(self, cases: Cases) -> str:
        rows = [
            (self.value(answer), cases.describe(where, self.number, self.sign("≤")))
            for where, answer in cases
        ]
        if not self.latex:
            return "; ".join(f"{answer} if {where}" for answer, where in rows)
        lines = (rf"{answer} & \text{{if }} {where}" for answer, where in rows)
        return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"

    def _fenced(self, left: str, inside: str, right: str) -> str:
        if not self.latex or not left:
            return f"{left}{inside}{right}"
        left, right = (f"\\{fence}" if fence in "{}" else fence for fence in (left, right))
        is_tall = any(command in inside for command in (r"\frac", r"\begin", r"\sum"))
        return rf"\left{left}{inside}\right{right}" if is_tall else f"{left}{inside}{right}"

    def at(self, level: int, tree: t.Node) -> str:
        text, own = self.piece(tree)
        return text if own >= level else self._fenced("(", text, ")")

    def _list(self, trees: Iterable[t.Node]) -> str:
        return ", ".join(self.at(STATEMENT, tree) for tree in trees)

    def piece(self, node: t.Node) -> Piece:
        if id(node) not in self._written:
            self._written[id(node)] = node, self._piece(node)
        return self._written[id(node)][1]

    def _piece(self, node: t.Node) -> Piece:
        match node:
            case Known(value):
                return self._known(value)
            case t.Number(value, places):
                if places is None:
                    return self._known(value)
                digits = _decimal(value.numerator, value.denominator, max(places, 0))
                return digits + self._dots(node), SIGNED if digits[0] == "-" else ATOM
            case t.Name(name):
                return latex_name(name) if self.latex else text_name(name), ATOM
            case t.Label(label):
                return self.value(label), ATOM
            case t.Signed(sign, operand):
                return self.sign(sign) + " " * (sign not in "+-") + self.at(
                    PRODUCT, operand
                ), SIGNED
            case t.Sum((first, *rest)):
                return " ".join([self.at(SUM, first), *map(self.term, rest)]), SUM
            case t.Product():
                text = self._product(node)
                return text, SIGNED if text[0] == "-" else PRODUCT
            # In `1/p(1 - p)`, only the model knows whether the bracket is below the bar.
            case t.Quotient(top, bottom) if self.latex and not _may_be_product(node):
                above, below = (self.at(STATEMENT, t.unwrapped(part)) for part in (top, bottom))
                return rf"\frac{{{above}}}{{{below}}}", PRODUCT
            case t.Quotient(top, bottom):
                above = self.at(POWER if isinstance(top, Known) else PRODUCT, top)
                is_grouped = node.barred and isinstance(bottom, t.Call)
                below = self.at(POWER, t.Bracket("()", (bottom,)) if is_grouped else bottom)
                return f"{above}/{below}", PRODUCT
            case t.Power(base, exponent) if self.latex:
                return (
                    f"{self.at(ATOM, base)}^{{{self.at(STATEMENT, t.unwrapped(exponent))}}}",
                    POWER,
                )
            case t.Power(base, exponent):
                return f"{self.at(ATOM, base)}^{self.at(ATOM, exponent)}", POWER
            case t.Percent(operand):
                return self.at(ATOM, operand) + (r"\%" if self.latex else "%"), POWER
            case t.Operation():
                return self._operation(node), ATOM
            case t.Grid(1, (entry,)):
                return self.piece(entry)
            case t.Grid(width, entries):
                rows = [entries[start : start + width] for start in range(0, len(entries), width)]
                if self.latex:
                    return _matrix([self.at(SUM, entry) for entry in row] for row in rows), ATOM
                return "[" + ", ".join(f"[{self._list(row)}]" for row in rows) + "]", ATOM
            case t.Bracket(fences, items, given):
                bar = r" \mid " if self.latex else " | "
                inside = self._list(items) + (bar + self._list(given) if given else "")
                return self._fenced(fences[:1], inside, fences[1:]), ATOM if fences else STATEMENT
            case t.Call(t.Name(name), bracket):
                head = latex_name(name, is_function=True) if self.latex else text_name(name)
                if bracket.fences == "{}" and not self.latex:
                    bracket = t.Bracket("()", bracket.items, bracket.given)
                return head + self.at(ATOM, bracket), ATOM
        return self._statement(node), STATEMENT

    def term(self, node: t.Node) -> str:
        """A term after the first, with its sign."""
        if isinstance(node, t.Signed):
            return f"{self.sign(node.sign)} {self.at(PRODUCT, t.unwrapped(node.operand))}"
        return f"+ {self.at(PRODUCT, t.unwrapped(node))}"

    def _dots(self, number: t.Number) -> str:
        return (r"\ldots" if self.latex else "...") if number.dotted else ""

    def _known(self, value: Any) -> Piece:
        text = self.value(value)
        if isinstance(value, Fraction):
            return text, SIGNED if value < 0 else ATOM if value.denominator == 1 else PRODUCT
        return text, SUM if isinstance(value, NUMBER) and not text.isalnum() else ATOM

    def _product(self, node: t.Product) -> str:
        first, *rest = node.factors
        text = self.at(SIGNED, first)
        for factor in rest:
            following = self.at(PRODUCT, factor)
            is_letter = isinstance(factor.base if isinstance(factor, t.Power) else factor, t.Name)
            if self.latex:
                text += f" {following}" if is_letter else rf" \cdot {following}"
            else:
                is_quotient = "/" in following and self.piece(factor)[1] == PRODUCT
                text += f"*({following})" if is_quotient else f"*{following}"
        return text

    def _operation(self, node: t.Operation) -> str:
        name, inside = node.function, self._list(node.operands)
        match node.operands:
            case (Known(tuple() as values),):
                inside = self._values(values)
        if not self.latex:
            return f"|{inside}|" if name == "abs" and "|" not in inside else f"{name}({inside})"
        if name in _LATEX_FENCES:
            left, right = _LATEX_FENCES[name]
            return rf"\left{left}{inside}\right{right}"
        first, last = (self.at(STATEMENT, node.operands[i]) for i in (0, -1))
        match name, len(node.operands):
            case "sqrt", 1:
                return rf"\sqrt{{{inside}}}"
            case "root", 2:
                return rf"\sqrt[{last}]{{{first}}}"
            case "binom", 2:
                return rf"\binom{{{first}}}{{{last}}}"
            case "log", 2:
                return rf"\log_{{{last}}}" + self._fenced("(", first, ")")
        head = f"\\{name}" if name in _LATEX_FUNCTIONS else rf"\operatorname{{{latex_text(name)}}}"
        return head + self._fenced("(", inside, ")")

    def _statement(self, node: t.Node) -> str:
        match node:
            case t.Relation(signs, (first, *rest)):
                links = (
                    f"{self.sign(s)} {self.at(SUM, r)}" for s, r in zip(signs, rest, strict=True)
                )
                return " ".join([self.at(SUM, first), *links])
            case t.Logic("not", (operand,)):
                return self.words("not ") + self._clause(operand)
            case t.Logic(connective, operands):
                return self.words(f" {connective} ").join(map(self._clause, operands))
            case t.Pair(key, value):
                return f"{self.at(SUM, key)}: {self.at(SUM, value)}"
            case t.Indexed(operator, below, above, body):
                head = operator.replace("arg", "arg\\")
                return f"\\{head}{self._limits(below, above)} {self.at(PRODUCT, body)}"
            case t.Integral(variable, below, above, body):
                inside = f"{self.at(SUM, body)} d{self.at(ATOM, variable)}"
                return rf"\int{self._limits(below, above)} {inside}"
        raise AssertionError(f"{type(node).__name__} has no written form")

    def _clause(self, node: t.Node) -> str:
        return self.at(SUM if isinstance(node, t.Logic) else STATEMENT, node)

    def _limits(self, below: t.Node | None, above: t.Node | None) -> str:
        scripts = (("_", below), ("^", above))
        return "".join(f"{mark}{{{self.at(STATEMENT, limit)}}}" for mark, limit in scripts if limit)
