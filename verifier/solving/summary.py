"""What is worth asking of a model when no query is given."""

from collections.abc import Iterator
from contextlib import suppress

from verifier.exact.columns import keys_of
from verifier.exact.errors import VerifierError
from verifier.meaning.arguments import covariates_of, default_response
from verifier.meaning.environment import Environment
from verifier.meaning.resolved import variable
from verifier.meaning.resolver import resolve
from verifier.meaning.scope import Definition, Scope
from verifier.notation.printer import text_name
from verifier.notation.tree import Name
from verifier.solving.observing import Given, Observed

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
    given = Given(Environment(scope))
    for name, declaration in scope.declarations.items():
        is_function = isinstance(declaration, Definition) and (
            declaration.arguments or declaration.index
        )
        if is_function or scope.canonical(name) != name:
            continue
        written = text_name(name)
        with suppress(VerifierError):
            observed = given.observe(resolve(Name(name), scope))
            if not observed.space.columns:
                yield written
                continue
            if _has_few_values(observed):
                yield f"law({written})"
            yield from (query.format(written) for query in _OF_A_VARIABLE)
    with suppress(VerifierError):
        yield from _of_the_response(scope, given)


def _of_the_response(scope: Scope, given: Given) -> Iterator[str]:
    covariates = covariates_of(scope, response := default_response(scope))
    y, xs = text_name(response), list(map(text_name, covariates))
    for x in xs:
        yield from (f"Cov({x}, {y})", f"Corr({x}, {y})")
    if len(xs) == 1 and _has_few_values(given.observe(variable(covariates[0]))):
        yield from (f"E[{y} | {xs[0]}]", f"median({y} | {xs[0]})")
    if xs and len(given.observe(variable(response)).space) > _MOST_CONDITIONED_ROWS:
        return
    yield from ("bayes_risk(absolute)", "bayes_risk(squared)")
    if len(xs) == 1:
        yield from ("coefficients([1, x])", "approximation_error([1, x])")


def _has_few_values(observed: Observed) -> bool:
    return len(set(keys_of(observed.columns[0]))) <= _MOST_LISTED_VALUES
