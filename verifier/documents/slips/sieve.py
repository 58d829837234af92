"""What the tokens of a side show without a parse, which few sides then need."""

from verifier.documents.slips.letters import ARGUMENTS, VARIABLES, letters_of
from verifier.documents.splitting.chains import Side
from verifier.notation.scanner import Token
from verifier.notation.terminals import CLOSERS, OPENERS

_LONGEST_TWIN = 30
# How many tokens after a sum sign its index is looked for.
_REACH = 60


def may_misuse_a_variable(tokens: list[Token]) -> bool:
    return any(
        token.kind == "INTEGRAL"
        or (token.kind == "BIG" and not _uses_its_index(tokens[place + 1 : place + _REACH]))
        for place, token in enumerate(tokens)
    )


def _uses_its_index(following: list[Token]) -> bool:
    """Whether the first term has the index, before any other sum sign takes it for its own."""
    scripts = [place for place, token in enumerate(following[:-2]) if token.kind == "BELOW"]
    if not scripts:
        return True
    index, depth, is_in_limit = following[scripts[0] + 2].text, 0, False
    letters = letters_of([index])
    for place, token in enumerate(following):
        if not depth and token.kind != "LBRACE":
            is_in_limit = token.kind in ("BELOW", "ABOVE")
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
        if depth < 0 or (not depth and token.kind in ("SIGN", "COMMA", "RELATION")):
            return False
        if token.kind == "NAME" and place != scripts[0] + 2:
            if place - 2 in scripts and token.text == index:
                return False
            if not is_in_limit and letters & letters_of([token.text]):
                return True
    return False


def may_hold_twins(tokens: list[Token]) -> bool:
    """Whether the same symbols stand on either side of a minus sign."""
    texts = [token.text for token in tokens]
    return any(
        texts[place - size] == texts[place + 1]
        and texts[place - size : place] == texts[place + 1 : place + 1 + size]
        for place, text in enumerate(texts[:-1])
        if text == "-"
        for size in range(1, min(place, _LONGEST_TWIN) + 1)
    )


def is_applied(side: Side) -> bool:
    """Whether it opens as a call or a power does."""
    return len(side.tokens) > 3 and side.tokens[1].kind in ("OPEN", "CARET")


def may_be_out_of_range(side: Side) -> bool:
    """Whether it may be a number outside [0, 1], as far as its first token shows."""
    tokens = side.tokens
    if not tokens or side.doubt or side.next_word or tokens[0].text.startswith(("0", ".")):
        return False
    return len(tokens) < 9 and side.is_arithmetic and side.text != "1"


def may_lack_argument(head: Side, formula: Side) -> bool:
    arguments = ARGUMENTS.intersection(token.text for token in head.tokens[2:])
    if not arguments or not formula.tokens:
        return False
    names = {token.text for token in formula.tokens if token.kind == "NAME"}
    return formula.tokens[0].text == "cases" or bool(arguments - names and names & VARIABLES)
