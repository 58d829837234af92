"""Choosing from a finite dictionary by least risk: on a law, and on a random sample from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal

import sympy

from verifier.exact.cases import as_piecewise
from verifier.exact.columns import dot, read_list, total
from verifier.exact.errors import Undecided, VerifierError
from verifier.exact.reading import shown
from verifier.exact.scalar import (
    Value,
    decimal,
    express,
    quotient,
    read_count,
    read_value,
    readable,
    sign_of,
)
from verifier.learning.bounds import oracle_penalty, read_delta, require_loss_range
from verifier.learning.dictionary import Dictionary, least_indices
from verifier.learning.sample_sums import Winners
from verifier.learning.winner_sets import winner_weights
from verifier.probability.integrable import Integrable


@dataclass(frozen=True, repr=False)
class Selection:
    """The risk of each candidate, and every candidate of least risk."""

    risks: tuple[sympy.Expr, ...]
    # None for an infinite law.
    _dictionary: Dictionary | None

    @cached_property
    def winners(self) -> Any:
        """Indices from 0. With one parameter, `Cases` of them."""
        return self._by_cases(least_indices)

    @cached_property
    def risk(self) -> sympy.Expr:
        """The least risk: on a population, the oracle risk."""
        return as_piecewise(self._by_cases(lambda risks: express(min(risks))))

    def _by_cases(self, answer: Any) -> Any:
        parameters = frozenset().union(*(risk.free_symbols for risk in self.risks))
        if not parameters or (dictionary := self._dictionary) is None:
            return answer(list(map(read_value, self.risks)))
        return dictionary.law.by_cases(lambda: answer(dictionary.risks()), parameters)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Selection) and self.risks == other.risks

    def __hash__(self) -> int:
        return hash(self.risks)

    def __repr__(self) -> str:
        risks = ", ".join(map(readable, self.risks)) + "," * (len(self.risks) == 1)
        try:
            return f"Selection(risks=({risks}), winners={self.winners})"
        except Undecided:
            return f"Selection(risks=({risks}))"


def select(law: Any, candidates: Iterable[Any], loss: Any, *, loss_range: Any = None) -> Selection:
    """Compare candidates on a law or a list of observations.

    Given `loss_range`, refuse unless every loss lies in one interval of that length, as the oracle
    inequality assumes.

    >>> from verifier.probability import absolute
    >>> select([0, 0, 1, 3], [0.5, 1.5, 2.5], absolute)
    Selection(risks=(1, 5/4, 7/4), winners=(0,))
    """
    if isinstance(law, Integrable) and loss_range is None:
        if not (risks := tuple(law.risk(one, loss) for one in read_list(candidates, "candidates"))):
            raise VerifierError("the dictionary is empty; give at least one candidate")
        return Selection(risks, None)
    dictionary = Dictionary(law, candidates, loss)
    if loss_range is not None:
        require_loss_range(dictionary, loss_range)
    return Selection(tuple(map(express, dictionary.risks())), dictionary)


Ties = Literal["first", "uniform", "worst"]


@dataclass(frozen=True, repr=False)
class SelectionLaw:
    """What empirical risk minimisation does on a sample of size n."""

    n: int
    ties: Ties
    _dictionary: Dictionary = field(compare=False)
    _winner_sets: Mapping[Winners, Value] = field(hash=False)

    @property
    def risks(self) -> tuple[sympy.Expr, ...]:
        """The population risk of each candidate."""
        return tuple(map(express, self._risks))

    @property
    def winner_sets(self) -> Mapping[Winners, sympy.Expr]:
        """The probability of each set of sample winners, before any tie is broken."""
        return MappingProxyType({key: express(mass) for key, mass in self._winner_sets.items()})

    @property
    def probabilities(self) -> tuple[sympy.Expr, ...]:
        """The probability that each candidate is selected."""
        indices = range(len(self._dictionary))
        if self.ties != "worst":
            return tuple(map(express, self._shares()))
        return tuple(self._decide(lambda j=j: self._shares()[j]) for j in indices)

    @property
    def tie_probability(self) -> sympy.Expr:
        return express(total([mass for key, mass in self._winner_sets.items() if len(key) > 1]))

    @property
    def expected_excess_risk(self) -> sympy.Expr:
        return self._decide(lambda: dot(self._shares(), self._excess_risks()))

    def penalty(self, delta: Any, loss_range: Any = None) -> sympy.Expr:
        """The oracle bound. The loss range is the least that holds every loss, unless given."""
        if loss_range is None:
            least, most = self._dictionary.extreme_losses()
            if most == least:
                return express(0 * read_delta(delta))
            loss_range = express(most - least)
        else:
            require_loss_range(self._dictionary, loss_range)
        return oracle_penalty(self.n, len(self._dictionary), delta, loss_range)

    def bound_failure(self, delta: Any, loss_range: Any = None) -> sympy.Expr:
        """The probability that the excess risk is above the bound, which promises at most δ."""
        bound = self.penalty(delta, loss_range)

        def compute() -> Value:
            pairs = zip(self._shares(), self._excess_risks(), strict=True)
            return total([share for share, excess in pairs if sign_of(express(excess) - bound) > 0])

        return self._decide(compute)

    def _decide(self, compute: Any) -> sympy.Expr:
        return as_piecewise(self._dictionary.law.by_cases(lambda: express(compute())))

    @cached_property
    def _risks(self) -> list[Value]:
        """The losses are numbers, so one formula for each risk serves every case of a parameter."""
        return self._dictionary.risks()

    def _excess_risks(self) -> list[Value]:
        least = min(self._risks)
        return [risk - least for risk in self._risks]

    def _shares(self) -> list[Value]:
        shares = [read_value(0)] * len(self._dictionary)
        for winners, mass in self._winner_sets.items():
            if self.ties == "worst":
                winners = (max(winners, key=self._risks.__getitem__),)
            chosen = winners if self.ties == "uniform" else winners[:1]
            for index in chosen:
                shares[index] += mass / len(chosen)
        return shares

    def __repr__(self) -> str:
        shares = (f"≈ {decimal(p)}" if p.is_number else str(p) for p in self.probabilities)
        return f"SelectionLaw(n={self.n}, ties={self.ties!r}, probabilities=({', '.join(shares)}))"


def selection_law(
    law: Any, candidates: Iterable[Any], loss: Any, n: Any, *, ties: Ties = "first"
) -> SelectionLaw:
    """The law of the empirical risk minimiser on n independent draws.

    A tie goes to the `"first"` candidate, to one chosen `"uniform"`ly, or to the `"worst"`: the
    first of those with the highest population risk.

    >>> from verifier.probability import absolute
    >>> selection_law([0, 1, 1], [0, 1], absolute, n=2).probabilities
    (5/9, 4/9)
    """
    size = read_count(n, "n", least=1)
    if ties not in ("first", "uniform", "worst"):
        raise VerifierError(f'ties={shown(ties)}: give "first", "uniform" or "worst"')
    dictionary = Dictionary(law, candidates, loss)
    if symbols := dictionary.parameters | dictionary.law.rows.atoms.symbols():
        raise VerifierError(
            f"the losses depend on {', '.join(sorted(map(str, symbols)))}; "
            "only the masses of a selection law may be symbolic"
        )
    weights = winner_weights(dictionary, size)
    whole = read_value(dictionary.law.rows.weight) ** size
    masses = {key: quotient(weights[key], whole) for key in sorted(weights) if weights[key] != 0}
    return SelectionLaw(size, ties, dictionary, masses)
