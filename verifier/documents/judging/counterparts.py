"""Whether one side is another with some of its terms or factors rounded."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from verifier.documents.judging.allowances import (
    Allowance,
    Amount,
    approximation,
    if_defined,
    inputs_explain,
    numerals,
    substituted,
)
from verifier.documents.printed import PrintedNumber, printed
from verifier.exact.real import Real
from verifier.exact.rounding import is_far
from verifier.notation.tree import (
    Call,
    Indexed,
    Integral,
    Node,
    Number,
    Product,
    Quotient,
    Relation,
    Sum,
    children,
    rewrite,
    unwrapped,
    walk,
)

# Values this close are taken to agree, on the way to a verdict of `rounded` or `loose`.
_AGREEMENT = Fraction(1, 10**30)
# Bounds on the search for counterparts.
_LONGEST_RUN = 12
_MOST_PARTS = 400
_MOST_GUESSES = 200


def grade_terms(left: Amount, right: Amount, *, approximate: bool) -> Allowance:
    """Whether the right side is the left with some of its terms or factors rounded."""
    grade = _grade_parts(replace(left, tree=rewrite(left.tree, _written_out)), right, approximate)
    if grade == "rounded" and is_far(left.value, right.value):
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
                terms = tuple(substituted(node.body, {index: value}) for value in values)
                return Sum(terms) if node.operator == "sum" else Product(terms)
    return node


def _pairs(left: Node, right: Node) -> list[tuple[Node, Node]]:
    """The parts of two trees side by side, if the trees are one operation on as many parts."""
    left, right = unwrapped(left), unwrapped(right)
    parts = children(left), children(right)
    kinds = [
        (type(n), getattr(n, "sign", None), getattr(n, "function", None)) for n in (left, right)
    ]
    is_alike = kinds[0] == kinds[1] and len(parts[0]) == len(parts[1])
    return list(zip(*parts, strict=True)) if is_alike else []


def are_parallel(left: Amount, right: Amount) -> bool:
    """Whether the right side follows the left part by part, so that each has its counterpart."""
    return any(_grade_pair(left, right, pair, False) for pair in _pairs(left.tree, right.tree))


def only_difference(left: Amount, right: Amount) -> tuple[Real, PrintedNumber] | None:
    """The true value of a number on the right, if the sides agree in every other part."""
    if number := printed(right.tree):
        return left.value, number
    pairs = _pairs(left.tree, right.tree)
    differing = [pair for pair in pairs if _grade_pair(left, right, pair, False) != "rounded"]
    if len(differing) != 1:
        return None
    first, second = if_defined(left.part, differing[0][0]), if_defined(right.part, differing[0][1])
    return only_difference(first, second) if first and second else None


def _grade_parts(left: Amount, right: Amount, approximate: bool) -> Allowance:
    if _agree(left.value, right.value):
        return "rounded"
    if number := printed(right.tree):
        number = number.with_placeholders() if approximate else number
        return number.grade(left.value) or inputs_explain(left, number)
    grades = {_grade_pair(left, right, pair, approximate) for pair in _pairs(left.tree, right.tree)}
    if grades == {"rounded"}:
        return "rounded"
    worst: Allowance = "suspect" if "suspect" in grades else "loose"
    return _search_counterparts(left, right) or (worst if grades and None not in grades else None)


def _grade_pair(
    left: Amount, right: Amount, pair: tuple[Node, Node], approximate: bool
) -> Allowance:
    first, second = if_defined(left.part, pair[0]), if_defined(right.part, pair[1])
    return _grade_parts(first, second, approximate) if first and second else None


def _search_counterparts(left: Amount, right: Amount) -> Allowance:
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
            restored = if_defined(right.value_with, dict(zip(options, guess, strict=True)))
            if restored is not None and _agree(left.value, restored):
                return "rounded" if grade == "rounded" else "loose"
    return None


def part_values(amount: Amount) -> list[Fraction]:
    """The sizes of the terms and factors of a side, and of runs of them."""
    values = (
        if_defined(amount.evaluate, part) for part in islice(_parts(amount.tree), _MOST_PARTS)
    )
    return list(dict.fromkeys(abs(approximation(value)) for value in values if value is not None))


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


def _agree(left: Real, right: Real) -> bool:
    first, second = approximation(left), approximation(right)
    return abs(first - second) <= abs(first) * _AGREEMENT
