"""What a reader needs beside a bare answer: who the winner is, or how likely a tie."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.exact.scalar import decimal
from verifier.notation.modelling import projections, regression, risks
from verifier.notation.modelling.comparison import ends_of
from verifier.notation.modelling.definitions import Scope
from verifier.notation.modelling.interpreter import Interpreter
from verifier.notation.modelling.queries import find_query
from verifier.notation.modelling.writing import write
from verifier.notation.tree import Call, Node


def remarks_on(scope: Scope, query: Node, value: Any, digits: int) -> Iterator[str]:
    if not isinstance(query, Call) or query.name.text in scope.definitions:
        return
    context, found = Interpreter(scope), find_query(query.name.text)
    # A remark that depends on a parameter is left out.
    with suppress(VerifierError):
        if found is risks.select:
            request = risks.read_request(context, query, "candidates")
            candidates = regression.listed(context, request.subject)
            for place in ends_of(value):
                if isinstance(place, Fraction):
                    yield f"candidate {place} is {write(candidates[int(place) - 1])}"
        elif found is risks.selection_law:
            law, delta, length = risks.selected(context, query)
            yield f"probability of a tie: {decimal(law.tie_probability, digits)} (rule: {law.ties})"
            yield f"expected excess risk: {decimal(law.expected_excess_risk, digits)}"
            yield (
                f"probability of an excess above the bound "
                f"{decimal(law.penalty(delta, length), digits)}: "
                f"{decimal(law.bound_failure(delta, length), digits)} "
                f"(promised: at most {decimal(delta, digits)})"
            )
        elif found in (projections.project, projections.coefficients, projections.rank):
            fit = projections.fit_of(context, query, needs_target=False)
            for index in fit.projection.redundant:
                yield f"{write(fit.basis[index])} is a combination of the functions before it"
