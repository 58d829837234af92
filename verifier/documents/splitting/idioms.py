"""Informal notation in a side. Each rewriting that is a guess comes with a doubt."""

import re
from dataclasses import replace

from verifier.documents.doubts import Doubt
from verifier.notation.scanner import Token
from verifier.notation.terminals import OPERAND_ENDS
from verifier.notation.tokens import tokenize

_IDIOM_LETTER = re.compile("x|e|pi|C(?:_[0-9]{1,6})?")
_SIGNED_NUMBER = "(?:SIGN )?NUMBER(?: POSTFIX)?"
_BARE_PAIR = re.compile(f"{_SIGNED_NUMBER} COMMA {_SIGNED_NUMBER}(?= WORDS$|$)")
_MAY_BE_SIGNS = ("NAME", "WORDS", "STOP")
# What stands between two operands: its kind and text when read as a sign, and the doubt.
_SIGNS = {
    "x": ("TIMES", "*", Doubt.X_AS_TIMES),
    ".": ("TIMES", ".", Doubt.POINT_AS_TIMES),
    "of": ("TIMES", "*", Doubt.OF_AS_TIMES),
    "to": ("COMMA", ",", None),
    "in": ("DIVIDE", "/", Doubt.ODDS_IN_WORDS),
    "out of": ("DIVIDE", "/", Doubt.ODDS_IN_WORDS),
}


def may_hold_idioms(tokens: list[Token]) -> bool:
    """Only arithmetic does, so any other letter rules them out."""
    return all(token.kind != "NAME" or _IDIOM_LETTER.fullmatch(token.text) for token in tokens)


def with_idioms(tokens: list[Token]) -> tuple[list[Token], Doubt | None]:
    r"""Read `5 x 4`, `1 in 36`, `3 to 7`, `C(5, 2)`, `3 1/2` and `\{1 + 2\}`, with any doubt."""
    sign_doubt = letter_doubt = None
    if any(token.kind in _MAY_BE_SIGNS for token in tokens):
        tokens, sign_doubt = _with_signs(tokens)
        tokens, letter_doubt = _with_binomials(tokens)
    kinds = [token.kind for token in tokens]
    if "OPEN" in kinds and {"COMMA", "BAR", "LEFT", "RELATION", "NAME"}.isdisjoint(kinds):
        tokens = [_as_round_bracket(token) for token in tokens]
    if kinds == ["NUMBER", "NUMBER", "DIVIDE", "NUMBER"]:
        tokens = [tokens[0], *_spelt("+", tokens[1]), *tokens[1:]]
        sign_doubt = Doubt.MIXED_NUMBER
    elif "COMMA" in kinds and (pair := _BARE_PAIR.match(" ".join(kinds))):
        end = len(pair[0].split())
        ends = [*_spelt("(", tokens[0]), *tokens[:end], *_spelt(")", tokens[end - 1])]
        tokens = ends + tokens[end:]
    return tokens, sign_doubt or letter_doubt


def _spelt(latex: str, source: Token) -> list[Token]:
    return [replace(source, kind=token.kind, text=token.text) for token in tokenize(latex)]


def _as_round_bracket(token: Token) -> Token:
    if token.kind in ("OPEN", "CLOSE") and token.text in "{}":
        return replace(token, text="(" if token.kind == "OPEN" else ")")
    return token


def _with_signs(tokens: list[Token]) -> tuple[list[Token], Doubt | None]:
    read, doubt = list(tokens), None
    for place, token in enumerate(tokens[1:-1], 1):
        if token.kind not in _MAY_BE_SIGNS or token.text.strip() not in _SIGNS:
            continue
        word, before, after = token.text.strip(), tokens[place - 1], tokens[place + 1]
        starts = {".": ("OPEN", "FRACTION"), "to": ("NUMBER", "SIGN")}.get(word, ("NUMBER",))
        if before.kind in OPERAND_ENDS and after.kind in starts:
            kind, text, guess = _SIGNS[word]
            read[place] = replace(token, kind=kind, text=text)
            is_spaced = before.end < token.start and token.end < after.start
            if not ((word == "x" and is_spaced) or (word, before.text) == ("of", "%")):
                doubt = doubt or guess
    return read, doubt


def _with_binomials(tokens: list[Token]) -> tuple[list[Token], Doubt | None]:
    """`C(5, 2)`; and `C_5^2`, whose numbers stand either way round from country to country."""
    read: list[Token] = []
    doubt, place = None, 0
    while place < len(tokens):
        token = tokens[place]
        place += 1
        if token.kind == "NAME" and token.text[0] == "C":
            kinds = [following.kind for following in tokens[place : place + 4]]
            if token.text == "C" and kinds[:2] == ["OPEN", "NUMBER"]:
                token, doubt = replace(token, kind="FUNCTION", text="binom"), Doubt.C_AS_BINOMIAL
            elif token.text != "C" and kinds == ["CARET", "LBRACE", "NUMBER", "RBRACE"]:
                numbers = (token.text[2:], tokens[place + 2].text)
                chosen, size = sorted(numbers, key=lambda digits: (len(digits), digits))
                if size.isdecimal() and size not in ("0", "1", "2"):
                    read += _spelt(rf"\binom{{{size}}}{{{chosen}}}", token)
                    doubt, place = Doubt.C_AS_BINOMIAL, place + 4
                    continue
        read.append(token)
    return read, doubt
