"""What an author writes a proof with. Every method ends in a rule of the kernel."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.logic.kernel import rules
from verifier.logic.kernel.certificates import denials
from verifier.logic.kernel.terms import Term, equal, family, forall, opened
from verifier.logic.language import E, Family
from verifier.logic.search import automatic, standard
from verifier.logic.search.deduction import Lemma, deduce


class NotFound(VerifierError):
    """The search found no proof of a fact. The fact may still be true."""

    def __init__(self, fact: Term, lead_in: str = "no proof was found of") -> None:
        super().__init__(lead_in)
        self.fact = fact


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
        needed = (h for h in self.hypotheses if h.fact in step.theorem.hypotheses)
        return self._record(Lemma(step.theorem, tuple(needed), reason))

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

    def hoeffding(self, mean: Term, low: Term, width: Term, t: Term, *using: Lemma) -> Lemma:
        """Cite Hoeffding's inequality for the sample mean of a term in [low, low + width]."""
        while mean.op == "named":
            mean = mean.args[0]
        needed = rules.hoeffding_premises(mean, low, width, t)
        premises = tuple(self._deduce(fact, using) for fact in needed)
        return Lemma(rules.hoeffding(mean, low, width, t, [p.theorem for p in premises]), premises)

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
