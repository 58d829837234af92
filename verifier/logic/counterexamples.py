"""Searching small finite models for one that meets the hypotheses and breaks a conclusion."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, compress, islice, product
from math import prod
from typing import Any

from verifier.exact.errors import VerifierError
from verifier.logic.finite_models import Reals, SamplePoint, library_means, plain_means
from verifier.logic.instances import PLAIN_NUMBERS, Instance, sampled_range
from verifier.logic.kernel.terms import CONSTANT, GENERAL, OF_X, Term, subterms
from verifier.logic.propositions import Claim

# Outcomes, plain numbers in use, greatest size and models tried: the smallest come first.
_ROUNDS = [(1, 2, 1, 10), (2, 2, 2, 60), (2, 4, 2, 100), (3, 5, 3, 300), (2, 13, 2, 400)]
_ROUNDS += [(4, 7, 3, 400), (3, 13, 3, 400), (5, 13, 4, 200)]
_SHORT_ROUNDS = [(2, 4, 1, 10), (3, 7, 2, 30), (3, 13, 2, 30)]
_MENDINGS, _WORK_PER_MODEL = 6, 200
_TABLES, _TABLE_WEIGHTS = 300, (1, 2, 4, 8)
_SKEWED_WEIGHTS = (1, 1, 2, 3, 9, 99)

Chooser = Callable[[Sequence[Any]], Any]
Meaning = tuple[Term, tuple[int, ...], Reals]  # a name, its subscripts, and its meaning there


@dataclass(frozen=True)
class Counterexample:
    model: Instance
    conclusion: int  # the first that fails, from 0
    broken: Term  # that conclusion, with its "for every" taken off
    place: tuple[int, ...]  # the values of the indices that were taken off, the innermost first
    position: int  # where in the broken fact's value it is false
    meanings: tuple[Meaning, ...]


def find_counterexample(claim: Claim, *, is_brief: bool = False) -> Counterexample | None:
    """The search is seeded, and the brief one is the start of the full one."""
    models = _models(claim, _ROUNDS[:3])
    if not is_brief:
        models = chain(_tables(claim), _models(claim, _ROUNDS))
    return next(filter(None, (refutation(model, claim) for model in models)), None)


def refutation(model: Instance, claim: Claim) -> Counterexample | None:
    """Found with plain fractions, then confirmed through the library."""
    with suppress(VerifierError):  # a term is undefined in this model, or cannot be decided
        if _refutes(model, claim):
            model.forget(library_means)
            if _refutes(model, claim):
                return _described(model, claim)
    return None


def has_model(claim: Claim) -> bool:
    """Whether a short search finds a law that meets the hypotheses."""
    return any(meets(model, claim) for model in _models(claim, _SHORT_ROUNDS))


def meets(model: Instance, claim: Claim) -> bool:
    with suppress(VerifierError):
        return all(map(model.holds, claim.hypotheses))
    return False


def is_defined(model: Instance, claim: Claim) -> bool:
    with suppress(VerifierError):
        return all(model.value(conclusion) for conclusion in claim.conclusions)
    return False


def _refutes(model: Instance, claim: Claim) -> bool:
    is_met = all(map(model.holds, claim.hypotheses)) and all(map(model.share_a_law, claim.alike))
    return is_met and not all(map(model.holds, claim.conclusions))


def _models(claim: Claim, rounds: Sequence[tuple[int, int, int, int]]) -> Iterator[Instance]:
    maker, work = ModelMaker(claim), 0
    choose = random.Random(0).choice
    for count, variety, max_size, attempts in rounds:
        allowed = work + attempts * _WORK_PER_MODEL
        for attempt in range(attempts):
            if work > allowed:
                break
            model = maker.drawn(choose, count, variety, max_size)
            try:
                if attempt % 2 == 0:
                    # Among zeros and ones, chance meets what can be met.
                    meet_hypotheses(model, claim, _MENDINGS if variety > 2 else 0)
            except VerifierError:
                pass
            else:
                yield model
            work += model.work


def _tables(claim: Claim) -> Iterator[Instance]:
    """For a claim about three or four events alone: a probability for each way they can fall."""
    events = [name for name in claim.names if name.level]
    if not 3 <= len(events) <= 4 or any(e.args or e.data[0] not in claim.events for e in events):
        return
    cells, choose = list(product((0, 1), repeat=len(events))), random.Random(0).choice
    drawn = ([choose(_TABLE_WEIGHTS) for _ in cells] for _ in range(_TABLES))
    even = islice(product((1, 0), repeat=len(cells)), 255 if len(events) == 3 else 0)
    for counts in chain(drawn, even):
        outcomes = [SamplePoint(Fraction(0), Fraction(n, sum(counts))) for n in counts if n]
        model = Instance(outcomes, choose, means=plain_means, events=claim.events)
        for event, column in zip(events, zip(*compress(cells, counts), strict=True), strict=True):
            model.assign(event, list(column))
        yield model


class ModelMaker:
    """Random finite models of the names in a claim."""

    def __init__(self, claim: Claim) -> None:
        self._claim, self._sampled = claim, sampled_range(claim.facts)
        stated = {t.data[0] for fact in claim.facts for t in subterms(fact) if t.op == "number"}
        self._nearby = [
            n + step for n in sorted(stated - set(PLAIN_NUMBERS)) for step in (0, 1, -1)
        ]
        leaves = (t for fact in claim.hypotheses if fact.op == "⊥" for t in subterms(fact))
        sources = (t for t in leaves if t.level and t.op in ("variable", "covariate"))
        self._sources = list(dict.fromkeys(t.data if t.level == GENERAL else () for t in sources))
        is_conditioned = any(t.op == "E|X" for fact in claim.facts for t in subterms(fact))
        self._is_covariate_free = is_conditioned and () not in self._sources

    def drawn(
        self,
        choose: Chooser,
        count: int,
        variety: int,
        max_size: int,
        more: Sequence[Fraction] = (),
    ) -> Instance:
        """On about `count` outcomes, with so many of the plain numbers, and sizes to `max_size`."""
        is_varied = variety >= len(PLAIN_NUMBERS)
        numbers = [*PLAIN_NUMBERS[:variety], *self._nearby * is_varied, *more]
        weights = _SKEWED_WEIGHTS if is_varied else (1, 1, 2, 3)
        # Independent variables each depend on one coordinate of a product of spaces.
        axes = min(max(len(self._sources), 2), 3 + (count > 3)) if self._sources else 1
        shape = [count if axes == 1 else min(count, 2 + (axes == 2)) for _ in range(axes)]
        counts = [[choose(weights) for _ in range(length)] for length in shape]
        if axes > 1 and choose((False, True)):  # so that independent variables can share a law
            counts = counts[:1] * axes
        points = list(product(*map(range, shape)))
        reach = axes if self._is_covariate_free else 1  # the axes on which the covariate depends
        places = sorted({point[:reach] for point in points})
        xs = dict(zip(places, sorted(choose(numbers) for _ in places), strict=True))
        outcomes = [
            SamplePoint(
                xs[point[:reach]],
                prod(
                    (Fraction(row[at], sum(row)) for row, at in zip(counts, point, strict=True)),
                    start=Fraction(1),
                ),
            )
            for point in points
        ]
        model = Instance(
            outcomes,
            choose,
            sampled=self._sampled,
            numbers=numbers,
            max_size=max_size,
            means=plain_means,
            covariate=next(iter(self._claim.covariates), ""),
            events=self._claim.events,
        )
        order = sorted(self._sources, key=bool)  # the covariate is on the first axis
        loose = order[-1] if len(order) > 2 and choose((False, False, True)) else None

        def coordinates(name: Term, subscripts: tuple[int, ...]) -> list[int] | None:
            if name.data not in order or name.data == loose:
                return None
            return [point[(order.index(name.data) + sum(subscripts)) % axes] for point in points]

        model.coordinates = coordinates
        return model


def meet_hypotheses(model: Instance, claim: Claim, mendings: int = _MENDINGS) -> None:
    """By the claim's own recipe, or else by taking `variable = term` as given, and mending."""
    if claim.instance is not None:
        claim.instance(model)
        return
    for hypothesis in claim.hypotheses:
        if hypothesis.op == "=":
            for name, term in (hypothesis.args, reversed(hypothesis.args)):
                if name.op == "variable" and not name.args and term.level <= name.level:
                    model.assign(name, term)
                    break
    for hypothesis in sorted(claim.hypotheses, key=_is_equation):
        for _ in range(mendings):
            if model.holds(hypothesis):
                break
            model.mend(hypothesis)
        else:
            return


def _is_equation(fact: Term) -> bool:
    return _is_equation(fact.args[0].args[0]) if fact.op == "forall" else fact.op == "="


def _described(model: Instance, claim: Claim) -> Counterexample:
    conclusion = next(at for at, fact in enumerate(claim.conclusions) if not model.holds(fact))
    broken, place = model.failure(claim.conclusions[conclusion])
    meanings = [
        (name, subscripts, model.meaning(name, subscripts))
        for level in (CONSTANT, OF_X, GENERAL)
        for name in claim.names
        if name.level == level
        for subscripts in product(*(range(model.size(arg.range)) for arg in name.args))
    ]
    position = model.value(broken, place).index(False)
    return Counterexample(model, conclusion, broken, place, position, tuple(meanings))
