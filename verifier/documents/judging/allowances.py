"""Whether the rounding of a side's inputs explains a gap."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeVar

from verifier.documents.printed import PrintedNumber
from verifier.exact.digits import magnitude, rounded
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
    rewrite,
    walk,
)

Computed = TypeVar("Computed")

_ONE_PERCENT = Fraction(1, 100)
# Irrational counterparts are carried to this many digits. No verdict of `exact` rests on them.
_WORKING_DIGITS = 45


@dataclass
class Amount:
    """One real number of a side, and the means to evaluate its tree with other inputs."""

    tree: Node
    value: Real
    evaluate: Callable[[Node], Real]
    # The numerals in it that are known not to be rounded.
    pinned: Collection[Node] = ()

    def part(self, tree: Node) -> "Amount":
        return replace(self, tree=tree, value=self.evaluate(tree))

    def value_with(self, values: Mapping[Node, Fraction]) -> Real:
        numbers = {numeral: Number(value) for numeral, value in values.items()}
        return self.evaluate(substituted(self.tree, numbers))


def numerals(tree: Node) -> list[Number]:
    return list(dict.fromkeys(node for node in walk(tree) if isinstance(node, Number)))


def rounded_inputs(amount: Amount) -> dict[Node, Fraction]:
    """The inputs that may have been rounded, each with half the unit of its last digit."""
    percentages = {node.operand for node in walk(amount.tree) if isinstance(node, Percent)}
    return {
        number: Fraction(1, 2 * 10**number.places)
        for number in numerals(amount.tree)
        if number.places is not None
        and (number.places > 0 or (number.places == 0 and number in percentages))
        and number.value * 10**number.places >= 10
        and number not in amount.pinned
        and not (number in percentages and number.value == 100)
    }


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


def inputs_explain(amount: Amount, result: PrintedNumber) -> bool:
    """Rounded inputs can give the result, and the value is within 1% of its rounding interval."""
    gap, half = absolute(amount.value - result.value), result.unit / 2
    if is_over(gap - half, amount.value, _ONE_PERCENT) or is_far(amount.value, result.value):
        return False
    from_table = _from_normal_table(amount)
    if from_table is not None and result.grade(from_table) == "rounded":
        return True
    low, high = spread(amount, rounded_inputs(amount))
    return compare(low, result.value + half) < 0 < compare(high, result.value - half)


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


def inputs_reconcile(left: Amount, right: Amount) -> bool:
    """Two formulas are within 1%, and rounded inputs on either side can close the gap."""
    if is_over(absolute(left.value - right.value), left.value, _ONE_PERCENT):
        return False
    (low, high), (other_low, other_high) = (spread(a, rounded_inputs(a)) for a in (left, right))
    return compare(low, other_high) < 0 < compare(high, other_low)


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
