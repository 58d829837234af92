"""The name of each query, and its other spellings."""

from collections.abc import Callable
from typing import Any

from verifier.notation.modelling import lists, losses, moments, projections, risks
from verifier.notation.modelling.arguments import spelling
from verifier.notation.modelling.losses import LOSS_WORDS

Query = Callable[..., Any]

# Letter case and underscores matter only in names of one letter.
_QUERIES: dict[Query, str] = {
    moments.expectation: "E mean expectation expect",
    moments.variance: "Var V variance",
    moments.standard_deviation: "SD std stdev standard_deviation",
    moments.covariance: "Cov covariance",
    moments.correlation: "Corr cor correlation",
    moments.probability: "P prob probability",
    moments.cdf: "cdf",
    moments.indicator: "indicator I",
    moments.median: "median med medians",
    moments.quantile: "quantile",
    moments.mode: "mode",
    moments.law: "law distribution pmf",
    lists.low: "low",
    lists.high: "high",
    lists.entry: "entry",
    lists.span: "span",
    losses.pinball: "pinball",
    risks.risk: "risk risk_curve",
    risks.risks: "risks",
    risks.minimizers: "minimizers minimisers minimizer minimiser argmin",
    risks.bayes_risk: "bayes_risk bayes",
    risks.select: "select winner winners",
    risks.oracle_risk: "oracle_risk",
    risks.loss_range: "loss_range",
    risks.selection_law: "selection_law",
    risks.tie_probability: "tie_probability",
    risks.expected_excess_risk: "expected_excess_risk",
    risks.bound_failure: "bound_failure",
    risks.penalty: "penalty oracle_penalty",
    risks.sample_size: "sample_size sample_size_for_penalty",
    projections.project: "project projection proj",
    projections.coefficients: "coefficients",
    projections.approximation_error: "approximation_error approx_error error",
    projections.noise: "noise",
    projections.total_risk: "total_risk",
    projections.gram: "gram gram_matrix",
    projections.target_products: "target_products",
    projections.rank: "rank",
    projections.nested_errors: "nested_errors",
    projections.reductions: "reductions",
}


def _key(word: str) -> str:
    return spelling(word) if word[1:] else word


_BY_KEY = {_key(word): query for query, words in _QUERIES.items() for word in words.split()}
QUERY_WORDS = frozenset((*" ".join(_QUERIES.values()).split(), *LOSS_WORDS))


def find_query(word: str) -> Query | None:
    return _BY_KEY.get(_key(word))
