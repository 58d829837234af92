"""A typed claim as a property, tested by Hypothesis on random finite laws."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from hypothesis import HealthCheck, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from verifier.deciding.statement import typed_claim
from verifier.exact.errors import Undecided, VerifierError
from verifier.logic.counterexamples import (
    Counterexample,
    ModelMaker,
    find_counterexample,
    is_defined,
    meet_hypotheses,
    meets,
    refutation,
)
from verifier.logic.exposition import Exposition
from verifier.logic.instances import PLAIN_NUMBERS
from verifier.logic.propositions import Claim
from verifier.logic.results import Settlement
from verifier.logic.witnesses import counterexample_blocks, lay_out
from verifier.markup.pages import TEXT

_MOST_OUTCOMES, _GREATEST_SIZE = 5, 3
_FAR_NUMBERS = st.builds(Fraction, st.integers(-200, 200), st.sampled_from([1, 2, 10, 100]))


def assert_holds(claim: str, assume: Sequence[str] | str = (), *, max_examples: int = 300) -> None:
    """Raise AssertionError, with the smallest law found, if the claim fails on a random law.

    The claim is read as by `verifier prove --claim`. A pass is evidence, not proof. If no law
    that was drawn meets the assumptions, nothing was tested, and `Undecided` is raised.

    >>> assert_holds("Var(Y) <= E[Y] (1 - E[Y])", assume=["0 <= Y <= 1"], max_examples=50)
    """
    __tracebackhide__ = True
    if type(max_examples) is not int or max_examples < 1:
        raise VerifierError(f"{max_examples=} is not a count; pass 1 or more")
    stated = typed_claim(claim, assume)
    maker, tested = ModelMaker(stated), False

    @st.composite
    def failures(draw: st.DrawFn) -> Counterexample | None:
        nonlocal tested
        count = draw(st.integers(1, _MOST_OUTCOMES))
        variety = draw(st.sampled_from([2, 4, len(PLAIN_NUMBERS)]))
        more = draw(st.lists(_FAR_NUMBERS, max_size=_MOST_OUTCOMES))
        model = maker.drawn(
            lambda options: draw(st.sampled_from(options)), count, variety, _GREATEST_SIZE, more
        )
        with suppress(VerifierError):
            meet_hypotheses(model, stated)
        tested = tested or (meets(model, stated) and is_defined(model, stated))
        return refutation(model, stated)

    options = settings(
        max_examples=max_examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    try:
        found = find(failures(), lambda failure: failure is not None, settings=options)
    except NoSuchExample:
        found = None
    # The smallest laws are few, so they are gone through as well: shrinking can stop above them.
    candidates = filter(None, [find_counterexample(stated, is_brief=True), found])
    if smallest := min(candidates, key=lambda one: len(one.model.outcomes), default=None):
        raise AssertionError(_report(claim, stated, smallest))
    if not tested:
        raise Undecided(
            f"no law was drawn that meets the assumptions and gives {claim} a value; "
            "verifier prove --claim says whether they contradict each other"
        )


def _report(text: str, claim: Claim, found: Counterexample) -> str:
    exposition = Exposition(Settlement(claim, "refuted", counterexample=found))
    blocks = counterexample_blocks(lay_out(claim, found, latex=False), exposition, TEXT)
    return TEXT.document([f"{text} is false.", *blocks])
