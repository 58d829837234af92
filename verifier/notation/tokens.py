"""Text to tokens, in TeX's way or in the way people type. Nothing with a meaning is dropped."""

import re
from collections.abc import Collection

from verifier.notation import environments, symbols
from verifier.notation.names import decorated, marked, plain
from verifier.notation.scanner import (
    BRACE,
    COMMAND,
    LATEX_WORDS,
    OVERLAY,
    SCRIPT,
    Handler,
    Scanner,
    Token,
)
from verifier.notation.symbols import KEYWORDS, SYMBOLS

# The text of a brace that only groups the base of a power, and that a reader does not see.
UNSEEN_BRACE = "{ "
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_LEADING_NUMBER = re.compile(r"\s*(?:\\\$|-)?[0-9.,]*[0-9](?:\\%)?(?=[ ~]+[A-Za-z])")
_COUNTING = re.compile(
    r"(?:(?<=\{\}[_^])|(?<![\w})\]|][_^]))(\{[0-9]+\}|[0-9])\s*(?:\\!\s*)?"
    r"([CP]|\\(?:mathrm|text)\{[CP]\})_(\{[0-9]+\}|[0-9])"
)
_STAR = re.compile(r"\s*(?:\*|\\ast\b|\\star\b|\{\s*(?:\*|\\ast|\\star)\s*\})")
_DEGREES = re.compile(r"\s*(?:\\circ\b|\{\s*\\circ\s*\})")
_STARRED = re.compile(r"\*")
_OPTION = re.compile(r"\s*\[([^\][]{0,80})\]")
_NO_FENCE = re.compile(r"\s*\.")
_BAR = re.compile(r"\s*(\||\\\||\\[vV]ert\b)")
_ANGLE = re.compile(r"\s*([<>])")
_MORE_SPACES = re.compile(r"(?:\s*(?:\\[;: ]|~))+")
_LETTER = re.compile(r"[^\W\d_]")
_ARITHMETIC = re.compile(r"^[^A-Za-z]*$|=|^\W*(?:[0-9]|\\[dt]?frac|\\sqrt)")
_INDICATED = re.compile(r"\s*(?:[_^(\[]|\\\{|\\left)")
_BLANK = re.compile(r"(?:[\s~]|\\[,;: ]|\\q?quad|\\(?:h?phantom|hspace\*?)\{[^{}]*\})*")
_ROW_END = re.compile(r"[\s.,]*(?:\\\\|\\end\b|\Z)")
_NEGATIONS = {"=": "≠", "∈": "∉", "<": "≥", ">": "≤", "≤": ">", "≥": "<"}
_TAKES_ARGUMENT = frozenset((*symbols.ACCENTS, *symbols.BOLD, *symbols.ALPHABETS, *symbols.TEXT))


def tokenize(text: str, *, typed: bool = False, words: Collection[str] = ()) -> list[Token]:
    """The tokens of a formula. In LaTeX each letter is a name, unless a run of them is in `words`.

    >>> [token.text for token in tokenize(r"0.9^12")]
    ['0.9', '^', '{', '1', '}', '2']
    """
    return Scanner(text, typed, words, _HANDLERS).run()


def _group(scanner: Scanner, _: str) -> None:
    """Braces that are no argument: a set when typed, and in LaTeX mostly invisible."""
    first, start = len(scanner.tokens), scanner.start
    after_operator = scanner.follows("FUNCTION") or (
        scanner.follows("RBRACE") and [t.text for t in scanner.tokens[-5:-3]] == ["log", "_"]
    )
    owner = scanner.tokens[-1] if scanner.tokens else None
    scanner.nested(scanner.group_content)
    inside = scanner.tokens[first:]
    depth, infix = 0, False
    for token in inside:
        depth += (token.kind == "LBRACE") - (token.kind == "RBRACE")
        infix = infix or (depth == 0 and token.kind == "INFIX")
    # As in \Pr{X = 1} = 0.5, where a package supplies the brackets.
    is_event = (
        owner is not None
        and owner.kind in ("NAME", "UNKNOWN")
        and not scanner.text[owner.end : start].strip()
        and any(token.kind == "RELATION" for token in inside[1:])
        and not _ROW_END.match(scanner.text, scanner.position)
    )
    if infix or (len(inside) > 1 and (after_operator or scanner.next_script())):
        opening, closing = "LBRACE", "RBRACE"
    elif is_event or (scanner.typed and not after_operator and not scanner.next_script()):
        opening, closing = "OPEN", "CLOSE"
    else:
        return
    is_unseen = opening == "LBRACE" and not (infix or after_operator)
    scanner.tokens.insert(
        first, Token(opening, UNSEEN_BRACE if is_unseen else "{", start, start + 1)
    )
    scanner.emit(closing, "}")


def _scripted_name(scanner: Scanner) -> Token | None:
    if scanner.follows("NAME") or scanner.follows("WORDS"):
        return scanner.tokens[-1]
    if scanner.scripted and scanner.scripted[1] == len(scanner.tokens):
        return scanner.scripted[0]
    return None


def _superscript(scanner: Scanner, _: str) -> None:
    name = _scripted_name(scanner)
    if name and scanner.take(_STAR):
        name.text, name.end = marked(name.text, "*"), scanner.position
    elif scanner.take(_DEGREES):
        scanner.emit("POSTFIX", "°")
    elif not name and (counting := scanner.take(_COUNTING)):
        _count_selections(scanner, *counting.groups())
    else:
        scanner.emit("CARET", "^")
        if not scanner.typed or scanner.text.startswith(("{", "\\"), scanner.position):
            scanner.argument()
            scanner.scripted = (name, len(scanner.tokens)) if name else None


def _subscript(scanner: Scanner, _: str) -> None:
    if counting := scanner.take(_COUNTING):
        _count_selections(scanner, *counting.groups())
    elif name := _scripted_name(scanner):
        script = scanner.raw_argument()
        name.script = "" if "_" in name.text else script
        name.kind, name.text = "NAME", f"{name.text}_{plain(script)}"
        name.end = scanner.position
    elif scanner.follows("FUNCTION") and scanner.tokens[-1].text == "log":
        scanner.emit("BELOW", "_")
        scanner.argument()
    else:
        subscript = plain(scanner.raw_argument())
        is_euclidean = subscript == "2" and scanner.tokens and scanner.tokens[-1].text == "norm"
        if subscript and not is_euclidean:
            scanner.emit("UNKNOWN", "_" + subscript)


def _count_selections(scanner: Scanner, size: str, letter: str, chosen: str) -> None:
    """School notation: 5C2 for combinations and 5P2 for permutations."""
    size, chosen = size.strip("{}"), chosen.strip("{}")
    scanner.spell_out(rf"\binom{{{size}}}{{{chosen}}}" + (f"{chosen}!" if "P" in letter else ""))


def _prime(scanner: Scanner, _: str) -> None:
    if scanner.follows("NAME"):
        scanner.tokens[-1].text = marked(scanner.tokens[-1].text, "'")
    else:
        scanner.emit("POSTFIX", "'")


def _fraction(scanner: Scanner, command: str) -> None:
    scanner.emit("FRACTION", symbols.FRACTIONS[command])
    scanner.argument()
    scanner.argument()


def _root(scanner: Scanner, _: str) -> None:
    scanner.emit("ROOT", "sqrt")
    if index := scanner.take(_OPTION):
        scanner.emit("BELOW", "_")
        scanner.spell_out(index[1])
    if not (scanner.typed and scanner.text.startswith("(", scanner.position)):
        scanner.argument()
    elif not index:
        scanner.tokens[-1].kind = "FUNCTION"


def _decoration(scanner: Scanner, command: str) -> None:
    """An accent or a font makes a name, but bold arithmetic is still arithmetic."""
    before = scanner.position
    argument = scanner.raw_argument()
    if (command, argument) == ("\\dot", "="):
        scanner.emit("RELATION", "≈")
        return
    indicator = argument == "1" and _INDICATED.match(scanner.text, scanner.position)
    if command in symbols.BOLD and not indicator and _ARITHMETIC.search(argument):
        scanner.position = before
        return
    if scanner.text[before : scanner.position].strip() in _TAKES_ARGUMENT:
        argument += " " + scanner.raw_argument()
    scanner.emit("NAME", decorated(command, argument))


def _words_or_digits(scanner: Scanner, _: str) -> None:
    scanner.take(_STARRED)
    scanner.take(OVERLAY)
    before = scanner.position
    argument = scanner.raw_argument()
    word = plain(argument)
    if not _LETTER.search(re.sub(COMMAND, "", argument)):
        scanner.position = before
        if scanner.typed and scanner.take(BRACE):
            scanner.nested(scanner.group_content)
    elif word in KEYWORDS and (scanner.typed or word == "mod"):
        scanner.keyword(word)
    elif word in ("min", "max") and scanner.follows("NUMBER") and not scanner.next_script():
        scanner.emit("WORDS", argument)
    elif argument == "d" and scanner.open_integrals:
        scanner.letters("d")
    elif word in LATEX_WORDS or word in scanner.words or word in ("argmin", "argmax"):
        scanner.word(word)
    elif argument in ("e", "E", "P", "T") or (scanner.typed and _WORD.fullmatch(word)):
        scanner.emit("NAME", word)
    else:
        if number := _LEADING_NUMBER.match(argument):
            scanner.emit_all(number[0])
        scanner.emit("WORDS", argument[number.end() if number else 0 :])


def _sized(scanner: Scanner, command: str) -> None:
    """Sizes have no meaning, except that they say which way a bar faces."""
    if command not in ("\\left", "\\right"):
        return
    if scanner.take(_NO_FENCE):
        return
    if bar := scanner.take(_BAR):
        scanner.emit(command[1:].upper(), SYMBOLS[bar[1]][1])
    elif angle := scanner.take(_ANGLE):
        scanner.emit("UNKNOWN", angle[1])


def _space(scanner: Scanner, lexeme: str) -> None:
    if lexeme == "~" and scanner.typed:
        scanner.emit("RELATION", "~")
    elif lexeme == "\\hspace":
        scanner.take(_STARRED)
        scanner.raw_argument()
        scanner.emit("GAP", " ")
    elif lexeme != "\\!" and scanner.take(_MORE_SPACES):
        scanner.emit("GAP", " ")


def _annotation(scanner: Scanner, command: str) -> None:
    scanner.take(_STARRED)
    scanner.take(OVERLAY)
    if "color" in command:
        scanner.take(_OPTION)
    scanner.raw_argument()


def _emphasis(scanner: Scanner, command: str) -> None:
    """A line or a box is only a look, except on a blank, an exponent or a part of a numeral."""
    scanner.take(OVERLAY)
    before = scanner.position
    is_blank = _BLANK.fullmatch(scanner.raw_argument())
    scanner.position = before
    is_attached = scanner.text.endswith(tuple("0123456789."), 0, scanner.start)
    in_exponent = [token.kind for token in scanner.tokens[-2:]] == ["CARET", "LBRACE"]
    if is_blank or (command == "\\underline" and (is_attached or in_exponent)):
        scanner.emit("UNKNOWN", command)


def _brace_with_label(scanner: Scanner, _: str) -> None:
    scanner.argument()
    if scanner.take(SCRIPT):
        scanner.raw_argument()


def _stacked(scanner: Scanner, _: str) -> None:
    note = scanner.raw_argument()
    count = len(scanner.tokens)
    scanner.argument()
    del scanner.tokens[count], scanner.tokens[-1]
    if len(scanner.tokens) == count + 1 and scanner.follows("RELATION"):
        if "?" in note or "!" in note or "H_" in note or "mod" in note:
            scanner.tokens[-1].text = "?"
        elif plain(note) in (".", "\\cdot"):
            scanner.tokens[-1].text = "≈"


def _negation(scanner: Scanner, _: str) -> None:
    negated = SYMBOLS.get(scanner.raw_argument(), ("", ""))[1]
    if negated in _NEGATIONS:
        scanner.emit("RELATION", _NEGATIONS[negated])
    else:
        scanner.emit("ARROW", "⋈")


def _modulus(scanner: Scanner, _: str) -> None:
    scanner.emit("MODULUS", "mod")
    scanner.argument()


def _quantity(scanner: Scanner, _: str) -> None:
    """A number and its unit, as the siunitx package takes them."""
    scanner.take(_OPTION)
    scanner.nested(lambda: scanner.emit_all(scanner.raw_argument()))
    unit = scanner.raw_argument().strip()
    scanner.emit(*(("POSTFIX", "%") if unit in ("\\percent", "\\%") else ("WORDS", " " + unit)))


def _not_equal(scanner: Scanner, _: str) -> None:
    scanner.emit("RELATION", "≠")


_HANDLERS: dict[str, Handler] = {
    **environments.HANDLERS,
    "{": _group,
    "^": _superscript,
    "**": _superscript,
    "_": _subscript,
    "'": _prime,
    "′": _prime,
    "!=": _not_equal,
    "\\sqrt": _root,
    "\\not": _negation,
    "\\pmod": _modulus,
    "\\SI": _quantity,
    "\\arg": lambda scanner, _: scanner.emit("NAME", "arg"),
    "\\lim": lambda scanner, _: scanner.word("lim"),
    "\\argmin": lambda scanner, _: scanner.word("argmin"),
    "\\argmax": lambda scanner, _: scanner.word("argmax"),
    **dict.fromkeys(symbols.commands("underline boxed fbox alert"), _emphasis),
    **dict.fromkeys(symbols.commands("underbrace overbrace"), _brace_with_label),
    **dict.fromkeys(symbols.commands("stackrel overset underset"), _stacked),
    **dict.fromkeys(symbols.BIG_OPERATORS, Scanner.big_operator),
    **dict.fromkeys(symbols.FRACTIONS, _fraction),
    **dict.fromkeys((*symbols.ACCENTS, *symbols.BOLD, *symbols.ALPHABETS), _decoration),
    **dict.fromkeys(symbols.TEXT, _words_or_digits),
    **dict.fromkeys(symbols.SIZES, _sized),
    **dict.fromkeys((*symbols.SPACES, "~", "\\hspace"), _space),
    **dict.fromkeys(symbols.ANNOTATIONS, _annotation),
}
