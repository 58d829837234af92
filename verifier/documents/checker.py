"""Checks files, folders and strings."""

import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import BinaryIO

from verifier.documents.finding.discovery import PACKAGES, Exclusion, documents_in
from verifier.documents.finding.project import File, MaskedSource, Project, read_file
from verifier.documents.finding.sources import split_sources
from verifier.documents.report import CheckReport, Notice
from verifier.documents.settings import Settings, find_settings
from verifier.documents.traversal import Traversal

PathLike = str | os.PathLike[str]
# Called with the number of files done and the number in all.
Progress = Callable[[int, int], None]


def check_text(text: str, name: str = "text.txt", *, log_base: str | None = None) -> CheckReport:
    r"""Check a string. The ending of `name` gives its format.

    >>> [claim.verdict for claim in check_text(r"$37/91 = 0.407 = 47\%$", "note.tex").claims]
    ['rounded', 'wrong']
    """
    file = File(Path(name), [MaskedSource(source) for source in split_sources(name, text)])
    return _check([file], Project(), Settings(log_base=log_base), Exclusion())


def check_paths(
    paths: PathLike | Iterable[PathLike],
    settings: Settings | None = None,
    *,
    exclude: Collection[str] = (),
    stream: BinaryIO | None = None,
    stream_name: str = "<stdin>",
    progress: Progress | None = None,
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
    errors: list[Notice] = []

    def on_error(error: OSError) -> None:
        errors.append(Notice(str(error.filename), f"cannot read it: {error.strerror}"))

    project = Project()
    files = [read_file(stream_name, stream)] if stream else []
    for path in given:
        found = documents_in(path, exclusion, on_error) if os.path.isdir(path) else [path]
        files += (project.load(one) for one in found if not exclusion.covers(one))
    report = _check(list(dict.fromkeys(files)), project, settings, exclusion, progress)
    report.errors += errors
    return report


def _check(
    files: list[File],
    project: Project,
    settings: Settings,
    exclusion: Exclusion,
    progress: Progress | None = None,
) -> CheckReport:
    report, named, done = CheckReport(), set(files), set[File]()

    def take(file: File) -> bool:
        if file in done:
            return False
        if file not in named and (file.path.suffix in PACKAGES or exclusion.covers(file.path)):
            return False
        done.add(file)
        if progress:
            progress(min(len(done), len(files)), len(files))
        return True

    for root in project.roots_first(files):
        if root not in done:
            Traversal(root, project, report, settings.log_base, take).read(root)
    report.files = len(done)
    order = {file.path.as_posix(): place for place, file in enumerate(files)}
    report.claims.sort(key=lambda c: (order.get(c.path, len(order)), c.path, c.cell, c.span.sign))
    return report
