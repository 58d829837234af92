"""The options of a multiple-choice part."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count

from verifier.exact.digits import significant
from verifier.exact.real import Irrational
from verifier.exercises.draws import rational_value
from verifier.exercises.exercise import AnswerChoice, Key
from verifier.exercises.urn import Urn

_LEAST_DIGITS = 3


def shuffled_choices(
    keys: Sequence[Key], wording: str, *, in_decimals: bool
) -> tuple[AnswerChoice, ...]:
    """Their order depends on the wording alone. No two of the keys may share a point."""
    shown = _written_alike(keys, in_decimals)
    left = [AnswerChoice(key.exact, f"${text}$") for key, text in zip(keys, shown, strict=True)]
    urn = Urn(wording)
    return tuple(left.pop(urn.roll(size)) for size in range(len(left), 0, -1))


def _written_alike(keys: Sequence[Key], in_decimals: bool) -> list[str]:
    """One style for all, so that the form of the right one does not give it away."""
    numbers = [key.number for key in keys if key.number is not None]
    if len(numbers) < len(keys):
        return [key.latex for key in keys]
    if not any(isinstance(number, Irrational) for number in numbers):
        exact = [str(rational_value(n, in_decimals).latex) for n in numbers if type(n) is Fraction]
        is_mixed = any("." in text for text in exact) and any("frac" in text for text in exact)
        if not is_mixed:
            return exact
    tries = ([significant(number, digits) for number in numbers] for digits in count(_LEAST_DIGITS))
    distinct = next(texts for texts in tries if len(set(map(Fraction, texts))) == len(texts))
    return [text.replace("e", r" \times 10^{") + "}" * ("e" in text) for text in distinct]
