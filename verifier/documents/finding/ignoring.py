"""What is left out of a folder: by git, by .gitignore files, and by the user's own patterns."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from verifier.exact.errors import VerifierError

# Patterns, with the folder that they are relative to. The innermost come last.
IgnoreRules = list[tuple[Path, Any]]

# Listing files runs a repository's own commands in two cases: a file monitor, and the fetch of a
# missing object. No protocol is allowed, so nothing is fetched.
_GIT_ARGUMENTS = "-c core.fsmonitor= ls-files -z --others --ignored --directory --exclude-standard"
_GIT_SETTINGS = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
# A hook inherits these, and they describe the hook's repository as seen from its top.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_GIT_SECONDS = 30


class Exclusion:
    """What the user leaves out. Each pattern is relative to the folder that it is given with."""

    def __init__(self, patterns: Iterable[tuple[Path, Iterable[str]]] = ()) -> None:
        self._rules = [
            rule for folder, some in patterns for rule in _rules(_absolute(folder), some)
        ]

    def covers(self, path: Path) -> bool:
        return bool(self._rules) and lies_in_ignored(_absolute(path), self._rules)


def repository_of(folder: Path) -> Path | None:
    """The top of the working tree that holds the folder."""
    real = Path(os.path.realpath(folder))
    return next((one for one in (real, *real.parents) if os.path.exists(one / ".git")), None)


def ignored_by_git(folder: Path) -> set[Path] | None:
    """The untracked paths below the folder that are ignored or hidden; None if git cannot say."""
    import shutil
    import subprocess  # slow to load, and not needed for single files

    git = shutil.which("git")
    if git is None or not os.path.isabs(git):  # Windows would take one in the current folder
        return None
    inherited = {name: value for name, value in os.environ.items() if name not in _GIT_PLACES}
    try:
        listed = subprocess.run(
            [git, *_GIT_ARGUMENTS.split(), "--exclude=.*"],
            cwd=folder,
            env=inherited | _GIT_SETTINGS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return {folder / os.fsdecode(name) for name in listed.stdout.split(b"\0") if name}


def gitignore_in(folder: Path) -> IgnoreRules:
    """Git passes over a file or a line that it cannot read."""
    path = folder / ".gitignore"
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return _rules(folder, filter(_is_pattern, lines))


def _is_pattern(line: str) -> bool:
    try:
        return bool(_rules(Path(), [line]))
    except VerifierError:
        return False


def is_ignored(path: Path, rules: IgnoreRules) -> bool:
    """Whether the last pattern that matches the path itself leaves it out."""
    kind = "d" if os.path.isdir(path) and not os.path.islink(path) else "f"
    for folder, spec in reversed(rules):
        if folder in path.parents:
            ignored = spec.check_file(f"{path.relative_to(folder).as_posix()}/\0{kind}").include
            if ignored is not None:
                return ignored
    return False


def lies_in_ignored(path: Path, rules: IgnoreRules) -> bool:
    return any(is_ignored(one, rules) for one in (path, *path.parents))


def _absolute(path: Path) -> Path:
    """Links are not followed, because a pattern names the link."""
    return Path(os.path.abspath(path))


def _rules(folder: Path, patterns: Iterable[str]) -> IgnoreRules:
    if not (patterns := [one for one in patterns if one.strip(" !/") and one[0] != "#"]):
        return []

    from pathspec import GitIgnoreSpec  # slow to load, and often not needed

    try:
        return [(folder, GitIgnoreSpec.from_lines(map(_for_the_path_itself, patterns)))]
    except (ValueError, re.error) as error:
        raise VerifierError(f"a pattern to exclude cannot be read: {error}") from error


def _for_the_path_itself(pattern: str) -> str:
    """pathspec lets a pattern match all that is below a match, and then differs from git on `!`.

    A last part that no file can have prevents that, and says whether the path must be a folder.
    """
    negation, body = ("!", pattern[1:]) if pattern[0] == "!" else ("", pattern)
    body = re.sub(r"(?<!\\) +$", "", body)
    kinds, body = "d" if body.endswith("/") else "[df]", body.removesuffix("/")
    body = body if "/" in body else f"**/{body}"
    return f"{negation}{body}{'/*' * body.endswith('/**')}/\0{kinds}"
