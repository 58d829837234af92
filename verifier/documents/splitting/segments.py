"""The layout of a display: its rows, and the separate statements in each row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from verifier.notation.scanner import Token
from verifier.notation.terminals import CLOSERS, OPENERS

# One token, or a bracket with all that it holds.
Chunk = list[Token]

_OPERATORS = frozenset(("RELATION", "SIGN", "TIMES", "DIVIDE"))
_BREAKS = frozenset(("ROW", "BEGIN", "END"))
_SPACING = frozenset(("GAP", "COLUMN"))
_SEPARATORS = frozenset(("COMMA", "STOP", "COLON", "ARROW", "AND", "OR"))
_CONNECTIVES = (
    "and|or|so|if|iff|for|where|when|with|then|thus|hence|therefore|since|because|but|while|whereas"
    "|which|by|from|as|at|is|gives|giving|implies|otherwise|that|i\\.e|e\\.g|vs|versus|using|we"
    "|ou|oder|oppure|und|et|soit|donc"
)
_OPENS_CLAUSE = re.compile(rf"[\s~\\]*(?:[,;.(\[]|(?:{_CONNECTIVES})\b)", re.IGNORECASE)
_ENDS_CLAUSE = re.compile(rf"(?:[,;:]|\b(?:{_CONNECTIVES}))[\s~\\]*$", re.IGNORECASE)


@dataclass(slots=True)
class Segment:
    """`separator` is the kind of what precedes it; `column` counts the & before its relation."""

    separator: str
    column: int
    indented: bool
    chunks: list[Chunk] = field(default_factory=list)
    has_relation: bool = False
    # Whether its first relation comes right after an &.
    is_lined_up: bool = False

    @property
    def is_comment(self) -> bool:
        kinds = [chunk[0].kind for chunk in self.chunks[:2]]
        is_call = self.separator == "ROW" and kinds[-1] in ("OPEN", "LEFT")  # as \text{Var}(X) is
        return not (self.has_relation or is_call) and kinds[0] == "WORDS"

    @property
    def has_number(self) -> bool:
        return any(token.kind == "NUMBER" for chunk in self.chunks for token in chunk)

    @property
    def is_label(self) -> bool:
        """Whether it is an equation's number, such as (3), or a remark in brackets."""
        kinds = [token.kind for token in self.chunks[0]]
        numbered = kinds == ["OPEN", "NUMBER", "CLOSE"] and self.chunks[0][1].text[0] not in "0."
        return len(self.chunks) == 1 and (numbered or (kinds[0] == "OPEN" and "WORDS" in kinds))


def rows_of(tokens: list[Token]) -> Iterator[list[Chunk]]:
    ends = _closing_places(tokens)
    row: list[Chunk] = []
    place, in_cases = 0, False
    if ends.get(0) == len(tokens) - 1 and tokens[0].text == "(":
        tokens, place = tokens[:-1], 1  # the whole formula is an aside
    while place < len(tokens):
        token, end = tokens[place], ends.get(place, place)
        if end > place:
            row.append(_without_layout(tokens[place : end + 1]))
        elif token.kind in _BREAKS:
            in_cases = (
                in_cases if token.kind == "ROW" else "cases" in token.text and token.kind == "BEGIN"
            )
            if in_cases and token.kind == "BEGIN":
                row.append([replace(token, kind="UNKNOWN", text="cases")])
            yield row
            row = []
        else:
            if in_cases and not row and token.kind == "RELATION":  # a case continues no other
                row.append([replace(token, kind="UNKNOWN", text="cases")])
            row.append([token])
        place = end + 1
    yield row


def _closing_places(tokens: list[Token]) -> dict[int, int]:
    """Where each bracket closes. One that never does is left out, and so hides nothing."""
    ends: dict[int, int] = {}
    pending: list[int] = []
    for place, token in enumerate(tokens):
        kind = token.kind
        if kind in OPENERS:
            pending.append(place)
        elif kind in CLOSERS:
            is_fence = kind in ("CLOSE", "RIGHT")
            while not is_fence and pending and tokens[pending[-1]].kind in ("OPEN", "LEFT"):
                pending.pop()
            if pending and is_fence == (tokens[pending[-1]].kind in ("OPEN", "LEFT")):
                ends[pending.pop()] = place
    return ends


def _without_layout(group: Chunk) -> Chunk:
    """A bracket may run over several rows."""
    kinds = {token.kind for token in group}
    if "BEGIN" in kinds or kinds.isdisjoint(("ROW", "COLUMN")):
        return group
    kept, matrices = [], 0
    for token in group:
        matrices += (token.kind == "MATRIX") - (token.kind == "ENDMATRIX")
        if matrices or token.kind not in ("ROW", "COLUMN"):
            kept.append(token)
    return kept


def segments_of(row: list[Chunk]) -> list[Segment]:
    segments = [Segment("ROW", 0, False)]
    solid = [place for place, chunk in enumerate(row) if chunk[0].kind not in _SPACING]
    columns = start = 0
    for count, place in enumerate(solid):
        chunk, current = row[place], segments[-1]
        token = chunk[0]
        following = row[solid[count + 1]] if count + 1 < len(solid) else None
        if token.kind == "ARROW" and token.text in "→⇒" and _gives_interval(current, following):
            token = replace(token, kind="RELATION", text="→")
            chunk = [token]
        if place > start:
            spacing = [spacer[0].kind for spacer in row[start:place]]
            columns += spacing.count("COLUMN")
            if not current.chunks:
                current.indented = True
            elif _is_break(current, token, spacing):
                current = Segment("COLUMN" if "COLUMN" in spacing else "GAP", columns, False)
                segments.append(current)
        start = place + 1
        if token.kind == "RELATION" and token.text in "~∈∉":
            token = replace(token, kind="ARROW")
        if token.kind == "WORDS" and _is_clause(token, current, following):
            if current.chunks and not _OPENS_CLAUSE.match(token.text):
                current.chunks.append(chunk)  # a unit, and then the clause
            segments.append(Segment("WORDS", columns, False))
        elif token.kind in _SEPARATORS and not _is_inside_side(token, current, following):
            segments.append(Segment(token.kind, columns, False))
        else:
            if token.kind == "RELATION" and not current.has_relation:
                current.has_relation, current.column = True, (columns + 1) // 2
                current.is_lined_up = place > 0 and row[place - 1][0].kind == "COLUMN"
            current.chunks.append(chunk)
    return [segment for segment in segments if segment.chunks]


def _is_break(current: Segment, token: Token, spacing: list[str]) -> bool:
    """Whether wide space or an & ends the statement, or only lines it up."""
    if current.chunks[-1][0].kind in _OPERATORS:
        return False
    if token.kind == "RELATION":
        return current.has_relation and spacing.count("COLUMN") > 1
    if token.kind == "SIGN" and token.text != "+":
        return current.has_relation
    if token.kind == "WORDS" and spacing == ["GAP"]:  # it may be a unit
        return len(token.text.split()) > 1 or current.chunks[-1][0].kind != "NUMBER"
    return token.kind not in _OPERATORS and token.kind != "MODULUS"


def _is_clause(words: Token, current: Segment, following: Chunk | None) -> bool:
    """Whether text joins two statements, rather than naming a quantity in one."""
    if current.chunks and current.chunks[-1][0].kind in _OPERATORS:
        return False
    if following and following[0].kind in ("RELATION", "TIMES", "DIVIDE"):
        return False
    return bool(_OPENS_CLAUSE.match(words.text) or _ENDS_CLAUSE.search(words.text[-20:]))


def _is_inside_side(token: Token, current: Segment, following: Chunk | None) -> bool:
    """The colon of odds `3:2`, the point of `(0.5).(0.2)`, the comma of `5 ± 2 = 3, 7`, a ∩."""
    if not current.chunks or following is None:
        return False
    before, after = current.chunks[-1][-1], following[0]
    if token.text in ("∩", "∪"):
        return True
    if token.kind == "COLON":
        return before.kind == after.kind == "NUMBER"
    if token.kind == "COMMA":
        result = [chunk[0].kind for chunk in current.chunks[-3:] if chunk[0].kind != "SIGN"]
        is_end = result[-2:] == ["RELATION", "NUMBER"] and after.kind in ("NUMBER", "SIGN")
        return is_end and _has_margin(current)
    is_tight = before.end == token.start and token.end == after.start
    return token.text == "." and is_tight and after.kind in ("OPEN", "FRACTION")


def _gives_interval(current: Segment, following: Chunk | None) -> bool:
    """An arrow from `a ± b` to a pair works the interval out."""
    return following is not None and following[0].kind == "OPEN" and _has_margin(current)


def _has_margin(segment: Segment) -> bool:
    return any(chunk[0].text == "±" for chunk in segment.chunks[-40:])
