"""Queries on samples, against a list of all the samples."""

import math
import random
from fractions import Fraction
from itertools import permutations, product

import pytest
import sympy

from verifier import Model, VerifierError, solve
from verifier.exact.errors import Undefined

# Each formula in a sample of `n`, with the same as a function of its members.
FORMULAS = {
    "S_1": lambda s: s[0],
    "S_2": lambda s: s[1],
    "(S_1 - S_2)": lambda s: s[0] - s[1],
    "S_1*S_3": lambda s: s[0] * s[2],
    "max(S_2, S_3)": lambda s: max(s[1:3]),
    "sum(S)": sum,
    "average(S)": lambda s: sum(s) / len(s),
    "product(S)": math.prod,
    "min(S)": min,
    "max(S)": max,
    "max(|S - 1|)": lambda s: max(abs(x - 1) for x in s),
    "sum(S^2)": lambda s: sum(x * x for x in s),
    "sum(2S + 1)": lambda s: sum(2 * x + 1 for x in s),
    "sum((S - average(S))^2)": lambda s: sum((x - sum(s) / len(s)) ** 2 for x in s),
    "sum(|S - S_1|)": lambda s: sum(abs(x - s[0]) for x in s),
    "count(S, 1)": lambda s: s.count(1),
    "count(S, {0, 2})": lambda s: s.count(0) + s.count(2),
    "count(S > 0)": lambda s: sum(x > 0 for x in s),
    "distinct(S)": lambda s: len(set(s)),
    "distinct(|S|)": lambda s: len(set(map(abs, s))),
    "entry(sorted(S), 2)": lambda s: sorted(s)[1],
    "indicator(S_3 = max(S))": lambda s: s[2] == max(s),
    "indicator(S_3 < S_1 <= S_2)": lambda s: s[2] < s[0] <= s[1],
    "S_{(3)}": lambda s: sorted(s)[2],
    r"(\sum_{i=1}^{n} S_i^3)": lambda s: sum(x**3 for x in s),
    r"(\sum_{i=1}^{n} i*S_i)": lambda s: sum(i * x for i, x in enumerate(s, 1)),
    r"(\sum_{i=2}^{n} indicator(S_i > S_{i-1}))": lambda s: sum(map(lambda a, b: b > a, s, s[1:])),
}
SIGNS = {
    "<": "__lt__",
    "<=": "__le__",
    "=": "__eq__",
    ">": "__gt__",
    ">=": "__ge__",
    "!=": "__ne__",
}
VALUES = [Fraction(k) for k in (-1, 0, 1, 2, 5)] + [Fraction(1, 2)]


def an_event(chance, formulas):
    text, sign, bound = (
        chance.choice(formulas),
        chance.choice([*SIGNS]),
        chance.choice([0, 1, 2, 3]),
    )
    holds = lambda s: getattr(Fraction(FORMULAS[text](s)), SIGNS[sign])(bound)  # noqa: E731
    return f"{text} {sign} {bound}", holds


def a_query(chance, formulas=(*FORMULAS,)):
    """Its text, and its value on a list of equally likely samples, or None."""
    x, y = chance.choice(formulas), chance.choice(formulas)
    (a, is_a), (b, is_b), (c, is_c) = (an_event(chance, formulas) for _ in range(3))
    f, g = FORMULAS[x], FORMULAS[y]

    def mean(function, samples):
        return sum(map(Fraction, map(function, samples))) / len(samples)

    def covariance(f, g, samples):
        return mean(lambda s: f(s) * g(s), samples) - mean(f, samples) * mean(g, samples)

    text, value = chance.choice(
        [
            (f"P({a}", lambda ss: mean(is_a, ss)),
            (f"P({a} and {b}", lambda ss: mean(lambda s: is_a(s) and is_b(s), ss)),
            (f"P({a} or {x} > {y}", lambda ss: mean(lambda s: is_a(s) or f(s) > g(s), ss)),
            (f"E({x}", lambda ss: mean(f, ss)),
            (f"E({x}*{y}", lambda ss: mean(lambda s: f(s) * g(s), ss)),
            (f"Var({x}", lambda ss: covariance(f, f, ss)),
            (f"Cov({x}, {y}", lambda ss: covariance(f, g, ss)),
        ]
    )
    if chance.random() < 0.6:
        return f"{text})", value
    return f"{text} given {c})", lambda ss: value(kept) if (kept := [*filter(is_c, ss)]) else None


def answered(model, query):
    try:
        return model.answer(query).value
    except Undefined:
        return None


def model_of(*declarations):
    model = Model()
    for declaration in declarations:
        model.declare(declaration)
    return model


@pytest.mark.parametrize("seed", range(24))
def test_each_query_agrees_with_the_list_of_samples(seed):
    chance = random.Random(seed)
    is_drawn = seed % 2
    urn, n = chance.choices(VALUES, k=chance.choice([4, 5]) - 1 + is_drawn), chance.choice([3, 4])
    listed = f"[{', '.join(map(str, urn))}]"
    model = model_of(f"n = {n}", f"S = {'draw' if is_drawn else 'iid'}({listed}, n)")
    samples = list(permutations(urn, n) if is_drawn else product(urn, repeat=n))
    for _ in range(12):
        query, truth = a_query(chance)
        assert answered(model, query) == truth(samples), (urn, n, query)


@pytest.mark.parametrize("seed", range(4))
def test_a_formula_in_the_size_holds_at_small_sizes(seed):
    chance = random.Random(seed)
    plain = "S_1", "(S_1 - S_2)", "sum(S)", "average(S)", "sum(S^2)", "count(S > 0)", "max(S)"
    model, count = model_of("X ~ [-1, 0, 2]", "S = iid(X, n)"), 0
    for _ in range(12):
        query, truth = a_query(chance, plain)
        try:
            answer = model.answer(query)
        except VerifierError:
            continue
        for n in (2, 3, 4):
            at = {sympy.Symbol("n", real=True): sympy.Integer(n)}
            is_valid = all(one.xreplace(at) for one in answer.conditions)
            if is_valid and not hasattr(answer.value, "pieces"):
                value = sympy.sympify(answer.value).xreplace(at)
                assert value == truth(list(product(map(Fraction, (-1, 0, 2)), repeat=n))), query
                count += 1
    assert count > 5


@pytest.mark.parametrize("seed", range(3))
def test_variables_declared_one_by_one_agree_with_their_list(seed):
    chance = random.Random(seed)
    urns = [chance.sample(VALUES, 3) for _ in range(7)]
    names = ", ".join(f"S_{i}" for i in range(1, 8))
    laws = (f"S_{i} ~ [{', '.join(map(str, urn))}]" for i, urn in enumerate(urns, 1))
    model = model_of("n = 7", *laws, f"independent({names})", f"S = [{names}]")
    plain = [text for text in FORMULAS if "(S)" in text and "((" not in text] + [*FORMULAS][-2:]
    samples = list(product(*urns))
    for _ in range(5):
        query, truth = a_query(chance, ["S_1", *plain])
        assert answered(model, query) == truth(samples), (urns, query)


DIE = "X ~ DiscreteUniform(1, 6)\n"
MOMENTS = "E[X] = m\nVar(X) = v\n"
EIGHT = "".join(f"X_{i} ~ DiscreteUniform(1, 6)\n" for i in range(1, 9))
EIGHT += "independent(X_1, X_2, X_3, X_4, X_5, X_6, X_7, X_8)"


@pytest.mark.parametrize(
    ("declarations", "claim"),
    [
        (EIGHT, r"P(\sum_{i=1}^8 X_i = 28) = 135954/6^8"),
        (DIE + "S = iid(X, 300)", "P(sum(S) >= 1050) + P(sum(S) > 1050) = 1"),
        (DIE + "S = iid(X, 10^6)", "Var(average(S)) = 35/12/10^6"),
        ("S = iid(DiscreteUniform(1, 365), 23)", "P(distinct(S) = 23) = 365!/(342! * 365^23)"),
        ("S = draw({red: 5, blue: 3}, 3)", "P(count(S, red) = 2) = choose(5, 2)*3/choose(8, 3)"),
        ("S = draw({r: a, b: 4}, 2)", "P(S_2 = r) = a/(a + 4)"),
        ("S = iid({H, T}, 10)", "P(count(S, H) = 5) = 252/1024"),
        (
            "S = draw(DiscreteUniform(1, 9), 9)",
            r"P(\sum_{i=1}^9 indicator(S_i = i) = 0) = 133496/9!",
        ),
        (MOMENTS + "S = iid(X, n)", r"E[\sum_{i=1}^n (S_i - \bar{S})^2] = (n - 1) v"),
        (MOMENTS + "E[N] = 3\nVar(N) = 2\nS = iid(X, N)", "Var(sum(S)) = 3v + 2m^2"),
        ("X ~ Bernoulli(p)\nS = iid(X, 4)", "P(sum(S) = 1) = 4p(1 - p)^3"),
        ("P(A) = 1/5\nS = iid(A, 3)", "P(sum(S) = 1) = 48/125"),
        ("X ~ Normal(70, 100)\nS = iid(X, 4)", "P(average(S) < 75) = Phi(1)"),
        ("X ~ Normal(0, 1)\nS = iid(X, 4)", "P(max(S) < 1) = Phi(1)^4"),
        ("X ~ Uniform(0, 1)\nS = iid(X, 3)", "P(S_{(1)} < 1/3 and S_{(3)} > 2/3) = 4/9"),
        (DIE + "S = iid(X, 9)\nT = iid(X, 4)", "E[sum(S) - sum(T)] = 35/2"),
        (DIE + "S = iid(X, 2)\nT = iid(X, 1)\nindependent(S, T)", "P(max(S) > T_1) = 125/216"),
        (DIE + "S = iid(X, 3)", "E[Var(sum(S) given S_1)] = 35/6"),
        (DIE + "S = iid(X, 2)", "risk(sum(S), 7, absolute) = 35/18"),
        (MOMENTS + "S = iid(X, n)\nk < n", r"Cov(\sum_{i=1}^k S_i, sum(S)) = k v"),
        (MOMENTS + "S = iid(X, n)", "Cov(S_i, average(S)) = v/n"),
        (
            "S = iid({0, 1}, 40)",
            r"P(\sum_{i=2}^{21} S_i = 20 and sum(S) = 21 and S_1 = 0) = 19/2^40",
        ),
        ("S = iid(Normal(0, 1), 6)", "P(S_1 < S_2 < S_3) = P(S_1 = max(S))"),
        (
            "S = draw(DiscreteUniform(1, 52), 52)",
            r"Var(\sum_{i=1}^{51} indicator(S_i < S_{i+1})) = 53/12",
        ),
        ("S = draw({red: 2, blue: 2}, 2)", "P(S_1 = S_2) + P(red in S) + P(S = [red, blue]) = 3/2"),
        (DIE + "S = iid(X, 2)\nT = iid(max(S), 2)", "P(sum(T) = 12) = (11/36)^2"),
        ("S = iid(Poisson(2), 5)", "P(S_1 = 2 given sum(S) = 8) = choose(8, 2) 4^6/5^8"),
        ("S = iid(Geometric(1/3), 5)", "P(sum(S) = 8) = choose(7, 4) 2^3/3^8"),
        ("S = iid(Geometric(1/3, start=0), 5)", "P(sum(S) = 3) = choose(7, 4) 2^3/3^8"),
        ("S = iid(Geometric(1/3), 2)", "E[min(S)] = 9/5"),
        ("S = iid(Binomial(3, p), n)", "P(sum(S) = 0) = (1 - p)^(3n)"),
        ("S = iid(Exponential(mean=2), 2)", "P(sum(S) > 2) = 2/e"),
        ("S = iid(Exponential(1), 3)", "E[max(S)] = 1 + 1/2 + 1/3"),
        ("S = iid(Gamma(2, scale=3), 4)", "E[1/sum(S)] = 1/21"),
        ("S = iid(Normal(5, 4), 3)", "P(sum((S - average(S))^2) > 8) = 1/e"),
        ("S = iid(Normal(0, 1), 2)", "E[max(S)] = 1/sqrt(pi)"),
        ("S = iid(Uniform(0, 2), 5)", "P(sum(S) < 2) = 1/5!"),
        ("S = iid(Uniform(0, 1), 5)", "Cov(min(S), max(S)) = 1/(36*7)"),
        ("S = iid(Uniform(0, c), n)", "E[max(S)] = n c/(n + 1)"),
        (
            "X ~ density(3x^2, 0 <= x <= 1)\nS = iid(X, 4)",
            "E[max(S)] + P(S_1 < S_2^2) = 12/13 + 1/3",
        ),
        ("X ~ Normal(0, 1)\nS = iid(2X + 1, 4)", "P(sum(S) < 8) = Phi(1)"),
        ("X ~ density(e^(-x), 0 < x < ∞)\nS = iid(X, 4)", "E[min(S)] = 1/4"),
        ("S = iid(Normal(0, 1), 1000)", "0.74096 < P(max(S) > 3) < 0.74098"),
        ("b = [3, 1, 3]", "[sum(b), count(b, 3), distinct(b), entry(sorted(b), 1)] = [7, 2, 2, 1]"),
    ],
)
def test_known_answers(declarations, claim):
    (answer,) = solve(declarations, claim)
    assert answer.value is True
    assert answer.steps[1:] or "S =" not in declarations


@pytest.mark.parametrize(
    ("declarations", "query", "reason"),
    [
        ("S = draw([1, 2], 3)", "1", "more than the 2 in the urn"),
        ("S = draw({1: 1/2, 2: 1/2}, 1)", "1", "how many balls"),
        ("X ~ Bernoulli(1/2)\nS = draw(X, 2)", "1", "how many balls"),
        (DIE + "S = iid(X, 2.5)", "1", "whole number"),
        (DIE + "N ~ Normal(0, 1)\nS = iid(X, N)", "E[sum(S)]", "values 0, 1, 2"),
        ("S = iid(3, 2)", "1", "not one random variable"),
        (DIE + "S = iid(X, 3)", "E[S_4]", "no member 4"),
        (DIE + "S = iid(X, 3)", "median(S)", "list of variables"),
        (DIE + "S = iid(X, 3)", "Cov(X, sum(S))", r"independent\(S, X\)"),
        (DIE + "S = iid(X, 3)\nT = iid(X, 3)", "P(S_1 = T_1)", r"independent\(S, T\)"),
        (DIE + "S = iid(X, 10^5)", "P(sum(S) > 3)", "limit"),
        ("S = draw({red: 5, blue: 3}, 3)", "P(count(S, green) = 1)", "not a value"),
        (MOMENTS + "S = iid(X, 9)", "P(sum(S) > 3)", "not known"),
    ],
)
def test_refusals(declarations, query, reason):
    with pytest.raises(VerifierError, match=reason):
        solve(declarations, query)
