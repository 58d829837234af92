"""Informal notation in a side. Each rewriting that is a guess comes with a doubt."""

from dataclasses import replace
from fractions import Fraction

from verifier.notation.scanner import Token

_LONGEST_PROGRESSION = 1000
_PROGRESSION_DOUBT = "the terms that the dots stand for are a guess"


def may_hold_idioms(tokens: list[Token]) -> bool:
    """Only arithmetic does, so any other letter rules them out."""
    return all(token.kind != "NAME" or token.text in ("x", "C", "e", "pi") for token in tokens)


def with_idioms(tokens: list[Token]) -> tuple[list[Token], str | None]:
    r"""Read `5 x 4`, `C(5, 2)` and `\{1 + 2\}`. The doubt is that a letter may be a name."""
    read, doubt = list(tokens), None
    kinds = [token.kind for token in tokens]
    is_grouping = {"COMMA", "BAR", "LEFT", "RELATION", "NAME"}.isdisjoint(kinds)
    for place, token in enumerate(tokens):
        around = kinds[max(place - 1, 0) : place + 2]
        if token.text.strip() == "x" and around[::2] == ["NUMBER", "NUMBER"]:
            read[place], doubt = replace(token, kind="TIMES", text="*"), "x may be a name here"
        elif token.text == "C" and kinds[place : place + 3] == ["NAME", "OPEN", "NUMBER"]:
            read[place], doubt = replace(token, kind="FUNCTION", text="binom"), "C may be a name"
        elif token.kind in ("OPEN", "CLOSE") and token.text in "{}" and is_grouping:
            read[place] = replace(token, text="(" if token.kind == "OPEN" else ")")
    return read, doubt


def without_dots(tokens: list[Token]) -> tuple[list[Token], str] | None:
    """Fill in `1 + 2 + ... + 6` or `52 · 51 ... 48`, if the terms shown count in even steps."""
    places = [place for place, token in enumerate(tokens) if token.kind == "DOTS"]
    for dots in reversed(places[:4]):
        filled = _filled(tokens, dots)
        if filled is None:
            return None
        tokens = filled
    return (tokens, _PROGRESSION_DOUBT) if len(places) <= 4 else None


def _filled(tokens: list[Token], dots: int) -> list[Token] | None:
    signed = [place for place in (dots - 1, dots + 1) if _is_operator(tokens, place)]
    stop, resume = min([dots, *signed]), max([dots, *signed]) + 1
    for length in range(1, 16):
        joint = stop - length - 1
        if joint < length or resume + length > len(tokens):
            return None
        first, second = tokens[joint - length : joint], tokens[joint + 1 : stop]
        between = {token.text for token in (tokens[joint], *tokens[stop:resume])} - {"…"}
        middle = _terms_between(first, second, tokens[resume : resume + length])
        if between in ({"+"}, {"*"}) and middle is not None:
            joined = [token for term in middle for token in (tokens[joint], *term)]
            return [*tokens[:stop], *joined, tokens[joint], *tokens[resume:]]
    return None


def _is_operator(tokens: list[Token], place: int) -> bool:
    return 0 <= place < len(tokens) and tokens[place].kind in ("SIGN", "TIMES")


def _terms_between(
    first: list[Token], second: list[Token], last: list[Token]
) -> list[list[Token]] | None:
    steps, counts = {}, set()
    for place, (a, b, z) in enumerate(zip(first, second, last, strict=True)):
        if a.text == b.text == z.text:
            continue
        if a.text == b.text or not all(t.text.isdecimal() and len(t.text) < 10 for t in (a, b, z)):
            return None
        steps[place] = int(b.text) - int(a.text)
        counts.add(Fraction(int(z.text) - int(b.text), steps[place] or 1))
    count = counts.pop() if len(counts) == 1 else Fraction(0)
    if count.denominator != 1 or not 0 < count <= _LONGEST_PROGRESSION:
        return None
    return [
        [
            replace(token, text=str(int(token.text) + n * steps[place]))
            if place in steps
            else token
            for place, token in enumerate(second)
        ]
        for n in range(1, int(count))
    ]
