"""The settings of an audit, checked once."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields
from typing import Any

from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.reading import shown
from verifier.testing.precision import PRECISIONS
from verifier.testing.scope import ASSUMPTIONS

MAX_ROWS = 10_000
MAX_EXAMPLES = 1_000_000
# A range that is narrower, or wholly farther out, would make sound squares underflow or overflow.
MIN_WIDTH, MAX_OFFSET = 1e-6, 1e12


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword options of `audit`, `assert_conforms` and `freeze`."""

    seed: int = 0
    count: int = 4000
    convention: str | None = None
    ddof: int | None = None
    loss: str | None = None
    weighted: bool | None = None
    arrays: bool = False
    dtype: str = "float64"
    min_size: int = 1
    max_size: int | None = None
    min_value: float = -math.inf
    max_value: float = math.inf
    assume: Collection[str] = ()
    where: Callable[..., bool] | None = None
    time_limit: float = 10

    @classmethod
    def read(cls, given: dict[str, Any]) -> "Options":
        known = [field.name for field in fields(cls)]
        for name, value in given.items():
            if name not in known:
                raise VerifierError(
                    f"{name}={shown(value)} is not an option; choose from {', '.join(known)}"
                )
        given = {name: value for name, value in given.items() if value is not None}
        if not isinstance(given.get("assume", ()), list | tuple | set | frozenset):
            given["assume"] = [given["assume"]]
        if "dtype" in given:  # numpy.float32, or an array's own dtype
            given["dtype"] = getattr(given["dtype"], "__name__", str(given["dtype"]))
        return cls(**given)

    def __post_init__(self) -> None:
        _check_integer("seed", self.seed, 0, math.inf)
        _check_integer("count", self.count, 1, MAX_EXAMPLES)
        _check_integer("min_size", self.min_size, 1, MAX_ROWS)
        if self.max_size is not None:
            _check_integer("max_size", self.max_size, self.min_size, MAX_ROWS)
        for name in ("min_value", "max_value", "time_limit"):
            _check_type(name, getattr(self, name), int | float, "an int or a float")
        _check_type("weighted", self.weighted, bool | None, "True or False")
        _check_type("where", self.where, Callable | None, "a function of the arguments")
        low, high = max(self.min_value, -MAX_OFFSET), min(self.max_value, MAX_OFFSET)
        if not (low < high and high - low >= MIN_WIDTH):
            raise VerifierError(
                f"min_value={self.min_value}, max_value={self.max_value}: widen the range, so "
                f"that at least {MIN_WIDTH:g} of it lies within ±{MAX_OFFSET:g}"
            )
        if not 0 < self.time_limit <= 86_400:
            raise VerifierError(f"time_limit={self.time_limit}: give seconds, up to a day")
        _check_choice("dtype", self.dtype, PRECISIONS)
        for assumption in self.assume:
            _check_choice("assume", assumption, ASSUMPTIONS)

    @property
    def of_contract(self) -> dict[str, Any]:
        named = {"convention": self.convention, "ddof": self.ddof, "loss": self.loss}
        return {name: value for name, value in named.items() if value is not None}

    @property
    def wants_arrays(self) -> bool:
        return self.arrays or self.dtype != "float64"


def _check_integer(name: str, value: Any, least: int, most: float) -> None:
    if not isinstance(value, int) or value < least:
        raise VerifierError(f"{name}={shown(value)}: give an integer, {least} or more")
    if value > most:
        raise LimitExceeded(f"{name}={shown(value)} is past the limit; give {most:,} or less")


def _check_type(name: str, value: Any, kind: Any, wanted: str) -> None:
    if not isinstance(value, kind):
        raise VerifierError(f"{name}={shown(value)}: give {wanted}")


def _check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if str(value) not in choices:
        raise VerifierError(f"{name}={shown(value)} is not known; choose from {', '.join(choices)}")
