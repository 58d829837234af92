"""Settling a claim: proved by the kernel, refuted by a counterexample, or neither."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from verifier.exact.errors import VerifierError
from verifier.logic.counterexamples import Counterexample, find_counterexample, has_model
from verifier.logic.kernel import rules
from verifier.logic.kernel.algebra import normal
from verifier.logic.kernel.certificates import denials
from verifier.logic.kernel.terms import COMPARISONS, ZERO, Term, forall, subterms
from verifier.logic.language import size
from verifier.logic.proof import Proof
from verifier.logic.propositions import Claim, Example, Printed, label_of
from verifier.logic.search import automatic
from verifier.logic.search.applying import NotFound
from verifier.logic.search.covariances import negative_variances
from verifier.logic.search.deduction import Lemma, arbitrary_indices, deduce
from verifier.logic.search.refutation import Effort

_UNDEFINED = "the statement may be undefined; assume or prove that"
_ABSURD = "This is absurd."
_DOUBTING_WORK, _GLANCE = 12_000, 600
_CUSTOMS = {"μ": "a mean", "σ": "a standard deviation", "ρ": "a correlation"}
_USUAL_CONSTANTS = frozenset("CKM")
_EXPECTED = {"theorem": "proved", "pitfall": "refuted", "example": "reproduced"}


@dataclass(frozen=True)
class Settlement:
    claim: Claim | Example
    status: str  # proved, refuted, reproduced, vacuous or unproved
    cites: frozenset[str] = frozenset()  # always empty: the kernel has no axiom to cite
    proof: Proof | None = None
    final_steps: tuple[Lemma, ...] = ()
    counterexample: Counterexample | None = None
    numbers: tuple[Printed, ...] = ()
    remark: str = ""
    stuck_at: Term | None = None
    domains: tuple[Lemma, ...] = ()  # that each term of the statement is defined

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
    # Most false claims fail on a small law, which is found sooner than a search for a proof ends.
    if claim.argument is None and (refuted := _refute(claim, is_brief=True)):
        return refuted
    attempt = prove(claim)
    return _refute(claim) or attempt if attempt.status == "unproved" else attempt


def prove(claim: Claim, budget: Effort | None = None) -> Settlement:
    """A proof counts only if the hypotheses are not seen to contradict each other."""
    result = derivation(claim) if budget is None else _derivation(claim, budget)
    gives_up = budget is not None and result.status != "proved"
    if not claim.hypotheses or gives_up or has_model(claim):
        return result
    if absurd := _contradiction(result, claim, budget or Effort(_DOUBTING_WORK)):
        remark = "the hypotheses contradict each other, so the claim says nothing"
        return Settlement(claim, "vacuous", proof=absurd[0], final_steps=absurd[1:], remark=remark)
    return result


@lru_cache(maxsize=128)
def derivation(claim: Claim) -> Settlement:
    """Kept, because a theorem may be applied many times."""
    return _derivation(claim, Effort())


def _derivation(claim: Claim, budget: Effort) -> Settlement:
    """Run the claim's proof, finish what is routine, and put the whole before the kernel."""
    proof = Proof(claim.hypotheses)
    try:
        if claim.argument is not None:
            claim.argument(proof)
        conditions = dict.fromkeys(c for fact in claim.facts for c in rules.domains(fact))
        defined = [_finish(proof, condition, budget, defines=True) for condition in conditions]
        steps = [_finish(proof, fact, budget) for fact in claim.conclusions]
        theorems = [step.theorem for step in steps + defined]
        rules.establish(claim.hypotheses, claim.conclusions, theorems)
    except NotFound as error:
        return Settlement(claim, "unproved", remark=str(error), stuck_at=error.fact)
    except VerifierError as error:
        return Settlement(claim, "unproved", remark=str(error))
    return Settlement(
        claim, "proved", proof=proof, final_steps=tuple(steps), domains=tuple(defined)
    )


def _contradiction(result: Settlement, claim: Claim, budget: Effort) -> tuple[Proof, Lemma] | None:
    """From the hypotheses and the author's steps; or a conclusion or hypothesis that is denied."""
    proof, absurd = Proof(claim.hypotheses), ZERO > 0
    known = proof.hypotheses
    if argued := result.proof:
        proof.hypotheses = known = argued.hypotheses
        known = [*known, *_settled(argued)]
    with suppress(VerifierError):
        plain = [size(name) >= 1 for name in claim.ranges]
        plain += [one >= 0 for one in islice(negative_variances(claim.names, claim.hypotheses), 1)]
        known = [*known, *filter(None, (automatic.prove(fact, [], "") for fact in plain))]
        if step := automatic.prove(absurd, known, _ABSURD, budget.part(budget.left // 2)):
            return proof, step
        doubts: list[tuple[Lemma, list[Lemma]]] = [(step, []) for step in result.final_steps]
        doubts += [
            (step, [other for other in proof.hypotheses if other is not step])
            for step in proof.hypotheses
        ]
        for doubted, others in (pair for pair in doubts if pair[0].fact.op in COMPARISONS):
            for denial in denials(doubted.fact):
                found = automatic.prove(denial, others, "", budget.part(_DOUBTING_WORK // 6))
                if found and (step := deduce(absurd, [found, doubted], _ABSURD)):
                    return proof, step
    return None


def _settled(proof: Proof) -> list[Lemma]:
    """The steps that rest on no supposition."""
    hypotheses = {step.fact for step in proof.hypotheses}
    return [step for step in proof.steps if step.theorem.hypotheses <= hypotheses]


def _finish(proof: Proof, goal: Term, budget: Effort, *, defines: bool = False) -> Lemma:
    settled = _settled(proof)
    for step in reversed(settled):
        if step.fact == goal:
            return step
        for index in arbitrary_indices(step.theorem):
            if forall(index, step.fact) == goal:
                return Lemma(rules.generalise(index, step.theorem), (step,))
    for known in _shortcuts(proof, goal) if defines else ([step] for step in settled[-1:]):
        if closing := deduce(goal, known, "", budget=Effort(_GLANCE)):
            return closing
    if closing := automatic.prove(goal, [*settled, *proof.hypotheses], "", budget):
        repeated = (step for step in closing.sources if step.fact == goal and step.reason)
        return next(repeated, closing)
    raise NotFound(goal, _UNDEFINED) if defines else NotFound(goal)


def _shortcuts(proof: Proof, condition: Term) -> Iterator[list[Lemma]]:
    """Steps that may show at a glance that a term is defined."""
    settled = _settled(proof)
    yield from [proof.hypotheses] * bool(settled)
    stated = {step.fact for step in proof.hypotheses}
    for step in (instance() for instance in proof.domains):
        if normal(step.fact) == normal(condition) and step.theorem.hypotheses <= stated:
            yield [step]
    yield from ([step] for step in reversed(settled))


def _refute(claim: Claim, *, is_brief: bool = False) -> Settlement | None:
    found = find_counterexample(claim, is_brief=is_brief)
    if found is None:
        return None
    return Settlement(claim, "refuted", counterexample=found, remark=_unstated(claim))


def _unstated(claim: Claim) -> str:
    """A letter that a reader takes for something particular, but about which nothing is assumed."""
    assumed = {part for fact in claim.hypotheses for part in subterms(fact)}
    for name in claim.names if any(name.level for name in claim.names) else ():
        if not name.level and name not in assumed and (moment := _CUSTOMS.get(name.data[0][0])):
            return f"{name.data[0]} is any number here; if it is {moment}, assume so"
        if name.level and label_of(name) in _USUAL_CONSTANTS - claim.events:
            return f"{name.data[0]} is random here; a constant is a small letter"
        if name.data[0] == "S" and "S" in claim.events and name not in assumed:
            return "S is any event here; the sure event is written \\Omega"
    return ""


def _reproduce(example: Example) -> Settlement:
    try:
        numbers = tuple(example.compute())
        agrees = all(number.agrees for number in numbers)
    except VerifierError as error:
        return Settlement(example, "unproved", remark=str(error))
    if not numbers:
        return Settlement(example, "unproved", remark="the example returns no numbers")
    return Settlement(example, "reproduced" if agrees else "refuted", numbers=numbers)
