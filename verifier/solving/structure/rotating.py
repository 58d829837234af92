"""A sum of squares of independent centred normal variables, as one chi-squared variable."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.meaning.environment import Environment
from verifier.meaning.resolved import Variable
from verifier.meaning.scope import JointLaw
from verifier.meaning.showing import Known
from verifier.meaning.symbolic import from_library
from verifier.notation import tree as t
from verifier.notation.printer import write
from verifier.notation.tree import Node
from verifier.probability.family_laws import Normal
from verifier.solving.dependence import continuous_law, joint_space
from verifier.solving.structure.members import StandIn, leaves


def with_squares_joined(
    trees: Sequence[Node], env: Environment
) -> tuple[list[Node], set[str], JointLaw] | None:
    """The formulas, the variables that they no longer hold, and the law of the new one."""
    uses = Counter(leaf.name for leaf in leaves(*trees))
    sums = Counter(node for tree in trees for node in t.walk(tree) if isinstance(node, t.Sum))
    for total, count in sums.items():
        names = list(map(_squared_name, total.terms))
        if len(set(names)) < len(names) or any(uses[name] != count for name in names):
            continue
        with suppress(VerifierError):
            if (variance := _common_variance(names, env)) is not None:
                return _replaced(trees, total, variance, names)
    return None


def _squared_name(term: Node) -> str:
    match term:
        case t.Power(Variable(name=name), Known(2)):
            return name
    return ""


def _common_variance(names: Sequence[str], env: Environment) -> Any:
    first, *others = (continuous_law(env, name) for name in names)
    if not isinstance(first, Normal) or first.arguments[0] != 0 or set(others) != {first}:
        return None
    joint_space(env, frozenset(names), {})  # which refuses, unless they are independent
    env.ledger.require(*first.conditions)
    return from_library(first.arguments[1])


def _replaced(
    trees: Sequence[Node], total: Node, variance: Any, names: Sequence[str]
) -> tuple[list[Node], set[str], JointLaw]:
    text = write(total)
    shape, rate = Known(Fraction(len(names), 2)), Known(1 / (2 * variance))
    law = JointLaw((text,), t.Call(t.Name("Gamma"), t.Bracket("()", (shape, rate))))

    def put(node: Node) -> Node:
        return StandIn(text, text, [total]) if node == total else t.map_children(node, put)

    return list(map(put, trees)), set(names), law
