"""A definition by cases: its rows as values and conditions, and what a condition says."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from verifier.notation.bars import CLOSERS, OPENERS
from verifier.notation.scanner import Token
from verifier.notation.tree import Bracket, Logic, Node, Relation, Spelled

_PUNCTUATION = ("COMMA", "STOP", "GAP", "COLUMN", "COLON")
_IF = re.compile(r"(?:if|for|forall|when(?:ever)?|where|si|se|falls|wenn|für|para|pour|per)?")
_OTHERWISE = re.compile(
    r"(?:for)?(?:otherwise|else(?:where)?|ow|allother.*|sonst|sinon|(?:en)?otrocaso|altrimenti)"
)
_CONNECTIVES = {"and": "AND", "or": "OR"}


def as_cases(tokens: list[Token]) -> list[Token] | None:
    """Rows of a value, a COLUMN and a condition; None if the rows are equations or have no end."""
    cases: list[Token] = []
    ends = [*_outer_places(tokens, ("ROW",)), len(tokens)]
    rows = [_trimmed(tokens[a + 1 : b]) for a, b in zip([-1, *ends], ends, strict=False)]
    for row in filter(None, rows):
        parts = _outer_places(row, ("COLUMN",)) or _clause_places(row)
        if not parts:
            return None
        value, condition = _trimmed(row[: parts[0]]), _condition(row[parts[0] :])
        if not value or _outer_places(value, ("RELATION", "ARROW", "BEGIN")):
            return None
        if any(one.kind == "RELATION" for one in _trimmed(row[parts[0] :])[:1]):  # an equation
            return None
        mark = Token("COLUMN", "&", value[-1].end, value[-1].end)
        cases += (*value, *([mark, *condition] if condition else ()), replace(mark, kind="ROW"))
    return cases or None


def _outer_places(tokens: Sequence[Token], kinds: Collection[str]) -> list[int]:
    places, depth = [], 0
    for place, token in enumerate(tokens):
        if not depth and token.kind in kinds:
            places.append(place)
        depth = max(0, depth + (token.kind in OPENERS) - (token.kind in CLOSERS))
    return places


def _clause_places(row: list[Token]) -> list[int]:
    places = _outer_places(row, ("COMMA", "GAP", "WORDS"))
    return [place for place in places if row[place].kind != "WORDS" or _is_joining(row[place])]


def _letters(tokens: Sequence[Token]) -> str:
    return re.sub(r"\\[A-Za-z]+|[\W_]", "", "".join(token.text for token in tokens)).lower()


def _is_joining(words: Token) -> bool:
    return any(pattern.fullmatch(_letters([words])) for pattern in (_IF, _OTHERWISE))


def _trimmed(tokens: list[Token]) -> list[Token]:
    solid = [place for place, token in enumerate(tokens) if token.kind not in _PUNCTUATION]
    return tokens[solid[0] : solid[-1] + 1] if solid else []


def _condition(tokens: list[Token]) -> list[Token]:
    """Nothing for "otherwise", and one label for a condition in words."""
    tokens = [token for token in _trimmed(tokens) if token.kind not in ("COLUMN", "GAP")]
    if not tokens or _OTHERWISE.fullmatch(_letters(tokens)):
        return []
    if tokens[0].kind == "WORDS" and _IF.fullmatch(_letters(tokens[:1])):
        tokens = _trimmed(tokens[1:]) or tokens
    elif [token.text for token in tokens[:2]] == ["i", "f"] and tokens[2:]:
        tokens = tokens[2:]
    read: list[Token] = []
    for token in tokens:
        if token.kind == "WORDS" and (kind := _CONNECTIVES.get(_letters([token]))):
            read[-1:] = _trimmed(read[-1:])
            token = replace(token, kind=kind)
        read.append(token)
    if _outer_places(read, ("WORDS",)) or not _outer_places(read, ("RELATION",)):
        words = " ".join(token.text.strip() for token in tokens)
        return [Token("LABEL", words, tokens[0].start, tokens[-1].end)]
    return read


def condition_of(items: Sequence[Node]) -> Node:
    """`x = 0, 1, 2` lists values, `x, y > 0` speaks of both, and other commas say "and"."""
    clauses: list[Node] = []
    waiting: list[Node] = []
    for item in items:
        last = clauses[-1] if clauses else None
        if isinstance(item, Relation):
            clauses += (replace(item, sides=(one, *item.sides[1:])) for one in waiting)
            clauses.append(item)
            waiting = []
        elif isinstance(last, Relation) and last.signs == ("=",):
            clauses[-1] = Relation(("∈",), (last.sides[0], Bracket("{}", (last.sides[1], item))))
        elif isinstance(last, Relation) and _is_listing(last, items):
            values = last.sides[1]
            assert isinstance(values, Bracket)
            more = replace(values, items=(*values.items, item))
            clauses[-1] = replace(last, sides=(last.sides[0], more))
        elif isinstance(item, Spelled):
            waiting.append(item)
        else:
            clauses.append(item)
    clauses += waiting
    return Logic("and", tuple(clauses)) if clauses[1:] else clauses[0]


def _is_listing(clause: Relation, items: Sequence[Node]) -> bool:
    """Whether the clause is one that was made here, of `x = 0, 1`."""
    return clause.signs == ("∈",) and not any(clause is item for item in items)
