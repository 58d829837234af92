"""Settles the tokens whose part depends on their neighbours: bars, and commas between digits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from verifier.notation.bars import CLOSERS, OPENERS, OPERAND_ENDS, face_bars, with_evaluated_parts
from verifier.notation.numerals import is_grouped
from verifier.notation.readings import BRACKETED_COMMA, LETTER_E, LISTED_COMMA, Reading
from verifier.notation.scanner import Token
from verifier.notation.symbols import KEYWORDS

__all__ = ["CLOSERS", "OPENERS", "OPERAND_ENDS", "terminals"]

# Arrows that are relations where they stand inside a side, as under a sum sign.
_INNER_RELATIONS = frozenset("→↑↓↦⊂⊆⊃⊇⊥")
_OPERAND_STARTS = frozenset(("NAME", "NUMBER", "OPEN", "FRACTION", "FUNCTION", "WORDS"))
_SETTLED = frozenset(
    ("SIGN", "TIMES", "DIVIDE", "CARET", "FRACTION", "FUNCTION", "RELATION", "COMMA", "BIG")
) | {"BELOW", "ABOVE"}


def terminals(tokens: Sequence[Token], reading: Reading) -> list[Token]:
    """The tokens as the grammar takes them."""
    settled: list[Token] = []
    # For each open bracket: its token, the bars directly inside it, and how a comma reads there.
    openers: list[Token] = []
    bars: list[list[int]] = [[]]
    in_list: list[bool | None] = [None]
    has_bars = is_after_dots = False
    for token in tokens:
        kind = token.kind
        if is_after_dots and kind != "GAP":
            is_after_dots = False
            settled += _missing_separator(settled, token)
        if kind in _SETTLED:
            pass
        elif kind == "DOTS":
            is_after_dots = True
        elif kind == "NAME":
            if settled and settled[-1].text == "∇" and token.text[0] not in "∇∂":
                token = replace(token, text="∇" + token.text, start=settled.pop().start)
        elif kind in OPENERS:
            openers.append(token)
            bars.append([])
            in_list.append(None if kind == "LBRACE" else _opens_list(token, settled))
            if token.text == "cases":
                token = replace(token, kind="CASES")
        elif kind in CLOSERS and openers:
            if kind == "CLOSE" and settled[-1].kind == "COMMA":
                settled.pop()
            elif kind == "CLOSE" and [one.kind for one in settled[-3:]] == ["NAME", "OPEN", "SIGN"]:
                settled[-1] = replace(settled[-1], kind="NAME")
            if places := bars.pop():
                face_bars(places, settled)
            openers.pop()
            in_list.pop()
            is_short = kind == "RBRACE" and settled[-1].kind == "NUMBER"
            if is_short and settled[-2].kind == "LBRACE":
                # Most arguments are one numeral. As one terminal it spares the parser many steps.
                last = settled.pop()
                settled[-1] = Token("BRACED", last.text, last.start, last.end)
                continue
        elif kind == "NUMBER":
            if not token.text.isdigit():
                # The parts of a multinomial coefficient are a list in a second argument.
                may_be_parts = token.text.count(",") > 1 and _opens_second_argument(settled)
                settled += _numeral(token, False if may_be_parts else in_list[-1], reading)
                continue
        elif kind in ("BAR", "GIVEN"):
            bars[-1].append(len(settled))
            has_bars = True
        elif kind in ("COLUMN", "ROW") and openers and openers[-1].text == "cases":
            in_list[-1] = kind == "COLUMN" or None
            face_bars(bars[-1], settled)
            bars[-1] = []
        elif token.text == ";" and kind == "STOP" and openers:
            token = replace(token, kind="COMMA")
        elif token.text == "≔" and kind == "ARROW":
            token = replace(token, kind="RELATION", text="=")
        elif token.text in _INNER_RELATIONS and kind == "ARROW":
            token = replace(token, kind="RELATION")
        elif kind == "WORDS":
            word = token.text.strip()
            token = Token(*KEYWORDS.get(word, ("NAME", word)), token.start, token.end)
        elif kind in ("GAP", "CURRENCY"):
            continue
        settled.append(token)
    if not has_bars:
        return settled
    face_bars(bars[0], settled)
    return with_evaluated_parts(settled, reading)


def _missing_separator(settled: list[Token], following: Token) -> list[Token]:
    """What `x_1, ... x_n` and `x_1 + ... x_n` leave out after the dots."""
    is_operand = following.kind in _OPERAND_STARTS
    is_separated = len(settled) > 2 and settled[-2].kind in ("COMMA", "SIGN", "AND", "OR")
    return [settled[-2]] if is_operand and is_separated else []


def _opens_list(token: Token, before: Sequence[Token]) -> bool | None:
    """True for the arguments of a function of several, False for other brackets, else None."""
    if token.kind != "OPEN":
        return token.text == "inner" or None
    if not before:
        return False
    last = before[-1]
    return last.kind == "NAME" or last.text in ("max", "min", "gcd", "lcm", "binom")


def _opens_second_argument(before: Sequence[Token]) -> bool:
    return [token.kind for token in before[-2:]] in (["RBRACE", "LBRACE"], ["BRACED", "LBRACE"])


def _numeral(token: Token, in_list: bool | None, reading: Reading) -> Iterator[Token]:
    text = token.text
    pieces = [text]
    if "," in text and in_list is not None and not re.search(",00[0-9]|,0[1-9][0-9]", text):
        if in_list or not is_grouped(text):
            listed = not reading.choose(LISTED_COMMA)
        else:
            listed = bool(reading.choose(BRACKETED_COMMA))
        if listed:
            pieces = re.split("(,)", text)
    elif re.fullmatch("[0-9]+e[-+][1-9]", text) and reading.choose(LETTER_E):
        pieces = re.split("(e)([-+])", text)
    if len(pieces) == 1:
        yield token
        return
    for piece in pieces:
        kind = {",": "COMMA", "e": "NAME", "+": "SIGN", "-": "SIGN"}.get(piece, "NUMBER")
        yield replace(token, kind=kind, text=piece)
