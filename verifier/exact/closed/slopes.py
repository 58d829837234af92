"""Derivatives at a point, with care where the formula switches."""

import sympy
from sympy import Expr, Symbol

from verifier.exact.cells import case_parameter, case_value
from verifier.exact.closed.limiting import one_sided_limit
from verifier.exact.closed.premises import Premises
from verifier.exact.closed.switches import first_switch, switched
from verifier.exact.conversion import safe_for_sympy
from verifier.exact.errors import Undecided, Undefined

_HIGHEST_CONTACT = 8


def slope_at(formula: Expr, x: Symbol, point: Expr, known: Premises) -> Expr:
    """
    >>> x = sympy.Symbol("x", real=True)
    >>> slope_at(x * abs(x), x, sympy.S.Zero, Premises())
    0
    """
    left, middle, right = (beside(formula, x, point, side, known) for side in (-1, 0, 1))
    if left == middle == right and _is_smooth(middle, x, point, known):
        return _smooth_slope(middle, x, point, known)
    height = taken_at(middle, x, point)
    below, above = (
        _from_one_side(one, x, point, height, side, known) for one, side in ((left, -1), (right, 1))
    )
    if below.is_infinite or above.is_infinite:
        raise Undefined(f"there is no derivative at {point}: the function jumps or is vertical")
    if known.known_sign(above - below):
        raise Undefined(
            f"there is no derivative at {point}: the slope is {below} below and {above} above"
        )
    return above


def _is_smooth(formula: Expr, x: Symbol, point: Expr, known: Premises) -> bool:
    """Whether no divisor of it or its derivative is zero at the point."""
    powers = sympy.Tuple(formula, differentiated(formula, x)).atoms(sympy.Pow)
    divisors = (p.base for p in sympy.ordered(powers) if p.exp.is_negative and p.base.has(x))
    return all(known.nonzero(taken_at(one, x, point)) for one in divisors)


def _from_one_side(
    formula: Expr, x: Symbol, point: Expr, height: Expr, side: int, known: Premises
) -> Expr:
    if _is_smooth(formula, x, point, known):
        jumps = known.known_sign(taken_at(formula, x, point) - height)
        return sympy.oo if jumps else _smooth_slope(formula, x, point, known)
    for letter in point.free_symbols:  # in a case in which it has one value
        if letter == case_parameter.get() and (value := case_value.get()) is not None:
            point, height = (one.xreplace({letter: value}) for one in (point, height))
    return one_sided_limit((formula - height) / (x - point), x, point, side, known)


def beside(formula: Expr, x: Symbol, point: Expr, side: int, known: Premises) -> Expr:
    """The formula without switches, as it is just above (1), just below (-1) or at the point."""
    while found := first_switch(formula, x):
        part, decider = found
        for order in range(_HIGHEST_CONTACT):
            sign = known.known_sign(taken_at(decider, x, point)) * side**order
            if sign or not side or not decider.has(x):
                break
            decider = decider.diff(x)
        else:
            raise Undecided(f"the sign of {found[1]} near {point} is not found")
        formula = switched(formula, part, sign)
    return formula


def differentiated(formula: Expr, x: Symbol) -> Expr:
    slope = formula.diff(x)
    if slope.has(sympy.Derivative, sympy.Subs) or formula.has(sympy.floor, sympy.ceiling):
        raise Undecided(f"the derivative of {formula} is not worked out")
    return slope


def _smooth_slope(formula: Expr, x: Symbol, point: Expr, known: Premises) -> Expr:
    slope = differentiated(formula, x)
    for power in slope.atoms(sympy.Pow):
        is_divisor = power.exp.is_negative and power.base.has(x)
        if is_divisor and not known.nonzero(taken_at(power.base, x, point)):
            raise Undecided(f"the derivative {slope} has no value at {point}")
    return taken_at(slope, x, point)


def taken_at(formula: Expr, x: Symbol, point: Expr) -> Expr:
    value = formula.xreplace({x: safe_for_sympy(point)})
    if value.has(sympy.nan, sympy.zoo, sympy.I):
        raise Undefined(f"{formula} has no real value at {point}")
    return value


def slope_off_kinks(formula: Expr, x: Symbol, point: Expr, known: Premises) -> Expr:
    """With a sign for each pair of bars, whose inside must not be zero at the point."""
    signs: dict[Symbol, Expr] = {}
    while found := first_switch(formula, x):
        part, decider = found
        if not isinstance(part, sympy.Abs | sympy.Max | sympy.Min) or part.args[2:]:
            raise Undecided(f"the derivative depends on the sign of {decider}; give values")
        inside = taken_at(decider.xreplace(signs), x, point)
        if not known.nonzero(inside):
            raise Undecided(f"the derivative of {formula} at its kink is not worked out")
        signs[sign := sympy.Dummy(real=True)] = sympy.sign(inside)
        sides = (switched(part, part, side) * (1 + side * sign) / 2 for side in (-1, 1))
        formula = formula.xreplace({part: sympy.Add(*sides)})
    return _smooth_slope(formula, x, point, known).xreplace(signs)
