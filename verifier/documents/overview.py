"""A large report in brief: its chapters, its repeated findings, and why claims are unchecked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verifier.documents.claims import FAILURES, CheckedClaim, Verdict

_MOST_CHAPTERS = 60
# Where a reason turns to the letters or the markup of one claim.
_PARTICULAR = re.compile(r"(?:(?<=needs a fact about)|(?<=it holds if)|(?<=but not at)).*")
_QUOTED = re.compile(r"'[^']*'|^\S*[\\^_(\[{]\S*(?: \S+)*? (?=is not|may be)")


class Chapter(NamedTuple):
    name: str
    counts: Counter[Verdict]

    @property
    def claims(self) -> int:
        """What is given claims nothing."""
        return self.counts.total() - self.counts["given"]

    @property
    def decided(self) -> float:
        return 1 - self.counts["unchecked"] / self.claims


def chapters_of(claims: Sequence[CheckedClaim]) -> list[Chapter]:
    """Files, or in a book of very many, the deepest folders that are few enough."""
    by_file: dict[str, Counter[Verdict]] = defaultdict(Counter)
    for claim in claims:
        by_file[claim.path][claim.verdict] += 1
    files = [one for one in map(Chapter, by_file, by_file.values()) if one.claims]
    chapters, depth = files, max((one.name.count("/") for one in files), default=0)
    while len(chapters) > _MOST_CHAPTERS and depth and len(coarser := _merged(files, depth)) > 1:
        chapters, depth = coarser, depth - 1
    return chapters


def _merged(files: Iterable[Chapter], depth: int) -> list[Chapter]:
    folders: dict[str, Counter[Verdict]] = defaultdict(Counter)
    for name, counts in files:
        parts = name.split("/")
        folders["/".join(parts[:depth]) + "/" * (len(parts) > depth)] += counts
    return list(map(Chapter, folders, folders.values()))


def with_repeats(claims: Iterable[CheckedClaim]) -> list[list[CheckedClaim]]:
    """Each claim alone, but for a finding, which comes with the others that are spelt as it is."""
    groups: dict[object, list[CheckedClaim]] = defaultdict(list)
    for claim in claims:
        is_finding = claim.verdict in FAILURES
        key = (
            (claim.verdict, claim.text.replace(" ", ""), claim.true_value)
            if is_finding
            else id(claim)
        )
        groups[key].append(claim)
    return list(groups.values())


def by_reason(claims: Iterable[CheckedClaim]) -> list[tuple[str, list[CheckedClaim]]]:
    """The unchecked claims, the commonest kind of reason first."""
    groups: dict[str, list[CheckedClaim]] = defaultdict(list)
    for claim in claims:
        if claim.verdict == "unchecked":
            reason = claim.doubt.value.replace("{}", "…") if claim.doubt else claim.reason
            if claim.reason.startswith(("it needs a fact", "it is no identity")):
                reason = claim.reason
            groups[_QUOTED.sub("… ", _PARTICULAR.sub(" …", reason)).replace("  ", " ")].append(
                claim
            )
    return sorted(groups.items(), key=lambda group: -len(group[1]))
