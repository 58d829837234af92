"""R's d, p and q functions, with R's arguments and conventions, on the table of families."""

from collections.abc import Callable
from typing import Any, NamedTuple

from verifier.exact.family import LawFamily
from verifier.exact.named_laws import FAMILIES
from verifier.exact.operands import Domain


class RLaw(NamedTuple):
    family: LawFamily
    # R's arguments after the first, each with its default if it has one.
    arguments: dict[str, str]
    convention: int


def _law(family: str, arguments: str, convention: int = 0) -> RLaw:
    pairs = (one.partition("=")[::2] for one in arguments.split())
    return RLaw(next(one for one in FAMILIES if one.name == family), dict(pairs), convention)


R_LAWS = {
    "binom": _law("Binomial", "size prob"),
    "hyper": _law("Hypergeometric", "m n k", 1),
    "pois": _law("Poisson", "lambda"),
    "geom": _law("Geometric", "prob", 1),
    "nbinom": _law("NegativeBinomial", "size prob", 1),
    "unif": _law("Uniform", "min=0 max=1"),
    "norm": _law("Normal", "mean=0 sd=1", 1),
    "exp": _law("Exponential", "rate=1"),
    "gamma": _law("Gamma", "shape rate=1"),
    "beta": _law("Beta", "shape1 shape2"),
    "lnorm": _law("LogNormal", "meanlog=0 sdlog=1", 1),
    "chisq": _law("ChiSquared", "df"),
    "t": _law("StudentT", "df"),
    "f": _law("FisherF", "df1 df2"),
    "cauchy": _law("Cauchy", "location=0 scale=1"),
}
_METHODS = {"d": LawFamily.density, "p": LawFamily.cdf, "q": LawFamily.quantile}


def _rule(kind: str, law: RLaw) -> Callable[..., Any]:
    def compute(operate: Domain, first: Any, *written: Any) -> Any:
        parameters = law.family.conventions[law.convention].parameters(operate, *written)
        law.family.check(operate, *parameters)
        return _METHODS[kind](law.family, operate, first, *parameters)

    return compute


# Each takes a domain, and then all of R's arguments in their order.
R_FUNCTIONS = {kind + word: _rule(kind, law) for word, law in R_LAWS.items() for kind in _METHODS}
