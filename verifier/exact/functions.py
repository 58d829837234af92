"""Functions of real numbers. Each checks its domain and the size of its result."""

import math
from fractions import Fraction
from functools import cmp_to_key

from verifier.exact.errors import LimitExceeded, Undecided, Undefined
from verifier.exact.limits import MAX_BITS, MAX_DIGITS, MAX_PRECISION
from verifier.exact.real import Irrational, Real, reciprocal
from verifier.exact.signs import compare, sign

# Beyond this index a root is computed through the logarithm.
_LARGEST_ROOT = 10**6


def bounded(value: Real) -> Real:
    """The value, unless it is a fraction past the size limit."""
    if isinstance(value, Fraction):
        _require_size(_bits(value))
    return value


def integer(value: object, role: str) -> int:
    if not isinstance(value, Fraction) or value.denominator != 1:
        raise Undefined(f"{role} must be an integer")
    return value.numerator


def divide(numerator: Real, denominator: Real) -> Real:
    if denominator == 0:
        raise Undefined("division by zero")
    return numerator / denominator


def greatest(*values: Real) -> Real:
    return max(values, key=cmp_to_key(compare))


def least(*values: Real) -> Real:
    return min(values, key=cmp_to_key(compare))


def power(base: Real, exponent: Real) -> Real:
    """The real power. 0^0 is 1, and a negative base needs an integer or an odd root."""
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        return _integer_power(base, exponent.numerator)
    if isinstance(exponent, Fraction) and exponent.denominator <= _LARGEST_ROOT:
        return _integer_power(root(base, exponent.denominator), exponent.numerator)
    if sign(base) == 0 and sign(exponent) > 0:
        return Fraction(0)
    if sign(base) <= 0:
        raise Undefined("a base that is not positive has no such real power")
    return exp(exponent * log(base))


def root(value: Real, index: int) -> Real:
    if not 1 <= index <= _LARGEST_ROOT:
        raise Undefined(f"the index of a root must be a whole number from 1 to {_LARGEST_ROOT:,}")
    side = sign(value)
    if side == 0:
        return Fraction(0)
    if side < 0:
        if index % 2 == 0:
            raise Undefined("an even root of a negative number is not real")
        return -root(-value, index)
    if isinstance(value, Fraction):
        top, bottom = (_exact_root(part, index) for part in value.as_integer_ratio())
        if top and bottom:
            return Fraction(top, bottom)
    return Irrational("root", value, parameter=index)


def sqrt(value: Real) -> Real:
    return root(value, 2)


def exp(value: Real) -> Real:
    if value == 0:
        return Fraction(1)
    _require_within(value, MAX_BITS * 2 // 3)
    return Irrational("exp", value)


def log(value: Real, base: Real | None = None) -> Real:
    """The logarithm, natural unless a base is given."""
    if sign(value) <= 0:
        raise Undefined("the logarithm of a number that is not positive does not exist")
    if base is not None:
        quotient = log(value) * reciprocal(log(base))
        if isinstance(value, Fraction) and isinstance(base, Fraction):
            guess = round(_float_log(value) / (_float_log(base) or math.inf))
            if abs(guess) * _bits(base) <= 2 * _bits(value) and base**guess == value:
                return Fraction(guess)
        return quotient
    if isinstance(value, Irrational) and value.operation == "exp":
        return value.operands[0]
    return Fraction(0) if value == 1 else Irrational("log", value)


def sin(value: Real) -> Real:
    return Fraction(0) if value == 0 else Irrational("sin", value)


def cos(value: Real) -> Real:
    return Fraction(1) if value == 0 else Irrational("cos", value)


def tan(value: Real) -> Real:
    return sin(value) * reciprocal(cos(value))


def arctan(value: Real) -> Real:
    return Fraction(0) if value == 0 else Irrational("arctan", value)


def arcsin(value: Real) -> Real:
    return 2 * arctan(value / (1 + sqrt(1 - value * value)))


def normal_cdf(value: Real) -> Real:
    """Φ, the distribution function of the standard normal law."""
    _require_within(value, math.isqrt(MAX_BITS))
    return Fraction(1, 2) if value == 0 else Irrational("normal_cdf", value)


def normal_quantile(level: Real) -> Real:
    """The inverse of Φ."""
    if sign(level) <= 0 or compare(level, 1) >= 0:
        raise Undefined("a normal quantile needs a level strictly between 0 and 1")
    return Fraction(0) if level == Fraction(1, 2) else Irrational("normal_quantile", level)


def absolute(value: Real) -> Real:
    return value * sign(value)


def floor(value: Real) -> Fraction:
    if isinstance(value, Fraction):
        return Fraction(math.floor(value))

    from verifier.exact.balls import enclose_until, midpoint

    ball = enclose_until(value, lambda b: b.is_finite() and b.rad() < 0.25, MAX_PRECISION)
    nearest = 0 if abs(ball) < 0.5 else round(midpoint(ball))
    return Fraction(nearest - (compare(value, nearest) < 0))


def ceiling(value: Real) -> Fraction:
    return -floor(-value)


def factorial(value: Real) -> Fraction:
    count = _whole(value, "a factorial")
    _require_size(count * (count.bit_length() - 1))
    return Fraction(math.factorial(count))


def double_factorial(value: Real) -> Real:
    count = integer(value, "the number before !!")
    half = Fraction((count + 1) // 2)
    even = factorial(half) * power(Fraction(2), half)
    return factorial(2 * half) / even if count % 2 else even


def multinomial(total: Real, *parts: Real) -> Real:
    if sum(integer(part, "each part of a multinomial coefficient") for part in parts) != total:
        raise Undefined("the parts of a multinomial coefficient must add up to its top")
    return factorial(total) / math.prod(map(factorial, parts))


def binomial(top: Real, bottom: Real) -> Fraction:
    """The binomial coefficient. The top may be any fraction."""
    count = _whole(bottom, "the bottom of a binomial coefficient")
    if not isinstance(top, Fraction):
        raise Undecided("a binomial coefficient is worked out only if its top is rational")
    if top.denominator == 1 and top >= 0:
        size = top.numerator
        if count > size:
            return Fraction(0)
        _require_size(min(size, min(count, size - count) * size.bit_length()))
        return Fraction(math.comb(size, count))
    _require_size(count * (_bits(top) + count.bit_length()))
    falling = math.prod(top.numerator - k * top.denominator for k in range(count))
    return Fraction(falling, top.denominator**count * math.factorial(count))


def _integer_power(base: Real, exponent: int) -> Real:
    if exponent == 0:
        return Fraction(1)
    if exponent < 0:
        return _integer_power(reciprocal(base), -exponent)
    if exponent == 1 or base in (0, 1):
        return base
    if base == -1:
        return base if exponent % 2 else Fraction(1)
    if isinstance(base, Fraction) and exponent * _bits(base) <= MAX_BITS:
        return base**exponent
    if isinstance(base, Irrational) and base.operation == "exp":
        return exp(base.operands[0] * exponent)
    if sign(base) == 0:
        return Fraction(0)
    # Too long to write out may still be moderate in size, as (1 + 1/n)^n is.
    _require_size(exponent.bit_length() * MAX_BITS // 256)
    _require_within(log(absolute(base)) * exponent, MAX_BITS * 2 // 3)
    return Irrational("power", base, parameter=exponent)


def _exact_root(number: int, index: int) -> int | None:
    if index == 2:
        candidate = math.isqrt(number)
    else:
        from flint import fmpz

        candidate = int(fmpz(number).root(index))
    return candidate if candidate**index == number else None


def _whole(value: Real, role: str) -> int:
    whole = floor(value)
    if compare(value, whole) != 0 or whole < 0:
        raise Undefined(f"{role} needs a whole number that is not negative")
    return whole.numerator


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _float_log(value: Fraction) -> float:
    return math.log(value.numerator) - math.log(value.denominator)


def _require_within(value: Real, bound: int) -> None:
    if compare(value, bound) > 0 or compare(value, -bound) < 0:
        raise _too_large()


def _require_size(bits: int) -> None:
    if bits > MAX_BITS:
        raise _too_large()


def _too_large() -> LimitExceeded:
    return LimitExceeded(f"a number here is past the limit of about {MAX_DIGITS:,} digits")
