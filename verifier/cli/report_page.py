"""A check's report as one HTML file, which fetches nothing and runs no script."""

import re
from collections import Counter
from collections.abc import Collection

from markupsafe import Markup

from verifier.cli.diagnostics import notices, place_of, summary_line
from verifier.cli.output import printable
from verifier.documents.claims import VERDICTS
from verifier.documents.overview import by_reason, chapters_of, with_repeats
from verifier.documents.report import CheckReport
from verifier.exact.errors import VerifierError
from verifier.exercises.exports.fonts import FONT_PLACE, with_font
from verifier.exercises.exports.rendering import render
from verifier.exercises.prose.to_html import for_page

_REPAIR = re.compile(r"(.*) in place of (.*)(, on the \w+)")
_WORST_FIRST = ("wrong", "suspect", "loose")


def report_page(report: CheckReport, shown: Collection[str]) -> str:
    order = [one for one in dict.fromkeys((*_WORST_FIRST, *VERDICTS)) if one in shown]
    groups = with_repeats(claim for claim in report.claims if claim.verdict in shown)
    groups.sort(key=lambda group: order.index(group[0].verdict))
    page = render(
        "report.html",
        {"typeset": _typeset, "repair": _repair, "place": place_of},
        font=FONT_PLACE,
        summary=summary_line(report),
        chapters=chapters_of(report.claims),
        groups=groups,
        verdicts=Counter(group[0].verdict for group in groups),
        reasons=by_reason(report.claims),
        notices=list(notices(report, shown)),
    )
    return with_font(printable(page))


def _typeset(latex: str) -> Markup:
    try:
        return Markup(for_page(rf"$\displaystyle {latex}$", inline=True))
    except VerifierError:
        return Markup("<code>{}</code>").format(latex)


def _repair(text: str) -> str:
    if not (parts := _REPAIR.fullmatch(text)):
        return text
    return Markup("{} in place of {}{}").format(_typeset(parts[1]), _typeset(parts[2]), parts[3])
