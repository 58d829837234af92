"""A law on infinitely many numbers. All that is known of it comes from one method, `total`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr, S

from verifier.exact.assumed import also_assuming
from verifier.exact.cases import Conditions, as_piecewise, by_cases
from verifier.exact.conversion import safe_for_sympy
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.formulas import holds
from verifier.exact.reading import shown
from verifier.exact.scalar import (
    Value,
    as_expression,
    express,
    is_symbolic,
    read_value,
    sign_of,
    without_floats,
)
from verifier.probability import shape
from verifier.probability.custom_loss import read_loss
from verifier.probability.integration.closing_forms import tidied
from verifier.probability.integration.signs_of_formulas import resolved
from verifier.probability.integration.stretches import is_or_must_be
from verifier.probability.interval import ClosedInterval
from verifier.probability.losses import HALF, Pinball, read_level, squared, zero_one

# A function of the variable, which may ask for signs.
OfValue = Callable[[Expr], Expr]


class Integrable(ABC):
    """A function or an event is a sympy formula in x or y, or a callable of plain arithmetic."""

    conditions: Conditions = ()

    @abstractmethod
    def total(self, function: OfValue) -> Expr:
        """The expectation of the function."""

    @property
    def parameters(self) -> frozenset[sympy.Symbol]:
        return frozenset(one for condition in self.conditions for one in condition.free_symbols)

    def expect(self, function: Any) -> Expr:
        """Raises `NoMoment` if it does not exist."""
        return self._mean_of(self._read(function))

    def probability(self, event: Any) -> Expr:
        return self._mean_of(self._read_event(event))

    def inner(self, first: Any, second: Any) -> Expr:
        """The expectation of the product of two functions."""
        f, g = self._read(first), self._read(second)
        return self._mean_of(lambda y: f(y) * g(y))

    def moments(self, count: int) -> list[Value]:
        """E[X^k] for each k below `count`."""
        return [read_value(self._mean_of(lambda y, k=k: y**k)) for k in range(count)]  # type: ignore[misc]

    def mean(self) -> Expr:
        return express(self.moments(2)[1])

    def variance(self) -> Expr:
        _, first, second = self.moments(3)
        return express(second - first**2)

    def standard_deviation(self) -> Expr:
        with self.valid():
            return tidied(sympy.sqrt(safe_for_sympy(self.variance())))

    def cdf(self, point: Any) -> Expr:
        """P(X ≤ point)."""
        return self._below(as_expression(point), 0)

    def cdf_left(self, point: Any) -> Expr:
        """P(X < point)."""
        return self._below(as_expression(point), -1)

    def density(self, point: Any) -> Expr:
        """The density, or the mass if the law is discrete."""
        with self.valid():
            return express(shape.density_at(self, as_expression(point)))

    def median(self) -> ClosedInterval:
        return self.quantile(HALF)

    def quantile(self, level: Any) -> ClosedInterval:
        """Every q with P(X < q) ≤ level ≤ P(X ≤ q). At 0 and 1 these are the ends of the range."""
        with self.valid():
            if not is_symbolic(share := read_value(level)):
                read_level(level)
            elif not all(is_or_must_be(sympy.Gt, express(side)) for side in (share, 1 - share)):
                raise VerifierError(
                    f"level={shown(level)} is outside (0, 1); give one such as 0.75"
                )
            return ClosedInterval(*self._quantiles(as_expression(share)))

    def risk(self, predictor: Any, loss: Any) -> Expr:
        """The expected loss of a constant prediction."""
        at, prediction = read_loss(loss).at, read_value(predictor)
        return self._mean_of(lambda y: as_expression(at(read_value(y), prediction)))

    def risk_curve(self, symbol: sympy.Symbol, loss: Any) -> Expr:
        """The risk as a function of the prediction `symbol`."""
        if not isinstance(symbol, sympy.Symbol) or symbol in self.parameters:
            raise VerifierError(f"{shown(symbol)} is not a fresh sympy symbol; give one such as t")
        return as_piecewise(by_cases(lambda: self.risk(symbol, loss), [symbol], ()))

    def minimizers(self, loss: Any) -> sympy.Set:
        """Every prediction of least risk. Under 0-1 loss, these are the modes."""
        if loss is squared:
            self.variance()  # without which every risk is infinite
            return sympy.FiniteSet(self.mean())
        if loss is zero_one:
            with self.valid():
                return shape.modes(self)
        if not (isinstance(loss, Pinball) and 0 < loss.level < 1):
            raise Undecided(
                "on an infinite law the best prediction is known for squared, absolute, pinball "
                r"and 0-1 loss; for another, ask for \arg\min_t of its risk"
            )
        self.mean()
        return self.quantile(loss.level).as_set()

    def bayes_risk(self, loss: Any) -> Expr:
        """The least risk of any prediction."""
        if loss is squared:
            return self.variance()
        best = self.minimizers(loss)
        return self.risk(best.args[0] if best.is_FiniteSet else best.inf, loss)

    def given(self, event: Any) -> Integrable:
        """The conditional law on an event, such as `lambda y: y > 0` or `y > 0`."""
        inside = self._read_event(event)
        if (whole := self._mean_of(inside)) == 0:
            raise VerifierError("the event has probability 0; condition on one that can happen")
        return Derived(lambda f: self.total(lambda y: inside(y) and f(y)) / whole, self.conditions)

    def map(self, function: Any) -> Integrable:
        """The law of a function of the variable."""
        change = self._read(function)
        return Derived(lambda f: self.total(lambda y: f(change(y))), self.conditions)

    @cached_property
    def lattice(self) -> shape.Lattice:
        with self.valid():
            return shape.lattice_of(self)

    def valid(self) -> AbstractContextManager[None]:
        """Inside, the parameters are known to meet the law's conditions."""
        return also_assuming(self.conditions)

    def _quantiles(self, level: Expr) -> tuple[Expr, Expr]:
        return shape.quantiles(self, level)

    def _mean_of(self, function: OfValue) -> Expr:
        with self.valid():
            return express(self.total(function))

    def _below(self, point: Expr, most: int) -> Expr:
        return self._mean_of(lambda y: S(int(sign_of(y - point) <= most)))

    def _read(self, function: Any) -> OfValue:
        if isinstance(function, sympy.Basic) and not isinstance(function, sympy.Lambda):
            formula = without_floats(function)
            free = formula.free_symbols - self.parameters
            named = free if len(free) == 1 else {one for one in free if one.name in ("x", "y")}
            if free and len(named) != 1:
                raise VerifierError(
                    f"in {formula} it is not clear which symbol is the variable; call it x"
                )
            if not isinstance(formula, Expr):
                return lambda y: S(int(holds(formula.xreplace(dict.fromkeys(named, y)))))
            return lambda y: resolved(formula.xreplace(dict.fromkeys(named, y)))
        if not callable(function):
            return lambda _: as_expression(function)

        def call(y: Expr) -> Expr:
            try:
                result = function(y if isinstance(function, sympy.Lambda) else read_value(y))
            except TypeError:
                raise VerifierError(
                    "on an infinite law a callable may use only arithmetic, abs, min, max and "
                    "comparisons; give a sympy formula in x"
                ) from None
            return S(int(result)) if isinstance(result, bool) else resolved(as_expression(result))

        return call

    def _read_event(self, event: Any) -> OfValue:
        if not callable(event) and not isinstance(event, sympy.Basic):
            raise VerifierError(
                f"{shown(event)} is not an event; give a function such as lambda y: y == 4, "
                "or a condition such as Eq(y, 4)"
            )
        function = self._read(event)

        def checked(y: Expr) -> Expr:
            if (truth := function(y)) not in (0, 1):
                raise VerifierError(f"the event gave {truth}; it must give True or False")
            return truth

        return checked


class Derived(Integrable):
    """The law of a formula in other variables, or a law under a condition."""

    def __init__(self, total: Callable[[OfValue], Expr], conditions: Conditions = ()) -> None:
        self._total, self.conditions = total, conditions

    def total(self, function: OfValue) -> Expr:
        return self._total(function)

    def __repr__(self) -> str:
        try:
            return shape.described(self, "x")
        except VerifierError:
            return "a derived law"
