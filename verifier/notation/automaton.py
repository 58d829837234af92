"""Runs the LALR table that lark makes of a grammar, and builds each node as its rule is reduced."""

import marshal
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import cache_from_source
from operator import itemgetter
from pathlib import Path
from typing import Any

from verifier.notation.scanner import Token

_END = Token("$END", "", 0, 0)
# For each state, what a symbol leads to: a state, or the complement of the number of a rule.
States = list[dict[str, int]]
# What a rule makes, of how many symbols, by which method, and of which of them. A position
# past the symbols stands for None. The last says which position holds a repetition, if any does.
Production = tuple[str, int, str, tuple[int, ...], int | None]
ParseTable = tuple[States, list[Production], int, int]
_PASS, _GATHER = "", "*"


class UnexpectedToken(Exception):
    """`token` is None at the end of the input."""

    def __init__(self, token: Token | None) -> None:
        self.token = token


class Automaton:
    """`methods` has one method for each rule, which takes what lark's transformer would."""

    def __init__(self, grammar: str, methods: type) -> None:
        self._states, self._rules, self._start, self._end = _table(grammar)
        self._reductions = [
            (origin, size, _callback(methods, method, size, kept, repeated))
            for origin, size, method, kept, repeated in self._rules
        ]
        self._jumps: list[dict[tuple[str, str], int]] = [{} for _ in self._states]

    def parse(self, tokens: Sequence[Token], builder: object) -> Any:
        states, reductions, jumps, end = self._states, self._reductions, self._jumps, self._end
        state = self._start
        stack = [state]
        values: list[Any] = []
        for token in (*tokens, _END):
            kind = token.kind
            while (action := states[state].get(kind)) is not None and action < 0:
                origin, size, callback = reductions[~action]
                if size == 1:
                    values[-1] = callback(builder, values[-1])
                    stack.pop()
                else:
                    first = len(values) - size
                    values[first:] = (callback(builder, *values[first:]),)
                    del stack[first + 1 :]
                below = stack[-1]
                state = jumps[below].get((origin, kind), -1)
                if state < 0:
                    state = jumps[below][origin, kind] = self._jump(below, origin, kind)
                if state == end and token is _END:
                    return values[0]
                stack.append(state)
            if action is None:
                break
            stack.append(state := action)
            values.append(token)
        raise UnexpectedToken(None if token is _END else token)

    def _jump(self, below: int, symbol: str, ahead: str) -> int:
        """The state after a symbol, and after all the rules that would only rename it."""
        while True:
            state = self._states[below][symbol]
            action = self._states[state].get(ahead, 0)
            if action >= 0 or self._rules[~action][1:3] != (1, _PASS):
                return state
            symbol = self._rules[~action][0]


def _callback(
    methods: type, method: str, size: int, kept: tuple[int, ...], repeated: int | None
) -> Callable[..., Any]:
    if method == _PASS:
        return lambda _, *parts: parts[kept[0]]
    if method == _GATHER:
        if repeated is None:
            return lambda _, *parts: [parts[place] for place in kept]
        return lambda _, *parts: parts[0].__iadd__([parts[place] for place in kept[1:]])
    function: Callable[..., Any] = getattr(methods, method)
    if repeated is None and kept == tuple(range(size)):
        return function
    pick = itemgetter(*kept, size)
    if repeated is None:
        return lambda builder, *parts: function(builder, *pick((*parts, None))[:-1])

    def spread(builder: object, *parts: Any) -> Any:
        picked = pick((*parts, None))
        return function(builder, *picked[:repeated], *picked[repeated], *picked[repeated + 1 : -1])

    return spread


def _table(grammar: str) -> ParseTable:
    """It is kept beside this module's bytecode, where only its owner can write."""
    path = Path(cache_from_source(__file__)).with_suffix(".lalr")
    key = grammar, os.path.getmtime(__file__)
    with suppress(OSError, EOFError, ValueError, TypeError):
        known, table = marshal.loads(path.read_bytes())
        if known == key:
            return table
    table = _compiled(grammar)
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(marshal.dumps((key, table)))
        draft.replace(path)
    return table


def _compiled(grammar: str) -> ParseTable:
    import lark  # slow to import, and needed only once

    parser = lark.Lark(grammar, parser="lalr", lexer="basic")
    made = parser.parse_interactive("").parser_state.parse_conf
    numbers = {rule: number for number, rule in enumerate(parser.rules)}
    states = [
        {
            # An underscore only says that the token is not passed on.
            str(symbol).lstrip("_") if symbol.isupper() else str(symbol): (
                to if isinstance(to, int) else ~numbers[to]
            )
            for symbol, (_, to) in made.states[state].items()
        }
        for state in range(len(made.states))
    ]
    return states, [_rule(rule) for rule in parser.rules], made.start_state, made.end_state


def _rule(rule: Any) -> Production:
    origin, symbols = str(rule.origin.name), rule.expansion
    places = iter(range(len(symbols)))
    gaps = rule.options.empty_indices or [False] * len(symbols)
    slots = [len(symbols) if is_gap else next(places) for is_gap in gaps]
    names = [*(symbol.name for symbol in symbols), ""]
    kept = tuple(slot for slot in slots if not (names[slot][:1] == "_" and names[slot].isupper()))
    repeated = next((i for i, slot in enumerate(kept) if names[slot].startswith("__")), None)
    if origin.startswith("__"):
        method = _GATHER
    elif rule.options.expand1 and not rule.alias and len(kept) == 1 and repeated is None:
        method = _PASS
    else:
        method = str(rule.alias or origin)
    return origin, len(symbols), method, kept, repeated
