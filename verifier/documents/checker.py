"""Checks files, folders and strings."""

import os
from collections.abc import Callable, Collection, Iterable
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
from verifier.documents.sharing import shared_check
from verifier.documents.traversal import Traversal

PathLike = str | os.PathLike[str]
_MOST_NAMED = 5
# About as many equals signs as are checked in the time that a process takes to start.
_WORTH_A_PROCESS = 400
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
    processes: int = 1,
) -> CheckReport:
    """Check files and folders, and the files that they include.

    Without `settings`, those nearest to the first path are used. Patterns to `exclude` are
    relative to the current folder and to each folder in `paths`. `stream` is one more file.
    Several `processes` give the same report sooner, where the system can fork.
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
    report = _check(list(dict.fromkeys(files)), project, settings, exclusion, processes)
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
    return f"nothing was checked: {cause}; give LaTeX, Markdown, a notebook, HTML or text"


def _check(
    files: list[File],
    project: Project,
    settings: Settings,
    exclusion: Exclusion,
    processes: int = 1,
) -> CheckReport:
    named, roots = set(files), project.roots_first(files)
    reached = {file for root in roots for file in project.reach(root)}
    shared = BookMacros(project, reached)
    texts = [part.source.text for file in reached for part in file.parts]
    progress.begin("Checking", sum(map(len, texts)))

    def share(is_own: Callable[[int], bool]) -> CheckReport:
        report, done = CheckReport(), set[File]()

        def take(file: File) -> bool:
            if file in done or (file not in named and file.path.suffix in PACKAGES):
                return False
            if file not in named and exclusion.covers(file.path):
                report.skipped.append(Skip(file.path.as_posix(), EXCLUDED, is_routine=True))
                return False
            done.add(file)
            return is_own(len(done) - 1)

        for root in roots:
            if root not in done:
                macros = Macros(shared.of(root))
                Traversal(root, project, report, settings.log_base, take, macros).read(root)
        report.files = len(done)
        return report

    signs = sum(text.count("=") for text in texts)
    processes = min(processes, len(reached), 1 + signs // _WORTH_A_PROCESS)
    is_shared = processes > 1 and hasattr(os, "fork")
    report = shared_check(share, processes) if is_shared else share(lambda _: True)
    report.paths = [file.path for file in reached]
    _sort(report, {file.path.as_posix(): place for place, file in enumerate(files)})
    return report


def _sort(report: CheckReport, order: dict[str, int]) -> None:
    """By file, in the order in which the files were named, and then by place."""

    def rank(path: str, *place: int | None) -> tuple[object, ...]:
        return order.get(path, len(order)), path, *(one or 0 for one in place)

    report.claims.sort(key=lambda one: rank(one.path, one.cell, one.span.sign))
    report.skipped.sort(key=lambda one: rank(one.included_by or one.path, one.cell, one.line))
    for notices in (report.errors, report.warnings):
        notices.sort(key=lambda one: rank(one.path, one.cell, one.line))
