"""Whether the rounding of a side's inputs explains a gap."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Literal, TypeVar

from verifier.documents.printed import PrintedNumber, printed
from verifier.exact.digits import fixed, magnitude, rounded
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.functions import absolute, normal_cdf
from verifier.exact.real import Real
from verifier.exact.rounding import is_far, is_over
from verifier.exact.signs import compare, sign
from verifier.notation.tree import (
    Bracket,
    Call,
    Name,
    Node,
    Number,
    Percent,
    Signed,
    Sum,
    rewrite,
    walk,
)

Computed = TypeVar("Computed")
# How far rounding goes to explain a gap, if it does.
Allowance = Literal["rounded", "loose", "suspect"] | None

_ONE_PERCENT = Fraction(1, 100)
_HUNDREDTH = Fraction(1, 100)
# Irrational counterparts are carried to this many digits. No verdict of `exact` rests on them.
_WORKING_DIGITS = 45
_MOST_INPUTS = 12


@dataclass
class Amount:
    """One real number of a side, and the means to evaluate its tree with other inputs."""

    tree: Node
    value: Real
    evaluate: Callable[[Node], Real]
    # The numerals in it that are known not to be rounded.
    pinned: Collection[Node] = ()
    # Those that the page has given as rounded results.
    rounded: Collection[Node] = ()

    def part(self, tree: Node) -> "Amount":
        return replace(self, tree=tree, value=self.evaluate(tree))

    def value_with(self, values: Mapping[Node, Fraction]) -> Real:
        numbers = {numeral: Number(value) for numeral, value in values.items()}
        return self.evaluate(substituted(self.tree, numbers))


def numerals(tree: Node) -> list[Number]:
    return list(dict.fromkeys(node for node in walk(tree) if isinstance(node, Number)))


def rounded_inputs(amount: Amount, *, from_afar: bool = False) -> dict[Node, Fraction]:
    """The inputs that may have been rounded, each with half the unit of its last digit.

    From afar, so may those of one digit that have as many places as a longer one.
    """
    percentages = {node.operand for node in walk(amount.tree) if isinstance(node, Percent)}
    units = {
        number: Fraction(10) ** -number.places
        for number in numerals(amount.tree)
        if number.places is not None
        and number not in amount.pinned
        and not (number in percentages and number.value == 100)
    }
    inputs = {
        number: unit
        for number, unit in units.items()
        if (unit < 1 or (unit == 1 and number in percentages)) and number.value >= 10 * unit
    }
    if from_afar:
        fine = {unit for unit in inputs.values() if unit <= _HUNDREDTH}
        inputs |= {n: unit for n, unit in units.items() if unit in fine or n in amount.rounded}
    return {number: unit / 2 for number, unit in inputs.items()}


def dotted_inputs(amount: Amount) -> dict[Node, Fraction]:
    dotted = (number for number in numerals(amount.tree) if number.dotted)
    return {number: Fraction(10) ** -(number.places or 0) for number in dotted}


def spread(amount: Amount, slack: Mapping[Node, Fraction]) -> tuple[Real, Real]:
    """A low and a high value that the side takes as its inputs move within their slack."""
    lows, highs = {}, {}
    centre = approximation(amount.value)
    try:
        for number, reach in slack.items():
            assert isinstance(number, Number)
            moved = if_defined(amount.value_with, {number: number.value + reach})
            if moved is not None:
                step = reach if approximation(moved) >= centre else -reach
                lows[number], highs[number] = number.value - step, number.value + step
        ends = [if_defined(amount.value_with, corner) for corner in (lows, highs)]
    except LimitExceeded:
        raise LimitExceeded("it has too many inputs to tell what their rounding explains") from None
    values = [centre, *(approximation(end) for end in ends if end is not None)]
    return min(values), max(values)


def inputs_explain(amount: Amount, result: PrintedNumber) -> Allowance:
    """Whether rounded inputs can give the result: loose if within 1% of its rounding interval."""
    gap, half = absolute(amount.value - result.value), result.unit / 2
    size, from_table = amount.value, _from_normal_table(amount)
    if from_table is not None and result.grade(from_table) == "rounded":
        return "suspect" if is_far(size, result.value) else "loose"
    if from_table is not None and compare(size, Fraction(1, 2)) > 0 > compare(size, 1):
        size = 1 - size  # a normal probability is as precise as its smaller tail

    def reaches(from_afar: bool) -> bool:
        side = replace(amount, tree=rewrite(amount.tree, _apart)) if from_afar else amount
        low, high = spread(side, rounded_inputs(side, from_afar=from_afar))
        is_coarse = (result.is_integer or result.places < 0) and is_far(amount.value, result.value)
        margin = 0 if is_coarse else half  # a whole number does not show that it is rounded
        return compare(low, result.value + margin) < 0 < compare(high, result.value - margin)

    is_near = not (is_over(gap - half, size, _ONE_PERCENT) or is_far(amount.value, result.value))
    return "loose" if is_near and reaches(False) else "suspect" if reaches(True) else None


def _apart(node: Node) -> Node:
    """In `0.50 - 0.50` two values were rounded alike, so one is marked to move by itself."""
    match node:
        case Sum((Number() as first, Signed("-", second))) if first == second:
            return Sum((first, Signed("-", replace(first, dotted=True))))
    return node


def _from_normal_table(amount: Amount) -> Real | None:
    """The value with each Φ looked up as in a table: z to two places, the entry to four."""

    def look_up(node: Node) -> Node:
        match node:
            case Call(Name("Phi"), Bracket(items=(score,))):
                row = rounded(amount.evaluate(score), 2)
                return Number(rounded(normal_cdf(row), 4))
        return node

    if Name("Phi") not in walk(amount.tree):
        return None
    return if_defined(lambda: amount.evaluate(rewrite(amount.tree, look_up)))


def inputs_reconcile(left: Amount, right: Amount) -> Allowance:
    """Whether rounded inputs on either side can close the gap: loose if it is within 1%."""
    given = numerals(left.tree)
    worked_out = (n for n in numerals(right.tree) if (n.places or 0) > 1 and n not in given)
    right = replace(right, rounded=(*right.rounded, *worked_out))

    def meet(from_afar: bool) -> bool:
        (low, high), (other_low, other_high) = (
            spread(side, rounded_inputs(side, from_afar=from_afar)) for side in (left, right)
        )
        return compare(low, other_high) < 0 < compare(high, other_low)

    is_near = not is_over(absolute(left.value - right.value), left.value, _ONE_PERCENT)
    return "loose" if is_near and meet(False) else "suspect" if meet(True) else None


def inputs_single_out(formula: Amount, fraction: Amount) -> Allowance:
    """Whether rounded inputs can give a fraction, and no other with its denominator."""
    low, high = spread(formula, rounded_inputs(formula))
    step = Fraction(1, approximation(fraction.value).denominator)
    return inputs_reconcile(formula, fraction) if compare(high - low, step) < 0 else None


def has_difference(amount: Amount) -> bool:
    """Whether terms may cancel, and so leave fewer good digits than the next side shows."""
    sums = (node for node in walk(amount.tree) if isinstance(node, Sum))
    return any(isinstance(term, Signed) and term.sign == "-" for one in sums for term in one.terms)


def mistyped_input(formula: Amount, result: Amount) -> str | None:
    """A slip in typing one input that would explain the result as well as a slip in it would."""
    number = printed(result.tree)
    for numeral in numerals(formula.tree)[:_MOST_INPUTS]:
        typed = fixed(numeral.value, max(numeral.places or 0, 0))
        if numeral in formula.pinned or not 1 < len(typed.replace(".", "").strip("0")) < 12:
            continue
        for meant in _typing_slips(typed):
            value = if_defined(formula.value_with, {numeral: Fraction(meant)})
            if value is not None and (
                number.grade(value) == "rounded" if number else compare(value, result.value) == 0
            ):
                return f"{typed} for {meant}"
    return None


def _typing_slips(typed: str) -> Iterator[str]:
    """The point misplaced or two digits swapped; in a decimal, also one digit changed."""
    places = len(typed.partition(".")[2])
    for shift in (-1, 1):
        yield fixed(Fraction(typed) * Fraction(10) ** shift, max(places - shift, 0))
    for place, (digit, following) in enumerate(pairwise(typed)):
        yield typed[:place] + following + digit + typed[place + 2 :]
    for place, digit in enumerate(typed if places else ""):
        if digit != ".":
            yield from (typed[:place] + other + typed[place + 1 :] for other in "0123456789")


def substituted(tree: Node, leaves: Mapping[Node, Node]) -> Node:
    def substitute(node: Node) -> Node:
        return leaves.get(node, node) if isinstance(node, Number | Name) else node

    return rewrite(tree, substitute)


def if_defined(compute: Callable[..., Computed], *arguments: object) -> Computed | None:
    """The result, or None where a part has no value by itself or an input leaves its domain."""
    try:
        return compute(*arguments)
    except LimitExceeded:
        raise
    except VerifierError:
        return None


def approximation(value: Real) -> Fraction:
    if isinstance(value, Fraction):
        return value
    return rounded(value, _WORKING_DIGITS - magnitude(value)) if sign(value) else Fraction(0)
