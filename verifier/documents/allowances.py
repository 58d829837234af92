"""Whether rounding explains a gap: of the inputs, or of the terms and factors of a side."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product
from typing import TypeVar

from verifier.documents.printed import Grade, Printed, is_over, printed
from verifier.exact.digits import magnitude, rounded
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.functions import absolute
from verifier.exact.real import Real
from verifier.exact.signs import compare, sign
from verifier.notation.tree import (
    Call,
    Indexed,
    Integral,
    Name,
    Node,
    Number,
    Operation,
    Percent,
    Product,
    Quotient,
    Relation,
    Signed,
    Sum,
    children,
    rewrite,
    unwrapped,
    walk,
)

Result = TypeVar("Result")

_ONE_PERCENT = Fraction(1, 100)
# Irrational counterparts are carried to this many digits. No verdict of `exact` rests on them.
_WORKING_DIGITS = 45
_AGREEMENT = Fraction(1, 10**30)
# Bounds on the search for counterparts.
_LONGEST_RUN = 12
_MOST_PARTS = 400
_MOST_GUESSES = 200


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
        return self.evaluate(_substituted(self.tree, numbers))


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
    centre = _approximate(amount.value)
    try:
        for number, reach in slack.items():
            assert isinstance(number, Number)
            moved = _attempt(amount.value_with, {number: number.value + reach})
            if moved is not None:
                step = reach if _approximate(moved) >= centre else -reach
                lows[number], highs[number] = number.value - step, number.value + step
        ends = [_attempt(amount.value_with, corner) for corner in (lows, highs)]
    except LimitExceeded:
        raise LimitExceeded("it has too many inputs to tell what their rounding explains") from None
    values = [centre, *(_approximate(end) for end in ends if end is not None)]
    return min(values), max(values)


def inputs_explain(amount: Amount, result: Printed) -> bool:
    """Rounded inputs can give the result, and the value is within 1% of its rounding interval."""
    gap, half = absolute(amount.value - result.value), result.unit / 2
    if is_over(gap - half, amount.value, _ONE_PERCENT) or is_over(
        gap, amount.value, Fraction(1, 10)
    ):
        return False
    low, high = spread(amount, rounded_inputs(amount))
    return compare(low, result.value + half) < 0 < compare(high, result.value - half)


def inputs_reconcile(left: Amount, right: Amount) -> bool:
    """Two formulas are within 1%, and rounded inputs on either side can close the gap."""
    if is_over(absolute(left.value - right.value), left.value, _ONE_PERCENT):
        return False
    (low, high), (other_low, other_high) = (spread(a, rounded_inputs(a)) for a in (left, right))
    return compare(low, other_high) < 0 < compare(high, other_low)


def grade_terms(left: Amount, right: Amount, *, approximate: bool) -> Grade:
    """Whether the right side is the left with some of its terms or factors rounded."""
    grade = _grade_parts(replace(left, tree=rewrite(left.tree, _written_out)), right, approximate)
    if grade and is_over(absolute(left.value - right.value), left.value, Fraction(1, 10)):
        return "loose"
    return grade


def _written_out(node: Node) -> Node:
    """A short sum or product with its terms spelt out, so that each can be a counterpart."""
    match node:
        case Indexed("sum" | "prod", Relation(("=",), (index, Number(low, 0))), Number(high, 0)):
            parts = list(walk(node.body))
            is_plain = not any(isinstance(part, Indexed | Integral | Call) for part in parts)
            if 0 < high - low < _LONGEST_RUN and is_plain and len(parts) < 100:
                values = (Number(Fraction(value)) for value in range(int(low), int(high) + 1))
                terms = tuple(_substituted(node.body, {index: value}) for value in values)
                return Sum(terms) if node.operator == "sum" else Product(terms)
    return node


def _substituted(tree: Node, leaves: Mapping[Node, Node]) -> Node:
    def substitute(node: Node) -> Node:
        return leaves.get(node, node) if isinstance(node, Number | Name) else node

    return rewrite(tree, substitute)


def have_one_shape(left: Node, right: Node) -> bool:
    left, right = unwrapped(left), unwrapped(right)
    if type(left) is not type(right) or not 0 < len(children(left)) == len(children(right)):
        return False
    if isinstance(left, Signed) and isinstance(right, Signed):
        return left.sign == right.sign
    if isinstance(left, Operation) and isinstance(right, Operation):
        return left.function == right.function
    return True


def only_difference(left: Amount, right: Amount) -> tuple[Real, Printed] | None:
    """The true value of a number on the right, if the sides agree in every other part."""
    if number := printed(right.tree):
        return left.value, number
    if not have_one_shape(left.tree, right.tree):
        return None
    pairs = zip(children(unwrapped(left.tree)), children(unwrapped(right.tree)), strict=True)
    try:
        parts = [(left.part(first), right.part(second)) for first, second in pairs]
        differing = [pair for pair in parts if _grade_parts(*pair, False) != "rounded"]
    except VerifierError:
        return None
    return only_difference(*differing[0]) if len(differing) == 1 else None


def _grade_parts(left: Amount, right: Amount, approximate: bool) -> Grade:
    if _agree(left.value, right.value):
        return "rounded"
    if number := printed(right.tree):
        number = number.with_placeholders() if approximate else number
        return number.grade(left.value) or ("loose" if inputs_explain(left, number) else None)
    aligned: Grade = None
    if have_one_shape(left.tree, right.tree):
        pairs = zip(children(unwrapped(left.tree)), children(unwrapped(right.tree)), strict=True)
        grades = {_grade_pair(left, right, pair, approximate) for pair in pairs}
        aligned = None if None in grades else "loose" if "loose" in grades else "rounded"
    return aligned if aligned == "rounded" else _search_counterparts(left, right) or aligned


def _grade_pair(left: Amount, right: Amount, pair: tuple[Node, Node], approximate: bool) -> Grade:
    first, second = _attempt(left.part, pair[0]), _attempt(right.part, pair[1])
    return _grade_parts(first, second, approximate) if first and second else None


def _search_counterparts(left: Amount, right: Amount) -> Grade:
    """Put back the part of the left side that each numeral may stand for, and compare."""
    values = part_values(left)
    graded = {
        number: [(value, as_printed.grade(value)) for value in values if value != number.value]
        for number in numerals(right.tree)[: _LONGEST_RUN * 2]
        if (as_printed := printed(number))
    }
    for grade, allowed in (("rounded", ("rounded",)), ("loose", ("rounded", "loose"))):
        options = {
            number: [*found, number.value]
            for number, candidates in graded.items()
            if (found := [value for value, how in candidates if how in allowed])
        }
        for guess in islice(product(*options.values()), _MOST_GUESSES):
            restored = _attempt(right.value_with, dict(zip(options, guess, strict=True)))
            if restored is not None and _agree(left.value, restored):
                return "rounded" if grade == "rounded" else "loose"
    return None


def part_values(amount: Amount) -> list[Fraction]:
    """The sizes of the terms and factors of a side, and of runs of them."""
    values = (_attempt(amount.evaluate, part) for part in islice(_parts(amount.tree), _MOST_PARTS))
    return list(dict.fromkeys(abs(_approximate(value)) for value in values if value is not None))


def _parts(tree: Node) -> Iterator[Node]:
    yield from walk(tree)
    for node in walk(tree):
        parts = children(node)
        if isinstance(node, Sum | Product) and 2 < len(parts) <= _LONGEST_RUN:
            for start, stop in product(range(len(parts)), range(len(parts) + 1)):
                if 1 < stop - start < len(parts):
                    yield type(node)(tuple(parts[start:stop]))
        elif isinstance(node, Quotient):  # ab/c and (a + b)/c hold a/c and b/c
            yield Quotient(Number(Fraction(1)), node.denominator)
            if isinstance(top := unwrapped(node.numerator), Sum | Product):
                yield from (Quotient(part, node.denominator) for part in children(top))


def _attempt(compute: Callable[..., Result], *arguments: object) -> Result | None:
    """The result, or None where a part has no value by itself or an input leaves its domain."""
    try:
        return compute(*arguments)
    except LimitExceeded:
        raise
    except VerifierError:
        return None


def _approximate(value: Real) -> Fraction:
    if isinstance(value, Fraction):
        return value
    return rounded(value, _WORKING_DIGITS - magnitude(value)) if sign(value) else Fraction(0)


def _agree(left: Real, right: Real) -> bool:
    first, second = _approximate(left), _approximate(right)
    return abs(first - second) <= abs(first) * _AGREEMENT
