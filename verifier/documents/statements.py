"""The verdict on a `claim` comment, which a declared model decides."""

from verifier.documents.attempt import Context
from verifier.documents.chains import split_chains
from verifier.documents.claims import Finding
from verifier.documents.judging import judge_chain
from verifier.exact.errors import LimitExceeded, Undecided
from verifier.notation.tokens import tokenize


def judge_statement(text: str, context: Context) -> Finding:
    """A statement must be true as written, except that a decimal in it may be rounded."""
    assert context.model is not None
    as_link = _as_one_link(text, context)
    if as_link and as_link.verdict in ("rounded", "loose"):
        return as_link
    try:
        holds, explanation = context.model.decide(text)
    except (Undecided, LimitExceeded) as error:
        return as_link or Finding("unchecked", str(error))
    true_value = as_link.true_value if as_link else None
    if holds:
        return Finding("exact", explanation, true_value)
    return Finding("wrong", explanation, true_value, as_link.expected if as_link else None)


def _as_one_link(text: str, context: Context) -> Finding | None:
    """The finding if the statement is one relation between two numbers."""
    tokens = tokenize(text, typed=True)
    chains = split_chains(tokens)
    if len(chains) != 1 or sum(len(side.tokens) for side in chains[0].sides) != len(tokens) - 1:
        return None
    finding = judge_chain(chains[0], context)[0].finding
    may_round = chains[0].signs[0].text == "≈" or any(
        side.is_numeral and not side.tokens[-1].text.isdigit() for side in chains[0].sides
    )
    if finding.verdict in ("rounded", "loose") and not may_round:
        return Finding("wrong", f"the true value is {finding.true_value}", finding.true_value)
    return None if finding.verdict == "unchecked" else finding
