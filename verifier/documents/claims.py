"""What a check finds."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from verifier.documents.finding.sources import Source

Verdict = Literal["exact", "rounded", "loose", "wrong", "unchecked"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
_LONGEST_SIDE = 400
_PLACE = ("path", "cell", "line", "column")
_CLAIM_KEYS = (*_PLACE, "text", "verdict", "reason", "true_value", "expected")
_PROBLEM_KEYS = (*_PLACE, "message")


@dataclass(slots=True)
class Finding:
    """A verdict on one link. `expected` is what to print, at the author's precision."""

    verdict: Verdict
    reason: str
    true_value: str | None = None
    expected: str | None = None

    @property
    def holds(self) -> bool:
        return self.verdict in ("exact", "rounded")


class Span(NamedTuple):
    """Where a link starts, has its sign, and ends."""

    source: Source
    start: int
    sign: int
    end: int


@dataclass(slots=True)
class Claim:
    """One link of a chain. Its place and text are worked out on request, as few are shown."""

    span: Span = field(repr=False)
    verdict: Verdict
    reason: str
    true_value: str | None
    expected: str | None

    @property
    def path(self) -> str:
        return self.span.source.path

    @property
    def cell(self) -> int | None:
        return self.span.source.cell

    @property
    def line(self) -> int:
        """That of the relation sign, from 1."""
        return self.span.source.place(self.span.sign)[0]

    @property
    def column(self) -> int:
        """That of the relation sign, from 1."""
        return self.span.source.place(self.span.sign)[1]

    @property
    def text(self) -> str:
        source, start, sign, end = self.span
        shown = source.text[max(start, sign - _LONGEST_SIDE) : min(end, sign + _LONGEST_SIDE)]
        return " ".join(shown.split())


@dataclass(slots=True)
class Problem:
    """An unreadable file, a bad declaration or an unused marker."""

    path: str
    message: str
    cell: int | None = None
    line: int | None = None
    column: int | None = None


@dataclass
class Report:
    claims: list[Claim] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    files: int = 0

    @property
    def summary(self) -> dict[Verdict, int]:
        counts = Counter(claim.verdict for claim in self.claims)
        return {verdict: counts[verdict] for verdict in VERDICTS}

    def as_json(self) -> dict[str, Any]:
        return {
            "claims": _records(self.claims, _CLAIM_KEYS),
            "summary": self.summary,
            "errors": _records(self.errors, _PROBLEM_KEYS),
            "warnings": _records(self.warnings, _PROBLEM_KEYS),
            "files": self.files,
        }


def _records(items: list[Any], keys: tuple[str, ...]) -> list[dict[str, Any]]:
    return [{key: getattr(item, key) for key in keys} for item in items]
