"""Expectations, chances and densities of a variable whose law the page has named or tabled."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any

from verifier.exact.errors import LimitExceeded, Undecided, Undefined
from verifier.meaning.environment import Environment
from verifier.meaning.evaluation import Unobserved, evaluate
from verifier.meaning.generic import sweeps
from verifier.meaning.generic.arithmetic import as_ball
from verifier.meaning.generic.setting import BY_DENSITY, StatedLaw
from verifier.meaning.generic.unknowns import (
    Average,
    Conjunction,
    Endless,
    OfLaw,
    OpenLetter,
    Ranging,
    Switch,
)
from verifier.meaning.resolved import Binder
from verifier.notation import tree as t
from verifier.notation.tree import Node, walk

_MOST_ATOMS = 2000
_FEW = 10
_ZERO, _ONE = Fraction(0), Fraction(1)


def _parameters(law: StatedLaw, env: Environment) -> tuple[Any, ...]:
    if law.family is None:
        raise Undecided("the page gives no formula for it")
    operate = env.ledger.operate
    parameters = law.convention.parameters(operate, *(evaluate(one, env) for one in law.arguments))
    law.family.check(operate, *parameters)
    return parameters


def few_values(law: StatedLaw, env: Environment) -> Iterator[Any]:
    parameters = _parameters(law, env)
    low, high = law.family.support(env.ledger.operate, *parameters)
    if not law.family.is_discrete or high is None or high - low >= _FEW:
        raise Undecided("a variable with a named law stands outside E and P")
    return (low + step for step in range(int(high - low) + 1))


def of_law(node: OfLaw, env: Environment) -> Any:
    """A page states a density on the support, so a letter is not tried outside it."""
    law, point = env.instance.setting.laws[node.stem], evaluate(node.point, env)
    if law.convention == BY_DENSITY and node.text == "density":
        return _height(law, point, env)
    parameters, operate = _parameters(law, env), env.ledger.operate
    low, high = law.family.support(operate, *parameters)
    is_below = low is not None and as_ball(point) < as_ball(low)
    is_above = high is not None and as_ball(point) > as_ball(high)
    is_between = law.family.is_discrete and getattr(point, "denominator", 0) != 1
    if env.values:  # an integral runs over it
        env.instance.trace.append(is_above - is_below)
    elif is_below or is_above or is_between:
        raise Undefined("the point is outside the support")
    formula = law.family.cdf if node.text == "cdf" else law.family.density
    return formula(operate, point, *parameters)


def _pieces(law: StatedLaw, env: Environment) -> Iterator[tuple[Any, Any, Callable[[Any], Any]]]:
    """The ends and the formula of each piece of a density. An infinite end is None."""
    for piece in law.arguments:
        assert isinstance(piece, Ranging)
        low, high = (None if isinstance(x, Endless) else evaluate(x, env) for x in piece.ends)
        yield low, high, partial(_at_point, piece, env)


def _at_point(piece: Ranging, env: Environment, point: Any) -> Any:
    return evaluate(piece.body, env.binding({env.instance.key_of(piece.letter, env): point}))


def _height(law: StatedLaw, point: Any, env: Environment) -> Any:
    place = as_ball(point)
    for low, high, formula in _pieces(law, env):
        way = (high is not None and place > as_ball(high)) - (
            low is not None and place < as_ball(low)
        )
        env.instance.trace.append(way)
        if not way:
            return formula(point)
    if not env.values:
        raise Undefined("the point is outside the support")
    return _ZERO


def mean_under(
    law: StatedLaw, block: str, at: Callable[[Any], Any], node: Average, env: Environment
) -> Any:
    """The mean of what `at` gives for each value of the variable."""
    family, operate, fold = law.family, env.ledger.operate, env.ledger.fold
    if law.convention == BY_DENSITY:
        parts = [
            sweeps.integrated(lambda x, f=f: operate("multiply", at(x), f(x)), low, high, env)  # type: ignore[misc]
            for low, high, f in _pieces(law, env)
        ]
        return fold("add", parts)
    if family is None:
        cells = [evaluate(one, env) for one in law.arguments]
        pairs = zip(cells, cells[len(cells) // 2 :], strict=False)
        return fold("add", [operate("multiply", mass, at(value)) for value, mass in pairs])
    parameters = _parameters(law, env)
    if (edges := _edges(node, block, env)) is not None:
        return _by_intervals(law, parameters, edges, at, env)
    low, high = family.support(operate, *parameters)
    if not (node.event or node.keys) and (degree := _degree(node.body)) <= 2:
        mean = family.mean(operate, *parameters)
        if degree < 2:
            return at(mean)
        # A quadratic has the same mean under any law with this mean and this variance.
        spread = operate("sqrt", family.variance(operate, *parameters))
        ends = [at(operate("add", mean, step)) for step in (spread, operate("negate", spread))]
        return operate("divide", fold("add", ends), Fraction(2))

    def term(point: Any) -> Any:
        value = at(point)
        is_zero = type(value) is Fraction and not value
        return (
            value
            if is_zero
            else operate("multiply", value, family.density(operate, point, *parameters))
        )

    if family.is_discrete and high is not None:
        if high - low > _MOST_ATOMS:
            raise LimitExceeded(f"the law is past the limit of {_MOST_ATOMS:,} values")
        return fold("add", [term(low + step) for step in range(int(high - low) + 1)])
    near = None
    with suppress(Undefined):
        spread = as_ball(family.variance(operate, *parameters)).sqrt()
        near = as_ball(family.mean(operate, *parameters)), spread
    if family.is_discrete:
        assert near is not None
        return sweeps.over_counts(term, low, near, env)
    return sweeps.integrated(term, low, high, env, near)


def _degree(node: Node) -> float:
    """As a polynomial in all the random variables together."""
    degrees = list(map(_degree, t.children(node)))
    match node:
        case OpenLetter(is_random=True):
            return 1
        case Average(event=None, keys=()):
            return 0
        case t.Sum() | t.Signed() | Binder("sum"):
            return max(degrees)
        case t.Product():
            return sum(degrees)
        case t.Quotient() if not degrees[1]:
            return degrees[0]
        case t.Power(_, t.Number(count)) if count.denominator == 1:
            return degrees[0] * count.numerator
    return inf if any(degrees) else 0


def _comparisons(event: Node) -> list[Switch] | None:
    """Those of which an event is made, if it is made of nothing else."""
    if isinstance(event, Conjunction):
        parts = list(map(_comparisons, event.events))
        return None if None in parts else [one for part in parts for one in part or ()]
    if not isinstance(event, Switch) or event.text not in "=≠<≤>≥":
        return None
    inside = list(walk(event.gap))
    variables = {one for one in inside if isinstance(one, OpenLetter) and one.is_random}
    is_smooth = not any(isinstance(one, Switch | Average) for one in inside)
    return [event] if is_smooth and len(variables) == 1 else None


def _edges(node: Average, block: str, env: Environment) -> list[Any] | None:
    """Where a chance's events turn, if each compares a linear function of one variable."""
    switches = _comparisons(Conjunction("and", tuple(filter(None, (node.body, node.event)))))
    if switches is None or node.keys:
        return None
    edges, operate = [], env.ledger.operate
    for switch in switches:
        try:
            gaps = [as_ball(value) for value in _gaps(switch, block, (1, 2, 5), env)]
        except Unobserved:
            continue  # it is about another variable
        if not (3 * (gaps[1] - gaps[0])).overlaps(gaps[2] - gaps[1]):
            return None
        if not gaps[0].overlaps(gaps[1]):
            first, second = _gaps(switch, block, (1, 2), env)
            slope = operate("add", first, operate("negate", second))
            edges.append(operate("add", _ONE, operate("divide", first, slope)))
    return sorted({str(edge): edge for edge in edges}.values(), key=lambda x: float(as_ball(x)))


def _gaps(switch: Switch, block: str, points: Sequence[int], env: Environment) -> list[Any]:
    return [evaluate(switch.gap, env.at({**env.outcome, block: Fraction(x)})) for x in points]


def _by_intervals(
    law: StatedLaw,
    parameters: Sequence[Any],
    edges: Sequence[Any],
    at: Callable[[Any], Any],
    env: Environment,
) -> Any:
    """What is constant between edges needs only the distribution function."""
    family, operate = law.family, env.ledger.operate

    def less(first: Any, second: Any) -> Any:
        return operate("add", first, operate("negate", second))

    total, passed, previous = _ZERO, _ZERO, None
    for edge in edges:
        upto = family.cdf(operate, edge, *parameters)
        is_atom = family.is_discrete and getattr(edge, "denominator", 0) == 1
        atom = family.density(operate, edge, *parameters) if is_atom else _ZERO
        gap = _ONE if previous is None else operate("divide", less(edge, previous), Fraction(2))
        parts = [(less(edge, gap), less(less(upto, atom), passed)), *[(edge, atom)] * is_atom]
        for point, chance in parts:
            total = operate("add", total, operate("multiply", at(point), chance))
        passed, previous = upto, edge
    beyond = _ZERO if previous is None else operate("add", previous, _ONE)
    return operate("add", total, operate("multiply", at(beyond), less(_ONE, passed)))
