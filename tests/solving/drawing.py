"""Random models and queries, each with the means to evaluate it by brute force."""

import math
import re
from fractions import Fraction
from itertools import product

from tests.solving import terms
from tests.solving.terms import Term, applied, letter, listed, need, numeral, written

NUMBERS = [Fraction(n) for n in ("0", "1", "1", "2", "3", "-1", "-2", "1/2", "3/2", "-1/3")]
# Ends, ties and invalid values are among them on purpose.
RANGES = {
    "a": [*NUMBERS, Fraction(7, 5), Fraction(-9, 7), Fraction(2, 11), Fraction(13, 3)],
    "p": [Fraction(n) for n in ("0", "1", "1/2", "1/3", "1/4", "2/7", "9/11", "-1/2", "3/2")],
    "n": [Fraction(n) for n in ("0", "1", "2", "3", "4", "6", "-1", "5/2")],
}
X, Y, P = map(letter, "XYp")
LOSSES = {"absolute": abs, "squared": lambda d: d * d, "zero_one": lambda d: abs(terms.sign(d))}


class Drawing:
    """One model, which gains a declaration whenever a query needs it.

    `reach` is the letters that have values where a term stands. `queries` holds each closed
    term with the name of its kind, parts before wholes, so the first that fails is a small one.
    `pinning` is the chance that the parameters are declared as constants.
    """

    def __init__(self, rng, pinning=0.25):
        self.rng, self.pick = rng, rng.choice
        self.declarations, self.queries = [], []
        self.unused = {"constant": "cm", "function": "fgh", "list": "LM", "family": "RQ"}
        self.unused |= {"bound": "ijkuvwts", "variable": "W", "label": "C"}
        self.parameters = self.pick(["", "", "a", "a", "p", "p", "n", "ap", "an"])
        self.pinned = {}
        if self.parameters and rng.random() < pinning:
            self.pinned = self.point()
            self.declarations += [f"{name} = {value}" for name, value in self.pinned.items()]
        self.law, self.shape = None, self.pick(["joint", "joint", "conditional", "independent"])

    def point(self):
        return self.pinned or {name: self.pick(RANGES[name]) for name in self.parameters}

    def fresh(self, kind):
        name, self.unused[kind] = self.unused[kind][:1], self.unused[kind][1:]
        return name

    def declare(self, template, *parts):
        line = written(template, None, parts, None)
        self.declarations.append(line.latex if self.rng.random() < 0.2 else line.typed)

    def query(self):
        kinds = [self.moment, self.extremum, self.risk, self.projection, self.whole, self.matrix]
        kind = self.pick([*kinds, self.truth, *[self.number] * 7])
        self.queries.append((kind.__name__, kind(self.pick([1, 2, 2, 3]), "")))
        return self.queries[-1][1]

    # Numbers

    def atom(self, reach=""):
        letters = self.parameters + reach * 3
        if letters and self.rng.random() < (0.75 if reach else 0.4):
            return letter(self.pick(letters))
        return numeral(self.pick(NUMBERS))

    def polynomial(self, depth, reach=""):
        if depth <= 0 or self.rng.random() < 0.2:
            return self.atom(reach)
        parts = (self.polynomial(depth - 1, reach) for _ in range(2))
        return applied(*self.pick(terms.POLYNOMIAL), *parts)

    def number(self, depth, reach):
        if depth <= 0:
            return self.atom(reach)
        kinds = [self.unary, self.binary, self.moment] * 4
        kinds += [self.constant, self.call, self.item, self.family, self.total, self.integral]
        kinds += [self.indicator, self.determinant, self.risk, self.projection, self.polynomial]
        kind = self.pick(kinds)
        term = kind(depth, reach) or self.atom(reach)
        if not reach:
            self.queries.append((kind.__name__, term))
        return term

    def unary(self, depth, reach):
        return applied(*self.pick(terms.UNARY), self.number(depth - 1, reach))

    def binary(self, depth, reach):
        parts = (self.number(depth - self.pick([1, 2]), reach) for _ in range(2))
        return applied(*self.pick(terms.BINARY), *parts)

    def truth(self, depth, reach):
        if depth > 1 and self.rng.random() < 0.3:
            parts = (self.truth(depth - 1, reach) for _ in range(2))
            return applied(*self.pick(terms.CONNECTIVES), *parts)
        sides = self.using(depth - 1, reach), self.atom()
        return applied(*self.pick(terms.COMPARISONS), *sides)

    def indicator(self, depth, reach):
        return applied("indicator(#1)", r"\mathbf 1\{#1\}", Fraction, self.truth(depth, reach))

    def using(self, depth, reach):
        """A number that mentions the last letter in reach."""
        term = self.number(depth, reach)
        if not reach or re.search(rf"\b{reach[-1]}\b", term.typed):
            return term
        last = letter(reach[-1])
        return applied(*self.pick(terms.POLYNOMIAL), last, term) if depth > 0 else last

    # Definitions and binders

    def constant(self, depth, reach):
        if name := self.fresh("constant"):
            body = self.number(depth - 1, "")
            self.declare(f"{name} = #1", body)
            return Term(name, name, body.at)
        return None

    def binder(self):
        """A new letter, or now and then a parameter, which the binder then gives a value."""
        if self.parameters and not self.pinned and self.rng.random() < 0.2:
            return self.pick(self.parameters)
        return self.fresh("bound")

    def call(self, depth, reach):
        if (name := self.fresh("function")) and (bound := self.binder()):
            body, argument = self.using(depth - 1, bound), self.number(depth - 1, reach)
            self.declare(f"{name}({bound}) = #1", body)
            return written(
                f"{name}(#1)", None, [argument], lambda e: body.at(e | {bound: argument.at(e)})
            )
        return None

    def item(self, depth, reach):
        if (name := self.fresh("list")) and (index := self.fresh("bound")):
            items = listed([self.polynomial(1) for _ in range(3)])
            self.declare(f"{name} = #1", items)
            return self.indexed(name, index, lambda env, place: items.at(env)[place - 1])
        return None

    def family(self, depth, reach):
        if (name := self.fresh("family")) and (index := self.fresh("bound")):
            body = self.using(depth - 1, index)
            self.declare(f"{name}_{index} = #1", body)
            return self.indexed(name, index, lambda env, n: body.at(env | {index: Fraction(n)}))
        return None

    def indexed(self, name, index, member):
        n = self.pick([1, 2, 3])
        head, function = self.pick(
            [(rf"\sum_{{{index}=1}}^{{3}}", sum), (rf"\min_{{1 \le {index} \le 3}}", min)]
        )
        if self.rng.random() < 0.4:
            return Term(f"{name}_{n}", f"{name}_{{{n}}}", lambda env: member(env, n))
        text = f"({head} {name}_{index})"
        return Term(text, text, lambda env: function(member(env, n) for n in (1, 2, 3)))

    def total(self, depth, reach):
        if index := self.binder():
            word, function = self.pick([("sum", sum), ("sum", sum), ("prod", math.prod)])
            low, body = self.pick([0, 1]), self.using(depth - 1, reach + index)
            return written(
                rf"(\{word}_{{{index}={low}}}^{{2}} (#1))",
                None,
                [body],
                lambda env: function(body.at(env | {index: Fraction(n)}) for n in range(low, 3)),
            )
        return None

    def integral(self, depth, reach):
        if not (bound := self.fresh("bound")):
            return None
        body = self.polynomial(2, reach + bound)
        ends = [self.atom(fixed(reach)) for _ in range(2)]

        def at(env):  # Boole's rule is exact up to degree 5
            low, high = (end.at(env) for end in ends)
            heights = (body.at(env | {bound: low + (high - low) * n / 4}) for n in range(5))
            return (high - low) * terms.mean(zip((7, 32, 12, 32, 7), heights, strict=True)) / 90

        return written(rf"(\int_{{#1}}^{{#2}} (#3) d{bound})", None, [*ends, body], at)

    def extremum(self, depth, reach):
        """Over a few indices, over the line, or over the valid range of a probability."""
        is_place, shape = self.pick([False, True]), self.pick(["indices", "line", "coin"])
        head = r"\arg\min" if is_place else r"\min"
        gather = terms.one_of if shape == "indices" else terms.between
        if shape == "indices":
            body = self.using(depth - 1, index := self.fresh("bound"))
            template, parts = rf"{head}_{{1 \le {index} \le 3}} (#1)", [body]

            def heights(env):
                return {n: body.at(env | {index: n}) for n in map(Fraction, (1, 2, 3))}

        elif shape == "line":
            template, parts = head + "_z E[|#1 - z|]", [self.variable(depth - 1, "")]
            heights = self.asking(terms.distances, parts)
        else:
            self.declare("B ~ Bernoulli(q)")
            template = head + r"_q (#1 \cdot E[B] + #2 \cdot Var(B))"
            parts = [self.number(depth - 1, "") for _ in range(2)]

            def heights(env):
                u, v = (part.at(env) for part in parts)
                vertex = min(max((u + v) / (2 * v), 0), 1) if terms.sign(v) else 0
                return {q: u * q + v * q * (1 - q) for q in map(Fraction, (0, 1, vertex))}

        def at(env):
            best, places = terms.least(heights(env))
            # A concave curve may be least at both ends and nowhere between.
            is_apart = shape == "coin" and parts[1].at(env) > 0
            return (terms.one_of if is_apart else gather)(places) if is_place else best

        return written(template, None, parts, at)

    # Matrices

    def matrix(self, depth, reach):
        if depth <= 1:
            cells = [self.polynomial(self.pick([0, 0, 1]), reach) for _ in range(4)]
            latex = r"\begin{pmatrix} #1 & #2 \\ #3 & #4 \end{pmatrix}"
            return applied("[[#1, #2], [#3, #4]]", latex, lambda *c: (c[:2], c[2:]), *cells)
        *operation, count = self.pick(
            [
                ("(#1)^(-1)", "(#1)^{-1}", terms.inverse, 1),
                ("(#1)^T", r"(#1)^{\top}", terms.transpose, 1),
                ("(#1 * #2)", "(#1 #2)", terms.times, 2),
            ]
        )
        return applied(*operation, *(self.matrix(depth - 1, reach) for _ in range(count)))

    def determinant(self, depth, reach):
        return applied("det(#1)", r"\det(#1)", terms.determinant, self.matrix(depth, reach))

    # Laws

    def shares(self, count):
        if "p" in self.parameters and self.rng.random() < 0.7:
            part = applied(f"p/{count - 1}", None, lambda p: p / (count - 1), P)
            return [applied("1 - p", None, lambda p: 1 - p, P), *[part] * (count - 1)]
        weights = [self.rng.randint(1, 3) for _ in range(count)]
        return [numeral(Fraction(weight, sum(weights))) for weight in weights]

    def table(self, values):
        """A law, written as masses or as a sample."""
        if self.rng.random() < 0.3:
            share = Fraction(1, len(values))
            sample = listed(values, "()")
            return applied("sample#1", None, lambda row: [(share, v) for v in row], sample)
        values = list({value.typed: value for value in values}.values())
        shares = self.shares(len(values)) if values[1:] else [numeral(1)]
        pairs = zip(shares, values, strict=True)
        cells = listed([applied("#2: #1", None, lambda *row: row, *pair) for pair in pairs], "{}")
        return Term(cells.typed, rf"\{{{cells.latex[1:-1]}\}}", cells.at)

    def marginal(self, reach=""):
        if self.rng.random() < 0.7:
            values = [self.atom() for _ in range(self.pick([2, 3]))]
            if reach:
                values[0] = applied(*self.pick(terms.POLYNOMIAL), X, values[0])
            return self.table(values)
        n, chance = self.pick([1, 2, 3]), P if "p" in self.parameters else numeral(Fraction(1, 3))

        def binomial(p):
            need(0 <= p <= 1)
            return [
                (math.comb(n, k) * p**k * (1 - p) ** (n - k), Fraction(k)) for k in range(n + 1)
            ]

        return applied(f"Binomial({n}, #1)" if n > 1 else "Bernoulli(#1)", None, binomial, chance)

    def declare_law(self):
        """The law of X and Y, as a function of the point and of the variables that are needed."""
        shape = self.shape
        if shape == "joint":
            pairs = [[self.atom(), self.atom()] for _ in range(self.pick([2, 3, 4]))]
            law = self.table([listed(pair, "()") for pair in pairs])
            self.declare("(X, Y) ~ #1", law)
            return lambda env, names: [(m, {"X": x, "Y": y}) for m, (x, y) in valid(law, env)]
        first, second = self.marginal(), self.marginal("X" * (shape == "conditional"))
        self.declare("X ~ #1", first)
        self.declare("Y given X ~ #1" if shape == "conditional" else "Y ~ #1", second)
        if shape == "independent":
            self.declare("independent(X, Y)")

        def rows(env, names):
            has_x = "X" in names or shape == "conditional"
            xs = [(m, {"X": x}) for m, x in valid(first, env)] if has_x else [(1, {})]
            if "Y" not in names:
                return xs
            return [(m * n, x | {"Y": y}) for m, x in xs for n, y in valid(second, env | x)]

        return rows

    def asking(self, function, parts, event=None, key=None):
        """The function of the law of the parts, given an event or the present value of a key."""
        self.law = self.law or self.declare_law()
        text = " ".join(term.typed for term in (*parts, event, key) if term)
        names = set(re.findall(r"\b[XYC]\b", text)) | set("XY" if "W" in text else "")

        def at(env):
            rows = [(mass, env | row) for mass, row in self.law(env, names)]
            if "C" in names:
                labels = product(rows, [("red", 1), ("blue", 2)])
                rows = [(m * n / 3, row | {"C": label}) for (m, row), (label, n) in labels]
            rows = [row for row in rows if not event or event.at(row[1])]
            rows = [row for row in rows if not key or key.at(row[1]) == key.at(env)]
            total = sum(mass for mass, _ in rows)
            need(total)
            return function([(m / total, *(part.at(row) for part in parts)) for m, row in rows])

        return at

    def variable(self, depth, reach):
        self.law = self.law or self.declare_law()
        if self.rng.random() < 0.1 and self.fresh("variable"):
            body = applied(*self.pick(terms.POLYNOMIAL), X, self.using(depth - 1, "Y"))
            self.declare("W = #1", body)
            return Term("W", "W", body.at)
        return self.using(depth, reach + self.pick(["X", "Y", "XY", "YX"]))

    def event(self, depth, reach):
        self.law = self.law or self.declare_law()
        event = self.truth(depth, reach + self.pick("XY"))
        if self.rng.random() < 0.15 and self.fresh("label"):
            self.declare("C ~ {red: 1/3, blue: 2/3}")
            self.declare("independent((X, Y), C)")
            is_red = Term("C = red", r"C = \text{red}", lambda env: env["C"] == "red")
            return applied(*self.pick(terms.CONNECTIVES), is_red, event)
        return event

    def moment(self, depth, reach):
        word, function = self.pick(MOMENTS)
        outer = fixed(reach)
        draw = self.event if word[0] == "P" else self.variable
        parts = [draw(depth - 1, outer) for _ in range(word.count("#"))]
        is_random = outer != reach
        key = self.pick([X, Y]) if is_random and self.rng.random() < 0.6 else None
        event = self.event(1, outer) if not key and self.rng.random() < 0.3 else None
        if key and key.typed not in reach:
            key = letter(re.search("[XY]", reach)[0])
        typed, latex, shown = word.replace("|", ""), None, parts
        if key or event:
            shown = [*parts, key or event]
            typed, latex = (
                word.replace("|", f" {bar} #{len(shown)}") for bar in ("given", r"\mid")
            )
        latex = re.sub(r"\b[A-Za-z]{2,}(?=\()", r"\\operatorname{\g<0>}", latex or typed)
        latex = latex.replace("E[", r"\mathbb{E}[")
        return written(typed, latex, shown, self.asking(function, parts, event, key))

    def whole(self, depth, reach):
        """A query whose answer need not be a number."""
        word, function = self.pick(WHOLES)
        parts = [self.variable(depth - 1, reach)]
        return written(word + "(#1)", None, parts, self.asking(function, parts))

    # Risks and projections

    def predictor(self, reach):
        term = self.polynomial(1, fixed(reach) + "x")
        covariate = "X" if re.search(r"\bx\b", term.typed) else ""
        # The text that `asking` reads is not the text that is printed.
        return term, Term(covariate, "", lambda env: term.at(env | {"x": env.get("X")}))

    def risk(self, depth, reach):
        name = self.pick(list(LOSSES))
        shown, values = zip(*(self.predictor(reach) for _ in range(2)), strict=True)
        template, count, function = self.pick(
            [
                (f"risk(#1, {name})", 1, min),
                (f"oracle_risk([#1, #2], {name})", 2, min),
                (f"entry(risks([#1, #2], {name}), 2)", 2, lambda found: found[1]),
                (f"low(select([#1, #2], {name}))", 2, first_winner),
            ]
        )
        at = self.asking(lambda rows: function(risks_of(LOSSES[name], rows)), [Y, *values[:count]])
        return written(template, upright(template), shown, at)

    def projection(self, depth, reach):
        shown, values = zip(*(self.predictor(reach) for _ in range(2)), strict=True)
        template, function, parts = self.pick(
            [
                ("noise()", terms.noise, []),
                ("bayes_risk(absolute)", bayes_risk, []),
                ("total_risk([#1, #2])", total_risk, values),
                ("approximation_error([#1, #2])", approximation_error, values),
            ]
        )
        x = numeral(0) if self.shape == "independent" else X  # which then tells nothing of Y
        return written(template, upright(template), shown, self.asking(function, [x, Y, *parts]))


def fixed(reach):
    return re.sub("[XY]", "", reach)


def valid(law, env):
    rows = law.at(env)
    need(all(mass >= 0 for mass, _ in rows))
    return [row for row in rows if row[0]]


def upright(template):
    return re.sub(r"[a-z_]{3,}", lambda word: rf"\operatorname{{{word[0]}}}", template)


def risks_of(loss, rows):
    """For rows (mass, y, *predictions)."""
    return [sum(row[0] * loss(row[1] - row[n]) for row in rows) for n in range(2, len(rows[0]))]


def first_winner(risks):
    return Fraction(terms.least(dict(enumerate(risks, 1)))[1][0])


def bayes_risk(rows):
    return sum(mass * min(terms.distances(law).values()) for mass, law in terms.slices(rows))


def total_risk(rows):
    return terms.residual([(mass, *rest) for mass, _, *rest in rows])


def approximation_error(rows):
    return total_risk(rows) - terms.noise([row[:3] for row in rows])


def modes(rows):
    return terms.one_of(terms.least({value: -m for value, m in terms.masses(rows).items()})[1])


# The bar marks the place of a condition.
MOMENTS = [
    *[("E[#1|]", terms.mean), ("P(#1|)", terms.mean)] * 3,
    ("Var(#1|)", terms.covariance),
    ("SD(#1|)", lambda rows: terms.sqrt(terms.covariance(rows))),
    ("Cov(#1, #2|)", terms.covariance),
    ("Corr(#1, #2|)", terms.correlation),
    ("high(median(#1|))", lambda rows: max(terms.medians(rows))),
]
WHOLES = [
    ("median", lambda rows: terms.between(terms.medians(rows))),
    ("law", terms.masses),
    ("mode", modes),
]
