"""What a check finds."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from verifier.documents.doubts import Doubt, Withheld
from verifier.documents.finding.sources import SourceText
from verifier.exact.errors import VerifierError

Verdict = Literal["exact", "rounded", "tested", "loose", "suspect", "wrong", "given", "unchecked"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
# These are always shown.
FAILURES: tuple[Verdict, ...] = ("wrong", "suspect", "loose")
_LONGEST_SIDE = 400


@dataclass(frozen=True, slots=True)
class Fact:
    """A statement of the page that a verdict rests on."""

    source: SourceText = field(compare=False, repr=False)
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.place(self.start)[0]

    @property
    def text(self) -> str:
        return " ".join(self.source.text[self.start : self.end][: 2 * _LONGEST_SIDE].split())


@dataclass(frozen=True, slots=True)
class Ruling:
    """A verdict on one link. `expected` is what to print, at the author's precision."""

    verdict: Verdict
    reason: str
    true_value: str | None = None
    expected: str | None = None
    doubt: Doubt | None = None
    uses: tuple[Fact, ...] = ()
    counterexample: str | None = None
    repair: str | None = None

    @property
    def holds(self) -> bool:
        return self.verdict in ("exact", "rounded", "tested")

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
    facts: tuple[Fact, ...] = ()
    counterexample: str | None = None
    repair: str | None = None
    # A finding as it was read, without the document's macros.
    latex: str | None = None

    @property
    def uses(self) -> list[dict[str, object]]:
        """The facts of the page that the verdict rests on."""
        facts = sorted(self.facts, key=lambda one: (one.source.cell or 0, one.start))
        return [{"cell": one.source.cell, "line": one.line, "text": one.text} for one in facts]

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
