"""Certificates that some comparisons cannot all hold at one outcome.

A case hypothesis lives only inside this check. It is never a theorem, so it cannot reach an
expectation.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from verifier.logic.kernel.algebra import monomials, normal
from verifier.logic.kernel.terms import ONE, Term, closed, equal, real, rebuilt, require


class Summand(NamedTuple):
    """coefficient × multiplier² × known gaps. Beside an equation the multiplier is not squared."""

    coefficient: Fraction
    factors: tuple[int, ...]  # positions among the known facts
    multiplier: Term = ONE


class Split(NamedTuple):
    """A certificate for each sign of a term: negative, zero, positive."""

    term: Term
    cases: tuple[Certificate, ...]


Certificate = Split | tuple[Summand, ...]
_DENIALS = {">=": ["<"], ">": ["<="], "=": ["<", ">"], "<": [">="], "<=": [">"]}


def denials(goal: Term) -> list[Term]:
    """The ways in which a comparison can fail at an outcome."""
    return [Term(op, *goal.args) for op in _DENIALS[goal.op]]


def cases(known: Sequence[Term], term: Term) -> list[list[Term]]:
    """What is known for each sign of `term`, with its absolute value and indicators resolved."""
    plus, minus = normal(term), normal(-term)

    def resolved(part: Term, values: dict[Term, Term]) -> Term:
        if part.op in ("add", "mul") or part.sort == "f":
            return rebuilt(part, (resolved(arg, values) for arg in part.args))
        return values.get(part, part)

    branches = []
    for sign, case in ((-1, plus < 0), (0, equal(plus, 0)), (1, plus > 0)):
        values = {
            abs(plus): sign * plus,
            abs(minus): sign * plus,
            Term("indicator", plus > 0): real(int(sign > 0)),
            Term("indicator", minus > 0): real(int(sign < 0)),
        }
        branches.append([normal(resolved(fact, values)) for fact in known] + [normal(case)])
    return branches


def check_absurd(known: Sequence[Term], certificate: Certificate) -> None:
    """`known` holds normal comparisons. In each case, a positive sum must expand to zero."""
    if isinstance(certificate, Split):
        term, branches = certificate.term, tuple(certificate.cases)
        require(len(branches) == 3, "a split needs the cases negative, zero and positive")
        for facts, branch in zip(cases(known, closed(term, "r")), branches, strict=True):
            check_absurd(facts, branch)
        return
    summands, positive = [], False
    for coefficient, factors, multiplier in certificate:
        number = Term("number", data=(coefficient,))
        (coefficient,) = number.data  # the number that is multiplied is the one that is checked
        facts = [known[position] for position in factors]
        weight = closed(multiplier, "r")
        if all(fact.op != "=" for fact in facts):
            require(coefficient >= 0, "an inequality cannot be multiplied by a negative number")
            positive |= coefficient > 0 and weight == ONE and all(f.op == ">" for f in facts)
            weight = weight**2
        summands.append(Term("mul", number, weight, *(fact.args[0] for fact in facts)))
    require(positive, "the certificate has no strictly positive part")
    require(not monomials(Term("add", *summands)), "the certificate does not expand to zero")
