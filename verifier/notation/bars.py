"""What each upright bar does: it opens, closes, conditions, or evaluates what stands before it."""

from dataclasses import replace

from verifier.exact.limits import MAX_NESTING, too_deep
from verifier.notation.readings import BAR_REACH, CONSTANT_BEFORE_BAR, Reading
from verifier.notation.scanner import Token

OPENERS = frozenset(("OPEN", "LBRACE", "LEFT", "MATRIX", "CASES"))
CLOSERS = frozenset(("CLOSE", "RBRACE", "RIGHT", "ENDMATRIX"))
OPERAND_ENDS = CLOSERS | {"NUMBER", "NAME", "WORDS", "POSTFIX", "LABEL", "BRACED"}
_BEFORE_BAR = OPERAND_ENDS | {"DOTS"}
_BOUNDS = frozenset(("RELATION", "COMMA", "GIVEN", "COLON", "COLUMN", "ROW"))
_SCRIPTS = frozenset(("BELOW", "ABOVE", "UNDER", "CARET"))


def face_bars(places: list[int], tokens: list[Token]) -> None:
    """Settle the bars that stand directly in one bracket. One that evaluates becomes an AT."""
    if len(places) == 1:
        _name_lone_signs(places[0], tokens)
    mids = [one for one in places if tokens[one].kind == "GIVEN" and not _is_scripted(tokens, one)]
    if all(_ends_operand(tokens, place - 1) for place in mids):  # or else \mid is used as a fence
        places = [place for place in places if place not in mids]
    if not (len(places) > 1 and _face_doubled(places, tokens)):
        _face([(place, "") for place in places], tokens)


def _name_lone_signs(bar: int, tokens: list[Token]) -> None:
    """The result of a test, as in `P(+ | D)` and `P(D | -)`."""
    if bar > 1 and (tokens[bar - 2].kind, tokens[bar - 1].kind) == ("OPEN", "SIGN"):
        tokens[bar - 1] = replace(tokens[bar - 1], kind="NAME")
    if bar == len(tokens) - 2 and tokens[-1].kind == "SIGN":
        tokens[-1] = replace(tokens[-1], kind="NAME")


def _is_scripted(tokens: list[Token], place: int) -> bool:
    return place + 1 < len(tokens) and tokens[place + 1].kind in _SCRIPTS


def _ends_operand(tokens: list[Token], place: int) -> bool:
    while place > 0 and tokens[place].kind == "SPENT":
        place -= 1
    return place >= 0 and tokens[place].kind in _BEFORE_BAR


def _face_doubled(places: list[int], tokens: list[Token]) -> bool:
    """Read `||` as one double bar, if all the bars then pair off."""
    bars: list[tuple[int, str]] = []
    for place in places:
        is_second = bars and bars[-1] == (place - 1, "") and tokens[place].text == "abs"
        if is_second and tokens[place - 1].text == "abs":
            bars[-1] = (place - 1, "norm")
        else:
            bars.append((place, ""))
    if len(bars) == len(places):
        return False
    saved = [tokens[place] for place in places]
    for place, text in bars:
        if text:
            tokens[place + 1] = replace(tokens[place + 1], kind="SPENT")
    if _face(bars, tokens):
        return True
    for place, token in zip(places, saved, strict=True):
        tokens[place] = token
    return False


def _face(bars: list[tuple[int, str]], tokens: list[Token]) -> bool:
    """Say whether the bars pair off."""
    opened: list[str] = []
    for count, (place, double) in enumerate(bars):
        token = tokens[place]
        text = double or ("abs" if token.kind == "GIVEN" else token.text)
        after_operand = _ends_operand(tokens, place - 1)
        if after_operand and opened[-1:] == [text]:
            kind = "RIGHT"
            opened.pop()
        elif after_operand and _is_scripted(tokens, place) and not opened:
            kind = "AT"
        elif after_operand and (len(bars) - count) % 2 and not opened:
            kind = "GIVEN"
        else:
            kind = "LEFT"
            opened.append(text)
        tokens[place] = Token(kind, text, token.start, token.end)
    return not opened


def with_evaluated_parts(tokens: list[Token], reading: Reading) -> list[Token]:
    r"""Put fences around what each evaluation bar applies to, as `\left.` does."""
    fenced: list[Token] = []
    count = 0
    for place, token in enumerate(tokens):
        if token.kind == "AT":
            if (count := count + 1) > MAX_NESTING:
                raise too_deep()
            named = [one for one in tokens[place + 3 : place + 5] if one.text == "="]
            start = _reach(fenced, tokens[place + 3].text if named else "", reading)
            fenced.insert(start, Token("LEFT", "at", fenced[start].start, fenced[start].start))
            fenced.append(Token("RIGHT", "at", token.start, token.end))
        elif token.kind != "SPENT":
            fenced.append(token)
    return fenced


def _reach(tokens: list[Token], variable: str, reading: Reading) -> int:
    """Where the part starts: with the last term, or with the first that has no value of its own."""
    starts = _term_starts(tokens)
    first, last = starts[-1], starts[0]
    if first == last:
        return last
    earlier, latest = (
        {token.text for token in part if token.kind == "NAME"}
        for part in (tokens[first:last], tokens[last:])
    )
    if earlier & ({variable} if variable else latest):
        return last if reading.choose(BAR_REACH) else first
    return first if reading.choose(CONSTANT_BEFORE_BAR) else last


def _term_starts(tokens: list[Token]) -> list[int]:
    """Of the terms at the end, from the last one back to an integral or another such bar."""
    starts: list[int] = []
    depth = 0
    for place in reversed(range(len(tokens))):
        token = tokens[place]
        is_worked = token.kind == "DIFFERENTIAL" or (token.kind, token.text) == ("RIGHT", "at")
        if not depth and is_worked and starts:
            return starts
        depth += (token.kind in CLOSERS) - (token.kind in OPENERS)
        if depth < 0 or (not depth and token.kind in _BOUNDS):
            return [*starts, place + 1]
        if not depth and token.kind == "INTEGRAL":
            return [*starts, min(_after_limits(tokens, place + 1), len(tokens) - 1)]
        if not depth and token.kind == "SIGN" and _ends_operand(tokens, place - 1):
            starts.append(place + 1)
    return [*starts, 0]


def _after_limits(tokens: list[Token], place: int) -> int:
    depth = 0
    while place < len(tokens):
        kind = tokens[place].kind
        if not (depth or kind in _SCRIPTS or tokens[place - 1].kind in _SCRIPTS):
            break
        depth += (kind in OPENERS) - (kind in CLOSERS)
        place += 1
    return place
