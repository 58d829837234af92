"""A counterexample laid out so that a reader can check it by hand."""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from verifier.logic.counterexamples import Counterexample
from verifier.logic.finite_models import Reals
from verifier.logic.kernel.terms import COMPARISONS, CONSTANT, OF_X, Term, subterms
from verifier.logic.language import COVARIATE
from verifier.logic.notations import Notation
from verifier.logic.printing import number
from verifier.logic.propositions import Claim, label_of


class Witness(NamedTuple):
    """Every entry is a formula. A table is a list of rows, each from heading to entry."""

    constants: dict[str, str]  # with the sizes
    outcomes: list[dict[str, str]]
    samples: list[dict[str, str]]  # how often each outcome is seen, and the random indices then
    where: dict[str, str]  # the outcome, sample and indices at which it fails
    conclusion: int  # which one fails, from 1
    left: str | None
    right: str | None


def lay_out(claim: Claim, found: Counterexample, write: Notation) -> Witness:
    model, count = found.model, len(found.model.outcomes)

    def shown(name: Term, value: Reals) -> list[str]:
        return [number(entry + 1 if name.sort == "i" else entry, write) for entry in value]

    constants = {write.name(name): str(model.size(name)) for name in claim.ranges}
    columns = {"P": [number(outcome.mass, write) for outcome in model.outcomes]}
    if any(t.op == "E|X" or t.level == OF_X for fact in claim.facts for t in subterms(fact)):
        columns[COVARIATE] = [number(outcome.x, write) for outcome in model.outcomes]
    by_sample: dict[str, list[str]] = {}
    for name, subscripts, value in found.meanings:
        label = write.name(label_of(name))
        if subscripts:
            label = write("subscript", label, ",".join(str(at + 1) for at in subscripts))
        if name.level == CONSTANT:
            constants[label] = shown(name, value)[0]
        elif name.sort == "i" and model.sampled:
            by_sample[label] = shown(name, value)[::count]
        else:
            columns[label if label != "P" else "P'"] = shown(name, model.spread(value))
    tallies = [Counter(sample) for sample in model.samples]
    counts = [", ".join(str(tally[at]) for at in range(count)) for tally in tallies]
    if by_sample:
        chances: list[Fraction] = list(model.samples.values())
        by_sample = {"counts": counts, "P": [number(p, write) for p in chances], **by_sample}

    length = len(model.value(found.broken, found.place))
    where = {f"index {n}": str(at + 1) for n, at in enumerate(reversed(found.place), 1)}
    if found.broken.level > CONSTANT:
        where["outcome"] = str(found.position % count + 1)
    if length > count:
        where["counts"] = counts[found.position // count]
    sides: list[str | None] = [None, None]
    if found.broken.op in COMPARISONS:
        values = (model.value(side, found.place) for side in found.broken.args)
        sides = [number(value[found.position % len(value)], write) for value in values]
    return Witness(constants, _rows(columns), _rows(by_sample), where, found.conclusion + 1, *sides)


def _rows(columns: dict[str, list[str]]) -> list[dict[str, str]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
