"""What the heading of a column says about its role."""

import re
from difflib import get_close_matches

from verifier.tables.cell_text import is_missing, is_number

_RESPONSES = {"y", "response", "target", "outcome", "outcomes", "value", "values", "atom", "atoms"}
_COUNTS = {"count", "counts", "freq", "frequency", "frequencies", "weights", "multiplicity"}
_MASSES = {"prob", "probs", "probability", "probabilities", "pmf", "masses", "relative frequency"}
# These name weights in some tables and measurements in others.
_MAYBE_COUNTS = {"weight", "wt", "w", "n", "f", "number"}
_MAYBE_MASSES = {"mass", "p", "pr", "proportion", "share", "percent", "percentage", "%"}
_WEIGHT_HINTS = re.compile(
    r"\b(count|freq|frequency|prob|probability|chance|percent|percentage|proportion)\b"
    r"|^(number|no\.?) of |^f ?\(.+\)$"
)
_RUNNING_TOTAL = re.compile(
    r"\b(?:e?cdf|[ck]um|cf|running (?:total|sum))\b|[ck]umul|^pr? ?[(\[].*[<>≤≥]"
)
# A number with one wrong key in it, such as `1O`.
_MISTYPED = re.compile(r"[-+]?[\d.,]+[A-Za-z][\d.,]*")
_NUMBERINGS = {"id", "index", "row", "no", "no.", "unnamed: 0"}
_REMARKS = {"note", "notes", "comment", "comments"}


def key(heading: str) -> str:
    """A heading without its letter case, spacing and unit: `Mass (kg)` is `mass`."""
    words = " ".join(heading.lstrip("# ").replace("_", " ").casefold().split())
    if re.fullmatch(r"(p|pr|prob) ?[xy]? ?[(\[].*[)\]]", words):
        return "probability"
    return re.sub(r" [(\[].*[)\]]$", "", words)


def identifier(heading: str) -> str:
    """The name of a column in queries: `Exam score (%)` is `Exam_score`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r" [(\[].*[)\]]$", "", heading)))


def is_heading(text: str) -> bool:
    return (text == "%" or any(map(str.isalpha, text))) and not (
        is_number(text) or is_missing(text) or text.startswith("=") or _MISTYPED.fullmatch(text)
    )


def is_response(heading: str) -> bool:
    return key(heading) in _RESPONSES


def is_covariate(heading: str) -> bool:
    return bool(re.fullmatch(r"x ?\d*", key(heading)))


def is_weight(heading: str) -> bool:
    return is_surely_weight(heading) or key(heading) in _MAYBE_COUNTS | _MAYBE_MASSES


def is_surely_weight(heading: str) -> bool:
    return key(heading) in _COUNTS | _MASSES


def hints_at_weights(heading: str) -> bool:
    """Whether a heading such as `number of students`, `f(x)` or `frequncy` could name weights."""
    words = key(heading)
    return bool(_WEIGHT_HINTS.search(words) or get_close_matches(words, _COUNTS | _MASSES, 1, 0.87))


def is_mass(heading: str) -> bool:
    return key(heading) in _MASSES | _MAYBE_MASSES


def is_share(heading: str) -> bool:
    return bool(
        re.fullmatch(r"%|(valid )?percent(age)?|proportion|share|rel.* freq.*", key(heading))
    )


def is_percentage(heading: str) -> bool:
    return "%" in heading or "percent" in heading.casefold()


def is_numbering(heading: str) -> bool:
    return key(heading) in _NUMBERINGS


def is_remark(heading: str) -> bool:
    return key(heading) in _REMARKS


def is_date(heading: str) -> bool:
    return key(heading) in {"date", "datum", "day", "month", "year"}


def is_cumulative(heading: str) -> bool:
    return heading == "F" or bool(_RUNNING_TOTAL.search(heading.replace("_", " ").casefold()))


def has_role(heading: str) -> bool:
    return is_response(heading) or is_covariate(heading) or is_weight(heading)


def split_label(text: str) -> tuple[str, str]:
    """`Y = 1` as the variable and its value. A bare value has no variable."""
    variable, sign, value = text.partition("=")
    return (variable.strip(), value.strip()) if sign and variable.strip().isalpha() else ("", text)


def split_corner(text: str) -> tuple[str, str] | None:
    r"""The variables of the rows and of the columns, from a corner cell such as `X\Y`."""
    match = re.fullmatch(r"(\w[\w ]*?) ?\\+ ?(\w[\w ]*)", text) or re.fullmatch(
        r"([xXyY]) ?[/|,] ?([xXyY])", text
    )
    return (match[1], match[2]) if match else None
