"""The known ways to make a prover accept something false, each refused."""

import ast
import copy
import pickle
from fractions import Fraction
from pathlib import Path

import pytest

from verifier import LimitExceeded
from verifier import logic as L
from verifier.logic import E, Family, Refused, X, equal
from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import normal
from verifier.logic.kernel.certificates import Split, Summand
from verifier.logic.kernel.terms import ONE, Term, entry, family
from verifier.logic.search.applying import needed

Y, a, f = L.random_variable("Y"), L.constant("a"), L.function_of_x("f")
j, k, chosen = L.index("j", "M"), L.index("k", "M"), L.random_index("r", "M")
Z, v = Family(L.random_variable("Z", j)), Family(L.constant("v", j))
G = Family(L.constant("G", j, k))
given = rules.assume(Y >= 0)
loose = Z.members.args[0]
marked, apart = L.integrable(L.exp(Y)), rules.assume(L.independent(Y, f))


class Imitation:
    fact, hypotheses = Y >= 0, frozenset()


class Disguised(Fraction):
    """Is found among the terms that were made before, and denies that it is negative."""

    def __repr__(self):
        return repr(Fraction(self))

    def __ge__(self, _):
        return True


def supposing(fact):
    return rules.assume(fact)


REFUSALS = {
    "constructing a theorem": lambda: rules.Theorem(Y > 0),
    "subclassing a theorem": lambda: type("Forged", (rules.Theorem,), {}),
    "subclassing a term": lambda: type("Forged", (Term,), {}),
    "changing a theorem": lambda: setattr(given, "hypotheses", frozenset()),
    "changing a term": lambda: setattr(Y, "level", 0),
    "copying a theorem": lambda: copy.copy(given),
    "pickling a theorem": lambda: pickle.dumps(given),
    "an imitation as a premise": lambda: rules.expectation(Imitation()),
    "an imitation as a proof": lambda: rules.establish([], [Y >= 0], [Imitation()]),
    "a chain of comparisons": lambda: 0 < Y < 1,
    "Python's == as a number": lambda: E(Y == a),
    "Python's != as an event": lambda: L.P(Y != a),
    "a quotient that Python has rounded": lambda: 1 / 3 * Y,
    "an expectation without its moment": lambda: E(Y**3),
    "an expectation of a quotient": lambda: E(1 / Y),
    "an expectation of an exponential": lambda: E(L.exp(Y)),
    "a random case as a hypothesis": lambda: rules.contradiction(Y >= 0, given),
    "a split with a case left out": lambda: rules.combine(Y > 0, [], [Split(Y, ((), ()))]),
    "an equation shown one way": lambda: rules.combine(equal(Y, 0), [given], [()]),
    "a negative multiple": lambda: rules.combine(
        Y <= 0, [given], [(Summand(Fraction(-1), (0,)), Summand(Fraction(1), (1,)))]
    ),
    "a negative multiple in disguise": lambda: rules.combine(
        -Y >= 0, [given], [(Summand(Disguised(-1), (0,)), Summand(Fraction(1), (1,)))]
    ),
    "a position that may answer twice": lambda: rules.uncorrelated(apart, [Disguised(0)], Y, f),
    "a weak bound as a strict one": lambda: rules.combine(
        Y > 0, [given], [(Summand(Fraction(1), (0,)), Summand(Fraction(1), (1,)))]
    ),
    "generalising an assumed index": lambda: rules.generalise(j, supposing(v[j] > 0)),
    "binding a random index": lambda: L.Sum(chosen, Z[chosen]),
    "an index of another range": lambda: Z[L.index("i", "d")],
    "a bound index out of its family": lambda: rules.assume(loose > 0),
    "a matrix that is not square": lambda: Term(
        "invertible", Family(L.constant("A", j, L.index("i", "d"))).members
    ),
    "a kernel vector that is not arbitrary": lambda: rules.trivial_kernel(
        G.members, v.members, supposing(L.forall(j, equal(v[j], 0)))
    ),
    "random coefficients": lambda: rules.zero_coefficients(
        supposing(L.linearly_independent(Z)), Z.members, supposing(equal(L.Sum(j, Z[j] ** 2), 0))
    ),
    "a denominator that may be zero": lambda: rules.function_laws(1 / a, supposing(a >= 0)),
    "a statement that may be undefined": lambda: rules.establish(
        [1 / a > 0], [1 / a > 0], [supposing(1 / a > 0)]
    ),
    "a hypothesis that is not stated": lambda: rules.establish([], [Y >= 0], [given]),
    "a random index in a sample mean": lambda: L.sample_mean(Z[chosen]),
    "a random bound": lambda: rules.bounded(L.integrable(Y), Y, Y, *[supposing(Y <= Y)] * 2),
    "one bound for two": lambda: rules.bounded(L.integrable(Y), a, a, *[supposing(a <= Y)] * 2),
    "a moment that is only marked": lambda: rules.establish(
        [], [E(marked) >= E(marked)], [needed(E(marked) >= E(marked), []).theorem]
    ),
    "the slope of a kink": lambda: rules.derivative(abs(a), a),
    "the slope of a quotient": lambda: rules.derivative(1 / a, a),
    "the slope under an expectation": lambda: rules.derivative(E(a * Y), a),
    "a slope known at one point": lambda: rules.increasing(a**2 - 2 * a, a, supposing(2 * a >= 2)),
    "a slope in a random variable": lambda: rules.increasing(Y, Y, needed(ONE >= 0, []).theorem),
    "a random term for a constant": lambda: rules.instantiate(given, [(a, f)]),
    "a general term for a function of X": lambda: rules.instantiate(given, [(f, Y)]),
    "a term with too few moments": lambda: rules.instantiate(given, [(Y, Y * f)]),
    "a term for what is no variable": lambda: rules.instantiate(given, [(E(Y), a)]),
    "a number for a family": lambda: rules.instantiate(given, [(v[j], a)]),
    "a chosen entry in a sample mean": lambda: rules.instantiate(
        rules.sample_expectation(L.sample_mean(Y)), [(Y, Z[chosen])]
    ),
    "a chosen entry at each observation": lambda: rules.over_sample(supposing(Z[chosen] > 0), "n"),
    "means over two samples": lambda: rules.sample_covariance(
        L.sample_mean(Y), L.sample_mean(Y, "m")
    ),
    "a term independent of itself": lambda: rules.uncorrelated(apart, [0], Y, Y),
    "a term of both sources": lambda: rules.uncorrelated(apart, [0], Y + f, f),
    "a conditional mean as a function": lambda: rules.uncorrelated(apart, [0], E(Y, given=X), f),
    "a function of X for X": lambda: rules.uncorrelated(apart, [0], Y, X),
    "linear independence as independence": lambda: rules.uncorrelated_members(
        supposing(L.linearly_independent(Z)), j, k, Z[j], Z[k]
    ),
    "a random member": lambda: rules.uncorrelated_members(
        supposing(L.independent(Z)), j, chosen, Z[j], Z[chosen]
    ),
    "δ across two ranges": lambda: L.kronecker(j, L.index("i", "d")),
}


@pytest.mark.parametrize("attempt", REFUSALS.values(), ids=REFUSALS)
def test_refused(attempt):
    with pytest.raises(Refused):
        attempt()


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (L.constant("Y"), Y),
        (marked, L.exp(Y)),
        (L.sample_mean(Y * f), L.sample_mean(Y) * f),
        (L.sample_mean(Y), L.sample_mean(Y, "m")),
        (L.Sum(j, L.kronecker(j, k) * v[j]), L.Sum(j, v[j])),
        (a / a, 1 + 0 * a),
        (E(Y * f), E(Y) * f),
        (E(Y * Y, given=X), Y * E(Y, given=X)),
        (entry(family(j, E(Z[j])), chosen), E(Z[chosen])),
        (L.Sum(j, v[j] * G[j, k]), L.Sum(j, v[j] * G[k, j])),
        (L.Sum(j, L.Sum(k, G[j, k])), L.size("M") * L.Sum(j, G[j, j])),
    ],
    ids=lambda _: "",
)
def test_terms_that_differ_are_kept_apart(left, right):
    assert normal(left) != normal(right)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (E(f * E(Y, given=X)), E(f * Y)),
        (L.Sum(j, L.Sum(k, v[j] * G[j, k])), L.Sum(j, L.Sum(k, G[k, j] * v[k]))),
        (E(L.Sum(j, v[j] * Z[j])), L.Sum(k, E(Z[k]) * v[k])),
        (L.Sum(j, L.kronecker(j, k) ** 2 * G[j, k]), G[k, k]),
        (L.Sum(j, L.Sum(k, L.kronecker(j, k))), L.size("M")),
        (L.sample_mean(a * Y + E(Y)), a * L.sample_mean(Y) + E(Y)),
        (0.1 * Y, Y / 10),
        (L.indicator(Y <= a), 1 - L.indicator(a < Y)),
    ],
    ids=lambda _: "",
)
def test_equal_terms_meet(left, right):
    assert normal(left) == normal(right)


def test_a_huge_expansion_is_refused():
    with pytest.raises(LimitExceeded):
        normal(sum(L.constant(name) for name in "abcdefghij") ** 64)


def test_the_kernel_has_no_assert_and_imports_nothing_untrusted():
    for path in Path(rules.__file__).parent.glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        assert not any(isinstance(node, ast.Assert) for node in nodes)
        ours = {n.module for n in nodes if isinstance(n, ast.ImportFrom) and "verifier" in n.module}
        assert all(name.startswith(("verifier.logic.kernel", "verifier.exact")) for name in ours)
