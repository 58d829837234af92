"""What an audit found, as text and as JSON."""

import math
import textwrap
from dataclasses import asdict, dataclass
from typing import Any

_MOST_SHOWN = 400


@dataclass(frozen=True)
class Finding:
    """A shrunk input on which a function breaks its contract."""

    property: str
    input: dict[str, Any]
    exact: str
    received: str
    tolerance: float
    tolerance_reason: str
    notes: list[str]
    test: str
    # The number of the example that it was shrunk from.
    example: int

    def __str__(self) -> str:
        rows = [
            ("property", self.property),
            ("input", written(self.input)),
            ("exact", self.exact),
            ("received", self.received),
            ("tolerance", f"{self.tolerance:.2g}: {self.tolerance_reason}"),
            *(("note", note) for note in self.notes),
        ]
        table = "\n".join(f"  {label:<10} {text}" for label, text in rows)
        return f"{table}\n\nA test to paste:\n\n{textwrap.indent(self.test, '    ')}"


@dataclass(frozen=True)
class Report:
    """The result of an audit. It is true if the function passed."""

    function: str
    contract: str
    call: str
    seed: int
    examples: int
    # Each distinct one, the worst first.
    findings: list[Finding]
    # The properties that were found, and that `ignore` accepts.
    ignored: list[str]

    @property
    def counterexample(self) -> Finding | None:
        return next(iter(self.findings), None)

    @property
    def passed(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        subject = f"{self.function} as {self.contract}, called as {self.call}"
        ignored = f", ignoring {', '.join(self.ignored)}" if self.ignored else ""
        if not self.findings:
            return f"passed: {subject}, on {self.examples:,} examples (seed {self.seed}){ignored}"
        worst, *others = self.findings
        where = f"on example {worst.example:,} of {self.examples:,} (seed {self.seed}){ignored}"
        more = (f"Finding {k} of {len(self.findings)}\n\n{one}" for k, one in enumerate(others, 2))
        listed = ", ".join(one.property for one in self.findings)
        summary = [f"{len(self.findings)} findings, worst first: {listed}\n"] if others else []
        return "\n".join([f"FAILED: {subject}, {where}\n\n{worst}", *more, *summary])

    def as_json(self) -> dict[str, Any]:
        record = without_nan(asdict(self))
        return {
            "passed": self.passed,
            "counterexample": next(iter(record["findings"]), None),
        } | record


def written(arguments: dict[str, Any]) -> str:
    """A long list is cut short, as the test to paste has all of it."""

    def shortened(value: Any) -> str:
        if isinstance(value, list) and len(value) > _MOST_SHOWN:
            return f"[{value[0]}, ..., {value[-1]}] ({len(value):,} rows)"
        if isinstance(value, list | tuple) and any(isinstance(one, list | tuple) for one in value):
            inside = ", ".join(map(shortened, value))
            return f"[{inside}]" if isinstance(value, list) else f"({inside})"
        return repr(value)

    return ", ".join(f"{name}={shortened(value)}" for name, value in arguments.items())


def without_nan(value: Any) -> Any:
    """JSON has no nan, so a missing value is null."""
    if isinstance(value, dict):
        return {key: without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(without_nan, value))
    return None if isinstance(value, float) and math.isnan(value) else value
