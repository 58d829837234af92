"""Library work that has no peer. Each job runs in a process of its own, for its peak memory."""

import random
import sys
import time
from fractions import Fraction
from pathlib import Path

from sympy import Abs, Rational, log, sqrt, symbols
from sympy.abc import p, x

from tests.benchmarks.timing import duration, megabytes, run_process
from verifier import (
    Distribution,
    Joint,
    absolute,
    binomial,
    project,
    project_nested,
    selection_law,
)

draw = random.Random(0)


def decimals(count):
    return [round(draw.gauss(0, 1), 3) for _ in range(count)]


def summary(law):
    return law.mean(), law.variance(), law.median(), law.risk(1, absolute)


def floats(size):
    """Summary of distinct floats"""
    values = [draw.gauss(0, 1) for _ in range(size)]
    return lambda: summary(Distribution.from_sample(values))


def unrelated_denominators(size):
    """Summary of atoms with unrelated 60-bit denominators"""
    values = [Fraction(draw.getrandbits(60), draw.getrandbits(60) + 1) for _ in range(size)]
    return lambda: summary(Distribution.from_sample(values))


def square_roots(size):
    """Summary of the atoms √1, √2, …"""
    return lambda: summary(Distribution.from_sample([sqrt(k + 1) for k in range(size)]))


def hinges(size):
    """Nested errors on 1, x and 18 hinges, rows"""
    xs, ys = decimals(size), decimals(size)
    basis = [1, x, *(Abs(x - Rational(k, 5)) for k in range(-9, 9))]
    return lambda: project_nested(Joint.from_sample(xs, ys), basis).errors


def logarithm(size):
    """Projection of x² on 1, x and log x, points"""
    law = Distribution.from_sample(range(1, size + 1))
    return lambda: project(law, [1, x, log(x)], target=x**2).error


def covariates(size):
    """Least squares on 20 covariates, rows"""
    xs, ys = [tuple(decimals(20)) for _ in range(size)], decimals(size)
    return lambda: project(Joint.from_sample(xs, ys), [1, *symbols("x1:21")]).coefficients


def parameter(size):
    """Median of a binomial law by cases of p, trials"""
    return lambda: binomial(size, p).median()


def three_constants(size):
    """Selection law of three constants on five atoms, n"""
    law = Distribution.from_weights([0, 1.3, 3.7, 7.1, 10], [11, 19, 30, 25, 15])
    return lambda: selection_law(law, [1.1, 4, 8], absolute, n=size).probabilities


JOBS = {
    floats: 100_000,
    unrelated_denominators: 1_000,
    square_roots: 10,
    hinges: 2_000,
    logarithm: 4,
    covariates: 2_000,
    parameter: 5,
    three_constants: 200,
}


def library_rows():
    def measure(job, size):
        command = [sys.executable, "-m", "tests.benchmarks.library", job.__name__, str(size)]
        _, memory, output = run_process(command, Path(__file__).parents[2])
        return duration(float(output)), megabytes(memory)

    for job, size in JOBS.items():
        yield job.__doc__, size, lambda size, job=job: measure(job, size)


if __name__ == "__main__":
    run = next(job for job in JOBS if job.__name__ == sys.argv[1])(int(sys.argv[2]))
    start = time.perf_counter()
    run()
    print(time.perf_counter() - start)
