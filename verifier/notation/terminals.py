"""Settles the tokens whose part depends on their neighbours: bars, and commas between digits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from verifier.notation.numerals import is_grouped
from verifier.notation.readings import BRACKETED_COMMA, LETTER_E, LISTED_COMMA, Reading
from verifier.notation.scanner import Token
from verifier.notation.symbols import KEYWORDS

OPENERS = frozenset(("OPEN", "LBRACE", "LEFT", "MATRIX"))
CLOSERS = frozenset(("CLOSE", "RBRACE", "RIGHT", "ENDMATRIX"))
OPERAND_ENDS = CLOSERS | {"NUMBER", "NAME", "WORDS", "POSTFIX", "LABEL"}


def terminals(tokens: Sequence[Token], reading: Reading) -> list[Token]:
    """The tokens as the grammar takes them."""
    settled: list[Token] = []
    # For each open bracket: the bars directly inside it, and how a comma reads there.
    bars: list[list[int]] = [[]]
    in_list: list[bool | None] = [None]
    for token in tokens:
        kind = token.kind
        if kind in OPENERS:
            bars.append([])
            in_list.append(_opens_list(token, settled))
        elif kind in CLOSERS and len(bars) > 1:
            if kind == "CLOSE" and settled[-1].kind == "COMMA":
                settled.pop()
            _face_bars(bars.pop(), settled)
            in_list.pop()
        elif kind == "BAR":
            bars[-1].append(len(settled))
        elif token.text == ";" and kind == "STOP" and in_list[-1] is not None:
            token = replace(token, kind="COMMA")
        elif token.text == "≔" and kind == "ARROW":
            token = replace(token, kind="RELATION", text="=")
        elif token.text == "→" and kind == "ARROW":
            token = replace(token, kind="RELATION")
        elif kind == "WORDS":
            word = token.text.strip()
            token = Token(*KEYWORDS.get(word, ("NAME", word)), token.start, token.end)
        elif kind == "NUMBER":
            # The parts of a multinomial coefficient are a list in a second argument.
            may_be_parts = token.text.count(",") > 1 and _opens_second_argument(settled)
            settled += _numeral(token, False if may_be_parts else in_list[-1], reading)
            continue
        if kind not in ("GAP", "CURRENCY"):
            settled.append(token)
    _face_bars(bars[0], settled)
    return _with_braced_numerals(settled)


def _with_braced_numerals(tokens: list[Token]) -> list[Token]:
    """Most arguments are one numeral. As one terminal it spares the parser a dozen steps."""
    joined: list[Token] = []
    for token in tokens:
        is_short = token.kind == "RBRACE" and len(joined) > 1 and joined[-2].kind == "LBRACE"
        if is_short and (last := joined[-1]).kind == "NUMBER":
            joined[-2:] = [Token("BRACED", last.text, last.start, last.end)]
        else:
            joined.append(token)
    return joined


def _opens_list(token: Token, before: Sequence[Token]) -> bool | None:
    """True for the arguments of a function of several, False for other brackets, else None."""
    if token.kind != "OPEN":
        return None
    if not before:
        return False
    last = before[-1]
    return last.kind == "NAME" or last.text in ("max", "min", "gcd", "lcm", "binom")


def _opens_second_argument(before: Sequence[Token]) -> bool:
    return [token.kind for token in before[-2:]] == ["RBRACE", "LBRACE"]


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


def _face_bars(places: list[int], tokens: list[Token]) -> None:
    """Make each bar of one bracket open, close or condition."""
    opened = 0
    for count, place in enumerate(places):
        after_operand = place > 0 and tokens[place - 1].kind in OPERAND_ENDS
        if after_operand and opened:
            kind, opened = "RIGHT", opened - 1
        elif after_operand and (len(places) - count) % 2:
            kind = "GIVEN"
        else:
            kind, opened = "LEFT", opened + 1
        tokens[place] = replace(tokens[place], kind=kind)
