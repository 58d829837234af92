"""The built-in contracts by name, and the options that each of them takes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.testing.contracts.base import Contract
from verifier.testing.contracts.least_squares import LeastSquares
from verifier.testing.contracts.quantiles import CONVENTIONS, Median, Quantile
from verifier.testing.contracts.scores import METRICS, TIE_RULES, LeastRisk, MeanError, PinballError
from verifier.testing.contracts.summaries import MEAN, Variance

OptionValues = dict[str, Sequence[Any]]

CONTRACTS: dict[str, tuple[Callable[..., Contract], OptionValues]] = {
    "mean": (lambda: MEAN, {}),
    "variance": (Variance, {"ddof": (0, 1, 2)}),
    "median": (Median, {"convention": CONVENTIONS}),
    "quantile": (Quantile, {"convention": CONVENTIONS}),
    "absolute-error": (partial(MeanError, "absolute"), {}),
    "squared-error": (partial(MeanError, "squared"), {}),
    "pinball-error": (PinballError, {}),
    "selection": (LeastRisk, {"convention": TIE_RULES, "loss": tuple(METRICS)}),
    "least-squares": (LeastSquares, {}),
}


def find_contract(contract: str | Contract, **options: Any) -> tuple[Contract, OptionValues]:
    """The contract with these options, and every value that its options can take."""
    choices: OptionValues
    if isinstance(contract, Contract):
        name, make, choices = contract.name, lambda: contract, {}
    else:
        name = str(contract).lower().replace("_", "-")
        if name not in CONTRACTS:
            raise VerifierError(
                f"there is no contract named {shown(contract)}; choose from {', '.join(CONTRACTS)}"
            )
        make, choices = CONTRACTS[name]
    for option, value in options.items():
        if option not in choices:
            raise VerifierError(f"{option}={shown(value)} does not apply to {name}; leave it out")
        if value not in choices[option]:
            listed = ", ".join(map(str, choices[option]))
            raise VerifierError(f"{option}={shown(value)}: for {name}, choose from {listed}")
    return make(**options), choices
