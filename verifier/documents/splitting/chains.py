"""Splits the tokens of a display into chains: sides joined by relation signs."""

import re
from dataclasses import dataclass, field

from verifier.documents.doubts import Doubt
from verifier.documents.prose import Prose
from verifier.documents.splitting.segments import Chunk, Segment, rows_of, segments_of
from verifier.notation.scanner import Token
from verifier.notation.terminals import CLOSERS, OPENERS

_PLAIN = frozenset(
    ("NAME", "NUMBER", "SIGN", "TIMES", "DIVIDE", "CARET", "POSTFIX", "BAR", "UNKNOWN", "DOTS")
) | {"FRACTION", "FUNCTION", "ROOT", "BIG", "BELOW", "ABOVE", "UNDER", "CURRENCY"}
_CONTINUES = frozenset(("RELATION", "SIGN", "TIMES", "DIVIDE"))
_NO_PROSE = Prose()
# The result again, in percent.
_RESULT_AGAIN = re.compile(r"%|\([0-9.,;]+%\)")


@dataclass(slots=True)
class Side:
    """With a `doubt` about what the side is, a link can be confirmed but is never wrong."""

    tokens: list[Token] = field(default_factory=list)
    doubt: Doubt | None = None
    # Whether it follows the chain's first side written again, as in `z = 2/4 \\ z = 0.5`.
    is_restated: bool = False
    # The word of prose that follows it.
    next_word: str = ""

    @property
    def text(self) -> str:
        """Its symbols in their canonical spelling, without spaces."""
        return "".join(token.text for token in self.tokens)

    @property
    def is_numeral(self) -> bool:
        kinds = [token.kind for token in self.tokens if token.kind not in ("CURRENCY", "WORDS")]
        return kinds in (["NUMBER"], ["SIGN", "NUMBER"], ["NUMBER", "POSTFIX"])

    @property
    def is_name(self) -> bool:
        return [token.kind for token in self.tokens] == ["NAME"]

    @property
    def is_arithmetic(self) -> bool:
        return all(token.kind not in ("NAME", "WORDS", "DOTS") for token in self.tokens)


@dataclass(slots=True)
class Chain:
    sides: list[Side]
    signs: list[Token] = field(default_factory=list)
    column: int = 0
    # Whether the next row states an inequation, which takes back what this one supposed.
    withdrawn: bool = False
    # Whether words introduce it, as in "since p = 0.85".
    is_aside: bool = False
    is_lined_up: bool = False
    has_rows: bool = False
    prose: Prose = _NO_PROSE

    @property
    def is_finished(self) -> bool:
        """Whether it ends in the result of a calculation, to which a new row adds nothing."""
        return bool(self.signs) and self.sides[-1].is_numeral and self.sides[-2].is_arithmetic

    def last_token(self) -> Token | None:
        tokens = self.sides[-1].tokens or self.signs
        return tokens[-1] if tokens else None

    def extend(self, chunks: list[Chunk]) -> None:
        for chunk in chunks:
            if chunk[0].kind == "RELATION":
                self.signs.append(chunk[0])
                self.sides.append(Side())
            else:
                self.sides[-1].tokens += chunk


def split_chains(tokens: list[Token]) -> list[Chain]:
    if plain := _one_plain_chain(tokens):
        return [plain] if plain.signs else []
    chains: list[Chain] = []
    above: list[Chain] = []
    for row in rows_of(tokens):
        segments = segments_of(row)
        if not segments or all(segment.is_comment for segment in segments):
            continue
        current: list[Chain] = []
        open_chains: list[Chain] = []
        for place, segment in enumerate(segments):
            if current and _runs_on(segment, above):
                joint = len(current[-1].sides)
                current[-1].extend(segment.chunks)
                current[-1].sides[joint].doubt = Doubt.ROW_OF_TWO_EQUATIONS
                continue
            chain = _continued(segment, above, is_first=not current)
            if chain is None and len(segments) == len(above) == 1:
                chain = _restated(segment, above[0])
            if chain is None:
                chain = Chain([Side()], column=segment.column, is_lined_up=segment.is_lined_up)
                chain.is_aside = segment.separator == "WORDS"
                chain.extend(segment.chunks)
                chains.append(chain)
                if current:
                    _doubt_neighbours(current[-1], chain, segments[place - 1], segment)
                elif above:
                    _doubt_rows(above[-1], chain, segment)
            else:
                chain.has_rows = True
            if current or not segment.is_comment:
                current.append(chain)
                if not (segment.is_comment or segment.is_label) or chain.signs:
                    open_chains.append(chain)
        if any(sign.text == "≠" for chain in current for sign in chain.signs[-1:]):
            for chain in above:
                chain.withdrawn = not any(chain is other for other in current)
        above = open_chains or current
    for chain in chains:
        _doubt_open_events(chain)
    return [chain for chain in chains if chain.signs]


def _doubt_open_events(chain: Chain) -> None:
    """In `P(X < 1/2 = 0.3`, a closing bracket is missing after the 1/2."""
    for before, sign, side in zip(chain.sides, chain.signs, chain.sides[1:-1], strict=False):
        kinds = [token.kind for token in before.tokens]
        if sign.text in "<>≤≥" and kinds.count("OPEN") > kinds.count("CLOSE"):
            side.doubt = side.doubt or Doubt.NUMBER_OF_EVENT


def _one_plain_chain(tokens: list[Token]) -> Chain | None:
    """The usual case, read quickly: balanced brackets, and no layout or separator outside them."""
    sides, signs = [], []
    depth = start = 0
    for place, token in enumerate(tokens):
        kind = token.kind
        if kind in _PLAIN:
            continue
        if kind in OPENERS:
            depth += 1
        elif kind in CLOSERS and depth:
            depth -= 1
        elif kind == "RELATION" and not depth and token.text not in "~∈∉":
            sides.append(Side(tokens[start:place]))
            signs.append(token)
            start = place + 1
        elif not depth or kind in ("ROW", "COLUMN"):
            return None
    if depth or (not signs and tokens and tokens[0].kind == "OPEN"):
        return None
    return Chain([*sides, Side(tokens[start:])], signs)


def _runs_on(segment: Segment, above: list[Chain]) -> bool:
    """Whether a column goes on with its own row, as no equation stands above it."""
    is_continuation = segment.separator == "COLUMN" and segment.chunks[0][0].kind == "RELATION"
    return is_continuation and all(chain.column != segment.column for chain in above)


def _continued(segment: Segment, above: list[Chain], *, is_first: bool) -> Chain | None:
    """Add the segment to the chain in the row above that it continues, if there is one."""
    if not above:
        return None
    first, chunks = segment.chunks[0][0], segment.chunks
    last = above[-1].last_token()
    if is_first and last and last.kind in _CONTINUES:
        above[-1].extend(chunks[1:] if last.text == first.text else chunks)  # a repeated sign
        return above[-1]
    if first.kind == "RELATION" and (is_first or segment.separator == "COLUMN"):
        candidates = [chain for chain in above if chain.column == segment.column] or above
        chain, *others = candidates
        # A lined-up equation goes on, though a remark beside it holds a relation too.
        is_sure = not others or (chain.column == segment.column > 0 and others[0].is_aside)
        joint = len(chain.sides)
    elif is_first and first.kind in ("SIGN", "TIMES", "DIVIDE", "POSTFIX"):
        chain, *others = above
        may_be_new = first.kind == "SIGN" and segment.has_relation
        if may_be_new and (chain.is_finished or not (segment.indented or first.text == "+")):
            return None
        # A new equation would be lined up at its sign, as the one above is.
        is_run_on = chain.is_lined_up and segment.indented and not segment.is_lined_up
        is_sure = not others and (first.text == "+" or not may_be_new or is_run_on)
        joint = len(chain.sides) - 1
    else:
        return None
    chain.extend(chunks)
    if not is_sure:
        chain.sides[joint].doubt = Doubt.ROW_OF_TWO_EQUATIONS
    return chain


def _restated(segment: Segment, chain: Chain) -> Chain | None:
    """Add a row that names the quantity again and goes on with its unfinished arithmetic."""
    last, head = chain.sides[-1], chain.sides[0]
    if not chain.signs or last.is_numeral or not last.is_arithmetic or head.is_arithmetic:
        return None
    row = Chain([Side()])
    row.extend(segment.chunks)
    if not row.signs or not {chain.signs[0].text, row.signs[0].text} <= {"=", "≈"}:
        return None
    if row.sides[0].text != head.text or not row.sides[1].is_arithmetic:
        return None
    row.sides[1].is_restated = True
    chain.signs += row.signs
    chain.sides += row.sides[1:]
    return chain


def _doubt_rows(upper: Chain, lower: Chain, segment: Segment) -> None:
    """A row may be the rest of a product or a difference that the row above began."""
    tokens = lower.sides[0].tokens
    is_lined_up = segment.column > 0 and segment.has_relation and not segment.indented
    if not tokens or upper.is_finished or is_lined_up:
        return
    if tokens[0].kind == "SIGN" or (not lower.signs and tokens[0].kind not in ("NAME", "WORDS")):
        upper.sides[-1].doubt = lower.sides[0].doubt = Doubt.BROKEN_ROW
    elif tokens[0].kind in ("OPEN", "FRACTION") and upper.sides[-1].is_arithmetic:
        lower.sides[0].doubt = None if upper.signs else Doubt.BROKEN_ROW


def _doubt_neighbours(left: Chain, right: Chain, before: Segment, after: Segment) -> None:
    """What stands between two segments may not be the break that it seems."""
    last, first = before.chunks[-1][-1], after.chunks[0][0]
    separator, ending, opening = after.separator, left.sides[-1], right.sides[0]
    if not right.signs and _RESULT_AGAIN.fullmatch(Side(after.chunks[-1][-4:]).text):
        return
    if separator == "ARROW":
        if opening.is_numeral:
            opening.doubt = Doubt.NUMBER_AFTER_ARROW
            if ending.is_numeral and not right.signs:
                ending.doubt = Doubt.CORRECTED
        return
    in_one_number = (
        separator in ("COMMA", "GAP")
        and (last.kind, first.kind) == ("NUMBER", "NUMBER")
        and re.fullmatch("[0-9,]+", last.text)
        and re.match("[0-9]{3}(?![0-9])", first.text)
    )
    is_named = first.kind in ("NAME", "WORDS") or (first.kind == "UNKNOWN" and not after.has_number)
    if in_one_number:
        ending.doubt = opening.doubt = Doubt.SPLIT_NUMBER
    elif separator == "STOP" and first.start - last.end <= 3 and not is_named:
        ending.doubt = opening.doubt = Doubt.POINT_AS_TIMES
    elif first.kind == "SIGN" and separator not in ("COMMA", "COLON") and not ending.is_numeral:
        ending.doubt = opening.doubt = Doubt.MINUS_AFTER_GAP
    elif separator not in ("COLUMN", "COLON"):
        if not left.signs and before.has_number and not before.is_label:
            opening.doubt = Doubt.LOOSE_START
        if not (right.signs or is_named or after.is_label):
            ending.doubt = Doubt.LOOSE_END
