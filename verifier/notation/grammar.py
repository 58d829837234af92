"""The one grammar, for LaTeX and for typed formulas."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import lark

from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.limits import MAX_TOKENS
from verifier.exact.reading import shown
from verifier.notation.builder import build
from verifier.notation.numerals import read_numeral
from verifier.notation.readings import Reading
from verifier.notation.scanner import Token
from verifier.notation.terminals import terminals
from verifier.notation.tokens import tokenize
from verifier.notation.tree import Label, Node

# Conflicts are settled by shifting, so a sum's body and an exponent reach as far as they can.
GRAMMAR = """
start: items [_GIVEN items]
items: item (_COMMA item)*
?item: either | either _COLON either -> pair
?either: both (_OR both)*
?both: negation (_AND negation)*
?negation: relation | _NOT negation -> denial
?relation: sum (RELATION sum)*
?sum: term (SIGN term)*
?term: signed ((TIMES | DIVIDE | MOD) signed)*
?signed: run | SIGN signed
?run: factor+ indexed? | indexed
indexed: BIG limits term
?factor: atom | factor POSTFIX -> postfix | factor _CARET exponent -> power
?exponent: atom | atom _CARET exponent -> power | SIGN exponent -> signed
    | FUNCTION bracket -> applied
?atom: NUMBER -> number | NAME -> name | LABEL -> label | bracket | group
    | FUNCTION [BELOW group] -> function
    | FRACTION group group -> fraction
    | ROOT [BELOW group] group -> root
    | LEFT sum RIGHT -> fenced
    | INTEGRAL limits [sum] _DIFFERENTIAL NAME -> integral
    | MATRIX cells (_ROW cells)* _ENDMATRIX -> matrix
bracket: OPEN [items [_GIVEN items]] CLOSE
group: _LBRACE items [INFIX items] _RBRACE | BRACED -> number
limits: ((BELOW | ABOVE) group)*
cells: sum (_COLUMN sum)*
%declare NUMBER NAME LABEL FUNCTION FRACTION ROOT BIG INTEGRAL MATRIX INFIX RELATION SIGN TIMES
%declare DIVIDE MOD POSTFIX OPEN CLOSE LEFT RIGHT BELOW ABOVE _LBRACE _RBRACE _CARET _COMMA _COLON
%declare _GIVEN _OR _AND _NOT _DIFFERENTIAL _ROW _COLUMN _ENDMATRIX BRACED
"""
_LONGEST_INDEX = 100
_PUNCTUATION = {word[1:]: word for word in GRAMMAR.split() if word[0] == "_" and word.isupper()}


class Unreadable(VerifierError):
    """The text is not a formula of the grammar. `token` is where it stops being one."""

    def __init__(self, message: str, token: Token | None = None) -> None:
        super().__init__(message)
        self.token = token


def parse(
    text: str, *, typed: bool = True, words: Collection[str] = (), reading: Reading | None = None
) -> Node:
    """The tree of a formula. Typed input may hold LaTeX too.

    >>> parse("2^10") == parse("2^{10}", typed=False)
    True
    """
    try:
        return parse_tokens(tokenize(text, typed=typed, words=words), reading or Reading())
    except Unreadable as error:
        token = error.token
        problem = (
            f"{shown(text[token.start : token.end])} at character {token.start + 1} is not expected"
            if token
            else str(error)
        )
        raise Unreadable(f"cannot read {shown(text)}: {problem}", token) from None


def parse_tokens(tokens: Sequence[Token], reading: Reading) -> Node:
    """The tree of all the tokens, under one reading."""
    if len(tokens) > MAX_TOKENS:
        raise LimitExceeded(f"the expression is past the limit of {MAX_TOKENS:,} symbols")
    if len(tokens) == 1 and tokens[0].kind == "NUMBER":  # half of all sides are one numeral
        return read_numeral(tokens[0].text, reading, (tokens[0].start, tokens[0].end))
    stream: Any = terminals(tokens, reading)
    try:
        return build(_parser().parse(stream), reading, _index)
    except lark.UnexpectedToken as error:
        if error.token.type == "$END":
            raise Unreadable("it ends too soon; look for an open bracket or a last sign") from None
        token = error.token.value
        raise Unreadable(f"{shown(token.text)} is not expected there", token) from None


@lru_cache(maxsize=4096)
def _index(subscript: str) -> Node:
    """A subscript is read as TeX reads it, letter by letter."""
    with suppress(VerifierError):
        if len(subscript) <= _LONGEST_INDEX:
            return parse_tokens(tokenize(subscript.replace(",", ", ")), Reading())
    return Label(subscript)


class _Feeder(lark.lexer.Lexer):
    def __init__(self, _: object) -> None:
        pass

    def lex(self, tokens: Sequence[Token]) -> Iterator[lark.Token]:  # type: ignore[override]
        for token in tokens:
            terminal = lark.Token(_PUNCTUATION.get(token.kind, token.kind), token.text)
            terminal.value = token
            yield terminal


@cache
def _parser() -> lark.Lark:
    # The table is kept beside this module's bytecode, where only its owner can write.
    table = Path(cache_from_source(__file__)).with_suffix(".lalr")
    with suppress(OSError):
        table.parent.mkdir(exist_ok=True)
    return lark.Lark(GRAMMAR, parser="lalr", lexer=_Feeder, cache=str(table))
