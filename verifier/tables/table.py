"""What a file is read into, and the choices that steer the reading."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from verifier.exact.columns import as_column
from verifier.exact.errors import VerifierError
from verifier.probability.distribution import Distribution
from verifier.probability.joint import Joint
from verifier.probability.weights import Weights

LAYOUTS = ("columns", "two-way")
DECIMAL_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class Choices:
    """What the user says about a table. Columns go by heading, or by position from 1."""

    y: str | None = None
    x: Sequence[str] = ()
    weights: str | Literal[False] | None = None
    layout: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    # No row is suspected of summing up the others.
    all_rows: bool = False
    # Columns that have no role are read only if they are named here, in any letter case.
    mentioned: Collection[str] = ()

    def __post_init__(self) -> None:
        for name, allowed in (("layout", LAYOUTS), ("decimal", DECIMAL_MARKS)):
            if (value := getattr(self, name)) not in (None, *allowed):
                raise VerifierError(f"{name}={value!r} is unknown; use {' or '.join(allowed)}")

    @property
    def headings(self) -> list[str]:
        return [name for name in (self.y, *self.x, self.weights) if name]

    @property
    def decimal_mark(self) -> str | None:
        return DECIMAL_MARKS.get(self.decimal or "")


@dataclass(frozen=True)
class Table:
    """Weighted rows, kept as columns. A column may go by two names: its role and its heading."""

    columns: dict[str, Sequence[Fraction | str]]
    # Up to a common factor: integers, or else the library's fractions.
    weights: Sequence[Any]
    covariates: tuple[str, ...]
    # How the file was read, and which of its rows and columns were not data.
    notes: tuple[str, ...]
    # Whether the weights count observations.
    is_sample: bool

    def law(self) -> Distribution | Joint:
        """The law of Y, or its joint law with the covariates if there are any."""
        if "Y" not in self.columns:
            raise VerifierError("no column is the response; choose one by name with y=")
        if not self.covariates:
            return Distribution.of_column(as_column(self.columns["Y"]), Weights(self.weights))
        covariates = [self.columns[name] for name in self.covariates]
        xs = covariates[0] if len(covariates) == 1 else list(zip(*covariates, strict=True))
        return Joint.from_weights(xs, self.columns["Y"], self.weights)


def check_total(total: Fraction | int, *, masses: bool, source: str, remedy: str) -> None:
    if masses and total != 1:
        raise VerifierError(f"{source} sum to {total}, not 1; {remedy}")
    if total == 0:
        raise VerifierError(f"{source} are all zero; at least one must be positive")
