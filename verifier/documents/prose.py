"""What the words around a formula say about it."""

import re
from typing import NamedTuple

_NEAR = 300
_SPACE = r"(?:[\s~*]|\\[,; ]|&nbsp;)"
_ARITHMETIC_AFTER = re.compile(r"[.,]?[0-9]|[ ~]*[-+×*/][ ~]*[0-9$]")
# What may complete a whole number: odds, a remainder, a fraction or a smaller unit.
_REST_AFTER = re.compile(
    r"[ ~\n](?:and a (?:half|quarter|third)|(?:in|to|out of|[Rr]\.?|(?:hour|minute|day|week|year"
    r"|feet|foot|ft|pound|dollar)s?,?(?: and)?)[ ~\n]\$?[0-9])"
)
_ARITHMETIC_BEFORE = re.compile(
    r"(?:[0-9]|(?:[0-9$][ ~]*[-*]|[\w$][ ~]*[+×/]|(?:[0-9]\\?%\$?|root|log|square|half)\s+of"
    r"|\b(?:times|plus|minus|twice|(?:divided|multiplied) by))[ ~\n]*)\Z"
)
# A name or another formula, of which a bracket may be the argument.
_FUNCTION_BEFORE = re.compile(r"(?:[\w}`]|\$ *)\Z")
_VALUE_BEFORE = re.compile(r"[0-9$\ufffc%][ ~]*\Z")
_CONDITION_BEFORE = re.compile(
    r"\b(?:if|when(?:ever)?|for(?:\s+(?:all|each|every|any|some))?|(?:suppos|assum)(?:e|ing)"
    r"(?:\s+that)?|unless|at|with|let|take|set|case)[\s~]+\Z",
    re.IGNORECASE,
)
_WORD_AFTER = re.compile(rf"{_SPACE}{{0,3}}[(\[]?(?:in )?([°‰¢]|[^\W\d_]+)")
_FUNCTION_WORDS = re.compile(
    "and|or|so|if|for|where|when|with|then|which|that|by|from|as|at|is|are|of|in|to|on|the|an?|thus"
    "|hence|since|because|but|this|we",
    re.IGNORECASE,
)
_WORD = re.compile(r"(?<![\w\\{])[^\W\d_]{2}")
_SENTENCE_END = re.compile(r"[.!?]\s|\n\s*\n")
_OTHER_ARITHMETIC = re.compile(
    r"\b(?:[bp]?mod(?:ulo|ular)?|remainder|rem|left over|o.clock|(?<![\w\\])(?:pm|[ap]\.m)"
    r"|hexadecimal|octal|in binary|characteristic \$?[0-9p]"
    r"|(?:binary|clock|boolean|integer) (?:arithmetic|addition|algebra|division|sum)"
    r"|base[ ~-]\$?(?!10)(?:[0-9]+|two|eight))\b|\b[ZFQ]\}?(?:_\{?|/)[0-9]|GF\}?\(",
    re.IGNORECASE,
)
_NOT_NUMBERS = re.compile(
    r"\b(?:matri(?:x|ces)|vectors?|tensors?|operators?|quaternions?|permutations?|monoids?"
    r"|(?:non-?)?abelian|non-?commut\w+|not commut\w+|(?:group|ring) elements?"
    r"|(?:in|of) (?:an?|any|every) (?:\w+ )?(?:group|ring|algebra))\b",
    re.IGNORECASE,
)
_DENIAL_BEFORE = re.compile(
    r"\b(?:(?:not true|false|wrong|the claim|claims) that|wrongly|incorrectly|mistakenly"
    r"|erroneously|a contradiction:?)\b[^.;]{0,60}\Z",
    re.IGNORECASE,
)
_DENIAL_AFTER = re.compile(
    r"[\s,(]*(?:(?:which |this )?is (?:\w+ly )?(?:false|wrong|incorrect|absurd|not true|impossible)"
    r"|(?:which is )?a contradiction)\b"
)
_APPROXIMATION = re.compile(r"\b(?:approximation|Stirling|Taylor)", re.IGNORECASE)
_ROUNDS_UP = re.compile(
    r"\bround\w* (?:\w+ ){0,3}up|\b(?:next|larger) (?:\w+ )?(?:integer|whole)|\bsample size"
    r"|\b(?:need|requir)\w* (?:\w+ )?at least",
    re.IGNORECASE,
)
_ROUNDS_DOWN = re.compile(r"\bround\w* (?:\w+ ){0,3}down", re.IGNORECASE)


class Prose(NamedTuple):
    """The text of a page, and where a formula opens and closes in it."""

    text: str = ""
    opening: int = 0
    closing: int = 0

    def starts_side(self, first: str) -> bool:
        """Whether a side that opens with this symbol may have started earlier."""
        before = self._before(20)
        if first in ("+", "-", "±", "∓") and _VALUE_BEFORE.search(before):
            return True
        is_argument = first in ("(", "[") and _FUNCTION_BEFORE.search(before)
        return bool(is_argument or _ARITHMETIC_BEFORE.search(before))

    def ends_side(self, is_integer: bool) -> bool:
        return bool(
            _ARITHMETIC_AFTER.match(self.text, self.closing)
            or (is_integer and _REST_AFTER.match(self.text, self.closing))
        )

    @property
    def next_word(self) -> str:
        """The word right after the formula, if it could be a unit or a scale."""
        word = _WORD_AFTER.match(self.text, self.closing)
        return word[1] if word and not _FUNCTION_WORDS.fullmatch(word[1]) else ""

    @property
    def is_in_sentence(self) -> bool:
        """Whether it has words beside it, and is not a sentence or a paragraph by itself."""
        before = _SENTENCE_END.split(self._before(_NEAR))[-1]
        after = _SENTENCE_END.split(self.text[self.closing : self.closing + _NEAR])[0]
        return bool(_WORD.search(f"{before} {after}"))

    @property
    def states_condition(self) -> bool:
        return bool(_CONDITION_BEFORE.search(self._before(40)))

    @property
    def denies(self) -> bool:
        before = _DENIAL_BEFORE.search(self._before(100))
        return bool(before or _DENIAL_AFTER.match(self.text, self.closing))

    @property
    def names_other_arithmetic(self) -> bool:
        """Whether its sentence speaks of a modulus, a remainder or another base."""
        return bool(_OTHER_ARITHMETIC.search(self._nearby(1)))

    @property
    def names_other_objects(self) -> bool:
        """Whether the letters may be matrices or the like, to which algebra does not apply."""
        return bool(_NOT_NUMBERS.search(self._nearby(4)))

    @property
    def names_approximation(self) -> bool:
        return bool(_APPROXIMATION.search(self._nearby(1)))

    @property
    def rounds_up(self) -> bool:
        return bool(_ROUNDS_UP.search(self._nearby(2)))

    @property
    def rounds_down(self) -> bool:
        return bool(_ROUNDS_DOWN.search(self._nearby(2)))

    def _before(self, length: int) -> str:
        return self.text[max(0, self.opening - length) : self.opening]

    def _nearby(self, sentences: int) -> str:
        """So many sentences up to the formula, and what follows it to the end of its own."""
        before = _SENTENCE_END.split(self._before(_NEAR).rstrip("\n"))[-sentences:]
        after = _SENTENCE_END.split(self.text[self.closing : self.closing + _NEAR].lstrip())[0]
        formula = self.text[self.opening : self.closing]
        words = re.findall(r"\\(?:text\w*|mbox)\{([^{}]*)\}", formula)
        return " ".join(" ".join([*before, *words, after]).split())
