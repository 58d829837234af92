"""Reads one document from start to end, through its included files, as TeX would."""

import heapq
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count

from verifier import progress
from verifier.documents.claims import FAILURES, CheckedClaim, Fact, withheld
from verifier.documents.finding.delimiters import (
    RELATION_SIGN,
    MathRegion,
    find_formulas,
    own_delimiters,
    relation_signs,
)
from verifier.documents.finding.discovery import OUTSIDE, PACKAGES, Skip
from verifier.documents.finding.macros import Macros, Restoration
from verifier.documents.finding.masking import Instruction
from verifier.documents.finding.preamble import Inclusion, MacroDefinition
from verifier.documents.finding.project import File, MaskedSource, Project
from verifier.documents.judging.statements import declare, judge_statement
from verifier.documents.judging.valuation import Established
from verifier.documents.passages import Page, claims_in
from verifier.documents.report import CheckReport, Notice
from verifier.exact.errors import LimitExceeded, VerifierError
from verifier.exact.reading import shown
from verifier.notation.tokens import tokenize

MAX_INCLUDE_DEPTH = 40
# A file that is included again and again is read again for its macros, but only this often.
_MOST_VISITS = 20
# How signs, accents and Greek letters in UTF-8 look when they are read as Windows-1252.
_GARBLED = re.compile("[ÂÃÎÏâ][\x80-\xbf€‚ƒ„†‡ˆ‰Š‹ŒŽ•˜™š›œžŸ]|Ã—")

_FUNCTION_HEAD = re.compile(r"[a-z]\([a-z](?:, *[a-z])*\) *")


class Traversal:
    """`take` says whether a file's claims are wanted. It is asked once for each visit."""

    def __init__(
        self,
        root: File,
        project: Project,
        report: CheckReport,
        log_base: str | None,
        take: Callable[[File], bool],
        macros: Macros,
    ) -> None:
        self.root, self.project, self.report, self.take = root, project, report, take
        files = project.reach(root)
        directives = (d for file in files for part in file.parts for d in part.directives)
        declares = any(_split(directive)[0] == "let" for directive in directives)
        preambles = [part.preamble for file in files for part in file.parts]
        self.delimiters = own_delimiters(preambles)
        self.relations = relation_signs(preambles)
        self.macros = macros
        self.context = Established(
            log_base or ("e" if declares else None), self.macros.is_uncertain
        )
        self.open_files: list[File] = []
        self.visits: dict[File, int] = {}

    def read(self, file: File) -> None:
        self.visits[file] = self.visits.get(file, 0) + 1
        if file in self.open_files or self.visits[file] > _MOST_VISITS:
            return
        if len(self.open_files) >= MAX_INCLUDE_DEPTH:
            message = f"it is included past the limit of {MAX_INCLUDE_DEPTH} levels"
            self.report.errors.append(Notice(file.path.as_posix(), message))
            return
        wanted = self.take(file)
        if wanted and file.error:
            self.report.errors.append(Notice(file.path.as_posix(), file.error))
        self.open_files.append(file)
        markers: list[Notice] = []
        for part in file.parts:
            self._read_part(file, part, wanted, markers)
        self.report.warnings += markers
        self.open_files.pop()

    def _read_part(
        self, file: File, part: MaskedSource, wanted: bool, markers: list[Notice]
    ) -> None:
        page = Page(part.source, part.preamble.text)
        order = count()
        events: list[tuple[int, int, object]] = [
            (event.start, next(order), event)
            for event in (*part.preamble.statements, *part.directives)
        ]
        if wanted:
            passages = self._passages(page, part, only_relations=not (markers or part.directives))
            events += ((passage[0].end, next(order), passage) for passage in passages)
        heapq.heapify(events)
        reached = 0
        while events:
            position, _, event = heapq.heappop(events)
            progress.advance(wanted * (position - reached))
            reached = position
            match event:
                case list() as passage:
                    self._check(page, passage, markers)
                case MacroDefinition() as definition:
                    if undoing := self.macros.define(definition, part.preamble):
                        # Of two that end together, the later definition is undone first.
                        heapq.heappush(events, (undoing.start, -next(order), undoing))
                case Restoration() as undoing:
                    self.macros.restore(undoing)
                case Inclusion() as inclusion:
                    self._include(inclusion, file, part, wanted)
                case Instruction() as directive:
                    self._obey(directive, page, wanted, markers)
        progress.advance(wanted * (len(part.source.text) - reached))
        if wanted and part.unclosed is not None:
            message = "this fence is never closed, so what follows is code"
            self.report.warnings.append(_problem(page, part.unclosed, message))
        if wanted and not page.masked.isascii() and (garbled := _GARBLED.search(page.masked)):
            message = "signs are garbled: one byte that is not UTF-8 does that to a whole file"
            self.report.warnings.append(_problem(page, garbled.start(), message))

    def _include(self, inclusion: Inclusion, by: File, part: MaskedSource, wanted: bool) -> None:
        if "\\" in inclusion.name and not inclusion.is_in_macro:
            with suppress(LimitExceeded):
                name = self.macros.expand(inclusion.name, 0).text
                inclusion = replace(inclusion, name=name.strip())
        other = self.project.included(inclusion, by, self.root)
        if isinstance(other, File):
            earlier = len(self.macros.changed)
            self.read(other)
            changed = self.macros.changed[earlier:]
            # The changes may never have been made, or may end with the group.
            if changed and (inclusion.is_grouped or part.preamble.scope(inclusion)):
                self.macros.doubt(changed)
        # Most packages are TeX's own, and are not looked for.
        elif wanted and (inclusion.suffix not in PACKAGES or other == OUTSIDE):
            source = part.source
            line, _ = source.place(inclusion.start)
            self.report.skipped.append(Skip(inclusion.name, other, source.path, source.cell, line))

    def _passages(
        self, page: Page, part: MaskedSource, *, only_relations: bool
    ) -> list[list[MathRegion]]:
        """The formulas, with those that continue one another together.

        One that states no relation matters only where it may use up an ignore marker.
        """
        text = page.masked if page.source.syntax == "html" else page.source.text
        if only_relations and "=" not in text and not self.relations.search(text):
            return []
        passages: list[list[MathRegion]] = []
        for formula in find_formulas(page.masked, page.source.syntax, self.delimiters):
            if passages and page.continues(passages[-1][-1], formula):
                passages[-1].append(formula)
            else:
                passages.append([formula])
        passages += (
            [MathRegion(start, end, start, end, fenced=True)] for start, end in part.fenced
        )
        return [one for one in passages if not only_relations or self._has_relation(page, one)]

    def _has_relation(self, page: Page, passage: list[MathRegion]) -> bool:
        text = page.source.text if passage[0].fenced else page.masked
        return bool(self.relations.search(text, passage[0].start, passage[-1].end))

    def _check(self, page: Page, passage: list[MathRegion], markers: list[Notice]) -> None:
        if passage[0].fenced:
            page = Page(page.source, page.source.text)
        claims = list(claims_in(page, passage, self.macros, self.context))
        self.report.claims += claims
        if markers:
            self._ignore([claim for claim in claims if claim.span.sign < passage[0].end], markers)

    def _ignore(self, claims: list[CheckedClaim], markers: list[Notice]) -> None:
        """Use up the markers on the claims of the formula that follows them."""
        failed = [claim for claim in claims if claim.verdict in FAILURES]
        for claim in failed:
            claim.verdict, claim.reason = "unchecked", "an ignore marker covers it"
            claim.true_value = claim.expected = None
        self.report.warnings += markers[:-1] if failed else markers
        markers.clear()

    def _check_claim(self, directive: Instruction, statement: str, page: Page) -> None:
        start = page.source.text.find(statement, directive.start)
        relation = RELATION_SIGN.search(statement)
        sign = start + (relation.start() if relation else 0)
        self.context.enter(page.source.path)
        finding = judge_statement(statement, self.context)
        self.report.claims.append(page.claim(start, sign, start + len(statement), finding))

    def _note_function(self, directive: Instruction, declaration: str, page: Page) -> None:
        """A step with letters may use a declared function, as it uses one that the page defines."""
        head, _, body = declaration.partition("=")
        if _FUNCTION_HEAD.fullmatch(head) and ";" not in body:
            start = page.source.text.find(declaration, directive.start)
            self.context.enter(page.source.path)
            recall = self.context.here.recall
            recall.reach.advance(page.source, page.masked, start)
            sides = [tokenize(one, typed=True) for one in (head, body)]
            recall.note(sides, Fact(page.source, start, start + len(declaration)))

    def _obey(
        self, directive: Instruction, page: Page, wanted: bool, markers: list[Notice]
    ) -> None:
        word, rest = _split(directive)
        try:
            if word == "ignore":
                if wanted:
                    unused = "this ignore marker is unused: nothing fails in the next formula"
                    markers.append(_problem(page, directive.start, unused))
            elif word == "let":
                declare(rest, self.context)
                self._note_function(directive, rest, page)
            elif word != "claim":
                raise VerifierError(f"{shown(word)} is not a directive; use let, claim or ignore")
            elif wanted:
                self._check_claim(directive, rest, page)
        except Exception as error:  # not even a fault in one comment hides the rest
            if wanted:
                self.report.errors.append(_problem(page, directive.start, withheld(error).reason))


def _split(directive: Instruction) -> tuple[str, str]:
    word, rest = [*directive.text.split(None, 1), "", ""][:2]
    return word.lower().rstrip(":,"), rest.strip()


def _problem(page: Page, offset: int, message: str) -> Notice:
    return Notice(page.source.path, message, page.source.cell, *page.source.place(offset))
