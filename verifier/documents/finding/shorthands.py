r"""A document's own ways to write a delimiter or a relation, such as `\be ... \ee`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from verifier.documents.finding.definitions import Definition, Preamble
from verifier.documents.finding.formulas import (
    PLAIN_ENVIRONMENTS,
    RELATION_SIGN,
    Delimiters,
    end_of,
)

_OPENER = rf"\\begin\{{(?:{PLAIN_ENVIRONMENTS})\*?\}}|\\[(\[]"
_CLOSER = rf"\\end\{{(?:{PLAIN_ENVIRONMENTS})\*?\}}|\\[)\]]"
_LAYOUT = r"(?:\s|\\(?:displaystyle|nonumber|notag)\b|\\(?:label|tag)\{[^{}]*\})*+"
_OPENS = re.compile(rf"(?<!\\)({_OPENER}|\$\$){_LAYOUT}\Z")
_CLOSES = re.compile(rf"{_LAYOUT}({_CLOSER})")
_WRAPS = re.compile(
    rf"(?<!\\)(?:{_OPENER}|\$|\\ensuremath\{{){_LAYOUT}#([1-9]){_LAYOUT}(?:{_CLOSER}|\$|\}}\s*\Z)"
)
_VERBATIM = re.compile(r"\\[vV]erbatim(?:Environment)?(?![A-Za-z])")
_MACROS_OVER_A_SIGN = 3


def relation_signs(preambles: Sequence[Preamble]) -> re.Pattern[str]:
    """What shows that a formula may state a relation: a sign, or a macro that holds one."""
    bodies = [(definition.name, body) for definition, body in _macros(preambles)]
    pattern = RELATION_SIGN
    for _ in range(_MACROS_OVER_A_SIGN):
        if names := {name for name, body in bodies if pattern.search(body)}:
            macros = "|".join(map(re.escape, sorted(names)))
            pattern = re.compile(f"{RELATION_SIGN.pattern}|(?:{macros})(?![A-Za-z])")
    return pattern


def own_delimiters(preambles: Sequence[Preamble]) -> Delimiters:
    """The macros and environments that open, close, wrap or hide formulas."""
    delimiters = Delimiters()
    openers: dict[str, str] = {}
    closers: dict[str, list[str]] = defaultdict(list)
    for definition, body in _macros(preambles):
        name, macro = definition.name, definition.macro
        if macro.parameters:
            if (wraps := _WRAPS.search(body)) and (macro.default is None or wraps[1] != "1"):
                delimiters.wrappers[name] = int(wraps[1]) - (macro.default is not None)
            continue
        # A macro for `$$` could as well be the end of a formula.
        if (opens := _OPENS.search(body)) and opens[1] != "$$":
            openers[name] = _closer_of(opens[1])
        if closes := _CLOSES.match(body):
            closers[closes[1]].append(rf"{re.escape(name)}(?![A-Za-z])")
    for name, closer in openers.items():
        delimiters.displays[name] = "|".join((re.escape(closer), *closers[closer]))
    for name, macro in (item for one in preambles for item in one.environments.items()):
        if _VERBATIM.search(macro.body or ""):
            delimiters.verbatim[f"\\begin{{{name}}}"] = end_of(name)
        elif not macro.parameters and _OPENS.search(macro.body or ""):
            delimiters.displays[f"\\begin{{{name}}}"] = end_of(name)
    return delimiters


def _macros(preambles: Sequence[Preamble]) -> Iterator[tuple[Definition, str]]:
    for preamble in preambles:
        for statement in preamble.statements:
            if isinstance(statement, Definition) and statement.macro.body:
                yield statement, statement.macro.body


def _closer_of(opener: str) -> str:
    return {"\\(": "\\)", "\\[": "\\]"}.get(opener, opener.replace("begin", "end"))
