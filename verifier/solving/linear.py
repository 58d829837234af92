"""Queries about a matrix, and about the Markov chain that it is the transition matrix of."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from flint import fmpq

from verifier.exact import markov, spectra
from verifier.exact.cases import nonzero
from verifier.exact.closed.proposals import sample_points
from verifier.exact.errors import LimitExceeded, Undecided, Undefined, VerifierError
from verifier.exact.functions import integer
from verifier.exact.limits import MAX_MATRIX_SIZE
from verifier.exact.pivoting import echelon
from verifier.exact.scalar import Value, as_expression, is_symbolic, read_value, sign_of
from verifier.meaning.environment import Environment, as_number
from verifier.meaning.matrices import as_matrix
from verifier.meaning.showing import write_value
from verifier.meaning.symbolic import INFINITY, for_library, from_library, in_case
from verifier.meaning.values import Datum, Members
from verifier.meaning.varying import premises_of


class GivenMatrix(NamedTuple):
    rows: list[list[Value]]
    env: Environment

    @classmethod
    def of(cls, value: Datum, env: Environment) -> "GivenMatrix":
        matrix = as_matrix(value if isinstance(value, tuple) else (value,))
        if max(matrix.width, matrix.height) > MAX_MATRIX_SIZE:
            raise LimitExceeded(f"the matrix is past the limit of {MAX_MATRIX_SIZE} rows")
        return cls([[read_value(for_library(as_number(e))) for e in r] for r in matrix.rows], env)

    def require_square(self) -> None:
        if len(self.rows) != len(self.rows[0]):
            raise Undefined(
                f"the matrix is {len(self.rows)} by {len(self.rows[0])}, and not square"
            )


def rank(matrix: GivenMatrix) -> Datum:
    ledger = matrix.env.ledger
    _, columns, minor = echelon(matrix.rows, spend=ledger.budget.spend)
    if is_symbolic(minor) and not in_case():
        if len(ledger.parameters) == 1 and as_expression(minor).is_rational_function():
            sign_of(minor)  # which asks for the answer case by case
        elif not as_expression(minor).is_rational_function():  # it may be 0 by some identity
            point = next(sample_points(premises_of(matrix.env), as_expression(minor)))
            if not sign_of(as_expression(minor).xreplace(point)):
                raise Undecided(f"the rank depends on whether {minor} is 0; give values")
        ledger.require(*nonzero([minor]))
    return Fraction(len(columns))


def eigenvalues(matrix: GivenMatrix) -> Datum:
    matrix.require_square()
    return from_library(spectra.eigenvalues(matrix.rows, premises_of(matrix.env)))


def identity(size: Datum) -> Datum:
    if not 1 <= (count := integer(size, "the size of a matrix")) <= MAX_MATRIX_SIZE:
        raise LimitExceeded(f"the size of a matrix is from 1 to {MAX_MATRIX_SIZE}")
    return tuple(tuple(Fraction(i == j) for j in range(count)) for i in range(count))


def _require_chain(matrix: GivenMatrix) -> None:
    matrix.require_square()
    for place, row in enumerate(matrix.rows, 1):
        for entry in row:
            if is_symbolic(entry):
                matrix.env.ledger.require(as_expression(entry) >= 0)
            elif entry < 0:
                raise Undefined(f"row {place} holds {entry}, which is no probability")
        if (total := sum(row, fmpq(0))) != 1:
            by_columns = all(sum(one, fmpq(0)) == 1 for one in zip(*matrix.rows, strict=True))
            hint = "its columns do, so give its transpose" if by_columns else "correct it"
            hint = "write one entry as 1 less the others" if is_symbolic(total) else hint
            raise Undefined(
                f"row {place} of the transition matrix adds up to {total}, not 1; {hint}"
            )


def _required(matrix: GivenMatrix, solved: markov.ChainValues) -> dict[int, Any]:
    matrix.env.ledger.require(*nonzero([solved.minor]))
    return {state: from_library(value) for state, value in solved.values.items()}


def states_in(matrix: GivenMatrix, given: Datum) -> list[int]:
    """Counted from 0."""
    items = (
        given.items if isinstance(given, Members) else given if type(given) is tuple else [given]
    )
    for item in items:
        if item not in range(1, len(matrix.rows) + 1):
            raise VerifierError(
                f"{write_value(item)} is no state; they are counted from 1 to {len(matrix.rows)}"
            )
    return sorted({integer(item, "a state") - 1 for item in items})


def stationary(matrix: GivenMatrix) -> Datum:
    _require_chain(matrix)
    return tuple(_required(matrix, markov.stationary(matrix.rows)).values())


def hitting_probability(matrix: GivenMatrix, start: Datum, to: Datum) -> Datum:
    _require_chain(matrix)
    (first,), targets = states_in(matrix, start), states_in(matrix, to)
    found = _required(matrix, markov.hitting_probabilities(matrix.rows, first, targets))
    return found.get(first, Fraction(first in targets))


def hitting_time(matrix: GivenMatrix, start: Datum, to: Datum) -> Datum:
    _require_chain(matrix)
    (first,), targets = states_in(matrix, start), states_in(matrix, to)
    if (solved := markov.hitting_times(matrix.rows, first, targets)) is not None:
        return _required(matrix, solved).get(first, Fraction(0))
    for state in markov.reachable(matrix.rows, first, targets).difference(targets):
        steps = (entry for entry in matrix.rows[state] if is_symbolic(entry) and entry != 0)
        matrix.env.ledger.require(*(sympy.Gt(as_expression(entry), 0) for entry in steps))
    return INFINITY


def counts_from_one(matrix: GivenMatrix, start: Datum, to: Datum) -> str:
    if states_in(matrix, start)[0] in states_in(matrix, to):
        return (
            "the start counts as reached; the mean time to return to i is 1/entry(stationary(M), i)"
        )
    return "states are counted from 1, as the rows are"


def name_period(_: Datum, __: int, matrix: GivenMatrix) -> Iterator[str]:
    if (period := markov.period(matrix.rows)) > 1:
        yield f"the chain has period {period}, so its powers do not settle on this law"
