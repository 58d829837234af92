"""The value of a tree. Subclasses give names a meaning and bring kinds of value of their own."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from typing import Any

from verifier.exact.elementary import calculate
from verifier.exact.errors import LimitExceeded, Undecided, Undefined, VerifierError
from verifier.exact.functions import integer
from verifier.exact.limits import MAX_TERMS, MAX_WORK
from verifier.exact.real import PI, E, Irrational, Real
from verifier.notation import polynomials
from verifier.notation.matrices import Matrix, operate_on_matrices
from verifier.notation.readings import ANGLES, LOG_BASE, SLASH_PRODUCT, Reading
from verifier.notation.tree import (
    Bracket,
    Call,
    Grid,
    Indexed,
    Integral,
    Name,
    Node,
    Number,
    Operation,
    Percent,
    Power,
    Product,
    Quotient,
    Relation,
    Signed,
    Sum,
)

CONSTANTS = {"e": E, "pi": PI}
NAMED_FUNCTIONS = {"Phi": "normal_cdf", "Gamma": "gamma"}
LOG_BASES = {"e": None, "2": Fraction(2), "10": Fraction(10)}
_REALS = (Fraction, Irrational)
_TRANSPOSES = (Name("T"), Name("⊤"), Name("t"))
# Arithmetic on numbers of this many bits costs about as much as one step of the evaluator.
_BITS_PER_STEP = 1500
# An irrational result is paid for later, each time that its digits are needed.
_IRRATIONAL_STEPS = {"add": 20, "multiply": 20, "divide": 20, "negate": 20, "normal_quantile": 3000}


class UnknownName(VerifierError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} has no value here")
        self.name = name


class Evaluator:
    """Evaluates arithmetic exactly, to a `Real` or a `Matrix`.

    Override `name`, `is_function`, `call` and `other` to give notation a meaning, and `operate`
    for other kinds of value. `log_base` is "e", "2" or "10", or None to ask the reading.

    >>> from verifier.notation.grammar import parse
    >>> Evaluator({"p": Fraction(1, 4)}).evaluate(parse("p(1-p)"))
    Fraction(3, 16)
    """

    def __init__(
        self,
        bindings: Mapping[str, Any] | None = None,
        *,
        log_base: str | None = "e",
        reading: Reading | None = None,
    ) -> None:
        self.bindings = dict(bindings or {})
        self.log_base = log_base
        self.reading = reading or Reading()
        self.work = self.terms = self._integrals = 0
        self._irrationals: dict[tuple[object, ...], Real] = {}

    def name(self, node: Name) -> Any:
        """The value of a name that is not in `bindings`."""
        if node.text in CONSTANTS:
            return CONSTANTS[node.text]
        raise UnknownName(node.text)

    def is_function(self, name: Name) -> bool:
        """Whether the name before a bracket is a call, and not a factor."""
        return name.text in NAMED_FUNCTIONS

    def call(self, node: Call) -> Any:
        """The value of a call of a name for which `is_function` holds."""
        arguments = map(self.evaluate, node.bracket.items)
        if node.bracket.given:
            return self.other(node.bracket)
        return self.operate(NAMED_FUNCTIONS[node.name.text], *arguments)

    def other(self, node: Node) -> Any:
        """The value of what is not arithmetic: a relation, a set, a label, a condition."""
        raise Undecided("it is not a number")

    def operate(self, function: str, *operands: Any) -> Any:
        """Every operation passes through here. `arithmetic.OPERATIONS` lists their names."""
        self.spend(1)
        if all(isinstance(operand, _REALS) for operand in operands):
            return self._calculate(function, operands)
        if any(isinstance(operand, Matrix) for operand in operands):
            return operate_on_matrices(self.operate, function, operands)
        self.work += 100
        return polynomials.operate_on_rationals(function, operands)

    def _calculate(self, function: str, operands: tuple[Real, ...]) -> Real:
        result = calculate(function, *operands)
        if isinstance(result, Fraction):
            size = result.numerator.bit_length() + result.denominator.bit_length()
            self.work += (size // _BITS_PER_STEP) ** 2 // 8 + (size // 50) * (function == "binom")
            return result
        # What is written twice is one object, so that their difference is seen to be zero.
        known = self._irrationals.setdefault((function, *operands), result)
        if known is result:
            self.work += _IRRATIONAL_STEPS.get(function, 200)
        return known

    def spend(self, steps: int) -> None:
        self.work += steps
        if self.work > MAX_WORK:
            raise LimitExceeded(f"the calculation is past the limit of {MAX_WORK:,} steps")

    @contextmanager
    def binding(self, values: Mapping[str, Any]) -> Iterator[None]:
        """Give names these values for a while."""
        outer = self.bindings
        self.bindings = {**outer, **values}
        try:
            yield
        finally:
            self.bindings = outer

    def evaluate(self, node: Node) -> Any:
        evaluate, operate = self.evaluate, self.operate
        match node:
            case Number():
                return node.value
            case Name():
                return self.bindings[node.text] if node.text in self.bindings else self.name(node)
            case Sum():
                return self._fold("add", map(evaluate, node.terms))
            case Product():
                return self._fold("multiply", map(evaluate, node.factors))
            case Quotient(denominator=Call() as call, barred=False) if self._is_product(call):
                if self.reading.choose(SLASH_PRODUCT):
                    return operate("divide", evaluate(node.numerator), evaluate(call))
                return evaluate(Product((Quotient(node.numerator, call.name), call.bracket)))
            case Quotient():
                return operate("divide", evaluate(node.numerator), evaluate(node.denominator))
            case Signed(sign="+"):
                return evaluate(node.operand)
            case Signed(sign="-"):
                return operate("negate", evaluate(node.operand))
            case Percent():
                return operate("divide", evaluate(node.operand), Fraction(100))
            case Power(base=Call() as call) if self._is_product(call):
                return evaluate(Product((call.name, Power(call.bracket, node.exponent))))
            case Power():
                return self._power(node)
            case Operation("factorial", (Call() as call,)) if self._is_product(call):
                return evaluate(Product((call.name, Operation("factorial", (call.bracket,)))))
            case Operation():
                return self._operation(node)
            case Call() if self._is_product(node):
                return evaluate(Product((node.name, node.bracket)))
            case Call():
                return self.call(node)
            case Bracket("()" | "[]", (item,), ()):
                return evaluate(item)
            case Bracket("()" | "[]", (_, _, *_), ()):
                return self._matrix(len(node.items), node.items, is_tuple=True)
            case Grid(entries=(entry,)):
                return evaluate(entry)
            case Grid():
                return self._matrix(node.width, node.entries, is_tuple=False)
            case Indexed(
                "sum" | "prod", Relation(("=",), (Name() as index, first)), Node() as last
            ):
                return self._series(node, index, first, last)
            case Integral(below=Node() as low, above=Node() as high):
                return self._integral(node, low, high)
        return self.other(node)

    def _fold(self, function: str, values: Iterable[Any]) -> Any:
        return reduce(lambda total, value: self.operate(function, total, value), values)

    def _is_product(self, call: Call) -> bool:
        return call.name.text in self.bindings or not self.is_function(call.name)

    def _power(self, node: Power) -> Any:
        base = self.evaluate(node.base)
        if isinstance(base, Matrix) and node.exponent in _TRANSPOSES:
            return base.transposed()
        if base is E:
            return self.operate("exp", self.evaluate(node.exponent))
        return self.operate("power", base, self.evaluate(node.exponent))

    def _operation(self, node: Operation) -> Any:
        function, operands = node.function, node.operands
        match operands:
            case (Bracket("{}", items, ()),) if function != "abs":  # bars count a set
                operands = items
        values = [self.evaluate(operand) for operand in operands]
        if function == "ln" and len(values) == 1:
            function = "log"
        elif function == "log" and len(values) == 1:
            choice = self.log_base or list(LOG_BASES)[self.reading.choose(LOG_BASE)]
            if base := LOG_BASES[choice]:
                values.append(base)
        is_angle = function in ("sin", "cos", "tan") and list(map(type, values)) == [Fraction]
        if is_angle and self.reading.choose(ANGLES):
            values[0] = self.operate("degrees", values[0])
        return self.operate(function, *values)

    def _matrix(self, width: int, entries: Iterable[Node], *, is_tuple: bool) -> Matrix:
        values = tuple(map(self.evaluate, entries))
        if any(isinstance(value, Matrix) for value in values):
            raise Undecided("it has a tuple or a matrix inside another")
        return Matrix(width, values, is_tuple)

    def _series(self, node: Indexed, index: Name, first: Node, last: Node) -> Any:
        start, stop = (integer(self.evaluate(end), "each limit of a sum") for end in (first, last))
        if stop < start - 1:
            raise Undefined("the upper limit of a sum or product is below the lower")
        self.terms += stop - start + 1
        if self.terms > MAX_TERMS:
            raise LimitExceeded(f"the sum or product is past the limit of {MAX_TERMS:,} terms")
        values = []
        for count in range(start, stop + 1):
            with self.binding({index.text: Fraction(count)}):
                values.append(self.evaluate(node.body))
        if node.operator == "sum":
            return self._fold("add", values or [Fraction(0)])
        return self._fold("multiply", values or [Fraction(1)])

    def _integral(self, node: Integral, low: Node, high: Node) -> Any:
        ends = self.evaluate(low), self.evaluate(high)
        index = self._integrals
        self._integrals += 1
        try:
            with self.binding({node.variable.text: polynomials.variable(index)}):
                body = self.evaluate(node.body)
        finally:
            self._integrals = index
        self.work += 1000
        return polynomials.integrate(body, index, *ends)
