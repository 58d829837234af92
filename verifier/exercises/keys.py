"""The key that a query's answer gives."""

import re
from fractions import Fraction

import sympy

from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.real import Irrational
from verifier.exercises.exercise import Key
from verifier.exercises.prose.canonical import take_formulas
from verifier.meaning.sympy_text import write_condition
from verifier.meaning.values import spans_of
from verifier.notation.printer import Printer, latex_name
from verifier.solving.answers import Answer

_WHOLE = re.compile(r"(\S+) is whole")


def key_of(answer: Answer) -> Key:
    value = answer.value
    if isinstance(value, sympy.Expr) and value.free_symbols:
        letters = sorted(symbol.name for symbol in value.free_symbols)
        conditions = (
            _WHOLE.sub(r"\1 = floor(\1)", write_condition(condition, Printer(latex=False)))
            for condition in (*answer.conditions, *answer.scope.ranges)
            if condition.free_symbols <= value.free_symbols
        )
        return Key(
            answer.query, answer.exact, answer.latex, (), (*letters,), (*dict.fromkeys(conditions),)
        )
    spans = tuple(spans_of(Fraction(value) if isinstance(value, bool) else value))
    if not spans or not all(isinstance(end, Fraction | Irrational) for s in spans for end in s):
        raise VerifierError(
            f"{answer.query} is {answer.exact}, which is not a number, a finite interval or one "
            "formula, and so cannot be marked; take one item of a list with entry(list, 1), and "
            "one of several cases by declaring a range, as in `let 0 < t < 1`"
        )
    return Key(answer.query, answer.exact, answer.latex, spans)


def is_shown(letter: str, wording: str) -> bool:
    """Whether a student can know the letter: some formula of the text has it."""
    stem = latex_name(letter.partition("_")[0])
    formulas = " ".join(formula.latex for formula in take_formulas(wording)[1])
    if not stem.startswith("\\"):
        formulas = re.sub(r"\\[A-Za-z]+", "", formulas)
    return stem in formulas.replace(r"\var", "\\") or stem in formulas or letter in wording.split()


def are_apart(first: Key, second: Key) -> bool:
    """Whether it is certain that no answer is both."""
    if first.letters or second.letters:
        from verifier.exercises.formula_answers import differ

        return differ(first, second)
    try:
        return not any(first.meets(*span) for span in second.spans)
    except Undecided:
        return False
