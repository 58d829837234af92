"""The comments `let` and `claim`, which build a model and ask it to decide."""

from itertools import takewhile
from typing import TYPE_CHECKING

from verifier.documents.claims import Ruling, withheld
from verifier.documents.doubts import Doubt
from verifier.documents.judging.chain import judge_chain
from verifier.documents.judging.valuation import Established
from verifier.documents.splitting.chains import split_chains
from verifier.exact.errors import Ambiguous, LimitExceeded, Undecided
from verifier.notation.tokens import tokenize

if TYPE_CHECKING:
    from verifier.solving.model import Model

# Queries use these without naming them.
_IMPLIED = ("X", "Y", "loss")


def declare(text: str, context: Established) -> None:
    model = _model(context)
    first, *rest = [token.text for token in tokenize(text, typed=True)] or [""]
    names = {first, *takewhile(lambda word: word not in ("=", "~", "(", "|"), rest)}
    # If it is refused, nothing may be called wrong by the meaning that it was to replace.
    context.stale |= names & {*model.scope.declarations, *_IMPLIED}
    rests_on_refused = not context.refused.isdisjoint(set(rest) - names)
    context.refused |= names - {",", ")"}
    is_fact = bool(model.scope.vocabulary.query(first)) and rest[:1] != ["="]
    # A fact that is refused may have been meant to replace what is stated of its names.
    doubted = set(rest) & model.scope.random_names - context.stale if is_fact else set()
    context.stale |= doubted
    model.declare(text)
    context.stale -= names | doubted | (set(rest) if first == "forget" else set())
    context.refused -= set() if rests_on_refused else names


def judge_statement(text: str, context: Established) -> Ruling:
    """A statement must be true as written, except that a decimal in it may be rounded."""
    model = _model(context)
    words = {token.text for token in tokenize(text, typed=True)}
    if unsound := context.stale | (context.refused & words):
        return withheld(Doubt.REFUSED_DECLARATION, min(unsound))
    as_link = _as_one_link(text, context)
    if as_link and as_link.verdict in ("rounded", "loose"):
        return as_link
    from verifier.deciding.assertions import decide  # needs sympy, as the model does

    try:
        holds, explanation = decide(model, text)
    except Ambiguous as error:
        return withheld(error)
    except (Undecided, LimitExceeded) as error:
        return as_link or withheld(error)
    true_value = as_link.true_value if as_link else None
    if holds:
        return Ruling("exact", explanation or "true as written", true_value)
    return Ruling(
        "wrong",
        f"the claim is false: {explanation}".rstrip(": "),
        true_value,
        as_link.expected if as_link else None,
    )


def _model(context: Established) -> "Model":
    if context.model is None:
        from verifier.solving.model import Model  # needs sympy, which is slow to load

        context.model = Model(log_base=context.log_base or "e")
    return context.model


def _as_one_link(text: str, context: Established) -> Ruling | None:
    """The finding if the statement is one relation between two numbers."""
    tokens = tokenize(text, typed=True)
    chains = split_chains(tokens)
    if len(chains) != 1 or sum(len(side.tokens) for side in chains[0].sides) != len(tokens) - 1:
        return None
    finding = judge_chain(chains[0], context)[0].ruling
    may_round = chains[0].signs[0].text == "≈" or any(
        side.is_numeral and not side.tokens[-1].text.isdigit() for side in chains[0].sides
    )
    if finding.verdict in ("rounded", "loose") and not may_round:
        return Ruling("wrong", f"the true value is {finding.true_value}", finding.true_value)
    return None if finding.verdict == "unchecked" else finding
