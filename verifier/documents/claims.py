"""What a check finds."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from verifier.documents.doubts import Doubt, Withheld
from verifier.documents.finding.sources import SourceText
from verifier.exact.errors import VerifierError

Verdict = Literal["exact", "rounded", "loose", "suspect", "wrong", "unchecked"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
# These are always shown.
FAILURES: tuple[Verdict, ...] = ("wrong", "suspect", "loose")
_LONGEST_SIDE = 400


@dataclass(frozen=True, slots=True)
class Ruling:
    """A verdict on one link. `expected` is what to print, at the author's precision."""

    verdict: Verdict
    reason: str
    true_value: str | None = None
    expected: str | None = None
    doubt: Doubt | None = None

    @property
    def holds(self) -> bool:
        return self.verdict in ("exact", "rounded")

    @property
    def fails(self) -> bool:
        return self.verdict in FAILURES


def withheld(cause: Doubt | Exception, text: object = "") -> Ruling:
    """No verdict, because of a rule, a refusal or a fault. A rule's reason may quote `text`."""
    if isinstance(cause, Withheld):
        cause = cause.doubt
    if isinstance(cause, Doubt):
        return Ruling("unchecked", cause.value.format(text), doubt=cause)
    if isinstance(cause, VerifierError):
        return Ruling("unchecked", str(cause))
    import logging  # slow to import, and rarely needed

    logging.getLogger("verifier").debug("a fault in a check", exc_info=cause)
    return withheld(Doubt.FAULT, repr(cause)[:200])


def suspected(ruling: Ruling, doubt: Doubt) -> Ruling:
    """A wrong verdict that a rule lowers to suspect."""
    return Ruling("suspect", f"{ruling.reason}, but {doubt.value}", ruling.true_value, doubt=doubt)


class Extent(NamedTuple):
    """Where a link starts, has its sign, and ends."""

    source: SourceText
    start: int
    sign: int
    end: int


@dataclass(slots=True)
class CheckedClaim:
    """One link of a chain. Its place and text are worked out on request, as few are shown."""

    span: Extent = field(repr=False)
    verdict: Verdict
    reason: str
    true_value: str | None
    expected: str | None
    doubt: Doubt | None

    @property
    def rule(self) -> str | None:
        """The name of the rule that withheld the verdict, such as `near-zero`."""
        return self.doubt.name.lower().replace("_", "-") if self.doubt else None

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
