"""Worked steps that write a mean or a probability as its integrals and series."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import sympy
from sympy import Expr

from verifier.exact.assumed import also_assuming
from verifier.exact.errors import VerifierError
from verifier.exact.named_values import NamedValue
from verifier.meaning.arguments import conjuncts
from verifier.meaning.environment import Environment
from verifier.meaning.resolved import Query, free_in
from verifier.meaning.scope import is_letter
from verifier.meaning.showing import Known
from verifier.meaning.symbolic import from_library, symbol
from verifier.meaning.values import Datum
from verifier.notation import tree as t
from verifier.notation.printer import write
from verifier.notation.tree import Node
from verifier.probability.integration.closing_forms import integral
from verifier.probability.integration.stretches import LineStretch, stretches
from verifier.probability.integration.unfolding import Layer, Nested
from verifier.solving.dependence import joint_space
from verifier.solving.integrating import Integrals, OfValues, as_number, asks_inside
from verifier.solving.outcomes import solution_of
from verifier.solving.working import NoWorking, Working

_MOST_TERMS = 6
_DEEPEST = 3
_LONGEST_PRIMITIVE = 20
_SPARE_LETTERS = "xyzuvwstkj"

SharedTerms = list[tuple[Expr, Nested]]


@dataclass
class Letters:
    """A letter for each variable of integration, which nothing else in the query has."""

    taken: set[str]
    chosen: dict[str, sympy.Symbol] = field(default_factory=dict)

    @classmethod
    def beside(cls, work: Working, *trees: Node) -> "Letters":
        scope, used = work.env.scope, free_in(t.Bracket("", trees)).letters
        return cls({"d", "e", *scope.declarations, *scope.parameters, *used})

    def of(self, name: str) -> sympy.Symbol:
        if name not in self.chosen:
            wishes = (name.lower(), *_SPARE_LETTERS)
            letter = next((one for one in wishes if is_letter(one) and one not in self.taken), None)
            if letter is None:
                raise NoWorking
            self.taken.add(letter)
            self.chosen[name] = symbol(letter)
        return self.chosen[name]

    def shown(self, work: Working, formula: Expr) -> Node:
        own = sorted(formula.atoms(sympy.Dummy), key=str)
        named = formula.xreplace({one: self.of(one.name) for one in own})
        return Known(named) if named.is_infinite else work.number(from_library(named))


def integrals_of(work: Working, tree: Node, events: Sequence[Node]) -> Integrals:
    """On the whole joint law, so that each event shows in the limits."""
    if asks_inside(tree, *events):
        raise NoWorking
    env = Environment(work.env.scope)
    space = joint_space(env, free_in(t.Bracket("", (tree, *events))).variables, {})
    if not space.continuous:
        raise NoWorking
    env.ledger.require(*(one for one in space.conditions if not one.has(sympy.Dummy)))
    return Integrals(env, space, (tree,), tuple(conjuncts(events)))


def _first(value: Datum, *_: Datum) -> Expr:
    return as_number(value)


def mean_sides(work: Working, query: Query, tree: Node) -> tuple[str, list[Node]]:
    """What is done to find the mean of a formula or an event, and the sides that do it."""
    integrals, letters = integrals_of(work, tree, query.events), Letters.beside(work, query)
    with also_assuming(solution_of(work.env.scope, query).conditions):
        above, kinds = _sides(work, integrals, _first, letters)
        action = _ACTIONS[query.target == "P"][kinds]
        if not query.events:
            return f"{action}:", above
        ratios = [(above[0], _sides(work, integrals, None, letters)[0][0])]
        if kinds:
            top, bottom = (letters.shown(work, integrals.unconditioned(f)) for f in (_first, None))
            ratios.append((top, bottom))
        sentence = f"{action} where the condition holds, and divide by the probability of that:"
        if integrals.weights[0]:
            sentence = (
                "The condition fixes a continuous variable, so its density stands for its "
                "probability. Divide the joint law there by its total:"
            )
    return sentence, [t.Quotient(top, bottom, True) for top, bottom in ratios]


def total_of_condition(work: Working, query: Query) -> None:
    """The denominator of Bayes' rule."""
    integrals = integrals_of(work, query.arguments[0], query.events)
    letters = Letters.beside(work, query)
    sides = _sides(work, integrals, None, letters)[0][:1]
    sides.append(letters.shown(work, integrals.unconditioned(None)))
    if write(sides[0]) != write(sides[1]):
        sentence = "Keep the joint law where {} holds, and divide it by its total there,"
        work.say(sentence, t.Logic("and", query.events), show=[t.equation(*sides)])


_ACTIONS = (
    {
        (False,): "Integrate the formula against the density",
        (True,): "Weight each value by its mass and add",
        (False, True): "Add over the discrete variables, and integrate over the continuous ones",
        (): "Weight each value by its probability",
    },
    {
        (False,): "Integrate the density over the event",
        (True,): "Add the masses in the event",
        (False, True): "Add the masses, and integrate the densities, over the event",
        (): "Add the masses in the event",
    },
)


def _sides(
    work: Working, integrals: Integrals, function: OfValues | None, letters: Letters
) -> tuple[list[Node], tuple[bool, ...]]:
    """The total, and then the same with one layer after another worked out; and their kinds."""
    terms = integrals.written_out(function, _DEEPEST)
    if len(terms) > _MOST_TERMS:
        raise NoWorking
    kinds = {layer.is_discrete for _, term in terms for layer in term.layers}
    stages = [terms]
    for depth in range(max((len(term.layers) for _, term in terms), default=0) - 1, 0, -1):
        stages.append(terms := integrals.written_out(function, depth))
    sides = [_added(work, stage, letters, _under_layers) for stage in stages]
    with suppress(VerifierError), integrals.noted():
        sides.append(_added(work, terms, letters, _between_ends))
    return sides, tuple(sorted(kinds))


def _added(
    work: Working,
    terms: SharedTerms,
    letters: Letters,
    one: Callable[[Working, Nested, Letters], Node],
) -> Node:
    parts = ((share, one(work, term, letters)) for share, term in terms)
    return t.summed([p if w == 1 else t.Product((letters.shown(work, w), p)) for w, p in parts])


def _under_layers(work: Working, term: Nested, letters: Letters) -> Node:
    names = [t.Name(letters.of(layer.symbol.name).name) for layer in term.layers]
    factors = [letters.shown(work, part) for part in (term.value, term.weight) if part != 1]
    body = t.Product(tuple(factors)) if factors[1:] else factors[0] if factors else t.whole(1)
    for name, layer in reversed(list(zip(names, term.layers, strict=True))):
        low, high = (letters.shown(work, end) for end in (layer.low, layer.high))
        if layer.is_discrete:
            body = t.Indexed("sum", t.equation(name, low), high, body)
        else:
            body = t.Integral(name, low, high, body)
    return body


def _between_ends(work: Working, term: Nested, letters: Letters) -> Node:
    """A primitive, if it is short and elementary."""
    match term.layers:
        case [Layer(x, low, high, False)] if not (low.is_infinite and high.is_infinite):
            pass
        case _:
            raise NoWorking
    formula, start = term.value * term.weight, high if low.is_infinite else low

    def primitive(stretch: LineStretch) -> Expr:
        ends = (stretch.symbol, start)[:: 1 if low.is_infinite else -1]
        found = integral(formula.xreplace({x: (u := sympy.Dummy(real=True))}), u, *ends)
        found = sympy.expand_mul(-found if low.is_infinite else found)
        return found.as_independent(stretch.symbol, as_Add=True)[1]

    (_, found), *others = stretches(x.name, (low, high), False, primitive)
    if others or found.has(sympy.erf, NamedValue) or sympy.count_ops(found) > _LONGEST_PRIMITIVE:
        raise NoWorking
    below, above = (letters.shown(work, end) for end in (low, high))
    return t.Evaluated(t.Name(letters.of(x.name).name), below, above, letters.shown(work, found))
