"""The total mass of a density or a mass function that a page gives by a formula."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from verifier.deciding.equalities import decide_step
from verifier.documents.claims import Ruling
from verifier.documents.judging.page_numbers import rounded_ruling
from verifier.meaning.environment import Budget
from verifier.meaning.generic.census import spelled_in
from verifier.meaning.generic.setting import Suppositions
from verifier.notation import tree as t
from verifier.notation.tree import Node

_WORK = 300_000
_INFINITY = t.Name("∞")
_ZERO = t.whole(0)


def mass_ruling(head: Node, formula: Node, *, is_discrete: bool) -> Ruling | None:
    """`formula` is in cases, whose conditions are ranges such as `0 < y < x < 1`."""
    if not (isinstance(head, t.Call) and isinstance(formula, t.Piecewise)):
        return None
    letters = [one.text for one in head.bracket.items if type(one) is t.Name]
    is_plain = len(letters) == len(head.bracket.items) <= 2 and not head.bracket.given
    names = {one.text for one in spelled_in(formula)} - {"e", "pi", "∞"}
    if not is_plain or head.name.stem not in ("f", "p", "g") or not names <= set(letters):
        return None
    if any(value != _ZERO for value in formula.values[len(formula.conditions) :]):
        return None
    pieces = zip(formula.values, formula.conditions, strict=False)
    parts = [_mass(value, where, letters, is_discrete) for value, where in pieces if value != _ZERO]
    if None in parts or not parts:
        return None
    sides = t.summed([part for part in parts if part]), t.Number(Fraction(1), 2)
    decision = decide_step(lambda _: sides, "=", Suppositions(), Budget(limit=_WORK), 1)
    if decision.holds:
        return Ruling("exact" if decision.status == "proved" else "tested", "its total mass is 1")
    ruling = rounded_ruling(decision.refutations[0]) if decision.refutations else None
    if ruling and ruling.verdict == "wrong":
        return Ruling("suspect", f"its total mass is {ruling.true_value}, not 1", ruling.true_value)
    return None


def _mass(value: Node, where: Node, letters: Sequence[str], is_discrete: bool) -> Node | None:
    parts = where.operands if isinstance(where, t.Logic) and where.connective == "and" else [where]
    ranges = [one for part in parts for one in _ranges(part, letters) or [None]]
    if None in ranges or sorted(one[0].text for one in ranges if one) != sorted(letters):
        return None
    total: Node = t.Bracket("()", (value,))
    # A range that holds the other letter is the inner one.
    for letter, low, high, is_strict in sorted(filter(None, ranges), key=_is_fixed):
        if not is_discrete:
            total = t.Integral(letter, low, high, total)
        elif is_strict:
            return None
        else:
            total = t.Indexed("sum", t.equation(letter, low), high, total)
    return total


LetterRange = tuple[t.Name, Node, Node, bool]


def _is_fixed(one: LetterRange) -> bool:
    return not any(name.text != "∞" for end in one[1:3] for name in spelled_in(end))


def _ranges(condition: Node, letters: Sequence[str]) -> list[LetterRange | None]:
    """Each letter runs from the first side to the side after it."""
    match condition:
        case t.Relation(("∈",), (t.Name() as letter, t.Bracket(fences, (low, high)))):
            return [(letter, low, high, fences != "[]")] if fences != "{}" else []
        case t.Relation(signs, sides) if set(signs) <= {">", "≥"}:
            turned = tuple("<" if sign == ">" else "≤" for sign in reversed(signs))
            return _ranges(t.Relation(turned, sides[::-1]), letters)
        case t.Relation(signs, sides) if set(signs) <= {"<", "≤"}:
            if len(sides) == 2:
                is_first = getattr(sides[0], "text", "") in letters
                sides = (t.Signed("-", _INFINITY), *sides) if is_first else (*sides, _INFINITY)
            middles = pairwise(sides[1:])
            return [
                (one, sides[0], high, "<" in signs) if isinstance(one, t.Name) else None
                for one, high in middles
            ]
    return []
