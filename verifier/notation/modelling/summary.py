"""What is worth asking of a model when no query is given."""

from collections.abc import Iterator
from contextlib import suppress

from verifier.exact.columns import keys_of
from verifier.exact.errors import VerifierError
from verifier.notation.modelling.definitions import Formula, JointLaw, Scope
from verifier.notation.modelling.interpreter import Interpreter
from verifier.notation.modelling.observing import observe
from verifier.notation.modelling.regression import problem_of
from verifier.notation.printer import text_name
from verifier.notation.tree import Name

_MOST_LISTED_VALUES = 12
# With more distinct rows than this, each x has about one y, and conditional laws say little.
_MOST_CONDITIONED_ROWS = 100_000
_OF_A_VARIABLE = (
    "E[{0}]",
    "Var({0})",
    "SD({0})",
    "median({0})",
    "quantile({0}, 1/4)",
    "quantile({0}, 3/4)",
)


def summary_queries(scope: Scope) -> Iterator[str]:
    """Some may have no answer, such as the mean of a column of labels."""
    columns: set[int] = set()
    for name, definition in scope.definitions.items():
        if isinstance(definition, JointLaw) and definition.is_table:
            if (column := id(definition.source.columns[name])) in columns:
                continue
            columns.add(column)
        if isinstance(definition, Formula) and (definition.arguments or definition.index):
            continue
        written = text_name(name)
        with suppress(VerifierError):
            if not observe(Interpreter(scope), [Name(name)]).space.columns:
                yield written
                continue
            if _has_few_values(scope, name):
                yield f"law({written})"
            yield from (query.format(written) for query in _OF_A_VARIABLE)
    with suppress(VerifierError):
        yield from _of_the_response(scope)


def _of_the_response(scope: Scope) -> Iterator[str]:
    problem = problem_of(Interpreter(scope), None)
    assert isinstance(problem.response, Name)
    y, xs = text_name(problem.response.text), list(map(text_name, problem.covariates))
    for x in xs:
        yield from (f"Cov({x}, {y})", f"Corr({x}, {y})")
    if len(xs) == 1 and _has_few_values(scope, problem.covariates[0]):
        yield from (f"E[{y} | {xs[0]}]", f"median({y} | {xs[0]})")
    if xs and len(observe(Interpreter(scope), [problem.response]).space) > _MOST_CONDITIONED_ROWS:
        return
    yield from ("bayes_risk(absolute)", "bayes_risk(squared)")
    if len(xs) == 1:
        yield from ("coefficients([1, x])", "approximation_error([1, x])")


def _has_few_values(scope: Scope, name: str) -> bool:
    (cells,) = observe(Interpreter(scope), [Name(name)]).columns
    return len(set(keys_of(cells))) <= _MOST_LISTED_VALUES
