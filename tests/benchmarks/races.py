"""Each job, through the public interface and through its peers, from the same plain input."""

import random
from fractions import Fraction
from math import lcm

import icepool
import lea
from flint import fmpq, fmpq_mat
from sympy.abc import x

from tests.benchmarks.timing import Race
from verifier import (
    Distribution,
    Joint,
    absolute,
    project,
    project_nested,
    select,
    selection_law,
    solve,
)


def rational_atoms(draw, count):
    numerators = draw.sample(range(-50 * count, 50 * count), count)
    return [Fraction(numerator, 60) for numerator in numerators]


def weights_with_odd_sum(draw, count):
    """An odd total makes the median a single point, so that conventions cannot differ."""
    weights = [draw.randint(1, 20) for _ in range(count)]
    weights[0] += 1 - sum(weights) % 2
    return weights


def integer_die(values, weights, scale):
    scaled = (value.numerator * (scale // value.denominator) for value in values)
    return icepool.Die(dict(zip(scaled, weights, strict=True)))


def distance_sum(die, point):
    return sum(abs(outcome - point) * weight for outcome, weight in die.items())


def summaries(count, goal):
    draw = random.Random(count)
    values, weights = rational_atoms(draw, count), weights_with_odd_sum(draw, count)
    point = Fraction(7, 3)

    def ours():
        law = Distribution.from_weights(values, weights)
        return law.mean(), law.variance(), law.median().low, law.risk(point, absolute)

    def with_icepool():
        die = icepool.Die(dict(zip(values, weights, strict=True)))
        risk = distance_sum(die, point) / die.denominator()
        return die.mean(), die.variance(), die.median_low(), risk

    def with_lea():
        law = lea.pmf(dict(zip(values, weights, strict=True)), prob_type="r")
        median = next(
            value
            for value, mass in zip(law.support(), law.cumul()[1:], strict=True)
            if 2 * mass >= 1
        )
        return (
            law.mean(),
            law.var(),
            median,
            sum(abs(v - point) * mass for v, mass in law.pmf_tuple()),
        )

    work = f"Build from {count:,} rational atoms; mean, variance, median, one absolute risk"
    return Race(work, ours, {"icepool": with_icepool, "lea": with_lea}, goal)


def risk_at_many_points():
    draw = random.Random(1)
    values, weights = rational_atoms(draw, 10_000), weights_with_odd_sum(draw, 10_000)
    points = rational_atoms(draw, 1_000)

    def ours():
        law = Distribution.from_weights(values, weights)
        return [law.risk(point, absolute) for point in points]

    def with_icepool():
        scale = lcm(*{value.denominator for value in values + points})
        die = integer_die(values, weights, scale)
        whole = scale * die.denominator()
        return [Fraction(distance_sum(die, int(point * scale)), whole) for point in points]

    return Race("Absolute risk at 1,000 points, 10,000 atoms", ours, {"icepool": with_icepool}, 30)


def joint_law():
    draw = random.Random(2)
    responses = rational_atoms(draw, 100)
    xs = [at for at in range(100) for _ in responses]
    ys = responses * 100
    weights = [weight for _ in range(100) for weight in weights_with_odd_sum(draw, 100)]
    candidates = [dict(enumerate(rational_atoms(draw, 100))) for _ in range(50)]

    def ours():
        law = Joint.from_weights(xs, ys, weights)
        means, medians = law.conditional_mean(), law.conditional_median()
        return [*means.values()], [*medians.values()], select(law, candidates, absolute).risks

    def with_icepool():
        rows = [slice(start, start + 100) for start in range(0, 10_000, 100)]
        dice = [integer_die(ys[row], weights[row], 60) for row in rows]
        whole = 60 * sum(weights)
        risks = [
            Fraction(sum(distance_sum(die, int(f[at] * 60)) for at, die in enumerate(dice)), whole)
            for f in candidates
        ]
        return (
            [die.mean() / 60 for die in dice],
            [Fraction(d.median_low(), 60) for d in dice],
            risks,
        )

    def with_icepool_operations():
        scaled = (y.numerator * (60 // y.denominator) for y in ys)
        die = icepool.Die(dict(zip(zip(xs, scaled, strict=True), weights, strict=True)))
        given = die.group_by[0]
        dice = [given[at].marginals[1] for at in range(100)]
        tables = ({at: int(guess * 60) for at, guess in f.items()} for f in candidates)
        risks = [die.map(lambda at, y, f=f: abs(y - f[at]), star=True).mean() / 60 for f in tables]
        return [d.mean() / 60 for d in dice], [Fraction(d.median_low(), 60) for d in dice], risks

    work = "A 100 × 100 joint law: conditional means and medians, risks of 50 candidates"
    yield Race(work, ours, {"icepool, summed by hand": with_icepool}, 50)
    yield Race("The same joint law", ours, {"icepool's `map`": with_icepool_operations}, 50)


def regression(size, nested):
    draw = random.Random(size)
    xs = [Fraction(k, 1000) for k in draw.sample(range(-5000, 5000), 2000)]
    ys = [Fraction(draw.randint(-999, 999), 10) for _ in xs]
    weights = weights_with_odd_sum(draw, len(xs))
    basis = [x**k for k in range(size)]

    def ours():
        law = Joint.from_weights(xs, ys, weights)
        if nested:
            return project_nested(law, basis).errors
        found = project(law, basis)
        return found.coefficients, found.error

    def with_flint():
        """G is built once, and its leading blocks are solved."""
        points, targets = ([fmpq(v.numerator, v.denominator) for v in vs] for vs in (xs, ys))
        rows = [[fmpq(1)] * len(points)]
        while len(rows) < size:
            rows.append([a * b for a, b in zip(rows[-1], points, strict=True)])
        rows.append(targets)
        weighted = fmpq_mat([[a * w for a, w in zip(row, weights, strict=True)] for row in rows])
        products = (weighted * fmpq_mat(rows).transpose() / sum(weights)).tolist()

        def solve(level):
            c = fmpq_mat([[row[-1]] for row in products[:level]])
            beta = fmpq_mat([row[:level] for row in products[:level]]).solve(c)
            return beta.entries(), products[-1][-1] - (c.transpose() * beta)[0, 0]

        return [solve(level)[1] for level in range(1, size + 1)] if nested else solve(size)

    work = f"{'All nested errors' if nested else 'Projection'} on {size} monomials, 2,000 points"
    return Race(work, ours, {"python-flint": with_flint}, 5 if nested else 2)


def selection(what, candidates, goal):
    ys, weights, n = [0, 1, 3, 7, 10], [2, 4, 6, 5, 3], 50

    def ours():
        law = Joint.from_weights(range(5), ys, weights)
        return selection_law(law, candidates, absolute, n=n).probabilities

    def differences():
        """Losses less the last candidate's, which leaves the peers the fewest states."""
        for at, (y, weight) in enumerate(zip(ys, weights, strict=True)):
            a, b, c = (abs(y - (f[at] if isinstance(f, dict) else f)) for f in candidates)
            yield (a - c, b - c), weight

    def winner(sums):
        return min(range(3), key=(*sums, 0).__getitem__)

    def with_icepool():
        vectors, counts = zip(*((icepool.Vector(v), w) for v, w in differences()), strict=True)
        chosen = (n @ icepool.Die(vectors, times=counts)).map(winner, star=False)
        return [chosen.probability(index) for index in range(3)]

    def with_lea():
        # Gaussian integers are pairs that add at C speed, and these are exact in a double.
        draw = lea.pmf([(complex(*v), w) for v, w in differences()], prob_type="r", sorting=False)
        chosen = draw.times(n).map(lambda z: winner((z.real, z.imag)))
        return [chosen.p(index) for index in range(3)]

    work = f"Selection law, three {what}, five atoms, n = 50"
    return Race(work, ours, {"icepool": with_icepool, "lea": with_lea}, goal)


def dice_tail():
    def ours():
        return solve("S = iid(DiscreteUniform(1, 6), 300)", "P(sum(S) >= 1100)")[0].value

    def with_icepool():
        # A new die each time, since a die keeps the sums that it has made.
        return (300 @ icepool.Die(range(1, 7))).probability(">=", 1100)

    return Race(
        "A tail of the sum of 300 dice, from its text", ours, {"icepool": with_icepool}, 100
    )


def races():
    for count, goal in ((10, 5), (1_000, 15), (100_000, 15)):
        yield summaries(count, goal)
    yield risk_at_many_points()
    yield from joint_law()
    for nested in (False, True):
        for size in (20, 60):
            yield regression(size, nested)
    yield selection("constants", [2, 3, 5], 100)
    tables = ([1, 2, 3, 4, 5], [0, 2, 4, 6, 8], [2, 0, 2, 8, 9])
    yield selection("general predictors", [dict(enumerate(table)) for table in tables], 10)
    yield dice_tail()
