"""Short ways to ask for the verdicts on a piece of text."""

from verifier.documents.checker import check_text


def decided(text, name="page.tex"):
    """The claims that have a verdict."""
    return [
        claim
        for claim in check_text(text, name).claims
        if claim.verdict not in ("unchecked", "given")
    ]


def verdicts(text, name="page.tex"):
    return [claim.verdict for claim in decided(text, name)]


def outcomes(text, name="page.tex"):
    """For every link that is found, the rule that withheld its verdict, or else the verdict."""
    return [claim.rule or claim.verdict for claim in check_text(text, name).claims]
