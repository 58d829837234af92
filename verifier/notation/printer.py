"""The one printer: a tree in plain text or LaTeX, for the grammar to read back or for a reader."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from verifier.exact.digits import fixed
from verifier.exact.elementary import FUNCTIONS
from verifier.markup.escaping import latex_text
from verifier.markup.greek import GREEK_COMMANDS, LATEX_LETTERS
from verifier.notation import tree as t
from verifier.notation.symbols import ACCENTS, ALPHABETS, OPERATORS

# How tightly a piece holds together. One that is looser than its place needs gets brackets.
# An OPEN piece, such as a sum sign with its body, would take in a factor that followed it.
STATEMENT, SUM, SIGNED, OPEN, PRODUCT, POWER, ATOM = range(7)
Piece = tuple[str, int]

_SIGNS = {
    "≤": ("<=", r"\le"),
    "≥": (">=", r"\ge"),
    "≠": ("!=", r"\ne"),
    "→": ("→", r"\to"),
    "≈": ("≈", r"\approx"),
    "∈": ("in", r"\in"),
    "∉": ("not in", r"\notin"),
    "~": ("~", r"\sim"),
    "≡": ("≡", r"\equiv"),
    "±": ("±", r"\pm"),
    "∓": ("∓", r"\mp"),
    "⊥": ("⊥", r"\perp"),
    "↑": ("↑", r"\uparrow"),
    "↓": ("↓", r"\downarrow"),
    "↦": ("↦", r"\mapsto"),
    "⊂": ("⊂", r"\subset"),
    "⊆": ("⊆", r"\subseteq"),
    "⊃": ("⊃", r"\supset"),
    "⊇": ("⊇", r"\supseteq"),
    "⊙": ("⊙", r"\odot"),
    "⊗": ("⊗", r"\otimes"),
    "∘": ("∘", r"\circ"),
    "∖": ("∖", r"\setminus"),
}
_LATEX_FENCES = {
    "abs": ("|", "|"),
    "norm": (r"\|", r"\|"),
    "floor": (r"\lfloor ", r"\rfloor "),
    "ceiling": (r"\lceil ", r"\rceil "),
    "inner": (r"\langle ", r"\rangle "),
    "angle": (r"\langle ", r"\rangle "),
}
_INFIXES = {function: sign for sign, function in OPERATORS.items()}
_BIG_SIGNS = {"or": "bigcup", "and": "bigcap", "argmin": r"arg\min", "argmax": r"arg\max"}
_SYMBOLS = {
    "∞": r"\infty",
    "⊤": r"\top",
    "∅": r"\emptyset",
    "†": r"\dagger",
    "⊥": r"\perp",
    "•": r"\bullet",
    "+": "+",
    "-": "-",
}
_DECORATIONS = sorted({*ACCENTS.values(), "mathbf", "underline", *(font[1:] for font in ALPHABETS)})
_DECORATED = re.compile(rf"\\({'|'.join(reversed(_DECORATIONS))})\{{?(\w+)\}}?")
# As in n_{i+1} and y_{i\cdot}.
_MARKED_INDICES = re.compile(r"(?:[A-Za-z0-9]{0,2}(?:[-+,()]|\\cdot|\\bullet))+[A-Za-z0-9]{0,2}")
_ACCENTED = re.compile("(.+?)([\u0302\u0304]?)([0-9]*)([*']*)")
_ACCENT_NAMES = {"\u0302": "hat", "\u0304": "bar"}
_LETTER_COMMANDS = {ord(letter): f"{command} " for letter, command in LATEX_LETTERS.items()}


@lru_cache(maxsize=1024)
def latex_name(name: str, *, is_function: bool = False) -> str:
    if name == "indicator":
        return r"\mathbf{1}"
    if name == "*":
        return name
    stem, _, subscript = name.partition("_")
    letters = stem.rstrip("*'")
    if len(letters) > 1 and letters not in GREEK_COMMANDS and not _DECORATED.fullmatch(letters):
        command = "operatorname" if is_function else "mathrm"
        if re.fullmatch(r"\w+", name):
            return rf"\{command}{{{latex_text(name)}}}"
    marks = stem[len(letters) :].replace("*", "^{*}")
    return _latex_word(letters) + marks + (f"_{{{_latex_word(subscript)}}}" if subscript else "")


def _latex_word(word: str) -> str:
    if word in GREEK_COMMANDS or word == "ell":
        return "\\" + word
    if decorated := _DECORATED.fullmatch(word):
        return rf"\{decorated[1]}{{{_latex_word(decorated[2])}}}"
    if word in _SYMBOLS:
        return _SYMBOLS[word]
    if word[:1] == "∇":
        return rf"\nabla {_latex_word(word[1:])}"
    if _MARKED_INDICES.fullmatch(word):
        return re.sub(r"\\(?:cdot|bullet)", r"\g<0> ", word).rstrip()
    return (
        word
        if re.fullmatch(r"[^\W_]+(?:,[^\W_]+|\^\*)*", word)
        else rf"\text{{{latex_text(word)}}}"
    )


def text_name(name: str) -> str:
    stem, _, subscript = name.partition("_")
    return name if re.fullmatch(r"\w*", subscript) else f"{stem}_{{{subscript}}}"


def write(tree: t.Node, *, latex: bool = False) -> str:
    return Printer(latex).piece(tree)[0]


@lru_cache(maxsize=4096)
def _decimal(numerator: int, denominator: int, places: int) -> str:
    return fixed(Fraction(numerator, denominator), places)


def _may_be_product(quotient: t.Quotient) -> bool:
    below = quotient.denominator.written()
    is_call = isinstance(below, t.Call) and below.name.text not in ("E", "P", "Var")
    return is_call and not quotient.barred


def latex_matrix(rows: Iterable[Iterable[str]]) -> str:
    return r"\begin{pmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{pmatrix}"


class Printer:
    def __init__(self, latex: bool) -> None:
        self.latex = latex
        self._written: dict[int, tuple[t.Node, Piece]] = {}

    def sign(self, sign: str) -> str:
        return _SIGNS.get(sign, (sign, sign))[self.latex]

    def words(self, words: str) -> str:
        return rf"\text{{{latex_text(words)}}}" if self.latex else words

    def fenced(self, left: str, inside: str, right: str) -> str:
        if not self.latex or not left:
            return f"{left}{inside}{right}"
        left, right = (f"\\{fence}" if fence in "{}" else fence for fence in (left, right))
        is_tall = any(command in inside for command in (r"\frac", r"\begin", r"\sum"))
        return rf"\left{left}{inside}\right{right}" if is_tall else f"{left}{inside}{right}"

    def at(self, level: int, tree: t.Node) -> str:
        text, own = self.piece(tree)
        return text if own >= level else self.fenced("(", text, ")")

    def _list(self, trees: Iterable[t.Node]) -> str:
        return ", ".join(self.at(STATEMENT, tree) for tree in trees)

    def piece(self, node: t.Node) -> Piece:
        if id(node) not in self._written:
            self._written[id(node)] = node, self._piece(node.written())
        return self._written[id(node)][1]

    def _piece(self, node: t.Node) -> Piece:
        match node:
            case t.Typeset():
                return node.piece(self.latex)
            case t.Number(value, places):
                if places is None:
                    return self.piece(
                        t.Quotient(t.whole(value.numerator), t.whole(value.denominator))
                    )
                digits = _decimal(value.numerator, value.denominator, max(places, 0))
                return digits + self._dots(node), SIGNED if digits[0] == "-" else ATOM
            case t.Spelled(name):
                return latex_name(name) if self.latex else text_name(name), ATOM
            case t.Label(label):
                return self.words(f'"{label}"'), ATOM
            case t.Signed(sign, operand):
                gap = " " * (sign not in "+-")
                return self.sign(sign) + gap + self.at(OPEN, operand), SIGNED
            case t.Sum((first, *rest)):
                return " ".join([self.at(SUM, first), *map(self.term, rest)]), SUM
            case t.Product():
                text = self._product(node)
                return text, SIGNED if text[0] == "-" else PRODUCT
            # In `1/p(1 - p)`, only the model knows whether the bracket is below the bar.
            case t.Quotient(top, bottom) if self.latex and not _may_be_product(node):
                above, below = (self.at(STATEMENT, t.unwrapped(part)) for part in (top, bottom))
                return rf"\frac{{{above}}}{{{below}}}", PRODUCT
            case t.Quotient(top, bottom):
                above = self.at(POWER if isinstance(top, t.Typeset) else PRODUCT, top)
                is_grouped = node.barred and isinstance(bottom.written(), t.Call)
                below = self.at(POWER, t.Bracket("()", (bottom,)) if is_grouped else bottom)
                return f"{above}/{below}", PRODUCT
            case t.Power(base, exponent) if self.latex:
                below = self.at(ATOM, base)
                if isinstance(base.written(), t.Spelled) and re.search(r"\^|'_", below):
                    below = f"({below})"  # TeX refuses a second superscript
                return f"{below}^{{{self.at(STATEMENT, t.unwrapped(exponent))}}}", POWER
            case t.Power(base, exponent):
                return f"{self.at(ATOM, base)}^{self.at(ATOM, exponent)}", POWER
            case t.Percent(operand):
                return self.at(ATOM, operand) + (r"\%" if self.latex else "%"), POWER
            case t.Operation(function, (left, right)) if function in _INFIXES:
                sign = self.sign(_INFIXES[function])
                return f"{self.at(PRODUCT, left)} {sign} {self.at(PRODUCT, right)}", SIGNED
            case t.Operation():
                return self._operation(node), ATOM
            case t.Dots():
                return r"\dots" if self.latex else "...", ATOM
            case t.Component(whole, index):
                is_bare = isinstance(whole.written(), t.Spelled)
                inside = self.at(ATOM, t.Bracket("()", (whole,)) if is_bare else whole)
                return inside + self._limits(index, None), POWER
            case t.Evaluated(variable, below, above, body):
                start = t.equation(variable, below) if variable else below
                return rf"\left. {self.at(SUM, body)} \right|{self._limits(start, above)}", POWER
            case t.Piecewise(values, conditions):
                clauses = [*(self.at(STATEMENT, one) for one in conditions), r"\text{otherwise}"]
                cases = (f"{self.at(SUM, v)} & {c}" for v, c in zip(values, clauses, strict=False))
                return r"\begin{cases} " + r" \\ ".join(cases) + r" \end{cases}", ATOM
            case t.Grid(1, (entry,)):
                return self.piece(entry)
            case t.Grid(width, entries):
                rows = [entries[start : start + width] for start in range(0, len(entries), width)]
                if self.latex:
                    return latex_matrix(
                        [self.at(SUM, entry) for entry in row] for row in rows
                    ), ATOM
                return "[" + ", ".join(f"[{self._list(row)}]" for row in rows) + "]", ATOM
            case t.Bracket(fences, items, given):
                bar = r" \mid " if self.latex else " | "
                inside = self._list(items) + (bar + self._list(given) if given else "")
                return self.fenced(fences[:1], inside, fences[1:]), ATOM if fences else STATEMENT
            case t.Call(t.Spelled(name), bracket):
                head = latex_name(name, is_function=True) if self.latex else text_name(name)
                if bracket.fences == "{}" and not self.latex:
                    bracket = t.Bracket("()", bracket.items, bracket.given)
                return head + self.at(ATOM, bracket), ATOM
        return self._statement(node), OPEN if isinstance(node, t.Integral) else STATEMENT

    def term(self, node: t.Node) -> str:
        """A term after the first, with its sign."""
        if isinstance(node, t.Signed):
            return f"{self.sign(node.sign)} {self.at(OPEN, t.unwrapped(node.operand))}"
        return f"+ {self.at(OPEN, t.unwrapped(node))}"

    def _dots(self, number: t.Number) -> str:
        return (r"\ldots" if self.latex else "...") if number.dotted else ""

    def _product(self, node: t.Product) -> str:
        first, *rest = node.factors
        text = self.at(SIGNED, first)
        for factor in rest:
            following = self.at(PRODUCT, factor)
            core = factor.base if isinstance(factor, t.Power) else factor
            is_letter = isinstance(core.written(), t.Spelled)
            if self.latex:
                text += f" {following}" if is_letter else rf" \cdot {following}"
            else:
                is_quotient = "/" in following and self.piece(factor)[1] == PRODUCT
                text += f"*({following})" if is_quotient else f"*{following}"
        return text

    def _operation(self, node: t.Operation) -> str:
        name, inside = node.function, self._list(node.operands)
        word = (name in FUNCTIONS and FUNCTIONS[name].letter) or name
        if name == "norm" and len(node.operands) == 2:
            operand, kind = node.operands
            return rf"\|{self.at(SUM, operand)}\|{self._limits(kind, None)}"
        if not self.latex:
            return f"|{inside}|" if name == "abs" and "|" not in inside else f"{word}({inside})"
        if name in _LATEX_FENCES:
            left, right = _LATEX_FENCES[name]
            return rf"\left{left}{inside}\right{right}"
        first, last = (self.at(STATEMENT, node.operands[i]) for i in (0, -1))
        match name, len(node.operands):
            case "sqrt", 1:
                return rf"\sqrt{{{inside}}}"
            case "root", 2:
                return rf"\sqrt[{last}]{{{first}}}"
            case "factorial", 1:
                return self.at(ATOM, node.operands[0]) + "!"
            case "binom", 2:
                return rf"\binom{{{first}}}{{{last}}}"
            case "log", 2:
                return rf"\log_{{{last}}}" + self.fenced("(", first, ")")
        is_command = name in FUNCTIONS and f"\\{name}" in FUNCTIONS[name].spellings.split()
        head = f"\\{name}" if is_command else latex_name(word, is_function=True)
        return head + self.fenced("(", inside, ")")

    def _statement(self, node: t.Node) -> str:
        match node:
            case t.Relation(signs, (first, *rest)):
                links = (
                    f"{self.sign(s)} {self._side(r)}" for s, r in zip(signs, rest, strict=True)
                )
                return " ".join([self.at(SUM, first), *links])
            case t.Logic("not", (operand,)):
                return self.words("not ") + self._clause(operand)
            case t.Logic(connective, operands):
                return self.words(f" {connective} ").join(map(self._clause, operands))
            case t.Pair(key, value):
                return f"{self.at(SUM, key)}: {self.at(SUM, value)}"
            case t.Indexed("list", below, above, body):
                return self.fenced("(", self.at(STATEMENT, body), ")") + self._limits(below, above)
            case t.Indexed(operator, below, above, body):
                head = _BIG_SIGNS.get(operator, operator)
                return f"\\{head}{self._limits(below, above)} {self.at(OPEN, body)}"
            case t.Integral(variable, below, above, body):
                inside = f"{self.at(SUM, body)} d{self.at(ATOM, variable)}"
                return rf"\int{self._limits(below, above)} {inside}"
            case t.Derivative(variable, body):
                return rf"\frac{{d}}{{d {self.at(ATOM, variable)}}} {self.at(PRODUCT, body)}"
            case t.Limit(variable, point, body):
                approach = rf"{self.at(ATOM, variable)} \to {self.at(SUM, point)}"
                return rf"\lim_{{{approach}}} {self.at(PRODUCT, body)}"
        raise AssertionError(f"{type(node).__name__} has no written form")

    def _side(self, node: t.Node) -> str:
        """The next sign of a chain ends the reach of a sum."""
        is_sum = isinstance(node, t.Indexed) and node.operator == "sum"
        return self.at(STATEMENT if is_sum else SUM, node)

    def _clause(self, node: t.Node) -> str:
        return self.at(SUM if isinstance(node, t.Logic) else STATEMENT, node)

    def _limits(self, below: t.Node | None, above: t.Node | None) -> str:
        scripts = (("_", below), ("^", above))
        return "".join(f"{mark}{{{self.at(STATEMENT, limit)}}}" for mark, limit in scripts if limit)


class BookPrinter(Printer):
    """As a textbook sets a formula, 2 a² − √(b) ≤ Σ_j β*_j, with names as they look on the page."""

    def sign(self, sign: str) -> str:
        return super().sign(sign) if self.latex else sign.replace("-", "−")

    def _piece(self, node: t.Node) -> Piece:
        match node:
            case t.Name(name):
                return _latex_of_shown_name(name) if self.latex else name, ATOM
            case t.Product((first, *middle, last)):
                text = self.at(PRODUCT, first)
                for following in (*(self.at(PRODUCT, one) for one in middle), self.at(OPEN, last)):
                    dot, space = (r" \cdot ", r"\,") if self.latex else "· "
                    # Side by side, 5 and 2/5 would read as one number.
                    text += (dot if re.match(r"[0-9]|\\frac", following) else space) + following
                return text, OPEN if self.piece(last)[1] == OPEN else PRODUCT
            case t.Indexed(operator, t.Node() as below, None, body) if not self.latex:
                head = f"{'Σ' if operator == 'sum' else operator}_{self.at(ATOM, below)}"
                return f"{head} {self.at(OPEN, body)}", OPEN
            case t.Indexed():
                return self._statement(node), OPEN
            case t.Quotient(top, bottom) if not self.latex:
                return f"{self.at(PRODUCT, top)}/{self.at(POWER, bottom)}", OPEN
            case t.Power(base, t.Number(2)) if not self.latex:
                return f"{self.at(ATOM, base)}²", POWER
            case t.Operation("sqrt", operands) if not self.latex:
                return f"√({self._list(operands)})", ATOM
        return super()._piece(node)


def _latex_of_shown_name(name: str) -> str:
    """Of a name such as R̂, β* or t2."""
    parts = _ACCENTED.fullmatch(unicodedata.normalize("NFD", name))
    letters, accent, digits, marks = parts.groups() if parts else (name, "", "", "")
    stem = unicodedata.normalize("NFC", letters)
    stem = rf"\{_ACCENT_NAMES[accent]}{{{stem}}}" if accent else stem
    scripts = marks.replace("*", "^{*}") + (digits and f"_{{{digits}}}")
    # TeX drops the braces around a lone accent, and its scripts would then meet the next ones.
    ending = "{}" if accent and scripts else ""
    return latex_name(stem).translate(_LETTER_COMMANDS).rstrip() + scripts + ending
