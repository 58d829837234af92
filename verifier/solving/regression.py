"""What a query about prediction is about: a response, its covariates, and functions of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import sympy

from verifier.exact.errors import Undecided, VerifierError
from verifier.meaning.environment import Environment, as_number
from verifier.meaning.evaluation import evaluate
from verifier.meaning.resolved import Response, variable
from verifier.meaning.symbolic import for_library, from_library, symbol, symbols_in
from verifier.meaning.values import NUMBER, Datum, Lookup, Random, cells_of
from verifier.notation.printer import write
from verifier.notation.tree import Node
from verifier.probability import Distribution, Joint
from verifier.solving.dependence import remembered
from verifier.solving.moments import numbered
from verifier.solving.observing import Given, Observed, Quantity, numeric


class ChosenLoss(NamedTuple):
    tree: Node
    # One of the library's losses, or a function of (y, prediction).
    function: Any


@dataclass(frozen=True)
class Regression:
    response: Response
    given: Given

    @property
    def env(self) -> Environment:
        return self.given.env

    @property
    def y(self) -> Quantity:
        return Quantity(self.response.body, self.given)

    @property
    def variables(self) -> tuple[Node, ...]:
        return tuple(map(variable, self.response.covariates))

    @property
    def symbols(self) -> list[sympy.Symbol]:
        """The library's names for what a predictor is a function of."""
        count = len(self.response.arguments)
        return [symbol(f"x{place + 1}" if count > 1 else "x") for place in range(count)]

    def on(self, covariates: tuple[str, ...]) -> Self:
        return replace(self, response=replace(self.response, covariates=covariates))

    def remembered(self, tag: Any, trees: Sequence[Node], compute: Callable[[Self], Any]) -> Any:
        def within(env: Environment) -> Any:
            return compute(replace(self, given=replace(self.given, env=env)))

        everything = (self.response, *trees, *self.given.events)
        return remembered(self.env, (tag, len(trees)), everything, within)

    def pairs(self) -> Observed:
        """The response, then each covariate."""
        return self.given.observe(self.response.body, *self.variables)

    def finite_law(self, *, takes_labels: bool = False) -> Distribution | Joint:
        """With `takes_labels`, labels of the response are numbered."""

        def build(own: Regression) -> Distribution | Joint:
            observed = own.pairs()
            observed.require_finite(responses := observed.columns[0])
            if takes_labels and isinstance(responses[0], str):
                observed = Observed(observed.space, [numbered(responses), *observed.columns[1:]])
            return joint_of(observed, observed.columns[0]) if own.variables else observed.law

        law = self.remembered(("law", takes_labels), (), build)
        self.env.ledger.require(*law.conditions)
        return law

    def at(self, tree: Node, values: Sequence[Any], env: Environment | None = None) -> Datum:
        outcome = dict(zip(self.response.arguments, values, strict=True))
        return evaluate(tree, (env or self.env).at(outcome))

    def formula_of(self, tree: Node) -> Any:
        """A function of the covariates as a formula or a table, or None if it takes their values.

        It does wherever it compares them, or might be undefined, as `x/x` is.
        """
        apart = self.env.apart()
        try:
            value = self.at(tree, self.symbols, apart)
        except VerifierError as error:
            if self.response.covariates or isinstance(error, Undecided):
                return None
            raise
        if any(condition.has(*self.symbols) for condition in apart.ledger.conditions):
            return None
        self.env.ledger.include(apart.ledger)
        return value if isinstance(value, bool | Lookup) else as_number(value, f"{write(tree)} = ")

    def is_constant(self, formula: Any) -> bool:
        return isinstance(formula, NUMBER) and symbols_in(formula).isdisjoint(self.symbols)

    def for_library(self, tree: Node, formula: Any, law: Any) -> Any:
        if isinstance(formula, Lookup):
            return dict(for_library(formula.pairs))
        if formula is not None:
            return for_library(formula)
        if not isinstance(law, Joint):
            raise Undecided(
                f"{write(tree)} is not a polynomial in x, as a continuous covariate needs"
            )
        points = list(law.covariate_masses)
        rows = [point if isinstance(point, tuple) else (point,) for point in from_library(points)]
        value = self.at(tree, [Random(cells) for cells in zip(*rows, strict=True)])
        return dict(zip(points, numeric(cells_of(value, len(points))), strict=True))


def joint_of(observed: Observed, responses: Sequence[Any]) -> Joint:
    _, *columns = observed.columns
    for cells in columns:
        observed.require_finite(cells)
    columns = [cells if isinstance(cells[0], str) else numeric(cells) for cells in columns]
    xs = list(zip(*columns, strict=True)) if columns[1:] else columns[0]
    return Joint.from_weights(xs, numeric(responses), observed.space.weights)
