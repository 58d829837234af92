"""The words in which claims are stated. Each is an abbreviation for terms of the kernel."""

import math
import re
from functools import reduce
from operator import mul
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.exact.reading import shown
from verifier.logic.kernel.terms import (
    BOUNDED,
    CONSTANT,
    GENERAL,
    OF_X,
    Term,
    entry,
    family,
    is_fixed,
    real,
)

COVARIATE = "X"
_NAME = re.compile(r"[^\W\d_]+[\u0302\u0304]?[0-9]*[*']?")


def _name(name: str) -> str:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise VerifierError(f'{shown(name)} is not a name; use one such as "Y", "t2" or "β*"')
    return name


def moment_count(moments: float) -> int:
    if moments == math.inf:
        return BOUNDED
    if type(moments) is not int or moments < 0:
        raise VerifierError(
            f"moments={shown(moments)} is not a count; pass 0, 1, 2 or more, or math.inf"
        )
    return moments


def _variable(name: str, level: int, moments: float, indices: tuple[Term, ...]) -> Term:
    if name == COVARIATE and (level != OF_X or indices):
        raise VerifierError("X names the covariate; import X, or choose another name")
    return Term("variable", *indices, data=(_name(name), level, moment_count(moments)))


def constant(name: str, *indices: Term) -> Term:
    """Any real number, or one for each value of the indices."""
    return _variable(name, CONSTANT, 0, indices)


def random_variable(name: str, *indices: Term, moments: float = 2) -> Term:
    """Any random variable with a finite moment of order `moments`; for math.inf, a bounded one."""
    return _variable(name, GENERAL, moments, indices)


def function_of_x(name: str, *indices: Term, moments: float = 2) -> Term:
    """Any random variable that the covariate determines, such as a predictor."""
    return _variable(name, OF_X, moments, indices)


X = function_of_x(COVARIATE)


def index(name: str, over: str) -> Term:
    """An index that runs from 1 to the size named `over`, which may be any size."""
    return Term("index", data=(_name(over), _name(name), CONSTANT))


def random_index(name: str, over: str) -> Term:
    """An index that may depend on the outcome and on the sample."""
    return Term("index", data=(_name(over), _name(name), GENERAL))


def size(name: str) -> Term:
    """The number of values of an index, or of observations in a sample."""
    return Term("size", data=(_name(name),))


def define(name: str, term: Any, *arguments: Term) -> Term:
    """`term`, printed as `name`. Indices among the arguments become subscripts."""
    if any(real(argument).sort == "i" and not is_fixed(argument) for argument in arguments):
        raise VerifierError(f"define {name} at an index(), and take the entry through a Family")
    return Term("named", real(term), *map(real, arguments), data=(_name(name),))


class Family:
    """A variable or definition with subscripts that can be changed: `G[j, k]`."""

    def __init__(self, member: Term) -> None:
        subscripts = member.args[1:] if member.op == "named" else member.args
        if member.op not in ("named", "variable") or not subscripts:
            raise VerifierError('a Family needs subscripts, as in Family(constant("β", j))')
        if len(set(subscripts)) < len(subscripts):
            raise VerifierError("the subscripts of a Family must differ; declare A at j and k")
        self._rank = len(subscripts)
        self.members = reduce(lambda body, at: family(at, body), reversed(subscripts), member)

    def __getitem__(self, indices: Term | tuple[Term, ...]) -> Term:
        indices = indices if isinstance(indices, tuple) else (indices,)
        if len(indices) != self._rank or not all(isinstance(at, Term) for at in indices):
            raise VerifierError(f"this family takes {self._rank} subscripts, each made by index()")
        return reduce(entry, indices, self.members)


def E(term: Any, *, given: Term | None = None) -> Term:
    """The expectation; with `given=X`, the conditional expectation."""
    if given is None:
        return Term("E", real(term))
    if not (isinstance(given, Term) and given.op == "variable" and given.data[0] == COVARIATE):
        raise VerifierError("only the covariate can be conditioned on; pass given=X")
    return Term("E|X", real(term))


def indicator(event: Term, *others: Term) -> Term:
    """1 where every one of the comparisons holds, and 0 elsewhere."""
    return reduce(mul, (Term("indicator", real(each)) for each in (event, *others)))


def P(event: Term, *others: Term, given: Term | None = None) -> Term:
    """The probability that every one of the comparisons holds."""
    return E(indicator(event, *others), given=given)


def Var(term: Any, *, given: Term | None = None) -> Term:
    return E((real(term) - E(term, given=given)) ** 2, given=given)


def Cov(first: Any, second: Any, *, given: Term | None = None) -> Term:
    left, right = (real(term) - E(term, given=given) for term in (first, second))
    return E(left * right, given=given)


def sample_mean(term: Any, over: str = "n") -> Term:
    """The mean of `term` over independent observations, `size(over)` of them."""
    return Term("average", real(term), data=(_name(over),))


def Max(over: Term, term: Any) -> Term:
    return Term("max", family(over, real(term)))


def Min(over: Term, term: Any) -> Term:
    return -Max(over, -real(term))


def argmax(over: Term, term: Any) -> Term:
    """The first index at which `term` is greatest. It is random if `term` is."""
    return Term("argmax", family(over, real(term)))


def argmin(over: Term, term: Any) -> Term:
    return argmax(over, -real(term))


def positive_part(term: Any) -> Term:
    return (real(term) + abs(real(term))) / 2


def larger(first: Any, second: Any) -> Term:
    return (real(first) + second + abs(real(first) - second)) / 2


def smaller(first: Any, second: Any) -> Term:
    return (real(first) + second - abs(real(first) - second)) / 2


def either(first: Term, second: Term) -> Term:
    """The indicator of a union, from those of its two events."""
    return first + second - first * second


def sqrt(term: Any) -> Term:
    return Term("sqrt", real(term))


def exp(term: Any) -> Term:
    return Term("exp", real(term))


def log(term: Any) -> Term:
    """The natural logarithm."""
    return Term("log", real(term))


def integrable(term: Any, moments: float = 1) -> Term:
    """`term`, marked as having moments. A claim must assume or prove that the mark equals it."""
    return Term("finite", real(term), data=(moment_count(moments),))


def kronecker(first: Term, second: Term) -> Term:
    """δ: 1 where two fixed indices are equal, and 0 elsewhere."""
    return Term("delta", first, second)


def independent(*terms: Term | Family) -> Term:
    """The fact that the terms, or the members of one Family, are mutually independent."""

    def source(term: Term | Family) -> Term:
        if isinstance(term, Family):
            return term.members
        is_covariate = real(term).op == "variable" and term.data[:2] == (COVARIATE, OF_X)
        return Term("covariate") if is_covariate else term

    return Term("⊥", *map(source, terms))


def linearly_independent(functions: Family) -> Term:
    """The fact that Σ vⱼφⱼ = 0 almost surely only for v = 0."""
    return Term("independent", functions.members)


def inverse_times(matrix: Family, vector: Family, at: Term) -> Term:
    """An entry of G⁻¹c. A claim that holds one is proved only if G is shown to be invertible."""
    return Term("solve", matrix.members, vector.members, at)
