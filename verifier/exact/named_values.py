"""Functions that sympy lacks, so that a value with no closed form is exact by name."""

from typing import Any

import sympy

from verifier.exact.balls import enclose_until, midpoint
from verifier.exact.conversion import from_sympy, rational_to_sympy, to_sympy
from verifier.exact.elementary import FUNCTIONS
from verifier.exact.errors import VerifierError
from verifier.exact.real import Irrational

_MOST_WRITTEN_TERMS = 50


class NamedValue(sympy.Function):
    """Its class is named as its record in the table of functions."""

    is_real = True

    @classmethod
    def eval(cls, *arguments: sympy.Expr) -> sympy.Expr | None:
        if cls is t_cdf and arguments[1].could_extract_minus_sign():
            return 1 - cls(arguments[0], -arguments[1])
        inner = arguments[-1]
        is_inverse = (
            inner.func.__name__ == cls.__name__.replace("_cdf", "_quantile") != cls.__name__
        )
        if is_inverse and inner.args[:-1] == arguments[:-1]:
            return inner.args[-1]
        if not all(argument.is_number and argument.is_finite for argument in arguments):
            return cls.written_out(*arguments)
        value = FUNCTIONS[cls.__name__].compute(*map(from_sympy, arguments))
        is_named = isinstance(value, Irrational) and value.operation == cls.__name__
        return None if is_named else to_sympy(value)

    @classmethod
    def written_out(cls, *arguments: sympy.Expr) -> sympy.Expr | None:
        """Its closed form at parameters, if that is short."""
        return None

    def _eval_evalf(self, precision: int) -> Any:
        try:
            ball = enclose_until(from_sympy(self), lambda b: b.rel_accuracy_bits() > precision)
        except VerifierError:
            return None
        return sympy.Float(rational_to_sympy(midpoint(ball)), precision=precision)


class gamma_cdf(NamedValue):
    @classmethod
    def written_out(cls, *arguments: sympy.Expr) -> sympy.Expr | None:
        shape, x = arguments
        if not _is_short(shape):
            return None
        return 1 - sympy.exp(-x) * sum(x**k / sympy.factorial(k) for k in range(shape))

    def fdiff(self, argindex: int = 2) -> sympy.Expr:
        if argindex != 2:
            return super().fdiff(argindex)
        shape, x = self.args
        return x ** (shape - 1) * sympy.exp(-x) / sympy.gamma(shape)


class beta_cdf(NamedValue):
    @classmethod
    def written_out(cls, *arguments: sympy.Expr) -> sympy.Expr | None:
        a, b, x = arguments
        if a == b and x == sympy.S.Half:
            return x
        if not _is_short(b):
            return 1 - cls(b, a, 1 - x) if _is_short(a) else None
        return x**a * sum(sympy.rf(a, k) / sympy.factorial(k) * (1 - x) ** k for k in range(b))

    def fdiff(self, argindex: int = 3) -> sympy.Expr:
        if argindex != 3:
            return super().fdiff(argindex)
        a, b, x = self.args
        return x ** (a - 1) * (1 - x) ** (b - 1) / FUNCTIONS["beta"].in_sympy(sympy, a, b)


class gamma_quantile(NamedValue):
    is_positive = True


class beta_quantile(NamedValue):
    is_positive = True

    @classmethod
    def written_out(cls, *arguments: sympy.Expr) -> sympy.Expr | None:
        a, b, level = arguments
        return level ** (1 / a) if b == 1 else 1 - (1 - level) ** (1 / b) if a == 1 else None


class t_cdf(NamedValue):
    is_positive = True

    def fdiff(self, argindex: int = 2) -> sympy.Expr:
        if argindex != 2:
            return super().fdiff(argindex)
        k, x = self.args
        scale = sympy.sqrt(k) * FUNCTIONS["beta"].in_sympy(sympy, k / 2, sympy.S.Half)
        return (1 + x**2 / k) ** (-(k + 1) / 2) / scale


class t_quantile(NamedValue):
    pass


class lambert_w(NamedValue):
    pass


def _is_short(count: sympy.Expr) -> bool:
    return bool(count.is_Integer and 0 < count <= _MOST_WRITTEN_TERMS)
