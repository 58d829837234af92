"""Notation that authors use in more than one sense, of which none is chosen silently."""

from typing import Any

from verifier.exact.errors import Undecided
from verifier.notation.modelling import calls, moments
from verifier.notation.modelling.interpreter import Interpreter
from verifier.notation.modelling.observing import is_random
from verifier.notation.modelling.queries import find_query
from verifier.notation.modelling.writing import write
from verifier.notation.tree import Bracket, Call, Name, Node, Number, Power, Sum, walk

_OF_RANDOM_QUANTITIES = (
    moments.expectation,
    moments.variance,
    moments.standard_deviation,
    moments.covariance,
    moments.probability,
    moments.median,
    moments.quantile,
    moments.mode,
)


def require_clear_powers(tree: Node, fences: tuple[str, ...]) -> None:
    """In many books `E(Y - 5)^2` is the mean of a square, and in others the square of a mean."""
    for node in walk(tree):
        match node:
            case Power(Call(Name("E"), Bracket(fence, (Sum() as inside,))), exponent):
                if fence in fences:
                    raise Undecided(
                        f"{write(node)} has two readings; write "
                        f"E[{write(Power(inside, exponent))}] or "
                        f"{write(Power(Bracket('()', (node.base,)), exponent))}"
                    )


class ProseInterpreter(Interpreter):
    """Reads the formulas of a document, which may give a declared letter a second meaning."""

    def evaluate(self, node: Node) -> Any:
        if isinstance(node, Call) and not self.is_expanding:
            self._require_one_meaning(node)
        return super().evaluate(node)

    def _require_one_meaning(self, call: Call) -> None:
        name, items = call.name, call.bracket.items
        if name.text in self.bindings:
            return
        is_declared = calls.find(self, name) is not None
        if not self.is_function(name):
            # Beside a constant p, `p(0)` is often a mass function.
            if is_declared and [type(item) for item in items] in ([Number], [Name]):
                raise Undecided(f"{write(call)} may be a product or the value of a function")
            return
        # The model may hold one observed value of what the prose takes as random.
        is_statistic = not is_declared and find_query(name.text) in _OF_RANDOM_QUANTITIES
        if is_statistic and not is_random(self, items):
            raise Undecided(f"nothing in {write(call)} is declared to be random")
