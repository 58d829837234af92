"""A distribution on finitely many real numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import sympy

from verifier.exact.cases import Conditions, as_piecewise
from verifier.exact.columns import Column, as_column, read_list
from verifier.exact.conversion import safe_for_sympy
from verifier.exact.errors import VerifierError
from verifier.exact.formulas import compile_formula
from verifier.exact.reading import shown
from verifier.exact.scalar import Value, as_expression, express, read_value
from verifier.probability.callables import call_at, evaluate_at, is_formula
from verifier.probability.custom_loss import read_loss
from verifier.probability.interval import ClosedInterval, IntervalCases
from verifier.probability.law import Law
from verifier.probability.losses import HALF, read_level, squared
from verifier.probability.tally import Tally
from verifier.probability.weights import Weights, read_masses, read_weights


class Distribution(Law):
    """Atoms with masses that sum to exactly 1. Atoms of mass 0 are left out.

    >>> Y = Distribution({0: "0.2", 4: "1/2", 10: 0.3})
    >>> Y.mean(), Y.median(), Y.variance()
    (5, 4, 13)
    """

    def __init__(self, masses: Mapping[Any, Any]) -> None:
        atoms, weights = read_masses(masses, '{0: "1/4", 3: "3/4"}')
        vars(self).update(vars(self.of_column(as_column(atoms), weights)))

    @classmethod
    def from_weights(cls, values: Iterable[Any], weights: Iterable[Any]) -> Distribution:
        """Masses in proportion to the weights. The weights of a repeated value add up."""
        atoms = read_list(values, "values")
        return cls.of_column(as_column(atoms), read_weights(atoms, read_list(weights, "weights")))

    @classmethod
    def from_sample(cls, values: Iterable[Any]) -> Distribution:
        """The empirical distribution: equal mass on each observation."""
        sample = as_column(read_list(values, "the sample", is_ordered=False))
        if not sample.numerators:
            raise VerifierError("the sample is empty; give at least one observation")
        if not sample.is_integral:
            return cls.of_column(sample, Weights([1] * len(sample.numerators)))
        counts = Counter(sample.numerators)
        return cls.of_column(Column(list(counts), sample.denominator), Weights([*counts.values()]))

    @classmethod
    def of_column(cls, atoms: Column, weights: Weights) -> Distribution:
        """From atoms and weights that have been read and checked."""
        values = weights.values
        if not all(values):
            atoms = Column(list(compress(atoms.numerators, values)), atoms.denominator)
            values = list(filter(None, values))
        return cls.of_tally(Tally.of(atoms, values), weights.conditions)

    @classmethod
    def of_tally(cls, tally: Tally, conditions: Conditions) -> Distribution:
        """From a tally of one group."""
        return cls._assemble(rows=tally, conditions=conditions)

    @property
    def atoms(self) -> tuple[sympy.Expr, ...]:
        return tuple(self.rows.atoms.expressions())

    @property
    def masses(self) -> tuple[sympy.Expr, ...]:
        weight = self.rows.weight
        return tuple(express(part, weight) for part in self.rows.weights)

    def mean(self) -> sympy.Expr:
        return express(self.rows.sum(), self.rows.weight)

    def variance(self) -> sympy.Expr:
        return express(squared.least_total(self.rows), self.rows.weight)

    def standard_deviation(self) -> sympy.Expr:
        return sympy.sqrt(safe_for_sympy(self.variance()))

    def cdf(self, point: Any) -> sympy.Expr:
        """P(Y ≤ point)."""
        return self._mass_up_to(read_value(point), inclusive=True)

    def cdf_left(self, point: Any) -> sympy.Expr:
        """P(Y < point), the left limit of the cdf."""
        return self._mass_up_to(read_value(point), inclusive=False)

    def median(self) -> ClosedInterval:
        """Every m with P(Y < m) ≤ 1/2 ≤ P(Y ≤ m).

        >>> Distribution.from_sample([0, 0, 1, 3]).median()
        [0, 1]
        """
        return self._quantile(HALF)

    def quantile(self, level: Any) -> ClosedInterval:
        """Every q within the support with P(Y < q) ≤ level ≤ P(Y ≤ q)."""
        return self._quantile(read_level(level))

    def _quantile(self, level: Value) -> ClosedInterval:
        def compute() -> ClosedInterval:
            (low,), (high,) = map(Column.expressions, self.rows.quantiles(level))
            return ClosedInterval(low, high)

        return self.by_cases(compute, gather=IntervalCases)

    def minimizers(self, loss: Any) -> sympy.Set:
        """Every real prediction of least risk."""
        return self.by_cases(lambda: read_loss(loss).minimizers(self.rows))

    def risk_curve(self, symbol: sympy.Symbol, loss: Any) -> sympy.Expr:
        """The risk as a function of the prediction `symbol`."""
        if not isinstance(symbol, sympy.Symbol) or symbol in self.parameters:
            raise VerifierError(f"{shown(symbol)} is not a fresh sympy symbol; give one such as t")
        return read_loss(loss).curve(self.rows, symbol)

    def given(self, event: Any) -> Distribution:
        """The conditional distribution on an event, such as `lambda y: y > 0` or `y > 0`."""
        rows, weights = self._restrict(event)
        return self.of_column(self.rows.atoms.select(rows), weights)

    def map(self, function: Any) -> Distribution:
        """The distribution of a function of the variable."""
        return self.of_column(self._column(function), Weights(self.rows.weights, self.conditions))

    def predictions(self, predictor: Any) -> Column:
        if isinstance(predictor, dict) or (callable(predictor) and not is_formula(predictor)):
            raise VerifierError(
                f"{shown(predictor)} is not one number; without a covariate a prediction is a "
                "number, and a function of x needs a Joint"
            )
        return as_column([predictor])

    def _mass_up_to(self, point: Value, *, inclusive: bool) -> sympy.Expr:
        def compute() -> sympy.Expr:
            return express(
                self.rows.weight_up_to(Column([point]), inclusive=inclusive), self.rows.weight
            )

        return as_piecewise(self.by_cases(compute, as_expression(point).free_symbols))

    def _values(self, function: Any, role: str) -> list[Value]:
        if is_formula(function):
            formula = compile_formula(function, dict.fromkeys(self._variables(function), 0))
            return evaluate_at(formula, zip(self.rows.atoms.values()), f"{role} {function}")
        return call_at(function, zip(self.rows.atoms.values()), role)

    def _variables(self, expression: sympy.Basic) -> Sequence[str]:
        names = {s.name for s in expression.free_symbols} - {s.name for s in self.parameters}
        named = sorted(names if len(names) == 1 else names & {"x", "y"})
        if names and len(named) != 1:
            raise VerifierError(
                f"in {expression} it is not clear which symbol is the variable; "
                "call it y, and use no x"
            )
        return named

    def _outcomes(self, rows: Iterable[int]) -> list[Any]:
        return self.rows.atoms.select(rows).expressions()
