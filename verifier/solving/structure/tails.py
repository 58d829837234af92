"""The sharp bounds on a probability in one variable, from its mean, its variance and its range.

They are those of Markov, Chebyshev, Cantelli and Selberg. By duality, an extreme law has its mass
at the ends of the event or of the range, where a parabola through those touches, or far out.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations
from typing import Any

import sympy

from verifier.exact.polytopes import greatest, is_linear
from verifier.meaning.symbolic import in_sympy
from verifier.solving.structure.averaging import OpenMean, unknowns_in
from verifier.solving.structure.expanding import Below
from verifier.solving.structure.knowing import Knowledge
from verifier.solving.structure.members import owners

_MOST_ENDS = 6

# A number, and whether what is meant is just below it (-1), at it (0) or just above it (1).
Nearby = tuple[sympy.Expr, int]


def _threshold(unknown: OpenMean) -> Below | None:
    match list(unknown.monomial):
        case [(Below(_, Fraction()) as event, _)]:
            return event
    return None


def _holds(event: Any, point: Nearby) -> int:
    return int(bool(point < (in_sympy(event.bound), int(event.is_closed))))


def tail_bounds(
    formula: sympy.Expr, knowledge: Knowledge, settled: Callable[[sympy.Expr], sympy.Expr]
) -> tuple[sympy.Expr, sympy.Expr] | None:
    """None unless that is all that the facts say of the variable, in rational numbers."""
    events = {unknown: _threshold(unknown) for unknown in unknowns_in(formula)}
    variables = {event.variable if event else None for event in events.values()}
    if len(variables) != 1 or (own := variables.pop()) is None or not is_linear(formula, events):
        return None
    powers = [OpenMean.of(frozenset([(own, power)])) for power in (1, 2)]
    stated = {one for one in knowledge.mentioned if own.name in owners(*dict(one.monomial))}
    sure = {_threshold(one): settled(knowledge.put(one)) for one in stated - set(powers)}
    mean, square = map(knowledge.put, powers)
    variance = square - mean**2 if powers[1] in stated else None
    numbers = [mean, formula.xreplace(dict.fromkeys(events, sympy.S.Zero)), variance or sympy.S.One]
    if None in sure or set(sure.values()) - {0, 1} or not all(n.is_Rational for n in numbers):
        return None
    ends = {in_sympy(event.bound) for event in (*events.values(), *sure) if event}
    if len(ends) > _MOST_ENDS or not knowledge.is_complete:
        return None
    inner = {mean, *((a + b) / 2 for a, b in combinations(ends, 2))}
    inner |= {mean - variance / (end - mean) for end in ends if variance and end != mean}
    points = [(end, side) for end in ends for side in (-1, 0, 1)] + [(x, 0) for x in inner - ends]
    points = sorted(p for p in points if all(_holds(e, p) == truth for e, truth in sure.items()))
    # A little mass far out adds to the mean square, and with no variance stated, to the mean.
    far = [side for side in (-1, 1) if (1 if side > 0 else 0) not in sure.values()]
    low, high = (side * sympy.oo if side in far else points[-(side > 0)][0] for side in (-1, 1))
    if not low < mean < high or not (
        variance is None or 0 < variance < (mean - low) * (high - mean)
    ):
        return None  # the law is forced, and is no limit of others
    masses = [sympy.Dummy() for _ in points]

    def total(height: Callable[[Nearby], Any]) -> sympy.Expr:
        return sympy.Add(*(mass * height(p) for mass, p in zip(masses, points, strict=True)))

    whole, excess = total(lambda _: 1) - 1, total(lambda p: p[0]) - mean
    limits = [*masses, whole, -whole]
    limits += [side * excess for side in (-1, 1) if variance is not None or side not in far]
    if variance is not None:
        room = square - total(lambda p: p[0] ** 2)
        limits += [room] if far else [room, -room]
    value = total(lambda p: formula.xreplace({u: sympy.S(_holds(e, p)) for u, e in events.items()}))
    least, most = (greatest(side * value, sympy.S.One, limits) for side in (-1, 1))
    return None if least is None or most is None else (-least, most)
