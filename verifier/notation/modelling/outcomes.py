"""The value of a whole query, with its conditions, and case by case if a parameter decides it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import itemgetter
from typing import Any

import sympy

from verifier.exact.cases import Cases, Conditions, by_cases, simplify_conditions
from verifier.exact.columns import equal_rows
from verifier.exact.errors import LimitExceeded, Undecided, VerifierError
from verifier.exact.formulas import holds
from verifier.exact.scalar import as_expression, read_value
from verifier.notation.modelling.definitions import Scope
from verifier.notation.modelling.interpreter import Interpreter
from verifier.notation.modelling.observing import Unobserved, continuous_law, is_event, observe
from verifier.notation.modelling.trees import call
from verifier.notation.modelling.values import (
    Lookup,
    Span,
    from_library,
    in_sympy,
    kinds_in,
    map_numbers,
    numbers_in,
)
from verifier.notation.modelling.writing import write
from verifier.notation.tree import Bracket, Call, Node
from verifier.probability.points import is_reserved

_UNRESOLVED = (sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise)


@dataclass(frozen=True)
class Outcome:
    value: Any
    conditions: Conditions = ()

    def subs(self, parameter: sympy.Symbol, point: sympy.Expr) -> "Outcome":
        """Lets the library join a boundary to the neighbour whose formula gives the same there."""
        value = map_numbers(lambda number: sympy.expand(number.subs(parameter, point)), self.value)
        return Outcome(value.low if isinstance(value, Span) and value.low == value.high else value)


def outcome_of(scope: Scope, tree: Node) -> Outcome:
    context = Interpreter(scope)
    try:
        value = _value(context, tree)
    except Undecided:
        if (parameter := _deciding_parameter(context)) is None:
            raise
        return _by_cases(scope, tree, parameter)
    parameter = _deciding_parameter(context)
    formulas = [number for number in numbers_in(value) if isinstance(number, sympy.Expr)]
    if parameter and not is_reserved(parameter.name) and any(f.has(*_UNRESOLVED) for f in formulas):
        try:
            return _by_cases(scope, tree, parameter)
        except Undecided:
            pass
    conditions = tuple(context.needs.conditions)
    # As a range, `a != 0` would be harder to read.
    if not all(isinstance(condition, sympy.Ne) for condition in conditions):
        conditions = simplify_conditions(conditions)
    return Outcome(map_numbers(_tidy, value), conditions)


def _value(context: Interpreter, tree: Node) -> Any:
    """A query that is random stands for its law, and E[Y | X] for its value at each X."""
    if isinstance(tree, Bracket) and not tree.fences and tree.given:
        return _value(context, call("law", *tree.items, given=tree.given))
    try:
        return context.evaluate(tree)
    except Unobserved:
        pass
    if is_event(context, tree):
        raise VerifierError(f"{write(tree)} is random; ask for P({write(tree)})")
    resolved = context.resolved(tree)
    given = resolved.bracket.given if isinstance(resolved, Call) else ()
    keys = [item for item in given if not is_event(context, item)]
    if not keys:
        return context.evaluate(call("law", tree))
    if len(keys) == 1 and continuous_law(context, keys[0]):
        with context.framed({write(keys[0]): sympy.Symbol("x", real=True)}):
            return context.evaluate(tree)
    observed = observe(context, [Bracket("()", tuple(keys)), tree])
    observed.require_finite(observed.columns[0])
    points, values = observed.columns
    pairs = [(point, values[rows[0]]) for (point,), rows in equal_rows([points]).items()]
    if kinds_in(points) == {Fraction}:
        pairs.sort(key=itemgetter(0))
    return Lookup(tuple(pairs))


def _deciding_parameter(context: Interpreter) -> sympy.Symbol | None:
    """The one parameter. The x of a fitted function does not count beside another."""
    met = context.needs.parameters
    parameters = {symbol for symbol in met if not is_reserved(symbol.name)} or met
    return next(iter(parameters)) if len(parameters) == 1 else None


def _by_cases(scope: Scope, tree: Node, parameter: sympy.Symbol) -> Outcome:
    refusals: list[VerifierError] = []
    others: dict[sympy.Basic, None] = {}
    work = 0

    def compute() -> Outcome:
        """An outcome without a value marks a range in which the query has none."""
        nonlocal work
        context = Interpreter(scope)
        context.spend(work)
        try:
            value = _value(context, tree)
        except (Undecided, LimitExceeded):
            if all(map(holds, _own(context, parameter))):
                raise
            return Outcome(None)
        except VerifierError as refusal:
            refusals.append(refusal)
            return Outcome(None)
        finally:
            work = context.work
        own = list(_own(context, parameter))
        others.update(dict.fromkeys(c for c in context.needs.conditions if c not in own))
        if not all(map(holds, own)):
            return Outcome(None)
        return Outcome(map_numbers(lambda n: in_sympy(_tidy(n)), value))

    found = by_cases(compute, [parameter], ())
    cases = found if isinstance(found, Cases) else Cases(parameter, ((sympy.Reals, found),))
    pieces = tuple(
        (where, map_numbers(from_library, outcome.value))
        for where, outcome in cases
        if outcome.value is not None
    )
    if not pieces:
        raise refusals[0] if refusals else VerifierError(f"no value of {parameter} is valid here")
    if any(value != pieces[0][1] for _, value in pieces):
        return Outcome(replace(cases, pieces=pieces), tuple(others))
    valid = sympy.Or(*(cases.condition(where) for where, _ in pieces))
    return Outcome(pieces[0][1], tuple(c for c in (valid, *others) if c is not sympy.true))


def _own(context: Interpreter, parameter: sympy.Symbol) -> Iterator[sympy.Basic]:
    return (c for c in list(context.needs.conditions) if c.free_symbols <= {parameter})


def _tidy(number: Any) -> Any:
    """A formula in its shortest form, but a function of the covariate term by term."""
    if not isinstance(number, sympy.Expr) or not number.free_symbols:
        return number
    if any(is_reserved(symbol.name) for symbol in number.free_symbols):
        return number
    if number.is_Pow and number.exp == sympy.S.Half:
        return sympy.Pow(_tidy(number.base), number.exp, evaluate=False)
    expanded = as_expression(read_value(number))
    if expanded.has(*_UNRESOLVED):
        return expanded
    coefficient, factors = sympy.factor(expanded).as_coeff_mul()
    # p*(1 - p), and not -p*(p - 1).
    flipped = next((f for f in factors if f.is_Add and f.as_coeff_Add()[0] < 0), None)
    if coefficient < 0 and flipped is not None:
        coefficient, factors = -coefficient, [-f if f is flipped else f for f in factors]
    return min(sympy.Mul(coefficient, *factors), expanded, key=sympy.count_ops)
