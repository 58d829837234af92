"""The working of ranks, eigenvalues, Markov chains and fits."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from verifier.exact import markov, spectra
from verifier.exact.errors import VerifierError
from verifier.exact.pivoting import echelon
from verifier.meaning.resolved import Query, Sort, sort_of
from verifier.meaning.showing import Known
from verifier.meaning.symbolic import from_library, symbol
from verifier.notation import tree as t
from verifier.probability import losses
from verifier.solving import explain_projections, fitting
from verifier.solving.explain_elimination import show_elimination
from verifier.solving.linear import GivenMatrix, states_in
from verifier.solving.regression import ChosenLoss, Regression
from verifier.solving.working import MAX_SHOWN_TERMS, Working


def _combination(work: Working, weights: Sequence[Any], names: Sequence[t.Node]) -> list[t.Node]:
    pairs = zip(from_library(list(weights)), names, strict=True)
    return [x if w == 1 else t.Product((work.number(w), x)) for w, x in pairs if w != 0]


def _names(stem: str, count: int) -> list[t.Node]:
    return [t.Name(f"{stem}_{place + 1}") for place in range(count)]


def rank(work: Working, query: Query, matrix: GivenMatrix) -> None:
    reduced, _, minor = echelon(matrix.rows)
    shown = Known(from_library(reduced))
    if getattr(minor := from_library(minor), "free_symbols", None):
        work.say("Where {} is not zero, row operations give", Known(minor), show=[shown])
    else:
        work.say("Row operations give", show=[shown])
    work.say("The rank is the number of pivots:", show=[work.chain(query)])


def eigenvalues(work: Working, query: Query, matrix: GivenMatrix) -> None:
    polynomial = spectra.characteristic(matrix.rows, symbol("lambda"))
    work.say("The characteristic equation is", show=[t.equation(Known(polynomial), t.whole(0))])
    work.say("Its roots are the eigenvalues:", show=[work.chain(query)])


def stationary(work: Working, query: Query, matrix: GivenMatrix) -> None:
    names = _names("pi", len(matrix.rows))
    balance = [
        t.equation(name, t.summed(_combination(work, column, names)))
        for name, column in zip(names, zip(*matrix.rows, strict=True), strict=True)
    ]
    work.say("One step leaves a stationary law as it is:", show=balance[:MAX_SHOWN_TERMS])
    total = t.equation(t.summed(names), t.whole(1))
    size, rows = len(names), from_library(matrix.rows)
    system = [
        [rows[i][j] - int(i == j) for i in range(size)] + [Fraction(0)] for j in range(size - 1)
    ]
    opening = ("The last follows from the others, so put {} in its place:", total)
    if show_elimination(work, [*system, [Fraction(1)] * (size + 1)], names, opening):
        work.say("So", show=[work.chain(query)])
    else:
        work.say("With {}, these equations give", total, show=[work.chain(query)])


def _first_step(
    work: Working, query: Query, matrix: GivenMatrix, ends: Sequence[Any], *, is_time: bool
) -> None:
    (start,), targets = (states_in(matrix, end) for end in ends)
    solve = markov.hitting_times if is_time else markov.hitting_probabilities
    if (solved := solve(matrix.rows, start, targets)) is None:
        work.say("The chain may enter states from which it never gets there, so the mean is {}.",
                 work.shown(query))  # fmt: skip
        return
    names, states = _names("m" if is_time else "h", len(matrix.rows)), solved.values
    fixed = markov.reachable(matrix.rows, start, targets).difference(states)
    work.say(
        f"Let {{}} be the {'mean number of steps to' if is_time else 'chance of reaching'} the "
        "target from state {}. At the target,"
        + ("" if is_time else " and where it is out of reach,"),
        t.Name("m_i" if is_time else "h_i"),
        t.Name("i"),
        show=[
            t.equation(names[i], t.whole(int(i in targets and not is_time))) for i in sorted(fixed)
        ],
    )
    steps = [
        t.equation(
            names[i], t.summed([t.whole(1)] * is_time + _combination(work, matrix.rows[i], names))
        )
        for i in states
    ]
    if steps:
        work.say("Conditioning on the first step,", show=steps[:MAX_SHOWN_TERMS])
        values = (t.equation(names[i], work.number(from_library(v))) for i, v in states.items())
        rows = from_library(matrix.rows)
        system = [
            [int(i == j) - rows[i][j] for j in states]
            + [Fraction(1) if is_time else sum((rows[i][j] for j in targets), Fraction())]
            for i in states
        ]
        opening = ("Collect the unknowns on the left:",)
        if show_elimination(work, system, [names[i] for i in states], opening):
            work.say("So the answer is {}.", t.equation(names[start], work.shown(query)))
            return
        work.say("These equations give", show=list(values)[:MAX_SHOWN_TERMS])
    work.say("So", show=[work.chain(query)])


def hitting_probability(work: Working, query: Query, matrix: GivenMatrix, *ends: Any) -> None:
    _first_step(work, query, matrix, ends, is_time=False)


def hitting_time(work: Working, query: Query, matrix: GivenMatrix, *ends: Any) -> None:
    _first_step(work, query, matrix, ends, is_time=True)


def fit(
    work: Working, query: Query, regression: Regression, basis: Sequence[t.Node], loss: ChosenLoss,
    *point: Any,
) -> None:  # fmt: skip
    if loss.function is losses.squared:
        return explain_projections.project(work, query, regression, basis, loss, *point)
    return _through_points(work, query, fitting.fitted(regression, basis, loss), loss)


def coefficients(
    work: Working, query: Query, regression: Regression, basis: Sequence[t.Node], loss: ChosenLoss
) -> None:
    if loss.function is losses.squared:
        return explain_projections.coefficients(work, query, regression, basis, loss)
    return _through_points(work, query, fitting.fitted(regression, basis, loss), loss)


def _through_points(work: Working, query: Query, found: fitting.Fitted, loss: ChosenLoss) -> None:
    if not found.through:
        kind = "mode" if loss.function is losses.zero_one else "quantile"
        work.say(
            f"No prediction is better than a {kind} of the response, and the span holds one:",
            show=[work.chain(query)],
        )
        return
    names = _names("c", len(found.best[0]))
    work.say(
        "Some best fit passes through as many points as it has free coefficients. Here those give",
        show=[
            t.equation(t.summed(_combination(work, row, names)), work.number(response))
            for response, *row in found.through
        ],
    )
    is_at_point = query.sort is Sort.FUNCTION and not query.letters
    pairs = zip(names, found.best[0], strict=True)
    work.say("So", show=[t.equation(name, work.number(Fraction(value))) for name, value in pairs])
    if is_at_point:
        work.say("At the point that is asked for, it is {}.", work.shown(query))
        return
    work.say(
        "No fit through other points is right more often:"
        if loss.function is losses.zero_one
        else "The risk is convex, and falls in no direction from this fit:",
        show=[work.chain(query)],
    )


def matrix_operations(work: Working, query: t.Node) -> None:
    """Determinants, inverses and powers, the innermost first."""
    for node in reversed(list(t.walk(query))):
        with suppress(VerifierError):
            match node:
                case t.Operation("det", (matrix,)) if sort_of(matrix) is Sort.LIST:
                    _determinant(work, node, work.value(matrix))
                case t.Power(matrix, exponent) if sort_of(matrix) is Sort.LIST:
                    _power(work, node, matrix, work.value(exponent))


def _determinant(work: Working, node: t.Node, rows: Any) -> None:
    if not (isinstance(rows, tuple) and isinstance(rows[0], tuple) and 2 <= len(rows) <= 4):
        work.say(
            "It is the product of the pivots, signed by the swaps of rows:", show=[work.chain(node)]
        )
        return
    terms: list[t.Node] = []
    for j, entry in enumerate(rows[0]):
        minor = tuple(row[:j] + row[j + 1 :] for row in rows[1:])
        rest = t.Operation("det", (Known(minor),)) if minor[1:] else work.number(minor[0][0])
        term = t.Product((work.number(entry), rest))
        terms.append(t.Signed("-", term) if j % 2 else term)
    work.say("Expanding along the first row,", show=[work.chain(node, t.summed(terms))])


def _power(work: Working, node: t.Node, matrix: t.Node, exponent: Any) -> None:
    if not isinstance(exponent, Fraction):
        values = work.shown(eigenvalues := Query("eigenvalues", "eigenvalues", (matrix,)))
        reason = "Each entry is a combination of the powers of the eigenvalues {}"
        found = work.value(eigenvalues)
        reason += ":" if len(set(found)) == len(found) else ", times polynomials where they repeat:"
        work.say(reason, values, show=[work.chain(node)])
    elif exponent < 0:
        _determinant(work, t.Operation("det", (matrix,)), work.value(matrix))
        work.say("The inverse is the adjugate over the determinant, so", show=[work.chain(node)])
    else:
        work.say("Multiplying the matrix by itself, rows by columns,", show=[work.chain(node)])
