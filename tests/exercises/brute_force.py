"""The keys of the built-in kinds, worked from the words and tables that a student is shown.

Nothing here uses the package: only fractions, decimals and search.
"""

import re
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import count, permutations, product
from math import factorial, isqrt, log, prod

NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:/[0-9]+)?"


def plain(exercise):
    text = " ".join(exercise.statement.replace("|\n", "|;").split())
    return re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text)


def numbers(text):
    return [Fraction(number) for number in re.findall(NUMBER, text)]


def after(text, words):
    """The numbers in the formula that follows, or holds, these words."""
    return numbers(re.search(rf"{re.escape(words)}\$?([^$]*)\$", text)[1])


def row(text, label):
    return numbers(re.search(rf"\| {re.escape(label)} *\|([^;]*)\|", text)[1])


def polynomial(text, name):
    """Coefficients by power, of a polynomial such as `- 2 x^{2} + x - 3`."""
    written = re.sub(r"[ {}]", "", re.search(rf"\${re.escape(name)} = ([^$]*)\$", text)[1])
    terms = {}
    for term in re.findall(r"[-+]?[^-+]+", written):
        side, size, x, power = re.fullmatch(r"([-+]?)([\d/]*)(x?)(?:\^(\d))?", term).groups()
        terms[int(power or len(x))] = Fraction(side + (size or "1"))
    return terms


def at(terms, x):
    return sum(size * x**power for power, size in terms.items())


def uniform(values):
    return [(value, Fraction(1, len(values))) for value in values]


def law_of_y(text):
    return list(zip(row(text, "$y$"), row(text, "$P(Y = y)$"), strict=True))


def mean(law):
    return sum(y * p for y, p in law) / sum(p for _, p in law)


def risk(law, t, power):
    return sum(abs(y - t) ** power * p for y, p in law)


def least_absolute_risk(law):
    return min(risk(law, t, 1) for t, _ in law)


def medians(law):
    best = [t for t, _ in law if risk(law, t, 1) == least_absolute_risk(law)]
    return min(best), max(best)


def winner(risks):
    assert risks.count(min(risks)) == 1
    return risks.index(min(risks)) + 1


def median_mean(text, level):
    law = law_of_y(text)
    low, high = medians(law)
    assert not low <= mean(law) <= high
    assert (low < high) == (level == 3)
    excess = risk(law, mean(law), 1) - least_absolute_risk(law)
    return [mean(law), (low, high), excess][: 2 + (level > 1)]


def risks(text, level):
    law, (t,) = law_of_y(text), after(text, "$t = ")
    gain = risk(law, t, 2) - risk(law, mean(law), 2)
    return [risk(law, t, 1), risk(law, t, 2), gain][: 2 + (level > 1)]


def bayes_risk(text, level):
    ys = numbers(re.search(r"\| \$y = [^;]*", text)[0])
    rows = [list(zip(ys, row(text, f"$x = {x}$"), strict=True)) for x in (0, 1)]
    assert sum(p for law in rows for _, p in law) == 1
    if level == 3:
        least = sum(risk(law, mean(law), 2) for law in rows)
    else:
        least = min(risk(rows[0], s, 1) + risk(rows[1], t, 1) for s, t in product(ys, ys))
    return [mean(rows[1]), medians(rows[1]), least]


def selection(text, level):
    if level == 3:
        pairs = list(zip(row(text, "$x$"), row(text, "$y$"), strict=True))
        candidates = [polynomial(text, f"f_{j}(x)") for j in (1, 2, 3)]
    else:
        pairs = [(0, y) for y in after(text, "responses are ")]
        candidates = [{0: after(text, f"$f_{j} = ")[0]} for j in (1, 2, 3)]
    found = [sum(abs(y - at(f, x)) for x, y in pairs) / len(pairs) for f in candidates]
    return [found[0], winner(found), min(found)]


def winner_oracle(text, level):
    law, sample = law_of_y(text), after(text, "the sample ")
    assert set(sample) <= {y for y, _ in law}
    candidates = after(text, "constant predictions ")
    true = [risk(law, t, 1) for t in candidates]
    chosen = winner([risk(uniform(sample), t, 1) for t in candidates])
    assert chosen != winner(true)
    return [chosen, winner(true), true[chosen - 1] - min(true)]


def bound(text, level):
    low, high = after(re.sub(r"lies in \$\[", "lie in $[", text), "lie in ")
    assert ("squared error" in text) == (level == 3)
    size = (high - low) ** (2 if level == 3 else 1)
    return after(text, "$M = ")[0], after(text, r"$\delta = ")[0], size


def penalty_of(n, candidates, delta, size):
    ratio = 2 * candidates / delta
    with localcontext(prec=50):
        root = (2 * (Decimal(ratio.numerator) / ratio.denominator).ln() / int(n)).sqrt()
    return size * Fraction(root)


def penalty(text, level):
    (n,), (candidates, delta, size) = after(text, "$n = "), bound(text, level)
    value = penalty_of(n, candidates, delta, size)
    return {
        1: [value, penalty_of(4 * n, candidates, delta, size)],
        2: [size, value],
        3: [size, value, penalty_of(n, 10 * candidates, delta, size)],
    }[level]


def sample_size(text, level):
    (candidates, delta, size), (wanted,) = bound(text, level), after(text, "penalty of at most ")
    sizes = []
    for times in (1, 2)[: 1 + (level > 1)]:
        squared = penalty_of(1, times * candidates, delta, size) ** 2 / wanted**2
        sizes.append(next(n for n in count(1) if n >= squared))
    return sizes


def covariate(text):
    """Points, weights and values of m. The weights integrate polynomials up to degree 7."""
    if "uniform on the interval" in text:
        low, high = after(text, "the interval ")
        # The closed Newton-Cotes rule of seven points.
        weights = [Fraction(weight, 840) for weight in (41, 216, 27, 272, 27, 216, 41)]
        law = [(low + (high - low) * k / 6, weight) for k, weight in enumerate(weights)]
    elif "$P(X = x)$" in text:
        law = list(zip(row(text, "$x$"), row(text, "$P(X = x)$"), strict=True))
    else:
        law = uniform(after(text, "each of ") if "each of $" in text else row(text, "$x$"))
    return law


def target(text, law):
    if "| $m(x)$" in text:
        return row(text, "$m(x)$")
    return [at(polynomial(text, "m(x)"), x) for x, _ in law]


def determinant(matrix):
    return sum(
        (-1) ** sum(a > b for i, a in enumerate(order) for b in order[i:])
        * prod(line[column] for line, column in zip(matrix, order, strict=True))
        for order in permutations(range(len(matrix)))
    )


def fit(law, values, size):
    """Coefficients by Cramer's rule, and the error by summing squared residuals."""
    gram = [[sum(p * x ** (i + j) for x, p in law) for j in range(size)] for i in range(size)]
    c = [sum(p * x**i * m for (x, p), m in zip(law, values, strict=True)) for i in range(size)]
    terms = {
        j: determinant([[*gram[i][:j], c[i], *gram[i][j + 1 :]] for i in range(size)])
        / determinant(gram)
        for j in range(size)
    }
    return terms, sum(p * (m - at(terms, x)) ** 2 for (x, p), m in zip(law, values, strict=True))


def projection(text, level):
    law = covariate(text)
    values = target(text, law)
    terms, error = fit(law, values, 2)
    assert mean(law) != 0 and error > 0
    return [sum(p * x * m for (x, p), m in zip(law, values, strict=True)), terms[1], error]


def nested(text, level):
    law = covariate(text)
    first, second, third = (fit(law, target(text, law), size)[1] for size in (1, 2, 3))
    assert first > second == third > 0 if level == 3 else first == second > third
    return [first, second, third]


def noise(text, level):
    law = covariate(text)
    if level == 3:
        ys = row(text, "Values of $Y$")
        outcomes = list(zip(ys[::2], ys[1::2], strict=True))
    else:
        (size,) = after(text, "$ or ")
        outcomes = [(m - size, m + size) for m in target(text, law)]
    means = [sum(pair) / 2 for pair in outcomes]
    joint = [(x, p / 2) for x, p in law for _ in range(2)]
    spread = sum(
        p * risk(uniform(pair), m, 2) for (_, p), pair, m in zip(law, outcomes, means, strict=True)
    )
    error = fit(law, means, 2)[1]
    assert spread > 0 and (error == 0) == (level == 1)
    return [spread, error, fit(joint, [y for pair in outcomes for y in pair], 2)[1]]


def percentages(text):
    return [Fraction(number) / 100 for number in re.findall(r"([0-9.]+)%", text)]


def bayes_rule(text, level):
    if level == 3:
        _, shares, rates = (
            numbers(line) for line in text.split(";") if "|" in line and "--" not in line
        )
    else:
        p, hit, other = percentages(text) if level == 2 else numbers(text)
        shares, rates = [p, 1 - p], [hit, 1 - other if level == 2 else other]
    both = [share * rate for share, rate in zip(shares, rates, strict=True)]
    total, cause = sum(both), both[level == 3]
    return [total, cause / total, (shares[0] - both[0]) / (1 - total)][: 2 + (level > 1)]


def asked_numbers(exercise):
    return [
        numbers(re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"\1/\2", part.question))
        for part in exercise.parts
    ]


def counts(text, level, asked):
    if level == 2:
        (p,), ((k,), (j,), _) = numbers(text), asked
        masses = [p * (1 - p) ** failures for failures in range(9)]
        return [masses[int(k) - 1], 1 - sum(masses[: int(j)]), 1 / p]
    rate = prod(numbers(text)) / (60 if level == 3 else 1)
    terms = [rate**k / factorial(k) for k in range(120)]
    masses = [term / sum(terms) for term in terms]
    if level == 1:
        return [masses[int(asked[0][0])], sum(masses[2:])]
    return [rate, sum(masses[1:]), masses[int(asked[2][0])] / sum(masses[1:])]


def density(text, level, asked):
    shape, end = re.search(r"c \\cdot \(?(.*?)\)? \\quad .* x \\le (\d+)", text).groups()
    terms, end, (cut,) = polynomial(f"$g = {shape}$", "g"), Fraction(end), asked[1]

    def area(power, start=0):
        raised = {n + power + 1: size / (n + power + 1) for n, size in terms.items()}
        return at(raised, end) - at(raised, start)

    c = 1 / area(0)
    return [c, c * area(0, cut), c * area(1), c * area(2) - (c * area(1)) ** 2][: 3 + (level == 3)]


def within(z):
    """P(|Z| < z), as the area to z over the area to 16, past which lies less than 1e-56."""

    def area(x):
        return sum((-x * x / 2) ** k * x / factorial(k) / (2 * k + 1) for k in range(520))

    return area(z) / area(Fraction(16))


def sample_mean(text, level, asked):
    m, s, n = numbers(text)
    error = s / isqrt(int(n))
    if level == 1:
        return [n * m, n * error, error]
    (limit,) = asked[1]
    if level == 2:
        return [error, (1 - within((limit - m) / error)) / 2]
    return [error, within(limit / error), next(k for k in count(1) if 9 * s * s <= k * limit**2)]


def peak(likelihood, candidates):
    return max(candidates, key=likelihood)


def likelihood(text, level, asked):
    """Every estimate is a ratio of small whole numbers, so a search of those finds it."""
    ratios = {Fraction(top, bottom) for top in range(1, 70) for bottom in range(1, 70)}
    data = numbers(text)
    if level == 1:
        n, k = data
        p = peak(lambda p: k * log(p) + (n - k) * log(1 - p), [r for r in ratios if r < 1])
        return [p, (1 - p) ** 2]
    if level == 2:
        rate = peak(lambda r: sum(k * log(r) - r for k in data), ratios)
        return [rate, 1 / sum(rate**k / factorial(k) for k in range(150))]
    rate = peak(lambda r: sum(log(r) - r * x for x in data), ratios)
    (wait,) = asked[2]
    return [rate, 1 / rate, 1 / sum((rate * wait) ** k / factorial(k) for k in range(150))]


def markov(text, level):
    rows = [numbers(line) for line in text.split(";") if "| from" in line]
    rows = [row[-len(rows) :] for row in rows]
    states = range(len(rows))
    two_steps = sum(rows[0][k] * rows[k][1] for k in states)
    if level == 3:  # the mean of a count is the sum of its tails, here to far past 40 places
        with localcontext(prec=80):
            steps = [[Decimal(p.numerator) / p.denominator for p in row] for row in rows]
            alive, total = [Decimal(1), Decimal(0)], Decimal(0)
            while sum(alive) > Decimal("1e-60"):
                total += sum(alive)
                alive = [sum(alive[i] * steps[i][j] for i in (0, 1)) for j in (0, 1)]
        return [two_steps, Fraction(total).limit_denominator(10**6)]
    # A state's share is in proportion to the weight of the trees that lead to it.
    weights = [
        sum(
            prod(rows[i][step[i]] for i in states if i != root)
            for step in product(states, repeat=len(rows))
            if step[root] == root and all(step[step[i]] == root for i in states)
        )
        for root in states
    ]
    share = weights[0] / sum(weights)
    return [two_steps, share, 1 / share]


# These also need the numbers in each question.
READING_QUESTIONS = {
    "counts": counts,
    "density": density,
    "sample-mean": sample_mean,
    "likelihood": likelihood,
}
SOLVERS = {
    "bayes-rule": bayes_rule,
    "markov": markov,
    "median-mean": median_mean,
    "risk": risks,
    "bayes-risk": bayes_risk,
    "selection": selection,
    "winner-oracle": winner_oracle,
    "penalty": penalty,
    "sample-size": sample_size,
    "projection": projection,
    "nested": nested,
    "noise": noise,
}


def keys(exercise):
    """The interval of right answers to each part. Asserts that the variant shows its point."""
    given = [plain(exercise), exercise.level]
    given += [asked_numbers(exercise)] * (exercise.kind in READING_QUESTIONS)
    answers = (SOLVERS | READING_QUESTIONS)[exercise.kind](*given)
    return [answer if isinstance(answer, tuple) else (answer, answer) for answer in answers]
