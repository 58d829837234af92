"""What a query about prediction is about: a response, its covariates, and functions of them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy

from verifier.exact.errors import Undecided, VerifierError
from verifier.notation.modelling.definitions import ConditionalLaw, Formula, JointLaw
from verifier.notation.modelling.observing import Observed, is_event, law_of, numeric, observe
from verifier.notation.modelling.values import (
    NUMBER,
    Known,
    Lookup,
    Vector,
    for_library,
    from_library,
    symbols_in,
)
from verifier.notation.modelling.writing import write
from verifier.notation.tree import Bracket, Call, Name, Node
from verifier.probability import Distribution, Joint

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter

_USUAL_COVARIATE = re.compile(r"X_?(\d{0,6})")


@dataclass(frozen=True)
class Problem:
    response: Node
    covariates: tuple[str, ...]
    events: tuple[Node, ...] = ()

    @property
    def arguments(self) -> tuple[str, ...]:
        """What a predictor is a function of. It may be written in x where there is no X."""
        return self.covariates or ("X",)

    @property
    def symbols(self) -> list[sympy.Symbol]:
        """The library's names for the covariates."""
        count = len(self.arguments)
        names = [f"x{place + 1}" for place in range(count)] if count > 1 else ["x"]
        return [sympy.Symbol(name, real=True) for name in names]


def problem_of(context: Interpreter, response: Node | None, given: Sequence[Node] = ()) -> Problem:
    for item in given:
        if not is_event(context, item):
            raise VerifierError(f"{write(item)} is not an event; write one such as X = 1")
    tree = response or Name(default_response(context))
    return Problem(tree, _covariates(context, tree), tuple(given))


def default_response(context: Interpreter) -> str:
    definitions = context.scope.definitions
    if "Y" in definitions:
        return "Y"
    laws = {name: law for name, law in definitions.items() if not isinstance(law, Formula)}
    parents = {p for law in laws.values() if isinstance(law, ConditionalLaw) for p in law.parents}
    ends = [
        name
        for name, law in laws.items()
        if name not in parents
        and (isinstance(law, ConditionalLaw) or (name == law.names[-1] and not law.is_table))
    ]
    if len(ends) != 1:
        raise VerifierError(
            "there is no response Y; declare one, choose a table's column with --y, "
            "or name it first, as in risk(Z, 4, absolute)"
        )
    return ends[0]


def usual_covariates(context: Interpreter) -> tuple[str, ...]:
    """X, or else X1, X2, ..., or else the only variable that there is."""
    definitions = context.scope.definitions
    if "X" in definitions:
        return ("X",)
    matches = filter(None, map(_USUAL_COVARIATE.fullmatch, definitions))
    numbered = tuple(match[0] for match in sorted(matches, key=lambda match: int(match[1] or 0)))
    variables = tuple(filter(context.scope.is_variable, definitions))
    return numbered or (variables if len(variables) == 1 and variables != ("Y",) else ())


def _covariates(context: Interpreter, response: Node) -> tuple[str, ...]:
    definitions = context.scope.definitions
    name = response.text if isinstance(response, Name) else ""
    law = definitions.get(name)
    if isinstance(law, ConditionalLaw):
        return law.parents
    if isinstance(law, JointLaw):
        others = law.covariates if law.is_table else law.names
        return tuple(other for other in others if other != name and definitions[other] is law)
    return usual_covariates(context)


def observe_pairs(context: Interpreter, problem: Problem) -> Observed:
    """The response, then each covariate."""
    trees = [problem.response, *map(Name, problem.covariates)]
    with context.predicting(problem.covariates):
        return observe(context, trees, problem.events)


def joint_of(observed: Observed, responses: Sequence[Any]) -> Joint:
    _, *columns = observed.columns
    for cells in columns:
        observed.require_finite(cells)
    columns = [cells if isinstance(cells[0], str) else numeric(cells) for cells in columns]
    xs = list(zip(*columns, strict=True)) if columns[1:] else columns[0]
    return Joint.from_weights(xs, numeric(responses), observed.space.weights)


def finite_law(context: Interpreter, problem: Problem) -> Distribution | Joint:
    def build() -> Distribution | Joint:
        if not problem.covariates:
            return law_of(context, problem.response, problem.events)
        observed = observe_pairs(context, problem)
        observed.require_finite(observed.columns[0])
        return joint_of(observed, observed.columns[0])

    law = context.remembered(("law", problem), build)
    context.require(*law.conditions)
    return law


def listed(context: Interpreter, tree: Node) -> Sequence[Node]:
    """The candidates of a dictionary, or the functions of a basis, as they are written."""
    match context.resolved(tree):
        case Bracket("[]" | "{}" | "()", items, ()) | Call(Name("span"), Bracket(_, items, ())):
            return items
    with context.framed({}):
        values = context.evaluate(tree)
    if not isinstance(values, tuple):
        raise VerifierError(f"{write(tree)} is not a list; write one such as [1, x] or [4, 5]")
    return list(map(Known, values))


def formula_of(context: Interpreter, problem: Problem, tree: Node) -> Any:
    """A function of the covariates as a formula or a table, or None if it takes their values.

    It does wherever it compares them, or might be undefined, as `x/x` is.
    """
    symbols = problem.symbols
    try:
        with context.recording(keep=False) as needs:
            value = at_covariates(context, problem, tree, symbols)
    except Undecided:
        return None
    except VerifierError:
        if problem.covariates:
            return None
        raise
    if any(condition.free_symbols & set(symbols) for condition in needs.conditions):
        return None
    context.needs.include(needs)
    if not isinstance(value, (*NUMBER, bool, Lookup)):
        context.number(Known(value))
    return value


def at_covariates(context: Interpreter, problem: Problem, tree: Node, values: Sequence[Any]) -> Any:
    frame = dict(zip(problem.arguments, values, strict=True))
    with context.predicting(problem.arguments), context.framed(frame):
        return context.evaluate(tree)


def is_constant(problem: Problem, formula: Any) -> bool:
    return isinstance(formula, NUMBER) and symbols_in(formula).isdisjoint(problem.symbols)


def function_for_library(
    context: Interpreter, problem: Problem, tree: Node, formula: Any, law: Any
) -> Any:
    if isinstance(formula, Lookup):
        return dict(for_library(formula.pairs))
    if formula is not None:
        return for_library(formula)
    if not isinstance(law, Joint):
        raise Undecided(f"{write(tree)} is not a polynomial in x, as a continuous covariate needs")
    points = list(law.covariate_masses)
    rows = [point if isinstance(point, tuple) else (point,) for point in from_library(points)]
    vectors = [Vector(cells) for cells in zip(*rows, strict=True)]
    value = at_covariates(context, problem, tree, vectors)
    cells = value.cells if isinstance(value, Vector) else [value] * len(points)
    return dict(zip(points, numeric(cells), strict=True))
