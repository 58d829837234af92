"""Settling a claim: proved by the kernel, refuted by a counterexample, or neither."""

from dataclasses import dataclass

from verifier.exact.errors import VerifierError
from verifier.logic.counterexamples import Counterexample, find_counterexample
from verifier.logic.kernel import rules
from verifier.logic.kernel.terms import ZERO, Term, forall
from verifier.logic.proof import NotFound, Proof
from verifier.logic.propositions import Claim, Example, Printed
from verifier.logic.search import automatic
from verifier.logic.search.deduction import Lemma, arbitrary_indices, deduce

_UNDEFINED = "the statement may be undefined; assume or prove that"
_EXPECTED = {"theorem": "proved", "pitfall": "refuted", "example": "reproduced"}


@dataclass(frozen=True)
class Settlement:
    claim: Claim | Example
    status: str  # proved, refuted, reproduced or unproved
    cites: frozenset[str] = frozenset()
    proof: Proof | None = None
    final_steps: tuple[Lemma, ...] = ()
    counterexample: Counterexample | None = None
    numbers: tuple[Printed, ...] = ()
    remark: str = ""
    stuck_at: Term | None = None

    @property
    def as_expected(self) -> bool:
        return self.status == _EXPECTED[self.claim.kind]

    @property
    def is_plain(self) -> bool:
        """Whether the status says all that a reader needs to know."""
        return self.as_expected and not self.remark


def settle(claim: Claim | Example) -> Settlement:
    """Prove, refute or reproduce a claim.

    >>> from verifier.logic import Var, constant, equal, random_variable, theorem
    >>> Y, a = random_variable("Y"), constant("a")
    >>> settle(theorem(equal(Var(a * Y), a**2 * Var(Y)))).status
    'proved'
    """
    if isinstance(claim, Example):
        return _reproduce(claim)
    if claim.kind == "pitfall":
        return _refute(claim) or prove(claim)
    attempt = prove(claim)
    return attempt if attempt.status == "proved" else _refute(claim) or attempt


def prove(claim: Claim) -> Settlement:
    """Run the claim's proof, finish what is routine, and put the whole before the kernel."""
    proof = Proof(claim.hypotheses)
    try:
        if claim.argument is not None:
            claim.argument(proof)
        conditions = dict.fromkeys(c for fact in claim.facts for c in rules.domains(fact))
        defined = [_finish(proof, condition, defines=True) for condition in conditions]
        steps = [_finish(proof, fact) for fact in claim.conclusions]
        theorems = [step.theorem for step in steps + defined]
        cites = rules.establish(claim.hypotheses, claim.conclusions, theorems)
    except NotFound as error:
        return Settlement(claim, "unproved", remark=str(error), stuck_at=error.fact)
    except VerifierError as error:
        return Settlement(claim, "unproved", remark=str(error))
    vacuous = deduce(ZERO > 0, proof.hypotheses, None) is not None
    remark = "the hypotheses contradict each other, so this says nothing" if vacuous else ""
    return Settlement(claim, "proved", cites, proof, tuple(steps), remark=remark)


def _finish(proof: Proof, goal: Term, *, defines: bool = False) -> Lemma:
    hypotheses = {step.fact for step in proof.hypotheses}
    settled = [step for step in proof.steps if step.theorem.hypotheses <= hypotheses]
    for step in reversed(settled):
        if step.fact == goal:
            return step
        for index in arbitrary_indices(step.theorem):
            if forall(index, step.fact) == goal:
                return Lemma(rules.generalise(index, step.theorem), (step,))
    for recent in reversed(settled) if defines else settled[-1:]:
        if closing := deduce(goal, [recent], ""):
            return closing
    if closing := automatic.prove(goal, [*settled, *proof.hypotheses], ""):
        repeated = (step for step in closing.sources if step.fact == goal and step.reason)
        return next(repeated, closing)
    raise NotFound(goal, _UNDEFINED) if defines else NotFound(goal)


def _refute(claim: Claim) -> Settlement | None:
    found = find_counterexample(claim)
    return Settlement(claim, "refuted", counterexample=found) if found else None


def _reproduce(example: Example) -> Settlement:
    try:
        numbers = tuple(example.compute())
        agrees = all(number.agrees for number in numbers)
    except VerifierError as error:
        return Settlement(example, "unproved", remark=str(error))
    if not numbers:
        return Settlement(example, "unproved", remark="the example returns no numbers")
    return Settlement(example, "reproduced" if agrees else "refuted", numbers=numbers)
