"""Printed decimals in a step with letters: a result that is rounded, or coefficients that are."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import arb, arb_mat, ctx

from verifier.deciding.equalities import Refutation
from verifier.deciding.trials import Comparison
from verifier.documents.claims import Ruling, withheld
from verifier.documents.doubts import Doubt
from verifier.documents.judging.allowances import Amount, numerals, substituted
from verifier.documents.judging.verdicts import judge_equality
from verifier.exact.balls import midpoint
from verifier.exact.errors import Undecided, VerifierError
from verifier.meaning.evaluation import evaluate
from verifier.meaning.generic.arithmetic import PRECISION, as_ball
from verifier.meaning.generic.instance import Style
from verifier.meaning.generic.questions import Findings
from verifier.notation.tree import Node, Number, minus

_MOST_COEFFICIENTS = 4
# Beyond these, a ball's midpoint would fill the memory as a fraction.
_LARGEST = arb(2) ** 5000


def rounded_ruling(refutation: Refutation) -> Ruling | None:
    """The verdict on a step that is not exactly true, if its decimals have a say in it."""
    if refutation.trials.sign not in ("=", "≈"):
        return None
    try:
        with ctx.workprec(PRECISION):
            if refutation.witness.is_closed:
                return _of_numbers(refutation)
            return _of_coefficients(refutation)
    except (VerifierError, ArithmeticError):
        return withheld(Doubt.ROUNDED_COEFFICIENTS)


def _value(refutation: Refutation, comparison: Comparison, tree: Node) -> Any:
    env = comparison.environment
    env.ledger.budget.work = env.ledger.budget.terms = 0
    try:
        return evaluate(refutation.setting.resolve([tree], Findings())[0], env)
    finally:
        refutation.trials.budget.spend(env.ledger.budget.work)


def _of_numbers(refutation: Refutation) -> Ruling:
    def as_fraction(value: Any) -> Fraction:
        if type(value) is Fraction:
            return value
        size = abs(as_ball(value))
        if not size < _LARGEST:
            raise Undecided("a term is too large to be written down")
        return Fraction(0) if size < 1 / _LARGEST else midpoint(as_ball(value))

    def value(tree: Node) -> Fraction:
        return as_fraction(_value(refutation, refutation.witness, tree))

    values = refutation.witness.left, refutation.witness.right
    left, right = (
        Amount(tree, as_fraction(one), value)
        for tree, one in zip(refutation.sides, values, strict=True)
    )
    return judge_equality(left, refutation.trials.sign, right, ())


def _of_coefficients(refutation: Refutation) -> Ruling | None:
    """Whether numbers that round to the decimals of one side would make it an identity."""
    left, right = ([n for n in numerals(side) if n.places] for side in refutation.sides)
    if not left + right or (refutation.setting.random and set(left) == set(right)):
        return None
    fresh = [one for one in right if one not in left] or [one for one in left if one not in right]
    if 0 < len(fresh) <= _MOST_COEFFICIENTS and (shifts := _shifts(refutation, fresh)):
        pairs = zip(shifts, fresh, strict=True)
        units = [abs(shift) * 10 ** (number.places or 0) for shift, number in pairs]
        is_fine = all(abs(number.value) * 10 ** (number.places or 0) >= 10 for number in fresh)
        if max(units) <= Fraction(1, 2) and is_fine:
            return Ruling("rounded", "its coefficients are right to the digits printed")
        if max(
            shift / (number.value or 1)
            for shift, number in zip(map(abs, shifts), fresh, strict=True)
        ) > Fraction(1, 10):
            return None
    return withheld(Doubt.ROUNDED_COEFFICIENTS)


def _shifts(refutation: Refutation, numbers: Sequence[Number]) -> list[Fraction] | None:
    """What to add to each number to close the gap on all instances, by Gauss and Newton."""
    drawn = (refutation.trials.on(seed, Style.MIXED) for seed in range(1, len(numbers) + 4))
    comparisons = [one for one in drawn if one]
    if len(comparisons) < len(numbers) + 2:
        return None
    difference = minus(*refutation.sides)

    def gaps(shifts: Sequence[Fraction]) -> arb_mat:
        moved = {n: Number(n.value + shift) for n, shift in zip(numbers, shifts, strict=True)}
        tree = substituted(difference, moved)  # type: ignore[arg-type]
        return arb_mat([[as_ball(_value(refutation, one, tree)).mid()] for one in comparisons])

    shifts, step = [Fraction(0)] * len(numbers), Fraction(1, 10**9)
    now = first = gaps(shifts)
    for _ in range(3):
        nudged = ([s + step * (i == j) for i, s in enumerate(shifts)] for j in range(len(shifts)))
        slopes = arb_mat([(gaps(one) - now).entries() for one in nudged]) * 10**9
        change = (slopes * slopes.transpose()).solve(slopes * now, nonstop=True).entries()
        if not all(one.is_finite() for one in change):
            return None
        shifts = [
            (s - midpoint(c)).limit_denominator(10**15) for s, c in zip(shifts, change, strict=True)
        ]
        now = gaps(shifts)
        if _size(now) < _size(first) / 10**6:
            return shifts
    return None


def _size(column: arb_mat) -> arb:
    return sum(map(abs, column.entries()), arb(0))
