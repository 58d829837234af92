"""Calculus, equations, optima, chains and fits, against mpmath, scipy and brute force."""

import json
import random
import subprocess
import sys
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy
from scipy import optimize

from verifier import VerifierError, check_text, solve
from verifier.meaning.values import Members, Span
from verifier.solving.figures import figure_of

LINES = Path(__file__).with_name("calculus_cases.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split(" => ") for line in LINES if not line.startswith("#")]
SEEDS = pytest.mark.parametrize("seed", range(12))


def answer(*lines):
    return solve(lines[:-1], lines[-1])[0]


def number(*lines):
    return float(answer(*lines).decimal(17))


def typed(rows):
    return str([[str(entry) for entry in row] for row in rows]).replace("'", "")


@pytest.mark.parametrize(("problem", "expected"), CASES)
def test_exercises(problem, expected):
    if expected == "refused":
        with pytest.raises(VerifierError):
            answer(*problem.split(";; "))
        return
    found = answer(*problem.split(";; "))
    assert found.exact == expected
    assert found.steps


def random_function(draw):
    a, b, c = (draw.randint(1, 4) for _ in range(3))
    parts = [f"x^{a}", f"exp(-{b}*x)", f"log({c} + x)", f"abs(x - {c})", f"1/({a} + x)", "sqrt(x)"]
    text = f"{a}*{draw.choice(parts[:2])}*{draw.choice(parts[:4:3])} - {b}*{draw.choice(parts)}"
    return text, lambda x: eval(text.replace("^", "**"), {**vars(mpmath), "x": x})


@SEEDS
def test_derivatives_and_integrals_agree_with_mpmath(seed):
    text, f = random_function(random.Random(seed))
    for primes in (1, 2):
        found = number(f"f(x) = {text}", "f" + "'" * primes + "(3/2)")
        assert found == pytest.approx(float(mpmath.diff(f, 1.5, primes)), rel=1e-9)
    area = mpmath.quad(f, range(6))
    assert number(rf"\int_0^5 ({text}) dx") == pytest.approx(float(area), rel=1e-9)


@SEEDS
def test_no_point_of_a_grid_beats_the_minimum(seed):
    draw = random.Random(seed)
    a, b, c, d = (draw.randint(-4, 4) for _ in range(4))
    text = f"x^3 + ({a})*x^2 + ({b})*abs(x - ({c})) + ({d})*max(x, 1)"
    heights = [eval(text.replace("^", "**"), {"x": x}) for x in np.linspace(-3, 3, 6001)]
    assert number(rf"\min_{{-3 \le x \le 3}} ({text})") == pytest.approx(min(heights), abs=1e-4)
    assert number(rf"\max_{{-3 \le x \le 3}} ({text})") == pytest.approx(max(heights), abs=1e-4)


@SEEDS
def test_constrained_quadratics_agree_with_scipy(seed):
    draw = random.Random(seed)
    a, b, c, d = (draw.randint(-4, 4) for _ in range(4))
    text = f"(u - ({a}))^2 + (u + v - ({b}))^2 + ({c})*v"
    best = optimize.minimize(
        lambda w: eval(text.replace("^", "**"), {"u": w[0], "v": w[1]}),
        [1, 1],
        bounds=[(0, None), (None, None)],
        constraints={"type": "ineq", "fun": lambda w: w[0] + 2 * w[1] - d},
        tol=1e-12,
    )
    found = number(rf"\min_{{u, v, u \ge 0, u + 2v \ge {d}}} ({text})")
    assert found == pytest.approx(best.fun, abs=1e-6)


@SEEDS
def test_solve_finds_each_planted_root_in_the_range(seed):
    draw = random.Random(seed)
    roots = [Fraction(draw.randint(-6, 6), 2) for _ in range(4)]
    product = "*".join(f"(x - ({root}))" for root in [*roots, 7])
    found = answer(f"solve({product}*(x^2 + 1)/sqrt(x + 1) = 0, x)").value
    assert set(found.items if isinstance(found, Members) else [found]) == {
        root for root in (*roots, 7) if root > -1
    }


def random_chain(draw, size=4):
    weights = [[draw.choice((0, 0, 0, 1, 2)) for _ in range(size)] for _ in range(size)]
    for row in weights:
        row[draw.randrange(size)] += 1
    return [[Fraction(weight, sum(row)) for weight in row] for row in weights]


@pytest.mark.parametrize("seed", range(40))
def test_chains_agree_with_running_them(seed):
    rows = random_chain(random.Random(seed))
    declared, matrix = f"M = {typed(rows)}", np.array(rows, dtype=float)
    limit = np.linalg.matrix_power((matrix + np.eye(4)) / 2, 4096)
    if np.allclose(limit, limit[0]):
        assert np.allclose(np.array(answer(declared, "stationary(M)").value, float), limit[0])
    else:
        with pytest.raises(VerifierError, match="not unique"):
            answer(declared, "stationary(M)")
    waiting, time = np.eye(4)[0], 0.0
    for _ in range(3000):
        time += waiting.sum()
        waiting = waiting @ matrix * [1, 1, 1, 0]
    assert number(declared, "hitting_probability(M, 1, 4)") == pytest.approx(
        1 - waiting.sum(), abs=1e-9
    )
    found = answer(declared, "hitting_time(M, 1, 4)").value
    assert found == sympy.oo if waiting.sum() > 1e-6 else float(found) == pytest.approx(time)


@SEEDS
def test_symbolic_matrices_agree_with_numbers_put_in(seed):
    draw = random.Random(seed)
    rows = [[draw.choice(("a", "a", "0", "1", "2", "-1")) for _ in range(3)] for _ in range(3)]
    a = sympy.Symbol("a", real=True)
    ranks, determinant = (answer(f"{word}({typed(rows)})").value for word in ("rank", "det"))
    for value in range(-2, 5):
        matrix = np.array([[value if e == "a" else int(e) for e in row] for row in rows])
        rank = ranks.at(value) if hasattr(ranks, "at") else ranks
        assert rank == np.linalg.matrix_rank(matrix)
        assert sympy.S(determinant).subs(a, value) == round(np.linalg.det(matrix))


@pytest.mark.parametrize(
    "rows", [[[2, 1], [0, 2]], [[1, 1], [1, 0]], [[0, 1, 0], [0, 0, 1], [0, 0, 1]]]
)
def test_a_power_to_a_letter_agrees_with_multiplying(rows):
    formula = sympy.Matrix(answer(f"{typed(rows)}^n").value)
    for n in (2, 3, 6):
        assert formula.subs(sympy.Symbol("n", real=True), n).expand() == sympy.Matrix(rows) ** n


@pytest.mark.parametrize("seed", range(30))
def test_fits_agree_with_trying_every_line_through_two_points(seed):
    draw = random.Random(seed)
    points = [
        (x, draw.randint(0, 4)) for x in (0, 1, *draw.choices(range(4), k=draw.randint(1, 5)))
    ]
    level = draw.choice((Fraction(1, 2), Fraction(1, 4), Fraction(2, 3)))
    risks = {}
    for (x, y), (u, v) in combinations(points, 2):
        if x != u:
            slope = Fraction(v - y, u - x)
            errors = [b - y - slope * (a - x) for a, b in points]
            risks[y - slope * x, slope] = sum(max(level * e, (level - 1) * e) for e in errors)
    best = [line for line, risk in risks.items() if risk == min(risks.values())]
    model = f"(X, Y) ~ sample({str(points)[1:-1]})", f"loss = pinball({level})"
    assert answer(*model, "risk(fit([1, x]))").value == risks[best[0]] / len(points)
    assert any("not unique" in one for one in answer(*model, "fit([1, x])").remarks()) == bool(
        best[1:]
    )
    if best[1:]:
        with pytest.raises(VerifierError, match="not unique"):
            answer(*model, "coefficients([1, x])")
    else:
        assert answer(*model, "coefficients([1, x])").value == best[0]


def test_estimates_from_data_in_letters_agree_with_those_from_numbers():
    law, data = "X ~ Normal(m, v)", [1, 2, 6, 7]
    general = answer(law, r"\arg\max_{m, v} \sum_{i=1}^n \log(pdf(X, x_i))").value
    totals = {"n": 4, "x_i": sum(data), "x_i^2": sum(x * x for x in data)}
    found = [f.subs({s: totals[s.name.split()[-1]] for s in f.free_symbols}) for f in general]
    assert list(map(float, found)) == [np.mean(data), np.var(data)]


def test_a_flat_bottom_is_an_interval():
    assert answer(r"\arg\min_t (|t - 1| + |t - 4|)").value == Span(1, 4)


def test_no_value_under_a_supposed_sign_is_not_said_of_all_signs():
    with pytest.raises(VerifierError, match="if a"):
        answer(r"\min_t (a t + b)")


def test_documents_take_the_same_declarations():
    page = r"""<!-- verifier: let R(h) = (h - 3)^3 -->
<!-- verifier: let M = [[0.9, 0.1], [0.5, 0.5]] -->
<!-- verifier: let c = solve(\int_0^2 t x^2 dx = 1, t) -->
<!-- verifier: let T = hitting_time(M, 1, 2) -->

$R'(1) = 12$ and $c = 0.375$ and $T = 10$.

$R'(2) = 4$ and $c = 0.5$ and $T = 9$.
"""
    assert [claim.verdict for claim in check_text(page).claims] == ["exact"] * 3 + ["wrong"] * 3


@pytest.mark.parametrize("mean", ["1.5", "2", "3"])
def test_a_line_meets_an_exponential_where_mpmath_says(mean):
    root = mpmath.findroot(lambda s: mpmath.exp(float(mean) * (s - 1)) - s, 0)
    found = number(f"solve(s = e^({mean}(s - 1)) and s < 1, s)")
    assert found == pytest.approx(float(root), rel=1e-12)


@pytest.mark.parametrize(
    ("law", "factor", "data"),
    [
        ("Bernoulli(t)", "P(X = x_i)", [1, 0, 1, 1]),
        ("Binomial(5, t)", "P(X = x_i)", [1, 0, 4, 2]),
        ("Geometric(t)", "P(X = x_i)", [1, 5, 4, 2]),
        ("Poisson(t)", "P(X = x_i)", [1, 0, 4, 2]),
        ("Gamma(3, t)", "pdf(X, x_i)", [1, 5, 4, 2]),
        ("Uniform(0, t)", "pdf(X, x_i)", [1, 5, 4, 2]),
    ],
)
def test_a_general_estimate_is_that_of_the_data_put_in(law, factor, data):
    general = answer(f"X ~ {law}", rf"\arg\max_t \prod_{{i=1}}^n {factor}").value
    totals = {"n": 4, r"\sum": sum(data), r"\max": max(data)}
    found = general.subs({s: totals[s.name.partition("_")[0]] for s in general.free_symbols})
    assert (
        found == answer(f"X ~ {law}", f"x = {data}", rf"\arg\max_t \prod_{{i=1}}^4 {factor}").value
    )


def test_exercise_files_take_the_same_declarations(tmp_path):
    source = tmp_path / "estimate.md"
    source.write_text(
        r"""<!-- exercise:
draw k from 1..9
let X ~ Binomial(10, p)
let R(h) = (h - @k)^2
-->
Of 10 trials, @k succeed.

<!-- exercise: ask \arg\max_p P(X = @k) -->
Estimate the chance.

<!-- exercise: ask 0 - R'(0)/4 -->
Take one step.
"""
    )
    command = [sys.executable, "-m", "verifier", "exercises", str(source), "--format", "json"]
    (exercise,) = json.loads(subprocess.check_output([*command, "--count", "1"]))["exercises"]
    chance, step = (Fraction(part["exact"]) for part in exercise["parts"])
    assert step == 5 * chance > 0


def test_a_graph_shows_the_area_or_the_best_point():
    area, best = solve([], [r"\int_1^3 1/x dx", r"\max_{x \ge 0} x e^{-x}"])
    graph = figure_of(area.scope, [area.resolved])
    assert graph.shaded == (1, 3)
    assert all(y == pytest.approx(1 / x) for x, y in graph.curve)
    graph = figure_of(best.scope, [best.resolved])
    assert graph.marks == [(1, pytest.approx(np.exp(-1)))]
    assert all(np.isnan(y) == (x < 0) for x, y in graph.curve)


def test_case_splits_stop_at_the_limit_of_work(monkeypatch):
    monkeypatch.setattr("verifier.exact.effort.MAX_EFFORT", 100_000)
    assert answer(r"\arg\min_{0 \le x \le 1} (x - a)^2").exact
    with pytest.raises(VerifierError, match="past the limit of work"):
        answer("X ~ DiscreteUniform(1, N)", "median(X)")


def test_a_root_keeps_its_digits_at_high_precision():
    with mpmath.workdps(2100):
        root = mpmath.findroot(lambda x: x**5 - x - 1, 1.2)
        assert answer("solve(x^5 = x + 1, x)").decimal(2000) == mpmath.nstr(
            root, 2000, strip_zeros=False
        )
