"""A law that is declared by `density(...)` or `pmf(...)`."""

from collections.abc import Callable
from typing import Any

import sympy

from verifier.exact.errors import Undecided, VerifierError
from verifier.meaning.distributions import FormulaLaw, resolve_law
from verifier.meaning.environment import Environment
from verifier.meaning.evaluation import number
from verifier.meaning.resolved import unfolded
from verifier.meaning.resolver import Resolver
from verifier.meaning.scope import JointLaw, Normalising, Scope
from verifier.meaning.symbolic import from_library, in_sympy
from verifier.meaning.values import Datum
from verifier.notation import tree as t
from verifier.notation.printer import write
from verifier.probability.formula_laws import Normalised, normalised
from verifier.solving.spaces import Space, Varying

_RELATIONS = {"<": "<", "≤": "<=", ">": ">", "≥": ">=", "=": "==", "≠": "!="}
_CONNECTIVES = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not}


def formula_space(law: FormulaLaw, env: Environment) -> Space:
    measures, conditions, _ = _normalised(law, env)
    columns = {name: [own] for name, (own, _) in zip(law.names, measures, strict=True)}
    return Space(columns, (1,), conditions, dict(measures))


def _normalised(law: FormulaLaw, env: Environment) -> Normalised:
    variables = [Varying(name, real=True) for name in law.names]
    inside = env.binding(dict(zip(law.letters, variables, strict=True))).apart()

    def formula(tree: t.Node) -> sympy.Expr:
        try:
            value = number(tree, inside)
            return value if value in (sympy.oo, -sympy.oo) else in_sympy(value)
        except Undecided as error:
            raise Undecided(
                f"{write(tree)} is not one formula ({error}); give each formula with its region, "
                "as in density(x, 0 < x < 1, 2 - x, 1 <= x < 2)"
            ) from None

    branches = tuple((formula(body), _region(where, formula)) for body, where in law.branches)
    found = normalised(variables, branches, law.is_discrete)
    env.ledger.parameters.update(inside.ledger.parameters - found.constant.keys())
    asked = (one for one in inside.ledger.conditions if not one.has(*variables))
    env.ledger.require(*(one.xreplace(found.constant) for one in asked))
    return found


def _region(tree: t.Node, formula: Callable[[t.Node], sympy.Expr]) -> sympy.Basic:
    match unfolded(tree):
        case t.Logic(connective, parts):
            return _CONNECTIVES[connective](*(_region(part, formula) for part in parts))
        case t.Relation(("∈",), (item, t.Bracket("{}", members))):
            return _region(t.Logic("or", tuple(t.equation(item, m) for m in members)), formula)
        case t.Relation(("∈",), (item, t.Bracket(fences, (low, high)))) if len(fences) == 2:
            signs = tuple("<" if fence in "()" else "≤" for fence in fences)
            return _region(t.Relation(signs, (low, item, high)), formula)
        case t.Relation(signs, sides) if set(signs) <= _RELATIONS.keys():
            values = list(map(formula, sides))
            links = zip(values, values[1:], map(_RELATIONS.get, signs), strict=False)
            return sympy.And(*(_link(*link) for link in links))
    raise VerifierError(f"{write(tree)} is not a region; write one such as 0 < x < 1 or k >= 1")


def _link(left: sympy.Expr, right: sympy.Expr, sign: Any) -> sympy.Basic:
    return sympy.Rel(left, right, sign, evaluate=bool(left.is_infinite or right.is_infinite))


def _constant(name: str, env: Environment) -> dict[sympy.Symbol, sympy.Expr]:
    declared = env.scope.laws.get(name)
    if isinstance(declared, JointLaw) and declared.is_by_formula:
        law = resolve_law(Resolver(env.scope), name, declared)
        assert isinstance(law, FormulaLaw)
        found = _normalised(law, env)
        env.ledger.require(*found.conditions)
        return found.constant
    return {}


def with_constant(scope: Scope, name: str) -> Scope:
    """The unknown constant of a density gets its value, so that it can be asked for."""
    for letter in _constant(name, Environment(scope)):
        body = t.Call(t.Name("normalising_constant"), t.Bracket("()", (t.Name(name),)))
        scope = scope.declaring({letter.name: Normalising(body)})
    return scope


def normalising_constant(y: Any) -> Datum:
    for value in _constant(getattr(unfolded(y.tree), "name", ""), y.given.env).values():
        return from_library(value)
    raise VerifierError(f"the law of {write(y.tree)} has no unknown constant")
