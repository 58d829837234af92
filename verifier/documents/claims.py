"""What a check finds."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from verifier.documents.finding.sources import Source

Verdict = Literal["exact", "rounded", "loose", "wrong", "unchecked"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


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
    """One link of a chain. `line` and `column` are those of its relation sign, from 1."""

    path: str
    cell: int | None
    line: int
    column: int
    text: str
    verdict: Verdict
    reason: str
    true_value: str | None
    expected: str | None
    span: Span = field(repr=False)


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
            "claims": _records(self.claims, Claim),
            "summary": self.summary,
            "errors": _records(self.errors, Problem),
            "warnings": _records(self.warnings, Problem),
            "files": self.files,
        }


def _records(items: list[Any], kind: Any) -> list[dict[str, Any]]:
    keys = [key for key in kind.__slots__ if key != "span"]
    return [{key: getattr(item, key) for key in keys} for item in items]
