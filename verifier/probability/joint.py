"""The joint law of a covariate and a real response."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, Literal

import sympy

from verifier.exact.cases import simplify_conditions
from verifier.exact.columns import Column, as_column, read_list
from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import Value, express, quotient
from verifier.probability.callables import call_at, evaluate_at, is_formula
from verifier.probability.distribution import Distribution
from verifier.probability.law import Law
from verifier.probability.losses import HALF, read_level, squared
from verifier.probability.points import Points, Predictor, read_points, require_parameters
from verifier.probability.tally import Tally
from verifier.probability.weights import Weights, read_masses, read_weights, require_equal_lengths

_EXAMPLE = '{(0, 1): "1/4", (1, 2): "3/4"}'

Pick = Literal["low", "high", "midpoint"]


class Joint(Law):
    """Pairs (x, y) with masses that sum to exactly 1. x is a number, a label or a tuple of them.

    >>> J = Joint({(0, 1): "1/4", (0, 3): "1/4", (1, 2): "1/2"})
    >>> J.given(0), J.conditional_mean()
    (Distribution({1: 1/2, 3: 1/2}), {0: 2, 1: 2})
    """

    points: Points
    """The value of the covariate for each group of rows."""

    def __init__(self, masses: Mapping[tuple[Any, Any], Any]) -> None:
        pairs, weights = read_masses(masses, _EXAMPLE)
        if set(map(type, pairs)) != {tuple} or set(map(len, pairs)) != {2}:
            for pair in pairs:
                if not isinstance(pair, tuple) or len(pair) != 2:
                    raise VerifierError(f"{shown(pair)} is not a pair (x, y); write {_EXAMPLE}")
        xs, ys = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        vars(self).update(vars(self._of_rows(*read_points(xs), as_column(ys), weights)))

    @classmethod
    def from_weights(cls, xs: Iterable[Any], ys: Iterable[Any], weights: Iterable[Any]) -> Joint:
        """Masses in proportion to the weights. The weights of a repeated pair add up."""
        covariates, responses = read_list(xs, "xs"), read_list(ys, "ys")
        require_equal_lengths(xs=covariates, ys=responses)
        checked = read_weights(covariates, read_list(weights, "weights"))
        return cls._of_rows(*read_points(covariates), as_column(responses), checked)

    @classmethod
    def from_sample(cls, xs: Iterable[Any], ys: Iterable[Any]) -> Joint:
        """The empirical law: equal mass on each observed pair."""
        covariates = read_list(xs, "xs")
        return cls.from_weights(covariates, ys, [1] * len(covariates))

    @classmethod
    def from_conditionals(cls, covariate: Any, conditionals: Any) -> Joint:
        """From the law of X, and a mapping or function that gives the law of Y at each x.

        The law of X is a `Distribution`, or a mapping to masses if it has labels or tuples.
        """
        masses = dict(covariate.items()) if isinstance(covariate, Distribution) else covariate
        outcomes, weights = read_masses(masses, '{"a": "1/4", "b": "3/4"}')
        margin = cls._of_rows(*read_points(outcomes), Column([0] * len(outcomes)), weights)
        conditions = [*getattr(covariate, "conditions", margin.conditions)]
        places, ys, products = [], [], []
        for place, law in enumerate(_laws_at(margin.points, conditionals)):
            share = quotient(margin.rows.weights[place], law.rows.weight)
            places += [place] * len(law)
            ys += law.rows.atoms.values()
            products += [share * weight for weight in law.rows.weights]
            conditions += law.conditions
        joined = Weights(as_column(products).numerators, simplify_conditions(conditions))
        return cls._of_rows(margin.points, places, as_column(ys), joined)

    @classmethod
    def _of_rows(cls, points: Points, places: Sequence[int], ys: Column, weights: Weights) -> Joint:
        values = weights.values
        if not all(values):
            places = list(compress(places, values))
            ys = Column(list(compress(ys.numerators, values)), ys.denominator)
            values = list(filter(None, values))
        occupied = set(places)
        if len(occupied) < len(points):
            points = points.select(sorted(occupied))
        rows = Tally.grouped(places, ys, values)
        require_parameters(rows.symbols | points.symbols())
        conditions = simplify_conditions(weights.conditions + points.distinctness())
        return cls._assemble(points=points, rows=rows, conditions=conditions)

    @property
    def parameters(self) -> frozenset[sympy.Symbol]:
        return super().parameters | self.points.symbols()

    @property
    def covariate(self) -> Distribution:
        """The marginal distribution of X, if X is a number. See also `covariate_masses`."""
        if self.points.is_tuple or self.points.has_labels:
            raise VerifierError(
                f"the covariate {shown(self.points.shown[0])} is not a number; use "
                "covariate_masses, or map for one coordinate"
            )
        weights = Weights(self.rows.group_weights, self.conditions)
        return Distribution.of_column(self.points.columns[0], weights)

    @property
    def covariate_masses(self) -> Predictor:
        """P(X = x) for each x, whatever the covariate is."""
        return Predictor(
            self.points, [express(w, self.rows.weight) for w in self.rows.group_weights]
        )

    @property
    def response(self) -> Distribution:
        """The marginal distribution of Y."""
        return Distribution.of_column(self.rows.atoms, Weights(self.rows.weights, self.conditions))

    def given(self, condition: Any) -> Distribution:
        """The distribution of Y at a value of the covariate, or on an event."""
        # `x == 1` on a symbol is plainly False, which is not to be taken for the value 0.
        is_slip = condition is False and not self.points.is_boolean
        is_event = isinstance(condition, sympy.logic.boolalg.Boolean) or callable(condition)
        if is_slip or (is_event and not isinstance(condition, sympy.Symbol)):
            return self.where(condition).response
        index = self.points.find(condition)
        if index is None:
            raise VerifierError(
                f"x = {shown(condition)} has probability 0; "
                f"condition on one of {shown(self.points.shown)}"
            )
        return self._conditional(self.rows.group(index))

    def where(self, event: Any) -> Joint:
        """The joint law conditioned on an event, such as `lambda x, y: y > x` or `y > x`."""
        rows, weights = self._restrict(event)
        return self._of_rows(self.points, self._places(rows), self.rows.atoms.select(rows), weights)

    def map(self, function: Any) -> Distribution:
        """The distribution of a function of (x, y)."""
        return Distribution.of_column(
            self._column(function), Weights(self.rows.weights, self.conditions)
        )

    def conditional_mean(self) -> Predictor:
        """m(x) = E[Y | X = x], the best predictor under squared loss."""
        weights = (weight * self.rows.atoms.denominator for weight in self.rows.group_weights)
        return Predictor(self.points, list(map(express, self.rows.group_moments, weights)))

    def conditional_median(self, pick: Pick = "low") -> Predictor:
        """A best predictor under absolute loss. `pick` chooses within an interval of medians."""
        return self.conditional_quantile(HALF, pick)

    def conditional_quantile(self, level: Any, pick: Pick = "low") -> Predictor:
        if pick not in ("low", "high", "midpoint"):
            raise VerifierError(f'pick={shown(pick)}: give "low", "high" or "midpoint"')
        if not self.parameters and pick != "midpoint":
            low, high = self.rows.quantiles(read_level(level))
            return Predictor(self.points, (low if pick == "low" else high).expressions())
        quantiles = (self._conditional(group).quantile(level) for group in self.rows.groups())
        return Predictor(self.points, [getattr(interval, pick) for interval in quantiles])

    def noise(self) -> sympy.Expr:
        """R(m) = E[Var(Y | X)], the squared risk that no predictor removes."""
        return self.bayes_risk(squared)

    def predictions(self, predictor: Any) -> Column:
        return self.points.column(predictor, "the predictor")

    def _conditional(self, tally: Tally) -> Distribution:
        return Distribution.of_tally(tally, self._conditions_given(tally.weight))

    def _places(self, rows: Iterable[int]) -> list[int]:
        return list(map(self.rows.places.__getitem__, rows))

    def _values(self, function: Any, role: str) -> list[Value]:
        xs = map(self.points.coordinates.__getitem__, self.rows.places)
        pairs = zip(xs, self.rows.atoms.values(), strict=True)
        if is_formula(function):
            formula = self.points.compile(function, "y")
            return evaluate_at(formula, ((*x, y) for x, y in pairs), f"{role} {function}")
        arguments = pairs if self.points.is_tuple else ((x, y) for (x,), y in pairs)
        return call_at(function, arguments, role)

    def _variables(self, expression: sympy.Basic) -> Sequence[str]:
        return [*self.points.names, "y"]

    def _outcomes(self, rows: Iterable[int]) -> list[Any]:
        chosen = list(rows)
        xs = self.points.select(self._places(chosen)).shown
        return list(zip(xs, self.rows.atoms.select(chosen).expressions(), strict=True))

    def _identity(self) -> Iterator[Any]:
        yield self.rows.bounds, self.points.is_tuple, self.points.coordinates
        yield from super()._identity()


def _laws_at(points: Points, conditionals: Any) -> list[Distribution]:
    def read(given: Any) -> Distribution:
        return given if isinstance(given, Distribution) else Distribution(given)

    role = "the conditional law"
    if callable(conditionals):
        return call_at(conditionals, points.arguments_for(conditionals), role, read)
    return list(map(read, points.look_up(conditionals, role)))
