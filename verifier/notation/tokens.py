"""Text to tokens, in TeX's way or in the way people type. Nothing with a meaning is dropped."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass

from verifier.exact.errors import LimitExceeded
from verifier.notation import symbols
from verifier.notation.limits import MAX_NESTING
from verifier.notation.names import decorated, marked, plain
from verifier.notation.numerals import LATEX_NUMERAL, TYPED_NUMERAL, normalised
from verifier.notation.symbols import FUNCTIONS, KEYWORDS, NAMES, SYMBOLS


@dataclass(slots=True)
class Token:
    """`kind` is a terminal of the grammar, or layout such as ROW, or UNKNOWN."""

    kind: str
    text: str
    start: int
    end: int


def tokenize(text: str, *, typed: bool = False, words: Collection[str] = ()) -> list[Token]:
    """The tokens of a formula. In LaTeX each letter is a name, unless a run of them is in `words`.

    >>> [token.text for token in tokenize(r"0.9^12")]
    ['0.9', '^', '{', '1', '}', '2']
    """
    return Scanner(text, typed, words).run()


_COMMAND = r"\\[A-Za-z]+|\\[\s\S]"
_OTHER = rf"{_COMMAND}|\.\.\.|[<>=:]=|=[>:]|!!|&[lg]t;|&amp;|[⁰¹²³⁴-⁹⁻]+|\S"
_LATEX = re.compile(rf"\s*(?:([A-Za-z]+)|(?=[0-9.])({LATEX_NUMERAL})|({_OTHER}))")
_TYPED = re.compile(
    rf"""\s*(?:([^\W\d_²³¹⁰-⁹][^\W_²³¹⁰-⁹]*(?:_[A-Za-z0-9]+)*)|({TYPED_NUMERAL})"""
    rf"""|(\*\*|!=|"[^"]*"|{_OTHER}))"""
)
_ONE_TOKEN = re.compile(rf"\s*({_COMMAND}|\S)")
_BRACES = re.compile(r"\\[\s\S]|[{}]")
_SCRIPT = re.compile(r"\s*(?:\\(?:no)?limits\s*)?([_^])")
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_LEADING_NUMBER = re.compile(r"\s*(?:\\\$|-)?[0-9.,]*[0-9](?:\\%)?(?=[ ~]+[A-Za-z])")
_LATEX_WORDS = frozenset((*FUNCTIONS, "Var", "Cov", "Pr", "var", "cov"))


class Scanner:
    """Reads TeX's arguments as TeX does, and gives every one of them braces."""

    def __init__(self, text: str, typed: bool, words: Collection[str]) -> None:
        self.text, self.typed, self.words = text, typed, words
        self.lexeme = (_TYPED if typed else _LATEX).match
        self.tokens: list[Token] = []
        self.position = self.start = self.depth = self.open_integrals = 0
        # The name that a subscript would belong to, and the count of tokens while that holds.
        self.scripted: tuple[Token, int] | None = None
        self.environments: list[bool] = []

    def run(self) -> list[Token]:
        while self.read_to_brace():
            self.emit("UNKNOWN", "}")
        return self.tokens

    def emit(self, kind: str, text: str) -> None:
        self.tokens.append(Token(kind, text, self.start, self.position))

    def read_to_brace(self) -> bool:
        """Read up to a closing brace and say whether there was one."""
        while match := self.lexeme(self.text, self.position):
            group = match.lastindex or 0
            lexeme = match[group]
            self.start, self.position = match.span(group)
            if group == 1:
                self.letters(lexeme)
            elif group == 2:
                self.emit("NUMBER", normalised(lexeme))
            elif lexeme == "}":
                return True
            else:
                self.symbol(lexeme)
        return False

    def symbol(self, lexeme: str) -> None:
        if handler := _HANDLERS.get(lexeme):
            handler(self, lexeme)
        elif known := SYMBOLS.get(lexeme):
            self.emit(*known)
        elif lexeme in NAMES:
            self.emit("NAME", NAMES[lexeme])
        elif lexeme[0] == "\\" and lexeme[1:] in FUNCTIONS:
            self.word(lexeme[1:])
        elif lexeme[0] == '"' and len(lexeme) > 1:
            self.emit("LABEL", lexeme[1:-1])
        elif lexeme[0] in "⁰¹²³⁴⁵⁶⁷⁸⁹⁻":
            self.emit("CARET", "^")
            self.spell_out(unicodedata.normalize("NFKC", lexeme))
        elif "⁄" in (parts := unicodedata.normalize("NFKC", lexeme)):
            self.emit("FRACTION", "frac")
            for part in parts.split("⁄"):
                self.spell_out(part)
        elif lexeme not in symbols.INVISIBLE:
            self.emit("UNKNOWN", lexeme)

    def spell_out(self, text: str) -> None:
        """A group that stands for the symbol just read."""
        self.emit("LBRACE", "{")
        for token in tokenize(text):
            self.emit(token.kind, token.text)
        self.emit("RBRACE", "}")

    def letters(self, run: str) -> None:
        if self.open_integrals and run[0] == "d" and len(run) <= 2:
            self.open_integrals -= 1
            self.emit("DIFFERENTIAL", "d")
            if run[1:]:
                self.emit("NAME", run[1:])
        elif self.typed and run in KEYWORDS:
            self.keyword(run)
        elif self.typed or run in _LATEX_WORDS or run in self.words:
            self.word(run)
        elif len(run) == 1:
            self.emit("NAME", run)
        elif self.open_integrals and run[-2] == "d":
            self.position -= 2
            self.letters(run[:-2])
        else:
            for offset, letter in enumerate(run, self.start):
                self.tokens.append(Token("NAME", letter, offset, offset + 1))

    def keyword(self, word: str) -> None:
        if word == "in" and self.follows("NOT"):
            self.tokens[-1].kind, self.tokens[-1].text = "RELATION", "∉"
        else:
            self.emit(*KEYWORDS[word])

    def word(self, word: str) -> None:
        stem, _, subscript = word.partition("_")
        if word in ("min", "max") and self.follows("NAME") and self.tokens[-1].text == "arg":
            self.start = self.tokens.pop().start
            self.big_operator("arg" + word)
        elif word in ("min", "max", "argmin", "argmax") and self.next_script() == "_":
            self.big_operator(word)
        elif word in FUNCTIONS:
            self.emit("FUNCTION", FUNCTIONS[word])
        elif stem == "log" and subscript:
            self.emit("FUNCTION", "log")
            self.emit("BELOW", "_")
            self.spell_out(subscript)
        else:
            self.emit("NAME", "P" if word == "Pr" else plain(word))

    def follows(self, kind: str) -> bool:
        return bool(self.tokens) and self.tokens[-1].kind == kind

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def next_script(self) -> str:
        match = _SCRIPT.match(self.text, self.position)
        return match[1] if match else ""

    def raw_argument(self) -> str:
        """The text of the next argument, which is passed over."""
        first = self.take(_ONE_TOKEN)
        if first is None or first[1] != "{":
            return first[1] if first else ""
        depth = 1
        for brace in _BRACES.finditer(self.text, first.end()):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if depth == 0:
                self.position = brace.end()
                return self.text[first.end() : brace.start()]
        self.position = len(self.text)
        return self.text[first.end() :]

    def argument(self) -> None:
        """Read the next argument: a group, or else one token, and so one digit."""
        first = self.take(_ONE_TOKEN)
        self.start = first.start(1) if first else self.position
        self.emit("LBRACE", "{")
        if first is None:
            self.emit("UNKNOWN", "a missing argument")
        elif first[1] == "{":
            self.nested(self.group_content)
        elif first[1] in "0123456789":
            self.emit("NUMBER", first[1])
        elif first[1].isascii() and first[1].isalpha():
            self.emit("NAME", first[1])
        else:
            self.nested(lambda: self.symbol(first[1]))
        self.emit("RBRACE", "}")

    def nested(self, read: Callable[[], None]) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitExceeded(f"the formula is nested past the limit of {MAX_NESTING} levels")
        read()
        self.depth -= 1

    def group_content(self) -> None:
        if not self.read_to_brace():
            self.emit("UNKNOWN", "{")

    def group(self, _: str) -> None:
        """Braces that are no argument: a set when typed, and in LaTeX mostly invisible."""
        first, start = len(self.tokens), self.start
        after_operator = self.follows("FUNCTION") or (
            self.follows("RBRACE") and [t.text for t in self.tokens[-5:-3]] == ["log", "_"]
        )
        self.nested(self.group_content)
        inside = self.tokens[first:]
        depth, infix = 0, False
        for token in inside:
            depth += (token.kind == "LBRACE") - (token.kind == "RBRACE")
            infix = infix or (depth == 0 and token.kind == "INFIX")
        if infix or (len(inside) > 1 and (after_operator or self.next_script())):
            opening, closing = "LBRACE", "RBRACE"
        elif self.typed and not after_operator and not self.next_script():
            opening, closing = "OPEN", "CLOSE"
        else:
            return
        self.tokens.insert(first, Token(opening, "{", start, start + 1))
        self.emit(closing, "}")

    def scripted_name(self) -> Token | None:
        if self.follows("NAME") or self.follows("WORDS"):
            return self.tokens[-1]
        if self.scripted and self.scripted[1] == len(self.tokens):
            return self.scripted[0]
        return None

    def superscript(self, _: str) -> None:
        name = self.scripted_name()
        if name and self.take(_STAR):
            name.text, name.end = marked(name.text, "*"), self.position
        elif self.take(_DEGREES):
            self.emit("POSTFIX", "°")
        else:
            self.emit("CARET", "^")
            if not self.typed or self.text.startswith(("{", "\\"), self.position):
                self.argument()
                self.scripted = name and (name, len(self.tokens))

    def subscript(self, _: str) -> None:
        if name := self.scripted_name():
            name.kind, name.text = "NAME", f"{name.text}_{plain(self.raw_argument())}"
            name.end = self.position
        elif self.follows("FUNCTION") and self.tokens[-1].text == "log":
            self.emit("BELOW", "_")
            self.argument()
        else:
            self.emit("UNKNOWN", "_" + self.raw_argument())

    def prime(self, _: str) -> None:
        if self.follows("NAME"):
            self.tokens[-1].text = marked(self.tokens[-1].text, "'")
        else:
            self.emit("POSTFIX", "'")

    def big_operator(self, operator: str) -> None:
        operator = symbols.BIG_OPERATORS.get(operator, operator)
        self.emit("INTEGRAL" if operator == "int" else "BIG", operator)
        for _ in range(2):
            if script := self.take(_SCRIPT):
                self.emit("BELOW" if script[1] == "_" else "ABOVE", script[1])
                self.argument()
        self.open_integrals += operator == "int"

    def fraction(self, command: str) -> None:
        self.emit("FRACTION", symbols.FRACTIONS[command])
        self.argument()
        self.argument()

    def root(self, _: str) -> None:
        self.emit("ROOT", "sqrt")
        if index := self.take(_OPTION):
            self.emit("BELOW", "_")
            self.spell_out(index[1])
        if not (self.typed and self.text.startswith("(", self.position)):
            self.argument()
        elif not index:
            self.tokens[-1].kind = "FUNCTION"

    def decoration(self, command: str) -> None:
        """An accent or a font makes a name, but bold arithmetic is still arithmetic."""
        before = self.position
        argument = self.raw_argument()
        indicator = argument == "1" and _INDICATED.match(self.text, self.position)
        if command in symbols.BOLD and not indicator and _ARITHMETIC.search(argument):
            self.position = before
            return
        if self.text[before : self.position].strip() in _TAKES_ARGUMENT:
            argument += " " + self.raw_argument()
        self.emit("NAME", decorated(command, argument))

    def words_or_digits(self, _: str) -> None:
        self.take(_STARRED)
        before = self.position
        argument = self.raw_argument()
        word = plain(argument)
        if not _LETTER.search(re.sub(_COMMAND, "", argument)):
            self.position = before
            if self.typed and self.take(_BRACE):
                self.nested(self.group_content)
        elif word in KEYWORDS and (self.typed or word == "mod"):
            self.keyword(word)
        elif word in ("min", "max") and self.follows("NUMBER") and not self.next_script():
            self.emit("WORDS", argument)
        elif argument == "d" and self.open_integrals:
            self.letters("d")
        elif word in _LATEX_WORDS or word in self.words or word in ("argmin", "argmax"):
            self.word(word)
        elif argument in ("e", "E", "P", "T") or (self.typed and _WORD.fullmatch(word)):
            self.emit("NAME", word)
        else:
            if number := _LEADING_NUMBER.match(argument):
                for token in tokenize(number[0]):
                    self.emit(token.kind, token.text)
            self.emit("WORDS", argument[number.end() if number else 0 :])

    def sized(self, command: str) -> None:
        """Sizes have no meaning, except that they say which way a bar faces."""
        if command not in ("\\left", "\\right"):
            return
        if self.take(_NO_FENCE):
            return
        if bar := self.take(_BAR):
            self.emit(command[1:].upper(), SYMBOLS[bar[1]][1])
        elif angle := self.take(_ANGLE):
            self.emit("UNKNOWN", angle[1])

    def space(self, lexeme: str) -> None:
        if lexeme == "~" and self.typed:
            self.emit("RELATION", "~")
        elif lexeme == "\\hspace":
            self.take(_STARRED)
            self.raw_argument()
            self.emit("GAP", " ")
        elif lexeme != "\\!" and self.take(_MORE_SPACES):
            self.emit("GAP", " ")

    def annotation(self, command: str) -> None:
        self.take(_STARRED)
        if "color" in command:
            self.take(_OPTION)
        self.raw_argument()

    def brace_with_label(self, _: str) -> None:
        self.argument()
        if self.take(_SCRIPT):
            self.raw_argument()

    def stacked(self, _: str) -> None:
        note = self.raw_argument()
        count = len(self.tokens)
        self.argument()
        del self.tokens[count], self.tokens[-1]
        if len(self.tokens) == count + 1 and self.follows("RELATION"):
            if "?" in note or "!" in note or "H_" in note:
                self.tokens[-1].text = "?"
            elif plain(note) in (".", "\\cdot"):
                self.tokens[-1].text = "≈"

    def negation(self, _: str) -> None:
        negated = SYMBOLS.get(self.raw_argument(), ("", ""))[1]
        if negated in _NEGATIONS:
            self.emit("RELATION", _NEGATIONS[negated])
        else:
            self.emit("ARROW", ":=")

    def modulus(self, _: str) -> None:
        self.emit("MODULUS", "mod")
        self.argument()

    def row(self, lexeme: str) -> None:
        self.take(_ROW_SPACING)
        if lexeme.endswith("intertext"):
            self.raw_argument()
        self.emit("ROW", "\\\\")

    def begin(self, _: str) -> None:
        name = self.raw_argument().rstrip("*")
        if name in ("array", "alignat", "alignedat", "tabular"):
            self.take(_OPTION)
            self.raw_argument()
        fenced = name == "array" and bool(self.tokens) and self.tokens[-1].text in ("(", "[", "abs")
        is_matrix = name in symbols.MATRICES or fenced
        self.environments.append(is_matrix)
        self.emit("MATRIX" if is_matrix else "BEGIN", name)

    def end(self, _: str) -> None:
        name = self.raw_argument().rstrip("*")
        is_matrix = bool(self.environments) and self.environments.pop()
        if is_matrix and self.follows("ROW"):
            self.tokens.pop()
        self.emit("ENDMATRIX" if is_matrix else "END", name)

    def not_equal(self, _: str) -> None:
        self.emit("RELATION", "≠")


_STAR = re.compile(r"\s*(?:\*|\\ast\b|\\star\b|\{\s*(?:\*|\\ast|\\star)\s*\})")
_DEGREES = re.compile(r"\s*(?:\\circ\b|\{\s*\\circ\s*\})")
_STARRED = re.compile(r"\*")
_BRACE = re.compile(r"\s*\{")
_OPTION = re.compile(r"\s*\[([^\][]{0,80})\]")
_ROW_SPACING = re.compile(r"\*?(?:\s*\[\s*-?[0-9.]+\s*(?:[a-z]{2}|\\[a-z]+)\s*\])?")
_NO_FENCE = re.compile(r"\s*\.")
_BAR = re.compile(r"\s*(\||\\\||\\[vV]ert\b)")
_ANGLE = re.compile(r"\s*([<>])")
_MORE_SPACES = re.compile(r"(?:\s*(?:\\[;: ]|~))+")
_LETTER = re.compile(r"[^\W\d_]")
_ARITHMETIC = re.compile(r"^[^A-Za-z]*$|=|^\W*(?:[0-9]|\\[dt]?frac|\\sqrt)")
_INDICATED = re.compile(r"\s*(?:[_^(\[]|\\\{|\\left)")
_NEGATIONS = {"=": "≠", "∈": "∉", "<": "≥", ">": "≤", "≤": ">", "≥": "<"}
_TAKES_ARGUMENT = frozenset((*symbols.ACCENTS, *symbols.BOLD, *symbols.ALPHABETS, *symbols.TEXT))

_HANDLERS: dict[str, Callable[[Scanner, str], None]] = {
    "{": Scanner.group,
    "^": Scanner.superscript,
    "**": Scanner.superscript,
    "_": Scanner.subscript,
    "'": Scanner.prime,
    "!=": Scanner.not_equal,
    "\\sqrt": Scanner.root,
    "\\not": Scanner.negation,
    "\\pmod": Scanner.modulus,
    "\\begin": Scanner.begin,
    "\\end": Scanner.end,
    "\\arg": lambda scanner, _: scanner.emit("NAME", "arg"),
    "\\argmin": lambda scanner, _: scanner.word("argmin"),
    "\\argmax": lambda scanner, _: scanner.word("argmax"),
    **dict.fromkeys(symbols.commands("\\ cr newline intertext shortintertext"), Scanner.row),
    **dict.fromkeys(symbols.commands("underbrace overbrace"), Scanner.brace_with_label),
    **dict.fromkeys(symbols.commands("stackrel overset underset"), Scanner.stacked),
    **dict.fromkeys(symbols.BIG_OPERATORS, Scanner.big_operator),
    **dict.fromkeys(symbols.FRACTIONS, Scanner.fraction),
    **dict.fromkeys((*symbols.ACCENTS, *symbols.BOLD, *symbols.ALPHABETS), Scanner.decoration),
    **dict.fromkeys(symbols.TEXT, Scanner.words_or_digits),
    **dict.fromkeys(symbols.SIZES, Scanner.sized),
    **dict.fromkeys((*symbols.SPACES, "~", "\\hspace"), Scanner.space),
    **dict.fromkeys(symbols.ANNOTATIONS, Scanner.annotation),
}
