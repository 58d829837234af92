"""The one grammar, for LaTeX and for typed formulas."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache

from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.limits import MAX_TOKENS
from verifier.exact.reading import shown
from verifier.notation.automaton import Automaton, UnexpectedToken
from verifier.notation.builder import Builder
from verifier.notation.dots import filled
from verifier.notation.names import plain
from verifier.notation.numerals import read_numeral
from verifier.notation.readings import Reading
from verifier.notation.scanner import Token
from verifier.notation.terminals import terminals
from verifier.notation.tokens import tokenize
from verifier.notation.tree import Label, Node, rewrite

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
term: signed ((TIMES | DIVIDE | MOD) signed)*
?signed: run | SIGN signed
?run: factor | factor factor+ indexed? | factor indexed | indexed
indexed: BIG limits term
?factor: atom | factor POSTFIX -> postfix | factor _CARET exponent -> power
    | factor _UNDER group -> component
?exponent: atom | atom _CARET exponent -> power | SIGN exponent -> signed
    | FUNCTION bracket -> applied
?atom: NUMBER -> number | NAME -> name | LABEL -> label | DOTS -> dots | bracket | group
    | FUNCTION [BELOW group] -> function
    | FRACTION group group -> fraction
    | ROOT [BELOW group] group -> root
    | LEFT items RIGHT -> fenced
    | INTEGRAL limits [sum] _DIFFERENTIAL NAME -> integral
    | MATRIX cells (_ROW cells)* _ENDMATRIX -> matrix
    | CASES case (_ROW case)* _ENDMATRIX -> cases
bracket: OPEN [items [_GIVEN items]] CLOSE
group: _LBRACE items [INFIX items] _RBRACE | BRACED -> number
limits: ((BELOW | ABOVE) group)*
case: sum [_COLUMN items]
cells: sum (_COLUMN sum)*
%declare NUMBER NAME LABEL FUNCTION FRACTION ROOT BIG INTEGRAL MATRIX INFIX RELATION SIGN TIMES
%declare DIVIDE MOD POSTFIX OPEN CLOSE LEFT RIGHT BELOW ABOVE _LBRACE _RBRACE _CARET _COMMA _COLON
%declare _GIVEN _OR _AND _NOT _DIFFERENTIAL _ROW _COLUMN _ENDMATRIX BRACED _UNDER DOTS CASES
"""
_LONGEST_INDEX = 100
# What stands in a subscript for an index that has been summed out, as in `n_{i+}`.
_PLACEHOLDER = re.compile(
    r"\\bullet\b|(?<![0-9])\\cdot\b|\\cdot\s*$|(?<![0-9.])\.(?![0-9]|\.\.)|\.$|^\+(?=.)|(?<=.)\+$"
)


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


def parse_tokens(tokens: Sequence[Token], reading: Reading, *, keeps_dots: bool = False) -> Node:
    """The tree of all the tokens, under one reading. Dots are filled in, or else refused."""
    if len(tokens) > MAX_TOKENS:
        raise LimitExceeded(f"the expression is past the limit of {MAX_TOKENS:,} symbols")
    if len(tokens) == 1 and tokens[0].kind == "NUMBER":  # half of all sides are one numeral
        return read_numeral(tokens[0].text, reading, (tokens[0].start, tokens[0].end))
    builder = Builder(reading, _index)
    try:
        tree = _automaton().parse(terminals(tokens, reading), builder)
    except UnexpectedToken as error:
        if (token := error.token) is None:
            raise Unreadable("it ends too soon; look for an open bracket or a last sign") from None
        raise Unreadable(f"{shown(token.text)} is not expected there", token) from None
    tree = builder.validated(tree, len(tokens))
    return filled(tree) if builder.has_dots and not keeps_dots else tree


@lru_cache(maxsize=4096)
def _index(subscript: str) -> Node:
    """A subscript is read as TeX reads it, letter by letter."""
    with suppress(VerifierError):
        if len(subscript) <= _LONGEST_INDEX:
            text = _PLACEHOLDER.sub("•", subscript).replace(",", ", ")
            tree = parse_tokens(tokenize(text), Reading())
            return rewrite(tree, lambda node: replace(node, span=None))
    return Label(plain(subscript))


@cache
def _automaton() -> Automaton:
    return Automaton(GRAMMAR, Builder)
