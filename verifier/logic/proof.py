"""What an author writes a proof with. Every method ends in a rule of the kernel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from verifier.exact.errors import VerifierError
from verifier.logic.kernel import rules
from verifier.logic.kernel.certificates import denials
from verifier.logic.kernel.terms import Term, equal, family, forall, opened, real
from verifier.logic.language import E, Family, exp, indicator, size
from verifier.logic.search import automatic, elementary_laws, library, standard
from verifier.logic.search.applying import NotFound, applied
from verifier.logic.search.deduction import Lemma, deduce
from verifier.logic.search.refutation import Effort
from verifier.logic.search.rewriting import rewrites

if TYPE_CHECKING:
    from verifier.logic.propositions import Claim


class Proof:
    """A proof in progress. `have` makes a numbered step; the other methods supply its premises.

    The claim's hypotheses are premises of every step. A step that mentions an index holds for
    all its values, and is applied at whichever indices a later step mentions.
    """

    def __init__(self, hypotheses: Sequence[Term]) -> None:
        self.hypotheses = [Lemma(rules.assume(fact)) for fact in hypotheses]
        self.steps: list[Lemma] = []
        self.shown: list[Lemma] = []
        self.names: dict[Term, str] = {}
        # That the terms of the applied theorems are defined, should the statement hold them too.
        self.domains: list[Callable[[], Lemma]] = []

    def have(
        self,
        fact: Term,
        reason: str,
        *using: Lemma,
        cases: Sequence[Term] = (),
        squares: Sequence[Term] = (),
        at: Sequence[Term] = (),
    ) -> Lemma:
        """Prove `fact` by algebra from the steps in `using`.

        `cases` are further terms whose signs to go through, `squares` are terms whose squares
        help, and `at` are further indices at which to apply the premises.
        """
        return self._record(self._deduce(fact, using, reason, cases=cases, squares=squares, at=at))

    def check(self, fact: Term, *using: Lemma, **hints: Any) -> Lemma:
        """As `have`, for a step too small to be shown."""
        return self._deduce(fact, using, **hints)

    def routine(self, fact: Term, reason: str, *using: Lemma) -> Lemma:
        """Prove `fact` as a claim with no proof of its own is proved."""
        if (step := automatic.prove(fact, [*using, *self.hypotheses], reason)) is None:
            raise NotFound(fact)
        return self._record(step)

    def recall(self, argument: Callable[["Proof"], Lemma], reason: str) -> Lemma:
        """Run another argument under these hypotheses, and show only its last step."""
        shown = len(self.shown)
        step = argument(self)
        del self.shown[shown:]
        return self._record(replace(_unshown(step, self.hypotheses), reason=reason))

    def let(self, name: str, term: Term) -> Term:
        """Print an index under a name."""
        self.names[term] = name
        return term

    def expectation(self, step: Lemma, *, given: Term | None = None) -> Lemma:
        """Take expectations of both sides."""
        return standard.averaged(step, given_x=E(0, given=given).op == "E|X")

    def sum(self, index: Term, step: Lemma) -> Lemma:
        """Add up both sides over an index."""
        return standard.summed(index, step)

    def below_sum(self, index: Term, term: Term, *using: Lemma) -> Lemma:
        """No term of a sum of nonnegative terms is above the sum."""
        nonnegative = self._deduce(forall(index, term >= 0), using)
        return Lemma(rules.below_sum(family(index, term), nonnegative.theorem), (nonnegative,))

    def vanishes(self, term: Term, *using: Lemma) -> Lemma:
        """A nonnegative term with mean zero is zero almost surely."""
        premises = self._deduce(term >= 0, using), self._deduce(E(term) <= 0, using)
        return Lemma(rules.vanishes(term, *(step.theorem for step in premises)), premises)

    def definitions(self, term: Term, *using: Lemma) -> list[Lemma]:
        """The laws of each size, maximum, minimum, quotient, root, exp and log within `term`."""
        laws: list[Lemma] = []
        for part in dict.fromkeys(standard.parts_of(term)):
            laws += standard.definitions(part, [*using, *laws, *self.hypotheses])
        return [replace(law, reason=None) for law in laws]

    def positive(self, power: Term) -> Lemma:
        """exp u > 0."""
        if _unnamed(power).op != "exp":
            raise VerifierError("positive() takes an exp()")
        return Lemma(rules.function_laws(_unnamed(power))[0])

    def exp_of_sum(self, u: Term, v: Term) -> Lemma:
        """exp(u) exp(v) = exp(u + v)."""
        return Lemma(rules.exp_of_sum(u, v))

    def exp(self, step: Lemma) -> Lemma:
        """Apply exp to both sides."""
        return Lemma(rules.exp_increases(step.theorem), (step,))

    def suppose(self, fact: Term, reason: str) -> Lemma:
        """A passing assumption. `contradiction` or `invertible` must later remove it."""
        return self._record(Lemma(rules.assume(fact), reason=reason))

    def contradiction(self, supposed: Lemma, reason: str, *using: Lemma) -> Lemma:
        """Deny a supposed inequality between constants, which the steps contradict."""
        goal = denials(supposed.fact)[0]
        step = self._deduce(goal, [*using, supposed])
        return self._record(Lemma(rules.contradiction(goal, step.theorem), (step,), reason))

    def zero_coefficients(self, functions: Family, coefficients: Family, *using: Lemma) -> Lemma:
        """Linearly independent functions have no combination that vanishes, except with zeros."""
        independent = self._deduce(Term("independent", functions.members), using)
        index, function = opened(functions.members, coefficients.members)
        total = Term("sum", family(index, coefficients[index] * function))
        premises = independent, self._deduce(equal(total, 0), using)
        theorem = rules.zero_coefficients(
            independent.theorem, coefficients.members, premises[1].theorem
        )
        return Lemma(theorem, premises)

    def invertible(self, matrix: Family, vector: Family, reason: str, *using: Lemma) -> Lemma:
        """G is invertible, if the steps lead from the supposition Gv = 0 to v = 0."""
        index, component = opened(vector.members)
        zero = self._deduce(forall(index, equal(component, 0)), using)
        theorem = rules.trivial_kernel(matrix.members, vector.members, zero.theorem)
        return self._record(Lemma(theorem, (zero,), reason))

    def solution(self, invertible: Lemma, vector: Family) -> Lemma:
        """G(G⁻¹c) = c."""
        return Lemma(rules.solution(invertible.theorem, vector.members), (invertible,))

    def apply(
        self, source: "Claim | Lemma", values: Mapping[Term, Any], *using: Lemma
    ) -> list[Lemma]:
        """The conclusions of a theorem, or a step, with terms for its variables.

        A key is a variable, such as Y or Z[j], or a size. The hypotheses must follow by algebra.
        """
        known = [*using, *self.hypotheses]
        if isinstance(source, Lemma):
            step = applied(source.theorem, values, known)
            return [replace(step, sources=(source, *step.sources))]
        proved = library.proof_of_claim(source)
        for step in proved.domains:
            self.domains.append(partial(applied, step.theorem, values, known))
        return [applied(step.theorem, values, known) for step in proved.final_steps]

    def increasing(self, term: Term, x: Term, *using: Lemma) -> Lemma:
        """f(0) ≤ f(x) under the supposition x ≥ 0, if the steps show that f′(x) ≥ 0."""
        slope = self._deduce(rules.derivative(term, x) >= 0, using)
        return Lemma(rules.increasing(term, x, slope.theorem), (slope,))

    def tangent(self, u: Term, v: Term) -> Lemma:
        """exp u ≥ exp(v) (1 + u − v)."""
        laws = elementary_laws
        return applied(laws.exp_tangent(), {laws.u: u, laws.v: v}, [])

    def bounded(self, marked: Term, low: Any, high: Any, *using: Lemma) -> Lemma:
        """integrable(Z) = Z, for a Z between two constants."""
        marked, ends = _unnamed(marked), (real(low), real(high))
        facts = ends[0] <= marked.args[0], marked.args[0] <= ends[1]
        premises = tuple(self._deduce(fact, using) for fact in facts)
        return Lemma(rules.bounded(marked, *ends, *(one.theorem for one in premises)), premises)

    def sample_mean(self, step: Lemma, over: str = "n") -> Lemma:
        """Average both sides over the sample."""
        return Lemma(rules.over_sample(step.theorem, over), (step,))

    def identities(self, *terms: Term) -> list[Lemma]:
        """What independence, sampling and the hypotheses' equations say of the means in terms."""
        steps = rewrites([term >= 0 for term in terms], self.hypotheses, Effort())
        return [_unshown(step, self.hypotheses) for step in steps]

    def independent_copies(self, mean: Term, bound: Term, *using: Lemma) -> Lemma:
        """E[exp(n mean Z)] ≤ exp(n c), if the steps show that E[exp Z] ≤ exp c."""
        mean = _unnamed(mean)
        premise = self._deduce(E(exp(mean.args[0])) <= exp(bound), using)
        return Lemma(rules.independent_copies(mean, bound, premise.theorem), (premise,))

    def independent_sum(self, index: Term, term: Term, bound: Term, *using: Lemma) -> Lemma:
        """E[exp ΣZ] ≤ exp Σc for independent terms, if the steps show E[exp Z] ≤ exp c for each."""
        premise = self._deduce(forall(index, E(exp(term)) <= exp(bound)), using)
        for step in (*using, *self.hypotheses):
            if step.fact.op == "⊥" and step.fact.args[0].range == index.range:
                families = family(index, term), family(index, bound)
                return Lemma(
                    rules.independent_sum(step.theorem, *families, premise.theorem), (step, premise)
                )
        raise VerifierError("assume that a Family is independent(), to multiply its expectations")

    def hoeffding(self, mean: Term, low: Term, width: Term, t: Term, *using: Lemma) -> Lemma:
        """P(|mean − E Z| > t) ≤ 2 exp(−2nt²/width²), for a Z in [low, low + width]."""
        if (mean := _unnamed(mean)).op != "average":
            raise VerifierError("Hoeffding's inequality is about a sample_mean()")
        (z,), n = mean.args, size(mean.data[0])
        values = {"Z": z, "a": real(low), "b": real(low) + width, "t": real(t), "n": n}
        step = library.applied_by_name("hoeffding_inequality", values, [*using, *self.hypotheses])
        beyond, bound = indicator(abs(mean - E(z)) > t), step.fact.args[1]
        wider = self.expectation(self._deduce(beyond <= step.fact.args[0].args[0], []))
        return self._deduce(E(beyond) <= bound, [replace(step, reason=None), wider])

    def _deduce(
        self, fact: Term, using: Sequence[Lemma], reason: str | None = None, **hints: Any
    ) -> Lemma:
        if not (isinstance(fact, Term) and fact.sort == "f"):
            raise VerifierError("a step must be a fact; write an equation as equal(a, b)")
        if not all(isinstance(step, Lemma) for step in using) or not isinstance(reason, str | None):
            raise VerifierError('write a step as have(fact, "reason", earlier_step, ...)')
        # Hypotheses come in only if needed, so that a step cites no more than it rests on.
        for premises in (using, [*using, *self.hypotheses]):
            if step := deduce(fact, premises, reason, **hints):
                return step if step.sources else replace(step, sources=tuple(using))
        raise NotFound(fact)

    def _record(self, step: Lemma) -> Lemma:
        self.steps.append(step)
        self.shown.append(step)
        return step


def _unnamed(term: Term) -> Term:
    while term.op == "named":
        term = term.args[0]
    return term


def _unshown(step: Lemma, hypotheses: Sequence[Lemma]) -> Lemma:
    return Lemma(step.theorem, tuple(h for h in hypotheses if h.fact in step.theorem.hypotheses))
