"""Queries on random models, against sums over `Fraction`."""

from fractions import Fraction
from itertools import product
from math import prod

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier import solve
from verifier.exact.cases import Cases
from verifier.exact.formulas import holds
from verifier.meaning.symbolic import from_library, map_numbers
from verifier.meaning.values import Members, Span

values = st.integers(-8, 8).map(lambda n: Fraction(n, 2))
rows = st.lists(st.tuples(st.integers(-2, 2), values), min_size=1, max_size=9)


def declared(rows):
    return "(X, Y) ~ sample(" + ", ".join(f"({x}, {y})" for x, y in rows) + ")"


def mean(numbers):
    numbers = list(numbers)
    return Fraction(sum(numbers)) / len(numbers)


def least_distance(ys):
    return min(mean(abs(y - t) for y in ys) for t in ys)


def expectations(rows, t):
    xs, ys = zip(*rows, strict=True)
    at = {x: [y for other, y in rows if other == x] for x in xs}
    best = [y for y in ys if mean(abs(v - y) for v in ys) == least_distance(ys)]
    risks = [mean(abs(y - f(x)) for x, y in rows) for f in (lambda x: t, abs, lambda x: t * x)]
    winners = [Fraction(j + 1) for j, risk in enumerate(risks) if risk == min(risks)]
    covariance = mean(x * y for x, y in rows) - mean(xs) * mean(ys)
    spread = mean(x * x for x in xs) - mean(xs) ** 2
    slope = covariance / spread if spread else 0
    line = {x: mean(ys) + slope * (x - mean(xs)) for x in xs}
    return {
        "E[|Y - t|]": risks[0],
        "E[max(X, Y)^3/4 - X Y]": mean(Fraction(max(x, y)) ** 3 / 4 - x * y for x, y in rows),
        "P(Y <= t or X = 1)": mean(y <= t or x == 1 for x, y in rows),
        f"E[Y | X >= {xs[0]}]": mean(y for x, y in rows if x >= xs[0]),
        "Cov(X, Y)": covariance,
        "E[Var(Y | X)]": mean((y - mean(at[x])) ** 2 for x, y in rows),
        "median(Y)": Span(min(best), max(best)) if len(set(best)) > 1 else best[0],
        "risks([t, |x|, t x], absolute)": tuple(risks),
        "select([t, |x|, t x], absolute)": Members(tuple(winners)) if winners[1:] else winners[0],
        "bayes_risk(absolute)": mean(least_distance(at[x]) for x in xs),
        "coefficients([1, x])": (mean(ys) - slope * mean(xs), slope),
        "approximation_error([1, x])": mean((mean(at[x]) - line[x]) ** 2 for x in xs),
        "total_risk([1, x])": mean((y - line[x]) ** 2 for x, y in rows),
    }


@given(rows, values)
def test_a_declared_sample(rows, t):
    expected = expectations(rows, t)
    answers = solve([declared(rows), f"t = {t}"], expected)
    assert {answer.query: answer.value for answer in answers} == expected


@given(rows, values)
def test_the_same_sample_in_a_table(tmp_path_factory, rows, t):
    path = tmp_path_factory.getbasetemp() / "sample.csv"
    path.write_text("x,y\n" + "".join(f"{x},{float(y)}\n" for x, y in rows))
    expected = expectations(rows, t)
    answers = solve(f"t = {t}", expected, table=path)
    assert {answer.query: answer.value for answer in answers} == expected


@given(st.lists(values, min_size=1, max_size=4), st.lists(values, min_size=1, max_size=4))
def test_independent_and_conditional_declarations(xs, noises):
    x_law = f"X ~ [{', '.join(map(str, xs))}]"
    added = [x_law, f"Z ~ [{', '.join(map(str, noises))}]", "independent(X, Z)", "Y = X + Z"]
    shifted = [x_law, f"Y | X = x ~ [{', '.join(f'x + ({z})' for z in noises)}]"]
    expected = mean(abs(x + z) * x for x, z in product(xs, noises))
    assert [solve(model, "E[|Y| X]")[0].value for model in (added, shifted)] == [expected] * 2


@given(st.lists(values, min_size=1, max_size=3), st.lists(values, min_size=2, max_size=3))
def test_the_selection_law(ys, candidates):
    chances, ties = [Fraction(0)] * len(candidates), Fraction(0)
    for sample in product(ys, repeat=3):
        losses = [sum(abs(y - c) for y in sample) for c in candidates]
        winners = [j for j, loss in enumerate(losses) if loss == min(losses)]
        mass = prod([Fraction(1, len(ys))] * 3)
        ties += mass * (len(winners) > 1)
        for j in winners:
            chances[j] += mass / len(winners)
    model = [f"Y ~ [{', '.join(map(str, ys))}]", f"F = [{', '.join(map(str, candidates))}]"]
    queries = ["selection_law(F, absolute, n=3, ties=uniform)", "tie_probability(F, absolute, 3)"]
    assert [answer.value for answer in solve(model, queries)] == [tuple(chances), ties]


@settings(max_examples=12)
@given(st.lists(values, min_size=3, max_size=3, unique=True), st.booleans())
def test_a_formula_agrees_with_the_numbers_wherever_it_claims_to_hold(atoms, in_masses):
    a, b, c = atoms
    law = f"{{{a}: p/2, {b}: 1 - p, {c}: p/2}}" if in_masses else f"[{a}, {b}, {c}, 4p - 2]"
    queries = ["Var(Y)", "median(Y)", "select([-1, 0, 2], absolute)", "bayes_risk(absolute)"]
    formulas = solve(f"Y ~ {law}", queries)
    for point in (Fraction(k, 8) for k in (0, 1, 4, 6, 8)):
        at = {sympy.Symbol("p", real=True): sympy.Rational(point)}
        numeric = solve([f"p = {point}", f"Y ~ {law}"], queries)
        for formula, number in zip(formulas, numeric, strict=True):
            assert all(holds(condition.subs(at)) for condition in formula.conditions)
            value = formula.value.at(point) if isinstance(formula.value, Cases) else formula.value
            value = map_numbers(lambda n, at=at: from_library(sympy.S(n).subs(at)), value)
            is_point = isinstance(value, Span) and value.low == value.high
            assert (value.low if is_point else value) == number.value
