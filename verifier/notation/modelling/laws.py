"""The right side of `~`: masses, weights, a sample or a family."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

import sympy

from verifier import probability
from verifier.exact.errors import VerifierError
from verifier.notation.modelling.arguments import named_arguments, spelling
from verifier.notation.modelling.definitions import Definition, is_letter
from verifier.notation.modelling.spaces import Space
from verifier.notation.modelling.values import NUMBER, for_library, in_sympy
from verifier.notation.modelling.writing import write, write_value
from verifier.notation.tree import Bracket, Call, Label, Name, Node, Pair
from verifier.probability.continuous import Continuous
from verifier.probability.weights import read_weights
from verifier.tables.table import Table

if TYPE_CHECKING:
    from verifier.notation.modelling.interpreter import Interpreter

# Each family's spellings, and those of its arguments.
_FAMILIES: dict[str, tuple[Any, tuple[str, ...]]] = {
    name: (family, arguments)
    for names, family, arguments in [
        ("bernoulli bern ber", probability.bernoulli, ("p",)),
        ("binomial bin b", probability.binomial, ("n", "p")),
        ("discreteuniform du", probability.discrete_uniform, ("a low", "b high")),
        (
            "hypergeometric hypergeom",
            probability.hypergeometric,
            ("N population", "K successes", "n draws"),
        ),
        ("uniform unif u", probability.Uniform, ("a low", "b high")),
        ("normal gaussian n", probability.Normal, ("mean mu", "variance var")),
    ]
    for name in names.split()
}
_EXAMPLES = (
    "write masses {0: 1/4, 3: 3/4}, weights({0: 1, 3: 3}), sample(0, 3, 3), or a family: "
    "Bernoulli, Binomial, DiscreteUniform, Hypergeometric, Uniform or Normal"
)


def table_space(table: Table) -> Space:
    weights = table.weights
    space = Space(table.columns, weights)
    return space if all(weights) else space.rows(list(compress(range(len(space)), weights)))


def is_continuous(definition: Definition) -> bool:
    names = (spelling(tree.name.text) for tree in definition.trees if isinstance(tree, Call))
    families = (_FAMILIES[name][0] for name in names if name in _FAMILIES)
    return any(family in (probability.Uniform, probability.Normal) for family in families)


def law_space(context: Interpreter, names: Sequence[str], tree: Node) -> Space:
    match context.resolved(tree):
        case Bracket(_, (Pair(), *_) as items, ()):
            return _weighted(context, names, items, are_masses=True)
        case Bracket(_, items, ()):
            return _sample(context, names, items)
        case Call(name, Bracket(fences, items, ())):
            return _named_law(context, names, spelling(name.text), fences, items)
    raise VerifierError(f"{write(tree)} is not a law; {_EXAMPLES}")


def _named_law(
    context: Interpreter, names: Sequence[str], word: str, fences: str, items: tuple[Node, ...]
) -> Space:
    inner = context.resolved(items[0]) if len(items) == 1 else None
    listed = inner.items if isinstance(inner, Bracket) and inner.fences != "()" else None
    family, arguments = _FAMILIES.get(word, (None, ()))
    if word in ("weights", "weighted"):
        return _weighted(context, names, listed or items, are_masses=False)
    is_uniform = family in (probability.Uniform, probability.discrete_uniform)
    match items:
        case (Bracket("[]", (low, high)),) if is_uniform:
            ends = f"{write(low)}, {write(high)}"
            raise VerifierError(
                f"[{ends}] may be a range or two values; write Uniform({ends}), "
                f"DiscreteUniform({ends}) or Uniform({{{ends}}})"
            )
    if word in ("sample", "empirical") or (is_uniform and (listed or fences == "{}")):
        return _sample(context, names, items if listed is None else listed)
    if family is None:
        raise VerifierError(f"{word!r} is not a known law; {_EXAMPLES}")
    if len(names) > 1:
        raise VerifierError(f"{word} is the law of one variable; declare each on its own")
    trees = named_arguments(word, items, arguments)
    law = family(*(in_sympy(context.number(tree)) for tree in trees))
    if isinstance(law, Continuous):
        symbol = sympy.Dummy(names[0], real=True)
        return Space({names[0]: [symbol]}, (1,), law.conditions, {symbol: law})
    atoms = law.rows.atoms
    return Space({names[0]: atoms}, law.rows.weights, law.conditions)


def _sample(context: Interpreter, names: Sequence[str], items: Sequence[Node]) -> Space:
    if not items:
        raise VerifierError("the sample is empty; give at least one observation")
    return Space(_columns(context, names, items), [1] * len(items))


def _weighted(
    context: Interpreter, names: Sequence[str], items: Sequence[Node], *, are_masses: bool
) -> Space:
    pairs = [item for item in items if isinstance(item, Pair)]
    if len(pairs) < len(items):
        raise VerifierError("each entry is a value, a colon and a mass, as in {0: 1/4, 3: 3/4}")
    columns = _columns(context, names, [pair.key for pair in pairs])
    rows = list(zip(*columns.values(), strict=True))
    outcomes = rows if len(names) > 1 else [row[0] for row in rows]
    if are_masses and len(set(outcomes)) < len(outcomes):
        twice = next(outcome for i, outcome in enumerate(outcomes) if outcome in outcomes[:i])
        raise VerifierError(f"{write_value(twice)} has two masses; give each value once")
    given = [for_library(context.number(pair.value)) for pair in pairs]
    weights, conditions = read_weights(list(map(_Shown, outcomes)), given, are_masses=are_masses)
    space = Space(columns, weights, conditions)
    # A mass that vanishes for some value of a parameter stays: only those that always do go.
    possible = [i for i, weight in enumerate(given) if weight != 0]
    return space if len(possible) == len(space) else space.rows(possible)


class _Shown:
    """An outcome as the library's messages quote it."""

    def __init__(self, outcome: Any) -> None:
        self.outcome = outcome

    def __repr__(self) -> str:
        return write_value(self.outcome)


def _columns(
    context: Interpreter, names: Sequence[str], outcomes: Sequence[Node]
) -> dict[str, list[Any]]:
    rows = [o.items if isinstance(o, Bracket) and o.items[1:] else (o,) for o in outcomes]
    for outcome, row in zip(outcomes, rows, strict=True):
        if len(row) != len(names):
            raise VerifierError(
                f"{write(outcome)} does not give one value for each of {', '.join(names)}; "
                "declare pairs as (X, Y) ~ {(0, 1): 1/2, (1, 3): 1/2}"
            )
    columns = zip(*rows, strict=True)
    return {name: _cells(context, trees) for name, trees in zip(names, columns, strict=True)}


def _cells(context: Interpreter, trees: Sequence[Node]) -> list[Any]:
    words = [tree for tree in trees if isinstance(tree, Name) and not context.knows(tree)]
    labels = [tree for tree in trees if isinstance(tree, Label)]
    # `male`, or `H` beside `T`, is a label; `a` beside `b` is a parameter.
    if len(words) + len(labels) == len(trees) and (
        labels or not all(map(is_letter, words)) or all(word.text.isupper() for word in words)
    ):
        return [tree.text for tree in trees if isinstance(tree, Name | Label)]
    cells = [context.evaluate(tree) for tree in trees]
    for cell in cells:
        if not isinstance(cell, (*NUMBER, str)):
            raise VerifierError(f"{write_value(cell)} is not a number or a label; {_EXAMPLES}")
    return cells
