"""Units are labels and are never converted, so a verdict that may turn on them is withheld."""

import re
from fractions import Fraction
from functools import cache

from verifier.documents.doubts import Doubt
from verifier.documents.judging.allowances import Amount
from verifier.documents.printed import printed
from verifier.documents.splitting.sides import Expression, singular
from verifier.exact.real import Real
from verifier.notation.tree import Node, Quotient, Sum, unwrapped, walk

# Any word may be a scale that is not known here, such as "Prozent" or "Mio".
_SCALES = "100 1e3 1e4 1e6 1e9 1e12"
# Measures, and the factors that lead to them from others of their kind.
_MEASURES = {
    "m?s|m?sec|(?:milli)?second|min|minute|h|hr|hour|day|week|month|year|yr": (
        "7 12 24 30 52 60 168 365 1440 3600 86400"
    ),
    "°|deg|degree|rad|radian": "57.29577951 360",
    "bit|byte|nat|[kmgt]i?b": "8 1024 1048576 1073741824 1099511627776 1.442695041",
    "[kcm]?m|(?:kilo|centi|milli)?met(?:er|re)|in|inche?|ft|f(?:oo|ee)t|yd|yard|mi|mile|[km]ph": (
        "3 10 12 36 1760 5280 2.54 0.3048 1.609344 3.6"
    ),
    "[km]?g|(?:kilo|milli)?gram|tonne|ton|oz|ounce|lb|pound": "16 2000 2.204622622 28.34952313",
    "m?l|(?:milli)?lit(?:er|re)|gallon": "3.785411784",
    "dozen": "12",
    "‰|¢|cent|pence|dollar|euro|hundred|lakh|crore|k|bn|ppm|bp|basi|percentage": "1e5 1e7",
}
# A unit that is set inside the formula is taken more seriously than a word after it.
_COMMON = "8 12 24 60 3600 1024 1048576 1073741824"


def mixed_units(left: Expression, right: Expression, formula: Node) -> Doubt | None:
    """Why it shows nothing that the numbers of the sides agree."""
    for side, other in ((left, right), (right, left)):
        units = set(side.units)
        has_terms = len(units) > 1 and any(token.kind == "SIGN" for token in side.tokens[1:])
        if has_terms and (units.intersection(other.units) or any(map(_factors, units))):
            return Doubt.MIXED_TERMS
    currencies = {t.text for t in left.tokens + right.tokens if t.kind == "CURRENCY"}
    units, other_units = set(left.units), set(right.units)
    if len(units) == len(other_units) == 1 and units != other_units:
        is_plain = len(left.units) == 1 or any(isinstance(node, Sum) for node in walk(formula))
        if is_plain and not isinstance(unwrapped(formula), Quotient):
            return Doubt.DIFFERENT_UNITS
    return Doubt.MIXED_TERMS if len(currencies) > 1 else None


def units_explain(left: Expression, right: Expression, formula: Amount, result: Amount) -> bool:
    """Whether a link that fails may hold once its units are converted."""
    if set(left.units) == set(right.units):
        return _converts(formula.value, result, _factors(right.next_word))
    is_result = printed(result.tree) and not printed(formula.tree)
    if not is_result or not _are_labels(left.units, right.units, formula.tree):
        return True
    factors = " ".join([_COMMON, _SCALES, *map(_factors, right.units)])
    return _converts(formula.value, result, factors)


def may_be_scaled(right: Expression, formula: Amount, result: Amount) -> bool:
    """Whether the link would hold if the word after it were a scale."""
    return bool(right.next_word) and _converts(formula.value, result, _SCALES)


def is_thing(result: Expression) -> bool:
    """Whether the word after a number names things that are counted, and is no measure."""
    word = result.units[0] if result.units else result.next_word
    is_plural = bool(result.units) or word.endswith(("s", "people", "men", "children"))
    return is_plural and not _factors(word)


@cache
def _factors(unit: str) -> str:
    word = singular(unit.lower())
    kind = next((kind for kind in _MEASURES if re.fullmatch(kind, word)), None)
    return f"{_MEASURES[kind]} {_SCALES}" if kind else ""


def _are_labels(units: list[str], result_units: list[str], formula: Node) -> bool:
    """Whether a product or a rate brings in no unit that its factors do not name."""
    if not units:
        return True
    named, brought = (set(" ".join(some).lower().split()) for some in (units, result_units))
    is_sum = any(isinstance(node, Sum) for node in walk(formula))
    return len(units) > 1 and not is_sum and brought <= {*named, "per"}


def _converts(value: Real, result: Amount, factors: str) -> bool:
    number = printed(result.tree)
    both_ways = (Fraction(factor) ** power for factor in factors.split() for power in (1, -1))
    return number is not None and any(
        number.with_placeholders().grade(value * factor) for factor in both_ways
    )
