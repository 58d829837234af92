"""Feeds the kernel random rule applications, and evaluates what it accepts on random models.

It holds no `assert`, so that it can also run as a program under `python -O`.
"""

import json
import math
import random
import sys
from collections import Counter
from fractions import Fraction

from verifier import VerifierError
from verifier import logic as L
from verifier.logic.counterexamples import ModelMaker
from verifier.logic.finite_models import SamplePoint, plain_means
from verifier.logic.instances import PLAIN_NUMBERS, Instance, sampled_range
from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import normal
from verifier.logic.kernel.certificates import Summand, denials
from verifier.logic.kernel.terms import Term, entry, family, real, subterms
from verifier.logic.search.refutation import Effort, Search

j, k, chosen = L.index("j", "M"), L.index("k", "M"), L.random_index("r", "M")
a, b, Y = L.constant("a"), L.constant("b"), L.random_variable("Y", moments=8)
f, phi = L.function_of_x("f", moments=8), L.Family(L.function_of_x("φ", j, moments=8))
Z, v = L.Family(L.random_variable("Z", j, moments=8)), L.Family(L.constant("v", j))
G = L.Family(L.constant("G", j, k))
LEAVES = [a, b, Y, Y, f, Z[j], Z[k], v[j], phi[j], G[j, k], real(0), real(1), real(2), L.size("M")]
x, U = L.constant("x"), L.random_variable("U", moments=math.inf)
LEAVES += [U, L.kronecker(j, k)]


class Fuzzer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.pool = [rules.assume(Y >= 0)]

    def term(self, depth=2):
        if depth == 0 or self.random.random() < 0.2:
            return self.pick(LEAVES)
        x, y, at = self.term(depth - 1), self.term(depth - 1), self.pick([j, k])
        return self.pick([
            lambda: x + y, lambda: x - y, lambda: x * y, lambda: x**2, lambda: abs(x),
            lambda: L.E(x), lambda: L.E(x * y), lambda: L.E(x, given=L.X), lambda: L.Sum(at, x),
            lambda: L.E(x * y, given=L.X), lambda: L.Max(at, x), lambda: L.sample_mean(x),
            lambda: L.integrable(x, 2), lambda: L.Sum(at, L.kronecker(j, k) * x),
            lambda: L.indicator(self.comparison(x, y)), lambda: entry(family(at, x), self.index()),
        ])()  # fmt: skip

    def index(self):
        return self.pick([j, k, chosen, chosen, L.argmax(j, Z[j]), L.argmax(j, v[j])])

    def comparison(self, x, y):
        return Term(self.pick([">=", ">", "=", "<", "<="]), x, y)

    def fact(self):
        return self.comparison(self.term(1), self.term(1))

    def theorem(self):
        return self.pick(self.pool[-12:])

    def provable(self, goal, *premises):
        """With the search's certificate, a random one, or one that is meant for another goal."""
        known, aim = [normal(p.fact) for p in premises], goal
        if self.random.random() < 0.2:
            aim = self.comparison(*goal.args)
        guess = tuple(
            Summand(Fraction(self.pick([-1, 0, 1, 1])), (self.random.randrange(len(known) + 1),))
            for _ in range(2)
        )
        found = [
            Search(budget=Effort(600)).refute([*known, normal(d)]) or guess for d in denials(aim)
        ]
        return rules.combine(goal, premises, (found * 2)[: len(denials(goal))])

    def wanted(self, fact):
        """Usually the premise that a rule needs, and sometimes not."""
        return rules.assume(fact) if self.random.random() < 0.7 else self.theorem()

    def combine(self):
        premises = [self.theorem(), self.theorem()]
        premises = [p for p in premises if p.fact.sort == "f" and len(p.fact.args) == 2]
        left, right = premises[0].fact.args if premises else (self.term(), self.term())
        extra = self.term(1)
        sides = self.pick(
            [(left + extra, right + extra), (left * extra, right * extra), (left, right)]
        )
        return self.provable(self.comparison(*sides), *premises)

    def rewrite(self):
        term = self.term(3)
        return self.provable(L.equal(term, normal(term)))

    def contradiction(self):
        goal = self.fact()
        return rules.contradiction(
            goal,
            self.provable(
                goal, rules.assume(denials(goal)[0]), rules.assume(self.comparison(*goal.args))
            ),
        )

    def vanishes(self):
        term = self.term(1)
        return rules.vanishes(term, self.wanted(term >= 0), self.wanted(L.E(term) <= 0))

    def below_sum(self):
        term = self.term(1)
        return rules.below_sum(family(j, term), self.wanted(L.forall(j, term >= 0)))

    def zero_coefficients(self):
        weights = self.pick([v[j], v[j] - a, Z[j]])
        vanishing = self.wanted(L.equal(L.Sum(j, weights * phi[j]), 0))
        return rules.zero_coefficients(
            self.wanted(L.linearly_independent(phi)), family(j, weights), vanishing
        )

    def trivial_kernel(self):
        """A Gram matrix, of functions that may wrongly mention the arbitrary vector."""
        psi = L.Family(L.define("ψ", phi[j] + self.pick([0, a, v[j], f]), j))
        gram = L.Family(L.define("H", L.E(psi[j] * psi[k]), j, k))
        row, total = L.Sum(k, gram[j, k] * v[k]), L.Sum(j, v[j] * psi[j])
        proof = L.Proof([L.linearly_independent(psi)])
        supposed = proof.suppose(L.forall(j, L.equal(row, 0)), "")
        form = proof.sum(j, proof.have(L.equal(v[j] * row, 0), "", supposed))
        zero = proof.zero_coefficients(psi, v, proof.vanishes(total**2, form))
        matrix = self.pick([gram, gram, G]).members
        return rules.trivial_kernel(matrix, v.members, zero.theorem)

    def solution(self):
        return rules.solution(self.wanted(Term("invertible", G.members)), v.members)

    def function_laws(self):
        term = Term(self.pick(["reciprocal", "sqrt", "log", "exp"]), self.term(1))
        condition = rules.domain(term)
        return self.pick(
            rules.function_laws(term, None if condition is None else self.wanted(condition))
        )

    def bounded(self):
        term, low, high = self.term(1), self.term(0), self.pick([b, real(2), Y])
        marked = L.integrable(self.pick([term, L.exp(term)]), math.inf)
        premises = self.wanted(low <= marked.args[0]), self.wanted(marked.args[0] <= high)
        return rules.bounded(marked, low, high, *premises)

    def smooth(self, depth):
        if depth == 0:
            return self.pick([x, x, a, real(-1), real(2)])
        u, w = self.smooth(depth - 1), self.smooth(self.random.randrange(depth))
        return self.pick([u + w, u - w, u * w, u**3, L.exp(w), abs(u), L.E(u * Y), u * Y])

    def increasing(self):
        """With a slope that is proved from x ≥ 0, or wrongly assumed, or proved from more."""
        term = self.smooth(2)
        slope = rules.derivative(term, x) >= 0
        premises = [rules.assume(self.pick([x >= 0, x >= 0, x >= 1])), rules.assume(a >= 0)]
        for part in subterms(term):
            premises += rules.function_laws(part)[:1] if part.op == "exp" else []
        proved = rules.assume(slope) if self.random.random() < 0.2 else None
        return rules.increasing(term, x, proved or self.provable(slope, *premises))

    def instantiate(self):
        """Often of a theorem that holds only because its variable is constant, or of X."""
        variable = self.pick([a, Y, f, Z[j], v[j]])
        pulled = L.equal(L.E(variable * Y, given=L.X), variable * L.E(Y, given=L.X))
        is_known = variable.level < Y.level and self.random.random() < 0.5
        theorem = self.provable(pulled) if is_known else self.theorem()
        value = family(j, self.term(1)) if variable.args else self.term(1)
        return rules.instantiate(theorem, [(variable, value)], self.pool[-self.pick([1, 2]) :])

    def exchange_ranges(self):
        return rules.exchange_ranges(self.theorem(), "M", self.pick(["d", "n"]))

    def mean(self):
        return L.sample_mean(self.term(1), self.pick("nnnM"))

    def small(self):
        return self.pick([U, U * a, L.indicator(Y > 0), U - L.E(U), U * L.indicator(f > 0)])

    def independent_copies(self):
        term, bound = self.small(), self.pick([a, real(1), real(0), U])
        premise = self.wanted(L.E(L.exp(term)) <= L.exp(bound))
        return rules.independent_copies(L.sample_mean(term), bound, premise)

    def function_of(self, source):
        other = self.pick([source, source, a, self.term(0)])
        return self.pick([source, abs(source - other), L.indicator(source > other), source * other])

    def uncorrelated(self):
        sources = self.pick([(Y, U), (L.X, Y), (Y, U, L.X), (Y + U, f), (Z,)])
        first, second = (
            f if one is L.X else Z[j] if one is Z else one for one in (sources * 2)[:2]
        )
        independence = self.wanted(L.independent(*sources))
        places = self.pick([[0], [0], [0, 2], [0, 1], []])
        return rules.uncorrelated(independence, places, *map(self.function_of, (first, second)))

    def uncorrelated_members(self):
        terms = (self.function_of(Z[self.pick([at, at, j])]) for at in (j, k))
        second = self.pick([k, k, j, chosen])
        return rules.uncorrelated_members(self.wanted(L.independent(Z)), j, second, *terms)

    def independent_sum(self):
        term = L.indicator(self.function_of(Z[j]) > 0) * self.pick([1, v[j], U])
        bound = self.pick([L.log(L.E(L.exp(term))), v[j], real(1), Z[j]])
        premise = self.wanted(L.forall(j, L.E(L.exp(term)) <= L.exp(bound)))
        families = family(j, term), family(j, bound)
        return rules.independent_sum(self.wanted(L.independent(Z)), *families, premise)

    def moves(self):
        own = "combine combine combine rewrite rewrite contradiction vanishes below_sum solution"
        own += " zero_coefficients trivial_kernel function_laws bounded increasing increasing"
        own += " instantiate exchange_ranges independent_copies uncorrelated uncorrelated_members"
        own += " independent_sum"
        return [(name, getattr(self, name)) for name in own.split()] + [
            ("assume", lambda: rules.assume(self.fact())),
            ("assume", lambda: rules.assume(L.forall(j, self.fact()))),
            ("expectation", lambda: rules.expectation(self.theorem())),
            ("expectation", lambda: rules.expectation(self.theorem(), given_x=True)),
            ("generalise", lambda: rules.generalise(self.index(), self.theorem())),
            ("generalise", lambda: rules.generalise(j, self.wanted(self.comparison(v[j], a)))),
            ("specialise", lambda: rules.specialise(self.theorem(), self.index())),
            ("add_up", lambda: rules.add_up(self.theorem())),
            ("below_maximum", lambda: rules.below_maximum(family(j, self.term()))),
            ("maximum_attained", lambda: rules.maximum_attained(family(j, self.term()))),
            ("exp_of_sum", lambda: rules.exp_of_sum(self.term(0), self.term(0))),
            ("over_sample", lambda: rules.over_sample(self.theorem(), "n")),
            ("sample_expectation", lambda: rules.sample_expectation(self.mean())),
            ("sample_covariance", lambda: rules.sample_covariance(self.mean(), self.mean())),
            ("exp_increases", lambda: rules.exp_increases(self.theorem())),
        ]

    def model(self, sampled, theorem):
        if independent := tuple(
            sorted((h for h in theorem.hypotheses if h.op == "⊥"), key=lambda h: h.key)
        ):
            return ModelMaker(L.theorem(real(1) > 0, assuming=independent)).drawn(
                self.pick, 2, 4, 2
            )
        counts = [self.pick([1, 2, 3]) for _ in range(self.pick([2, 3]))]
        outcomes = [
            SamplePoint(Fraction(self.pick([0, 1])), Fraction(n, sum(counts))) for n in counts
        ]
        numbers = PLAIN_NUMBERS[: self.pick([2, 4, 6])]
        choose = self.random.choice
        return Instance(
            outcomes, choose, sampled=sampled, numbers=numbers, max_size=2, means=plain_means
        )


def run(seed, attempts, models=6):
    fuzzer, accepted, tally, false = Fuzzer(seed), Counter(), Counter(), []
    for _ in range(attempts):
        name, move = fuzzer.pick(fuzzer.moves())
        try:
            theorem = move()
        except VerifierError:
            tally["refused"] += 1
            continue
        accepted[name] += 1
        if len(theorem.fact.key) < 1500 and len(theorem.hypotheses) < 3:
            fuzzer.pool.append(theorem)
        facts = [theorem.fact, *theorem.hypotheses]
        sampled = sampled_range(facts)
        for _ in range(models):
            model = fuzzer.model(sampled, theorem)
            try:
                if all(map(model.holds, sorted(theorem.hypotheses, key=lambda h: h.key))):
                    if not model.holds(theorem.fact):
                        false.append(f"{name}: {L.show(theorem.fact)}")
                    tally["evaluated"] += 1
            except VerifierError:  # undefined there, or too large to decide
                tally["skipped"] += 1
    return {"accepted": dict(accepted), **tally, "false": false}


if __name__ == "__main__":
    print(json.dumps(run(*map(int, sys.argv[1:]))))
