"""One integral or sum of a mean, by `exact.closed` and the rules that normal laws add to it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

import sympy
from sympy import Expr, S, exp, oo, pi, sqrt

from verifier.exact import closed
from verifier.exact.assumed import with_signs_used
from verifier.exact.closed.products import coefficients, level_gammas, line_of, terms_of
from verifier.exact.errors import Undecided
from verifier.exact.family import NoMoment
from verifier.exact.named_values import beta_cdf, gamma_cdf
from verifier.exact.unclosed import named_integral, named_series
from verifier.probability.integration.stretches import is_known, precedes, premises, provided

_naming = ContextVar("naming", default=False)


class Unclosed(Undecided):
    """No closed form was found, though the value may still be given by name."""


@contextmanager
def naming_values() -> Iterator[None]:
    """Inside, an integral, a series or a root with no closed form is a number by name.

    That is the last resort, since another order of work may find a closed form.
    """
    token = _naming.set(True)
    try:
        yield
    finally:
        _naming.reset(token)


def may_name(x: sympy.Symbol, *formulas: Expr) -> bool:
    return _naming.get() and sympy.Tuple(*formulas).free_symbols <= {x}


def integral(formula: Expr, x: sympy.Symbol, low: Expr, high: Expr) -> Expr:
    if formula.is_polynomial(x) and not (high - low).has(oo, -oo):
        terms = enumerate(coefficients(formula, x) or [], start=1)
        return sympy.Add(*(c * (high**k - low**k) / k for k, c in terms))
    try:
        return _by_rules(formula, x, low, high)
    except Undecided:
        if (found := _with_gamma_cdf(formula, x, low, high)) is not None:
            return found
        if may_name(x, formula, low, high):
            with suppress(Undecided):
                return named_integral(formula, x, low, high)
        raise


def _by_rules(formula: Expr, x: sympy.Symbol, low: Expr, high: Expr) -> Expr:
    total, rest = S.Zero, formula
    if any(part.has(x) for part in formula.atoms(sympy.erf)):
        rest = S.Zero
        for kernel, polynomial in terms_of(formula, x).items():
            value = _with_erf(polynomial, kernel, x, low, high)
            total, rest = (
                (total, rest + polynomial * kernel) if value is None else (total + value, rest)
            )
    return total + _closed(closed.closed_integral, rest, x, low, high)


def summed(formula: Expr, k: sympy.Symbol, low: Expr, high: Expr) -> Expr:
    try:
        return _closed(closed.closed_sum, formula, k, low, high)
    except Undecided:
        # An inner sum may have left quotients that cancel.
        with suppress(Undecided):
            if (flat := sympy.expand_mul(formula)) != formula and not _naming.get():
                return _closed(closed.closed_sum, sympy.expand(flat), k, low, high)
        if may_name(k, formula, low) and low.is_Integer and high == oo:
            with suppress(Undecided):
                return named_series(formula, k, low)
        raise


def _closed(find: Callable[..., Expr], formula: Expr, x: sympy.Symbol, *ends: Expr) -> Expr:
    try:
        return find(formula, x, *ends, premises(), provided)
    except closed.Divergent:
        noun = "sum" if find is closed.closed_sum else "integral"
        raise NoMoment(f"this expectation does not exist: its {noun} does not converge") from None
    except Undecided as error:
        if str(error).startswith("no closed form"):
            what = f"{'sum' if find is closed.closed_sum else 'integral'} of {plain(formula)}"
            raise Unclosed(f"no closed form was found for the {what} over {x.name}") from None
        raise


def with_whole_choices(formula: Expr) -> Expr:
    """sympy leaves binomial(n, n) as it is."""
    whole = (one for one in formula.atoms(sympy.binomial) if one.args[0] == one.args[1])
    return formula.xreplace(dict.fromkeys(whole, S.One))


def plain(formula: sympy.Basic) -> str:
    """As a message shows it."""
    named = formula.xreplace({one: sympy.Symbol(one.name) for one in formula.atoms(sympy.Dummy)})
    return str(named).replace("**", "^")


def _with_gamma_cdf(formula: Expr, x: sympy.Symbol, low: Expr, high: Expr) -> Expr | None:
    """Of c u^s e^(-b u^q) gamma_cdf(a, d u^q) on a half line, where u is the way from its end.

    It is the chance that one gamma variable is below a multiple of another, as F and t ratios ask.
    """
    if not formula.has(gamma_cdf, sympy.erf) or (low == -oo) == (high == oo):
        return None
    u = sympy.Dummy(positive=True)
    moved = formula.xreplace({x: low + u if high == oo else high - u})
    total = rest = S.Zero
    for term in sympy.Add.make_args(sympy.expand_mul(moved)):
        calls = [
            f for f in sympy.Mul.make_args(term) if f.has(u) and f.func in (gamma_cdf, sympy.erf)
        ]
        if not calls:
            rest += term
            continue
        call, inside = calls[0], sympy.powdenest(sympy.expand(calls[0].args[-1]))
        is_erf = call.func is sympy.erf
        d, q = (inside**2 if is_erf else inside).as_coeff_exponent(u)
        powers, others = sympy.sift(
            sympy.Mul.make_args(term / call), lambda f: type(f) is exp, binary=True
        )
        c, s = sympy.Mul(*others).as_coeff_exponent(u)
        start, falling = sympy.expand(sum(f.exp for f in powers) + S.Zero).as_independent(
            u, as_Add=True
        )
        b, same = (-falling).as_coeff_exponent(u)
        side = inside.as_coeff_exponent(u)[0]
        needs = (b, side, q, s + 1)
        if (
            same != q
            or sympy.Tuple(b, c, d).has(u)
            or not all(is_known(precedes, S.Zero, v) for v in needs)
        ):
            return None
        shape, a = (s + 1) / q, S.Half if is_erf else call.args[0]
        total += (
            c * exp(start) * sympy.gamma(shape) / (q * b**shape) * beta_cdf(a, shape, d / (b + d))
        )
    return total + integral(rest, u, S.Zero, oo) if rest != sympy.expand_mul(moved) else None


def _with_erf(
    polynomial: Expr, kernel: Expr, x: sympy.Symbol, low: Expr, high: Expr
) -> Expr | None:
    """Of a polynomial times the erf of a line, times e to a line or a parabola that falls away.

    Integration by parts leaves only the mean of the erf under a normal law.
    """
    parts = sympy.Mul.make_args(kernel)
    erfs = [part for part in parts if isinstance(part, sympy.erf)]
    exponent = sympy.Add(*(part.exp for part in parts if isinstance(part, exp)))
    if len(erfs) != 1 or not all(isinstance(part, exp | sympy.erf) for part in parts):
        return None
    line, terms = line_of(inside := erfs[0].args[0], x), coefficients(exponent, x)
    if not (line and terms and len(terms) in (2, 3)):
        return None
    tails = [side for end, side in ((low, -1), (high, 1)) if end.is_infinite]
    if not all(precedes(terms[-1] * side ** (len(terms) - 1), S.Zero) for side in tails):
        return None
    outer, share = _primitive(coefficients(polynomial, x) or [], terms, x)
    ends = ((end, side) for end, side in ((low, -1), (high, 1)) if not end.is_infinite)
    total = sum(side * (outer * kernel).xreplace({x: end}) for end, side in ends)
    slope = 2 * line[1] / sqrt(pi) * exp(sympy.expand(exponent - inside**2))
    total -= integral(outer * slope, x, low, high)
    if share == 0:
        return total
    c, b, a = terms
    centre, root = sympy.expand(-b / (2 * a)), sqrt(-a)
    middle = sympy.expand(inside.xreplace({x: centre}))
    if (low, high) == (-oo, oo):
        mean = sympy.erf(middle * root / sqrt(line[1] ** 2 - a))
    elif middle == 0 and (low, high) in ((centre, oo), (-oo, centre)):
        mean = sympy.atan(line[1] / root) / pi * tails[0]
    else:
        return None
    return total + share * exp(sympy.expand(c - b**2 / (4 * a))) * sqrt(pi) / root * mean


def _primitive(rest: list[Expr], terms: list[Expr], x: sympy.Symbol) -> tuple[Expr, Expr]:
    """R and c such that R e^q + c ∫ e^q is a primitive of a polynomial times e^q."""
    found, degree = S.Zero, len(terms) - 2
    for top in range(len(rest) - 1, degree - 1, -1):
        k, c = top - degree, sympy.expand(rest[top] / (terms[-1] * (degree + 1)))
        found += c * x**k
        if degree:
            rest[k] -= c * terms[1]
        if k:
            rest[k - 1] -= c * k
    return found, rest[0] if degree else S.Zero


def tidied(formula: Expr) -> Expr:
    """With the powers, roots and gamma functions joined that the signs in force let be joined."""
    if formula.is_number or formula.is_rational_function():
        return formula
    letters = (one for one in formula.free_symbols if not isinstance(one, sympy.Dummy))
    positive = {
        one: sympy.Dummy(one.name, positive=True)
        for one in letters
        if is_known(precedes, S.Zero, one)
    }
    formula = formula.xreplace(positive).replace(
        lambda part: part.is_Pow and part.base.is_Add and not part.exp.is_Integer,
        lambda part: sympy.factor_terms(sympy.together(part.base)) ** part.exp,
    )
    formula = sympy.powsimp(level_gammas(formula), combine="exp")
    return with_signs_used(formula.xreplace({stand: one for one, stand in positive.items()}))
