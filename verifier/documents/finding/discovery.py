"""The documents in a folder, less what .gitignore and the settings leave out."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from verifier.documents.finding.sources import SYNTAXES
from verifier.exact.errors import VerifierError

# Packages give their macros to the files that load them, and are not documents themselves.
PACKAGES = (".sty", ".cls")
_NEVER_DOCUMENTS = frozenset(("node_modules", "site-packages", "__pycache__"))

# Patterns, with the folder that they are relative to. The innermost come last.
Rules = list[tuple[Path, Any]]


class Exclusion:
    """What the user leaves out. Each pattern is relative to the folder that it is given with."""

    def __init__(self, patterns: Iterable[tuple[Path, Iterable[str]]] = ()) -> None:
        self._rules = [
            rule for folder, some in patterns for rule in _rules(_absolute(folder), some)
        ]

    def covers(self, path: Path, ending: str = "") -> bool:
        return bool(self._rules) and _is_ignored(_absolute(path), self._rules, ending)


def documents_in(
    folder: Path, exclusion: Exclusion, on_error: Callable[[OSError], None]
) -> Iterator[Path]:
    """In order of name. Hidden folders and links to folders are not entered."""
    real = Path(os.path.realpath(folder))
    inherited = {folder: _outer_rules(real)}
    for name, folders, files in os.walk(folder, onerror=on_error):
        here = Path(name)
        real_here = real / here.relative_to(folder)
        rules = inherited.pop(here) + _gitignore(real_here)
        folders[:] = sorted(
            child
            for child in folders
            if not child.startswith(".")
            and child not in _NEVER_DOCUMENTS
            and not _is_ignored(real_here / child, rules, "/")
            and not exclusion.covers(here / child, "/")
        )
        inherited.update({here / child: rules for child in folders})
        for file in sorted(files):
            suffix = os.path.splitext(file)[1].lower()
            if suffix not in SYNTAXES or suffix in PACKAGES or file.startswith("."):
                continue
            # Pipes and dead links are passed over, but a file that is out of reach is an error.
            is_document = os.path.isfile(here / file) or not os.access(here, os.X_OK)
            if is_document and not _is_ignored(real_here / file, rules):
                yield here / file


def _absolute(path: Path) -> Path:
    """Links are not followed, because a pattern names the link."""
    return Path(os.path.abspath(path))


def _outer_rules(folder: Path) -> Rules:
    """The rules from above the folder, up to the top of its repository."""
    rules: Rules = []
    inner = folder
    for parent in folder.parents:
        if os.path.exists(inner / ".git"):
            # A folder that is named outright is checked even if it is ignored.
            return [] if _is_ignored(folder, rules, "/") else rules
        rules, inner = _gitignore(parent) + rules, parent
    return []


def _gitignore(folder: Path) -> Rules:
    path = folder / ".gitignore"
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return _rules(folder, filter(_is_pattern, lines))


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it cannot read."""
    try:
        return bool(_rules(Path(), [line]))
    except VerifierError:
        return False


def _rules(folder: Path, patterns: Iterable[str]) -> Rules:
    if not (patterns := list(patterns)):
        return []

    from pathspec import GitIgnoreSpec  # slow to load, and often not needed

    try:
        return [(folder, GitIgnoreSpec.from_lines(patterns))]
    except (ValueError, re.error) as error:
        raise VerifierError(f"a pattern to exclude cannot be read: {error}") from error


def _is_ignored(path: Path, rules: Rules, ending: str = "") -> bool:
    for folder, spec in reversed(rules):
        if path.is_relative_to(folder):
            ignored = spec.check_file(path.relative_to(folder).as_posix() + ending).include
            if ignored is not None:
                return ignored
    return False
