"""What a distribution and a joint law share: risk, as a sum over groups of rows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

import sympy

from verifier.exact.cases import Cases, Conditions, as_piecewise, by_cases, simplify_conditions
from verifier.exact.columns import Column, as_column, total
from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import Value, decimal, express, is_symbolic, quotient, readable
from verifier.markup.escaping import latex_text
from verifier.probability.callables import is_formula, read_constant
from verifier.probability.custom_loss import read_loss
from verifier.probability.tally import Tally
from verifier.probability.weights import Weights

_SHOWN_ENTRIES = 24


class Law(ABC):
    """An immutable finite law: a group of rows for each value of the covariate, if any."""

    rows: Tally
    conditions: Conditions
    """What the parameters must satisfy for the masses to be valid."""

    @classmethod
    def _assemble(cls, **fields: Any) -> Self:
        law = object.__new__(cls)
        law.__dict__.update(fields)
        return law

    def __setattr__(self, name: str, value: object = None) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable; build a new one")

    __delattr__ = __setattr__

    @abstractmethod
    def predictions(self, predictor: Any) -> Column:
        """What the predictor says for each group."""

    @abstractmethod
    def _values(self, function: Any, role: str) -> list[Value]:
        """A formula or a callable at each row."""

    @abstractmethod
    def _outcomes(self, rows: Iterable[int]) -> list[Any]: ...

    @property
    def parameters(self) -> frozenset[sympy.Symbol]:
        """The symbols in the masses and the outcomes."""
        return self.rows.symbols.union(*[condition.free_symbols for condition in self.conditions])

    def items(self) -> list[tuple[Any, sympy.Expr]]:
        """Each outcome of positive mass with that mass, in increasing order."""
        return self._items(range(len(self)))

    def __len__(self) -> int:
        return len(self.rows.weights)

    def expect(self, function: Any) -> sympy.Expr:
        """The expectation of a callable or a sympy expression."""
        return express(self._column(function).dot(self.rows.weights), self.rows.weight)

    def probability(self, event: Any) -> sympy.Expr:
        """The probability of a callable's or a sympy condition's being true."""

        def compute() -> sympy.Expr:
            return express(
                total([self.rows.weights[i] for i in self._rows_in(event)]), self.rows.weight
            )

        in_event = event.free_symbols if isinstance(event, sympy.Basic) else ()
        others = [symbol for symbol in in_event if symbol.name not in self._variables(event)]
        return as_piecewise(self.by_cases(compute, others))

    def risk(self, predictor: Any, loss: Any) -> sympy.Expr:
        """The expected loss of a predictor."""
        summed = read_loss(loss).total(self.rows, self.predictions(predictor))
        return express(summed, self.rows.weight)

    def bayes_risk(self, loss: Any) -> sympy.Expr:
        """The least risk of any predictor at all."""
        least = read_loss(loss).least_total
        return as_piecewise(self.by_cases(lambda: express(least(self.rows), self.rows.weight)))

    def by_cases(
        self,
        compute: Callable[[], Any],
        other_parameters: Iterable[sympy.Symbol] = (),
        gather: Callable[..., Any] = Cases,
    ) -> Any:
        """What `compute` gives, case by case if a parameter decides its comparisons."""
        parameters = self.parameters.union(other_parameters)
        return by_cases(compute, parameters, self.conditions, gather)

    @abstractmethod
    def _variables(self, expression: sympy.Basic) -> Sequence[str]:
        """The names that stand for the outcome in an expression."""

    def _column(self, function: Any) -> Column:
        if is_formula(function) or callable(function):
            return as_column(self._values(function, "the function"))
        return as_column([read_constant(function, "the function")] * len(self))

    def _rows_in(self, event: Any) -> list[int]:
        if not callable(event) and not isinstance(event, sympy.Basic):
            # `y == 4` on a symbol is plainly False, so a bare truth value is always a slip.
            raise VerifierError(
                f"{shown(event)} is not an event; give a function such as lambda y: y == 4, "
                "or a condition such as Eq(y, 4)"
            )
        truths = self._values(event, "the event")
        for truth in truths:
            if truth != 0 and truth != 1:
                raise VerifierError(f"the event gave {truth}; it must give True or False")
        return [index for index, truth in enumerate(truths) if truth == 1]

    def _restrict(self, event: Any) -> tuple[list[int], Weights]:
        """The rows of an event that can be conditioned on, and their weights."""
        rows = self._rows_in(event)
        if not rows:
            name = event if isinstance(event, sympy.Basic) else "given"
            raise VerifierError(
                f"the event {name} has probability 0; condition on one that can happen"
            )
        weights = [self.rows.weights[row] for row in rows]
        return rows, Weights(weights, self._conditions_given(total(weights)))

    def _conditions_given(self, weight: Any) -> Conditions:
        if not is_symbolic(weight):
            return self.conditions
        return simplify_conditions((*self.conditions, sympy.Gt(express(weight), 0)))

    def _items(self, rows: Sequence[int]) -> list[tuple[Any, sympy.Expr]]:
        weight = self.rows.weight
        masses = (express(self.rows.weights[row], weight) for row in rows)
        return list(zip(self._outcomes(rows), masses, strict=True))

    def _identity(self) -> Iterator[Any]:
        yield len(self)
        yield self.rows.atoms.values()
        whole = self.rows.weight
        yield [quotient(weight, whole) for weight in self.rows.weights]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Law) or type(other) is not type(self):
            return NotImplemented
        return all(a == b for a, b in zip(self._identity(), other._identity(), strict=True))

    def __hash__(self) -> int:
        """From digits, because equal numbers can be written differently."""
        rows = self.rows
        return hash((len(self), "" if rows.symbols else decimal(rows.sum() / rows.weight, 12)))

    def _entries(self, write: Callable[[Any], str], gap: str) -> list[str]:
        rows = range(len(self))
        half = _SHOWN_ENTRIES // 2
        runs = [rows] if len(rows) <= _SHOWN_ENTRIES else [rows[:half], rows[-half:]]
        texts = [
            [f"{readable(o, write)}: {readable(mass, write)}" for o, mass in self._items(run)]
            for run in runs
        ]
        return texts[0] if len(texts) == 1 else [*texts[0], gap, *texts[1]]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({{{', '.join(self._entries(repr, '...'))}}})"

    def _latex(self, _: object = None) -> str:
        return r"\left\{" + r",\ ".join(self._entries(_write_latex, r"\ldots")) + r"\right\}"

    def _repr_latex_(self) -> str:
        return f"${self._latex()}$"


def _write_latex(item: Any) -> str:
    if isinstance(item, tuple):
        return rf"\left({', '.join(map(_write_latex, item))}\right)"
    if isinstance(item, str):
        return rf"\text{{{latex_text(item)}}}"
    return str(sympy.latex(item))
