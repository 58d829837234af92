"""The answer to a query, in each form in which it is shown."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sympy

from verifier.exact.cases import Conditions
from verifier.exact.digits import significant
from verifier.notation.modelling.definitions import Scope
from verifier.notation.modelling.explaining import steps_of
from verifier.notation.modelling.remarks import remarks_on
from verifier.notation.modelling.steps import Step
from verifier.notation.modelling.values import numbers_in
from verifier.notation.modelling.writing import Writer, write, write_value
from verifier.notation.tree import Node

DEFAULT_DIGITS = 6


@dataclass(frozen=True, repr=False)
class Answer:
    """`value` is a number, a `Span`, `Members`, a `Lookup`, a tuple, a bool, or `Cases` of them.

    A number is a `Fraction`, an `Irrational`, or a sympy formula in parameters.
    """

    query: str
    value: Any
    conditions: Conditions
    tree: Node = field(compare=False)
    scope: Scope = field(compare=False)

    @cached_property
    def exact(self) -> str:
        return write_value(self.value)

    @cached_property
    def latex(self) -> str:
        return write_value(self.value, latex=True)

    @property
    def query_latex(self) -> str:
        return write(self.tree, latex=True)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The working, as a textbook would show it."""
        return steps_of(self.scope, self.tree)

    def decimal(self, digits: int = DEFAULT_DIGITS, *, latex: bool = False) -> str | None:
        """The answer with certified significant digits, or None if it is not made of numbers."""
        numbers = list(numbers_in(self.value))
        if not numbers or any(isinstance(n, sympy.Expr) and n.free_symbols for n in numbers):
            return None
        return _DecimalWriter(latex, digits).value(self.value)

    def remarks(self, digits: int = DEFAULT_DIGITS) -> list[str]:
        return list(remarks_on(self.scope, self.tree, self.value, digits))

    def provisos(self, *, latex: bool = False) -> list[str]:
        """The conditions on the parameters, as people write them."""
        return [Writer(latex).condition(condition) for condition in self.conditions]

    def __repr__(self) -> str:
        return f"{self.query} = {self.exact}"

    def _repr_latex_(self) -> str:
        return f"${self.query_latex} = {self.latex}$"


class _DecimalWriter(Writer):
    def __init__(self, latex: bool, digits: int) -> None:
        super().__init__(latex)
        self.digits = digits

    def number(self, number: Any) -> str:
        if isinstance(number, sympy.Expr):
            return super().number(number)
        digits, _, exponent = significant(number, self.digits).partition("e")
        if exponent:
            return digits + (rf" \times 10^{{{int(exponent)}}}" if self.latex else f"e{exponent}")
        return digits
