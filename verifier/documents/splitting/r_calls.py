"""Calls of R's d, p and q functions with numbers for arguments, as calls of the table's own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from verifier.exact.errors import VerifierError
from verifier.exact.r_functions import R_FUNCTIONS, R_LAWS
from verifier.notation.scanner import Token
from verifier.notation.terminals import CLOSERS, OPENERS
from verifier.notation.tokens import tokenize

_WHOLE_CALL = re.compile(rf"\s*(?:1\s*-\s*)?(?:{'|'.join(R_FUNCTIONS)})\s*\(.*\)\s*")
_FIRST = {"d": "x", "p": "q", "q": "p"}
_TRUTHS = {"TRUE": True, "T": True, "FALSE": False, "F": False}
_ARITHMETIC = frozenset(
    [
        "NUMBER",
        "SIGN",
        "TIMES",
        "DIVIDE",
        "CARET",
        "OPEN",
        "CLOSE",
        "LBRACE",
        "RBRACE",
        "FRACTION",
        "ROOT",
        "FUNCTION",
        "COMMA",
    ]
)


class _NotUnderstood(Exception):
    pass


def with_r_calls(tokens: list[Token]) -> list[Token]:
    """A call that is not understood in full is left as it is, and so stays unchecked."""
    tokens = [part for token in tokens for part in _opened(token)]
    for place in reversed(range(1, len(tokens))):
        if (
            place < len(tokens)
            and tokens[place].text == "("
            and (start := _head(tokens, place)) >= 0
        ):
            try:
                arguments, end = _arguments(tokens, place)
                name = "".join(token.text.strip() for token in tokens[start:place])
                span = replace(tokens[start], end=tokens[end].end)
                tokens[start : end + 1] = _call(name, arguments, span)
            except _NotUnderstood:
                continue
    return tokens


def _opened(token: Token) -> list[Token]:
    r"""A whole call may be set as text, as in `\texttt{pnorm(1.96)}`."""
    if token.kind != "WORDS" or not _WHOLE_CALL.fullmatch(token.text):
        return [token]
    as_words = re.sub(r"[A-Za-z][A-Za-z0-9.]*", r"\\text{\g<0>}", token.text)
    try:
        return [replace(part, start=token.start, end=token.end) for part in tokenize(as_words)]
    except VerifierError:
        return [token]


def _head(tokens: list[Token], bracket: int) -> int:
    """Where the name before a bracket starts, if it is one of R's; or -1."""
    start = bracket - 1
    if tokens[start].kind != "WORDS":  # it may be set letter by letter
        while (
            start
            and tokens[start - 1].kind == "NAME"
            and tokens[start - 1].end == tokens[start].start
        ):
            start -= 1
    name = "".join(token.text.strip() for token in tokens[start:bracket])
    is_differential = name in ("dt", "df") and tokens[start].kind != "WORDS"
    return start if name in R_FUNCTIONS and not is_differential else -1


def _arguments(tokens: list[Token], bracket: int) -> tuple[list[list[Token]], int]:
    arguments: list[list[Token]] = [[]]
    depth = 0
    for place in range(bracket + 1, len(tokens)):
        depth += (tokens[place].kind in OPENERS) - (tokens[place].kind in CLOSERS)
        if depth < 0:
            return arguments, place
        for token in _without_comma(tokens[place]) if depth == 0 else [tokens[place]]:
            if token.kind == "COMMA" and depth == 0:
                arguments.append([])
            else:
                arguments[-1].append(token)
    raise _NotUnderstood


def _without_comma(token: Token) -> Iterator[Token]:
    """R has no comma in a number, so `70,3` is two arguments. `0,05` was not written for R."""
    if token.kind != "NUMBER":
        yield token
        return
    if re.search(r",0\d|;", token.text):
        raise _NotUnderstood
    for part in re.split("(,)", token.text):
        yield replace(token, kind="COMMA" if part == "," else "NUMBER", text=part)


def _call(name: str, arguments: list[list[Token]], span: Token) -> list[Token]:
    def made(*parts: str | list[Token]) -> list[Token]:
        lists = (tokenize(part) if isinstance(part, str) else part for part in parts)
        own = {id(token) for part in parts if not isinstance(part, str) for token in part}
        return [
            t if id(t) in own else replace(t, start=span.start, end=span.end)
            for one in lists
            for t in one
        ]

    kind, law = name[0], R_LAWS[name[1:]]
    named: dict[str, list[Token]] = {}
    unnamed = []
    for argument in arguments:
        texts = [token.text.strip() for token in argument]
        if "=" in texts:
            named["".join(texts[: texts.index("=")])] = argument[texts.index("=") + 1 :]
        else:
            unnamed.append(argument)
    tail = "".join(token.text.strip() for token in named.pop("lower.tail", made(r"\text{T}")))
    if name[1:] == "gamma" and "rate" not in named and "scale" in named:
        named["rate"] = made("1/(", named.pop("scale"), ")")
    values = []
    for word, default in {_FIRST[kind]: "", **law.arguments}.items():
        values.append(named.pop(word, []) or (unnamed.pop(0) if unnamed else made(default)))
    is_numeric = all(value and {t.kind for t in value} <= _ARITHMETIC for value in values)
    if named or unnamed or not is_numeric or tail not in _TRUTHS:
        raise _NotUnderstood
    if not _TRUTHS[tail] and kind == "q":
        values[0] = made("1-(", values[0], ")")
    listed = [part for value in values for part in (",", value)][1:]
    call = made([replace(span, kind="FUNCTION", text=name, script="")], "(", *listed, ")")
    return made("(1-", call, ")") if not _TRUTHS[tail] and kind == "p" else call
