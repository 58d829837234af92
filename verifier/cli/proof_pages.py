"""The results of `verifier prove` as text, Markdown, LaTeX or JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from verifier.logic import Claim, Settlement
from verifier.logic.exposition import Exposition
from verifier.logic.witnesses import Witness, lay_out
from verifier.markup.pages import MARKUPS, TEXT, Markup

Named = tuple[str, Settlement]
# A report in LaTeX must compile with pdflatex, whatever script a title is in.
_NO_GLYPH = re.compile("[^\n -~À-ÿ‘’…]")


def render(results: Sequence[Named], errors: Sequence[str], form: str, *, in_full: bool) -> str:
    """Markdown and LaTeX are always in full; text is where asked, and where something failed."""
    if form == "json":
        entries = [_entry(name, result) for name, result in results]
        return json.dumps({"results": entries, "errors": [{"message": e} for e in errors]})
    markup = MARKUPS[form]
    listed = form == "text" and not in_full
    detailed = [(name, result) for name, result in results if not (listed and result.is_plain)]
    blocks = ["\n".join(_row(*named) for named in results)] if listed else []
    blocks += [block for named in detailed for block in _page(*named, markup)]
    if listed or len(results) > 1:
        blocks.append(_summary(results))
    document = markup.document(blocks)
    return (
        _NO_GLYPH.sub(lambda c: f"[U+{ord(c[0]):04X}]", document) if form == "latex" else document
    )


def _row(name: str, result: Settlement) -> str:
    return f"{result.status:<11}{result.claim.kind:<9}{name}"


def _summary(results: Sequence[Named]) -> str:
    counts = Counter((result.claim.kind, result.status) for _, result in results)
    parts = (f"{n} {kind}{'s' * (n != 1)} {status}" for (kind, status), n in counts.items())
    return ", ".join(parts) + "."


def _witness(result: Settlement, markup: Markup) -> Witness | None:
    if result.counterexample is None or not isinstance(result.claim, Claim):
        return None
    return lay_out(result.claim, result.counterexample, markup.typesets)


def _entry(name: str, result: Settlement) -> dict[str, Any]:
    text, witness = Exposition(result), _witness(result, TEXT)
    counterexample = witness._asdict() if witness else None
    if text.mismatches:
        counterexample = {"mismatches": text.mismatches}
    where = f", where {'; '.join(text.definitions)}" if text.definitions else ""
    return {
        "name": name,
        "kind": result.claim.kind,
        "status": result.status,
        "title": result.claim.title,
        "statement": "; ".join(text.conclusions) + where,
        "hypotheses": text.declarations + text.hypotheses,
        "cites": sorted(result.cites),
        "counterexample": counterexample,
        "steps": [line._asdict() for line in text.steps],
        "remark": text.remark or None,
    }


def _page(name: str, result: Settlement, markup: Markup) -> Iterator[str]:
    text = Exposition(result, markup)
    yield markup.heading(text.prose(f"{name}: {result.claim.kind}, {result.status}"), 2)
    if result.claim.title:
        yield text.prose(result.claim.title)
    is_claim = isinstance(result.claim, Claim)
    sections = {
        "Given": text.declarations,
        "Definitions": text.definitions,
        "Hypotheses": [f"(H{n}) {fact}" for n, fact in enumerate(text.hypotheses, 1)],
        "Statement" if is_claim else "Printed values": text.conclusions,
        "In fact": text.mismatches,
        "In the proof": text.proof_definitions,
    }
    yield from (markup.bullets(title, lines) for title, lines in sections.items() if lines)
    if text.steps:
        yield markup.numbered("Proof", text.steps)
    if witness := _witness(result, markup):
        yield from _counterexample(witness, text, markup)
    if text.remark:
        yield markup.bullets(
            "Why not proved" if result.status == "unproved" else "Note", [text.remark]
        )


def _counterexample(witness: Witness, text: Exposition, markup: Markup) -> Iterator[str]:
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
