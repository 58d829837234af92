"""Spliced and damaged formulas never crash the check. FUZZ_CASES asks for a longer run."""

import json
import os
import random
import re
from contextlib import suppress
from pathlib import Path

from tests.documents.verdicts import decided
from verifier.cli.diagnostics import annotations, text_report
from verifier.documents.checker import check_text
from verifier.documents.claims import VERDICTS
from verifier.exact.errors import VerifierError
from verifier.meaning.evaluation import value_of
from verifier.notation import symbols
from verifier.notation.grammar import parse

LINES = Path(__file__).with_name("forms.jsonl").read_text(encoding="utf-8").splitlines()
PIECE = re.compile(r"\\[A-Za-z]+|[0-9.]+|.", re.DOTALL)
SAMPLES = [PIECE.findall(json.loads(line)["text"]) for line in LINES]
ODDITIES = r"""$ $$ ``` ` <!-- --> % \def\a \def\a#1{#1#1} \a \newcommand \let \input \verb \iffalse
    \fi \begin \end {cases} {array} \text{ \mathbf \hat \not \stackrel \SI \pmatrix \underbrace {}
    # _ ^ ' ² ½ √ " 0 1e9 ,000 \text{million} \text{and} \text{kg} C x e \pi \Gamma \Phi
    \sum_{k=1}^3 \int_0^1 dx"""
VOCABULARY = [
    *symbols.SYMBOLS,
    *(f"\\{name} " for name in symbols.FUNCTIONS),
    *ODDITIES.split() * 3,
    *("\n", "\n\n", "\x00", "\ufffd", "٣", "\n% verifier: ignore\n"),
]


def damaged(generator):
    pieces = list(generator.choice(SAMPLES))
    for _ in range(generator.choice([1, 1, 2, 3, 8])):
        place, other = generator.randrange(len(pieces) + 1), generator.choice(SAMPLES)
        start = generator.randrange(len(other))
        insert = generator.choice([[], [generator.choice(VOCABULARY)], other[start : start + 6]])
        pieces[place : place + generator.randrange(3)] = insert
    return "".join(pieces)


def exercise(seed):
    generator = random.Random(seed)
    text = damaged(generator)
    report = check_text(text, generator.choice(["a.tex", "a.tex", "a.md", "a.txt"]))
    lines = text.split("\n")
    assert all(1 <= claim.column <= len(lines[claim.line - 1]) for claim in report.claims), text
    assert list(text_report(report, VERDICTS)) and list(annotations(report, VERDICTS))
    for side in text.strip("$").split("="):
        with suppress(VerifierError):
            value_of(parse(side))


def test_the_quick_path_changes_no_verdict(monkeypatch):
    texts = [damaged(random.Random(seed)) for seed in range(1500)]

    def findings():
        return [[(c.line, c.column, c.verdict) for c in decided(text)] for text in texts]

    quick = findings()
    monkeypatch.setattr("verifier.documents.splitting.chains._one_plain_chain", lambda tokens: None)
    assert findings() == quick


def test_damaged_text_is_answered():
    for seed in range(int(os.environ.get("FUZZ_CASES", 3000))):
        exercise(seed)
