"""A counterexample laid out so that a reader can check it by hand."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from verifier.exact.real import Real
from verifier.logic.counterexamples import Counterexample
from verifier.logic.exposition import Exposition
from verifier.logic.finite_models import Reals
from verifier.logic.kernel.terms import COMPARISONS, CONSTANT, OF_X, Term, subterms
from verifier.logic.printing import Idiom, number, typeset
from verifier.logic.propositions import Claim, label_of
from verifier.markup.pages import Markup
from verifier.notation.tree import Name


class Witness(NamedTuple):
    """Every entry is a formula. A table is a list of rows, each from heading to entry."""

    constants: dict[str, str]  # with the sizes
    outcomes: list[dict[str, str]]
    samples: list[dict[str, str]]  # how often each outcome is seen, and the random indices then
    where: dict[str, str]  # the outcome, sample and indices at which it fails
    conclusion: int  # which one fails, from 1
    left: str | None
    right: str | None


def lay_out(claim: Claim, found: Counterexample, latex: bool) -> Witness:
    model, count = found.model, len(found.model.outcomes)

    def written(value: Real | int) -> str:
        return typeset(number(value), latex)

    def shown(name: Term, value: Reals) -> list[str]:
        return [written(entry + 1 if name.sort == "i" else entry) for entry in value]

    constants = {typeset(Name(name), latex): str(model.size(name)) for name in claim.ranges}
    columns = {"P": [written(outcome.mass) for outcome in model.outcomes]}
    if any(t.op == "E|X" or t.level == OF_X for fact in claim.facts for t in subterms(fact)):
        columns[typeset(Name(claim.covariates[0]), latex)] = [
            written(outcome.x) for outcome in model.outcomes
        ]
    by_sample: dict[str, list[str]] = {}
    for name, subscripts, value in found.meanings:
        stem, below = Name(label_of(name)), ",".join(str(at + 1) for at in subscripts)
        label = typeset(Idiom("subscript", (stem, below)) if below else stem, latex)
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
        by_sample = {"counts": counts, "P": [written(p) for p in chances], **by_sample}

    length = len(model.value(found.broken, found.place))
    where = {f"index {n}": str(at + 1) for n, at in enumerate(reversed(found.place), 1)}
    if found.broken.level > CONSTANT:
        where["outcome"] = str(found.position % count + 1)
    if length > count:
        where["counts"] = counts[found.position // count]
    sides: list[str | None] = [None, None]
    if found.broken.op in COMPARISONS:
        values = (model.value(side, found.place) for side in found.broken.args)
        sides = [written(value[found.position % len(value)]) for value in values]
    return Witness(constants, _rows(columns), _rows(by_sample), where, found.conclusion + 1, *sides)


def _rows(columns: dict[str, list[str]]) -> list[dict[str, str]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def counterexample_blocks(witness: Witness, text: Exposition, markup: Markup) -> Iterator[str]:
    math = markup.math
    constants = ", ".join(math(" = ".join(pair)) for pair in witness.constants.items())
    yield markup.bullets("Counterexample", [constants or "The outcomes below."])
    for label, rows in (("outcome", witness.outcomes), ("sample", witness.samples)):
        if rows and len(rows[0]) > 1:
            headings = [name if name == "counts" else math(name) for name in rows[0]]
            body = [[str(n), *map(math, row.values())] for n, row in enumerate(rows, 1)]
            yield markup.table([[label, *headings], *body])
    where = ", ".join(f"{name}: {value}" for name, value in witness.where.items())
    failure = f"{text.conclusions[witness.conclusion - 1]} fails" + (f" ({where})" if where else "")
    if witness.left is not None and witness.right is not None:
        failure += f": the left side is {math(witness.left)} and the right is {math(witness.right)}"
    yield f"{'Every hypothesis holds, but ' if text.hypotheses else 'Here '}{failure}."
