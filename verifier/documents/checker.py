"""Checks files, folders and strings."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from verifier.documents.claims import Problem, Report
from verifier.documents.finding.discovery import PACKAGES, documents_in, exclusion
from verifier.documents.finding.project import File, Part, Project
from verifier.documents.finding.sources import Source, split_sources
from verifier.documents.reader import Reader
from verifier.documents.settings import Settings, find_settings

PathLike = str | os.PathLike[str]
# Called with the number of files done and the number in all.
Progress = Callable[[int, int], None]


def check_text(text: str, name: str = "text.txt", *, log_base: str | None = None) -> Report:
    r"""Check a string. The ending of `name` gives its format.

    >>> [claim.verdict for claim in check_text(r"$37/91 = 0.407 = 47\%$", "note.tex").claims]
    ['rounded', 'wrong']
    """
    return _check([_file(split_sources(name, text), name)], Project(), Settings(log_base=log_base))


def check_paths(
    paths: PathLike | Iterable[PathLike],
    settings: Settings | None = None,
    *,
    streamed: list[Source] | None = None,
    progress: Progress | None = None,
) -> Report:
    """Check files and folders, and the files that they include.

    Without `settings`, those nearest to the first path are used. `streamed` is standard input.
    """
    given = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    settings = settings or find_settings(given[0] if given else Path())
    is_excluded = exclusion(settings)
    errors: list[Problem] = []

    def on_error(error: OSError) -> None:
        errors.append(Problem(str(error.filename), f"cannot read it: {error.strerror}"))

    project = Project()
    files = [_file(streamed, streamed[0].path)] if streamed else []
    for path in given:
        found = documents_in(path, on_error) if os.path.isdir(path) else [path]
        files += (project.load(one) for one in found if not is_excluded(one))
    report = _check(list(dict.fromkeys(files)), project, settings, progress)
    report.errors += errors
    return report


def _file(sources: list[Source], name: str) -> File:
    return File(Path(name), [Part(source) for source in sources])


def _check(
    files: list[File], project: Project, settings: Settings, progress: Progress | None = None
) -> Report:
    report, named, done = Report(), set(files), set[File]()
    is_excluded = exclusion(settings)

    def take(file: File) -> bool:
        if file in done:
            return False
        if file not in named and (file.path.suffix in PACKAGES or is_excluded(file.path)):
            return False
        done.add(file)
        if progress:
            progress(min(len(done), len(files)), len(files))
        return True

    for root in project.roots_first(files):
        if root not in done:
            Reader(root, project, report, settings.log_base, take).read(root)
    report.files = len(done)
    order = {file.path.as_posix(): place for place, file in enumerate(files)}
    report.claims.sort(
        key=lambda c: (order.get(c.path, len(order)), c.path, c.cell, c.line, c.column)
    )
    return report
