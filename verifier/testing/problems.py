"""The seeded stream of valid cases for a contract, each with its exact answer."""

import inspect
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from verifier.exact.errors import VerifierError
from verifier.testing import drawing
from verifier.testing.contracts.base import Contract
from verifier.testing.contracts.catalog import find_contract
from verifier.testing.dice import Dice
from verifier.testing.expectations import Expectation
from verifier.testing.inputs import PRECISIONS, Case
from verifier.testing.options import ASSUMPTIONS, Options, within

MAX_DISCARDS_IN_A_ROW = 1000


class PosedCase(NamedTuple):
    case: Case
    expectation: Expectation


class Problems:
    """Everything about an audit that does not depend on the function."""

    def __init__(self, contract: str | Contract, options: Options) -> None:
        self.contract, self.choices = find_contract(contract, **options.of_contract)
        self.options, self.precision = options, PRECISIONS[options.dtype]
        self.max_size = options.max_size or max(self.contract.max_size, options.min_size)
        needs = {f"assume={name!r}": ASSUMPTIONS[name].argument for name in options.assume}
        if options.weighted:
            needs["weighted=True"] = "weights"
        for option, argument in needs.items():
            if argument not in self.contract.parameters:
                raise VerifierError(
                    f"{option} is about {argument}, which {self.contract.name} does not take; "
                    "leave it out"
                )

    def stream(self, forms: Sequence[bool]) -> Iterator[PosedCase]:
        """Endless. Each case is weighted or not, as a choice from `forms` says."""
        dice = Dice(random.Random(self.options.seed).randint)
        while True:
            for _ in range(MAX_DISCARDS_IN_A_ROW):
                size = drawing.draw_size(dice, self.options.min_size, self.max_size)
                case = self.contract.draw(dice, size, self.precision, weighted=dice.choice(forms))
                if problem := self.pose(case):
                    yield problem
                    break
            else:
                raise VerifierError(
                    f"none of {MAX_DISCARDS_IN_A_ROW:,} inputs in a row was valid for "
                    f"{self.contract.name} with these options; narrow the inputs less"
                )

    def pose(self, case: Case) -> PosedCase | None:
        """The case, adjusted to the options, with its answer; None if it cannot be made valid."""
        narrowed = self._narrow(case)
        if narrowed is None or not self._admits(narrowed):
            return None
        expectation = self.contract.expect(narrowed, self.precision)
        return None if expectation is None else PosedCase(narrowed, expectation)

    def _narrow(self, case: Case) -> Case | None:
        if case.weights is not None and not any(case.weights):
            return None
        # Rounded first, so that rounding cannot undo an assumption such as "distinct".
        case = self._rounded(within(case, self.options.min_value, self.options.max_value))
        for name, assumption in ASSUMPTIONS.items():
            if name in self.options.assume:
                if (imposed := assumption.impose(case)) is None:
                    return None
                case = self._rounded(imposed)
        return case

    def _rounded(self, case: Case) -> Case:
        rounded = self.precision.rounded
        return replace(
            case,
            columns=tuple(map(rounded, case.columns)),
            weights=case.weights and rounded(case.weights),
            level=case.level and rounded((case.level,))[0],
        )

    def _admits(self, case: Case) -> bool:
        options, entries = self.options, case.entries
        return (
            case.size >= options.min_size
            and options.min_value <= min(entries)
            and max(entries) <= options.max_value
            and (options.where is None or self._satisfies(options.where, case))
        )

    def _satisfies(self, predicate: Callable[..., bool], case: Case) -> bool:
        """It gets the arguments that it names. The weights of an unweighted case are all 1."""
        given = {"weights": [1.0] * case.size} | self.contract.arguments(case)
        try:
            names = inspect.signature(predicate).parameters
            takes_all = any(p.kind is p.VAR_KEYWORD for p in names.values())
            wanted = [name for name in self.contract.parameters if takes_all or name in names]
            return bool(predicate(**{name: given[name] for name in wanted}))
        except Exception as error:
            raise VerifierError(
                f"`where` raised {type(error).__name__}: {error}; give a predicate whose "
                f"parameters are among {', '.join(self.contract.parameters)}"
            ) from error
