"""The joint law of some variables, as far as the declarations determine it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import TYPE_CHECKING, Any

from verifier.exact.errors import Undecided, VerifierError
from verifier.notation.modelling.comparison import equal
from verifier.notation.modelling.definitions import Branch, ConditionalLaw, JointLaw
from verifier.notation.modelling.laws import law_space
from verifier.notation.modelling.spaces import Space
from verifier.notation.modelling.writing import write_value
from verifier.notation.tree import Name

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter


class UnknownDependence(Undecided):
    def __init__(self, names: frozenset[str]) -> None:
        *others, last = ordered = sorted(names)
        super().__init__(
            f"the joint law of {', '.join(others)} and {last} is not declared; declare them "
            f"together, or one given the others, or add independent({', '.join(ordered)})"
        )


def joint_space(context: Interpreter, names: frozenset[str], fixed: Mapping[str, Any]) -> Space:
    """`fixed` gives values to variables that are continuous or have no law, as conditions do."""
    if names <= fixed.keys():
        return Space({name: [fixed[name]] for name in names})
    definitions = context.scope.definitions
    for name in sorted(names):
        law = definitions.get(name)
        if isinstance(law, ConditionalLaw) and names <= {name, *law.parents}:
            with context.expanding(name):
                parents = joint_space(context, frozenset(law.parents), fixed)
                return _conditional_space(context, parents, name, law).keeping(names)
        if isinstance(law, JointLaw) and all(definitions.get(other) is law for other in names):
            return declared_space(context, name, law).keeping(names)
    for groups in context.scope.independences:
        parts = [names & group for group in groups if names & group]
        if len(parts) > 1 and sum(map(len, parts)) == len(names):
            return reduce(Space.times, (joint_space(context, part, fixed) for part in parts))
    for name in sorted(names):
        if not context.scope.is_variable(name):
            raise Undecided(f"{name} is not declared; declare its law, as in {name} ~ {{0, 1}}")
    raise UnknownDependence(names)


def declared_space(context: Interpreter, name: str, law: JointLaw) -> Space:
    if law.is_table:
        return law.source
    with context.expanding(name), context.isolated():
        return context.remembered(law, lambda: law_space(context, law.names, law.source))


def _conditional_space(
    context: Interpreter, parents: Space, name: str, law: ConditionalLaw
) -> Space:
    points = list(zip(*(parents.columns[parent] for parent in law.parents), strict=True))
    with context.recording() as needs:
        spaces = {point: _branch_space(context, name, law, point) for point in set(points)}
    space = parents.followed_by([spaces[point] for point in points])
    for condition in (*space.conditions, *needs.conditions):
        if condition.free_symbols & parents.continuous.keys():
            raise Undecided(
                f"the law of {name} is valid only for some values of a continuous variable; "
                "let that variable move its values, and not its masses or its spread"
            )
    return space


def _branch_space(
    context: Interpreter, name: str, law: ConditionalLaw, point: tuple[Any, ...]
) -> Space:
    for branch in law.branches:
        bindings = _match(context, law.parents, branch, point)
        if bindings is not None:
            with context.isolated(bindings):
                return law_space(context, [name], branch.law)
    where = ", ".join(f"{p} = {write_value(v)}" for p, v in zip(law.parents, point, strict=True))
    raise VerifierError(f"{name} has no law given {where}; add {name} given {where} ~ ...")


def _match(
    context: Interpreter, parents: tuple[str, ...], branch: Branch, point: tuple[Any, ...]
) -> dict[str, Any] | None:
    """The names that a branch gives to the point, or None if it is for another point."""
    bindings = dict(zip(parents, point, strict=True))
    for parent, tree, value in zip(parents, branch.point, point, strict=True):
        if isinstance(tree, Name) and tree.text == parent.lower():
            bindings[tree.text] = value
        elif tree is not None:
            with context.isolated():
                if not equal(context.comparable(tree, value), value):
                    return None
    return bindings
