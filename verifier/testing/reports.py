"""What an audit found, as text and as JSON."""

import textwrap
from dataclasses import asdict, dataclass
from typing import Any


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

    def __str__(self) -> str:
        rows = [
            ("property", self.property),
            ("input", ", ".join(f"{name}={value}" for name, value in self.input.items())),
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
    counterexample: Finding | None

    @property
    def passed(self) -> bool:
        return self.counterexample is None

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        subject = f"{self.function} as {self.contract}, called as {self.call}"
        if self.counterexample is None:
            return f"passed: {subject}, on {self.examples:,} examples (seed {self.seed})"
        where = f"on example {self.examples:,} (seed {self.seed})"
        return f"FAILED: {subject}, {where}\n\n{self.counterexample}"

    def as_json(self) -> dict[str, Any]:
        return {"passed": self.passed} | asdict(self)
