"""Answers that a spreadsheet has turned into dates, as it does 1/2 and 4/45."""

import re
from datetime import date, timedelta
from fractions import Fraction

from verifier.exercises.exercise import Key

_MONTH = (
    r"(?:jan|f[eé][bv]|m[aä]r|mrz|a[pvb]r|ma[iyg]|jui?n|jui?l|a[uo][gû]|ago|sep|o[ck]t|nov|d[eéi][cz]"
    r"|ene)[a-zéû]*\.?"
)
_DATE = re.compile(
    rf"""[0-9]{{1,4}}([-/.])[0-9]{{1,2}}\1[0-9]{{2,4}}(?:[ T][0-9:.]+(?:[ ]?[ap]m)?)?
    | [0-9]{{4}}([-/.])[0-9]{{1,2}}\2[0-9]
    | [0-9]{{1,2}}\.?[-/ ]?{_MONTH}(?:[-/ ,]+[0-9]{{2,4}})?
    | {_MONTH}[-/ ]?[0-9]{{1,4}}(?:,?[ ][0-9]{{4}})?
    | 0[0-9][-/][0-9]{{2,4}} | [0-9]{{2}}[-/]0[0-9] | [0-9]+月[0-9]+日""",
    re.IGNORECASE | re.VERBOSE,
)
_DAY_ZERO = date(1899, 12, 30)


def is_date(answer: str) -> bool:
    return bool(_DATE.fullmatch(answer))


def is_day_number_of(answer: str, key: Key) -> bool:
    """Whether it counts the days to a date that the key would become, as a cell may show it."""
    if not re.fullmatch(r"[1-7][0-9]{4}", answer):
        return False
    day = _DAY_ZERO + timedelta(int(answer))
    pairs = [(day.month, day.day), (day.day, day.month)]
    if day.day == 1:
        pairs += (day.month, day.year), (day.month, day.year % 100 or 100)
    return any(key.meets(value, value) for value in (Fraction(*pair) for pair in pairs))
