"""Searching small finite models for one that meets the hypotheses and breaks a conclusion."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from verifier.exact.errors import VerifierError
from verifier.logic.finite_models import Reals, SamplePoint, library_means, plain_means
from verifier.logic.instances import PLAIN_NUMBERS, Instance, sampled_range
from verifier.logic.kernel.terms import CONSTANT, GENERAL, OF_X, Term, subterms
from verifier.logic.propositions import Claim

# Outcomes, plain numbers in use, greatest size and models tried: the smallest come first.
_ROUNDS = [(1, 2, 1, 10), (2, 2, 2, 60), (2, 4, 2, 100), (3, 5, 3, 300), (2, 13, 2, 400)]
_ROUNDS += [(4, 7, 3, 400), (3, 13, 3, 400), (5, 13, 4, 200)]
_SKEWED_WEIGHTS = (1, 1, 2, 3, 9, 99)

Meaning = tuple[Term, tuple[int, ...], Reals]  # a name, its subscripts, and its meaning there


@dataclass(frozen=True)
class Counterexample:
    model: Instance
    conclusion: int  # the first that fails, from 0
    broken: Term  # that conclusion, with its "for every" taken off
    place: tuple[int, ...]  # the values of the indices that were taken off, the innermost first
    position: int  # where in the broken fact's value it is false
    meanings: tuple[Meaning, ...]


def find_counterexample(claim: Claim) -> Counterexample | None:
    """Found with plain fractions, then confirmed through the library. The search is seeded."""
    for model in _models(claim):
        try:
            if _refutes(model, claim):
                model.forget(library_means)
                if _refutes(model, claim):
                    return _described(model, claim)
        except VerifierError:  # a term is undefined in this model, or cannot be decided
            continue
    return None


def _refutes(model: Instance, claim: Claim) -> bool:
    return all(map(model.holds, claim.hypotheses)) and not all(map(model.holds, claim.conclusions))


def _models(claim: Claim) -> Iterator[Instance]:
    choose, sampled = random.Random(0).choice, sampled_range(claim.facts)
    stated = {t.data[0] for fact in claim.facts for t in subterms(fact) if t.op == "number"}
    unusual = sorted(stated - set(PLAIN_NUMBERS))
    nearby = [number + step for number in unusual for step in (0, 1, -1)]
    for count, variety, max_size, attempts in _ROUNDS:
        numbers = PLAIN_NUMBERS[:variety] + (nearby if variety == len(PLAIN_NUMBERS) else [])
        weights = _SKEWED_WEIGHTS if variety == len(PLAIN_NUMBERS) else (1, 1, 2, 3)
        for attempt in range(attempts):
            counts = [choose(weights) for _ in range(count)]
            xs = sorted(choose(numbers) for _ in counts)
            outcomes = [
                SamplePoint(x, Fraction(n, sum(counts))) for x, n in zip(xs, counts, strict=True)
            ]
            model = Instance(
                outcomes,
                choose,
                sampled=sampled,
                numbers=numbers,
                max_size=max_size,
                means=plain_means,
            )
            try:
                if attempt % 2 == 0:
                    meet_hypotheses(model, claim)
            except VerifierError:
                continue
            yield model


def meet_hypotheses(model: Instance, claim: Claim) -> None:
    """By the claim's own recipe, or else by reading `variable = term` as a definition."""
    if claim.instance is not None:
        claim.instance(model)
        return
    for hypothesis in claim.hypotheses:
        if hypothesis.op == "=":
            for name, term in (hypothesis.args, reversed(hypothesis.args)):
                if name.op == "variable" and not name.args and term.level <= name.level:
                    model.assign(name, term)
                    break


def _described(model: Instance, claim: Claim) -> Counterexample:
    conclusion = next(at for at, fact in enumerate(claim.conclusions) if not model.holds(fact))
    broken = claim.conclusions[conclusion]
    place: tuple[int, ...] = ()
    while broken.op == "forall":
        at = [all(truths) for truths in model.members(broken.args[0], place)].index(False)
        broken, place = broken.args[0].args[0], (at, *place)
    meanings = [
        (name, subscripts, model.meaning(name, subscripts))
        for level in (CONSTANT, OF_X, GENERAL)
        for name in claim.names
        if name.level == level
        for subscripts in product(*(range(model.size(arg.range)) for arg in name.args))
    ]
    position = model.value(broken, place).index(False)
    return Counterexample(model, conclusion, broken, place, position, tuple(meanings))
