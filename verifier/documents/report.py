"""The outcome of a whole check."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from verifier.documents.claims import VERDICTS, CheckedClaim, Verdict
from verifier.documents.finding.discovery import Skip
from verifier.documents.overview import with_repeats

_PLACE = ("path", "cell", "line", "column")
_CLAIM_KEYS: tuple[str, ...] = (
    *_PLACE,
    "text",
    "verdict",
    "reason",
    "true_value",
    "expected",
    "rule",
)
_CLAIM_KEYS += ("uses", "counterexample", "repair")
_PROBLEM_KEYS = (*_PLACE, "message")
_SKIP_KEYS = ("path", "reason", "included_by", "cell", "line")


@dataclass(slots=True)
class Notice:
    """An unreadable file, a bad declaration or an unused marker."""

    path: str
    message: str
    cell: int | None = None
    line: int | None = None
    column: int | None = None


@dataclass
class CheckReport:
    claims: list[CheckedClaim] = field(default_factory=list)
    errors: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    files: int = 0
    # Those of the files that were read, with or without claims.
    paths: list[Path] = field(default_factory=list)
    # How many findings a baseline has taken out of the claims.
    known: int = 0

    @property
    def summary(self) -> dict[Verdict, int]:
        counts = Counter(claim.verdict for claim in self.claims)
        return {verdict: counts[verdict] for verdict in VERDICTS}

    def as_json(self) -> dict[str, Any]:
        return {
            "claims": self._claim_records(),
            "summary": self.summary,
            "errors": _records(self.errors, _PROBLEM_KEYS),
            "warnings": _records(self.warnings, _PROBLEM_KEYS),
            "skipped": _records(self.skipped, _SKIP_KEYS),
            "files": self.files,
            "known": self.known,
        }

    def _claim_records(self) -> list[dict[str, Any]]:
        repeats = {id(claim) for group in with_repeats(self.claims) for claim in group[1:]}
        pairs = zip(self.claims, _records(self.claims, _CLAIM_KEYS), strict=True)
        return [record | {"is_repeat": id(claim) in repeats} for claim, record in pairs]


def _records(items: list[Any], keys: tuple[str, ...]) -> list[dict[str, Any]]:
    return [{key: getattr(item, key) for key in keys} for item in items]
