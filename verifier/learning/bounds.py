"""The oracle inequality's penalty, the sample size that reaches one, and its assumption."""

from collections.abc import Iterable
from typing import Any

import sympy

from verifier.exact.cases import as_piecewise
from verifier.exact.conversion import from_sympy
from verifier.exact.errors import VerifierError
from verifier.exact.functions import ceiling
from verifier.exact.reading import shown
from verifier.exact.scalar import (
    Value,
    express,
    is_symbolic,
    read_count,
    read_number,
    read_value,
    sign_of,
)
from verifier.learning.dictionary import Dictionary


def oracle_penalty(
    n: Any, candidates: Any, delta: Any, loss_range: Any, *, capped: bool = False
) -> sympy.Expr:
    """B √(2 log(2M/δ) / n), which bounds the excess risk with probability at least 1 − δ.

    `candidates` is the number M. With `capped`, the result is at most the loss range B.

    >>> oracle_penalty(n=200, candidates=2, delta="0.05", loss_range=2)
    sqrt(log(80))/5
    """
    length = express(_read_positive(loss_range, "loss_range"))
    share = sympy.sqrt(_complexity(candidates, delta) / _read_size(n, "n"))
    if capped and not share.is_number:
        return length * sympy.Min(1, share)
    return length if capped and sign_of(share - 1) >= 0 else length * share


def sample_size_for_penalty(
    penalty: Any, candidates: Any, delta: Any, loss_range: Any, *, capped: bool = False
) -> sympy.Expr:
    """The least n whose `oracle_penalty` is at most `penalty`.

    >>> sample_size_for_penalty("0.1", candidates=2, delta="0.05", loss_range=2)
    3506
    """
    ratio = _read_positive(loss_range, "loss_range") / _read_positive(penalty, "penalty")
    if capped and ratio <= 1:
        return sympy.Integer(1)
    size = express(ratio**2) * _complexity(candidates, delta)
    return express(int(ceiling(from_sympy(size)))) if size.is_number else sympy.ceiling(size)


def loss_range(law: Any, candidates: Iterable[Any], loss: Any) -> sympy.Expr:
    """The length of the shortest interval that holds every loss of every candidate."""
    dictionary = Dictionary(law, candidates, loss)

    def compute() -> sympy.Expr:
        least, most = dictionary.extreme_losses()
        return express(most - least)

    return as_piecewise(dictionary.law.by_cases(compute, dictionary.parameters))


def require_loss_range(dictionary: Dictionary, length: Any) -> None:
    least, most = dictionary.extreme_losses()
    if most - least > _read_positive(read_number(length, "loss_range"), "loss_range"):
        raise VerifierError(
            f"the losses run from {express(least)} to {express(most)}, so no interval of length "
            f"loss_range={shown(length)} holds them; give at least {express(most - least)}"
        )


def read_delta(delta: Any) -> Value:
    value = read_value(delta)
    if not is_symbolic(value) and not 0 < value < 1:
        raise VerifierError(f"delta={shown(delta)} is outside (0, 1); give one such as 0.05")
    return value


def _complexity(candidates: Any, delta: Any) -> sympy.Expr:
    count = len(candidates) if isinstance(candidates, list | tuple) else candidates
    return 2 * sympy.log(2 * _read_size(count, "candidates") / express(read_delta(delta)))


def _read_size(given: Any, name: str) -> sympy.Expr:
    if isinstance(given, sympy.Expr) and not given.is_number:
        return express(_read_positive(given, name))
    return sympy.Integer(read_count(given, name, least=1))


def _read_positive(given: Any, name: str) -> Value:
    is_formula = isinstance(given, sympy.Expr) and not given.is_number
    value = read_value(given) if is_formula else read_number(given, name)
    if given.is_nonpositive if is_formula else value <= 0:
        raise VerifierError(f"{name}={shown(given)} is not positive; give a number above 0")
    return value
