"""Checks files, folders and strings."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import BinaryIO

from verifier import progress
from verifier.documents.finding.book_macros import BookMacros
from verifier.documents.finding.discovery import EXCLUDED, PACKAGES, Boundary, Discovery, Skip
from verifier.documents.finding.ignoring import Exclusion
from verifier.documents.finding.macros import Macros
from verifier.documents.finding.project import File, MaskedSource, Project, read_file
from verifier.documents.finding.sources import split_sources
from verifier.documents.report import CheckReport, Notice
from verifier.documents.settings import Settings, find_settings
from verifier.documents.traversal import Traversal

PathLike = str | os.PathLike[str]
_MOST_NAMED = 5
_NONE_FOUND = "no document was found that is neither hidden nor ignored"


def check_text(text: str, name: str = "text.txt", *, log_base: str | None = None) -> CheckReport:
    r"""Check a string. The ending of `name` gives its format.

    >>> [claim.verdict for claim in check_text(r"$37/91 = 0.407 = 47\%$", "note.tex").claims]
    ['rounded', 'wrong']
    """
    file = File(Path(name), [MaskedSource(source) for source in split_sources(name, text)])
    return _check([file], Project(Boundary([file.path])), Settings(log_base=log_base), Exclusion())


def check_paths(
    paths: PathLike | Iterable[PathLike],
    settings: Settings | None = None,
    *,
    exclude: Collection[str] = (),
    stream: BinaryIO | None = None,
    stream_name: str = "<stdin>",
) -> CheckReport:
    """Check files and folders, and the files that they include.

    Without `settings`, those nearest to the first path are used. Patterns to `exclude` are
    relative to the current folder and to each folder in `paths`. `stream` is one more file.
    """
    given = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    settings = settings or find_settings(given[0] if given else Path())
    folders = [path for path in given if os.path.isdir(path)]
    exclusion = Exclusion(
        [(settings.root, settings.exclude), *((one, exclude) for one in (Path(), *folders))]
    )
    boundary = Boundary([*given, Path(stream_name)] if stream else given)
    project, discovery = Project(boundary), Discovery(exclusion, boundary)
    files = [read_file(stream_name, stream)] if stream else []
    if files and files[0].is_empty:  # as when the command before it in a pipe has failed
        discovery.skipped.append(Skip(files.pop().path.as_posix(), "it is empty"))
    files += (project.load(one) for path in given for one in discovery.documents(path))
    report = _check(list(dict.fromkeys(files)), project, settings, exclusion)
    report.skipped = list(dict.fromkeys(discovery.skipped + report.skipped))
    report.errors += (
        Notice(str(error.filename), f"cannot read it: {error.strerror}")
        for error in discovery.errors
    )
    excluded = [skip.path for skip in report.skipped if skip.reason == EXCLUDED]
    # An excluded build folder does not excuse a run whose documents could not be read.
    is_meant = any(map(os.path.isfile, excluded)) or 0 < len(excluded) == len(report.skipped)
    if not (report.files or report.errors or is_meant):
        report.skipped += (
            Skip(path.as_posix(), "its ending is not that of a document", is_routine=True)
            for path in discovery.others
        )
        place = given[0].as_posix() if given else stream_name
        report.errors.append(Notice(place, _nothing_read(report.skipped)))
    return report


def _nothing_read(skipped: list[Skip]) -> str:
    named = [f"{skip.path} ({skip.reason})" for skip in skipped[:_MOST_NAMED]]
    more = f" and {len(skipped) - len(named):,} more" * (len(skipped) > len(named))
    cause = f"passed over {', '.join(named)}{more}" if skipped else _NONE_FOUND
    return f"nothing was checked: {cause}; give LaTeX, Markdown, a notebook or text"


def _check(
    files: list[File], project: Project, settings: Settings, exclusion: Exclusion
) -> CheckReport:
    report, named, done = CheckReport(), set(files), set[File]()

    def take(file: File) -> bool:
        if file in done:
            return False
        if file not in named and file.path.suffix in PACKAGES:
            return False
        if file not in named and exclusion.covers(file.path):
            report.skipped.append(Skip(file.path.as_posix(), EXCLUDED, is_routine=True))
            return False
        done.add(file)
        return True

    roots = project.roots_first(files)
    reached = {file for root in roots for file in project.reach(root)}
    shared = BookMacros(project, reached)
    progress.begin("Checking", sum(len(p.source.text) for file in reached for p in file.parts))
    for root in roots:
        if root not in done:
            macros = Macros(shared.of(root))
            Traversal(root, project, report, settings.log_base, take, macros).read(root)
    report.files = len(done)
    order = {file.path.as_posix(): place for place, file in enumerate(files)}
    report.claims.sort(key=lambda c: (order.get(c.path, len(order)), c.path, c.cell, c.span.sign))
    return report
