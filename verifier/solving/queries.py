"""The table of queries. A new query is one record here."""

from collections.abc import Callable
from fractions import Fraction
from functools import cmp_to_key, partial
from typing import Any

from verifier import probability
from verifier.exact.errors import VerifierError
from verifier.meaning.comparison import ends_of, order
from verifier.meaning.evaluation import item_of
from verifier.meaning.resolved import Constant, Sort
from verifier.meaning.rows import kinds_in
from verifier.meaning.showing import Known
from verifier.meaning.symbolic import from_library, in_sympy
from verifier.meaning.values import Datum, Members, cells_of, for_each
from verifier.meaning.vocabulary import Role, Slot, Vocabulary
from verifier.solving import (
    densities,
    explain_linear,
    explain_moments,
    explain_projections,
    explain_risks,
    explain_shapes,
    figures,
    fitting,
    likelihoods,
    linear,
    moments,
    projections,
    risks,
)
from verifier.solving.asking import QueryRecord
from verifier.solving.derived import DERIVED
from verifier.solving.law_figures import law_picture
from verifier.solving.laws import FAMILIES
from verifier.solving.structure import lists


def _indicator(*truths: Datum) -> Datum:
    if any(kinds_in(cells_of(one)) != {bool} for one in truths):
        raise VerifierError("indicator takes an event, such as Y <= 4")
    return for_each(lambda *cells: Fraction(all(cells)), truths)


def _end(pick: Callable[..., Any]) -> Callable[[Datum], Datum]:
    def of(value: Any) -> Any:
        ends = ends_of(Members(value) if isinstance(value, tuple) else value)
        return pick(ends, key=cmp_to_key(order))

    return lambda value: for_each(of, [value])


def _of_selection(name: str) -> Callable[..., Datum]:
    return lambda *arguments: from_library(getattr(risks.sampled(*arguments).law, name))


def _query(
    spellings: str, slots: tuple[Slot, ...], compute: Callable[..., Any], *shown: Any, **more: Any
) -> QueryRecord:
    """`shown` is the working, and then the figure."""
    more |= dict(zip(("explain", "figure"), shown, strict=False))
    return QueryRecord(spellings, slots, compute=compute, **more)


_ONE = (Slot("variable", Role.RANDOM),)
_TWO = (Slot("first", Role.RANDOM), Slot("second", Role.RANDOM))
_VALUES = (Slot("values", Role.VALUE),)
_RESPONSE, _LOSS = Slot("response", Role.RESPONSE), Slot("loss", Role.LOSS)
_DICTIONARY = (_RESPONSE, Slot("candidates", Role.CANDIDATES), _LOSS)
_BOUND = (Slot("M candidates"), Slot("delta"), Slot("B loss_range range"))
_SAMPLED = (
    *_DICTIONARY,
    Slot("n"),
    Slot("delta", default=Known(Fraction(1, 20))),
    Slot("B loss_range range", default=Known(None)),
    Slot("ties", Role.WORD, Known("first")),
)
_SQUARED = Slot("loss", Role.LOSS, Constant("squared", probability.squared, Sort.LOSS))
_BASIS = Slot("basis", Role.BASIS)
_TARGET = Slot("target", Role.TARGET)
_FIT = (_TARGET, _BASIS, _SQUARED)
_SPAN = (Slot("target", Role.TARGET, Known(Fraction(0))), _BASIS)
_MATRIX = (Slot("matrix", Role.MATRIX),)
_HITTING = (*_MATRIX, Slot("from start"), Slot("to target", Role.VALUE))
_LIST: dict[str, Any] = {"sort": Sort.LIST}
_pointwise = partial(_query, is_pointwise=True)
_SELECTION = explain_risks.from_selection_law, figures.selection
_BY_N: dict[str, Any] = {"convention": moments.divides_by_n}
_DRAWN: dict[str, Any] = {"picture": law_picture}
_REDUNDANT: dict[str, Any] = {"remarks": projections.name_redundant}

# fmt: off
QUERIES = (
    _query("E mean expectation expect", _ONE, moments.expectation, explain_moments.expectation,
           **_DRAWN),
    _query("Var V variance", _ONE, moments.variance, explain_moments.variance, **_BY_N, **_DRAWN),
    _query("SD std stdev standard_deviation", _ONE, moments.standard_deviation,
           explain_moments.standard_deviation, **_BY_N, **_DRAWN),
    _query("Cov covariance", _TWO, moments.covariance, explain_moments.covariance,
           **_BY_N),
    _query("Corr cor correlation", _TWO, moments.correlation, explain_moments.correlation),
    _query("P prob probability", (Slot("event", Role.EVENT),), likelihoods.probability,
           explain_moments.probability, repeats=True, **_DRAWN),
    _query("cdf", (*_ONE, Slot("at")), moments.cdf, explain_shapes.cdf, **_DRAWN),
    _query("pdf density", (*_ONE, Slot("at")), likelihoods.density, explain_shapes.density,
           **_DRAWN),
    _query("normalising_constant normalizing_constant", _ONE, densities.normalising_constant,
           explain_shapes.normalising_constant),
    _query("median med medians", _ONE, moments.median, explain_moments.median, **_DRAWN),
    _query("quantile", (*_ONE, Slot("level tau p q")), moments.quantile, explain_moments.quantile,
           **_DRAWN),
    _query("min", _ONE, lambda y: moments.quantile(y, Fraction(0)), explain_shapes.extreme_value),
    _query("max", _ONE, lambda y: moments.quantile(y, Fraction(1)), explain_shapes.extreme_value),
    _query("mode", _ONE, moments.mode, explain_shapes.mode, **_DRAWN),
    _query("law distribution pmf", _ONE, moments.law, explain_shapes.law, **_DRAWN,
           repeats=True, sort=Sort.TABLE),

    _pointwise("indicator I", (Slot("event", Role.VALUE),), _indicator, repeats=True),
    _pointwise("low", _VALUES, _end(min)),
    _pointwise("high", _VALUES, _end(max)),
    _pointwise("entry", (Slot("list", Role.VALUE), Slot("position", Role.VALUE)),
               lambda whole, *places: item_of(whole, places, "the table"), repeats=True),
    _pointwise("sum", _VALUES, lists.total),
    _pointwise("average", _VALUES, lists.average),
    _pointwise("product", _VALUES, lists.product),
    _pointwise("count", (*_VALUES, Slot("value", Role.VALUE, Known(True))), lists.count),
    _pointwise("distinct", _VALUES, lists.different),
    _pointwise("sorted", _VALUES, lists.in_order, **_LIST),
    _pointwise("span", _VALUES, lambda *functions: functions, repeats=True, **_LIST),
    _pointwise("pinball", (Slot("level tau"),), lambda level: probability.pinball(in_sympy(level)),
               sort=Sort.LOSS),

    _query("risk risk_curve", (_RESPONSE, Slot("predictor", Role.PREDICTOR), _LOSS), fitting.risk,
           explain_risks.risk, figures.of_predictor),
    _query("risks", _DICTIONARY, risks.risks, explain_risks.each_risk, figures.of_candidates,
           **_LIST),
    _query("select winner winners", _DICTIONARY, risks.select, explain_risks.select,
           figures.of_candidates, remarks=risks.name_winners),
    _query("oracle_risk", _DICTIONARY, risks.oracle_risk, explain_risks.oracle_risk,
           figures.of_candidates),
    _query("loss_range", _DICTIONARY, risks.loss_range),
    _query("minimizers minimisers minimizer minimiser argmin", (_RESPONSE, _LOSS),
           risks.minimizers, explain_risks.minimizers, figures.of_loss),
    _query("bayes_risk bayes", (_RESPONSE, _LOSS), risks.bayes_risk, explain_risks.bayes_risk,
           figures.of_loss),
    _query("selection_law", _SAMPLED, _of_selection("probabilities"), *_SELECTION,
           remarks=risks.describe_selection, **_LIST),
    _query("tie_probability", _SAMPLED, _of_selection("tie_probability"), *_SELECTION),
    _query("expected_excess_risk", _SAMPLED, _of_selection("expected_excess_risk"), *_SELECTION),
    _query("bound_failure", _SAMPLED, risks.bound_failure, *_SELECTION),
    _query("penalty oracle_penalty", (Slot("n"), *_BOUND), risks.penalty, explain_risks.penalty),
    _query("sample_size sample_size_for_penalty", (Slot("penalty epsilon eps"), *_BOUND),
           risks.sample_size, explain_risks.sample_size),

    _query("project projection proj", _FIT, projections.project, explain_projections.project,
           figures.nested_fits, sort=Sort.FUNCTION, **_REDUNDANT),
    _query("fit", _FIT, fitting.fit, explain_linear.fit, figures.best_fit, sort=Sort.FUNCTION,
           convention=fitting.name_rivals, remarks=fitting.name_redundant),
    _query("coefficients", _FIT, fitting.coefficients, explain_linear.coefficients,
           figures.best_fit, **_LIST, remarks=fitting.name_redundant),
    _query("approximation_error approx_error error", _FIT, projections.part("projection.error"),
           explain_projections.approximation_error, figures.nested_fits),
    _query("total_risk", _FIT, projections.total_risk, explain_projections.total_risk,
           figures.nested_fits),
    _query("nested_errors", _FIT, projections.part("levels.errors"),
           explain_projections.nested_errors, figures.nested_fits, **_LIST),
    _query("reductions", _FIT, projections.part("levels.reductions"),
           explain_projections.reductions, figures.nested_fits, **_LIST),
    _query("noise", (_RESPONSE, _SQUARED), projections.noise, explain_projections.noise),
    _query("gram gram_matrix", _SPAN, projections.part("projection.gram", is_solved=False),
           explain_projections.gram, **_LIST),
    _query("target_products", (_TARGET, _BASIS), projections.target_products,
           explain_projections.target_products, **_LIST),
    _query("rank", _SPAN, projections.part("projection.rank"), explain_projections.rank,
           **_REDUNDANT),
    _query("matrix_rank", _MATRIX, linear.rank, explain_linear.rank),
    _query("eigenvalues", _MATRIX, linear.eigenvalues, explain_linear.eigenvalues, **_LIST),
    _pointwise("identity", (Slot("size"),), linear.identity, **_LIST),
    _query("stationary", _MATRIX, linear.stationary, explain_linear.stationary, **_LIST,
           remarks=linear.name_period),
    _query("hitting_probability", _HITTING, linear.hitting_probability,
           explain_linear.hitting_probability, convention=linear.counts_from_one),
    _query("hitting_time", _HITTING, linear.hitting_time, explain_linear.hitting_time,
           convention=linear.counts_from_one),
)
# fmt: on

LOSSES = {
    "absolute absolute_error mae": probability.absolute,
    "squared square squared_error quadratic mse": probability.squared,
    "zero_one misclassification": probability.zero_one,
}

VOCABULARY = Vocabulary((*QUERIES, *DERIVED), FAMILIES, LOSSES)
