"""The course problems of the tests, beside sympy.stats: python -m tests.benchmarks.course

Each problem has a process of its own. A time is the least CPU time of several runs, before each of
which the caches of both sides are emptied; the first run, with its imports, is reported too.
"""

import math
import multiprocessing
import resource
import signal
import statistics
import sys
import time
from typing import NamedTuple

import sympy
from sympy import Abs, And, Eq, Mod, Or, Piecewise, Rational, S, Symbol, oo
from sympy import stats as st
from sympy.core.cache import clear_cache
from sympy.stats import E, P

from tests.benchmarks.timing import duration, megabytes
from tests.solving.test_problems import PROBLEMS, as_number, value_of
from verifier import solve
from verifier.solving.answers import Answer

RUNS = 7
MOST_SECONDS = 20


def dice(count, sides):
    return [st.Die(f"D{i}", sides) for i in range(count)]


def rate(name):
    return Symbol(name, positive=True)


def spinner():
    x = st.Die("X", 12)
    a, b, c = Or(x <= 3, And(x >= 8, x <= 10)), Eq(Mod(x, 2), 0), x <= 6
    return P(And(a, b, c)) - P(a) * P(b) * P(c)


def winnings():
    k = st.Binomial("K", 3, Rational(1, 8))
    return k - Piecewise((1, Eq(k, 0)), (0, True))


def least_absolute_risk(y):
    return E(Abs(y - min(st.median(y))))


def two_poissons():
    x, y = st.Poisson("X", 5), st.Poisson("Y", Rational(15, 2))
    return st.covariance(x, x + y)


def odd_die():
    x, z = dice(2, 6)
    return P(Eq(Mod(x, 2), 1), Eq(Mod(x + z, 3), 0))


def posterior_mean():
    t = st.Beta("T", 3, 2)
    return E(t, Eq(st.Geometric("X", t), 4))


def three_poissons():
    x, y, z = (st.Poisson(name, mean) for name, mean in zip("XYZ", (4, 3, 2), strict=True))
    return P(And(x + y + z > 0, Eq(z, 0)))


def of(make, ask):
    return lambda: ask(make())


# Each problem on named laws that its interface can state, by its line of the file, from 0.
IN_SYMPY = {
    2: spinner,
    5: lambda: least_absolute_risk(st.DiscreteUniform("Y", [3, 6, 8, 12, 13])),
    13: lambda: P(Eq(st.Geometric("N", Rational(1, 8000)), 5)),
    21: lambda: P(st.Uniform("X", 0, 45) < 12),
    22: lambda: P(Eq(winnings(), 1)),
    23: lambda: P(18 * st.Binomial("K", 100, Rational(1, 19)) - 100 > 0),
    25: two_poissons,
    26: lambda: st.std(winnings()),
    27: lambda: P(Abs(st.Uniform("H", 0, 60) - st.Uniform("S", 0, 60)) < 15),
    28: lambda: P(st.Normal("T", 200, sympy.sqrt(450)) < 180),
    29: odd_die,
    30: lambda: min(
        st.median(st.FiniteRV("Y", {k + 1: S(w) / 21 for k, w in enumerate((2, 3, 7, 6, 3))}))
    ),
    32: of(lambda: st.Exponential("X", Rational(1, 12)), lambda x: E(x - 5, x > 5)),
    33: of(lambda: st.Exponential("X", Rational(1, 3)), lambda x: P(And(x >= 2, x <= 6))),
    36: posterior_mean,
    38: lambda: st.quantile(st.Exponential("T", rate("q")))(Rational(9, 10)),
    43: lambda: P(Eq(sum(dice(2, 6)), 9)),
    46: lambda: P(Eq(sum(dice(2, 4)), 6)),
    47: lambda: P(st.Binomial("X", 900, Rational(9, 10)) > 820),
    51: lambda: P(12 * st.Binomial("K", 60, Rational(3, 38)) - 60 > 0),
    53: lambda: P(Eq(4 - st.Hypergeometric("X", 40, 4, 20), 1)),
    54: lambda: st.quantile(st.Normal("T", 280, 20))(Rational(9, 10)),
    55: of(
        lambda: st.Normal("V", [60, 170], [[100, 40], [40, 64]]), lambda v: E(v[1], Eq(v[0], 75))
    ),
    56: lambda: E(6 + 15 * (st.Geometric("N", Rational(2, 3)) - 1)),
    57: lambda: P(st.Hypergeometric("K", 40, 10, 4) >= 1),
    60: lambda: P(Eq(st.Hypergeometric("K", 32, 4, 6), 1)),
    61: three_poissons,
    67: lambda: P(st.Binomial("K", 8, Rational(1, 8)) >= 1),
    69: lambda: min(st.median(st.Poisson("Y", Rational(37, 10)))),
    70: lambda: least_absolute_risk(st.Poisson("Y", Rational(5, 2))),
    71: lambda: min(st.median(st.Geometric("Y", Rational(1, 6)))),
    72: lambda: E(Abs(st.Geometric("Y", Rational(1, 4)) - 3)),
    73: lambda: st.quantile(st.Exponential("Y", rate("r")))(S.Half),
    74: of(
        lambda: st.Exponential("Y", S.One / 4), lambda y: E(Abs(y - 4)) - least_absolute_risk(y)
    ),
    75: lambda: E(Abs(st.Laplace("Y", 1, 2) - 4)),
    76: of(lambda: st.Laplace("Y", 1, 2), lambda y: min(st.median(st.given(y, y > 0)))),
    79: lambda: P(Abs(st.StudentT("T", 5)) > 2),
    80: lambda: st.quantile(st.StudentT("T", 9))(Rational(39, 40)),
    81: lambda: P(st.ChiSquared("Q", 3) > 8),
    82: lambda: st.quantile(st.ChiSquared("Q", 10))(Rational(19, 20)),
    83: lambda: P(st.FDistribution("W", 4, 10) > 3),
    84: lambda: st.quantile(st.FDistribution("W", 3, 12))(Rational(19, 20)),
    90: lambda: st.variance(st.LogNormal("Y", 1, sympy.sqrt(S.Half))),
    93: of(
        lambda: Symbol("k", integer=True),
        lambda k: st.variance(st.DiscreteRV(k, 4 * k / 3 ** (k + 1), sympy.Range(1, oo))),
    ),
    102: lambda: P(st.NegativeBinomial("Y", 3, Rational(3, 10)) <= 4),
}


class Figures(NamedTuple):
    least: float
    first: float
    kilobytes: int


def empty_caches():
    clear_cache()
    for name, module in list(sys.modules.items()):
        for one in vars(module).values() if name.startswith("verifier.") else ():
            if hasattr(one, "cache_info") and one.cache_info().maxsize:  # the rest are tables
                one.cache_clear()


def _measure(job, problem, pipe):
    signal.alarm(MOST_SECONDS)
    times = []
    try:
        while len(times) < RUNS and sum(times) < 1:
            empty_caches()
            start = time.process_time()
            value = job()
            times.append(time.process_time() - start)
        value = value_of(value) if isinstance(value, Answer) else value
        is_closed = not sympy.sympify(value).has(sympy.Integral, sympy.Sum)
        if is_closed and math.isclose(as_number(value, problem), float(problem["decimal"])):
            memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            pipe.send(Figures(min(times), times[0], memory))
    except Exception:  # sympy.stats fails in many ways
        return


def measured(job, problem):
    """None without the right answer in closed form."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    (process := context.Process(target=_measure, args=(job, problem, theirs))).start()
    process.join()
    return ours.recv() if ours.poll() else None


def main():
    solve("X ~ Gamma(3, 7)", "E[X given X > 7]")
    ours = [measured(lambda one=one: solve(one["let"], [one["query"]])[0], one) for one in PROBLEMS]
    done = [run for run in ours if run]
    print(
        f"right: {len(done)} of {len(PROBLEMS)}; "
        f"median {duration(statistics.median(run.least for run in done))}; "
        f"slowest first run {duration(max(run.first for run in done))}; "
        f"most memory {megabytes(max(run.kilobytes for run in done))}"
    )
    ratios = []
    for line, job in IN_SYMPY.items():
        if (mine := ours[line]) and (theirs := measured(job, PROBLEMS[line])):
            ratios.append(theirs.least / mine.least)
            print(
                line, duration(mine.least), duration(theirs.least), f"{ratios[-1]:.1f}×", sep="\t"
            )
    print(
        f"sympy.stats is right on {len(ratios)} of the {len(IN_SYMPY)} that it was given; "
        f"ours is {statistics.median(ratios):.1f}× as fast at the median, "
        f"and from {min(ratios):.1f}× to {max(ratios):,.0f}×"
    )


if __name__ == "__main__":
    main()
