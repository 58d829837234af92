"""The answer to a query, in each form in which it is shown."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sympy

from verifier.exact.cases import Conditions
from verifier.exact.digits import significant
from verifier.exact.errors import VerifierError
from verifier.meaning.environment import Environment
from verifier.meaning.resolved import (
    Query,
)
from verifier.meaning.scope import Scope
from verifier.meaning.showing import ValuePrinter, write_value
from verifier.meaning.symbolic import numbers_in
from verifier.meaning.sympy_text import write_condition
from verifier.notation.printer import Printer, write
from verifier.notation.tree import Node
from verifier.solving.asking import arguments_of, record_of
from verifier.solving.steps import Step
from verifier.solving.working import steps_of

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
    resolved: Node = field(compare=False)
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
        return steps_of(self.scope, self.resolved)

    def decimal(self, digits: int = DEFAULT_DIGITS, *, latex: bool = False) -> str | None:
        """The answer with certified significant digits, or None if it is not made of numbers."""
        numbers = list(numbers_in(self.value))
        if not numbers or any(isinstance(n, sympy.Expr) and n.free_symbols for n in numbers):
            return None
        return _DecimalPrinter(latex, digits).value(self.value)

    def remarks(self, digits: int = DEFAULT_DIGITS) -> list[str]:
        """What a reader needs beside the answer. One that depends on a parameter is left out."""
        found: list[str] = []
        query = self.resolved
        if isinstance(query, Query) and (remarks := record_of(self.scope, query).remarks):
            with suppress(VerifierError):
                found.extend(
                    remarks(self.value, digits, *arguments_of(query, Environment(self.scope)))
                )
        return found

    def provisos(self, *, latex: bool = False) -> list[str]:
        """The conditions on the parameters, as people write them."""
        return [write_condition(condition, Printer(latex)) for condition in self.conditions]

    def __repr__(self) -> str:
        return f"{self.query} = {self.exact}"

    def _repr_latex_(self) -> str:
        return f"${self.query_latex} = {self.latex}$"


class _DecimalPrinter(ValuePrinter):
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
