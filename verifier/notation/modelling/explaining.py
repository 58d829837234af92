"""The worked steps of a whole query."""

from contextlib import suppress

from verifier.exact.errors import VerifierError
from verifier.notation.modelling import (
    explain_moments,
    explain_projections,
    explain_risks,
    moments,
    projections,
    risks,
)
from verifier.notation.modelling.definitions import Scope
from verifier.notation.modelling.queries import Query
from verifier.notation.modelling.steps import Step
from verifier.notation.modelling.values import NUMBER
from verifier.notation.modelling.working import Explainer, Working
from verifier.notation.tree import Node, Relation

_EXPLAINERS: dict[Query, Explainer] = {
    moments.expectation: explain_moments.expectation,
    moments.probability: explain_moments.probability,
    moments.variance: explain_moments.variance,
    moments.standard_deviation: explain_moments.standard_deviation,
    moments.covariance: explain_moments.covariance,
    moments.correlation: explain_moments.correlation,
    moments.median: explain_moments.median,
    moments.quantile: explain_moments.quantile,
    risks.risk: explain_risks.risk,
    risks.risks: explain_risks.all_risks,
    risks.select: explain_risks.select,
    risks.oracle_risk: explain_risks.oracle_risk,
    risks.minimizers: explain_risks.minimizers,
    risks.bayes_risk: explain_risks.bayes_risk,
    risks.penalty: explain_risks.penalty,
    risks.sample_size: explain_risks.sample_size,
    risks.selection_law: explain_risks.from_selection_law,
    risks.tie_probability: explain_risks.from_selection_law,
    risks.expected_excess_risk: explain_risks.from_selection_law,
    risks.bound_failure: explain_risks.from_selection_law,
    projections.gram: explain_projections.gram,
    projections.target_products: explain_projections.target_products,
    projections.rank: explain_projections.rank,
    projections.coefficients: explain_projections.coefficients,
    projections.project: explain_projections.project,
    projections.approximation_error: explain_projections.approximation_error,
    projections.nested_errors: explain_projections.nested_errors,
    projections.reductions: explain_projections.reductions,
    projections.noise: explain_projections.noise,
    projections.total_risk: explain_projections.total_risk,
}


def steps_of(scope: Scope, query: Node) -> tuple[Step, ...]:
    work = Working(scope, query, _EXPLAINERS)
    value = work.value(query)
    with suppress(VerifierError):
        expanded = work.expanded(query)
        combined = work.explain(expanded)
        if not work.steps or isinstance(value, bool):
            pass
        elif work.query_of(expanded) in _EXPLAINERS:
            return tuple(work.steps)
        elif isinstance(value, NUMBER) and not work.query_of(expanded):
            work.say("This gives", show=[work.chain(combined)])
            return tuple(work.steps)
    opening = "So" if work.steps else "Computed exactly,"
    if isinstance(value, bool):
        work.say(f"{opening} the statement is {str(value).lower()}.")
    elif work.steps or not isinstance(chain := work.chain(query), Relation):
        work.say(f"{opening} the answer is {{}}.", work.number(value))
    else:
        work.say(opening, show=[chain])
    return tuple(work.steps)
