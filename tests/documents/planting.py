"""Plants single edits in the confirmed steps of a book, and counts what becomes of them.

Usage: python -m tests.documents.planting REPORT.json [COUNT]
REPORT is the output of `verifier check --format json`. Each edit that stays confirmed is printed,
to be read: it is a fault unless it leaves the value as it was.
"""

import json
import random
import re
import sys
from collections import Counter

from verifier.documents.checker import check_text

CONFIRMED = ("exact", "tested", "rounded")
# What is found, and what takes its place.
EDITS = (
    (r"(?<=[^\s{(\[=&^_]) ?\+", lambda found: " -"),
    (r"(?<=[^\s{(\[=&^_]) ?-", lambda found: " +"),
    (r"(?<![\d._{])\d(?![\d.])|(?<=[^_]\{)\d(?=\})", lambda found: str(int(found[0]) % 9 + 1)),
    (r"\^2|\^\{2\}", lambda found: ""),
    (r"(?<![\w\\{_^])[abcxyz](?![\w{(])", lambda found: "y" if found[0] == "x" else "x"),
)


def verdict_in_chain(step):
    claims = check_text(f"$$\\begin{{aligned}} W = {step} \\end{{aligned}}$$", "a.md").claims
    return claims[1].verdict if len(claims) == 2 else None


def edited(step, draw):
    places = [(found, change) for pattern, change in EDITS for found in re.finditer(pattern, step)]
    if not places:
        return None
    found, change = draw.choice(places)
    return step[: found.start()] + change(found) + step[found.end() :]


def planted(steps, seed=0):
    """Each step that is confirmed by itself, with one edit, and the verdict on that."""
    draw = random.Random(seed)
    for step in steps:
        if verdict_in_chain(step) in CONFIRMED and (other := edited(step, draw)):
            yield other, verdict_in_chain(other)


def main(report, count="1000"):
    with open(report, encoding="utf-8") as file:
        claims = json.load(file)["claims"]
    symbolic = (c for c in claims if c["verdict"] in CONFIRMED and c["true_value"] is None)
    steps = sorted({claim["text"] for claim in symbolic if not claim["uses"]})
    random.Random(0).shuffle(steps)
    counts = Counter()
    for step, verdict in planted(steps[: int(count)]):
        counts[verdict] += 1
        if verdict in CONFIRMED:
            print(verdict, step)
    print(dict(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
